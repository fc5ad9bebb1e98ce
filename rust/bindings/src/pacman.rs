//! Pac-Man boards cross the boundary as text, and moves as a string over `UDLR`.

use std::collections::HashMap;

use maze_test_core::grid::{letters, parse_moves};
use maze_test_core::pacman::{
    self, Board, DesignOptions, Ending, Given, Habit, Options, Requirements, Route, Side, Tile,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::call::{call_core, call_core_sized, to_python};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("PACMAN_MAX_SIDE", pacman::MAX_SIDE)?;
    module.add_class::<PacmanBrief>()?;
    module.add_class::<PacmanConstruction>()?;
    module.add_class::<PacmanDesign>()?;
    module.add_class::<PacmanDesigner>()?;
    module.add_class::<PacmanFault>()?;
    module.add_class::<PacmanGame>()?;
    module.add_class::<PacmanGenerator>()?;
    module.add_class::<PacmanRound>()?;
    module.add_class::<PacmanSearch>()?;
    module.add_class::<PacmanSolved>()?;
    module.add_function(wrap_pyfunction!(pacman_forks, module)?)?;
    module.add_function(wrap_pyfunction!(pacman_replay, module)?)?;
    module.add_function(wrap_pyfunction!(pacman_search, module)?)?;
    module.add_function(wrap_pyfunction!(pacman_solve, module)?)?;
    module.add_function(wrap_pyfunction!(pacman_walk, module)?)
}

#[pyclass(frozen, module = "maze_test._core")]
struct PacmanGenerator(Options);

#[pymethods]
impl PacmanGenerator {
    #[new]
    #[pyo3(signature = (*, rows, cols, ghosts, pellets, braid, dot_density, deceptive))]
    fn new(
        rows: usize,
        cols: usize,
        ghosts: usize,
        pellets: usize,
        braid: f64,
        dot_density: f64,
        deceptive: bool,
    ) -> PyResult<Self> {
        let options = Options { rows, cols, ghosts, pellets, braid, dot_density, deceptive };
        options.validate().map(|()| Self(options)).map_err(to_python)
    }

    fn board(&self, py: Python<'_>, seed: u64) -> PyResult<PacmanSolved> {
        call_core_sized(py, self.0.rows * self.0.cols, |interrupt| {
            let (board, route) = pacman::generate(&self.0, seed, interrupt)?;
            Ok(PacmanSolved::new(&board, &route))
        })
    }
}

#[pyclass(frozen, get_all, module = "maze_test._core")]
struct PacmanSolved {
    text: String,
    moves: String,
    dots_eaten: usize,
    dots: usize,
}

impl PacmanSolved {
    fn new(board: &Board, route: &Route) -> Self {
        let moves = letters(&route.moves);
        Self { text: board.draw(), moves, dots_eaten: route.eaten, dots: board.food() }
    }
}

#[pyfunction]
fn pacman_solve(py: Python<'_>, board: &str) -> PyResult<PacmanSolved> {
    call_core(py, |_| {
        let board = Board::parse(board)?;
        Ok(PacmanSolved::new(&board, &pacman::best_route(&board)?))
    })
}

#[pyclass(frozen, get_all, module = "maze_test._core")]
struct PacmanSearch {
    start: String,
    cherry: String,
    layers: String,
    back: String,
    moves: String,
}

#[pyfunction]
fn pacman_search(py: Python<'_>, board: &str) -> PyResult<PacmanSearch> {
    call_core(py, |_| {
        let pacman::RouteSearch { start, cherry, layers, back, route } =
            pacman::route_search(&Board::parse(board)?)?;
        Ok(PacmanSearch { start, cherry, layers, back, moves: letters(&route.moves) })
    })
}

#[pyclass(frozen, get_all, module = "maze_test._core")]
struct PacmanGame {
    moves: String,
    ending: &'static str,
    made: usize,
    direct: usize,
    row: usize,
    col: usize,
    dots_eaten: usize,
    dots: usize,
    shortest: usize,
}

#[pyfunction]
fn pacman_replay(py: Python<'_>, board: &str, moves: String) -> PyResult<PacmanGame> {
    call_core(py, |_| {
        let board = Board::parse(board)?;
        let pacman::Replay { ending, made, cell, eaten, shortest, direct } =
            pacman::replay(&board, &parse_moves(&moves)?)?;
        let ending = match ending {
            Ending::Cherry => "cherry",
            Ending::Hit(Tile::Ghost) => "ghost",
            Ending::Hit(Tile::Edge) => "edge",
            Ending::Hit(_) => "wall",
            Ending::OutOfMoves => "short",
        };
        let ((row, col), dots) = (board.position(cell), board.food());
        Ok(PacmanGame { moves, ending, made, direct, row, col, dots_eaten: eaten, dots, shortest })
    })
}

#[pyfunction]
fn pacman_walk(py: Python<'_>, board: &str, habit: &str, erase_loops: bool) -> PyResult<String> {
    let habit = match habit {
        "left hand" => Habit::Hand(Side::Left),
        "right hand" => Habit::Hand(Side::Right),
        "greedy walk" => Habit::Greedy,
        "contrary start" => Habit::Contrary,
        "greedy from the cherry" => Habit::Backwards,
        "random walk" => Habit::Roaming,
        _ => return Err(PyValueError::new_err(format!("no walk is called {habit:?}"))),
    };
    call_core(py, |_| {
        Ok(letters(&pacman::habitual_walk(&Board::parse(board)?, habit, erase_loops)))
    })
}

#[pyfunction]
#[pyo3(signature = (board, *, counted, both_ends))]
fn pacman_forks(py: Python<'_>, board: &str, counted: bool, both_ends: bool) -> PyResult<String> {
    call_core(py, |_| {
        Ok(letters(&pacman::route_by_forks(&Board::parse(board)?, counted, both_ends)))
    })
}

#[pyclass(frozen, module = "maze_test._core")]
struct PacmanDesigner(DesignOptions);

#[pymethods]
impl PacmanDesigner {
    #[new]
    #[pyo3(signature = (*, rows, cols, exact))]
    fn new(rows: Option<usize>, cols: Option<usize>, exact: bool) -> PyResult<Self> {
        let options = DesignOptions { rows, cols, exact };
        options.validate().map(|()| Self(options)).map_err(to_python)
    }

    fn design(&self, py: Python<'_>, seed: u64) -> PyResult<PacmanDesign> {
        call_core(py, |interrupt| {
            let pacman::Design { rows, cols, requirements, wall_percent, board } =
                pacman::design(&self.0, seed, interrupt)?;
            let Requirements { ghosts, pellets, route, min_walls, given } = requirements;
            let (board, given) = (board.draw(), given.as_ref().map(Given::draw));
            Ok(PacmanDesign {
                board,
                rows,
                cols,
                ghosts,
                pellets,
                route,
                min_walls,
                wall_percent,
                given,
            })
        })
    }
}

#[pyclass(frozen, get_all, module = "maze_test._core")]
struct PacmanDesign {
    board: String,
    rows: usize,
    cols: usize,
    ghosts: usize,
    pellets: usize,
    route: usize,
    min_walls: usize,
    wall_percent: usize,
    given: Option<String>,
}

/// What an item of `pacman-build` asks.
#[pyclass(frozen, module = "maze_test._core")]
struct PacmanBrief {
    rows: usize,
    cols: usize,
    strict: Option<Requirements>,
}

#[pymethods]
impl PacmanBrief {
    #[new]
    fn new(rows: usize, cols: usize) -> Self {
        Self { rows, cols, strict: None }
    }

    #[pyo3(signature = (*, ghosts, pellets, route, min_walls, given))]
    fn requiring(
        &self,
        ghosts: usize,
        pellets: usize,
        route: usize,
        min_walls: usize,
        given: Option<&str>,
    ) -> PyResult<Self> {
        let given = given.map(Given::parse).transpose().map_err(to_python)?;
        Ok(Self {
            strict: Some(Requirements { ghosts, pellets, route, min_walls, given }),
            ..*self
        })
    }

    #[getter]
    fn is_strict(&self) -> bool {
        self.strict.is_some()
    }

    fn check(&self, py: Python<'_>, board: &str) -> PyResult<Vec<PacmanFault>> {
        call_core(py, |_| {
            let faults = pacman::check_board(board, self.rows, self.cols, self.strict.as_ref());
            let named = faults.into_iter().map(|(check, fault)| PacmanFault {
                check: check.name(),
                reason: fault.reason,
                values: fault.values.into_iter().collect(),
            });
            Ok(named.collect())
        })
    }

    fn one_pass(&self) -> Option<String> {
        let Requirements { route, ghosts, pellets, given, .. } = self.strict.as_ref()?;
        Some(pacman::board_in_one_pass(given.as_ref()?, *route, *ghosts, *pellets)?.draw())
    }

    fn construct(&self, py: Python<'_>) -> PyResult<PacmanConstruction> {
        call_core(py, |_| {
            let made = pacman::construct(self.rows, self.cols, self.strict.as_ref())?;
            let rounds = made.rounds.into_iter().map(|round| PacmanRound {
                walls: round.walls,
                layers: round.survey.layers,
                length: round.survey.length,
                shortest: round.shortest,
            });
            Ok(PacmanConstruction {
                rounds: rounds.collect(),
                along_rows: made.along_rows,
                route: made.route,
                branches: made.branches,
                pellets: made.pellets,
                ghosts: made.ghosts,
                board: made.board,
                layers: made.survey.layers,
                length: made.survey.length,
            })
        })
    }
}

#[pyclass(frozen, get_all, module = "maze_test._core")]
struct PacmanFault {
    check: &'static str,
    reason: &'static str,
    values: HashMap<&'static str, String>,
}

#[pyclass(frozen, get_all, module = "maze_test._core")]
struct PacmanConstruction {
    rounds: Vec<PacmanRound>,
    along_rows: bool,
    route: String,
    branches: Vec<String>,
    pellets: String,
    ghosts: String,
    board: String,
    layers: String,
    length: u32,
}

#[derive(Clone)]
#[pyclass(frozen, get_all, module = "maze_test._core")]
struct PacmanRound {
    walls: String,
    layers: String,
    length: u32,
    shortest: String,
}
