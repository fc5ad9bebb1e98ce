//! Scans a model's reply into spans, in time linear in its length. It knows no task, and leaves
//! the choice of the final answer to its caller.

mod blocks;
mod braces;
mod echo;
mod exact;
mod json;
mod labels;
mod move_tokens;
mod reasoning;
mod repair;
mod routes;
mod tags;
mod turns;

use std::borrow::Cow;

pub use braces::split_marks;
pub use exact::{Kind, Value, exact_records};
pub use json::members;
pub use labels::Labels;
pub use move_tokens::{Class, MoveWords, add_up};
pub use reasoning::{opens_thought, words_after_thought};
pub use repair::{narrowed, repaired};
pub use routes::{read_route, route_mentions};

/// Spans that are kept apart, from the end. Earlier ones become one text, without their marks.
const MOST_SPANS: usize = 65;

/// What marks a span.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Form {
    Block,
    OpenBlock,
    /// Tags that say "answer" in another way than the prompt's.
    Tagged,
    Boxed,
    Json,
    Text,
}

pub type Span<'a> = (Form, Cow<'a, str>);

/// The model's own words: texts, with a marked span between each two. Reasoning, other turns and
/// echoes of the prompt are left out. Only blocks are marked under `strict`, or before a block.
pub fn scan<'a>(reply: &'a str, prompt: &str, strict: bool) -> Vec<Span<'a>> {
    let of_changed = |text: &str| spans(text, prompt, strict).into_iter().map(owned).collect();
    match repaired(reply) {
        Cow::Borrowed(reply) => match reasoning::final_words(reply).unwrap_or_default() {
            Cow::Borrowed(text) => spans(text, prompt, strict),
            Cow::Owned(text) => of_changed(&text),
        },
        Cow::Owned(reply) => of_changed(&reasoning::final_words(&reply).unwrap_or_default()),
    }
}

fn owned<'a>((form, text): (Form, impl Into<String>)) -> Span<'a> {
    (form, text.into().into())
}

fn spans<'a>(text: &'a str, prompt: &str, strict: bool) -> Vec<Span<'a>> {
    let (blocks, echoes) = blocks::own_blocks(text, prompt);
    let (mut spans, mut from) = (Vec::new(), 0);
    let last_start = blocks.last().map(|it| it.start);
    for block in blocks {
        spans.push((Form::Text, Cow::Borrowed(&text[from..block.start])));
        spans.push(match block.closed {
            true => (Form::Block, braces::without_box_tokens(block.text)),
            false if Some(block.start) != last_start => (Form::OpenBlock, block.text.into()),
            // An echo's own tags cut short the block that holds it.
            false => (Form::OpenBlock, echo::drop_echo(block.text, prompt, Vec::new())),
        });
        from = block.end;
    }
    if strict || text[from..].trim().is_empty() {
        spans.push((Form::Text, "".into()));
    } else {
        let later = echoes.iter().filter(|it| it.end > from);
        let known = later.map(|it| it.start.saturating_sub(from)..it.end - from).collect();
        let rest = echo::drop_echo(&text[from..], prompt, known);
        spans.extend(split_marks(&without_programs(&rest)).into_iter().map(owned));
    }
    if let Some(last) = spans.len().checked_sub(MOST_SPANS) {
        let earlier: Vec<_> = spans.drain(..=last).map(|(_, it)| it).collect();
        spans.insert(0, (Form::Text, earlier.join(" ").into()));
    }
    spans
}

/// The text without its fenced programs, whose variables only look like answers.
fn without_programs(text: &str) -> Cow<'_, str> {
    let is_code = |line: &str| {
        let line = line.trim();
        let starts = |words: &[&str]| words.iter().any(|word| line.starts_with(word));
        (starts(&["def ", "function "]) && line.contains('('))
            || starts(&["import ", "for (", "while ("])
            || (starts(&["from "]) && line.contains(" import "))
            || (starts(&["for ", "while "]) && line.ends_with(':'))
    };
    if !text.contains("```") {
        return text.into();
    }
    let parts = text.split("```").enumerate();
    let kept = parts.map(|(n, it)| if n % 2 == 1 && it.lines().any(is_code) { "\n" } else { it });
    kept.collect::<Vec<_>>().join("```").into()
}
