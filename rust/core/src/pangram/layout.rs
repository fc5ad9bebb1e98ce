//! The lines of the printed table: its rows, their redundant neighbours, and its blocks.

use super::features::{Feature, Features};
use super::table::Row;
use super::word::Phrase;
use crate::random::Random;

/// None is a quote, a separator, an operator or the gap.
const PUNCTUATION: [&str; 6] = ["?", "!", "...", "--", "?!", "!!"];
const BLOCKS: (usize, usize) = (2, 4);

#[derive(Clone, Copy)]
pub enum Entry<'a> {
    Words(&'a Phrase),
    Punctuation(&'static str),
}

pub struct Line<'a> {
    pub block: usize,
    pub plain: Entry<'a>,
    pub token: Entry<'a>,
}

/// A line beside a row that repeats one side of it.
#[derive(Clone, Copy)]
struct Neighbour {
    is_above: bool,
    repeats_plain: bool,
    punctuation: u8,
}

pub struct Layout {
    blocks: usize,
    /// One for each row, or none at all.
    neighbours: Vec<Option<Neighbour>>,
}

impl Layout {
    pub fn draw(rows: usize, features: Features, random: &mut Random) -> Self {
        let blocks = random.between(BLOCKS.0, BLOCKS.1).min(rows);
        let neighbour = |_| {
            random.chance(0.5).then(|| Neighbour {
                is_above: random.chance(0.5),
                repeats_plain: random.chance(0.5),
                punctuation: random.below(PUNCTUATION.len()) as u8,
            })
        };
        let offered = if features.has(Feature::RedundantRows) { rows } else { 0 };
        Self {
            blocks: if features.has(Feature::SplitTable) { blocks } else { 1 },
            neighbours: (0..offered).map(neighbour).collect(),
        }
    }

    /// Visits the lines from the top, until `visit` fails.
    pub fn try_each_line<'a, E>(
        &self,
        rows: &'a [Row],
        mut visit: impl FnMut(Line<'a>) -> Result<(), E>,
    ) -> Result<(), E> {
        for (place, row) in rows.iter().enumerate() {
            let block = place * self.blocks / rows.len();
            let (plain, token) = (Entry::Words(&row.plain), Entry::Words(&row.token));
            let own = Line { block, plain, token };
            let Some(&Some(neighbour)) = self.neighbours.get(place) else {
                visit(own)?;
                continue;
            };
            let marks = Entry::Punctuation(PUNCTUATION[usize::from(neighbour.punctuation)]);
            let (plain, token) =
                if neighbour.repeats_plain { (plain, marks) } else { (marks, token) };
            let other = Line { block, plain, token };
            let lines = if neighbour.is_above { [other, own] } else { [own, other] };
            lines.into_iter().try_for_each(&mut visit)?;
        }
        Ok(())
    }
}
