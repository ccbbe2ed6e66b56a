//! An assignment as the autograder carries it. Only the release that wrote it reads it.

use std::time::Duration;

use agon_core::{Limits, Seed, Source};
use agon_runner::bots::{Hash, NamedBot};
use agon_runner::play::Setup;
use agon_runner::positions::PositionSet;
use agon_runner::rules;
use agon_scripting::Submission;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::AutograderError;
use crate::grades::{GradingOptions, Rubric};

const RELEASE: &str = env!("CARGO_PKG_VERSION");

#[derive(Serialize, Deserialize)]
pub struct CarriedAssignment {
    release: String,
    rules: Source,
    limits: Limits,
    stall: Duration,
    rubric: Rubric,
    ladder: Vec<(String, CarriedBot)>,
    positions: PositionSet,
    opening: Option<u8>,
    seed: Seed,
    pub deadline: Option<Timestamp>,
}

#[derive(Serialize, Deserialize)]
enum CarriedBot {
    Bundled(Hash),
    Own(Submission),
}

impl CarriedAssignment {
    pub fn new(options: GradingOptions, deadline: Option<Timestamp>) -> CarriedAssignment {
        let GradingOptions { game, setup, rubric, ladder, positions, opening, seed } = options;
        let carry = |bot: NamedBot| match bot.is_bundled() {
            true => (bot.name.clone(), CarriedBot::Bundled(bot.hash())),
            false => (bot.name.clone(), CarriedBot::Own(bot.submission().clone())),
        };
        CarriedAssignment {
            release: RELEASE.to_owned(),
            rules: game.info().source.clone(),
            limits: setup.limits,
            stall: setup.stall,
            rubric,
            ladder: ladder.into_iter().map(carry).collect(),
            positions,
            opening,
            seed,
            deadline,
        }
    }

    pub fn into_options(self) -> Result<GradingOptions, AutograderError> {
        let CarriedAssignment { release, rubric, positions, opening, seed, .. } = self;
        let other_release = || AutograderError::OtherRelease(release.clone());
        if release != RELEASE {
            return Err(other_release());
        }
        let load = |(name, bot): (String, CarriedBot)| match bot {
            CarriedBot::Own(files) => Some(NamedBot::new(name, files)),
            CarriedBot::Bundled(hash) => {
                let mut all = agon_bots::BOTS.iter().copied().map(NamedBot::bundled);
                all.find(|bot| bot.hash() == hash)
            }
        };
        let ladder =
            self.ladder.into_iter().map(load).collect::<Option<_>>().ok_or_else(other_release)?;
        let setup = Setup { stall: self.stall, ..Setup::new(self.limits) };
        let game = rules::compile(self.rules)?;
        Ok(GradingOptions { game, setup, rubric, ladder, positions, opening, seed })
    }
}
