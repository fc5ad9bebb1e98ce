//! The plain side of the table. Nothing here knows which sentence will be shown.

use super::Stream;
use super::draft::{Draft, Filling};
use super::features::{Feature, Features};
use super::puzzle::Settings;
use super::supply::{Supply, Walk};
use super::word::{Phrase, Word};
use crate::interrupt::Interrupt;
use crate::random::Random;
use crate::{Error, Result};

/// What one row costs, in the units of `Interrupt::check`.
pub const ROW_WORK: usize = 32;
/// How often a word of a sentence joins the next. It makes about half of the rows pairs.
const JOIN: f64 = 0.45;
/// The most memory that a printed row takes while its puzzle is made, in bytes.
const ROW_BYTES: usize = 400;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Row {
    pub plain: Phrase,
    pub token: Phrase,
}

/// A sentence as the rows that stand on each side of its gap.
#[derive(Default)]
pub struct Spelling {
    pub before: Vec<usize>,
    pub after: Vec<usize>,
}

pub struct Table {
    /// The candidates come first, in the order of their fillings. Until tokens are dealt, each
    /// row's token is a word that no other row has there: its plain word, where that will do.
    pub rows: Vec<Row>,
    /// This many rows at the start could be the answer: the candidates and the further answers.
    pub contenders: usize,
    /// One for each filling.
    pub spellings: Vec<Spelling>,
    /// Where words go through the table twice: for each row, the word that lies between its sides.
    pub links: Vec<Word>,
    pub supply: Supply,
    features: Features,
    pairs: usize,
    random: Random,
}

impl Table {
    pub fn build(
        seed: u64,
        draft: &Draft,
        settings: &Settings,
        features: Features,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let words = || draft.fillings.iter().flat_map(|filling| &filling.words);
        let copies = if features.has(Feature::Decoys) { 2 } else { 1 };
        let capacity = copies * (words().count() + settings.candidates + settings.number);
        check_memory(if features.has(Feature::TwoSteps) { 2 * capacity } else { capacity })?;
        let gaps = draft.fillings.iter().map(Filling::missing).collect();
        let mut table = Self {
            rows: Vec::with_capacity(capacity),
            contenders: 0,
            spellings: Vec::new(),
            links: Vec::new(),
            supply: Supply::new(gaps, capacity, Stream::Supply.random(seed)),
            features,
            pairs: 0,
            random: Stream::Table.random(seed),
        };
        for word in words() {
            table.supply.take(word);
        }
        table.add_contenders(draft, settings.candidates)?;
        table.spellings = draft.fillings.iter().map(|filling| table.spell(filling)).collect();
        if features.has(Feature::PairedWords) {
            // A short sentence has too few pairs of its own.
            let singles = table.rows.len() - table.pairs;
            table.add_fresh(singles.saturating_sub(table.pairs + singles / 4), interrupt)?;
        }
        let listed = table.add_listed(&settings.words, settings.number, interrupt)?;
        table.add_fresh(settings.number - listed, interrupt)?;
        table.add_fresh((copies - 1) * table.rows.len(), interrupt)?;
        Ok(table)
    }

    /// A link is a new word that fills no gap, so it brings no answer and starts no other token.
    pub fn add_links(&mut self, interrupt: &Interrupt) -> Result<()> {
        let link = |_| interrupt.check(ROW_WORK).map(|()| self.supply.fresh());
        self.links = (0..self.rows.len()).map(link).collect::<Result<_>>()?;
        Ok(())
    }

    /// Two rows for each that has a link: one to the link, and one on from it.
    pub fn halves(&self) -> Vec<Row> {
        let halves = |(row, &link): (&Row, &Word)| {
            let link = Phrase::single(link);
            [Row { token: link, ..*row }, Row { plain: link, ..*row }]
        };
        self.rows.iter().zip(&self.links).flat_map(halves).collect()
    }

    fn add_contenders(&mut self, draft: &Draft, candidates: usize) -> Result<()> {
        let mut words: Vec<_> = draft.fillings.iter().map(Filling::answer).collect();
        // A fixed pangram has one answer, so its rivals are any other words.
        words.resize_with(candidates, || self.supply.fresh());
        if self.features.has(Feature::MoreAnswers) {
            for filling in &draft.fillings {
                for _ in 0..self.random.between(1, 2) {
                    let found = self.supply.another_answer(filling.missing(), draft.peers);
                    words.push(found.ok_or_else(|| {
                        Error::Generation("found no second answer; leave out bit 4096".into())
                    })?);
                }
            }
        }
        self.contenders = words.len();
        words.into_iter().for_each(|word| self.push(Phrase::single(word), word));
        Ok(())
    }

    fn spell(&mut self, filling: &Filling) -> Spelling {
        let before = self.rows_for(&filling.words[..filling.gap]);
        Spelling { before, after: self.rows_for(&filling.words[filling.gap + 1..]) }
    }

    fn rows_for(&mut self, mut words: &[Word]) -> Vec<usize> {
        let mut rows = Vec::with_capacity(words.len());
        while let [first, rest @ ..] = words {
            let joins = self.features.has(Feature::PairedWords) && self.random.chance(JOIN);
            let pair = rest.first().filter(|_| joins).and_then(|&next| self.pair(*first, next));
            let plain = pair.unwrap_or(Phrase::single(*first));
            let known = self.rows.iter().position(|row| row.plain == plain);
            rows.push(known.unwrap_or(self.rows.len()));
            if known.is_none() {
                let own = if pair.is_some() { self.supply.fresh() } else { *first };
                self.push(plain, own);
            }
            words = &words[plain.words().count()..];
        }
        rows
    }

    /// Two harmless words can fill a gap between them.
    fn pair(&self, first: Word, second: Word) -> Option<Phrase> {
        Some(Phrase::pair(first, second)).filter(|pair| !self.supply.fills_a_gap(pair.letters()))
    }

    /// Adds up to `count` of the user's words, and tells how many.
    fn add_listed(&mut self, words: &[Word], count: usize, interrupt: &Interrupt) -> Result<usize> {
        // Very short words can spell any unspaced sentence, so both readings would give answers.
        let is_open = [Feature::NoSpaces, Feature::UnstatedDirection].map(|f| self.features.has(f));
        let shortest = if is_open == [true; 2] { 3 } else { 1 };
        let mut added = 0;
        for word in Walk::new(words, &mut self.random) {
            if added == count {
                break;
            }
            interrupt.check(ROW_WORK)?;
            if word.bytes().len() >= shortest && self.supply.admit(&word) {
                self.add_further(word);
                added += 1;
            }
        }
        Ok(added)
    }

    fn add_fresh(&mut self, count: usize, interrupt: &Interrupt) -> Result<()> {
        for _ in 0..count {
            interrupt.check(ROW_WORK)?;
            let word = self.supply.fresh();
            self.add_further(word);
        }
        Ok(())
    }

    /// Adds a row for a new word, paired with an older one while pairs are fewer than half.
    fn add_further(&mut self, word: Word) {
        let wants_pair =
            self.features.has(Feature::PairedWords) && 2 * self.pairs < self.rows.len();
        let pair = (0..if wants_pair { 4 } else { 0 }).find_map(|_| {
            let partner = self.random.choose(&self.rows)?.plain.first;
            self.pair(word, partner)
        });
        self.push(pair.unwrap_or(Phrase::single(word)), word);
    }

    fn push(&mut self, plain: Phrase, own: Word) {
        self.pairs += usize::from(plain.second.is_some());
        self.rows.push(Row { plain, token: Phrase::single(own) });
    }
}

/// Asks for a large table's memory at once, since running out of it later aborts the process.
fn check_memory(rows: usize) -> Result<()> {
    let bytes = rows * ROW_BYTES;
    let mut room = Vec::<u8>::new();
    if bytes < 1 << 20 || room.try_reserve_exact(bytes).is_ok() {
        std::hint::black_box(room); // or the unused request is optimised away
        return Ok(());
    }
    Err(Error::Generation(format!(
        "a table of {rows} rows needs {} MB of memory, which is not to be had; lower number",
        bytes >> 20
    )))
}
