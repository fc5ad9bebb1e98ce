//! A maze to explore and a game in it, both kept on the Rust side.

use std::sync::Arc;

use maze_test_core::grid::{Cell, Direction, Grid, letters, parse_moves};
use maze_test_core::maze::explore::{
    self, Design, ERRANDS, FEATURES, Map, Mapless, Mindless, Outcome, Par, Phrases, Play, Sight,
    Wording,
};
use maze_test_core::random::Random;
use pyo3::prelude::*;

use super::walk::MazeWalk;
use super::wire::named;
use crate::call::{call_core, to_python};

/// A row and a column, counted from 1.
type Position = (usize, usize);

fn position(grid: &Grid, cell: Cell) -> Position {
    let (row, col) = grid.position(cell);
    (row + 1, col + 1)
}

#[derive(IntoPyObject)]
struct ParFacts {
    mean: f64,
    budget: u32,
    tie_break: usize,
}

#[derive(IntoPyObject)]
struct Plan {
    aim: &'static str,
    start: Position,
    sighted: Vec<Position>,
    target: Position,
    moves: String,
    distance: usize,
}

#[derive(IntoPyObject)]
struct Leg {
    layers: Vec<Vec<(Position, String)>>,
    moves: String,
}

#[derive(IntoPyObject)]
struct Mistake {
    turn: u32,
    #[pyo3(item("move"))]
    moves: u32,
    row: usize,
    col: usize,
}

#[derive(IntoPyObject)]
struct Tally {
    moves: u32,
    blocked: u32,
    retraced: u32,
    progress: f64,
    wall: Option<Mistake>,
    #[pyo3(item("loop"))]
    looped: Option<Mistake>,
    strikes: Vec<Mistake>,
}

#[pyclass(frozen, module = "maze_test._core")]
pub struct ExploreMap(Arc<Map>);

#[pymethods]
impl ExploreMap {
    #[classattr]
    const HEALTH: u32 = explore::HEALTH;
    #[classattr]
    const TRAP_DAMAGE: u32 = explore::TRAP_DAMAGE;
    #[classattr]
    const HEALING: u32 = explore::HEALING;
    #[classattr]
    const STRIKES: usize = explore::STRIKES;

    #[new]
    fn new(py: Python<'_>, rows: Vec<String>) -> PyResult<Self> {
        call_core(py, |_| Map::from_rows(&rows)).map(|map| Self(Arc::new(map)))
    }

    #[staticmethod]
    #[pyo3(signature = (*, rows, cols, doors, traps, seed))]
    fn generate(
        py: Python<'_>,
        rows: usize,
        cols: usize,
        doors: usize,
        traps: usize,
        seed: u64,
    ) -> PyResult<Self> {
        let design = Design { rows, cols, doors, traps };
        call_core(py, |interrupt| design.generate(seed, interrupt)).map(|map| Self(Arc::new(map)))
    }

    fn rows(&self) -> Vec<String> {
        self.0.rows()
    }

    fn walls(&self) -> String {
        self.0.maze.grid.draw()
    }

    fn route(&self) -> String {
        letters(&self.0.route)
    }

    fn legs(&self, py: Python<'_>) -> PyResult<Vec<Leg>> {
        let grid = &self.0.maze.grid;
        call_core(py, |_| {
            let mut legs = Vec::new();
            self.0.search(|leg| {
                let entry = |&cell: &Cell| {
                    let way: Option<Direction> = leg.search.entered_by(cell);
                    (position(grid, cell), letters(way.as_slice()))
                };
                let layers = leg.layers().map(|cells| cells.iter().map(entry).collect());
                legs.push(Leg { layers: layers.collect(), moves: letters(&leg.moves) });
            })?;
            Ok(legs)
        })
    }

    fn par(&self, py: Python<'_>, view: usize, moves_per_turn: usize) -> PyResult<ParFacts> {
        let sight = Sight { view, moves_per_turn };
        let Par { mean, budget, tie_break } =
            call_core(py, |interrupt| Par::measure(&self.0, sight, interrupt))?;
        Ok(ParFacts { mean, budget, tie_break })
    }

    fn careful_turns(
        &self,
        py: Python<'_>,
        view: usize,
        moves_per_turn: usize,
        tie_break: usize,
    ) -> PyResult<Vec<Plan>> {
        let at = |&cell: &Cell| position(&self.0.maze.grid, cell);
        call_core(py, |interrupt| {
            let (sight, mut plans) = (Sight { view, moves_per_turn }, Vec::new());
            explore::explore_carefully(&self.0, sight, tie_break, interrupt, |plan| {
                plans.push(Plan {
                    aim: plan.aim.into(),
                    start: at(&plan.from),
                    sighted: plan.sighted.iter().map(at).collect(),
                    target: at(&plan.target),
                    moves: letters(&plan.way[..plan.moves]),
                    distance: plan.way.len(),
                });
            })?;
            Ok(plans)
        })
    }

    fn mindless(
        &self,
        py: Python<'_>,
        habit: &str,
        view: Option<usize>,
        budget: u32,
        seed: u64,
    ) -> PyResult<String> {
        let player = Mindless { habit: named(habit)?, view };
        let mut random = Random::scrambled(seed, 0);
        Ok(py.detach(|| letters(&player.play(&self.0, budget, &mut random).0)))
    }

    fn walk(&self, py: Python<'_>, moves: &str) -> PyResult<MazeWalk> {
        call_core(py, |_| self.0.walk(parse_moves(moves)?)).map(MazeWalk::new)
    }
}

#[pyclass(frozen, module = "maze_test._core")]
pub struct ExploreWording(Wording);

#[pymethods]
impl ExploreWording {
    #[new]
    #[pyo3(signature = (*, space, events, used, keys, status))]
    fn new(space: String, events: Phrases, used: Phrases, keys: Phrases, status: String) -> Self {
        Self(Wording { space, events, used, keys, status })
    }
}

/// A turn is too short to be worth letting go of the GIL.
#[pyclass(module = "maze_test._core")]
pub struct ExplorePlay {
    play: Play,
    last_turn: (Vec<Direction>, Outcome),
}

#[pymethods]
impl ExplorePlay {
    #[new]
    fn new(map: &ExploreMap, view: usize, moves_per_turn: usize, fade: bool, budget: u32) -> Self {
        let play = Play::new(Arc::clone(&map.0), Sight { view, moves_per_turn }, fade, budget);
        Self { play, last_turn: Default::default() }
    }

    fn take_turn(&mut self, turn: u32, moves: &str) -> PyResult<String> {
        let ways = parse_moves(moves).map_err(to_python)?;
        let outcome = self.play.take_turn(turn, &ways);
        let charged = outcome.made + usize::from(outcome.stop.is_some());
        self.last_turn = (ways, outcome);
        Ok(moves[..charged].to_owned())
    }

    #[getter]
    fn ending(&self) -> Option<&'static str> {
        self.play.ending().map(Into::into)
    }

    #[getter]
    fn blocked_by(&self) -> Option<&'static str> {
        self.last_turn.1.stop.map(Into::into)
    }

    #[pyo3(signature = (*, radius, trail, weights, seed))]
    fn without_a_map(
        &mut self,
        py: Python<'_>,
        radius: usize,
        trail: bool,
        weights: [[f64; FEATURES]; ERRANDS],
        seed: u64,
    ) -> PyResult<String> {
        let (player, mut random) = (Mapless { radius, trail, weights }, Random::scrambled(seed, 0));
        let moves = call_core(py, |interrupt| player.play(&mut self.play, &mut random, interrupt))?;
        Ok(letters(&moves))
    }

    fn observation(&self, wording: &ExploreWording) -> String {
        let (moves, outcome) = &self.last_turn;
        wording.0.observation(&self.play, moves, outcome)
    }

    fn situation(&self, wording: &ExploreWording) -> String {
        let mut text = String::new();
        wording.0.write_situation(&self.play, &mut text);
        text
    }

    fn tally(&self) -> Tally {
        let explore::Tally { moves, blocked, retraced, bump, looped } = self.play.tally;
        let told = |explore::Mistake { turn, moves, cell }| {
            let (row, col) = position(&self.play.map.maze.grid, cell);
            Mistake { turn, moves, row, col }
        };
        let progress = self.play.progress();
        let (wall, looped) = (bump.map(told), looped.map(told));
        let strikes = self.play.strikes.iter().copied().map(told).collect();
        Tally { moves, blocked, retraced, progress, wall, looped, strikes }
    }

    fn shown(&self) -> Vec<Position> {
        let grid = &self.play.map.maze.grid;
        self.play.shown_cells().into_iter().map(|cell| position(grid, cell)).collect()
    }

    fn seen(&self, skip: usize) -> Vec<Position> {
        let cells = self.play.seen().get(skip..).unwrap_or_default();
        cells.iter().map(|&cell| position(&self.play.map.maze.grid, cell)).collect()
    }
}
