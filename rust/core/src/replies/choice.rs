//! Tells two answers that are offered side by side from an answer and its correction.

use super::labels::letters;

/// Bytes between two answers that can be one "or" with all its formatting.
const LONGEST_GAP: usize = 64;

/// The words that offer another answer, by their letters alone.
pub struct Hedges {
    choices: Vec<String>,
    doubts: Vec<String>,
}

impl Hedges {
    /// `choices` are words such as "or", and `doubts` such as "maybe".
    pub fn new(choices: &[String], doubts: &[String]) -> Self {
        let reduce = |words: &[String]| words.iter().map(|word| letters(word)).collect();
        Self { choices: reduce(choices), doubts: reduce(doubts) }
    }

    /// Whether `gap` says "or" and nothing else. "Or rather" corrects, and is no choice.
    pub fn offers_choice(&self, gap: &str) -> bool {
        if gap.len() > LONGEST_GAP {
            return false;
        }
        let said = letters(gap);
        // The second answer may open a fence.
        let said = said.trim_end_matches("json");
        let is_hedge = |words: &str| {
            let bare = words.trim_end_matches('是');
            self.choices.iter().chain(&self.doubts).any(|it| it == words || it == bare)
        };
        is_hedge(said)
            || self.choices.iter().filter_map(|or| said.strip_prefix(or.as_str())).any(is_hedge)
            || gap.trim_end_matches("\\boxed").trim() == "/"
    }
}

/// The last of a reply's answers, and another that it is offered beside.
pub struct Offer<'a> {
    hedges: &'a Hedges,
    last: &'a str,
    end: Option<usize>,
    rival: Option<&'a str>,
}

impl<'a> Offer<'a> {
    pub fn new(hedges: &'a Hedges) -> Self {
        Self { hedges, last: "", end: None, rival: None }
    }

    /// Takes the next `answer`, which with its marks lies from `start` to `end` in the reply.
    pub fn add(&mut self, reply: &str, answer: &'a str, start: usize, end: usize) {
        let gap = self.end.and_then(|from| reply.get(from..start));
        if !gap.is_some_and(|gap| self.hedges.offers_choice(gap)) {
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
