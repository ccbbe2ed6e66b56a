use std::io::Write;
use std::path::PathBuf;

use agon_core::Replay;
use agon_runner::bots;
use agon_runner::play::{Choice, Rerun, rerun, seat_for_rerun};
use agon_viewer::Audience;
use anyhow::bail;
use serde_json::json;

use super::replay::ReplaySource;
use crate::options::{MatchOptions, seat_named, step_within, wrong_usage};
use crate::table::{counted, one_line};
use crate::{pages, summary};

const SHOWN_DIFFERENCES: usize = 10;

/// Run a bot again on the states of a replay, to reproduce a failure or to try a fix
///
/// The bot gets the states, limits and random numbers that its seat had. Whatever it chooses now,
/// the match goes on as recorded.
#[derive(clap::Args)]
#[command(mut_arg("seed", |seed| seed.hide(true)), after_help = "\
Examples:
  agon rerun a.replay mybot.lua                 Its faults and log, and where it now differs
  agon rerun a.replay mybot.lua --step 40       Stop after step 40
  agon rerun a.replay new.lua --seat red        Another bot in red's place
  agon rerun a.replay mybot.lua --watch         The match, with what the bot prints and draws now")]
pub struct Args {
    #[command(flatten)]
    source: ReplaySource,
    /// A bundled bot, a file or a folder
    bot: String,
    /// The seat to take [default: the one in which a bot of this name sat, or the only one
    /// without a bundled bot]
    #[arg(long)]
    seat: Option<String>,
    /// Stop after this step [default: the last]
    #[arg(long, value_name = "N")]
    step: Option<u32>,
    /// Open the match in the browser, with this run's log, marks, faults and fuel
    #[arg(long)]
    watch: bool,
    /// Write that page to a file
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,
    /// Show the whole log, all faults and all differences
    #[arg(long)]
    log: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    matches: MatchOptions,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (game, Replay { mut record, .. }) = args.source.load()?;
    args.matches.keep_seed(&record)?;
    let entry = bots::load(&args.bot, game.info().name())?;
    let seat = match &args.seat {
        Some(name) => seat_named(game.info(), name)?,
        None => seat_for_rerun(game.info(), &record, &entry).map_err(wrong_usage)?,
    };
    let until = args.step.map_or(Ok(record.steps), |step| step_within(step, record.steps))?;
    let run = rerun(&game, args.matches.setup_from(record.limits), &record, seat, entry, until)?;

    let (out, name) = (&mut std::io::stdout().lock(), &game.info().seats[seat]);
    let unloaded = run.seat.faults.first().filter(|_| run.seat.forfeit == Some(0));
    if args.json {
        write_json(out, name, &run)?;
    }
    if let Some(fault) = unloaded {
        bail!("cannot load `{}`: {}", one_line(&run.seat.bot), summary::described(fault));
    }
    if !args.json {
        write_text(out, name, &run, args.log)?;
    }
    if args.watch || args.html.is_some() {
        run.annotate(&mut record.seats[seat]);
        let page = agon_runner::page(&*game, &record, Audience::Authors)?;
        pages::show(&page.opening_at(args.step), args.html.as_deref())?;
    }
    Ok(())
}

fn write_text(out: &mut impl Write, name: &str, run: &Rerun, all: bool) -> std::io::Result<()> {
    let differs =
        |choice: &&Choice| choice.chosen.as_ref().is_some_and(|mv| *mv != choice.recorded);
    let (opening, choices) = run.choices.split_at(run.choices.partition_point(|it| it.in_opening));
    let differences: Vec<&Choice> = choices.iter().filter(differs).collect();
    let silent = choices.iter().filter(|choice| choice.chosen.is_none()).count();
    let after = if opening.is_empty() { "" } else { " after the opening" };
    writeln!(
        out,
        "{} made {}{after}: {} as in the replay, {} otherwise, {silent} without a move.",
        one_line(&format!("{name} ({})", run.seat.bot)),
        counted(choices.len() as u64, "decision", "decisions"),
        choices.len() - differences.len() - silent,
        differences.len(),
    )?;
    let shown = if all { differences.len() } else { SHOWN_DIFFERENCES };
    for Choice { step, chosen, recorded, .. } in differences.iter().take(shown) {
        let chosen = chosen.as_deref().unwrap_or_default();
        writeln!(out, "  step {step}: {}", one_line(&format!("{chosen} instead of {recorded}")))?;
    }
    if differences.len() > shown {
        writeln!(out, "  ({} more; --log shows all)", differences.len() - shown)?;
    }
    if let Some(step) = run.seat.forfeit {
        writeln!(out, "It forfeits in step {step}.")?;
    }
    summary::write_seat(out, name, &run.seat, all)
}

fn write_json(
    out: &mut impl Write,
    name: &str,
    Rerun { seat, choices }: &Rerun,
) -> std::io::Result<()> {
    let decisions = choices.iter().zip(&seat.decisions).map(|(choice, fuel)| {
        json!({"step": choice.step, "move": choice.chosen, "recorded": choice.recorded,
               "opening": choice.in_opening, "fuel": fuel})
    });
    let faults = seat
        .faults
        .iter()
        .map(|fault| json!({"step": fault.step, "kind": fault.kind, "message": fault.to_string()}));
    let result = json!({
        "seat": name,
        "bot": seat.bot,
        "forfeit": seat.forfeit.is_some(),
        "decisions": Vec::from_iter(decisions),
        "log": seat.log,
        "faults": Vec::from_iter(faults),
    });
    writeln!(out, "{result}")
}
