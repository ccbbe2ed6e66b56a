//! What can go wrong in a course.

use std::io;
use std::path::{Path, PathBuf};

use agon_runner::rules::RulesError;
use agon_runner::scaffold::ScaffoldError;

use super::people::MAX_NAME_LENGTH;
use super::{CONFIG_FILE, CourseStoreProblem, Mistake, MistakeKind, UnknownStudent};
use crate::intake::SubmissionError;
use crate::report::{AliasError, ReportError};
use crate::roster::RosterError;
use crate::tournament::ClassError;

pub type Result<T, E = CourseError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum CourseError {
    #[error("{} has no {CONFIG_FILE}; `agon new course DIR --game GAME` makes a course", .0.display())]
    NoCourse(PathBuf),
    #[error(transparent)]
    Mistake(#[from] Mistake),
    #[error(transparent)]
    Roster(#[from] RosterError),
    #[error(transparent)]
    Aliases(#[from] AliasError),
    #[error("there is no assignment called `{name}`; {hint}")]
    NoAssignment { name: String, hint: String },
    #[error(transparent)]
    NoStudent(#[from] UnknownStudent),
    #[error("there is no such version of this bot")]
    NoVersion,
    #[error("this assignment opens on {0}")]
    NotOpen(String),
    #[error("this assignment closed on {0}")]
    Closed(String),
    #[error("this cannot be used as a bot: {0}")]
    NotABot(#[from] SubmissionError),
    #[error("a name needs a letter, and may have up to {MAX_NAME_LENGTH} characters")]
    BadName,
    #[error("this name cannot be used; if you have joined before, ask your teacher for your link")]
    NameTaken,
    #[error(transparent)]
    BadAdjustment(MistakeKind),
    #[error("there is no such adjustment")]
    NoAdjustment,
    #[error("name the assignment that this is about")]
    NeedsAssignment,
    #[error("nothing was handed in for `{0}`, so there are no grades to release")]
    NothingToRelease(String),
    #[error("`{0}` is not released yet; release it for the whole class first")]
    NotReleased(String),
    #[error("this course is being graded already; wait for that run to end")]
    Busy,
    #[error("{} is there already; a backup needs a new folder outside the course", .0.display())]
    BackupPlace(PathBuf),
    #[error("{}: {problem}", path.display())]
    Store { path: PathBuf, problem: CourseStoreProblem },
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error(transparent)]
    Rules(#[from] RulesError),
    #[error(transparent)]
    Scaffold(#[from] ScaffoldError),
    #[error(transparent)]
    Report(#[from] ReportError),
    #[error(transparent)]
    Tournament(#[from] ClassError),
}

pub fn io_at(path: &Path) -> impl Fn(io::Error) -> CourseError + Copy {
    move |cause| CourseError::Io { path: path.to_owned(), cause }
}

/// The closest of `known` to `name` as a question, or else a list of them all.
pub fn suggestion<'a>(name: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    match agon_core::closest(name, known.clone()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("there are: {}", agon_core::listed(known, 40)),
    }
}
