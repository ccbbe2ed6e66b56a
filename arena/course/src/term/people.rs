//! Who is in the course: the roster's students, and those who are known only from their work or
//! because they joined.

use std::collections::HashMap;

use agon_core::closest;
use serde::{Deserialize, Serialize};

use super::{CourseError, ROSTER_FILE, Result};
use crate::intake::one_line;
use crate::roster::{NoOwner, Roster, Student, id_key};
use crate::spelling::{name_orders, tidy};

pub const MAX_NAME_LENGTH: usize = 100;
/// What the id of a student who joined starts with.
pub const JOINED: &str = "joined-";

#[derive(Debug, thiserror::Error)]
pub enum UnknownStudent {
    #[error("no student or team is called `{name}`; did you mean `{meant}`?")]
    Misspelt { name: String, meant: String },
    #[error("no student or team is called `{0}`; use a name, an id or a team from {ROSTER_FILE}")]
    Missing(String),
    #[error("several students are called `{0}`; use the id instead")]
    SharedName(String),
    #[error("`{0}` is on the roster, so name the other student first")]
    OnRoster(String),
}

/// How the course's store came to know of a student.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StudentOrigin {
    Roster,
    /// They chose their own name, so it proves nothing.
    Joined,
    Download,
    /// From a download, with a name that somebody else has too.
    Namesake,
}

/// Somebody who handed in work or joined.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KnownStudent {
    pub student: Student,
    pub origin: StudentOrigin,
}

#[derive(Clone)]
pub struct People {
    /// The roster's students come first.
    pub students: Vec<Student>,
    on_roster: usize,
    /// Per student, each id that they have had. The earliest comes first.
    ids: Vec<Vec<String>>,
    /// Positions in `students`, by the key of any of those ids.
    positions: HashMap<String, usize>,
    /// Finds any of `students` by name.
    everybody: Roster,
    /// Those who handed in work, and were then taken off the roster.
    pub departed: Vec<Student>,
}

impl People {
    pub fn new(roster: &Roster, known: Vec<KnownStudent>) -> People {
        let mut students = roster.students().to_vec();
        let on_roster = students.len();
        let places: HashMap<&str, usize> =
            roster.students().iter().enumerate().map(|(at, it)| (&it.id[..], at)).collect();
        let (mut ids, mut departed) = (vec![Vec::new(); on_roster], Vec::new());
        for KnownStudent { student, origin } in known {
            let name = (origin == StudentOrigin::Download).then_some(&student.name[..]);
            match roster
                .find(&[&student.id], name)
                .ok()
                .map(|owner| owner.sender.unwrap_or(owner.students[0]))
            {
                Some(listed) => ids[places[&listed.id[..]]].push(student.id),
                None if origin == StudentOrigin::Roster => departed.push(student),
                None => {
                    ids.push(Vec::new());
                    students.push(student);
                }
            }
        }
        ids.iter_mut().zip(&students).for_each(|(ids, student)| ids.push(student.id.clone()));
        People::indexed(students, on_roster, ids, departed)
    }

    fn indexed(
        students: Vec<Student>,
        on_roster: usize,
        ids: Vec<Vec<String>>,
        departed: Vec<Student>,
    ) -> People {
        let each = ids.iter().enumerate().flat_map(|(at, ids)| ids.iter().map(move |id| (id, at)));
        let positions = each.map(|(id, at)| (id_key(id), at)).collect();
        let everybody = Roster::new(students.clone());
        People { students, on_roster, ids, positions, everybody, departed }
    }

    pub fn position(&self, id: &str) -> Option<usize> {
        self.positions.get(&id_key(id)).copied()
    }

    pub fn get(&self, id: &str) -> Option<&Student> {
        self.position(id).map(|at| &self.students[at])
    }

    pub fn roster(&self) -> &[Student] {
        &self.students[..self.on_roster]
    }

    pub fn is_on_roster(&self, id: &str) -> bool {
        self.position(id).is_some_and(|at| at < self.on_roster)
    }

    pub fn ids_of(&self, student: &Student) -> &[String] {
        self.position(&student.id).map_or(&[], |at| &self.ids[at])
    }

    /// The student whom a teacher means by an id, an address or a name.
    pub fn find(&self, text: &str) -> Result<&Student, UnknownStudent> {
        if let Some(student) = self.get(text) {
            return Ok(student);
        }
        let name = text.to_owned();
        match self.everybody.find(&[text], Some(text)).map(|owner| owner.sender) {
            Ok(Some(student)) if !text.contains(" & ") => Ok(student),
            Err(NoOwner::SharedName) => Err(UnknownStudent::SharedName(name)),
            _ => {
                let known =
                    self.students.iter().flat_map(|it| [&it.name].into_iter().chain(&it.team));
                Err(match closest(text, known.map(String::as_str)) {
                    Some(meant) => UnknownStudent::Misspelt { name, meant: meant.to_owned() },
                    None => UnknownStudent::Missing(name),
                })
            }
        }
    }

    /// Makes `one`, who is not on the roster, the same person as `other`.
    pub fn merged(self, one: &str, other: &str) -> Result<People, UnknownStudent> {
        let [from, to] = [one, other].map(|text| Ok(self.positions[&id_key(&self.find(text)?.id)]));
        let (from, to): (usize, usize) = (from?, to?);
        if from == to {
            return Ok(self);
        } else if from < self.on_roster {
            return Err(UnknownStudent::OnRoster(one.to_owned()));
        }
        let People { mut students, on_roster, mut ids, departed, .. } = self;
        let moved = std::mem::take(&mut ids[from]);
        ids[to].extend(moved);
        students.remove(from);
        ids.remove(from);
        Ok(People::indexed(students, on_roster, ids, departed))
    }

    pub fn has_name(&self, name: &str) -> bool {
        let is_known =
            |name: &String| self.everybody.find(&[], Some(name)) != Err(NoOwner::Unknown);
        name_orders(name).iter().any(is_known)
    }

    /// A student who joins, with an id that nobody has.
    pub fn newcomer(&self, name: &str, email: Option<&str>) -> Result<KnownStudent> {
        let name = one_line(&tidy(name));
        let is_too_long = |text: &str| text.chars().count() > MAX_NAME_LENGTH;
        if !name.contains(char::is_alphabetic)
            || is_too_long(&name)
            || email.is_some_and(is_too_long)
        {
            return Err(CourseError::BadName);
        } else if self.has_name(&name) {
            return Err(CourseError::NameTaken);
        }
        let is_free = |id: &String| {
            self.position(id).is_none() && self.departed.iter().all(|gone| gone.id != *id)
        };
        let id = (1..).map(|number: u32| format!("{JOINED}{number}")).find(is_free);
        // An address that is somebody else's id would take that student's adjustments.
        let email = email.map(|email| one_line(email.trim())).filter(|email| {
            let login = email.split_once('@').map(|(login, _)| login);
            login.is_some_and(|login| self.find(login).is_err() && self.find(email).is_err())
        });
        let id = id.expect("numbers do not run out");
        let student = Student { name, id, email, ..Student::default() };
        Ok(KnownStudent { student, origin: StudentOrigin::Joined })
    }
}
