//! The one error type of the core.

/// Why a call gave no result. Messages are written for the user.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The input is malformed or past a limit.
    #[error("{0}")]
    Invalid(String),
    /// The input is well formed, but nothing meets it.
    #[error("{0}")]
    Generation(String),
    /// The caller asked to stop.
    #[error("interrupted")]
    Interrupted,
}

pub type Result<T> = std::result::Result<T, Error>;
