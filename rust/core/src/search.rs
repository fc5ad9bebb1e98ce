//! Breadth-first search over floor cells.

use crate::grid::{Cell, Direction, Grid};

pub const UNREACHABLE: u32 = u32::MAX;

// Marks below these are the direction by which the search entered the cell.
const START: u8 = 4;
const WALL: u8 = 5;
const UNSEEN: u8 = 6;

/// The tree of first parents from one cell, with neighbours taken up, down, left, right.
pub struct Search {
    marks: Vec<u8>,
    order: Vec<Cell>,
}

impl Search {
    /// Searches all that `start` can reach.
    pub fn all(grid: &Grid, start: Cell) -> Self {
        Self::until(grid, start, |_| false)
    }

    /// Searches up to the first cell that `is_target` accepts.
    pub fn until(grid: &Grid, start: Cell, mut is_target: impl FnMut(Cell) -> bool) -> Self {
        let mut marks = grid.table_of(WALL, UNSEEN);
        let mut order = vec![Cell::default(); grid.area() + 1];
        marks[start.index()] = START;
        order[0] = start;
        let (mut visited, mut found) = (0, 1);
        while visited < found {
            let cell = order[visited];
            visited += 1;
            if is_target(cell) {
                break;
            }
            for direction in Direction::ALL {
                // Writing always, and advancing only for a new cell, avoids a branch that cannot
                // be predicted.
                let next = grid.step(cell, direction);
                let mark = &mut marks[next.index()];
                let is_new = *mark == UNSEEN;
                *mark -= u8::from(is_new) * (UNSEEN - direction as u8);
                order[found] = next;
                found += usize::from(is_new);
            }
        }
        order.truncate(visited);
        Self { marks, order }
    }

    /// The cells visited, nearest first. A target that was found is the last.
    pub fn order(&self) -> &[Cell] {
        &self.order
    }

    pub fn reached(&self, cell: Cell) -> bool {
        self.marks[cell.index()] <= START
    }

    /// The move by which the search entered `cell`; none for the start or an unreached cell.
    pub fn entered_by(&self, cell: Cell) -> Option<Direction> {
        Direction::ALL.get(usize::from(self.marks[cell.index()])).copied()
    }

    /// The moves from the start to `target`.
    pub fn route(&self, grid: &Grid, target: Cell) -> Option<Vec<Direction>> {
        if !self.reached(target) {
            return None;
        }
        let mut moves = Vec::new();
        let mut cell = target;
        while let Some(direction) = self.entered_by(cell) {
            moves.push(direction);
            cell = grid.step(cell, direction.opposite());
        }
        moves.reverse();
        Some(moves)
    }

    /// Each cell's distance from the start, or [`UNREACHABLE`], by [`Cell::index`].
    pub fn distances(&self, grid: &Grid) -> Vec<u32> {
        let mut distances = grid.table(UNREACHABLE);
        for &cell in &self.order {
            distances[cell.index()] = match self.entered_by(cell) {
                Some(direction) => distances[grid.step(cell, direction.opposite()).index()] + 1,
                None => 0,
            };
        }
        distances
    }

    /// The first cell, in search order, at the greatest distance.
    pub fn farthest(&self, grid: &Grid) -> Cell {
        let distances = self.distances(grid);
        let greatest = self.order.last().map_or(0, |cell| distances[cell.index()]);
        self.order[self.order.partition_point(|cell| distances[cell.index()] < greatest)]
    }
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
        assert_eq!(grid.name(Search::all(&grid, grid.cell(1, 1)).farthest(&grid)), "A1");
    }

    #[test]
    fn a_walled_off_cell_has_no_route() {
        let mut grid = open_room(2);
        grid.set_floor(grid.cell(0, 1), false);
        grid.set_floor(grid.cell(1, 0), false);
        assert_eq!(route(&grid, grid.cell(0, 0), grid.cell(1, 1)), None);
    }
}
