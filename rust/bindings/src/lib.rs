//! `maze_test._core`: converts arguments, lets go of the GIL and maps errors. No logic.

mod call;
mod ids;
mod maze;
mod pacman;
mod pangram;
mod raster;
mod replies;
mod sampling;

use maze_test_core::grid;
use pyo3::prelude::*;

#[pymodule]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("MAX_SIDE", grid::MAX_SIDE)?;
    module.add("MAX_CELLS", grid::MAX_CELLS)?;
    ids::register(module)?;
    maze::register(module)?;
    pacman::register(module)?;
    pangram::register(module)?;
    raster::register(module)?;
    replies::register(module)?;
    sampling::register(module)?;
    Ok(())
}
