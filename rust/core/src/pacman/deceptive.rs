//! Makes boards of `pacman-path` on which the walks of `walk` miss every shortest route.
//!
//! A walk with its loops erased goes wrong only where a longer way also leads to the cherry, so
//! the maze first gets enough loops. Ghosts then stand in place of walls, where they close none.

use super::generate::lay_food;
use super::walk::{Side, Walker};
use super::{Board, Options, Tile};
use crate::carve::{carve, rooms};
use crate::grid::{Cell, Direction, Directions, Grid, select};
use crate::interrupt::Interrupt;
use crate::random::Random;
use crate::search::Search;
use crate::{Error, Result};

const LEAST_SIDE: usize = 9;
/// A small maze gets fewer, and keeps over half of its partitions.
const LEAST_LOOPS: usize = 7;
const MAZES_TRIED: usize = 10_000;
const CHERRIES_TRIED: usize = 4;
const STARTS_TRIED: usize = 8;

pub fn validate(options: &Options) -> Result<()> {
    let Options { rows, cols, ghosts, .. } = *options;
    if rows.min(cols) < LEAST_SIDE {
        return Err(Error::Invalid(format!(
            "deceptive needs rows and cols of at least {LEAST_SIDE}, to have room for its loops"
        )));
    }
    // Half of the walls that a maze without loops has between its rooms.
    let most = (rows / 2 - 1) * (cols / 2 - 1) / 2;
    if ghosts > most {
        return Err(Error::Invalid(format!(
            "a deceptive {rows}x{cols} board has room for {most} ghosts, not {ghosts}: \
             ask for fewer, or raise rows and cols"
        )));
    }
    Ok(())
}

/// A wall between two rooms.
#[derive(Clone, Copy)]
struct Partition {
    cell: Cell,
    rooms: [Cell; 2],
}

/// Where Pac-Man and the cherry stand, and a partition through which the way would be shorter.
struct Trap {
    start: Cell,
    cherry: Cell,
    shortcut: usize,
    to_start: Vec<u32>,
}

/// A board, and its distances from Pac-Man.
pub fn board(
    options: &Options,
    random: &mut Random,
    interrupt: &Interrupt,
) -> Result<(Board, Vec<u32>)> {
    for _ in 0..MAZES_TRIED {
        let mut maze = carve(options.rows, options.cols, options.braid, random)?;
        let mut partitions = open_loops(&mut maze, random);
        if partitions.len() < options.ghosts {
            continue;
        }
        let mut floor = maze.floor_cells();
        let Some(trap) = find_trap(&maze, &floor, &partitions, random, interrupt)? else {
            continue;
        };
        let mut board = Board::on(maze, Tile::Dot, trap.start, trap.cherry);
        partitions.swap(0, trap.shortcut);
        partitions[..options.ghosts].iter().for_each(|wall| board.put(wall.cell, Tile::Ghost));
        lay_food(&mut board, &mut floor, options, random);
        return Ok((board, trap.to_start));
    }
    Err(Error::Generation("found no deceptive board: raise rows and cols, or lower braid".into()))
}

/// Opens partitions until the maze has enough loops, and gives the rest in a random order.
fn open_loops(maze: &mut Grid, random: &mut Random) -> Vec<Partition> {
    let mut partitions = Vec::with_capacity(maze.area() / 4);
    for room in rooms(maze) {
        for way in [Direction::Down, Direction::Right] {
            let cell = maze.step(room, way);
            let beyond = maze.step(cell, way);
            if !maze.is_floor(cell) && maze.is_floor(beyond) {
                partitions.push(Partition { cell, rooms: [room, beyond] });
            }
        }
    }
    random.shuffle(&mut partitions);
    let without_loops = (maze.rows() / 2 - 1) * (maze.cols() / 2 - 1);
    let kept = partitions.len().min(without_loops - LEAST_LOOPS.min(2 * without_loops / 5 + 1));
    // Dead ends go first: a walk backs out of one, and erasing its loops then hides the mistake.
    let mut closed = partitions.len();
    partitions.retain(|wall| {
        let opens = closed > kept && wall.rooms.iter().any(|&room| maze.degree(room) == 1);
        maze.set_floor(wall.cell, opens);
        closed -= usize::from(opens);
        !opens
    });
    partitions.drain(kept..).for_each(|wall| maze.set_floor(wall.cell, true));
    partitions
}

fn find_trap(
    maze: &Grid,
    floor: &[Cell],
    partitions: &[Partition],
    random: &mut Random,
    interrupt: &Interrupt,
) -> Result<Option<Trap>> {
    let (walker, exits) = (&mut Walker::new(maze), maze.exits());
    let far = (maze.rows() + maze.cols()) / 2;
    for _ in 0..CHERRIES_TRIED {
        let cherry = floor[random.below(floor.len())];
        let search = Search::all(maze, cherry);
        let to_cherry = search.distances();
        let far_enough = search.between(far, usize::MAX);
        if far_enough.is_empty() {
            continue;
        }
        let is_lured = lured(maze, &exits, search.order(), to_cherry);
        let mut starts = select(far_enough, |cell| is_lured[cell.index()]);
        for _ in 0..starts.len().min(STARTS_TRIED) {
            interrupt.check(4 * maze.area())?;
            let start = starts.swap_remove(random.below(starts.len()));
            let length = to_cherry[start.index()] as usize;
            // The likeliest to succeed come first.
            if a_first_move_succeeds(walker, maze, start, cherry, to_cherry)
                || walker.head_for(cherry, start, |_| 0).takes(length)
                || a_hand_succeeds(walker, maze, start, cherry, length)
                || a_blind_tie_succeeds(walker, maze, start, cherry, length)
            {
                continue;
            }
            let to_start = Search::all(maze, start).into_distances();
            let through = |from: Cell, to: Cell| to_start[from.index()] + 2 + to_cherry[to.index()];
            let shortcut =
                partitions.iter().position(|&Partition { rooms: [one, other], .. }| {
                    through(one, other).min(through(other, one)) < to_cherry[start.index()]
                });
            if let Some(shortcut) = shortcut {
                return Ok(Some(Trap { start, cherry, shortcut, to_start }));
            }
        }
    }
    Ok(None)
}

/// Marks the cells from which, after the first move, every shortest route passes a fork where
/// only wrong ways lead nearer to the goal. `order` is that of a search from the goal.
fn lured(maze: &Grid, exits: &[Directions], order: &[Cell], distances: &[u32]) -> Vec<bool> {
    let (to_row, to_col) = maze.position(order[0]);
    let mut is_lured = maze.table(false);
    // At each fork, the ways nearer to the goal, if all of them are wrong.
    let mut baits = maze.table(Directions::default());
    for &cell in &order[1..] {
        let (exits, distance) = (exits[cell.index()], distances[cell.index()]);
        let onward = Directions::those(|way| distances[maze.step(cell, way).index()] < distance);
        if exits.list().1 > 2 {
            let (row, col) = maze.position(cell);
            let is_nearer = [to_row < row, to_row > row, to_col < col, to_col > col];
            let nearer = exits.meet(Directions::those(|way| is_nearer[way as usize]));
            if nearer.meet(onward).is_empty() {
                baits[cell.index()] = nearer;
            }
        }
        let (ways, count) = onward.list();
        is_lured[cell.index()] = ways[..count].iter().fold(true, |all, &way| {
            let next = maze.step(cell, way).index();
            all & (is_lured[next] | !baits[next].without(way.opposite()).is_empty())
        });
    }
    is_lured
}

/// A greedy walk that is told its first move and wins every tie, so that no board rests on one
/// tie-break, or on a trap at the start, which would be easy to learn.
fn a_first_move_succeeds(
    walker: &mut Walker,
    maze: &Grid,
    from: Cell,
    to: Cell,
    distances: &[u32],
) -> bool {
    let distance = |cell: Cell| distances[cell.index()];
    let mut firsts = maze.floor_neighbours(from).filter(|&(_, it)| distance(it) < distance(from));
    firsts.any(|(way, _)| {
        walker.head_for_after(from, Some(way), to, distance).takes(distance(from) as usize)
    })
}

/// With either hand, and whichever move comes first.
fn a_hand_succeeds(walker: &mut Walker, maze: &Grid, from: Cell, to: Cell, length: usize) -> bool {
    maze.floor_neighbours(from).any(|(first, _)| {
        let sides = [Side::Left, Side::Right];
        sides.into_iter().any(|side| walker.follow_wall(from, to, first, side).takes(length))
    })
}

/// A tie that goes the wrong way can lead a walk past what would have misled it later.
fn a_blind_tie_succeeds(
    walker: &mut Walker,
    maze: &Grid,
    from: Cell,
    to: Cell,
    length: usize,
) -> bool {
    let in_reading_order = |cell: Cell| cell.index() as u32;
    let (to_row, to_col) = maze.position(to);
    let as_the_crow_flies = |cell| {
        let (row, col) = maze.position(cell);
        (row.abs_diff(to_row).pow(2) + col.abs_diff(to_col).pow(2)) as u32
    };
    walker.head_for(from, to, |_| 0).takes(length)
        || walker.head_for(from, to, as_the_crow_flies).takes(length)
        || walker.head_for(from, to, in_reading_order).takes(length)
        || walker.head_for(from, to, |cell| !in_reading_order(cell)).takes(length)
}
