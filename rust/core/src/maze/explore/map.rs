//! A maze with its shortest solution, and the one character that shows each cell.

use std::sync::Arc;

use super::solution::{Leg, legs};
use crate::grid::{Cell, Direction, Grid};
use crate::maze::layout::{Maze, Tile};
use crate::maze::pieces::{Material, Piece};
use crate::maze::{Start, Walk};
use crate::{Error, Result};

pub const HEALTH: u32 = 3;
pub const TRAP_DAMAGE: u32 = 2;
pub const HEALING: u32 = 2;

pub(super) const START: Start =
    Start { health: HEALTH as u64, max_health: HEALTH as u64, keys: [0; 4], treasures: 0 };
pub(super) const TRAP: Piece = Piece::Trap { damage: TRAP_DAMAGE };
pub(super) const POTION: Piece = Piece::Healing { recovery: HEALING };
pub(super) const MATERIALS: [Material; 3] = [Material::Copper, Material::Silver, Material::Gold];

pub(super) const WALL: char = '#';
pub(super) const FLOOR: char = '.';
pub(super) const PLAYER: char = '@';
pub(super) const GOAL: char = '*';
pub(super) const FADED: char = '?';
const SYMBOLS: [(char, Piece); 8] = [
    ('c', Piece::Key(Material::Copper)),
    ('s', Piece::Key(Material::Silver)),
    ('g', Piece::Key(Material::Gold)),
    ('C', Piece::Door(Material::Copper)),
    ('S', Piece::Door(Material::Silver)),
    ('G', Piece::Door(Material::Gold)),
    ('^', TRAP),
    ('+', POTION),
];

pub(super) fn symbol_of(piece: Piece) -> char {
    SYMBOLS.iter().find(|&&(_, known)| known == piece).map_or(FLOOR, |&(symbol, _)| symbol)
}

#[derive(Debug, Clone)]
pub struct Map {
    pub maze: Maze,
    /// A shortest solution.
    pub route: Vec<Direction>,
    /// Each key in order and then the goal, with the moves of the route that follow it.
    pub(super) targets: Vec<(Cell, u32)>,
}

impl Map {
    pub(super) fn new(maze: Maze) -> Result<Self> {
        let (mut route, mut targets) = (Vec::new(), Vec::new());
        legs(&maze, |leg| {
            route.extend(&leg.moves);
            targets.push((leg.target, route.len() as u32));
        })?;
        targets.iter_mut().for_each(|(_, moves)| *moves = route.len() as u32 - *moves);
        Ok(Self { maze, route, targets })
    }

    /// Reads what [`Map::rows`] wrote.
    pub fn from_rows(rows: &[String]) -> Result<Self> {
        let bare =
            |row: &String| row.chars().map(|c| if c == WALL { WALL } else { FLOOR }).collect();
        let grid = Grid::from_rows(&rows.iter().map(bare).collect::<Vec<String>>())?;
        let (mut entries, mut goals, mut pieces) = (Vec::new(), Vec::new(), Vec::new());
        for (row, text) in rows.iter().enumerate() {
            for (col, symbol) in text.chars().enumerate() {
                let cell = grid.cell(row, col);
                match symbol {
                    WALL | FLOOR => {}
                    PLAYER => entries.push(cell),
                    GOAL => goals.push(cell),
                    _ => match SYMBOLS.iter().find(|&&(known, _)| known == symbol) {
                        Some(&(_, piece)) => pieces.push((cell, piece)),
                        None => return Err(Error::Invalid(format!("no cell is {symbol:?}"))),
                    },
                }
            }
        }
        let (&[entry], &[goal]) = (&entries[..], &goals[..]) else {
            return Err(Error::Invalid(format!("a map has one {PLAYER} and one {GOAL}")));
        };
        Self::new(furnished(grid, entry, goal, &pieces))
    }

    /// The map before the first move.
    pub fn rows(&self) -> Vec<String> {
        let grid = &self.maze.grid;
        let symbol =
            |cell| if cell == self.maze.entry { PLAYER } else { self.symbol(cell, |_| false) };
        (0..grid.rows())
            .map(|row| (0..grid.cols()).map(|col| symbol(grid.cell(row, col))).collect())
            .collect()
    }

    /// What shows a cell that the player is not on.
    pub(super) fn symbol(&self, cell: Cell, is_used: impl Fn(usize) -> bool) -> char {
        match self.maze.tile(cell) {
            Tile::Wall => WALL,
            Tile::Piece(index) if !is_used(index) => symbol_of(self.maze.pieces()[index].1),
            _ if cell == self.maze.goal => GOAL,
            _ => FLOOR,
        }
    }

    /// The simulator's record of any moves.
    pub fn walk(&self, moves: Vec<Direction>) -> Result<Walk> {
        Walk::run(Arc::new(self.maze.clone()), START, moves)
    }

    /// Shows `each` the search that finds each leg of the route.
    pub fn search(&self, each: impl FnMut(Leg)) -> Result<()> {
        legs(&self.maze, each)
    }
}

pub(super) fn furnished(grid: Grid, entry: Cell, goal: Cell, pieces: &[(Cell, Piece)]) -> Maze {
    let mut maze = Maze::empty(grid, entry, goal, [1; 3]);
    pieces.iter().for_each(|&(cell, piece)| maze.put(cell, piece));
    maze
}
