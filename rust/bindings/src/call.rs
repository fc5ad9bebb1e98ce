//! The one way that a binding calls the core.

use std::cell::Cell;

use maze_test_core::interrupt::Interrupt;
use maze_test_core::{Error, Result};
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;

pyo3::import_exception!(maze_test.errors, OptionError);
pyo3::import_exception!(maze_test.errors, GenerationError);

/// Runs `work` without the GIL. A signal handler that raises, as Ctrl-C's does, stops it.
pub fn call_core<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&Interrupt) -> Result<T> + Send,
) -> PyResult<T> {
    py.detach(|| {
        let raised = Cell::new(None);
        let should_stop = || match Python::try_attach(|py| py.check_signals()) {
            Some(Err(error)) => {
                raised.set(Some(error));
                true
            }
            _ => false,
        };
        work(&Interrupt::new(&should_stop))
            .map_err(|error| raised.take().unwrap_or_else(|| to_python(error)))
    })
}

pub fn to_python(error: Error) -> PyErr {
    match error {
        Error::Invalid(message) => OptionError::new_err(message),
        Error::Generation(message) => GenerationError::new_err(message),
        Error::Interrupted => PyKeyboardInterrupt::new_err(()),
    }
}
