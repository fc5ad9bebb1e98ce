//! Fills in a trial's question. The caller words it, and is asked for each wording only once.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use strum::EnumString;

use super::phrase::{Text, columns};
use super::pieces::Piece;
use super::template::{Part, cut};
use super::text::{Listing, MovePhrases, PiecePhrases, RowPhrases, labelled_grid};
use super::walk::Walk;

const MOST_TEMPLATES: usize = 256;
const MOST_PHRASES: usize = 4096;

#[derive(Clone, Copy, EnumString)]
#[strum(serialize_all = "lowercase")]
enum Blank {
    /// Between two sections.
    Break,
    Seed,
    Rows,
    Grid,
    Entry,
    Goal,
    Pieces,
    Health,
    Maximum,
    Keys,
    Moves,
}

/// All that the words round the blanks depend on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shape {
    pub rows: usize,
    pub cols: usize,
    pub treasures: u64,
    pub shows_seed: bool,
    pub has_moves: bool,
    pub checkpoints: usize,
}

/// Writes the parts of a question that depend on its language and style.
pub trait Writer {
    type Error;

    /// The question, with each blank's name in braces.
    fn template(&self, shape: Shape) -> Result<String, Self::Error>;
    fn keys_held(&self, keys: [u64; 4]) -> Result<String, Self::Error>;
    /// What follows a piece's cell.
    fn detail(&self, piece: Piece) -> Result<String, Self::Error>;
}

/// The texts that a [`Writer`] has written so far.
#[derive(Default)]
pub struct TextCache {
    templates: FxHashMap<Shape, Vec<Part<Blank>>>,
    keys_held: FxHashMap<[u64; 4], String>,
    listings: FxHashMap<Piece, Listing>,
}

impl TextCache {
    pub fn is_worth_keeping(&self) -> bool {
        self.templates.len() <= MOST_TEMPLATES
            && self.keys_held.len() + self.listings.len() <= MOST_PHRASES
    }
}

pub struct QuestionForm {
    pub rows: RowPhrases,
    pub pieces: PiecePhrases,
    pub moves: MovePhrases,
    /// The moves from one checkpoint to the next, or 0 for none.
    pub interval: usize,
}

impl QuestionForm {
    fn shape(&self, walk: &Walk, seed: Option<u64>) -> Shape {
        Shape {
            rows: walk.maze.grid.rows(),
            cols: walk.maze.grid.cols(),
            treasures: walk.start.treasures,
            shows_seed: seed.is_some(),
            has_moves: !walk.moves.is_empty(),
            checkpoints: walk.moves.len().checked_div(self.interval).unwrap_or(0),
        }
    }

    /// Adds to `cache` all that the question of this walk needs.
    pub fn extend_cache<W: Writer>(
        &self,
        walk: &Walk,
        seed: Option<u64>,
        cache: &mut TextCache,
        writer: &W,
    ) -> Result<(), W::Error> {
        let (shape, keys) = (self.shape(walk, seed), walk.start.keys);
        if let Entry::Vacant(entry) = cache.templates.entry(shape) {
            entry.insert(cut(&writer.template(shape)?, |name| name.parse().ok()));
        }
        if let Entry::Vacant(entry) = cache.keys_held.entry(keys) {
            entry.insert(writer.keys_held(keys)?);
        }
        for &(_, piece) in walk.maze.pieces() {
            if let Entry::Vacant(entry) = cache.listings.entry(piece) {
                entry.insert(self.pieces.listing(piece, writer.detail(piece)?));
            }
        }
        Ok(())
    }

    /// The question in UTF-8, with `gap` between its sections. None if `cache` lacks a text.
    pub fn fill(
        &self,
        walk: &Walk,
        seed: Option<u64>,
        cache: &TextCache,
        gap: &str,
    ) -> Option<Vec<u8>> {
        let (maze, grid) = (&walk.maze, &walk.maze.grid);
        let template = cache.templates.get(&self.shape(walk, seed))?;
        let keys_held = cache.keys_held.get(&walk.start.keys)?;
        let mut listed = Vec::with_capacity(maze.pieces().len());
        for (cell, piece) in maze.pieces() {
            listed.push((*cell, cache.listings.get(piece)?));
        }
        let size = 8192 + grid.area() * 2 + listed.len() * 48 + walk.moves.len() * 6;
        let (columns, mut text) = (columns(grid.cols()), Text::with_capacity(size));
        for part in template {
            match part {
                Part::Text(words) => text.push_str(words),
                Part::Blank(Blank::Break) => text.push_str(gap),
                Part::Blank(Blank::Seed) => text.push_number(seed.unwrap_or_default()),
                Part::Blank(Blank::Rows) => self.rows.push(grid, &columns, &mut text),
                Part::Blank(Blank::Grid) => text.push_str(&labelled_grid(grid)),
                Part::Blank(Blank::Entry) => text.push_cell(grid, &columns, maze.entry),
                Part::Blank(Blank::Goal) => text.push_cell(grid, &columns, maze.goal),
                Part::Blank(Blank::Pieces) => {
                    self.pieces.push(grid, &columns, &listed, &mut text);
                }
                Part::Blank(Blank::Health) => text.push_number(walk.start.health),
                Part::Blank(Blank::Maximum) => text.push_number(walk.start.max_health),
                Part::Blank(Blank::Keys) => text.push_str(keys_held),
                Part::Blank(Blank::Moves) => self.moves.push(&walk.moves, self.interval, &mut text),
            }
        }
        Some(text.into_bytes())
    }
}
