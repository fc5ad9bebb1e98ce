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

/// Finds the structure of replies. It is given the words that make a hedge.
#[pyclass(frozen, module = "maze_test._core")]
struct ReplyScanner(replies::Hedges);

#[pyclass(frozen, get_all, module = "maze_test._core")]
struct MarkedAnswer {
    form: &'static str,
    text: Py<PyString>,
    after: Py<PyString>,
}

#[pymethods]
impl ReplyScanner {
    #[new]
    fn new(choices: Vec<String>, doubts: Vec<String>) -> Self {
        Self(replies::Hedges::new(&choices, &doubts))
    }

    fn final_answer(
        &self,
        reply: &Bound<'_, PyString>,
        prompt: &Bound<'_, PyString>,
        strict: bool,
    ) -> PyResult<Option<MarkedAnswer>> {
        let (py, said, prompt) = (reply.py(), repaired(reply)?, repaired(prompt)?);
        let found = scan(py, said.len(), || replies::final_answer(&said, &prompt, strict, &self.0));
        Ok(found.map(|answer| {
            // Handing back the reply itself saves decoding it, and encoding it for the next scan.
            let is_all = matches!(said, Cow::Borrowed(all) if all == answer.text);
            let text = if is_all { reply.clone() } else { PyString::new(py, &answer.text) };
            let after = PyString::new(py, &answer.after).unbind();
            MarkedAnswer { form: answer.form.name(), text: text.unbind(), after }
        }))
    }

    fn own_words(
        &self,
        reply: &Bound<'_, PyString>,
        prompt: &Bound<'_, PyString>,
    ) -> PyResult<String> {
        let (py, reply, prompt) = (reply.py(), repaired(reply)?, repaired(prompt)?);
        Ok(scan(py, reply.len(), || replies::own_words(&reply, &prompt, &self.0)))
    }

    fn offers_choice(&self, gap: &Bound<'_, PyString>) -> PyResult<bool> {
        Ok(self.0.offers_choice(&repaired(gap)?))
    }

    fn object_members<'py>(
        &self,
        text: &Bound<'py, PyString>,
        whole: bool,
    ) -> PyResult<Bound<'py, PyList>> {
        let (py, text) = (text.py(), repaired(text)?);
        member_list(py, &scan(py, text.len(), || replies::objects(&text, whole, &self.0)))
    }
}

#[pyfunction]
fn words_after_thought(reply: &Bound<'_, PyString>) -> PyResult<String> {
    let (py, reply) = (reply.py(), repaired(reply)?);
    let words = || replies::words_after_thought(&reply).unwrap_or_default().into_owned();
    Ok(scan(py, reply.len(), words))
}

#[pyfunction]
fn opens_thought(prompt: &Bound<'_, PyString>) -> PyResult<bool> {
    Ok(replies::opens_thought(&repaired(prompt)?))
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

#[pyclass(frozen, get_all, module = "maze_test._core")]
struct LabelledLine {
    start: usize,
    number: Option<usize>,
    body: String,
    values: Vec<(usize, String)>,
    above: String,
    after: String,
}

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

    fn last_line(
        &self,
        py: Python<'_>,
        text: &str,
        before: Option<usize>,
        highest: usize,
    ) -> Option<LabelledLine> {
        let end = before.unwrap_or(text.len());
        let line = scan(py, end, || replies::last_line(text, end, &self.0, highest))?;
        Some(LabelledLine {
            start: line.start,
            number: line.number,
            body: line.body.to_owned(),
            values: line.values.iter().map(|(meaning, it)| (*meaning, (*it).to_owned())).collect(),
            above: line.above.to_owned(),
            after: text[line.end..end].to_owned(),
        })
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(words_after_thought, module)?)?;
    module.add_function(wrap_pyfunction!(opens_thought, module)?)?;
    module.add_class::<ReplyScanner>()?;
    module.add_class::<MarkedAnswer>()?;
    module.add_class::<LabelledLine>()?;
    module.add_class::<Labels>()
}
