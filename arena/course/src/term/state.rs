//! A course at one moment: the teacher's files, together with the students and releases in its store.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::adjustments::{self, Adjustment, AdjustmentTarget, Change};
use super::config::CourseConfig;
use super::entrants::{Entrant, Entrants};
use super::people::People;
use super::store::CourseStore;
use super::toml_file::{MistakeKind, TomlFile};
use super::{ADJUSTMENTS_FILE, Assignment, ROSTER_FILE, Result, StudentGrade, UnknownStudent};
use crate::report::{ALIASES_FILE, Aliases};
use crate::roster::{Roster, Student};

pub struct CourseState {
    pub(super) config: Arc<CourseConfig>,
    pub(super) people: People,
    time_zone: TimeZone,
    adjustments: Vec<Adjustment>,
    /// Whom each adjustment is about, and the line that names them.
    pub(super) targets: Vec<(AdjustmentTarget, usize)>,
    entrants: HashMap<String, Entrants>,
    released: HashMap<String, Vec<StudentGrade>>,
}

impl CourseState {
    /// Without a store it only looks for mistakes. With one, it also writes down new aliases.
    pub(super) fn read(
        folder: &Path,
        config: Arc<CourseConfig>,
        store: Option<&CourseStore>,
    ) -> Result<CourseState> {
        let roster = folder.join(ROSTER_FILE);
        let has_roster = roster.exists();
        let roster = if has_roster { Roster::read(&roster)? } else { Roster::default() };
        let known = store.map(CourseStore::students).transpose()?.unwrap_or_default();
        let released = store.map(CourseStore::released).transpose()?.unwrap_or_default();
        let file = TomlFile::read(&folder.join(ADJUSTMENTS_FILE))?;
        let written = adjustments::read(&file, &config)?;

        let mut people = People::new(&roster, known);
        for (adjustment, line) in &written {
            if let Change::SameAs { student } = &adjustment.change {
                let merged = people.merged(&adjustment.student, student);
                people = merged.map_err(|why| file.mistake(*line, MistakeKind::other(why)))?;
            }
        }
        let of_assignment = |assignment: &Assignment| {
            let released = released.get(&assignment.name).map_or(&[][..], Vec::as_slice);
            (assignment.name.clone(), Entrants::new(&people, assignment, released))
        };
        let entrants = config.assignments.iter().map(of_assignment).collect();
        let time_zone = config.time_zone.clone().unwrap_or(TimeZone::UTC);
        let (adjustments, targets) = Default::default();
        let mut state =
            CourseState { config, people, time_zone, adjustments, targets, entrants, released };
        for (adjustment, line) in written {
            let target = match state.target(&adjustment) {
                Ok(target) => target,
                Err(_) if state.has_departed(&adjustment.student) => AdjustmentTarget::Nobody,
                // Without a roster, the next download may bring this student.
                Err(_) if roster.students().is_empty() => AdjustmentTarget::Awaited,
                Err(why) => return Err(file.mistake(line, MistakeKind::other(why)).into()),
            };
            state.targets.push((target, line));
            state.adjustments.push(adjustment);
        }
        let aliases = state.publish_names(&folder.join(ALIASES_FILE))?;
        if store.is_some() {
            aliases.save()?;
        }
        Ok(state)
    }

    fn publish_names(&mut self, file: &Path) -> Result<Aliases> {
        let entrants = self.entrants.values().flat_map(|entrants| &entrants.all);
        let references = self.config.assignments.iter().flat_map(|it| &it.references);
        let references = references.filter(|bot| !bot.is_bundled()).map(|bot| &bot.name[..]);
        let keys = entrants.map(|entrant| &entrant.key[..]).chain(references.clone());
        let mut aliases = Aliases::open(file, &Vec::from_iter(keys))?;
        let is_used = !self.config.real_names;
        for reference in references.filter(|_| is_used) {
            aliases.get_or_number(reference);
        }
        for entrants in self.entrants.values_mut() {
            entrants.publish(is_used.then_some(&mut aliases));
        }
        Ok(aliases)
    }

    fn has_departed(&self, student: &str) -> bool {
        Roster::new(self.people.departed.clone()).find(&[student], Some(student)).is_ok()
    }

    pub(super) fn target(
        &self,
        adjustment: &Adjustment,
    ) -> Result<AdjustmentTarget, UnknownStudent> {
        match adjustment.change.assignment() {
            Some(assignment) => self.find(assignment, &adjustment.student),
            None => Ok(AdjustmentTarget::Nobody),
        }
    }

    /// The student or the team that a teacher means.
    pub(super) fn find(
        &self,
        assignment: &str,
        text: &str,
    ) -> Result<AdjustmentTarget, UnknownStudent> {
        let team = self.entrants.get(assignment).and_then(|entrants| entrants.team(text));
        match team.filter(|_| self.people.get(text).is_none()) {
            Some(team) => Ok(AdjustmentTarget::Team(team.key.clone())),
            None => Ok(AdjustmentTarget::Student(self.people.find(text)?.id.clone())),
        }
    }

    pub fn title(&self) -> &str {
        &self.config.title
    }

    /// UTC, if the course names none.
    pub fn time_zone(&self) -> &TimeZone {
        &self.time_zone
    }

    /// Reads a time that the teacher typed.
    pub fn parse_time(&self, text: &str) -> Result<Timestamp, super::TimeError> {
        super::parse_time(text, self.config.time_zone.as_ref())
    }

    pub fn assignments(&self) -> &[Assignment] {
        &self.config.assignments
    }

    pub fn assignment(&self, name: &str) -> Result<&Assignment> {
        self.config.assignment(name)
    }

    pub fn students(&self) -> &[Student] {
        &self.people.students
    }

    /// The student who has this id, or once had it.
    pub fn student(&self, id: &str) -> Option<&Student> {
        self.people.get(id)
    }

    pub fn is_on_roster(&self, id: &str) -> bool {
        self.people.is_on_roster(id)
    }

    pub fn entrants(&self, assignment: &str) -> &[Entrant] {
        self.entrants.get(assignment).map_or(&[], |entrants| &entrants.all)
    }

    pub fn entrant(&self, assignment: &str, student: &str) -> Option<&Entrant> {
        self.entrants.get(assignment)?.of(student)
    }

    pub(super) fn entrant_position(&self, assignment: &str, student: &str) -> Option<usize> {
        self.entrants.get(assignment)?.position(student)
    }

    pub fn adjustments(&self) -> &[Adjustment] {
        &self.adjustments
    }

    /// The adjustments about an entrant or any of its students, the last one first.
    pub(super) fn adjustments_of<'a>(
        &'a self,
        assignment: &'a str,
        entrant: &'a Entrant,
    ) -> impl Iterator<Item = (&'a Adjustment, &'a AdjustmentTarget)> {
        let all = self.adjustments.iter().zip(self.targets.iter().map(|(target, _)| target));
        all.rev().filter(move |(adjustment, target)| {
            adjustment.change.assignment() == Some(assignment)
                && entrant.students.iter().any(|student| target.includes(entrant, student))
        })
    }

    pub(super) fn extension(&self, assignment: &str, entrant: &Entrant) -> Option<Timestamp> {
        self.adjustments_of(assignment, entrant).find_map(|(it, _)| match it.change {
            Change::Extension { until, .. } => Some(until),
            _ => None,
        })
    }

    /// The entrant's own deadline. An extension never makes it earlier than the class's.
    pub fn deadline(&self, assignment: &Assignment, entrant: &Entrant) -> Option<Timestamp> {
        self.extension(&assignment.name, entrant).max(assignment.deadline)
    }

    pub fn is_released(&self, assignment: &str) -> bool {
        self.released.contains_key(assignment)
    }

    pub(super) fn released(&self, assignment: &str) -> Option<&[StudentGrade]> {
        self.released.get(assignment).map(Vec::as_slice)
    }
}
