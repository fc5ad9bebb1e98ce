//! The rule book: what one move does.

use strum::{IntoStaticStr, VariantArray};

use super::layout::{Maze, Tile};
use super::misreading::Misreading;
use super::pieces::{Material, Piece, Speed};
use crate::grid::{Cell, Direction};

/// What the explorer sets out with. Keys are counted by [`Material`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Start {
    pub health: u64,
    pub max_health: u64,
    pub keys: [u64; 4],
    pub treasures: u64,
}

/// All that is known of the explorer, but for which pieces are used up.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct State {
    pub cell: Cell,
    pub health: u64,
    pub max_health: u64,
    pub keys: [u64; 4],
    pub treasures: [u64; 4],
    pub elapsed_time: u64,
    pub speed: Speed,
    pub speed_remaining: u32,
    pub poison_damage: u32,
    pub poison_remaining: u32,
    pub alive: bool,
    pub reached_goal: bool,
    pub opened_doors: u32,
    pub opened_chests: u32,
    pub triggered_traps: u32,
    pub used_medicines: u32,
    pub used_potions: u32,
    pub blocked_moves: u32,
    pub blocked_after_death: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Blocked {
    Dead,
    WallOrOutside,
    ClosedDoorWithoutKey,
    ClosedDoorWithoutMatchingKey,
}

/// What happened in one move, in order. Pieces are places in [`Maze::pieces`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Step {
    pub blocked: Option<Blocked>,
    pub used: Option<usize>,
    pub passed_chest: Option<usize>,
    pub reached_goal: bool,
    pub poison_damage: u32,
    pub speed_expired: bool,
    pub died: bool,
}

/// The true rules, or with `Some`, the rules as a model may have misread them.
pub(super) type Rules = Option<Misreading>;

impl State {
    pub(super) fn new(entry: Cell, start: &Start) -> Self {
        Self {
            cell: entry,
            health: start.health,
            max_health: start.max_health,
            keys: start.keys,
            treasures: [start.treasures, 0, 0, 0],
            elapsed_time: 0,
            speed: Speed::Normal,
            speed_remaining: 0,
            poison_damage: 0,
            poison_remaining: 0,
            alive: true,
            reached_goal: false,
            opened_doors: 0,
            opened_chests: 0,
            triggered_traps: 0,
            used_medicines: 0,
            used_potions: 0,
            blocked_moves: 0,
            blocked_after_death: 0,
        }
    }

    /// Makes one move. `is_used` tells whether an earlier move used a piece up.
    // Inlined, the true rules lose every test for a misreading.
    #[inline(always)]
    pub(super) fn make_move(
        &mut self,
        maze: &Maze,
        direction: Direction,
        is_used: impl Fn(usize) -> bool,
        rules: Rules,
    ) -> Step {
        if !self.alive && rules != Some(Misreading::MovesAfterDeath) {
            self.blocked_moves += 1;
            self.blocked_after_death += 1;
            return Step { blocked: Some(Blocked::Dead), ..Step::default() };
        }
        let step = self.move_without_dying(maze, direction, |cell| maze.tile(cell), is_used, rules);
        let died = self.alive && self.health == 0;
        self.alive &= !died;
        Step { died, ..step }
    }

    /// Every rule but death. `tile_at` reads the map, which lets a diagnosis misread a cell.
    #[inline(always)]
    pub(super) fn move_without_dying(
        &mut self,
        maze: &Maze,
        direction: Direction,
        tile_at: impl Fn(Cell) -> Tile,
        is_used: impl Fn(usize) -> bool,
        rules: Rules,
    ) -> Step {
        use Misreading::*;
        let mut step = Step::default();
        let mut pace = self.speed;
        self.advance(maze, direction, tile_at, is_used, rules, &mut step);
        let drunk = step.used.map(|index| maze.pieces()[index].1);
        let new_poison = matches!(drunk, Some(Piece::Poison { .. }));
        let new_speed = matches!(drunk, Some(Piece::Haste { .. } | Piece::Slow { .. }));
        if rules == Some(SpeedStartsEarly) {
            pace = self.speed;
        }
        if step.blocked.is_some() {
            self.blocked_moves += 1;
            if rules == Some(BlockedMovesSkipped) {
                return step;
            }
        }
        if step.blocked.is_none() || rules != Some(BlockedMovesTakeNoTime) {
            self.elapsed_time += u64::from(maze.move_time[pace as usize]);
        }

        if !new_poison || rules == Some(PoisonStartsEarly) {
            self.tick_poison(&mut step);
        }
        if !new_speed || matches!(rules, Some(SpeedStartsEarly | SpeedCountsDownEarly)) {
            self.tick_speed(&mut step);
        }
        step
    }

    #[inline(always)]
    fn advance(
        &mut self,
        maze: &Maze,
        direction: Direction,
        tile_at: impl Fn(Cell) -> Tile,
        is_used: impl Fn(usize) -> bool,
        rules: Rules,
        step: &mut Step,
    ) {
        use Misreading::*;
        let transposed = rules == Some(MovesTransposed);
        let target =
            maze.grid.step(self.cell, if transposed { direction.transposed() } else { direction });
        match tile_at(target) {
            Tile::Empty => {}
            Tile::Wall if rules == Some(WallsIgnored) && maze.grid.contains(target) => {}
            Tile::Wall => step.blocked = Some(Blocked::WallOrOutside),
            Tile::Piece(index) => {
                self.meet(maze.pieces()[index].1, index, is_used(index), rules, step)
            }
        }
        if step.blocked.is_none() {
            self.cell = target;
            step.reached_goal = target == maze.goal && !self.reached_goal;
            self.reached_goal |= step.reached_goal;
        }
    }

    #[inline(always)]
    fn meet(&mut self, piece: Piece, index: usize, used: bool, rules: Rules, step: &mut Step) {
        use Misreading::*;
        let is_door = matches!(piece, Piece::Door(_));
        let acts_again = matches!(rules, Some(ObjectsActAgain | ObjectsActAgainCountedOnce));
        if (used && (is_door || !acts_again)) || (is_door && rules == Some(DoorsAreFloor)) {
            return;
        }
        if let Some(lock) = piece.lock()
            && !(is_door && rules == Some(DoorsOpenFreely))
            && !self.spend_key(lock, rules)
        {
            match piece {
                Piece::Door(Material::Ordinary) => {
                    step.blocked = Some(Blocked::ClosedDoorWithoutKey)
                }
                Piece::Door(_) => step.blocked = Some(Blocked::ClosedDoorWithoutMatchingKey),
                _ => step.passed_chest = Some(index),
            }
            return;
        }
        step.used = Some(index);
        self.apply(piece, rules);
        if !used || rules == Some(ObjectsActAgain) {
            self.count(piece);
        }
    }

    #[inline(always)]
    fn spend_key(&mut self, lock: Material, rules: Rules) -> bool {
        let substitutes = match rules {
            Some(Misreading::MaterialsIgnored) => Material::VARIANTS,
            _ => &[],
        };
        let Some(&key) = [lock].iter().chain(substitutes).find(|&&key| self.holds(key)) else {
            return false;
        };
        if rules != Some(Misreading::KeysNotSpent) {
            self.keys[key as usize] -= 1;
        }
        true
    }

    pub(super) fn holds(&self, key: Material) -> bool {
        self.keys[key as usize] > 0
    }

    #[inline(always)]
    fn apply(&mut self, piece: Piece, rules: Rules) {
        match piece {
            Piece::Door(_) => {}
            Piece::Key(material) => self.keys[material as usize] += 1,
            Piece::Chest { treasure, count, .. } => {
                self.treasures[treasure as usize] += u64::from(count);
            }
            Piece::Trap { damage } => self.hurt(damage),
            Piece::Medicine { recovery } | Piece::Healing { recovery } => {
                self.health += u64::from(recovery);
                if rules != Some(Misreading::HealthAboveMaximum) {
                    self.health = self.health.min(self.max_health);
                }
            }
            Piece::Poison { damage, duration } => {
                (self.poison_damage, self.poison_remaining) = (damage, duration);
            }
            Piece::Antidote => (self.poison_damage, self.poison_remaining) = (0, 0),
            Piece::Haste { duration } => {
                (self.speed, self.speed_remaining) = (Speed::Fast, duration)
            }
            Piece::Slow { duration } => {
                (self.speed, self.speed_remaining) = (Speed::Slow, duration)
            }
        }
    }

    #[inline(always)]
    fn count(&mut self, piece: Piece) {
        match piece {
            Piece::Key(_) => {}
            Piece::Door(_) => self.opened_doors += 1,
            Piece::Chest { .. } => self.opened_chests += 1,
            Piece::Trap { .. } => self.triggered_traps += 1,
            Piece::Medicine { .. } => self.used_medicines += 1,
            _ => self.used_potions += 1,
        }
    }

    fn hurt(&mut self, damage: u32) {
        self.health = self.health.saturating_sub(u64::from(damage));
    }

    #[inline(always)]
    fn tick_poison(&mut self, step: &mut Step) {
        if self.poison_remaining > 0 {
            step.poison_damage = self.poison_damage;
            self.hurt(self.poison_damage);
            self.poison_remaining -= 1;
            if self.poison_remaining == 0 {
                self.poison_damage = 0;
            }
        }
    }

    #[inline(always)]
    fn tick_speed(&mut self, step: &mut Step) {
        if self.speed_remaining > 0 {
            self.speed_remaining -= 1;
            if self.speed_remaining == 0 {
                self.speed = Speed::Normal;
                step.speed_expired = true;
            }
        }
    }
}

#[cfg(test)]
mod tests;
