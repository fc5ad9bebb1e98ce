//! The plain tuples in which pieces and states cross to Python and back.

use std::str::FromStr;

use maze_test_core::Error;
use maze_test_core::grid::Grid;
use maze_test_core::maze::{Material, Piece, Start, State, Treasure};
use pyo3::prelude::*;

use crate::call::to_python;

/// Kind, material, treasure type, amount and duration. What a kind lacks is `""` or 0.
pub type Traits<Text> = (Text, Text, Text, u32, u32);
/// Health, maximum health, keys by material, and treasures.
pub type StartTuple = (u64, u64, [u64; 4], u64);

pub fn named<T: FromStr>(name: &str) -> PyResult<T> {
    name.parse().map_err(|_| to_python(Error::Invalid(format!("unknown name {name:?}"))))
}

pub fn all_named<T: FromStr>(names: &[String]) -> PyResult<Vec<T>> {
    names.iter().map(|name| named(name)).collect()
}

pub fn traits_of(piece: Piece) -> Traits<&'static str> {
    let kind = piece.into();
    match piece {
        Piece::Door(material) | Piece::Key(material) => (kind, material.into(), "", 0, 0),
        Piece::Chest { lock, treasure, count } => (kind, lock.into(), treasure.into(), count, 0),
        Piece::Trap { damage } => (kind, "", "", damage, 0),
        Piece::Medicine { recovery } | Piece::Healing { recovery } => (kind, "", "", recovery, 0),
        Piece::Poison { damage, duration } => (kind, "", "", damage, duration),
        Piece::Antidote => (kind, "", "", 0, 0),
        Piece::Haste { duration } | Piece::Slow { duration } => (kind, "", "", 0, duration),
    }
}

pub fn piece_of((kind, material, treasure, amount, duration): Traits<String>) -> PyResult<Piece> {
    let material = || named::<Material>(&material);
    Ok(match kind.as_str() {
        "door" => Piece::Door(material()?),
        "key" => Piece::Key(material()?),
        "chest" => Piece::Chest {
            lock: material()?,
            treasure: named::<Treasure>(&treasure)?,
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
    })
}

pub fn start_of((health, max_health, keys, treasures): StartTuple) -> Start {
    Start { health, max_health, keys, treasures }
}

/// Becomes a dict, under the names by which a question asks for the fields.
#[derive(IntoPyObject)]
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
