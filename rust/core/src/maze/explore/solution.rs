//! The shortest solution with the whole map known: to the key in reach, and so on to the goal.

use super::map::START;
use crate::grid::{Cell, Direction};
use crate::maze::layout::{Maze, Tile};
use crate::maze::pieces::Piece;
use crate::maze::walk::Explorer;
use crate::search::Search;
use crate::{Error, Result};

/// The way to one key or to the goal, and the search that found it.
pub struct Leg {
    pub search: Search,
    pub target: Cell,
    pub moves: Vec<Direction>,
}

impl Leg {
    /// The cells searched, by their distance from the start. The last cell is the target.
    pub fn layers(&self) -> impl Iterator<Item = &[Cell]> {
        let distances = self.search.distances();
        self.search.order().chunk_by(move |a, b| distances[a.index()] == distances[b.index()])
    }
}

/// The piece on a cell, unless it is used up.
pub(super) fn piece_at(maze: &Maze, explorer: &Explorer, cell: Cell) -> Option<Piece> {
    match maze.tile(cell) {
        Tile::Piece(index) if !explorer.has_used(index) => Some(maze.pieces()[index].1),
        _ => None,
    }
}

/// Whether a move onto a cell is neither blocked nor hurt.
pub(super) fn is_safe(maze: &Maze, explorer: &Explorer, cell: Cell) -> bool {
    match piece_at(maze, explorer, cell) {
        Some(Piece::Trap { .. }) => false,
        Some(Piece::Door(lock)) => explorer.state.holds(lock),
        _ => maze.grid.is_floor(cell),
    }
}

pub(super) fn legs(maze: &Maze, mut each: impl FnMut(Leg)) -> Result<()> {
    let unsolved = || Error::Invalid("the map has no solution".into());
    let mut explorer = Explorer::new(maze, &START);
    let mut safe = maze.grid.clone();
    while !explorer.state.reached_goal {
        for &(cell, _) in maze.pieces() {
            safe.set_floor(cell, is_safe(maze, &explorer, cell));
        }
        // One key opens one door: the first in reach, and none of its material behind that.
        let is_door = |cell| matches!(piece_at(maze, &explorer, cell), Some(Piece::Door(_)));
        if maze.pieces().iter().filter(|&&(cell, _)| is_door(cell) && safe.is_floor(cell)).count()
            > 1
        {
            let first = Search::until(&safe, explorer.state.cell, is_door).order().last().copied();
            for &(cell, _) in maze.pieces() {
                if is_door(cell) && Some(cell) != first {
                    safe.set_floor(cell, false);
                }
            }
        }
        let is_target = |cell| {
            cell == maze.goal || matches!(piece_at(maze, &explorer, cell), Some(Piece::Key(_)))
        };
        let search = Search::until(&safe, explorer.state.cell, is_target);
        let target = search.order().last().copied().filter(|&cell| is_target(cell));
        let target = target.ok_or_else(unsolved)?;
        let moves = search.route(&safe, target).ok_or_else(unsolved)?;
        if moves.iter().any(|&direction| explorer.go(maze, direction).blocked.is_some()) {
            return Err(unsolved());
        }
        each(Leg { search, target, moves });
    }
    Ok(())
}
