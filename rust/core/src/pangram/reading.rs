//! Finds every way to cut a sentence of tokens into entries of the table.

use super::table::{ROW_WORK, Row};
use super::word::Phrase;
use crate::Result;
use crate::interrupt::Interrupt;

/// A row's entry, found at `start..end` of the text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Piece {
    pub start: usize,
    pub end: usize,
    pub row: usize,
}

/// The tokens on one side of the gap, as the prompt shows them.
pub struct Stretch {
    text: Vec<u8>,
    /// What follows each word: a space, or nothing.
    space: &'static [u8],
    /// How the text was put together.
    pub meant: Vec<Piece>,
}

impl Stretch {
    pub fn new(rows: &[Row], spelling: &[usize], spaced: bool) -> Self {
        let space: &[u8] = if spaced { b" " } else { b"" };
        let (mut text, mut meant) = (Vec::new(), Vec::new());
        for &row in spelling {
            let start = text.len();
            for word in rows[row].token.words() {
                text.extend_from_slice(word.bytes());
                text.extend_from_slice(space);
            }
            meant.push(Piece { start, end: text.len(), row });
        }
        Self { text, space, meant }
    }

    /// The pieces of all the ways to cut the whole text into `entries`, or `None` if there is none.
    pub fn pieces(
        &self,
        entries: impl Iterator<Item = Phrase>,
        interrupt: &Interrupt,
    ) -> Result<Option<Vec<Piece>>> {
        let mut pieces = self.occurrences(entries, interrupt)?;
        pieces.sort_by_key(|piece| piece.start);
        let length = self.text.len();
        let (mut reached, mut finishes) = (vec![false; length + 1], vec![false; length + 1]);
        (reached[0], finishes[length]) = (true, true);
        for piece in &pieces {
            reached[piece.end] |= reached[piece.start];
        }
        for piece in pieces.iter().rev() {
            finishes[piece.start] |= finishes[piece.end];
        }
        pieces.retain(|piece| reached[piece.start] && finishes[piece.end]);
        Ok(reached[length].then_some(pieces))
    }

    fn occurrences(
        &self,
        entries: impl Iterator<Item = Phrase>,
        interrupt: &Interrupt,
    ) -> Result<Vec<Piece>> {
        // For each letter, a chain through the places where a word could start with it.
        let mut last_start = [None; 26];
        let mut earlier_start = vec![None; self.text.len()];
        for (place, letter) in self.text.iter().enumerate() {
            if *letter != b' ' && (place == 0 || self.text[..place].ends_with(self.space)) {
                earlier_start[place] = last_start[usize::from(letter - b'a')].replace(place);
            }
        }
        let mut pieces = Vec::new();
        for (row, entry) in entries.enumerate() {
            interrupt.check(ROW_WORK)?;
            let last = last_start[usize::from(entry.first.bytes()[0] - b'a')];
            for start in std::iter::successors(last, |&start| earlier_start[start]) {
                pieces.extend(self.end_of(&entry, start).map(|end| Piece { start, end, row }));
            }
        }
        Ok(pieces)
    }

    fn end_of(&self, entry: &Phrase, start: usize) -> Option<usize> {
        let rest = entry.words().try_fold(&self.text[start..], |rest, word| {
            rest.strip_prefix(word.bytes())?.strip_prefix(self.space)
        })?;
        Some(self.text.len() - rest.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pangram::Word;

    fn rows_used(tokens: &[&str], spelling: &[usize], spaced: bool) -> Vec<usize> {
        let phrases = tokens.iter().map(|text| Phrase::single(Word::parse(text).unwrap()));
        let rows: Vec<_> = phrases.map(|token| Row { plain: token, token }).collect();
        let tokens = rows.iter().map(|row| row.token);
        let pieces = Stretch::new(&rows, spelling, spaced).pieces(tokens, &Interrupt::never());
        pieces.unwrap().unwrap().iter().map(|piece| piece.row).collect()
    }

    #[test]
    fn a_second_way_shows_only_without_spaces() {
        let tokens = ["car", "pet", "carpet", "carp"];
        assert_eq!(rows_used(&tokens, &[0, 1], true), [0, 1]);
        assert_eq!(rows_used(&tokens, &[0, 1], false), [0, 2, 1]);
    }
}
