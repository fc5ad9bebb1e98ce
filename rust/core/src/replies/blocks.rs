//! Tells a reply's own `<answer>` blocks from those that it echoes or only speaks of.

use std::ops::Range;

use memchr::memchr_iter;

use super::echo::is_layout;
use super::tags::Tag;

/// Bytes of the prompt's wording beside a tag that show it to be quoted.
const QUOTED_CONTEXT: usize = 24;
/// The same, where the wording is a whole sentence or follows a tag that opens no block.
const SHORT_CONTEXT: usize = 8;
/// The prompt's tags that are compared, which bounds the work for each tag of the reply.
const PROMPT_TAGS: usize = 16;
/// What follows a tag that is spoken of: "in the <answer> block above".
const NOUNS: [&str; 8] = ["tag", "block", "section", "format", "标签", "块", "区块", "格式"];

#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub text: &'a str,
    pub closed: bool,
    /// Where the opening tag starts and ends, and where the block ends.
    pub start: usize,
    inside: usize,
    pub end: usize,
}

/// Every opening tag, with the text up to the next tag of either kind.
fn blocks(text: &str) -> impl Iterator<Item = Block<'_>> {
    let bytes = text.as_bytes();
    let mut tags = memchr_iter(b'<', bytes)
        .filter_map(|at| Some((at, Tag::at(&bytes[at..]).filter(|tag| tag.is("answer"))?)))
        .peekable();
    std::iter::from_fn(move || {
        let (start, tag) = tags.find(|(_, tag)| !tag.closing)?;
        let inside = start + tag.length;
        let (stop, closing) = match tags.peek() {
            Some((at, next)) => (*at, if next.closing { next.length } else { 0 }),
            None => (inside + before_cut_tag(&text[inside..]).len(), 0),
        };
        let (text, closed) = (&text[inside..stop], closing > 0);
        Some(Block { text, closed, start, inside, end: stop + closing })
    })
}

/// The text without a closing tag that its end cuts short.
fn before_cut_tag(text: &str) -> &str {
    const CLOSING: &str = "</answer";
    let mut lengths = 1..=CLOSING.len();
    lengths.find_map(|length| text.trim_end().strip_suffix(&CLOSING[..length])).unwrap_or(text)
}

/// The reply's own blocks, and the stretches round the tags that repeat the prompt.
pub fn own_blocks<'a>(reply: &'a str, prompt: &str) -> (Vec<Block<'a>>, Vec<Range<usize>>) {
    let shown: Vec<_> = blocks(prompt).take(PROMPT_TAGS).collect();
    let (mut own, mut echoes) = (Vec::new(), Vec::new());
    for block in blocks(reply) {
        if let Some(echo) = shown.iter().find_map(|it| echo(reply, &block, prompt, it)) {
            echoes.push(echo);
        } else if !is_spoken_of(reply, &block, !own.is_empty()) {
            own.push(block);
        }
    }
    (own, echoes)
}

/// Whether a tag is part of a sentence about the answer. One that `follows_answer` needs less
/// proof, since a remark there is likelier than a second answer that was cut off.
fn is_spoken_of(reply: &str, block: &Block, follows_answer: bool) -> bool {
    let before = &reply[..block.start];
    let mid_line = !before.is_empty() && !before.ends_with('\n');
    let after = match (block.closed, block.text) {
        (true, "..." | "…" | " ... " | " and " | " 和 " | "和") => return mid_line,
        (true, "") => &reply[block.end..],
        (true, _) => return false,
        (false, text) => text,
    };
    let is_code = before.ends_with('`') && after.starts_with('`') && !after.starts_with("```");
    let word = after.trim_start_matches([' ', '*', '"', '\'']);
    let is_named =
        |noun: &&str| word.get(..noun.len()).is_some_and(|it| it.eq_ignore_ascii_case(noun));
    let in_sentence = before.trim_end_matches(' ').ends_with(char::is_alphabetic)
        && after.starts_with([' ', '.', ',', '。', '，', '中', '里'])
        && !word.starts_with(['{', '\n']);
    is_code || (mid_line && NOUNS.iter().any(is_named)) || (follows_answer && in_sentence)
}

/// How far two texts agree, layout aside.
#[derive(Default)]
struct Agreement {
    matched: usize,
    /// The bytes that the agreement takes up in each text.
    reply: usize,
    prompt: usize,
}

fn agreement<'a>(
    reply: impl Iterator<Item = &'a u8>,
    prompt: impl Iterator<Item = &'a u8>,
) -> Agreement {
    let wording = |(_, byte): &(usize, &u8)| !is_layout(**byte);
    let pairs = reply.enumerate().filter(wording).zip(prompt.enumerate().filter(wording));
    pairs.take_while(|((_, a), (_, b))| a.eq_ignore_ascii_case(b)).fold(
        Agreement::default(),
        |so_far, ((a, _), (b, _))| Agreement {
            matched: so_far.matched + 1,
            reply: a + 1,
            prompt: b + 1,
        },
    )
}

/// The stretch of the reply that repeats the prompt's block `shown`, if `block` does so.
fn echo(reply: &str, block: &Block, prompt: &str, shown: &Block) -> Option<Range<usize>> {
    // Enough to take in a sentence, and a bound on the work for one tag.
    const REACH: usize = 160;
    let (said, asked) = (reply.as_bytes(), prompt.as_bytes());
    let inner = agreement(block.text.as_bytes().iter(), shown.text.as_bytes().iter());
    let ends = |text: &str, at: usize| text.as_bytes()[at..].iter().all(|byte| is_layout(*byte));
    let is_prefix = ends(block.text, inner.reply);
    let is_same = is_prefix && block.closed && shown.closed && ends(shown.text, inner.prompt);
    let rest = block.text.as_bytes()[inner.reply..].iter().filter(|byte| !is_layout(**byte));
    if is_template(shown.text) && is_ellipsis(rest) {
        return Some(block.start..block.end);
    }
    let runs_on = !shown.closed && inner.matched >= SHORT_CONTEXT;
    let is_cut_off = is_prefix && !block.closed;
    if !(is_same || runs_on || is_cut_off) {
        return None;
    }

    let before = agreement(
        said[..block.start].iter().rev().take(REACH),
        asked[..shown.start].iter().rev().take(REACH),
    );
    let (context, end) = if is_same {
        let after = agreement(said[block.end..].iter().take(REACH), asked[shown.end..].iter());
        (before.matched + after.matched, block.end + after.reply)
    } else {
        (before.matched + if runs_on { inner.matched } else { 0 }, block.inside + inner.reply)
    };
    let from = shown.start - before.prompt;
    let whole_sentence = context >= SHORT_CONTEXT && has_sentence_start(asked, from..shown.start);
    let quoted =
        context >= QUOTED_CONTEXT || whole_sentence || (is_same && is_template(shown.text));
    quoted.then_some(block.start - before.reply..end)
}

/// Whether the rest of a block only stands for the rest of the template: `{"a": <b>, ...}`.
fn is_ellipsis<'a>(rest: impl Iterator<Item = &'a u8> + Clone) -> bool {
    ["...}", "…}"].iter().any(|dots| rest.clone().copied().eq(dots.bytes()))
}

fn has_sentence_start(prompt: &[u8], stretch: Range<usize>) -> bool {
    let ends_sentence = |text: &[u8]| {
        let text = text.strip_suffix(b" ").unwrap_or(text);
        text.is_empty() || ["\n", ".", "。"].iter().any(|end| text.ends_with(end.as_bytes()))
    };
    // A sentence that starts at the tag itself says nothing of where the tag came from.
    let last_start = stretch.end.saturating_sub(SHORT_CONTEXT);
    (stretch.start..=last_start).any(|at| ends_sentence(&prompt[..at]))
}

/// Whether a block shows the form of an answer, and could never be one.
fn is_template(text: &str) -> bool {
    matches!(text.trim(), "..." | "…") || (text.contains('<') && text.contains('>'))
}
