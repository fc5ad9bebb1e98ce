//! Lists of words and of pangrams cross the boundary as text, with one entry a line.

use maze_test_core::Result;
use maze_test_core::pangram::{self, Generator, Pangram, Phrase, Puzzle, Settings, Source, Word};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};

use crate::call::{call_core, to_python};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("PANGRAM_MAX_CANDIDATES", pangram::MAX_CANDIDATES)?;
    module.add("PANGRAM_MAX_LETTERS", pangram::MAX_LETTERS)?;
    module.add("PANGRAM_MAX_NUMBER", pangram::MAX_NUMBER)?;
    module.add_class::<PangramGenerator>()?;
    module.add_class::<PangramFacts>()?;
    module.add_class::<PangramRow>()?;
    module.add_function(wrap_pyfunction!(pangram_check, module)?)?;
    module.add_function(wrap_pyfunction!(pangram_words, module)?)
}

#[pyfunction]
fn pangram_check(sentence: &str) -> PyResult<()> {
    Pangram::parse(sentence).map(drop).map_err(to_python)
}

#[pyfunction]
fn pangram_words(py: Python<'_>, count: usize, seed: u64) -> PyResult<Vec<String>> {
    call_core(py, |interrupt| {
        let words = pangram::random_words(count, seed, interrupt)?;
        Ok(words.iter().map(|word| word.as_str().into()).collect())
    })
}

#[pyclass(frozen, module = "maze_test._core")]
struct PangramGenerator(Generator);

#[pymethods]
impl PangramGenerator {
    #[new]
    #[pyo3(signature = (*, classic, pangrams, level, activation, candidates, number, words))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords in Python")]
    fn new(
        py: Python<'_>,
        classic: bool,
        pangrams: &str,
        level: u32,
        activation: f64,
        candidates: usize,
        number: usize,
        words: &str,
    ) -> PyResult<Self> {
        call_core(py, |_| {
            let source = match (pangrams, classic) {
                ("", false) => Source::Generated,
                ("", true) => Source::Classic,
                _ => Source::Own(pangrams.lines().map(Pangram::parse).collect::<Result<_>>()?),
            };
            let words = words.lines().map(Word::parse).collect::<Result<_>>()?;
            let settings = Settings { source, level, activation, candidates, number, words };
            Generator::new(settings).map(Self)
        })
    }

    fn sentence(&self, py: Python<'_>, seed: u64) -> PyResult<String> {
        call_core(py, |interrupt| self.0.sentence(seed, interrupt))
    }

    fn facts(&self, py: Python<'_>, seed: u64) -> PyResult<PangramFacts> {
        call_core(py, |interrupt| self.0.puzzle(seed, interrupt).map(PangramFacts))
    }
}

#[pyclass(frozen, get_all, module = "maze_test._core")]
struct PangramRow {
    number: usize,
    plain: String,
    token: String,
}

/// Each attribute is converted when it is asked for.
#[pyclass(frozen, module = "maze_test._core")]
struct PangramFacts(Puzzle);

#[pymethods]
impl PangramFacts {
    #[getter]
    fn features(&self) -> u32 {
        self.0.features
    }

    #[getter]
    fn table(&self) -> &str {
        &self.0.table
    }

    #[getter]
    fn rows(&self) -> Vec<PangramRow> {
        let named = |(number, plain, token): (usize, Phrase, Phrase)| PangramRow {
            number,
            plain: plain.to_string(),
            token: token.to_string(),
        };
        self.0.printed_rows().into_iter().map(named).collect()
    }

    #[getter]
    fn token_of<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.0.rows().map(|(plain, token)| (plain.to_string(), token.to_string())).into_py_dict(py)
    }

    #[getter]
    fn contenders(&self) -> Vec<String> {
        self.0.contenders.iter().map(ToString::to_string).collect()
    }

    #[getter]
    fn sentence(&self) -> &str {
        &self.0.sentence
    }

    #[getter]
    fn word(&self) -> &str {
        self.0.word.as_str()
    }

    #[getter]
    fn before(&self) -> &str {
        &self.0.before
    }

    #[getter]
    fn after(&self) -> &str {
        &self.0.after
    }

    #[getter]
    fn shown(&self) -> Option<&str> {
        self.0.shown.as_ref().map(|shown| shown.word.as_str())
    }

    #[getter]
    fn shown_first(&self) -> bool {
        self.0.shown.is_some_and(|shown| shown.is_first)
    }

    #[getter]
    fn accepted(&self) -> Vec<String> {
        self.0.accepted.iter().map(ToString::to_string).collect()
    }

    #[getter]
    fn planted(&self) -> String {
        self.0.planted.to_string()
    }

    #[getter]
    fn spare(&self) -> Vec<&str> {
        self.0.spare.iter().map(Word::as_str).collect()
    }

    #[getter]
    fn operator(&self) -> &str {
        self.0.style.operator
    }

    #[getter]
    fn operator_place(&self) -> usize {
        self.0.style.operator_place
    }

    #[getter]
    fn plain_first(&self) -> bool {
        self.0.style.plain_first
    }

    #[getter]
    fn factor(&self) -> usize {
        self.0.style.factor
    }

    #[getter]
    fn offset(&self) -> usize {
        self.0.style.offset
    }

    #[getter]
    fn modulus(&self) -> usize {
        self.0.style.modulus
    }

    #[getter]
    fn rotation(&self) -> Option<usize> {
        self.0.style.rotation
    }

    #[getter]
    fn shift(&self) -> usize {
        self.0.style.shift
    }

    #[getter]
    fn ranks(&self) -> &[u8] {
        &self.0.style.ranks
    }
}
