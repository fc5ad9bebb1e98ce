//! The careful explorer, whose moves set par. It acts only on cells that it has been shown.

use strum::IntoStaticStr;

use super::map::{Map, START};
use super::play::{Seen, Sight};
use super::solution::{is_safe, piece_at};
use crate::grid::Direction::{Down, Left, Right, Up};
use crate::grid::{Cell, Direction};
use crate::interrupt::Interrupt;
use crate::maze::layout::Maze;
use crate::maze::pieces::Piece;
use crate::maze::walk::Explorer;
use crate::{Error, Result};

/// Mirror images of one order, so that par, and with it the budget, tells nothing of direction.
const TIE_BREAKS: [[Direction; 4]; 4] = [
    [Up, Right, Down, Left],
    [Down, Left, Up, Right],
    [Up, Left, Down, Right],
    [Down, Right, Up, Left],
];
const BUDGET_OVER_PAR: f64 = 1.3;
/// A budget is a multiple of this, so that it does not give par or the shortest length away.
const BUDGET_STEP: u32 = 10;

/// What the explorer heads for. It takes the first of these to which it knows a safe way.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Aim {
    Goal,
    Key,
    Door,
    /// The nearest cell beside one that it has not seen.
    Frontier,
}

/// One turn: the whole known way to the target, of which the turn makes the first `moves`.
#[derive(Debug, Clone, Copy)]
pub struct Plan<'a> {
    pub aim: Aim,
    pub from: Cell,
    /// The goal, the keys and the locked doors that it has seen.
    pub sighted: &'a [Cell],
    pub target: Cell,
    pub way: &'a [Direction],
    pub moves: usize,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Par {
    pub mean: f64,
    pub budget: u32,
    /// The first tie-break that needs no more than the mean.
    pub tie_break: usize,
}

impl Par {
    pub fn measure(map: &Map, sight: Sight, interrupt: &Interrupt) -> Result<Self> {
        let runs = (0..TIE_BREAKS.len())
            .map(|tie_break| explore_carefully(map, sight, tie_break, interrupt, |_| ()));
        let runs = runs.collect::<Result<Vec<_>>>()?;
        let mean = runs.iter().map(|&moves| f64::from(moves)).sum::<f64>() / runs.len() as f64;
        let enough = runs.iter().copied().fold((mean * BUDGET_OVER_PAR).ceil() as u32, u32::max);
        let tie_break = runs.iter().position(|&moves| f64::from(moves) <= mean).unwrap_or(0);
        Ok(Self { mean, budget: enough.next_multiple_of(BUDGET_STEP), tie_break })
    }
}

/// Plays to the goal, shows `each` every turn's plan, and gives the number of moves.
pub fn explore_carefully(
    map: &Map,
    sight: Sight,
    tie_break: usize,
    interrupt: &Interrupt,
    mut each: impl FnMut(Plan),
) -> Result<u32> {
    let mut careful = Careful::new(&map.maze, TIE_BREAKS[tie_break % TIE_BREAKS.len()]);
    let (mut aim, mut target, mut way) = (Aim::Frontier, map.maze.entry, Vec::new());
    let (mut followed, mut total) = (0, 0);
    while !careful.explorer.state.reached_goal {
        if careful.look(sight) || followed == way.len() {
            (aim, target) = careful.choose(&mut way)?;
            followed = 0;
        }
        let rest = &way[followed..];
        let moves = rest.len().min(sight.moves_per_turn);
        let (from, sighted) = (careful.explorer.state.cell, &careful.sighted);
        each(Plan { aim, from, sighted, target, way: rest, moves });
        for &direction in &rest[..moves] {
            careful.explorer.go(&map.maze, direction);
        }
        followed += moves;
        total += moves as u32;
        interrupt.check(careful.queue.len() + sight.view * sight.view)?;
    }
    Ok(total)
}

struct Careful<'a> {
    maze: &'a Maze,
    order: [Direction; 4],
    explorer: Explorer,
    seen: Seen,
    /// The cells to which a safe way is known. Keeping them lets every search stop early.
    in_reach: Vec<bool>,
    /// The goal, the keys and the locked doors that have been seen.
    sighted: Vec<Cell>,
    /// For each cell, the last search that entered it, and by which move.
    entered: Vec<(u32, Direction)>,
    searches: u32,
    queue: Vec<Cell>,
}

impl<'a> Careful<'a> {
    fn new(maze: &'a Maze, order: [Direction; 4]) -> Self {
        let mut in_reach = maze.grid.table(false);
        in_reach[maze.entry.index()] = true;
        Self {
            maze,
            order,
            explorer: Explorer::new(maze, &START),
            seen: Seen::new(&maze.grid),
            in_reach,
            sighted: Vec::new(),
            entered: maze.grid.table((0, Up)),
            searches: 0,
            queue: Vec::with_capacity(maze.grid.area()),
        }
    }

    /// Takes in the view, and tells whether any of it is new.
    fn look(&mut self, sight: Sight) -> bool {
        let (maze, explorer) = (self.maze, &self.explorer);
        let grid = &maze.grid;
        let new = self.seen.look(grid, explorer.state.cell, sight);
        let learnt = !new.is_empty();
        self.queue.clear();
        self.queue.extend(new.iter().filter(|&&cell| grid.is_floor(cell)));
        self.sighted.extend(&self.queue);
        self.sighted.retain(|&cell| aim_at(maze, explorer, cell).is_some());
        // A door seen earlier comes into reach with its key, and what lies behind it once it is open.
        let around = |cell| Direction::ALL.map(|way| grid.step(cell, way));
        self.queue.extend(&self.sighted);
        self.queue.extend(around(explorer.state.cell));
        while let Some(cell) = self.queue.pop() {
            let leads_on = |&next: &Cell| {
                self.in_reach[next.index()] && aim_at(maze, explorer, next) != Some(Aim::Door)
            };
            if grid.is_floor(cell)
                && self.seen.has(cell)
                && !self.in_reach[cell.index()]
                && is_safe(maze, explorer, cell)
                && around(cell).iter().any(leads_on)
            {
                self.in_reach[cell.index()] = true;
                self.queue.extend(around(cell));
            }
        }
        learnt
    }

    /// Picks the next target, and leaves the shortest known way to it in `way`.
    fn choose(&mut self, way: &mut Vec<Direction>) -> Result<(Aim, Cell)> {
        let (grid, from) = (&self.maze.grid, self.explorer.state.cell);
        let wanted = (self.sighted.iter().filter(|cell| self.in_reach[cell.index()]))
            .filter_map(|&cell| Some((aim_at(self.maze, &self.explorer, cell)?, cell)))
            .min();
        self.searches += 1;
        self.entered[from.index()].0 = self.searches;
        self.queue.clear();
        self.queue.push(from);
        let mut visited = 0;
        let target = loop {
            let Some(&cell) = self.queue.get(visited) else {
                return Err(Error::Invalid("the map has no solution".into()));
            };
            visited += 1;
            let around = self.order.map(|direction| (direction, grid.step(cell, direction)));
            let is_frontier = || around.iter().any(|&(_, next)| !self.seen.has(next));
            if cell != from && wanted.map_or_else(is_frontier, |(_, target)| cell == target) {
                break cell;
            }
            for (direction, next) in around {
                if self.in_reach[next.index()] && self.entered[next.index()].0 != self.searches {
                    self.entered[next.index()] = (self.searches, direction);
                    self.queue.push(next);
                }
            }
        };
        way.clear();
        let mut cell = target;
        while cell != from {
            let direction = self.entered[cell.index()].1;
            way.push(direction);
            cell = grid.step(cell, direction.opposite());
        }
        way.reverse();
        Ok(wanted.unwrap_or((Aim::Frontier, target)))
    }
}

/// Why a cell is worth going to, apart from what can be seen from there.
pub(super) fn aim_at(maze: &Maze, explorer: &Explorer, cell: Cell) -> Option<Aim> {
    match piece_at(maze, explorer, cell) {
        Some(Piece::Key(_)) => Some(Aim::Key),
        Some(Piece::Door(_)) => Some(Aim::Door),
        _ => (cell == maze.goal).then_some(Aim::Goal),
    }
}
