//! `maze-track`. An item stays on the Rust side, and hands over whole texts and lists.

use std::collections::HashMap;

use maze_test_core::grid::{Cell, cell_name, letters, parse_cell_name};
use maze_test_core::maze::track::{
    self, COUNTS, Claim, NUMBERS, Numbers, Schedule, Stored, Walker,
};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyDict, PyList, PyString};

use super::wire::named;
use crate::call::{detach_if_large, to_python};

type KindAndMove = (&'static str, Option<usize>);

/// The names of `COUNTS` and of `NUMBERS`, made once.
fn keys(py: Python<'_>) -> &[Vec<Py<PyString>>; 2] {
    static KEYS: PyOnceLock<[Vec<Py<PyString>>; 2]> = PyOnceLock::new();
    let interned =
        |names: &[&str]| names.iter().map(|it| PyString::intern(py, it).unbind()).collect();
    KEYS.get_or_init(py, || [interned(&COUNTS), interned(&NUMBERS)])
}

/// Without a number of legs, they grow.
fn schedule(legs: Option<usize>) -> Schedule {
    legs.map_or(Schedule::Growing, Schedule::Even)
}

#[pyfunction]
#[pyo3(signature = (moves, legs, most=None))]
fn track_leg_ends(moves: usize, legs: Option<usize>, most: Option<usize>) -> Vec<usize> {
    schedule(legs).ends(moves).take(most.unwrap_or(moves)).collect()
}

#[pyfunction]
fn track_fields(rules: &str) -> PyResult<Vec<&'static str>> {
    Ok([&["cell"], named::<track::RuleSet>(rules)?.counts()].concat())
}

#[pyfunction]
fn track_symbols(rules: &str) -> PyResult<String> {
    named(rules).map(track::RuleSet::symbols)
}

#[pyclass(frozen, module = "maze_test._core")]
struct TrackRecipe {
    recipe: track::Recipe,
    moves: usize,
}

#[pymethods]
impl TrackRecipe {
    #[new]
    #[pyo3(signature = (*, rules, rows, cols, moves, legs))]
    fn new(
        rules: &str,
        rows: usize,
        cols: usize,
        moves: usize,
        legs: Option<usize>,
    ) -> PyResult<Self> {
        let recipe = track::Recipe::new(named(rules)?, rows, cols, moves, schedule(legs));
        Ok(Self { recipe: recipe.map_err(to_python)?, moves })
    }

    fn generate(&self, py: Python<'_>, seed: u64) -> Track {
        detach_if_large(py, self.moves, || Track::of(self.recipe.generate(seed)))
    }

    fn content<'py>(&self, py: Python<'py>, seed: u64) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &self.recipe.content(seed))
    }
}

#[pyclass(frozen, module = "maze_test._core")]
struct Track {
    track: track::Track,
    states: Vec<Walker>,
}

impl Track {
    fn of(track: track::Track) -> Self {
        Self { states: track.states().collect(), track }
    }

    fn name<'py>(&self, py: Python<'py>, cell: Cell) -> Bound<'py, PyString> {
        // A map of warps names each of its cells twice, so names are made once for the process.
        const SIDE: usize = track::MAX_SIDE;
        static NAMES: [PyOnceLock<Py<PyString>>; SIDE * SIDE] =
            [const { PyOnceLock::new() }; SIDE * SIDE];
        let (row, col) = self.track.grid().position(cell);
        let make = || PyString::new(py, &cell_name(row, col)).unbind();
        NAMES[row * SIDE + col].get_or_init(py, make).bind(py).clone()
    }

    fn state<'py>(&self, py: Python<'py>, walker: &Walker) -> PyResult<Bound<'py, PyDict>> {
        let counts = &walker.counts()[..self.track.rules.counts().len()];
        state(self.name(py, walker.state.cell), counts)
    }
}

fn state<'py>(cell: Bound<'py, PyString>, counts: &[u64]) -> PyResult<Bound<'py, PyDict>> {
    let py = cell.py();
    let (state, [names, _]) = (PyDict::new(py), keys(py));
    state.set_item(intern!(py, "cell"), cell)?;
    for (name, count) in names.iter().zip(counts) {
        state.set_item(name, count)?;
    }
    Ok(state)
}

fn claim(given: &Bound<'_, PyDict>) -> PyResult<Claim> {
    let mut claim = Claim::default();
    if let Some(name) = given.get_item("cell")? {
        // A name that is no cell fits no state.
        claim.cell = Some(parse_cell_name(name.extract()?).unwrap_or((usize::MAX, usize::MAX)));
    }
    for (count, name) in claim.counts.iter_mut().zip(&keys(given.py())[0]) {
        *count = given.get_item(name)?.map(|value| value.extract()).transpose()?;
    }
    Ok(claim)
}

#[pymethods]
impl Track {
    #[new]
    #[pyo3(signature = (*, rules, grid, start, moves, numbers, legs, warps))]
    fn new(
        rules: &str,
        grid: Vec<String>,
        start: &str,
        moves: &str,
        numbers: &Bound<'_, PyDict>,
        legs: Option<usize>,
        warps: Vec<String>,
    ) -> PyResult<Self> {
        let (py, rules): (_, track::RuleSet) = (numbers.py(), named(rules)?);
        let mut values = [0; NUMBERS.len()];
        for (value, name) in values.iter_mut().zip(&keys(py)[1][..rules.numbers().len()]) {
            *value = numbers.as_any().get_item(name)?.extract()?;
        }
        let numbers = Numbers::from_array(values);
        let schedule = schedule(legs);
        let stored = Stored { rules, grid: &grid, start, moves, numbers, schedule, warps: &warps };
        detach_if_large(py, moves.len(), || track::Track::read(&stored).map(Self::of))
            .map_err(to_python)
    }

    fn start<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.state(py, &self.track.start())
    }

    fn states<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let states = self.states.iter().map(|walker| self.state(py, walker));
        PyList::new(py, states.collect::<PyResult<Vec<_>>>()?)
    }

    fn states_after<'py>(
        &self,
        py: Python<'py>,
        ends: Vec<usize>,
    ) -> PyResult<Vec<Bound<'py, PyDict>>> {
        self.track.states_after(ends.into_iter()).map(|walker| self.state(py, &walker)).collect()
    }

    fn answer(&self) -> String {
        self.track.answer(&self.states)
    }

    fn metadata<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (track, metadata, numbers) = (&self.track, PyDict::new(py), PyDict::new(py));
        let names = &keys(py)[1][..track.rules.numbers().len()];
        for (name, number) in names.iter().zip(track.numbers.to_array()) {
            numbers.set_item(name, number)?;
        }
        let rows = (0..track.grid().rows()).map(|row| track.row(row));
        metadata.set_item(intern!(py, "grid"), PyList::new(py, rows)?)?;
        metadata.set_item(intern!(py, "start"), self.name(py, track.start().state.cell))?;
        metadata.set_item(intern!(py, "moves"), letters(&track.moves))?;
        metadata.set_item(intern!(py, "numbers"), numbers)?;
        metadata.set_item(intern!(py, "states"), self.states(py)?)?;
        if let Some(pairs) = track.warps() {
            let warps = PyDict::new(py);
            for (cell, shown) in pairs {
                warps.set_item(self.name(py, cell), self.name(py, shown))?;
            }
            metadata.set_item(intern!(py, "warps"), warps)?;
        }
        if track.schedule == Schedule::Growing {
            let ends = track.schedule.ends(track.moves.len());
            metadata.set_item(intern!(py, "legEnds"), ends.collect::<Vec<_>>())?;
        }
        Ok(metadata)
    }

    fn leg(&self, leg: usize) -> (usize, usize) {
        let moves = self.track.leg(leg.min(self.track.legs - 1));
        (moves.start, moves.end)
    }

    fn cells(&self) -> Vec<(usize, usize)> {
        let walkers =
            [self.track.start()].into_iter().chain(self.track.moments().map(|it| it.after));
        walkers.map(|walker| self.track.grid().position(walker.state.cell)).collect()
    }

    fn moments<'py>(
        &self,
        py: Python<'py>,
        start: usize,
        stop: usize,
    ) -> PyResult<Vec<Bound<'py, PyDict>>> {
        let describe = |moment: track::Moment| {
            let (told, target) = (PyDict::new(py), moment.target);
            let on_map = self.track.grid().contains(target);
            told.set_item(intern!(py, "target"), on_map.then(|| self.name(py, target)))?;
            told.set_item(intern!(py, "symbol"), self.track.symbol(target))?;
            told.set_item(intern!(py, "blocked"), moment.step.blocked.is_some())?;
            told.set_item(intern!(py, "acted"), moment.step.used.is_some())?;
            told.set_item(intern!(py, "poisoned"), moment.step.poison_damage > 0)?;
            told.set_item(intern!(py, "state"), self.state(py, &moment.after)?)?;
            Ok(told)
        };
        self.track.moments().take(stop).skip(start).map(describe).collect()
    }

    fn causes<'py>(
        &self,
        py: Python<'py>,
        given: Vec<Bound<'py, PyDict>>,
    ) -> PyResult<(Vec<KindAndMove>, bool)> {
        let claims = given.iter().map(claim).collect::<PyResult<Vec<_>>>()?;
        let causes = py.detach(|| self.track.causes(&claims));
        Ok((causes.found.iter().map(|cause| (cause.kind, cause.at)).collect(), causes.too_long))
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Words {
    prompt: String,
    shown_legs: usize,
    names: Option<HashMap<char, String>>,
    row: [String; 2],
    leg: [String; 2],
    separator: String,
    empty_row: String,
    shows: String,
    start: String,
    outside: String,
    labels: [String; 9],
}

#[pyclass(frozen, module = "maze_test._core")]
struct TrackWording(track::Wording);

#[pymethods]
impl TrackWording {
    #[new]
    fn new(words: Words) -> Self {
        Self(track::Wording {
            prompt: track::cut_prompt(&words.prompt),
            shown_legs: words.shown_legs,
            names: words.names,
            row: words.row,
            leg: words.leg,
            separator: words.separator,
            empty_row: words.empty_row,
            shows: words.shows,
            start: words.start,
            outside: words.outside,
            labels: words.labels,
        })
    }

    fn prompt(&self, py: Python<'_>, track: &Track) -> String {
        detach_if_large(py, track.track.moves.len(), || self.0.prompt(&track.track))
    }

    fn leg(&self, track: &Track, leg: usize) -> String {
        let (mut text, leg) = (String::new(), leg.min(track.track.legs - 1));
        self.0.push_legs(&track.track, leg..leg + 1, &mut text);
        text
    }

    fn steps(&self, py: Python<'_>, track: &Track) -> Vec<String> {
        detach_if_large(py, track.track.moves.len(), || self.0.steps(&track.track))
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("TRACK_MAX_MOVES", track::MAX_MOVES)?;
    module.add("TRACK_MAX_SIDE", track::MAX_SIDE)?;
    module.add_function(wrap_pyfunction!(track_fields, module)?)?;
    module.add_function(wrap_pyfunction!(track_leg_ends, module)?)?;
    module.add_function(wrap_pyfunction!(track_symbols, module)?)?;
    module.add_class::<Track>()?;
    module.add_class::<TrackRecipe>()?;
    module.add_class::<TrackWording>()
}
