//! Reads routes as people write them. It never sees the map, so it cannot favour a reading.

use std::ops::Range;

use super::move_tokens::{
    Class, HUGE, Kind, MoveWords, Moves, Notation, PAUSE, STRAY, Token, moves,
};

/// Moves in brackets that are spelt out, so that a count can repeat them. A longer group that
/// is repeated is past every limit.
const LONGEST_GROUP: u64 = 1000;

/// Letters over `UDLR` with their repeats. A `clean` text holds nothing else.
#[derive(Clone, Default)]
pub struct Route {
    pub runs: Vec<(String, u64)>,
    pub clean: bool,
    pub is_choice: bool,
}

impl Route {
    fn length(&self) -> u64 {
        let size = |(letters, times): &(String, u64)| times.saturating_mul(letters.len() as u64);
        self.runs.iter().map(size).fold(0, u64::saturating_add)
    }

    fn push(&mut self, letters: &str, times: u64) {
        match self.runs.last_mut() {
            Some((last, 1)) if times == 1 => last.push_str(letters),
            _ => self.runs.push((letters.to_owned(), times)),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Style {
    /// Moves and nothing else.
    Bare,
    /// A move or a few in each line or sentence.
    Steps,
    /// A run of moves within a sentence.
    Spelt,
    /// Directions here and there in a sentence.
    Prose,
}

pub struct Mention {
    pub route: Route,
    pub style: Style,
    pub place: Range<usize>,
    is_listed: bool,
    in_words: bool,
}

/// All the moves in a text that is meant as the answer.
pub fn read_route(text: &str, words: &MoveWords) -> Route {
    let pause = Token { kind: PAUSE, start: 0, end: 0 };
    let lines = text
        .lines()
        .flat_map(|line| grouped(words.tokens(line), line).into_iter().chain([pause.clone()]));
    let route = read(&lines.collect::<Vec<_>>());
    Route { clean: route.clean && !text.contains(['?', '!']), ..route }
}

/// Each route that a text mentions. Steps, or lines of moves, that follow each other are one.
pub fn route_mentions(text: &str, words: &MoveWords) -> Vec<Mention> {
    let (mut found, mut is_open, mut offset) = (Vec::<Mention>::new(), false, 0);
    for line in text.split_inclusive('\n') {
        let row = line.trim();
        // A picture of the route has arrows or letters between its walls.
        let is_picture = row.len() > 2 && row.starts_with('#') && row.ends_with('#');
        let mut tokens = grouped(words.tokens(if is_picture { "#" } else { line }), line);
        without_statements(&mut tokens);
        let (mut rest, mut is_listed) = (tokens.as_slice(), false);
        while let Some(first) = rest.first() {
            let ends = |at: &usize| {
                let is_word_next = || rest.get(at + 1).is_some_and(|it| it.is(Class::Stray));
                [Class::Stop, Class::Turn, Class::Not].iter().any(|it| rest[*at].is(*it))
                    // "It is not LLU, it is RRD"
                    || (first.is(Class::Not) && rest[*at].is(Class::Pause) && is_word_next())
            };
            let (mut sentence, after) =
                rest.split_at((1..rest.len()).find(ends).unwrap_or(rest.len()));
            rest = after;
            is_open &= !line[first.start..].starts_with('?');
            let lead_in = sentence.iter().take_while(|it| it.moves().is_none());
            let colon = lead_in.enumerate().filter(|(_, it)| it.is(Class::Colon)).last();
            sentence =
                &sentence[colon.map_or(usize::from(first.is(Class::Stop)), |(at, _)| at + 1)..];
            for item in [Some(first), sentence.first()].into_iter().flatten() {
                is_listed |= matches!(item.kind, Kind::Item(_));
                is_open &= item.kind != Kind::Item(1);
            }
            let is_note = (is_listed || line.starts_with("  "))
                && found.last().is_some_and(|it| it.is_listed);
            let Some(mut next) = mention(sentence, is_listed, colon.is_some()) else {
                is_open &= is_note || (sentence.is_empty() && colon.is_none());
                continue;
            };
            if is_open && is_note && next.style == Style::Prose {
                continue;
            }
            if is_listed && colon.is_none() && matches!(next.style, Style::Bare | Style::Steps) {
                next.place.start = first.start;
            }
            next.place = offset + next.place.start..offset + next.place.end;
            let may_join = matches!(next.style, Style::Bare | Style::Steps);
            // "Go right, then down" under `RD` says it again.
            let goes_on = |last: &&mut Mention| {
                let is_alike = last.in_words == next.in_words || last.route.length() == 1;
                last.is_listed == is_listed && (is_listed || (colon.is_none() && is_alike))
            };
            match found.last_mut().filter(|_| is_open && may_join).filter(goes_on) {
                Some(last) => {
                    next.route.runs.iter().for_each(|(it, times)| last.route.push(it, *times));
                    last.route.is_choice |= next.route.is_choice;
                    last.style = if next.style == Style::Steps { next.style } else { last.style };
                    last.place.end = next.place.end;
                }
                None => found.push(next),
            }
            is_open = may_join;
        }
        offset += line.len();
    }
    found
}

/// The moves of one sentence, if it has any.
fn mention(sentence: &[Token], is_listed: bool, is_named: bool) -> Option<Mention> {
    let first = sentence.iter().position(|it| it.moves().is_some())?;
    let first = first - usize::from(first > 0 && sentence[first - 1].is_count());
    let last = sentence.iter().rposition(|it| it.moves().is_some())?;
    let last = last + usize::from(sentence.get(last + 1).is_some_and(Token::is_count));
    let route = read(sentence);
    if route.runs.is_empty() && !route.is_choice {
        return None;
    }
    let (step, is_all) = step(sentence, is_listed);
    let (mut in_a_row, mut is_spelt, mut in_letters) = (0, false, false);
    for token in sentence {
        match &token.kind {
            Kind::Moves(it) if !it.wordlike => {
                let is_letters = it.notation == Notation::Letters;
                in_letters |=
                    is_letters && (it.letters.len() > 1 || it.times.is_some() || in_a_row > 0);
                in_a_row += 2;
            }
            Kind::Count { .. } => in_a_row += 3,
            Kind::Other(Class::Pause) => {}
            _ => in_a_row = 0,
        }
        // Five moves, since "up, down, left, right" is no route, or two with counts.
        is_spelt |= in_a_row >= 10;
    }
    let mut letters = step.runs.iter().flat_map(|(letters, _)| letters.bytes());
    let is_straight = letters.next().is_some_and(|way| letters.all(|it| it == way));
    // A list of whole routes in letters is a list of attempts.
    let is_step = !step.runs.is_empty() && (!in_letters || is_straight);
    let is_counted = !in_letters && sentence.iter().any(Token::is_count) && step.runs == route.runs;
    let is_restated = is_listed && !step.runs.is_empty() && step.runs != route.runs;
    let is_attempt = is_listed && is_named && in_letters && !is_straight;
    let (route, style) = match () {
        () if is_attempt || (route.is_choice && (in_letters || is_spelt)) => (route, Style::Spelt),
        () if route.is_choice => (route, Style::Prose),
        () if route.clean && !is_restated => (route, Style::Bare),
        () if (is_all && !step.runs.is_empty()) || (is_step && (is_listed || is_counted)) => {
            (step, Style::Steps)
        }
        () if in_letters || is_spelt => (route, Style::Spelt),
        () => (route, Style::Prose),
    };
    let start = if style == Style::Steps { 0 } else { first };
    let in_words = sentence.iter().any(|it| it.is_in(Notation::Words));
    Some(Mention {
        route,
        style,
        place: sentence[start].start..sentence[last].end,
        is_listed,
        in_words,
    })
}

/// Directions are no moves in "left is a wall" and "because left is shorter".
fn without_statements(tokens: &mut [Token]) {
    let mut in_reason = false;
    for at in 0..tokens.len() {
        let ends = [Class::Pause, Class::Stop, Class::Colon].iter().any(|it| tokens[at].is(*it));
        // "And" is a pause that ends no clause.
        let ends = ends && tokens[at].end - tokens[at].start == 1;
        in_reason = tokens[at].is(Class::Reason) || (in_reason && !ends);
        let is_subject = tokens.get(at + 1).is_some_and(|it| it.is(Class::Verb));
        if tokens[at].is_in(Notation::Words) && (in_reason || is_subject) {
            tokens[at].kind = STRAY;
        }
    }
}

/// The moves that each clause starts with, and whether they are all that the sentence says: "Go
/// down 2 to (6, 6), past the ghost on the left". In a list, a move that has a count may come
/// after any words that state nothing: "Follow the corridor left 4 steps".
fn step(sentence: &[Token], is_listed: bool) -> (Route, bool) {
    use Class::{Not, Or, Reason, Stray, Turn, Unit, Verb};
    let is_word =
        |it: &Token| matches!(it.kind, Kind::Other(Stray | Verb | Reason | Unit | Turn | Not | Or));
    let (mut kept, mut is_all) = (Vec::new(), true);
    for clause in sentence.split_inclusive(|it| it.is(Class::Then)) {
        let first = clause.iter().position(|it| it.moves().is_some() || it.is_count());
        let (lead, rest) = clause.split_at(first.unwrap_or(clause.len()));
        let notation = rest.iter().find_map(Token::moves).map(|it| it.notation);
        // "LL - move left twice" says the step again in another notation.
        let ends =
            |it: &Token| is_word(it) || it.moves().is_some_and(|it| Some(it.notation) != notation);
        let (taken, after) = rest.split_at(rest.iter().position(ends).unwrap_or(rest.len()));
        let is_led = lead.iter().any(is_word);
        is_all &= !is_led && after.is_empty();
        let is_stated = after.first().is_some_and(|it| it.is(Class::Verb))
            || (is_led && clause.iter().any(|it| it.is(Class::Verb)));
        if !is_stated && (!is_led || (is_listed && taken.iter().any(Token::is_count))) {
            kept.extend_from_slice(taken);
        } else if kept.is_empty() && !is_listed {
            break;
        }
    }
    (read(&kept), is_all)
}

/// Brackets hold a count, a group of moves, another route or a remark. Square ones hold a group
/// only where a count follows.
fn grouped(tokens: Vec<Token>, line: &str) -> Vec<Token> {
    if !tokens.iter().any(|it| it.is(Class::Open) || it.is(Class::Close)) {
        return tokens;
    }
    let (mut kept, mut open) = (Vec::<Token>::with_capacity(tokens.len()), None);
    let mut tokens = tokens.into_iter().peekable();
    while let Some(mut token) = tokens.next() {
        if token.is(Class::Open) {
            // In `U 2(RD)` the count leads the group. One with a unit is a move's own.
            if let [.., before, count] = kept.as_slice()
                && matches!(count.kind, Kind::Count { unit: false, .. })
                && count.end == token.start
                && before.end < count.start
            {
                kept.insert(kept.len() - 1, Token { kind: PAUSE, ..count.clone() });
            }
            open = Some((kept.len(), token.start));
            continue;
        }
        if token.is(Class::Close) {
            let is_repeated =
                tokens.peek().is_some_and(|it| matches!(it.kind, Kind::Count { trails: true, .. }));
            token.kind = PAUSE;
            if let Some((from, start)) =
                open.take().filter(|_| is_repeated || line[token.start..].starts_with(')'))
            {
                let route = read(&kept[from..]);
                let kind = match &kept[from..] {
                    [Token { kind: Kind::Count { times, unit, .. }, .. }] => {
                        Some(Kind::Count { times: *times, trails: true, unit: *unit })
                    }
                    [first, ..] if first.is(Class::Or) => None,
                    _ if !route.clean => Some(STRAY),
                    _ if route.length() > LONGEST_GROUP && !is_repeated => None,
                    _ if route.length() > LONGEST_GROUP => {
                        let endless = moves(&route.runs[0].0, Notation::Group);
                        Some(Kind::Moves(Moves { times: Some(HUGE), ..endless }))
                    }
                    _ => {
                        let spelt = route.runs.iter().map(|(it, times)| it.repeat(*times as usize));
                        Some(Kind::Moves(moves(&spelt.collect::<String>(), Notation::Group)))
                    }
                };
                if let Some(kind) = kind {
                    kept.truncate(from);
                    token = Token { kind, start, end: token.end };
                }
            }
        }
        kept.push(token);
    }
    kept
}

fn read(tokens: &[Token]) -> Route {
    let (mut kinds, mut has_filler) = (Vec::<Kind>::with_capacity(tokens.len()), false);
    for token in tokens {
        let kind = match token.kind {
            Kind::Other(Class::Glue | Class::Times | Class::Colon) => continue,
            Kind::Other(Class::Filler) => {
                has_filler = true;
                continue;
            }
            Kind::Item(_) | Kind::Other(Class::Pause | Class::Then | Class::Stop) => PAUSE,
            Kind::Moves(_) | Kind::Count { .. } | Kind::Other(Class::Or) => token.kind.clone(),
            Kind::Other(_) => STRAY,
        };
        if !matches!(kind, Kind::Other(_)) || kinds.last() != Some(&kind) {
            kinds.push(kind);
        }
    }
    without_total(&mut kinds);
    bind_counts(&mut kinds);
    if all_moves(&kinds).nth(1).is_some() || all_moves(&kinds).any(|it| it.wordlike) {
        without_prose(&mut kinds, has_filler);
    }

    let (mut route, mut is_offer) = (Route::default(), false);
    for kind in &kinds {
        match kind {
            Kind::Moves(_) if is_offer => return Route { is_choice: true, ..Route::default() },
            Kind::Moves(it) if it.times != Some(0) => {
                route.push(&it.letters, it.times.unwrap_or(1))
            }
            Kind::Other(Class::Or) => is_offer = !route.runs.is_empty(),
            _ => {}
        }
    }
    let has_words = has_filler || kinds.contains(&STRAY) || kinds.contains(&Kind::Other(Class::Or));
    Route { clean: !has_words && !route.runs.is_empty(), ..route }
}

fn all_moves(kinds: &[Kind]) -> impl Iterator<Item = &Moves> {
    kinds.iter().filter_map(|kind| if let Kind::Moves(it) = kind { Some(it) } else { None })
}

/// `R R D (3 moves)` gives the route's length, but `up, left, down 3 steps` gives a count.
fn without_total(kinds: &mut [Kind]) {
    let mut counts = kinds.iter().enumerate().filter(|(_, it)| matches!(it, Kind::Count { .. }));
    let (Some((at, &Kind::Count { times, trails, unit: true })), None) =
        (counts.next(), counts.next())
    else {
        return;
    };
    let beside = &kinds[at.saturating_sub(1)..kinds.len().min(at + 2)];
    let in_phrase = all_moves(beside).any(|it| it.notation == Notation::Words);
    let letters: Vec<u8> = all_moves(kinds).flat_map(|it| it.letters.bytes()).collect();
    // Models miscount, so a route that spells out its repeats needs no matching total.
    let is_at_end =
        all_moves(&kinds[..at]).next().is_none() || all_moves(&kinds[at..]).next().is_none();
    let spells_repeats = is_at_end && letters.windows(2).any(|it| it[0] == it[1]);
    if (spells_repeats || (times > 2 && times == letters.len() as u64)) && (trails || !in_phrase) {
        kinds[at] = STRAY;
    }
}

/// Gives each count to the move beside it: the nearer one, or else the side used last.
fn bind_counts(kinds: &mut [Kind]) {
    let mut side = -1;
    for place in 0..kinds.len() {
        let Kind::Count { times, trails, .. } = kinds[place] else { continue };
        let near = if trails { [-1, -1] } else { [side, -side] };
        let at = |step: isize| place.checked_add_signed(step).and_then(|at| kinds.get(at));
        let past_a_pause = near.iter().filter(|it| at(**it) == Some(&PAUSE)).map(|it| 2 * it);
        let takes_a_count = |step: &isize| matches!(at(*step), Some(Kind::Moves(it)) if it.times.is_none() && (it.letters.len() == 1 || it.notation == Notation::Group));
        let found = near.into_iter().chain(past_a_pause).find(takes_a_count);
        kinds[place] = if found.is_some() { PAUSE } else { STRAY };
        if let Some(step) = found
            && let Kind::Moves(it) = &mut kinds[place.wrapping_add_signed(step)]
        {
            it.times = Some(times);
            side = if trails { side } else { step.signum() };
        }
    }
}

/// Among other words, `right` or `see` is a move only if the route is written that way.
fn without_prose(kinds: &mut [Kind], has_filler: bool) {
    use Notation::{Arrows, Compass, Group, Letters, Words};
    let size = |notation: Notation| {
        let own = all_moves(kinds).filter(|it| it.notation == notation && !it.wordlike);
        own.map(|it| it.times.unwrap_or(1).max(1).saturating_mul(it.letters.len() as u64))
            .fold(0, u64::saturating_add)
    };
    let sizes = [Words, Compass, Arrows, Letters].map(|it| (size(it), it));
    let usual = sizes.into_iter().max().filter(|it| it.0 > 0).map(|it| it.1);
    let in_prose = has_filler || kinds.contains(&STRAY);
    for kind in kinds {
        let Kind::Moves(it) = kind else { continue };
        let is_unusual = usual.is_some_and(|usual| usual != it.notation);
        let is_prose = match it.notation {
            Group => it.times.is_none() && usual.is_some(),
            _ if it.wordlike => in_prose || (it.letters.len() > 1 && is_unusual),
            notation => in_prose && is_unusual && matches!(notation, Words | Compass),
        };
        if is_prose {
            *kind = STRAY;
        }
    }
}
