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

pub fn search(seed: u64, candidates: usize, interrupt: &Interrupt) -> Result<Draft> {
    for attempt in 0..ATTEMPTS {
        interrupt.check(1000 * candidates)?;
        let shape = &mut Stream::Shape.attempt(seed, attempt / ATTEMPTS_A_SHAPE);
        let random = &mut Stream::Search.attempt(seed, attempt);
        if let Some(draft) = try_draft(candidates, shape, random) {
            return Ok(draft);
        }
    }
    Err(Error::Generation(format!("found no sentences for {candidates} candidates; ask for fewer")))
}

fn try_draft(count: usize, shape: &mut Random, random: &mut Random) -> Option<Draft> {
    let template = shape.choose(&LEXICON.templates)?;
    let gap = *shape.choose(&template.gaps)?;
    let candidates = draw_candidates(template, gap, count, random)?;
    let mut slots = template.slots.clone();
    slots.retain(|slot| slot.place != gap.place);
    for slot in &mut slots {
        for candidate in &candidates {
            slot.pool = slot.pool - holding_both(class_of(slot), candidate.key);
        }
    }
    // Each attempt has its own random numbers, so one that must fail can end at once.
    let has_words = |slot| candidates.iter().all(|it| !without_key(slot, it.key).is_empty());
    if !slots.iter().all(has_words) {
        return None;
    }
    let mut filler = Filler::new(template, gap.place, slots);
    let fillings = candidates.iter().map(|candidate| filler.fill(candidate, random));
    Some(Draft { fillings: fillings.collect::<Option<_>>()?, peers: &class_of(&gap).words })
}

fn class_of(slot: &Slot) -> &'static Class {
    &LEXICON.classes[slot.class]
}

fn holding_both(class: &Class, [one, other]: [usize; 2]) -> WordSet {
    class.with[one] & class.with[other]
}

fn without_key(slot: &Slot, [one, other]: [usize; 2]) -> WordSet {
    slot.pool - class_of(slot).with[one] - class_of(slot).with[other]
}

fn draw_candidates(
    template: &Template,
    gap: Slot,
    count: usize,
    random: &mut Random,
) -> Option<Vec<Candidate>> {
    let class = class_of(&gap);
    let (mut pool, mut drawn) = (gap.pool, WordSet::default());
    let others = template.slots.iter().filter(|slot| slot.place != gap.place);
    let unavoidable: Letters = others.map(|slot| slot.unavoidable).collect();
    let mut candidates = Vec::with_capacity(count);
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
    Some(candidates)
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

/// Fills one template again and again, and remembers the words that it has used.
struct Filler {
    template: &'static Template,
    gap: usize,
    slots: Vec<Slot>,
    /// By class.
    used: Vec<WordSet>,
    /// In the current try: the slots still open, and the others with the place of their word.
    open: Vec<Slot>,
    chosen: Vec<(Slot, usize)>,
}

impl Filler {
    fn new(template: &'static Template, gap: usize, slots: Vec<Slot>) -> Self {
        let used = vec![WordSet::default(); LEXICON.classes.len()];
        Self { template, gap, slots, used, open: Vec::new(), chosen: Vec::new() }
    }

    fn fill(&mut self, candidate: &Candidate, random: &mut Random) -> Option<Filling> {
        let mut slots = self.slots.clone();
        let needed = Letters::ALL - candidate.word.letters() - self.template.fixed_letters;
        slots.iter_mut().for_each(|slot| slot.pool = without_key(slot, candidate.key));
        (0..TRIES_A_FILLING).find_map(|_| self.try_cover(&slots, needed, random))?;

        let template = self.template.words.iter();
        let mut words: Vec<_> = template.map(|word| word.unwrap_or(candidate.word)).collect();
        for (slot, place) in &self.chosen {
            self.used[slot.class].insert(*place);
            words[slot.place] = class_of(slot).words[*place];
        }
        Some(Filling { words, gap: self.gap })
    }

    /// One greedy pass: the rarest letter still needed picks the next word.
    fn try_cover(
        &mut self,
        slots: &[Slot],
        mut needed: Letters,
        random: &mut Random,
    ) -> Option<()> {
        self.chosen.clear();
        self.open.clear();
        self.open.extend_from_slice(slots);
        random.shuffle(&mut self.open);
        while !self.open.is_empty() {
            let (index, pool) = self.next_words(needed, random)?;
            let slot = self.open.swap_remove(index);
            let place = pool.choose(random)?;
            for twin in self.open.iter_mut().filter(|other| other.class == slot.class) {
                twin.pool.remove(place);
            }
            needed = needed - class_of(&slot).words[place].letters();
            self.chosen.push((slot, place));
        }
        needed.is_empty().then_some(())
    }

    /// An open slot, by index, and its best words for the letters needed.
    fn next_words(&self, needed: Letters, random: &mut Random) -> Option<(usize, WordSet)> {
        let mut ranks = needed.ranks();
        let (index, mut pool) = match ranks.next() {
            Some(rarest) => self.open.iter().enumerate().find_map(|(index, slot)| {
                Some((index, slot.pool.meet(class_of(slot).with[rarest])?))
            })?,
            None => (0, self.open[0].pool),
        };
        let slot = &self.open[index];
        if random.chance(REUSE) {
            pool = pool.meet(self.used[slot.class]).unwrap_or(pool);
        }
        let is_last = self.open.len() == 1;
        for rank in ranks {
            match pool.meet(class_of(slot).with[rank]) {
                Some(fewer) if is_last || random.chance(GREED) => pool = fewer,
                _ => {}
            }
        }
        Some((index, pool))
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
