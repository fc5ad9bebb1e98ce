//! Which cells are still shown, where a cell fades for good once a turn ends with it out of view.

use crate::grid::{Direction, Grid};

/// It covers a margin of one view round the map, since the cells out there fade too.
pub(super) struct Fading {
    view: usize,
    width: usize,
    /// For each cell, the last look that showed it, counted from 1. It is 0 if none has.
    last_shown: Vec<u32>,
    looks: u32,
    /// The index of the latest view's top left cell.
    corner: usize,
}

impl Fading {
    pub fn new(grid: &Grid, view: usize) -> Self {
        let width = grid.cols() + 2 * view;
        let last_shown = vec![0; width * (grid.rows() + 2 * view)];
        Self { view, width, last_shown, looks: 0, corner: 0 }
    }

    /// Shows each cell round a row and column that is new, or that the look before showed.
    pub fn look(&mut self, (row, col): (usize, usize)) {
        let (side, before) = (2 * self.view + 1, self.looks);
        (self.looks, self.corner) = (before + 1, row * self.width + col);
        for line in self.last_shown[self.corner..].chunks_mut(self.width).take(side) {
            for last in line[..side].iter_mut().filter(|last| **last == 0 || **last == before) {
                *last = before + 1;
            }
        }
    }

    /// Whether the latest view shows the cell this far from its top left corner.
    pub fn shows(&self, down: usize, right: usize) -> bool {
        self.last_shown[self.corner + down * self.width + right] == self.looks
    }

    /// Whether the cell beside a row and column was shown once, but not in the latest view.
    pub fn has_faded(&self, (row, col): (usize, usize), way: Direction) -> bool {
        let here = (row + self.view) * self.width + col + self.view;
        let beside = match way {
            Direction::Up => here - self.width,
            Direction::Down => here + self.width,
            Direction::Left => here - 1,
            Direction::Right => here + 1,
        };
        ![0, self.looks].contains(&self.last_shown[beside])
    }
}
