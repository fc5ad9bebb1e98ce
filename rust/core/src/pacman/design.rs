//! Makes the items of `pacman-build`: a board first, and then requirements that it meets.

use super::generate::scatter;
use super::{Board, MAX_SIDE, Requirements, Tile, exact};
use crate::carve::carve;
use crate::grid::Grid;
use crate::interrupt::Interrupt;
use crate::random::Random;
use crate::search::{Search, cells_along};
use crate::{Error, Result};

const STREAM: u64 = u64::from_be_bytes(*b"pacbuild");
const DRAWN_SIDES: (usize, usize) = (7, 21);
const WALL_PERCENT: (usize, usize) = (15, 40);
const MOST_OF_A_PIECE: usize = 8;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Design {
    pub rows: usize,
    pub cols: usize,
    pub requirements: Requirements,
    /// The least share of inner walls, which `requirements` has as a count.
    pub wall_percent: usize,
    /// A board that passes every check.
    pub board: Board,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct DesignOptions {
    /// A side that is not given is drawn.
    pub rows: Option<usize>,
    pub cols: Option<usize>,
    pub exact: bool,
}

impl DesignOptions {
    pub fn validate(&self) -> Result<()> {
        let (least, most) = if self.exact { exact::SIDES } else { (5, MAX_SIDE) };
        if [self.rows, self.cols].iter().flatten().any(|side| !(least..=most).contains(side)) {
            let range = format!("rows and cols must be from {least} to {most}");
            return Err(Error::Invalid(if self.exact {
                format!("with exact, {range}; for other sizes, set exact to false")
            } else {
                range
            }));
        }
        Ok(())
    }
}

/// The design of a seed.
pub fn design(options: &DesignOptions, seed: u64, interrupt: &Interrupt) -> Result<Design> {
    options.validate()?;
    let random = &mut Random::scrambled(seed, STREAM);
    let [rows, cols] = [options.rows, options.cols]
        .map(|side| side.unwrap_or(random.between(DRAWN_SIDES.0, DRAWN_SIDES.1)));
    if options.exact {
        return exact::design(rows, cols, random, interrupt);
    }
    let inner = (rows - 2) * (cols - 2);
    let [ghosts, pellets] = draw_pieces(inner, random);
    let maze = maze_of_any_size(rows, cols, random)?;
    let walls = inner - maze.floor_cells().len();
    let (board, moves) = furnish(maze, ghosts, pellets, random);

    // More moves than cross an empty room, so that walls piled in a corner do not pass.
    let across = rows + cols - 6;
    let route = random.between((across + 1).min(moves), (2 * across).min(moves));
    let wall_percent = random.between(WALL_PERCENT.0, (100 * walls / inner).min(WALL_PERCENT.1));
    let min_walls = (wall_percent * inner).div_ceil(100);
    let requirements = Requirements { ghosts, pellets, route, min_walls, given: None };
    Ok(Design { rows, cols, requirements, wall_percent, board })
}

/// The numbers of ghosts and of pellets, for this many inner cells.
pub(super) fn draw_pieces(inner: usize, random: &mut Random) -> [usize; 2] {
    [(); 2].map(|()| random.between(1, (inner / 8).min(MOST_OF_A_PIECE)))
}

/// A maze without loops. An even side repeats one line of the passages between rooms.
fn maze_of_any_size(rows: usize, cols: usize, random: &mut Random) -> Result<Grid> {
    let carved = carve((rows - 1) | 1, (cols - 1) | 1, 0.0, random)?;
    let [source_row, source_col] = [rows, cols].map(|side| {
        let repeated = if side % 2 == 0 { 2 * random.between(1, side / 2 - 2) } else { side };
        move |line: usize| line - usize::from(line > repeated)
    });
    let mut maze = Grid::all_wall(rows, cols)?;
    for row in 0..rows {
        for col in 0..cols {
            maze.set_floor(maze.cell(row, col), carved.row(source_row(row))[source_col(col)]);
        }
    }
    Ok(maze)
}

/// Lays the longest route that leaves room for the ghosts, and gives its length too.
fn furnish(maze: Grid, ghosts: usize, pellets: usize, random: &mut Random) -> (Board, usize) {
    let mut floor = maze.floor_cells();
    let start = Search::all(&maze, floor[random.below(floor.len())]).farthest();
    let search = Search::all(&maze, start);
    let moves = search.route(&maze, search.farthest()).unwrap_or_default();
    let mut route = cells_along(&maze, start, &moves);
    route.truncate(floor.len() - ghosts);
    let mut board = Board::on(maze, Tile::Dot, start, route[route.len() - 1]);

    route.sort_unstable();
    let off_route = |cell| route.binary_search(&cell).is_err();
    scatter(&mut board, [Tile::Dot, Tile::Ghost], ghosts, &mut floor, random, off_route);
    let reachable = Search::all(&board.safe, start);
    for &cell in &floor {
        if board.tile(cell) == Tile::Dot && !reachable.reached(cell) {
            board.put(cell, Tile::Empty);
        }
    }
    scatter(&mut board, [Tile::Dot, Tile::Pellet], pellets, &mut floor, random, |_| true);
    (board, route.len() - 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacman::{check_board, construct};

    #[test]
    fn the_reference_and_the_constructed_board_meet_the_requirements_at_every_size() {
        for (exact, least, seeds) in [(false, 5, 40), (true, exact::SIDES.0, 4)] {
            let sizes = (least..=22).flat_map(|rows| (least..=22).map(move |cols| (rows, cols)));
            for ((rows, cols), seed) in sizes.flat_map(|size| (0..seeds).map(move |s| (size, s))) {
                let options = DesignOptions { rows: Some(rows), cols: Some(cols), exact };
                let made = design(&options, seed, &Interrupt::never()).unwrap();
                let asked = Some(&made.requirements);
                for text in [made.board.draw(), construct(rows, cols, asked).unwrap().board] {
                    assert_eq!(check_board(&text, rows, cols, asked), [], "{text}");
                }
            }
        }
    }
}
