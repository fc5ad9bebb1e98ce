//! The rules `warps`: a move takes one step on a map whose edges wrap round, and then jumps.

use super::causes::{Cause, Claim};
use super::{Track, cells_of};
use crate::grid::{Cell, Direction, Grid};
use crate::{Error, Result};

/// The cell that each cell names. No two name the same one.
#[derive(Debug, Clone)]
pub struct Warps(Vec<Cell>);

impl Warps {
    /// Each of `cells` names the one at its place in `named`.
    pub(super) fn new(grid: &Grid, cells: &[Cell], named: &[Cell]) -> Self {
        let mut table = grid.table(cells[0]);
        for (cell, &target) in cells.iter().zip(named) {
            table[cell.index()] = target;
        }
        Self(table)
    }

    /// From the names that the cells show, in reading order.
    pub(super) fn read(grid: &Grid, names: &[String]) -> Result<Self> {
        let named = names.iter().map(|name| grid.floor_named(name, "a warp"));
        let (cells, named) = (cells_of(grid), named.collect::<Result<Vec<_>>>()?);
        let mut sorted = named.clone();
        sorted.sort_unstable_by_key(|cell| cell.index());
        if sorted != cells {
            return Err(Error::Invalid("the warps do not name every cell once".into()));
        }
        Ok(Self::new(grid, &cells, &named))
    }

    #[inline(always)]
    pub fn shown_in(&self, cell: Cell) -> Cell {
        self.0[cell.index()]
    }

    #[inline(always)]
    pub(super) fn go(&self, grid: &Grid, cell: Cell, direction: Direction) -> Cell {
        self.shown_in(wrapped_step(grid, cell, direction))
    }

    fn reversed(&self, grid: &Grid) -> Self {
        let cells = cells_of(grid);
        let named: Vec<_> = cells.iter().map(|&cell| self.shown_in(cell)).collect();
        Self::new(grid, &named, &cells)
    }

    /// What would give every one of `claims`, of which the one at `first_wrong` is wrong.
    pub(super) fn causes(&self, track: &Track, claims: &[Claim], first_wrong: usize) -> Vec<Cause> {
        let (grid, start, back) = (track.grid(), track.maze.entry, self.reversed(track.grid()));
        let go = |cell, way| self.go(grid, cell, way);
        let step = |cell, way| wrapped_step(grid, cell, way);
        let leg_fits = |leg: usize, cell: &mut Cell, go: &dyn Fn(Cell, Direction) -> Cell| {
            *cell = track.moves[track.leg(leg)].iter().fold(*cell, |cell, &way| go(cell, way));
            claims[leg].cell.is_none_or(|said| said == grid.position(*cell))
        };
        let fits = |first: usize, mut cell: Cell, go: &dyn Fn(Cell, Direction) -> Cell| {
            (first..claims.len()).all(|leg| leg_fits(leg, &mut cell, go))
        };
        let walled = |cell, way| {
            if grid.is_floor(grid.step(cell, way)) { go(cell, way) } else { cell }
        };
        let restarts = (0..claims.len()).all(|leg| leg_fits(leg, &mut start.clone(), &go));
        let rules = [
            ("jumps-ignored", fits(0, start, &step)),
            ("jumps-first", fits(0, start, &|cell, way| step(self.shown_in(cell), way))),
            ("edges-block", fits(0, start, &walled)),
            ("row-column-swapped", fits(0, start, &|cell, way| go(cell, way.transposed()))),
            ("legs-restart", restarts),
        ];
        let fitting = rules.into_iter().filter(|&(_, fits)| fits);
        let mut found: Vec<_> = fitting.map(|(kind, _)| Cause { kind, at: None }).collect();

        let on_map = |&(row, col): &(usize, usize)| row < grid.rows() && col < grid.cols();
        let said = claims[first_wrong].cell.filter(on_map).map(|(row, col)| grid.cell(row, col));
        let Some(said) = said.filter(|&said| fits(first_wrong + 1, said, &go)) else {
            return found;
        };
        // Every move can be undone, so one walk back from the claim tests every slip.
        let undo = |cell, way: Direction| step(back.shown_in(cell), way.opposite());
        let leg = track.leg(first_wrong);
        let mut truth = track.moves[..leg.start].iter().fold(start, |cell, &way| go(cell, way));
        let mut needed = track.moves[leg.clone()].iter().rfold(said, |cell, &way| undo(cell, way));
        for index in leg {
            let way = track.moves[index];
            needed = go(needed, way);
            let slips = [
                ("move-skipped", truth == needed),
                ("move-doubled", go(go(truth, way), way) == needed),
                ("move-turned", Direction::ALL.into_iter().any(|it| go(truth, it) == needed)),
                ("jump-missed", step(truth, way) == needed),
            ];
            let fitting = slips.into_iter().filter(|&(_, fits)| fits);
            found.extend(fitting.map(|(kind, _)| Cause { kind, at: Some(index + 1) }));
            truth = go(truth, way);
        }
        found
    }
}

/// The next cell on a map that is all floor. Past an edge lies the opposite one.
#[inline(always)]
pub(super) fn wrapped_step(grid: &Grid, cell: Cell, direction: Direction) -> Cell {
    let ahead = grid.step(cell, direction);
    if grid.is_floor(ahead) {
        return ahead;
    }
    let (row, col) = grid.position(cell);
    match direction {
        Direction::Up => grid.cell(grid.rows() - 1, col),
        Direction::Down => grid.cell(0, col),
        Direction::Left => grid.cell(row, grid.cols() - 1),
        Direction::Right => grid.cell(row, 0),
    }
}
