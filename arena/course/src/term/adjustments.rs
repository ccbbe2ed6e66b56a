//! Extensions, waived penalties and grades set by hand, as `adjustments.toml` has them.

use agon_runner::disk::write_whole;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::config::CourseConfig;
use super::error::io_at;
use super::toml_file::{Mistake, MistakeKind, TomlFile, TomlKeys};
use super::{ADJUSTMENTS_FILE, Course, CourseError, CourseState, Entrant, Result, Student};
use crate::grades::Rubric;
use crate::intake::one_line;

const HEADING: &str = "adjustment";
const CHANGES: [&str; 4] = ["extend", "waive", "grade", "same_as"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Adjustment {
    /// A student's id or name, or a team's name.
    pub student: String,
    pub change: Change,
    /// The student sees it, beside a waived penalty or a grade.
    pub reason: String,
}

/// Extensions and waivers hold for a student's whole team. A grade holds for whoever is named.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Change {
    Extension {
        assignment: String,
        until: Timestamp,
    },
    WaivedPenalty {
        assignment: String,
    },
    Grade {
        assignment: String,
        points: f64,
    },
    /// Somebody who is not on the roster is the same person as this student.
    SameAs {
        student: String,
    },
}

impl Change {
    pub fn assignment(&self) -> Option<&str> {
        match self {
            Change::Extension { assignment, .. }
            | Change::WaivedPenalty { assignment }
            | Change::Grade { assignment, .. } => Some(assignment),
            Change::SameAs { .. } => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AdjustmentTarget {
    /// By id.
    Student(String),
    /// By its entrant's key.
    Team(String),
    /// Somebody whom the course does not know yet.
    Awaited,
    Nobody,
}

impl AdjustmentTarget {
    pub fn includes(&self, entrant: &Entrant, student: &Student) -> bool {
        match self {
            AdjustmentTarget::Student(id) => *id == student.id,
            AdjustmentTarget::Team(key) => *key == entrant.key,
            AdjustmentTarget::Awaited | AdjustmentTarget::Nobody => false,
        }
    }
}

/// Each adjustment, with the line that names its student.
pub fn read(file: &TomlFile, config: &CourseConfig) -> Result<Vec<(Adjustment, usize)>, Mistake> {
    let keys = file.keys()?;
    keys.allow(&[HEADING])?;
    let with_line = |keys: &TomlKeys<'_>| Ok((read_one(keys, config)?, keys.line_of("student")));
    keys.tables(HEADING)?.iter().map(with_line).collect()
}

fn read_one(keys: &TomlKeys<'_>, config: &CourseConfig) -> Result<Adjustment, Mistake> {
    keys.allow(&[&["assignment", "student", "reason"], &CHANGES[..]].concat())?;
    let assignment = || {
        let name = keys.required("assignment", "assignment = \"week1\"")?;
        config.assignment(name.trim()).map_err(keys.blame("assignment"))
    };
    let [until, waives, points, same] = CHANGES.map(|key| keys.entry(key).is_some());
    let change = match (until, waives, points, same) {
        (true, false, false, false) => {
            let until = keys.required("extend", "extend = \"2027-03-14 23:59\"")?;
            let until = super::parse_time(&until, config.time_zone.as_ref());
            let until = until.map_err(keys.blame("extend"))?;
            Change::Extension { assignment: assignment()?.name.clone(), until }
        }
        (false, true, false, false) => match keys.flag("waive")? {
            true => Change::WaivedPenalty { assignment: assignment()?.name.clone() },
            false => return Err(keys.wrong("waive", "true; or else remove this adjustment")),
        },
        (false, false, true, false) => {
            let points = keys.number("grade", 0.0..=Rubric::MAX_POINTS)?.unwrap_or_default();
            Change::Grade { assignment: assignment()?.name.clone(), points }
        }
        (false, false, false, true) => {
            Change::SameAs { student: keys.required("same_as", "same_as = \"5001\"")? }
        }
        _ => {
            let wanted = "given exactly one of `extend`, `waive`, `grade` and `same_as`";
            return Err(keys.mistake("", MistakeKind::value("[[adjustment]]", wanted)));
        }
    };
    let reason = keys.required("reason", "reason = \"She was ill\"")?;
    if reason.trim().is_empty() {
        return Err(keys.wrong("reason", "a few words that say why"));
    }
    let student = keys.required("student", "student = \"Ada Lovelace\"")?.trim().to_owned();
    Ok(Adjustment { student, change, reason })
}

/// The adjustment as the file holds it. A student is named by id, which no newcomer can share.
fn as_text(adjustment: &Adjustment, state: &CourseState) -> Result<String> {
    let quoted = |text: &str| toml::Value::from(one_line(text)).to_string();
    let by_id = |text: &str| {
        let student = state.people.find(text)?;
        Ok::<_, CourseError>(format!("{}  # {}", quoted(&student.id), one_line(&student.name)))
    };
    let student = match state.target(adjustment)? {
        AdjustmentTarget::Team(_) => quoted(&adjustment.student),
        _ => by_id(&adjustment.student)?,
    };
    let change = match &adjustment.change {
        Change::Extension { until, .. } => {
            format!("extend = {}", quoted(&super::show_time(*until, state.time_zone())))
        }
        Change::WaivedPenalty { .. } => "waive = true".to_owned(),
        Change::Grade { points, .. } => format!("grade = {}", toml::Value::from(*points)),
        Change::SameAs { student } => {
            state.people.clone().merged(&adjustment.student, student)?;
            format!("same_as = {}", by_id(student)?)
        }
    };
    let assignment =
        adjustment.change.assignment().map(|it| format!("assignment = {}\n", quoted(it)));
    let (assignment, reason) = (assignment.unwrap_or_default(), quoted(&adjustment.reason));
    Ok(format!("\n[[{HEADING}]]\n{assignment}student = {student}\n{change}\nreason = {reason}\n"))
}

impl Course {
    /// Checks an adjustment, and adds it to the file. Of two of one kind, the later counts.
    pub fn adjust(&self, adjustment: &Adjustment) -> Result<()> {
        self.edit_adjustments(|file, state| {
            let assignment = adjustment.change.assignment().map(|name| state.assignment(name));
            if let (Some(assignment), Change::Extension { until, .. }) =
                (assignment.transpose()?, &adjustment.change)
                && let Some(deadline) = assignment.deadline.filter(|deadline| until < deadline)
            {
                let deadline = super::show_time(deadline, state.time_zone());
                let wanted = format!("later than the deadline, which is {deadline}");
                return Err(CourseError::BadAdjustment(MistakeKind::value("extend", wanted)));
            }
            let end = if file.text.is_empty() || file.text.ends_with('\n') { "" } else { "\n" };
            Ok(format!("{}{end}{}", file.text, as_text(adjustment, state)?))
        })
    }

    /// Takes one of [`CourseState::adjustments`] out of the file. Comments around it stay.
    pub fn remove_adjustment(&self, adjustment: &Adjustment) -> Result<()> {
        self.edit_adjustments(|file, state| {
            let written = read(file, &state.config)?;
            let at = written.iter().rposition(|(other, _)| other == adjustment);
            let keys =
                file.keys()?.tables(HEADING)?.swap_remove(at.ok_or(CourseError::NoAdjustment)?);
            let lines = keys.line..=keys.last_line();
            let kept =
                file.text.split_inclusive('\n').zip(1..).filter(|(_, at)| !lines.contains(at));
            Ok(kept.map(|(line, _)| line).collect())
        })
    }

    fn edit_adjustments(
        &self,
        edit: impl FnOnce(&TomlFile, &CourseState) -> Result<String>,
    ) -> Result<()> {
        let lock = super::lock_files(&self.folder)?;
        let (path, state) = (self.folder.join(ADJUSTMENTS_FILE), self.state());
        let file = TomlFile::read(&path)?;
        read(&file, &state.config)?;
        let edited = TomlFile::of(&path, edit(&file, &state)?);
        read(&edited, &state.config).map_err(|mistake| CourseError::BadAdjustment(mistake.kind))?;
        write_whole(&path, edited.text.as_bytes()).map_err(io_at(&path))?;
        drop(lock);
        self.reload().map(drop)
    }
}
