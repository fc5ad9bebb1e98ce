//! Joins many short phrases quickly.

use std::borrow::Cow;
use std::sync::LazyLock;

use crate::grid::{Cell, Grid, column_letters};

const BLOCK: usize = 32;

/// A piece of wording. Copying a block of fixed size, and then cutting off what is too much, is
/// several times as fast as copying a few bytes of unknown number.
#[derive(Debug, Clone)]
pub struct Phrase {
    block: [u8; BLOCK],
    whole: String,
}

impl From<String> for Phrase {
    fn from(whole: String) -> Self {
        let (mut block, length) = ([0; BLOCK], whole.len().min(BLOCK));
        block[..length].copy_from_slice(&whole.as_bytes()[..length]);
        Self { block, whole }
    }
}

/// The names of the first `count` columns.
pub(super) fn columns(count: usize) -> Cow<'static, [Phrase]> {
    fn names(count: usize) -> Vec<Phrase> {
        (0..count).map(|col| column_letters(col).into()).collect()
    }
    static COMMON: LazyLock<Vec<Phrase>> = LazyLock::new(|| names(128));
    COMMON.get(..count).map_or_else(|| Cow::Owned(names(count)), Cow::Borrowed)
}

/// Text under construction. Only whole phrases go in, so it is always UTF-8.
pub(super) struct Text(Vec<u8>);

impl Text {
    pub fn with_capacity(bytes: usize) -> Self {
        Self(Vec::with_capacity(bytes + BLOCK))
    }

    #[inline(always)]
    pub fn push(&mut self, phrase: &Phrase) {
        self.push_if(true, phrase);
    }

    /// Has no branch on `wanted`.
    #[inline(always)]
    pub fn push_if(&mut self, wanted: bool, phrase: &Phrase) {
        let end = self.0.len() + usize::from(wanted) * phrase.whole.len();
        self.0.extend_from_slice(&phrase.block);
        if let Some(rest) = phrase.whole.as_bytes().get(BLOCK..) {
            self.0.extend_from_slice(rest);
        }
        self.0.truncate(end);
    }

    pub fn push_str(&mut self, text: &str) {
        self.0.extend_from_slice(text.as_bytes());
    }

    /// Most have one or two digits, and it has no branch on which.
    #[inline(always)]
    pub fn push_number(&mut self, number: u64) {
        if number >= 100 {
            return self.push_str(itoa::Buffer::new().format(number));
        }
        let (tens, ones) = (b'0' + number as u8 / 10, b'0' + number as u8 % 10);
        let end = self.0.len() + 1 + usize::from(number >= 10);
        self.0.extend_from_slice(&[if number >= 10 { tens } else { ones }, ones]);
        self.0.truncate(end);
    }

    pub fn push_cell(&mut self, grid: &Grid, columns: &[Phrase], cell: Cell) {
        let (row, col) = grid.position(cell);
        self.push(&columns[col]);
        self.push_number(row as u64 + 1);
    }

    pub fn end_line(&mut self) {
        self.0.push(b'\n');
    }

    pub fn drop_line_end(&mut self) {
        self.0.pop_if(|last| *last == b'\n');
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.0
    }

    /// The lines, without the end of the last.
    pub fn finish(mut self) -> String {
        self.drop_line_end();
        String::from_utf8(self.0).unwrap_or_default()
    }
}

/// Puts in `bounds` the place where each run of equal items starts, and then the end.
pub(super) fn find_runs<T: PartialEq>(items: &[T], bounds: &mut Vec<u32>) {
    bounds.clear();
    bounds.resize(items.len() + 1, 0);
    // Writing always, and advancing only for a new run, avoids a branch that cannot be predicted.
    let mut count = items.len().min(1);
    for (place, pair) in items.windows(2).enumerate() {
        bounds[count] = place as u32 + 1;
        count += usize::from(pair[0] != pair[1]);
    }
    bounds[count] = items.len() as u32;
    bounds.truncate(count + 1);
}
