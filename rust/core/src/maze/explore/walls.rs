//! Digs corridors cell by cell. Free of a lattice, they fit any size and differ even in small maps.

use crate::Result;
use crate::grid::{Cell, Direction, Grid};
use crate::random::Random;

/// The chance of digging on from the newest cell. Otherwise a branch starts anywhere.
const WINDING: f64 = 0.1;

/// The cells inside the outer wall.
pub(super) fn inner_cells(grid: &Grid) -> impl Iterator<Item = Cell> {
    (1..grid.rows() - 1)
        .flat_map(move |row| (1..grid.cols() - 1).map(move |col| grid.cell(row, col)))
}

/// A tree of corridors, no two of which touch even at a corner.
pub(super) fn dig(rows: usize, cols: usize, random: &mut Random) -> Result<Grid> {
    let mut grid = Grid::all_wall(rows, cols)?;
    let mut inner = grid.table(false);
    inner_cells(&grid).for_each(|cell| inner[cell.index()] = true);
    let first = grid.cell(random.between(1, rows - 2), random.between(1, cols - 2));
    grid.set_floor(first, true);
    let mut growing = vec![first];
    while let Some(newest) = growing.len().checked_sub(1) {
        let place = if random.chance(WINDING) { newest } else { random.below(newest + 1) };
        let mut ways = Direction::ALL;
        random.shuffle(&mut ways);
        let dug = ways.into_iter().find_map(|way| {
            let next = grid.step(growing[place], way);
            let fits = inner[next.index()]
                && is_solid(&grid, next, way)
                && is_solid(&grid, grid.step(next, way), way);
            fits.then_some(next)
        });
        if let Some(next) = dug {
            grid.set_floor(next, true);
            growing.push(next);
        } else {
            growing.swap_remove(place);
        }
    }
    Ok(grid)
}

/// Whether a cell, and those on both sides of one who faces `way`, are walls.
pub(super) fn is_solid(grid: &Grid, cell: Cell, way: Direction) -> bool {
    let side = way.transposed();
    [cell, grid.step(cell, side), grid.step(cell, side.opposite())]
        .iter()
        .all(|&cell| !grid.is_floor(cell))
}
