//! Looks up the label that a reply puts before a value, however it is formatted.

use std::collections::HashMap;

/// The longest label that is looked up, in bytes: a whole question fits.
pub const LONGEST_LABEL: usize = 400;
/// Filler words that are taken off one label.
const MOST_FILLERS: usize = 4;

/// Labels by their letters and digits alone, so that `final_position` is `**Final position**`.
pub struct Labels {
    meanings: HashMap<String, usize>,
    has_numbered_label: bool,
    fillers: Vec<String>,
    qualifiers: Vec<String>,
    /// Words that stand for a colon in a list: "the health is 8".
    pub(super) copulas: Vec<String>,
}

impl Labels {
    /// A label listed twice keeps its first meaning. `fillers` may stand before or after a label
    /// without changing it, while one of the `qualifiers` makes it another label.
    pub fn new(
        meanings: &[(String, usize)],
        fillers: &[String],
        qualifiers: &[String],
        copulas: Vec<String>,
    ) -> Self {
        let reduce = |words: &[String]| -> Vec<String> {
            words.iter().map(|word| letters(word)).filter(|word| !word.is_empty()).collect()
        };
        let has_numbered_label = meanings.iter().any(|(label, _)| is_numbered(label));
        let meanings = meanings.iter().rev().map(|(label, it)| (letters(label), *it)).collect();
        let mut fillers = reduce(fillers);
        fillers.sort_by_key(|filler| std::cmp::Reverse(filler.len()));
        Self { meanings, has_numbered_label, fillers, qualifiers: reduce(qualifiers), copulas }
    }

    pub fn meaning(&self, label: &str) -> Option<usize> {
        if label.len() > LONGEST_LABEL || ends_in_comparison(label) {
            return None;
        }
        // Most lines of scratch work start with the number of a step, and need no look-up.
        if !self.has_numbered_label && is_numbered(label) {
            return self.bracketed(label);
        }
        let plain = letters(label);
        self.bare(&plain, MOST_FILLERS)
            .or_else(|| self.bracketed(label))
            .or_else(|| self.translated(&plain))
    }

    /// The brackets are the more exact: "Keys (copper)", "生命 (health)".
    fn bracketed(&self, label: &str) -> Option<usize> {
        let (outside, inside) = label.split_once(['(', '（'])?;
        let (inside, after) = inside.split_once([')', '）'])?;
        if self.qualifies(inside) || !letters(after).is_empty() {
            return None;
        }
        self.bare(&letters(inside), 1).or_else(|| self.bare(&letters(outside), MOST_FILLERS))
    }

    /// A label beside its translation: "生命 health".
    fn translated(&self, label: &str) -> Option<usize> {
        let is_latin = label.as_bytes().first()?.is_ascii();
        let (first, second) =
            label.split_at(label.bytes().position(|it| it.is_ascii() != is_latin)?);
        self.bare(first, MOST_FILLERS).filter(|it| self.bare(second, MOST_FILLERS) == Some(*it))
    }

    /// Whether words beside a label tie it to some moment or limit: "at the start", "move 12".
    pub(super) fn qualifies(&self, words: &str) -> bool {
        let words = letters(words);
        words.contains(|it: char| it.is_ascii_digit())
            || self.qualifiers.iter().any(|word| words.contains(word))
    }

    fn bare(&self, label: &str, fillers_left: usize) -> Option<usize> {
        let (&first, &last) = (label.as_bytes().first()?, label.as_bytes().last()?);
        if let Some(meaning) = self.meanings.get(label) {
            return Some(*meaning);
        }
        let fillers_left = fillers_left.checked_sub(1)?;
        let starting = self.fillers.iter().filter(|it| it.as_bytes().first() == Some(&first));
        let ending = self.fillers.iter().filter(|it| it.as_bytes().last() == Some(&last));
        let without_start = starting.filter_map(|filler| label.strip_prefix(filler.as_str()));
        let without_end = ending.filter_map(|filler| label.strip_suffix(filler.as_str()));
        without_start.chain(without_end).find_map(|rest| self.bare(rest, fillers_left))
    }
}

/// Whether the value after the label is only a bound: "Health > 8", "Health != 8".
fn ends_in_comparison(label: &str) -> bool {
    let label = label.trim_end_matches([' ', '=']);
    let is_tag_or_arrow = || label.contains('<') || label.ends_with("->") || label.ends_with("=>");
    label.ends_with(['!', '<', '~', '≈', '≠', '≤', '≥', '＜', '＞', '～'])
        || (label.ends_with('>') && !is_tag_or_arrow())
}

fn is_numbered(label: &str) -> bool {
    label.bytes().any(|byte| matches!(byte, b'1'..=b'9'))
}

/// The ASCII character for a full-width one.
pub fn narrow(character: char) -> char {
    match character {
        '！'..='～' => char::from_u32(u32::from(character) - 0xFEE0).unwrap_or(character),
        _ => character,
    }
}

/// Letters and digits in lower case, without LaTeX commands and HTML tags.
pub(super) fn letters(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut in_markup = false;
    for character in text.chars().map(narrow) {
        if character.is_ascii_alphabetic() {
            kept.extend((!in_markup).then(|| character.to_ascii_lowercase()));
            continue;
        }
        in_markup = matches!(character, '\\' | '<') || (in_markup && character == '/');
        // The first test spares Chinese the searches in Unicode's tables.
        if ('一'..='鿿').contains(&character) || character.is_ascii_digit() {
            kept.push(character);
        } else if !character.is_ascii() && character.is_alphanumeric() {
            kept.extend(character.to_lowercase());
        }
    }
    kept
}
