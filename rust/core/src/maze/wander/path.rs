//! Plans a wandering walk on bare walls, and finds the cells on it and near it.

use crate::grid::{Cell, Direction, Directions, Grid, select};
use crate::random::Random;

/// A walk that covers everything would end the same way whatever came before.
pub(super) const MOST_FLOOR_PERCENT: usize = 60;
/// How often in a walk the explorer is expected to turn back with new ground ahead.
const TURNS_BACK: f64 = 1.5;
/// Without repeats, a run of odd length would betray a bump to one who never reads the map.
pub(super) const BUMP_AGAIN: f64 = 0.35;

/// In place of a number of visits. Like [`BACK`], it is more than any walk makes.
const WALL: u32 = u32::MAX;
const BACK: u32 = 1 << 24;

pub(super) struct Path {
    pub moves: Vec<Direction>,
    /// Each cell but the entry, with the move (from 0) that first enters it, in that order.
    pub discoveries: Vec<(Cell, usize)>,
    /// For each cell, or [`WALL`].
    visits: Vec<u32>,
}

impl Path {
    pub fn plan(
        grid: &Grid,
        entry: Cell,
        floor: usize,
        length: usize,
        random: &mut Random,
    ) -> Self {
        // Low rates are likelier, since changing a bump is what least often changes the end.
        let bump_rate = 0.05 + 0.25 * random.draw().min(random.draw());
        // With repeats, this chance of starting to bump makes `bump_rate` of all moves bumps.
        let start_bumping = bump_rate * (1.0 - BUMP_AGAIN) / (1.0 - bump_rate);
        let most_cells = (floor * MOST_FLOOR_PERCENT / 100).max(2);
        let turn_back = turn_back_chance(length);

        let (moves, discoveries) = (Vec::with_capacity(length), Vec::with_capacity(length));
        let mut path = Self { moves, discoveries, visits: grid.table_of(WALL, 0) };
        path.visits[entry.index()] = 1;
        let exits = grid.exits();
        let (mut cell, mut back, mut bump) = (entry, None, None);
        let mut onward = exits[entry.index()];
        while path.moves.len() < length {
            bump = match bump {
                Some(_) => bump.filter(|_| random.chance(BUMP_AGAIN)),
                None if random.chance(start_bumping) => wall_beside(grid, cell, back, random),
                None => None,
            };
            if let Some(direction) = bump {
                path.moves.push(direction);
                continue;
            }
            let has_room = path.discoveries.len() + 1 < most_cells;
            let may_explore = has_room && (back.is_none() || !random.chance(turn_back));
            let tie_breaks = random.next_u32().to_le_bytes();
            let direction = match onward.list() {
                // Most moves are along a corridor, with nothing to rank.
                (&[only, ..], 1) if may_explore || path.has(grid.step(cell, only)) => only,
                _ => path.least_seen(grid, cell, back, may_explore, tie_breaks),
            };
            (cell, back) = (grid.step(cell, direction), Some(direction.opposite()));
            onward = exits[cell.index()].without(direction.opposite());
            if path.visits[cell.index()] == 0 {
                path.discoveries.push((cell, path.moves.len()));
            }
            path.visits[cell.index()] += 1;
            path.moves.push(direction);
        }
        path
    }

    /// The way to the neighbour seen least. It is `back` only where no other is open.
    fn least_seen(
        &self,
        grid: &Grid,
        cell: Cell,
        back: Option<Direction>,
        may_explore: bool,
        tie_breaks: [u8; 4],
    ) -> Direction {
        // One number for each way, least wins: this has no branch that cannot be predicted.
        let rank = |way: Direction| {
            // If it may not explore, a new cell wraps round to rank with the walls.
            let visits =
                self.visits[grid.step(cell, way).index()].wrapping_sub(u32::from(!may_explore));
            u64::from(visits | (u32::from(Some(way) == back) * BACK)) << 10
                | u64::from(tie_breaks[way as usize]) << 2
                | way as u64
        };
        let upright = rank(Direction::Up).min(rank(Direction::Down));
        let level = rank(Direction::Left).min(rank(Direction::Right));
        Direction::ALL[(upright.min(level) & 3) as usize]
    }

    pub fn has(&self, cell: Cell) -> bool {
        (1..WALL).contains(&self.visits[cell.index()])
    }

    /// At least `wanted` floor cells off the walk, or all: the nearest as the crow flies.
    pub fn cells_near(&self, grid: &Grid, entry: Cell, wanted: usize) -> Vec<Cell> {
        let mut ring: Vec<Cell> = self.discoveries.iter().map(|&(cell, _)| cell).collect();
        ring.push(entry);
        let mut unseen = grid.table(false);
        for row in 0..grid.rows() {
            unseen[grid.cell(row, 0).index()..][..grid.cols()].fill(true);
        }
        ring.iter().for_each(|cell| unseen[cell.index()] = false);
        let mut near = Vec::with_capacity(2 * wanted);
        while near.len() < wanted && !ring.is_empty() {
            ring = neighbours(grid, ring.iter(), |cell| std::mem::take(&mut unseen[cell.index()]));
            near.append(&mut select(&ring, |cell| grid.is_floor(cell)));
        }
        near
    }

    /// The floor cells off the walk that one step from it would enter.
    pub fn turnings(&self, grid: &Grid) -> Vec<Cell> {
        let walked = self.discoveries.iter().map(|(cell, _)| cell);
        neighbours(grid, walked, |cell| self.visits[cell.index()] == 0)
    }
}

pub(super) fn turn_back_chance(length: usize) -> f64 {
    TURNS_BACK / length.max(100) as f64
}

/// The neighbours of each cell in turn that `keep` accepts.
fn neighbours<'a>(
    grid: &Grid,
    cells: impl ExactSizeIterator<Item = &'a Cell>,
    mut keep: impl FnMut(Cell) -> bool,
) -> Vec<Cell> {
    let (mut kept, mut count) = (vec![Cell::default(); 4 * cells.len()], 0);
    for &cell in cells {
        let (room, mut found) = (&mut kept[count..count + 4], 0);
        for next in Direction::ALL.map(|way| grid.step(cell, way)) {
            room[found] = next;
            found += usize::from(keep(next));
        }
        count += found;
    }
    kept.truncate(count);
    kept
}

fn wall_beside(
    grid: &Grid,
    cell: Cell,
    back: Option<Direction>,
    random: &mut Random,
) -> Option<Direction> {
    let (walls, count) = Directions::those(|way| !grid.is_floor(grid.step(cell, way))).list();
    let pick = |random: &mut Random| random.choose(&walls[..count]).copied();
    // Running into the end of a corridor lets one who lags a cell catch up, so it is made rarer.
    pick(random).filter(|way| Some(way.opposite()) != back).or_else(|| pick(random))
}
