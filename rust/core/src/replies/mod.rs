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
mod turns;

use std::borrow::Cow;

use blocks::Blocks;
pub use choice::Hedges;
pub use labels::Labels;
pub use lines::{Line, last_line};
pub use object::{Member, Value, objects};
pub use reasoning::{opens_thought, words_after_thought};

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

pub struct Answer {
    pub form: Form,
    pub text: String,
    /// What the model says after it, echoes included.
    pub after: String,
}

impl Answer {
    /// An answer that runs to the end of the reply.
    fn last(form: Form, text: String) -> Self {
        Self { form, text, after: String::new() }
    }
}

/// The last marked answer among the model's final words, outside any echo of the prompt.
pub fn final_answer(reply: &str, prompt: &str, strict: bool, hedges: &Hedges) -> Option<Answer> {
    let text = reasoning::final_words(reply)?;
    let blocks = Blocks::scan(&text, prompt, hedges);
    if let Some(block) = blocks.last(strict) {
        let answer = blocks.offer.with_rival(block.text);
        if block.closed {
            let after = if strict { "" } else { &text[block.end..] };
            return Some(Answer { form: Form::Block, text: answer, after: after.to_owned() });
        }
        // An echo's own tags cut short the block that holds it.
        let said = || echo::drop_echo(&answer, prompt, Vec::new()).into_owned();
        return (!strict).then(|| Answer::last(Form::OpenBlock, said()));
    }
    if strict {
        return None;
    }
    let text = echo::drop_echo(&text, prompt, blocks.echoes);
    let braced = braces::last_braced(&text, hedges);
    Some(braced.unwrap_or_else(|| Answer::last(Form::Text, text.into_owned())))
}

/// All the model's final words outside any echo of the prompt.
pub fn own_words(reply: &str, prompt: &str, hedges: &Hedges) -> String {
    let text = reasoning::final_words(reply).unwrap_or(Cow::Borrowed(""));
    echo::drop_echo(&text, prompt, Blocks::scan(&text, prompt, hedges).echoes).into_owned()
}
