//! Walks that pick each move by a habit and never search.

use super::Board;
use crate::grid::Direction::{Down, Left, Right, Up};
use crate::grid::{Cell, Direction, Grid};

/// A greedy walk gives up after this many moves for each cell of the board.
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
    match habit {
        Habit::Hand(side) => {
            if let Some(first) = walker.along_wall(from, Up, side) {
                walker.follow_wall(from, to, first, side);
            }
        }
        Habit::Greedy => _ = walker.head_for(from, to, |_| 0),
    }
    if erase_loops { walker.without_loops().collect() } else { walker.moves }
}

/// Holds the latest walk, and lends its tables to the next.
pub struct Walker<'a> {
    grid: &'a Grid,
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
        Self { grid, start, goal, end, moves: Vec::with_capacity(grid.area()), last_exits, visits }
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
        while self.end != to && self.moves.len() < MOVES_A_CELL * grid.area() {
            let here = &mut self.visits[self.end.index()];
            *here = here.saturating_add(1);
            let turns = Side::Left.turns(heading);
            // One number holds a move's whole rank, so that finding the best takes no branch.
            let rank = |turn: usize| {
                let next = grid.step(self.end, turns[turn]);
                u64::from(!grid.is_floor(next)) << 63
                    | u64::from(self.visits[next.index()]) << 35
                    | u64::from(ahead[turns[turn] as usize] <= 0) << 34
                    | u64::from(tie(next)) << 2
                    | turn as u64
            };
            let best = (0..4).map(rank).fold(u64::MAX, u64::min);
            if best >> 63 == 1 {
                break;
            }
            heading = turns[best as usize & 3];
            ahead[heading as usize] -= 1;
            ahead[heading.opposite() as usize] += 1;
            self.step(heading);
        }
        self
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
        side.turns(heading).into_iter().find(|&way| self.grid.is_floor(self.grid.step(cell, way)))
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
    fn a_greedy_walk_backs_out_of_a_dead_end() {
        assert_eq!(walk("P.#C\n.##.\n....", Habit::Greedy, false), "RLDDRRRUU");
    }
}
