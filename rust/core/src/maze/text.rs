//! Joins the long parts of a question, map rows and moves, from phrases that the caller gives.

use std::fmt::Write;

use crate::grid::{Direction, Grid, column_letters};

/// How to describe a map row by row. Each array is a sentence, cut at its blanks.
pub struct RowPhrases {
    /// Lists the floor cells of a row if true, and else its walls.
    pub lists_floor: bool,
    /// Around the row's number and then its spans.
    pub some: [String; 3],
    /// Around the number of a row that has nothing to list.
    pub none: [String; 2],
    pub span_joiner: String,
    pub separator: String,
}

impl RowPhrases {
    pub fn describe(&self, grid: &Grid) -> String {
        let columns: Vec<String> = (0..grid.cols()).map(column_letters).collect();
        let mut text = String::with_capacity(grid.area() * 2 + grid.rows() * 32);
        for row in 0..grid.rows() {
            let cells = grid.row(row);
            if !cells.contains(&self.lists_floor) {
                let _ = writeln!(text, "{}{}{}", self.none[0], row + 1, self.none[1]);
                continue;
            }
            let _ = write!(text, "{}{}{}", self.some[0], row + 1, self.some[1]);
            let mut first = 0;
            for span in cells.chunk_by(|left, right| left == right) {
                if span[0] == self.lists_floor {
                    text.push_str(&columns[first]);
                    if span.len() > 1 {
                        text.push_str(&self.span_joiner);
                        text.push_str(&columns[first + span.len() - 1]);
                    }
                    text.push_str(&self.separator);
                }
                first += span.len();
            }
            text.truncate(text.len() - self.separator.len());
            text.push_str(&self.some[2]);
            text.push('\n');
        }
        text.pop();
        text
    }
}

/// `#` and `.` beside row numbers, under column letters that are written downwards.
pub fn labelled_grid(grid: &Grid) -> String {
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

/// How to tell moves: repeats make a run, and a few runs make a sentence on a line of its own.
pub struct MovePhrases {
    /// By direction, the whole phrase for a run of 1, 2, 3 … moves.
    pub short_runs: [Vec<String>; 4],
    /// By direction, around the length of a longer run.
    pub long_runs: [[String; 2]; 4],
    pub runs_per_sentence: usize,
    pub first_opener: String,
    /// The openers of later sentences, taken in turn.
    pub openers: Vec<String>,
    pub separator: String,
    pub last_separator: String,
    pub closer: String,
    /// Around the first and the last number of a stretch of moves.
    pub stretch: [String; 3],
    /// Around the number of a stretch of one move.
    pub single: [String; 2],
}

impl MovePhrases {
    /// With `interval` above 0, the moves come in numbered stretches of that length.
    pub fn describe(&self, moves: &[Direction], interval: usize) -> String {
        let mut text = String::with_capacity(moves.len() * 6 + 64);
        let mut openers = [&self.first_opener].into_iter().chain(self.openers.iter().cycle());
        if interval == 0 {
            self.push_sentences(moves, &mut openers, &mut text);
        } else {
            for (stretch, first) in moves.chunks(interval).zip((1..).step_by(interval)) {
                let ([before, between, after], [open, close]) = (&self.stretch, &self.single);
                let _ = match stretch.len() {
                    1 => write!(text, "{open}{first}{close}"),
                    n => write!(text, "{before}{first}{between}{}{after}", first + n - 1),
                };
                self.push_sentences(stretch, &mut openers, &mut text);
            }
        }
        text.pop();
        text
    }

    fn push_sentences<'a>(
        &self,
        moves: &[Direction],
        openers: &mut impl Iterator<Item = &'a String>,
        text: &mut String,
    ) {
        let mut runs = moves.chunk_by(|earlier, later| earlier == later).peekable();
        while let Some(run) = runs.next() {
            text.push_str(openers.next().map_or("", String::as_str));
            self.push_run(run, text);
            for place in 2..=self.runs_per_sentence {
                let Some(run) = runs.next() else { break };
                let is_last = place == self.runs_per_sentence || runs.peek().is_none();
                text.push_str(if is_last { &self.last_separator } else { &self.separator });
                self.push_run(run, text);
            }
            text.push_str(&self.closer);
            text.push('\n');
        }
    }

    fn push_run(&self, run: &[Direction], text: &mut String) {
        let direction = run[0] as usize;
        if let Some(phrase) = self.short_runs[direction].get(run.len() - 1) {
            text.push_str(phrase);
        } else {
            let [before, after] = &self.long_runs[direction];
            let _ = write!(text, "{before}{}{after}", run.len());
        }
    }
}
