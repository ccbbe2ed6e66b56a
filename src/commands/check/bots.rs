use std::io::Write;

use agon_core::{GameInfo, Limits, printable};
use agon_runner::bots::{self, NamedBot};
use agon_runner::rules_source::RulesSource;
use agon_runner::trial::Trial;
use anyhow::ensure;
use indicatif::ProgressBar;
use serde_json::{Value, json};

use super::{Args, Evidence, watch_hint};
use crate::search::print_json;
use crate::summary::described;
use crate::table::{counted, grouped, one_line};

const MATCHES: u32 = 6;

pub(super) fn check(args: &Args) -> anyhow::Result<()> {
    let rules = RulesSource::locate(&args.game.game, &args.game.settings)?;
    let game = rules.compile()?;
    let (info, setup) = (game.info(), args.matches.setup(game.info()));
    let opponents: Vec<NamedBot> = bots::fill_ins(&rules).take(info.seats.len() - 1).collect();
    let matches = args.count.unwrap_or(MATCHES.max(info.seats.len() as u32));
    let seed = args.matches.seed.unwrap_or_default();

    let mut evidence = Evidence { args, game: &*game, count: 0 };
    let (mut reports, mut failed) = (Vec::new(), 0);
    let out = &mut std::io::stdout();
    let mut loaded = Vec::from_iter(args.bots.iter().map(|given| bots::load(given, rules.name())));
    bots::name_apart(loaded.iter_mut().flatten());
    for (given, bot) in args.bots.iter().zip(loaded) {
        let bot = match bot {
            Ok(bot) => bot,
            // One bot that is not there does not keep the others from being checked.
            Err(error) if args.bots.len() > 1 => {
                eprintln!("error: {}", printable(&error.to_string()));
                reports.push(json!({"bot": given, "passed": false, "error": error.to_string()}));
                failed += 1;
                continue;
            }
            Err(error) => return Err(error.into()),
        };
        let bar = ProgressBar::new(matches.into());
        let trial = Trial::run(&game, setup, &bot, &opponents, matches, seed, || bar.inc(1));
        bar.finish_and_clear();
        let trial = trial?;
        let replay =
            trial.evidence.as_ref().filter(|_| trial.loaded()).and_then(|r| evidence.save(r));
        failed += u64::from(!trial.passed());
        if args.json {
            reports.push(trial_json(&bot, &trial, replay));
        } else {
            write_trial(out, info, &setup.limits, &bot, &trial)?;
            replay
                .iter()
                .try_for_each(|path| writeln!(out, "  {}", one_line(&watch_hint(path))))?;
        }
    }
    if args.json {
        print_json(&json!({"passed": failed == 0, "bots": reports}))?;
    }
    ensure!(failed == 0, "{} did not pass", counted(failed, "bot", "bots"));
    Ok(())
}

fn trial_json(bot: &NamedBot, trial: &Trial, replay: Option<String>) -> Value {
    let faults = trial.faults.iter().map(|(fault, count)| {
        json!({"step": fault.step, "kind": fault.kind, "message": fault.to_string(), "count": count})
    });
    json!({
        "bot": bot.name,
        "passed": trial.passed(),
        "matches": trial.matches,
        "wins": trial.wins,
        "forfeits": trial.forfeits,
        "decisions": trial.decisions,
        "peak_fuel": trial.peak_fuel,
        "never_moves": trial.never_moves,
        "faults": faults.collect::<Vec<_>>(),
        "warnings": trial.bad_marks,
        "rule_fault": trial.rule_fault,
        "replay": replay,
    })
}

fn write_trial(
    out: &mut impl Write,
    info: &GameInfo,
    limits: &Limits,
    bot: &NamedBot,
    trial: &Trial,
) -> std::io::Result<()> {
    let (name, matches) = (one_line(&bot.name), counted(trial.matches.into(), "match", "matches"));
    match trial.forfeits {
        _ if !trial.loaded() => {
            writeln!(out, "{name} does not load, and would forfeit every match.")?
        }
        _ if trial.passed() => writeln!(out, "{name} passes: no faults in {matches}.")?,
        0 => writeln!(out, "{name} does not pass, in {matches}.")?,
        forfeits => writeln!(out, "{name} does not pass, and forfeited {forfeits} of {matches}.")?,
    }
    for (fault, count) in &trial.faults {
        writeln!(
            out,
            "  {}, {}: {}",
            fault.kind,
            counted((*count).into(), "time", "times"),
            described(fault)
        )?;
    }
    if trial.never_moves {
        let controlled = one_line(&info.controlled);
        writeln!(
            out,
            "  It never moves: `decide` must assign `game.{controlled}`, or return a move."
        )?;
    }
    for problem in &trial.bad_marks {
        writeln!(out, "  warning: {}", one_line(problem))?;
    }
    if let Some(message) = &trial.rule_fault {
        writeln!(
            out,
            "  The rules failed, which is no fault of the bot:\n{}",
            printable(message.trim_end())
        )?;
    }
    if trial.loaded() {
        let (peak, budget) = (grouped(trial.peak_fuel), grouped(limits.fuel));
        writeln!(
            out,
            "  It came first in {} of them; its costliest decision took {peak} of {budget} fuel.",
            trial.wins
        )?;
    }
    Ok(())
}
