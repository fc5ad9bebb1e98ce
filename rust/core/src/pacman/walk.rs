//! Walks that pick each move by a habit and never search.

use super::Board;
use crate::grid::Direction::{Down, Left, Right, Up};
use crate::grid::{Cell, Direction, Directions, Grid};
use crate::random::Random;

/// A greedy or roaming walk gives up after this many moves for each cell of the board.
const MOVES_A_CELL: usize = 4;
/// By heading: a left turn, straight on, a right turn, and back.
const LEFT_FIRST: [[Direction; 4]; 4] = [
    [Left, Up, Right, Down],
    [Right, Down, Left, Up],
    [Down, Left, Up, Right],
    [Up, Right, Down, Left],
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Habit {
    Hand(Side),
    /// To the least visited neighbour, and of those to one that is nearer the goal.
    Greedy,
    /// Greedy, after a first move that leads away from the goal if any does.
    Contrary,
    /// Greedy, from the cherry to Pac-Man, and then read backwards.
    Backwards,
    /// To any of the least visited neighbours.
    Roaming,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    fn turns(self, heading: Direction) -> [Direction; 4] {
        let [left, ahead, right, back] = LEFT_FIRST[heading as usize];
        match self {
            Self::Left => [left, ahead, right, back],
            Self::Right => [right, ahead, left, back],
        }
    }
}

/// The moves of a walk from Pac-Man, who starts facing up. It need not reach the cherry.
pub fn habitual_walk(board: &Board, habit: Habit, erase_loops: bool) -> Vec<Direction> {
    let mut walker = Walker::new(&board.safe);
    let (from, to) = (board.start, board.cherry);
    // The boards that `deceptive` makes are tried against fixed ties, so these are drawn.
    let random = &mut Random::scrambled(from.index() as u64, to.index() as u64);
    let drawn = |cell: Cell| Random::scrambled(to.index() as u64, cell.index() as u64).next_u32();
    match habit {
        Habit::Hand(side) => {
            if let Some(first) = walker.along_wall(from, Up, side) {
                walker.follow_wall(from, to, first, side);
            }
        }
        Habit::Greedy => _ = walker.head_for(from, to, |_| 0),
        Habit::Contrary => {
            let (to_row, to_col) = board.safe.position(to);
            let farthest = board.safe.floor_neighbours(from).max_by_key(|&(_, cell)| {
                let (row, col) = board.safe.position(cell);
                (row.abs_diff(to_row) + col.abs_diff(to_col), drawn(cell))
            });
            walker.head_for_after(from, farthest.map(|(way, _)| way), to, drawn);
        }
        Habit::Backwards => _ = walker.head_for(to, from, drawn),
        Habit::Roaming => walker.roam(from, to, random),
    }
    let moves = if erase_loops { walker.without_loops().collect() } else { walker.moves };
    match habit {
        Habit::Backwards => moves.into_iter().rev().map(Direction::opposite).collect(),
        _ => moves,
    }
}

/// Holds the latest walk, and lends its tables to the next.
pub struct Walker<'a> {
    grid: &'a Grid,
    exits: Vec<Directions>,
    start: Cell,
    goal: Cell,
    end: Cell,
    moves: Vec<Direction>,
    last_exits: Vec<Direction>,
    visits: Vec<u16>,
}

impl<'a> Walker<'a> {
    pub fn new(grid: &'a Grid) -> Self {
        let (start, goal, end) = Default::default();
        let (last_exits, visits) = (grid.table(Up), grid.table(0));
        let (exits, moves) = (grid.exits(), Vec::with_capacity(grid.area()));
        Self { grid, exits, start, goal, end, moves, last_exits, visits }
    }

    /// Keeps a hand on the wall, until it is at `to` or about to repeat itself.
    pub fn follow_wall(&mut self, from: Cell, to: Cell, first: Direction, side: Side) -> &Self {
        self.begin(from, to);
        let mut next = Some(first);
        while let Some(way) = next {
            self.step(way);
            let is_new = |way: &Direction| self.end != to && (self.end, *way) != (from, first);
            next = self.along_wall(self.end, way, side).filter(is_new);
        }
        self
    }

    /// Walks greedily. Of equally good cells it takes the least by `tie`, and then the leftmost.
    pub fn head_for(&mut self, from: Cell, to: Cell, tie: impl Fn(Cell) -> u32) -> &Self {
        self.head_for_after(from, None, to, tie)
    }

    /// As `head_for`, but for a `first` move that is given.
    pub fn head_for_after(
        &mut self,
        from: Cell,
        first: Option<Direction>,
        to: Cell,
        tie: impl Fn(Cell) -> u32,
    ) -> &Self {
        self.begin(from, to);
        self.visits.fill(0);
        if let Some(way) = first {
            self.visits[from.index()] = 1;
            self.step(way);
        }
        let (grid, mut heading) = (self.grid, first.unwrap_or(Up));
        let ((row, col), (to_row, to_col)) = (grid.position(self.end), grid.position(to));
        let (down, right) = (to_row as i32 - row as i32, to_col as i32 - col as i32);
        // How far the goal lies in each direction.
        let mut ahead = [-down, down, -right, right];
        while self.goes_on() {
            let is_new = |&way: &Direction| self.visits[grid.step(self.end, way).index()] == 0;
            let forced = self.corridor(self.end, heading).filter(|_| !self.moves.is_empty());
            match forced.filter(is_new).or_else(|| self.greediest(heading, &ahead, &tie)) {
                Some(way) => heading = way,
                None => break,
            }
            ahead[heading as usize] -= 1;
            ahead[heading.opposite() as usize] += 1;
            self.step(heading);
        }
        self
    }

    fn greediest(
        &self,
        heading: Direction,
        ahead: &[i32; 4],
        tie: impl Fn(Cell) -> u32,
    ) -> Option<Direction> {
        let turns = Side::Left.turns(heading);
        // One number holds a move's whole rank, so that finding the best takes no branch.
        let rank = |turn: usize| {
            let next = self.grid.step(self.end, turns[turn]);
            u64::from(!self.grid.is_floor(next)) << 63
                | u64::from(self.visits[next.index()]) << 35
                | u64::from(ahead[turns[turn] as usize] <= 0) << 34
                | u64::from(tie(next)) << 2
                | turn as u64
        };
        let best = (0..4).map(rank).fold(u64::MAX, u64::min);
        (best >> 63 == 0).then_some(turns[best as usize & 3])
    }

    /// The only way on that is not back, if there is just one. Most moves need no more thought.
    fn corridor(&self, cell: Cell, heading: Direction) -> Option<Direction> {
        let (ways, count) = self.exits[cell.index()].without(heading.opposite()).list();
        (count == 1).then_some(ways[0])
    }

    fn roam(&mut self, from: Cell, to: Cell, random: &mut Random) {
        self.begin(from, to);
        self.visits.fill(0);
        while self.goes_on() {
            let ways = self.grid.floor_neighbours(self.end);
            match ways.min_by_key(|(_, next)| (self.visits[next.index()], random.next_u32())) {
                Some((way, _)) => self.step(way),
                None => break,
            }
        }
    }

    /// Counts a visit to the walk's end, and tells whether there is a move to make from it.
    fn goes_on(&mut self) -> bool {
        let here = &mut self.visits[self.end.index()];
        *here = here.saturating_add(1);
        self.end != self.goal && self.moves.len() < MOVES_A_CELL * self.grid.area()
    }

    /// Whether the walk, with its loops erased, gets to its goal in `length` moves.
    pub fn takes(&self, length: usize) -> bool {
        self.end == self.goal && self.without_loops().count() == length
    }

    /// Leaving each cell as the walk last left it skips every loop.
    fn without_loops(&self) -> impl Iterator<Item = Direction> {
        let mut cell = self.start;
        std::iter::from_fn(move || {
            let way = (cell != self.end).then(|| self.last_exits[cell.index()])?;
            cell = self.grid.step(cell, way);
            Some(way)
        })
    }

    fn along_wall(&self, cell: Cell, heading: Direction, side: Side) -> Option<Direction> {
        let is_open = |&way: &Direction| self.grid.is_floor(self.grid.step(cell, way));
        self.corridor(cell, heading).or_else(|| side.turns(heading).into_iter().find(is_open))
    }

    fn begin(&mut self, from: Cell, to: Cell) {
        (self.start, self.goal, self.end) = (from, to, from);
        self.moves.clear();
    }

    fn step(&mut self, way: Direction) {
        self.last_exits[self.end.index()] = way;
        self.moves.push(way);
        self.end = self.grid.step(self.end, way);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::letters;

    fn walk(board: &str, habit: Habit, erase_loops: bool) -> String {
        letters(&habitual_walk(&Board::parse(board).unwrap(), habit, erase_loops))
    }

    #[test]
    fn a_hand_enters_the_dead_ends_on_its_side() {
        let board = "#.#\nP.C";
        assert_eq!(walk(board, Habit::Hand(Side::Left), false), "RUDR");
        assert_eq!(walk(board, Habit::Hand(Side::Left), true), "RR");
        assert_eq!(walk(board, Habit::Hand(Side::Right), false), "RR");
    }

    #[test]
    fn a_hand_that_goes_round_an_island_stops() {
        assert_eq!(walk("...C\n.#P.\n....", Habit::Hand(Side::Left), false), "ULLDDRRU");
    }

    #[test]
    fn a_contrary_walk_first_leaves_the_cherry_behind() {
        assert_eq!(walk(".P.C", Habit::Contrary, false), "LRRR");
    }

    #[test]
    fn a_walk_from_the_cherry_is_read_backwards() {
        assert_eq!(walk("C.#P\n.##.\n....", Habit::Backwards, false), "DDLLLUURL");
    }

    #[test]
    fn a_roaming_walk_prefers_new_cells() {
        assert_eq!(walk("P...\n###.\nC...", Habit::Roaming, false), "RRRDDLLL");
    }

    #[test]
    fn a_greedy_walk_backs_out_of_a_dead_end() {
        assert_eq!(walk("P.#C\n.##.\n....", Habit::Greedy, false), "RLDDRRRUU");
    }
}
