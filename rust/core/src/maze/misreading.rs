//! Single ways to get the rules wrong, which the simulator can follow to explain a wrong reply.

use strum::VariantArray;

/// Where a misreading has two natural forms, both are tried and share a name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, VariantArray)]
pub enum Misreading {
    WallsIgnored,
    DoorsAreFloor,
    DoorsOpenFreely,
    KeysNotSpent,
    MaterialsIgnored,
    ObjectsActAgain,
    ObjectsActAgainCountedOnce,
    PoisonStartsEarly,
    SpeedStartsEarly,
    SpeedCountsDownEarly,
    BlockedMovesTakeNoTime,
    BlockedMovesSkipped,
    MovesAfterDeath,
    HealthAboveMaximum,
    MovesTransposed,
}

impl Misreading {
    pub const ALL: &[Self] = Self::VARIANTS;

    pub fn name(self) -> &'static str {
        match self {
            Self::WallsIgnored => "walls-ignored",
            Self::DoorsAreFloor | Self::DoorsOpenFreely => "doors-ignored",
            Self::KeysNotSpent => "keys-not-spent",
            Self::MaterialsIgnored => "materials-ignored",
            Self::ObjectsActAgain | Self::ObjectsActAgainCountedOnce => "objects-act-again",
            Self::PoisonStartsEarly => "poison-starts-early",
            Self::SpeedStartsEarly | Self::SpeedCountsDownEarly => "speed-starts-early",
            Self::BlockedMovesTakeNoTime | Self::BlockedMovesSkipped => {
                "blocked-moves-cost-nothing"
            }
            Self::MovesAfterDeath => "moves-after-death",
            Self::HealthAboveMaximum => "health-above-maximum",
            Self::MovesTransposed => "row-column-swapped",
        }
    }
}
