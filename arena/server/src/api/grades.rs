//! Grades: a student's released one, and the staff's grading, adjustments and downloads.

use std::fs::File;
use std::path::{Path, PathBuf};

use agon_course::grades::Part;
use agon_course::term::{
    Adjustment, Change, CourseError, PendingChange, Release, StudentGrade, TERM, TermGrade,
};
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};

use crate::error::{ApiError, HostError};
use crate::events::{Event, EventKind};
use crate::grading::{self, GradingState};
use crate::http::{Answer, Call, Reply};

#[derive(Serialize)]
struct GradeJson {
    student: String,
    name: String,
    team: Option<String>,
    score: f64,
    max_score: f64,
    parts: Vec<Part>,
    late: bool,
    problem: Option<String>,
    version: Option<i64>,
}

impl From<StudentGrade> for GradeJson {
    fn from(grade: StudentGrade) -> GradeJson {
        let StudentGrade {
            id, name, team, score, max_score, parts, late, problem, version, ..
        } = grade;
        GradeJson { student: id, name, team, score, max_score, parts, late, problem, version }
    }
}

#[derive(Serialize)]
struct OwnGrade {
    /// `None` until it is released.
    grade: Option<GradeJson>,
    feedback: bool,
}

pub fn own(call: Call) -> Answer {
    let grade =
        call.app.course.released_grade(&call.assignment()?.name, &call.caller.account.subject)?;
    Reply::json(&OwnGrade {
        grade: grade.map(GradeJson::from),
        feedback: feedback_folder(&call)?.is_some(),
    })
}

fn feedback_folder(call: &Call) -> Result<Option<PathBuf>, ApiError> {
    let folder =
        call.app.course.feedback_folder(&call.assignment()?.name, &call.caller.account.subject)?;
    Ok(folder.filter(|folder| folder.is_dir()))
}

pub fn feedback(call: Call) -> Answer {
    let folder = feedback_folder(&call)?.ok_or(ApiError::NotFound("feedback yet"))?;
    let name = format!("{}-feedback.zip", call.assignment()?.name);
    Reply::download(&name, crate::backup::zipped(&call.app, &folder, &[])?)
}

#[derive(Serialize)]
struct ClassGrades {
    grading: GradingState,
    released: bool,
    /// As the last grading run left them, and frozen once they are released.
    grades: Vec<GradeJson>,
    /// What another release would change.
    pending: Vec<PendingJson>,
    notes: Vec<String>,
    files: Vec<String>,
}

#[derive(Serialize)]
struct PendingJson {
    student: String,
    name: String,
    from: Option<f64>,
    to: f64,
    why: String,
}

pub fn of_class(call: Call) -> Answer {
    let name = &call.assignment()?.name;
    // In this order, a run that ends meanwhile is never shown as idle beside its earlier grades.
    let grading = call.app.grading.state(name);
    let report = call.app.course.last_report(name)?;
    let (grades, pending, notes) =
        report.map(|it| (it.grades, it.pending, it.notes)).unwrap_or_default();
    let pending = pending.into_iter().map(|PendingChange { id, name, from, to, why, .. }| {
        PendingJson { student: id, name, from, to, why }
    });
    Reply::json(&ClassGrades {
        grading,
        released: call.app.course.state().is_released(name),
        grades: grades.into_iter().map(GradeJson::from).collect(),
        pending: pending.collect(),
        notes,
        files: file_names(&grades_folder(&call, name)),
    })
}

pub fn start_grading(call: Call) -> Answer {
    grade(&call, None)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ReleaseRequest {
    /// Only these students' pending changes, by id.
    students: Option<Vec<String>>,
}

pub fn release(call: Call) -> Answer {
    let ReleaseRequest { students } = call.json()?;
    grade(&call, Some(students.map_or(Release::All, Release::Students)))
}

fn grade(call: &Call, release: Option<Release>) -> Answer {
    let name = &call.assignment()?.name;
    grading::start(&call.app, name, release)?;
    Reply::with_status(StatusCode::ACCEPTED, &call.app.grading.state(name))
}

fn grades_folder(call: &Call, assignment: &str) -> PathBuf {
    call.app.course.output_folder(assignment).join("grades")
}

/// None before the first grading run.
pub fn file_names(folder: &Path) -> Vec<String> {
    let files = folder.read_dir().into_iter().flatten().flatten().filter(|it| it.path().is_file());
    let mut names = Vec::from_iter(files.filter_map(|file| file.file_name().into_string().ok()));
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    names
}

pub fn file(call: Call) -> Answer {
    download(&call, &call.assignment()?.name)
}

pub fn term_file(call: Call) -> Answer {
    download(&call, TERM)
}

fn download(call: &Call, assignment: &str) -> Answer {
    let folder = grades_folder(call, assignment);
    let name = file_names(&folder).into_iter().find(|name| name == call.parameter("file"));
    let name = name.ok_or(ApiError::NotFound("file"))?;
    let file = File::open(folder.join(&name)).map_err(HostError::at(folder))?;
    Reply::download(&format!("{assignment}-{name}"), file)
}

#[derive(Serialize)]
struct TermJson {
    grades: Vec<TermGradeJson>,
    files: Vec<String>,
}

#[derive(Serialize)]
struct TermGradeJson {
    student: String,
    name: String,
    /// Of 100.
    score: f64,
    parts: Vec<Part>,
}

pub fn of_term(call: Call) -> Answer {
    let grades = call.app.course.term_grades(call.time)?.into_iter();
    let grades = grades.map(|TermGrade { id, name, score, parts, .. }| TermGradeJson {
        student: id,
        name,
        score,
        parts,
    });
    Reply::json(&TermJson {
        grades: grades.collect(),
        files: file_names(&grades_folder(&call, TERM)),
    })
}

#[derive(Serialize, Deserialize)]
struct AdjustmentJson {
    /// An id, or a student's or team's name.
    student: String,
    reason: String,
    #[serde(flatten)]
    change: ChangeJson,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum ChangeJson {
    /// A time without a zone is in the course's.
    Extension {
        assignment: String,
        until: String,
    },
    Waiver {
        assignment: String,
    },
    Grade {
        assignment: String,
        points: f64,
    },
    SameAs {
        other: String,
    },
}

#[derive(Serialize)]
struct AdjustmentList {
    adjustments: Vec<AdjustmentJson>,
}

pub fn adjustments(call: Call) -> Answer {
    let state = call.app.course.state();
    let adjustments =
        state.adjustments().iter().cloned().map(|Adjustment { student, change, reason }| {
            let change = match change {
                Change::Extension { assignment, until } => {
                    ChangeJson::Extension { assignment, until: until.to_string() }
                }
                Change::WaivedPenalty { assignment } => ChangeJson::Waiver { assignment },
                Change::Grade { assignment, points } => ChangeJson::Grade { assignment, points },
                Change::SameAs { student } => ChangeJson::SameAs { other: student },
            };
            AdjustmentJson { student, reason, change }
        });
    Reply::json(&AdjustmentList { adjustments: adjustments.collect() })
}

pub fn adjust(call: Call) -> Answer {
    let adjusted = call.app.course.adjust(&requested_adjustment(&call)?);
    after_adjusting(call, adjusted)
}

pub fn remove_adjustment(call: Call) -> Answer {
    let removed = call.app.course.remove_adjustment(&requested_adjustment(&call)?);
    after_adjusting(call, removed)
}

fn requested_adjustment(call: &Call) -> Result<Adjustment, ApiError> {
    let AdjustmentJson { student, reason, change } = call.json()?;
    let change = match change {
        ChangeJson::Extension { assignment, until } => {
            let until = call
                .caller
                .state
                .parse_time(&until)
                .map_err(|it| ApiError::BadRequest(it.to_string()))?;
            Change::Extension { assignment, until }
        }
        ChangeJson::Waiver { assignment } => Change::WaivedPenalty { assignment },
        ChangeJson::Grade { assignment, points } => Change::Grade { assignment, points },
        ChangeJson::SameAs { other } => Change::SameAs { student: other },
    };
    Ok(Adjustment { student, change, reason })
}

fn after_adjusting(call: Call, result: Result<(), CourseError>) -> Answer {
    result.map_err(|error| match error {
        // These name other students and the course's files, so only the staff get them.
        CourseError::NoStudent(_) | CourseError::NoAssignment { .. } | CourseError::Mistake(_) => {
            ApiError::Refused(error)
        }
        other => other.into(),
    })?;
    call.app.events.send(Event::general(EventKind::Course));
    adjustments(call)
}
