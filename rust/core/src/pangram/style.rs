//! How one puzzle looks, and its table as text. The table holds no word of any instruction.

use std::io::Write;

use super::features::{Feature, Features};
use super::layout::{Entry, Layout};
use super::table::{ROW_WORK, Row};
use crate::interrupt::Interrupt;
use crate::random::Random;
use crate::{Error, Result};

/// None is an arrow, which would hint at a direction, and none is a quote or a separator.
const OPERATORS: [&str; 12] = ["=", "~", "@", "#", "%", "&", "^", "+", "::", "<>", "==", "$"];
const QUOTES: &[u8] = b"\"'`";
const SEPARATORS: [&str; 6] = [" ", "", "  ", ", ", " | ", "; "];
const ENDINGS: [&str; 4] = ["", ";", ",", " ;"];
const MODULI: [usize; 4] = [5, 7, 11, 13];

/// Every choice is drawn at every level, whether or not a bit makes use of it.
#[derive(Debug, Clone)]
pub struct Style {
    pub operator: &'static str,
    /// How many of a row's two entries stand before the operator.
    pub operator_place: usize,
    /// Whether the plain entry is first: in every row, or in those whose sum is even.
    pub plain_first: bool,
    /// The sum for row n is (factor × n + offset) mod modulus.
    pub factor: usize,
    pub offset: usize,
    pub modulus: usize,
    /// How far the sentence's letters are rotated. `None` writes them in binary.
    pub rotation: Option<usize>,
    /// How far the whole prompt is shifted.
    pub shift: usize,
    /// The numbers 0 to 31, shuffled: the wording orders its parts, and picks variants, by them.
    pub ranks: [u8; 32],
}

impl Style {
    pub(super) fn draw(random: &mut Random) -> Self {
        let modulus = MODULI[random.below(MODULI.len())];
        let mut style = Self {
            operator: OPERATORS[random.below(OPERATORS.len())],
            operator_place: random.below(3),
            plain_first: random.chance(0.5),
            factor: random.between(2, modulus - 1),
            offset: random.between(1, modulus - 1),
            modulus,
            rotation: random.chance(0.5).then(|| random.between(1, 25)),
            shift: random.between(1, 25),
            ranks: std::array::from_fn(|rank| rank as u8),
        };
        random.shuffle(&mut style.ranks);
        style
    }

    /// One line a row, with a blank one between blocks. Numbers run on from block to block.
    pub(super) fn table_text(
        &self,
        rows: &[Row],
        layout: &Layout,
        features: Features,
        random: &mut Random,
        interrupt: &Interrupt,
    ) -> Result<String> {
        let Self { factor, offset, modulus, .. } = *self;
        let mut text = Vec::with_capacity(32 * rows.len());
        let (mut number, mut block) = (0, 0);
        layout.try_each_line(rows, |line| {
            number += 1;
            if std::mem::replace(&mut block, line.block) != line.block {
                text.push(b'\n');
            }
            let mut plain_first = self.plain_first;
            if features.has(Feature::RowSum) {
                plain_first ^= (factor * number + offset) % modulus % 2 == 1;
                let _infallible = write!(text, "{number}. ");
            }
            let (mut quote, mut separator, mut ending) = (b'"', " ", "");
            if features.has(Feature::UntidyRows) {
                quote = QUOTES[random.below(QUOTES.len())];
                separator = SEPARATORS[random.below(SEPARATORS.len())];
                ending = ENDINGS[random.below(ENDINGS.len())];
            }
            let mut parts = [Some(line.plain), Some(line.token), None];
            if !plain_first {
                parts.swap(0, 1);
            }
            parts[self.operator_place..].rotate_right(1);
            for (part, after) in parts.into_iter().zip([separator, separator, ending]) {
                if let Some(entry) = part {
                    text.push(quote);
                    match entry {
                        Entry::Words(phrase) => phrase.write(&mut text),
                        Entry::Punctuation(marks) => text.extend_from_slice(marks.as_bytes()),
                    }
                    text.push(quote);
                } else {
                    text.extend_from_slice(self.operator.as_bytes());
                }
                text.extend_from_slice(after.as_bytes());
            }
            text.push(b'\n');
            interrupt.check(ROW_WORK)
        })?;
        text.pop();
        String::from_utf8(text).map_err(|error| Error::Generation(error.to_string()))
    }
}
