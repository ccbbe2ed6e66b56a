//! The weighted mean of each student's grades.

use jiff::Timestamp;
use serde::Serialize;

use super::release::by_student;
use super::{Assignment, Course, CourseState, Result, Student, StudentGrade};
use crate::grades::{Part, rounded};

/// The points that a term's grade is out of.
pub const TERM_POINTS: f64 = 100.0;

#[derive(Clone, Debug, Serialize)]
pub struct TermGrade {
    pub id: String,
    pub name: String,
    /// Out of 100.
    pub score: f64,
    /// What each assignment that counts so far adds to it.
    pub parts: Vec<Part>,
}

/// An assignment that counts in the term's grade.
pub struct CountedAssignment<'a> {
    pub assignment: &'a Assignment,
    pub grades: Vec<StudentGrade>,
}

impl Course {
    /// Each student's grade so far. It counts grades that are not released yet.
    pub fn term_grades(&self, now: Timestamp) -> Result<Vec<TermGrade>> {
        let state = self.state();
        Ok(of_students(&state, &self.counted_assignments(&state, now)?))
    }

    /// Those with grades. One that is still open on the server does not count yet.
    pub(super) fn counted_assignments<'a>(
        &self,
        state: &'a CourseState,
        now: Timestamp,
    ) -> Result<Vec<CountedAssignment<'a>>> {
        let mut counted = Vec::new();
        for assignment in state.assignments() {
            let is_due = assignment.deadline.is_none_or(|deadline| deadline < now)
                || assignment.downloads.iter().any(|download| download.exists());
            let grades = match state.released(&assignment.name) {
                Some(released) => released.to_vec(),
                None if is_due => self.last_report(&assignment.name)?.unwrap_or_default().grades,
                None => Vec::new(),
            };
            counted
                .extend((!grades.is_empty()).then_some(CountedAssignment { assignment, grades }));
        }
        Ok(counted)
    }
}

pub fn of_students(state: &CourseState, counted: &[CountedAssignment<'_>]) -> Vec<TermGrade> {
    let weights: f64 = counted.iter().map(|it| it.assignment.weight).sum();
    if weights == 0.0 {
        return Vec::new();
    }
    let grades = Vec::from_iter(counted.iter().map(|it| by_student(state, &it.grades)));
    let grade = |Student { id, name, .. }: &Student| {
        let (mut score, mut parts) = (0.0, Vec::new());
        for (CountedAssignment { assignment, .. }, grades) in counted.iter().zip(&grades) {
            let (own, most) = (grades.get(&id[..]), TERM_POINTS * assignment.weight / weights);
            let earned = own.map_or(0.0, |own| most * own.score / own.max_score);
            let points = own.map_or("no grade".to_owned(), |it| {
                format!("{} of {} points", it.score, it.max_score)
            });
            let status =
                if state.is_released(&assignment.name) { "" } else { ", not released yet" };
            score += earned;
            parts.push(Part {
                name: assignment.name.clone(),
                score: rounded(earned),
                max_score: rounded(most),
                reason: format!("{points}{status}"),
            });
        }
        TermGrade { id: id.clone(), name: name.clone(), score: rounded(score), parts }
    };
    let mut all = Vec::from_iter(state.students().iter().map(grade));
    all.sort_by_cached_key(|grade| (grade.name.to_lowercase(), grade.id.clone()));
    all
}
