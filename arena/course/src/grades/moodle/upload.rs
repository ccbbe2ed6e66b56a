//! What goes back to Moodle: the filled-in worksheet, and the folders of the feedback zip.

use std::collections::BTreeSet;

use agon_core::listed;
use jiff::civil::DateTime;

use super::status;
use super::worksheet::Worksheet;
use crate::grades::Grade;
use crate::grades::criteria::rounded;
use crate::intake::{SentAt, Submitter};
use crate::sheet;
use crate::spelling::simplified;

/// Some versions of Moodle's importer take a zero for no grade. This is the least that it stores,
/// and it is shown as 0.00.
const ZERO: &str = "0.00001";

/// Whether Moodle knows the submission of a roster's team as a group's, rather than as one participant's.
fn is_moodle_group(submitter: &Submitter) -> bool {
    let name = submitter.account.as_ref().and_then(|account| account.name.as_deref());
    name.is_some_and(|name| simplified(name) == simplified(&submitter.name))
}

impl Worksheet {
    pub fn has_status(&self) -> bool {
        self.status_column.is_some()
    }

    /// Gives each submission the status and the time of its rows.
    pub fn apply_status(&self, submitters: &mut [Submitter]) {
        let owners = self.owners(&Vec::from_iter(submitters.iter()));
        let time_column =
            self.header.iter().position(|it| simplified(it) == "lastmodifiedsubmission");
        for ((id, cells), owner) in self.rows.iter().zip(owners) {
            let Some(submitter) = owner.map(|at| &mut submitters[at]) else { continue };
            // Where the roster makes a team of single submissions, only the sender's row is about it.
            let is_teammate =
                |id_of_sender: &String| id_of_sender != id && !is_moodle_group(submitter);
            let sender = submitter.account.as_ref().map(|account| &account.id);
            if submitter.students.len() > 1 && sender.is_some_and(is_teammate) {
                continue;
            }
            if let Some(at) = self.status_column {
                submitter.late = status::is_late(&cells[at]);
                submitter.draft = status::is_draft(&cells[at]);
            }
            let formats = ["%A, %d %B %Y, %I:%M %p", "%A, %d %B %Y, %H:%M"];
            let parse =
                |at: usize| formats.iter().find_map(|it| DateTime::strptime(it, &cells[at]).ok());
            submitter.sent_at =
                time_column.and_then(parse).map(SentAt::Local).or(submitter.sent_at);
        }
    }

    /// Per row, the position of the grade that is its participant's.
    fn grade_positions(&self, grades: &[Grade<'_>]) -> Vec<Option<usize>> {
        self.owners(&Vec::from_iter(grades.iter().map(|grade| grade.submitter)))
    }

    /// Moodle's importer saves each comment that differs from its own, so none may be changed.
    fn is_comment_column(&self, column: usize) -> bool {
        let heading = simplified(&self.header[column]);
        let is_named =
            ["comment", "komment", "coment", "feedback"].iter().any(|it| heading.contains(it));
        is_named || column > self.grade_column && column + 1 == self.header.len()
    }

    /// The filled-in worksheet, and what the teacher should know about it.
    pub fn fill(&self, grades: &[Grade<'_>], with_drafts: bool) -> (Vec<u8>, Vec<String>) {
        let owners = self.grade_positions(grades);
        let is_comment =
            Vec::from_iter((0..self.header.len()).map(|at| self.is_comment_column(at)));
        let safe = |cells: &[String]| -> Vec<String> {
            let cell = |(cell, is_comment): (&String, &bool)| match is_comment {
                true => cell.clone(),
                false => sheet::as_text(cell).into_owned(),
            };
            cells.iter().zip(&is_comment).map(cell).collect()
        };
        let (mut rows, mut has_zero) = (vec![safe(&self.header)], false);
        for ((_, cells), owner) in self.rows.iter().zip(&owners) {
            let mut cells = safe(cells);
            let grade = owner.map(|at| &grades[at]);
            if let Some(grade) = grade.filter(|grade| with_drafts || !grade.submitter.draft) {
                let scale = self.maximum.map_or(1.0, |maximum| maximum / grade.max_score);
                let score = rounded(grade.score * scale);
                has_zero |= score == 0.0;
                // Moodle reads a decimal point in every language.
                cells[self.grade_column] =
                    if score == 0.0 { ZERO.to_owned() } else { format!("{score:.2}") };
            }
            rows.push(cells);
        }
        let mut notes = self.notes(grades, &owners, with_drafts);
        if has_zero {
            notes.push(format!("A zero is written as {ZERO}, because Moodle may skip a plain 0."));
        }
        (sheet::to_bytes_unchanged(rows), notes)
    }

    fn notes(
        &self,
        grades: &[Grade<'_>],
        owners: &[Option<usize>],
        with_drafts: bool,
    ) -> Vec<String> {
        let placed: BTreeSet<usize> = owners.iter().flatten().copied().collect();
        let those = |fits: &dyn Fn(bool, &Submitter) -> bool| {
            let all = grades.iter().map(|grade| grade.submitter).enumerate();
            listed(all.filter(|(at, it)| fits(placed.contains(at), it)).map(|(_, it)| &it.name), 20)
        };
        let idle = self.rows.iter().zip(owners).filter(|(_, owner)| owner.is_none());
        let lists = [
            ("The worksheet has no row with the number and name of", those(&|placed, _| !placed)),
            (
                "Left as they were, for want of a submission",
                listed(idle.map(|((_, cells), _)| &cells[self.id_column]), 20),
            ),
            ("Late, by the worksheet", those(&|placed, it| placed && it.late)),
            (
                match with_drafts {
                    true => "Graded, although only a draft",
                    false => "Only a draft, so not uploaded without --grade-drafts",
                },
                those(&|_, it| it.draft),
            ),
        ];
        let lists = lists.iter().filter(|(_, names)| !names.is_empty());
        let mut notes = Vec::from_iter(lists.map(|(what, names)| format!("{what}: {names}.")));
        let total = grades.first().map(|grade| grade.max_score);
        if let Some((maximum, total)) = self.maximum.zip(total).filter(|(m, total)| m != total) {
            notes.push(format!("Moodle's grades are scaled from {total} points to its {maximum}."));
        }
        if self.maximum.is_none() {
            notes
                .push("The worksheet names no maximum grade, so grades are not scaled.".to_owned());
        }
        notes
    }

    /// A folder's name for each participant who gets a grade, with that grade's position.
    pub fn feedback_folders(
        &self,
        grades: &[Grade<'_>],
        with_drafts: bool,
    ) -> Vec<(String, usize)> {
        let mut ids = BTreeSet::new();
        let folder = |((id, cells), owner): (&(String, Vec<String>), Option<usize>)| {
            let at = owner.filter(|at| with_drafts || !grades[*at].submitter.draft)?;
            // Moodle takes the number after the first underscore, and ignores the name.
            let name = self.full_name(cells).unwrap_or_default();
            let words = name.split(|c: char| !c.is_alphanumeric() && c != '-');
            let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
            let name = if words.is_empty() { "Participant".to_owned() } else { words.join(" ") };
            ids.insert(id.clone()).then(|| (format!("{name}_{id}_assignsubmission_file"), at))
        };
        self.rows.iter().zip(self.grade_positions(grades)).filter_map(folder).collect()
    }
}
