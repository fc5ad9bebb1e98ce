//! Joins the parts of a question and its key from phrases that the caller gives.

use std::fmt::Write;

use super::explorer::State;
use super::fields::{Field, Value};
use super::phrase::{Phrase, Text, find_runs};
use super::pieces::Piece;
use crate::grid::{Cell, Direction, Grid, column_letters};

/// How to describe a map row by row. Each array is a sentence, cut at its blanks.
#[derive(Clone)]
pub struct RowPhrases {
    /// Lists the floor cells of a row if true, and else its walls.
    pub lists_floor: bool,
    /// Around the row's number and then its spans.
    pub some: [Phrase; 3],
    /// Around the number of a row that has nothing to list.
    pub none: [Phrase; 2],
    pub span_joiner: Phrase,
    pub separator: Phrase,
}

impl RowPhrases {
    pub(super) fn push(&self, grid: &Grid, columns: &[Phrase], text: &mut Text) {
        let mut bounds = Vec::new();
        for row in 0..grid.rows() {
            let cells = grid.row(row);
            find_runs(cells, &mut bounds);
            let listed = &bounds[usize::from(cells[0] != self.lists_floor)..];
            let sentence: &[Phrase] = if listed.len() < 2 { &self.none } else { &self.some };
            text.push(&sentence[0]);
            text.push_number(row as u64 + 1);
            text.push(&sentence[1]);
            for (index, span) in listed.chunks_exact(2).enumerate() {
                let (first, last) = (span[0] as usize, span[1] as usize - 1);
                text.push_if(index > 0, &self.separator);
                text.push(&columns[first]);
                text.push_if(last > first, &self.span_joiner);
                text.push_if(last > first, &columns[last]);
            }
            sentence[2..].iter().for_each(|end| text.push(end));
            text.end_line();
        }
        text.drop_line_end();
    }
}

/// `#` and `.` beside row numbers, under column letters that are written downwards.
pub(super) fn labelled_grid(grid: &Grid) -> String {
    let margin = grid.rows().to_string().len();
    let height = column_letters(grid.cols() - 1).len();
    let labels: Vec<String> =
        (0..grid.cols()).map(|col| format!("{:>height$}", column_letters(col))).collect();
    let mut text = String::with_capacity((grid.rows() + height) * (grid.cols() + margin + 2));
    for line in 0..height {
        text.push_str(&" ".repeat(margin + 1));
        text.extend(labels.iter().map(|label| &label[line..=line]));
        text.push('\n');
    }
    for (row, cells) in grid.draw().lines().enumerate() {
        let _ = writeln!(text, "{:>margin$} {cells}", row + 1);
    }
    text.pop();
    text
}

/// How to list doors and objects: a line for each kind.
#[derive(Clone)]
pub struct PiecePhrases {
    /// Each kind's name with the opening of its line, in the order of the lines.
    pub kinds: Vec<(String, Phrase)>,
    pub separator: Phrase,
    pub end: Phrase,
}

/// A piece's line, and what follows its cell there.
pub(super) struct Listing(usize, Phrase);

impl PiecePhrases {
    pub(super) fn listing(&self, piece: Piece, detail: String) -> Listing {
        let line = self.kinds.iter().position(|(kind, _)| kind == <&str>::from(piece));
        Listing(line.unwrap_or_default(), detail.into())
    }

    /// In reading order, because the listed order can be the order of the walk.
    pub(super) fn push(
        &self,
        grid: &Grid,
        columns: &[Phrase],
        listed: &[(Cell, &Listing)],
        text: &mut Text,
    ) {
        // Plain numbers sort fastest: the line, the cell, and the place in `listed`.
        let key = |((cell, Listing(line, _)), place): (&(Cell, &Listing), u64)| {
            (*line as u64) << 56 | (cell.index() as u64) << 32 | place
        };
        let mut keys: Vec<u64> = listed.iter().zip(0..).map(key).collect();
        keys.sort_unstable();
        for line in keys.chunk_by(|left, right| left >> 56 == right >> 56) {
            text.push(&self.kinds[(line[0] >> 56) as usize].1);
            for (index, &key) in line.iter().enumerate() {
                let (cell, Listing(_, detail)) = listed[key as u32 as usize];
                text.push_if(index > 0, &self.separator);
                text.push_cell(grid, columns, cell);
                text.push(detail);
            }
            text.push(&self.end);
            text.end_line();
        }
        text.drop_line_end();
    }
}

/// How to tell moves: repeats make a run, and a few runs make a sentence on a line of its own.
#[derive(Clone)]
pub struct MovePhrases {
    /// By direction, the whole phrase for a run of 1, 2, 3 … moves.
    pub short_runs: [Vec<Phrase>; 4],
    /// By direction, around the length of a longer run.
    pub long_runs: [[Phrase; 2]; 4],
    pub runs_per_sentence: usize,
    pub first_opener: Phrase,
    /// The openers of later sentences, taken in turn.
    pub openers: Vec<Phrase>,
    pub separator: Phrase,
    pub last_separator: Phrase,
    pub closer: Phrase,
    /// Around the first and the last number of a stretch of moves.
    pub stretch: [Phrase; 3],
    /// Around the number of a stretch of one move.
    pub single: [Phrase; 2],
}

impl MovePhrases {
    /// With `interval` above 0, the moves come in numbered stretches of that length.
    pub(super) fn push(&self, moves: &[Direction], interval: usize, text: &mut Text) {
        let mut bounds = Vec::new();
        let mut openers = [&self.first_opener].into_iter().chain(self.openers.iter().cycle());
        let length = if interval == 0 { moves.len().max(1) } else { interval };
        for (stretch, first) in moves.chunks(length).zip((1..).step_by(length)) {
            if interval > 0 {
                self.push_numbers(first, first + stretch.len() as u64 - 1, text);
            }
            find_runs(stretch, &mut bounds);
            let runs = bounds.len() - 1;
            for start in (0..runs).step_by(self.runs_per_sentence) {
                openers.next().into_iter().for_each(|opener| text.push(opener));
                let end = runs.min(start + self.runs_per_sentence);
                self.push_sentence(stretch, &bounds[start..=end], text);
            }
        }
        text.drop_line_end();
    }

    fn push_numbers(&self, first: u64, last: u64, text: &mut Text) {
        let frame: &[Phrase] = if first == last { &self.single } else { &self.stretch };
        text.push(&frame[0]);
        for (number, after) in [first, last].into_iter().zip(&frame[1..]) {
            text.push_number(number);
            text.push(after);
        }
    }

    fn push_sentence(&self, moves: &[Direction], bounds: &[u32], text: &mut Text) {
        for (index, run) in bounds.windows(2).enumerate() {
            let is_last = index + 2 == bounds.len();
            text.push_if(index > 0, if is_last { &self.last_separator } else { &self.separator });
            let (direction, length) = (moves[run[0] as usize] as usize, run[1] - run[0]);
            if let Some(phrase) = self.short_runs[direction].get(length as usize - 1) {
                text.push(phrase);
            } else {
                let [before, after] = &self.long_runs[direction];
                text.push(before);
                text.push_number(length.into());
                text.push(after);
            }
        }
        text.push(&self.closer);
        text.end_line();
    }
}

/// A text with a blank for each of some fields.
pub struct Form {
    /// Each field, between the words before it and after it.
    pub blanks: Vec<(Phrase, Field, Phrase)>,
    /// The words for false and true.
    pub flags: [Phrase; 2],
    /// The words for normal, fast and slow.
    pub speeds: [Phrase; 3],
}

impl Form {
    pub fn fill(&self, state: &State, grid: &Grid) -> String {
        let mut text = Text::with_capacity(self.blanks.len() * 48);
        self.push(state, grid, |_| true, &mut text);
        text.finish()
    }

    pub(super) fn push(
        &self,
        state: &State,
        grid: &Grid,
        wanted: impl Fn(Field) -> bool,
        text: &mut Text,
    ) {
        for (before, field, after) in self.blanks.iter().filter(|blank| wanted(blank.1)) {
            text.push(before);
            match field.of(state) {
                Value::Cell(cell) => text.push_str(&grid.name(cell)),
                Value::Count(count) => text.push_number(count),
                Value::Flag(flag) => text.push(&self.flags[usize::from(flag)]),
                Value::Speed(speed) => text.push(&self.speeds[speed as usize]),
            }
            text.push(after);
        }
    }
}
