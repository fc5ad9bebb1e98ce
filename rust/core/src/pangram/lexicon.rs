//! The word classes and sentence templates, indexed by letter for the search.

use std::ops::{BitAnd, Sub};
use std::sync::LazyLock;

use super::data_lines;
use super::word::{Letters, Word};
use crate::random::Random;

pub static LEXICON: LazyLock<Lexicon> = LazyLock::new(Lexicon::read);

/// A class with fewer words only holds a sentence together.
const FEWEST_CONTENT_WORDS: usize = 50;

/// Some of a class's words, by their places in it. A class has at most 256.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct WordSet([u64; 4]);

impl WordSet {
    pub fn insert(&mut self, place: usize) {
        self.0[place / 64] |= 1 << (place % 64);
    }

    pub fn remove(&mut self, place: usize) {
        self.0[place / 64] &= !(1 << (place % 64));
    }

    pub fn is_empty(self) -> bool {
        self.0.iter().fold(0, |any, block| any | block) == 0
    }

    /// The words in both sets, unless there are none.
    pub fn meet(self, other: Self) -> Option<Self> {
        Some(self & other).filter(|both| !both.is_empty())
    }

    /// Only the words in both sets, if there are any and that is `wanted`, which is told whether
    /// there are. A mask stands in for a branch that cannot be predicted.
    pub fn narrowed(self, other: Self, wanted: impl FnOnce(bool) -> bool) -> Self {
        let can = !(self & other).is_empty();
        let kept = u64::from(can & wanted(can)).wrapping_sub(1);
        self & Self(other.0.map(|block| block | kept))
    }

    /// The place of its word, if it has exactly one.
    pub fn only(self) -> Option<usize> {
        let any = self.0.iter().fold(0, |any, block| any | block);
        if !any.is_power_of_two() {
            return None;
        }
        let blocks = (0..4).fold(0_u8, |set, block| set | u8::from(self.0[block] != 0) << block);
        let place = 64 * blocks.trailing_zeros() + any.trailing_zeros();
        blocks.is_power_of_two().then_some(place as usize)
    }

    #[inline(always)]
    pub fn choose(self, random: &mut Random) -> Option<usize> {
        let [first, second, third, fourth] = self.0.map(|block| block.count_ones() as usize);
        let before = [0, first, first + second, first + second + third];
        let total = before[3] + fourth;
        let skip = random.below(total);
        // Counting, not searching, avoids branches that cannot be predicted.
        let block = before[1..].iter().filter(|&&count| count <= skip).count();
        (total > 0).then(|| 64 * block + nth_bit(self.0[block], skip - before[block]))
    }
}

/// For each byte, the places of its set bits.
static BITS_OF_BYTE: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut entry = 0;
    while entry < 256 * 8 {
        let (byte, bit) = (entry / 8, entry % 8);
        table[byte][(byte & ((1 << bit) - 1)).count_ones() as usize] = bit as u8;
        entry += 1;
    }
    table
};

/// The place of the set bit that has `n` set bits below it, by Vigna's broadword selection.
fn nth_bit(bits: u64, n: usize) -> usize {
    const ONES: u64 = u64::MAX / 255;
    let pairs = bits - (bits >> 1 & (0x55 * ONES));
    let nibbles = (pairs & (0x33 * ONES)) + (pairs >> 2 & (0x33 * ONES));
    // Each byte holds the number of set bits in it and in the bytes below.
    let totals = ((nibbles + (nibbles >> 4)) & (0x0F * ONES)).wrapping_mul(ONES);
    let passed = (((n as u64 | 0x80) * ONES) - totals) >> 7 & ONES;
    let shift = 8 * (passed.wrapping_mul(ONES) >> 56) as usize;
    let below = (totals << 8 >> shift) as u8;
    shift + usize::from(BITS_OF_BYTE[usize::from((bits >> shift) as u8)][n - usize::from(below)])
}

impl BitAnd for WordSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] & other.0[index]))
    }
}

impl Sub for WordSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] & !other.0[index]))
    }
}

/// Words that fit the same place in a sentence.
#[derive(Default)]
pub struct Class {
    name: &'static str,
    pub words: Vec<Word>,
    /// The words that hold a letter, by the letter's rank.
    pub with: [WordSet; 26],
    all: WordSet,
    after_an: WordSet,
}

impl Class {
    fn add(&mut self, word: Word) {
        let place = self.words.len();
        self.words.push(word);
        self.all.insert(place);
        word.letters().ranks().for_each(|rank| self.with[rank].insert(place));
        if Letters::VOWELS.covers(Letters::of(&word.bytes()[..1])) {
            self.after_an.insert(place);
        }
    }

    fn is_content(&self) -> bool {
        self.words.len() >= FEWEST_CONTENT_WORDS
    }
}

/// An open place in a template.
#[derive(Clone, Copy)]
pub struct Slot {
    pub place: usize,
    pub class: usize,
    pub pool: WordSet,
    /// The letters that every word of the first `pool` holds, such as the l and y of adverbs.
    pub unavoidable: Letters,
}

#[derive(Default)]
pub struct Template {
    /// The sentence, with `None` at each slot.
    pub words: Vec<Option<Word>>,
    pub slots: Vec<Slot>,
    /// The slots that can be the gap.
    pub gaps: Vec<Slot>,
    pub fixed_letters: Letters,
}

pub struct Lexicon {
    pub classes: Vec<Class>,
    pub templates: Vec<Template>,
    /// Every form of every noun, verb, adjective and adverb.
    pub content_words: Vec<Word>,
}

impl Lexicon {
    fn read() -> Self {
        let classes = read_classes(include_str!("lexicon.txt"));
        let lines = data_lines(include_str!("templates.txt"));
        let templates = lines.map(|line| read_template(line, &classes)).collect();
        let content = classes.iter().filter(|class| class.is_content());
        let content_words = content.flat_map(|class| class.words.iter().copied()).collect();
        Self { classes, templates, content_words }
    }
}

fn read_classes(text: &'static str) -> Vec<Class> {
    let mut classes: Vec<Class> = Vec::new();
    let mut section = 0;
    for line in data_lines(text) {
        if line.starts_with('[') {
            section = classes.len();
            let names = line.trim_matches(['[', ']']).split(' ');
            classes.extend(names.map(|name| Class { name, ..Class::default() }));
            continue;
        }
        for entry in line.split_whitespace() {
            let forms = forms(entry, classes.len() - section);
            let words = forms.iter().filter_map(|form| Word::new(form.as_bytes()));
            classes[section..].iter_mut().zip(words).for_each(|(class, word)| class.add(word));
        }
    }
    classes
}

/// The first `count` of: the word itself, its -s form and its past tense.
fn forms(entry: &str, count: usize) -> Vec<String> {
    let (base, irregular) = entry.split_once('/').unzip();
    let base = base.unwrap_or(entry);
    let before_y = base.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u']));
    let hisses = ["s", "x", "z", "ch", "sh"].iter().any(|ending| base.ends_with(ending));
    let (with_s, past) = match before_y {
        Some(stem) => ([stem, "ies"], [stem, "ied"]),
        None => ([base, if hisses { "es" } else { "s" }], [base.trim_end_matches('e'), "ed"]),
    };
    let mut forms = [[base, ""], with_s, past];
    if let Some(last) = irregular {
        forms[count - 1] = [last, ""];
    }
    forms[..count].iter().map(|parts| parts.concat()).collect()
}

fn read_template(line: &str, classes: &[Class]) -> Template {
    let mut template = Template::default();
    let mut previous = "";
    for (place, part) in line.split(' ').enumerate() {
        let name = part.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
        if let Some(class) = classes.iter().position(|class| Some(class.name) == name) {
            let Class { all, after_an, .. } = classes[class];
            let pool = match previous {
                "a" => all - after_an,
                "an" => after_an,
                _ => all,
            };
            let in_all = (0..26).filter(|&rank| (pool - classes[class].with[rank]).is_empty());
            let unavoidable = in_all.map(Letters::of_rank).collect();
            let slot = Slot { place, class, pool, unavoidable };
            template.slots.push(slot);
            template.gaps.extend(classes[class].is_content().then_some(slot));
        }
        template.words.push(Word::new(part.as_bytes()));
        previous = part;
    }
    template.fixed_letters = template.words.iter().flatten().map(Word::letters).collect();
    template
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn no_spelling_occurs_twice() {
        let mut seen = HashSet::new();
        let words = LEXICON.classes.iter().flat_map(|class| &class.words).map(Word::as_str);
        assert_eq!(words.filter(|word| !seen.insert(*word)).collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn every_entry_is_read() {
        let lines = data_lines(include_str!("lexicon.txt")).filter(|line| !line.starts_with('['));
        let entries: Vec<_> = lines.flat_map(str::split_whitespace).collect();
        assert!(entries.len() >= 1000);
        for form in entries.iter().flat_map(|entry| entry.split('/')) {
            let word = Word::parse(form).unwrap();
            assert!(LEXICON.classes.iter().any(|class| class.words.contains(&word)), "{form}");
        }
    }

    #[test]
    fn every_part_of_a_template_is_a_word_or_a_class() {
        assert!(LEXICON.templates.len() >= 12);
        for template in &LEXICON.templates {
            let open = template.words.iter().filter(|word| word.is_none()).count();
            assert_eq!(open, template.slots.len());
        }
    }

    #[test]
    fn no_word_after_an_article_belies_its_spelling() {
        let misleading = ["uni", "use", "usu", "uk", "eu", "ewe", "one", "heir", "hon", "hour"];
        for slot in LEXICON.templates.iter().flat_map(|template| &template.slots) {
            let class = &LEXICON.classes[slot.class];
            for word in class.words.iter().filter(|_| slot.pool != class.all).map(Word::as_str) {
                assert!(!misleading.iter().any(|start| word.starts_with(start)), "{word}");
            }
        }
    }

    #[test]
    fn the_nth_bit_is_found_in_any_block() {
        let random = &mut Random::new(1);
        let drawn = (0..500).map(|_| u64::from(random.next_u32()) << random.below(33));
        for bits in drawn.chain([1, 1 << 63, u64::MAX]) {
            for (n, place) in (0..64).filter(|place| bits >> place & 1 == 1).enumerate() {
                assert_eq!(nth_bit(bits, n), place);
            }
        }
    }

    #[test]
    fn only_a_set_of_one_word_has_an_only_word() {
        let only = |places: &[usize]| {
            let mut set = WordSet::default();
            places.iter().for_each(|&place| set.insert(place));
            set.only()
        };
        assert!((0..256).all(|place| only(&[place]) == Some(place)));
        assert_eq!([only(&[]), only(&[3, 4]), only(&[3, 67])], [None; 3]);
    }

    #[test]
    fn forms_follow_the_spelling_rules() {
        assert_eq!(forms("carry", 3), ["carry", "carries", "carried"]);
        assert_eq!(forms("enjoy", 3), ["enjoy", "enjoys", "enjoyed"]);
        assert_eq!(forms("tiptoe", 3), ["tiptoe", "tiptoes", "tiptoed"]);
        assert_eq!(forms("catch/caught", 3), ["catch", "catches", "caught"]);
        assert_eq!(forms("wolf/wolves", 2), ["wolf", "wolves"]);
    }
}
