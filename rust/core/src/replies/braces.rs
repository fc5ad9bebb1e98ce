//! Finds the last JSON object or `\boxed{}` in one pass.

use memchr::memchr3;

use super::choice::{Hedges, Offer};
use super::object::{starts_object, string_end};
use super::{Answer, Form};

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
pub fn last_braced(text: &str, hedges: &Hedges) -> Option<Answer> {
    let bytes = text.as_bytes();
    let (mut open, mut last, mut next) = (Vec::<Open>::new(), None, 0);
    let mut offer = Offer::new(hedges);
    while let Some(at) = next_mark(bytes, next) {
        next = at + 1;
        let in_object = open.last().is_some_and(|it| it.form == Form::Json);
        match bytes[at] {
            b'"' if in_object && !text[..at].ends_with('\\') => {
                next += string_end(&text[next..], '"').map_or(0, |end| end + 1);
            }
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
                Some(Open { form, start, .. }) => {
                    let range = if form == Form::Json { start..next } else { start + 1..at };
                    // An object that fills a box is the box's answer, and not one of its own.
                    if open.last().is_none_or(|outer| outer.form != Form::Boxed) {
                        offer.add(text, &text[range.clone()], start, next);
                    }
                    last = Some((form, range));
                }
            },
        }
    }
    let after = last.as_ref().map_or(0, |(_, range)| range.end);
    let cut_off =
        open.iter().rfind(|it| it.form == Form::Json && !it.is_value && it.start >= after);
    match cut_off {
        Some(object) => Some(Answer::last(Form::Json, text[object.start..].to_owned())),
        None => last.map(|(form, range)| {
            let after = text[range.end + usize::from(form == Form::Boxed)..].to_owned();
            Answer { form, text: offer.with_rival(&text[range]), after }
        }),
    }
}

fn next_mark(bytes: &[u8], from: usize) -> Option<usize> {
    match bytes.get(from)? {
        // A search is slow to start, which a flood of braces would pay for every byte.
        b'{' | b'}' | b'"' => Some(from),
        _ => Some(from + memchr3(b'{', b'}', b'"', &bytes[from..])?),
    }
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
