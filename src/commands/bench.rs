use std::io::Write;
use std::time::Duration;

use serde_json::json;

use crate::options::{GameOptions, seconds};
use crate::search::{print_json, rules_failed};
use crate::table::grouped;

/// Measure how fast a game's rules run, in random playouts on one thread
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agon bench connect4
  agon bench rules.kif --batch --seconds 5 --json")]
pub struct Args {
    #[command(flatten)]
    game: GameOptions,
    /// How long to play
    #[arg(long, value_name = "S", default_value = "2", value_parser = seconds)]
    seconds: Duration,
    /// Play many matches at once where the rules allow it, as a bot's `playouts` does
    #[arg(long)]
    batch: bool,
    /// Print {"playouts_per_second", "steps_per_second", "mean_length"}
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let game = args.game.load()?;
    let totals = agon_runner::bench::measure(&*game, args.seconds, args.batch)
        .map_err(|error| rules_failed(&*game, *error))?;
    let (playouts_rate, steps_rate) = (totals.playouts_per_second(), totals.steps_per_second());
    let mean_length = totals.mean_length();
    if args.json {
        return print_json(&json!({
            "playouts_per_second": playouts_rate,
            "steps_per_second": steps_rate,
            "mean_length": mean_length,
        }));
    }
    let rate = |rate: f64| match rate < 100.0 {
        true => format!("{rate:.1}"),
        false => grouped(rate as u64),
    };
    let (playouts_rate, steps_rate) = (rate(playouts_rate), rate(steps_rate));
    Ok(writeln!(
        std::io::stdout(),
        "{playouts_rate} playouts/s, {steps_rate} steps/s, {mean_length:.1} steps per playout"
    )?)
}
