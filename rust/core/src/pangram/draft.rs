//! The sentences that a table is built for.

use super::word::{Letters, Word, joined};

/// A pangram and the place of its gap.
#[derive(Debug, Clone)]
pub struct Filling {
    pub words: Vec<Word>,
    pub gap: usize,
}

impl Filling {
    pub fn answer(&self) -> Word {
        self.words[self.gap]
    }

    pub fn missing(&self) -> Letters {
        missing_without(&self.words, self.gap)
    }

    pub fn sentence(&self) -> String {
        joined(&self.words)
    }
}

/// The letters that no word holds, other than the one at `gap`.
pub fn missing_without(words: &[Word], gap: usize) -> Letters {
    Letters::ALL - words[..gap].iter().chain(&words[gap + 1..]).map(Word::letters).collect()
}

/// Sentences that could each be the one shown.
pub struct Draft {
    pub fillings: Vec<Filling>,
    /// Words of the answers' own class, which read best as further answers.
    pub peers: &'static [Word],
}
