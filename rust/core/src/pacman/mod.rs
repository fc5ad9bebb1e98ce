//! Pac-Man boards: reading, making, solving and checking them.

mod board;
mod check;
mod construct;
mod deceptive;
mod design;
mod drawing;
mod exact;
mod generate;
mod listing;
mod route;
mod shortcuts;
mod walk;

pub use board::{Board, Tile};
pub use check::{Check, Fault, Requirements, check_board};
pub use construct::{Construction, Round, construct};
pub use design::{Design, DesignOptions, design};
pub use exact::Given;
pub use generate::{Options, generate};
pub use listing::Survey;
pub use route::{Ending, Replay, Route, RouteSearch, best_route, replay, route_search};
pub use shortcuts::{board_in_one_pass, route_by_forks};
pub use walk::{Habit, Side, habitual_walk};

/// The most rows or columns on a board.
pub const MAX_SIDE: usize = 1_001;
