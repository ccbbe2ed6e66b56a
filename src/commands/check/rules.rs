use std::io::Write;

use agon_analysis::{self as analysis, Effort, Finding, Report};
use agon_core::{Game, GameInfo, Machine, Severity, printable};
use anyhow::ensure;
use serde_json::{Value, json};

use super::{Args, Evidence, watch_hint};
use crate::search::{print_json, progress, stop_reason, walk_command};
use crate::table::{self, counted, grouped};

/// A longer path is left to the replay.
const MAX_STEPS_SHOWN: usize = 30;

pub(super) fn check(args: &Args) -> anyhow::Result<()> {
    let game = args.game.load()?;
    let (game, info) = (&*game, game.info());
    let usual = Effort::of(info);
    let effort = Effort {
        size: args.size.or(usual.size),
        matches: args.count.unwrap_or(usual.matches),
        steps: args.count.map_or(usual.steps, |count| usual.steps.max(u64::from(count) * 1000)),
        work: args.count.map_or(usual.work, |_| u64::MAX),
        match_steps: args.matches.max_steps.unwrap_or(usual.match_steps),
        seed: args.matches.seed.unwrap_or(usual.seed),
    };
    let drawing = |machine: &mut dyn Machine| agon_viewer::drawing_problems(game, machine);
    let mut report = analysis::check(game, effort, &drawing, progress());
    report.findings.extend(agon_runner::explain::warnings(game).into_iter().map(Finding::from));

    let mut evidence = Evidence { args, game, count: 0 };
    let mut findings = Vec::new();
    for finding in &report.findings {
        let is_wanted = finding.diagnostic.severity == Severity::Error || args.replay.is_some();
        let replay = finding.record.as_ref().filter(|_| is_wanted).and_then(|r| evidence.save(r));
        if args.json {
            findings.push(finding_json(game, finding, replay));
            continue;
        }
        let mut diagnostic = finding.diagnostic.clone();
        let path = finding.path.as_ref();
        if let Some(path) =
            path.filter(|path| path.steps.len() <= MAX_STEPS_SHOWN || replay.is_none())
        {
            let command = walk_command(&args.game, game, path, finding.seed);
            diagnostic = diagnostic.hint(format!("to see it: {command}"));
        }
        diagnostic.hints.extend(replay.as_deref().map(watch_hint));
        writeln!(std::io::stdout(), "{}\n", diagnostic.render(&info.source.files).trim_end())?;
    }
    let faults = report.count(Severity::Error);
    if args.json {
        print_json(&json!({
            "passed": faults == 0,
            "exhaustive": report.stopped.is_none() && !report.was_blocked,
            "states": report.states,
            "transitions": report.transitions,
            "matches": report.matches,
            "careful_matches": report.careful_matches,
            "findings": findings,
            "seats": report.seats,
            "favoured": report.favoured.map(|seat| &info.seats[seat]),
        }))?;
    } else {
        summarize(&mut std::io::stdout().lock(), info, &report)?;
    }
    ensure!(faults == 0, "{} has {}", info.name(), counted(faults as u64, "fault", "faults"));
    Ok(())
}

fn finding_json(game: &dyn Game, finding: &Finding, replay: Option<String>) -> Value {
    let (diagnostic, files) = (&finding.diagnostic, &game.info().source.files);
    let places = diagnostic.labels.iter().map(|(span, text)| {
        json!({"file": files[span.file as usize].name, "line": span.line(files), "text": text})
    });
    let start = finding.path.as_ref().map(|path| path.start.draws_text());
    json!({
        "severity": if diagnostic.severity == Severity::Error { "error" } else { "warning" },
        "message": diagnostic.message,
        "places": places.collect::<Vec<_>>(),
        "path": finding.path.as_ref().map(|path| path.texts(game)),
        "seed": finding.seed.map(|seed| seed.to_string()),
        "start": start.filter(|draws| !draws.is_empty()),
        "replay": replay,
    })
}

fn summarize(out: &mut impl Write, info: &GameInfo, report: &Report) -> std::io::Result<()> {
    let states = counted(report.states as u64, "state", "states");
    let transitions = counted(report.transitions as u64, "transition", "transitions");
    let mut matches = counted(report.matches.into(), "random match", "random matches");
    if report.careful_matches > 0 {
        matches += &format!(" and {} careful ones", grouped(report.careful_matches.into()));
    }
    match report.stopped {
        None if report.was_blocked => {
            writeln!(out, "Exhaustive up to the faults: {states} and {transitions}; {matches}.")?
        }
        None => writeln!(out, "Exhaustive: all {states} and {transitions}; {matches}.")?,
        Some(stopped) => writeln!(
            out,
            "Not exhaustive: {matches}, and the {states} nearest to the start;\n{}.",
            stop_reason(stopped)
        )?,
    }
    if report.seats.len() > 1 {
        let rows = info.seats.iter().zip(&report.seats).map(|(name, seat)| {
            [name.clone(), format!("{:.1}%", 100.0 * seat.wins), format!("{:.1}", seat.mean_score)]
        });
        writeln!(out)?;
        table::write(out, ["Seat", ">Wins", ">Mean score"], rows)?;
        match report.favoured.map(|seat| printable(&info.seats[seat])) {
            Some(seat) => writeln!(
                out,
                "In random play, {seat} has an advantage; tournaments rotate the seats."
            )?,
            None => writeln!(out, "In random play, no seat has a measurable advantage.")?,
        }
    }
    match (report.count(Severity::Error), report.count(Severity::Warning)) {
        (0, 0) => writeln!(out, "\nNo faults."),
        (0, warnings) => {
            writeln!(out, "\nNo faults, {}.", counted(warnings as u64, "warning", "warnings"))
        }
        _ => Ok(()),
    }
}
