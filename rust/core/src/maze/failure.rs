//! Why one attempt at a classic trial was given up.

use crate::Error;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Failure {
    NoDeadEnd,
    NoJunction,
    TooShort,
    NoDoorSite,
    NoFreeCell,
    KeyBehindDoor,
    GoalMissed,
    NoLeaving,
    NoFatalHealth,
    EarlyEnd,
    TourIncomplete,
}

impl Failure {
    /// The condition, and what to change.
    pub fn advice(self) -> &'static str {
        match self {
            Self::NoDeadEnd => "the maze has no dead end; lower braid or enlarge the maze",
            Self::NoJunction => "the maze has no junction; enlarge the maze",
            Self::TooShort => {
                "the goal is too near the entry; lower min_distance or braid, or enlarge the maze"
            }
            Self::NoDoorSite => {
                "the main route has too few places for doors with no way round; \
                 use fewer doors, lower braid or enlarge the maze"
            }
            Self::NoFreeCell => "no free cell is left; use fewer objects or enlarge the maze",
            Self::KeyBehindDoor => {
                "a key does not fit before its door; use fewer doors or enlarge the maze"
            }
            Self::GoalMissed => {
                "the explorer does not end alive on the goal; \
                 use fewer chests or poison potions, or enlarge the maze"
            }
            Self::NoLeaving => {
                "the explorer does not heal, open a chest, reach the goal and leave it; \
                 lower the damages or enlarge the maze"
            }
            Self::NoFatalHealth => {
                "no health up to 200 makes the first trap fatal; use fewer traps or less damage"
            }
            Self::EarlyEnd => "fewer than 5 moves follow the death; enlarge the maze",
            Self::TourIncomplete => {
                "the explorer dies on the tour or leaves something unused; \
                 lower the damages, the poison's duration or the counts"
            }
        }
    }
}

/// An attempt ends either in a failure, which another seed may avoid, or in an error.
pub(super) enum Setback {
    Failed(Failure),
    Fatal(Error),
}

impl From<Failure> for Setback {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

pub(super) type Attempt<T> = Result<T, Setback>;

pub(super) fn require(condition: bool, otherwise: Failure) -> Attempt<()> {
    if condition { Ok(()) } else { Err(otherwise.into()) }
}
