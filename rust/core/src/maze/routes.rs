//! Routes through one maze, and the cells that none can avoid.

use super::tree::Tree;
use crate::Result;
use crate::carve::carve;
use crate::grid::{Cell, Direction, Grid};
use crate::random::Random;
use crate::search::{self, Search};

/// Finds routes in a carved maze: from its tree, or by a search where it has loops.
pub(super) struct Routes(Option<Tree>);

impl Routes {
    pub fn carve(rows: usize, cols: usize, braid: f64, seed: u64) -> Result<(Grid, Self)> {
        let random = &mut Random::new(seed);
        // A maze of one room has no step from which to build a tree.
        if braid > 0.0 || rows.max(cols) < 5 {
            return Ok((carve(rows, cols, braid, random)?, Self(None)));
        }
        Tree::carve(rows, cols, random).map(|(grid, tree)| (grid, Self(Some(tree))))
    }

    pub fn searched() -> Self {
        Self(None)
    }

    pub fn has_loops(&self) -> bool {
        self.0.is_none()
    }

    /// The entry and the goal: the farthest cell from the first room, and the farthest from that.
    pub fn ends(&self, grid: &Grid) -> [Cell; 2] {
        let farthest = |from| match &self.0 {
            Some(tree) => tree.farthest(from),
            None => Search::all(grid, from).farthest(),
        };
        let entry = farthest(grid.cell(1, 1));
        [entry, farthest(entry)]
    }

    pub fn between(&self, grid: &Grid, from: Cell, to: Cell) -> Vec<Direction> {
        match &self.0 {
            Some(tree) => tree.route(from, to),
            None => search::route(grid, from, to).unwrap_or_default(),
        }
    }
}

/// For each cell of a shortest route, whether every path between its ends must cross it.
pub(super) fn unavoidable(grid: &Grid, route: &[Cell]) -> Vec<bool> {
    const OFF_ROUTE: u32 = u32::MAX;
    // A wall, or a side cell already flooded, leads no farther than the start does.
    let mut places = grid.table_of(0, OFF_ROUTE);
    for (place, cell) in route.iter().enumerate() {
        places[cell.index()] = place as u32;
    }
    let mut reach = 0;
    let mut pending = Vec::new();
    let flood_from = |(place, &cell): (usize, &Cell)| {
        let bypassed = reach > place;
        pending.push(cell);
        while let Some(cell) = pending.pop() {
            for direction in Direction::ALL {
                let next = grid.step(cell, direction);
                if places[next.index()] == OFF_ROUTE {
                    places[next.index()] = 0;
                    pending.push(next);
                }
                reach = reach.max(places[next.index()] as usize);
            }
        }
        !bypassed
    };
    route.iter().enumerate().map(flood_from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn carved(braid: f64, seed: u64) -> (Grid, Vec<Cell>) {
        let grid = carve(9, 11, braid, &mut Random::new(seed)).unwrap();
        let floor = grid.floor_cells();
        (grid, floor)
    }

    #[test]
    fn a_cell_is_unavoidable_if_walling_it_up_parts_the_ends() {
        for seed in 0..200 {
            let (grid, floor) = carved(0.4, seed);
            let (from, to) = (floor[0], floor[floor.len() - 1]);
            let mut route = vec![from];
            for direction in search::route(&grid, from, to).unwrap() {
                route.push(grid.step(route[route.len() - 1], direction));
            }
            let found = unavoidable(&grid, &route);
            for place in 1..route.len() - 1 {
                let mut walled = grid.clone();
                walled.set_floor(route[place], false);
                assert_eq!(found[place], search::route(&walled, from, to).is_none());
            }
        }
    }
}
