//! One game: the turns, what they showed, and how the moves were spent.

use std::ops::Range;
use std::sync::Arc;

use strum::IntoStaticStr;

use super::fading::Fading;
use super::map::{FADED, MATERIALS, Map, PLAYER, START, WALL, symbol_of};
use crate::grid::{Cell, Direction, Grid};
use crate::maze::explorer::{Blocked, State};
use crate::maze::pieces::Piece;
use crate::maze::walk::Explorer;
use crate::search::Search;

/// This many moves into faded walls lose the game.
pub const STRIKES: usize = 3;
/// Standing on one cell this often, with nothing gained in between, is a loop.
const VISITS_IN_A_LOOP: u32 = 3;

/// What the player is shown, and how far it may go before it is shown more.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sight {
    /// The cells seen each way, through walls.
    pub view: usize,
    pub moves_per_turn: usize,
}

impl Sight {
    /// The rows and the columns of the map that are in view from a cell.
    pub(super) fn window(self, grid: &Grid, cell: Cell) -> [Range<usize>; 2] {
        let (row, col) = grid.position(cell);
        [(row, grid.rows()), (col, grid.cols())].map(|(at, size)| {
            at.saturating_sub(self.view)..at.saturating_add(self.view).saturating_add(1).min(size)
        })
    }
}

/// The cells that have been in view at the end of a turn.
pub(super) struct Seen {
    has: Vec<bool>,
    /// Earliest first.
    pub cells: Vec<Cell>,
}

impl Seen {
    pub fn new(grid: &Grid) -> Self {
        Self { has: grid.table(false), cells: Vec::with_capacity(grid.area()) }
    }

    pub fn has(&self, cell: Cell) -> bool {
        self.has[cell.index()]
    }

    /// Looks around from `cell`, and gives the cells that are new.
    pub fn look(&mut self, grid: &Grid, cell: Cell, sight: Sight) -> &[Cell] {
        let known = self.cells.len();
        let [rows, cols] = sight.window(grid, cell);
        for row in rows {
            let line = &mut self.has[grid.cell(row, cols.start).index()..][..cols.len()];
            for (has, col) in line.iter_mut().zip(cols.clone()) {
                if !std::mem::replace(has, true) {
                    self.cells.push(grid.cell(row, col));
                }
            }
        }
        &self.cells[known..]
    }
}

/// What blocked a move.
#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Stop {
    Wall,
    Door,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Ending {
    Goal,
    Death,
    Strikes,
    Budget,
}

/// What one turn did.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Outcome {
    /// The moves made, without one that was blocked.
    pub made: usize,
    pub stop: Option<Stop>,
    /// The wall that blocked it had faded.
    pub is_strike: bool,
    /// The symbols of the pieces that were used, in order.
    pub used: String,
}

/// A turn and a move, both counted from 1, and the cell that the move aimed at.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Mistake {
    pub turn: u32,
    pub moves: u32,
    pub cell: Cell,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Tally {
    /// Blocked ones included.
    pub moves: u32,
    pub blocked: u32,
    /// Moves onto a cell that was stood on since the last gain: a piece used or a new cell seen.
    pub retraced: u32,
    /// The first move into a wall that had been seen.
    pub bump: Option<Mistake>,
    /// The first retraced move of the first loop.
    pub looped: Option<Mistake>,
}

pub struct Play {
    pub map: Arc<Map>,
    pub tally: Tally,
    /// The moves into walls that had faded.
    pub strikes: Vec<Mistake>,
    sight: Sight,
    budget: u32,
    explorer: Explorer,
    seen: Seen,
    fading: Option<Fading>,
    /// The place in [`Map::targets`] of the next key or the goal, and each cell's distance to it.
    leg: usize,
    distances: Vec<u32>,
    closed: u32,
    /// For each cell, the number of gains at its last visit, and its visits since that gain.
    visits: Vec<(u32, u32)>,
    gains: u32,
    first_retraced: Option<Mistake>,
}

impl Play {
    pub fn new(map: Arc<Map>, sight: Sight, fade: bool, budget: u32) -> Self {
        let grid = &map.maze.grid;
        let mut play = Self {
            tally: Tally::default(),
            strikes: Vec::new(),
            sight,
            budget,
            explorer: Explorer::new(&map.maze, &START),
            seen: Seen::new(grid),
            fading: fade.then(|| Fading::new(grid, sight.view)),
            leg: 0,
            distances: distances_to(grid, map.targets[0].0),
            visits: grid.table((0, 0)),
            closed: 0,
            gains: 0,
            first_retraced: None,
            map,
        };
        play.look();
        play
    }

    pub fn state(&self) -> &State {
        &self.explorer.state
    }

    /// The player's row and column, counted from 0.
    pub fn position(&self) -> (usize, usize) {
        self.map.maze.grid.position(self.state().cell)
    }

    pub fn moves_left(&self) -> u32 {
        self.budget - self.tally.moves
    }

    pub fn ending(&self) -> Option<Ending> {
        match self.state() {
            State { alive: false, .. } => Some(Ending::Death),
            State { reached_goal: true, .. } => Some(Ending::Goal),
            _ if self.strikes.len() == STRIKES => Some(Ending::Strikes),
            _ => (self.moves_left() == 0).then_some(Ending::Budget),
        }
    }

    /// The greatest share of the shortest solution that was closed at any time while alive.
    pub fn progress(&self) -> f64 {
        f64::from(self.closed) / self.map.route.len() as f64
    }

    /// The cells seen so far, earliest first.
    pub fn seen(&self) -> &[Cell] {
        &self.seen.cells
    }

    /// What lies on a row and column of the map, if the latest view shows it.
    pub(super) fn shown(&self, (row, col): (usize, usize)) -> Option<char> {
        let (here, reach) = (self.position(), self.sight.view);
        let in_view = row.abs_diff(here.0).max(col.abs_diff(here.1)) <= reach;
        (in_view && self.shows(row + reach - here.0, col + reach - here.1)).then(|| {
            self.map.symbol(self.map.maze.grid.cell(row, col), |it| self.explorer.has_used(it))
        })
    }

    /// The cells of the map that the latest view shows, the player's own among them.
    pub fn shown_cells(&self) -> Vec<Cell> {
        let grid = &self.map.maze.grid;
        let [rows, cols] = self.sight.window(grid, self.state().cell);
        rows.flat_map(|row| cols.clone().map(move |col| (row, col)))
            .filter(|&at| at == self.position() || self.shown(at).is_some())
            .map(|(row, col)| grid.cell(row, col))
            .collect()
    }

    /// Whether the cell this far from the view's top left corner has not faded.
    fn shows(&self, down: usize, right: usize) -> bool {
        self.fading.as_ref().is_none_or(|fading| fading.shows(down, right))
    }

    /// Makes moves up to the first that is blocked, the turn's limit or the end of the game.
    pub fn take_turn(&mut self, turn: u32, moves: &[Direction]) -> Outcome {
        let mut outcome = Outcome::default();
        for &direction in moves.iter().take(self.sight.moves_per_turn) {
            if self.ending().is_some() {
                break;
            }
            self.tally.moves += 1;
            let cell = self.map.maze.grid.step(self.state().cell, direction);
            let this_move = Mistake { turn, moves: self.tally.moves, cell };
            let step = self.explorer.go(&self.map.maze, direction);
            if let Some(blocked) = step.blocked {
                let is_wall = blocked == Blocked::WallOrOutside;
                if is_wall && self.seen.has(cell) {
                    self.tally.bump.get_or_insert(this_move);
                }
                let has_faded = |fading: &Fading| fading.has_faded(self.position(), direction);
                outcome.is_strike = is_wall && self.fading.as_ref().is_some_and(has_faded);
                self.strikes.extend(outcome.is_strike.then_some(this_move));
                self.tally.blocked += 1;
                outcome.stop = Some(if is_wall { Stop::Wall } else { Stop::Door });
                break;
            }
            outcome.made += 1;
            match step.used.map(|index| self.map.maze.pieces()[index].1) {
                Some(piece) => {
                    outcome.used.push(symbol_of(piece));
                    self.gain();
                }
                None => self.visit(this_move),
            }
            self.measure_progress();
        }
        self.look();
        outcome
    }

    fn look(&mut self) {
        let cell = self.state().cell;
        if let Some(fading) = &mut self.fading {
            fading.look(self.map.maze.grid.position(cell));
        }
        if !self.seen.look(&self.map.maze.grid, cell, self.sight).is_empty() {
            self.gain();
        }
    }

    fn gain(&mut self) {
        self.gains += 1;
        self.first_retraced = None;
        self.visits[self.explorer.state.cell.index()] = (self.gains, 1);
    }

    fn visit(&mut self, this_move: Mistake) {
        let (gains, visits) = &mut self.visits[this_move.cell.index()];
        *visits = if *gains == self.gains { *visits + 1 } else { 1 };
        *gains = self.gains;
        if *visits > 1 {
            self.tally.retraced += 1;
            let began = *self.first_retraced.get_or_insert(this_move);
            if *visits == VISITS_IN_A_LOOP {
                self.tally.looped.get_or_insert(began);
            }
        }
    }

    fn measure_progress(&mut self) {
        let State { cell, alive, .. } = *self.state();
        let targets = &self.map.targets;
        if cell == targets[self.leg].0 && self.leg + 1 < targets.len() {
            self.leg += 1;
            self.distances = distances_to(&self.map.maze.grid, targets[self.leg].0);
        }
        if alive {
            let remaining = self.distances[cell.index()] + targets[self.leg].1;
            let closed = (self.map.route.len() as u32).saturating_sub(remaining);
            self.closed = self.closed.max(closed);
        }
    }

    /// The symbol of each key that is carried.
    pub(super) fn keys(&self) -> String {
        let held = MATERIALS.into_iter().filter(|&material| self.state().holds(material));
        held.map(|material| symbol_of(Piece::Key(material))).collect()
    }

    /// The square around the player, a row a line, with spaces between cells. Off the map is wall.
    pub(super) fn view(&self) -> String {
        let (grid, reach) = (&self.map.maze.grid, self.sight.view);
        let (row, col) = self.position();
        let side = 2 * reach + 1;
        let mut text = String::with_capacity(2 * side * side);
        for down in 0..side {
            let row = (row + down).checked_sub(reach).filter(|&row| row < grid.rows());
            for right in 0..side {
                let col = (col + right).checked_sub(reach).filter(|&col| col < grid.cols());
                text.push(match row.zip(col).map(|(row, col)| grid.cell(row, col)) {
                    Some(cell) if cell == self.state().cell => PLAYER,
                    _ if !self.shows(down, right) => FADED,
                    None => WALL,
                    Some(cell) => self.map.symbol(cell, |piece| self.explorer.has_used(piece)),
                });
                text.push(if right + 1 < side { ' ' } else { '\n' });
            }
        }
        text.pop();
        text
    }
}

/// Doors can be ignored: one that stays locked during a leg closes off a dead end.
fn distances_to(grid: &Grid, target: Cell) -> Vec<u32> {
    Search::all(grid, target).into_distances()
}
