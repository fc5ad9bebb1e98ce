//! Finds the last JSON object or `\boxed{}` in one pass.

use std::ops::Range;

use memchr::{memchr2, memchr3};

use super::Form;
use super::object::starts_object;

/// Deeper objects and boxes count as plain braces, which bounds the memory.
const DEEPEST: usize = 32;

struct Open {
    form: Form,
    start: usize,
    /// Part of the object round it, and so no answer of its own.
    is_value: bool,
    plain_braces: usize,
}

/// A whole object with its braces, or the inside of a box. An object may be cut off.
pub fn last_braced(text: &str) -> Option<(Form, Range<usize>)> {
    let bytes = text.as_bytes();
    let (mut open, mut last, mut next) = (Vec::<Open>::new(), None, 0);
    while let Some(at) = memchr3(b'{', b'}', b'"', &bytes[next..]).map(|it| next + it) {
        next = at + 1;
        let in_object = open.last().is_some_and(|it| it.form == Form::Json);
        match bytes[at] {
            b'"' if in_object => next += string_length(&bytes[next..]),
            b'"' => {}
            b'{' => match (opens(text, at).filter(|_| open.len() < DEEPEST), open.last_mut()) {
                (Some(form), _) => {
                    let is_value = in_object && follows_key(&text[..at]);
                    open.push(Open { form, start: at, is_value, plain_braces: 0 });
                }
                (None, Some(outer)) => outer.plain_braces += 1,
                (None, None) => {}
            },
            _ => match open.pop() {
                Some(outer) if outer.plain_braces > 0 => {
                    open.push(Open { plain_braces: outer.plain_braces - 1, ..outer });
                }
                Some(Open { is_value: true, .. }) | None => {}
                Some(Open { form: Form::Json, start, .. }) => {
                    last = Some((Form::Json, start..next))
                }
                Some(Open { form, start, .. }) => last = Some((form, start + 1..at)),
            },
        }
    }
    let after = last.as_ref().map_or(0, |(_, range)| range.end);
    let cut_off =
        open.iter().rfind(|it| it.form == Form::Json && !it.is_value && it.start >= after);
    cut_off.map(|it| (Form::Json, it.start..text.len())).or(last)
}

fn opens(text: &str, brace: usize) -> Option<Form> {
    let before = text[..brace].trim_end_matches(' ');
    if before.ends_with("\\boxed") || before.ends_with("\\fbox") {
        return Some(Form::Boxed);
    }
    // `\text{Health: 8}` is the argument of a command.
    let word = text[..brace].trim_end_matches(|it: char| it.is_ascii_alphabetic());
    let is_argument = word.len() < brace && word.ends_with('\\');
    (!is_argument && starts_object(&text[brace + 1..])).then_some(Form::Json)
}

fn follows_key(before: &str) -> bool {
    let before = before.trim_end();
    before.ends_with(['[', ','])
        || before.strip_suffix(':').is_some_and(|key| key.trim_end().ends_with(['"', '\'']))
}

/// The bytes up to and with the closing quote, or 0 if the line has none.
fn string_length(text: &[u8]) -> usize {
    match memchr2(b'"', b'\n', text) {
        Some(at) if text[at] == b'"' => at + 1,
        _ => 0,
    }
}
