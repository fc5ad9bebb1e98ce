//! Infers the walls from the moves, by a beam search over which of them were bumps.

use super::Unmapped;
use crate::Result;
use crate::carve::rooms;
use crate::grid::Direction;
use crate::interrupt::Interrupt;
use crate::maze::explorer::{Start, State};
use crate::maze::walk::{Explorer, Walk};
use crate::maze::wander::path::{BUMP_AGAIN, MOST_FLOOR_PERCENT, turn_back_chance};
use crate::maze::wander::{AMPLE_HEALTH, TRY_SHUT_DOOR, shut_door};

const MOST_WIDTH: usize = 48;
/// The bytes that one search may copy. A longer walk gets a narrower beam.
const WORK: usize = 400_000_000;
const START_BUMPING: f64 = 0.1;
/// By a room's number of open sides, the chance of one such set of sides.
const SIDES: [f64; 5] = [0.0, 0.1, 0.8 / 3.0, 0.1 / 3.0, 0.002];
const LOOP: f64 = 0.01;
/// Keeps the search going when no theory explains a move.
const UNEXPLAINED: f64 = 1e-9;

#[derive(Clone, Copy, PartialEq)]
enum Known {
    Unknown,
    Wall,
    /// With the number of visits.
    Floor(u8),
}

/// One account of the moves so far.
#[derive(Clone)]
struct Theory {
    explorer: Explorer,
    cells: Vec<Known>,
    bumps: Vec<bool>,
    back: Option<Direction>,
    bumping: Option<Direction>,
    /// How many more cells the walk may discover.
    room: usize,
    log_chance: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Bump,
    Step,
    /// A step back, because every other side is a wall.
    DeadEnd,
    ShutDoor,
}

pub fn infer_walls(walk: &Walk, interrupt: &Interrupt) -> Result<State> {
    let unmapped = Unmapped::of(&walk.maze)?;
    let (length, grid) = (walk.moves.len(), &unmapped.open.grid);
    let width = (WORK / length.max(1) / (length + 2 * grid.area())).clamp(1, MOST_WIDTH);
    let mut cells = grid.table_of(Known::Wall, Known::Unknown);
    rooms(grid).chain(unmapped.listed()).for_each(|cell| cells[cell.index()] = Known::Floor(0));
    cells[walk.maze.entry.index()] = Known::Floor(1);
    // The moves after a death were planned as if there were none.
    let start = Start { health: AMPLE_HEALTH, max_health: AMPLE_HEALTH, ..walk.start };
    let (explorer, bumps) = (unmapped.explorer(&start), Vec::new());
    let tree_cells = 2 * rooms(grid).count() - 1;
    let room = (tree_cells * MOST_FLOOR_PERCENT / 100).saturating_sub(1);
    let mut beam =
        vec![Theory { explorer, cells, bumps, back: None, bumping: None, room, log_chance: 0.0 }];
    let turn_back = turn_back_chance(length);
    for &direction in &walk.moves {
        interrupt.check(16 * beam.len())?;
        let mut choices = Vec::new();
        for (index, theory) in beam.iter().enumerate() {
            let possible = theory
                .outcomes(&unmapped, direction, turn_back)
                .into_iter()
                .filter(|&(_, chance)| chance > 0.0);
            choices.extend(
                possible.map(|(outcome, chance)| (theory.log_chance + chance.ln(), index, outcome)),
            );
        }
        choices.sort_by(|left, right| right.0.total_cmp(&left.0));
        choices.truncate(width);
        beam = successors(beam, &choices);
        for (theory, &(log_chance, _, outcome)) in beam.iter_mut().zip(&choices) {
            theory.log_chance = log_chance;
            theory.accept(&unmapped, direction, outcome);
        }
    }
    Ok(unmapped.follow(walk, |index, _| beam[0].bumps[index]))
}

/// The theory of each choice. Only one that is chosen twice is copied.
fn successors(beam: Vec<Theory>, choices: &[(f64, usize, Outcome)]) -> Vec<Theory> {
    let mut uses = vec![0; beam.len()];
    choices.iter().for_each(|&(_, index, _)| uses[index] += 1);
    let mut beam: Vec<_> = beam.into_iter().map(Some).collect();
    let take = |&(_, index, _): &(f64, usize, Outcome)| {
        uses[index] -= 1;
        if uses[index] == 0 { beam[index].take() } else { beam[index].clone() }
    };
    choices.iter().filter_map(take).collect()
}

impl Theory {
    /// The chance of the move with each outcome, over all the ways that the unknown sides can be.
    fn outcomes(
        &self,
        unmapped: &Unmapped,
        direction: Direction,
        turn_back: f64,
    ) -> [(Outcome, f64); 3] {
        use Outcome::*;
        if shut_door(&unmapped.open, &self.explorer, direction).is_some() {
            return [(ShutDoor, TRY_SHUT_DOOR), (Bump, 0.0), (Step, 0.0)];
        }
        let (grid, cell) = (&unmapped.open.grid, self.explorer.state.cell);
        let sides = Direction::ALL.map(|way| self.cells[grid.step(cell, way).index()]);
        let closes_loop = Direction::ALL.map(|way| {
            let beyond = || self.cells[grid.step(grid.step(cell, way), way).index()];
            sides[way as usize] == Known::Unknown && beyond() != Known::Floor(0)
        });
        let (mut total, mut bump, mut step, mut dead_end) = (0.0, 0.0, 0.0, 0.0);
        for open in (1..16u8).map(|bits| [1, 2, 4, 8].map(|bit| bits & bit != 0)) {
            let agrees = |way: usize| {
                sides[way] == Known::Unknown || open[way] == (sides[way] != Known::Wall)
            };
            if !(0..4).all(agrees) {
                continue;
            }
            let count = open.iter().filter(|&&open| open).count();
            let loops = (0..4).filter(|&way| open[way] && closes_loop[way]).count();
            let prior = SIDES[count] * LOOP.powi(loops as i32);
            total += prior;
            if !open[direction as usize] {
                bump += prior * self.bump_chance(direction, open);
            } else if count == 1 {
                dead_end += prior * self.step_chance(direction, open, sides, turn_back);
            } else {
                step += prior * self.step_chance(direction, open, sides, turn_back);
            }
        }
        [(Bump, bump / total + UNEXPLAINED), (Step, step / total), (DeadEnd, dead_end / total)]
    }

    fn bump_chance(&self, direction: Direction, open: [bool; 4]) -> f64 {
        if let Some(last) = self.bumping {
            return if last == direction { BUMP_AGAIN } else { 0.0 };
        }
        // A wall straight ahead is drawn again.
        let share = 1.0 / open.iter().filter(|&&open| !open).count() as f64;
        let ahead = self.back.map(Direction::opposite).filter(|&way| !open[way as usize]);
        let first = if ahead == Some(direction) { 0.0 } else { share };
        START_BUMPING * (first + ahead.map_or(0.0, |_| share * share))
    }

    fn step_chance(
        &self,
        direction: Direction,
        open: [bool; 4],
        sides: [Known; 4],
        turn_back: f64,
    ) -> f64 {
        let visits = sides.map(|side| if let Known::Floor(visits) = side { visits } else { 0 });
        let chosen = |may_explore: bool| {
            let allowed =
                |way: &Direction| open[*way as usize] && (may_explore || visits[*way as usize] > 0);
            let rank = |way: Direction| (Some(way) == self.back, visits[way as usize]);
            let ranks = Direction::ALL.into_iter().filter(allowed).map(rank);
            if !allowed(&direction) || ranks.clone().min() != Some(rank(direction)) {
                return 0.0;
            }
            1.0 / ranks.filter(|&other| other == rank(direction)).count() as f64
        };
        let goes = 1.0 - if self.bumping.is_some() { BUMP_AGAIN } else { START_BUMPING };
        let turn_back = if self.room == 0 { 0.9 } else { turn_back };
        goes * ((1.0 - turn_back) * chosen(true) + turn_back * chosen(false))
    }

    fn accept(&mut self, unmapped: &Unmapped, direction: Direction, outcome: Outcome) {
        let (grid, cell) = (&unmapped.open.grid, self.explorer.state.cell);
        if outcome == Outcome::DeadEnd {
            for way in Direction::ALL.into_iter().filter(|&way| way != direction) {
                self.cells[grid.step(cell, way).index()] = Known::Wall;
            }
        }
        let target = &mut self.cells[grid.step(cell, direction).index()];
        match outcome {
            Outcome::ShutDoor => {}
            Outcome::Bump => {
                if *target == Known::Unknown {
                    *target = Known::Wall;
                }
                self.bumping = Some(direction);
            }
            Outcome::Step | Outcome::DeadEnd => {
                let visits = if let Known::Floor(visits) = *target { visits } else { 0 };
                self.room = self.room.saturating_sub(usize::from(visits == 0));
                *target = Known::Floor(visits.saturating_add(1));
                (self.back, self.bumping) = (Some(direction.opposite()), None);
            }
        }
        self.bumps.push(outcome == Outcome::Bump);
        unmapped.go(&mut self.explorer, direction, outcome == Outcome::Bump);
    }
}
