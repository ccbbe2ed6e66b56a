//! Finds the submission of each participant in the worksheet.
//!
//! Groups are numbered apart from participants, and a download does not say which kind its numbers
//! are. So a number counts only together with a name, wherever both files have names.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::worksheet::Worksheet;
use crate::intake::{Lms, Submitter, is_garbled};
use crate::spelling::{name_orders, simplified};

/// A name without what Moodle drops or changes to make a file name of it.
fn as_file_name(name: &str) -> String {
    name.nfc().filter(|c| !c.is_whitespace() && !"_&<>\"`|':\\/*?".contains(*c)).collect()
}

/// Whether a download's name is that of the participant who is called `full_name`.
fn is_same_person(in_download: &str, full_name: &str) -> bool {
    // Where a course has groups, Moodle may put the group and a dash first.
    let after_dashes = in_download.match_indices('-').map(|(at, _)| &in_download[at + 1..]);
    let orders = name_orders(full_name);
    after_dashes.chain([in_download]).any(|name| orders.contains(&simplified(name)))
}

impl Worksheet {
    /// The participant's name in a row. While marking is anonymous, there is no such column.
    pub(super) fn full_name(&self, cells: &[String]) -> Option<String> {
        if let Some(at) = self.header.iter().position(|heading| simplified(heading) == "fullname") {
            return Some(cells[at].clone());
        }
        let (first, heading) = (self.id_column + 1, |at: usize| simplified(&self.header[at]));
        let has_names = first < self.grade_column
            && Some(first) != self.status_column
            && heading(first) != "group";
        let is_split = has_names && ["lastname", "surname"].contains(&&*heading(first + 1));
        has_names.then(|| cells[first..=first + usize::from(is_split)].join(" "))
    }

    /// Per row, the position in `submitters` of the submission that is its participant's.
    pub fn owners(&self, submitters: &[&Submitter]) -> Vec<Option<usize>> {
        let mut by_id = HashMap::<&str, Vec<(usize, Option<&str>)>>::new();
        let mut by_team = HashMap::<String, Vec<(usize, &str)>>::new();
        // A file that the teacher named may be spelt less exactly than one of Moodle's.
        let mut loose = HashMap::new();
        // The roster's students, and how many of the worksheet's rows have each name.
        let (mut by_student, mut namesakes) = (HashMap::<_, Vec<usize>>::new(), HashMap::new());
        for (at, submitter) in submitters.iter().enumerate() {
            for name in submitter.students.iter().flat_map(|student| name_orders(&student.name)) {
                by_student.entry(name).or_default().push(at);
            }
            match &submitter.account {
                Some(account) if account.lms == Lms::Moodle => {
                    let name = account.name.as_deref();
                    by_id.entry(&account.id).or_default().push((at, name));
                    let name = name.unwrap_or_default();
                    by_team.entry(as_file_name(name)).or_default().push((at, name));
                }
                Some(_) => {}
                None => {
                    let name = &submitter.name[..];
                    loose.insert(simplified(name.rsplit_once('_').map_or(name, |it| it.0)), at);
                }
            }
        }
        for name in self.rows.iter().filter_map(|(_, cells)| self.full_name(cells)) {
            *namesakes.entry(simplified(&name)).or_insert(0) += 1;
        }
        by_team.remove("");
        loose.remove("");
        let group_column = self.header.iter().position(|heading| simplified(heading) == "group");
        let team_of = |cells: &[String]| {
            // The column after the identifier has the name or the status. A group's comes later.
            let mut columns = (self.id_column + 2..self.grade_column).chain(group_column);
            columns.find_map(|column| {
                let cell = &cells[column];
                let Some(alike) = by_team.get(&as_file_name(cell)) else {
                    return loose.get(&simplified(cell)).copied();
                };
                alike.iter().find(|(_, name)| name == cell).or(alike.last()).map(|(at, _)| *at)
            })
        };
        let has_teams = self.rows.iter().any(|(_, cells)| {
            group_column.is_some_and(|at| !cells[at].trim().is_empty())
                || team_of(cells).is_some_and(|at| submitters[at].account.is_some())
        });
        let owner = |(id, cells): &(String, Vec<String>)| {
            let full_name = self.full_name(cells);
            let with_id = |fits: &dyn Fn(Option<&str>) -> bool| {
                by_id.get(&id[..])?.iter().find(|(_, name)| fits(*name)).map(|(at, _)| *at)
            };
            let is_named = |name: &str| {
                cells.iter().any(|cell| as_file_name(cell) == as_file_name(name))
                    || full_name.as_ref().is_some_and(|full| is_same_person(name, full))
            };
            let cannot_be_compared = |name: &str| {
                !has_teams
                    && full_name.as_ref().is_none_or(|full| is_garbled(name) && !full.is_ascii())
            };
            let on_roster = || {
                let name = Some(simplified(full_name.as_ref()?)).filter(|it| namesakes[it] == 1)?;
                let found = by_student.get(&name)?;
                found.iter().all(|at| *at == found[0]).then_some(found[0])
            };
            with_id(&|name| name.is_some_and(is_named))
                .or_else(|| team_of(cells))
                .or_else(|| with_id(&|name| name.is_none_or(cannot_be_compared)))
                .or_else(on_roster)
        };
        self.rows.iter().map(owner).collect()
    }
}
