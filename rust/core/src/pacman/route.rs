//! Finds the best route on a board, and plays any route.

use super::listing::{by_distance, names};
use super::{Board, Tile};
use crate::grid::{Cell, Direction};
use crate::search::{Search, UNREACHABLE, cells_along};
use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Route {
    pub moves: Vec<Direction>,
    pub eaten: usize,
}

/// Of the shortest safe routes, one that eats the most.
pub fn best_route(board: &Board) -> Result<Route> {
    Ok(Ways::through(board, search_to_cherry(board)?.order()).route(board))
}

/// As `best_route`, without a search. `distances` are from Pac-Man, and may be older than ghosts
/// that leave the cherry's distance as it was.
pub(super) fn best_route_by(board: &Board, mut distances: Vec<u32>) -> Route {
    // Only the cells of the shortest routes matter. They are found from the cherry back.
    let length = distances[board.cherry.index()];
    let (mut found, mut count) = (vec![(board.cherry, length); 2 * length as usize], 1);
    let mut place = 0;
    while let Some(&(cell, distance @ 1..)) = found[..count].get(place) {
        place += 1;
        found.resize(found.len().max(count + 4), (cell, 0));
        // Writing always, and advancing only for a wanted cell, avoids a branch.
        for nearer in Direction::ALL.map(|way| board.safe.step(cell, way)) {
            let known = &mut distances[nearer.index()];
            let is_wanted = (*known == distance - 1) & board.safe.is_floor(nearer);
            *known = if is_wanted { UNREACHABLE } else { *known };
            found[count] = (nearer, distance - 1);
            count += usize::from(is_wanted);
        }
    }
    let cells: Vec<Cell> = found[..count].iter().rev().map(|&(cell, _)| cell).collect();
    Ways::through(board, &cells).route(board)
}

fn search_to_cherry(board: &Board) -> Result<Search> {
    let search = Search::until(&board.safe, board.start, |cell| cell == board.cherry);
    if search.reached(board.cherry) { Ok(search) } else { Err(no_route()) }
}

/// How `best_route` is found, for a reader to follow.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RouteSearch {
    pub start: String,
    pub cherry: String,
    /// A line for each distance: its cells, each with the move that enters it and the food so far.
    pub layers: String,
    /// The route's cells from the cherry back, each with the move that enters it.
    pub back: String,
    pub route: Route,
}

pub fn route_search(board: &Board) -> Result<RouteSearch> {
    let search = search_to_cherry(board)?;
    let ways = Ways::through(board, search.order());
    let name = |cell: Cell| names(board, &[cell]);
    let entered = |&cell: &Cell| format!("{} {}", name(cell), ways.to(cell).last_move().letter());
    let fed = |cell: &Cell| format!("{} {}", entered(cell), ways.to(*cell).eaten());
    let list = |layer: &[Cell]| layer.iter().map(fed).collect::<Vec<_>>().join("; ");
    let route = ways.route(board);
    let cells = cells_along(&board.safe, board.start, &route.moves);
    Ok(RouteSearch {
        start: name(board.start),
        cherry: name(board.cherry),
        layers: by_distance(&search.order()[1..], |&cell| ways.to(cell).moves(), list),
        back: cells[1..].iter().rev().map(entered).collect::<Vec<_>>().join("; "),
        route,
    })
}

/// The best way to a cell. From the top bits down, it holds the moves made, the food not eaten,
/// and the way back. The least is then the best, and finding it takes no branch.
#[derive(Clone, Copy)]
struct Way(u64);

impl Way {
    const MOVE: u64 = 1 << 32;
    const FOOD: u64 = 4;
    /// Worse than any way, with room to add moves to it.
    const NONE: u64 = 1 << 63;

    fn moves(self) -> u32 {
        (self.0 / Self::MOVE) as u32
    }

    fn eaten(self) -> usize {
        ((Self::MOVE - 1 - self.0 % Self::MOVE) / Self::FOOD) as usize
    }

    fn last_move(self) -> Direction {
        Direction::ALL[(self.0 & 3) as usize].opposite()
    }
}

/// The best way to each of some cells.
struct Ways {
    costs: Vec<u64>,
}

impl Ways {
    /// A shortest route enters no cell twice, so the best way to a cell extends the best way to a
    /// neighbour that is one move nearer, and one pass over `cells`, from Pac-Man on, is exact.
    fn through(board: &Board, cells: &[Cell]) -> Self {
        let grid = &board.safe;
        let mut costs = grid.table(Way::NONE);
        costs[board.start.index()] = Way::MOVE - Way::FOOD;
        for &cell in &cells[1..] {
            let through = |way: Direction| costs[grid.step(cell, way).index()] & !3 | way as u64;
            let least = Direction::ALL.into_iter().map(through).fold(u64::MAX, u64::min);
            let food = u64::from(board.tile(cell).is_food());
            costs[cell.index()] = least + Way::MOVE - Way::FOOD * food;
        }
        Self { costs }
    }

    fn to(&self, cell: Cell) -> Way {
        Way(self.costs[cell.index()])
    }

    fn route(&self, board: &Board) -> Route {
        let mut cell = board.cherry;
        let mut moves = vec![Direction::Up; self.to(cell).moves() as usize];
        for direction in moves.iter_mut().rev() {
            *direction = self.to(cell).last_move();
            cell = board.safe.step(cell, direction.opposite());
        }
        Route { moves, eaten: self.to(board.cherry).eaten() }
    }
}

fn no_route() -> Error {
    Error::Invalid("no safe route leads from P to C".into())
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
    /// The moves of a shortest safe route.
    pub shortest: usize,
    /// The leading moves that each shortened the safe distance to the cherry.
    pub direct: usize,
}

/// Plays `moves` until the game ends. Moves after the cherry are not played.
pub fn replay(board: &Board, moves: &[Direction]) -> Result<Replay> {
    let search = Search::until(&board.safe, board.cherry, |cell| cell == board.start);
    if !search.reached(board.start) {
        return Err(no_route());
    }
    let distances = search.distances();
    let (cell, shortest) = (board.start, distances[board.start.index()] as usize);
    let mut game =
        Replay { ending: Ending::OutOfMoves, made: 0, cell, eaten: 0, shortest, direct: 0 };
    let mut visited = board.safe.table(false);
    for &direction in moves {
        let next = board.safe.step(game.cell, direction);
        let tile = board.tile(next);
        if !tile.is_safe() {
            return Ok(Replay { ending: Ending::Hit(tile), ..game });
        }
        game.made += 1;
        game.cell = next;
        // A wasted move can never be made up, so no later one counts.
        game.direct +=
            usize::from(shortest.checked_sub(game.made) == Some(distances[next.index()] as usize));
        game.eaten += usize::from(tile.is_food() && !visited[next.index()]);
        visited[next.index()] = true;
        if tile == Tile::Cherry {
            return Ok(Replay { ending: Ending::Cherry, ..game });
        }
    }
    Ok(game)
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
            let game = replay(&board, &parse_moves(moves).unwrap()).unwrap();
            (game.ending, game.made, game.eaten)
        };
        assert_eq!(play("RLRRUUU"), (Ending::Cherry, 4, 1));
        assert_eq!(play("RD"), (Ending::Hit(Tile::Wall), 1, 1));
        assert_eq!(play("D"), (Ending::Hit(Tile::Ghost), 0, 0));
        assert_eq!(play("U"), (Ending::Hit(Tile::Edge), 0, 0));
        assert_eq!(play("R"), (Ending::OutOfMoves, 1, 1));
    }
}
