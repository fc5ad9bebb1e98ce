//! Chooses the seeds of a set. The hashes decide what published sets hold, so they never change.

use std::collections::{HashSet, TryReserveError, VecDeque};

/// The search ends once a lane's split has had this many candidates, and more for each item.
const FREE_CANDIDATES: u64 = 3_000;
const CANDIDATES_PER_ITEM: u64 = 20;

/// BLAKE2b of eight bytes, read as a big-endian number.
pub fn fingerprint(data: &[u8]) -> u64 {
    let hash = blake2b_simd::Params::new().hash_length(8).hash(data);
    hash.as_bytes().iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// The seed of each position: 48 bits, so that the 15 digits of a spreadsheet hold it.
pub fn candidate_seeds(prefix: &str, positions: std::ops::Range<u64>) -> Vec<u64> {
    positions.map(|position| fingerprint(format!("{prefix}{position}").as_bytes()) >> 16).collect()
}

/// A set in many tables, so that growing one never takes much more memory than the set has.
struct Fingerprints(Vec<HashSet<u64>>);

impl Fingerprints {
    fn table(&mut self, fingerprint: u64) -> &mut HashSet<u64> {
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
struct Lane {
    /// The part of all candidates that lies in the split.
    share: f64,
    /// The first position that has not been looked at.
    position: u64,
    /// For each candidate in the split: its position, its seed, then its fingerprints.
    waiting: VecDeque<u64>,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Picks {
    pub seeds: Vec<u64>,
    pub fingerprints: Vec<u64>,
}

/// Takes a candidate from each lane in turn, passing over those whose content it has seen.
pub struct Picker {
    lanes: Vec<Lane>,
    /// How many fingerprints a candidate has.
    width: usize,
    seen: Fingerprints,
}

impl Picker {
    pub fn new(shares: &[f64], width: usize) -> Self {
        let lane = |&share| Lane { share, position: 0, waiting: VecDeque::new() };
        let seen = Fingerprints(vec![HashSet::new(); 256]);
        Self { lanes: shares.iter().map(lane).collect(), width, seen }
    }

    pub fn positions(&self) -> Vec<u64> {
        self.lanes.iter().map(|lane| lane.position).collect()
    }

    /// Goes on from other positions, with no candidates waiting.
    pub fn restart(&mut self, positions: &[u64]) {
        for (lane, &position) in self.lanes.iter_mut().zip(positions) {
            lane.position = position;
            lane.waiting.clear();
        }
    }

    pub fn remember(&mut self, fingerprints: &[u64]) -> Result<(), TryReserveError> {
        fingerprints.iter().try_for_each(|&fingerprint| self.seen.insert(fingerprint))
    }

    pub fn forget(&mut self, fingerprints: &[u64]) {
        for &fingerprint in fingerprints {
            self.seen.table(fingerprint).remove(&fingerprint);
        }
    }

    /// Adds candidates to the lane whose turn it is after `picked` picks.
    pub fn offer(&mut self, picked: u64, candidates: &[u64]) {
        if let Some(lane) = self.turn(picked) {
            self.lanes[lane].waiting.extend(candidates);
        }
    }

    /// The position at which the search for the pick after `picked` others is given up.
    pub fn limit(&self, picked: u64) -> u64 {
        self.turn(picked).map_or(0, |lane| {
            let allowed =
                FREE_CANDIDATES + CANDIDATES_PER_ITEM * (picked / self.lanes.len() as u64);
            (allowed as f64 / self.lanes[lane].share) as u64
        })
    }

    /// Up to `count` more picks. It stops early at a lane with no candidate waiting in its limit.
    pub fn pick(&mut self, picked: u64, count: u64) -> Result<Picks, TryReserveError> {
        let mut picks = Picks::default();
        for number in picked..picked + count {
            if !self.pick_one(number, &mut picks) {
                break;
            }
            self.remember(&picks.fingerprints[picks.fingerprints.len() - self.width..])?;
        }
        Ok(picks)
    }

    fn pick_one(&mut self, picked: u64, picks: &mut Picks) -> bool {
        let (limit, length) = (self.limit(picked), 2 + self.width);
        let Some(lane) = self.turn(picked).map(|lane| &mut self.lanes[lane]) else { return false };
        while lane.waiting.len() >= length && lane.waiting[0] < limit {
            lane.position = lane.waiting[0] + 1;
            let fingerprints = lane.waiting.range(2..length);
            let is_new = fingerprints.clone().all(|it| !self.seen.table(*it).contains(it));
            if is_new {
                picks.seeds.push(lane.waiting[1]);
                picks.fingerprints.extend(fingerprints);
            }
            lane.waiting.drain(..length);
            if is_new {
                return true;
            }
        }
        false
    }

    fn turn(&self, picked: u64) -> Option<usize> {
        picked.checked_rem(self.lanes.len() as u64).map(|lane| lane as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lanes_take_turns_and_share_what_was_seen() -> Result<(), TryReserveError> {
        let mut picker = Picker::new(&[1.0, 1.0], 1);
        picker.offer(0, &[0, 10, 7, 1, 11, 8, 2, 12, 9]);
        picker.offer(1, &[0, 20, 7, 5, 21, 8]);
        let picks = picker.pick(0, 4)?;
        assert_eq!(picks, Picks { seeds: vec![10, 21, 12], fingerprints: vec![7, 8, 9] });
        assert_eq!(picker.positions(), [3, 6]);
        Ok(())
    }

    #[test]
    fn a_pair_needs_all_its_content_new_and_within_the_limit() -> Result<(), TryReserveError> {
        let mut picker = Picker::new(&[1.0], 2);
        picker.offer(0, &[0, 10, 1, 1, 1, 11, 2, 1, 3_019, 12, 2, 3, 3_040, 13, 4, 5]);
        assert_eq!(picker.pick(0, 9)?.seeds, [10, 12]);
        Ok(())
    }
}
