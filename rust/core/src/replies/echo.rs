//! Drops the stretches of a reply that repeat the prompt, however they are wrapped or quoted.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem;

/// Bytes of wording that make an echo. A single restated question is shorter, and is kept.
const SHORTEST_ECHO: usize = 200;
/// The same, for a reply that holds nothing else.
const SHORTEST_WHOLE_ECHO: usize = 40;
/// Samples of this length are compared. With steps that share no factor, every echo has several
/// samples that line up.
const SAMPLE: usize = 32;
const PROMPT_STEP: usize = 4;
const REPLY_STEP: usize = 13;
/// How far a match grows backwards, which keeps the search linear on a repetitive prompt.
const LOOK_BACK: usize = 4096;

/// White space, and the Markdown that quotes or stresses a text.
pub fn is_layout(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let (mut table, bytes, mut index) = ([false; 256], b" \t\r\n*`>\\", 0);
        while index < bytes.len() {
            table[bytes[index] as usize] = true;
            index += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// A text without its layout, in lower case.
fn wording(text: &str) -> Vec<u8> {
    let (mut kept, mut length) = (vec![0; text.len()], 0);
    for byte in text.bytes() {
        kept[length] = byte;
        length += usize::from(!is_layout(byte));
    }
    kept.truncate(length);
    kept.make_ascii_lowercase();
    kept
}

/// The reply without the `known` echoes and without any other.
pub fn drop_echo<'a>(reply: &'a str, prompt: &str, mut known: Vec<Range<usize>>) -> Cow<'a, str> {
    let (said, asked) = (wording(reply), wording(prompt));
    if said.len() >= SHORTEST_WHOLE_ECHO && memmem::find(&asked, &said).is_some() {
        return Cow::Borrowed("");
    }
    let repeats = if asked.len() >= SHORTEST_ECHO {
        repeated_lines(&said, &asked, prompt)
    } else if asked.len() >= SHORTEST_WHOLE_ECHO || (said == asked && !said.is_empty()) {
        memmem::find_iter(&said, &asked).map(|at| at..at + asked.len()).collect()
    } else {
        Vec::new()
    };
    known.extend(in_reply(reply, repeats));
    if known.is_empty() {
        return Cow::Borrowed(reply);
    }
    known.sort_by_key(|range| range.start);
    let (mut kept, mut from) = (String::new(), 0);
    for echo in known {
        // Bytes were compared, so an echo may start or end within a character, which stays.
        let start = (echo.start..).find(|at| reply.is_char_boundary(*at)).unwrap_or(from);
        let end = (0..=echo.end).rfind(|at| reply.is_char_boundary(*at)).unwrap_or(from);
        keep(&mut kept, &reply[from..start.max(from)]);
        from = from.max(start).max(end);
    }
    keep(&mut kept, &reply[from..]);
    Cow::Owned(kept)
}

fn keep(kept: &mut String, piece: &str) {
    if !piece.bytes().all(is_layout) {
        kept.extend([piece, "\n"]);
    }
}

/// Turns ordered ranges of a reply's wording into ranges of the reply.
fn in_reply(reply: &str, ranges: Vec<Range<usize>>) -> impl Iterator<Item = Range<usize>> {
    let mut places = reply.bytes().enumerate().filter(|(_, byte)| !is_layout(*byte)).enumerate();
    let mut place_of = move |index| places.find(|(it, _)| *it == index).map(|(_, (at, _))| at);
    ranges.into_iter().filter_map(move |range| {
        let start = place_of(range.start)?;
        let last = if range.len() == 1 { start } else { place_of(range.end - 1)? };
        Some(start..last + 1)
    })
}

/// Where in `said` long runs of the prompt's lines are repeated. Part of a line is left alone,
/// since an answer may complete one.
fn repeated_lines(said: &[u8], asked: &[u8], prompt: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    if said.len() < SHORTEST_ECHO {
        return found;
    }
    let samples = Samples::of(asked);
    let mut breaks = None;
    let mut at = 0;
    while let Some(sample) = said.get(at..at + SAMPLE) {
        let Some(source) = samples.find(sample) else {
            at += REPLY_STEP;
            continue;
        };
        let floor = found.last().map_or(0, |it| it.end).max(at.saturating_sub(LOOK_BACK));
        let back = common(said[floor..at].iter().rev(), asked[..source].iter().rev());
        let ahead = common(said[at..].iter(), asked[source..].iter());
        if back + ahead < SHORTEST_ECHO {
            at += REPLY_STEP;
            continue;
        }
        let breaks = breaks.get_or_insert_with(|| line_breaks(prompt));
        let within = &breaks[breaks.partition_point(|it| *it < source - back)
            ..breaks.partition_point(|it| *it <= source + ahead)];
        if let [first, .., last] = within {
            let start = if at == back { 0 } else { at + first - source };
            let end = if at + ahead == said.len() { said.len() } else { at + last - source };
            found.push(start..end);
        }
        at += ahead;
    }
    found
}

fn common<'a>(a: impl Iterator<Item = &'a u8>, b: impl Iterator<Item = &'a u8>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}

/// Where each line starts or ends in the prompt's wording.
fn line_breaks(prompt: &str) -> Vec<usize> {
    let mut breaks = vec![0];
    let mut length = 0;
    for line in prompt.lines() {
        length += line.bytes().filter(|byte| !is_layout(*byte)).count();
        breaks.push(length);
    }
    breaks.dedup();
    breaks
}

/// A lossy index of a text's samples: where two share a slot, the first stays.
struct Samples<'a> {
    text: &'a [u8],
    slots: Vec<u32>,
}

impl<'a> Samples<'a> {
    const EMPTY: u32 = u32::MAX;

    fn of(text: &'a [u8]) -> Self {
        let mut samples = Self { text, slots: vec![Self::EMPTY; text.len().next_power_of_two()] };
        for (at, sample) in text.windows(SAMPLE).enumerate().step_by(PROMPT_STEP).rev() {
            let slot = samples.slot(sample);
            samples.slots[slot] = u32::try_from(at).unwrap_or(Self::EMPTY);
        }
        samples
    }

    fn slot(&self, sample: &[u8]) -> usize {
        let hash = sample.as_chunks::<8>().0.iter().fold(0_u64, |hash, word| {
            (hash.rotate_left(23) ^ u64::from_le_bytes(*word)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        });
        (hash >> 32) as usize & (self.slots.len() - 1)
    }

    fn find(&self, sample: &[u8]) -> Option<usize> {
        let at = self.slots[self.slot(sample)] as usize;
        self.text.get(at..)?.starts_with(sample).then_some(at)
    }
}
