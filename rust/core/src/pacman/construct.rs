//! Builds a board for `pacman-build` from what its prompt asks, and lists the steps.

use super::exact::{Stage, lengthen, route_layers};
use super::listing::{Survey, names};
use super::{Board, Given, Requirements, Tile};
use crate::grid::{Cell, Grid};
use crate::search::{Search, cells_along};
use crate::{Error, Result};

/// Cells are listed as `listing::names` writes them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Construction {
    /// The searches that bring the route to an exact length. Without any, the route is a snake.
    pub rounds: Vec<Round>,
    /// Whether a snake runs along the rows, and not the columns.
    pub along_rows: bool,
    /// From Pac-Man to the cherry.
    pub route: String,
    /// From each given dot that is off the route, back to a cell that is already open.
    pub branches: Vec<String>,
    pub pellets: String,
    pub ghosts: String,
    pub board: String,
    /// The search that checks the finished board.
    pub survey: Survey,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Round {
    /// The walls added before this search, on the shortest routes of the one before.
    pub walls: String,
    pub survey: Survey,
    /// The cells of all the shortest routes, a line for each distance, from the cherry back.
    pub shortest: String,
}

/// A board that meets `asked`, or the four plain checks.
pub fn construct(rows: usize, cols: usize, asked: Option<&Requirements>) -> Result<Construction> {
    let plain = Requirements { ghosts: 1, pellets: 1, route: 0, min_walls: 0, given: None };
    let &Requirements { ghosts, pellets, route, ref given, .. } = asked.unwrap_or(&plain);
    let unmet = || Error::Invalid("the requirements are not those of an item".into());
    let (mut stages, mut along_rows) = (Vec::new(), false);
    let (given, plan) = match given {
        Some(given) => {
            stages = lengthen(given, route);
            let last = stages.last().filter(|last| last.length == route).ok_or_else(unmet)?;
            (given.clone(), Plan::on(&last.board))
        }
        None => {
            let room = empty_room(rows, cols)?;
            let [across, down] = [true, false].map(|along_rows| snake(&room, along_rows));
            along_rows = across.len() >= down.len();
            // Between Pac-Man and the cherry lie the pellets and at least one dot.
            let moves = route.max(pellets + 2);
            let route = if along_rows { across } else { down };
            let route = route.get(..=moves).ok_or_else(unmet)?.to_vec();
            let given = Given(Board::on(room, Tile::Empty, route[0], route[moves]));
            (given, Plan { route, branches: Vec::new() })
        }
    };
    let board = plan.board(&given.0, ghosts, pellets).ok_or_else(unmet)?;
    let cells_with = |tile| {
        let mut cells = given.0.safe.floor_cells();
        cells.retain(|&cell| board.tile(cell) == tile);
        names(&board, &cells)
    };
    Ok(Construction {
        rounds: stages.iter().map(round).collect(),
        along_rows,
        route: names(&board, &plan.route),
        branches: plan.branches.iter().map(|cells| names(&board, cells)).collect(),
        pellets: cells_with(Tile::Pellet),
        ghosts: cells_with(Tile::Ghost),
        board: board.draw(),
        survey: Survey::of(&board),
    })
}

fn round(Stage { board, length, walls }: &Stage) -> Round {
    let layers = route_layers(board).into_iter().zip((1..=*length).rev());
    let lines = layers.map(|(cells, distance)| format!("{distance}: {}", names(board, &cells)));
    let shortest = lines.collect::<Vec<_>>().join("\n");
    Round { walls: names(board, walls), survey: Survey::of(board), shortest }
}

fn empty_room(rows: usize, cols: usize) -> Result<Grid> {
    let mut room = Grid::all_wall(rows, cols)?;
    for (row, col) in (1..rows - 1).flat_map(|row| (1..cols - 1).map(move |col| (row, col))) {
        room.set_floor(room.cell(row, col), true);
    }
    Ok(room)
}

/// Along every second line from the top left corner, turning at each end.
fn snake(room: &Grid, along_rows: bool) -> Vec<Cell> {
    let sides = (room.rows().saturating_sub(2), room.cols().saturating_sub(2));
    let (lines, length) = if along_rows { sides } else { (sides.1, sides.0) };
    let mut cells = Vec::new();
    for line in 0..lines {
        let first = if line % 2 == 0 { 0 } else { length.saturating_sub(1) };
        for step in first..length {
            let place = if line % 4 < 2 { step } else { length - 1 - step };
            let (row, col) = if along_rows { (line, place) } else { (place, line) };
            cells.push(room.cell(row + 1, col + 1));
        }
    }
    cells
}

/// The cells that stay open. Walling all others can make no route shorter.
pub struct Plan {
    route: Vec<Cell>,
    branches: Vec<Vec<Cell>>,
}

impl Plan {
    /// A shortest route of `open`, and a shortest way to each of its dots.
    pub fn on(open: &Board) -> Self {
        let grid = &open.safe;
        let search = Search::all(grid, open.start);
        let moves = search.route(grid, open.cherry).unwrap_or_default();
        let route = cells_along(grid, open.start, &moves);
        let mut is_kept = grid.table(false);
        route.iter().for_each(|cell| is_kept[cell.index()] = true);
        let mut branches = Vec::new();
        for &dot in search.order().iter().filter(|&&cell| open.tile(cell).is_food()) {
            let back = |cell: &Cell| {
                let way = search.entered_by(*cell).filter(|_| !is_kept[cell.index()])?;
                Some(grid.step(*cell, way.opposite()))
            };
            let branch: Vec<_> = std::iter::successors(Some(dot), back).collect();
            branch.iter().for_each(|cell| is_kept[cell.index()] = true);
            branches.extend((branch.len() > 1).then_some(branch));
        }
        Self { route, branches }
    }

    /// The given cells with the plan's cells open. None if there is no room for the pieces.
    pub fn board(&self, given: &Board, ghosts: usize, pellets: usize) -> Option<Board> {
        let mut is_open = given.safe.table(false);
        let open = self.route.iter().chain(self.branches.iter().flatten());
        open.for_each(|cell| is_open[cell.index()] = true);
        given.filled(&is_open, ghosts, pellets)
    }
}

impl Board {
    /// Fills the empty cells in reading order: the open ones with food, and the rest with walls.
    pub(super) fn filled(
        &self,
        is_open: &[bool],
        mut ghosts: usize,
        mut pellets: usize,
    ) -> Option<Self> {
        let mut board = self.clone();
        for cell in self.safe.floor_cells().into_iter().filter(|&it| self.tile(it) == Tile::Empty) {
            let (left, piece, otherwise) = if is_open[cell.index()] {
                (&mut pellets, Tile::Pellet, Tile::Dot)
            } else {
                (&mut ghosts, Tile::Ghost, Tile::Wall)
            };
            board.put(cell, if *left > 0 { piece } else { otherwise });
            *left = left.saturating_sub(1);
        }
        (ghosts + pellets == 0).then_some(board)
    }
}
