//! Makes whole puzzles from settings and a seed.

use std::convert::Infallible;

use super::draft::Draft;
use super::features::{Feature, Features};
use super::fixed::{self, CLASSIC, Pangram};
use super::layout::{Entry, Layout};
use super::style::Style;
use super::supply::Supply;
use super::table::{ROW_WORK, Row, Table};
use super::tokens::Shared;
use super::word::{Phrase, Word, joined};
use super::{Stream, search, tokens};
use crate::interrupt::Interrupt;
use crate::{Error, Result};

pub const MAX_CANDIDATES: usize = 16;
pub const MAX_NUMBER: usize = 1_000_000;
/// More than the different words in any instructions: of the first 16 bits, and of all.
const SPARE_WORDS: [usize; 2] = [200, 300];

pub enum Source {
    Generated,
    Classic,
    Own(Vec<Pangram>),
}

pub struct Settings {
    pub source: Source,
    pub level: u32,
    /// The chance that a bit of the level acts.
    pub activation: f64,
    pub candidates: usize,
    /// How many further words the table gets. They come from `words` for as long as those last.
    pub number: usize,
    pub words: Vec<Word>,
}

pub struct Puzzle {
    /// The bits that acted.
    pub features: u32,
    pub style: Style,
    pub table: String,
    /// The pangram, in plain words.
    pub sentence: String,
    pub word: Word,
    /// The tokens on each side of the gap, with spaces.
    pub before: String,
    pub after: String,
    /// The word of the answer's token that stays in view.
    pub shown: Option<Shared>,
    /// Every right token. The first is that of `word`.
    pub accepted: Vec<Phrase>,
    /// The token of a candidate, drawn without regard to the answer.
    pub planted: Phrase,
    /// Words that are not in the table, as tokens for the instructions.
    pub spare: Vec<Word>,
    /// The tokens that could be right until the sentence is decoded.
    pub contenders: Vec<Phrase>,
    rows: Vec<Row>,
    /// What is printed in place of `rows`, where words go through the table twice.
    halves: Option<Vec<Row>>,
    layout: Layout,
}

impl Puzzle {
    /// Each plain entry, with the token that stands for it in a sentence.
    pub fn rows(&self) -> impl Iterator<Item = (Phrase, Phrase)> {
        self.rows.iter().map(|row| (row.plain, row.token))
    }

    /// The number, plain entry and token of each printed row that is not redundant.
    pub fn printed_rows(&self) -> Vec<(usize, Phrase, Phrase)> {
        let (mut number, mut printed) = (0, Vec::new());
        let rows = self.halves.as_ref().unwrap_or(&self.rows);
        let Ok(()) = self.layout.try_each_line::<Infallible>(rows, |line| {
            number += 1;
            if let (Entry::Words(plain), Entry::Words(token)) = (line.plain, line.token) {
                printed.push((number, *plain, *token));
            }
            Ok(())
        });
        printed
    }
}

pub struct Generator {
    settings: Settings,
}

impl Generator {
    pub fn new(settings: Settings) -> Result<Self> {
        if !(2..=MAX_CANDIDATES).contains(&settings.candidates) {
            return Err(Error::Invalid(format!("candidates must be from 2 to {MAX_CANDIDATES}")));
        }
        check_number(settings.number)?;
        Ok(Self { settings })
    }

    /// The sentence of `puzzle(seed)`, without the work of its table.
    pub fn sentence(&self, seed: u64, interrupt: &Interrupt) -> Result<String> {
        let draft = self.draft(seed, interrupt)?;
        Ok(draft.fillings[target(seed, &draft)].sentence())
    }

    pub fn puzzle(&self, seed: u64, interrupt: &Interrupt) -> Result<Puzzle> {
        let Settings { level, activation, candidates, .. } = self.settings;
        let features = Features::acting(level, activation, &mut Stream::Features.random(seed));
        let draft = self.draft(seed, interrupt)?;
        let mut table = Table::build(seed, &draft, &self.settings, features, interrupt)?;
        let random = &mut Stream::Tokens.random(seed);
        let telling_first =
            features.has(Feature::Placement).then(|| Stream::Placement.random(seed).chance(0.5));
        let shared = tokens::deal(&mut table, features, telling_first, random, interrupt)?;
        if features.has(Feature::TwoSteps) {
            table.add_links(interrupt)?;
        }
        let planted = random.below(candidates);

        let target = target(seed, &draft);
        tokens::repair(&mut table, target, shared, features, random, interrupt)?;
        let mut halves = features.has(Feature::TwoSteps).then(|| table.halves());
        let Table { mut rows, contenders, spellings, mut supply, .. } = table;
        let (filling, spelling) = (&draft.fillings[target], &spellings[target]);
        let missing = filling.missing();
        let right = rows[..contenders].iter().filter(|row| row.plain.letters().covers(missing));
        let in_tokens = |side: &[usize]| joined(side.iter().flat_map(|&r| rows[r].token.words()));
        let (before, after) = (in_tokens(&spelling.before), in_tokens(&spelling.after));
        let (accepted, planted) = (right.map(|row| row.token).collect(), rows[planted].token);
        let contenders = rows[..contenders].iter().map(|row| row.token).collect();
        let spare = SPARE_WORDS[usize::from(features.0 > u16::MAX.into())];
        let spare = if features.has(Feature::InstructionTokens) { spare } else { 0 };

        let style = Style::draw(&mut Stream::Style.random(seed));
        let random = &mut Stream::Rows.random(seed);
        random.shuffle(&mut rows);
        halves.iter_mut().for_each(|halves| random.shuffle(halves));
        let printed = halves.as_ref().unwrap_or(&rows);
        let layout = Layout::draw(printed.len(), features, &mut Stream::Layout.random(seed));
        Ok(Puzzle {
            features: features.0,
            table: style.table_text(printed, &layout, features, random, interrupt)?,
            style,
            sentence: filling.sentence(),
            word: filling.answer(),
            before,
            after,
            shown: shared,
            accepted,
            planted,
            spare: (0..spare).map(|_| supply.fresh()).collect(),
            contenders,
            rows,
            halves,
            layout,
        })
    }

    fn draft(&self, seed: u64, interrupt: &Interrupt) -> Result<Draft> {
        match &self.settings.source {
            Source::Generated => search::search(seed, self.settings.candidates, interrupt),
            Source::Classic => fixed::draw(&CLASSIC, &mut Stream::Search.random(seed)),
            Source::Own(pangrams) => fixed::draw(pangrams, &mut Stream::Search.random(seed)),
        }
    }
}

fn target(seed: u64, draft: &Draft) -> usize {
    Stream::Target.random(seed).below(draft.fillings.len())
}

fn check_number(number: usize) -> Result<()> {
    if number > MAX_NUMBER {
        return Err(Error::Invalid(format!("at most {MAX_NUMBER} words can be asked for")));
    }
    Ok(())
}

/// `count` different words: the lexicon's, and then made-up ones.
pub fn random_words(count: usize, seed: u64, interrupt: &Interrupt) -> Result<Vec<Word>> {
    check_number(count)?;
    let mut supply = Supply::new(Vec::new(), count, Stream::Supply.random(seed));
    (0..count).map(|_| interrupt.check(ROW_WORK).map(|()| supply.fresh())).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::{HashMap, HashSet};

    use super::*;

    fn generator(source: Source, level: u32, number: usize) -> Generator {
        let words = Vec::new();
        Generator::new(Settings { source, level, activation: 1.0, candidates: 8, number, words })
            .unwrap()
    }

    #[test]
    fn every_level_gives_a_sound_table() {
        // These bits leave the rows as they are.
        let wording = 32 | 128 | 256 | 512 | 1024 | 2048 | 16384 | 32768 | 65536 | 524_288;
        for level in (0..1 << 21).filter(|level| level & wording == 0) {
            for source in [Source::Generated, Source::Classic] {
                let generator = generator(source, level, level as usize % 7);
                let puzzle = generator.puzzle(level.into(), &Interrupt::never()).unwrap();
                let rows = puzzle.printed_rows();
                let token_of: HashMap<_, _> =
                    rows.iter().map(|(_, p, t)| (p.to_string(), t.to_string())).collect();
                let tokens: HashSet<_> = token_of.values().collect();
                assert_eq!((token_of.len(), tokens.len()), (rows.len(), rows.len()));
                assert!(token_of.iter().all(|(plain, token)| plain != token));
                let once = &token_of[puzzle.word.as_str()];
                let answer = if level & 131_072 == 0 { once } else { &token_of[once] };
                assert_eq!(*answer, puzzle.accepted[0].to_string());
                assert_eq!(puzzle.accepted.len() > 1, level & 4096 != 0);
            }
        }
    }

    #[test]
    fn a_large_table_can_be_interrupted() {
        let puzzle = generator(Source::Classic, 0, MAX_NUMBER).puzzle(1, &Interrupt::new(&|| true));
        assert_eq!(puzzle.err(), Some(Error::Interrupted));
    }
}
