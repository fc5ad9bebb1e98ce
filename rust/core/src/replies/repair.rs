//! Undoes what a server, a terminal or a keyboard did to a reply's characters.

use std::borrow::Cow;

/// The reply without a terminal's colour codes, and with a tokenizer's bytes decoded.
pub fn repaired(reply: &str) -> Cow<'_, str> {
    let is_undecoded = !reply.contains(' ') && (reply.contains('Ġ') || reply.contains('Ċ'));
    let text = if is_undecoded { decoded(reply).into() } else { Cow::Borrowed(reply) };
    if !text.contains('\x1b') {
        return text;
    }
    let mut pieces = text.split("\x1b[");
    let first = pieces.next();
    let is_parameter = |it: char| it.is_ascii_digit() || matches!(it, ';' | '?');
    let rest = pieces.map(|piece| {
        let command = piece.trim_start_matches(is_parameter);
        command.strip_prefix(|it: char| it.is_ascii_alphabetic()).unwrap_or(piece)
    });
    first.into_iter().chain(rest).collect::<String>().into()
}

/// Byte-level tokenizers write each byte as a printable character: `Ġ` is a space.
fn decoded(reply: &str) -> String {
    let byte = |character: char| match u32::from(character) {
        code @ 0x100..=0x120 => u8::try_from(code - 0x100).ok(),
        code @ 0x121..=0x142 => u8::try_from(code - 0x121 + 0x7F).ok(),
        0x143 => Some(0xAD),
        code => u8::try_from(code).ok(),
    };
    let bytes: Option<Vec<u8>> = reply.chars().map(byte).collect();
    let whole = bytes.map(|it| String::from_utf8_lossy(&it).into_owned());
    whole.unwrap_or_else(|| reply.replace('Ġ', " ").replace('Ċ', "\n"))
}

/// The text with ASCII for full-width characters and typography, and without invisible ones.
pub fn narrowed(text: &str) -> String {
    let narrow = |character: char| match character {
        '！'..='～' => char::from_u32(u32::from(character) - 0xFEE0),
        '。' => Some('.'),
        '、' => Some(','),
        '−' | '–' | '‑' => Some('-'),
        '“' | '”' | '「' | '」' | '『' | '』' | '【' | '】' | '«' | '»' => Some('"'),
        '‘' | '’' => Some('\''),
        '│' => Some('|'),
        '\u{3000}' | '\u{a0}' | '\u{2009}' | '\u{202f}' => Some(' '),
        '\u{200b}' | '\u{2060}' | '\u{feff}' | '\u{fe0e}' | '\u{fe0f}' => None,
        _ => Some(character),
    };
    let mut narrowed = String::with_capacity(text.len());
    narrowed.extend(text.chars().filter_map(narrow));
    narrowed
}
