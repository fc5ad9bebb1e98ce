//! A simulated walk, kept on the Rust side.

use std::sync::{Arc, OnceLock};

use maze_test_core::grid::letters;
use maze_test_core::maze::{Misreading, Trace, Walk};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;

use super::layout::MazeLayout;
use super::wire::{Fields, MazeStart, StepEvents};
use crate::call::call_core;

#[pyclass(frozen, get_all, module = "maze_test._core")]
pub struct MazeStep {
    direction: char,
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
        Fields::of(&self.walk.end, &self.walk.maze.grid)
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
        Ok(MazeStep {
            direction: direction.letter(),
            before: Fields::of(&before, grid),
            events: step.into(),
            after: Fields::of(&after, grid),
        })
    }

    fn misreadings(&self, py: Python<'_>) -> PyResult<Vec<(&'static str, Fields)>> {
        let walk = &self.walk;
        call_core(py, |interrupt| {
            let follow = |&misreading: &Misreading| {
                interrupt.check(walk.moves.len())?;
                Ok((misreading.name(), Fields::of(&walk.misread(misreading), &walk.maze.grid)))
            };
            Misreading::ALL.iter().map(follow).collect()
        })
    }
}
