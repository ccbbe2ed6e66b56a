//! Reads Moodle's offline grading worksheet. Its headings are in the site's language, so
//! columns are told by what they hold: the maximum grade follows the grade, and is the same
//! number in every row.

use std::collections::BTreeSet;
use std::path::Path;

use agon_core::listed;

use super::status;
use crate::sheet::{self, SheetError};
use crate::spelling::simplified;

#[derive(Debug, thiserror::Error)]
pub enum WorksheetError {
    #[error(transparent)]
    Sheet(#[from] SheetError),
    #[error(
        "it has no rows that start like `Participant 17`; in Moodle, choose \"Download grading worksheet\""
    )]
    NoParticipants,
    #[error("line {line} has more cells than there are headings")]
    TooManyCells { line: u64 },
    #[error("the assignment is graded on a scale; set its grade type to points")]
    Scale,
    #[error(
        "`{heading}` should be one number in every row, but has {}; download it again",
        quoted(found, 5)
    )]
    UnclearMaximum { heading: String, found: Vec<String> },
    #[error("it has no `{heading}`, only {}", quoted(headings, 20))]
    NoSuchColumn { heading: String, headings: Vec<String> },
    #[error(
        "it is not clear which of {} holds the grades; name it with --grade-column",
        quoted(headings, 20)
    )]
    UnclearGradeColumn { headings: Vec<String> },
    #[error(
        "none of its participants has the number and the name of one of these submissions; \
         download both from the same Moodle assignment"
    )]
    OtherAssignment,
}

fn quoted(cells: &[String], most: usize) -> String {
    listed(cells.iter().map(|cell| format!("`{cell}`")), most)
}

#[derive(Clone, Debug)]
pub struct Worksheet {
    pub(super) header: Vec<String>,
    /// Each with its participant's id.
    pub(super) rows: Vec<(String, Vec<String>)>,
    pub(super) id_column: usize,
    pub(super) grade_column: usize,
    pub(super) status_column: Option<usize>,
    pub(super) maximum: Option<f64>,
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

impl Worksheet {
    pub fn read(path: &Path, grade_heading: Option<&str>) -> Result<Worksheet, WorksheetError> {
        let mut table = sheet::read(path)?;
        let header_at = table
            .iter()
            .position(|(_, cells)| sheet::filled(cells) >= 3)
            .ok_or(WorksheetError::NoParticipants)?;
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
        let id_column = (0..header.len())
            .find(|c| 2 * with_ids(c) > body.len())
            .ok_or(WorksheetError::NoParticipants)?;
        let mut rows = Vec::new();
        for (line, mut cells) in body {
            let id = cells.get(id_column).and_then(|cell| participant(cell)).map(str::to_owned);
            // Notes and totals are nobody's row, and Moodle would not take them.
            let Some(id) = id else { continue };
            if cells.iter().skip(header.len()).any(|cell| !cell.trim().is_empty()) {
                return Err(WorksheetError::TooManyCells { line });
            }
            cells.resize(header.len(), String::new());
            rows.push((id, cells));
        }
        let mut sheet = Worksheet {
            header,
            rows,
            id_column,
            grade_column: 0,
            status_column: None,
            maximum: None,
        };
        sheet.grade_column = sheet.find_grade_column(grade_heading)?;
        if sheet.header.iter().any(|heading| simplified(heading) == "scale") {
            return Err(WorksheetError::Scale);
        }
        sheet.status_column =
            status::find_column(&sheet.header, &sheet.rows, id_column + 1..sheet.grade_column);
        sheet.maximum = sheet.find_maximum()?;
        Ok(sheet)
    }

    /// `None` if there is no column for it.
    fn find_maximum(&self) -> Result<Option<f64>, WorksheetError> {
        let cells =
            |column: usize| self.rows.iter().filter_map(move |(_, cells)| cells.get(column));
        let has_numbers = |column: &usize| cells(*column).any(|cell| number(cell).is_some());
        let headed = self.header.iter().position(|heading| simplified(heading) == "maximumgrade");
        let Some(column) = headed.or(Some(self.grade_column + 1).filter(has_numbers)) else {
            return Ok(None);
        };
        self.constant(column).map(Some).ok_or_else(|| {
            let found = Vec::from_iter(BTreeSet::from_iter(cells(column).cloned()));
            WorksheetError::UnclearMaximum { heading: self.header[column].clone(), found }
        })
    }

    /// The positive number that every row has in this column.
    fn constant(&self, column: usize) -> Option<f64> {
        let mut numbers = self.rows.iter().map(|(_, cells)| number(cells.get(column)?));
        let first = numbers.next()?.filter(|first| *first > 0.0)?;
        numbers.all(|other| other == Some(first)).then_some(first)
    }

    fn find_grade_column(&self, heading: Option<&str>) -> Result<usize, WorksheetError> {
        let headed =
            |wanted: &str| self.header.iter().position(|h| simplified(h) == simplified(wanted));
        let headings = || self.header.clone();
        if let Some(heading) = heading {
            return headed(heading).ok_or_else(|| WorksheetError::NoSuchColumn {
                heading: heading.to_owned(),
                headings: headings(),
            });
        }
        let holds_grades = |column: &usize| {
            let mut cells = self.rows.iter().map(|(_, cells)| cells[*column].trim());
            cells.all(|cell| cell.is_empty() || number(cell).is_some())
        };
        let before_maximum = (0..self.header.len()).filter(|at| self.constant(at + 1).is_some());
        match (headed("Grade"), &before_maximum.filter(holds_grades).collect::<Vec<_>>()[..]) {
            (Some(column), _) | (None, &[column]) => Ok(column),
            _ => Err(WorksheetError::UnclearGradeColumn { headings: headings() }),
        }
    }
}
