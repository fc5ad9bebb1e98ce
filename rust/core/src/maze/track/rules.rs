//! Which symbols, numbers and counts each set of rules has.

use strum::{EnumString, IntoStaticStr};

use crate::maze::pieces::{Material, Piece, Treasure};
use crate::random::Random;

pub(super) const WALL: u8 = b'#';
pub(super) const FLOOR: u8 = b'.';
pub(super) const DOOR: u8 = b'D';
/// At normal, fast and slow speed.
pub(super) const MOVE_TIME: [u32; 3] = [2, 1, 3];

/// What an answer gives besides the cell. Each set of rules asks for the first few.
pub const COUNTS: [&str; 6] = ["blocked", "health", "objects", "keys", "coins", "time"];
/// The names of [`Numbers`] in an item's metadata. Each set of rules uses the first few.
pub const NUMBERS: [&str; 7] =
    ["health", "maxHealth", "damage", "healing", "coins", "poisonMoves", "speedMoves"];
/// Each object, and on how many of 1,000 cells it lies. Doors and chests outnumber keys, so that
/// keys keep running out however long the walk is.
const OBJECTS: [(u8, usize); 8] = [
    (b'T', 60),
    (b'H', 60),
    (b'K', 75),
    (DOOR, 50),
    (b'C', 55),
    (b'P', 40),
    (b'F', 40),
    (b'S', 40),
];

/// Each set includes those before it, but for `Warps`, which stands alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum RuleSet {
    Walls,
    Health,
    Keys,
    Potions,
    Warps,
}

impl RuleSet {
    pub fn counts(self) -> &'static [&'static str] {
        &COUNTS[..[1, 3, 5, 6, 0][self as usize]]
    }

    pub fn numbers(self) -> &'static [&'static str] {
        &NUMBERS[..[0, 4, 5, 7, 0][self as usize]]
    }

    /// The symbols of its objects.
    pub fn symbols(self) -> String {
        self.objects().iter().map(|&(symbol, _)| char::from(symbol)).collect()
    }

    pub(super) fn objects(self) -> &'static [(u8, usize)] {
        &OBJECTS[..[0, 2, 5, 8, 0][self as usize]]
    }

    pub(super) fn allows(self, symbol: u8) -> bool {
        let is_wall = symbol == WALL && self != Self::Warps;
        symbol == FLOOR || is_wall || self.objects().iter().any(|&(it, _)| it == symbol)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Numbers {
    pub health: u32,
    pub max_health: u32,
    pub damage: u32,
    pub healing: u32,
    pub coins: u32,
    pub poison_moves: u32,
    pub speed_moves: u32,
}

impl Numbers {
    /// Health starts clear of both its bounds, so that the first trap and healing both show.
    pub(super) fn draw(random: &mut Random) -> Self {
        let mut between = |low, high| random.between(low, high) as u32;
        let max_health = between(12, 20);
        Self {
            max_health,
            health: between(5, max_health as usize - 4),
            damage: between(2, 4),
            healing: between(2, 4),
            coins: between(2, 9),
            poison_moves: between(2, 4),
            speed_moves: between(2, 5),
        }
    }

    /// From values in the order of [`NUMBERS`].
    pub fn from_array(values: [u32; 7]) -> Self {
        let [health, max_health, damage, healing, coins, poison_moves, speed_moves] = values;
        Self { health, max_health, damage, healing, coins, poison_moves, speed_moves }
    }

    pub fn to_array(self) -> [u32; 7] {
        let Self { health, max_health, damage, healing, coins, poison_moves, speed_moves } = self;
        [health, max_health, damage, healing, coins, poison_moves, speed_moves]
    }

    #[inline]
    pub(super) fn piece(&self, symbol: u8) -> Option<Piece> {
        let lock = Material::Ordinary;
        Some(match symbol {
            b'T' => Piece::Trap { damage: self.damage },
            b'H' => Piece::Healing { recovery: self.healing },
            b'K' => Piece::Key(lock),
            DOOR => Piece::Door(lock),
            b'C' => Piece::Chest { lock, treasure: Treasure::Coin, count: self.coins },
            b'P' => Piece::Poison { damage: 1, duration: self.poison_moves },
            b'F' => Piece::Haste { duration: self.speed_moves },
            b'S' => Piece::Slow { duration: self.speed_moves },
            _ => return None,
        })
    }
}
