//! Splits a written route into moves, repeat counts and other words.

use rustc_hash::FxHashMap;

use super::labels::is_chinese;

/// What a count of ten digits or more stands for.
pub const HUGE: u64 = 1_000_000_000;
/// Characters of a list's number with its markup.
const LONGEST_ITEM: usize = 24;
const LONGEST_NUMBER: usize = 16;
const LONGEST_CHINESE_WORD: usize = 3;
const ARROWS: [&str; 4] = ["↑⬆⇧⇑▲🔼", "↓⬇⇩⇓▼🔽", "←⬅⇦⇐◀⟵", "→➡⇨⇒▶⟶⮕"];
const WAYS: [&str; 4] = ["U", "D", "L", "R"];
const SPELT_LIKE_MOVES: [&str; 7] = ["dud", "dull", "lull", "url", "dr", "ur", "dll"];

/// The part that a word or a sign plays.
#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Class {
    Direction,
    Numeral,
    /// "twice"
    Repeat,
    /// "steps"
    Unit,
    /// "by", which is part of a clean route, and "go", which is not.
    Glue,
    Filler,
    /// "row", and then any coordinates.
    Place,
    Or,
    Pause,
    Then,
    /// "is", after which a direction is spoken of and not taken.
    Verb,
    /// "because"
    Reason,
    /// "but", which starts a new thought.
    Turn,
    Not,
    Times,
    Stop,
    Colon,
    Open,
    Close,
    Stray,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Notation {
    Words,
    Compass,
    Arrows,
    Letters,
    Group,
}

/// Moves that a count can repeat as one. `wordlike` ones, such as `see`, may be prose.
#[derive(Clone, PartialEq)]
pub struct Moves {
    pub letters: String,
    pub notation: Notation,
    pub times: Option<u64>,
    pub wordlike: bool,
}

#[derive(Clone, PartialEq)]
pub enum Kind {
    Moves(Moves),
    /// A count that stands apart. `x2` `trails` its move, and `2 steps` has a `unit`.
    Count {
        times: u64,
        trails: bool,
        unit: bool,
    },
    /// The number of an item in a list, or 0 for a bullet.
    Item(u64),
    Other(Class),
}

pub const PAUSE: Kind = Kind::Other(Class::Pause);
pub const STRAY: Kind = Kind::Other(Class::Stray);

#[derive(Clone)]
pub struct Token {
    pub kind: Kind,
    pub start: usize,
    pub end: usize,
}

impl Token {
    pub fn is(&self, class: Class) -> bool {
        matches!(self.kind, Kind::Other(it) if it == class)
    }

    pub fn is_count(&self) -> bool {
        matches!(self.kind, Kind::Count { .. })
    }

    pub fn moves(&self) -> Option<&Moves> {
        if let Kind::Moves(moves) = &self.kind { Some(moves) } else { None }
    }

    pub fn is_in(&self, notation: Notation) -> bool {
        self.moves().is_some_and(|it| it.notation == notation)
    }
}

pub fn moves(letters: &str, notation: Notation) -> Moves {
    Moves { letters: letters.to_owned(), notation, times: None, wordlike: false }
}

/// The lower-case words of every language, each with its class and its number or direction.
pub struct MoveWords(pub FxHashMap<String, (Class, u64)>);

impl MoveWords {
    /// The tokens of one line.
    pub fn tokens(&self, line: &str) -> Vec<Token> {
        let mut tokens: Vec<Token> = Vec::with_capacity(16);
        let (mut at, mut item, mut has_moves) = (0, None, false);
        while let Some(first) = line[at..].chars().next() {
            if first == ' ' {
                at += 1;
                continue;
            }
            let (rest, last) = (&line[at..], tokens.last());
            // A list's number starts its line, follows a lead-in, or goes on from the one before.
            let may_count = !has_moves && last.is_none_or(|it| it.is(Class::Colon));
            let goes_on = matches!(first, '0'..='9' | '(' | 'S' | 's' | '第');
            let next = item.filter(|_| goes_on && line[..at].ends_with([' ', ',', ';']));
            let numbered = (may_count || next.is_some()).then(|| list_item(rest, last.is_none()));
            let is_next = |number: u64| may_count || next.is_some_and(|it| it + 1 == number);
            let (kind, length) = match numbered.flatten().filter(|it| is_next(it.0)) {
                Some((number, length)) => {
                    item = Some(number).filter(|it| *it > 0);
                    (Some(Kind::Item(number)), length)
                }
                None if is_chinese(first) => {
                    let size = first.len_utf8();
                    let run =
                        rest.chars().take(LONGEST_CHINESE_WORD).take_while(|c| is_chinese(*c));
                    let word = (1..=run.count()).rev().find_map(|it| self.known(rest, it * size));
                    word.map_or((Some(STRAY), size), |(kind, length)| (Some(kind), length))
                }
                None if first.is_alphanumeric() => {
                    let word = &rest[..word_length(rest, line[..at].ends_with([' ', 'x', '×']))];
                    if let Some((kind, length)) = self.known(rest, word.len()) {
                        (Some(kind), length)
                    } else if word.contains(|it: char| it.is_ascii_digit()) {
                        let (mut kinds, end) = (self.counted(word), at + word.len());
                        let last = kinds.pop();
                        tokens.extend(kinds.into_iter().map(|kind| Token { kind, start: at, end }));
                        (last, word.len())
                    } else {
                        (Some(in_letters(word).map_or(STRAY, Kind::Moves)), word.len())
                    }
                }
                None => sign(rest, first, line[..at].ends_with('*')),
            };
            has_moves |= matches!(kind, Some(Kind::Moves(_)));
            tokens.extend(kind.map(|kind| Token { kind, start: at, end: at + length }));
            at += length;
        }
        in_context(tokens, line)
    }

    fn get(&self, word: &str) -> Option<(Class, u64)> {
        let is_lower = !word.bytes().any(|it| it.is_ascii_uppercase());
        if is_lower { self.0.get(word) } else { self.0.get(&word.to_ascii_lowercase()) }.copied()
    }

    /// The known word in the first `length` bytes, with all the words of a number.
    fn known(&self, text: &str, mut length: usize) -> Option<(Kind, usize)> {
        let kind = match self.get(&text[..length])? {
            (Class::Direction, way) => {
                Kind::Moves(moves(WAYS.get(usize::try_from(way).ok()?)?, Notation::Words))
            }
            (Class::Repeat, times) => Kind::Count { times, trails: true, unit: false },
            (Class::Numeral, mut times) => {
                let (mut values, in_chinese) = (vec![times], !text[..length].is_ascii());
                while values.len() < LONGEST_NUMBER {
                    let rest = &text[length..];
                    let rest =
                        rest.strip_prefix([' ', '-']).filter(|_| !in_chinese).unwrap_or(rest);
                    let rest = rest.strip_prefix("and ").filter(|_| times >= 100).unwrap_or(rest);
                    let size = if in_chinese { 3 } else { word_length(rest, false) };
                    let next = rest.get(..size).and_then(|word| self.get(word));
                    let Some((Class::Numeral, value)) = next else { break };
                    values.push(value);
                    let Some(sum) = add_up(&values, in_chinese) else { break };
                    (times, length) = (sum, text.len() - rest.len() + size);
                }
                Kind::Count { times, trails: false, unit: false }
            }
            (class, _) => Kind::Other(class),
        };
        Some((kind, length))
    }

    /// `12`, `x2`, `R2D3`, `2R3D` or `rightx2`. Counts lead or trail, as the first does.
    fn counted(&self, word: &str) -> Vec<Kind> {
        let is_times = |it: char| matches!(it, 'x' | 'X');
        if let Some(times) = number(word.trim_matches(is_times)) {
            return vec![Kind::Count { times, trails: word.starts_with(is_times), unit: false }];
        }
        let leading = word.starts_with(|it: char| it.is_ascii_digit());
        let (mut read, mut pending) = (Vec::<Moves>::new(), None);
        for piece in word.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
            let piece = str::from_utf8(piece).unwrap_or("").trim_matches(is_times);
            match (number(piece), self.spelt(piece), read.last_mut()) {
                (Some(times), ..) if leading => pending = Some(times),
                (Some(times), _, Some(last)) if last.times.is_none() => {
                    let letters = last.letters.split_off(last.letters.len() - 1);
                    last.times = Some(1);
                    let counted = Moves { letters, times: Some(times), ..last.clone() };
                    read.push(counted);
                }
                (_, Some(mut first), _) if pending.is_some() => {
                    let letters = first.letters.split_off(1);
                    let rest = Moves { letters, times: Some(1), ..first.clone() };
                    read.extend([Moves { times: pending.take(), ..first }, rest]);
                }
                (_, Some(moves), _) => read.push(moves),
                _ => return vec![STRAY],
            }
        }
        if pending.is_some() || read.iter().any(|it| it.notation != read[0].notation) {
            return vec![STRAY];
        }
        read.into_iter().filter(|it| !it.letters.is_empty()).map(Kind::Moves).collect()
    }

    fn spelt(&self, word: &str) -> Option<Moves> {
        match self.known(word, word.len()) {
            Some((Kind::Moves(moves), _)) => Some(moves),
            _ => in_letters(word),
        }
    }
}

/// A word over `UDLR` or over `NSWE`.
fn in_letters(word: &str) -> Option<Moves> {
    let is_over = |set: &[u8]| word.bytes().all(|it| set.contains(&it.to_ascii_uppercase()));
    let is_lower = || word.bytes().any(|it| it.is_ascii_lowercase());
    if !word.is_empty() && is_over(b"UDLR") {
        let is_word = SPELT_LIKE_MOVES.iter().any(|it| it.eq_ignore_ascii_case(word));
        let letters = moves(&word.to_ascii_uppercase(), Notation::Letters);
        return Some(Moves { wordlike: is_word && is_lower(), ..letters });
    }
    (!word.is_empty() && is_over(b"NSWE")).then(|| {
        let way = |it: char| WAYS["NSWE".find(it.to_ascii_uppercase()).unwrap_or(0)];
        let letters: String = word.chars().map(way).collect();
        Moves { wordlike: is_lower(), ..moves(&letters, Notation::Compass) }
    })
}

/// A number in words, from their values: `two hundred one` and `二百零一`, but not `eight nine`.
pub fn add_up(values: &[u64], in_chinese: bool) -> Option<u64> {
    let (mut total, mut previous) = (*values.first()?, *values.first()?);
    for (place, &value) in values.iter().enumerate().skip(1) {
        // 十 multiplies, unlike "ten".
        let is_scale =
            value >= if in_chinese { 10 } else { 100 } && 10_u64.pow(value.ilog10()) == value;
        total = if is_scale {
            let factor = Some(total % value).filter(|it| *it > 0)?;
            (total - factor).checked_add(factor.checked_mul(value)?)?
        } else if in_chinese && previous >= 100 && place + 1 == values.len() {
            total.checked_add(value * previous / 10)? // 一百二 is short for 一百二十
        } else {
            let room = 10_u64.pow(value.checked_ilog10().map_or(2, |it| it + 1));
            let fits = total > 0 && total % room == 0 && (in_chinese || previous != 10);
            total.checked_add(value).filter(|_| fits)?
        };
        previous = value;
    }
    Some(total)
}

/// The number that a text of digits spells, with or without commas among them.
fn number(text: &str) -> Option<u64> {
    let mut digits = text.chars().filter(|it| *it != ',').map(|it| it.to_digit(10).map(u64::from));
    let first = digits.next()??;
    digits.try_fold(first, |total, digit| Some((total * 10 + digit?).min(HUGE)))
}

fn digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// A word takes in an apostrophe, a decimal point, and the commas of a number that `stands_alone`.
fn word_length(text: &str, stands_alone: bool) -> usize {
    let (mut previous, mut is_number) = (' ', stands_alone);
    let ends = |(at, it): &(usize, char)| {
        let rest = &text[at + it.len_utf8()..];
        let goes_on = match it {
            '\'' => rest.starts_with(|it: char| it.is_ascii_lowercase()),
            '.' => previous.is_ascii_digit() && !digits(rest).0.is_empty(),
            ',' => is_number && digits(rest).0.len() == 3,
            _ => !is_chinese(*it) && it.is_alphanumeric(),
        };
        (previous, is_number) = (*it, is_number && (it.is_ascii_digit() || *it == ','));
        !goes_on
    };
    text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
}

/// The number and length of `3.`, `(3)`, `Step 3:`, `第3步`, `| 3 |`, or a bullet at `line_start`.
fn list_item(text: &str, line_start: bool) -> Option<(u64, usize)> {
    let text = &text[..text.char_indices().nth(LONGEST_ITEM).map_or(text.len(), |(at, _)| at)];
    let bare = text.trim_start_matches(['-', '+', '•', '|', '*', '#', ' ']);
    let bare = if line_start { bare } else { text };
    let named = ["step", "move", "第"].iter().find_map(|word| {
        bare.split_at_checked(word.len()).filter(|it| it.0.eq_ignore_ascii_case(word))
    });
    let (count, rest) = digits(named.map_or(bare, |it| it.1).trim_start_matches([' ', '(']));
    let rest = rest.trim_start_matches([' ', '*']);
    let after = match rest.strip_prefix('步').filter(|_| named.is_some()) {
        Some(rest) => Some(rest.strip_prefix(':').unwrap_or(rest)),
        None if named.is_some() => rest.strip_prefix(['.', ')', ':', '-', '—']),
        None if text.starts_with('|') => rest.strip_prefix('|'),
        None => rest.strip_prefix(['.', ')', ':']).filter(|it| digits(it).0.is_empty()),
    };
    let numbered = number(count).zip(after).map(|(number, it)| (number, text.len() - it.len()));
    let is_bullet = text.starts_with(['-', '+', '•', '|']) || text.starts_with("* ");
    let bullet = (line_start && is_bullet).then(|| (0, text.len() - bare.len()));
    numbered.or(bullet)
}

/// The token, if any, and the length of the punctuation that `text` starts with.
fn sign(text: &str, first: char, follows_star: bool) -> (Option<Kind>, usize) {
    let rest = &text[first.len_utf8()..];
    let coordinates = || {
        let (row, rest) = digits(rest.trim_start_matches(' '));
        let rest = rest.trim_start_matches(' ').strip_prefix(',')?;
        let (column, rest) = digits(rest.trim_start_matches(' '));
        let rest = rest.trim_start_matches(' ').strip_prefix([')', ']'])?;
        (!row.is_empty() && !column.is_empty()).then(|| text.len() - rest.len())
    };
    let class = match first {
        '(' | '[' => match coordinates() {
            Some(length) => return (Some(Kind::Other(Class::Place)), length),
            None => Class::Open,
        },
        ')' | ']' => Class::Close,
        ',' => Class::Pause,
        '-' | '=' if rest.starts_with('>') => return (Some(PAUSE), 2),
        '.' if rest.starts_with("..") => return (Some(STRAY), 3),
        '.' | ';' | '!' | '?' => Class::Stop,
        ':' => Class::Colon,
        '×' | '^' => Class::Times,
        '*' if !follows_star && !digits(rest.strip_prefix(' ').unwrap_or(rest)).0.is_empty() => {
            Class::Times
        }
        _ if first.is_whitespace() || "{}\"'`*_$|/\\+·•—>-".contains(first) => {
            return (None, first.len_utf8());
        }
        _ => match ARROWS.iter().position(|arrows| arrows.contains(first)) {
            Some(way) => {
                return (Some(Kind::Moves(moves(WAYS[way], Notation::Arrows))), first.len_utf8());
            }
            None => Class::Stray,
        },
    };
    (Some(Kind::Other(class)), first.len_utf8())
}

/// Joins counts to their signs and units, and finds the arrows and directions that are no moves.
fn in_context(mut tokens: Vec<Token>, line: &str) -> Vec<Token> {
    let is_arrow = |it: &Token| it.is_in(Notation::Arrows);
    let is_linked = |it: Option<&Token>| it.is_some_and(|it| !is_arrow(it) && !it.is(Class::Pause));
    let links = |(at, it): (usize, &Token)| {
        let is_between = at > 0 && is_linked(tokens.get(at - 1)) && is_linked(tokens.get(at + 1));
        let is_first = at == 1 && matches!(tokens[0].kind, Kind::Item(_));
        !is_arrow(it) || ("→⇒⟶".contains(&line[it.start..it.end]) && is_between && !is_first)
    };
    if !line.is_ascii() && tokens.iter().enumerate().all(links) {
        tokens.iter_mut().filter(|it| is_arrow(it)).for_each(|it| it.kind = PAUSE);
    }
    // Chinese has no spaces, so a direction or a numeral that touches an unknown word is part of it.
    let is_part = |it: &Token| {
        line[it.start..].starts_with(is_chinese)
            && (it.is(Class::Stray) || it.is_count() || it.moves().is_some())
    };
    let mut is_led = false;
    for word in tokens.chunk_by_mut(|a, b| a.end == b.start && is_part(a) && is_part(b)) {
        if word.iter().any(|it| it.is(Class::Stray)) {
            word.iter_mut().skip(usize::from(is_led)).for_each(|it| it.kind = STRAY);
        }
        is_led = word[0].is(Class::Glue);
    }
    let (mut kept, mut glue) = (Vec::<Token>::with_capacity(tokens.len()), 0..0);
    for mut token in tokens {
        // 向 is part of the move 向右, so that the words before it lead right up to the route.
        if token.is(Class::Glue) {
            glue = token.start..token.end;
        } else if token.start == glue.end && token.is_in(Notation::Words) {
            token.start = glue.start;
        }
        let Some(last) = kept.last_mut() else {
            kept.push(token);
            continue;
        };
        match (&mut last.kind, &mut token.kind) {
            (Kind::Count { unit, .. }, Kind::Other(Class::Unit)) => {
                (*unit, last.end) = (true, token.end)
            }
            (Kind::Count { unit: true, .. }, Kind::Other(Class::Filler)) => {}
            (Kind::Other(Class::Times), Kind::Count { trails, .. }) => {
                *trails = true;
                *last = token;
            }
            (Kind::Other(Class::Place), Kind::Count { .. })
                if !line[..last.end].ends_with([')', ']']) => {}
            (Kind::Count { .. }, Kind::Other(Class::Place))
                if line[token.start..].starts_with(is_chinese) =>
            {
                last.kind = Kind::Other(Class::Place); // 第3行
            }
            (_, Kind::Other(Class::Glue)) => {}
            _ => kept.push(token),
        }
    }
    kept
}
