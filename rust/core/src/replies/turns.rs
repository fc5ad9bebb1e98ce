//! Cuts off the turns that a model invents after its answer.

use memchr::{memchr_iter, memchr3_iter, memmem};

use super::tags::Tag;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Speaker {
    System,
    User,
    Assistant,
    /// A base model's next exercise. Only after an answer block is it surely no heading.
    Question,
    Answer,
    /// The end of the model's text, which a server passed over.
    Nobody,
}

use Speaker::{Answer, Assistant, Nobody, Question, System, User};

/// Names that start a turn: before a colon, alone on a line, or beside a chat template's token.
const NAMES: [(&str, Speaker); 19] = [
    ("system", System),
    ("user", User),
    ("human", User),
    ("用户", User),
    ("assistant", Assistant),
    ("model", Assistant),
    ("ai", Assistant),
    ("response", Assistant),
    ("助手", Assistant),
    ("instruction", Question),
    ("question", Question),
    ("q", Question),
    ("题目", Question),
    ("问", Question),
    ("answer", Answer),
    ("a", Answer),
    ("答案", Answer),
    ("答", Answer),
    ("回答", Answer),
];
const TOKENS: [(&str, Speaker); 12] = [
    ("<|system|>", System),
    ("<|user|>", User),
    ("<｜user｜>", User),
    ("<|user_token|>", User),
    ("[inst]", User),
    ("<|assistant|>", Assistant),
    ("<｜assistant｜>", Assistant),
    ("<|chatbot_token|>", Assistant),
    ("<|endoftext|>", Nobody),
    ("<|end_of_text|>", Nobody),
    ("<｜end▁of▁sentence｜>", Nobody),
    ("<eos>", Nobody),
];
/// Bytes of Markdown and spaces beside a name.
const LONGEST_MARKUP: usize = 8;
const LONGEST_NAME: usize = 12;

#[derive(Clone, Copy)]
struct Header {
    speaker: Speaker,
    start: usize,
    end: usize,
}

/// The model's own turn, and whether an invented one follows it.
pub fn own_turn(text: &str) -> (&str, bool) {
    let mut others = headers(text).filter(|it| !matches!(it.speaker, Assistant | Answer));
    let Some(first) = others.next() else { return (text, false) };
    // A transcript starts with the real question.
    let is_transcript =
        matches!(first.speaker, System | User) && is_blank_or_tokens(&text[..first.start]);
    let reply = if is_transcript { headers(text).find(|it| it.speaker == Assistant) } else { None };
    let from = reply.map_or(0, |it| it.end);
    let text = &text[from..];

    let last_of = |who| headers(text).filter(|it| it.speaker == who).last().map(|it| it.start);
    let assistant = last_of(Assistant).max(memmem::rfind(text.as_bytes(), b"[/INST]"));
    let answer = last_of(Answer);
    let mut ends = block_ends(text);
    let first_block = ends.next();
    let last_block = ends.last().or(first_block);
    let invented = headers(text).find(|header| {
        let follows = |other: Option<usize>| other.is_some_and(|at| at > header.start);
        let after_block = first_block.is_some_and(|at| at < header.start);
        match header.speaker {
            System | Assistant | Answer => false,
            Nobody => after_block,
            Question => after_block && (follows(answer) || follows(assistant)),
            User if after_block => true,
            // After a colon, the model only quotes the real question.
            User if follows(assistant) => !text[..header.start].trim_end().ends_with([':', '：']),
            // With no reply to it, "User: wants a route" may be a note on the way to the block.
            User => last_block.is_none() && !text[header.end..].trim_start().is_empty(),
        }
    });
    invented.map_or((text, false), |header| (&text[..header.start], true))
}

fn is_blank_or_tokens(text: &str) -> bool {
    text.trim().split_inclusive('>').all(|it| it.trim().starts_with('<') && it.ends_with('>'))
}

fn block_ends(text: &str) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    memchr_iter(b'<', bytes)
        .filter(|at| Tag::at(&bytes[*at..]).is_some_and(|tag| tag.closing && tag.is("answer")))
}

/// A header starts a line or is a token. It may also follow a tag: `<|im_start|>user`.
fn headers(text: &str) -> impl Iterator<Item = Header> {
    let bytes = text.as_bytes();
    let places = memchr3_iter(b'\n', b'<', b'>', bytes);
    let starts = places.map(|at| at + usize::from(bytes[at] != b'<'));
    std::iter::once(0).chain(starts).filter_map(|start| {
        let (speaker, length) = header_at(&bytes[start..])?;
        Some(Header { speaker, start, end: start + length })
    })
}

fn header_at(text: &[u8]) -> Option<(Speaker, usize)> {
    let rest = skip_markup(text);
    let (speaker, rest) = match rest {
        [b'<' | b'[', second, ..] if b"|\xEFeIi".contains(second) => starting(rest, &TOKENS)?,
        [first, ..] if may_start_name(*first) => named(rest)?,
        _ => return None,
    };
    Some((speaker, text.len() - rest.len()))
}

/// Spares most lines the look-up.
fn may_start_name(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let (mut table, mut index) = ([false; 256], 0);
        while index < NAMES.len() {
            let first = NAMES[index].0.as_bytes()[0];
            table[first as usize] = true;
            table[first.to_ascii_uppercase() as usize] = true;
            index += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

fn named(text: &[u8]) -> Option<(Speaker, &[u8])> {
    // A name in Latin letters is a whole word, and what follows it rules out most lines.
    let letters = text.iter().take(LONGEST_NAME).take_while(|it| it.is_ascii_alphabetic()).count();
    if letters > 0 && !b":\r\n<\xEF".contains(skip_markup(&text[letters..]).first()?) {
        return None;
    }
    let (speaker, rest) = starting(text, &NAMES)?;
    let rest = skip_markup(rest);
    let is_role = matches!(speaker, System | User | Assistant);
    let is_alone = rest.starts_with(b"\n") || rest.starts_with(b"\r\n") || rest.starts_with(b"<|");
    let colon = rest.strip_prefix(b":").or_else(|| rest.strip_prefix("：".as_bytes()));
    Some((speaker, colon.or((is_role && is_alone).then_some(rest))?))
}

/// The first of the `words` that `text` starts with, in any case, and what follows it.
fn starting<'a>(text: &'a [u8], words: &[(&str, Speaker)]) -> Option<(Speaker, &'a [u8])> {
    words.iter().find_map(|(word, speaker)| {
        let (start, rest) = text.split_at_checked(word.len())?;
        start.eq_ignore_ascii_case(word.as_bytes()).then_some((*speaker, rest))
    })
}

fn skip_markup(text: &[u8]) -> &[u8] {
    let is_markup = |byte: &&u8| matches!(byte, b' ' | b'#' | b'*');
    &text[text.iter().take(LONGEST_MARKUP).take_while(is_markup).count()..]
}
