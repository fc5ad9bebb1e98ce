//! The records in which pieces and states cross to Python and back.

use std::str::FromStr;

use maze_test_core::Error;
use maze_test_core::grid::Grid;
use maze_test_core::maze::{Field, Material, Piece, Start, State, Step, Treasure, Value};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyString};

use crate::call::to_python;

pub fn named<T: FromStr>(name: &str) -> PyResult<T> {
    name.parse().map_err(|_| to_python(Error::Invalid(format!("unknown name {name:?}"))))
}

pub fn all_named<T: FromStr>(names: &[String]) -> PyResult<Vec<T>> {
    names.iter().map(|name| named(name)).collect()
}

/// What a piece is. What its kind lacks is `""` or 0.
#[pyclass(frozen, eq, hash, from_py_object, module = "maze_test._core")]
#[derive(Clone, Copy, PartialEq, Hash)]
pub struct PieceTraits(pub Piece);

#[pymethods]
impl PieceTraits {
    #[new]
    #[pyo3(signature = (kind, *, material="", treasure="", amount=0, duration=0))]
    fn new(
        kind: &str,
        material: &str,
        treasure: &str,
        amount: u32,
        duration: u32,
    ) -> PyResult<Self> {
        let material = || named::<Material>(material);
        Ok(Self(match kind {
            "door" => Piece::Door(material()?),
            "key" => Piece::Key(material()?),
            "chest" => Piece::Chest {
                lock: material()?,
                treasure: named::<Treasure>(treasure)?,
                count: amount,
            },
            "trap" => Piece::Trap { damage: amount },
            "medicine" => Piece::Medicine { recovery: amount },
            "healing" => Piece::Healing { recovery: amount },
            "poison" => Piece::Poison { damage: amount, duration },
            "antidote" => Piece::Antidote,
            "haste" => Piece::Haste { duration },
            "slow" => Piece::Slow { duration },
            _ => return Err(to_python(Error::Invalid(format!("unknown piece {kind:?}")))),
        }))
    }

    #[getter]
    fn kind(&self) -> &'static str {
        self.0.into()
    }

    #[getter]
    fn material(&self) -> &'static str {
        match self.0 {
            Piece::Key(material) => material.into(),
            piece => piece.lock().map_or("", Into::into),
        }
    }

    #[getter]
    fn treasure(&self) -> &'static str {
        match self.0 {
            Piece::Chest { treasure, .. } => treasure.into(),
            _ => "",
        }
    }

    #[getter]
    fn amount(&self) -> u32 {
        match self.0 {
            Piece::Chest { count, .. } => count,
            Piece::Trap { damage } | Piece::Poison { damage, .. } => damage,
            Piece::Medicine { recovery } | Piece::Healing { recovery } => recovery,
            _ => 0,
        }
    }

    #[getter]
    fn duration(&self) -> u32 {
        match self.0 {
            Piece::Poison { duration, .. }
            | Piece::Haste { duration }
            | Piece::Slow { duration } => duration,
            _ => 0,
        }
    }
}

/// What the explorer sets out with.
#[pyclass(frozen, eq, hash, get_all, from_py_object, module = "maze_test._core")]
#[derive(Clone, Copy, PartialEq, Hash)]
pub struct MazeStart {
    health: u64,
    max_health: u64,
    keys: [u64; 4],
    treasures: u64,
}

#[pymethods]
impl MazeStart {
    #[new]
    #[pyo3(signature = (*, health, max_health, keys, treasures))]
    fn new(health: u64, max_health: u64, keys: [u64; 4], treasures: u64) -> Self {
        Self { health, max_health, keys, treasures }
    }
}

impl From<Start> for MazeStart {
    fn from(Start { health, max_health, keys, treasures }: Start) -> Self {
        Self { health, max_health, keys, treasures }
    }
}

impl From<MazeStart> for Start {
    fn from(MazeStart { health, max_health, keys, treasures }: MazeStart) -> Self {
        Self { health, max_health, keys, treasures }
    }
}

/// What happened in one move.
#[pyclass(frozen, eq, hash, get_all, from_py_object, module = "maze_test._core")]
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct StepEvents {
    blocked: Option<&'static str>,
    used: Option<usize>,
    passed_chest: Option<usize>,
    reached_goal: bool,
    poison_damage: u32,
    speed_expired: bool,
    died: bool,
}

impl From<Step> for StepEvents {
    fn from(step: Step) -> Self {
        Self {
            blocked: step.blocked.map(Into::into),
            used: step.used,
            passed_chest: step.passed_chest,
            reached_goal: step.reached_goal,
            poison_damage: step.poison_damage,
            speed_expired: step.speed_expired,
            died: step.died,
        }
    }
}

/// Becomes a dict, under the names by which a question asks for the fields.
#[derive(Clone)]
pub struct Fields {
    state: State,
    cell: String,
}

impl Fields {
    pub fn of(state: &State, grid: &Grid) -> Self {
        Self { state: *state, cell: grid.name(state.cell) }
    }

    pub fn dict<'py>(
        &self,
        py: Python<'py>,
        fields: impl Iterator<Item = Field>,
    ) -> PyResult<Bound<'py, PyDict>> {
        static NAMES: PyOnceLock<Vec<Py<PyString>>> = PyOnceLock::new();
        let name = |field: &Field| PyString::intern(py, field.into()).unbind();
        let names = NAMES.get_or_init(py, || Field::ALL.iter().map(name).collect());
        let dict = PyDict::new(py);
        for field in fields {
            let name = &names[field as usize];
            match field.of(&self.state) {
                Value::Cell(_) => dict.set_item(name, &self.cell),
                Value::Count(count) => dict.set_item(name, count),
                Value::Flag(flag) => dict.set_item(name, flag),
                Value::Speed(speed) => dict.set_item(name, <&str>::from(speed)),
            }?;
        }
        Ok(dict)
    }
}

impl<'py> IntoPyObject<'py> for Fields {
    type Target = PyDict;
    type Output = Bound<'py, PyDict>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        self.dict(py, Field::ALL.iter().copied())
    }
}
