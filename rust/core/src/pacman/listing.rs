//! Cells and searches as the worked solutions list them, in no language.

use std::fmt::Write;

use super::Board;
use crate::grid::Cell;
use crate::search::Search;

/// A breadth-first search from Pac-Man, until it has met the cherry and all the food.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Survey {
    /// A line for each distance, with the cells at it.
    pub layers: String,
    /// The cherry's distance.
    pub length: u32,
}

impl Survey {
    pub(super) fn of(board: &Board) -> Self {
        let search = Search::all(&board.safe, board.start);
        let distances = search.distances();
        let distance = |cell: &Cell| distances[cell.index()];
        let length = distance(&board.cherry);
        let food = search.order().iter().filter(|&&cell| board.tile(cell).is_food());
        let last = food.map(distance).fold(length, u32::max);
        let cells = &search.order()[1..search.order().partition_point(|it| distance(it) <= last)];
        Self { layers: by_distance(cells, distance, |layer| names(board, layer)), length }
    }
}

/// `(row,column)` for each cell, counted from 1.
pub fn names(board: &Board, cells: &[Cell]) -> String {
    let mut text = String::with_capacity(8 * cells.len());
    for &cell in cells {
        let (row, col) = board.position(cell);
        let _infallible = write!(text, "({row},{col}) ");
    }
    text.pop();
    text
}

/// A line for each run of `cells` at one distance, which starts with that distance.
pub fn by_distance(
    cells: &[Cell],
    distance: impl Fn(&Cell) -> u32,
    list: impl Fn(&[Cell]) -> String,
) -> String {
    let layers = cells.chunk_by(|one, other| distance(one) == distance(other));
    let lines = layers.map(|layer| format!("{}: {}", distance(&layer[0]), list(layer)));
    lines.collect::<Vec<_>>().join("\n")
}
