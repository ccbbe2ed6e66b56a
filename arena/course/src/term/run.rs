//! Brings a course up to date: takes in what is new, plays what is missing, and writes the results.

use std::collections::BTreeMap;
use std::fs::TryLockError;

use agon_core::listed;
use agon_runner::bots::{Hash, NamedBot};
use agon_tournament::knockout::{Bracket, KnockoutProgress};
use agon_tournament::ladder::LadderProgress;
use agon_tournament::{Plan, Progress};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::accounts::Accounts;
use super::error::io_at;
use super::release::{self, PendingChange, Release};
use super::tournament::{AssignmentRun, GradedWork, PlayedAssignment};
use super::{
    Assignment, CONFIG_FILE, Change, Course, CourseError, CourseState, Result, StudentGrade,
    TermGrade, stamp,
};
use crate::grades::Repetition;
use crate::intake::SubmissionList;
use crate::report::{ALIASES_FILE, BUILD};

#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    /// By default, all of them.
    pub assignment: Option<String>,
    /// With 0, one for each core.
    pub threads: usize,
    /// The first release freezes the assignment's grades, and a later one makes its pending changes.
    pub release: Option<Release>,
    /// Whether the work that earlier downloads brought for the assignment stops counting.
    pub forget_downloads: bool,
}

pub enum RunEvent<'a> {
    /// The events that follow are about this assignment.
    Assignment(&'a str),
    /// Its downloads hold something new.
    Download(&'a SubmissionList),
    Standings(&'a Plan, Progress),
    Grading(&'a Plan, LadderProgress),
    Knockout(KnockoutProgress),
}

#[derive(Debug, Default, Serialize)]
pub struct CourseReport {
    pub assignments: Vec<AssignmentReport>,
    pub term: Vec<TermGrade>,
    /// By assignment, under the entrants' real names.
    pub knockouts: BTreeMap<String, Bracket>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct AssignmentReport {
    pub name: String,
    pub released: bool,
    /// The matches that this run played, for the standings and for grades.
    pub played_now: u64,
    /// The matches in which the rules failed, which count for nobody.
    pub void: u64,
    /// The released ones, if there are any. It is empty until somebody hands in work.
    pub grades: Vec<StudentGrade>,
    /// What releasing the grades again would change.
    pub pending: Vec<PendingChange>,
    /// The changes that this run made to released grades.
    pub changed: Vec<PendingChange>,
    /// With a tournament's fields, under the entrants' real names.
    pub standings: Vec<serde_json::Value>,
    pub notes: Vec<String>,
}

impl Course {
    /// It looks for mistakes before it changes anything, and may be killed at any moment.
    pub fn run(
        &self,
        options: &RunOptions,
        tell: &mut dyn FnMut(RunEvent<'_>),
    ) -> Result<CourseReport> {
        let lock = super::lock_file(&self.folder, ".run.lock")?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => CourseError::Busy,
            TryLockError::Error(cause) => io_at(&self.results_folder())(cause),
        })?;
        self.reload()?;
        let (now, state, mut report) = (Timestamp::now(), self.state(), CourseReport::default());
        let chosen = match &options.assignment {
            Some(name) => std::slice::from_ref(state.assignment(name)?),
            None if options.release.is_some() || options.forget_downloads => {
                return Err(CourseError::NeedsAssignment);
            }
            None => state.assignments(),
        };
        let mut downloads = Vec::new();
        for assignment in chosen {
            downloads.extend(self.read_download(&state, assignment, now, &mut report.notes)?);
        }
        self.check_awaited(&state, &downloads, |name| chosen.iter().any(|it| it.name == name))?;

        if options.forget_downloads {
            self.store.forget_downloads(&chosen[0].name)?;
        }
        for download in downloads {
            if self.take_in(&download, now, &mut report.notes)? > 0 {
                tell(RunEvent::Assignment(&download.assignment.name));
                tell(RunEvent::Download(&download.intake.submissions));
            }
        }
        let state = self.state();
        let accounts = &Accounts::of_course(self, &state)?;
        let threads = if options.threads == 0 { agon_runner::cores() } else { options.threads };
        for assignment in chosen {
            let assignment = state.assignment(&assignment.name)?;
            let run = AssignmentRun { course: self, state: &state, assignment, accounts, threads };
            report.assignments.push(run.bring_up_to_date(options.release.as_ref(), now, tell)?);
        }
        self.reload()?;
        let state = self.state();
        for AssignmentReport { name, notes, .. } in &mut report.assignments {
            let assignment = state.assignment(name)?;
            let run = AssignmentRun { course: self, state: &state, assignment, accounts, threads };
            let bracket = run.play_knockout(now, notes, tell)?;
            report.knockouts.extend(bracket.map(|bracket| (name.clone(), bracket)));
        }
        report.term = self.write_term(accounts, now, &mut report.notes)?;
        self.note_unused_work(&state, &mut report.notes)?;
        Ok(report)
    }

    /// What the last run said of an assignment. It holds every student's grade.
    pub fn last_report(&self, assignment: &str) -> Result<Option<AssignmentReport>> {
        Ok(self.store.report(assignment)?.map(|(_, report)| report))
    }

    fn note_unused_work(&self, state: &CourseState, notes: &mut Vec<String>) -> Result<()> {
        let departed = state.people.departed.iter().map(|it| format!("{} ({})", it.name, it.id));
        let departed = listed(departed, 20);
        if !departed.is_empty() {
            notes.push(format!(
                "No longer on the roster, so their work is kept but not graded: {departed}."
            ));
        }
        for name in self.store.assignments()?.iter().filter(|it| state.assignment(it).is_err()) {
            notes.push(format!(
                "The work for `{name}` is kept but not graded, since {CONFIG_FILE} no longer has an \
                 assignment of that name."
            ));
        }
        Ok(())
    }
}

impl AssignmentRun<'_> {
    fn bring_up_to_date(
        &self,
        release: Option<&Release>,
        now: Timestamp,
        tell: &mut dyn FnMut(RunEvent<'_>),
    ) -> Result<AssignmentReport> {
        let AssignmentRun { course, state, assignment, .. } = *self;
        let (name, mut released) =
            (&assignment.name, state.released(&assignment.name).map(<[_]>::to_vec));
        let only = release.map(|release| release.students(state, name)).transpose()?.flatten();
        let work =
            Vec::from_iter(course.work_in(state, assignment)?.iter().map(GradedWork::counted));
        let last = course.store.report(name)?;
        if let Some((stamp, report)) = &last
            && *stamp == self.stamp(&work, released.as_deref())
            && (release.is_none() || report.released && report.pending.is_empty())
        {
            return Ok(report.clone());
        }
        let mut report = AssignmentReport { name: name.clone(), ..AssignmentReport::default() };
        let has_grades = released.is_some() || last.is_some_and(|(_, it)| !it.grades.is_empty());
        if !has_grades && !self.has_work(&work) {
            return release
                .map_or(Ok(report), |_| Err(CourseError::NothingToRelease(name.clone())));
        }

        tell(RunEvent::Assignment(name));
        let mut released_work = Vec::new();
        let mut played = self.play(&work, tell, |mut current| {
            if let Some(earlier) = &released {
                let is_asked = |change: &PendingChange| {
                    release.is_some() && only.as_ref().is_none_or(|ids| ids.contains(&change.id))
                };
                let changes = release::changes(state, earlier, &current).into_iter();
                (report.changed, report.pending) = changes.partition(is_asked);
                current = release::with_changes(state, earlier, &current, &report.changed);
            } else if release.is_none() {
                let receipts = current.iter_mut().flat_map(|grade| &mut grade.receipt);
                receipts.for_each(|receipt| receipt.repetition = Repetition::NotReleased);
                return Ok(Some(current));
            }
            // The release comes first, so that no seed is ever disclosed while it is still in use.
            if released.is_none() || !report.changed.is_empty() {
                course.store.release(name, now, &current)?;
            }
            released_work = course.released_work(state, name, &current)?;
            let in_force = release::in_force(state, name, released.insert(current));
            Ok((released_work == work).then_some(in_force))
        })?;
        if let (None, Some(released)) = (&played.written, &released) {
            let in_force = release::in_force(state, name, released);
            let again = self.play(&released_work, tell, |_| Ok(Some(in_force)))?;
            let (played_now, notes) = (played.played_now + again.played_now, played.notes);
            played = PlayedAssignment { played_now, notes, ..again };
        }
        let PlayedAssignment { played_now, standings, written, notes } = played;
        let (written, grades) = written.unwrap_or_default();
        report = AssignmentReport {
            released: released.is_some(),
            void: standings.void + written.void_in_grading,
            grades,
            standings: standings.standings.iter().map(|row| serde_json::json!(row)).collect(),
            notes: written.notes,
            ..report
        };
        let lasting = AssignmentReport { changed: Vec::new(), ..report.clone() };
        course.store.set_report(self.stamp(&work, released.as_deref()), &lasting)?;
        report.notes.extend(notes);
        Ok(AssignmentReport { played_now, ..report })
    }

    fn has_work(&self, work: &[GradedWork]) -> bool {
        let is_grade = |change: &Change| matches!(change, Change::Grade { assignment, .. } if *assignment == self.assignment.name);
        work.iter().any(|work| work.version.is_some())
            || self.state.adjustments().iter().any(|adjustment| is_grade(&adjustment.change))
    }

    /// The hash of all that the assignment's results are made from, and of the files that hold them.
    pub(super) fn stamp(&self, work: &[GradedWork], released: Option<&[StudentGrade]>) -> Hash {
        let AssignmentRun { course, state, assignment, accounts, .. } = *self;
        let Assignment { name, title, settings, game, references, bundled, rounds, .. } =
            assignment;
        let of_entrant = |GradedWork { entrant, version, late }: &GradedWork| {
            let accounts = Vec::from_iter(entrant.students.iter().map(|it| accounts.of(it)));
            let adjustments = Vec::from_iter(state.adjustments_of(name, entrant));
            agon_runner::hash(&format!("{:?}", (entrant, version, late, accounts, adjustments)))
        };
        let work = Vec::from_iter(work.iter().map(of_entrant));
        let bots = Vec::from_iter(references.iter().chain(bundled).map(NamedBot::hash));
        let folder = course.output_folder(name);
        let files = [folder.clone(), course.folder.join(ALIASES_FILE)];
        let files = Vec::from_iter(files.into_iter().chain(settings.rubric.worksheet.clone()));
        let whole_course = (state.title(), state.time_zone().iana_name(), state.config.real_names);
        let settings = format!(
            "{:?}",
            (whole_course, title, settings, rounds, course.seed(assignment), folder)
        );
        let released = serde_json::json!(released).to_string();
        agon_runner::hash(&(
            &*BUILD,
            settings,
            &game.info().source,
            bots,
            work,
            released,
            stamp::of_files(&files),
        ))
    }
}
