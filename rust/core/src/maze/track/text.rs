//! Writes the long parts of a prompt and of a worked solution, from words that the caller gives.

use std::collections::HashMap;
use std::fmt::Write;
use std::ops::Range;
use std::sync::LazyLock;

use super::rules::{NUMBERS, RuleSet};
use super::{FLOOR, MAX_SIDE, Moment, Track, Walker, Warps};
use crate::grid::{Cell, column_letters};
use crate::maze::pieces::Speed;
use crate::maze::template::{Part, cut};

static COLUMNS: LazyLock<Vec<String>> =
    LazyLock::new(|| (0..MAX_SIDE).map(column_letters).collect());

/// What differs from one prompt to the next.
pub enum Blank {
    Start,
    Corner,
    Map,
    Legs,
    /// By its place in [`NUMBERS`].
    Number(usize),
}

/// Cuts a prompt at `{start}`, `{corner}`, `{map}`, `{legs}` and the names of [`NUMBERS`].
pub fn cut_prompt(template: &str) -> Vec<Part<Blank>> {
    cut(template, |name| match name {
        "start" => Some(Blank::Start),
        "corner" => Some(Blank::Corner),
        "map" => Some(Blank::Map),
        "legs" => Some(Blank::Legs),
        _ => NUMBERS.iter().position(|&it| it == name).map(Blank::Number),
    })
}

/// The words of the items that share a language, a format of the map, rules and legs.
pub struct Wording {
    pub prompt: Vec<Part<Blank>>,
    /// How many legs the prompt holds.
    pub shown_legs: usize,
    /// What each symbol is called where the map is in words. Without them it is a grid.
    pub names: Option<HashMap<char, String>>,
    /// Around the number of a row, and of a leg.
    pub row: [String; 2],
    pub leg: [String; 2],
    pub separator: String,
    pub empty_row: String,
    /// Between a cell and the name that it shows, where the map is in words.
    pub shows: String,
    /// In a solution: before the first state, and in place of a cell that is off the map.
    pub start: String,
    pub outside: String,
    /// In a solution, with their spaces: before each of `COUNTS`, and before the moves that are
    /// left of poison, of fast and of slow speed.
    pub labels: [String; 9],
}

impl Wording {
    pub fn prompt(&self, track: &Track) -> String {
        let (grid, legs) = (track.grid(), 0..self.shown_legs.min(track.legs));
        let size = 2500 + grid.area() * 3 + track.leg(legs.end).start * 2 + legs.end * 16;
        let mut text = String::with_capacity(size);
        for part in &self.prompt {
            match part {
                Part::Text(words) => text.push_str(words),
                Part::Blank(Blank::Start) => track.push_name(&mut text, track.maze.entry),
                Part::Blank(Blank::Corner) => {
                    track.push_name(&mut text, grid.cell(grid.rows() - 1, grid.cols() - 1));
                }
                Part::Blank(Blank::Map) if self.names.is_some() => self.push_rows(track, &mut text),
                Part::Blank(Blank::Map) => match &track.warps {
                    Some(warps) => push_warps(track, warps, &mut text),
                    None => push_grid(track, &mut text),
                },
                Part::Blank(Blank::Legs) => self.push_legs(track, legs.clone(), &mut text),
                Part::Blank(Blank::Number(at)) => {
                    push_number(&mut text, track.numbers.to_array()[*at].into())
                }
            }
        }
        text
    }

    fn push_rows(&self, track: &Track, text: &mut String) {
        for row in 0..track.grid().rows() {
            push_heading(text, &self.row, row);
            let cells = (0..track.grid().cols()).map(|col| track.grid().cell(row, col));
            let mut separator = "";
            let is_listed = |cell| track.warps.is_some() || track.symbol(cell) != char::from(FLOOR);
            for cell in cells.filter(|&cell| is_listed(cell)) {
                text.push_str(separator);
                separator = &self.separator;
                track.push_name(text, cell);
                if let Some(warps) = &track.warps {
                    text.push_str(&self.shows);
                    track.push_name(text, warps.shown_in(cell));
                } else {
                    self.push_symbol(text, track.symbol(cell));
                }
            }
            if separator.is_empty() {
                text.push_str(&self.empty_row);
            }
        }
    }

    #[inline]
    fn push_symbol(&self, text: &mut String, symbol: char) {
        text.push(' ');
        match self.names.as_ref().and_then(|names| names.get(&symbol)) {
            Some(name) => text.push_str(name),
            None => text.push(symbol),
        }
    }

    /// A line of moves for each of these legs.
    pub fn push_legs(&self, track: &Track, legs: Range<usize>, text: &mut String) {
        for leg in legs {
            push_heading(text, &self.leg, leg);
            push_spaced(text, track.moves[track.leg(leg)].iter().map(|way| way.letter() as u8));
        }
    }

    /// For each leg, a line a move: its number and letter, the cell ahead and what is there, and
    /// the state that it leaves.
    pub fn steps(&self, track: &Track) -> Vec<String> {
        let (mut moments, mut counts) = (track.moments(), CountsText::default());
        let write_leg = |leg| {
            let moves = track.leg(leg);
            let mut text = String::with_capacity((moves.len() + 1) * 80);
            if leg == 0 {
                text.push_str(&self.start);
                track.push_name(&mut text, track.maze.entry);
                text.push_str(counts.of(self, track.rules, &track.start()));
            }
            push_heading(&mut text, &self.leg, leg);
            text.truncate(text.trim_end().len());
            for (index, moment) in moves.zip(&mut moments) {
                self.push_move(&mut text, track, index, &moment);
                text.push_str(counts.of(self, track.rules, &moment.after));
            }
            text
        };
        (0..track.legs).map(write_leg).collect()
    }

    fn push_move(&self, text: &mut String, track: &Track, index: usize, moment: &Moment) {
        text.push('\n');
        push_number(text, index as u64 + 1);
        text.push_str([" U ", " D ", " L ", " R "][moment.direction as usize]);
        if track.warps.is_some() {
            track.push_name(text, moment.target);
        } else if moment.step.blocked.is_none() || track.grid().contains(moment.target) {
            track.push_name(text, moment.target);
            self.push_symbol(text, track.symbol(moment.target));
        } else {
            text.push_str(&self.outside);
        }
        text.push_str(" -> ");
        track.push_name(text, moment.after.state.cell);
    }
}

/// The end of a solution's line. A move changes few counts, so the text before them is kept.
#[derive(Default)]
struct CountsText {
    text: String,
    /// Each value in the text, and where its label starts.
    written: Vec<(u64, usize)>,
}

impl CountsText {
    fn of(&mut self, wording: &Wording, rules: RuleSet, walker: &Walker) -> &str {
        let state = &walker.state;
        let left = |speed| if state.speed == speed { state.speed_remaining.into() } else { 0 };
        let mut values = [0; 9];
        values[..6].copy_from_slice(&walker.counts());
        values[6..].copy_from_slice(&[
            state.poison_remaining.into(),
            left(Speed::Fast),
            left(Speed::Slow),
        ]);
        let shown = if rules == RuleSet::Potions { values.len() } else { rules.counts().len() };

        let kept = self.written.iter().zip(values).take_while(|((old, _), new)| old == new).count();
        if let Some(&(_, start)) = self.written.get(kept) {
            self.text.truncate(start);
            self.written.truncate(kept);
        }
        for (label, &value) in wording.labels[kept..shown].iter().zip(&values[kept..]) {
            self.written.push((value, self.text.len()));
            self.text.push_str(label);
            push_number(&mut self.text, value);
        }
        &self.text
    }
}

impl Track {
    /// As `Grid::name`, without its allocations.
    #[inline(always)]
    pub fn push_name(&self, text: &mut String, cell: Cell) {
        let (row, col) = self.grid().position(cell);
        if col < 26 {
            text.push(char::from(b'A' + col as u8));
        } else {
            text.push_str(&COLUMNS[col]);
        }
        push_number(text, row as u64 + 1);
    }
}

/// Column letters over the symbols, and row numbers beside them.
fn push_grid(track: &Track, text: &mut String) {
    let (rows, columns) = (track.grid().rows(), &COLUMNS[..track.grid().cols()]);
    let is_wide = columns.iter().any(|letters| letters.len() > 1);
    text.push_str(if rows > 9 { "  " } else { " " });
    for letters in columns {
        text.push_str(if is_wide && letters.len() == 1 { "  " } else { " " });
        text.push_str(letters);
    }
    for row in 0..rows {
        text.push_str(if rows > 9 && row < 9 { "\n " } else { "\n" });
        push_number(text, row as u64 + 1);
        if is_wide {
            text.extend(track.row(row).chars().flat_map(|symbol| [' ', ' ', symbol]));
        } else {
            text.push(' ');
            push_spaced(text, track.row(row).bytes());
        }
    }
}

/// As [`push_grid`], with the name that each cell shows. Names are aligned on the right.
fn push_warps(track: &Track, warps: &Warps, text: &mut String) {
    let (grid, columns) = (track.grid(), &COLUMNS[..track.grid().cols()]);
    let margin = if grid.rows() > 9 { 2 } else { 1 };
    let width = 1 + columns[grid.cols() - 1].len() + margin;
    let pad = |text: &mut String, spaces| text.extend(std::iter::repeat_n(' ', spaces));
    pad(text, margin);
    for letters in columns {
        pad(text, width - letters.len());
        text.push_str(letters);
    }
    let mut name = String::new();
    for row in 0..grid.rows() {
        text.push_str(if grid.rows() > 9 && row < 9 { "\n " } else { "\n" });
        push_number(text, row as u64 + 1);
        for col in 0..grid.cols() {
            name.clear();
            track.push_name(&mut name, warps.shown_in(grid.cell(row, col)));
            pad(text, width - name.len());
            text.push_str(&name);
        }
    }
}

/// ASCII characters with a space between them.
fn push_spaced(text: &mut String, characters: impl ExactSizeIterator<Item = u8>) {
    let mut line = vec![b' '; (characters.len() * 2).saturating_sub(1)];
    for (place, character) in line.iter_mut().step_by(2).zip(characters) {
        *place = character;
    }
    text.push_str(str::from_utf8(&line).unwrap_or_default());
}

/// Starts a line with the number of a row or a leg, given from 0.
fn push_heading(text: &mut String, [before, after]: &[String; 2], index: usize) {
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    text.push_str(before);
    push_number(text, index as u64 + 1);
    text.push_str(after);
}

/// `write!` for every number would take most of a solution's time.
#[inline(always)]
pub(super) fn push_number(text: &mut String, number: u64) {
    let digit = |value: u64| char::from(b'0' + (value % 10) as u8);
    if number >= 1000 {
        let _ = write!(text, "{}", number / 100);
    } else if number >= 100 {
        text.push(digit(number / 100));
    }
    if number >= 10 {
        text.push(digit(number / 10));
    }
    text.push(digit(number));
}
