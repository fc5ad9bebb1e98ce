//! Carves a maze's walls, depth first, and then braids loops into them.

use crate::grid::{Cell, Direction, Directions, Grid};
use crate::random::Random;
use crate::{Error, Result};

/// Carves a connected maze. Each dead end is opened into a loop with chance `braid`.
///
/// Rooms are the cells whose row and column, counted from 0, are both odd.
pub fn carve(rows: usize, cols: usize, braid: f64, random: &mut Random) -> Result<Grid> {
    let mut grid = carve_tree(rows, cols, random, |_, _, _| ())?;
    if braid > 0.0 {
        open_dead_ends(&mut grid, braid, random);
    }
    Ok(grid)
}

/// Carves a maze without loops, and tells `dug` of each step from a room to the next.
pub fn carve_tree(
    rows: usize,
    cols: usize,
    random: &mut Random,
    dug: impl FnMut(&Grid, Cell, Direction),
) -> Result<Grid> {
    if rows < 3 || cols < 3 || rows.is_multiple_of(2) || cols.is_multiple_of(2) {
        return Err(Error::Invalid(format!(
            "cannot carve {rows} rows by {cols} columns: both must be odd and at least 3"
        )));
    }
    let mut grid = Grid::all_wall(rows, cols)?;
    dig(&mut grid, random, dug);
    Ok(grid)
}

pub fn rooms(grid: &Grid) -> impl Iterator<Item = Cell> {
    (1..grid.rows())
        .step_by(2)
        .flat_map(move |row| (1..grid.cols()).step_by(2).map(move |col| grid.cell(row, col)))
}

fn next_room(grid: &Grid, room: Cell, direction: Direction) -> Cell {
    grid.step(grid.step(room, direction), direction)
}

/// Shuffles the directions and gives the first.
#[inline(always)]
fn pick_direction(random: &mut Random, ways: Directions) -> Option<Direction> {
    let (choices, count) = ways.list();
    (count > 0).then(|| choices[random.first_of_shuffle(count)])
}

fn dig(grid: &mut Grid, random: &mut Random, mut dug: impl FnMut(&Grid, Cell, Direction)) {
    let mut unvisited = grid.table(false);
    rooms(grid).for_each(|room| unvisited[room.index()] = true);
    let rooms_per_row = grid.cols() / 2;
    let room_count = grid.rows() / 2 * rooms_per_row;
    let first = random.below(room_count);
    let mut room = grid.cell(first / rooms_per_row * 2 + 1, first % rooms_per_row * 2 + 1);
    // The rooms to come back to: those that had another way on.
    let (mut forks, mut fork_count) = (vec![room; room_count], 0);
    loop {
        unvisited[room.index()] = false;
        grid.set_floor(room, true);
        let ways_on = |room| Directions::those(|way| unvisited[next_room(grid, room, way).index()]);
        let mut ways = ways_on(room);
        let direction = loop {
            if let Some(direction) = pick_direction(random, ways) {
                break direction;
            }
            if fork_count == 0 {
                return;
            }
            fork_count -= 1;
            room = forks[fork_count];
            ways = ways_on(room);
        };
        forks[fork_count] = room;
        fork_count += usize::from(ways.list().1 > 1);
        grid.set_floor(grid.step(room, direction), true);
        dug(grid, room, direction);
        room = next_room(grid, room, direction);
    }
}

fn open_dead_ends(grid: &mut Grid, braid: f64, random: &mut Random) {
    let mut dead_ends = grid.dead_ends();
    random.shuffle(&mut dead_ends);
    for room in dead_ends {
        if random.draw() > braid {
            continue;
        }
        let walled_off =
            |way| !grid.is_floor(grid.step(room, way)) & grid.is_floor(next_room(grid, room, way));
        if let Some(direction) = pick_direction(random, Directions::those(walled_off)) {
            grid.set_floor(grid.step(room, direction), true);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::Search;

    #[test]
    fn without_braid_the_floor_is_one_tree() {
        for seed in 0..50 {
            let grid = carve(9, 13, 0.0, &mut Random::new(seed)).unwrap();
            let floor = grid.floor_cells();
            assert_eq!(floor.len(), 2 * 4 * 6 - 1);
            assert_eq!(Search::all(&grid, floor[0]).order().len(), floor.len());
        }
    }

    #[test]
    fn full_braid_leaves_no_dead_end() {
        for seed in 0..50 {
            let grid = carve(9, 13, 1.0, &mut Random::new(seed)).unwrap();
            assert!(grid.floor_cells().iter().all(|&cell| grid.degree(cell) > 1));
        }
    }
}
