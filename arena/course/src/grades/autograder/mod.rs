//! An autograder for Gradescope: a zip with Agon and an assignment, which grades each submission.

mod carried;
mod metadata;

use std::fmt::Write as _;
use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};

use agon_core::Diagnostics;
use agon_runner::disk::write_whole;
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use self::carried::CarriedAssignment;
use self::metadata::SubmissionMetadata;
use super::criteria::{late_part, sum};
use super::{BotGrader, GradingFailure, GradingOptions, RubricError, SubmissionGrade, gradescope};
use crate::intake::{self, IntakeError};

const ASSIGNMENT_FILE: &str = "assignment.json";

#[derive(Debug, thiserror::Error)]
pub enum AutograderError {
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{}: {cause}", path.display())]
    Json { path: PathBuf, cause: serde_json::Error },
    #[error(
        "an autograder sees one submission at a time, so its rubric can give no points for rank"
    )]
    Rank,
    #[error(
        "Gradescope runs Linux on x86-64, and {} is not a program for that; name such a build of \
         this release with --binary",
        .0.display()
    )]
    OtherSystem(PathBuf),
    #[error("this autograder was written by another build of Agon ({0}); write it again")]
    OtherRelease(String),
    #[error("cannot pack the autograder: {0}")]
    Zip(#[from] zip::result::ZipError),
    #[error(transparent)]
    Rules(#[from] Diagnostics),
    #[error(transparent)]
    Rubric(#[from] RubricError),
    #[error(transparent)]
    Intake(#[from] IntakeError),
    #[error(transparent)]
    Grading(#[from] GradingFailure),
}

fn io_at(path: &Path) -> impl Fn(io::Error) -> AutograderError {
    |cause| AutograderError::Io { path: path.to_owned(), cause }
}

/// Writes the zip, with the program at `binary`, and returns the rubric in one line. Without a
/// `deadline`, Gradescope's due date says what is late.
pub fn write(
    path: &Path,
    options: GradingOptions,
    deadline: Option<Timestamp>,
    binary: &Path,
) -> Result<String, AutograderError> {
    if options.rubric.rank.is_some_and(|points| points > 0.0) {
        return Err(AutograderError::Rank);
    }
    let grader = BotGrader::new(options.clone())?;
    grader.check_references(&options.ladder).map_err(GradingFailure::from)?;
    let program = std::fs::read(binary).map_err(io_at(binary))?;
    // An ELF header names its processor at byte 18.
    if !program.starts_with(b"\x7fELF") || program.get(18..20) != Some(&[0x3e, 0]) {
        return Err(AutograderError::OtherSystem(binary.to_owned()));
    }
    let assignment = serde_json::to_vec(&CarriedAssignment::new(options, deadline))
        .map_err(|cause| AutograderError::Json { path: path.to_owned(), cause })?;
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes, mode) in [
        ("setup.sh", &include_bytes!("setup.sh")[..], 0o755),
        ("run_autograder", include_bytes!("run_autograder"), 0o755),
        (ASSIGNMENT_FILE, &assignment, 0o600),
        ("agon", &program, 0o755),
    ] {
        let options = SimpleFileOptions::default().compression_level(Some(2));
        zip.start_file(name, options.unix_permissions(mode))?;
        zip.write_all(bytes).map_err(io_at(path))?;
    }
    write_whole(path, zip.finish()?.get_ref()).map_err(io_at(path))?;
    Ok(grader.criteria().describe())
}

/// Grades the submission in Gradescope's `folder`. After an error there are no results.
pub fn run(folder: &Path, threads: usize) -> Result<(), AutograderError> {
    let carried: CarriedAssignment = read_json(&folder.join("source").join(ASSIGNMENT_FILE))?;
    let deadline = carried.deadline;
    let options = carried.into_options()?;
    let penalty = options.rubric.late_penalty.unwrap_or(0);
    let metadata = || read_json::<SubmissionMetadata>(&folder.join("submission_metadata.json"));
    let is_late = penalty > 0 && metadata()?.is_late(deadline);
    let files = folder.join("submission");
    let submission = intake::read_one(&files.to_string_lossy(), options.game.info().name())?;
    // A teacher's reference bot may be a former student's, and be named after them.
    let own = Vec::from_iter(options.ladder.iter().filter(|bot| !bot.is_bundled()).cloned());
    let public_name = |name: &str| match own.iter().position(|bot| bot.name == name) {
        Some(at) => format!("reference bot {}", at + 1),
        None => name.to_owned(),
    };
    let grader = BotGrader::new(options)?.with_names(public_name);
    let SubmissionGrade { mut grade, hash, problem, notes } =
        grader.grade_submission(submission, threads, drop)?;
    grade.parts.extend(late_part(&grade.parts, penalty).filter(|_| is_late));

    let mut summary = gradescope::summary(sum(&grade.parts), grade.max_score, problem.as_deref());
    let faults =
        grade.faults.iter().map(|fault| format!("A fault in the grading matches: {fault}"));
    let notes = notes.iter().map(|note| format!("About your files: {note}."));
    for line in faults.chain(notes).chain(hash.map(|hash| format!("Graded files: {hash}"))) {
        let _ = write!(summary, "\n{line}");
    }
    let path = folder.join("results/results.json");
    write_whole(&path, &gradescope::results_file(&grade.parts, &summary, None))
        .map_err(io_at(&path))
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, AutograderError> {
    serde_json::from_slice(&std::fs::read(path).map_err(io_at(path))?)
        .map_err(|cause| AutograderError::Json { path: path.to_owned(), cause })
}

/// Whether the file is a zip that Gradescope would take for an autograder.
pub fn is_autograder(path: &Path) -> bool {
    let zip = std::fs::File::open(path).ok().and_then(|file| zip::ZipArchive::new(file).ok());
    zip.is_some_and(|zip| zip.index_for_name("run_autograder").is_some())
}
