//! What the page knows of the whole match from the start. `web/src/viewer/types.ts` describes it.

use agon_core::{Ending, Fault, GameInfo, Seat};
use serde_json::{Value as Json, json};

use super::chunk::LineIndex;
use super::render::{StepSummary, last_step};
use super::{CHUNK_STEPS, EndExplanation, EndRule, PageBuilder};
use crate::scene::{DrawingProblem, Part, PartRole, seat_styles};

/// A message of the rules may quote any value.
const WITHHELD_FAILURE: &str = "The rules failed in this step. The referee's view says why.";

pub fn summary(
    page: &PageBuilder<'_>,
    steps: &[&StepSummary],
    problems: &[&DrawingProblem],
    end: &EndExplanation,
) -> Json {
    let PageBuilder { game, record, audience, .. } = *page;
    let (info, styles) = (game.info(), seat_styles(&game.info().seats));
    let seat = |seat: Seat| {
        let (own, style) = (&record.seats[seat], styles[seat]);
        let is_read = audience.sees_output_of(seat);
        let is_followed = audience.sees_fuel_and_faults_of(seat);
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
            "symbol": Part::new(PartRole::Badge, style.symbol.form(100), Some(style.colour)),
            "rank": own.rank,
            "forfeit": own.forfeit,
            "startFuel": if is_followed { own.start_fuel } else { 0 },
            "scores": score_changes(steps, seat),
            "log": Json::from_iter(log),
            "faults": Json::from_iter(own.faults.iter().filter(|_| is_followed).map(fault)),
            "logFullAt": own.log_full_at().filter(|_| is_read),
            "marksFullAt": own.marks_full_at().filter(|_| is_read),
        })
    };
    let failure = match &record.ending {
        Ending::RuleFault(message) if audience.sees_all_moves(info) => Some(&message[..]),
        Ending::RuleFault(_) => Some(WITHHELD_FAILURE),
        _ => None,
    };
    let lines = LineIndex::new(&info.source.files);
    let end_rule = |EndRule { file, line, proof }: &EndRule| json!({"line": lines.start_of(*file) + line - 1, "proof": proof});
    json!({
        "game": info.name(),
        "doc": info.doc,
        "onlySeat": audience.seat(),
        "hasSecrets": info.has_secrets,
        "hasSecretScores": info.has_secret_scores,
        "steps": last_step(record),
        "openingSteps": record.seed.opening_steps(),
        "chunkSteps": CHUNK_STEPS,
        "fuel": record.limits.fuel,
        "seats": Json::from_iter((0..record.seats.len()).map(seat)),
        "events": events(info, steps),
        "result": crate::result(info, record, end.cause.as_deref()),
        "endRules": Json::from_iter(end.rules.iter().map(end_rule)),
        "failure": failure,
        "files": info.source.files,
        "warnings": Json::from_iter(problems.iter().map(|it| json!([it.bot_seat, it.text]))),
    })
}

/// Each step at which the seat's score changes, with the new score.
fn score_changes(steps: &[&StepSummary], seat: Seat) -> Vec<(usize, Option<i64>)> {
    let scores = steps.iter().map(|summary| summary.scores.get(seat).copied());
    let mut changes: Vec<_> = scores.enumerate().collect();
    changes.dedup_by_key(|(_, score)| *score);
    changes
}

/// The steps at which the rules begin to draw an event. If they never do: those at which a seat
/// makes its last move although another one goes on for at least two more.
fn events(info: &GameInfo, steps: &[&StepSummary]) -> Vec<Json> {
    let mut events = Vec::new();
    for (before, pair) in steps.windows(2).enumerate() {
        let begun = pair[1].events.iter().filter(|event| !pair[0].events.contains(event));
        events.extend(begun.map(|event| json!([before + 1, event.seat, event.text])));
    }
    if !events.is_empty() || info.draws {
        return events;
    }
    let turns = |seat: Seat| {
        let backwards = steps.iter().enumerate().rev();
        backwards.filter(move |(_, summary)| summary.movers.contains(&seat)).map(|(step, _)| step)
    };
    let goes_on = (0..info.seats.len()).filter_map(|seat| turns(seat).nth(1)).max();
    let out = |(seat, name): (Seat, &String)| {
        let last = turns(seat).next().filter(|last| Some(*last) < goes_on)?;
        Some(json!([last, seat, format!("{name} makes its last move")]))
    };
    info.seats.iter().enumerate().filter_map(out).collect()
}
