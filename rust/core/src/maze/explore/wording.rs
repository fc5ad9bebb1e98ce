//! Writes the observations of a game, in the words of one language and setting.

use std::collections::BTreeMap;
use std::fmt::{Display, Write};

use super::play::{Outcome, Play};
use crate::grid::Direction;

/// Sentences by name. In each, `{0}`, `{1}` and so on are blanks.
pub type Phrases = BTreeMap<String, String>;

pub struct Wording {
    /// What stands between two sentences.
    pub space: String,
    pub events: Phrases,
    /// By the symbol of the piece.
    pub used: Phrases,
    /// By the symbol of the key that is carried, or by no symbol.
    pub keys: Phrases,
    /// Its blanks are the row, the column, the key, the health, the moves left and the strikes.
    pub status: String,
}

impl Wording {
    /// What became of the last turn's `moves`, and unless the game is over, the situation.
    pub fn observation(&self, play: &Play, moves: &[Direction], outcome: &Outcome) -> String {
        let mut text = String::with_capacity(256);
        let mut say = |phrases: &Phrases, name: &str, values: &[&dyn Display]| {
            if !text.is_empty() {
                text.push_str(&self.space);
            }
            fill(&mut text, phrase(phrases, name), values);
        };
        let (events, (made, rest)) = (&self.events, moves.split_at(outcome.made));
        let mut letters = String::with_capacity(2 * made.len());
        made.iter().for_each(|way| letters.extend([way.letter(), ' ']));
        say(events, if made.is_empty() { "stayed" } else { "moved" }, &[&letters.trim_end()]);
        for symbol in outcome.used.chars() {
            say(&self.used, symbol.encode_utf8(&mut [0; 4]), &[]);
        }
        match (outcome.stop, rest) {
            (Some(stop), [blocked, dropped @ ..]) => {
                say(events, stop.into(), &[&(made.len() + 1), &blocked.letter()]);
                if outcome.is_strike {
                    say(events, "strike", &[&play.strikes.len()]);
                }
                if !dropped.is_empty() {
                    say(events, "rest", &[]);
                }
            }
            (None, [_, ..]) if play.ending().is_none() => say(events, "dropped", &[&made.len()]),
            _ => {}
        }
        if let Some(ending) = play.ending() {
            say(events, ending.into(), &[]);
        } else {
            text.push('\n');
            self.write_situation(play, &mut text);
        }
        text
    }

    /// The view, what is carried, and the moves left.
    pub fn write_situation(&self, play: &Play, text: &mut String) {
        let state = play.state();
        let (row, col) = play.position();
        let key = phrase(&self.keys, play.keys().get(..1).unwrap_or_default());
        text.push_str(&play.view());
        text.push('\n');
        let values: [&dyn Display; 6] =
            [&(row + 1), &(col + 1), &key, &state.health, &play.moves_left(), &play.strikes.len()];
        fill(text, &self.status, &values);
    }
}

fn phrase<'a>(phrases: &'a Phrases, name: &str) -> &'a str {
    phrases.get(name).map_or("", String::as_str)
}

fn fill(text: &mut String, mut template: &str, values: &[&dyn Display]) {
    let is_blank = |part: &[u8]| matches!(part, [b'{', b'0'..=b'9', b'}']);
    while let Some(at) = template.as_bytes().windows(3).position(is_blank) {
        text.push_str(&template[..at]);
        if let Some(value) = values.get(usize::from(template.as_bytes()[at + 1] - b'0')) {
            // Writing to a string cannot fail.
            let _ = write!(text, "{value}");
        }
        template = &template[at + 3..];
    }
    text.push_str(template);
}
