//! Grades from a rubric, in the forms that learning platforms take.

mod exports;
mod gradescope;
mod moodle;
mod rubric;

use std::path::PathBuf;

use agon_core::{closest, listed};
pub use exports::Exports;
pub use moodle::WorksheetError;
pub use rubric::{Part, Performance, Rubric};
use serde::Serialize;

use self::moodle::Worksheet;
use self::rubric::rounded;
use crate::intake::{SubmissionList, Submitter};

#[derive(Debug, thiserror::Error)]
pub enum GradesError {
    #[error("{0}")]
    Rubric(String),
    #[error("the worksheet {}: {cause}", path.display())]
    Worksheet { path: PathBuf, cause: WorksheetError },
}

#[derive(Clone, Debug, Serialize)]
pub struct Grade<'a> {
    #[serde(skip)]
    pub submitter: &'a Submitter,
    #[serde(skip)]
    pub rating: Option<f64>,
    pub score: f64,
    pub max_score: f64,
    pub parts: Vec<Part>,
}

/// A rubric that was checked against the submissions, so that no mistake waits for the last match.
pub struct Grader {
    rubric: Rubric,
    assignment: String,
    worksheet: Option<Worksheet>,
}

impl Grader {
    pub fn new(
        rubric: &Rubric,
        game: &str,
        submissions: &SubmissionList,
        references: &[&str],
    ) -> Result<Grader, GradesError> {
        let rubric = rubric.or_usual(references);
        if rubric.total() == 0.0 {
            return Err(GradesError::Rubric("the rubric gives no points at all".to_owned()));
        }
        if let Some(bot) = rubric.beats.keys().find(|bot| !references.contains(&bot.as_str())) {
            let hint = match closest(bot, references.iter().copied()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("add `--against {bot}`"),
            };
            return Err(GradesError::Rubric(format!(
                "--beats names `{bot}`, which is no reference bot; {hint}"
            )));
        }
        let read = |path: &PathBuf| {
            let failure = |cause| GradesError::Worksheet { path: path.clone(), cause };
            let worksheet =
                Worksheet::read(path, rubric.grade_column.as_deref()).map_err(failure)?;
            match worksheet
                .owners(&Vec::from_iter(&submissions.submitters))
                .iter()
                .any(Option::is_some)
            {
                true => Ok(worksheet),
                false => Err(failure(WorksheetError::OtherAssignment)),
            }
        };
        let worksheet = rubric.worksheet.as_ref().map(read).transpose()?;
        let assignment = rubric.assignment.clone().unwrap_or_else(|| format!("{game} bot"));
        Ok(Grader { rubric, assignment, worksheet })
    }

    pub fn grade<'a>(
        &self,
        submitter: &'a Submitter,
        rating: Option<f64>,
        performance: Option<&Performance<'_>>,
    ) -> Grade<'a> {
        let mut parts = self.rubric.parts(performance);
        let sum = |parts: &[Part]| rounded(parts.iter().map(|part| part.score).sum());
        let penalty = f64::from(self.rubric.late_penalty);
        if submitter.late && penalty > 0.0 {
            let score = rounded(-sum(&parts) * penalty / 100.0);
            let reason = format!("a late submission loses {penalty}%");
            parts.push(Part { name: "late".to_owned(), score, max_score: 0.0, reason });
        }
        Grade { submitter, rating, score: sum(&parts), max_score: self.rubric.total(), parts }
    }

    /// The rubric in one line.
    pub fn describe(&self) -> String {
        let criteria = self.rubric.criteria().map(|(name, points)| format!("{name} {points}"));
        format!("out of {}: {}", self.rubric.total(), listed(criteria, 12))
    }
}
