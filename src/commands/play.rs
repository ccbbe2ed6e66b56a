use std::io::Write;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Duration;

use agon_arena::bots::{self, Entry};
use agon_arena::recipe::Recipe;
use agon_arena::replays;
use agon_arena::result::MatchResult;
use agon_arena::runner::{HeadStart, Job, Live, Player, Runner, play_live};
use agon_core::{Ending, Game, Record, printable};
use anyhow::bail;

use crate::options::{GameOptions, MatchOptions, seats_allowed, wrong_usage};
use crate::summary;
use crate::table::one_line;

/// Play one match
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  agon play snake                                  Bundled bots take every seat
  agon play snake mybot.lua greedy                 Two bots, so two seats
  agon play snake mybot.lua --seed 7 --replay a.replay
  agon play snake mybot.lua --realtime --tick 10   The rules do not wait for the bots")]
pub struct Args {
    #[command(flatten)]
    game: GameOptions,
    /// Bundled bots, files or folders, in seat order. Bundled bots fill the seats that are left
    #[arg(value_name = "BOT")]
    bots: Vec<String>,
    /// Step on a clock, and play whichever move each bot has set by then
    #[arg(long)]
    realtime: bool,
    /// Milliseconds from one step to the next in real time
    #[arg(long, value_name = "MS", default_value_t = 20, requires = "realtime",
          value_parser = clap::value_parser!(u64).range(1..=60_000))]
    tick: u64,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    matches: MatchOptions,
}

/// What to do with a finished match.
#[derive(clap::Args)]
pub struct Output {
    /// Save the match, for `agon watch` and `agon replay`
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// Show the bots' whole logs and all of their faults
    #[arg(long)]
    log: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let recipe = Recipe::locate(&args.game.game, &args.game.settings)?.for_seats(args.bots.len());
    let bots = args.bots.iter().map(|bot| bots::load(bot, recipe.name()));
    let mut bots = bots.collect::<Result<Vec<Entry>, _>>()?;
    let head_start = if args.realtime { None } else { HeadStart::new(&recipe, &bots)? };
    let game = recipe.compile()?;
    let seats = game.info().seats.len();
    if bots.len() > seats {
        let room = match recipe.sets_seats() {
            true => format!("`seats` is set to {seats}"),
            false => seats_allowed(game.info()),
        };
        return Err(wrong_usage(format!("{room}, and {} bots were given", bots.len())));
    }
    bots.extend(bots::fill_ins(&recipe).take(seats - bots.len()));

    let (seed, setup) = (args.matches.seed()?, args.matches.setup(game.info()));
    let record = if args.realtime {
        let players = bots.into_iter().map(Player::Bot).collect();
        let live =
            Live { seed, players, opening: None, tick: Some(Duration::from_millis(args.tick)) };
        play_live(&game, setup, live, &mut |_, record| match record.load_failures().next() {
            Some(_) => ControlFlow::Break(()),
            None => ControlFlow::Continue(()),
        })?
    } else {
        Runner::new(game.clone(), setup).with(head_start).play(Job::new(seed, bots))?
    };
    args.output.finish(&*game, &record)
}

impl Output {
    /// Saves and prints the match. It is an error if the rules failed or a bot did not load.
    pub fn finish(&self, game: &dyn Game, record: &Record) -> anyhow::Result<()> {
        // Saved first, since printing ends the command if nobody reads it.
        let saved = self.replay.as_ref().map(|path| replays::write(path, game, record));
        let unloaded = record.load_failures().map(|(seat, fault)| {
            format!("cannot load `{}`: {}", one_line(&seat.bot), summary::described(fault))
        });
        let unloaded: Vec<String> = unloaded.collect();
        let out = &mut std::io::stdout().lock();
        if self.json {
            writeln!(out, "{}", serde_json::to_string(&MatchResult::of(game.info(), record))?)?;
        } else if unloaded.is_empty() && !matches!(record.ending, Ending::RuleFault(_)) {
            summary::write(out, game.info(), record, self.log)?;
        }
        saved.transpose()?;
        if let Ending::RuleFault(message) = &record.ending {
            eprintln!("{}\n", printable(message.trim_end()));
            let evidence = match &self.replay {
                Some(path) => format!("{} leads up to it", path.display()),
                None => format!("`--seed {} --replay FILE` saves the way to it", record.seed),
            };
            bail!(
                "the rules failed in step {}, which is no bot's fault; {evidence}",
                record.steps + 1
            );
        }
        if !unloaded.is_empty() {
            bail!(unloaded.join("\nerror: "));
        }
        Ok(())
    }
}
