//! Measures one bot against a ladder of reference bots, apart from any standings.
//!
//! The result depends on the [`Ladder`] and the bot's files, and on nothing else: not on the bot's
//! name, on other bots, or on who played which match. All bots get the same deals. A deal is one
//! seed, played once from each seat with a reference bot in all the other seats.

mod matches;
mod play;
mod sampling;
mod scale;
#[cfg(test)]
mod tests;

use agon_core::Seed;
use agon_runner::bots::Hash;
use serde::{Deserialize, Serialize};

pub use self::matches::{FaultSite, LadderReader};
pub(crate) use self::play::by_files;
pub use self::play::{LadderError, LadderOptions, LadderProgress, LadderRunner, files_hash};
pub use self::sampling::RungRecord;
pub use self::scale::{Band, Scale};

/// Everything but a bot's files that decides its result. Points are in hundredths.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ladder {
    /// The hash of the rules, their parameters, the limits and the fuel tariff.
    rules: Hash,
    seats: usize,
    /// Whoever knows it can work out every deal.
    pub seed: Seed,
    opening: u8,
    /// The points for playing without failures.
    works: u32,
    pub rungs: Vec<Rung>,
    pub scale: Scale,
    /// The files of `random`.
    random: Hash,
}

impl Ladder {
    pub(crate) fn on_seed(&self, seed: Seed) -> Ladder {
        Ladder { seed, ..self.clone() }
    }
}

/// A reference bot, and the points for doing well against it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rung {
    pub name: String,
    files: Hash,
    pub points: u32,
}

/// How one bot did.
#[derive(Clone, Debug)]
pub struct LadderResult {
    /// For each rung: the bot's record, and the shares of the duels that earn no and all points.
    pub rungs: Vec<(RungRecord, Band)>,
}

impl LadderResult {
    /// The sum over the rungs of one of their counts, such as their matches.
    pub fn total(&self, count: impl Fn(&RungRecord) -> u64) -> u64 {
        self.rungs.iter().map(|(record, _)| count(record)).sum()
    }

    /// Whether the bot loaded and set a move in any match.
    pub fn moved(&self) -> bool {
        self.rungs.iter().any(|(record, _)| record.moved)
    }
}

/// The `index`-th grading seed of a secret `seed`. It tells nothing about that seed, the other
/// grading seeds, or the seeds of the standings' matches.
pub fn grading_seed(seed: Seed, index: u64) -> Seed {
    seed.derive("grading", index)
}
