//! Finds what marks an answer outside a block: other tags, boxes, and JSON objects and lists.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr3, memchr3_iter};

use super::Form;
use super::json::{skip_filler, starts_object, string_end};

/// Deeper objects and boxes count as plain braces, which bounds the memory.
const DEEPEST: usize = 32;
const BOX_TOKENS: [&str; 2] = ["<|begin_of_box|>", "<|end_of_box|>"];
const TAGS: [[&str; 2]; 10] = [
    BOX_TOKENS,
    ["<final_answer>", "</final_answer>"],
    ["<final-answer>", "</final-answer>"],
    ["<final answer>", "</final answer>"],
    ["<finalanswer>", "</finalanswer>"],
    ["<答案>", "</答案>"],
    ["&lt;answer&gt;", "&lt;/answer&gt;"],
    ["\\<answer\\>", "\\</answer\\>"],
    ["＜answer＞", "＜/answer＞"],
    ["[answer]", "[/answer]"],
];

struct Mark {
    form: Form,
    outer: Range<usize>,
    inner: Range<usize>,
}

/// GLM's marks are a box outside a block, and formatting inside one.
pub fn without_box_tokens(text: &str) -> Cow<'_, str> {
    if !text.contains('|') {
        return text.into();
    }
    text.replace(BOX_TOKENS[0], "").replace(BOX_TOKENS[1], "").into()
}

/// Texts, with a marked span between each two. JSON keeps its brackets, and may be cut off.
pub fn split_marks(text: &str) -> Vec<(Form, &str)> {
    let braced = |text| split(text, in_lists(text, braced(text)), |it| vec![(Form::Text, it)]);
    split(text, tagged(text), braced)
}

fn split<'a>(
    text: &'a str,
    marks: Vec<Mark>,
    between: impl Fn(&'a str) -> Vec<(Form, &'a str)>,
) -> Vec<(Form, &'a str)> {
    let (mut spans, mut from) = (Vec::new(), 0);
    for mark in marks {
        spans.extend(between(&text[from..mark.outer.start]));
        spans.push((mark.form, &text[mark.inner]));
        from = mark.outer.end;
    }
    spans.extend(between(&text[from..]));
    spans
}

fn tagged(text: &str) -> Vec<Mark> {
    let bytes = text.as_bytes();
    let mut places: Vec<_> = memchr3_iter(b'<', b'&', b'[', bytes).collect();
    places.extend(text.match_indices('＜').chain(text.match_indices("\\<")).map(|(at, _)| at));
    places.sort_unstable();
    let (mut marks, mut open) = (Vec::new(), None::<(&[&str; 2], usize)>);
    for at in places {
        let is_here = |tag: &str| {
            bytes[at..].get(..tag.len()).is_some_and(|it| it.eq_ignore_ascii_case(tag.as_bytes()))
        };
        if let Some((pair, start)) = open.take_if(|(pair, _)| is_here(pair[1])) {
            let form = if *pair == BOX_TOKENS { Form::Boxed } else { Form::Tagged };
            let (outer, inner) = (start..at + pair[1].len(), start + pair[0].len()..at);
            marks.push(Mark { form, outer, inner });
        } else if let Some(pair) = TAGS.iter().find(|pair| is_here(pair[0])) {
            open = Some((pair, at));
        }
    }
    marks
}

struct Open {
    form: Form,
    start: usize,
    /// Part of the object round it, and so no answer of its own.
    is_value: bool,
    plain_braces: usize,
}

/// The outermost objects and boxes.
fn braced(text: &str) -> Vec<Mark> {
    let bytes = text.as_bytes();
    let (mut open, mut marks, mut next) = (Vec::<Open>::new(), Vec::<Mark>::new(), 0);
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
                    marks.truncate(marks.partition_point(|it| it.outer.start < start));
                    marks.push(match form {
                        Form::Json => Mark { form, outer: start..next, inner: start..next },
                        _ => {
                            let command = text[..start].rfind('\\').unwrap_or(start);
                            Mark { form, outer: command..next, inner: start + 1..at }
                        }
                    });
                }
            },
        }
    }
    let after = marks.last().map_or(0, |it| it.outer.end);
    let cut_off =
        open.iter().rfind(|it| it.form == Form::Json && !it.is_value && it.start >= after);
    let to_end = cut_off.map(|it| it.start..text.len());
    marks.extend(to_end.map(|outer| Mark { form: Form::Json, inner: outer.clone(), outer }));
    marks
}

/// Makes one span of the objects in a list, whose closing bracket may be missing.
fn in_lists(text: &str, marks: Vec<Mark>) -> Vec<Mark> {
    fn skip_blanks(mut text: &str) -> &str {
        let blank = |it: &'_ str| ["null", "None", "{}"].into_iter().find(|no| it.starts_with(no));
        while let Some(entry) = blank(skip_filler(text)) {
            text = &skip_filler(text)[entry.len()..];
        }
        skip_filler(text)
    }
    let (mut joined, mut marks) = (Vec::<Mark>::new(), marks.into_iter().peekable());
    while let Some(mark) = marks.next() {
        let from = joined.last().map_or(0, |it| it.outer.end);
        let is_entry = |it: &Mark, from: usize| {
            it.form == Form::Json && skip_blanks(&text[from..=it.outer.start]) == "{"
        };
        let bracket = text[from..mark.outer.start].rfind('[').map(|at| from + at);
        let Some(start) = bracket.filter(|at| is_entry(&mark, at + 1)) else {
            joined.push(mark);
            continue;
        };
        let mut end = mark.outer.end;
        while let Some(entry) = marks.next_if(|it| is_entry(it, end)) {
            end = entry.outer.end;
        }
        let stop = marks.peek().map_or(text.len(), |it| it.outer.start);
        end = skip_blanks(&text[end..stop]).strip_prefix(']').map_or(end, |it| stop - it.len());
        joined.push(Mark { form: Form::Json, outer: start..end, inner: start..end });
    }
    joined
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
