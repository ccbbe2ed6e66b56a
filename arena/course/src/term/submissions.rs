//! The versions of a bot that were handed in, which of them counts, and whether it is late.

use agon_runner::bots::NamedBot;
use agon_tournament::ladder::files_hash;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::people::{KnownStudent, StudentOrigin};
use super::{
    Assignment, Course, CourseError, CourseState, Entrant, Result, UnknownStudent, show_time,
};
use crate::intake::{self, Submitter};

/// What a student sends.
pub enum Upload {
    /// A bot's only file, or an archive.
    File { name: String, bytes: Vec<u8> },
    /// Each file's relative path and its contents.
    Files(Vec<(String, Vec<u8>)>),
}

impl Upload {
    /// Reads it as a submission in a download is read.
    pub fn into_bot(self) -> Result<NamedBot> {
        Ok(intake::read_upload(match self {
            Upload::File { name, bytes } => vec![(name, bytes)],
            Upload::Files(files) => files,
        })?)
    }
}

/// One submission.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub id: i64,
    pub assignment: String,
    /// The id that its sender had then.
    pub sender: String,
    /// It identifies the bot's files, and is empty if there is a `problem`.
    pub hash: String,
    /// When the course took it in.
    pub received: Timestamp,
    /// When it was handed in, unless a download does not say.
    pub sent: Option<Timestamp>,
    /// When it was last chosen as the one that counts.
    pub chosen: Option<Timestamp>,
    /// What its download says of it. `None` if it came through the server.
    pub download: Option<Submitter>,
    /// Why a download's files make no bot.
    pub problem: Option<String>,
}

/// All that an entrant handed in for one assignment.
#[derive(Clone, Debug, Serialize)]
pub struct Work {
    pub entrant: Entrant,
    /// In the order in which the course took them in.
    pub versions: Vec<Version>,
    /// With any extension.
    pub deadline: Option<Timestamp>,
    pub is_extended: bool,
}

pub fn hash_text(bot: &NamedBot) -> String {
    blake3::Hash::from(files_hash(bot)).to_string()
}

/// A deadline includes the whole of its last second.
fn is_after(time: Timestamp, deadline: Timestamp) -> bool {
    time.as_second() > deadline.as_second()
}

impl Work {
    fn new(state: &CourseState, assignment: &Assignment, entrant: &Entrant) -> Work {
        Work {
            entrant: entrant.clone(),
            versions: Vec::new(),
            deadline: state.deadline(assignment, entrant),
            is_extended: state.extension(&assignment.name, entrant).is_some(),
        }
    }

    /// The version that was handed in or chosen last.
    pub fn counted(&self) -> Option<&Version> {
        let time = |version: &Version| version.chosen.max(version.sent).unwrap_or(version.received);
        self.versions.iter().max_by_key(|version| (time(version), version.id))
    }

    /// Where the time or the deadline is not known, the platform's word counts, and an extension
    /// excuses it.
    pub fn is_late(&self, version: &Version) -> bool {
        match version.sent.zip(self.deadline) {
            Some((sent, deadline)) => is_after(sent, deadline),
            None => version.download.as_ref().is_some_and(|it| it.late) && !self.is_extended,
        }
    }
}

impl CourseState {
    fn entrant_for(&self, assignment: &str, student: &str) -> Result<(&Assignment, &Entrant)> {
        let found = self.assignment(assignment)?;
        let entrant = self.entrant(assignment, student);
        Ok((found, entrant.ok_or_else(|| UnknownStudent::Missing(student.to_owned()))?))
    }

    /// Checks that a student may hand in work now.
    pub fn check_open(&self, assignment: &str, student: &str, now: Timestamp) -> Result<()> {
        let (assignment, entrant) = self.entrant_for(assignment, student)?;
        let closes =
            assignment.closes.and(assignment.closes.max(self.deadline(assignment, entrant)));
        match (assignment.opens, closes) {
            (Some(opens), _) if now < opens => {
                Err(CourseError::NotOpen(show_time(opens, self.time_zone())))
            }
            (_, Some(closes)) if is_after(now, closes) => {
                Err(CourseError::Closed(show_time(closes, self.time_zone())))
            }
            _ => Ok(()),
        }
    }

    /// The record that lets the store find this student's work, whatever becomes of the roster.
    /// One who is not on the roster has such a record already.
    pub(super) fn sender(&self, id: &str) -> Result<KnownStudent> {
        let student = self.student(id).ok_or_else(|| UnknownStudent::Missing(id.to_owned()))?;
        Ok(KnownStudent { student: student.clone(), origin: StudentOrigin::Roster })
    }
}

impl Course {
    /// Accepts a submission, which is on the disk when this returns.
    pub fn submit(
        &self,
        assignment: &str,
        student: &str,
        upload: Upload,
        now: Timestamp,
    ) -> Result<Version> {
        let state = self.state();
        state.check_open(assignment, student, now)?;
        let (sender, bot) = (state.sender(student)?, upload.into_bot()?);
        let version = Version {
            id: 0,
            assignment: assignment.to_owned(),
            sender: sender.student.id.clone(),
            hash: hash_text(&bot),
            received: now,
            sent: Some(now),
            chosen: None,
            download: None,
            problem: None,
        };
        let mut new = [(version, sender, Some(bot))];
        self.store.add_versions(&mut new)?;
        let [(version, ..)] = new;
        Ok(version)
    }

    /// The work of a student, or of their team.
    pub fn versions(&self, assignment: &str, student: &str) -> Result<Work> {
        let state = self.state();
        let (assignment, entrant) = state.entrant_for(assignment, student)?;
        let mut work = Work::new(&state, assignment, entrant);
        for sender in &entrant.senders {
            work.versions.extend(self.store.versions_by(&assignment.name, sender)?);
        }
        work.versions.sort_by_key(|version| version.id);
        Ok(work)
    }

    /// The work of every entrant, also of those who handed in nothing.
    pub fn all_work(&self, assignment: &str) -> Result<Vec<Work>> {
        let state = self.state();
        self.work_in(&state, state.assignment(assignment)?)
    }

    pub(super) fn work_in(
        &self,
        state: &CourseState,
        assignment: &Assignment,
    ) -> Result<Vec<Work>> {
        let entrants = state.entrants(&assignment.name).iter();
        let mut all = Vec::from_iter(entrants.map(|entrant| Work::new(state, assignment, entrant)));
        let mut versions = self.store.versions(&assignment.name)?;
        versions.sort_by_key(|version| version.id);
        for version in versions {
            if let Some(at) = state.entrant_position(&assignment.name, &version.sender) {
                all[at].versions.push(version);
            }
        }
        Ok(all)
    }

    pub fn version(&self, id: i64) -> Result<Option<Version>> {
        self.store.version(id)
    }

    /// `None` for a version with a `problem`.
    pub fn bot(&self, version: &Version) -> Result<Option<NamedBot>> {
        self.store.bot(version)
    }

    /// Makes one of the student's or their team's versions count, until they hand in another.
    pub fn choose(&self, student: &str, version: i64, now: Timestamp) -> Result<()> {
        let assignment = self.version(version)?.ok_or(CourseError::NoVersion)?.assignment;
        let own = self.versions(&assignment, student)?.versions.into_iter();
        let own = { own }.find(|own| own.id == version).ok_or(CourseError::NoVersion)?;
        self.state().check_open(&assignment, student, now)?;
        self.store.update_version(&Version { chosen: Some(now), ..own })
    }
}
