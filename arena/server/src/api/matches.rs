//! Stored matches: lists of them, their faults and their pages.

use agon_course::term::CourseState;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::access::Caller;
use crate::error::{ApiError, HostError};
use crate::events::{Event, EventKind};
use crate::http::{Answer, Call, Reply};
use crate::pages;
use crate::runners::rules_hash;
use crate::store::{MatchFilter, MatchKind, PlayerId, SeatHolder, StoredFault, StoredMatch};

const LISTED_MATCHES: i64 = 50;
const LISTED_FAULTS: usize = 20;

#[derive(Serialize)]
pub struct MatchJson {
    id: i64,
    kind: MatchKind,
    time: Timestamp,
    steps: u32,
    ending: String,
    featured: bool,
    seed: Option<String>,
    seats: Vec<SeatJson>,
    /// Of the caller's bot. Lists leave them out.
    faults: Vec<StoredFault>,
}

#[derive(Serialize)]
struct SeatJson {
    seat: String,
    bot: String,
    rank: u32,
    score: i64,
    forfeit: bool,
    own: bool,
}

impl MatchJson {
    fn new(caller: &Caller, stored: &StoredMatch) -> Result<MatchJson, ApiError> {
        let names = &caller.assignment(&stored.assignment)?.game.info().seats;
        let seats = names.iter().zip(&stored.seats).map(|(name, seat)| SeatJson {
            seat: name.clone(),
            bot: public_name(&caller.state, &stored.assignment, &seat.holder),
            rank: seat.rank,
            score: seat.score,
            forfeit: seat.forfeit,
            own: caller.owns_seat(stored, seat),
        });
        Ok(MatchJson {
            id: stored.id,
            kind: stored.kind,
            time: stored.time,
            steps: stored.steps,
            ending: stored.ending.clone(),
            featured: stored.featured,
            seed: caller.sees_seed(stored).then(|| stored.seed.clone()),
            seats: seats.collect(),
            faults: Vec::new(),
        })
    }
}

pub fn public_name(state: &CourseState, assignment: &str, holder: &SeatHolder) -> String {
    let Some(student) = &holder.student else { return holder.label.clone() };
    let alias = state.entrant(assignment, student).map_or("a former student", |it| &it.alias);
    match &holder.label[..] {
        "" => alias.to_owned(),
        label => format!("{alias}, {label}"),
    }
}

/// A match is gone once the assignment's rules are others, since it cannot be played back on those.
fn find(call: &Call, id: i64) -> Result<StoredMatch, ApiError> {
    let has_current_rules = |it: &StoredMatch| {
        call.caller
            .assignment(&it.assignment)
            .is_ok_and(|assignment| rules_hash(assignment) == it.rules)
    };
    let stored = call.app.store.stored_match(id)?;
    stored
        .filter(|it| call.caller.sees_match(it) && has_current_rules(it))
        .ok_or(ApiError::NotFound("match"))
}

pub fn with_faults(call: &Call, id: i64) -> Result<MatchJson, ApiError> {
    let (stored, record) = (find(call, id)?, call.app.store.record(id)?);
    let is_subject =
        |seat: &usize| stored.kind == MatchKind::Ladder || stored.seats[*seat].holder.is_callers;
    let seats = call.caller.readable_seats(&stored).into_iter().filter(is_subject);
    let faults = seats.flat_map(|seat| &record.seats[seat].faults).take(LISTED_FAULTS);
    Ok(MatchJson {
        faults: faults.map(StoredFault::of).collect(),
        ..MatchJson::new(&call.caller, &stored)?
    })
}

pub fn one(call: Call) -> Answer {
    Reply::json(&with_faults(&call, call.id()?)?)
}

#[derive(Deserialize)]
struct ListQuery {
    #[serde(default)]
    kind: ListKind,
    player: Option<PlayerId>,
    student: Option<String>,
    before: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ListKind {
    #[default]
    Ladder,
    /// The ladder's matches of any of a student's versions.
    Own,
    Run,
    Featured,
}

#[derive(Serialize)]
struct MatchList {
    matches: Vec<MatchJson>,
}

pub fn list(call: Call) -> Answer {
    let (assignment, query, app) = (call.assignment()?, call.query::<ListQuery>()?, &call.app);
    let work = call.caller.work(&app.course, &assignment.name, query.student.as_deref())?;
    let versions = Vec::from_iter(work.iter().flat_map(|work| &work.versions).map(|it| it.id));
    let filter = match (query.kind, &query.player) {
        (ListKind::Ladder, None) => MatchFilter::Ladder,
        (ListKind::Ladder, Some(player)) => MatchFilter::Players(std::slice::from_ref(player)),
        (ListKind::Own, _) => MatchFilter::Players(&versions),
        (ListKind::Featured, _) => MatchFilter::Featured,
        (ListKind::Run, _) => {
            let account = query.student.and_then(|student| app.accounts.of_student(&student));
            MatchFilter::Runs(account.map_or(call.caller.account.id, |account| account.id))
        }
    };
    let (rules, before) = (rules_hash(assignment), query.before.unwrap_or(i64::MAX));
    let stored = app.store.matches((&assignment.name, &rules), filter, before, LISTED_MATCHES)?;
    let seen = stored.iter().filter(|stored| call.caller.sees_match(stored));
    let matches =
        seen.map(|stored| MatchJson::new(&call.caller, stored)).collect::<Result<_, _>>()?;
    Reply::json(&MatchList { matches })
}

#[derive(Deserialize)]
struct PageQuery {
    /// For a projector: without any bot's log, marks and faults.
    #[serde(default)]
    public: bool,
}

pub fn page(call: Call) -> Answer {
    let (stored, PageQuery { public }) = (find(&call, call.id()?)?, call.query()?);
    let (assignment, mut record) =
        (call.caller.assignment(&stored.assignment)?, call.app.store.record(stored.id)?);
    for (seat, stored_seat) in record.seats.iter_mut().zip(&stored.seats) {
        seat.bot = public_name(&call.caller.state, &assignment.name, &stored_seat.holder);
    }
    let audience = call.caller.audience(&stored, &mut record, public);
    let page = agon_runner::page(&*assignment.game, &record, audience).map_err(HostError::from)?;
    Ok(Reply::Now(pages::match_page(page.html)))
}

pub fn feature(call: Call) -> Answer {
    set_featured(&call, true)
}

pub fn unfeature(call: Call) -> Answer {
    set_featured(&call, false)
}

fn set_featured(call: &Call, featured: bool) -> Answer {
    let stored = find(call, call.id()?)?;
    if stored.kind != MatchKind::Ladder {
        return Err(ApiError::Conflict("Only a match of the ladder can be featured."));
    }
    call.app.store.set_featured(stored.id, featured)?;
    call.app.events.send(Event::of_assignment(EventKind::Featured, &stored.assignment));
    Reply::done()
}
