use std::io::Write;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use agon_core::{Ending, Game, Record, printable};
use agon_runner::bots::{self, NamedBot};
use agon_runner::play::{EarlyWorker, MatchJob, Runner, Setup, play_live};
use agon_runner::replays;
use agon_runner::result::{MatchResult, NEVER_MOVES};
use agon_runner::rules_source::RulesSource;
use agon_viewer::Audience;
use anyhow::bail;

use crate::options::{GameOptions, MatchOptions, seats_allowed, wrong_usage};
use crate::table::one_line;
use crate::terminal::{self, HUMAN, InteractiveMatch};
use crate::{pages, summary};

/// Play one match
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  agon play snake                                  Bundled bots take every seat
  agon play snake mybot.lua greedy                 Two bots, so two seats
  agon play snake mybot.lua --watch                Then see it in the browser
  agon play snake human mybot.lua                  Play your bot with the arrow keys
  agon play snake mybot.lua --seed 7 --replay a.replay
  agon play snake mybot.lua --realtime --tick 10   The rules do not wait for the bots")]
pub struct Args {
    #[command(flatten)]
    game: GameOptions,
    /// Bundled bots, files, folders or `human`, in seat order. Bundled bots fill the seats that are left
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
    /// Open the finished match in the browser
    #[arg(long)]
    watch: bool,
    /// Animate the match in the terminal while it is played
    #[arg(long)]
    live: bool,
    /// Show the bots' whole logs and all of their faults
    #[arg(long)]
    log: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let rules =
        RulesSource::locate(&args.game.game, &args.game.settings)?.for_seats(args.bots.len());
    let mut players = seated(&args.bots, rules.name())?;
    let bots: Vec<NamedBot> = players.iter().flatten().cloned().collect();
    let is_stepwise = args.realtime || args.output.live || bots.len() < players.len();
    let early_worker = if is_stepwise { None } else { EarlyWorker::new(&rules, &bots)? };
    let game = rules.compile()?;
    let seats = game.info().seats.len();
    if players.len() > seats {
        let room = match rules.sets_seats() {
            true => format!("`seats` is set to {seats}"),
            false => seats_allowed(game.info()),
        };
        return Err(wrong_usage(format!("{room}, and {} bots were given", players.len())));
    }
    players.extend(bots::fill_ins(&rules).take(seats - players.len()).map(Some));
    bots::name_apart(players.iter_mut().flatten());

    let (seed, setup) = (args.matches.seed()?, args.matches.setup(game.info()));
    let record = if is_stepwise {
        let tick = args.realtime.then(|| Duration::from_millis(args.tick));
        args.output.sit(
            &game,
            setup,
            InteractiveMatch { seed, seats: players, opening: None, tick },
        )?
    } else {
        let job = MatchJob::new(seed, players.into_iter().flatten().collect());
        let played = Runner::new(game.clone(), setup).with(early_worker).observe(job)?;
        for (seat, moved) in played.record.seats.iter().zip(played.moved) {
            if !moved && !seat.decisions.is_empty() && seat.faults.is_empty() {
                eprintln!("warning: `{}` {NEVER_MOVES}", one_line(&seat.bot));
            }
        }
        played.record
    };
    args.output.finish(&*game, &record)
}

/// The bots of these names, with `None` for a person.
pub fn seated(names: &[String], game: &str) -> anyhow::Result<Vec<Option<NamedBot>>> {
    let load = |name: &String| match name.strip_prefix(bots::BUNDLED_PREFIX) {
        Some(HUMAN) => Ok(None),
        None if name == HUMAN => Ok(bots::check_no_folder(name, ".".as_ref()).map(|()| None)?),
        _ => anyhow::Ok(Some(bots::load(name, game)?)),
    };
    names.iter().map(load).collect()
}

impl Output {
    /// Plays a match step by step: on the screen if that was asked for, or if a person plays.
    pub fn sit(
        &self,
        game: &Arc<dyn Game>,
        setup: Setup,
        interactive: InteractiveMatch,
    ) -> anyhow::Result<Record> {
        if self.live && !terminal::is_interactive() {
            return Err(wrong_usage("--live needs a terminal; --watch opens the browser instead"));
        }
        if self.live || interactive.seats.iter().any(Option::is_none) {
            return Ok(terminal::play(game, setup, interactive)?);
        }
        let live = interactive.into_live(|| unreachable!("every seat has a bot"));
        Ok(play_live(game, setup, live, &mut |_, record| match record.load_failures().next() {
            Some(_) => ControlFlow::Break(()),
            None => ControlFlow::Continue(()),
        })?)
    }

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
        } else if unloaded.is_empty() && !record.rules_failed() {
            summary::write(out, game.info(), record, self.log)?;
        }
        saved.transpose()?;
        if self.watch && unloaded.is_empty() {
            pages::show(&agon_runner::page(game, record, Audience::Authors)?, None)?;
        }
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
