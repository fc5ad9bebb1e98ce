//! Drops what a model marks as its reasoning.

use std::borrow::Cow;

use memchr::memchr3_iter;

use super::tags::Tag;

const TAGS: [&str; 6] = ["think", "thinking", "thought", "reasoning", "scratchpad", "seed:think"];
/// Opening and closing marks that some chat templates leave in the text.
const TOKENS: [[&str; 2]; 4] = [
    ["[THINK]", "[/THINK]"],
    ["◁think▷", "◁/think▷"],
    ["<|begin_of_thought|>", "<|end_of_thought|>"],
    ["<|channel|>analysis", "<|channel|>final<|message|>"],
];

struct Mark {
    kind: &'static str,
    closing: bool,
    length: usize,
}

fn mark_at(text: &[u8]) -> Option<Mark> {
    if let Some(tag) = Tag::at(text) {
        let kind = TAGS.into_iter().find(|name| tag.is(name))?;
        return Some(Mark { kind, closing: tag.closing, length: tag.length });
    }
    TOKENS.iter().find_map(|pair| {
        let side = pair.iter().position(|token| text.starts_with(token.as_bytes()))?;
        Some(Mark { kind: pair[0], closing: side == 1, length: pair[side].len() })
    })
}

/// The reply without its reasoning, or `None` if the reasoning never ends.
pub fn drop_reasoning(reply: &str) -> Option<Cow<'_, str>> {
    let reply = final_channel(reply)?;
    let bytes = reply.as_bytes();
    let (mut kept, mut from, mut open) = (String::new(), 0, None);
    for at in memchr3_iter(b'<', b'[', "◁".as_bytes()[0], bytes) {
        let Some(mark) = mark_at(&bytes[at..]).filter(|_| at >= from) else { continue };
        match (open, mark.closing) {
            _ if is_inline_code(&reply[..at], &reply[at + mark.length..]) => continue,
            (None, false) => {
                // The line break keeps the two sides from forming one value or tag.
                kept.extend([&reply[from..at], "\n"]);
                open = Some(mark.kind);
            }
            // The chat template opened this block, before the reply began.
            (None, true) => kept.clear(),
            (Some(kind), true) if same_kind(kind, mark.kind) => open = None,
            _ => continue,
        }
        from = at + mark.length;
    }
    let rest = &reply[from..];
    open.is_none().then(|| if kept.trim().is_empty() { rest.into() } else { (kept + rest).into() })
}

/// Decoding without special tokens runs the names of channels into the text:
/// `analysisWe need…assistantfinal…`.
fn final_channel(reply: &str) -> Option<&str> {
    let starts_sentence = |it: char| it.is_alphabetic() && !it.is_lowercase();
    match reply.strip_prefix("analysis") {
        Some(rest) if rest.starts_with(starts_sentence) => {
            rest.rsplit_once("assistantfinal").map(|(_, answer)| answer)
        }
        _ => Some(reply),
    }
}

/// Whether a mark is only spoken of, as in "no `<think>` tags".
fn is_inline_code(before: &str, after: &str) -> bool {
    before.ends_with(" `") && after.starts_with('`') && !after.starts_with("``")
}

/// Models mix up `think` and `thinking`, but `</reasoning>` inside `<think>` ends nothing.
fn same_kind(opened: &str, closed: &str) -> bool {
    opened == closed || (opened.starts_with("think") && closed.starts_with("think"))
}
