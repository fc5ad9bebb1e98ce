//! Searches the view for a player without a map. Generation does so at every move of every maze
//! that it tries, so a set of cells in view is one number: a byte for a row, a bit for a cell.

use super::careful::aim_at;
use super::solution::is_safe;
use crate::grid::{Cell, Direction, Grid};
use crate::maze::layout::Maze;
use crate::maze::walk::Explorer;

/// The most cells that it looks at each way. More would be a search, and no shortcut.
const GLANCE: usize = 2;
const PLAYER: u64 = 1 << (8 * GLANCE + GLANCE);

/// The cells that are at most `reach` rows and columns from the player.
fn square(reach: usize) -> u64 {
    let span = GLANCE - reach..=GLANCE + reach;
    let row: u64 = span.clone().map(|col| 1 << col).sum();
    span.map(|at| row << (8 * at)).sum()
}

fn moved(cells: u64, way: Direction) -> u64 {
    cells.rotate_left([64 - 8, 8, 64 - 1, 1][way as usize])
}

/// A set of the maze's cells, stored so that those around any one are read at once.
struct Layer {
    height: usize,
    /// Column by column, for each row, the cells to the left and the right.
    strips: Vec<u8>,
}

impl Layer {
    fn new(grid: &Grid) -> Self {
        let height = grid.rows() + size_of::<u64>();
        Self { height, strips: vec![0; height * (grid.cols() + 2 * GLANCE)] }
    }

    fn set(&mut self, (row, col): (usize, usize), holds: bool) {
        for bit in 0..=2 * GLANCE {
            let strip = &mut self.strips[(col + 2 * GLANCE - bit) * self.height + row + GLANCE];
            *strip = (*strip & !(1 << bit)) | (u8::from(holds) << bit);
        }
    }

    fn around(&self, (row, col): (usize, usize)) -> u64 {
        let strips = &self.strips[(col + GLANCE) * self.height + row..];
        strips.first_chunk().map_or(0, |&rows| u64::from_le_bytes(rows))
    }
}

/// It holds the maze as it is now, and reads only the part in view.
pub(super) struct Scout<'a> {
    maze: &'a Maze,
    view: u64,
    rim: u64,
    safe: Layer,
    wanted: Layer,
}

impl<'a> Scout<'a> {
    pub fn new(maze: &'a Maze, explorer: &Explorer, reach: usize) -> Self {
        let (grid, reach) = (&maze.grid, reach.clamp(1, GLANCE));
        let (view, rim) = (square(reach), square(reach) - square(reach - 1));
        let mut scout = Self { maze, view, rim, safe: Layer::new(grid), wanted: Layer::new(grid) };
        for row in 0..grid.rows() {
            for (col, &is_floor) in grid.row(row).iter().enumerate() {
                scout.safe.set((row, col), is_floor);
            }
        }
        scout.wanted.set(grid.position(maze.goal), true);
        scout.update(explorer);
        scout
    }

    /// Call it whenever a piece was used.
    pub fn update(&mut self, explorer: &Explorer) {
        for &(cell, _) in self.maze.pieces() {
            let at = self.maze.grid.position(cell);
            self.safe.set(at, is_safe(self.maze, explorer, cell));
            self.wanted.set(at, aim_at(self.maze, explorer, cell).is_some());
        }
    }

    /// The way to the nearest thing worth having, or else the first of `ways` that leaves the view.
    pub fn look(&self, here: Cell, ways: [Direction; 4]) -> Option<Direction> {
        let at = self.maze.grid.position(here);
        let (mut open, wanted) =
            (self.safe.around(at) & self.view & !PLAYER, self.wanted.around(at));
        // One wave spreads from each first move. A cell belongs to the first that reaches it.
        let mut waves = ways.map(|way| moved(PLAYER, way));
        let mut reached = [0; 4];
        while waves.iter().any(|wave| wave & open != 0) {
            for (place, wave) in waves.iter_mut().enumerate() {
                let new = *wave & open;
                if new & wanted != 0 {
                    return Some(ways[place]);
                }
                open &= !new;
                reached[place] |= new;
                *wave = Direction::ALL.iter().fold(0, |next, &way| next | moved(new, way));
            }
        }
        reached.iter().position(|cells| cells & self.rim != 0).map(|place| ways[place])
    }
}
