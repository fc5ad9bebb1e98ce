//! The strongest known players that keep no map. They set the guess floor.
//!
//! One makes a move a turn, in a real game, so it learns only what an observation would show. It
//! remembers its heading, the cells close by, and where it saw keys, doors and the goal. Each way
//! out gets a weighted sum of features, and `benchmarks/tuning.py` finds the weights.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::map::{FADED, FLOOR, GOAL, WALL};
use super::play::{Play, Stop};
use crate::grid::Direction;
use crate::interrupt::Interrupt;
use crate::random::Random;
use crate::{Error, Result};

pub const FEATURES: usize = 26;
/// What it is after. It has a row of weights for each.
pub const ERRANDS: usize = 5;
/// It searches this many cells each way. More would be a search of the maze, and no shortcut.
const GLANCE: i32 = 2;
const SIDE: usize = 2 * GLANCE as usize + 1;
/// On a way back along the trail, a cell that it does not know costs as much as this many moves.
const COST_OF_A_GAMBLE: u32 = 8;

/// A row and a column, counted from 0. It may lie off the map.
type Place = (i32, i32);

fn beside((row, col): Place, way: Direction) -> Place {
    let (down, right) = [(-1, 0), (1, 0), (0, -1), (0, 1)][way as usize];
    (row + down, col + right)
}

fn apart(one: Place, other: Place) -> i32 {
    (one.0 - other.0).abs() + (one.1 - other.1).abs()
}

fn left_of(way: Direction) -> Direction {
    match way {
        Direction::Up | Direction::Down => way.transposed(),
        Direction::Left | Direction::Right => way.transposed().opposite(),
    }
}

fn is_landmark(symbol: char) -> bool {
    symbol.is_ascii_alphabetic() || symbol == GOAL
}

pub struct Mapless {
    /// It forgets a cell that is more rows or columns away than this.
    pub radius: usize,
    /// It also remembers each cell that it has stood on, and how often.
    pub trail: bool,
    pub weights: [[f64; FEATURES]; ERRANDS],
}

impl Mapless {
    /// Plays a game to its end, and gives the move of each turn.
    pub fn play(
        &self,
        play: &mut Play,
        random: &mut Random,
        interrupt: &Interrupt,
    ) -> Result<Vec<Direction>> {
        if self.radius < GLANCE as usize {
            return Err(Error::Invalid(format!("a player remembers {GLANCE} cells each way")));
        }
        let (mut memory, mut moves) = (Memory::new(self, play), Vec::new());
        while play.ending().is_none() {
            interrupt.check(if self.trail { memory.cells.len() } else { SIDE * SIDE })?;
            memory.observe(play);
            let way = memory.choose(random);
            moves.push(way);
            let outcome = play.take_turn(moves.len() as u32, &[way]);
            memory.learn(way, outcome.stop, outcome.used.chars().next());
        }
        Ok(moves)
    }
}

#[derive(Clone, Copy)]
struct Remembered {
    symbol: char,
    visits: u8,
    is_shown: bool,
}

const UNKNOWN: Remembered = Remembered { symbol: FADED, visits: 0, is_shown: false };
const OUTER_WALL: Remembered = Remembered { symbol: WALL, ..UNKNOWN };

/// What lies one way, within a glance.
#[derive(Default)]
struct Prospect {
    /// The moves to the nearest thing worth having, and the unknown cells on the way.
    prize: Option<(i32, i32)>,
    /// The same for each cell just past the glance that may be open.
    exits: Vec<(Place, i32, i32)>,
    known: i32,
    shown: i32,
}

struct Memory<'a> {
    player: &'a Mapless,
    size: Place,
    cells: Vec<Remembered>,
    here: Place,
    /// The last move, and the last that differed from it.
    headings: [Option<Direction>; 2],
    /// The door that the key in hand opens.
    opens: Option<char>,
    /// The keys, doors and goal that it has seen and not used, earliest first.
    landmarks: Vec<(Place, char)>,
    /// Where it last used a key or a door, or else began.
    anchor: Place,
    /// The door that it has just opened. The next key lies behind it.
    gate: Option<Place>,
}

impl<'a> Memory<'a> {
    fn new(player: &'a Mapless, play: &Play) -> Self {
        let grid = &play.map.maze.grid;
        let (row, col) = grid.position(play.state().cell);
        let here = (row as i32, col as i32);
        Self {
            player,
            size: (grid.rows() as i32, grid.cols() as i32),
            cells: vec![UNKNOWN; grid.area()],
            here,
            headings: [None; 2],
            opens: None,
            landmarks: Vec::new(),
            anchor: here,
            gate: None,
        }
    }

    /// None for the outer wall, which the prompt tells of.
    fn index(&self, (row, col): Place) -> Option<usize> {
        let is_inner = 0 < row && row < self.size.0 - 1 && 0 < col && col < self.size.1 - 1;
        is_inner.then(|| (row * self.size.1 + col) as usize)
    }

    fn at(&self, place: Place) -> Remembered {
        self.index(place).map_or(OUTER_WALL, |index| self.cells[index])
    }

    fn is_floor(&self, place: Place) -> bool {
        ![WALL, FADED].contains(&self.at(place).symbol)
    }

    fn observe(&mut self, play: &Play) {
        let radius = self.player.radius.min(self.cells.len()) as i32;
        let near = -radius - 1..=radius + 1;
        for (down, right) in near.clone().flat_map(|it| near.clone().map(move |other| (it, other)))
        {
            let place = (self.here.0 + down, self.here.1 + right);
            let Some(index) = self.index(place) else { continue };
            let is_near = down.abs().max(right.abs()) <= radius;
            let shown = play.shown((place.0 as usize, place.1 as usize)).filter(|_| is_near);
            let cell = &mut self.cells[index];
            cell.is_shown = shown.is_some();
            if let Some(symbol) = shown {
                cell.symbol = symbol;
                if is_landmark(symbol) && !self.landmarks.contains(&(place, symbol)) {
                    self.landmarks.push((place, symbol));
                }
            } else if !is_near && cell.visits == 0 && !is_landmark(cell.symbol) {
                *cell = UNKNOWN;
            }
        }
        if let Some(index) = self.index(self.here) {
            let cell = &mut self.cells[index];
            (cell.symbol, cell.visits) =
                (FLOOR, (cell.visits + u8::from(self.player.trail)).min(9));
        }
    }

    fn learn(&mut self, way: Direction, stop: Option<Stop>, used: Option<char>) {
        let next = beside(self.here, way);
        if stop.is_some() {
            if let Some(index) = self.index(next) {
                self.cells[index].symbol = WALL;
            }
            return;
        }
        self.here = next;
        if self.headings[0] != Some(way) {
            self.headings = [Some(way), self.headings[0]];
        }
        if let Some(symbol) = used.filter(char::is_ascii_alphabetic) {
            self.landmarks.retain(|&(place, _)| place != next);
            self.opens = symbol.is_ascii_lowercase().then(|| symbol.to_ascii_uppercase());
            (self.anchor, self.gate) = (next, self.opens.is_none().then_some(next));
        }
    }

    /// Its errand, and the landmark that bears on it.
    fn errand(&self) -> (usize, Option<Place>) {
        let seen = |wanted: fn(char, Option<char>) -> bool| {
            let marks = self.landmarks.iter().filter(move |mark| wanted(mark.1, self.opens));
            marks.map(|&(place, _)| place)
        };
        if self.opens.is_some() {
            let door = seen(|symbol, opens| Some(symbol) == opens).next();
            return (if door.is_some() { 3 } else { 4 }, door);
        }
        if let Some(gate) = self.gate {
            let keys = seen(|symbol, _| !symbol.is_ascii_uppercase());
            return (2, keys.min_by_key(|&place| apart(place, gate)));
        }
        let door = seen(|symbol, _| symbol.is_ascii_uppercase()).next();
        (usize::from(door.is_some()), door)
    }

    fn choose(&self, random: &mut Random) -> Direction {
        let (errand, landmark) = self.errand();
        let glance = self.glance();
        let way_back = landmark.filter(|_| self.player.trail && self.opens.is_some());
        let costs = way_back.map(|door| self.costs_to(door));
        let values = Direction::ALL.map(|way| {
            let prospect = self.prospect(&glance, way)?;
            Some(match prospect.prize {
                Some((moves, 0)) => 1e6 - f64::from(moves),
                None if prospect.exits.is_empty() => -1e6,
                _ => {
                    let features =
                        self.features(way, &prospect, landmark, costs.as_deref(), random);
                    features.iter().zip(self.player.weights[errand]).map(|(x, by)| x * by).sum()
                }
            })
        });
        let valued =
            Direction::ALL.into_iter().zip(values).filter_map(|(way, it)| Some((way, it?)));
        match valued.max_by(|one, other| f64::total_cmp(&one.1, &other.1)) {
            Some((way, _)) => way,
            None => self.headings[0].map_or(Direction::ALL[random.below(4)], Direction::opposite),
        }
    }

    /// The cells within a glance. An unknown one is a wall if it would make a corridor two wide.
    fn glance(&self) -> [char; SIDE * SIDE] {
        std::array::from_fn(|at| {
            let (down, right) = ((at / SIDE) as i32 - GLANCE, (at % SIDE) as i32 - GLANCE);
            let place = (self.here.0 + down, self.here.1 + right);
            match self.at(place).symbol {
                _ if self.gate == Some(place) => WALL,
                FADED if self.corners(place).any(|floors| floors == [true; 3]) => WALL,
                symbol => symbol,
            }
        })
    }

    /// For each corner of a cell, whether the cells on its two sides and across it are floor.
    fn corners(&self, place: Place) -> impl Iterator<Item = [bool; 3]> {
        Direction::ALL.into_iter().map(move |way| {
            let (one, other) = (beside(place, way), beside(place, left_of(way)));
            [one, other, beside(one, left_of(way))].map(|place| self.is_floor(place))
        })
    }

    /// Searches the glance from one move away. None if that move is known to be blocked or to hurt.
    fn prospect(&self, glance: &[char; SIDE * SIDE], way: Direction) -> Option<Prospect> {
        let slot = |(row, col): Place| {
            let (down, right) = (row - self.here.0, col - self.here.1);
            (down.abs().max(right.abs()) <= GLANCE)
                .then(|| (down + GLANCE) as usize * SIDE + (right + GLANCE) as usize)
        };
        let may_enter = |symbol: char| {
            matches!(symbol, FLOOR | FADED | GOAL | '+' | 'a'..='z') || Some(symbol) == self.opens
        };
        let first = beside(self.here, way);
        let mut entered = [false; SIDE * SIDE];
        (entered[slot(self.here)?], entered[slot(first)?]) = (true, true);
        may_enter(glance[slot(first)?]).then_some(())?;
        let mut queue = [(first, 1, 0); SIDE * SIDE];
        let (mut visited, mut queued, mut prospect) = (0, 1, Prospect::default());
        while visited < queued {
            let (place, moves, gambles) = queue[visited];
            visited += 1;
            let symbol = glance[slot(place)?];
            let gambles = gambles + i32::from(symbol == FADED);
            prospect.known += i32::from(symbol != FADED);
            prospect.shown += i32::from(self.at(place).is_shown);
            if is_landmark(symbol) {
                if prospect.prize.is_none_or(|(_, fewest)| gambles < fewest) {
                    prospect.prize = Some((moves, gambles));
                }
                continue;
            }
            for next in Direction::ALL.map(|onward| beside(place, onward)) {
                match slot(next) {
                    None if self.at(next).symbol != WALL => {
                        prospect.exits.push((next, moves, gambles));
                    }
                    Some(at) if !entered[at] && may_enter(glance[at]) => {
                        (entered[at], queue[queued]) = (true, (next, moves + 1, gambles));
                        queued += 1;
                    }
                    _ => {}
                }
            }
        }
        Some(prospect)
    }

    fn features(
        &self,
        way: Direction,
        prospect: &Prospect,
        landmark: Option<Place>,
        costs: Option<&[u32]>,
        random: &mut Random,
    ) -> [f64; FEATURES] {
        let (first, [heading, earlier]) = (beside(self.here, way), self.headings);
        let exits = || prospect.exits.iter();
        // How much farther a place is from a point than the player is. Halves find the centre.
        let gain = |place: Place, point: Place| apart(place, point) - apart(self.here, point);
        let centre = (self.size.0 - 1, self.size.1 - 1);
        let outwards = |(row, col): Place| {
            apart((2 * row, 2 * col), centre) - apart((2 * self.here.0, 2 * self.here.1), centre)
        };
        let around = Direction::ALL.map(|onward| beside(first, onward));
        let count = |holds: &dyn Fn(Place) -> bool| around.iter().filter(|&&it| holds(it)).count();
        let cost = |place| costs.zip(self.index(place)).map_or(0, |(costs, at)| costs[at] as i32);
        let Remembered { symbol, visits, .. } = self.at(first);
        let gamble = i32::from(symbol == FADED);
        let whole = [
            heading.map(left_of) == Some(way),
            heading.map(left_of) == Some(way.opposite()),
            heading == Some(way.opposite()),
            earlier == Some(way),
            visits > 0,
            prospect.prize.is_some(),
        ]
        .map(i32::from)
        .into_iter()
        .chain([
            i32::from(visits),
            exits().map(|exit| exit.1).min().unwrap_or(0),
            exits().map(|exit| exit.2).min().or(prospect.prize.map(|it| it.1)).unwrap_or(0),
            exits().count().min(4) as i32,
            exits().map(|exit| gain(exit.0, self.anchor)).max().unwrap_or(0),
            exits().map(|exit| outwards(exit.0) / 2).min().unwrap_or(0),
            landmark.and_then(|it| exits().map(|exit| gain(exit.0, it)).min()).unwrap_or(0),
            landmark.map_or(0, |it| gain(first, it)),
            gain(first, self.anchor),
            (cost(first) - cost(self.here)).clamp(-4, 4),
            prospect.known / 2,
            prospect.shown / 2,
            gamble,
            gamble * i32::from(heading == Some(way)),
            gamble * count(&|it| self.is_floor(it)) as i32,
            gamble * count(&|it| self.at(it).symbol == WALL) as i32,
            gamble * count(&|it| self.index(it).is_none()) as i32,
            gamble * self.corners(first).filter(|&it| it == [false, false, true]).count() as i32,
            gamble * self.corners(first).filter(|&it| it[2] && it[0] != it[1]).count() as i32,
        ]);
        let mut features = [random.draw(); FEATURES];
        features[1..].iter_mut().zip(whole).for_each(|(feature, it)| *feature = f64::from(it));
        features
    }

    /// What it costs to get from each cell to `door`, by what it remembers.
    fn costs_to(&self, door: Place) -> Vec<u32> {
        let mut costs = vec![i32::MAX as u32; self.cells.len()];
        let (mut queue, mut enough) = (BinaryHeap::from([Reverse((0, door))]), u32::MAX);
        while let Some(Reverse((cost, place))) = queue.pop().filter(|next| next.0.0 <= enough) {
            let Some(index) = self.index(place).filter(|&at| cost < costs[at]) else { continue };
            costs[index] = cost;
            if place == self.here {
                enough = cost + COST_OF_A_GAMBLE;
            }
            for next in Direction::ALL.map(|way| beside(place, way)) {
                match self.at(next).symbol {
                    FLOOR | '+' => queue.push(Reverse((cost + 1, next))),
                    FADED => queue.push(Reverse((cost + COST_OF_A_GAMBLE, next))),
                    _ => {}
                }
            }
        }
        costs
    }
}
