//! Guesses at the end of a walk that leave a part of its prompt unread, for `audit`.

mod beam;
mod lattice;
mod objects;

pub use beam::infer_walls;
pub use lattice::{by_pairs, by_pillars};
pub use objects::from_objects;

use crate::Result;
use crate::grid::{Cell, Direction, Grid};
use crate::maze::explorer::{Start, State, Step};
use crate::maze::layout::Maze;
use crate::maze::walk::{Explorer, Walk};

/// What is known of a carved maze without its rows: all but which passages are open.
struct Unmapped {
    /// Every passage is open.
    open: Maze,
    /// Every cell is a wall, which makes the simulator block a move.
    solid: Maze,
}

impl Unmapped {
    fn of(maze: &Maze) -> Result<Self> {
        let (rows, cols) = (maze.grid.rows(), maze.grid.cols());
        let mut grid = Grid::all_wall(rows, cols)?;
        let solid = Maze::empty(grid.clone(), maze.entry, maze.goal, maze.move_time);
        for row in 1..rows - 1 {
            for col in 1..cols - 1 {
                grid.set_floor(grid.cell(row, col), row % 2 == 1 || col % 2 == 1);
            }
        }
        let mut open = Maze::empty(grid, maze.entry, maze.goal, maze.move_time);
        maze.pieces().iter().for_each(|&(cell, piece)| open.put(cell, piece));
        Ok(Self { open, solid })
    }

    fn is_room(&self, cell: Cell) -> bool {
        let (row, col) = self.open.grid.position(cell);
        row % 2 == 1 && col % 2 == 1
    }

    /// The cells that the prompt names, which must be floor.
    fn listed(&self) -> impl Iterator<Item = Cell> {
        let pieces = self.open.pieces().iter().map(|&(cell, _)| cell);
        pieces.chain([self.open.entry, self.open.goal])
    }

    fn explorer(&self, start: &Start) -> Explorer {
        Explorer::new(&self.open, start)
    }

    fn go(&self, explorer: &mut Explorer, direction: Direction, bumps: bool) -> Step {
        explorer.go(if bumps { &self.solid } else { &self.open }, direction)
    }

    /// The end of the walk if `bumps` tells, from a move's number and its cell, which meet a wall.
    fn follow(&self, walk: &Walk, mut bumps: impl FnMut(usize, Cell) -> bool) -> State {
        let mut explorer = self.explorer(&walk.start);
        for (index, &direction) in walk.moves.iter().enumerate() {
            let bumps = bumps(index, explorer.state.cell);
            self.go(&mut explorer, direction, bumps);
        }
        explorer.state
    }
}
