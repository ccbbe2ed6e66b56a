//! The teacher's hold on who can sign in, and the backup.

use std::sync::Arc;

use axum::http::StatusCode;
use serde::Serialize;

use super::session::NameRequest;
use crate::accounts::{Account, Role};
use crate::error::ApiError;
use crate::events::{Event, EventKind};
use crate::http::{Answer, Call, Reply};
use crate::limits::NAME_CHARS;

#[derive(Serialize)]
struct PeopleJson {
    people: Vec<PersonJson>,
    join_link: Option<String>,
}

#[derive(Serialize)]
struct PersonJson {
    id: i64,
    role: Role,
    name: String,
    /// A student's id in the course.
    student: Option<String>,
    on_roster: bool,
    link: Option<String>,
}

pub fn list(call: Call) -> Answer {
    let (app, state) = (&call.app, &call.caller.state);
    let person = |account: &Arc<Account>| {
        let student = match account.role {
            Role::Join => return None,
            Role::Student => Some(state.student(&account.subject)?),
            Role::Assistant | Role::Teacher => None,
        };
        Some(PersonJson {
            id: account.id,
            role: account.role,
            name: student.map_or(&account.subject, |student| &student.name).clone(),
            student: student.map(|student| student.id.clone()),
            on_roster: student.is_some_and(|student| {
                student.id == account.subject && state.is_on_roster(&student.id)
            }),
            link: app.link(account),
        })
    };
    let people = app.accounts.all().iter().filter_map(person).collect();
    Reply::json(&PeopleJson { people, join_link: app.link_of_role(Role::Join) })
}

#[derive(Serialize)]
struct LinkJson {
    id: i64,
    link: Option<String>,
}

/// Makes a change of the account's link known.
fn changed(call: &Call, account: &Account, status: StatusCode) -> Answer {
    let link = call.app.link(account);
    tracing::info!(account = account.id, is_withdrawn = link.is_none(), "changed a link");
    call.app.update_links()?;
    call.app.events.send(Event::general(EventKind::Course));
    Reply::with_status(status, &LinkJson { id: account.id, link })
}

fn account(call: &Call) -> Result<Arc<Account>, ApiError> {
    call.app.accounts.get(call.id()?).ok_or(ApiError::NotFound("person"))
}

pub fn issue_link(call: Call) -> Answer {
    let account = account(&call)?;
    call.app.accounts.issue_token(&account)?;
    changed(&call, &account, StatusCode::OK)
}

pub fn withdraw_link(call: Call) -> Answer {
    let account = account(&call)?;
    if account.role == Role::Teacher {
        return Err(ApiError::Conflict("The teacher's link can be replaced, but not withdrawn."));
    }
    call.app.accounts.withdraw_token(&account)?;
    changed(&call, &account, StatusCode::OK)
}

pub fn add_assistant(call: Call) -> Answer {
    let NameRequest { name } = call.json()?;
    if !(1..=NAME_CHARS).contains(&name.trim().chars().count()) {
        return Err(ApiError::BadRequest(format!("a name has from 1 to {NAME_CHARS} characters")));
    }
    let added = call.app.accounts.add(Role::Assistant, &[name.trim()])?;
    changed(&call, &added[0], StatusCode::CREATED)
}

pub fn open_join_link(call: Call) -> Answer {
    let account = join_account(&call)?;
    call.app.accounts.issue_token(&account)?;
    changed(&call, &account, StatusCode::OK)
}

pub fn close_join_link(call: Call) -> Answer {
    let account = join_account(&call)?;
    call.app.accounts.withdraw_token(&account)?;
    changed(&call, &account, StatusCode::OK)
}

fn join_account(call: &Call) -> Result<Arc<Account>, ApiError> {
    call.app.accounts.of_role(Role::Join).ok_or(ApiError::NotFound("join link"))
}

pub fn backup(call: Call) -> Answer {
    let name = format!("course-{}.zip", call.time.strftime("%Y-%m-%d-%H%M"));
    Reply::download(&name, crate::backup::backup(&call.app)?)
}
