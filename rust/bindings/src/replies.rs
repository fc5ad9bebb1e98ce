//! The reply scanners. Lone surrogates, which Rust's strings cannot hold, become U+FFFD.

use std::borrow::Cow;

use maze_test_core::replies::{self, Member, Value};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList, PyString};

/// Shorter texts are read in less time than it takes to get the GIL back from another thread.
const LONG_TEXT: usize = 1 << 16;

fn scan<T: Send>(py: Python<'_>, bytes: usize, work: impl FnOnce() -> T + Send) -> T {
    if bytes < LONG_TEXT { work() } else { py.detach(work) }
}

/// PyO3's own lossy conversion is slow on megabytes of surrogates, and triples them.
fn repaired<'a>(text: &'a Bound<'_, PyString>) -> PyResult<Cow<'a, str>> {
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

#[pyfunction]
fn final_answer<'py>(
    reply: &Bound<'py, PyString>,
    prompt: &Bound<'py, PyString>,
    strict: bool,
) -> PyResult<(&'static str, Bound<'py, PyString>)> {
    let (py, said, prompt) = (reply.py(), repaired(reply)?, repaired(prompt)?);
    Ok(match scan(py, said.len(), || replies::final_answer(&said, &prompt, strict)) {
        None => ("none", PyString::new(py, "")),
        // Handing back the reply itself saves decoding it, and encoding it for the next scan.
        Some((form, text)) if matches!(said, Cow::Borrowed(all) if all == text) => {
            (form.name(), reply.clone())
        }
        Some((form, text)) => (form.name(), PyString::new(py, &text)),
    })
}

#[pyfunction]
fn own_words(reply: &Bound<'_, PyString>, prompt: &Bound<'_, PyString>) -> PyResult<String> {
    let (py, reply, prompt) = (reply.py(), repaired(reply)?, repaired(prompt)?);
    Ok(scan(py, reply.len(), || replies::own_words(&reply, &prompt)))
}

#[pyfunction]
fn offers_choice(gap: &Bound<'_, PyString>) -> PyResult<bool> {
    Ok(replies::offers_choice(&repaired(gap)?))
}

#[pyfunction]
fn object_members<'py>(py: Python<'py>, text: &str, whole: bool) -> PyResult<Bound<'py, PyList>> {
    member_list(py, &scan(py, text.len(), || replies::objects(text, whole)))
}

fn member_list<'py>(py: Python<'py>, members: &[Member]) -> PyResult<Bound<'py, PyList>> {
    let list = PyList::empty(py);
    for (key, value) in members {
        match value {
            Value::Text(text) => list.append((key, text))?,
            Value::Object(inner) => list.append((key, member_list(py, inner)?))?,
        }
    }
    Ok(list)
}

#[pyclass(frozen, module = "maze_test._core")]
struct Labels(replies::Labels);

type Line<'a> = (usize, Option<usize>, &'a str, Vec<(usize, &'a str)>, &'a str, &'a str);

#[pymethods]
impl Labels {
    #[new]
    fn new(
        meanings: Vec<(String, usize)>,
        fillers: Vec<String>,
        qualifiers: Vec<String>,
        copulas: Vec<String>,
    ) -> Self {
        Self(replies::Labels::new(&meanings, &fillers, &qualifiers, copulas))
    }

    fn meaning(&self, label: &str) -> Option<usize> {
        self.0.meaning(label)
    }

    fn last_line<'a>(
        &self,
        py: Python<'_>,
        text: &'a str,
        before: Option<usize>,
        highest: usize,
    ) -> Option<Line<'a>> {
        let end = before.unwrap_or(text.len());
        let line = scan(py, end, || replies::last_line(text, end, &self.0, highest))?;
        Some((line.start, line.number, line.body, line.values, line.above, &text[line.end..end]))
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(final_answer, module)?)?;
    module.add_function(wrap_pyfunction!(own_words, module)?)?;
    module.add_function(wrap_pyfunction!(offers_choice, module)?)?;
    module.add_function(wrap_pyfunction!(object_members, module)?)?;
    module.add_class::<Labels>()
}
