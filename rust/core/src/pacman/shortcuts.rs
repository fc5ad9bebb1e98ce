//! The strongest known ways to skip the work: a route that looks one corridor ahead, and a board
//! that is drawn in one pass and never checked.

use super::{Board, Given, Tile};
use crate::grid::Direction::{self, Down, Left, Right, Up};
use crate::grid::{Cell, Grid};
use crate::search::Search;

/// A route that takes, at each fork, the corridor that ends nearest its goal, or else backs up.
///
/// If `counted`, a corridor's own length adds to that distance. With `both_ends` it also walks
/// from the cherry, and gives the shorter of the two routes.
pub fn route_by_forks(board: &Board, counted: bool, both_ends: bool) -> Vec<Direction> {
    let forth = walk_forks(&board.safe, board.start, board.cherry, counted);
    if both_ends {
        let back = walk_forks(&board.safe, board.cherry, board.start, counted);
        if back.len() < forth.len() {
            return back.into_iter().rev().map(Direction::opposite).collect();
        }
    }
    forth
}

fn walk_forks(grid: &Grid, start: Cell, goal: Cell, counted: bool) -> Vec<Direction> {
    let (goal_row, goal_col) = grid.position(goal);
    let cost = |(end, moves): &(Cell, Vec<Direction>)| {
        let (row, col) = grid.position(*end);
        let distance = row.abs_diff(goal_row) + col.abs_diff(goal_col);
        if counted { (distance + moves.len(), 0) } else { (distance, moves.len()) }
    };
    let mut visited = grid.table(false);
    visited[start.index()] = true;
    // Each fork on the way, with the number of moves that lead to it.
    let (mut forks, mut route) = (vec![(start, 0)], Vec::new());
    while let Some(&(fork, length)) = forks.last() {
        route.truncate(length);
        if fork == goal {
            break;
        }
        let corridors = [Up, Right, Down, Left]
            .into_iter()
            .filter(|&way| grid.is_floor(grid.step(fork, way)))
            .map(|way| corridor(grid, fork, way, [start, goal]));
        match corridors.filter(|(end, _)| !visited[end.index()]).min_by_key(cost) {
            Some((end, moves)) => {
                visited[end.index()] = true;
                route.extend(moves);
                forks.push((end, route.len()));
            }
            None => _ = forks.pop(),
        }
    }
    route
}

/// The last cell and the moves of a corridor. It ends at a fork, a dead end or one of `stops`.
fn corridor(grid: &Grid, fork: Cell, first: Direction, stops: [Cell; 2]) -> (Cell, Vec<Direction>) {
    let (mut cell, mut way, mut moves) = (fork, first, Vec::new());
    loop {
        cell = grid.step(cell, way);
        moves.push(way);
        match grid.exits_of(cell).without(way.opposite()).list() {
            (onward, 1) if !stops.contains(&cell) => way = onward[0],
            _ => return (cell, moves),
        }
    }
}

/// A shortest way round the given walls, with bumps pushed out of it until it has `length` moves.
///
/// Each given dot is joined to it by the nearest way, which may open a short cut, and all other
/// cells become walls. None if too few are left for the pieces.
pub fn board_in_one_pass(
    Given(given): &Given,
    length: usize,
    ghosts: usize,
    pellets: usize,
) -> Option<Board> {
    let grid = &given.safe;
    let mut route = Search::all(grid, given.start).cells_to(grid, given.cherry)?;
    let mut is_open = grid.table(false);
    route.iter().for_each(|cell| is_open[cell.index()] = true);
    let mut at = 0;
    while route.len() <= length && at + 2 < route.len() {
        let stretch = [route[at], route[at + 1], route[at + 2]];
        if let Some(bump) = bump(given, stretch, &is_open) {
            is_open[stretch[1].index()] = false;
            bump.iter().for_each(|cell| is_open[cell.index()] = true);
            route.splice(at + 1..at + 2, bump);
        }
        at += 1;
    }
    for dot in grid.floor_cells().into_iter().filter(|&cell| given.tile(cell).is_food()) {
        let search = Search::until(grid, dot, |cell| is_open[cell.index()]);
        for cell in search.cells_to(grid, *search.order().last()?)? {
            is_open[cell.index()] = true;
        }
    }
    given.filled(&is_open, ghosts, pellets)
}

/// Three free cells beside a straight `stretch`, which touch no other open cell.
fn bump(given: &Board, stretch: [Cell; 3], is_open: &[bool]) -> Option<[Cell; 3]> {
    let grid = &given.safe;
    let is_straight = |&way: &Direction| {
        grid.step(stretch[0], way) == stretch[1] && grid.step(stretch[1], way) == stretch[2]
    };
    let along = Direction::ALL.into_iter().find(is_straight)?;
    let is_clear = |&cell: &Cell| {
        let mut around = grid.floor_neighbours(cell).map(|(_, beside)| beside);
        grid.is_floor(cell)
            && !is_open[cell.index()]
            && around.all(|beside| !is_open[beside.index()] || stretch.contains(&beside))
    };
    [along.transposed(), along.transposed().opposite()]
        .map(|side| stretch.map(|cell| grid.step(cell, side)))
        .into_iter()
        .find(|cells| given.tile(stretch[1]) == Tile::Empty && cells.iter().all(is_clear))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::letters;

    #[test]
    fn a_fork_that_ends_near_the_cherry_misleads_unless_its_corridor_is_counted() {
        let rows = [".....#", ".###.#", ".###..", "P###.#", "....C#", "#.####"];
        let board = Board::parse(&rows.join("\n")).unwrap();
        assert_eq!(letters(&route_by_forks(&board, false, false)), "UUURRRRDDDD");
        assert_eq!(letters(&route_by_forks(&board, true, false)), "DRRRR");
    }

    #[test]
    fn a_bump_adds_two_moves() {
        let given = Given::parse("#######\n#P???C#\n#?????#\n#######").unwrap();
        let board = board_in_one_pass(&given, 6, 1, 1).unwrap();
        assert_eq!(board.draw(), "#######\n#PGO.C#\n#...###\n#######");
    }
}
