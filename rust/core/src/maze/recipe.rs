//! The options of a trial, and the way from a seed to the trial.

use strum::EnumString;

use super::layout::MAX_PIECES;
use super::pieces::{Material, Piece, PotionKind, Treasure};
use super::walk::Walk;
use super::{classic, wander};
use crate::carve::carve;
use crate::grid::Grid;
use crate::interrupt::Interrupt;
use crate::random::Random;
use crate::{Error, Result};

/// A classic attempt may search or shuffle all cells once for each object.
const MAX_OBJECTS_TIMES_CELLS: u64 = 2_000_000_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Scenario {
    Success,
    TreasureAndLeave,
    DeathAndStop,
    MechanismTour,
    Wander,
}

/// Lists wrap round. A strength or duration of `None` is drawn for each potion by `wander`.
#[derive(Debug, Clone)]
pub struct Recipe {
    /// Code that corrects an item reads this, and keeps the old way for earlier revisions.
    pub revision: u32,
    pub scenario: Scenario,
    pub rows: usize,
    pub cols: usize,
    pub braid: f64,
    pub doors: usize,
    pub chests: usize,
    pub traps: usize,
    pub potions: usize,
    pub trap_damages: Vec<u32>,
    pub potion_kinds: Vec<PotionKind>,
    pub key_materials: Vec<Material>,
    pub treasure_types: Vec<Treasure>,
    pub poison_damage: Option<u32>,
    pub poison_duration: Option<u32>,
    pub speed_duration: Option<u32>,
    /// Healing comes from medicine rooms instead of potions.
    pub medicine_rooms: bool,
    pub move_time: [u32; 3],
    pub moves: usize,
    pub min_distance: usize,
    pub max_attempts: u64,
}

pub struct Trial {
    pub walk: Walk,
    /// The seed of the attempt that passed.
    pub effective_seed: u64,
}

impl Recipe {
    pub fn generate(&self, seed: u64, interrupt: &Interrupt) -> Result<Trial> {
        self.check()?;
        match self.scenario {
            Scenario::Wander => {
                Ok(Trial { walk: wander::generate(self, seed, interrupt)?, effective_seed: seed })
            }
            _ => classic::generate(self, seed, interrupt),
        }
    }

    /// The walls of the trial of this seed, with no more work than they need.
    pub fn walls(&self, seed: u64, interrupt: &Interrupt) -> Result<Grid> {
        match self.scenario {
            Scenario::Wander => self.carve(seed),
            _ => Ok(self.generate(seed, interrupt)?.walk.maze.grid.clone()),
        }
    }

    /// Refuses what is past a limit, and what no seed can give.
    pub fn check(&self) -> Result<()> {
        let (rows, cols) = (self.rows, self.cols);
        Grid::check_size(rows, cols)?;
        self.check_pieces(rows * cols)?;
        let impossible = |reason: String| Err(Error::Generation(reason));
        let wandering = self.scenario == Scenario::Wander;
        let rooms = (rows / 2) * (cols / 2);
        // Braiding opens at most one wall for each room, but only by chance.
        let tree_cells = (2 * rooms).saturating_sub(1);
        let floor = if self.braid > 0.0 && !wandering { tree_cells + rooms } else { tree_cells };
        if self.piece_count() + 2 > floor {
            return impossible(format!(
                "{} doors, keys and other objects, an entry and a goal do not fit on the \
                 {floor} floor cells of a {rows}x{cols} maze; use fewer or enlarge the maze",
                self.piece_count()
            ));
        }
        if self.min_distance >= tree_cells {
            return impossible(format!(
                "no route in a {rows}x{cols} maze is {} moves long; \
                 lower min_distance or enlarge the maze",
                self.min_distance
            ));
        }
        if wandering { Ok(()) } else { classic::check(self, tree_cells) }
    }

    pub(super) fn check_pieces(&self, cells: usize) -> Result<()> {
        let pieces = self.piece_count();
        let invalid = |message: String| Err(Error::Invalid(message));
        if self.trap_damages.is_empty()
            || self.potion_kinds.is_empty()
            || self.treasure_types.is_empty()
        {
            return invalid("only the list of key materials may be empty".into());
        }
        if pieces > MAX_PIECES {
            return invalid(format!(
                "{pieces} doors, keys and other objects are past the limit of {MAX_PIECES}"
            ));
        }
        let work = pieces as u64 * cells as u64;
        if self.scenario != Scenario::Wander && work > MAX_OBJECTS_TIMES_CELLS {
            return invalid(format!(
                "{pieces} objects times {cells} cells is past the limit of \
                 {MAX_OBJECTS_TIMES_CELLS}; use fewer objects or a smaller maze"
            ));
        }
        Ok(())
    }

    /// The kinds of door and object that every maze of this recipe holds. One may be repeated.
    pub fn kinds(&self) -> Vec<&'static str> {
        let counts = [
            ("door", self.doors),
            ("key", self.key_count()),
            ("chest", self.chests),
            ("trap", self.traps),
        ];
        let present = counts.into_iter().filter(|&(_, count)| count > 0).map(|(kind, _)| kind);
        let potions = 0..self.potions.min(self.potion_kinds.len());
        present.chain(potions.map(|index| self.potion(index, 1, 1).into())).collect()
    }

    pub(super) fn key_count(&self) -> usize {
        match self.scenario {
            Scenario::Wander => self.doors + self.chests / 2,
            _ => self.doors,
        }
    }

    pub(super) fn piece_count(&self) -> usize {
        self.doors + self.key_count() + self.chests + self.traps + self.potions
    }

    pub(super) fn carve(&self, seed: u64) -> Result<Grid> {
        carve(self.rows, self.cols, self.braid, &mut Random::new(seed))
    }

    pub(super) fn materials(&self) -> &[Material] {
        if self.key_materials.is_empty() { &[Material::Ordinary] } else { &self.key_materials }
    }

    pub(super) fn trap(&self, index: usize) -> Piece {
        Piece::Trap { damage: wrapping(&self.trap_damages, index as u64) }
    }

    /// Potion `index`. `strength` and `duration` serve where the options fix none.
    pub(super) fn potion(&self, index: usize, strength: u32, duration: u32) -> Piece {
        match wrapping(&self.potion_kinds, index as u64) {
            PotionKind::Healing if self.medicine_rooms => Piece::Medicine { recovery: 1 },
            PotionKind::Healing => Piece::Healing { recovery: strength },
            PotionKind::Poison => Piece::Poison {
                damage: self.poison_damage.unwrap_or(strength),
                duration: self.poison_duration.unwrap_or(duration),
            },
            PotionKind::Antidote => Piece::Antidote,
            PotionKind::Haste => Piece::Haste { duration: self.speed_duration.unwrap_or(duration) },
            PotionKind::Slow => Piece::Slow { duration: self.speed_duration.unwrap_or(duration) },
        }
    }
}

pub(super) fn wrapping<T: Copy>(list: &[T], index: u64) -> T {
    list[(index % list.len() as u64) as usize]
}
