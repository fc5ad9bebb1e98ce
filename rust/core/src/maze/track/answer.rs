//! The asked form of the answer: a JSON list with a flat object for each leg.

use super::text::push_number;
use super::{Track, Walker};

/// So many digits fit any table's integers.
const MOST_DIGITS: usize = 18;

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
}

/// Each leg's cell and `counts`, if the list needs no judgement: it has each field once, in
/// order, with a plain value.
pub fn read_exact<'a>(text: &'a str, counts: &[&str]) -> Option<Vec<(&'a str, [u64; 6])>> {
    let (mut json, mut states) = (Json(text), Vec::new());
    json.skip(b'[')?;
    loop {
        json.skip(b'{')?;
        json.key("cell")?;
        let (cell, mut values) = (json.cell()?, [0; 6]);
        for (name, value) in counts.iter().zip(&mut values) {
            json.skip(b',')?;
            json.key(name)?;
            json.skip_space();
            *value = json.number()?;
        }
        json.skip(b'}')?;
        states.push((cell, values));
        if json.skip(b',').is_none() {
            json.skip(b']')?;
            json.skip_space();
            return json.0.is_empty().then_some(states);
        }
    }
}

/// The text that is still to be read.
struct Json<'a>(&'a str);

impl<'a> Json<'a> {
    fn take(&mut self, wanted: impl Fn(&u8) -> bool) -> &'a str {
        let (taken, rest) = self.0.split_at(self.0.bytes().take_while(wanted).count());
        self.0 = rest;
        taken
    }

    fn skip_space(&mut self) {
        self.take(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n'));
    }

    fn skip(&mut self, mark: u8) -> Option<()> {
        self.skip_space();
        (self.0.as_bytes().first() == Some(&mark)).then(|| self.0 = &self.0[1..])
    }

    fn key(&mut self, name: &str) -> Option<()> {
        self.skip(b'"')?;
        self.0 = self.0.strip_prefix(name)?.strip_prefix('"')?;
        self.skip(b':')
    }

    fn number(&mut self) -> Option<u64> {
        let digits = self.take(u8::is_ascii_digit);
        let is_plain = digits.len() <= MOST_DIGITS && (digits == "0" || !digits.starts_with('0'));
        digits.parse().ok().filter(|_| is_plain)
    }

    fn cell(&mut self) -> Option<&'a str> {
        self.skip(b'"')?;
        let all = self.0;
        let (letters, row) = (self.take(u8::is_ascii_uppercase).len(), self.number()?);
        let name = &all[..all.len() - self.0.len()];
        self.0 = self.0.strip_prefix('"')?;
        ((1..=2).contains(&letters) && (1..100).contains(&row)).then_some(name)
    }
}
