use std::io::Write;

use agon_core::printable;
use agon_runner::scenarios;
use anyhow::bail;

use crate::table::counted;

/// Run a game's scenarios
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  agon test snake        The scenarios of a bundled game
  agon test pacman.asm   Those in pacman.asm and in pacman.test.asm beside it
  agon test maze.kif     Those in maze.test.kif")]
pub struct Args {
    /// A bundled game (see `agon list`), or a rule file
    game: String,
    /// Set a parameter of the rules, in the scenarios that do not set it themselves
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = crate::options::setting)]
    settings: Vec<(String, String)>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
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
