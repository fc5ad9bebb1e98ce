//! Writes the long parts of a prompt and of a worked solution, from words that the caller gives.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use super::rules::RuleSet;
use super::{FLOOR, MAX_SIDE, Moment, Track, Walker};
use crate::grid::{Cell, column_letters};
use crate::maze::pieces::Speed;

static COLUMNS: LazyLock<Vec<String>> =
    LazyLock::new(|| (0..MAX_SIDE).map(column_letters).collect());

/// One language's words for one format of the map.
pub struct Wording {
    /// What each symbol is called where the map is in words. Without them it is a grid.
    pub names: Option<HashMap<char, String>>,
    /// Around the number of a row, and of a leg.
    pub row: [String; 2],
    pub leg: [String; 2],
    pub separator: String,
    pub empty_row: String,
    /// In a solution: before the first state, and in place of a cell that is off the map.
    pub start: String,
    pub outside: String,
    /// In a solution, with their spaces: before each of `COUNTS`, and before the moves that are
    /// left of poison, of fast and of slow speed.
    pub counts: [String; 6],
    pub timers: [String; 3],
}

impl Wording {
    pub fn map(&self, track: &Track) -> String {
        let mut text = String::with_capacity(track.grid().area() * 3);
        match self.names {
            Some(_) => self.push_rows(track, &mut text),
            None => push_grid(track, &mut text),
        }
        text
    }

    fn push_rows(&self, track: &Track, text: &mut String) {
        for row in 0..track.grid().rows() {
            push_heading(text, &self.row, row);
            let cells = (0..track.grid().cols()).map(|col| track.grid().cell(row, col));
            let mut separator = "";
            for cell in cells.filter(|&cell| track.symbol(cell) != char::from(FLOOR)) {
                text.push_str(separator);
                separator = &self.separator;
                track.push_name(text, cell);
                self.push_symbol(text, track.symbol(cell));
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
    pub fn legs(&self, track: &Track, legs: Range<usize>) -> String {
        let moves = track.leg(legs.start).start..track.leg(legs.end).start;
        let mut text = String::with_capacity(moves.len() * 2 + legs.len() * 16);
        for leg in legs {
            push_heading(&mut text, &self.leg, leg);
            for direction in &track.moves[track.leg(leg)] {
                text.push_str(["U ", "D ", "L ", "R "][*direction as usize]);
            }
            text.pop();
        }
        text
    }

    /// For each leg, a line a move: its number and letter, the cell ahead and what is there, and
    /// the state that it leaves.
    pub fn steps(&self, track: &Track) -> Vec<String> {
        let mut moments = track.moments();
        let write_leg = |leg| {
            let moves = track.leg(leg);
            let mut text = String::with_capacity((moves.len() + 1) * 80);
            if leg == 0 {
                text.push_str(&self.start);
                self.push_state(&mut text, track, &track.start());
            }
            push_heading(&mut text, &self.leg, leg);
            text.truncate(text.trim_end().len());
            for (index, moment) in moves.zip(&mut moments) {
                self.push_step(&mut text, track, index, &moment);
            }
            text
        };
        (0..track.legs).map(write_leg).collect()
    }

    fn push_step(&self, text: &mut String, track: &Track, index: usize, moment: &Moment) {
        text.push('\n');
        push_number(text, index as u64 + 1);
        text.push_str([" U ", " D ", " L ", " R "][moment.direction as usize]);
        if moment.step.blocked.is_none() || track.grid().contains(moment.target) {
            track.push_name(text, moment.target);
            self.push_symbol(text, track.symbol(moment.target));
        } else {
            text.push_str(&self.outside);
        }
        text.push_str(" -> ");
        self.push_state(text, track, &moment.after);
    }

    fn push_state(&self, text: &mut String, track: &Track, walker: &Walker) {
        let state = &walker.state;
        track.push_name(text, state.cell);
        let asked = &self.counts[..track.rules.counts().len()];
        for (label, count) in asked.iter().zip(walker.counts()) {
            text.push_str(label);
            push_number(text, count);
        }
        if track.rules == RuleSet::Potions {
            let left = |speed| if state.speed == speed { state.speed_remaining } else { 0 };
            let timers = [state.poison_remaining, left(Speed::Fast), left(Speed::Slow)];
            for (label, moves) in self.timers.iter().zip(timers) {
                text.push_str(label);
                push_number(text, moves.into());
            }
        }
    }
}

impl Track {
    /// The right reply to the whole walk.
    pub fn answer(&self, states: &[Walker]) -> String {
        let mut text = String::with_capacity(states.len() * 100 + 20);
        text.push_str("<answer>[");
        for (leg, walker) in states.iter().enumerate() {
            text.push_str(if leg == 0 { "{\"cell\": \"" } else { ", {\"cell\": \"" });
            self.push_name(&mut text, walker.state.cell);
            text.push('"');
            for (name, count) in self.rules.counts().iter().zip(walker.counts()) {
                text.extend([", \"", name, "\": "]);
                push_number(&mut text, count);
            }
            text.push('}');
        }
        text + "]</answer>"
    }

    /// As `Grid::name`, without its allocations.
    #[inline]
    pub fn push_name(&self, text: &mut String, cell: Cell) {
        let (row, col) = self.grid().position(cell);
        COLUMNS[col].chars().for_each(|letter| text.push(letter));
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
        for symbol in track.row(row).chars() {
            text.push(' ');
            if is_wide {
                text.push(' ');
            }
            text.push(symbol);
        }
    }
}

/// Starts a line with the number of a row or a leg, given from 0.
fn push_heading(text: &mut String, [before, after]: &[String; 2], index: usize) {
    if !text.is_empty() {
        text.push('\n');
    }
    text.push_str(before);
    push_number(text, index as u64 + 1);
    text.push_str(after);
}

/// `write!` would take most of a solution's time.
#[inline]
fn push_number(text: &mut String, number: u64) {
    if number >= 100 {
        push_number(text, number / 10);
    } else if number >= 10 {
        text.push(char::from(b'0' + number as u8 / 10));
    }
    text.push(char::from(b'0' + (number % 10) as u8));
}
