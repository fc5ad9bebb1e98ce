//! The reply scanners. Lone surrogates, which Rust's strings cannot hold, become U+FFFD.

use std::borrow::Cow;

use maze_test_core::replies::{self, Class, Kind, Value};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBytes, PyDict, PyList, PyString};

use crate::call::detach_if_large;

/// Bytes of a reply that take about as long as one cell or move of other work.
const BYTES_A_CELL: usize = 32;

/// PyO3's own lossy conversion is slow on megabytes of surrogates, and triples them.
fn text_of<'a>(text: &'a Bound<'_, PyString>) -> PyResult<Cow<'a, str>> {
    if let Ok(valid) = text.to_str() {
        return Ok(valid.into());
    }
    let encoded = text
        .py()
        .get_type::<PyString>()
        .call_method1("encode", (text, "utf-8", "surrogatepass"))?;
    let mut bytes = encoded.cast::<PyBytes>()?.as_bytes().to_vec();
    for at in 0..bytes.len() {
        if let [0xED, 0xA0..=0xBF, _, ..] = bytes[at..] {
            bytes[at..at + 3].copy_from_slice("\u{fffd}".as_bytes());
        }
    }
    Ok(String::from_utf8(bytes)?.into())
}

/// Runs `work` on a text, without the GIL if it is long.
fn read<T: Send>(text: &Bound<'_, PyString>, work: impl FnOnce(&str) -> T + Send) -> PyResult<T> {
    let (py, text) = (text.py(), text_of(text)?);
    Ok(detach_if_large(py, text.len() / BYTES_A_CELL, || work(&text)))
}

#[pyfunction]
fn scan_reply<'py>(
    reply: &Bound<'py, PyString>,
    prompt: &Bound<'py, PyString>,
    strict: bool,
) -> PyResult<Bound<'py, PyList>> {
    let (py, reply, prompt) = (reply.py(), text_of(reply)?, text_of(prompt)?);
    let scan = || replies::scan(&reply, &prompt, strict);
    let spans = detach_if_large(py, reply.len() / BYTES_A_CELL, scan);
    PyList::new(py, spans.into_iter().map(|(form, text)| (<&str>::from(form), text)))
}

#[pyfunction]
fn split_marks(text: &str) -> Vec<(&'static str, &str)> {
    replies::split_marks(text).into_iter().map(|(form, text)| (form.into(), text)).collect()
}

#[pyfunction]
fn json_members(text: &str) -> Vec<(&str, &str, &str)> {
    replies::members(text)
}

#[pyfunction]
fn narrowed(text: &Bound<'_, PyString>) -> PyResult<String> {
    read(text, replies::narrowed)
}

#[pyfunction]
fn add_up(values: Vec<u64>, in_chinese: bool) -> Option<u64> {
    replies::add_up(&values, in_chinese)
}

#[pyfunction]
fn words_after_thought(reply: &Bound<'_, PyString>) -> PyResult<String> {
    read(reply, |it| {
        replies::words_after_thought(&replies::repaired(it)).unwrap_or_default().into()
    })
}

#[pyfunction]
fn opens_thought(prompt: &Bound<'_, PyString>) -> PyResult<bool> {
    read(prompt, replies::opens_thought)
}

fn parsed<T: std::str::FromStr>(name: &str) -> PyResult<T> {
    name.parse().map_err(|_| PyValueError::new_err(format!("unknown kind {name:?}")))
}

#[pyclass(frozen, module = "maze_test._core")]
struct Labels(replies::Labels);

#[pymethods]
impl Labels {
    #[new]
    fn new(labels: Vec<(String, usize)>, fillers: Vec<String>) -> Self {
        Self(replies::Labels::new(&labels, &fillers))
    }

    fn find(&self, text: &str) -> Vec<(usize, usize, usize)> {
        self.0.find(text)
    }
}

#[pyclass(frozen, module = "maze_test._core")]
struct ExactRecords {
    fields: Vec<(String, Kind, Vec<String>)>,
    keys: Vec<Py<PyString>>,
    /// A record with every key, which is quicker to copy than one is to grow.
    blank: Py<PyDict>,
}

#[pymethods]
impl ExactRecords {
    #[new]
    fn new(py: Python<'_>, fields: Vec<(String, String, Vec<String>)>) -> PyResult<Self> {
        let keys: Vec<_> = fields.iter().map(|it| PyString::intern(py, &it.0).unbind()).collect();
        let fields =
            fields.into_iter().map(|(name, kind, words)| Ok((name, parsed(&kind)?, words)));
        let blank = keys.iter().map(|key| (key, 0)).into_py_dict(py)?.unbind();
        Ok(Self { fields: fields.collect::<PyResult<_>>()?, keys, blank })
    }

    fn read<'py>(
        &self,
        py: Python<'py>,
        text: &str,
        is_list: bool,
    ) -> PyResult<Vec<Bound<'py, PyDict>>> {
        let values = replies::exact_records(text, &self.fields, is_list).unwrap_or_default();
        let record = |values: &[Value]| {
            let record = self.blank.bind(py).copy()?;
            for (key, value) in self.keys.iter().zip(values) {
                match value {
                    Value::Integer(it) => record.set_item(key, it),
                    Value::Boolean(it) => record.set_item(key, it),
                    Value::Text(it) => record.set_item(key, it),
                    Value::Cells(it) => record.set_item(key, it.iter().copied().into_py_dict(py)?),
                }?;
            }
            Ok(record)
        };
        values.chunks(self.keys.len().max(1)).map(record).collect()
    }
}

type Runs = Vec<(String, u64)>;
/// The runs, whether they are a choice of routes, the style, and the text before and after.
type Mention = (Runs, bool, &'static str, String, String);

#[pyclass(frozen, module = "maze_test._core")]
struct RouteReader(replies::MoveWords);

#[pymethods]
impl RouteReader {
    #[new]
    fn new(words: Vec<(String, String, u64)>) -> PyResult<Self> {
        let entry = |(word, class, it): (_, String, _)| Ok((word, (parsed::<Class>(&class)?, it)));
        Ok(Self(replies::MoveWords(words.into_iter().map(entry).collect::<PyResult<_>>()?)))
    }

    fn read(&self, text: &Bound<'_, PyString>) -> PyResult<(Runs, bool, bool)> {
        let route = read(text, |text| replies::read_route(text, &self.0))?;
        Ok((route.runs, route.clean, route.is_choice))
    }

    fn mentions(&self, text: &Bound<'_, PyString>, most: usize) -> PyResult<Vec<Mention>> {
        read(text, |text| {
            let (mut found, mut last) = (replies::route_mentions(text, &self.0), Vec::new());
            let mut stop = text.len();
            while let Some(it) = found.pop().filter(|_| last.len() < most) {
                let from = found.last().map_or(0, |earlier| earlier.place.end);
                let (before, after) = (&text[from..it.place.start], &text[it.place.end..stop]);
                let (runs, style) = (it.route.runs, it.style.into());
                last.push((runs, it.route.is_choice, style, before.to_owned(), after.to_owned()));
                stop = it.place.start;
            }
            last
        })
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(scan_reply, module)?)?;
    module.add_function(wrap_pyfunction!(split_marks, module)?)?;
    module.add_function(wrap_pyfunction!(json_members, module)?)?;
    module.add_function(wrap_pyfunction!(narrowed, module)?)?;
    module.add_function(wrap_pyfunction!(add_up, module)?)?;
    module.add_function(wrap_pyfunction!(words_after_thought, module)?)?;
    module.add_function(wrap_pyfunction!(opens_thought, module)?)?;
    module.add_class::<Labels>()?;
    module.add_class::<ExactRecords>()?;
    module.add_class::<RouteReader>()
}
