//! Grades as the files that learning platforms take.

use std::collections::BTreeMap;

use agon_core::listed;
use csv::QuoteStyle;
use serde::Serialize;

use super::{Grade, Grader, gradescope};
use crate::intake::{Lms, Submitter};
use crate::sheet;

/// Files by their paths within the folder of grades, and what the teacher should know.
#[derive(Default)]
pub struct Exports {
    pub files: Vec<(String, Vec<u8>)>,
    pub notes: Vec<String>,
}

impl Grader {
    pub fn export(&self, grades: &[Grade<'_>]) -> Exports {
        let mut exports = Exports::default();
        if grades.is_empty() {
            return exports;
        }
        exports.files.push(("grades.csv".to_owned(), self.overview(grades)));
        let entry = |grade| NamedGrade { bot: Grade::name(grade), grade };
        let json = serde_json::to_vec_pretty(&Vec::from_iter(grades.iter().map(entry)));
        exports.files.push(("grades.json".to_owned(), json.expect("grades are plain data")));

        let (known, loose): (Vec<_>, Vec<_>) =
            grades.iter().partition(|grade| grade.submitter.account.is_some());
        if !known.is_empty() && !loose.is_empty() && self.worksheet.is_none() {
            exports.notes.push(format!(
                "Graded, but in no file to upload, for want of an id: {}. To repair a student's \
                 bot, unzip the download and overwrite their file there.",
                listed(loose.iter().map(|grade| grade.name()), 20)
            ));
        }

        let canvas = best_by_id(grades, Lms::Canvas, &mut exports.notes);
        if self.rubric.late_penalty > 0 && canvas.is_empty() {
            let note = "--late-penalty did nothing: only Canvas's download says who was late.";
            exports.notes.push(note.to_owned());
        }
        // Canvas would read the anonymous id `42xYz` as that of user 42, and grade them.
        let is_user = |id: &str| id.parse::<u64>().is_ok();
        if !canvas.keys().all(|id| is_user(id)) {
            let note = "Canvas cannot match anonymous submissions to students, so canvas.csv gives \
                        them no ID. Once the names are shown, download and run again.";
            exports.notes.push(note.to_owned());
        }
        let row = |(id, grade): (&&str, &&Grade<'_>)| {
            let id = if is_user(id) { id } else { "" };
            vec![grade.name().to_owned(), id.to_owned(), String::new(), grade.score.to_string()]
        };
        self.gradebook(
            "canvas.csv",
            QuoteStyle::Necessary,
            &["Student", "ID", "Section"],
            canvas.iter().map(row),
            &mut exports,
        );

        let blackboard = best_by_id(grades, Lms::Blackboard, &mut exports.notes);
        let row =
            |(id, grade): (&&str, &&Grade<'_>)| vec![(*id).to_owned(), grade.score.to_string()];
        // Blackboard's manual asks for quotes around every cell.
        self.gradebook(
            "blackboard.csv",
            QuoteStyle::Always,
            &["Username"],
            blackboard.iter().map(row),
            &mut exports,
        );

        let results: Vec<_> = (best_by_id(grades, Lms::Gradescope, &mut exports.notes).iter())
            .map(|(id, grade)| {
                (format!("submission_{id}/results.json"), gradescope::results(grade))
            })
            .collect();
        if !results.is_empty() {
            let autograder = gradescope::autograder(&results);
            exports.files.push(("gradescope-autograder.zip".to_owned(), autograder));
            exports
                .files
                .extend(results.into_iter().map(|(at, b)| (format!("gradescope/{at}"), b)));
        }

        let moodle = best_by_id(grades, Lms::Moodle, &mut exports.notes);
        if let Some(worksheet) = &self.worksheet {
            let is_outdone = |grade: &Grade<'_>| {
                let student = grade.submitter.account.as_ref();
                let best = student.and_then(|student| moodle.get(student.id.as_str()));
                best.is_some_and(|best| {
                    best.submitter.account.as_ref() == student && best.name() != grade.name()
                })
            };
            let counted: Vec<_> = grades.iter().filter(|g| !is_outdone(g)).cloned().collect();
            let (bytes, notes) = worksheet.fill(&counted);
            exports.files.push(("moodle.csv".to_owned(), bytes));
            exports.notes.extend(notes);
        } else if !moodle.is_empty() {
            let advice = "To upload grades to Moodle, download its grading worksheet and run this \
                          command again with `--worksheet FILE`.";
            exports.notes.push(advice.to_owned());
        }
        exports
    }

    fn gradebook(
        &self,
        file: &str,
        quotes: QuoteStyle,
        headings: &[&str],
        rows: impl ExactSizeIterator<Item = Vec<String>>,
        exports: &mut Exports,
    ) {
        if rows.len() > 0 {
            let header = headings.iter().copied().chain([&self.assignment[..]]).map(str::to_owned);
            let table = std::iter::once(header.collect()).chain(rows);
            exports.files.push((file.to_owned(), sheet::to_bytes_quoting(quotes, table)));
        }
    }

    fn overview(&self, grades: &[Grade<'_>]) -> Vec<u8> {
        let mut criteria: Vec<String> = self.rubric.criteria().map(|(name, _)| name).collect();
        criteria.extend((self.rubric.late_penalty > 0).then(|| "late penalty".to_owned()));
        let fixed = ["bot", "name", "id", "late", "grade", "out of"].map(str::to_owned);
        let header = [&fixed[..], &criteria, &["problem".to_owned()]].concat();
        let row = |grade: &Grade<'_>| {
            let Submitter { name, account: student, late, problem, .. } = grade.submitter;
            let known = student.as_ref().map(|student| (student.name.clone(), student.id.clone()));
            let (person, id) = known.unwrap_or_default();
            let who = [name.clone(), person.unwrap_or_default(), id, late.to_string()];
            // Only a late submission has a part for the penalty.
            let parts = grade.parts.iter().map(|part| part.score).chain([0.0]).take(criteria.len());
            let points =
                [grade.score, grade.max_score].into_iter().chain(parts).map(|p| p.to_string());
            who.into_iter().chain(points).chain([problem.clone().unwrap_or_default()]).collect()
        };
        sheet::to_bytes(std::iter::once(header).chain(grades.iter().map(row)))
    }
}

#[derive(Serialize)]
struct NamedGrade<'a> {
    bot: &'a str,
    #[serde(flatten)]
    grade: &'a Grade<'a>,
}

impl Grade<'_> {
    fn name(&self) -> &str {
        &self.submitter.name
    }
}

/// A platform takes one grade per id. Of somebody who is in two downloads, the better one counts.
fn best_by_id<'a>(
    grades: &'a [Grade<'a>],
    lms: Lms,
    notes: &mut Vec<String>,
) -> BTreeMap<&'a str, &'a Grade<'a>> {
    let mut best = BTreeMap::<&str, &Grade<'_>>::new();
    for grade in grades {
        let Some(student) = grade.submitter.account.as_ref().filter(|s| s.lms == lms) else {
            continue;
        };
        let kept = best.entry(&student.id).or_insert(grade);
        if kept.name() != grade.name() {
            let (first, second) = (kept.name(), grade.name());
            notes.push(format!("{first} and {second} have one id; the better grade counts."));
        }
        if grade.score > kept.score {
            *kept = grade;
        }
    }
    best
}
