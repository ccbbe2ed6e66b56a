//! Released grades, and how today's grades differ from them.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::tournament::GradedWork;
use super::{Course, CourseError, CourseState, Result, StudentGrade};
use crate::grades::{BY_HAND, LATE};

/// Whose grades to release.
#[derive(Clone, Debug)]
pub enum Release {
    All,
    /// By id, name or team. This only changes grades of an assignment that is released already.
    Students(Vec<String>),
}

/// How a student's grade would change, or did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PendingChange {
    pub id: String,
    pub name: String,
    /// `None` for a student who has no released grade.
    pub from: Option<f64>,
    pub to: f64,
    pub why: String,
}

impl Release {
    /// The ids of the students whom it is about, with their teammates. `None` for everybody.
    pub(super) fn students(
        &self,
        state: &CourseState,
        assignment: &str,
    ) -> Result<Option<Vec<String>>> {
        let Release::Students(names) = self else { return Ok(None) };
        if !state.is_released(assignment) {
            return Err(CourseError::NotReleased(assignment.to_owned()));
        }
        let mut ids = Vec::new();
        for name in names {
            let target = state.find(assignment, name)?;
            let named = state.entrants(assignment).iter().filter(|entrant| {
                entrant.students.iter().any(|student| target.includes(entrant, student))
            });
            ids.extend(named.flat_map(|entrant| &entrant.students).map(|it| it.id.clone()));
        }
        Ok(Some(ids))
    }
}

/// Grades by the id that their student has now. Where two were merged, the one with work counts.
pub fn by_student<'a>(
    state: &'a CourseState,
    grades: &'a [StudentGrade],
) -> HashMap<&'a str, &'a StudentGrade> {
    let mut found = HashMap::<&str, &StudentGrade>::new();
    for grade in grades {
        if let Some(student) = state.student(&grade.id) {
            let known = found.entry(&student.id).or_insert(grade);
            if grade.version > known.version {
                *known = grade;
            }
        }
    }
    found
}

/// The released grades of the course's students, under the ids and names that they have now.
pub fn in_force(
    state: &CourseState,
    assignment: &str,
    released: &[StudentGrade],
) -> Vec<StudentGrade> {
    let grades = by_student(state, released);
    let students = state.entrants(assignment).iter().flat_map(|entrant| &entrant.students);
    let own = |student: &super::Student| {
        let grade = (*grades.get(&student.id[..])?).clone();
        Some(StudentGrade { id: student.id.clone(), name: student.name.clone(), ..grade })
    };
    students.filter_map(own).collect()
}

pub fn changes(
    state: &CourseState,
    released: &[StudentGrade],
    current: &[StudentGrade],
) -> Vec<PendingChange> {
    let released = by_student(state, released);
    let change = |new: &StudentGrade| {
        let old = released.get(&new.id[..]).copied();
        let (id, name, why) = (new.id.clone(), new.name.clone(), difference(old, new)?.to_owned());
        Some(PendingChange { id, name, from: old.map(|old| old.score), to: new.score, why })
    };
    current.iter().filter_map(change).collect()
}

fn difference(old: Option<&StudentGrade>, new: &StudentGrade) -> Option<&'static str> {
    let part =
        |grade: &StudentGrade, name: &str| grade.parts.iter().find(|it| it.name == name).cloned();
    let Some(old) = old else {
        let has_grade = new.version.is_some() || part(new, BY_HAND).is_some();
        return has_grade.then_some("a new student");
    };
    let files = |grade: &StudentGrade| {
        grade.version.map(|_| grade.receipt.as_ref().map(|receipt| receipt.hash.clone()))
    };
    let differs_in =
        |name| part(old, name).map(|it| it.reason) != part(new, name).map(|it| it.reason);
    match () {
        () if old.version.is_none() && new.version.is_some() => Some("work was handed in"),
        () if files(old) != files(new) => Some("other files count now"),
        () if differs_in(BY_HAND) => Some("a grade set by hand"),
        () if differs_in(LATE) => Some("the late penalty"),
        () if (old.score, old.max_score) == (new.score, new.max_score) => None,
        () => Some("the rubric, the rules or the standings changed"),
    }
}

/// The `released` grades, with the `current` ones in place of those that `changes` lists.
pub fn with_changes(
    state: &CourseState,
    released: &[StudentGrade],
    current: &[StudentGrade],
    changes: &[PendingChange],
) -> Vec<StudentGrade> {
    let changed = std::collections::HashSet::<&str>::from_iter(changes.iter().map(|it| &it.id[..]));
    let is_changed = |grade: &&StudentGrade| {
        state.student(&grade.id).is_some_and(|student| changed.contains(&student.id[..]))
    };
    let kept = released.iter().filter(|grade| !is_changed(grade));
    kept.chain(current.iter().filter(is_changed)).cloned().collect()
}

impl Course {
    /// The work that these grades were given for.
    pub(super) fn released_work(
        &self,
        state: &CourseState,
        assignment: &str,
        released: &[StudentGrade],
    ) -> Result<Vec<GradedWork>> {
        let (grades, mut work) = (by_student(state, released), Vec::new());
        for entrant in state.entrants(assignment) {
            let own = entrant.students.iter().filter_map(|it| grades.get(&it.id[..]));
            if let Some(grade) = own.max_by_key(|grade| grade.version) {
                let version = grade.version.map(|id| self.version(id)).transpose()?.flatten();
                work.push(GradedWork { entrant: entrant.clone(), version, late: grade.late });
            }
        }
        Ok(work)
    }

    pub fn released_grade(&self, assignment: &str, student: &str) -> Result<Option<StudentGrade>> {
        let state = self.state();
        state.assignment(assignment)?;
        let grades = by_student(&state, state.released(assignment).unwrap_or_default());
        Ok(state
            .student(student)
            .and_then(|it| grades.get(&it.id[..]))
            .map(|grade| (*grade).clone()))
    }

    /// The folder that this student may see all of. There is none before the grades are released.
    pub fn feedback_folder(&self, assignment: &str, student: &str) -> Result<Option<PathBuf>> {
        let state = self.state();
        let report = self.last_report(assignment)?.filter(|report| report.released);
        let folder = || {
            let grades = by_student(&state, &report.as_ref()?.grades);
            grades.get(&state.student(student)?.id[..])?.feedback.clone()
        };
        Ok(folder().map(|folder| self.output_folder(assignment).join("feedback").join(folder)))
    }
}
