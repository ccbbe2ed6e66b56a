use std::io::Write;
use std::time::{Duration, Instant};

use agon_core::{Chance, Limits, RuleError, Seed};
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

/// Fewer playouts than this leave part of a batch idle.
const BATCH: u64 = 512;

struct Totals {
    playouts: u64,
    steps: u64,
    time: Duration,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let game = args.game.load()?;
    let mut machine = game.machine();
    let (mut chance, mut stream) = (Chance::of_match(Seed(0)), Seed(0).stream("bench", 0));
    let mut play = |playouts| -> Result<Totals, RuleError> {
        machine.start(&mut chance)?;
        let began = Instant::now();
        let played = machine.playouts(playouts, Limits::DEFAULT.steps, args.batch, &mut stream)?;
        Ok(Totals { playouts, steps: played.steps, time: began.elapsed() })
    };
    let Totals { playouts, steps, time } =
        measure(&mut play, &args).map_err(|error| rules_failed(&*game, *error))?;
    let [playouts_rate, steps_rate] = [playouts, steps].map(|n| n as f64 / time.as_secs_f64());
    let mean_length = steps as f64 / playouts as f64;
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

/// Doubles the size of a round until it is worth timing, and repeats that round until time is up.
fn measure(
    play: &mut dyn FnMut(u64) -> Result<Totals, RuleError>,
    args: &Args,
) -> Result<Totals, RuleError> {
    // The first call may prepare the rules for playouts, which is part of loading them.
    play(1)?;
    let (began, time) = (Instant::now(), args.seconds);
    let is_too_small = |round: &Totals| {
        round.time < time / 50 && round.playouts < 1 << 40 || args.batch && round.playouts < BATCH
    };
    let mut totals = play(1)?;
    while is_too_small(&totals) && began.elapsed() < time {
        totals = play(2 * totals.playouts)?;
    }
    let size = totals.playouts;
    while began.elapsed() < time {
        let round = play(size)?;
        totals.playouts = totals.playouts.saturating_add(round.playouts);
        totals.steps += round.steps;
        totals.time += round.time;
    }
    Ok(Totals { time: totals.time.max(Duration::from_nanos(1)), ..totals })
}
