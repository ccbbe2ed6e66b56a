//! Each student's grade for an assignment, with the teacher's adjustments in it.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::tournament::{AssignmentRun, GradedWork};
use super::{Change, Student};
use crate::grades::{BY_HAND, Grade, LATE, Part, Receipt, rounded, sum};
use crate::intake::{Submitter, one_line};
use crate::report::slugs;

/// The student may see all of it, once it is released.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StudentGrade {
    pub id: String,
    pub name: String,
    pub team: Option<String>,
    pub score: f64,
    pub max_score: f64,
    pub parts: Vec<Part>,
    pub late: bool,
    /// Why there was no usable bot.
    pub problem: Option<String>,
    /// The id of the version that was graded.
    pub version: Option<i64>,
    pub receipt: Option<Receipt>,
    /// The name of the student's folder of feedback, in a report.
    #[serde(default)]
    pub feedback: Option<String>,
}

/// The grades of an entrant's students, given what their bot `earned`.
pub fn adjusted(
    run: &AssignmentRun<'_>,
    work: &GradedWork,
    earned: &Grade<'_>,
    receipt: Option<Receipt>,
) -> Vec<StudentGrade> {
    let adjustments = Vec::from_iter(run.state.adjustments_of(&run.assignment.name, &work.entrant));
    let mut parts = earned.parts.clone();
    let waiver =
        adjustments.iter().find(|(it, _)| matches!(it.change, Change::WaivedPenalty { .. }));
    if let Some((late, (waiver, _))) = parts.iter_mut().find(|part| part.name == LATE).zip(waiver) {
        (late.score, late.reason) = (0.0, format!("the penalty is waived: {}", waiver.reason));
    }
    let grade = |student: &Student| {
        let own = adjustments.iter().filter(|(_, target)| target.includes(&work.entrant, student));
        let by_hand = { own }.find_map(|(adjustment, _)| match adjustment.change {
            Change::Grade { points, .. } => Some(Part {
                name: BY_HAND.to_owned(),
                score: rounded(rounded(points) - sum(&parts)),
                max_score: 0.0,
                reason: format!("the grade is {}: {}", rounded(points), adjustment.reason),
            }),
            _ => None,
        });
        let parts = Vec::from_iter(parts.iter().cloned().chain(by_hand));
        StudentGrade {
            id: student.id.clone(),
            name: student.name.clone(),
            team: student.team.clone(),
            score: sum(&parts),
            max_score: earned.max_score,
            parts,
            late: work.late,
            problem: earned.submitter.problem.clone(),
            version: work.version.as_ref().map(|version| version.id),
            receipt: receipt.clone(),
            feedback: None,
        }
    };
    work.entrant.students.iter().map(grade).collect()
}

/// A row of the grade files, with a folder of feedback.
pub struct GradeRow {
    /// The position of its entrant in the graded work.
    pub work: usize,
    pub grade: StudentGrade,
    submitter: Submitter,
    rating: Option<f64>,
}

impl GradeRow {
    pub fn as_grade(&self, attachments: Vec<(String, Vec<u8>)>) -> Grade<'_> {
        let StudentGrade { score, max_score, parts, receipt, .. } = self.grade.clone();
        let (submitter, rating) = (&self.submitter, self.rating);
        Grade { submitter, rating, score, max_score, parts, receipt, attachments }
    }
}

/// A row for each entrant, or for each of its students if their `grades` differ. Each grade is told
/// its folder of feedback.
pub fn rows(
    run: &AssignmentRun<'_>,
    work: &[GradedWork],
    earned: &[Grade<'_>],
    grades: &mut [StudentGrade],
) -> Vec<GradeRow> {
    let with_student =
        |(at, grade): (usize, &StudentGrade)| Some((&run.state.student(&grade.id)?.id, at));
    let positions: HashMap<&String, usize> =
        grades.iter().enumerate().filter_map(with_student).collect();
    let (mut rows, mut members) = (Vec::new(), Vec::new());
    for (at, (work, earned)) in work.iter().zip(earned).enumerate() {
        let students = work.entrant.students.iter();
        let graded = Vec::from_iter(students.filter_map(|it| Some((it, *positions.get(&it.id)?))));
        let are_alike =
            graded.array_windows().all(|[(_, a), (_, b)]| grades[*a].parts == grades[*b].parts);
        for group in graded.chunks(if are_alike { usize::MAX } else { 1 }) {
            let grade = grades[group[0].1].clone();
            let mut submitter = Submitter {
                students: group.iter().map(|(student, _)| (*student).clone()).collect(),
                late: grade.late,
                problem: grade.problem.clone(),
                ..earned.submitter.clone()
            };
            if !are_alike {
                let student = group[0].0;
                submitter.account = run.accounts.of(student);
                let name = one_line(&format!("{} ({})", student.name, student.id));
                submitter.team_bot = Some(std::mem::replace(&mut submitter.name, name));
            }
            rows.push(GradeRow { work: at, grade, submitter, rating: earned.rating });
            members.push(Vec::from_iter(group.iter().map(|(_, at)| *at)));
        }
    }
    for (folder, members) in
        slugs(rows.iter().map(|row| &row.submitter.name[..])).iter().zip(members)
    {
        members.into_iter().for_each(|at| grades[at].feedback = Some(folder.clone()));
    }
    rows
}
