//! Checks a board that was drawn for `pacman-build`.

use super::drawing::{Drawing, Unreadable};
use super::{Board, Given, MAX_SIDE, Tile, best_route};
use crate::search::Search;

/// What a strict item asks beyond the four plain checks.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Requirements {
    pub ghosts: usize,
    pub pellets: usize,
    /// The moves of the shortest safe route: exactly, where cells are given, and else at least.
    pub route: usize,
    /// The fewest walls inside the border.
    pub min_walls: usize,
    pub given: Option<Given>,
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
    GivenCells,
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
            Self::GivenCells => "given cells",
        }
    }
}

/// One reason why a check failed, in no language.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    /// The key of its sentence in the catalogues.
    pub reason: &'static str,
    /// The sentence's placeholders.
    pub values: Vec<(&'static str, String)>,
}

impl Fault {
    fn new(reason: &'static str) -> Self {
        Self { reason, values: Vec::new() }
    }

    fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.values.push((name, value.to_string()));
        self
    }

    fn counts(self, found: usize, asked: usize) -> Self {
        self.with("found", found).with("asked", asked)
    }

    fn symbol(self, symbol: char) -> Self {
        self.with("symbol", format!("{symbol:?}"))
    }

    fn at(self, (row, col, symbol): (usize, usize, char)) -> Self {
        self.with("row", row + 1).with("col", col + 1).symbol(symbol)
    }
}

/// Every check that `text` fails, and why. A text that is blank or too large fails only by size.
pub fn check_board(
    text: &str,
    rows: usize,
    cols: usize,
    strict: Option<&Requirements>,
) -> Vec<(Check, Fault)> {
    let drawing = match Drawing::read(text) {
        Ok(drawing) => drawing,
        Err(why) => return vec![(Check::Size, unreadable(&why))],
    };
    let board = Board::from_drawing(&drawing).ok();
    let length = board.as_ref().and_then(|it| best_route(it).ok()).map(|it| it.moves.len());
    let mut results = vec![
        (Check::Size, wrong_size(&drawing, rows, cols)),
        (Check::Border, gap_in_border(&drawing)),
    ];
    results.extend(wrong_pieces(&drawing).map(|fault| (Check::Pieces, fault)));
    results.push((Check::Route, length.is_none().then(|| no_route(&drawing))));
    if let Some(asked) = strict {
        results.extend([
            (Check::Ghosts, wrong_count(&drawing, Tile::Ghost, asked.ghosts)),
            (Check::Pellets, wrong_count(&drawing, Tile::Pellet, asked.pellets)),
            (Check::RouteLength, wrong_length(length, asked)),
            (Check::InnerWalls, too_few_walls(&drawing, asked.min_walls)),
            (Check::ReachableDots, board.and_then(|board| unreachable_food(&board, &drawing))),
            (Check::GivenCells, asked.given.as_ref().and_then(|it| changed_cell(&drawing, it))),
        ]);
    }
    results.into_iter().filter_map(|(check, fault)| Some((check, fault?))).collect()
}

fn unreadable(why: &Unreadable) -> Fault {
    match *why {
        Unreadable::Blank => Fault::new("blank"),
        Unreadable::Rows(found) => Fault::new("tooTall").counts(found, MAX_SIDE),
        Unreadable::Columns(found) => Fault::new("tooWide").counts(found, MAX_SIDE),
    }
}

fn wrong_size(drawing: &Drawing, rows: usize, cols: usize) -> Option<Fault> {
    let fault = |reason| Fault::new(reason).with("rows", rows).with("cols", cols);
    if drawing.rows.len() != rows {
        return Some(fault("height").with("found", drawing.rows.len()));
    }
    let (row, length) = match drawing.ragged_row() {
        Some((row, length, usual)) if usual == cols => (row, length),
        _ => drawing.rows.iter().map(Vec::len).enumerate().find(|&(_, length)| length != cols)?,
    };
    Some(fault("width").with("row", row + 1).with("found", length))
}

fn on_border(drawing: &Drawing, row: usize, col: usize) -> bool {
    row == 0 || col == 0 || row + 1 == drawing.rows.len() || col + 1 == drawing.rows[row].len()
}

fn gap_in_border(drawing: &Drawing) -> Option<Fault> {
    let gap = drawing.symbols().find(|&(row, col, symbol)| {
        symbol != Tile::Wall.symbol() && on_border(drawing, row, col)
    })?;
    Some(Fault::new("gap").at(gap))
}

fn too_few_walls(drawing: &Drawing, least: usize) -> Option<Fault> {
    let walls = drawing.symbols().filter(|&(.., symbol)| symbol == Tile::Wall.symbol());
    let found = walls.filter(|&(row, col, _)| !on_border(drawing, row, col)).count();
    (found < least).then(|| Fault::new("fewWalls").counts(found, least))
}

fn wrong_pieces(drawing: &Drawing) -> impl Iterator<Item = Option<Fault>> {
    let miscounted = [Tile::PacMan, Tile::Cherry].map(|tile| not_just_one(drawing, tile));
    let missing = [Tile::Ghost, Tile::Pellet, Tile::Dot].map(|tile| {
        (count(drawing, tile) == 0).then(|| Fault::new("missing").symbol(tile.symbol()))
    });
    let unknown = drawing.symbols().find(|&(.., symbol)| Tile::from_symbol(symbol).is_none());
    miscounted.into_iter().chain(missing).chain([unknown.map(|it| Fault::new("unknown").at(it))])
}

fn not_just_one(drawing: &Drawing, tile: Tile) -> Option<Fault> {
    match drawing.symbols().filter(|&(.., symbol)| symbol == tile.symbol()).nth(1) {
        Some(second) => Some(Fault::new("second").counts(count(drawing, tile), 1).at(second)),
        None => wrong_count(drawing, tile, 1),
    }
}

fn no_route(drawing: &Drawing) -> Fault {
    let unclear = [Tile::PacMan, Tile::Cherry].into_iter().find_map(|tile| {
        let reason = match count(drawing, tile) {
            0 => "noEnd",
            1 => return None,
            _ => "twoEnds",
        };
        Some(Fault::new(reason).with("symbol", tile.symbol()))
    });
    unclear.unwrap_or(Fault::new("noRoute"))
}

fn wrong_length(length: Option<usize>, asked: &Requirements) -> Option<Fault> {
    let Some(found) = length else { return Some(Fault::new("noLength")) };
    let (is_wrong, reason) = match asked.given {
        Some(_) => (found != asked.route, "otherLength"),
        None => (found < asked.route, "short"),
    };
    is_wrong.then(|| Fault::new(reason).counts(found, asked.route))
}

fn wrong_count(drawing: &Drawing, tile: Tile, asked: usize) -> Option<Fault> {
    let found = count(drawing, tile);
    (found != asked).then(|| Fault::new("count").symbol(tile.symbol()).counts(found, asked))
}

fn count(drawing: &Drawing, tile: Tile) -> usize {
    drawing.symbols().filter(|&(.., symbol)| symbol == tile.symbol()).count()
}

fn unreachable_food(board: &Board, drawing: &Drawing) -> Option<Fault> {
    let search = Search::all(&board.safe, board.start);
    let food = drawing.symbols().find(|&(row, col, _)| {
        let cell = board.safe.cell(row, col);
        board.tile(cell).is_food() && !search.reached(cell)
    })?;
    Some(Fault::new("unreachable").at(food))
}

/// Cells that the drawing lacks are the size check's concern.
fn changed_cell(drawing: &Drawing, Given(given): &Given) -> Option<Fault> {
    let grid = &given.safe;
    let mut shared =
        drawing.symbols().filter(|&(row, col, _)| row < grid.rows() && col < grid.cols());
    shared.find_map(|(row, col, symbol)| {
        let asked = given.tile(grid.cell(row, col));
        (asked != Tile::Empty && asked.symbol() != symbol).then(|| {
            let fault = Fault::new("changed").at((row, col, symbol));
            fault.with("asked", format!("{:?}", asked.symbol()))
        })
    })
}
