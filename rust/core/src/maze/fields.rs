//! The values that a question can ask for, under its names for them.

use strum::{EnumString, IntoStaticStr, VariantArray};

use super::explorer::State;
use super::pieces::{Material, Speed, Treasure};
use crate::grid::Cell;

#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "camelCase")]
pub enum Field {
    FinalPosition,
    Keys,
    CopperKeys,
    SilverKeys,
    GoldKeys,
    Treasures,
    PlainTreasures,
    Coins,
    Gems,
    Relics,
    Health,
    Alive,
    ReachedGoal,
    OpenedDoors,
    OpenedChests,
    TriggeredTraps,
    UsedMedicines,
    UsedPotions,
    ElapsedTime,
    FinalSpeed,
    SpeedRemaining,
    PoisonDamage,
    PoisonRemaining,
    BlockedMoves,
    BlockedAfterDeath,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Value {
    Cell(Cell),
    Count(u64),
    Flag(bool),
    Speed(Speed),
}

impl Field {
    pub const ALL: &[Self] = Self::VARIANTS;

    pub fn of(self, state: &State) -> Value {
        let count = |count: u32| Value::Count(count.into());
        let keys = |material: Material| Value::Count(state.keys[material as usize]);
        let treasures = |treasure: Treasure| Value::Count(state.treasures[treasure as usize]);
        match self {
            Self::FinalPosition => Value::Cell(state.cell),
            Self::Keys => Value::Count(state.keys.iter().sum()),
            Self::CopperKeys => keys(Material::Copper),
            Self::SilverKeys => keys(Material::Silver),
            Self::GoldKeys => keys(Material::Gold),
            Self::Treasures => Value::Count(state.treasures.iter().sum()),
            Self::PlainTreasures => treasures(Treasure::Plain),
            Self::Coins => treasures(Treasure::Coin),
            Self::Gems => treasures(Treasure::Gem),
            Self::Relics => treasures(Treasure::Relic),
            Self::Health => Value::Count(state.health),
            Self::Alive => Value::Flag(state.alive),
            Self::ReachedGoal => Value::Flag(state.reached_goal),
            Self::OpenedDoors => count(state.opened_doors),
            Self::OpenedChests => count(state.opened_chests),
            Self::TriggeredTraps => count(state.triggered_traps),
            Self::UsedMedicines => count(state.used_medicines),
            Self::UsedPotions => count(state.used_potions),
            Self::ElapsedTime => Value::Count(state.elapsed_time),
            Self::FinalSpeed => Value::Speed(state.speed),
            Self::SpeedRemaining => count(state.speed_remaining),
            Self::PoisonDamage => count(state.poison_damage),
            Self::PoisonRemaining => count(state.poison_remaining),
            Self::BlockedMoves => count(state.blocked_moves),
            Self::BlockedAfterDeath => count(state.blocked_after_death),
        }
    }
}
