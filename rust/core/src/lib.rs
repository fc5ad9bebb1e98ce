//! Generation, search and simulation for maze-test. Nothing here knows of Python.

pub mod carve;
pub mod error;
pub mod grid;
pub mod interrupt;
pub mod maze;
pub mod pacman;
pub mod pangram;
pub mod random;
pub mod raster;
pub mod replies;
pub mod sampling;
pub mod search;

pub use error::{Error, Result};
