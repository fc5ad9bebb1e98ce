//! The one way that a binding calls the core.

use std::cell::Cell;

use maze_test_core::interrupt::Interrupt;
use maze_test_core::{Error, Result};
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;

pyo3::import_exception!(maze_test.errors, OptionError);
pyo3::import_exception!(maze_test.errors, GenerationError);

/// Work on fewer cells and moves takes less time than getting the GIL back from another thread.
const WORTH_LETTING_GO: usize = 2_000;

/// Runs `work`, without the GIL if its `size` in cells and moves makes that worth it.
pub fn detach_if_large<T: Send>(py: Python<'_>, size: usize, work: impl FnOnce() -> T + Send) -> T {
    if size < WORTH_LETTING_GO { work() } else { py.detach(work) }
}

/// Runs `work` without the GIL. A signal handler that raises, as Ctrl-C's does, stops it.
pub fn call_core<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&Interrupt) -> Result<T> + Send,
) -> PyResult<T> {
    call_core_sized(py, usize::MAX, work)
}

/// As [`call_core`], for work that is often too small to let go of the GIL for.
pub fn call_core_sized<T: Send>(
    py: Python<'_>,
    size: usize,
    work: impl FnOnce(&Interrupt) -> Result<T> + Send,
) -> PyResult<T> {
    detach_if_large(py, size, || {
        let raised = Cell::new(None);
        let poll = |py: Python<'_>| {
            py.detach(|| ()); // small work that fails again and again must not hold up other threads
            py.check_signals()
        };
        let should_stop = || match Python::try_attach(poll) {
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
