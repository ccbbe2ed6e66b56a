//! A finished match, for people to read.

use std::io::{self, Write};

use agon_core::{Ending, Fault, GameInfo, Record, SeatRecord, listed, printable};

use crate::table::{self, counted, grouped, one_line};

/// How much of a bot's log and faults is shown unless all is asked for.
const LAST_LINES: usize = 10;

/// Who won, how it ended, and each bot's faults and log: all of them, or their last few.
pub fn write(out: &mut impl Write, game: &GameInfo, record: &Record, all: bool) -> io::Result<()> {
    let steps = counted(record.steps.into(), "step", "steps");
    let ending = walkover(game, record).unwrap_or_else(|| agon_runner::result::ending(record));
    let ending = one_line(&ending);
    writeln!(out, "{} after {steps}: {ending}.\n", one_line(&verdict(game, record)))?;

    let mut seats: Vec<_> = game.seats.iter().zip(&record.seats).collect();
    seats.sort_by_key(|(_, seat)| seat.rank);
    let rows = seats.iter().map(|(name, seat)| {
        [
            seat.rank.to_string(),
            (*name).clone(),
            seat.bot.clone(),
            seat.score.points.to_string(),
            grouped(seat.decisions.len() as u64),
            grouped(seat.fuel()),
            grouped(seat.decisions.iter().copied().max().unwrap_or(0)),
            remark(seat),
        ]
    });
    let headings = [">Rank", "Seat", "Bot", ">Score", ">Decisions", ">Fuel", ">Peak fuel", ""];
    table::write(out, headings, rows)?;

    for (name, seat) in game.seats.iter().zip(&record.seats) {
        write_seat(out, name, seat, all)?;
    }
    if let Ending::RuleFault(message) = &record.ending {
        writeln!(out, "\n{}", printable(message.trim_end()))?;
    }
    write!(out, "\nGame {}, seed {}", one_line(game.name()), record.seed)?;
    if let steps @ 1.. = record.seed.opening_steps() {
        write!(out, ", which plays an opening of {}", counted(steps.into(), "step", "steps"))?;
    }
    if let Some(realtime) = &record.realtime {
        let late = realtime.arrivals.iter().filter(|arrival| arrival.seen < arrival.step).count();
        let late = counted(late as u64, "move", "moves");
        write!(out, ", in real time at {} ms a step; {late} came late", realtime.tick)?;
    }
    writeln!(out, ".")
}

/// A seat's log and faults, if it has any.
pub fn write_seat(
    out: &mut impl Write,
    name: &str,
    seat: &SeatRecord,
    all: bool,
) -> io::Result<()> {
    let who = one_line(&format!("{name} ({})", seat.bot));
    let most = if all { usize::MAX } else { LAST_LINES };
    if !seat.log.is_empty() {
        writeln!(out, "\nLog of {who}:")?;
        let hidden = seat.log.len().saturating_sub(most);
        if hidden > 0 {
            writeln!(
                out,
                "  ({}; --log shows all)",
                counted(hidden as u64, "earlier line", "earlier lines")
            )?;
        }
        for line in &seat.log[hidden..] {
            writeln!(out, "  {}: {}", moment(line.step), indented(&line.text))?;
        }
    }
    if !seat.faults.is_empty() {
        writeln!(out, "\nFaults of {who}:")?;
        let mut last = String::new();
        for fault in seat.faults.iter().take(most) {
            let text = described(fault);
            let shown = if text == last { "the same again" } else { &text };
            writeln!(out, "  {}, {}: {shown}", moment(fault.step), fault.kind)?;
            last = text;
        }
        if seat.faults.len() > most {
            writeln!(out, "  ({} more; --log shows all)", seat.faults.len() - most)?;
        }
    }
    Ok(())
}

/// A fault's message, with the line of source that it is about.
pub fn described(fault: &Fault) -> String {
    let source = fault.place.as_ref().and_then(|place| place.line.zip(place.text.as_ref()));
    let source = source.map(|(line, text)| format!("\n{line} | {text}")).unwrap_or_default();
    indented(&format!("{fault}{source}"))
}

/// Further lines are indented, so that a bot cannot print what looks like Agon's own words.
fn indented(text: &str) -> String {
    printable(text).replace('\n', "\n      ")
}

fn moment(step: u32) -> String {
    if step == 0 { "at the start".to_owned() } else { format!("step {step}") }
}

/// Who forfeited, if all losers did. The rules' own ending may then speak of a loser's success.
fn walkover(game: &GameInfo, record: &Record) -> Option<String> {
    let losers = game.seats.iter().zip(&record.seats).filter(|(_, seat)| seat.rank > 1);
    let losers: Vec<_> =
        losers.map(|(name, seat)| seat.forfeit.map(|_| name)).collect::<Option<_>>()?;
    (!losers.is_empty() && !record.rules_failed())
        .then(|| format!("{} forfeited", listed(losers, 8)))
}

fn verdict(game: &GameInfo, record: &Record) -> String {
    let seats = game.seats.iter().zip(&record.seats);
    let best = seats.filter(|(_, seat)| seat.rank == 1);
    let best: Vec<_> = best.map(|(name, seat)| format!("{name} ({})", seat.bot)).collect();
    match (&best[..], &record.seats[..]) {
        _ if record.rules_failed() => "No result".to_owned(),
        ([alone], [seat]) => format!("{alone} scores {}", seat.score.points),
        ([winner], _) => format!("{winner} wins"),
        (tied, seats) if tied.len() == seats.len() => "A tie".to_owned(),
        (tied, _) => format!("{} tie for first", listed(tied, 8)),
    }
}

fn remark(seat: &SeatRecord) -> String {
    match seat.forfeit {
        Some(0) => "did not load".to_owned(),
        Some(step) if seat.stalled => format!("stalled, and forfeited in step {step}"),
        Some(step) => format!("forfeited in step {step}"),
        None if seat.faults.is_empty() => String::new(),
        None => counted(seat.faults.len() as u64, "fault", "faults"),
    }
}
