//! A board with one Pac-Man and one cherry.

use super::drawing::Drawing;
use crate::grid::{Cell, Grid};
use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Tile {
    Wall = b'#',
    PacMan = b'P',
    Cherry = b'C',
    Ghost = b'G',
    Dot = b'.',
    Pellet = b'O',
    Empty = b' ',
    /// What lies past the last row or column of a board that has no wall there.
    Edge = 0,
}

impl Tile {
    const DRAWN: [Self; 7] =
        [Self::Wall, Self::PacMan, Self::Cherry, Self::Ghost, Self::Dot, Self::Pellet, Self::Empty];

    pub fn from_symbol(symbol: char) -> Option<Self> {
        Self::DRAWN.into_iter().find(|tile| tile.symbol() == symbol)
    }

    pub fn symbol(self) -> char {
        char::from(self as u8)
    }

    pub fn is_safe(self) -> bool {
        !matches!(self, Self::Wall | Self::Ghost | Self::Edge)
    }

    /// A pellet counts as a dot.
    pub fn is_food(self) -> bool {
        matches!(self, Self::Dot | Self::Pellet)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Board {
    /// Its floor is the cells that Pac-Man may enter, so a search on it avoids ghosts.
    pub(super) safe: Grid,
    tiles: Vec<Tile>,
    pub(super) start: Cell,
    pub(super) cherry: Cell,
}

impl Board {
    /// A carved maze with `floor` on every cell but the two given.
    pub(super) fn on(maze: Grid, floor: Tile, start: Cell, cherry: Cell) -> Self {
        let tiles = maze.table_of(Tile::Wall, floor);
        let mut board = Self { safe: maze, tiles, start, cherry };
        board.put(start, Tile::PacMan);
        board.put(cherry, Tile::Cherry);
        board
    }

    /// Reads a user's board. An error gives the line and column of the first fault.
    pub fn parse(text: &str) -> Result<Self> {
        let drawing = Drawing::read(text)?;
        let fault =
            |row, col, what| Err(Error::Invalid(format!("{}: {what}", drawing.place(row, col))));
        let mut unknown = drawing.symbols().filter(|&(.., it)| Tile::from_symbol(it).is_none());
        if let Some((row, col, symbol)) = unknown.next() {
            let what = format!("unknown symbol {symbol:?}; a board has only # P C G . O and space");
            return fault(row, col, what);
        }
        if let Some((row, length, usual)) = drawing.ragged_row() {
            let what =
                format!("ragged board: this row has {length} cells, and others have {usual}");
            return fault(row, length.min(usual), what);
        }
        for wanted in [Tile::PacMan, Tile::Cherry].map(Tile::symbol) {
            let mut found = drawing.symbols().filter(|&(.., symbol)| symbol == wanted);
            if let (Some(first), Some((row, col, _))) = (found.next(), found.next()) {
                let first = drawing.place(first.0, first.1);
                return fault(row, col, format!("a second {wanted}; the first is at {first}"));
            }
        }
        Self::from_drawing(&drawing)
    }

    /// Takes unknown symbols for walls. Fails without exactly one P and one C.
    pub(super) fn from_drawing(drawing: &Drawing) -> Result<Self> {
        let safe = Grid::all_wall(drawing.rows.len(), drawing.width)?;
        let only = |tile: Tile| {
            let mut found = drawing.symbols().filter(|&(.., symbol)| symbol == tile.symbol());
            match (found.next(), found.next()) {
                (Some((row, col, _)), None) => Ok(safe.cell(row, col)),
                (None, _) => Err(Error::Invalid(format!("the board has no {}", tile.symbol()))),
                _ => Err(Error::Invalid(format!("the board has more than one {}", tile.symbol()))),
            }
        };
        let (start, cherry) = (only(Tile::PacMan)?, only(Tile::Cherry)?);
        let mut board = Self { tiles: safe.table(Tile::Edge), safe, start, cherry };
        for (row, col, symbol) in drawing.symbols() {
            board.put(board.safe.cell(row, col), Tile::from_symbol(symbol).unwrap_or(Tile::Wall));
        }
        Ok(board)
    }

    pub fn tile(&self, cell: Cell) -> Tile {
        self.tiles[cell.index()]
    }

    pub(super) fn put(&mut self, cell: Cell, tile: Tile) {
        self.tiles[cell.index()] = tile;
        self.safe.set_floor(cell, tile.is_safe());
    }

    /// The row and column of a cell on the board, counted from 1.
    pub fn position(&self, cell: Cell) -> (usize, usize) {
        let (row, col) = self.safe.position(cell);
        (row + 1, col + 1)
    }

    /// The number of dots and pellets.
    pub fn food(&self) -> usize {
        // A narrow sum lets the compiler take many tiles at once.
        let in_chunk = |tiles: &[Tile]| tiles.iter().map(|it| u8::from(it.is_food())).sum::<u8>();
        self.tiles.chunks(128).map(|tiles| usize::from(in_chunk(tiles))).sum()
    }

    /// The rows, joined by newlines.
    pub fn draw(&self) -> String {
        self.safe.lines(self.tiles.iter().map(|&tile| tile as u8).collect())
    }
}
