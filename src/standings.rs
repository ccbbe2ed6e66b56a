//! What a tournament prints when it is over.

use std::io::Write;
use std::path::Path;

use agon_core::{MAX_SEATS, listed, printable};
use agon_course::report::{Report, Unusable};
use agon_course::tournament::FinishedTournament;
use agon_tournament::knockout::Bracket;
use agon_tournament::{Shard, Standings};
use anyhow::bail;
use serde::Serialize;

use crate::knockout;
use crate::table::{self, counted, grouped, one_line};

#[derive(Serialize)]
struct StandingsAndReport<'a> {
    #[serde(flatten)]
    standings: &'a Standings,
    #[serde(flatten)]
    report: &'a Report,
    #[serde(skip_serializing_if = "Option::is_none")]
    knockout: Option<&'a Bracket>,
}

/// Prints the standings. It is an error, after that, if the rules failed in some match.
pub fn write(finished: &FinishedTournament, folder: &Path, json: bool) -> anyhow::Result<()> {
    let FinishedTournament { standings, report, rule_fault, .. } = finished;
    let knockout = finished.knockout.as_ref();
    let no_report = Report::default();
    let report = report.as_ref().unwrap_or(&no_report);
    let out = &mut std::io::stdout().lock();
    if json {
        writeln!(
            out,
            "{}",
            serde_json::to_string(&StandingsAndReport { standings, report, knockout })?
        )?;
    } else {
        write_table(out, standings)?;
        write_unusable(out, &report.unusable)?;
        if let Some(bracket) = knockout {
            writeln!(out)?;
            knockout::write_table(out, bracket)?;
        }
    }
    if !report.notes.is_empty() {
        eprintln!("\n{}", printable(&report.notes.join("\n")));
    }
    knockout.map_or(Ok(()), |bracket| knockout::conclude(bracket, folder))?;
    if standings.stalled > 0 {
        let matches = counted(standings.stalled, "match", "matches");
        eprintln!(
            "warning: in {matches} a bot stalled, which is judged by processor time, not by fuel"
        );
    }
    if let Some(number) = standings.first_void {
        if let Some(message) = rule_fault {
            eprintln!("{}\n", printable(message.trim_end()));
        }
        bail!(
            "the rules failed in {}, which count for nobody; `agon replay {} --match {number}` \
             shows the first",
            counted(standings.void, "match", "matches"),
            folder.display(),
        );
    }
    if report.void_in_grading > 0 {
        bail!(
            "the rules failed in {}, which count for nobody; `agon check` may find the cause",
            counted(report.void_in_grading, "grading match", "grading matches"),
        );
    }
    Ok(())
}

/// Prints a knockout that has no standings of its own.
pub fn write_knockout(bracket: &Bracket, folder: &Path, json: bool) -> anyhow::Result<()> {
    let out = &mut std::io::stdout().lock();
    match json {
        true => writeln!(out, "{}", serde_json::json!({"knockout": bracket}))?,
        false => knockout::write_table(out, bracket)?,
    }
    knockout::conclude(bracket, folder)
}

pub fn write_shard(shard: Shard, played_now: u64, folder: &Path, json: bool) -> anyhow::Result<()> {
    let line = match json {
        true => {
            serde_json::json!({"shard": shard.to_string(), "played_now": played_now}).to_string()
        }
        false => {
            format!("Shard {shard} is done. When all are, run `agon merge {}`.", folder.display())
        }
    };
    Ok(writeln!(std::io::stdout(), "{}", printable(&line))?)
}

fn write_table(out: &mut impl Write, standings: &Standings) -> std::io::Result<()> {
    // Nobody wins a game for one.
    let is_solo = standings.seats.len() == 1;
    let rows = standings.standings.iter().map(|row| {
        [
            row.rank.to_string(),
            row.bot.clone(),
            format!("{:.0}", row.rating),
            format!("{:.0} to {:.0}", row.low, row.high),
            grouped(row.matches),
            if is_solo { row.score.to_string() } else { grouped(row.wins) },
            grouped(row.forfeits),
        ]
    });
    let success = if is_solo { ">Mean score" } else { ">Wins" };
    let headings = [">Rank", "Bot", ">Rating", ">95% interval", ">Matches", success, ">Forfeits"];
    table::write(out, headings, rows)?;
    let matches = counted(standings.matches, "match", "matches");
    let decisions = counted(standings.decisions, "decision", "decisions");
    writeln!(out, "\n{matches} ({} played now), {decisions}.", grouped(standings.played_now))?;
    if standings.repeated > 0 {
        let repeated = grouped(standings.repeated);
        writeln!(out, "{repeated} of them only repeated others, and count for no rating.")?;
    }
    if standings.seats.len() > 1 {
        let wins = standings.seats.iter().map(|it| format!("{} {}", it.seat, grouped(it.wins)));
        writeln!(out, "Wins per seat: {}.", one_line(&listed(wins, MAX_SEATS)))?;
    }
    Ok(())
}

fn write_unusable(out: &mut impl Write, unusable: &[Unusable]) -> std::io::Result<()> {
    if !unusable.is_empty() {
        writeln!(out, "\nNo usable bot ({}):", unusable.len())?;
    }
    unusable.iter().try_for_each(|Unusable { bot, why }| {
        writeln!(out, "  {}: {}", one_line(bot), one_line(why.lines().next().unwrap_or_default()))
    })
}
