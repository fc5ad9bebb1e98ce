//! A rectangle of wall and floor cells.

use crate::{Error, Result};

pub const MAX_SIDE: usize = 10_001;
pub const MAX_CELLS: usize = 2_501 * 2_501;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

impl Direction {
    /// The order in which neighbours are always taken.
    pub const ALL: [Self; 4] = [Self::Up, Self::Down, Self::Left, Self::Right];

    pub fn opposite(self) -> Self {
        match self {
            Self::Up => Self::Down,
            Self::Down => Self::Up,
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }

    /// Its mirror image in the diagonal: up is left, and down is right.
    pub fn transposed(self) -> Self {
        Self::ALL[self as usize ^ 2]
    }

    pub fn letter(self) -> char {
        char::from(b"UDLR"[self as usize])
    }

    pub fn from_letter(letter: char) -> Option<Self> {
        Self::ALL.into_iter().find(|direction| direction.letter() == letter)
    }
}

/// A set of directions, with a bit for each. Tables of all 16 sets stand in for branches.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Directions(u8);

impl Directions {
    /// For each set, its members first in the array, and how many they are.
    const LISTS: [([Direction; 4], u8); 16] = {
        let mut lists = [(Direction::ALL, 0); 16];
        let mut entry = 0;
        while entry < 16 * 4 {
            let ((members, count), bit) = (&mut lists[entry / 4], entry % 4);
            members[*count as usize] = Direction::ALL[bit];
            *count += (entry / 4) as u8 >> bit & 1;
            entry += 1;
        }
        lists
    };

    /// Every set, in the order of [`Self::index`].
    pub fn each() -> [Self; 16] {
        std::array::from_fn(|bits| Self(bits as u8))
    }

    /// The inverse of [`Self::index`]. Only the low four bits count.
    pub fn from_bits(bits: u8) -> Self {
        Self(bits & 15)
    }

    #[inline]
    pub fn those(allowed: impl Fn(Direction) -> bool) -> Self {
        Self(Direction::ALL.iter().fold(0, |bits, &way| bits | u8::from(allowed(way)) << way as u8))
    }

    pub fn index(self) -> usize {
        usize::from(self.0 & 15)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn meet(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn without(self, direction: Direction) -> Self {
        Self(self.0 & !(1 << direction as u8))
    }

    /// Its members, first in the array, and how many they are.
    #[inline]
    pub fn list(self) -> (&'static [Direction; 4], usize) {
        let (members, count) = &Self::LISTS[self.index()];
        (members, usize::from(*count))
    }
}

/// Writes moves as a string over `UDLR`.
pub fn letters(moves: &[Direction]) -> String {
    moves.iter().map(|direction| direction.letter()).collect()
}

/// Reads a string over `UDLR`.
pub fn parse_moves(letters: &str) -> Result<Vec<Direction>> {
    let read = |(place, letter)| {
        Direction::from_letter(letter).ok_or_else(|| {
            Error::Invalid(format!("move {} is {letter:?}; a move is U, D, L or R", place + 1))
        })
    };
    letters.chars().enumerate().map(read).collect()
}

/// A cell of one grid. Cells compare in reading order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct Cell(u32);

impl Cell {
    /// The inverse of [`Self::index`].
    pub(crate) fn at(index: u32) -> Self {
        Self(index)
    }

    /// The cell's place in a table made by [`Grid::table`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A filter with no branch, since which cells are wanted cannot be predicted.
pub fn select(cells: &[Cell], wanted: impl Fn(Cell) -> bool) -> Vec<Cell> {
    let (mut selected, mut count) = (cells.to_vec(), 0);
    for &cell in cells {
        selected[count] = cell;
        count += usize::from(wanted(cell));
    }
    selected.truncate(count);
    selected
}

/// Stored with a hidden ring of wall, so that a step off the map needs no special case.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Grid {
    rows: usize,
    cols: usize,
    offsets: [i32; 4],
    floor: Vec<bool>,
}

impl Grid {
    pub fn check_size(rows: usize, cols: usize) -> Result<()> {
        if rows == 0 || cols == 0 || rows.max(cols) > MAX_SIDE || rows * cols > MAX_CELLS {
            return Err(Error::Invalid(format!(
                "{rows} rows by {cols} columns is not allowed: a side is 1 to {MAX_SIDE} cells, \
                 and a map has at most {MAX_CELLS} cells"
            )));
        }
        Ok(())
    }

    pub fn all_wall(rows: usize, cols: usize) -> Result<Self> {
        Self::check_size(rows, cols)?;
        let stride = cols as i32 + 2;
        let floor = vec![false; (rows + 2) * (cols + 2)];
        Ok(Self { rows, cols, offsets: [-stride, stride, -1, 1], floor })
    }

    /// Reads rows of equal length, made of `#` and `.`.
    pub fn from_rows(rows: &[String]) -> Result<Self> {
        let cols = rows.first().map_or(0, |row| row.chars().count());
        let mut grid = Self::all_wall(rows.len(), cols)?;
        for (row, text) in rows.iter().enumerate() {
            let (line, length) = (row + 1, text.chars().count());
            if length != cols {
                let message = format!("row {line} has {length} cells, but row 1 has {cols}");
                return Err(Error::Invalid(message));
            }
            for (col, symbol) in text.chars().enumerate() {
                let cell = grid.cell(row, col);
                if symbol != '#' && symbol != '.' {
                    let name = grid.name(cell);
                    let message =
                        format!("{name} is {symbol:?}; a cell is '#' (wall) or '.' (floor)");
                    return Err(Error::Invalid(message));
                }
                grid.set_floor(cell, symbol == '.');
            }
        }
        Ok(grid)
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn cols(&self) -> usize {
        self.cols
    }

    pub fn area(&self) -> usize {
        self.rows * self.cols
    }

    /// The cell at a row and column counted from 0, which must lie on the map.
    pub fn cell(&self, row: usize, col: usize) -> Cell {
        Cell(((row + 1) * (self.cols + 2) + col + 1) as u32)
    }

    /// The row and column, counted from 0, of a cell on the map.
    pub fn position(&self, cell: Cell) -> (usize, usize) {
        let stride = self.cols as u32 + 2;
        ((cell.0 / stride - 1) as usize, (cell.0 % stride - 1) as usize)
    }

    /// The spreadsheet name of a cell on the map, such as `B7`.
    pub fn name(&self, cell: Cell) -> String {
        let (row, col) = self.position(cell);
        cell_name(row, col)
    }

    /// The floor cell of this name. `role` says in an error what was to stand there.
    pub fn floor_named(&self, name: &str, role: &str) -> Result<Cell> {
        let (row, col) = parse_cell_name(name)?;
        if row >= self.rows || col >= self.cols {
            let last = cell_name(self.rows - 1, self.cols - 1);
            return Err(Error::Invalid(format!("{role} at {name} is off the map, A1 to {last}")));
        }
        let cell = self.cell(row, col);
        if !self.is_floor(cell) {
            return Err(Error::Invalid(format!("{role} at {name} is in a wall")));
        }
        Ok(cell)
    }

    /// Whether a cell that is at most one step off the map is on it.
    pub fn contains(&self, cell: Cell) -> bool {
        let stride = self.cols as u32 + 2;
        (1..=self.rows as u32).contains(&(cell.0 / stride))
            && (1..=self.cols as u32).contains(&(cell.0 % stride))
    }

    /// The cell next to one on the map. Past the edge it is a wall.
    pub fn step(&self, cell: Cell, direction: Direction) -> Cell {
        Cell(cell.0.wrapping_add_signed(self.offsets[direction as usize]))
    }

    pub fn is_floor(&self, cell: Cell) -> bool {
        self.floor[cell.index()]
    }

    pub fn set_floor(&mut self, cell: Cell, floor: bool) {
        self.floor[cell.index()] = floor;
    }

    /// One row from left to right, true for floor.
    pub fn row(&self, row: usize) -> &[bool] {
        &self.floor[self.cell(row, 0).index()..][..self.cols]
    }

    pub fn floor_neighbours(&self, cell: Cell) -> impl Iterator<Item = (Direction, Cell)> {
        Direction::ALL
            .into_iter()
            .map(move |direction| (direction, self.step(cell, direction)))
            .filter(|&(_, next)| self.is_floor(next))
    }

    /// The ways to a cell's floor neighbours.
    #[inline]
    pub fn exits_of(&self, cell: Cell) -> Directions {
        Directions::those(|way| self.is_floor(self.step(cell, way)))
    }

    /// The number of floor neighbours.
    pub fn degree(&self, cell: Cell) -> usize {
        Direction::ALL.iter().map(|&way| usize::from(self.is_floor(self.step(cell, way)))).sum()
    }

    /// All floor cells, in reading order.
    pub fn floor_cells(&self) -> Vec<Cell> {
        // Writing always and advancing only on floor avoids a branch that cannot be predicted.
        let (mut cells, mut count) = (vec![Cell(0); self.area() + 8], 0);
        let (eights, rest) = self.floor.as_chunks::<8>();
        for (eight, first) in eights.iter().zip((0..).step_by(8)) {
            let (room, mut kept) = (&mut cells[count..count + 8], 0);
            for (&floor, index) in eight.iter().zip(first..) {
                room[kept] = Cell(index);
                kept += usize::from(floor);
            }
            count += kept;
        }
        cells.truncate(count);
        let rest = rest.iter().zip(8 * eights.len() as u32..);
        cells.extend(rest.filter(|&(&floor, _)| floor).map(|(_, index)| Cell(index)));
        cells
    }

    /// The floor cells with exactly one floor neighbour, in reading order.
    pub fn dead_ends(&self) -> Vec<Cell> {
        let is_dead_end = self.by_neighbours(0, |here, neighbours| {
            u8::from(here & (neighbours.map(u8::from).into_iter().fold(0, u8::wrapping_add) == 1))
        });
        let mut cells = Vec::with_capacity(self.area() / 16);
        cells.extend(memchr::memchr_iter(1, &is_dead_end).map(|index| Cell(index as u32)));
        cells
    }

    /// [`Self::exits_of`] every cell, indexed by [`Cell::index`].
    pub fn exits(&self) -> Vec<Directions> {
        self.by_neighbours(Directions::default(), |_, is_floor| {
            Directions::those(|way| is_floor[way as usize])
        })
    }

    /// A table of what `value` makes of whether a cell and its four neighbours are floor.
    fn by_neighbours<T: Copy>(&self, outside: T, value: impl Fn(bool, [bool; 4]) -> T) -> Vec<T> {
        // Whole shifted slices let the compiler take many cells at once.
        let (floor, stride) = (&self.floor, self.cols + 2);
        let upright = floor.iter().zip(&floor[2 * stride..]);
        let level = floor[stride - 1..].iter().zip(&floor[stride + 1..]);
        let cells = upright.zip(level).zip(&floor[stride..]);
        let mut table = Vec::with_capacity(floor.len());
        table.resize(stride, outside);
        table.extend(
            cells.map(|(((&up, &down), (&left, &right)), &here)| {
                value(here, [up, down, left, right])
            }),
        );
        table.resize(floor.len(), outside);
        table
    }

    /// A value for every cell, indexed by [`Cell::index`].
    pub fn table<T: Clone>(&self, fill: T) -> Vec<T> {
        vec![fill; self.floor.len()]
    }

    /// A table, indexed by [`Cell::index`], that tells wall from floor.
    pub fn table_of<T: Copy>(&self, wall: T, floor: T) -> Vec<T> {
        self.floor.iter().map(|&is_floor| if is_floor { floor } else { wall }).collect()
    }

    /// The rows as `#` and `.`, joined by newlines.
    pub fn draw(&self) -> String {
        self.lines(self.table_of(b'#', b'.'))
    }

    /// The rows of a table of ASCII symbols, joined by newlines.
    pub fn lines(&self, mut symbols: Vec<u8>) -> String {
        let line = self.cols + 1;
        for row in 0..self.rows {
            let start = self.cell(row, 0).index();
            symbols.copy_within(start..start + self.cols, row * line);
            symbols[row * line + self.cols] = b'\n';
        }
        symbols.truncate(self.rows * line - 1);
        String::from_utf8(symbols).unwrap_or_default()
    }
}

/// The spreadsheet letters of a column counted from 0: A … Z, AA, AB …
pub fn column_letters(col: usize) -> String {
    let mut letters = if col < 26 { String::new() } else { column_letters(col / 26 - 1) };
    letters.push(char::from(b'A' + (col % 26) as u8));
    letters
}

/// The spreadsheet name of a row and column counted from 0.
pub fn cell_name(row: usize, col: usize) -> String {
    let mut name = column_letters(col);
    name.push_str(itoa::Buffer::new().format(row + 1));
    name
}

/// The row and column, counted from 0, of a name such as `B7`, in either letter case.
pub fn parse_cell_name(name: &str) -> Result<(usize, usize)> {
    let digits = name.trim_start_matches(|letter: char| letter.is_ascii_alphabetic());
    let letters = &name.as_bytes()[..name.len() - digits.len()];
    let is_plain = (1..=3).contains(&letters.len()) && !digits.starts_with('+');
    match digits.parse::<usize>() {
        Ok(row @ 1..=MAX_SIDE) if is_plain => {
            let value = |letter: &u8| usize::from(letter.to_ascii_uppercase() - b'A') + 1;
            Ok((row - 1, letters.iter().fold(0, |col, letter| col * 26 + value(letter)) - 1))
        }
        _ => {
            let start: String = name.chars().take(20).collect();
            Err(Error::Invalid(format!("{start:?} is not the name of a cell, such as B7")))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_cells_like_a_spreadsheet() {
        let grid = Grid::all_wall(3, 800).unwrap();
        let names = [0, 25, 26, 701, 702].map(|col| grid.name(grid.cell(2, col)));
        assert_eq!(names, ["A3", "Z3", "AA3", "ZZ3", "AAA3"]);
    }

    #[test]
    fn the_edge_is_a_wall() {
        let mut grid = Grid::all_wall(1, 1).unwrap();
        let only = grid.cell(0, 0);
        grid.set_floor(only, true);
        assert_eq!(grid.degree(only), 0);
        assert_eq!(grid.floor_cells(), [only]);
    }

    #[test]
    fn every_floor_cell_is_listed_at_any_size() {
        for (rows, cols) in (1..=9).flat_map(|rows| (1..=9).map(move |cols| (rows, cols))) {
            let grid = Grid::from_rows(&vec![".".repeat(cols); rows]).unwrap();
            let all = (0..rows * cols).map(|place| grid.cell(place / cols, place % cols));
            assert_eq!(grid.floor_cells(), all.collect::<Vec<_>>());
        }
    }

    #[test]
    fn refuses_a_map_past_the_limits() {
        assert!(Grid::all_wall(MAX_SIDE, MAX_SIDE).is_err());
        assert!(Grid::all_wall(usize::MAX, 2).is_err());
    }
}
