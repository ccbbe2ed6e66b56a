//! Every table as CSV and as JSON.

use std::io::{self, Write};

use agon_tournament::Outcome;
use agon_tournament::ratings::Duels;
use serde::Serialize;
use serde_json::{Value, json};

use super::output::Output;
use super::{ReportError, TournamentOverview};
use crate::intake::Submitter;
use crate::sheet::Sheet;

pub fn write(
    overview: &TournamentOverview<'_>,
    submitters: &[Submitter],
    output: &Output,
) -> Result<(), ReportError> {
    table(output, "data/standings", &overview.standings.standings)?;
    table(output, "data/seats", &overview.standings.seats)?;
    let tallies = overview.bots.iter().map(|it| Named { bot: &it.standing.bot, rest: &it.tally });
    table(output, "data/bots", tallies)?;
    let roster = submitters.iter().map(|submitter| {
        let (student, bot) = (submitter.account.as_ref(), overview.bot_of(submitter));
        json!({
            "bot": submitter.name,
            "public_name": bot.map(|bot| bot.public),
            "name": student.map(|student| &student.name),
            "platform": student.map(|student| student.lms),
            "id": student.map(|student| &student.id),
            "late": submitter.late,
            "origin": submitter.origin,
            "problem": submitter.problem,
            "notes": submitter.notes.join("; "),
        })
    });
    table(output, "data/roster", roster)?;
    head_to_head(overview, output)?;
    matches(overview, output)
}

#[derive(Serialize)]
struct Named<'a, T> {
    bot: &'a str,
    #[serde(flatten)]
    rest: T,
}

/// Writes flat records as `stem.json` and `stem.csv`.
pub fn table(
    output: &Output,
    stem: &str,
    rows: impl IntoIterator<Item = impl Serialize>,
) -> Result<(), ReportError> {
    let rows: Vec<Value> = rows.into_iter().map(|row| json!(row)).collect();
    output.stream(&format!("{stem}.json"), |file| {
        let mut list = List::new(file);
        rows.iter().for_each(|row| list.push(row));
        Ok(list.finish())
    })?;
    let records = || rows.iter().filter_map(Value::as_object);
    let cell = |value: &Value| match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    };
    output.stream(&format!("{stem}.csv"), |file| {
        let mut sheet = Sheet::new(file);
        records().take(1).for_each(|record| sheet.row(record.keys()));
        records().for_each(|record| sheet.row(record.values().map(cell)));
        Ok(sheet.finish())
    })
}

/// A JSON array with an item per line. It keeps its first error for the end.
struct List<W> {
    out: W,
    is_empty: bool,
    written: io::Result<()>,
}

impl<W: Write> List<W> {
    fn new(mut out: W) -> List<W> {
        List { written: out.write_all(b"["), out, is_empty: true }
    }

    fn push(&mut self, item: &impl Serialize) {
        if self.written.is_ok() {
            let before: &[u8] = if std::mem::take(&mut self.is_empty) { b"\n" } else { b",\n" };
            let begun = self.out.write_all(before);
            self.written = begun.and_then(|()| Ok(serde_json::to_writer(&mut self.out, item)?));
        }
    }

    fn finish(mut self) -> io::Result<()> {
        self.written.and_then(|()| self.out.write_all(b"\n]\n"))
    }
}

/// Writes `stem.json` and `stem.csv` side by side, for tables that are too long to hold.
fn long_table(
    output: &Output,
    stem: &str,
    headings: &[&str],
    fill: impl FnOnce(&mut List<&mut dyn Write>, &mut Sheet<&mut dyn Write>) -> Result<(), ReportError>,
) -> Result<(), ReportError> {
    output.stream(&format!("{stem}.json"), |json| {
        let mut list = List::new(json as &mut dyn Write);
        output.stream(&format!("{stem}.csv"), |csv| {
            let mut sheet = Sheet::new(csv as &mut dyn Write);
            sheet.row(headings);
            fill(&mut list, &mut sheet)?;
            Ok(sheet.finish())
        })?;
        Ok(list.finish())
    })
}

fn head_to_head(overview: &TournamentOverview<'_>, output: &Output) -> Result<(), ReportError> {
    #[derive(Serialize)]
    struct Row<'a> {
        bot: &'a str,
        opponent: &'a str,
        wins: u32,
        ties: u32,
        losses: u32,
    }
    let headings = ["bot", "opponent", "wins", "ties", "losses"];
    long_table(output, "data/head-to-head", &headings, |list, sheet| {
        for meeting in &overview.standings.fit.meetings {
            let [bot, opponent] = meeting.bots.map(|bot| &overview.plan.bots[bot].name[..]);
            let Duels { wins, ties, losses } = meeting.duels;
            list.push(&Row { bot, opponent, wins, ties, losses });
            sheet.row([bot, opponent, &wins.to_string(), &ties.to_string(), &losses.to_string()]);
        }
        Ok(())
    })
}

fn matches(overview: &TournamentOverview<'_>, output: &Output) -> Result<(), ReportError> {
    #[derive(Serialize)]
    struct Seat<'a> {
        seat: &'a str,
        bot: &'a str,
        score: i64,
        rank: u32,
        forfeit: bool,
        faults: u32,
        decisions: u64,
        fuel: u64,
    }
    #[derive(Serialize)]
    struct Match<'a> {
        r#match: u64,
        /// As text, since most readers of JSON would round it.
        seed: &'a str,
        steps: u32,
        void: bool,
        seats: &'a [Seat<'a>],
    }
    let headings = "match seed steps void seat bot score rank forfeit faults decisions fuel";
    long_table(output, "data/matches", &Vec::from_iter(headings.split(' ')), |list, sheet| {
        overview.results.outcomes(|Outcome { number, seed, steps, void, seats, .. }| {
            let seats: Vec<Seat<'_>> = (overview.game.info().seats.iter().zip(seats))
                .map(|(name, seat)| Seat {
                    seat: name,
                    bot: &overview.plan.bots[seat.bot].name,
                    score: seat.score.points,
                    rank: seat.rank,
                    forfeit: seat.forfeit,
                    faults: seat.faults,
                    decisions: seat.decisions,
                    fuel: seat.fuel,
                })
                .collect();
            let seed = &seed.to_string();
            list.push(&Match { r#match: number, seed, steps, void, seats: &seats });
            for Seat { seat, bot, score, rank, forfeit, faults, decisions, fuel } in &seats {
                sheet.row_of(&[
                    &number, seed, &steps, &void, seat, bot, score, rank, forfeit, faults,
                    decisions, fuel,
                ]);
            }
        })?;
        Ok(())
    })
}
