//! Finds the structure of a model's reply, in time linear in its length. Knows no task.

mod blocks;
mod braces;
mod choice;
mod echo;
mod labels;
mod lines;
mod object;
mod reasoning;
mod tags;

use std::borrow::Cow;

use blocks::Blocks;
pub use choice::offers_choice;
pub use labels::Labels;
pub use lines::{Line, last_line};
pub use object::{Member, Value, objects};

/// How a reply marks its final answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Block,
    OpenBlock,
    Boxed,
    Json,
    /// Nothing is marked.
    Text,
}

impl Form {
    pub fn name(self) -> &'static str {
        match self {
            Self::Block => "block",
            Self::OpenBlock => "open-block",
            Self::Boxed => "boxed",
            Self::Json => "json",
            Self::Text => "text",
        }
    }
}

/// The last final answer outside reasoning and outside any echo of the prompt.
pub fn final_answer(reply: &str, prompt: &str, strict: bool) -> Option<(Form, String)> {
    let text = reasoning::drop_reasoning(reply)?;
    let blocks = Blocks::scan(&text, prompt);
    if let Some(block) = blocks.last(strict) {
        let answer = blocks.offer.with_rival(block.text);
        if block.closed {
            return Some((Form::Block, answer));
        }
        // An echo's own tags cut short the block that holds it.
        let said = || echo::drop_echo(&answer, prompt, Vec::new()).into_owned();
        return (!strict).then(|| (Form::OpenBlock, said()));
    }
    if strict {
        return None;
    }
    let text = echo::drop_echo(&text, prompt, blocks.echoes);
    Some(braces::last_braced(&text).unwrap_or_else(|| (Form::Text, text.into_owned())))
}

/// All that a reply says outside reasoning and outside any echo of the prompt.
pub fn own_words(reply: &str, prompt: &str) -> String {
    let text = reasoning::drop_reasoning(reply).unwrap_or(Cow::Borrowed(""));
    echo::drop_echo(&text, prompt, Blocks::scan(&text, prompt).echoes).into_owned()
}
