//! The items of `pacman-build` that give some cells and ask for a route of an exact length.
//!
//! The length is one that `lengthen` reaches from the given cells alone, so the reference board
//! can be worked out from the prompt.

use super::construct::Plan;
use super::design::draw_pieces;
use super::generate::scatter;
use super::{Board, Design, Requirements, Tile};
use crate::grid::{Cell, Grid};
use crate::interrupt::Interrupt;
use crate::random::Random;
use crate::search::Search;
use crate::{Error, Result};

/// A smaller board has too few routes to hide one, and a larger one too long a solution.
pub const SIDES: (usize, usize) = (7, 101);
const BOARDS_TRIED: usize = 100_000;
const GIVEN_WALLS: f64 = 0.25;
const CELLS_A_GIVEN_DOT: usize = 16;
const LEAST_GIVEN_DOTS: usize = 4;
/// Fewer rounds of blocking can often be done by one straight wall.
const LEAST_ROUNDS: usize = 3;
/// How much longer than the way round the given walls a route is at least, by the board's size.
const STRETCH: (usize, usize) = (8, 12);
/// So many walls that open floor must be planned: any room that is left open falls short.
const MOST_WALL_PERCENT: usize = 65;
const SPARE_WALL_PERCENT: usize = 5;
/// Stands in the text for a cell that the reply chooses.
const FREE: char = '?';

/// The cells that a board must keep. Those that are free are `Tile::Empty`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Given(pub(super) Board);

impl Given {
    pub fn parse(text: &str) -> Result<Self> {
        Board::parse(&text.replace(FREE, " ")).map(Self)
    }

    pub fn draw(&self) -> String {
        self.0.draw().replace(' ', FREE.encode_utf8(&mut [0; 4]))
    }
}

pub fn design(
    rows: usize,
    cols: usize,
    random: &mut Random,
    interrupt: &Interrupt,
) -> Result<Design> {
    let inner = (rows - 2) * (cols - 2);
    let [ghosts, pellets] = draw_pieces(inner, random);
    let stretch = ((rows + cols - 6) / 2).clamp(STRETCH.0, STRETCH.1);
    for _ in 0..BOARDS_TRIED {
        interrupt.check(32 * inner)?;
        let Some(given) = draw_given(rows, cols, random)? else { continue };
        let Some(least) = route_length(&given.0).map(|direct| direct + stretch) else { continue };
        let stages = lengthen(&given, least + random.between(0, stretch));
        let Some(last) =
            stages.last().filter(|last| last.length >= least && stages.len() > LEAST_ROUNDS)
        else {
            continue;
        };
        let Some(board) = Plan::on(&last.board).board(&given.0, ghosts, pellets) else { continue };

        let walls = inner - board.safe.floor_cells().len() - ghosts;
        let most = (100 * walls / inner).min(MOST_WALL_PERCENT);
        let wall_percent = random.between(most.saturating_sub(SPARE_WALL_PERCENT), most);
        let min_walls = (wall_percent * inner).div_ceil(100);
        let requirements =
            Requirements { ghosts, pellets, route: last.length, min_walls, given: Some(given) };
        return Ok(Design { rows, cols, requirements, wall_percent, board });
    }
    Err(Error::Generation(format!("found no exact item of {rows} rows and {cols} columns")))
}

/// Scattered walls and dots. None if Pac-Man is shut in, or the cherry too near him.
fn draw_given(rows: usize, cols: usize, random: &mut Random) -> Result<Option<Given>> {
    let mut grid = Grid::all_wall(rows, cols)?;
    for (row, col) in (1..rows - 1).flat_map(|row| (1..cols - 1).map(move |col| (row, col))) {
        grid.set_floor(grid.cell(row, col), !random.chance(GIVEN_WALLS));
    }
    let floor = grid.floor_cells();
    let Some(&start) = random.choose(&floor) else { return Ok(None) };
    let mut reached = Search::all(&grid, start).order().to_vec();
    if 4 * reached.len() < 3 * floor.len() || reached.len() < 2 * LEAST_GIVEN_DOTS + 2 {
        return Ok(None);
    }
    let cherry = reached[random.between(reached.len() / 3, reached.len() - 1)];
    let dots = ((rows - 2) * (cols - 2) / CELLS_A_GIVEN_DOT).max(LEAST_GIVEN_DOTS);
    let mut board = Board::on(grid, Tile::Empty, start, cherry);
    scatter(&mut board, [Tile::Empty, Tile::Dot], dots, &mut reached, random, |_| true);
    Ok(Some(Given(board)))
}

/// The given cells with the walls added so far, and every other cell open.
pub struct Stage {
    pub board: Board,
    pub length: usize,
    /// The walls that this stage added.
    pub walls: Vec<Cell>,
}

/// Blocks the shortest routes where they are narrowest, again and again, up to `longest` moves.
///
/// With the last stage's length as `longest`, the stages are the same again.
pub fn lengthen(given: &Given, longest: usize) -> Vec<Stage> {
    let stage = |board: Board, walls| {
        let length = route_length(&board).filter(|&length| length <= longest)?;
        Some(Stage { board, length, walls })
    };
    let next = |last: &Stage| {
        let mut layers = if last.length < longest { route_layers(&last.board) } else { Vec::new() };
        layers.retain(|layer| layer.iter().all(|&cell| last.board.tile(cell) == Tile::Empty));
        layers.sort_by_key(Vec::len);
        layers.into_iter().find_map(|layer| {
            let mut board = last.board.clone();
            layer.iter().for_each(|&cell| board.put(cell, Tile::Wall));
            stage(board, layer)
        })
    };
    std::iter::successors(stage(given.0.clone(), Vec::new()), next).collect()
}

/// The cells of all the shortest routes, by their distance from Pac-Man. The cherry is first.
pub fn route_layers(board: &Board) -> Vec<Vec<Cell>> {
    let grid = &board.safe;
    let distances = Search::until(grid, board.start, |cell| cell == board.cherry).into_distances();
    let nearer = |layer: &Vec<Cell>| {
        let distance = distances[layer[0].index()].checked_sub(1).filter(|&it| it > 0)?;
        let around = layer.iter().flat_map(|&cell| grid.floor_neighbours(cell));
        let mut cells: Vec<_> =
            around.map(|(_, cell)| cell).filter(|it| distances[it.index()] == distance).collect();
        cells.sort_unstable();
        cells.dedup();
        (!cells.is_empty()).then_some(cells)
    };
    std::iter::successors(Some(vec![board.cherry]), nearer).collect()
}

/// The shortest safe route's moves, if the cherry and all the food can be reached.
fn route_length(board: &Board) -> Option<usize> {
    let search = Search::all(&board.safe, board.start);
    let length = search.route(&board.safe, board.cherry)?.len();
    let reached = search.order().iter().filter(|&&cell| board.tile(cell).is_food());
    (reached.count() == board.food()).then_some(length)
}
