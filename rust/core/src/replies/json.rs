//! Splits JSON as models write it into keys and the text of their values, one level at a time.
//!
//! It forgives other quotes or none, comments, full-width punctuation, and missing or spare
//! commas. A value runs to the next key, so that `8 or 9` and `1,094` reach the caller whole.

/// How far a key may lie ahead, and how long it may be, in bytes.
const KEY_REACH: usize = 256;
const LONGEST_BARE_KEY: usize = 48;

/// A key, which is empty in a list, the text of its value, and any comment on the same line.
pub type Member<'a> = (&'a str, &'a str, &'a str);

/// The members of the object or list that `text` starts with, repeats included. A plain value
/// that touches the end of the text is left out: `1` may be the start of `18`.
pub fn members(text: &str) -> Vec<Member<'_>> {
    let is_list = text.starts_with('[');
    let (mut found, mut rest) = (Vec::new(), text.strip_prefix(['{', '[']).unwrap_or(""));
    loop {
        rest = skip_filler(rest);
        if rest.is_empty() || rest.starts_with(if is_list { ']' } else { '}' }) {
            return found;
        }
        let named = if is_list { Some(("", rest)) } else { key(rest) };
        let all = named.map_or(rest, |(_, after)| after.trim_start());
        let (end, next) = value_end(all, is_list);
        let (value, comment) = (&all[..end], all[end..next].lines().next().unwrap_or(""));
        if let Some((name, _)) = named.filter(|_| end < all.len() || value.starts_with(['{', '[']))
        {
            found.push((name, value, comment.trim_matches(is_separator)));
        }
        rest = &all[next..];
    }
}

/// Where the value that starts `all` ends, and where the next member or the closing bracket is.
fn value_end(all: &str, is_list: bool) -> (usize, usize) {
    let (mut rest, mut depth, mut end, mut in_word) = (all, 0_usize, 0, false);
    while let Some(next) = rest.chars().next() {
        let filled = skip_filler(rest);
        if filled.len() < rest.len() {
            let filler = &rest[..rest.len() - filled.len()];
            let separates = filler.contains(|it| is_comma(it) || it == '\n');
            (rest, in_word) = (filled, false);
            let is_next = || is_list || key(filled).is_some();
            let opens = filled.starts_with(if is_list { '{' } else { '"' });
            if depth == 0 && (separates || opens) && is_next() {
                break;
            }
            continue;
        }
        match next {
            _ if depth == 0 && next == if is_list { ']' } else { '}' } => break,
            '{' | '[' => depth += 1,
            '}' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        rest = &rest[next.len_utf8()..];
        if let Some(quote) = closing_quote(next).filter(|_| !in_word) {
            // A string that lacks its closing quote ends with its line.
            let line_end = || rest.find('\n').unwrap_or(rest.len());
            let closed = string_end(rest, quote).map(|at| at + quote.len_utf8());
            rest = &rest[closed.unwrap_or_else(line_end)..];
        }
        in_word = next.is_alphanumeric() || next == '\\';
        end = all.len() - rest.len();
    }
    (if depth > 0 { all.len() } else { end }, all.len() - rest.len())
}

/// Whether the text after an opening brace starts with a key.
pub fn starts_object(text: &str) -> bool {
    !text.starts_with(['{', '}']) && key(skip_filler(near(text))).is_some()
}

fn closing_quote(opening: char) -> Option<char> {
    match opening {
        '"' | '\'' | '`' | '＂' => Some(opening),
        '“' => Some('”'),
        '‘' => Some('’'),
        _ => None,
    }
}

/// The key that `text` starts with, and what follows its colon.
fn key(text: &str) -> Option<(&str, &str)> {
    let first = text.chars().next()?;
    let (name, rest) = if let Some(inside) = text.strip_prefix("\\\"") {
        let end = near(inside).find("\\\"")?;
        (&inside[..end], &inside[end + 2..])
    } else if let Some(quote) = closing_quote(first) {
        let inside = &text[first.len_utf8()..];
        let end = string_end(near(inside), quote)?;
        (&inside[..end], &inside[end + quote.len_utf8()..])
    } else {
        let in_name = |it: char| it.is_alphanumeric() || matches!(it, '_' | ' ' | '*');
        let ends = |(at, it): &(usize, char)| !in_name(*it) || *at > LONGEST_BARE_KEY;
        text.split_at(text.char_indices().find(ends).filter(|(at, _)| *at > 0)?.0)
    };
    Some((name, rest.trim_start().strip_prefix([':', '：'])?))
}

fn after_comment(text: &str) -> Option<&str> {
    if let Some(rest) = text.strip_prefix("/*") {
        return Some(rest.split_once("*/").map_or("", |(_, rest)| rest));
    }
    let is_comment = text.starts_with("//") || text.starts_with('#');
    is_comment.then(|| &text[text.find('\n').unwrap_or(text.len())..])
}

/// Skips white space, commas and comments.
pub fn skip_filler(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(is_separator);
        match after_comment(text).or_else(|| text.strip_prefix("\\n")) {
            Some(rest) => text = rest,
            None => return text,
        }
    }
}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || is_comma(character)
}

fn is_comma(character: char) -> bool {
    matches!(character, ',' | '，' | ';' | '；')
}

/// Where the closing quote is, if the line has one.
pub fn string_end(text: &str, quote: char) -> Option<usize> {
    let mut escaped = false;
    for (at, character) in text.char_indices().take_while(|(_, it)| *it != '\n') {
        if character == quote && !escaped {
            return Some(at);
        }
        escaped = character == '\\' && !escaped;
    }
    None
}

fn near(text: &str) -> &str {
    &text[..(0..=KEY_REACH.min(text.len())).rfind(|at| text.is_char_boundary(*at)).unwrap_or(0)]
}
