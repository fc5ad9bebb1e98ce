//! Lays rows out as Arrow's columns. Each row is let go as soon as it is copied, and each table
//! reuses the memory of the last. pyarrow's own way needs all the rows at once, and loads pandas.

use std::sync::Arc;

use pyo3::exceptions::PyOverflowError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};

/// Bytes that pyarrow borrows for as long as it holds a clone. They are copied on write, so those
/// of a clone never move or change.
#[pyclass(frozen, module = "maze_test._core")]
#[derive(Clone)]
struct ArrowBuffer(Arc<Vec<u8>>);

#[pymethods]
impl ArrowBuffer {
    #[getter]
    fn address(&self) -> usize {
        self.0.as_ptr().expose_provenance()
    }

    #[getter]
    fn size(&self) -> usize {
        self.0.len()
    }
}

impl ArrowBuffer {
    fn new() -> Self {
        // Without capacity it would have no address that is aligned for numbers.
        Self(Arc::new(Vec::with_capacity(64)))
    }

    fn bytes(&mut self) -> &mut Vec<u8> {
        Arc::make_mut(&mut self.0)
    }

    fn push_offset(&mut self, end: usize) -> PyResult<()> {
        let too_long = |_| PyOverflowError::new_err("a row group holds over 2 GB of text");
        self.bytes().extend(i32::try_from(end).map_err(too_long)?.to_ne_bytes());
        Ok(())
    }
}

/// Offsets tell where each entry starts, and where the last one ends.
enum Column {
    Text { offsets: ArrowBuffer, utf8: ArrowBuffer },
    Integer(ArrowBuffer),
    List { offsets: ArrowBuffer, length: usize, entries: Box<Self> },
    Struct(Vec<(Py<PyAny>, Self)>),
}

impl Column {
    /// A column for values of the example's type.
    fn like(example: &Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(if example.is_instance_of::<PyString>() {
            Self::Text { offsets: ArrowBuffer::new(), utf8: ArrowBuffer::new() }
        } else if example.is_instance_of::<PyList>() {
            let entries = Box::new(Self::like(&example.get_item(0)?)?);
            Self::List { offsets: ArrowBuffer::new(), length: 0, entries }
        } else if let Ok(fields) = example.cast::<PyDict>() {
            let field = |(name, value)| Ok((Bound::unbind(name), Self::like(&value)?));
            Self::Struct(fields.iter().map(field).collect::<PyResult<_>>()?)
        } else {
            Self::Integer(ArrowBuffer::new())
        })
    }

    fn clear(&mut self) {
        let first_offset = 0_i32.to_ne_bytes();
        match self {
            Self::Text { offsets, utf8 } => {
                first_offset[..].clone_into(offsets.bytes());
                utf8.bytes().clear();
            }
            Self::Integer(values) => values.bytes().clear(),
            Self::List { offsets, length, entries } => {
                first_offset[..].clone_into(offsets.bytes());
                *length = 0;
                entries.clear();
            }
            Self::Struct(fields) => fields.iter_mut().for_each(|(_, field)| field.clear()),
        }
    }

    fn push(&mut self, value: &Bound<'_, PyAny>) -> PyResult<()> {
        match self {
            Self::Text { offsets, utf8 } => {
                utf8.bytes().extend_from_slice(value.cast::<PyString>()?.to_str()?.as_bytes());
                offsets.push_offset(utf8.size())
            }
            Self::Integer(values) => {
                value.extract().map(|number: i64| values.bytes().extend(number.to_ne_bytes()))
            }
            Self::List { offsets, length, entries } => {
                for entry in value.try_iter()? {
                    entries.push(&entry?)?;
                    *length += 1;
                }
                offsets.push_offset(*length)
            }
            Self::Struct(fields) => {
                fields.iter_mut().try_for_each(|(name, field)| field.push(&value.get_item(&*name)?))
            }
        }
    }

    fn buffers(&self) -> Vec<ArrowBuffer> {
        match self {
            Self::Text { offsets, utf8 } => vec![offsets.clone(), utf8.clone()],
            Self::Integer(values) => vec![values.clone()],
            Self::List { offsets, entries, .. } => {
                [vec![offsets.clone()], entries.buffers()].concat()
            }
            Self::Struct(fields) => fields.iter().flat_map(|(_, field)| field.buffers()).collect(),
        }
    }
}

#[pyclass(module = "maze_test._core")]
struct ArrowColumns(Column);

#[pymethods]
impl ArrowColumns {
    #[new]
    fn new(blank: &Bound<'_, PyAny>) -> PyResult<Self> {
        Column::like(blank).map(Self)
    }

    fn buffers(&mut self, rows: &Bound<'_, PyAny>) -> PyResult<Vec<ArrowBuffer>> {
        self.0.clear();
        rows.try_iter()?.try_for_each(|row| self.0.push(&row?))?;
        Ok(self.0.buffers())
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<ArrowBuffer>()?;
    module.add_class::<ArrowColumns>()
}
