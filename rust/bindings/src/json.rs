//! Python's own compact JSON, byte for byte. Its encoder takes a fifth of the time of a row.

use std::fmt::Write;

use pyo3::PyTypeInfo;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};

/// Also ends the walk through a value that holds itself.
const DEEPEST: usize = 32;

/// The text, or `None` for any value but the plainest, which Python's encoder then takes.
#[pyfunction]
fn compact_json(value: &Bound<'_, PyAny>) -> Option<String> {
    let mut text = String::with_capacity(1024);
    write_value(&mut text, value, DEEPEST).map(|()| text)
}

fn write_value(text: &mut String, value: &Bound<'_, PyAny>, depth: usize) -> Option<()> {
    if let Some(string) = exactly::<PyString>(value) {
        write_string(text, string.to_str().ok()?)
    } else if value.is_exact_instance_of::<PyInt>() {
        text.write_str(itoa::Buffer::new().format(value.extract::<i64>().ok()?)).ok()
    } else if let Some(truth) = exactly::<PyBool>(value) {
        text.write_str(if truth.is_true() { "true" } else { "false" }).ok()
    } else if value.is_none() {
        text.write_str("null").ok()
    } else if let Some(number) = exactly::<PyFloat>(value) {
        number.value().is_finite().then_some(())?;
        text.write_str(value.repr().ok()?.to_str().ok()?).ok()
    } else if let Some(list) = exactly::<PyList>(value) {
        write_list(text, list.iter(), depth.checked_sub(1)?)
    } else if let Some(tuple) = exactly::<PyTuple>(value) {
        write_list(text, tuple.iter(), depth.checked_sub(1)?)
    } else {
        write_object(text, exactly(value)?, depth.checked_sub(1)?)
    }
}

/// It asks first, since a cast that fails builds an error.
fn exactly<'a, 'py, T: PyTypeInfo>(value: &'a Bound<'py, PyAny>) -> Option<&'a Bound<'py, T>> {
    value.is_exact_instance_of::<T>().then(|| value.cast_exact().ok())?
}

fn write_list<'py>(
    text: &mut String,
    entries: impl Iterator<Item = Bound<'py, PyAny>>,
    depth: usize,
) -> Option<()> {
    text.push('[');
    for (place, entry) in entries.enumerate() {
        if place > 0 {
            text.push(',');
        }
        write_value(text, &entry, depth)?;
    }
    text.write_char(']').ok()
}

fn write_object(text: &mut String, members: &Bound<'_, PyDict>, depth: usize) -> Option<()> {
    text.push('{');
    for (place, (key, member)) in members.iter().enumerate() {
        if place > 0 {
            text.push(',');
        }
        write_string(text, key.cast_exact::<PyString>().ok()?.to_str().ok()?)?;
        text.push(':');
        write_value(text, &member, depth)?;
    }
    text.write_char('}').ok()
}

fn write_string(text: &mut String, mut rest: &str) -> Option<()> {
    text.push('"');
    let is_escaped = |byte| matches!(byte, ..b' ' | b'"' | b'\\');
    // Most texts have none, and a look that never stops early takes many bytes at once.
    let has_escapes = rest.bytes().fold(false, |found, byte| found | is_escaped(byte));
    while has_escapes && let Some(at) = rest.bytes().position(is_escaped) {
        text.push_str(&rest[..at]);
        match rest.as_bytes()[at] {
            b'"' => text.push_str("\\\""),
            b'\\' => text.push_str("\\\\"),
            b'\n' => text.push_str("\\n"),
            b'\r' => text.push_str("\\r"),
            b'\t' => text.push_str("\\t"),
            0x08 => text.push_str("\\b"),
            0x0c => text.push_str("\\f"),
            control => write!(text, "\\u{control:04x}").ok()?,
        }
        rest = &rest[at + 1..];
    }
    text.push_str(rest);
    text.write_char('"').ok()
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(compact_json, module)?)
}
