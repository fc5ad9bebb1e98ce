//! Maze trials: a furnished maze, an explorer and a list of moves.

mod classic;
pub mod explore;
mod explorer;
mod failure;
mod fields;
mod furnish;
mod layout;
mod metrics;
mod misreading;
mod phrase;
mod pieces;
mod question;
mod recipe;
mod routes;
mod solution;
mod template;
mod text;
pub mod track;
mod tree;
mod walk;
mod wander;

pub use explorer::{Blocked, Start, State, Step};
pub use fields::{Field, Value};
pub use furnish::{bare_maze, furnish};
pub use layout::{MAX_PIECES, Maze};
pub use metrics::{Metrics, measure, problems};
pub use misreading::Misreading;
pub use phrase::Phrase;
pub use pieces::{Material, Piece, PotionKind, Speed, Treasure};
pub use question::{QuestionForm, Shape, TextCache, Writer};
pub use recipe::{Recipe, Scenario, Trial};
pub use solution::StepPhrases;
pub use text::{Form, MovePhrases, PiecePhrases, RowPhrases};
pub use walk::{MAX_MOVES, Trace, Walk};
pub use wander::guess;
