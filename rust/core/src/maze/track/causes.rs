//! Finds each single slip or misread rule that reproduces a wrong reply.

use std::ops::Range;

use super::{Track, Walker};
use crate::grid::{Cell, Direction};
use crate::maze::explorer::Blocked;
use crate::maze::layout::Tile;
use crate::maze::misreading::Misreading;

/// Trying every slip takes time that grows with the square of the leg's length.
const LONGEST_SEARCHED_LEG: usize = 2_500;
/// Moves simulated in the search for slips: a few tenths of a second.
const BUDGET: usize = 40_000_000;
/// Lifts health so far that it never meets the bound at 0.
const LIFT: u64 = 1 << 40;

/// What a reply says of one leg. What it leaves out fits any state.
#[derive(Debug, Clone, Copy, Default)]
pub struct Claim {
    /// The row and column, counted from 0.
    pub cell: Option<(usize, usize)>,
    pub counts: [Option<i64>; 6],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cause {
    pub kind: &'static str,
    /// The move of a slip, counted from 1. A misread rule has none.
    pub at: Option<usize>,
}

#[derive(Debug, Default)]
pub struct Causes {
    /// Misread rules, and then slips in the order of the walk.
    pub found: Vec<Cause>,
    /// The search for slips was given up, so none is listed.
    pub too_long: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Misread {
    /// As the classic rules can be misread too.
    Rule(Misreading),
    ObjectsActOnce {
        counted_again: bool,
    },
    StopsAtZeroHealth {
        counted_as_blocked: bool,
    },
    HealthBelowZero,
    CountsRestart,
    LegsRestart,
    LockedDoorsCounted,
    LockedChestsNotCounted,
    KindIgnored {
        symbol: u8,
        counted: bool,
    },
    KindBlocks {
        symbol: u8,
    },
}

impl Misread {
    fn all(track: &Track) -> Vec<Self> {
        use Misreading::*;
        let shared = [
            WallsIgnored,
            DoorsAreFloor,
            DoorsOpenFreely,
            KeysNotSpent,
            PoisonStartsEarly,
            SpeedStartsEarly,
            SpeedCountsDownEarly,
            BlockedMovesTakeNoTime,
            BlockedMovesSkipped,
            HealthAboveMaximum,
            MovesTransposed,
        ];
        let mut all = shared.map(Self::Rule).to_vec();
        all.extend([Self::CountsRestart, Self::LegsRestart]);
        if track.rules.objects().is_empty() {
            return all;
        }
        all.extend([Self::HealthBelowZero, Self::LockedDoorsCounted, Self::LockedChestsNotCounted]);
        all.extend([b'D', b'C'].map(|symbol| Self::KindBlocks { symbol }));
        for counted in [false, true] {
            all.push(Self::ObjectsActOnce { counted_again: counted });
            all.push(Self::StopsAtZeroHealth { counted_as_blocked: counted });
            let symbols = track.rules.objects().iter().map(|&(symbol, _)| symbol);
            let others = symbols.filter(|&symbol| symbol != b'D');
            all.extend(others.map(|symbol| Self::KindIgnored { symbol, counted }));
        }
        all
    }

    fn name(self) -> &'static str {
        match self {
            Self::Rule(misreading) => misreading.name(),
            Self::ObjectsActOnce { .. } => "objects-act-once",
            Self::StopsAtZeroHealth { .. } => "stops-at-zero-health",
            Self::HealthBelowZero => "health-below-zero",
            Self::CountsRestart => "counts-restart",
            Self::LegsRestart => "legs-restart",
            Self::LockedDoorsCounted | Self::LockedChestsNotCounted => "objects-miscounted",
            Self::KindIgnored { .. } => "object-kind-ignored",
            Self::KindBlocks { .. } => "locks-always-block",
        }
    }

    /// Makes one move under this misreading. `used` marks the pieces that have acted.
    fn go(self, track: &Track, walker: &mut Walker, direction: Direction, used: &mut [bool]) {
        let maze = &track.maze;
        let target = maze.grid.step(walker.state.cell, direction);
        let meets = |symbol: u8| track.symbols[target.index()] == symbol;
        let is_used = matches!(maze.tile(target), Tile::Piece(piece) if used[piece]);
        let sight = match self {
            Self::Rule(rule) => {
                walker.go_seeing(maze, direction, |cell| maze.tile(cell), Some(rule));
                return;
            }
            Self::StopsAtZeroHealth { counted_as_blocked } if walker.state.health == 0 => {
                walker.state.blocked_moves += u32::from(counted_as_blocked);
                return;
            }
            Self::ObjectsActOnce { counted_again } if is_used => Sight::floor(counted_again),
            Self::KindIgnored { symbol, counted } if meets(symbol) => Sight::floor(counted),
            Self::KindBlocks { symbol: b'D' } if meets(b'D') => Sight::Wall,
            Self::KindBlocks { symbol } if meets(symbol) && walker.state.keys[0] == 0 => {
                Sight::Wall
            }
            _ => {
                let step = walker.go(maze, direction);
                if let Some(piece) = step.used {
                    used[piece] = true;
                }
                let is_locked_out = step.blocked == Some(Blocked::ClosedDoorWithoutKey);
                walker.objects += u32::from(self == Self::LockedDoorsCounted && is_locked_out);
                let is_passed = step.passed_chest.is_some();
                walker.objects -= u32::from(self == Self::LockedChestsNotCounted && is_passed);
                return;
            }
        };
        sight.go(track, walker, direction);
    }

    fn fits(self, track: &Track, claims: &[Claim]) -> bool {
        let lift = if self == Self::HealthBelowZero { LIFT } else { 0 };
        let (mut walker, mut used) = (track.start(), vec![false; track.maze.pieces().len()]);
        walker.state.health += lift;
        walker.state.max_health += lift;
        claims.iter().enumerate().all(|(leg, claim)| {
            match self {
                Self::LegsRestart => walker = track.start(),
                Self::CountsRestart => (walker.state.blocked_moves, walker.objects) = (0, 0),
                _ => {}
            }
            for &direction in &track.moves[track.leg(leg)] {
                self.go(track, &mut walker, direction, &mut used);
            }
            let mut lifted = *claim;
            lifted.counts[1] = claim.counts[1].map(|health| health.saturating_add_unsigned(lift));
            lifted.fits(track, &walker)
        })
    }
}

/// What the cell ahead is wrongly taken for.
#[derive(Debug, Clone, Copy)]
enum Sight {
    Wall,
    Floor,
    /// An object that is counted, and whose effect is forgotten.
    Inert,
}

impl Sight {
    fn floor(counted: bool) -> Self {
        if counted { Self::Inert } else { Self::Floor }
    }

    /// Each way to misread a cell, and the name of that slip.
    fn of(track: &Track, cell: Cell) -> &'static [(Self, &'static str)] {
        const IMAGINED: (Sight, &str) = (Sight::Wall, "wall-imagined");
        match track.maze.tile(cell) {
            Tile::Wall if !track.grid().contains(cell) => &[],
            Tile::Wall => &[(Self::Floor, "wall-missed")],
            Tile::Empty => &[IMAGINED],
            Tile::Piece(_) => {
                &[IMAGINED, (Self::Floor, "object-ignored"), (Self::Inert, "object-ignored")]
            }
        }
    }

    fn go(self, track: &Track, walker: &mut Walker, direction: Direction) {
        let tile = if matches!(self, Self::Wall) { Tile::Wall } else { Tile::Empty };
        walker.go_seeing(&track.maze, direction, |_| tile, None);
        walker.objects += u32::from(matches!(self, Self::Inert));
    }
}

impl Claim {
    fn fits(&self, track: &Track, walker: &Walker) -> bool {
        let agrees = |(said, count): (&Option<i64>, u64)| said.is_none_or(|it| it == count as i64);
        self.counts.iter().zip(walker.counts()).all(agrees)
            && self.cell.is_none_or(|cell| cell == track.grid().position(walker.state.cell))
    }
}

/// All of a state that the rest of a walk depends on.
type Outlook = (Cell, [u64; 6], [u32; 3]);

struct SlipSearch<'a> {
    track: &'a Track,
    claims: &'a [Claim],
    first_wrong: usize,
    spent: usize,
    /// Whether the later legs fit, from each state seen at the end of the first wrong one.
    verdicts: Vec<(Outlook, bool)>,
}

impl SlipSearch<'_> {
    /// Follows the walk from the move at `index` to the end of `legs`, while the claims fit.
    fn follow(
        &mut self,
        walker: &mut Walker,
        mut index: usize,
        legs: Range<usize>,
        go: impl Fn(&mut Walker, Direction),
    ) -> bool {
        legs.into_iter().all(|leg| {
            let end = self.track.leg(leg).end;
            self.spent += end - index;
            self.track.moves[index..end].iter().for_each(|&direction| go(walker, direction));
            index = end;
            self.spent <= BUDGET && self.claims[leg].fits(self.track, walker)
        })
    }

    /// Whether the reply follows from `walker`, the state after a slip at `index`, in `leg`.
    fn fits_after(&mut self, mut walker: Walker, index: usize, leg: usize) -> bool {
        let (track, next) = (self.track, self.first_wrong + 1);
        let go = |walker: &mut Walker, direction| _ = walker.go(&track.maze, direction);
        if !self.follow(&mut walker, index + 1, leg..next, go) {
            return false;
        }
        let state = &walker.state;
        let timers = [state.poison_remaining, state.speed_remaining, state.speed as u32];
        let outlook = (state.cell, walker.counts(), timers);
        if let Some(&(_, verdict)) = self.verdicts.iter().find(|(seen, _)| *seen == outlook) {
            return verdict;
        }
        let verdict = self.follow(&mut walker, track.leg(next).start, next..self.claims.len(), go);
        self.verdicts.push((outlook, verdict));
        verdict
    }

    /// The slips at one move that fit. On a `first_sight` a cell may be misread for good.
    fn slips_at(
        &mut self,
        before: Walker,
        index: usize,
        leg: usize,
        first_sight: bool,
    ) -> Vec<&'static str> {
        let (track, direction) = (self.track, self.track.moves[index]);
        let after = |moves: &[Direction]| {
            let mut walker = before;
            moves.iter().for_each(|&way| _ = walker.go(&track.maze, way));
            walker
        };
        let mut tried = vec![("move-skipped", before), ("move-doubled", after(&[direction; 2]))];
        let turns = Direction::ALL.into_iter().filter(|&way| way != direction);
        tried.extend(turns.map(|way| ("move-turned", after(&[way]))));

        let (target, mut kinds) = (track.grid().step(before.state.cell, direction), Vec::new());
        for &(sight, kind) in Sight::of(track, target) {
            let misread = |walker: &mut Walker, way| {
                if track.grid().step(walker.state.cell, way) == target {
                    sight.go(track, walker, way);
                } else {
                    walker.go(&track.maze, way);
                }
            };
            let (mut once, mut always) = (before, before);
            misread(&mut once, direction);
            tried.push((kind, once));
            if first_sight && self.follow(&mut always, index, leg..self.claims.len(), misread) {
                kinds.push(kind);
            }
        }
        for (kind, walker) in tried {
            if !kinds.contains(&kind) && self.fits_after(walker, index, leg) {
                kinds.push(kind);
            }
        }
        kinds
    }

    /// None if the search was given up.
    fn run(&mut self) -> Option<Vec<Cause>> {
        let (track, wrong) = (self.track, self.track.leg(self.first_wrong));
        if wrong.len() > LONGEST_SEARCHED_LEG {
            return None;
        }
        // A right leg can hide a slip only in a potion's count of moves, until that runs out.
        let hidden = track.numbers.poison_moves.max(track.numbers.speed_moves);
        let first = wrong.start.saturating_sub(hidden as usize);
        let (mut walker, mut seen, mut found) = (track.start(), track.grid().table(false), vec![]);
        for leg in 0..=self.first_wrong {
            for index in track.leg(leg) {
                let target = track.grid().step(walker.state.cell, track.moves[index]);
                let first_sight = !std::mem::replace(&mut seen[target.index()], true);
                // A cell that is misread for good may show it only at a later visit.
                if index >= first || first_sight {
                    let kinds = self.slips_at(walker, index, leg, first_sight);
                    found.extend(kinds.into_iter().map(|kind| Cause { kind, at: Some(index + 1) }));
                }
                if self.spent > BUDGET {
                    return None;
                }
                walker.go(&track.maze, track.moves[index]);
            }
        }
        Some(found)
    }
}

impl Track {
    /// What would give every one of `claims`, which are for the first legs in order.
    pub fn causes(&self, claims: &[Claim]) -> Causes {
        let claims = &claims[..claims.len().min(self.legs)];
        let is_wrong = |(claim, walker): (&Claim, Walker)| !claim.fits(self, &walker);
        let Some(first_wrong) = claims.iter().zip(self.states()).position(is_wrong) else {
            return Causes::default();
        };
        if let Some(warps) = &self.warps {
            return Causes { found: warps.causes(self, claims, first_wrong), too_long: false };
        }
        let rules = Misread::all(self).into_iter().filter(|misread| misread.fits(self, claims));
        let mut found: Vec<_> = rules.map(|rule| Cause { kind: rule.name(), at: None }).collect();
        let slips =
            SlipSearch { track: self, claims, first_wrong, spent: 0, verdicts: vec![] }.run();
        let too_long = slips.is_none();
        found.extend(slips.unwrap_or_default());
        Causes { found, too_long }
    }
}
