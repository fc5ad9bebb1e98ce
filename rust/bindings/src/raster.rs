//! The canvas on which a map's PNG is painted.

use maze_test_core::raster::{self, Layer, colour};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::call::to_python;

#[pyclass(frozen, module = "maze_test._core")]
struct Sprite(raster::Sprite);

#[pymethods]
impl Sprite {
    /// A layer is a path, its fill, its stroke and the stroke's width. An empty colour is none.
    #[new]
    fn new(layers: Vec<(String, String, String, f64)>, size: usize) -> PyResult<Self> {
        let paint = |text: &str| (!text.is_empty()).then(|| colour(text)).transpose();
        let layers = layers.iter().map(|(path, fill, stroke, width)| {
            Ok(Layer { path, fill: paint(fill)?, stroke: paint(stroke)?, width: *width })
        });
        let layers = layers.collect::<Result<Vec<_>, _>>().map_err(to_python)?;
        raster::Sprite::new(&layers, size).map(Self).map_err(to_python)
    }
}

#[pyclass(module = "maze_test._core")]
struct Canvas(raster::Canvas);

#[pymethods]
impl Canvas {
    #[new]
    fn new(width: usize, height: usize) -> PyResult<Self> {
        raster::Canvas::new(width, height).map(Self).map_err(to_python)
    }

    fn fill(&mut self, boxes: Vec<[usize; 4]>, paint: &str) -> PyResult<()> {
        self.0.fill(&boxes, colour(paint).map_err(to_python)?);
        Ok(())
    }

    fn paint(&mut self, sprite: &Sprite, left: isize, top: isize) {
        self.0.paint(&sprite.0, left, top);
    }

    fn png<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let file = py.detach(|| self.0.to_png()).map_err(to_python)?;
        Ok(PyBytes::new(py, &file))
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Sprite>()?;
    module.add_class::<Canvas>()
}
