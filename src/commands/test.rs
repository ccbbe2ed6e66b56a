use std::io::Write;

use agon_core::printable;
use agon_runner::rules_source::RulesSource;
use agon_runner::scenarios;
use anyhow::bail;

use super::test_bot::{self, BotTestOptions};
use crate::options::{MatchOptions, wrong_usage};
use crate::table::counted;

/// Run a game's scenarios, or try a bot on test positions
#[derive(clap::Args)]
#[command(mut_arg("seed", |arg| arg.hide(true)), mut_arg("max_steps", |arg| arg.hide(true)))]
#[command(mut_group("MatchOptions", |group| group.requires("bot")))]
#[command(after_help = "\
Examples:
  agon test snake           The scenarios of a bundled game
  agon test pacman.asm      Those in pacman.asm and in pacman.test.asm beside it
  agon test maze.kif        Those in maze.test.kif
  agon test snake bot.lua   Whether this bot passes Snake's test positions")]
pub struct Args {
    /// A bundled game (see `agon list`), or a rule file
    game: String,
    /// A bot to try on the test positions
    bot: Option<String>,
    /// Set a parameter of the rules, in the scenarios that do not set it themselves
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = crate::options::setting)]
    settings: Vec<(String, String)>,
    #[command(flatten)]
    options: BotTestOptions,
    #[command(flatten)]
    matches: MatchOptions,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    if let Some(bot) = &args.bot {
        if args.matches.seed.is_some() || args.matches.max_steps.is_some() {
            return Err(wrong_usage(
                "a position has its own seeds and steps; leave those options out",
            ));
        }
        let rules = RulesSource::locate(&args.game, &args.settings)?;
        return test_bot::run(&rules, bot, &args.options, &args.matches);
    }
    let results = scenarios::run(&args.game, &args.settings)?;
    let mut out = std::io::stdout().lock();
    for result in &results {
        let verdict = if result.failure.is_some() { "FAILED" } else { "ok" };
        writeln!(out, "{verdict:6}  {}", printable(&result.title))?;
        result.failure.iter().try_for_each(|failure| writeln!(out, "\n{failure}\n\n"))?;
    }
    let total = counted(results.len() as u64, "scenario", "scenarios");
    match results.iter().filter(|result| result.failure.is_some()).count() {
        0 => Ok(writeln!(out, "\n{total} passed.")?),
        failed => bail!("{failed} of {total} failed"),
    }
}
