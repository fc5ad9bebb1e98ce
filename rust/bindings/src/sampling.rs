//! The choice of a set's seeds. Long lists of numbers cross as bytes, in the machine's order.

use maze_test_core::sampling::{self, Content};
use pyo3::exceptions::{PyBaseException, PyMemoryError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::call::GenerationError;

fn unpack(bytes: &[u8]) -> impl Iterator<Item = u64> {
    bytes.as_chunks().0.iter().map(|&chunk| u64::from_ne_bytes(chunk))
}

fn pack(numbers: Vec<u64>) -> Vec<u8> {
    numbers.into_iter().map(u64::to_ne_bytes).collect::<Vec<_>>().into_flattened()
}

#[pyfunction]
fn candidate_seeds(prefix: &str, start: u64, stop: u64) -> Vec<u64> {
    sampling::candidate_seeds(prefix, start..stop)
}

/// The candidates, and the last `GenerationError` that a hook raised.
#[pyfunction]
fn survey(
    py: Python<'_>,
    prefix: &str,
    start: u64,
    stop: u64,
    tenths: (u64, u64),
    hooks: Vec<Bound<'_, PyAny>>,
) -> PyResult<(Vec<u8>, Option<Py<PyBaseException>>)> {
    let mut failure = None;
    let content_of = |task: usize, seed: u64| match hooks[task].call1((seed,)) {
        Ok(content) if content.is_none() => Ok(Content::Listed),
        Ok(content) => Ok(Content::Own(content.extract::<PyBackedBytes>()?)),
        Err(error) if error.is_instance_of::<GenerationError>(py) => {
            failure = Some(error.into_value(py));
            Ok(Content::Failed)
        }
        Err(error) => Err(error),
    };
    let tenths = tenths.0..tenths.1;
    let found = sampling::survey(prefix, start..stop, &tenths, hooks.len(), content_of)?;
    Ok((pack(found), failure))
}

#[pyclass(module = "maze_test._core")]
struct Picker(sampling::Picker);

#[pymethods]
impl Picker {
    #[new]
    fn new(shares: Vec<f64>, width: usize) -> Self {
        Self(sampling::Picker::new(&shares, width))
    }

    fn positions(&self) -> Vec<u64> {
        self.0.positions()
    }

    fn restart(&mut self, positions: Vec<u64>) {
        self.0.restart(&positions);
    }

    fn remember(&mut self, fingerprints: &[u8]) -> PyResult<()> {
        self.0.remember(unpack(fingerprints)).map_err(|_| PyMemoryError::new_err(()))
    }

    fn forget(&mut self, fingerprints: &[u8]) {
        self.0.forget(unpack(fingerprints));
    }

    fn offer(&mut self, picked: u64, candidates: &[u8]) {
        self.0.offer(picked, unpack(candidates));
    }

    fn limit(&self, picked: u64) -> u64 {
        self.0.limit(picked)
    }

    /// The seeds and their fingerprints.
    fn pick(&mut self, picked: u64, count: u64) -> PyResult<(Vec<u8>, Vec<u8>)> {
        let picks = self.0.pick(picked, count).map_err(|_| PyMemoryError::new_err(()))?;
        Ok((pack(picks.seeds), pack(picks.fingerprints)))
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(survey, module)?)?;
    module.add_function(wrap_pyfunction!(candidate_seeds, module)?)?;
    module.add_class::<Picker>()
}
