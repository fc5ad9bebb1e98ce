//! Makes the boards of `pacman-path`.
//!
//! A safe route is chosen first and no ghost is put on it, so every board can be solved. Where the
//! maze has a loop, the first ghost stands on it and the cherry lies behind that ghost.

use super::route::best_route_by;
use super::{Board, MAX_SIDE, Route, Tile, deceptive};
use crate::carve::carve;
use crate::grid::{Cell, Direction, Grid, select};
use crate::interrupt::Interrupt;
use crate::random::Random;
use crate::search::Search;
use crate::{Error, Result};

const STREAM: u64 = u64::from_be_bytes(*b"pac-path");
const MAZES_TRIED: usize = 8;
const STARTS_TRIED: usize = 12;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Options {
    pub rows: usize,
    pub cols: usize,
    pub ghosts: usize,
    pub pellets: usize,
    pub braid: f64,
    pub dot_density: f64,
    pub deceptive: bool,
}

impl Options {
    /// Refuses pieces that would not fit in a maze without loops, which has the least floor.
    pub fn validate(&self) -> Result<()> {
        let Self { rows, cols, ghosts, pellets, .. } = *self;
        if rows.min(cols) < 5 || rows.max(cols) > MAX_SIDE {
            return Err(Error::Invalid(format!("rows and cols must be from 5 to {MAX_SIDE}")));
        }
        let floor = 2 * (rows / 2) * (cols / 2) - 1;
        let pieces = ghosts.saturating_add(pellets).saturating_add(2);
        if pieces > floor {
            return Err(Error::Invalid(format!(
                "ghosts={ghosts} and pellets={pellets} make {pieces} pieces with P and C, but a \
                 {rows}x{cols} board may have only {floor} floor cells: \
                 ask for fewer, or raise rows and cols"
            )));
        }
        if self.deceptive { deceptive::validate(self) } else { Ok(()) }
    }
}

/// A safe route from Pac-Man to the cherry, and a ghost that forces it.
struct Plan {
    /// From Pac-Man, round that ghost.
    search: Search,
    cherry: Cell,
    ghost: Option<Cell>,
}

impl Plan {
    fn length(&self) -> usize {
        self.search.distances()[self.cherry.index()] as usize
    }
}

/// The board of a seed, with its best route.
pub fn generate(options: &Options, seed: u64, interrupt: &Interrupt) -> Result<(Board, Route)> {
    options.validate()?;
    let random = &mut Random::scrambled(seed, STREAM);
    let make = if options.deceptive { deceptive::board } else { plain_board };
    let (board, distances) = make(options, random, interrupt)?;
    let route = best_route_by(&board, distances);
    Ok((board, route))
}

/// A board, and the distances from Pac-Man that were found on the way to it.
fn plain_board(
    options: &Options,
    random: &mut Random,
    interrupt: &Interrupt,
) -> Result<(Board, Vec<u32>)> {
    let mut mazes_left = MAZES_TRIED;
    loop {
        mazes_left -= 1;
        let mut maze = carve(options.rows, options.cols, options.braid, random)?;
        let floor = maze.floor_cells();
        let longest = floor.len() - options.ghosts - 1;
        let has_loop = floor.len() >= 2 * (options.rows / 2) * (options.cols / 2);
        let far = ((options.rows + options.cols) / 2).min(longest);
        let mut planner = Planner { maze: &mut maze, floor: &floor, far, longest, random };
        let mut plan = None;
        if options.ghosts > 0 && has_loop {
            plan = planner.detour(interrupt)?;
            if plan.is_none() && mazes_left > 0 {
                continue;
            }
        }
        let plan = plan.unwrap_or_else(|| planner.direct());
        return Ok((furnish(maze, floor, &plan, options, random), plan.search.into_distances()));
    }
}

struct Planner<'a> {
    maze: &'a mut Grid,
    floor: &'a [Cell],
    /// The number of moves that a route should reach.
    far: usize,
    /// The most moves that leave room for the ghosts.
    longest: usize,
    random: &'a mut Random,
}

impl Planner<'_> {
    /// A route that a ghost makes longer: the first that is far enough, or else the longest.
    fn detour(&mut self, interrupt: &Interrupt) -> Result<Option<Plan>> {
        let on_loop = without_dead_ends(self.maze);
        let mut best: Option<Plan> = None;
        for _ in 0..STARTS_TRIED {
            interrupt.check(2 * self.maze.area())?;
            let Some(plan) = self.try_detour(&on_loop) else { continue };
            if plan.length() >= self.far {
                return Ok(Some(plan));
            }
            if best.as_ref().is_none_or(|best| plan.length() > best.length()) {
                best = Some(plan);
            }
        }
        Ok(best)
    }

    fn try_detour(&mut self, on_loop: &Grid) -> Option<Plan> {
        let start = *self.random.choose(self.floor)?;
        let open = Search::all(self.maze, start);
        let direct = open.distances();
        // A ghost on the way to a random cell tends to have much of the maze behind it.
        let cells = select(open.between(1, self.longest), |cell| on_loop.is_floor(cell));
        let target = *self.random.choose(&cells)?;
        let way = select(&open.cells_to(self.maze, target)?[1..], |cell| on_loop.is_floor(cell));
        let ghost = *self.random.choose(&way)?;

        if !lengthens_a_route(self.maze, direct, ghost) {
            return None;
        }

        self.maze.set_floor(ghost, false);
        let safe = Search::all(self.maze, start);
        self.maze.set_floor(ghost, true);
        let moves = safe.distances();
        // Such a cell lies beyond the ghost, and a detour adds two moves or more.
        let behind =
            select(safe.between(direct[ghost.index()] as usize + 3, self.longest), |cell| {
                moves[cell.index()] > direct[cell.index()]
            });
        let cherry = self.pick_cherry(&behind, moves)?;
        Some(Plan { search: safe, cherry, ghost: Some(ghost) })
    }

    /// A route for a board whose ghosts cannot force a detour.
    fn direct(&mut self) -> Plan {
        let start = self.floor[self.random.below(self.floor.len())];
        let search = Search::all(self.maze, start);
        let moves = search.distances();
        let (row, col) = self.maze.position(start);
        let winding = select(search.between(0, self.longest), |cell| {
            let (to_row, to_col) = self.maze.position(cell);
            moves[cell.index()] as usize > row.abs_diff(to_row) + col.abs_diff(to_col)
        });
        // Heading straight for the cherry should fail, wherever the maze allows that.
        let cherry = self
            .pick_cherry(&winding, moves)
            .or_else(|| self.pick_cherry(search.between(1, self.longest), moves))
            .unwrap_or(search.order()[1]);
        Plan { search, cherry, ghost: None }
    }

    /// Any of `cells`, which come nearest first, that is far enough; or else one of the farthest.
    fn pick_cherry(&mut self, cells: &[Cell], moves: &[u32]) -> Option<Cell> {
        let distance = |cell: &Cell| moves[cell.index()] as usize;
        let least = self.far.min(distance(cells.last()?));
        self.random.choose(&cells[cells.partition_point(|cell| distance(cell) < least)..]).copied()
    }
}

/// Whether some cell has no shortest route but through `ghost`. Then one next to it has none.
fn lengthens_a_route(maze: &Grid, distances: &[u32], ghost: Cell) -> bool {
    let around = |cell: Cell, distance: u32| {
        let neighbours = Direction::ALL.map(|way| maze.step(cell, way));
        neighbours.into_iter().filter(move |next| distances[next.index()] == distance)
    };
    let distance = distances[ghost.index()];
    around(ghost, distance + 1).any(|next| around(next, distance).count() == 1)
}

/// The floor that is left when dead ends are filled in: loops, and the ways between them.
fn without_dead_ends(maze: &Grid) -> Grid {
    let mut left = maze.clone();
    for mut cell in maze.dead_ends() {
        while let ([way, ..], 1) = left.exits_of(cell).list() {
            left.set_floor(cell, false);
            cell = left.step(cell, *way);
        }
    }
    left
}

fn furnish(
    maze: Grid,
    mut floor: Vec<Cell>,
    plan: &Plan,
    options: &Options,
    random: &mut Random,
) -> Board {
    let mut board = Board::on(maze, Tile::Dot, plan.search.order()[0], plan.cherry);
    let mut ghosts = options.ghosts;
    if let Some(cell) = plan.ghost {
        board.put(cell, Tile::Ghost);
        ghosts -= 1;
    }
    if ghosts > 0 {
        let mut on_route = board.safe.table(false);
        let route = plan.search.cells_to(&board.safe, plan.cherry).unwrap_or_default();
        route.iter().for_each(|cell| on_route[cell.index()] = true);
        let off_route = |cell: Cell| !on_route[cell.index()];
        scatter(&mut board, [Tile::Dot, Tile::Ghost], ghosts, &mut floor, random, off_route);
    }
    lay_food(&mut board, &mut floor, options, random);
    board
}

/// Turns some of the dots on the `floor` into pellets, and thins the rest.
pub(super) fn lay_food(
    board: &mut Board,
    floor: &mut [Cell],
    options: &Options,
    random: &mut Random,
) {
    scatter(board, [Tile::Dot, Tile::Pellet], options.pellets, floor, random, |_| true);
    if options.dot_density < 1.0 {
        for &mut cell in floor {
            if board.tile(cell) == Tile::Dot && !random.chance(options.dot_density) {
                board.put(cell, Tile::Empty);
            }
        }
    }
}

/// Turns `count` random tiles among the `cells` that are `allowed` from `old` into `new`.
pub(super) fn scatter(
    board: &mut Board,
    [old, new]: [Tile; 2],
    mut count: usize,
    cells: &mut [Cell],
    random: &mut Random,
    allowed: impl Fn(Cell) -> bool,
) {
    for place in 0..cells.len() {
        if count == 0 {
            return;
        }
        cells.swap(place, random.between(place, cells.len() - 1));
        if board.tile(cells[place]) == old && allowed(cells[place]) {
            board.put(cells[place], new);
            count -= 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacman::{Ending, best_route, replay};

    #[test]
    fn every_count_that_fits_gives_a_solvable_board_with_those_pieces() {
        for (rows, cols, room) in [(5, 5, 5), (5, 7, 9), (7, 7, 15)] {
            for (ghosts, seed) in (0..=room).flat_map(|ghosts| (0..60).map(move |s| (ghosts, s))) {
                let (pellets, braid) = (room - ghosts, f64::from(seed % 3) / 2.0);
                let options = Options {
                    rows,
                    cols,
                    ghosts,
                    pellets,
                    braid,
                    dot_density: 0.5,
                    deceptive: false,
                };
                let (board, route) = generate(&options, seed as u64, &Interrupt::never()).unwrap();
                let count = |symbol| board.draw().matches(symbol).count();
                assert_eq!(['P', 'C', 'G', 'O'].map(count), [1, 1, ghosts, pellets]);
                assert_eq!(replay(&board, &route.moves).unwrap().ending, Ending::Cherry);
                assert_eq!(route, best_route(&board).unwrap());
                assert!(Options { pellets: pellets + 1, ..options }.validate().is_err());
            }
        }
    }
}
