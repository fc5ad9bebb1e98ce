//! A maze without loops, kept in the order of its carving, which holds every route.

use crate::Result;
use crate::carve::carve_tree;
use crate::grid::{Cell, Direction, Grid};
use crate::random::Random;

/// Cells that were carved one after another, up to a dead end.
struct Branch {
    /// The place of its first cell.
    first: usize,
    /// The cell of an earlier branch from which it leaves. The first branch has none.
    fork: Spot,
    tip: Cell,
}

#[derive(Clone, Copy, Default)]
struct Spot {
    branch: usize,
    place: usize,
}

/// A cell's *place* is its number in the order of carving, so a route is a few slices of `moves`.
pub(super) struct Tree {
    root: Cell,
    /// By place, the move that entered the cell.
    moves: Vec<Direction>,
    places: Vec<u32>,
    branches: Vec<Branch>,
}

impl Tree {
    pub fn carve(rows: usize, cols: usize, random: &mut Random) -> Result<(Grid, Self)> {
        let (moves, places, branches) = (vec![Direction::Up], Vec::new(), Vec::new());
        let mut tree = Self { root: Cell::default(), moves, places, branches };
        let grid = carve_tree(rows, cols, random, |grid, room, way| tree.add(grid, room, way))?;
        Ok((grid, tree))
    }

    #[inline(always)]
    fn add(&mut self, grid: &Grid, room: Cell, direction: Direction) {
        if self.branches.last().is_none_or(|branch| branch.tip != room) {
            self.start_branch(grid, room);
        }
        let passage = grid.step(room, direction);
        let tip = grid.step(passage, direction);
        self.places[passage.index()] = self.moves.len() as u32;
        self.places[tip.index()] = self.moves.len() as u32 + 1;
        self.moves.extend([direction; 2]);
        if let Some(branch) = self.branches.last_mut() {
            branch.tip = tip;
        }
    }

    fn start_branch(&mut self, grid: &Grid, room: Cell) {
        let Some(mut branch) = self.branches.len().checked_sub(1) else {
            (self.root, self.places) = (room, grid.table(0));
            self.moves.reserve(grid.area() / 2);
            self.branches.push(Branch { first: 0, fork: Spot::default(), tip: room });
            return;
        };
        // The carver stepped back, so the room lies on the way from the last branch to the root.
        let place = self.places[room.index()] as usize;
        while self.branches[branch].first > place {
            branch = self.branches[branch].fork.branch;
        }
        let fork = Spot { branch, place };
        self.branches.push(Branch { first: self.moves.len(), fork, tip: room });
    }

    fn spot(&self, cell: Cell) -> Spot {
        let place = self.places[cell.index()] as usize;
        Spot { branch: self.branches.partition_point(|branch| branch.first <= place) - 1, place }
    }

    pub fn route(&self, from: Cell, to: Cell) -> Vec<Direction> {
        let back = |places: std::ops::Range<usize>| {
            self.moves[places].iter().rev().map(|direction| direction.opposite())
        };
        // Climb from both ends until they are on one branch.
        let (mut from, mut to) = (self.spot(from), self.spot(to));
        let (mut moves, mut descents) = (Vec::with_capacity(256), Vec::with_capacity(32));
        while from.branch != to.branch {
            let branch = &self.branches[from.branch.max(to.branch)];
            if from.branch > to.branch {
                moves.extend(back(branch.first..from.place + 1));
                from = branch.fork;
            } else {
                descents.push(branch.first..to.place + 1);
                to = branch.fork;
            }
        }
        if from.place > to.place {
            moves.extend(back(to.place + 1..from.place + 1));
        } else {
            descents.push(from.place + 1..to.place + 1);
        }
        for places in descents.into_iter().rev() {
            moves.extend_from_slice(&self.moves[places]);
        }
        moves
    }

    /// The first cell, in breadth-first order, at the greatest distance.
    pub fn farthest(&self, from: Cell) -> Cell {
        // For each branch, the place at which a route from the cell joins it, and its length.
        let mut joins = vec![None; self.branches.len()];
        let (mut spot, mut length) = (self.spot(from), 0);
        joins[spot.branch] = Some((spot.place, length));
        while spot.branch > 0 {
            let branch = &self.branches[spot.branch];
            (spot, length) = (branch.fork, length + spot.place - branch.first + 1);
            joins[spot.branch] = Some((spot.place, length));
        }
        let distance = |join: Option<(usize, usize)>, place: usize| {
            join.map_or(0, |(joined, length)| length + place.abs_diff(joined))
        };
        let mut ends = Vec::with_capacity(self.branches.len() + 1);
        ends.push((distance(joins[0], 0), self.root));
        for (index, Branch { first, fork, tip }) in self.branches.iter().enumerate() {
            let from_fork = (*first, distance(joins[fork.branch], fork.place) + 1);
            let join = *joins[index].get_or_insert(from_fork);
            ends.push((distance(Some(join), self.places[tip.index()] as usize), *tip));
        }
        let greatest = ends.iter().map(|&(distance, _)| distance).max();
        ends.retain(|&(distance, _)| Some(distance) == greatest);
        if ends.len() > 1 {
            // A search meets equally distant cells in the dictionary order of their routes.
            ends.sort_by_cached_key(|&(_, cell)| self.route(from, cell));
        }
        ends[0].1
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::Search;

    #[test]
    fn routes_and_farthest_cells_are_those_of_a_search() {
        for seed in 0..40 {
            let (grid, tree) = Tree::carve(9, 11, &mut Random::new(seed)).unwrap();
            for from in grid.floor_cells() {
                let search = Search::all(&grid, from);
                assert_eq!(tree.farthest(from), search.farthest());
                for to in grid.floor_cells() {
                    assert_eq!(Some(tree.route(from, to)), search.route(&grid, to));
                }
            }
        }
    }
}
