//! A simulated walk, kept on the Rust side.

use std::sync::{Arc, OnceLock};

use maze_test_core::grid::letters;
use maze_test_core::maze::{Misreading, State, Trace, Walk, guess};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use rustc_hash::FxHashSet;

use super::layout::MazeLayout;
use super::wire::{Fields, MazeStart, StepEvents};
use crate::call::call_core;

#[pyclass(frozen, get_all, module = "maze_test._core")]
pub struct MazeStep {
    direction: char,
    target: Option<String>,
    before: Fields,
    events: StepEvents,
    after: Fields,
}

#[pyclass(frozen, module = "maze_test._core")]
pub struct MazeWalk {
    pub walk: Arc<Walk>,
    trace: OnceLock<Trace>,
}

impl MazeWalk {
    pub fn new(walk: Walk) -> Self {
        Self { walk: Arc::new(walk), trace: OnceLock::new() }
    }

    fn fields_of(&self, state: State) -> Fields {
        Fields::of(&state, &self.walk.maze.grid)
    }
}

#[pymethods]
impl MazeWalk {
    fn __len__(&self) -> usize {
        self.walk.moves.len()
    }

    fn layout(&self) -> MazeLayout {
        MazeLayout(Arc::clone(&self.walk.maze))
    }

    fn start(&self) -> MazeStart {
        self.walk.start.into()
    }

    fn moves(&self) -> String {
        letters(&self.walk.moves)
    }

    fn fields(&self) -> Fields {
        self.fields_of(self.walk.end)
    }

    fn checkpoints(&self, py: Python<'_>, interval: usize) -> Vec<String> {
        let name = |cell| self.walk.maze.grid.name(cell);
        py.detach(|| self.walk.checkpoints(interval).into_iter().map(name).collect())
    }

    fn uses(&self) -> Vec<(u32, usize)> {
        self.walk.uses()
    }

    fn step(&self, py: Python<'_>, index: usize) -> PyResult<MazeStep> {
        let trace = self.trace.get().unwrap_or_else(|| {
            py.detach(|| self.trace.get_or_init(|| Trace::new(Arc::clone(&self.walk))))
        });
        let (direction, before, step, after) =
            trace.step(index).ok_or_else(|| PyIndexError::new_err("no such step"))?;
        let grid = &self.walk.maze.grid;
        let target = grid.step(before.cell, direction);
        Ok(MazeStep {
            direction: direction.letter(),
            target: grid.contains(target).then(|| grid.name(target)),
            before: self.fields_of(before),
            events: step.into(),
            after: self.fields_of(after),
        })
    }

    fn distinct_events(&self, py: Python<'_>) -> FxHashSet<StepEvents> {
        py.detach(|| self.walk.steps().map(|(step, _)| step.into()).collect())
    }

    fn guess_by_pillars(&self, py: Python<'_>) -> PyResult<Fields> {
        call_core(py, |_| guess::by_pillars(&self.walk)).map(|end| self.fields_of(end))
    }

    fn guess_by_pairs(&self, py: Python<'_>) -> PyResult<Fields> {
        call_core(py, |_| guess::by_pairs(&self.walk)).map(|end| self.fields_of(end))
    }

    fn guess_by_beam(&self, py: Python<'_>) -> PyResult<Fields> {
        call_core(py, |interrupt| guess::infer_walls(&self.walk, interrupt))
            .map(|end| self.fields_of(end))
    }

    fn guess_from_objects(&self, py: Python<'_>) -> PyResult<Vec<(f64, Fields)>> {
        let votes = call_core(py, |interrupt| guess::from_objects(&self.walk, interrupt))?;
        Ok(votes.into_iter().map(|(weight, end)| (weight, self.fields_of(end))).collect())
    }

    fn misreadings(&self, py: Python<'_>) -> PyResult<Vec<(&'static str, Fields)>> {
        let walk = &self.walk;
        call_core(py, |interrupt| {
            let follow = |&misreading: &Misreading| {
                interrupt.check(walk.moves.len())?;
                Ok((misreading.name(), self.fields_of(walk.misread(misreading))))
            };
            Misreading::ALL.iter().map(follow).collect()
        })
    }
}
