use std::io::Write;

use agon_analysis::{Perft, perft};
use serde::Serialize;

use crate::options::GameOptions;
use crate::search::{SizeOptions, note_stop, print_json, rules_failed};

/// Count the paths of each length through a game
///
/// Terminal states are not expanded, and each outcome of a `choose` makes a path of its own. Two
/// descriptions of one game have the same counts, which makes this a test of the rules.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agon perft tictactoe 9
  agon perft connect4 7 --set columns=8 --json")]
pub struct Args {
    #[command(flatten)]
    game: GameOptions,
    /// The length of the longest paths, in steps
    #[arg(value_parser = clap::value_parser!(u32).range(..=100_000))]
    depth: u32,
    /// Print {"counts": […]}
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    size: SizeOptions,
}

#[derive(Serialize)]
struct Json {
    counts: Vec<u128>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stopped: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let game = args.game.load()?;
    let Perft { counts, stopped } = perft(&*game, args.depth as usize, &mut args.size.meter())
        .map_err(|error| {
            rules_failed(&*game, error.hint("`agon check` finds the steps that lead to this"))
        })?;
    if args.json {
        print_json(&Json { counts, stopped: stopped.map(|stopped| stopped.to_string()) })?;
    } else {
        let width = counts.iter().max().map_or(0, |most| most.to_string().len()).max(5);
        let mut out = std::io::stdout().lock();
        writeln!(out, "steps  {:>width$}", "paths")?;
        for (count, length) in counts.iter().zip(1..) {
            writeln!(out, "{length:>5}  {count:>width$}")?;
        }
    }
    Ok(note_stop(stopped)?)
}
