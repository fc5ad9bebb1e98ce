//! Tells two answers that are offered side by side from an answer and its correction.

use super::labels::letters;

/// Bytes between two answers that can be one "or" with all its dressing.
const LONGEST_GAP: usize = 64;
const OR: [&str; 5] = ["or", "alternatively", "或者", "或", "还是"];
const MAYBE: [&str; 9] = [
    "else",
    "maybe",
    "perhaps",
    "possibly",
    "alternatively",
    "itcouldbe",
    "也许",
    "可能",
    "也可能",
];

/// Whether `gap` says "or" and nothing else. "Or rather" corrects, and is no choice.
pub fn offers_choice(gap: &str) -> bool {
    if gap.len() > LONGEST_GAP {
        return false;
    }
    let said = letters(gap);
    // The second answer may open a fence.
    let said = said.trim_end_matches("json");
    let is_maybe = |words: &str| MAYBE.contains(&words.trim_end_matches('是'));
    match OR.iter().find_map(|or| said.strip_prefix(or)) {
        Some(rest) => matches!(rest, "" | "是") || is_maybe(rest),
        None => is_maybe(said) || gap.trim_end_matches("\\boxed").trim() == "/",
    }
}

/// The last of a reply's answers, and another that it is offered beside.
#[derive(Default)]
pub struct Offer<'a> {
    last: &'a str,
    end: Option<usize>,
    rival: Option<&'a str>,
}

impl<'a> Offer<'a> {
    /// Takes the next `answer`, which with its marks lies from `start` to `end` in the reply.
    pub fn add(&mut self, reply: &str, answer: &'a str, start: usize, end: usize) {
        if !self.end.and_then(|from| reply.get(from..start)).is_some_and(offers_choice) {
            self.rival = None;
        } else if !["", answer.trim()].contains(&self.last.trim()) {
            self.rival = Some(self.last);
        }
        (self.last, self.end) = (answer, Some(end));
    }

    /// A choice becomes one hedged answer, which each task judges as it does any hedge.
    pub fn with_rival(&self, answer: &str) -> String {
        self.rival.map_or_else(|| answer.to_owned(), |rival| format!("{rival}\nor\n{answer}"))
    }
}
