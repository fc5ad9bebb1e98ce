//! A maze, kept on the Rust side.

use std::sync::Arc;

use maze_test_core::grid::{self, Grid, parse_moves};
use maze_test_core::maze::{self, Maze, Walk};
use maze_test_core::search::{cells_along, route};
use pyo3::prelude::*;

use super::walk::MazeWalk;
use super::wire::{StartTuple, Traits, piece_of, start_of, traits_of};
use crate::call::{call_core, to_python};

#[pyfunction]
pub fn cell_name(row: usize, col: usize) -> String {
    grid::cell_name(row, col)
}

#[pyfunction]
pub fn parse_cell_name(name: &str) -> PyResult<(usize, usize)> {
    grid::parse_cell_name(name).map_err(to_python)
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
        pieces: Vec<(String, Traits<String>)>,
        move_time: [u32; 3],
    ) -> PyResult<Self> {
        let pieces = pieces.into_iter().map(|(cell, traits)| Ok((cell, piece_of(traits)?)));
        let pieces = pieces.collect::<PyResult<Vec<_>>>()?;
        call_core(py, |_| Maze::build(Grid::from_rows(&rows)?, [entry, goal], &pieces, move_time))
            .map(|maze| Self(Arc::new(maze)))
    }

    #[staticmethod]
    fn carve(py: Python<'_>, rows: usize, cols: usize, braid: f64, seed: u64) -> PyResult<Self> {
        call_core(py, |_| maze::bare_maze(rows, cols, braid, seed)).map(|maze| Self(Arc::new(maze)))
    }

    fn outline(&self) -> (usize, usize, String, String, String) {
        let Maze { grid, entry, goal, .. } = &*self.0;
        let last = grid.cell(grid.rows() - 1, grid.cols() - 1);
        (grid.rows(), grid.cols(), grid.name(last), grid.name(*entry), grid.name(*goal))
    }

    fn pieces(&self, reading_order: bool) -> Vec<(String, Traits<&'static str>)> {
        let mut pieces = self.0.pieces().to_vec();
        if reading_order {
            pieces.sort_unstable_by_key(|&(cell, _)| cell);
        }
        pieces.into_iter().map(|(cell, piece)| (self.0.grid.name(cell), traits_of(piece))).collect()
    }

    fn draw(&self, py: Python<'_>, labelled: bool) -> String {
        py.detach(|| if labelled { maze::labelled_grid(&self.0.grid) } else { self.0.grid.draw() })
    }

    fn measure(&self, py: Python<'_>) -> (usize, usize, usize, usize, usize, Option<usize>, usize) {
        let metrics = py.detach(|| maze::measure(&self.0));
        (
            metrics.floor_cells,
            metrics.connected_floor_cells,
            metrics.floor_adjacency_edges,
            metrics.dead_ends,
            metrics.junctions,
            metrics.entry_goal_distance,
            metrics.gating_doors,
        )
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
        start: StartTuple,
        entry: Option<&str>,
    ) -> PyResult<MazeWalk> {
        call_core(py, |_| {
            let mut maze = Arc::clone(&self.0);
            if let Some(name) = entry {
                Arc::make_mut(&mut maze).entry = maze.grid.floor_named(name, "the entry")?;
            }
            Walk::run(maze, start_of(start), parse_moves(moves)?)
        })
        .map(MazeWalk::new)
    }
}
