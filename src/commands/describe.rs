use std::io::Write;

use agon_core::printable;
use agon_runner::reference::Reference;

use crate::options::GameOptions;
use crate::search::{print_json, rules_failed};

/// Show a game's parameters, and what its bots can read and set
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agon describe snake
  agon describe snake --rules > mysnake.asm")]
pub struct Args {
    #[command(flatten)]
    game: GameOptions,
    /// Print the rule file itself
    #[arg(long, conflicts_with = "json")]
    rules: bool,
    /// Print the same as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let game = args.game.load()?;
    let text = if args.rules {
        game.info().source.files[0].text.clone()
    } else {
        let reference = Reference::of(&game).map_err(|error| rules_failed(&*game, *error))?;
        if args.json {
            return print_json(&reference);
        }
        reference.to_string()
    };
    Ok(write!(std::io::stdout(), "{}", printable(&text))?)
}
