//! A seeded knockout, which follows a tournament and changes nothing in its standings.
//!
//! Its matches are rows of the tournament's store. Which ones there are follows from the seeding
//! and from the results so far, so a run finds its place again by reading them.

mod draw;
mod play;
mod tie;

use std::str::FromStr;
use std::sync::Arc;

use agon_core::Game;
use agon_runner::play::Setup;
use serde::{Deserialize, Serialize};

pub use self::draw::{Origin, Section};
pub use self::play::KnockoutProgress;
pub use self::tie::{DecidedBy, EXTRA_PAIRS};
use crate::key::Key;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Elimination {
    /// A bot is out when it loses a tie.
    #[default]
    Single,
    /// A bot is out when it loses its second tie.
    Double,
}

#[derive(Debug, thiserror::Error)]
#[error("the elimination is single or double")]
pub struct UnknownElimination;

impl FromStr for Elimination {
    type Err = UnknownElimination;

    fn from_str(text: &str) -> Result<Elimination, Self::Err> {
        match text {
            "single" => Ok(Elimination::Single),
            "double" => Ok(Elimination::Double),
            _ => Err(UnknownElimination),
        }
    }
}

#[derive(Clone)]
pub struct KnockoutOptions {
    /// With two seats, however many the standings' matches have.
    pub game: Arc<dyn Game>,
    pub setup: Setup,
    /// The steps of each match's opening, if not the game's usual number.
    pub opening: Option<u8>,
    pub elimination: Elimination,
    pub best_of: u32,
    /// How many of the best bots take part, if not all.
    pub top: Option<usize>,
}

/// A finished knockout. As JSON it holds the names that users' scripts rely on.
#[derive(Clone, Debug, Serialize)]
pub struct Bracket {
    pub elimination: Elimination,
    pub best_of: u32,
    pub champion: String,
    pub matches: u64,
    pub played_now: u64,
    /// The matches in which the rules failed. They count as draws.
    pub void: u64,
    /// The bots, from the first seed to the last.
    pub seeding: Vec<String>,
    /// Each comes after those that its bots come from.
    pub ties: Vec<Tie>,
}

/// The matches that decide which of two bots goes on.
#[derive(Clone, Debug, Serialize)]
pub struct Tie {
    /// From 1.
    pub number: usize,
    pub section: Section,
    /// Within the section, from 1.
    pub round: u32,
    pub title: String,
    pub sides: [TieSide; 2],
    pub winner: String,
    pub decided_by: DecidedBy,
    pub matches: Vec<TieMatch>,
}

#[derive(Clone, Debug, Serialize)]
pub struct TieSide {
    pub bot: String,
    /// Its place in the seeding, from 1.
    pub seed: usize,
    pub from: Origin,
    pub wins: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct TieMatch {
    /// The bot in each seat.
    pub bots: [String; 2],
    pub scores: [i64; 2],
    /// `None` for a draw.
    pub winner: Option<String>,
    pub void: bool,
    #[serde(skip)]
    key: Key,
}

impl Bracket {
    /// The same bracket with other names for its bots.
    pub fn renamed(&self, name_of: impl Fn(&str) -> String) -> Bracket {
        let mut bracket = self.clone();
        let rename = |name: &mut String| *name = name_of(name);
        bracket.seeding.iter_mut().chain([&mut bracket.champion]).for_each(rename);
        for Tie { sides, winner, matches, .. } in &mut bracket.ties {
            sides.iter_mut().map(|side| &mut side.bot).chain([winner]).for_each(rename);
            for TieMatch { bots, winner, .. } in matches {
                bots.iter_mut().chain(winner).for_each(rename);
            }
        }
        bracket
    }
}
