//! Joining, who one is, and the stream of events.

use std::convert::Infallible;
use std::sync::Arc;

use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::response::sse::{self, KeepAlive, Sse};
use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::access::{Access, Caller};
use crate::accounts::Role;
use crate::error::{ApiError, HostError};
use crate::events::{Event, EventKind};
use crate::http::{Answer, Call, Reply};
use crate::limits;

#[derive(Deserialize)]
pub struct NameRequest {
    pub name: String,
}

#[derive(Serialize)]
struct Admission {
    token: Option<String>,
    link: Option<String>,
}

pub fn join(call: Call) -> Answer {
    let (NameRequest { name }, app) = (call.json()?, &call.app);
    if call.caller.state.students().len() >= limits::STUDENTS {
        return Err(ApiError::OverLimit { most: limits::STUDENTS, what: "students in one course" });
    }
    let student = app.course.join(&name, None)?;
    app.accounts.add(Role::Student, &[&student.id])?;
    let account = app.accounts.of_student(&student.id).ok_or(HostError::Abandoned)?;
    let admission = Admission { token: app.accounts.token(&account), link: app.link(&account) };
    Reply::with_status(StatusCode::CREATED, &admission)
}

#[derive(Serialize)]
struct Me<'a> {
    role: Role,
    name: &'a str,
    title: &'a str,
    time_zone: Option<&'a str>,
    assignments: Vec<OwnAssignment<'a>>,
    now: Timestamp,
    limits: StatedLimits,
    /// Why the course's files, as they are now, are not in force. It is for the staff.
    problem: Option<String>,
}

#[derive(Serialize)]
struct OwnAssignment<'a> {
    name: &'a str,
    title: &'a str,
    game: &'a str,
    opens: Option<Timestamp>,
    /// With any extension.
    deadline: Option<Timestamp>,
    closes: Option<Timestamp>,
    released: bool,
    alias: Option<&'a str>,
    teammates: Vec<&'a str>,
}

#[derive(Serialize)]
struct StatedLimits {
    upload_bytes: usize,
    draft_bytes: usize,
    waiting_runs: usize,
    versions: usize,
}

pub fn me(call: Call) -> Answer {
    let (caller, state) = (&call.caller, &call.caller.state);
    let assignments = caller.assignments().map(|assignment| {
        let entrant = caller.own_entrant(&assignment.name);
        let team = entrant.into_iter().flat_map(|entrant| &entrant.students);
        let teammates = team.filter(|other| caller.student().is_some_and(|own| own.id != other.id));
        let deadline = entrant.map_or(assignment.deadline, |it| state.deadline(assignment, it));
        OwnAssignment {
            name: &assignment.name,
            title: &assignment.title,
            game: assignment.rules.name(),
            opens: assignment.opens,
            deadline,
            closes: assignment.closes.and(assignment.closes.max(deadline)),
            released: state.is_released(&assignment.name),
            alias: entrant.map(|entrant| &entrant.alias[..]),
            teammates: teammates.map(|student| &student.name[..]).collect(),
        }
    });
    Reply::json(&Me {
        role: caller.account.role,
        name: caller.student().map_or(&caller.account.subject, |student| &student.name),
        title: state.title(),
        time_zone: state.time_zone().iana_name(),
        assignments: assignments.collect(),
        now: call.time,
        limits: StatedLimits {
            upload_bytes: limits::UPLOAD_BYTES,
            draft_bytes: limits::DRAFT_BYTES,
            waiting_runs: limits::WAITING_RUNS,
            versions: limits::VERSIONS,
        },
        problem: call.app.problem.lock().clone().filter(|_| caller.is_staff()),
    })
}

pub fn events(call: Call) -> Answer {
    let Call { app, caller: Caller { account, .. }, .. } = call;
    let (slot, token) = (account.usage.event_streams.take()?, app.accounts.token(&account));
    let (closed, hello) = (app.events.closed(), || Arc::new(Event::general(EventKind::Hello)));
    let later = stream::unfold((app.events.subscribe(), slot), move |(mut events, slot)| {
        let (app, account, token) = (Arc::clone(&app), Arc::clone(&account), token.clone());
        async move {
            loop {
                let event = events.recv().await.unwrap_or_else(|_| hello());
                let caller =
                    Caller::admit(Arc::clone(&account), app.course.state(), Access::Members)
                        .ok()?;
                if caller.is_told(&event) {
                    // A stream ends with the link that opened it.
                    return (app.accounts.token(&account) == token)
                        .then_some((event, (events, slot)));
                }
            }
        }
    });
    let encode = |event: Arc<Event>| {
        Ok::<_, Infallible>(
            sse::Event::default().data(serde_json::to_string(&event).unwrap_or_default()),
        )
    };
    let all = stream::iter([hello()]).chain(later).take_until(closed).map(encode);
    // Without this header, nginx would hold events back.
    let response = ([("x-accel-buffering", "no")], Sse::new(all).keep_alive(KeepAlive::default()));
    Ok(Reply::Now(response.into_response()))
}
