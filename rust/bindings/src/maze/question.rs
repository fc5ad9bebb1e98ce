//! A question's phrases, converted once and used for many walks.

use std::sync::Mutex;

use maze_test_core::maze::{self, Piece, Shape, TextCache, Writer};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyString};

use super::text::{MovePhrases, PiecePhrases, RowPhrases};
use super::walk::MazeWalk;
use super::wire::PieceTraits;
use crate::call::detach_if_large;

struct PyWriter<'a, 'py>(&'a Bound<'py, PyAny>);

impl Writer for PyWriter<'_, '_> {
    type Error = PyErr;

    fn template(&self, shape: Shape) -> PyResult<String> {
        let Shape { rows, cols, treasures, shows_seed, has_moves, checkpoints } = shape;
        let counts = [("rows", rows), ("cols", cols), ("checkpoints", checkpoints)];
        let keywords = counts.into_py_dict(self.0.py())?;
        keywords.set_item("treasures", treasures)?;
        keywords.set_item("shows_seed", shows_seed)?;
        keywords.set_item("has_moves", has_moves)?;
        self.0.call_method("template", (), Some(&keywords))?.extract()
    }

    fn keys_held(&self, keys: [u64; 4]) -> PyResult<String> {
        self.0.call_method1("keys_held", (keys,))?.extract()
    }

    fn detail(&self, piece: Piece) -> PyResult<String> {
        self.0.call_method1("detail", (PieceTraits(piece),))?.extract()
    }
}

#[pyclass(frozen, module = "maze_test._core")]
pub struct QuestionForm {
    form: maze::QuestionForm,
    /// A call takes one out, so that no lock is held while Python or another thread runs.
    caches: Mutex<Vec<TextCache>>,
}

#[pymethods]
impl QuestionForm {
    #[new]
    #[pyo3(signature = (*, rows, pieces, moves, interval))]
    fn new(rows: RowPhrases, pieces: PiecePhrases, moves: MovePhrases, interval: usize) -> Self {
        let (rows, pieces, moves) = (rows.into(), pieces.into(), moves.into());
        Self {
            form: maze::QuestionForm { rows, pieces, moves, interval },
            caches: Mutex::default(),
        }
    }

    fn fill<'py>(
        &self,
        walk: &MazeWalk,
        seed: Option<u64>,
        writer: &Bound<'py, PyAny>,
        gap: &str,
    ) -> PyResult<Bound<'py, PyString>> {
        let (py, walk) = (writer.py(), &walk.walk);
        let size = walk.maze.grid.area() + walk.moves.len();
        let mut cache = self.caches.lock().ok().and_then(|mut kept| kept.pop()).unwrap_or_default();
        let text = loop {
            match detach_if_large(py, size, || self.form.fill(walk, seed, &cache, gap)) {
                Some(text) => break text,
                None => self.form.extend_cache(walk, seed, &mut cache, &PyWriter(writer))?,
            }
        };
        if cache.is_worth_keeping()
            && let Ok(mut kept) = self.caches.lock()
        {
            kept.push(cache);
        }
        PyString::from_bytes(py, &text)
    }
}
