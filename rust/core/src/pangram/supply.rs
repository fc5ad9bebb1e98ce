//! Words that a puzzle does not have yet: from a list, from the lexicon, or made up.

use std::collections::HashSet;
use std::hash::{BuildHasherDefault, Hasher};
use std::sync::LazyLock;

use super::lexicon::LEXICON;
use super::word::{Letters, MAX_LETTERS, Word};
use crate::random::Random;

const CONSONANTS: &[u8] = b"bbddffgghjkkllmmnnpprrssttvvwz";
const VOWELS: &[u8] = b"aeiou";
/// Runs of three letters that no made-up word may hold, written backwards.
const UNWELCOME: &str = "gin gen gaf kuf muk nuk kok kid tit zij paj gow pow zel zan par kik kap \
    gad dep moh nep gav tup sun lan dat mes nob dos hij xes muc nuc coc cid cuf kci ips tin dib bun rom";
/// Whether a run is unwelcome, by its letters as a number of 15 bits.
static IS_UNWELCOME: LazyLock<Vec<bool>> = LazyLock::new(|| {
    let mut table = vec![false; 1 << 15];
    UNWELCOME.split_whitespace().for_each(|run| table[run.bytes().rfold(0, shift_in)] = true);
    table
});

/// Visits each word of a list once, in a scattered order, at no cost for those not reached.
pub struct Walk<'a> {
    words: &'a [Word],
    place: usize,
    stride: usize,
    left: usize,
}

impl<'a> Walk<'a> {
    pub fn new(words: &'a [Word], random: &mut Random) -> Self {
        let place = random.below(words.len());
        let mut stride = random.between(1, words.len());
        while !words.is_empty() && greatest_common_divisor(stride, words.len()) != 1 {
            stride += 1;
        }
        Self { words, place, stride, left: words.len() }
    }
}

impl Iterator for Walk<'_> {
    type Item = Word;

    fn next(&mut self) -> Option<Word> {
        self.left = self.left.checked_sub(1)?;
        self.place = (self.place + self.stride) % self.words.len();
        Some(self.words[self.place])
    }
}

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

/// A fingerprint is a hash already, and only needs its bits spread.
#[derive(Default)]
struct Prehashed(u64);

impl Hasher for Prehashed {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u64(&mut self, value: u64) {
        self.0 = (self.0 ^ value).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(26);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// Hands out words that are new and that fill no gap.
pub struct Supply {
    /// The letters missing from each sentence that could be shown.
    gaps: Vec<Letters>,
    /// Fingerprints. Two words that share one only cost the later its turn.
    taken: HashSet<u64, BuildHasherDefault<Prehashed>>,
    lexicon: Walk<'static>,
    random: Random,
}

impl Supply {
    pub fn new(gaps: Vec<Letters>, capacity: usize, mut random: Random) -> Self {
        let lexicon = Walk::new(&LEXICON.content_words, &mut random);
        let taken = HashSet::with_capacity_and_hasher(capacity, BuildHasherDefault::default());
        Self { gaps, taken, lexicon, random }
    }

    /// Marks `word` as taken, and tells whether it was free.
    pub fn take(&mut self, word: &Word) -> bool {
        self.taken.insert(word.fingerprint())
    }

    pub fn fills_a_gap(&self, letters: Letters) -> bool {
        self.gaps.iter().any(|&gap| letters.covers(gap))
    }

    /// Takes `word` if it is new and fills no gap.
    pub fn admit(&mut self, word: &Word) -> bool {
        !self.fills_a_gap(word.letters()) && self.take(word)
    }

    pub fn fresh(&mut self) -> Word {
        while let Some(word) = self.lexicon.next() {
            if self.admit(&word) {
                return word;
            }
        }
        self.made_up()
    }

    /// Three or four syllables: many millions of words, so a free one soon turns up.
    pub fn made_up(&mut self) -> Word {
        loop {
            let mut text = [0; 9];
            let text = &mut text[..self.random.between(6, 9)];
            for (place, letter) in text.iter_mut().enumerate() {
                let pool = [CONSONANTS, VOWELS][place % 2];
                *letter = pool[self.random.below(pool.len())];
            }
            if let Some(word) = welcome(text).filter(|word| self.admit(word)) {
                return word;
            }
        }
    }

    /// A new word that fills `gap` and no other: one of `peers`, of the lexicon, or made up.
    pub fn another_answer(&mut self, gap: Letters, peers: &[Word]) -> Option<Word> {
        let Self { gaps, taken, random, .. } = self;
        let real = Walk::new(peers, random).chain(Walk::new(&LEXICON.content_words, random));
        let made_up = (0..1000).filter_map(|_| made_up_with(gap, random));
        real.chain(made_up).find(|word| {
            let fills = |gap: &&Letters| word.letters().covers(**gap);
            fills(&&gap)
                && gaps.iter().filter(fills).count() == 1
                && taken.insert(word.fingerprint())
        })
    }
}

/// A word with all of `letters`, in which vowels and consonants alternate as far as it has room.
fn made_up_with(letters: Letters, random: &mut Random) -> Option<Word> {
    let mut waiting: Vec<u8> = letters.alphabetical().collect();
    random.shuffle(&mut waiting);
    let mut text = Vec::new();
    for pool in [CONSONANTS, VOWELS].into_iter().cycle() {
        if text.len() + waiting.len() == MAX_LETTERS || (waiting.is_empty() && text.len() >= 6) {
            break;
        }
        let fits = waiting.iter().position(|letter| VOWELS.contains(letter) == (pool == VOWELS));
        text.push(fits.map_or_else(|| pool[random.below(pool.len())], |at| waiting.remove(at)));
    }
    text.append(&mut waiting);
    welcome(&text)
}

fn welcome(text: &[u8]) -> Option<Word> {
    let is_unwelcome = |run: &[u8]| IS_UNWELCOME[run.iter().copied().fold(0, shift_in)];
    if text.windows(3).any(is_unwelcome) { None } else { Word::new(text) }
}

fn shift_in(number: usize, letter: u8) -> usize {
    number << 5 | usize::from(letter & 31)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_walk_visits_each_word_once() {
        for (seed, length) in (0..200).zip((0..40).cycle()) {
            let words = &LEXICON.content_words[..length];
            let visited: Vec<_> = Walk::new(words, &mut Random::new(seed)).collect();
            assert_eq!(visited.len(), length);
            assert!(words.iter().all(|word| visited.contains(word)));
        }
    }

    #[test]
    fn any_gap_has_another_answer() {
        for gap in [Letters::of(b"e"), Letters::of(b"qxzj"), Letters::VOWELS, Letters::ALL] {
            let mut supply = Supply::new(vec![gap], 0, Random::new(1));
            assert!(supply.another_answer(gap, &[]).unwrap().letters().covers(gap));
        }
    }

    #[test]
    fn a_word_with_an_unwelcome_run_is_refused() {
        assert!(welcome(b"bodelu").is_some());
        assert!(welcome(b"botitu").is_none());
    }
}
