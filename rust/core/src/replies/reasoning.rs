//! Drops what is not the model's final word: its reasoning, a tool's output, an invented turn.

use std::borrow::Cow;

use memchr::{memchr3_iter, memmem};

use super::tags::Tag;
use super::turns::own_turn;

/// Tags that a model may also use to lay out the inside of its thought.
const SECTION_TAGS: [&str; 3] = ["thought", "reasoning", "scratchpad"];
const TOOL_TAGS: [&str; 4] = ["tool_response", "tool_result", "tool_output", "function_results"];
const MESSAGE: &str = "<|message|>";
const FINAL_CHANNEL: &str = "<|channel|>final";
const TO_SELF: &str = "to=self";
/// Bytes from the name of a channel to the start of its message.
const LONGEST_HEADER: usize = 64;
/// Opening and closing marks that some chat templates leave in the text.
const THOUGHT_TOKENS: [[&str; 2]; 9] = [
    ["[THINK]", "[/THINK]"],
    ["◁think▷", "◁/think▷"],
    ["<|begin_of_thought|>", "<|end_of_thought|>"],
    ["<|channel|>analysis", FINAL_CHANNEL],
    ["<|channel>thought", "<channel|>"],
    ["<|START_THINKING|>", "<|END_THINKING|>"],
    ["<|inner_prefix|>", "<|inner_suffix|>"],
    ["<|open|>think<|sep|>", "<|close|>think<|sep|>"],
    [TO_SELF, "<|eom|>"],
];
/// Marks round the response itself.
const RESPONSE_TOKENS: [[&str; 2]; 2] = [
    ["<|START_RESPONSE|>", "<|END_RESPONSE|>"],
    ["<|open|>response<|sep|>", "<|close|>response<|sep|>"],
];
const TOOL_TOKENS: [[&str; 2]; 3] = [
    ["[TOOL_RESULTS]", "[/TOOL_RESULTS]"],
    ["<|tool_response>", "<tool_response|>"],
    ["<｜tool▁output▁begin｜>", "<｜tool▁output▁end｜>"],
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Holds {
    Thought,
    Section,
    ToolOutput,
    Response,
}

#[derive(Clone, Copy)]
struct Mark<'a> {
    name: &'a [u8],
    holds: Holds,
    closing: bool,
    start: usize,
    end: usize,
}

impl Mark<'_> {
    /// Models mix up `think` and `thinking`, but `</reasoning>` inside `<think>` ends nothing.
    fn closes(&self, opening: &Self) -> bool {
        let is_think =
            |name: &[u8]| name.get(..5).is_some_and(|it| it.eq_ignore_ascii_case(b"think"));
        self.closing
            && (self.name.eq_ignore_ascii_case(opening.name)
                || (is_think(self.name) && is_think(opening.name)))
    }
}

fn marks(text: &str) -> impl Iterator<Item = Mark<'_>> {
    memchr3_iter(b'<', b'[', "◁".as_bytes()[0], text.as_bytes())
        .filter_map(|at| mark_at(text.as_bytes(), at))
        .filter(|mark| !is_inline_code(&text[..mark.start], &text[mark.end..]))
}

fn mark_at(text: &[u8], at: usize) -> Option<Mark<'_>> {
    let rest = &text[at..];
    if let Some(tag) = Tag::at(rest) {
        let (holds, end) = (tag_holds(&tag)?, at + tag.length);
        return Some(Mark { name: tag.name, holds, closing: tag.closing, start: at, end });
    }
    if rest.starts_with(MESSAGE.as_bytes()) {
        // A message is addressed to the model itself, or to the user.
        let to = [TO_SELF, "to=user"].into_iter().find(|to| text[..at].ends_with(to.as_bytes()))?;
        let (name, start, end) = (TO_SELF.as_bytes(), at - to.len(), at + MESSAGE.len());
        return Some(Mark { name, holds: Holds::Thought, closing: to != TO_SELF, start, end });
    }
    let thoughts = THOUGHT_TOKENS.iter().map(|pair| (pair, Holds::Thought));
    let tools = TOOL_TOKENS.iter().map(|pair| (pair, Holds::ToolOutput));
    let responses = RESPONSE_TOKENS.iter().map(|pair| (pair, Holds::Response));
    thoughts.chain(tools).chain(responses).find_map(|(pair, holds)| {
        let side = pair.iter().position(|token| rest.starts_with(token.as_bytes()))?;
        let length = if pair[side] == FINAL_CHANNEL {
            // The header may name a format: `<|channel|>final <|constrain|>json<|message|>`.
            let header = &rest[..rest.len().min(LONGEST_HEADER)];
            memmem::find(header, MESSAGE.as_bytes())? + MESSAGE.len()
        } else {
            pair[side].len()
        };
        let (name, end) = (pair[0].as_bytes(), at + length);
        Some(Mark { name, holds, closing: side == 1, start: at, end })
    })
}

/// A maker may put its name before `think`, or a suffix after it: `<mm:think>`, `<think:a1>`.
fn tag_holds(tag: &Tag) -> Option<Holds> {
    let is_think = |part: &[u8]| {
        ["think", "thinking"].iter().any(|name| part.eq_ignore_ascii_case(name.as_bytes()))
    };
    let in_namespace = || tag.name.split(|byte| b":|".contains(byte)).skip(1);
    if tag.name.split(|byte| b":|".contains(byte)).any(is_think)
        || in_namespace().any(|part| part.starts_with(b"think_"))
    {
        Some(Holds::Thought)
    } else if SECTION_TAGS.iter().any(|name| tag.is(name)) {
        Some(Holds::Section)
    } else {
        TOOL_TAGS.iter().any(|name| tag.is(name)).then_some(Holds::ToolOutput)
    }
}

/// The model's final words, or `None` if its reasoning never ends.
pub fn final_words(reply: &str) -> Option<Cow<'_, str>> {
    let starts_sentence = |it: char| it.is_alphabetic() && !it.is_lowercase();
    match reply.strip_prefix("analysis") {
        Some(rest) if rest.starts_with(starts_sentence) => spoken(after_final_channel(rest)?, true),
        _ => spoken(reply, false),
    }
}

/// The same, where the prompt opened a thought with any of the marks.
pub fn words_after_thought(reply: &str) -> Option<Cow<'_, str>> {
    let mut inner: Option<Mark> = None;
    for mark in marks(reply) {
        match inner {
            Some(opening) if mark.closes(&opening) => inner = None,
            Some(opening) if opening.holds == Holds::ToolOutput => {}
            _ if mark.closing && mark.holds == Holds::Thought => {
                return spoken(&reply[mark.end..], true);
            }
            None if mark.closing && mark.holds == Holds::Section => {
                // Where `</think>` follows, this was only a section whose opening was left out.
                return spoken(&reply[mark.end..], false);
            }
            None if !mark.closing && matches!(mark.holds, Holds::Section | Holds::ToolOutput) => {
                inner = Some(mark)
            }
            _ => {}
        }
    }
    spoken(after_final_channel(reply)?, true)
}

/// Whether a prompt ends in a mark that opens a thought.
pub fn opens_thought(prompt: &str) -> bool {
    marks(prompt).last().is_some_and(|mark| {
        let is_last = ["", MESSAGE].contains(&prompt[mark.end..].trim());
        is_last && !mark.closing && matches!(mark.holds, Holds::Thought | Holds::Section)
    })
}

/// The text outside all marks. With `past_thought`, the thought that a prompt may open is over.
fn spoken(reply: &str, mut past_thought: bool) -> Option<Cow<'_, str>> {
    let (mut kept, mut from, mut open) = (String::new(), 0, None);
    for mark in marks(reply) {
        let Some(before) = reply.get(from..mark.start) else { continue };
        match open {
            Some(opening) if mark.closes(&opening) => {
                past_thought |= mark.holds == Holds::Thought;
                open = None;
            }
            Some(_) => continue,
            None if mark.holds == Holds::Response => kept.extend([before, "\n"]),
            None if !mark.closing => {
                // Templates hand a tool's output over as a turn of the user's.
                let header = before.trim_end().strip_suffix("user");
                let before = header.filter(|_| mark.holds == Holds::ToolOutput).unwrap_or(before);
                // The line break keeps the two sides from forming one value or tag.
                kept.extend([before, "\n"]);
                open = Some(mark);
            }
            // The chat template opened this block: before the reply, or in a turn that is invented.
            None => {
                kept.push_str(before);
                if let (turn, true) = if past_thought { own_turn(&kept) } else { ("", false) } {
                    return Some(turn.to_owned().into());
                }
                kept.clear();
                past_thought |= mark.holds == Holds::Thought;
            }
        }
        from = mark.end;
    }
    if let Some(opening) = open {
        let (turn, is_cut) = own_turn(&kept);
        return (is_cut || opening.holds == Holds::ToolOutput).then(|| turn.to_owned().into());
    }
    let rest = &reply[from..];
    if kept.trim().is_empty() {
        return Some(own_turn(rest).0.into());
    }
    Some(own_turn(&(kept + rest)).0.to_owned().into())
}

/// Decoding without special tokens runs the names of channels into the text:
/// `analysisWe need…assistantfinal…`.
fn after_final_channel(reply: &str) -> Option<&str> {
    reply.rsplit_once("assistantfinal").map(|(_, answer)| answer)
}

/// Whether a mark is only spoken of, as in "no `<think>` tags".
fn is_inline_code(before: &str, after: &str) -> bool {
    before.ends_with(" `") && after.starts_with('`') && !after.starts_with("``")
}
