//! Grades as the files that learning platforms take.

use agon_core::listed;
use csv::QuoteStyle;
use serde::Serialize;

use super::moodle::Worksheet;
use super::{BY_HAND, Grade, Grader, LATE, gradescope};
use crate::intake::{IdKind, Lms, LmsAccount, SubmissionList, Submitter};
use crate::roster::Student;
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

        self.note_missing_ids(grades, &mut exports.notes);

        let canvas = by_id(grades, Lms::Canvas).into_iter().map(|(id, name, grade)| {
            let cells = [name, id.unwrap_or_default(), "", &grade.score.to_string()];
            cells.map(str::to_owned).to_vec()
        });
        let headings = ["Student", "ID", "Section"];
        self.gradebook("canvas.csv", QuoteStyle::Necessary, &headings, canvas, &mut exports);

        let blackboard = by_id(grades, Lms::Blackboard)
            .into_iter()
            .filter_map(|(id, _, grade)| Some(vec![id?.to_owned(), grade.score.to_string()]));
        // Blackboard's manual asks for quotes around every cell.
        self.gradebook(
            "blackboard.csv",
            QuoteStyle::Always,
            &["Username"],
            blackboard,
            &mut exports,
        );

        let results: Vec<_> = (by_id(grades, Lms::Gradescope).into_iter())
            .filter_map(|(id, _, grade)| {
                Some((format!("submission_{}/results.json", id?), gradescope::results(grade)))
            })
            .collect();
        if !results.is_empty() {
            let advice = "To give these grades in Gradescope, write its autograder with `agon autograder GAME \
                          --tournament DIR`, upload that, and regrade all submissions.";
            exports.notes.push(advice.to_owned());
            exports
                .files
                .extend(results.into_iter().map(|(at, b)| (format!("gradescope/{at}"), b)));
        }

        let has = |lms| accounts(grades).any(|(account, _)| account.lms == lms);
        if let Some(worksheet) = &self.worksheet {
            let (bytes, notes) = worksheet.fill(grades, self.rubric.grade_drafts);
            exports.files.push(("moodle.csv".to_owned(), bytes));
            exports.notes.extend(notes);
        } else if has(Lms::Moodle) {
            let advice = "To upload grades and feedback to Moodle, download its grading worksheet \
                          and run this command again with `--worksheet FILE`. In a course, name \
                          the file in the setting `worksheet`.";
            exports.notes.push(advice.to_owned());
        }
        let knows_late = grades.iter().any(|grade| grade.receipt.is_some())
            || has(Lms::Canvas)
            || self.worksheet.as_ref().is_some_and(Worksheet::has_status);
        if self.late_penalty() > 0 && !knows_late {
            let note = "--late-penalty did nothing: only Canvas's download and the status column \
                        of Moodle's worksheet say who was late.";
            exports.notes.push(note.to_owned());
        }
        exports
    }

    /// Marks the submissions that Moodle's worksheet calls late or a draft.
    pub fn apply_worksheet(&self, submissions: &mut SubmissionList) {
        if let Some(worksheet) = &self.worksheet {
            worksheet.apply_status(&mut submissions.submitters);
        }
    }

    /// Each folder of the feedback zip that Moodle imports, with the position of its grade.
    pub fn moodle_feedback_folders(&self, grades: &[Grade<'_>]) -> Vec<(String, usize)> {
        let folders = |sheet: &Worksheet| sheet.feedback_folders(grades, self.rubric.grade_drafts);
        self.worksheet.as_ref().map(folders).unwrap_or_default()
    }

    /// Says whose grade reaches no platform, and what to do about it.
    fn note_missing_ids(&self, grades: &[Grade<'_>], notes: &mut Vec<String>) {
        let mut note = |names: Vec<&str>, what: &str, advice: &str| {
            if !names.is_empty() {
                notes.push(format!("{what}: {}. {advice}", listed(names, 20)));
            }
        };
        let loose = grades.iter().filter(|grade| grade.submitter.account.is_none());
        if accounts(grades).next().is_some() && self.worksheet.is_none() {
            note(
                loose.map(Grade::name).collect(),
                "Graded, but in no file to upload, for want of an id",
                "To repair a student's bot, unzip the download and overwrite their file there.",
            );
        }
        let (guessed, anonymous): (Vec<_>, Vec<_>) = accounts(grades)
            .filter(|(account, _)| account.certain_id().is_none())
            .partition(|(account, _)| account.id_kind == IdKind::Guessed);
        note(
            guessed.iter().map(|(_, grade)| grade.name()).collect(),
            "Warning: the id cannot be told for certain from the file names, so no grade is uploaded for",
            "Export the platform's gradebook, and run this command again with `--roster FILE`.",
        );
        note(
            anonymous.iter().map(|(_, grade)| grade.name()).collect(),
            "Canvas cannot match anonymous submissions to students, so canvas.csv has no ID for",
            "Once the names are shown, download and run again.",
        );
        let is_alone = |(account, grade): &(&LmsAccount, &Grade<'_>)| {
            matches!(account.lms, Lms::Canvas | Lms::Blackboard)
                && grade.submitter.students.len() > 1
                && team_by_id(account, grade).is_none()
        };
        note(
            accounts(grades).filter(is_alone).map(|(_, grade)| grade.name()).collect(),
            "The roster's ids are not the platform's, so only the sender's grade is uploaded for",
            "Use the ids of the platform's gradebook in the roster.",
        );
    }

    fn gradebook(
        &self,
        file: &str,
        quotes: QuoteStyle,
        headings: &[&str],
        rows: impl Iterator<Item = Vec<String>>,
        exports: &mut Exports,
    ) {
        let header = headings.iter().copied().chain([&self.assignment[..]]).map(str::to_owned);
        let table: Vec<_> = std::iter::once(header.collect()).chain(rows).collect();
        if table.len() > 1 {
            exports.files.push((file.to_owned(), sheet::to_bytes_quoting(quotes, table)));
        }
    }

    fn overview(&self, grades: &[Grade<'_>]) -> Vec<u8> {
        let mut criteria: Vec<String> = self.criteria.each().map(|(name, _)| name).collect();
        // A released grade keeps its parts when the rubric changes, so they are found by name.
        let mut parts: Vec<String> = self.public_criteria.each().map(|(name, _)| name).collect();
        let is_used = |name| grades.iter().flat_map(|it| &it.parts).any(|part| part.name == name);
        for (heading, name) in [("late penalty", LATE), (BY_HAND, BY_HAND)] {
            if is_used(name) || name == LATE && self.late_penalty() > 0 {
                criteria.push(heading.to_owned());
                parts.push(name.to_owned());
            }
        }
        let fixed = ["bot", "name", "id", "late", "grade", "out of"].map(str::to_owned);
        let header = [&fixed[..], &criteria, &["problem".to_owned()]].concat();
        let row = |grade: &Grade<'_>| {
            let Submitter { name, account, students, late, problem, .. } = grade.submitter;
            let of_students =
                |part: fn(&Student) -> &str| Vec::from_iter(students.iter().map(part)).join("; ");
            let (person, id) = match account.as_ref().filter(|_| students.is_empty()) {
                Some(it) => (
                    it.name.clone().unwrap_or_default(),
                    it.certain_id().unwrap_or_default().to_owned(),
                ),
                None => (of_students(|it| &it.name), of_students(|it| &it.id)),
            };
            let who = [name.clone(), person, id, late.to_string()];
            let score =
                |name| grade.parts.iter().find(|it| it.name == name).map_or(0.0, |it| it.score);
            let parts = parts.iter().map(|name| score(&name[..]));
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

fn accounts<'a>(grades: &'a [Grade<'a>]) -> impl Iterator<Item = (&'a LmsAccount, &'a Grade<'a>)> {
    grades.iter().filter_map(|grade| Some((grade.submitter.account.as_ref()?, grade)))
}

/// A submission's students, if the sender's id shows that the roster's ids are the platform's.
fn team_by_id<'a>(account: &LmsAccount, grade: &Grade<'a>) -> Option<&'a [Student]> {
    let (id, students) = (account.certain_id()?, &grade.submitter.students);
    let has_users = matches!(account.lms, Lms::Canvas | Lms::Blackboard);
    (has_users && students.iter().any(|student| student.id == id)).then_some(students)
}

/// The id, if it is certain, the name and the grade of each of a platform's users, in order of id.
fn by_id<'a>(grades: &'a [Grade<'a>], lms: Lms) -> Vec<(Option<&'a str>, &'a str, &'a Grade<'a>)> {
    let mut rows = Vec::new();
    for (account, grade) in accounts(grades).filter(|(account, _)| account.lms == lms) {
        match team_by_id(account, grade) {
            Some(team) => {
                rows.extend(team.iter().map(|it| (Some(&it.id[..]), &it.name[..], grade)))
            }
            None => rows.push((account.certain_id(), grade.name(), grade)),
        }
    }
    rows.sort_by(|a, b| a.0.cmp(&b.0).then(b.2.score.total_cmp(&a.2.score)));
    // A list that Agon 0.1 stored can have a student twice, and then the better grade counts.
    rows.dedup_by(|a, b| a.0.is_some() && a.0 == b.0);
    rows
}
