//! Finds labelled and numbered lines and table rows, from the end of a text backwards.

use memchr::{memchr2_iter, memrchr};

use super::labels::{LONGEST_LABEL, Labels, narrow};

/// The separators of one label that are tried: "Final answer: Health: 8" needs two.
const MOST_SEPARATORS: usize = 3;
const HEADING_REACH: usize = 400;

#[derive(Debug, PartialEq, Eq)]
pub struct Line<'a> {
    pub start: usize,
    pub end: usize,
    /// Its number in a list, and the text after that.
    pub number: Option<usize>,
    pub body: &'a str,
    /// The meaning of each known label, with the text of its value.
    pub values: Vec<(usize, &'a str)>,
    /// Enough of the text before it to hold the heading of its list.
    pub above: &'a str,
}

/// The last line up to the byte `end` that has a known label or a number up to `highest`.
pub fn last_line<'a>(
    text: &'a str,
    mut end: usize,
    labels: &Labels,
    highest: usize,
) -> Option<Line<'a>> {
    loop {
        let before = text.get(..end)?;
        let start = memrchr(b'\n', before.as_bytes()).map_or(0, |at| at + 1);
        let above = || {
            (start.saturating_sub(HEADING_REACH)..start)
                .find_map(|at| text.get(at..start))
                .unwrap_or("")
        };
        let (number, listed, body) = list_item(&before[start..]);
        let number = number.filter(|it| (1..=highest).contains(it));
        if let Some(values) = columns(&before[start..], &text[end..], labels) {
            if !values.is_empty() {
                return Some(Line { start, end, number: None, body, values, above: above() });
            }
        } else {
            let mut values = labelled_values(body, listed, labels);
            if values.is_empty() && (listed || before[start..].starts_with(['#', '*'])) {
                // A heading, whose value may be on the next line.
                values.extend(labels.meaning(body).map(|meaning| (meaning, "")));
            }
            if number.is_some() || !values.is_empty() {
                return Some(Line { start, end, number, body, values, above: above() });
            }
        }
        end = start.checked_sub(1)?;
    }
}

/// A line's number, whether it is an item of a list at all, and the rest of it.
fn list_item(line: &str) -> (Option<usize>, bool, &str) {
    let line = line.trim_start();
    let is_bullet = line.starts_with(['-', '+', '•']) || line.starts_with("* ");
    let is_markup = |it: char| it.is_whitespace() || "-+•*#>|_`\u{feff}".contains(it);
    let body = line.trim_start_matches(is_markup);
    match numbered(body) {
        Some((number, rest)) => (Some(number), true, rest),
        None => (None, is_bullet, body),
    }
}

/// Reads `4.`, `4)`, `(4)`, `4、`, `Q4:`, `第4题：`, `④`, a keycap or a table's `4 |`.
fn numbered(text: &str) -> Option<(usize, &str)> {
    let first = text.chars().next()?;
    if ('①'..='⑳').contains(&first) {
        return Some((first as usize - '①' as usize + 1, &text[first.len_utf8()..]));
    }
    let openings = ["Question", "Answer", "Q", "问题", "第", "(", "（", "["];
    let text = openings.iter().find_map(|it| text.strip_prefix(it)).unwrap_or(text).trim_start();
    let rest = text.trim_start_matches(|it| narrow(it).is_ascii_digit());
    let digits = text[..text.len() - rest.len()].chars().filter_map(|it| narrow(it).to_digit(10));
    let number = digits.take(9).fold(0, |number, digit| number * 10 + digit as usize);
    let rest = rest.trim_start_matches(['*', ' ', '题', '问', '\u{fe0f}']);
    let mark = rest.chars().next().filter(|it| ".):]|、\u{20e3}".contains(narrow(*it)))?;
    let rest = &rest[mark.len_utf8()..];
    (number > 0).then_some((number, rest))
}

/// The values under a table's header of labels. `None` for any other line, and empty where the
/// table has several rows, which trace the steps and give no answer.
fn columns<'a>(line: &str, below: &'a str, labels: &Labels) -> Option<Vec<(usize, &'a str)>> {
    fn cells(row: &str) -> impl Iterator<Item = &str> {
        row.trim().trim_matches('|').split('|')
    }
    if !line.contains('|') {
        return None;
    }
    let mut rows = below.lines().skip(1);
    rows.next().filter(|rule| rule.contains('-') && rule.chars().all(|it| "|-: ".contains(it)))?;
    let meanings: Vec<_> = cells(line).map(|cell| labels.meaning(cell)).collect();
    if meanings.iter().flatten().count() < meanings.len().min(2) {
        return None;
    }
    let row = rows.next().filter(|_| !rows.next().is_some_and(|next| next.contains('|')));
    let values = meanings.into_iter().zip(row.into_iter().flat_map(cells));
    Some(values.filter_map(|(meaning, value)| Some((meaning?, value))).collect())
}

/// A line starts with a label or has none. Further ones may follow a comma or the like.
fn labelled_values<'a>(body: &'a str, listed: bool, labels: &Labels) -> Vec<(usize, &'a str)> {
    let mut values = Vec::new();
    let mut current = question(body, labels)
        .or_else(|| label(body, labels))
        .or_else(|| listed.then(|| sentence(body, labels))?);
    while let Some((meaning, mut rest)) = current {
        // A key may be followed by its question, and that by a label.
        for read in [question, label] {
            let is_again = |(again, after): &(usize, &str)| {
                let label = &rest[..rest.len() - after.len()];
                // The last cell of "| Alive | alive |" is a value.
                let is_last_cell = label.ends_with('|') && after.trim().is_empty();
                *again == meaning && !is_last_cell && labels.meaning(label).is_some()
            };
            rest = read(rest, labels).filter(is_again).map_or(rest, |(_, after)| after);
        }
        let next = next_label(rest, labels);
        values.push((meaning, &rest[..next.map_or(rest.len(), |(at, _)| at)]));
        current = next.map(|(_, found)| found);
    }
    values
}

/// Where the value that starts `text` ends, with the label that follows it.
fn next_label<'a>(text: &'a str, labels: &Labels) -> Option<(usize, (usize, &'a str))> {
    let is_break = |it: char| matches!(narrow(it), ',' | ';' | '|' | '.' | '。' | '、');
    let mut depth = 0_usize;
    for (at, character) in text.char_indices() {
        match narrow(character) {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ if depth == 0 && is_break(character) => {
                let rest = &text[at + character.len_utf8()..];
                let stop =
                    rest.char_indices().find(|(at, it)| is_break(*it) || *at > LONGEST_LABEL);
                let piece = &rest[..stop.map_or(rest.len(), |(at, it)| at + it.len_utf8())];
                if let Some((meaning, after)) = label(piece, labels) {
                    return Some((at, (meaning, &rest[piece.len() - after.len()..])));
                }
            }
            _ => {}
        }
    }
    None
}

/// The known label that `text` starts with, and what follows its separator.
fn label<'a>(text: &'a str, labels: &Labels) -> Option<(usize, &'a str)> {
    let mut from = 0;
    for (at, length) in separators(text).take(MOST_SEPARATORS) {
        if let Some(meaning) = labels.meaning(&text[from..at]) {
            // "Move 12: health: 9" and "Start: health: 10" are steps of the scratch work.
            let is_step = from > 0 && labels.qualifies(&text[..from]);
            return (!is_step).then(|| (meaning, &text[at + length..]));
        }
        from = at + length;
    }
    None
}

/// The known question that `text` starts with, and what follows it. It may hold a colon, and an
/// instruction may come after its question mark.
fn question<'a>(text: &'a str, labels: &Labels) -> Option<(usize, &'a str)> {
    let near = &text.as_bytes()[..text.len().min(LONGEST_LABEL)];
    let is_mark = |at: &usize| near[*at] == b'?' || near[..=*at].ends_with("？".as_bytes());
    let end = memchr2_iter(b'?', "？".as_bytes()[2], near).find(is_mark)? + 1;
    let known = |end: usize| Some((labels.meaning(&text[..end])?, &text[end..]));
    let stop = text[end..].char_indices().take(LONGEST_LABEL).find(|(_, it)| ".。".contains(*it));
    stop.and_then(|(at, it)| known(end + at + it.len_utf8())).or_else(|| known(end))
}

/// The place and length of each mark that can end a label.
fn separators(text: &str) -> impl Iterator<Item = (usize, usize)> {
    const WIDE: [&str; 6] = ["：", "＝", "？", "→", "—", "–"];
    let bytes = text.as_bytes();
    bytes.iter().take(LONGEST_LABEL).enumerate().filter_map(move |(at, byte)| match byte {
        b'=' if bytes[at..].starts_with(b"=>") => Some((at, 2)),
        b':' | b'=' | b'?' | b'|' | b'\t' => Some((at, 1)),
        b'-' if bytes[at..].starts_with(b"->") => Some((at, 2)),
        b'-' if bytes[at..].starts_with(b"- ") && bytes[..at].ends_with(b" ") => Some((at, 1)),
        0xE2 | 0xEF => {
            let mark = WIDE.iter().find(|it| bytes[at..].starts_with(it.as_bytes()))?;
            Some((at, mark.len()))
        }
        _ => None,
    })
}

/// Reads "the health is 8".
fn sentence<'a>(text: &'a str, labels: &Labels) -> Option<(usize, &'a str)> {
    labels.copulas.iter().find_map(|copula| {
        let (subject, rest) = text.split_once(copula.as_str())?;
        Some((labels.meaning(subject)?, rest))
    })
}
