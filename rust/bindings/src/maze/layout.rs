//! A maze, kept on the Rust side.

use std::sync::Arc;

use maze_test_core::grid::{self, Grid, parse_moves};
use maze_test_core::maze::{self, Maze, Walk};
use maze_test_core::search::{cells_along, route};
use pyo3::prelude::*;

use super::walk::MazeWalk;
use super::wire::{MazeStart, PieceTraits};
use crate::call::{call_core, to_python};

#[pyfunction]
pub fn cell_name(row: usize, col: usize) -> String {
    grid::cell_name(row, col)
}

#[pyfunction]
pub fn parse_cell_name(name: &str) -> PyResult<(usize, usize)> {
    grid::parse_cell_name(name).map_err(to_python)
}

/// Becomes a dict, under the names of Python's `Metrics`.
#[derive(IntoPyObject)]
struct Measures {
    floor_cells: usize,
    connected_floor_cells: usize,
    floor_adjacency_edges: usize,
    dead_ends: usize,
    junctions: usize,
    entry_goal_distance: Option<usize>,
    gating_door_count: usize,
}

#[pyclass(frozen, module = "maze_test._core")]
pub struct MazeLayout(pub Arc<Maze>);

#[pymethods]
impl MazeLayout {
    #[new]
    fn new(
        py: Python<'_>,
        rows: Vec<String>,
        entry: &str,
        goal: &str,
        pieces: Vec<(String, PieceTraits)>,
        move_time: [u32; 3],
    ) -> PyResult<Self> {
        let pieces: Vec<_> = pieces.into_iter().map(|(cell, traits)| (cell, traits.0)).collect();
        call_core(py, |_| Maze::build(Grid::from_rows(&rows)?, [entry, goal], &pieces, move_time))
            .map(|maze| Self(Arc::new(maze)))
    }

    #[staticmethod]
    fn carve(py: Python<'_>, rows: usize, cols: usize, braid: f64, seed: u64) -> PyResult<Self> {
        call_core(py, |_| maze::bare_maze(rows, cols, braid, seed)).map(|maze| Self(Arc::new(maze)))
    }

    #[getter]
    fn rows(&self) -> usize {
        self.0.grid.rows()
    }

    #[getter]
    fn cols(&self) -> usize {
        self.0.grid.cols()
    }

    #[getter]
    fn entry(&self) -> String {
        self.0.grid.name(self.0.entry)
    }

    #[getter]
    fn goal(&self) -> String {
        self.0.grid.name(self.0.goal)
    }

    fn pieces(&self) -> Vec<(String, PieceTraits)> {
        let named = |&(cell, piece)| (self.0.grid.name(cell), PieceTraits(piece));
        self.0.pieces().iter().map(named).collect()
    }

    fn draw(&self, py: Python<'_>) -> String {
        py.detach(|| self.0.grid.draw())
    }

    fn measure(&self, py: Python<'_>) -> Measures {
        let metrics = py.detach(|| maze::measure(&self.0));
        Measures {
            floor_cells: metrics.floor_cells,
            connected_floor_cells: metrics.connected_floor_cells,
            floor_adjacency_edges: metrics.floor_adjacency_edges,
            dead_ends: metrics.dead_ends,
            junctions: metrics.junctions,
            entry_goal_distance: metrics.entry_goal_distance,
            gating_door_count: metrics.gating_doors,
        }
    }

    fn problems(&self, py: Python<'_>) -> Vec<String> {
        py.detach(|| maze::problems(&self.0))
    }

    fn route(
        &self,
        py: Python<'_>,
        start: &str,
        end: &str,
    ) -> PyResult<Option<Vec<(usize, usize)>>> {
        let grid = &self.0.grid;
        call_core(py, |_| {
            let start = grid.floor_named(start, "the start")?;
            let moves = route(grid, start, grid.floor_named(end, "the end")?);
            let cells = moves.map(|moves| cells_along(grid, start, &moves));
            Ok(cells.map(|cells| cells.into_iter().map(|cell| grid.position(cell)).collect()))
        })
    }

    #[pyo3(signature = (moves, start, entry=None))]
    fn walk(
        &self,
        py: Python<'_>,
        moves: &str,
        start: MazeStart,
        entry: Option<&str>,
    ) -> PyResult<MazeWalk> {
        call_core(py, |_| {
            let mut maze = Arc::clone(&self.0);
            if let Some(name) = entry {
                Arc::make_mut(&mut maze).entry = maze.grid.floor_named(name, "the entry")?;
            }
            Walk::run(maze, start.into(), parse_moves(moves)?)
        })
        .map(MazeWalk::new)
    }
}
