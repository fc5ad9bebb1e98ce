//! Pac-Man boards cross the boundary as text, and moves as a string over `UDLR`.

use maze_test_core::grid::{letters, parse_moves};
use maze_test_core::pacman::{self, Board, Ending, Options, Requirements, Route, Tile};
use pyo3::prelude::*;

use crate::call::{call_core, to_python};

type PathOptions = (usize, usize, usize, usize, f64, f64);
type Solved = (String, String, usize, usize);
type Strict = (usize, usize, usize, usize);

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("PACMAN_MAX_SIDE", pacman::MAX_SIDE)?;
    module.add_function(wrap_pyfunction!(pacman_validate, module)?)?;
    module.add_function(wrap_pyfunction!(pacman_generate, module)?)?;
    module.add_function(wrap_pyfunction!(pacman_solve, module)?)?;
    module.add_function(wrap_pyfunction!(pacman_replay, module)?)?;
    module.add_function(wrap_pyfunction!(pacman_design, module)?)?;
    module.add_function(wrap_pyfunction!(pacman_check, module)?)
}

fn path_options((rows, cols, ghosts, pellets, braid, dot_density): PathOptions) -> Options {
    Options { rows, cols, ghosts, pellets, braid, dot_density }
}

fn solved(board: &Board, route: &Route) -> Solved {
    (board.draw(), letters(&route.moves), route.eaten, board.food())
}

#[pyfunction]
fn pacman_validate(options: PathOptions) -> PyResult<()> {
    path_options(options).validate().map_err(to_python)
}

#[pyfunction]
fn pacman_generate(py: Python<'_>, options: PathOptions, seed: u64) -> PyResult<Solved> {
    call_core(py, |interrupt| {
        let (board, route) = pacman::generate(&path_options(options), seed, interrupt)?;
        Ok(solved(&board, &route))
    })
}

#[pyfunction]
fn pacman_solve(py: Python<'_>, board: &str) -> PyResult<Solved> {
    call_core(py, |_| {
        let board = Board::parse(board)?;
        Ok(solved(&board, &pacman::best_route(&board)?))
    })
}

type Played = (&'static str, usize, (usize, usize), usize, usize, usize);

#[pyfunction]
fn pacman_replay(py: Python<'_>, board: &str, moves: &str) -> PyResult<Played> {
    call_core(py, |_| {
        let board = Board::parse(board)?;
        let shortest = pacman::best_route(&board)?.moves.len();
        let game = pacman::replay(&board, &parse_moves(moves)?);
        let ending = match game.ending {
            Ending::Cherry => "cherry",
            Ending::Hit(Tile::Ghost) => "ghost",
            Ending::Hit(Tile::Edge) => "edge",
            Ending::Hit(_) => "wall",
            Ending::OutOfMoves => "short",
        };
        Ok((ending, game.made, board.position(game.cell), game.eaten, board.food(), shortest))
    })
}

#[pyfunction]
fn pacman_design(
    py: Python<'_>,
    rows: Option<usize>,
    cols: Option<usize>,
    seed: u64,
) -> PyResult<(String, usize, usize, Strict, usize)> {
    call_core(py, |_| {
        let made = pacman::design(rows, cols, seed)?;
        let Requirements { ghosts, pellets, min_route, min_walls } = made.requirements;
        let strict = (ghosts, pellets, min_route, min_walls);
        Ok((made.board.draw(), made.rows, made.cols, strict, made.wall_percent))
    })
}

#[pyfunction]
fn pacman_check(
    py: Python<'_>,
    board: &str,
    rows: usize,
    cols: usize,
    strict: Option<Strict>,
) -> PyResult<Vec<(&'static str, String)>> {
    let strict = strict.map(|(ghosts, pellets, min_route, min_walls)| Requirements {
        ghosts,
        pellets,
        min_route,
        min_walls,
    });
    call_core(py, |_| {
        let failures = pacman::check_board(board, rows, cols, strict);
        Ok(failures.into_iter().map(|(check, why)| (check.name(), why)).collect())
    })
}
