//! Breadth-first search over floor cells.

use crate::grid::{Cell, Direction, Directions, Grid, MAX_CELLS, MAX_SIDE};

pub const UNREACHABLE: u32 = u32::MAX;

/// The tree of first parents from one cell, with neighbours taken up, down, left, right.
pub struct Search {
    distances: Vec<u32>,
    entries: Vec<Direction>,
    order: Vec<Cell>,
}

impl Search {
    /// Searches all that `start` can reach.
    pub fn all(grid: &Grid, start: Cell) -> Self {
        Self::until(grid, start, |_| false)
    }

    /// Searches up to the first cell that `is_target` accepts.
    pub fn until(grid: &Grid, start: Cell, mut is_target: impl FnMut(Cell) -> bool) -> Self {
        let exits = grid.exits();
        let (mut distances, mut entries) = (grid.table(UNREACHABLE), grid.table(Direction::Up));
        let (mut queue, mut order) = (Queue::new(grid, start), grid.table(start));
        // Slices of one known length spare the loop most checks of an index.
        let size = exits.len();
        let (distance_of, entry_of) = (&mut distances[..size], &mut entries[..size]);
        let (listed, mut visited) = (&mut order[..size], 0);
        while let Some(step) = queue.pop() {
            let cell = step.cell();
            if distance_of[cell.index()] != UNREACHABLE {
                continue;
            }
            (distance_of[cell.index()], entry_of[cell.index()]) = (step.distance(), step.way());
            listed[visited] = cell;
            visited += 1;
            if is_target(cell) {
                break;
            }
            queue.push_onward(step, exits[cell.index()]);
        }
        order.truncate(visited);
        Self { distances, entries, order }
    }

    /// The cells visited, nearest first. A target that was found is the last.
    pub fn order(&self) -> &[Cell] {
        &self.order
    }

    /// Those of [`Self::order`] that are from `least` to `most` moves away.
    pub fn between(&self, least: usize, most: usize) -> &[Cell] {
        let distance = |cell: &Cell| self.distances[cell.index()] as usize;
        let cells = match self.order.last() {
            Some(last) if distance(last) <= most => &self.order,
            _ => &self.order[..self.order.partition_point(|cell| distance(cell) <= most)],
        };
        &cells[cells.partition_point(|cell| distance(cell) < least)..]
    }

    pub fn reached(&self, cell: Cell) -> bool {
        self.distances[cell.index()] != UNREACHABLE
    }

    /// The move by which the search entered `cell`; none for the start or an unreached cell.
    pub fn entered_by(&self, cell: Cell) -> Option<Direction> {
        (self.reached(cell) && cell != self.order[0]).then(|| self.entries[cell.index()])
    }

    /// The moves from the start to `target`.
    pub fn route(&self, grid: &Grid, target: Cell) -> Option<Vec<Direction>> {
        let cells = self.cells_to(grid, target)?;
        Some(cells[1..].iter().map(|cell| self.entries[cell.index()]).collect())
    }

    /// The cells from the start to `target`, both included.
    pub fn cells_to(&self, grid: &Grid, target: Cell) -> Option<Vec<Cell>> {
        let length = self.reached(target).then(|| self.distances[target.index()] as usize)?;
        let (mut cells, mut cell) = (vec![target; length + 1], target);
        for earlier in cells[..length].iter_mut().rev() {
            cell = grid.step(cell, self.entries[cell.index()].opposite());
            *earlier = cell;
        }
        Some(cells)
    }

    /// Each cell's distance from the start, or [`UNREACHABLE`], by [`Cell::index`].
    pub fn distances(&self) -> &[u32] {
        &self.distances
    }

    pub fn into_distances(self) -> Vec<u32> {
        self.distances
    }

    /// The first cell, in search order, at the greatest distance.
    pub fn farthest(&self) -> Cell {
        let distance = |cell: &Cell| self.distances[cell.index()];
        let greatest = self.order.last().map_or(0, distance);
        self.order[self.order.partition_point(|cell| distance(cell) < greatest)]
    }
}

/// A move into a cell, as one number, so that the next move is a sum. From the top bits down: 32
/// for the distance, 24 for the cell, 4 for the direction, and 4 for the ways that lead not back.
#[derive(Clone, Copy)]
struct Step(u64);

const _: () = assert!(MAX_CELLS + 4 * MAX_SIDE + 4 < 1 << 24);

impl Step {
    fn distance(self) -> u32 {
        (self.0 >> 32) as u32
    }

    fn cell(self) -> Cell {
        Cell::at(self.0 as u32 >> 8)
    }

    fn way(self) -> Direction {
        match self.0 >> 4 & 3 {
            0 => Direction::Up,
            1 => Direction::Down,
            2 => Direction::Left,
            _ => Direction::Right,
        }
    }
}

/// Steps that wait to be taken. A maze has few that lead to a cell already seen, so queueing steps
/// costs less than looking at every neighbour.
struct Queue {
    steps: Vec<u64>,
    pushed: usize,
    popped: usize,
    /// For each set of directions, what its moves add to a distance and a cell.
    moves: [[u64; 4]; 16],
}

impl Queue {
    #[inline(always)]
    fn new(grid: &Grid, start: Cell) -> Self {
        let any_way = Directions::those(|_| true);
        let moves = Direction::ALL.map(|way| {
            let offset = grid.step(start, way).index().wrapping_sub(start.index()) as i32;
            let onward = any_way.without(way.opposite()).index() as u64;
            (1_u64 << 32).wrapping_add_signed(i64::from(offset) << 8) | (way as u64) << 4 | onward
        });
        let moves = Directions::each().map(|it| it.list().0.map(|way| moves[way as usize]));
        // A maze has floor in half of its cells, and a few more steps where it has loops.
        let steps =
            vec![(start.index() as u64) << 8 | any_way.index() as u64; grid.area() * 5 / 8 + 8];
        Self { steps, pushed: 1, popped: 0, moves }
    }

    /// Writing four steps, and keeping only those wanted, avoids a branch that cannot be predicted.
    #[inline(always)]
    fn push_onward(&mut self, after: Step, exits: Directions) {
        let ways = exits.meet(Directions::from_bits(after.0 as u8));
        let steps = self.moves[ways.index()].map(|it| it.wrapping_add(after.0 & !0xFF));
        if self.steps.len() < self.pushed + 4 {
            self.steps = lengthened(std::mem::take(&mut self.steps));
        }
        self.steps[self.pushed..self.pushed + 4].copy_from_slice(&steps);
        self.pushed += ways.list().1;
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<Step> {
        let step = (self.popped < self.pushed).then(|| Step(self.steps[self.popped]))?;
        self.popped += 1;
        Some(step)
    }
}

#[cold]
fn lengthened(mut steps: Vec<u64>) -> Vec<u64> {
    steps.resize(2 * steps.len() + 4, 0);
    steps
}

/// The shortest route between two floor cells, if there is one.
pub fn route(grid: &Grid, from: Cell, to: Cell) -> Option<Vec<Direction>> {
    Search::until(grid, from, |cell| cell == to).route(grid, to)
}

/// The cells that unblocked `moves` pass through, `start` included.
pub fn cells_along(grid: &Grid, start: Cell, moves: &[Direction]) -> Vec<Cell> {
    let mut cells = Vec::with_capacity(moves.len() + 1);
    let mut cell = start;
    cells.push(cell);
    cells.extend(moves.iter().map(|&direction| {
        cell = grid.step(cell, direction);
        cell
    }));
    cells
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::letters;

    fn open_room(side: usize) -> Grid {
        let mut grid = Grid::all_wall(side, side).unwrap();
        for place in 0..side * side {
            grid.set_floor(grid.cell(place / side, place % side), true);
        }
        grid
    }

    #[test]
    fn ties_go_to_the_first_direction() {
        let grid = open_room(3);
        let moves = route(&grid, grid.cell(0, 0), grid.cell(2, 2)).unwrap();
        assert_eq!(letters(&moves), "DDRR");
        assert_eq!(grid.name(Search::all(&grid, grid.cell(1, 1)).farthest()), "A1");
    }

    #[test]
    fn an_open_room_is_searched_once_and_by_distance() {
        // It has the most steps for its cells, so the queue must grow.
        for side in [1, 2, 3, 30] {
            let grid = open_room(side);
            let search = Search::all(&grid, grid.cell(0, 0));
            assert_eq!(search.order().len(), side * side);
            assert!(search.order().is_sorted_by_key(|cell| search.distances()[cell.index()]));
            for cell in grid.floor_cells() {
                let (row, col) = grid.position(cell);
                assert_eq!(search.distances()[cell.index()] as usize, row + col);
            }
        }
    }

    #[test]
    fn a_walled_off_cell_has_no_route() {
        let mut grid = open_room(2);
        grid.set_floor(grid.cell(0, 1), false);
        grid.set_floor(grid.cell(1, 0), false);
        assert_eq!(route(&grid, grid.cell(0, 0), grid.cell(1, 1)), None);
    }
}
