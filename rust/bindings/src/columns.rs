//! Lays rows out as Arrow's columns. Each row is let go as soon as it is copied, and each table
//! reuses the memory of the last. pyarrow's own way needs all the rows at once, and loads pandas.

use std::iter::once;
use std::mem::take;
use std::sync::Arc;

use pyo3::exceptions::PyOverflowError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};

/// Bytes that pyarrow borrows for as long as it holds this object. They never move or change.
#[pyclass(frozen, module = "maze_test._core")]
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

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    lent: Arc<Vec<u8>>,
}

impl Buffer {
    /// Takes back the memory that was lent, if pyarrow is done with it.
    fn clear(&mut self) {
        self.bytes = Arc::into_inner(take(&mut self.lent)).unwrap_or_default();
        self.bytes.clear();
        self.bytes.reserve(8); // without capacity it has no address that is aligned for numbers
    }

    fn push_offset(&mut self, end: usize) -> PyResult<()> {
        let too_long = |_| PyOverflowError::new_err("a row group holds over 2 GB of text");
        self.bytes.extend(i32::try_from(end).map_err(too_long)?.to_ne_bytes());
        Ok(())
    }

    fn lend(&mut self) -> ArrowBuffer {
        self.lent = Arc::new(take(&mut self.bytes));
        ArrowBuffer(Arc::clone(&self.lent))
    }
}

/// Offsets tell where each entry starts, and where the last one ends.
enum Column {
    Text { offsets: Buffer, utf8: Buffer },
    Integer(Buffer),
    List { offsets: Buffer, length: usize, entries: Box<Self> },
    Struct(Vec<(Py<PyAny>, Self)>),
}

impl Column {
    /// A column for values of the example's type.
    fn like(example: &Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(if example.is_instance_of::<PyString>() {
            Self::Text { offsets: Buffer::default(), utf8: Buffer::default() }
        } else if example.is_instance_of::<PyList>() {
            let entries = Box::new(Self::like(&example.get_item(0)?)?);
            Self::List { offsets: Buffer::default(), length: 0, entries }
        } else if let Ok(fields) = example.cast::<PyDict>() {
            let field = |(name, value)| Ok((Bound::unbind(name), Self::like(&value)?));
            Self::Struct(fields.iter().map(field).collect::<PyResult<_>>()?)
        } else {
            Self::Integer(Buffer::default())
        })
    }

    fn clear(&mut self) -> PyResult<()> {
        match self {
            Self::Text { offsets, utf8 } => {
                offsets.clear();
                utf8.clear();
                offsets.push_offset(0)
            }
            Self::Integer(values) => {
                values.clear();
                Ok(())
            }
            Self::List { offsets, length, entries } => {
                offsets.clear();
                *length = 0;
                offsets.push_offset(0).and(entries.clear())
            }
            Self::Struct(fields) => fields.iter_mut().try_for_each(|(_, field)| field.clear()),
        }
    }

    fn push(&mut self, value: &Bound<'_, PyAny>) -> PyResult<()> {
        match self {
            Self::Text { offsets, utf8 } => {
                utf8.bytes.extend_from_slice(value.cast::<PyString>()?.to_str()?.as_bytes());
                offsets.push_offset(utf8.bytes.len())
            }
            Self::Integer(values) => {
                value.extract().map(|number: i64| values.bytes.extend(number.to_ne_bytes()))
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

    fn lend(&mut self) -> Vec<ArrowBuffer> {
        match self {
            Self::Text { offsets, utf8 } => vec![offsets.lend(), utf8.lend()],
            Self::Integer(values) => vec![values.lend()],
            Self::List { offsets, entries, .. } => {
                once(offsets.lend()).chain(entries.lend()).collect()
            }
            Self::Struct(fields) => fields.iter_mut().flat_map(|(_, field)| field.lend()).collect(),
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
        self.0.clear()?;
        rows.try_iter()?.try_for_each(|row| self.0.push(&row?))?;
        Ok(self.0.lend())
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<ArrowBuffer>()?;
    module.add_class::<ArrowColumns>()
}
