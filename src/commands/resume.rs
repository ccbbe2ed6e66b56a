use agon_core::Replay;
use agon_runner::bots::{self, NamedBot};
use agon_runner::rules_source::RulesSource;

use super::play::{Output, seated};
use super::replay::ReplaySource;
use crate::options::{MatchOptions, step_within, wrong_usage};
use crate::terminal::InteractiveMatch;

/// Play on from a step of a replay, with other bots
///
/// The match keeps its seed, so chance goes on where it was. The bots start with empty memories.
#[derive(clap::Args)]
#[command(mut_arg("seed", |seed| seed.hide(true)), after_help = "\
Examples:
  agon resume a.replay --step 40 fixed.lua greedy --watch   Would the fix have won from there?
  agon resume a.replay --step 40 human                      Take over the first seat yourself")]
pub struct Args {
    #[command(flatten)]
    source: ReplaySource,
    /// Bots or `human`, in seat order. A seat that is left keeps its bot if that is a bundled one,
    /// and otherwise gets a bundled one
    #[arg(value_name = "BOT")]
    bots: Vec<String>,
    /// The last step to keep from the replay
    #[arg(long, value_name = "N")]
    step: u32,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    matches: MatchOptions,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (game, Replay { record, .. }) = args.source.load()?;
    args.matches.keep_seed(&record)?;
    let step = step_within(args.step, record.steps)?;
    let (name, count) = (game.info().name(), record.seats.len());
    if args.bots.len() > count {
        let given = args.bots.len();
        return Err(wrong_usage(format!(
            "this match has {count} seats, and {given} bots were given"
        )));
    }
    let mut seats = seated(&args.bots, name)?;
    let rules = RulesSource::of(&*game);
    for (seat, stand_in) in record.seats[seats.len()..].iter().zip(bots::fill_ins(&rules)) {
        let same: Option<NamedBot> = bots::bundled(&seat.bot, name);
        seats.push(Some(same.unwrap_or(stand_in)));
    }
    bots::name_apart(seats.iter_mut().flatten());
    // A match that somebody quit has the step at which they did as its limit.
    let steps = record.limits.steps.max(agon_core::Limits::DEFAULT.steps);
    let setup = args.matches.setup_from(agon_core::Limits { steps, ..record.limits });
    let interactive =
        InteractiveMatch { seed: record.seed, seats, opening: Some((&record, step)), tick: None };
    args.output.finish(&*game, &args.output.sit(&game, setup, interactive)?)
}
