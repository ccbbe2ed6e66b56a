//! The teacher's list of students, and finding somebody on it.

mod file;
mod student;

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

pub use file::{RosterError, RosterMistake};
pub use student::Student;

pub(crate) use self::student::id_key;
use crate::spelling::{name_orders, simplified};

#[derive(Clone, Debug, Default)]
pub struct Roster {
    students: Vec<Student>,
    /// Positions in `students`, here and below.
    by_id: HashMap<String, BTreeSet<usize>>,
    by_other_id: HashMap<String, BTreeSet<usize>>,
    by_name: HashMap<String, BTreeSet<usize>>,
    by_team: HashMap<String, BTreeSet<usize>>,
}

/// The student or the team that some work belongs to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Owner<'a> {
    /// One student, or several who work together, in the roster's order.
    pub students: Vec<&'a Student>,
    /// Who handed it in. `None` if only the team is known.
    pub sender: Option<&'a Student>,
    /// Whether an id showed this, and not only a name.
    pub is_by_id: bool,
}

/// Why some work cannot be given to anybody on the roster.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoOwner {
    #[error("marking is anonymous, so it cannot be found on the roster")]
    Anonymous,
    #[error("it is not on the roster")]
    Unknown,
    #[error("its name fits several people, so the roster needs the ids that the download uses")]
    SharedName,
}

impl Owner<'_> {
    /// The team's name, or else the students' own.
    pub fn name(&self) -> String {
        let team = &self.students[0].team;
        let shared = team.clone().filter(|_| self.students.iter().all(|it| it.team == *team));
        shared.unwrap_or_else(|| {
            Vec::from_iter(self.students.iter().map(|it| &it.name[..])).join(" & ")
        })
    }
}

/// A team's name without what platforms change in it. `C++` and `C#` stay two teams.
pub(crate) fn team_key(team: &str) -> String {
    team.to_lowercase().replace(|c: char| c.is_whitespace() || "_-'\"&:/".contains(c), "")
}

impl Roster {
    /// Reads a CSV file with the columns `name` and `id`, and perhaps `team` and `email`, or a
    /// roster or gradebook that Canvas, Moodle, Blackboard or Gradescope exported.
    pub fn read(path: &Path) -> Result<Roster, RosterError> {
        file::read(path).map(Roster::new)
    }

    /// The students' ids must differ.
    pub fn new(students: Vec<Student>) -> Roster {
        let mut roster = Roster::default();
        for (at, student) in students.iter().enumerate() {
            roster.by_id.entry(id_key(&student.id)).or_default().insert(at);
            let login = student.email.as_deref().and_then(|email| email.split('@').next());
            let others = student.other_ids.iter().chain(&student.email).map(String::as_str);
            for id in others.chain(login) {
                roster.by_other_id.entry(id_key(id)).or_default().insert(at);
            }
            for name in name_orders(&student.name) {
                roster.by_name.entry(name).or_default().insert(at);
            }
            if let Some(team) = &student.team {
                roster.by_team.entry(team_key(team)).or_default().insert(at);
            }
        }
        Roster { students, ..roster }
    }

    pub fn students(&self) -> &[Student] {
        &self.students
    }

    pub fn has_id(&self, id: &str) -> bool {
        self.with_id(id).is_some()
    }

    fn with_id(&self, id: &str) -> Option<usize> {
        let key = id_key(id);
        let found = self.by_id.get(&key).or_else(|| self.by_other_id.get(&key))?;
        found.first().copied().filter(|_| found.len() == 1)
    }

    /// Whose work it is, given its senders' ids or addresses, and a student's or a team's name.
    /// A name is found in either order, with or without spaces, capitals and accents.
    pub fn find(&self, ids: &[&str], name: Option<&str>) -> Result<Owner<'_>, NoOwner> {
        let mut senders: BTreeSet<usize> = ids.iter().filter_map(|id| self.with_id(id)).collect();
        let is_by_id = !senders.is_empty();
        if !is_by_id {
            let name = name.ok_or(NoOwner::Unknown)?;
            if let Some(team) = self.by_team.get(&team_key(name)) {
                let students = team.iter().map(|at| &self.students[*at]).collect();
                return Ok(Owner { students, sender: None, is_by_id });
            }
            for name in name.split(" & ") {
                match self.by_name.get(&simplified(name)) {
                    Some(found) if found.len() == 1 => senders.extend(found),
                    Some(_) => return Err(NoOwner::SharedName),
                    None => return Err(NoOwner::Unknown),
                }
            }
        }
        let teams = senders.iter().filter_map(|at| self.students[*at].team.as_deref());
        let teammates = teams.flat_map(|team| &self.by_team[&team_key(team)]);
        let all: BTreeSet<&usize> = senders.iter().chain(teammates).collect();
        let students = all.into_iter().map(|at| &self.students[*at]).collect();
        Ok(Owner { students, sender: senders.first().map(|at| &self.students[*at]), is_by_id })
    }
}

#[cfg(test)]
mod tests;
