//! The bits of a level, and which of them act on one puzzle.

use crate::random::Random;

/// The bits that the core looks at. The others only change the wording.
#[derive(Debug, Clone, Copy)]
pub enum Feature {
    Decoys = 1,
    PairedTokens = 2,
    UnstatedDirection = 4,
    PairedWords = 8,
    PartialGap = 16,
    NoSpaces = 64,
    Shift = 256,
    UnstatedShift = 512,
    RowSum = 1024,
    UntidyRows = 2048,
    MoreAnswers = 4096,
    InstructionTokens = 8192,
    TwoSteps = 131_072,
    Placement = 262_144,
    SplitTable = 524_288,
    RedundantRows = 1_048_576,
}

const BITS: u32 = 21;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Features(pub u32);

impl Features {
    /// The bits of `level` that act: each with the chance `activation`, if its condition holds.
    pub fn acting(level: u32, activation: f64, random: &mut Random) -> Self {
        let drawn = (0..BITS).filter(|_| random.chance(activation));
        let mut features = Self(level & drawn.fold(0, |bits, bit| bits | 1 << bit));
        if !features.has(Feature::Shift) {
            features.0 &= !(Feature::UnstatedShift as u32);
        }
        if features.has(Feature::PairedTokens) != features.has(Feature::PairedWords) {
            features.0 &= !(Feature::InstructionTokens as u32);
        }
        if !features.has(Feature::PairedTokens) {
            features.0 &= !(Feature::Placement as u32);
        }
        features
    }

    pub fn has(self, feature: Feature) -> bool {
        self.0 & feature as u32 != 0
    }
}
