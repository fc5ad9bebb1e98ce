//! The records in which pieces and states cross to Python and back.

use std::str::FromStr;

use maze_test_core::Error;
use maze_test_core::grid::Grid;
use maze_test_core::maze::{Material, Piece, Start, State, Step, Treasure};
use pyo3::prelude::*;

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
#[pyclass(frozen, eq, hash, get_all, skip_from_py_object, module = "maze_test._core")]
#[derive(Clone, PartialEq, Hash)]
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
#[derive(Clone, IntoPyObject)]
#[pyo3(rename_all = "camelCase")]
pub struct Fields {
    final_position: String,
    keys: u64,
    copper_keys: u64,
    silver_keys: u64,
    gold_keys: u64,
    treasures: u64,
    plain_treasures: u64,
    coins: u64,
    gems: u64,
    relics: u64,
    health: u64,
    alive: bool,
    reached_goal: bool,
    opened_doors: u32,
    opened_chests: u32,
    triggered_traps: u32,
    used_medicines: u32,
    used_potions: u32,
    elapsed_time: u64,
    final_speed: &'static str,
    speed_remaining: u32,
    poison_damage: u32,
    poison_remaining: u32,
    blocked_moves: u32,
    blocked_after_death: u32,
}

impl Fields {
    pub fn of(state: &State, grid: &Grid) -> Self {
        let [_, copper_keys, silver_keys, gold_keys] = state.keys;
        let [plain_treasures, coins, gems, relics] = state.treasures;
        Self {
            final_position: grid.name(state.cell),
            keys: state.keys.iter().sum(),
            copper_keys,
            silver_keys,
            gold_keys,
            treasures: state.treasures.iter().sum(),
            plain_treasures,
            coins,
            gems,
            relics,
            health: state.health,
            alive: state.alive,
            reached_goal: state.reached_goal,
            opened_doors: state.opened_doors,
            opened_chests: state.opened_chests,
            triggered_traps: state.triggered_traps,
            used_medicines: state.used_medicines,
            used_potions: state.used_potions,
            elapsed_time: state.elapsed_time,
            final_speed: state.speed.into(),
            speed_remaining: state.speed_remaining,
            poison_damage: state.poison_damage,
            poison_remaining: state.poison_remaining,
            blocked_moves: state.blocked_moves,
            blocked_after_death: state.blocked_after_death,
        }
    }
}
