//! Phrases from a catalogue, converted once and used for many questions.

use maze_test_core::maze;
use pyo3::prelude::*;

use super::layout::MazeLayout;
use super::walk::MazeWalk;

#[pyclass(frozen, module = "maze_test._core")]
pub struct RowPhrases(maze::RowPhrases);

#[pymethods]
impl RowPhrases {
    #[new]
    #[pyo3(signature = (*, lists_floor, some, none, span_joiner, separator))]
    fn new(
        lists_floor: bool,
        some: [String; 3],
        none: [String; 2],
        span_joiner: String,
        separator: String,
    ) -> Self {
        Self(maze::RowPhrases { lists_floor, some, none, span_joiner, separator })
    }

    fn describe(&self, py: Python<'_>, layout: &MazeLayout) -> String {
        py.detach(|| self.0.describe(&layout.0.grid))
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct SentenceFrame {
    runs: usize,
    first: String,
    later: Vec<String>,
    separator: String,
    last: String,
    end: String,
}

#[pyclass(frozen, module = "maze_test._core")]
pub struct MovePhrases(maze::MovePhrases);

#[pymethods]
impl MovePhrases {
    #[new]
    #[pyo3(signature = (*, short_runs, long_runs, sentence, stretch, single))]
    fn new(
        short_runs: [Vec<String>; 4],
        long_runs: [[String; 2]; 4],
        sentence: SentenceFrame,
        stretch: [String; 3],
        single: [String; 2],
    ) -> Self {
        Self(maze::MovePhrases {
            short_runs,
            long_runs,
            runs_per_sentence: sentence.runs,
            first_opener: sentence.first,
            openers: sentence.later,
            separator: sentence.separator,
            last_separator: sentence.last,
            closer: sentence.end,
            stretch,
            single,
        })
    }

    fn describe(&self, py: Python<'_>, walk: &MazeWalk, interval: usize) -> String {
        py.detach(|| self.0.describe(&walk.walk.moves, interval))
    }
}
