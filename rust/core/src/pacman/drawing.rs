//! A board as someone typed it, before anything is asked of its symbols.

use std::collections::BTreeMap;

use super::MAX_SIDE;
use crate::Error;

/// Rows of characters, without the blank margins round them.
pub struct Drawing {
    pub rows: Vec<Vec<char>>,
    /// The length of the longest row.
    pub width: usize,
    lines_above: usize,
    indent: usize,
}

/// Why a text is no drawing.
pub enum Unreadable {
    Blank,
    Rows(usize),
    Columns(usize),
}

impl From<Unreadable> for Error {
    fn from(why: Unreadable) -> Self {
        let too_large = |count, unit| format!("has {count} {unit}, and the limit is {MAX_SIDE}");
        let what = match why {
            Unreadable::Blank => "is empty".into(),
            Unreadable::Rows(count) => too_large(count, "rows"),
            Unreadable::Columns(count) => too_large(count, "columns"),
        };
        Self::Invalid(format!("the board {what}"))
    }
}

impl Drawing {
    /// Refuses only a text that is blank or larger than any board.
    pub fn read(text: &str) -> Result<Self, Unreadable> {
        let text = text.trim_start_matches('\u{feff}');
        let lines_above = text.lines().take_while(|line| line.trim().is_empty()).count();
        let height = text.trim_end().lines().count().saturating_sub(lines_above);
        if height == 0 {
            return Err(Unreadable::Blank);
        }
        if height > MAX_SIDE {
            return Err(Unreadable::Rows(height));
        }
        let lines: Vec<&str> = text.lines().skip(lines_above).take(height).collect();
        let filled = || lines.iter().filter(|line| !line.trim().is_empty());
        let indent_of = |line: &&str| line.chars().take_while(|c| c.is_whitespace()).count();
        let indent = filled().map(indent_of).min().unwrap_or(0);
        let end = filled().map(|line| line.trim_end().chars().count()).max().unwrap_or(indent);
        let width = end - indent;
        if width > MAX_SIDE {
            return Err(Unreadable::Columns(width));
        }
        let rows = lines.iter().map(|line| line.chars().take(end).skip(indent).collect()).collect();
        Ok(Self { rows, width, lines_above, indent })
    }

    /// Every character with its row and column, counted from 0.
    pub fn symbols(&self) -> impl Iterator<Item = (usize, usize, char)> {
        self.rows.iter().enumerate().flat_map(|(row, symbols)| {
            symbols.iter().enumerate().map(move |(col, &symbol)| (row, col, symbol))
        })
    }

    /// Where a cell stands in the text, as an editor counts.
    pub fn place(&self, row: usize, col: usize) -> String {
        format!("line {}, column {}", self.lines_above + row + 1, self.indent + col + 1)
    }

    /// The first row that is not as long as most are, with its length and theirs.
    pub fn ragged_row(&self) -> Option<(usize, usize, usize)> {
        if self.rows.iter().all(|row| row.len() == self.width) {
            return None;
        }
        let filled = |row: &[char]| row.iter().rposition(|c| !c.is_whitespace()).map(|at| at + 1);
        let mut votes = BTreeMap::new();
        for (place, length) in self.rows.iter().filter_map(|row| filled(row)).enumerate() {
            // A tie goes to the length that came first.
            votes.entry(length).or_insert((0, MAX_SIDE - place)).0 += 1;
        }
        let (&usual, _) = votes.iter().max_by_key(|&(_, vote)| vote)?;
        self.rows.iter().enumerate().find_map(|(place, row)| {
            let length = filled(row).unwrap_or(0).max(row.len().min(usual));
            (length != usual).then_some((place, length, usual))
        })
    }
}
