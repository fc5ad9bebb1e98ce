//! Seeded random numbers. Released items depend on every draw, so nothing here may change.

const INCREMENT: u32 = 0x6D2B_79F5;

/// The public-domain generator Mulberry32.
#[derive(Debug, Clone)]
pub struct Random {
    state: u32,
}

impl Random {
    /// Seeds with `seed` modulo 2^32, as maze walls and classic trials require.
    pub fn new(seed: u64) -> Self {
        Self { state: seed as u32 }
    }

    /// Seeds from all 64 bits of `seed`, so that nearby seeds and `stream`s are unrelated.
    pub fn scrambled(seed: u64, stream: u64) -> Self {
        Self::new(split_mix(split_mix(seed) ^ stream))
    }

    pub fn next_u32(&mut self) -> u32 {
        self.state = self.state.wrapping_add(INCREMENT);
        let mut z = self.state;
        z = (z ^ (z >> 15)).wrapping_mul(z | 1);
        z ^= z.wrapping_add((z ^ (z >> 7)).wrapping_mul(z | 61));
        z ^ (z >> 14)
    }

    /// Moves on as that many draws would.
    pub fn skip(&mut self, draws: u32) {
        self.state = self.state.wrapping_add(INCREMENT.wrapping_mul(draws));
    }

    /// A number in [0, 1).
    pub fn draw(&mut self) -> f64 {
        f64::from(self.next_u32()) / 4_294_967_296.0
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.draw() < probability
    }

    /// `asked && self.chance(probability)`, without a branch.
    pub fn chance_if(&mut self, asked: bool, probability: f64) -> bool {
        let happens = self.clone().chance(probability);
        self.skip(u32::from(asked));
        asked & happens
    }

    /// floor(draw × n), in exact integers.
    pub fn below(&mut self, n: usize) -> usize {
        scaled(self.next_u32(), n)
    }

    /// A number from `low` to `high`, both included.
    pub fn between(&mut self, low: usize, high: usize) -> usize {
        low + self.below(high.saturating_sub(low) + 1)
    }

    pub fn choose<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for place in (1..items.len()).rev() {
            items.swap(place, self.below(place + 1));
        }
    }

    /// Which of `n` items, at most 4, a shuffle would put first. It takes the same draws.
    #[inline(always)]
    pub fn first_of_shuffle(&mut self, n: usize) -> usize {
        // Working out every case avoids a branch on `n` that cannot be predicted.
        let mut ahead = self.clone();
        let draws = [(); 3].map(|()| ahead.next_u32());
        let first_of = |n: usize| {
            let undo_swap = |first, place: usize| {
                if scaled(draws[n - 1 - place], place + 1) == first { place } else { first }
            };
            (1..n).fold(0, undo_swap)
        };
        self.skip(n.saturating_sub(1) as u32);
        if n == 4 { first_of(4) } else { [0, 0, first_of(2), first_of(3)][n] }
    }
}

fn scaled(draw: u32, n: usize) -> usize {
    ((u64::from(draw) * n as u64) >> 32) as usize
}

fn split_mix(value: u64) -> u64 {
    let mut z = value.wrapping_add(0x9E37_79B9_7F4A_7C15);
    z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    z ^ (z >> 31)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_seeds_wrap_and_scrambled_seeds_do_not() {
        let far = 5 + (1 << 32);
        assert_eq!(Random::new(5).next_u32(), Random::new(far).next_u32());
        assert_ne!(Random::scrambled(5, 0).next_u32(), Random::scrambled(far, 0).next_u32());
    }

    #[test]
    fn the_first_of_a_shuffle_is_that_of_a_whole_one() {
        let (mut whole, mut first) = (Random::new(3), Random::new(3));
        for n in (0..=4).cycle().take(1000) {
            let mut items = [0, 1, 2, 3];
            whole.shuffle(&mut items[..n]);
            assert_eq!(first.first_of_shuffle(n), items[0]);
        }
    }

    #[test]
    fn shuffling_one_item_costs_no_draw() {
        let mut random = Random::new(9);
        random.shuffle(&mut [1]);
        assert_eq!(random.next_u32(), Random::new(9).next_u32());
    }
}
