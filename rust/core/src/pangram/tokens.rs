//! Deals the tokens, so that the sentence has one decoding and the table one useful direction.

use super::features::{Feature, Features};
use super::reading::Stretch;
use super::table::{ROW_WORK, Row, Table};
use super::word::{Letters, Phrase, Word};
use crate::interrupt::Interrupt;
use crate::random::Random;
use crate::{Error, Result};

const MOST_REPAIRS: usize = 100;
/// A token from outside the table shows the direction, so a swap is tried this often first.
const MOST_SWAPS: usize = 30;

/// The word that the contenders' tokens have in common.
#[derive(Debug, Clone, Copy)]
pub struct Shared {
    pub word: Word,
    pub is_first: bool,
}

/// Gives each row the word of another as its token.
///
/// Tokens are the table's own words, so a row does not show its direction. Each starts with a
/// telling word, which starts no other (the shared word apart), so a spaced sentence has one
/// decoding. Where `telling_first` is false, each ends with that word, to the same effect.
pub fn deal(
    table: &mut Table,
    features: Features,
    telling_first: Option<bool>,
    random: &mut Random,
    interrupt: &Interrupt,
) -> Result<Option<Shared>> {
    let Table { rows, supply, contenders, .. } = table;
    // Sattolo's shuffle leaves nothing in its place.
    for row in (1..rows.len()).rev() {
        interrupt.check(ROW_WORK)?;
        let (earlier, rest) = rows.split_at_mut(row);
        std::mem::swap(&mut earlier[random.below(row)].token.first, &mut rest[0].token.first);
    }
    if features.has(Feature::PairedTokens) {
        let mut wanted = rows.len() / 2;
        for row in 0..rows.len() {
            interrupt.check(ROW_WORK)?;
            if random.below(rows.len() - row) < wanted {
                wanted -= 1;
                let word = rows[random.below(rows.len())].token.first;
                let Row { plain, token } = &mut rows[row];
                let repeats = plain.has(&word) || token.has(&word);
                token.second = Some(if repeats { supply.fresh() } else { word });
            }
        }
    }
    let shared = features.has(Feature::PartialGap).then(|| Shared {
        word: supply.fresh(),
        is_first: telling_first.map_or(random.chance(0.5), |telling_first| !telling_first),
    });
    for (place, Row { token, .. }) in rows.iter_mut().enumerate() {
        match (shared.filter(|_| place < *contenders), &mut token.second) {
            (Some(shared), _) => *token = shared.with(token.first),
            (None, Some(second)) if telling_first == Some(false) => {
                std::mem::swap(&mut token.first, second);
            }
            _ => {}
        }
    }
    Ok(shared)
}

impl Shared {
    fn with(self, own: Word) -> Phrase {
        if self.is_first { Phrase::pair(self.word, own) } else { Phrase::pair(own, self.word) }
    }
}

/// Replaces tokens until sentence number `target` can be read in one way only.
pub fn repair(
    table: &mut Table,
    target: usize,
    shared: Option<Shared>,
    features: Features,
    random: &mut Random,
    interrupt: &Interrupt,
) -> Result<()> {
    let spaced = !features.has(Feature::NoSpaces);
    let directed = !features.has(Feature::UnstatedDirection);
    if spaced && directed {
        return Ok(());
    }
    for round in 0..MOST_REPAIRS {
        let spelling = &table.spellings[target];
        let sides = [&spelling.before, &spelling.after];
        let stretches = sides.map(|side| Stretch::new(&table.rows, side, spaced));
        let mut faulty = if spaced { Vec::new() } else { intruders(table, &stretches, interrupt)? };
        if faulty.is_empty() && !directed && answers_backwards(table, &stretches, interrupt)? {
            let in_sentence = sides.map(Vec::as_slice).concat();
            let row = in_sentence[random.below(in_sentence.len())];
            if round < MOST_SWAPS {
                let other = random.between(table.contenders, table.rows.len() - 1);
                swap_tokens(&mut table.rows, row, other);
                continue;
            }
            faulty.push(row);
        }
        if faulty.is_empty() {
            return Ok(());
        }
        for row in faulty {
            let word = table.supply.made_up();
            let Some(Row { token, .. }) = table.rows.get_mut(row) else {
                table.links[row - table.rows.len()] = word;
                continue;
            };
            match shared.filter(|_| row < table.contenders) {
                Some(shared) => *token = shared.with(word),
                None => token.first = word,
            }
        }
    }
    let advice = "leave out bit 64, or the shortest words of the word list";
    Err(Error::Generation(format!("the sentence keeps having a second reading; {advice}")))
}

/// Does nothing if a token would then share a word with its plain entry.
fn swap_tokens(rows: &mut [Row], one: usize, other: usize) {
    let fits = |token: Phrase, row: Row| !token.words().any(|word| row.plain.has(word));
    if fits(rows[one].token, rows[other]) && fits(rows[other].token, rows[one]) {
        (rows[one].token, rows[other].token) = (rows[other].token, rows[one].token);
    }
}

/// One side of every row, and after those the links, which stand on both sides.
fn column(table: &Table, side: fn(&Row) -> Phrase) -> impl Iterator<Item = Phrase> {
    table.rows.iter().map(side).chain(table.links.iter().copied().map(Phrase::single))
}

/// The places in the tokens' `column` that let the sentence be cut in another way.
fn intruders(table: &Table, stretches: &[Stretch], interrupt: &Interrupt) -> Result<Vec<usize>> {
    let mut rows = Vec::new();
    for stretch in stretches {
        let pieces = stretch.pieces(column(table, |row| row.token), interrupt)?;
        let stray = pieces.iter().flatten().filter(|piece| !stretch.meant.contains(piece));
        rows.extend(stray.map(|piece| piece.row));
    }
    Ok(rows)
}

/// Whether the table, read the wrong way round, might decode the sentence and complete it.
fn answers_backwards(table: &Table, stretches: &[Stretch], interrupt: &Interrupt) -> Result<bool> {
    let mut missing = Letters::ALL;
    for stretch in stretches {
        let Some(pieces) = stretch.pieces(column(table, |row| row.plain), interrupt)? else {
            return Ok(false);
        };
        for piece in pieces {
            // Where a link leads is not followed up: it counts as a risk.
            let Some(row) = table.rows.get(piece.row) else { return Ok(true) };
            missing = missing - row.token.letters();
        }
    }
    Ok(column(table, |row| row.token).any(|token| token.letters().covers(missing)))
}
