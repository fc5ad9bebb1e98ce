//! Pac-Man boards: reading, making, solving and checking them.

mod board;
mod check;
mod design;
mod drawing;
mod generate;
mod route;

pub use board::{Board, Tile};
pub use check::{Check, Failure, Requirements, check_board};
pub use design::{Design, design};
pub use generate::{Options, generate};
pub use route::{Ending, Replay, Route, best_route, replay};

/// The most rows or columns on a board.
pub const MAX_SIDE: usize = 1_001;
