//! Breadth-first search over floor cells.

use crate::grid::{Cell, Direction, Directions, Grid};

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
        let (mut queue, mut order) = (Queue::new(grid), vec![start; grid.area()]);
        // Slices of one known length spare the loop most checks of an index.
        let size = exits.len();
        let (distance_of, entry_of) = (&mut distances[..size], &mut entries[..size]);
        distance_of[start.index()] = 0;
        if !is_target(start) {
            queue.push(start, exits[start.index()]);
        }
        let mut visited = 1;
        while let Some((cell, entry)) = queue.pop() {
            if distance_of[cell.index()] != UNREACHABLE {
                continue;
            }
            let back = entry.opposite();
            distance_of[cell.index()] = distance_of[grid.step(cell, back).index()].wrapping_add(1);
            entry_of[cell.index()] = entry;
            order[visited] = cell;
            visited += 1;
            if is_target(cell) {
                break;
            }
            queue.push(cell, exits[cell.index()].without(back));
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
        let cells = &self.order[..self.order.partition_point(|cell| distance(cell) <= most)];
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

/// Steps that wait to be taken. A maze has few that lead to a cell already seen, so queueing steps
/// costs less than looking at every neighbour.
///
/// Each is four times the cell that it enters, plus its direction.
struct Queue {
    steps: Vec<u32>,
    pushed: usize,
    popped: usize,
    /// For each set of directions, its steps from cell 0.
    from_origin: [[u32; 4]; 16],
}

impl Queue {
    #[inline]
    fn new(grid: &Grid) -> Self {
        let step = |way| (grid.step(Cell::default(), way).index() as u32) << 2 | way as u32;
        let steps = Direction::ALL.map(step);
        let from_origin = Directions::each().map(|it| it.list().0.map(|way| steps[way as usize]));
        Self { steps: vec![0; grid.area()], pushed: 0, popped: 0, from_origin }
    }

    /// Writing four steps, and keeping only those wanted, avoids a branch that cannot be predicted.
    #[inline]
    fn push(&mut self, from: Cell, ways: Directions) {
        if self.steps.len() < self.pushed + 4 {
            self.steps = lengthened(std::mem::take(&mut self.steps));
        }
        let moved = |step: u32| step.wrapping_add((from.index() as u32) << 2);
        let steps = self.from_origin[ways.index()].map(moved);
        self.steps[self.pushed..self.pushed + 4].copy_from_slice(&steps);
        self.pushed += ways.list().1;
    }

    #[inline]
    fn pop(&mut self) -> Option<(Cell, Direction)> {
        let step = (self.popped < self.pushed).then(|| self.steps[self.popped])?;
        self.popped += 1;
        Some((Cell::at(step >> 2), Direction::ALL[step as usize & 3]))
    }
}

#[cold]
fn lengthened(mut steps: Vec<u32>) -> Vec<u32> {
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
