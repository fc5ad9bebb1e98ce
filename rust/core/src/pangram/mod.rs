//! The pangram lookup puzzle: a table of words and tokens, and a sentence in tokens with a gap.
//!
//! The table is built for several sentences at once, and only then is one of them picked, so
//! nothing in the table tells which answer is right.

mod draft;
mod features;
mod fixed;
mod layout;
mod lexicon;
mod puzzle;
mod reading;
mod search;
mod style;
mod supply;
mod table;
mod tokens;
mod word;

pub use fixed::Pangram;
pub use puzzle::{Generator, MAX_CANDIDATES, MAX_NUMBER, Puzzle, Settings, Source, random_words};
pub use style::Style;
pub use word::{MAX_LETTERS, Phrase, Word};

use crate::random::Random;

/// Each choice has its own random numbers, so a seed keeps its sentence under any level.
#[derive(Clone, Copy)]
enum Stream {
    Shape,
    Search,
    Target,
    Features,
    Style,
    Supply,
    Table,
    Tokens,
    Rows,
    Placement,
    Layout,
}

impl Stream {
    fn random(self, seed: u64) -> Random {
        self.attempt(seed, 0)
    }

    /// Retries that went on along one stream would let two seeds fall into step.
    fn attempt(self, seed: u64, attempt: u64) -> Random {
        Random::scrambled(seed, attempt << 8 | self as u64)
    }
}

/// The lines of one of the bundled text files that are neither blank nor comments.
fn data_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
}
