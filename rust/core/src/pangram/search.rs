//! Finds candidates for one gap of a template, and for each a pangram that only it completes.

use super::Stream;
use super::draft::{Draft, Filling};
use super::lexicon::{Class, LEXICON, Slot, Template, WordSet};
use super::word::{Letters, Word};
use crate::interrupt::Interrupt;
use crate::random::Random;
use crate::{Error, Result};

const ATTEMPTS: u64 = 100_000;
/// A template and its gap are kept for this long, or the easiest would be the commonest by far.
const ATTEMPTS_A_SHAPE: u64 = 8;
const TRIES_A_FILLING: usize = 100;
/// A key comes from this many of a word's rarest consonants: a sentence can do without those.
const KEY_CHOICES: usize = 4;
/// How often a word that the table already has is taken over a new one. It sets the table's size.
const REUSE: f64 = 0.6;
/// How often a word must also hold the next letter needed. Less gives more varied words.
const GREED: f64 = 0.45;

/// A possible answer. No other word of the table holds both letters of its key.
struct Candidate {
    word: Word,
    key: [usize; 2],
}

/// A template with its gap.
struct Shape {
    template: &'static Template,
    gap: &'static Slot,
    /// The letters that no filling of the other slots can lack.
    unavoidable: Letters,
}

impl Shape {
    fn draw(random: &mut Random) -> Option<Self> {
        let template = random.choose(&LEXICON.templates)?;
        let gap = random.choose(&template.gaps)?;
        let others = template.slots.iter().filter(|slot| slot.place != gap.place);
        Some(Self { template, gap, unavoidable: others.map(|slot| slot.unavoidable).collect() })
    }
}

pub fn search(seed: u64, candidates: usize, interrupt: &Interrupt) -> Result<Draft> {
    let mut drawn = Vec::with_capacity(candidates);
    for number in 0..ATTEMPTS / ATTEMPTS_A_SHAPE {
        interrupt.check(1000 * candidates * ATTEMPTS_A_SHAPE as usize)?;
        let Some(shape) = Shape::draw(&mut Stream::Shape.attempt(seed, number)) else { continue };
        for attempt in number * ATTEMPTS_A_SHAPE..(number + 1) * ATTEMPTS_A_SHAPE {
            let random = &mut Stream::Search.attempt(seed, attempt);
            if draw_candidates(&shape, candidates, &mut drawn, random).is_some()
                && let Some(draft) = try_draft(&shape, &drawn, random)
            {
                return Ok(draft);
            }
        }
    }
    Err(Error::Generation(format!("found no sentences for {candidates} candidates; ask for fewer")))
}

fn try_draft(shape: &Shape, candidates: &[Candidate], random: &mut Random) -> Option<Draft> {
    let Shape { template, gap, .. } = *shape;
    let mut blanks = Vec::with_capacity(template.slots.len());
    for slot in template.slots.iter().filter(|slot| slot.place != gap.place) {
        blanks.push(Blank::new(slot, candidates)?);
    }
    let mut filler = Filler::new(template, gap.place, blanks);
    let mut fillings = Vec::with_capacity(candidates.len());
    for candidate in candidates {
        fillings.push(filler.fill(candidate, random)?);
    }
    Some(Draft { fillings, peers: &class_of(gap).words })
}

fn class_of(slot: &Slot) -> &'static Class {
    &LEXICON.classes[slot.class]
}

fn holding_both(class: &Class, [one, other]: [usize; 2]) -> WordSet {
    class.with[one] & class.with[other]
}

fn without_key(class: &Class, pool: WordSet, [one, other]: [usize; 2]) -> WordSet {
    pool - class.with[one] - class.with[other]
}

/// Puts them in `candidates`, whose memory serves every attempt.
fn draw_candidates(
    shape: &Shape,
    count: usize,
    candidates: &mut Vec<Candidate>,
    random: &mut Random,
) -> Option<()> {
    let Shape { template, gap, unavoidable } = *shape;
    let class = class_of(gap);
    let (mut pool, mut drawn) = (gap.pool, WordSet::default());
    candidates.clear();
    while candidates.len() < count {
        let place = pool.choose(random)?;
        pool.remove(place);
        let word = class.words[place];
        let key = draw_key(word.letters() - template.fixed_letters - Letters::VOWELS, random);
        if let Some(key) = key.filter(|&key| (holding_both(class, key) & drawn).is_empty()) {
            // Most attempts end here: no sentence of the template can lack this key.
            if key.iter().any(|&rank| unavoidable.covers(Letters::of_rank(rank))) {
                return None;
            }
            pool = pool - holding_both(class, key);
            drawn.insert(place);
            candidates.push(Candidate { word, key });
        }
    }
    Some(())
}

fn draw_key(letters: Letters, random: &mut Random) -> Option<[usize; 2]> {
    let mut ranks = letters.ranks();
    let rarest: [_; KEY_CHOICES] = std::array::from_fn(|_| ranks.next());
    let choices = rarest.iter().flatten().count();
    let first = random.below(choices);
    let one = rarest[first]?;
    let second = random.below(choices - 1);
    Some([one, rarest[second + usize::from(second >= first)]?])
}

/// A slot other than the gap.
struct Blank {
    slot: &'static Slot,
    class: &'static Class,
    /// Its words that hold no candidate's whole key.
    allowed: WordSet,
    /// Of those, the ones with no letter of the current candidate's key.
    pool: WordSet,
}

impl Blank {
    /// None if it has no word for some candidate. Each attempt has its own random numbers, so one
    /// that must fail can end at once.
    fn new(slot: &'static Slot, candidates: &[Candidate]) -> Option<Self> {
        let class = class_of(slot);
        let allowed =
            candidates.iter().fold(slot.pool, |all, it| all - holding_both(class, it.key));
        let has_words = candidates.iter().all(|it| !without_key(class, allowed, it.key).is_empty());
        has_words.then_some(Self { slot, class, allowed, pool: allowed })
    }
}

/// Fills one template again and again, and remembers the words that it has used.
struct Filler {
    template: &'static Template,
    gap: usize,
    blanks: Vec<Blank>,
    /// By class: the words of the earlier sentences, and those of the current try.
    used: Vec<WordSet>,
    taken: Vec<WordSet>,
    /// In the current try: the blanks still open, and the others with the place of their word.
    open: Vec<usize>,
    chosen: Vec<(usize, usize)>,
}

impl Filler {
    fn new(template: &'static Template, gap: usize, blanks: Vec<Blank>) -> Self {
        let used = vec![WordSet::default(); LEXICON.classes.len()];
        let (open, chosen) = (Vec::with_capacity(blanks.len()), Vec::with_capacity(blanks.len()));
        Self { template, gap, blanks, taken: used.clone(), used, open, chosen }
    }

    fn fill(&mut self, candidate: &Candidate, random: &mut Random) -> Option<Filling> {
        let needed = Letters::ALL - candidate.word.letters() - self.template.fixed_letters;
        for blank in &mut self.blanks {
            blank.pool = without_key(blank.class, blank.allowed, candidate.key);
        }
        (0..TRIES_A_FILLING).find_map(|_| self.try_cover(needed, random))?;

        // By reference, since moving a word out of an `Option` stalls the CPU.
        let template = self.template.words.iter();
        let mut words: Vec<_> =
            template.map(|word| *word.as_ref().unwrap_or(&candidate.word)).collect();
        for &(index, place) in &self.chosen {
            let Blank { slot, class, .. } = self.blanks[index];
            self.used[slot.class].insert(place);
            words[slot.place] = class.words[place];
        }
        Some(Filling { words, gap: self.gap })
    }

    /// One greedy pass: the rarest letter still needed picks the next word.
    fn try_cover(&mut self, mut needed: Letters, random: &mut Random) -> Option<()> {
        for (index, place) in self.chosen.drain(..) {
            self.taken[self.blanks[index].slot.class].remove(place);
        }
        self.open.clear();
        self.open.extend(0..self.blanks.len());
        random.shuffle(&mut self.open);
        while !self.open.is_empty() {
            let (turn, place) = self.next_word(needed, random)?;
            let index = self.open.swap_remove(turn);
            let Blank { slot, class, .. } = self.blanks[index];
            self.taken[slot.class].insert(place);
            needed = needed - class.words[place].letters();
            self.chosen.push((index, place));
        }
        needed.is_empty().then_some(())
    }

    /// A place in `open`, and the place of a word for that blank that has letters which are needed.
    fn next_word(&self, mut needed: Letters, random: &mut Random) -> Option<(usize, usize)> {
        let rarest = needed.take_rarest();
        let (turn, blank, mut pool) = self.open.iter().enumerate().find_map(|(turn, &index)| {
            let blank = &self.blanks[index];
            let free = blank.pool - self.taken[blank.slot.class];
            Some((turn, blank, rarest.map_or(Some(free), |it| free.meet(blank.class.with[it]))?))
        })?;
        let reuses = random.chance(REUSE);
        pool = pool.narrowed(self.used[blank.slot.class], |_| reuses);
        let is_last = self.open.len() == 1;
        loop {
            if let Some(place) = pool.only() {
                // Nothing is left to decide, but the draws that would decide it are still spent.
                let held = needed.count_shared(blank.class.words[place].letters());
                random.skip(1 + if is_last { 0 } else { held });
                return Some((turn, place));
            }
            let Some(rank) = needed.take_rarest() else {
                return Some((turn, pool.choose(random)?));
            };
            let with = blank.class.with[rank];
            pool = pool.narrowed(with, |can| is_last || random.chance_if(can, GREED));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pangram::MAX_CANDIDATES;

    #[test]
    fn each_sentence_is_a_pangram_that_only_its_own_answer_completes() {
        for (seed, count) in (0..400).zip([2, 8, 8, MAX_CANDIDATES].into_iter().cycle()) {
            let fillings = search(seed, count, &Interrupt::never()).unwrap().fillings;
            assert_eq!(fillings.len(), count);
            for filling in &fillings {
                let words = fillings.iter().flat_map(|other| &other.words);
                let completing = words.filter(|word| word.letters().covers(filling.missing()));
                assert_eq!(completing.collect::<Vec<_>>(), [&filling.answer()]);
            }
        }
    }

    #[test]
    fn every_template_is_used() {
        let mut unused: Vec<_> = LEXICON.templates.iter().collect();
        for seed in 0..500 {
            let draft = search(seed, 8, &Interrupt::never()).unwrap();
            unused.retain(|template| {
                let mut pairs = template.words.iter().zip(&draft.fillings[0].words);
                pairs.any(|(fixed, word)| fixed.is_some_and(|fixed| fixed != *word))
            });
        }
        assert_eq!(unused.len(), 0);
    }
}
