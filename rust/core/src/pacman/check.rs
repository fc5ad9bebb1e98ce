//! Checks a board that was drawn for `pacman-build`.

use super::drawing::Drawing;
use super::{Board, Tile, best_route};
use crate::search::Search;

/// What a strict item asks beyond the four plain checks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Requirements {
    pub ghosts: usize,
    pub pellets: usize,
    /// The fewest moves that the shortest safe route may have.
    pub min_route: usize,
    /// The fewest walls inside the border.
    pub min_walls: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Check {
    Size,
    Border,
    Pieces,
    Route,
    Ghosts,
    Pellets,
    RouteLength,
    InnerWalls,
    ReachableDots,
}

impl Check {
    pub fn name(self) -> &'static str {
        match self {
            Self::Size => "size",
            Self::Border => "border",
            Self::Pieces => "pieces",
            Self::Route => "route",
            Self::Ghosts => "ghosts",
            Self::Pellets => "pellets",
            Self::RouteLength => "route length",
            Self::InnerWalls => "inner walls",
            Self::ReachableDots => "reachable dots",
        }
    }
}

/// A failed check, and why it failed.
pub type Failure = (Check, String);

/// Every check that `text` fails. A text that is blank or too large fails only by its size.
pub fn check_board(
    text: &str,
    rows: usize,
    cols: usize,
    strict: Option<Requirements>,
) -> Vec<Failure> {
    let drawing = match Drawing::read(text) {
        Ok(drawing) => drawing,
        Err(error) => return vec![(Check::Size, error.to_string())],
    };
    let board = Board::from_drawing(&drawing);
    let length = board.as_ref().map_err(Clone::clone).and_then(best_route).map(|it| it.moves.len());
    let mut results = vec![
        (Check::Size, wrong_size(&drawing, rows, cols)),
        (Check::Border, gap_in_border(&drawing)),
        (Check::Pieces, wrong_pieces(&drawing)),
        (Check::Route, length.as_ref().err().map(ToString::to_string)),
    ];
    if let Some(asked) = strict {
        let too_short = match length {
            Ok(moves) => too_few(moves, asked.min_route, "moves in the shortest safe route"),
            Err(_) => Some("there is no safe route to measure".into()),
        };
        let walls = inner_walls(&drawing);
        results.extend([
            (Check::Ghosts, wrong_count(&drawing, Tile::Ghost, asked.ghosts)),
            (Check::Pellets, wrong_count(&drawing, Tile::Pellet, asked.pellets)),
            (Check::RouteLength, too_short),
            (Check::InnerWalls, too_few(walls, asked.min_walls, "walls inside the border")),
            (Check::ReachableDots, board.ok().and_then(|board| unreachable_food(&board, &drawing))),
        ]);
    }
    results.into_iter().filter_map(|(check, fault)| Some((check, fault?))).collect()
}

fn wrong_size(drawing: &Drawing, rows: usize, cols: usize) -> Option<String> {
    let asked = format!("the board must have {rows} rows of {cols} characters");
    if drawing.rows.len() != rows {
        return Some(format!("{asked}, but the number of rows is {}", drawing.rows.len()));
    }
    let (row, length) = match drawing.ragged_row() {
        Some((row, length, usual)) if usual == cols => (row, length),
        _ => drawing.rows.iter().map(Vec::len).enumerate().find(|&(_, length)| length != cols)?,
    };
    Some(format!("{asked}, but row {} has {length}", row + 1))
}

fn on_border(drawing: &Drawing, row: usize, col: usize) -> bool {
    row == 0 || col == 0 || row + 1 == drawing.rows.len() || col + 1 == drawing.rows[row].len()
}

fn gap_in_border(drawing: &Drawing) -> Option<String> {
    let (row, col, symbol) = drawing.symbols().find(|&(row, col, symbol)| {
        symbol != Tile::Wall.symbol() && on_border(drawing, row, col)
    })?;
    Some(format!("{} is {symbol:?}, not a wall", place(row, col)))
}

fn inner_walls(drawing: &Drawing) -> usize {
    let walls = drawing.symbols().filter(|&(.., symbol)| symbol == Tile::Wall.symbol());
    walls.filter(|&(row, col, _)| !on_border(drawing, row, col)).count()
}

fn wrong_pieces(drawing: &Drawing) -> Option<String> {
    let miscounted = [Tile::PacMan, Tile::Cherry].map(|tile| not_just_one(drawing, tile));
    let missing = [Tile::Ghost, Tile::Pellet, Tile::Dot].map(|tile| {
        (count(drawing, tile) == 0).then(|| format!("there is no {:?}", tile.symbol()))
    });
    let unknown = drawing
        .symbols()
        .find(|&(.., symbol)| Tile::from_symbol(symbol).is_none())
        .map(|(row, col, symbol)| format!("{} is the unknown symbol {symbol:?}", place(row, col)));
    let faults: Vec<_> = miscounted.into_iter().chain(missing).chain([unknown]).flatten().collect();
    (!faults.is_empty()).then(|| faults.join("; "))
}

fn not_just_one(drawing: &Drawing, tile: Tile) -> Option<String> {
    let fault = wrong_count(drawing, tile, 1)?;
    Some(match drawing.symbols().filter(|&(.., symbol)| symbol == tile.symbol()).nth(1) {
        Some((row, col, _)) => format!("{fault} (the second is at {})", place(row, col)),
        None => fault,
    })
}

fn wrong_count(drawing: &Drawing, tile: Tile, asked: usize) -> Option<String> {
    let found = count(drawing, tile);
    (found != asked).then(|| format!("the number of {:?} is {found}, not {asked}", tile.symbol()))
}

fn too_few(found: usize, least: usize, what: &str) -> Option<String> {
    (found < least).then(|| format!("the number of {what} is {found}, not at least {least}"))
}

fn count(drawing: &Drawing, tile: Tile) -> usize {
    drawing.symbols().filter(|&(.., symbol)| symbol == tile.symbol()).count()
}

fn unreachable_food(board: &Board, drawing: &Drawing) -> Option<String> {
    let search = Search::all(&board.safe, board.start);
    let (row, col, symbol) = drawing.symbols().find(|&(row, col, _)| {
        let cell = board.safe.cell(row, col);
        board.tile(cell).is_food() && !search.reached(cell)
    })?;
    Some(format!("no safe route leads from P to the {symbol:?} at {}", place(row, col)))
}

fn place(row: usize, col: usize) -> String {
    format!("row {}, column {}", row + 1, col + 1)
}
