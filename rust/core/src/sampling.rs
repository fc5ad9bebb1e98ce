//! Chooses the seeds of a set, and names its items. Published sets rest on these hashes, so they
//! never change.

use std::collections::TryReserveError;
use std::ops::Range;

use blake2b_simd::many::{HashManyJob, hash_many};
use blake2b_simd::{Hash, Params, State};
use rustc_hash::FxHashSet;

/// The search ends once a stream's split has had this many candidates, and more for each item.
const FREE_CANDIDATES: u64 = 3_000;
const CANDIDATES_PER_ITEM: u64 = 20;
/// Few, since a content can be as long as a prompt.
const HASHED_AT_ONCE: u64 = 32;

/// BLAKE2b of eight bytes, read as a big-endian number. Several are hashed side by side.
pub fn fingerprints<'a>(contents: impl IntoIterator<Item = &'a [u8]>) -> Vec<u64> {
    let mut params = Params::new();
    params.hash_length(8);
    let mut jobs: Vec<_> = contents.into_iter().map(|it| HashManyJob::new(&params, it)).collect();
    hash_many(&mut jobs);
    let number = |hash: Hash| hash.as_bytes().iter().fold(0, |n, &byte| n << 8 | u64::from(byte));
    jobs.iter().map(|job| number(job.to_hash())).collect()
}

/// The seed of each position: 48 bits, so that the 15 digits of a spreadsheet hold it.
pub fn candidate_seeds(prefix: &str, positions: Range<u64>) -> Vec<u64> {
    let (mut text, mut bounds) = (String::new(), vec![0]);
    for position in positions {
        text.extend([prefix, itoa::Buffer::new().format(position)]);
        bounds.push(text.len());
    }
    let names = bounds.windows(2).map(|name| &text.as_bytes()[name[0]..name[1]]);
    fingerprints(names).into_iter().map(|number| number >> 16).collect()
}

/// An id is BLAKE2b, of 16 bytes, over a task's identity and then the seed in decimal.
pub struct ItemIds(State);

impl ItemIds {
    pub fn new(identity: &str) -> Self {
        Self(Params::new().hash_length(16).to_state().update(identity.as_bytes()).clone())
    }

    pub fn of(&self, seed: u64) -> Hash {
        self.0.clone().update(itoa::Buffer::new().format(seed).as_bytes()).finalize()
    }
}

/// What a task makes of a seed.
pub enum Content<T> {
    Own(T),
    /// One of a short fixed list, which every split has. Only the seed must then be new.
    Listed,
    Failed,
}

/// The candidates whose content for each task lies in the split, in the form that a stream takes.
///
/// A split holds the fingerprints whose last decimal digit is among its `tenths`.
pub fn survey<T: AsRef<[u8]>, E>(
    prefix: &str,
    positions: Range<u64>,
    tenths: &Range<u64>,
    tasks: usize,
    mut content_of: impl FnMut(usize, u64) -> Result<Content<T>, E>,
) -> Result<Vec<u64>, E> {
    let mut found = Vec::new();
    for start in positions.clone().step_by(HASHED_AT_ONCE as usize) {
        let batch = start..positions.end.min(start + HASHED_AT_ONCE);
        let seeds = candidate_seeds(prefix, batch.clone());
        let mut candidates: Vec<u64> = batch.zip(seeds).flat_map(<[u64; 2]>::from).collect();
        for task in 0..tasks {
            let seeds = candidates.chunks(2 + task).map(|candidate| candidate[1]);
            let contents: Vec<_> =
                seeds.map(|seed| content_of(task, seed)).collect::<Result<_, E>>()?;
            candidates = sift(candidates.chunks(2 + task), &contents, tenths);
        }
        found.append(&mut candidates);
    }
    Ok(found)
}

/// The candidates whose content lies in the split, each with its fingerprint added.
fn sift<'a, T: AsRef<[u8]>>(
    candidates: impl Iterator<Item = &'a [u64]>,
    contents: &[Content<T>],
    tenths: &Range<u64>,
) -> Vec<u64> {
    let numbers = fingerprints(contents.iter().map(|content| match content {
        Content::Own(bytes) => bytes.as_ref(),
        Content::Listed | Content::Failed => &[],
    }));
    let mut kept = Vec::with_capacity(3 * contents.len());
    for ((candidate, content), number) in candidates.zip(contents).zip(numbers) {
        let number = match content {
            Content::Own(_) if tenths.contains(&(number % 10)) => number,
            Content::Listed => fingerprints([format!("seed {}", candidate[1]).as_bytes()])[0],
            Content::Own(_) | Content::Failed => continue,
        };
        kept.extend(candidate.iter().chain([&number]));
    }
    kept
}

/// A set in many tables, so that growing one never takes much more memory than the set has.
struct Fingerprints(Vec<FxHashSet<u64>>);

impl Fingerprints {
    fn table(&mut self, fingerprint: u64) -> &mut FxHashSet<u64> {
        &mut self.0[(fingerprint >> 56) as usize]
    }

    fn insert(&mut self, fingerprint: u64) -> Result<(), TryReserveError> {
        let table = self.table(fingerprint);
        table.try_reserve(1)?;
        table.insert(fingerprint);
        Ok(())
    }
}

/// The candidates of one task, or of paired tasks.
struct Stream {
    /// The part of all candidates that lies in the split.
    share: f64,
    /// The first position that has not been looked at.
    position: u64,
    /// For each candidate in the split: its position, its seed, then its fingerprints.
    waiting: Vec<u64>,
    /// How many of those numbers have been looked at.
    passed: usize,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Picks {
    pub seeds: Vec<u64>,
    pub fingerprints: Vec<u64>,
}

/// Takes a candidate from each stream in turn, passing over those whose content it has seen.
pub struct Picker {
    streams: Vec<Stream>,
    /// How many fingerprints a candidate has.
    width: usize,
    seen: Fingerprints,
}

impl Picker {
    pub fn new(shares: &[f64], width: usize) -> Self {
        let stream = |&share| Stream { share, position: 0, waiting: Vec::new(), passed: 0 };
        let seen = Fingerprints(vec![FxHashSet::default(); 256]);
        Self { streams: shares.iter().map(stream).collect(), width, seen }
    }

    pub fn positions(&self) -> Vec<u64> {
        self.streams.iter().map(|stream| stream.position).collect()
    }

    /// Goes on from other positions, with no candidates waiting.
    pub fn restart(&mut self, positions: &[u64]) {
        for (stream, &position) in self.streams.iter_mut().zip(positions) {
            stream.position = position;
            stream.passed = stream.waiting.len();
        }
    }

    pub fn remember(
        &mut self,
        mut fingerprints: impl Iterator<Item = u64>,
    ) -> Result<(), TryReserveError> {
        fingerprints.try_for_each(|fingerprint| self.seen.insert(fingerprint))
    }

    pub fn forget(&mut self, fingerprints: impl Iterator<Item = u64>) {
        for fingerprint in fingerprints {
            self.seen.table(fingerprint).remove(&fingerprint);
        }
    }

    /// Adds candidates to the stream whose turn it is after `picked` picks.
    pub fn offer(&mut self, picked: u64, candidates: impl IntoIterator<Item = u64>) {
        if let Some(stream) = self.turn(picked).map(|stream| &mut self.streams[stream]) {
            stream.waiting.drain(..std::mem::take(&mut stream.passed));
            stream.waiting.extend(candidates);
        }
    }

    /// The position at which the search for the pick after `picked` others is given up.
    pub fn limit(&self, picked: u64) -> u64 {
        self.turn(picked).map_or(0, |stream| {
            let allowed =
                FREE_CANDIDATES + CANDIDATES_PER_ITEM * (picked / self.streams.len() as u64);
            (allowed as f64 / self.streams[stream].share) as u64
        })
    }

    /// Up to `count` more picks. It stops early at a stream with no candidate waiting in its limit.
    pub fn pick(&mut self, picked: u64, count: u64) -> Result<Picks, TryReserveError> {
        let mut picks = Picks::default();
        for number in picked..picked + count {
            if !self.pick_one(number, &mut picks) {
                break;
            }
            self.remember(picks.fingerprints.iter().rev().take(self.width).copied())?;
        }
        Ok(picks)
    }

    fn pick_one(&mut self, picked: u64, picks: &mut Picks) -> bool {
        let (limit, length) = (self.limit(picked), 2 + self.width);
        let Some(stream) = self.turn(picked).map(|stream| &mut self.streams[stream]) else {
            return false;
        };
        while let Some([position, seed, fingerprints @ ..]) =
            stream.waiting[stream.passed..].get(..length)
            && *position < limit
        {
            (stream.position, stream.passed) = (position + 1, stream.passed + length);
            if fingerprints.iter().all(|it| !self.seen.table(*it).contains(it)) {
                picks.seeds.push(*seed);
                fingerprints.iter().for_each(|&it| picks.fingerprints.push(it));
                return true;
            }
        }
        false
    }

    fn turn(&self, picked: u64) -> Option<usize> {
        picked.checked_rem(self.streams.len() as u64).map(|stream| stream as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hashing_side_by_side_gives_each_its_own_hash() {
        let contents: Vec<Vec<u8>> = (0..11).map(|n| vec![n; usize::from(n) * 64]).collect();
        let alone = |content: &Vec<u8>| {
            let hash = Params::new().hash_length(8).hash(content);
            u64::from_be_bytes(hash.as_bytes().try_into().unwrap())
        };
        let expected: Vec<u64> = contents.iter().map(alone).collect();
        assert_eq!(fingerprints(contents.iter().map(Vec::as_slice)), expected);
    }

    #[test]
    fn streams_take_turns_and_share_what_was_seen() -> Result<(), TryReserveError> {
        let mut picker = Picker::new(&[1.0, 1.0], 1);
        picker.offer(0, [0, 10, 7, 1, 11, 8, 2, 12, 9]);
        picker.offer(1, [0, 20, 7, 5, 21, 8]);
        let picks = picker.pick(0, 4)?;
        assert_eq!(picks, Picks { seeds: vec![10, 21, 12], fingerprints: vec![7, 8, 9] });
        assert_eq!(picker.positions(), [3, 6]);
        Ok(())
    }

    #[test]
    fn a_pair_needs_all_its_content_new_and_within_the_limit() -> Result<(), TryReserveError> {
        let mut picker = Picker::new(&[1.0], 2);
        picker.offer(0, [0, 10, 1, 1, 1, 11, 2, 1, 3_019, 12, 2, 3, 3_040, 13, 4, 5]);
        assert_eq!(picker.pick(0, 9)?.seeds, [10, 12]);
        Ok(())
    }
}
