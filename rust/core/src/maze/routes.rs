//! Routes through one maze, and the cells that none can avoid.

use crate::grid::{Cell, Direction, Grid};
use crate::search::{self, Search};

/// The search from the entry, which in a maze without loops holds every route.
pub(super) struct Routes {
    from_entry: Search,
    depths: Vec<u32>,
    pub has_loops: bool,
}

impl Routes {
    pub fn new(grid: &Grid, entry: Cell, has_loops: bool) -> Self {
        let from_entry = Search::all(grid, entry);
        Self { depths: from_entry.distances(grid), from_entry, has_loops }
    }

    /// The first cell, in search order, at the greatest distance from the entry.
    pub fn farthest(&self) -> Cell {
        let order = self.from_entry.order();
        let greatest = order.last().map_or(0, |&cell| self.depth(cell));
        order[order.partition_point(|&cell| self.depth(cell) < greatest)]
    }

    pub fn depth(&self, cell: Cell) -> u32 {
        self.depths[cell.index()]
    }

    /// The route between two cells; empty where there is none.
    pub fn between(&self, grid: &Grid, mut from: Cell, mut to: Cell) -> Vec<Direction> {
        let connected = self.from_entry.reached(from) && self.from_entry.reached(to);
        if !connected || (self.has_loops && self.depth(from) > 0) {
            return search::route(grid, from, to).unwrap_or_default();
        }
        // Climb from both ends to where they meet.
        let (mut climb, mut descent) = (Vec::new(), Vec::new());
        let (mut from_depth, mut to_depth) = (self.depth(from), self.depth(to));
        while from != to {
            let (cell, depth, moves) = if from_depth > to_depth {
                (&mut from, &mut from_depth, &mut climb)
            } else {
                (&mut to, &mut to_depth, &mut descent)
            };
            let Some(direction) = self.from_entry.entered_by(*cell) else { break };
            moves.push(direction);
            *cell = grid.step(*cell, direction.opposite());
            *depth -= 1;
        }
        climb.into_iter().map(Direction::opposite).chain(descent.into_iter().rev()).collect()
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
    use crate::carve::carve;
    use crate::random::Random;

    fn carved(braid: f64, seed: u64) -> (Grid, Vec<Cell>) {
        let grid = carve(9, 11, braid, &mut Random::new(seed)).unwrap();
        let floor = grid.floor_cells();
        (grid, floor)
    }

    #[test]
    fn a_route_is_the_one_that_a_new_search_finds() {
        for (seed, braid) in (0..10).zip([0.0, 0.5].into_iter().cycle()) {
            let (grid, floor) = carved(braid, seed);
            let routes = Routes::new(&grid, floor[seed as usize], braid > 0.0);
            for &from in &floor {
                for &to in &floor {
                    assert_eq!(
                        Some(routes.between(&grid, from, to)),
                        search::route(&grid, from, to)
                    );
                }
            }
        }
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
