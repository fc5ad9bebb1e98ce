//! A maze: walls, an entry, a goal, and pieces that never share a cell.

use super::pieces::Piece;
use crate::grid::{Cell, Grid};
use crate::{Error, Result};

pub const MAX_PIECES: usize = 200_000;

const WALL: u32 = 0;
const EMPTY: u32 = 1;
const FIRST_PIECE: u32 = 2;

/// What a move runs into.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Tile {
    Wall,
    Empty,
    /// The piece at this place in [`Maze::pieces`].
    Piece(usize),
}

#[derive(Debug, Clone)]
pub struct Maze {
    pub grid: Grid,
    pub entry: Cell,
    pub goal: Cell,
    /// The time that a move takes at normal, fast and slow speed.
    pub move_time: [u32; 3],
    pieces: Vec<(Cell, Piece)>,
    tiles: Vec<u32>,
}

impl Maze {
    pub(super) fn empty(grid: Grid, entry: Cell, goal: Cell, move_time: [u32; 3]) -> Self {
        let tiles = grid.table_of(WALL, EMPTY);
        Self { grid, entry, goal, move_time, pieces: Vec::with_capacity(48), tiles }
    }

    /// A user's own maze, with cells given by name.
    pub fn build(
        grid: Grid,
        [entry, goal]: [&str; 2],
        pieces: &[(String, Piece)],
        move_time: [u32; 3],
    ) -> Result<Self> {
        if pieces.len() > MAX_PIECES {
            return Err(Error::Invalid(format!("a maze holds at most {MAX_PIECES} objects")));
        }
        let entry = grid.floor_named(entry, "the entry")?;
        let goal = grid.floor_named(goal, "the goal")?;
        if entry == goal {
            let name = grid.name(goal);
            return Err(Error::Invalid(format!("the entry and the goal are both at {name}")));
        }
        let mut maze = Self::empty(grid, entry, goal, move_time);
        for (name, piece) in pieces {
            let kind: &str = piece.into();
            let cell = maze.grid.floor_named(name, &format!("the {kind}"))?;
            if !maze.is_free(cell) {
                return Err(Error::Invalid(format!(
                    "the {kind} at {name} shares its cell with the entry, the goal or an object"
                )));
            }
            maze.put(cell, *piece);
        }
        Ok(maze)
    }

    pub fn pieces(&self) -> &[(Cell, Piece)] {
        &self.pieces
    }

    pub(super) fn tile(&self, cell: Cell) -> Tile {
        match self.tiles[cell.index()] {
            WALL => Tile::Wall,
            EMPTY => Tile::Empty,
            code => Tile::Piece((code - FIRST_PIECE) as usize),
        }
    }

    pub(super) fn is_free(&self, cell: Cell) -> bool {
        self.tile(cell) == Tile::Empty && cell != self.entry && cell != self.goal
    }

    /// Adds a piece on a free cell.
    pub(super) fn put(&mut self, cell: Cell, piece: Piece) {
        self.tiles[cell.index()] = FIRST_PIECE + self.pieces.len() as u32;
        self.pieces.push((cell, piece));
    }

    /// Changes a piece, and moves it to a cell that is free or already its own.
    pub(super) fn replace(&mut self, index: usize, cell: Cell, piece: Piece) {
        self.tiles[self.pieces[index].0.index()] = EMPTY;
        self.tiles[cell.index()] = FIRST_PIECE + index as u32;
        self.pieces[index] = (cell, piece);
    }

    /// The place in [`Maze::pieces`], and the cell, of the first piece that is `wanted`.
    pub(super) fn first(&self, wanted: impl Fn(Piece) -> bool) -> Option<(usize, Cell)> {
        let index = self.pieces.iter().position(|&(_, piece)| wanted(piece))?;
        Some((index, self.pieces[index].0))
    }
}
