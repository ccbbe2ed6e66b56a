use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::sync::Arc;

use agon_analysis::State;
use agon_core::{Game, Playback, PlaybackError, Record, Replay};
use agon_runner::replays;
use agon_tournament::Results;

use crate::options::{step_within, wrong_usage};
use crate::summary;
use crate::table::one_line;

/// Check a replay against its rules, and show it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  agon replay a.replay                          Who won, with faults and logs
  agon replay a.replay --step 40                The state after step 40
  agon replay a.replay --json                   Every state, one per line
  agon replay week3 --match 17 --out a.replay   Take a match out of a tournament")]
pub struct Args {
    #[command(flatten)]
    source: ReplaySource,
    /// List every step's moves
    #[arg(long, conflicts_with_all = ["step", "json"])]
    moves: bool,
    /// Show only the state after this step; 0 is the initial one
    #[arg(long, value_name = "N")]
    step: Option<u32>,
    /// Show the bots' whole logs and all of their faults
    #[arg(long)]
    log: bool,
    /// Save the replay as a file of its own
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print one state per line as JSON, from the initial one
    #[arg(long)]
    json: bool,
}

/// Where a command finds a replay.
#[derive(clap::Args)]
pub struct ReplaySource {
    /// A replay, or a tournament's folder together with --match
    pub file: PathBuf,
    /// The number of one of the tournament's matches, from 1
    #[arg(long = "match", value_name = "N")]
    pub number: Option<u64>,
}

impl ReplaySource {
    /// The replay, checked against its rules.
    pub fn load(&self) -> anyhow::Result<(Arc<dyn Game>, Replay)> {
        match self.number {
            Some(number) => {
                let results = Results::open(&self.file)?;
                Ok(replays::verify(results.replay(&results.outcome(number)?)?, &self.file)?)
            }
            None if !replays::is_replay(&self.file) && Results::open(&self.file).is_ok() => {
                Err(wrong_usage(format!(
                    "{} holds a whole tournament; choose one of its matches with --match N",
                    self.file.display()
                )))
            }
            None => Ok(replays::read(&self.file)?),
        }
    }
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (game, Replay { record, .. }) = args.source.load()?;
    args.step.map(|step| step_within(step, record.steps)).transpose()?;
    if let Some(path) = &args.out {
        replays::write(path, &*game, &record)?;
    }
    let out = &mut BufWriter::new(std::io::stdout().lock());
    if args.json || args.moves || args.step.is_some() {
        write_steps(out, &args, &*game, &record)?;
    }
    if !args.json && args.step.is_none() {
        summary::write(out, game.info(), &record, args.log)?;
        writeln!(out, "The replay agrees with its rules. Its digest is {}.", record.digest_text())?;
    }
    Ok(out.flush()?)
}

fn write_steps(
    out: &mut impl Write,
    args: &Args,
    game: &dyn Game,
    record: &Record,
) -> anyhow::Result<()> {
    let mut machine = game.machine();
    let written =
        Playback::new(game, &mut *machine, record).map_err(Into::into).and_then(|mut playback| {
            loop {
                if args.step.is_none_or(|step| step == playback.step()) {
                    write_step(out, args, game, &mut playback)?;
                }
                if playback.step() == args.step.unwrap_or(record.steps)
                    || !playback.advance(None)?
                {
                    return anyhow::Ok(());
                }
            }
        });
    // The last state of a match whose rules failed may be one that cannot be shown.
    let is_expected = |error: &anyhow::Error| record.rules_failed() && error.is::<PlaybackError>();
    written.or_else(|error| if is_expected(&error) { Ok(()) } else { Err(error) })
}

fn write_step(
    out: &mut impl Write,
    args: &Args,
    game: &dyn Game,
    playback: &mut Playback<'_>,
) -> anyhow::Result<()> {
    let last = playback.last_moves().to_vec();
    if !args.json && playback.step() > 0 {
        let moves = game.info().seats.iter().zip(&last);
        let moves =
            moves.filter_map(|(seat, mv)| Some(format!("{seat} {}", game.move_value((*mv)?))));
        writeln!(
            out,
            "Step {}: {}",
            playback.step(),
            one_line(&moves.collect::<Vec<_>>().join(", "))
        )?;
    }
    if !args.moves {
        let state = State::of(game, playback.machine(), &last).map_err(PlaybackError::Rules)?;
        match args.json {
            true => writeln!(out, "{}", serde_json::to_string(&state)?)?,
            false => {
                state.facts.iter().try_for_each(|fact| writeln!(out, "  {}", one_line(fact)))?
            }
        }
    }
    Ok(())
}
