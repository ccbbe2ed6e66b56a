//! The ladder's standings, and one student's rating over time.

use agon_tournament::Standing;
use serde::Serialize;

use super::submissions::StudentQuery;
use crate::http::{Answer, Call, Reply};
use crate::runners::rules_hash;
use crate::store::{PlayerId, RatingPoint};

#[derive(Serialize)]
struct StandingsJson<'a> {
    standings: Vec<StandingJson<'a>>,
    waiting: &'a [String],
    matches: u64,
    idle: bool,
}

#[derive(Serialize)]
struct StandingJson<'a> {
    #[serde(flatten)]
    standing: &'a Standing,
    player: PlayerId,
    own: bool,
    bundled: bool,
    settled: bool,
}

pub fn standings(call: Call) -> Answer {
    let name = &call.assignment()?.name;
    let (table, own) = (call.app.ladders.table(name), call.caller.own_entrant(name));
    let standings = table.rows.iter().map(|row| StandingJson {
        standing: &row.standing,
        player: row.player,
        own: own.is_some_and(|own| Some(&own.key) == row.entrant.as_ref()),
        bundled: row.entrant.is_none(),
        settled: row.is_settled,
    });
    let (waiting, matches, idle) = (&table.waiting, table.matches, table.is_idle);
    Reply::json(&StandingsJson { standings: standings.collect(), waiting, matches, idle })
}

#[derive(Serialize)]
struct RatingHistory {
    ratings: Vec<RatingPoint>,
}

pub fn ratings(call: Call) -> Answer {
    let (assignment, StudentQuery { student }) = (call.assignment()?, call.query()?);
    let work = call.caller.work(&call.app.course, &assignment.name, student.as_deref())?;
    let versions = Vec::from_iter(work.iter().flat_map(|work| &work.versions).map(|it| it.id));
    Reply::json(&RatingHistory {
        ratings: call.app.store.ratings(&versions, &rules_hash(assignment))?,
    })
}
