//! What can stand on a floor cell.

use strum::{EnumString, IntoStaticStr, VariantArray};

/// What a key or a lock is made of. A key fits only a lock of its own material.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Material {
    Ordinary,
    Copper,
    Silver,
    Gold,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Treasure {
    #[strum(serialize = "treasure")]
    Plain,
    Coin,
    Gem,
    Relic,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Speed {
    Normal,
    Fast,
    Slow,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum PotionKind {
    Healing,
    Poison,
    Antidote,
    Haste,
    Slow,
}

/// A door or an object.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Piece {
    Door(Material),
    Key(Material),
    Chest { lock: Material, treasure: Treasure, count: u32 },
    Trap { damage: u32 },
    Medicine { recovery: u32 },
    Healing { recovery: u32 },
    Poison { damage: u32, duration: u32 },
    Antidote,
    Haste { duration: u32 },
    Slow { duration: u32 },
}

impl Piece {
    /// The material of the key that opens a door or a chest.
    pub fn lock(self) -> Option<Material> {
        match self {
            Self::Door(lock) | Self::Chest { lock, .. } => Some(lock),
            _ => None,
        }
    }
}
