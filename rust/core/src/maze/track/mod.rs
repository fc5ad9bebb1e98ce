//! `maze-track`: a walk that is drawn apart from its map, and the state after each leg of it.

mod answer;
mod causes;
mod draw;
mod legs;
mod rules;
mod text;
mod warps;

use std::ops::Range;

pub use causes::{Cause, Causes, Claim};
pub use draw::Recipe;
pub use legs::Schedule;
pub use rules::{COUNTS, NUMBERS, Numbers, RuleSet};
use rules::{FLOOR, MOVE_TIME, WALL};
pub use text::{Wording, cut_prompt};
use warps::{Warps, wrapped_step};

use super::explorer::{Rules, Start, State, Step};
use super::layout::{Maze, Tile};
use super::pieces::{Material, Treasure};
use crate::grid::{Cell, Direction, Grid, parse_moves};
use crate::{Error, Result};

pub const MAX_MOVES: usize = 1_000_000;
pub const MAX_SIDE: usize = 99;

/// The simulator's state, and the one count that it does not keep.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Walker {
    pub state: State,
    /// Entries into a cell with an object, whether or not it had an effect.
    objects: u32,
}

impl Walker {
    /// In the order of [`COUNTS`].
    pub fn counts(&self) -> [u64; 6] {
        let state = &self.state;
        [
            state.blocked_moves.into(),
            state.health,
            self.objects.into(),
            state.keys[Material::Ordinary as usize],
            state.treasures[Treasure::Coin as usize],
            state.elapsed_time,
        ]
    }

    /// An object is never used up, and nobody dies.
    #[inline(always)]
    fn go(&mut self, maze: &Maze, direction: Direction) -> Step {
        self.go_seeing(maze, direction, |cell| maze.tile(cell), None)
    }

    #[inline(always)]
    fn go_seeing(
        &mut self,
        maze: &Maze,
        direction: Direction,
        tile_at: impl Fn(Cell) -> Tile,
        rules: Rules,
    ) -> Step {
        let step = self.state.move_without_dying(maze, direction, tile_at, |_| false, rules);
        self.objects += u32::from(step.used.is_some() || step.passed_chest.is_some());
        step
    }
}

/// One move: the cell that it tried to enter, what happened, and the state that it left.
pub struct Moment {
    pub direction: Direction,
    pub target: Cell,
    pub step: Step,
    pub after: Walker,
}

/// One item.
#[derive(Debug, Clone)]
pub struct Track {
    pub rules: RuleSet,
    pub numbers: Numbers,
    pub moves: Vec<Direction>,
    pub schedule: Schedule,
    pub legs: usize,
    maze: Maze,
    warps: Option<Warps>,
    /// By [`Cell::index`]. Past the edge it is a wall.
    symbols: Vec<u8>,
}

/// An item as its metadata holds it.
pub struct Stored<'a> {
    pub rules: RuleSet,
    pub grid: &'a [String],
    pub start: &'a str,
    pub moves: &'a str,
    pub numbers: Numbers,
    pub schedule: Schedule,
    /// Under the rules `warps`, the name that each cell shows, in reading order.
    pub warps: &'a [String],
}

/// A map before it is furnished for the simulator.
struct Map {
    symbols: Vec<u8>,
    start: Cell,
    warps: Option<Warps>,
}

impl Track {
    /// `shape` gives only the size.
    fn new(
        mut shape: Grid,
        Map { symbols, start, warps }: Map,
        rules: RuleSet,
        numbers: Numbers,
        moves: Vec<Direction>,
        schedule: Schedule,
    ) -> Self {
        let cells = cells_of(&shape);
        for &cell in &cells {
            shape.set_floor(cell, symbols[cell.index()] != WALL);
        }
        let mut maze = Maze::empty(shape, start, start, MOVE_TIME);
        for cell in cells {
            if let Some(piece) = numbers.piece(symbols[cell.index()]) {
                maze.put(cell, piece);
            }
        }
        let legs = schedule.legs(moves.len());
        Self { rules, numbers, moves, schedule, legs, maze, warps, symbols }
    }

    pub fn read(stored: &Stored) -> Result<Self> {
        let Stored { rules, grid, start, moves, numbers, schedule, warps } = *stored;
        let (rows, cols) = (grid.len(), grid.first().map_or(0, String::len));
        check_size(rows, cols, moves.len(), schedule)?;
        let mut shape = Grid::all_wall(rows, cols)?;
        let mut symbols = shape.table(WALL);
        for (row, text) in grid.iter().enumerate() {
            if text.len() != cols || !text.bytes().all(|symbol| rules.allows(symbol)) {
                let message = format!("row {} is not {cols} symbols of its rules", row + 1);
                return Err(Error::Invalid(message));
            }
            for (col, symbol) in text.bytes().enumerate() {
                symbols[shape.cell(row, col).index()] = symbol;
                shape.set_floor(shape.cell(row, col), symbol != WALL);
            }
        }
        let start = shape.floor_named(start, "the start")?;
        let warps = (rules == RuleSet::Warps).then(|| Warps::read(&shape, warps)).transpose()?;
        let map = Map { symbols, start, warps };
        Ok(Self::new(shape, map, rules, numbers, parse_moves(moves)?, schedule))
    }

    pub fn grid(&self) -> &Grid {
        &self.maze.grid
    }

    pub fn symbol(&self, cell: Cell) -> char {
        self.symbols[cell.index()].into()
    }

    /// The symbols of one row, counted from 0.
    pub fn row(&self, row: usize) -> &str {
        let symbols = &self.symbols[self.grid().cell(row, 0).index()..][..self.grid().cols()];
        str::from_utf8(symbols).unwrap_or_default()
    }

    /// Under the rules `warps`, each cell in reading order with the cell that it names.
    pub fn warps(&self) -> Option<impl Iterator<Item = (Cell, Cell)>> {
        let warps = self.warps.as_ref()?;
        Some(cells_of(self.grid()).into_iter().map(|cell| (cell, warps.shown_in(cell))))
    }

    /// The places in [`Self::moves`] of a leg, counted from 0.
    pub fn leg(&self, leg: usize) -> Range<usize> {
        self.schedule.end(leg, self.moves.len())..self.schedule.end(leg + 1, self.moves.len())
    }

    pub fn start(&self) -> Walker {
        let (health, max_health) = (self.numbers.health.into(), self.numbers.max_health.into());
        let start = Start { health, max_health, keys: [0; 4], treasures: 0 };
        Walker { state: State::new(self.maze.entry, &start), objects: 0 }
    }

    /// The state after each leg.
    pub fn states(&self) -> impl Iterator<Item = Walker> {
        self.states_after(self.schedule.ends(self.moves.len()))
    }

    /// The state after each of these numbers of moves, which never fall.
    pub fn states_after(&self, ends: impl Iterator<Item = usize>) -> impl Iterator<Item = Walker> {
        let (mut walker, mut made) = (self.start(), 0);
        ends.map(move |end| {
            let end = end.clamp(made, self.moves.len());
            let moves = self.moves[made..end].iter();
            if let Some(warps) = &self.warps {
                let go = |cell, &direction| warps.go(self.grid(), cell, direction);
                walker.state.cell = moves.fold(walker.state.cell, go);
            } else {
                moves.for_each(|&direction| _ = walker.go(&self.maze, direction));
            }
            made = end;
            walker
        })
    }

    pub fn moments(&self) -> impl Iterator<Item = Moment> {
        let mut walker = self.start();
        self.moves.iter().map(move |&direction| {
            if let Some(warps) = &self.warps {
                let target = wrapped_step(self.grid(), walker.state.cell, direction);
                walker.state.cell = warps.shown_in(target);
                return Moment { direction, target, step: Step::default(), after: walker };
            }
            let target = self.grid().step(walker.state.cell, direction);
            let step = walker.go(&self.maze, direction);
            Moment { direction, target, step, after: walker }
        })
    }
}

/// Every cell, in reading order.
fn cells_of(grid: &Grid) -> Vec<Cell> {
    let mut cells = Vec::with_capacity(grid.area());
    for row in 0..grid.rows() {
        cells.extend((0..grid.cols()).map(|col| grid.cell(row, col)));
    }
    cells
}

fn check_size(rows: usize, cols: usize, moves: usize, schedule: Schedule) -> Result<()> {
    let legs = schedule.legs(moves);
    let message = if ![rows, cols].iter().all(|side| (2..=MAX_SIDE).contains(side)) {
        format!("a side of the map is 2 to {MAX_SIDE} cells")
    } else if !(1..=MAX_MOVES).contains(&moves) {
        format!("a walk has 1 to {MAX_MOVES} moves")
    } else if !(1..=moves).contains(&legs) {
        format!("legs must be from 1 to moves ({moves}), not {legs}: each leg needs a move")
    } else {
        return Ok(());
    };
    Err(Error::Invalid(message))
}
