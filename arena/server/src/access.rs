//! Who may do and see what. No other file decides that.
//!
//! Each route names an [`Access`]. A handler then gets assignments, entrants, versions and matches
//! only from its [`Caller`], which gives what that person may have and calls all else missing.

use std::sync::Arc;

use agon_core::{Record, Seat};
use agon_course::roster::Student;
use agon_course::term::{Assignment, Course, CourseState, Entrant, Version, Work};
use agon_viewer::Audience;
use jiff::Timestamp;

use crate::accounts::{Account, Role};
use crate::error::ApiError;
use crate::events::Event;
use crate::store::{MatchKind, StoredMatch, StoredSeat};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    JoinLink,
    /// Students, assistants and the teacher.
    Members,
    Students,
    /// Assistants and the teacher.
    Staff,
    Teacher,
}

/// Somebody who is signed in, and the course as it was when their request came.
pub struct Caller {
    pub account: Arc<Account>,
    pub state: Arc<CourseState>,
}

impl Caller {
    /// Admits the account to a route that has this `access`.
    pub fn admit(
        account: Arc<Account>,
        state: Arc<CourseState>,
        access: Access,
    ) -> Result<Caller, ApiError> {
        let caller = Caller { account, state };
        let role = caller.account.role;
        if caller.account.is_withdrawn() || role == Role::Student && caller.student().is_none() {
            return Err(ApiError::NotSignedIn);
        }
        let is_admitted = match access {
            Access::JoinLink => role == Role::Join,
            Access::Members => role != Role::Join,
            Access::Students => role == Role::Student,
            Access::Staff => caller.is_staff(),
            Access::Teacher => role == Role::Teacher,
        };
        if is_admitted { Ok(caller) } else { Err(ApiError::Forbidden) }
    }

    pub fn is_staff(&self) -> bool {
        matches!(self.account.role, Role::Assistant | Role::Teacher)
    }

    pub fn student(&self) -> Option<&Student> {
        self.state.student(&self.account.subject).filter(|_| self.account.role == Role::Student)
    }

    /// Students see an assignment, and its rules, only once it has opened.
    pub fn assignments(&self) -> impl Iterator<Item = &Assignment> {
        let now = Timestamp::now();
        self.state.assignments().iter().filter(move |it| self.is_staff() || it.has_opened(now))
    }

    pub fn assignment(&self, name: &str) -> Result<&Assignment, ApiError> {
        self.assignments().find(|it| it.name == name).ok_or(ApiError::NotFound("assignment"))
    }

    /// The student themselves, or their team.
    pub fn own_entrant(&self, assignment: &str) -> Option<&Entrant> {
        self.state.entrant(assignment, &self.student()?.id)
    }

    /// The work of the student with this id and their team, or else the caller's own. The staff
    /// have none.
    pub fn work(
        &self,
        course: &Course,
        assignment: &str,
        student: Option<&str>,
    ) -> Result<Option<Work>, ApiError> {
        let Some(student) = student.or(self.student().map(|own| &own.id[..])) else {
            return Ok(None);
        };
        let entrant = self.state.entrant(assignment, student);
        if !entrant.is_some_and(|entrant| self.sees_work_of(assignment, &entrant.key)) {
            return Err(ApiError::NotFound("student"));
        }
        Ok(Some(course.versions(assignment, student)?))
    }

    /// The version that counts for a classmate, as an opponent. Its files must not be shown.
    pub fn opponent(
        &self,
        course: &Course,
        assignment: &str,
        id: i64,
    ) -> Result<Version, ApiError> {
        let is_entered = |it: &Version| {
            it.assignment == assignment && self.state.entrant(assignment, &it.sender).is_some()
        };
        if let Some(version) = course.version(id)?.filter(is_entered)
            && (self.sees_version(&version)
                || course
                    .versions(assignment, &version.sender)?
                    .counted()
                    .is_some_and(|it| it.id == id))
        {
            return Ok(version);
        }
        Err(ApiError::NotFound("bot on the ladder"))
    }

    pub fn is_entrant(&self, assignment: &str, key: &str) -> bool {
        self.own_entrant(assignment).is_some_and(|own| own.key == key)
    }

    /// Whether they may see the source, logs, faults, checks and names of the entrant with this key.
    pub fn sees_work_of(&self, assignment: &str, key: &str) -> bool {
        self.is_staff() || self.is_entrant(assignment, key)
    }

    /// Whether `student` is the caller or in the caller's team.
    fn works_with(&self, assignment: &str, student: &str) -> bool {
        let entrant = self.state.entrant(assignment, student);
        entrant.is_some_and(|entrant| self.is_entrant(assignment, &entrant.key))
    }

    pub fn version(&self, course: &Course, id: i64) -> Result<Version, ApiError> {
        course
            .version(id)?
            .filter(|it| self.sees_version(it))
            .ok_or(ApiError::NotFound("submission"))
    }

    pub fn sees_version(&self, version: &Version) -> bool {
        self.is_staff() || self.works_with(&version.assignment, &version.sender)
    }

    pub fn is_told(&self, event: &Event) -> bool {
        event.assignment.as_ref().is_none_or(|assignment| {
            self.assignment(assignment).is_ok()
                && event.entrant.as_ref().is_none_or(|key| self.sees_work_of(assignment, key))
        })
    }

    /// The ladder's matches are for everybody. A run is for whoever asked for it, and the staff.
    pub fn sees_match(&self, stored: &StoredMatch) -> bool {
        let is_open = stored.kind == MatchKind::Ladder || stored.account == Some(self.account.id);
        self.assignment(&stored.assignment).is_ok() && (is_open || self.is_staff())
    }

    pub fn owns_seat(&self, stored: &StoredMatch, seat: &StoredSeat) -> bool {
        match &seat.holder.student {
            Some(student) => self.works_with(&stored.assignment, student),
            None => seat.holder.is_callers && stored.account == Some(self.account.id),
        }
    }

    /// The seats whose logs, marks and faults they may read.
    pub fn readable_seats(&self, stored: &StoredMatch) -> Vec<Seat> {
        let is_read = |seat: &Seat| self.is_staff() || self.owns_seat(stored, &stored.seats[*seat]);
        (0..stored.seats.len()).filter(is_read).collect()
    }

    /// A seed gives away every secret of its match, and the ladder uses some seeds again.
    pub fn sees_seed(&self, stored: &StoredMatch) -> bool {
        stored.kind != MatchKind::Ladder
    }

    /// Takes out of `record` what the audience of its page would see but the caller may not, and
    /// returns that audience. With `is_projected`, the caller counts as a stranger to all the bots.
    pub fn audience(
        &self,
        stored: &StoredMatch,
        record: &mut Record,
        is_projected: bool,
    ) -> Audience {
        let mut readable = if is_projected { Vec::new() } else { self.readable_seats(stored) };
        readable.sort_by_key(|seat| !stored.seats[*seat].holder.is_callers);
        let is_harmless = |(at, seat): (Seat, &StoredSeat)| {
            readable.contains(&at)
                || seat.holder.student.is_none() && stored.kind != MatchKind::Ladder
        };
        match readable.first() {
            Some(_) if stored.seats.iter().enumerate().all(is_harmless) => Audience::Authors,
            Some(seat) => Audience::Seat(*seat),
            None => {
                record.seats.iter_mut().for_each(|seat| seat.faults.clear());
                Audience::Public
            }
        }
    }
}
