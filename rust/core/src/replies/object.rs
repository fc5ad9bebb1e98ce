//! Splits JSON as models write it into keys and the text of their values.
//!
//! It forgives other quotes or none, comments, full-width punctuation, and missing or spare
//! commas. A value runs to the next key, so that `8 or 9` and `1,094` reach the caller whole.

use super::choice::Hedges;

/// Deeper objects are given as text.
const DEEPEST: usize = 6;
/// How far a key may lie ahead, and how long it may be, in bytes.
const KEY_REACH: usize = 256;
const LONGEST_BARE_KEY: usize = 48;

#[derive(Debug, PartialEq, Eq)]
pub enum Value<'a> {
    Text(&'a str),
    Object(Vec<Member<'a>>),
}

pub type Member<'a> = (&'a str, Value<'a>);

/// The members of every outermost object in `text`, repeats included. Unless the text is known
/// to be `whole`, a value that touches its end is left out: `1` may be the start of `18`.
pub fn objects<'a>(text: &'a str, whole: bool, hedges: &Hedges) -> Vec<Member<'a>> {
    let mut parser = Parser { rest: text, whole, hedges };
    let mut members = Vec::new();
    while let Some((_, rest)) = parser.rest.split_once(['{', '｛']) {
        parser.rest = rest;
        if starts_object(rest) {
            members.extend(parser.members(0));
        }
    }
    members
}

/// Whether the text after an opening brace starts with a key.
pub fn starts_object(text: &str) -> bool {
    !text.starts_with(['{', '}']) && key(skip_filler(near(text))).is_some()
}

fn closing_quote(opening: char) -> Option<char> {
    match opening {
        '"' | '\'' | '`' | '＂' => Some(opening),
        '“' => Some('”'),
        '‘' => Some('’'),
        _ => None,
    }
}

/// The key that `text` starts with, and what follows its colon.
fn key(text: &str) -> Option<(&str, &str)> {
    let first = text.chars().next()?;
    let (name, rest) = if let Some(inside) = text.strip_prefix("\\\"") {
        let end = near(inside).find("\\\"")?;
        (&inside[..end], &inside[end + 2..])
    } else if let Some(quote) = closing_quote(first) {
        let inside = &text[first.len_utf8()..];
        let end = string_end(near(inside), quote)?;
        (&inside[..end], &inside[end + quote.len_utf8()..])
    } else {
        let in_name = |it: char| it.is_alphanumeric() || matches!(it, '_' | ' ' | '*');
        let ends = |(at, it): &(usize, char)| !in_name(*it) || *at > LONGEST_BARE_KEY;
        text.split_at(text.char_indices().find(ends).filter(|(at, _)| *at > 0)?.0)
    };
    Some((name, rest.trim_start().strip_prefix([':', '：'])?))
}

fn after_comment(text: &str) -> Option<&str> {
    if let Some(rest) = text.strip_prefix("/*") {
        return Some(rest.split_once("*/").map_or("", |(_, rest)| rest));
    }
    let is_comment = text.starts_with("//") || text.starts_with('#');
    is_comment.then(|| &text[text.find('\n').unwrap_or(text.len())..])
}

/// Skips white space, commas and comments.
fn skip_filler(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|it: char| it.is_whitespace() || is_comma(it));
        match after_comment(text).or_else(|| text.strip_prefix("\\n")) {
            Some(rest) => text = rest,
            None => return text,
        }
    }
}

/// The first line of some filler, if its comment offers another value: `, // or 9`.
fn hedging_comment<'a>(filler: &'a str, hedges: &Hedges) -> Option<&'a str> {
    let line = filler.lines().next()?;
    let word = line.split(|it: char| !it.is_alphabetic()).find(|word| !word.is_empty())?;
    hedges.offers_choice(word).then_some(line)
}

fn is_comma(character: char) -> bool {
    matches!(character, ',' | '，' | ';' | '；')
}

struct Parser<'a, 'h> {
    rest: &'a str,
    whole: bool,
    hedges: &'h Hedges,
}

impl<'a> Parser<'a, '_> {
    /// Reads up to and with the closing brace.
    fn members(&mut self, depth: usize) -> Vec<Member<'a>> {
        let mut members = Vec::new();
        loop {
            self.rest = skip_filler(self.rest);
            let Some((name, rest)) = key(self.rest) else {
                self.text();
                if let Some(rest) = self.rest.strip_prefix(['}', '｝']) {
                    self.rest = rest;
                } else if !self.rest.is_empty() {
                    continue;
                }
                return members;
            };
            self.rest = rest.trim_start();
            match self.rest.strip_prefix(['{', '｛']) {
                Some(inside) if depth < DEEPEST && starts_object(inside) => {
                    self.rest = inside;
                    members.push((name, Value::Object(self.members(depth + 1))));
                }
                _ => members.extend(self.text().map(|text| (name, Value::Text(text)))),
            }
        }
    }

    /// Reads up to the next key or the closing brace. `None` if the value may be cut off.
    fn text(&mut self) -> Option<&'a str> {
        let all = self.rest;
        let (mut depth, mut end, mut in_word) = (0_usize, 0, false);
        while let Some(next) = self.rest.chars().next() {
            let filled = skip_filler(self.rest);
            if filled.len() < self.rest.len() {
                let filler = &self.rest[..self.rest.len() - filled.len()];
                let separates = filler.contains(|it| is_comma(it) || it == '\n');
                if let Some(comment) = hedging_comment(filler, self.hedges) {
                    end = all.len() - self.rest.len() + comment.len();
                }
                (self.rest, in_word) = (filled, false);
                if depth == 0 && (separates || filled.starts_with('"')) && key(filled).is_some() {
                    return Some(&all[..end]);
                }
                continue;
            }
            match next {
                '}' | '｝' if depth == 0 => return Some(&all[..end]),
                '{' | '[' | '｛' => depth += 1,
                '}' | ']' | '｝' => depth = depth.saturating_sub(1),
                _ => {}
            }
            self.rest = &self.rest[next.len_utf8()..];
            if let Some(quote) = closing_quote(next).filter(|_| !in_word) {
                // A string that lacks its closing quote ends with its line.
                let line_end = || self.rest.find('\n').unwrap_or(self.rest.len());
                let end = string_end(self.rest, quote).map(|at| at + quote.len_utf8());
                self.rest = &self.rest[end.unwrap_or_else(line_end)..];
            }
            in_word = next.is_alphanumeric() || next == '\\';
            end = all.len() - self.rest.len();
        }
        (self.whole || end < all.len()).then(|| &all[..end])
    }
}

/// Where the closing quote is, if the line has one.
pub fn string_end(text: &str, quote: char) -> Option<usize> {
    let mut escaped = false;
    for (at, character) in text.char_indices().take_while(|(_, it)| *it != '\n') {
        if character == quote && !escaped {
            return Some(at);
        }
        escaped = character == '\\' && !escaped;
    }
    None
}

fn near(text: &str) -> &str {
    &text[..(0..=KEY_REACH.min(text.len())).rfind(|at| text.is_char_boundary(*at)).unwrap_or(0)]
}
