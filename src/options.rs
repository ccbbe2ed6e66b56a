//! Arguments that several commands share.

use std::sync::Arc;
use std::time::Duration;

use agon_core::{Game, GameInfo, Limits, Record, Seat, Seed, listed, printable};
use agon_runner::limit_options::LimitOptions;
use agon_runner::play::Setup;
pub use agon_runner::rules::seats_allowed;
use anyhow::anyhow;
use clap::{Args, value_parser};

#[derive(Args)]
pub struct GameOptions {
    /// A bundled game (see `agon list`), or an .asm, .kif or .gdl file
    pub game: String,
    /// Set a parameter of the rules (see `agon describe GAME`)
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = setting)]
    pub settings: Vec<(String, String)>,
}

impl GameOptions {
    pub fn load(&self) -> anyhow::Result<Arc<dyn Game>> {
        Ok(agon_runner::rules::load(&self.game, &self.settings)?)
    }
}

/// The options of every command that runs bots.
#[derive(Args)]
#[command(next_help_heading = "Matches")]
pub struct MatchOptions {
    /// The same rules, bots and seed give the same matches [default: 128 random bits]
    #[arg(long, value_name = "N")]
    pub seed: Option<Seed>,
    /// Fuel per decision; a unit is about one Lua instruction [default: the game's own, or 1000000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=LimitOptions::MAX_FUEL))]
    pub fuel: Option<u64>,
    /// Fuel per bot for the whole match [default: no cap]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub match_fuel: Option<u64>,
    /// Memory per bot [default: 64]
    #[arg(long, value_name = "MB", value_parser = value_parser!(u64).range(1..=LimitOptions::MAX_MEMORY))]
    pub memory: Option<u64>,
    /// A seat forfeits at this many faulty decisions [default: 3]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub strikes: Option<u32>,
    /// Stop a match after this many steps [default: 100000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(LimitOptions::MAX_STEPS)))]
    pub max_steps: Option<u32>,
    /// Processor time after which a decision counts as stalled [default: 2, and 2 more per million fuel]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub stall: Option<Duration>,
}

impl MatchOptions {
    /// The seed that was given, or a random one.
    pub fn seed(&self) -> anyhow::Result<Seed> {
        let random =
            || agon_runner::random_seed().map_err(|error| anyhow!("{error}; give a --seed"));
        self.seed.map_or_else(random, Ok)
    }

    /// For commands that go on with the seed of `record`.
    pub fn keep_seed(&self, record: &Record) -> anyhow::Result<()> {
        match self.seed {
            Some(seed) if seed != record.seed => Err(wrong_usage(format!(
                "a replay's steps need its own seed, {}; leave --seed out",
                record.seed
            ))),
            _ => Ok(()),
        }
    }

    pub fn setup(&self, game: &GameInfo) -> Setup {
        self.setup_from(Limits::of(game))
    }

    /// The setup with `usual` for each limit that was not given.
    pub fn setup_from(&self, usual: Limits) -> Setup {
        self.limits().setup(usual)
    }

    pub fn limits(&self) -> LimitOptions {
        let MatchOptions { fuel, match_fuel, memory, strikes, max_steps, stall, .. } = *self;
        LimitOptions { fuel, match_fuel, memory, strikes, max_steps, stall }
    }
}

/// An error for which the command exits with 2.
pub fn wrong_usage(message: impl std::fmt::Display) -> anyhow::Error {
    let message = format!("{}\n", printable(&message.to_string()));
    clap::Error::raw(clap::error::ErrorKind::InvalidValue, message).into()
}

pub fn seat_named(game: &GameInfo, name: &str) -> anyhow::Result<Seat> {
    game.seats.iter().position(|seat| seat.eq_ignore_ascii_case(name)).ok_or_else(|| {
        wrong_usage(format!("there is no seat `{name}`: the seats are {}", listed(&game.seats, 64)))
    })
}

pub fn step_within(step: u32, last: u32) -> anyhow::Result<u32> {
    match step <= last {
        true => Ok(step),
        false => Err(wrong_usage(format!("there is no step {step}: the last is {last}"))),
    }
}

#[derive(Debug, thiserror::Error)]
pub enum OptionError {
    #[error("write a number of seconds above 0")]
    Seconds,
    #[error("write NAME=VALUE, as in `--set width=30`")]
    Setting,
    #[error("the file's name must end in .svg or .dot")]
    GraphFile,
}

pub fn seconds(text: &str) -> Result<Duration, OptionError> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or(OptionError::Seconds)
}

pub fn setting(text: &str) -> Result<(String, String), OptionError> {
    let (name, value) = text.split_once('=').ok_or(OptionError::Setting)?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}
