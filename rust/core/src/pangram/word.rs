//! Words, phrases of one or two words, and sets of letters. All are small and `Copy`.

use std::fmt;
use std::num::NonZeroU8;
use std::ops::{BitOr, Sub};

use crate::{Error, Result};

/// The longest word. It makes a `Word` 32 bytes.
pub const MAX_LETTERS: usize = 27;

/// Bits are in this order, so that the lowest bit of a set is its hardest letter to place.
const RAREST_FIRST: &[u8; 26] = b"qjxzvwfkbghmpycdunotslraie";
const BIT_OF: [u32; 26] = {
    let mut bits = [0; 26];
    let mut rank = 0;
    while rank < 26 {
        bits[(RAREST_FIRST[rank] - b'a') as usize] = 1 << rank;
        rank += 1;
    }
    bits
};

/// A set of the letters a to z.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Letters(u32);

impl Letters {
    pub const ALL: Self = Self((1 << 26) - 1);
    pub const VOWELS: Self = Self::of(b"aeiou");

    /// The letters of `text`, which holds only a to z.
    pub const fn of(mut text: &[u8]) -> Self {
        let mut bits = 0;
        while let [letter, rest @ ..] = text {
            bits |= BIT_OF[(*letter - b'a') as usize];
            text = rest;
        }
        Self(bits)
    }

    pub fn of_rank(rank: usize) -> Self {
        Self(1 << rank)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn covers(self, other: Self) -> bool {
        (other - self).is_empty()
    }

    /// Each letter's rank by rarity, from the rarest.
    pub fn ranks(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || self.take_rarest())
    }

    /// Removes the rarest letter, and gives its rank.
    pub fn take_rarest(&mut self) -> Option<usize> {
        let rank = (self.0 != 0).then(|| self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(rank)
    }

    pub fn count_shared(self, other: Self) -> u32 {
        (self.0 & other.0).count_ones()
    }

    pub fn alphabetical(self) -> impl Iterator<Item = u8> {
        (b'a'..=b'z').filter(move |&letter| self.covers(Self::of(&[letter])))
    }
}

impl BitOr for Letters {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Sub for Letters {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl FromIterator<Letters> for Letters {
    fn from_iter<I: IntoIterator<Item = Letters>>(sets: I) -> Self {
        sets.into_iter().fold(Self::default(), BitOr::bitor)
    }
}

/// One to `MAX_LETTERS` of the letters a to z.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Word {
    letters: Letters,
    len: NonZeroU8,
    bytes: [u8; MAX_LETTERS],
}

impl Word {
    pub fn new(text: &[u8]) -> Option<Self> {
        let mut bytes = [0; MAX_LETTERS];
        bytes.get_mut(..text.len())?.copy_from_slice(text);
        let len = NonZeroU8::new(text.len() as u8)?;
        let is_plain = text.iter().all(u8::is_ascii_lowercase);
        is_plain.then(|| Self { letters: Letters::of(text), len, bytes })
    }

    pub fn parse(text: &str) -> Result<Self> {
        Self::new(text.as_bytes()).ok_or_else(|| {
            let start: String = text.chars().take(2 * MAX_LETTERS).collect();
            Error::Invalid(format!("{start:?} is not a word of 1 to {MAX_LETTERS} letters a to z"))
        })
    }

    pub(super) fn letters(&self) -> Letters {
        self.letters
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..usize::from(self.len.get())]
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(self.bytes()).unwrap_or_default()
    }

    /// FNV-1a, which is the same on every platform.
    pub(super) fn fingerprint(&self) -> u64 {
        let mix = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3);
        self.bytes().iter().fold(0xCBF2_9CE4_8422_2325, mix)
    }
}

/// One side of a row of the table.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Phrase {
    pub first: Word,
    pub second: Option<Word>,
}

impl Phrase {
    pub(super) fn single(first: Word) -> Self {
        Self { first, second: None }
    }

    pub(super) fn pair(first: Word, second: Word) -> Self {
        Self { first, second: Some(second) }
    }

    pub fn words(&self) -> impl Iterator<Item = &Word> {
        std::iter::once(&self.first).chain(&self.second)
    }

    pub(super) fn has(&self, word: &Word) -> bool {
        self.words().any(|own| own == word)
    }

    pub(super) fn letters(&self) -> Letters {
        self.words().map(Word::letters).collect()
    }

    pub(super) fn write(&self, text: &mut Vec<u8>) {
        text.extend_from_slice(self.first.bytes());
        if let Some(second) = &self.second {
            text.push(b' ');
            text.extend_from_slice(second.bytes());
        }
    }
}

impl fmt::Display for Phrase {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.first.as_str())?;
        self.second.map_or(Ok(()), |second| write!(formatter, " {}", second.as_str()))
    }
}

/// The words with a space between each two.
pub fn joined<'a>(words: impl IntoIterator<Item = &'a Word>) -> String {
    let mut text = Vec::with_capacity(128);
    for word in words {
        if !text.is_empty() {
            text.push(b' ');
        }
        text.extend_from_slice(word.bytes());
    }
    String::from_utf8(text).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_letter_has_its_own_bit() {
        assert_eq!(Letters::of(b"abcdefghijklmnopqrstuvwxyz"), Letters::ALL);
        assert_eq!(Letters::of(b"zebra").alphabetical().collect::<Vec<_>>(), b"aberz");
    }

    #[test]
    fn only_short_lower_case_words_are_words() {
        for text in ["", "Fox", "café", "ice cream", "it's", &"a".repeat(MAX_LETTERS + 1)] {
            assert!(Word::parse(text).is_err(), "{text}");
        }
        assert_eq!(Word::parse(&"a".repeat(MAX_LETTERS)).unwrap().bytes().len(), MAX_LETTERS);
    }
}
