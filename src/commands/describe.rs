use std::io::Write;

use agon_core::printable;

use crate::options::GameOptions;

/// Show a game's parameters and what its bots can read
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    game: GameOptions,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", printable(&args.game.load()?.info().doc))?)
}
