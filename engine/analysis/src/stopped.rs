//! The limits that a search can reach.

use agon_core::MAX_LISTED_MOVES;

/// Why a search ended before it had seen everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stopped {
    #[error("the search reached its limit of {0} states")]
    States(u32),
    #[error("the search reached its limit of {0} steps")]
    Steps(u32),
    #[error("the search reached its limit of {} MB", .0 >> 20)]
    Memory(u64),
    #[error("the search reached its limit of work for rules this slow")]
    Work,
    #[error("a seat has {MAX_LISTED_MOVES} legal moves or more, too many to list")]
    Moves,
    #[error("the next count is 2^128 or more")]
    Overflow,
}
