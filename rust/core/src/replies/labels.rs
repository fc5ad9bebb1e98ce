//! Finds the labels of fields in a line, however they are spelt or formatted.

use std::ops::Range;

/// Filler words on either side of a label that belong to it.
const MOST_FILLERS: usize = 4;
/// Bytes of letters from which a label is a question, which may hold a comma or a colon.
const SHORTEST_QUESTION: usize = 30;

/// Phrases by their letters and digits alone, in order, each with its meaning.
type Phrases = Vec<(String, usize)>;

/// Labels by their letters and digits alone, so that `final_position` is `**Final position**`.
pub struct Labels {
    labels: Phrases,
    fillers: Phrases,
}

struct Word {
    /// Its place among the characters of the text, and among the bytes of all the letters.
    place: Range<usize>,
    letters: Range<usize>,
    follows_break: bool,
}

impl Labels {
    /// A label listed twice keeps its first meaning. `fillers` leave a label's meaning as it is.
    pub fn new(labels: &[(String, usize)], fillers: &[String]) -> Self {
        let sorted = |mut phrases: Phrases| {
            phrases.sort_by(|a, b| a.0.cmp(&b.0));
            phrases
        };
        Self {
            labels: sorted(labels.iter().map(|(label, it)| (words(label).0, *it)).collect()),
            fillers: sorted(fillers.iter().map(|filler| (words(filler).0, 0)).collect()),
        }
    }

    /// The first character, the end and the meaning of each label, with its fillers.
    pub fn find(&self, text: &str) -> Vec<(usize, usize, usize)> {
        let (letters, words) = words(text);
        let longest = |phrases: &Phrases, first: usize| {
            let (mut found, mut is_broken) = (None, false);
            for (last, word) in words.iter().enumerate().skip(first) {
                let said = &letters[words[first].letters.start..word.letters.end];
                let next = phrases.get(phrases.partition_point(|it| it.0.as_str() < said));
                let Some((phrase, meaning)) = next.filter(|it| it.0.starts_with(said)) else {
                    break;
                };
                is_broken |= last > first && word.follows_break;
                if phrase == said && (!is_broken || said.len() >= SHORTEST_QUESTION) {
                    found = Some((last + 1, *meaning));
                }
            }
            found
        };
        let goes_on = |at: &usize| words.get(*at).is_some_and(|word| !word.follows_break);
        let filler = |at: usize| longest(&self.fillers, at).map(|(end, _)| end);
        let (mut found, mut first) = (Vec::new(), 0);
        while first < words.len() {
            let starts = std::iter::successors(Some(first), |at| filler(*at).filter(goes_on));
            let labels = starts.take(MOST_FILLERS + 1).filter_map(|at| longest(&self.labels, at));
            let Some((end, meaning)) = labels.reduce(|a, b| if b.0 > a.0 { b } else { a }) else {
                first += 1;
                continue;
            };
            let is_free = |at: &usize| goes_on(at) && longest(&self.labels, *at).is_none();
            let ends = std::iter::successors(Some(end), |at| filler(*at).filter(|_| is_free(at)));
            let end = ends.take(MOST_FILLERS + 1).last().unwrap_or(end);
            found.push((words[first].place.start, words[end - 1].place.end, meaning));
            first = end;
        }
        found
    }
}

/// All letters and digits in lower case, and the words in them. A capital after a small letter
/// starts a word, and so does a number or a Chinese character.
fn words(text: &str) -> (String, Vec<Word>) {
    let (mut letters, mut words) = (String::new(), Vec::<Word>::new());
    let (mut previous, mut follows_break) = (' ', false);
    for (place, character) in text.chars().enumerate() {
        if is_chinese(character) || character.is_alphanumeric() {
            let goes_on = !is_chinese(character)
                && !is_chinese(previous)
                && previous.is_alphanumeric()
                && previous.is_numeric() == character.is_numeric()
                && !(previous.is_lowercase() && character.is_uppercase());
            let from = letters.len();
            letters.push(character.to_ascii_lowercase());
            match words.last_mut().filter(|_| goes_on) {
                Some(word) => (word.place.end, word.letters.end) = (place + 1, letters.len()),
                None => {
                    let (place, letters) = (place..place + 1, from..letters.len());
                    words.push(Word { place, letters, follows_break });
                }
            }
            follows_break = false;
        }
        follows_break |= ",;:|=./?，；：".contains(character);
        previous = character;
    }
    (letters, words)
}

pub fn is_chinese(character: char) -> bool {
    ('一'..='鿿').contains(&character)
}
