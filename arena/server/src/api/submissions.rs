//! Handing in, the versions that were handed in, and the staff's overview of them.

use std::collections::HashMap;

use agon_course::term::{Upload, Version, Work};
use agon_runner::bots::{Hash, defines_decide};
use axum::http::StatusCode;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::editor::{Files, upload_of};
use crate::checks::{self, CheckReport, CheckState, terms_hash};
use crate::error::ApiError;
use crate::events::{Event, EventKind};
use crate::http::{Answer, Call, Reply};
use crate::limits::{UPLOAD_BYTES, VERSIONS};
use crate::runners::rules_hash;
use crate::store::{MatchFilter, StoredFault};

#[derive(Serialize)]
struct VersionJson {
    id: i64,
    /// From 1, among the versions of its student or team.
    number: usize,
    hash: String,
    time: Timestamp,
    late: bool,
    counts: bool,
    by: Option<String>,
    /// Why the files of a download make no bot.
    problem: Option<String>,
    check: Option<CheckJson>,
}

#[derive(Serialize)]
struct CheckJson {
    state: &'static str,
    error: Option<&'static str>,
    #[serde(flatten)]
    report: CheckReport,
}

impl VersionJson {
    fn new(
        call: &Call,
        terms: &Hash,
        work: &Work,
        version: &Version,
    ) -> Result<VersionJson, ApiError> {
        let check =
            checks::state(&call.app, &version.assignment, terms, &work.entrant.key, version.id)?;
        let check = check.map(|check| match check {
            CheckState::Waiting => {
                CheckJson { state: "waiting", error: None, report: CheckReport::default() }
            }
            CheckState::Failed(why) => {
                CheckJson { state: "failed", error: Some(why), report: CheckReport::default() }
            }
            CheckState::Done(report) => CheckJson { state: "done", error: None, report },
        });
        Ok(VersionJson {
            id: version.id,
            number: work.versions.partition_point(|other| other.id <= version.id),
            hash: version.hash.clone(),
            time: version.sent.unwrap_or(version.received),
            late: work.is_late(version),
            counts: work.counted().is_some_and(|counted| counted.id == version.id),
            by: call.caller.state.student(&version.sender).map(|student| student.name.clone()),
            problem: version.problem.clone(),
            check,
        })
    }
}

fn work_with(call: &Call, version: &Version) -> Result<Work, ApiError> {
    let work = call.caller.work(&call.app.course, &version.assignment, Some(&version.sender))?;
    work.ok_or(ApiError::NotFound("submission"))
}

fn answer_with(call: &Call, status: StatusCode, work: &Work, version: &Version) -> Answer {
    let terms = terms_hash(call.caller.assignment(&version.assignment)?);
    Reply::with_status(status, &VersionJson::new(call, &terms, work, version)?)
}

fn announce(call: &Call, work: &Work, assignment: &str) {
    call.app.ladders.update_players();
    call.app.events.send(Event::of_entrant(EventKind::Submissions, assignment, &work.entrant.key));
}

#[derive(Deserialize)]
struct UploadQuery {
    filename: Option<String>,
}

pub fn submit(call: Call) -> Answer {
    let (name, UploadQuery { filename }) = (&call.assignment()?.name, call.query()?);
    let upload = || match &filename {
        Some(name) => Ok(Upload::File { name: name.clone(), bytes: call.body.to_vec() }),
        None => call.json().map(|Files { files }| upload_of(files)).map_err(|_| {
            ApiError::BadRequest("name the file, as in `submissions?filename=bot.lua`".to_owned())
        }),
    };
    let course = &call.app.course;
    let mut work = call.caller.work(course, name, None)?.ok_or(ApiError::Forbidden)?;
    if work.versions.len() >= VERSIONS {
        return Err(ApiError::OverLimit { most: VERSIONS, what: "submissions for one assignment" });
    }
    let bot = upload()?.into_bot()?;
    let files = &bot.submission().files;
    if files.iter().map(|(_, contents)| contents.len()).sum::<usize>() > UPLOAD_BYTES {
        return Err(ApiError::TooLarge(UPLOAD_BYTES));
    }
    // An empty or a wrong file must not take the place of a bot that works.
    let may_decide = |(path, contents): &(String, Vec<u8>)| {
        defines_decide(path, contents) || contents.array_windows().any(|word| word == b"decide")
    };
    if !files.iter().any(may_decide) {
        return Err(ApiError::NoDecide);
    }
    let version = course.submit(name, &call.caller.account.subject, upload()?, call.time)?;
    tracing::info!(assignment = %name, id = version.id, hash = %version.hash, "accepted a submission");
    checks::request(&call.app, name, &work.entrant.key, version.id);
    announce(&call, &work, name);
    work.versions.push(version.clone());
    answer_with(&call, StatusCode::CREATED, &work, &version)
}

/// The staff name a student by id. A student gets their own.
#[derive(Deserialize)]
pub struct StudentQuery {
    pub student: Option<String>,
}

#[derive(Serialize)]
struct VersionList {
    /// The newest first.
    versions: Vec<VersionJson>,
}

pub fn list(call: Call) -> Answer {
    let (assignment, StudentQuery { student }) = (call.assignment()?, call.query()?);
    let (terms, mut versions) = (terms_hash(assignment), Vec::new());
    if let Some(work) = call.caller.work(&call.app.course, &assignment.name, student.as_deref())? {
        for version in work.versions.iter().rev() {
            versions.push(VersionJson::new(&call, &terms, &work, version)?);
        }
    }
    Reply::json(&VersionList { versions })
}

pub fn one(call: Call) -> Answer {
    let version = call.caller.version(&call.app.course, call.id()?)?;
    answer_with(&call, StatusCode::OK, &work_with(&call, &version)?, &version)
}

#[derive(Serialize)]
struct SourceJson<'a> {
    entry: &'a str,
    files: Vec<SourceFileJson<'a>>,
}

#[derive(Serialize)]
struct SourceFileJson<'a> {
    path: &'a str,
    /// `None` for a compiled module.
    text: Option<&'a str>,
}

pub fn source(call: Call) -> Answer {
    let version = call.caller.version(&call.app.course, call.id()?)?;
    let bot = call.app.course.bot(&version)?.ok_or(ApiError::NotFound("source"))?;
    let files = bot.submission().files.iter().map(|(path, contents)| SourceFileJson {
        path,
        text: str::from_utf8(contents).ok().filter(|_| !path.ends_with(".wasm")),
    });
    Reply::json(&SourceJson { entry: &bot.submission().entry, files: files.collect() })
}

pub fn choose(call: Call) -> Answer {
    let version = call.caller.version(&call.app.course, call.id()?)?;
    call.app.course.choose(&call.caller.account.subject, version.id, call.time)?;
    let work = work_with(&call, &version)?;
    announce(&call, &work, &version.assignment);
    answer_with(&call, StatusCode::OK, &work, &version)
}

pub fn check(call: Call) -> Answer {
    let version = call.caller.version(&call.app.course, call.id()?)?;
    let (work, name) = (work_with(&call, &version)?, &version.assignment);
    let terms = terms_hash(call.caller.assignment(name)?);
    let state = checks::state(&call.app, name, &terms, &work.entrant.key, version.id)?;
    if !matches!(state, Some(CheckState::Done(_))) {
        checks::request(&call.app, name, &work.entrant.key, version.id);
    }
    answer_with(&call, StatusCode::OK, &work, &version)
}

#[derive(Serialize)]
struct Overview<'a> {
    entrants: Vec<EntrantOverview<'a>>,
}

#[derive(Serialize)]
struct EntrantOverview<'a> {
    name: &'a str,
    alias: &'a str,
    students: Vec<StudentJson<'a>>,
    deadline: Option<Timestamp>,
    versions: usize,
    counting: Option<VersionJson>,
    rating: Option<f64>,
    last_run: Option<Timestamp>,
    /// Of their last run or of the version that counts, whichever is later.
    fault: Option<StoredFault>,
}

#[derive(Serialize)]
struct StudentJson<'a> {
    id: &'a str,
    name: &'a str,
}

pub fn overview(call: Call) -> Answer {
    let (assignment, app) = (call.assignment()?, &call.app);
    let (terms, rules) = (terms_hash(assignment), rules_hash(assignment));
    let table = app.ladders.table(&assignment.name);
    let ratings: HashMap<_, _> =
        table.rows.iter().map(|row| (row.player, row.standing.rating)).collect();
    let (all_work, mut entrants) = (app.course.all_work(&assignment.name)?, Vec::new());
    for work in &all_work {
        let mut runs = Vec::new();
        for account in work.entrant.students.iter().filter_map(|it| app.accounts.of_student(&it.id))
        {
            runs.extend(app.store.matches(
                (&assignment.name, &rules),
                MatchFilter::Runs(account.id),
                i64::MAX,
                1,
            )?);
        }
        let run = runs.into_iter().max_by_key(|run| run.id);
        let last_run = run.as_ref().map(|run| run.time);
        let counting =
            work.counted().map(|it| VersionJson::new(&call, &terms, work, it)).transpose()?;
        let fault = match counting.as_ref().filter(|version| Some(version.time) > last_run) {
            Some(version) => {
                version.check.as_ref().and_then(|check| check.report.faults.first().cloned())
            }
            None => run.into_iter().flat_map(|run| run.seats).find_map(|seat| seat.first_fault),
        };
        let students =
            work.entrant.students.iter().map(|it| StudentJson { id: &it.id, name: &it.name });
        entrants.push(EntrantOverview {
            name: &work.entrant.name,
            alias: &work.entrant.alias,
            students: students.collect(),
            deadline: work.deadline,
            versions: work.versions.len(),
            rating: counting.as_ref().and_then(|version| ratings.get(&version.id).copied()),
            counting,
            last_run,
            fault,
        });
    }
    Reply::json(&Overview { entrants })
}
