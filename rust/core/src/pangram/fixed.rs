//! Pangrams that are given whole: the traditional ones, and the user's own.

use std::sync::LazyLock;

use super::data_lines;
use super::draft::{Draft, Filling, missing_without};
use super::word::{Letters, Word};
use crate::random::Random;
use crate::{Error, Result};

const MAX_WORDS: usize = 100;

pub static CLASSIC: LazyLock<Vec<Pangram>> = LazyLock::new(|| {
    data_lines(include_str!("classic.txt")).filter_map(|line| Pangram::parse(line).ok()).collect()
});

/// A sentence with all 26 letters, and at least one word that it cannot do without.
#[derive(Debug, Clone)]
pub struct Pangram {
    words: Vec<Word>,
    gaps: Vec<usize>,
}

impl Pangram {
    /// Reads words of a to z between spaces.
    pub fn parse(text: &str) -> Result<Self> {
        let words = text.split_whitespace().take(MAX_WORDS + 1).map(Word::parse);
        let words = words.collect::<Result<Vec<_>>>()?;
        let refuse = |reason: String| Err(Error::Invalid(reason));
        if words.len() > MAX_WORDS {
            return refuse(format!("it has more than {MAX_WORDS} words"));
        }
        let lacking = Letters::ALL - words.iter().map(Word::letters).collect();
        if !lacking.is_empty() {
            let letters: Vec<_> = lacking.alphabetical().map(|b| char::from(b).into()).collect();
            return refuse(format!("it lacks {}", <[String]>::join(&letters, ", ")));
        }
        if words.len() == 1 {
            return refuse("it has only one word".into());
        }
        let gaps = (0..words.len()).filter(|&gap| !missing_without(&words, gap).is_empty());
        let gaps: Vec<_> = gaps.collect();
        if gaps.is_empty() {
            return refuse("no word can be the gap: each letter is in two words or more".into());
        }
        Ok(Self { words, gaps })
    }
}

pub fn draw(pangrams: &[Pangram], random: &mut Random) -> Result<Draft> {
    let filling = random.choose(pangrams).and_then(|pangram| {
        Some(Filling { words: pangram.words.clone(), gap: *random.choose(&pangram.gaps)? })
    });
    let filling = filling.ok_or_else(|| Error::Invalid("there is no pangram to draw".into()))?;
    Ok(Draft { fillings: vec![filling], peers: &[] })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_classic_line_is_a_pangram() {
        assert_eq!(CLASSIC.len(), data_lines(include_str!("classic.txt")).count());
        assert!(CLASSIC.len() >= 9);
    }

    #[test]
    fn a_repeated_word_is_never_the_gap() {
        assert_eq!(CLASSIC[0].gaps, [1, 2, 3, 4, 5, 7, 8]);
    }
}
