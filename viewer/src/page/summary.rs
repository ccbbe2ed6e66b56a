//! What the page knows of the whole match from the start. `web/src/types.js` describes it.

use agon_core::{Ending, Fault, GameInfo, Record, Seat};
use serde_json::{Value as Json, json};

use super::render::{StepSummary, last_step};
use super::{Audience, CHUNK_STEPS};
use crate::scene::{Part, PartRole, seat_styles};

pub fn summary(
    info: &GameInfo,
    record: &Record,
    audience: Audience,
    moments: &[&StepSummary],
    warnings: &[String],
) -> Json {
    let seat_styles = seat_styles(&info.seats);
    let seat = |seat: Seat| {
        let (own, style, is_read) = (&record.seats[seat], seat_styles[seat], audience.reads(seat));
        let log = own.log.iter().filter(|_| is_read).map(|line| json!([line.step, line.text]));
        let fault = |fault: &Fault| {
            let place = fault.place.as_ref().filter(|_| is_read);
            json!({
                "step": fault.step,
                "kind": fault.kind,
                "message": if is_read { &fault.message } else { "" },
                "place": place.map(ToString::to_string),
                "source": place.and_then(|place| place.text.as_ref()),
            })
        };
        json!({
            "name": info.seats[seat],
            "bot": own.bot,
            "colour": style.colour,
            "emblem": Part::new(PartRole::Badge, style.symbol.form(100), Some(style.colour)),
            "rank": own.rank,
            "forfeit": own.forfeit,
            "startFuel": own.start_fuel,
            "scores": score_changes(moments, seat),
            "log": Json::from_iter(log),
            "faults": Json::from_iter(own.faults.iter().map(fault)),
        })
    };
    let (ending, failure) = match &record.ending {
        Ending::Terminal(how) => (how.as_deref(), None),
        Ending::StepLimit => (Some("the step limit was reached"), None),
        Ending::RuleFault(message) => (Some("the rules failed"), Some(message)),
    };
    json!({
        "game": info.name(),
        "doc": info.doc,
        "hasSecrets": info.has_secrets,
        "steps": last_step(record),
        "reelSteps": CHUNK_STEPS,
        "fuel": record.limits.fuel,
        "seats": Json::from_iter((0..record.seats.len()).map(seat)),
        "events": events(info, moments),
        "ending": ending,
        "failure": failure,
        "files": info.source.files,
        "warnings": warnings,
    })
}

/// Each step at which the seat's score changes, with the new score.
fn score_changes(moments: &[&StepSummary], seat: Seat) -> Vec<(usize, Option<i64>)> {
    let scores = moments.iter().map(|moment| moment.scores.get(seat).copied());
    let mut changes: Vec<_> = scores.enumerate().collect();
    changes.dedup_by_key(|(_, score)| *score);
    changes
}

/// The steps at which the rules begin to draw an event. If they never do: those at which a seat
/// makes its last move although another one goes on for at least two more.
fn events(info: &GameInfo, moments: &[&StepSummary]) -> Vec<Json> {
    let mut events = Vec::new();
    for (before, pair) in moments.windows(2).enumerate() {
        let begun = pair[1].events.iter().filter(|event| !pair[0].events.contains(event));
        events.extend(begun.map(|event| json!([before + 1, event.seat, event.text])));
    }
    if !events.is_empty() || info.draws {
        return events;
    }
    let turns = |seat: Seat| {
        let steps = moments.iter().enumerate().rev();
        steps.filter(move |(_, moment)| moment.movers.contains(&seat)).map(|(step, _)| step)
    };
    let goes_on = (0..info.seats.len()).filter_map(|seat| turns(seat).nth(1)).max();
    let out = |(seat, name): (Seat, &String)| {
        let last = turns(seat).next().filter(|last| Some(*last) < goes_on)?;
        Some(json!([last, seat, format!("{name} makes its last move")]))
    };
    info.seats.iter().enumerate().filter_map(out).collect()
}
