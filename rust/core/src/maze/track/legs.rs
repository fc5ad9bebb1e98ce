//! Where the legs of a walk end.

use std::sync::LazyLock;

const LONGEST_GROWING_LEG: usize = 100;
/// A growing leg adds one move in this many to the walk so far.
const GROWTH: usize = 8;

/// The moves made before each growing leg, up to the first that has the full length.
static GROWING_STARTS: LazyLock<Vec<usize>> = LazyLock::new(|| {
    let next = |&done: &usize| {
        let length = done / GROWTH + 1;
        (length < LONGEST_GROWING_LEG).then_some(done + length)
    };
    std::iter::successors(Some(0), next).collect()
});

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Schedule {
    /// This many legs, of nearly one length.
    Even(usize),
    /// Legs that do not depend on the walk's length, but that the last is cut short.
    Growing,
}

impl Schedule {
    pub fn legs(self, moves: usize) -> usize {
        match self {
            Self::Even(legs) => legs,
            Self::Growing => {
                let last = GROWING_STARTS.partition_point(|&start| start < moves).saturating_sub(1);
                last + (moves - GROWING_STARTS[last]).div_ceil(LONGEST_GROWING_LEG)
            }
        }
    }

    /// The moves made by the end of each leg.
    pub fn ends(self, moves: usize) -> impl Iterator<Item = usize> {
        (1..=self.legs(moves)).map(move |legs| self.end(legs, moves))
    }

    /// The moves that the first `legs` legs hold.
    pub(super) fn end(self, legs: usize, moves: usize) -> usize {
        match self {
            Self::Even(all) => (legs as u64 * moves as u64 / all as u64) as usize,
            Self::Growing => {
                let short = legs.min(GROWING_STARTS.len() - 1);
                moves.min(GROWING_STARTS[short] + (legs - short) * LONGEST_GROWING_LEG)
            }
        }
    }
}
