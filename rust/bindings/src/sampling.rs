//! The choice of a set's seeds. Long lists of numbers cross as bytes, in the machine's order.

use maze_test_core::sampling;
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;

fn unpack(bytes: &[u8]) -> Vec<u64> {
    bytes.as_chunks().0.iter().map(|&chunk| u64::from_ne_bytes(chunk)).collect()
}

fn pack(numbers: &[u64]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_ne_bytes()).collect()
}

#[pyfunction]
fn fingerprint(data: &[u8]) -> u64 {
    sampling::fingerprint(data)
}

#[pyfunction]
fn candidate_seeds(prefix: &str, start: u64, stop: u64) -> Vec<u64> {
    sampling::candidate_seeds(prefix, start..stop)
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
        self.0.remember(&unpack(fingerprints)).map_err(|_| PyMemoryError::new_err(()))
    }

    fn forget(&mut self, fingerprints: &[u8]) {
        self.0.forget(&unpack(fingerprints));
    }

    fn offer(&mut self, picked: u64, candidates: &[u8]) {
        self.0.offer(picked, &unpack(candidates));
    }

    fn limit(&self, picked: u64) -> u64 {
        self.0.limit(picked)
    }

    /// The seeds and their fingerprints.
    fn pick(&mut self, picked: u64, count: u64) -> PyResult<(Vec<u8>, Vec<u8>)> {
        let picks = self.0.pick(picked, count).map_err(|_| PyMemoryError::new_err(()))?;
        Ok((pack(&picks.seeds), pack(&picks.fingerprints)))
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(fingerprint, module)?)?;
    module.add_function(wrap_pyfunction!(candidate_seeds, module)?)?;
    module.add_class::<Picker>()
}
