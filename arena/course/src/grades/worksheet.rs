//! Fills in Moodle's offline grading worksheet. Its headings are in the site's language, so
//! columns are told by what they hold: the maximum grade follows the grade, and is the same
//! number in every row.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use agon_core::listed;
use unicode_normalization::UnicodeNormalization;

use super::Grade;
use super::rubric::rounded;
use crate::intake::{Lms, Submitter};
use crate::sheet;

#[derive(Clone, Debug)]
pub struct Worksheet {
    header: Vec<String>,
    /// Each with its participant's id.
    rows: Vec<(String, Vec<String>)>,
    id_column: usize,
    grade_column: usize,
    maximum: Option<f64>,
}

/// The number in `Participant 17`, in any language.
fn participant(cell: &str) -> Option<&str> {
    let cell = cell.trim();
    let word = cell.trim_end_matches(|c: char| c.is_ascii_digit());
    (word.contains(char::is_alphabetic) && word.len() < cell.len()).then(|| &cell[word.len()..])
}

fn number(cell: &str) -> Option<f64> {
    cell.trim().replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}

/// A name without what Moodle drops or changes to make a file name of it.
fn as_file_name(name: &str) -> String {
    name.nfc().filter(|c| !c.is_whitespace() && !"_&<>\"`|':\\/*?".contains(*c)).collect()
}

/// A heading or a name, however it was typed.
fn letters(name: &str) -> String {
    name.nfc().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Worksheet {
    pub fn read(path: &Path, grade_heading: Option<&str>) -> Result<Worksheet, String> {
        let not_one = "it has no rows that start like `Participant 17`; in Moodle, choose \
                       \"Download grading worksheet\"";
        let mut table = sheet::read(path)?;
        let filled = |cells: &[String]| cells.iter().filter(|cell| !cell.trim().is_empty()).count();
        let header_at = table.iter().position(|(_, cells)| filled(cells) >= 3).ok_or(not_one)?;
        let body = table.split_off(header_at + 1);
        let mut header = table.swap_remove(header_at).1;
        header.truncate(
            header.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |at| at + 1),
        );

        let with_ids = |column: &usize| {
            body.iter()
                .filter(|(_, row)| row.get(*column).is_some_and(|c| participant(c).is_some()))
                .count()
        };
        let id_column = (0..header.len()).find(|c| 2 * with_ids(c) > body.len()).ok_or(not_one)?;
        let mut rows = Vec::new();
        for (line, mut cells) in body {
            let id = cells.get(id_column).and_then(|cell| participant(cell)).map(str::to_owned);
            // Notes and totals are nobody's row, and Moodle would not take them.
            let Some(id) = id else { continue };
            if cells.iter().skip(header.len()).any(|cell| !cell.trim().is_empty()) {
                return Err(format!("line {line} has more cells than there are headings"));
            }
            cells.resize(header.len(), String::new());
            rows.push((id, cells));
        }
        let mut sheet = Worksheet { header, rows, id_column, grade_column: 0, maximum: None };
        sheet.grade_column = sheet.find_grade_column(grade_heading)?;
        if sheet.header.iter().any(|heading| letters(heading) == "scale") {
            return Err(
                "the assignment is graded on a scale; set its grade type to points".to_owned()
            );
        }
        sheet.maximum = sheet.find_maximum()?;
        Ok(sheet)
    }

    /// `None` if there is no column for it.
    fn find_maximum(&self) -> Result<Option<f64>, String> {
        let cells =
            |column: usize| self.rows.iter().filter_map(move |(_, cells)| cells.get(column));
        let has_numbers = |column: &usize| cells(*column).any(|cell| number(cell).is_some());
        let headed = self.header.iter().position(|heading| letters(heading) == "maximumgrade");
        let Some(column) = headed.or(Some(self.grade_column + 1).filter(has_numbers)) else {
            return Ok(None);
        };
        self.constant(column).map(Some).ok_or_else(|| {
            let found =
                listed(BTreeSet::from_iter(cells(column)).iter().map(|it| format!("`{it}`")), 5);
            format!(
                "`{}` should be one number in every row, but has {found}; download it again",
                self.header[column]
            )
        })
    }

    /// The positive number that every row has in this column.
    fn constant(&self, column: usize) -> Option<f64> {
        let mut numbers = self.rows.iter().map(|(_, cells)| number(cells.get(column)?));
        let first = numbers.next()?.filter(|first| *first > 0.0)?;
        numbers.all(|other| other == Some(first)).then_some(first)
    }

    fn find_grade_column(&self, heading: Option<&str>) -> Result<usize, String> {
        let headed = |wanted: &str| self.header.iter().position(|h| letters(h) == letters(wanted));
        let headings = || listed(self.header.iter().map(|heading| format!("`{heading}`")), 20);
        if let Some(heading) = heading {
            return headed(heading)
                .ok_or_else(|| format!("it has no `{heading}`, only {}", headings()));
        }
        let holds_grades = |column: &usize| {
            let mut cells = self.rows.iter().map(|(_, cells)| cells[*column].trim());
            cells.all(|cell| cell.is_empty() || number(cell).is_some())
        };
        let before_maximum = (0..self.header.len()).filter(|at| self.constant(at + 1).is_some());
        match (headed("Grade"), &before_maximum.filter(holds_grades).collect::<Vec<_>>()[..]) {
            (Some(column), _) | (None, &[column]) => Ok(column),
            _ => Err(format!(
                "it is not clear which of {} holds the grades; name it with --grade-column",
                headings()
            )),
        }
    }

    /// Per row, the position in `submitters` of the submission that is its participant's.
    pub fn owners(&self, submitters: &[&Submitter]) -> Vec<Option<usize>> {
        let mut by_id = HashMap::<&str, Vec<(usize, Option<String>)>>::new();
        let mut by_team = HashMap::<String, Vec<(usize, &str)>>::new();
        // A file that the teacher named may be spelt less exactly than one of Moodle's.
        let mut loose = HashMap::new();
        for (at, submitter) in submitters.iter().enumerate() {
            match &submitter.account {
                Some(student) if student.lms == Lms::Moodle => {
                    let name = student.name.as_deref();
                    by_id.entry(&student.id).or_default().push((at, name.map(as_file_name)));
                    let name = name.unwrap_or_default();
                    by_team.entry(as_file_name(name)).or_default().push((at, name));
                }
                Some(_) => {}
                None => {
                    let name =
                        submitter.name.rsplit_once('_').map_or(&*submitter.name, |name| name.0);
                    loose.insert(letters(name), at);
                }
            }
        }
        by_team.remove("");
        loose.remove("");
        // The column after the identifier names the participant. A group's comes later.
        let team_of = |cells: &[String]| {
            let mut groups = cells.iter().take(self.grade_column).skip(self.id_column + 2);
            groups.find_map(|cell| {
                let Some(alike) = by_team.get(&as_file_name(cell)) else {
                    return loose.get(&letters(cell)).copied();
                };
                alike.iter().find(|(_, name)| name == cell).or(alike.last()).map(|(at, _)| *at)
            })
        };
        // Groups are numbered apart from participants, so where teams hand in, an id proves nothing.
        let mut teams = self.rows.iter().filter_map(|(_, cells)| team_of(cells));
        let has_teams = teams.any(|at| submitters[at].account.is_some());
        let owner = |(id, cells): &(String, Vec<String>)| {
            let same_id = || by_id.get(id.as_str()).into_iter().flatten();
            let is_named =
                |name: &Option<String>| cells.iter().any(|c| Some(as_file_name(c)) == *name);
            let named = same_id().find(|(_, name)| is_named(name)).map(|(at, _)| *at);
            let unnamed =
                || same_id().find(|(_, name)| name.is_none() || !has_teams).map(|it| it.0);
            named.or_else(|| team_of(cells)).or_else(unnamed)
        };
        self.rows.iter().map(owner).collect()
    }

    /// The filled-in worksheet, and what the teacher should know about it.
    pub fn fill(&self, grades: &[Grade<'_>]) -> (Vec<u8>, Vec<String>) {
        let submitters: Vec<&Submitter> = grades.iter().map(|grade| grade.submitter).collect();
        let owners = self.owners(&submitters);
        let row = |((_, cells), owner): (&(String, Vec<String>), &Option<usize>)| {
            let mut cells = cells.clone();
            if let Some(grade) = owner.map(|at| &grades[at]) {
                let scale = self.maximum.map_or(1.0, |maximum| maximum / grade.max_score);
                // Moodle reads a decimal point in every language.
                cells[self.grade_column] = format!("{:.2}", rounded(grade.score * scale));
            }
            cells
        };
        let rows =
            std::iter::once(self.header.clone()).chain(self.rows.iter().zip(&owners).map(row));

        let mut notes = Vec::new();
        let placed: BTreeSet<usize> = owners.iter().flatten().copied().collect();
        let unplaced = (0..submitters.len()).filter(|at| !placed.contains(at));
        let unplaced = listed(unplaced.map(|at| &submitters[at].name), 20);
        if !unplaced.is_empty() {
            notes.push(format!("The worksheet has no row for: {unplaced}."));
        }
        let idle = self.rows.iter().zip(&owners).filter(|(_, owner)| owner.is_none());
        let idle = listed(idle.map(|((_, cells), _)| &cells[self.id_column]), 20);
        if !idle.is_empty() {
            notes.push(format!("Left as they were, for want of a submission: {idle}."));
        }
        let total = grades.first().map(|grade| grade.max_score);
        if let Some((maximum, total)) = self.maximum.zip(total).filter(|(m, total)| m != total) {
            notes.push(format!("Moodle's grades are scaled from {total} points to its {maximum}."));
        }
        if self.maximum.is_none() {
            notes
                .push("The worksheet names no maximum grade, so grades are not scaled.".to_owned());
        }
        (sheet::to_bytes(rows), notes)
    }
}
