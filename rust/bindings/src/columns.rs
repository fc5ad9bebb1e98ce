//! Lays texts out as Arrow does. pyarrow's own way copies them more often, and loads pandas.

use std::io::Write;

use pyo3::exceptions::PyOverflowError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

/// Where each text starts and the last one ends, in 32 bits each, and then all their UTF-8.
#[pyfunction]
fn text_buffers<'py>(
    py: Python<'py>,
    texts: Vec<Bound<'py, PyString>>,
) -> PyResult<(Vec<u8>, Bound<'py, PyBytes>)> {
    let texts = texts.iter().map(|text| text.to_str()).collect::<PyResult<Vec<_>>>()?;
    let (mut offsets, mut length) = (0_i32.to_ne_bytes().to_vec(), 0);
    for text in &texts {
        length += text.len();
        let too_long = |_| PyOverflowError::new_err("a row group holds over 2 GB of text");
        offsets.extend(i32::try_from(length).map_err(too_long)?.to_ne_bytes());
    }
    let data = PyBytes::new_with(py, length, |mut data| {
        Ok(texts.iter().try_for_each(|text| data.write_all(text.as_bytes()))?)
    })?;
    Ok((offsets, data))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(text_buffers, module)?)
}
