//! Phrases from a catalogue, converted once and used for many questions.

use maze_test_core::maze::{self, Phrase};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rustc_hash::FxHashMap;

use super::walk::MazeWalk;
use super::wire::{Fields, StepEvents, named};
use crate::call::call_core;

fn phrases<const N: usize>(texts: [String; N]) -> [Phrase; N] {
    texts.map(Into::into)
}

fn phrase_list(texts: Vec<String>) -> Vec<Phrase> {
    texts.into_iter().map(Into::into).collect()
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct RowPhrases {
    lists_floor: bool,
    some: [String; 3],
    none: [String; 2],
    span_joiner: String,
    separator: String,
}

impl From<RowPhrases> for maze::RowPhrases {
    fn from(given: RowPhrases) -> Self {
        Self {
            lists_floor: given.lists_floor,
            some: phrases(given.some),
            none: phrases(given.none),
            span_joiner: given.span_joiner.into(),
            separator: given.separator.into(),
        }
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct MovePhrases {
    short_runs: [Vec<String>; 4],
    long_runs: [[String; 2]; 4],
    runs: usize,
    first: String,
    later: Vec<String>,
    separator: String,
    last: String,
    end: String,
    stretch: [String; 3],
    single: [String; 2],
}

impl From<MovePhrases> for maze::MovePhrases {
    fn from(given: MovePhrases) -> Self {
        Self {
            short_runs: given.short_runs.map(phrase_list),
            long_runs: given.long_runs.map(phrases),
            runs_per_sentence: given.runs.max(1),
            first_opener: given.first.into(),
            openers: phrase_list(given.later),
            separator: given.separator.into(),
            last_separator: given.last.into(),
            closer: given.end.into(),
            stretch: phrases(given.stretch),
            single: phrases(given.single),
        }
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct PiecePhrases {
    kinds: Vec<(String, String)>,
    separator: String,
    end: String,
}

impl From<PiecePhrases> for maze::PiecePhrases {
    fn from(PiecePhrases { kinds, separator, end }: PiecePhrases) -> Self {
        let kinds = kinds.into_iter().map(|(kind, opening)| (kind, opening.into())).collect();
        Self { kinds, separator: separator.into(), end: end.into() }
    }
}

#[pyclass(frozen, module = "maze_test._core")]
pub struct FieldForm(maze::Form);

#[pymethods]
impl FieldForm {
    #[new]
    #[pyo3(signature = (blanks, *, flags, speeds))]
    fn new(
        blanks: Vec<(String, String, String)>,
        flags: [String; 2],
        speeds: [String; 3],
    ) -> PyResult<Self> {
        let blanks = blanks
            .into_iter()
            .map(|(before, field, after)| Ok((before.into(), named(&field)?, after.into())));
        Ok(Self(maze::Form {
            blanks: blanks.collect::<PyResult<_>>()?,
            flags: phrases(flags),
            speeds: phrases(speeds),
        }))
    }

    fn fill(&self, walk: &MazeWalk) -> String {
        self.0.fill(&walk.walk.end, &walk.walk.maze.grid)
    }

    fn values<'py>(&self, py: Python<'py>, walk: &MazeWalk) -> PyResult<Bound<'py, PyDict>> {
        let fields = self.0.blanks.iter().map(|&(_, field, _)| field);
        Fields::of(&walk.walk.end, &walk.walk.maze.grid).dict(py, fields)
    }
}

#[pyclass(frozen, module = "maze_test._core")]
pub struct StepPhrases(maze::StepPhrases);

#[pymethods]
impl StepPhrases {
    #[new]
    #[pyo3(signature = (*, start, towards, nowhere, now, checkpoint))]
    fn new(
        start: String,
        towards: [[String; 3]; 4],
        nowhere: [[String; 2]; 4],
        now: String,
        checkpoint: [String; 3],
    ) -> Self {
        Self(maze::StepPhrases {
            start: start.into(),
            towards: towards.map(phrases),
            nowhere: nowhere.map(phrases),
            now: now.into(),
            checkpoint: phrases(checkpoint),
        })
    }

    fn describe(
        &self,
        py: Python<'_>,
        walk: &MazeWalk,
        state: &FieldForm,
        interval: usize,
        events: FxHashMap<StepEvents, String>,
    ) -> PyResult<String> {
        let told = |step: maze::Step| events.get(&step.into()).map_or("", String::as_str);
        call_core(py, |interrupt| self.0.describe(&walk.walk, &state.0, interval, told, interrupt))
    }
}
