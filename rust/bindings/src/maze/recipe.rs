//! Resolved options, converted once and used for many seeds.

use std::sync::Arc;

use maze_test_core::maze::{self, Recipe};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::layout::MazeLayout;
use super::walk::MazeWalk;
use super::wire::{all_named, named};
use crate::call::{call_core, call_core_sized, to_python};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Options {
    scenario: String,
    rows: usize,
    cols: usize,
    braid: f64,
    doors: usize,
    chests: usize,
    traps: usize,
    potions: usize,
    trap_damages: Vec<u32>,
    potion_kinds: Vec<String>,
    key_materials: Vec<String>,
    treasure_types: Vec<String>,
    poison_damage: Option<u32>,
    poison_duration: Option<u32>,
    speed_duration: Option<u32>,
    moves: Option<usize>,
    min_distance: usize,
    max_attempts: u64,
}

#[pyclass(frozen, module = "maze_test._core")]
pub struct MazeRecipe(Recipe);

impl MazeRecipe {
    fn size(&self) -> usize {
        self.0.rows * self.0.cols + self.0.moves
    }
}

#[pymethods]
impl MazeRecipe {
    #[new]
    fn new(
        options: Options,
        revision: u32,
        medicine_rooms: bool,
        move_time: [u32; 3],
    ) -> PyResult<Self> {
        Ok(Self(Recipe {
            revision,
            scenario: named(&options.scenario)?,
            rows: options.rows,
            cols: options.cols,
            braid: options.braid,
            doors: options.doors,
            chests: options.chests,
            traps: options.traps,
            potions: options.potions,
            trap_damages: options.trap_damages,
            potion_kinds: all_named(&options.potion_kinds)?,
            key_materials: all_named(&options.key_materials)?,
            treasure_types: all_named(&options.treasure_types)?,
            poison_damage: options.poison_damage,
            poison_duration: options.poison_duration,
            speed_duration: options.speed_duration,
            medicine_rooms,
            move_time,
            moves: options.moves.unwrap_or(0),
            min_distance: options.min_distance,
            max_attempts: options.max_attempts,
        }))
    }

    #[getter]
    fn revision(&self) -> u32 {
        self.0.revision
    }

    fn kinds(&self) -> Vec<&'static str> {
        self.0.kinds()
    }

    fn check(&self) -> PyResult<()> {
        self.0.check().map_err(to_python)
    }

    fn generate(&self, py: Python<'_>, seed: u64) -> PyResult<(MazeWalk, u64)> {
        let trial = call_core_sized(py, self.size(), |interrupt| self.0.generate(seed, interrupt))?;
        Ok((MazeWalk::new(trial.walk), trial.effective_seed))
    }

    fn walls<'py>(&self, py: Python<'py>, seed: u64) -> PyResult<Bound<'py, PyBytes>> {
        let walls = call_core_sized(py, self.size(), |interrupt| {
            Ok(self.0.walls(seed, interrupt)?.draw())
        })?;
        Ok(PyBytes::new(py, walls.as_bytes()))
    }

    fn furnish(&self, py: Python<'_>, bare: &MazeLayout, seed: u64) -> PyResult<MazeLayout> {
        call_core(py, |interrupt| maze::furnish(&bare.0, &self.0, seed, interrupt))
            .map(|maze| MazeLayout(Arc::new(maze)))
    }
}
