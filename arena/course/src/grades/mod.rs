//! Grades from a rubric, in the forms that learning platforms take.

pub mod autograder;
mod criteria;
mod exports;
mod gradescope;
mod moodle;
mod rank;
mod receipt;
mod rubric;
mod single;
mod submission;

use std::path::PathBuf;

pub use criteria::{Criteria, Part, Performance};
pub use exports::Exports;
pub use moodle::WorksheetError;
pub use rank::SharedPlace;
pub(crate) use rank::shared_places;
pub use receipt::{Receipt, Repetition};
pub use rubric::{Rubric, RubricError};
use serde::Serialize;
pub use single::{BotGrade, BotGrader, GradingOptions};
pub use submission::{GradingFailure, SubmissionGrade, as_in_tournament};

use self::criteria::late_part;
pub(crate) use self::criteria::{rounded, sum};
use self::moodle::Worksheet;
use crate::intake::{SubmissionList, Submitter};

/// The names of the parts of a grade that are no criteria.
pub(crate) const LATE: &str = "late";
pub(crate) const BY_HAND: &str = "set by hand";

#[derive(Debug, thiserror::Error)]
pub enum GradesError {
    #[error(transparent)]
    Rubric(#[from] RubricError),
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
    /// In a course: what was graded, and the files that go into the feedback to grade it again.
    #[serde(skip)]
    pub receipt: Option<Receipt>,
    #[serde(skip)]
    pub attachments: Vec<(String, Vec<u8>)>,
}

/// A rubric that was checked against the submissions, so that no mistake waits for the last match.
pub struct Grader {
    rubric: Rubric,
    criteria: Criteria,
    /// The same, with the reference bots as students know them.
    public_criteria: Criteria,
    assignment: String,
    worksheet: Option<Worksheet>,
}

impl Grader {
    pub fn new(
        rubric: &Rubric,
        game: &str,
        submissions: &SubmissionList,
        ladder: &[String],
        public_name: impl Fn(&str) -> String,
    ) -> Result<Grader, GradesError> {
        let criteria = Criteria::new(rubric, ladder)?;
        let public_criteria = criteria.renamed(public_name);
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
        Ok(Grader { rubric: rubric.clone(), criteria, public_criteria, assignment, worksheet })
    }

    pub fn grade<'a>(
        &self,
        submitter: &'a Submitter,
        rating: Option<f64>,
        performance: Option<&Performance<'_>>,
    ) -> Grade<'a> {
        let mut parts = self.public_criteria.parts(performance);
        parts.extend(late_part(&parts, self.late_penalty()).filter(|_| submitter.late));
        let (score, max_score) = (sum(&parts), self.criteria.total());
        Grade { submitter, rating, score, max_score, parts, receipt: None, attachments: Vec::new() }
    }

    pub fn criteria(&self) -> &Criteria {
        &self.criteria
    }

    /// The percentage of its points that a late submission loses.
    fn late_penalty(&self) -> u8 {
        self.rubric.late_penalty.unwrap_or(0)
    }
}
