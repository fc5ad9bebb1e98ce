//! The ids of a task's items. `hashlib` would take three times as long, and load OpenSSL.

use maze_test_core::sampling;
use pyo3::prelude::*;
use pyo3::types::PyString;

#[pyclass(frozen, module = "maze_test._core")]
struct ItemIds(sampling::ItemIds);

#[pymethods]
impl ItemIds {
    #[new]
    fn new(identity: &str) -> Self {
        Self(sampling::ItemIds::new(identity))
    }

    fn of<'py>(&self, py: Python<'py>, seed: u64) -> Bound<'py, PyString> {
        PyString::new(py, &self.0.of(seed).to_hex())
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<ItemIds>()
}
