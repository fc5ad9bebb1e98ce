//! Finds the best route on a board, and plays any route.

use super::{Board, Tile};
use crate::grid::{Cell, Direction};
use crate::search::Search;
use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Route {
    pub moves: Vec<Direction>,
    pub eaten: usize,
}

/// Of the shortest safe routes, one that eats the most.
///
/// A shortest route enters no cell twice, so the best way to a cell extends the best way to a
/// neighbour that is one move nearer, and one pass in search order is exact.
pub fn best_route(board: &Board) -> Result<Route> {
    let grid = &board.safe;
    let search = Search::until(grid, board.start, |cell| cell == board.cherry);
    if !search.reached(board.cherry) {
        return Err(Error::Invalid("no safe route leads from P to C".into()));
    }
    // From the top bits down, a cost holds the moves made, the food not eaten, and the way back.
    // The least cost is then the best, and finding it takes no branch.
    const MOVE: u64 = 1 << 32;
    const FOOD: u64 = 4;
    let mut costs = grid.table(u64::MAX);
    costs[board.start.index()] = MOVE - FOOD;
    for &cell in &search.order()[1..] {
        let through = |way: Direction| costs[grid.step(cell, way).index()] & !3 | way as u64;
        let least = Direction::ALL.into_iter().map(through).fold(u64::MAX, u64::min);
        costs[cell.index()] = least + MOVE - FOOD * u64::from(board.tile(cell).is_food());
    }
    let total = costs[board.cherry.index()];
    let mut moves = vec![Direction::Up; (total / MOVE) as usize];
    let mut cell = board.cherry;
    for direction in moves.iter_mut().rev() {
        let back = Direction::ALL[(costs[cell.index()] & 3) as usize];
        *direction = back.opposite();
        cell = grid.step(cell, back);
    }
    Ok(Route { moves, eaten: ((MOVE - 1 - total % MOVE) / FOOD) as usize })
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Cherry,
    /// The next move met this wall, ghost or edge.
    Hit(Tile),
    OutOfMoves,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Replay {
    pub ending: Ending,
    /// The moves made safely.
    pub made: usize,
    /// Where they left Pac-Man.
    pub cell: Cell,
    /// Distinct dots and pellets.
    pub eaten: usize,
}

/// Plays `moves` until the game ends. Moves after the cherry are not played.
pub fn replay(board: &Board, moves: &[Direction]) -> Replay {
    let mut visited = board.safe.table(false);
    let mut game = Replay { ending: Ending::OutOfMoves, made: 0, cell: board.start, eaten: 0 };
    for &direction in moves {
        let next = board.safe.step(game.cell, direction);
        let tile = board.tile(next);
        if !tile.is_safe() {
            return Replay { ending: Ending::Hit(tile), ..game };
        }
        game.made += 1;
        game.cell = next;
        game.eaten += usize::from(tile.is_food() && !visited[next.index()]);
        visited[next.index()] = true;
        if tile == Tile::Cherry {
            return Replay { ending: Ending::Cherry, ..game };
        }
    }
    game
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::{letters, parse_moves};

    #[test]
    fn a_tie_in_length_goes_to_the_route_with_more_food() {
        for (text, moves) in [("P  \n.# \n  C", "DDRR"), ("P O\n # \n  C", "RRDD")] {
            let route = best_route(&Board::parse(text).unwrap()).unwrap();
            assert_eq!((letters(&route.moves).as_str(), route.eaten), (moves, 1));
        }
    }

    #[test]
    fn a_replay_tells_how_the_game_ended() {
        let board = Board::parse("P.C\nG##").unwrap();
        let play = |moves| {
            let game = replay(&board, &parse_moves(moves).unwrap());
            (game.ending, game.made, game.eaten)
        };
        assert_eq!(play("RLRRUUU"), (Ending::Cherry, 4, 1));
        assert_eq!(play("RD"), (Ending::Hit(Tile::Wall), 1, 1));
        assert_eq!(play("D"), (Ending::Hit(Tile::Ghost), 0, 0));
        assert_eq!(play("U"), (Ending::Hit(Tile::Edge), 0, 0));
        assert_eq!(play("R"), (Ending::OutOfMoves, 1, 1));
    }
}
