//! A simulated walk, kept on the Rust side.

use std::sync::{Arc, OnceLock};

use maze_test_core::grid::letters;
use maze_test_core::maze::{Misreading, Start, Step, Trace, Walk};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;

use super::layout::MazeLayout;
use super::wire::{Fields, StartTuple};
use crate::call::call_core;

/// Why blocked, the piece used, the chest passed, goal, poison damage, speed expired, death.
type Happenings = (Option<&'static str>, Option<usize>, Option<usize>, bool, u32, bool, bool);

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

    fn start(&self) -> StartTuple {
        let Start { health, max_health, keys, treasures } = self.walk.start;
        (health, max_health, keys, treasures)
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

    fn step(&self, py: Python<'_>, index: usize) -> PyResult<(char, Fields, Happenings, Fields)> {
        let trace = self.trace.get().unwrap_or_else(|| {
            py.detach(|| self.trace.get_or_init(|| Trace::new(Arc::clone(&self.walk))))
        });
        let (direction, before, step, after) =
            trace.step(index).ok_or_else(|| PyIndexError::new_err("no such step"))?;
        let Step { blocked, used, passed_chest, reached_goal, poison_damage, speed_expired, died } =
            step;
        let reason = blocked.map(Into::into);
        let happenings =
            (reason, used, passed_chest, reached_goal, poison_damage, speed_expired, died);
        let grid = &self.walk.maze.grid;
        Ok((direction.letter(), Fields::of(&before, grid), happenings, Fields::of(&after, grid)))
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
