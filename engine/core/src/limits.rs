//! What a match may use.

use serde::{Deserialize, Serialize};

use crate::GameInfo;

/// The limits of one match. Each applies to every bot separately, `steps` aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Limits {
    /// Fuel for one decision, and for starting up.
    pub fuel: u64,
    /// Fuel for the whole match.
    pub match_fuel: Option<u64>,
    /// Bytes of memory.
    pub memory: u64,
    /// The seat forfeits at this many faulty decisions.
    pub strikes: u32,
    /// The match stops after this many steps.
    pub steps: u32,
}

impl Limits {
    pub const DEFAULT: Limits =
        Limits { fuel: 1_000_000, match_fuel: None, memory: 64 << 20, strikes: 3, steps: 100_000 };

    /// Bytes of log that are kept per bot and match.
    pub const LOG_BYTES: usize = 64 << 10;
    /// Past that limit, bytes of log that are kept from just before a fault.
    pub const LOG_BYTES_BEFORE_FAULT: usize = 4 << 10;
    /// Bytes of one log line or fault message.
    pub const LINE_BYTES: usize = 2000;
    /// Faults that are kept per decision.
    pub const FAULTS_PER_DECISION: usize = 3;
    /// Faults that are kept per bot and match.
    pub const FAULTS: usize = 100;
    /// Marks that are kept per bot and match.
    pub const MARKS: usize = 20_000;
    /// Values in those marks, all together.
    pub const MARK_VALUES: usize = 200_000;
    /// Past either limit, values of marks that are kept from just before a fault.
    pub const MARK_VALUES_BEFORE_FAULT: usize = 10_000;
    /// For how many faults that extra log and those marks are kept, besides a forfeit.
    pub const FAULTS_WITH_OUTPUT: usize = 5;

    /// The defaults, with the game's own fuel if it sets one.
    pub fn of(game: &GameInfo) -> Limits {
        Limits { fuel: game.fuel.unwrap_or(Limits::DEFAULT.fuel), ..Limits::DEFAULT }
    }
}
