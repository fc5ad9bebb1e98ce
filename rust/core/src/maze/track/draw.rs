//! Draws the map, the moves and the numbers, each from its own stream, so none tells of another.

use super::rules::{DOOR, FLOOR, Numbers, RuleSet, WALL};
use super::{Map, Schedule, Track, Warps, cells_of, check_size};
use crate::grid::{Cell, Direction, Grid};
use crate::random::Random;
use crate::{Error, Result};

const MAP_STREAM: u64 = 0x7472_6163_6b00;
const MOVE_STREAM: u64 = MAP_STREAM + 1;
const NUMBER_STREAM: u64 = MAP_STREAM + 2;
const WALLS_IN_1000: usize = 200;
const LEAST_WARPS_SIDE: usize = 3;
const MOVES_IN_CONTENT: usize = 8;
/// With so many walls and objects there are over 2^80 maps, so no two of the 2^32 streams draw
/// the same one.
const FILLED_FOR_NO_REPEAT: usize = 38;
/// Equally likely changes of direction, as [`Direction`]'s number is flipped by each: straight
/// on and the two turns five times each, and back twice.
const TURNS: [usize; 17] = [0, 0, 0, 0, 0, 2, 2, 2, 2, 2, 3, 3, 3, 3, 3, 1, 1];

/// Checked options, with what every seed shares.
pub struct Recipe {
    rules: RuleSet,
    moves: usize,
    schedule: Schedule,
    /// All floor.
    shape: Grid,
    cells: Vec<Cell>,
    bare: Vec<u8>,
    no_obstacles: Obstacles,
    maps_never_repeat: bool,
}

impl Recipe {
    pub fn new(
        rules: RuleSet,
        rows: usize,
        cols: usize,
        moves: usize,
        schedule: Schedule,
    ) -> Result<Self> {
        check_size(rows, cols, moves, schedule)?;
        check_room(rules, rows, cols)?;
        let mut shape = Grid::all_wall(rows, cols)?;
        let cells = cells_of(&shape);
        for &cell in &cells {
            shape.set_floor(cell, true);
        }
        let (bare, no_obstacles) = (shape.table_of(WALL, FLOOR), Obstacles::new(&shape));
        let maps_never_repeat = filled_cells(rules, rows * cols) >= FILLED_FOR_NO_REPEAT;
        Ok(Self { rules, moves, schedule, shape, cells, bare, no_obstacles, maps_never_repeat })
    }

    pub fn generate(&self, seed: u64) -> Track {
        let numbers = Numbers::draw(&mut Random::scrambled(seed, NUMBER_STREAM));
        let moves = draw_moves(seed, self.moves).collect();
        let map = self.draw_map(seed);
        Track::new(self.shape.clone(), map, self.rules, numbers, moves, self.schedule)
    }

    /// The map, the start and the first moves.
    pub fn content(&self, seed: u64) -> Vec<u8> {
        let mut content = Vec::with_capacity(64);
        content.extend([self.rules as u8, self.shape.rows() as u8, self.shape.cols() as u8]);
        if self.maps_never_repeat {
            // The stream then names its map, and a split need not draw the maps that it rejects.
            let mut random = Random::scrambled(seed, MAP_STREAM);
            content.extend(
                [random.next_u32(), random.next_u32()].map(u32::to_le_bytes).as_flattened(),
            );
        } else {
            let Map { symbols, start, warps } = self.draw_map(seed);
            content.extend(self.cells.iter().map(|&cell| match &warps {
                // A map with so few cells has no index past a byte.
                Some(warps) => warps.shown_in(cell).index() as u8,
                None => symbols[cell.index()],
            }));
            content.extend((start.index() as u16).to_le_bytes());
        }
        content.extend(draw_moves(seed, self.moves.min(MOVES_IN_CONTENT)).map(|way| way as u8));
        content
    }

    fn draw_map(&self, seed: u64) -> Map {
        let mut random = Random::scrambled(seed, MAP_STREAM);
        let area = self.cells.len();
        let mut symbols = self.bare.clone();
        // Cells before `taken` hold something, so no draw is wasted on one.
        let (mut cells, mut taken) = (self.cells.clone(), 0);
        if self.rules == RuleSet::Warps {
            random.shuffle(&mut cells);
            let warps = Some(Warps::new(&self.shape, &self.cells, &cells));
            return Map { symbols, start: self.cells[random.below(area)], warps };
        }

        // Doors are placed as walls, so that no cell lies behind one.
        let objects = self.rules.objects();
        let doors = objects.iter().find(|(symbol, _)| *symbol == DOOR);
        let mut doors = doors.map_or(0, |&(_, share)| count_of(share, area));
        let (mut obstacles, wanted) =
            (self.no_obstacles.clone(), count_of(WALLS_IN_1000, area) + doors);
        // This ends, since connected floor always has a cell that it can spare.
        while taken < wanted {
            let place = taken + random.below(area - taken);
            if obstacles.try_add(cells[place]) {
                symbols[cells[place].index()] = WALL;
                cells.swap(taken, place);
                taken += 1;
            }
        }
        for &cell in &cells[..taken] {
            if doors == 0 {
                break;
            }
            let is_floor = |way| symbols[self.shape.step(cell, way).index()] == FLOOR;
            if Direction::ALL.map(is_floor).contains(&true) {
                symbols[cell.index()] = DOOR;
                doors -= 1;
            }
        }

        let mut take = || {
            cells.swap(taken, taken + random.below(area - taken));
            taken += 1;
            cells[taken - 1]
        };
        for &(symbol, share) in objects.iter().filter(|(symbol, _)| *symbol != DOOR) {
            for _ in 0..count_of(share, area) {
                symbols[take().index()] = symbol;
            }
        }
        Map { start: take(), symbols, warps: None }
    }
}

fn draw_moves(seed: u64, count: usize) -> impl Iterator<Item = Direction> {
    let mut random = Random::scrambled(seed, MOVE_STREAM);
    let mut way = random.below(4);
    (0..count).map(move |_| {
        way ^= TURNS[random.below(TURNS.len())];
        Direction::ALL[way]
    })
}

/// So many in 1,000 of `area` cells, and at least one.
fn count_of(share: usize, area: usize) -> usize {
    ((share * area + 500) / 1000).max(1)
}

fn filled_cells(rules: RuleSet, area: usize) -> usize {
    if rules == RuleSet::Warps {
        return area;
    }
    let objects = rules.objects().iter().map(|&(_, share)| count_of(share, area));
    count_of(WALLS_IN_1000, area) + objects.sum::<usize>()
}

fn check_room(rules: RuleSet, rows: usize, cols: usize) -> Result<()> {
    if rules == RuleSet::Warps {
        // On a side of 2, opposite moves would reach the same cell.
        let message =
            format!("the rules \"warps\" need {LEAST_WARPS_SIDE} rows and columns or more");
        return (rows.min(cols) >= LEAST_WARPS_SIDE).then_some(()).ok_or(Error::Invalid(message));
    }
    let fits = |area| filled_cells(rules, area) < area;
    if fits(rows * cols) {
        return Ok(());
    }
    let sizes = (2..=4).flat_map(|rows| (rows..=6).map(move |cols| (rows * cols, cols, rows)));
    let (area, least_cols, least_rows) =
        sizes.filter(|size| fits(size.0)).min().unwrap_or_default();
    let name: &str = rules.into();
    Err(Error::Invalid(format!(
        "{rows} rows by {cols} columns is too small for the rules {name:?}: the least size that \
         fits is {area} cells, such as {least_rows} rows by {least_cols} columns"
    )))
}

/// Groups of obstacles that touch, also at a corner. The map's edge is one of them.
///
/// The floor comes apart exactly when a new obstacle touches one group from two sides.
#[derive(Clone)]
struct Obstacles {
    /// By [`Cell::index`]: an obstacle nearer to the root of the same group, or [`Self::OPEN`].
    parents: Vec<u16>,
    /// The eight cells round one, clockwise from above.
    ring: [isize; 8],
}

impl Obstacles {
    const OPEN: u16 = u16::MAX;
    /// The bits of a ring that share a side with its middle.
    const SIDES: u8 = 0b0101_0101;

    fn new(shape: &Grid) -> Self {
        let down = (shape.cell(1, 0).index() - shape.cell(0, 0).index()) as isize;
        let ring = [-down, 1 - down, 1, down + 1, down, down - 1, -1, -down - 1];
        Self { parents: shape.table_of(0, Self::OPEN), ring }
    }

    /// Adds an obstacle on an open cell, unless that would cut the floor in two.
    fn try_add(&mut self, cell: Cell) -> bool {
        let ring = self.ring.map(|offset| self.parents[cell.index().wrapping_add_signed(offset)]);
        let solid = (0..8).fold(0_u8, |bits, at| bits | u8::from(ring[at] != Self::OPEN) << at);
        // Only an open side parts two arcs of the ring. An open corner does not.
        let mut arcs = solid & !solid.rotate_left(1) & !(solid.rotate_left(2) & Self::SIDES);
        let (mut roots, mut found) = ([Self::OPEN; 4], 0);
        while arcs != 0 {
            let root = self.root(ring[arcs.trailing_zeros() as usize]);
            if roots.contains(&root) {
                return false;
            }
            roots[found] = root;
            found += 1;
            arcs &= arcs - 1;
        }
        let joined = roots.into_iter().fold(cell.index() as u16, u16::min);
        for &root in &roots[..found] {
            self.parents[usize::from(root)] = joined;
        }
        self.parents[cell.index()] = joined;
        true
    }

    fn root(&self, mut obstacle: u16) -> u16 {
        // Most are this near their root, and a fixed step costs less than a test.
        obstacle = self.parents[usize::from(obstacle)];
        while self.parents[usize::from(obstacle)] != obstacle {
            obstacle = self.parents[usize::from(obstacle)];
        }
        obstacle
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::Search;

    #[test]
    fn an_obstacle_is_refused_exactly_when_it_would_cut_the_floor() {
        let mut random = Random::new(1);
        for (rows, cols) in [(2, 2), (2, 9), (3, 3), (5, 4), (9, 9)].repeat(20) {
            let recipe = Recipe::new(RuleSet::Walls, rows, cols, 1, Schedule::Even(1)).unwrap();
            let (mut grid, mut obstacles) = (recipe.shape, recipe.no_obstacles);
            while grid.floor_cells().len() > 1 {
                let cell = *random.choose(&grid.floor_cells()).unwrap();
                grid.set_floor(cell, false);
                let floor = grid.floor_cells();
                let is_whole = Search::all(&grid, floor[0]).order().len() == floor.len();
                assert_eq!(obstacles.try_add(cell), is_whole, "{}", grid.draw());
                grid.set_floor(cell, !is_whole);
            }
        }
    }

    #[test]
    fn every_size_from_the_least_has_room() {
        for (rules, least) in [(RuleSet::Health, 4), (RuleSet::Keys, 8), (RuleSet::Potions, 12)] {
            for (rows, cols) in (2..=99).flat_map(|rows| (2..=99).map(move |cols| (rows, cols))) {
                assert_eq!(check_room(rules, rows, cols).is_ok(), rows * cols >= least);
            }
        }
    }
}
