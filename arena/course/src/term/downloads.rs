//! Takes the work in an assignment's downloads into the course's store.
//!
//! What was taken in stays there, so a second download may hold everybody or only a few.

use std::collections::{BTreeMap, HashMap, HashSet};

use agon_runner::bots::NamedBot;
use jiff::Timestamp;

use super::adjustments::AdjustmentTarget;
use super::assignment::missing_file;
use super::people::{JOINED, KnownStudent, StudentOrigin};
use super::submissions::hash_text;
use super::{
    ADJUSTMENTS_FILE, Assignment, CONFIG_FILE, Course, CourseState, Mistake, MistakeKind, Result,
    Student, Version, Work,
};
use crate::grades::Grader;
use crate::intake::{self, IdKind, Intake, IntakeError, Lms, SentAt, Submitter};
use crate::roster::Roster;

/// What an assignment's sources hold now.
pub struct Download<'a> {
    pub assignment: &'a Assignment,
    pub intake: Intake,
    /// The roster, with the teams that it has in this assignment.
    roster: Roster,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "marking is anonymous in this download, so its students cannot be followed through the term; \
     download it with names, or grade it with `agon tournament`"
)]
struct AnonymousDownload;

impl Course {
    /// Reads the sources that are there. One may be missing until the deadline.
    pub(super) fn read_download<'a>(
        &self,
        state: &CourseState,
        assignment: &'a Assignment,
        now: Timestamp,
        notes: &mut Vec<String>,
    ) -> Result<Option<Download<'a>>> {
        let (path, line) = (self.folder.join(CONFIG_FILE), assignment.sources_line);
        let mistake = |kind| Mistake { path: path.clone(), line, kind };
        let students = state.entrants(&assignment.name).iter().flat_map(|it| &it.students);
        let roster =
            Roster::new(students.filter(|it| state.is_on_roster(&it.id)).cloned().collect());
        let is_early = assignment.deadline.or(assignment.opens).is_some_and(|time| now < time);
        let mut sources = Vec::new();
        for source in &assignment.downloads {
            if source.exists() {
                sources.push(std::path::Path::new(".").join(source).to_string_lossy().into_owned());
            } else if is_early {
                notes.push(format!("{}: {} is not there yet.", assignment.name, source.display()));
            } else {
                return Err(mistake(missing_file(source)).into());
            }
        }
        let results = self.results_folder();
        let ours = Vec::from_iter(assignment.files.iter().chain([&results]).map(|path| &**path));
        let listed = Some(&roster).filter(|roster| !roster.students().is_empty());
        let mut intake = loop {
            if sources.is_empty() {
                return Ok(None);
            }
            match intake::gather(&sources, assignment.rules.name(), &ours, &[], listed) {
                Err(IntakeError::Empty { path }) if path.is_dir() => {
                    notes.push(format!("{}: {} has no bot yet.", assignment.name, path.display()));
                    sources.retain(|source| path != *source);
                }
                gathered => break gathered.map_err(|why| mistake(MistakeKind::other(why)))?,
            }
        };
        let mut accounts = intake.submissions.submitters.iter().flat_map(|it| &it.account);
        if accounts.any(|account| account.id_kind == IdKind::Anonymous) {
            return Err(mistake(MistakeKind::other(AnonymousDownload)).into());
        }
        let ladder = Vec::from_iter(assignment.ladder.iter().map(|bot| bot.name.clone()));
        let (rubric, list) = (&assignment.settings.rubric, &mut intake.submissions);
        let grader = Grader::new(rubric, "", list, &ladder, str::to_owned);
        grader.map_err(crate::report::ReportError::from)?.apply_worksheet(list);
        // They may have handed in their work in another way.
        list.absent.clear();
        Ok(Some(Download { assignment, intake, roster }))
    }

    /// Checks that each student whom only an adjustment names is in one of the `downloads`.
    pub(super) fn check_awaited(
        &self,
        state: &CourseState,
        downloads: &[Download<'_>],
        is_run: impl Fn(&str) -> bool,
    ) -> Result<()> {
        let submitters = downloads.iter().flat_map(|it| &it.intake.submissions.submitters);
        let newcomers = submitters.map(own_student).filter(|it| state.student(&it.id).is_none());
        let newcomers = BTreeMap::from_iter(newcomers.map(|it| (it.id.clone(), it))).into_values();
        let all = Roster::new(state.students().iter().cloned().chain(newcomers).collect());
        let all = super::people::People::new(&all, Vec::new());
        for (adjustment, (target, line)) in state.adjustments().iter().zip(&state.targets) {
            if *target == AdjustmentTarget::Awaited
                && adjustment.change.assignment().is_some_and(&is_run)
                && let Err(why) = all.find(&adjustment.student)
            {
                let path = self.folder.join(ADJUSTMENTS_FILE);
                return Err(Mistake { path, line: *line, kind: MistakeKind::other(why) }.into());
            }
        }
        Ok(())
    }

    /// Adds a version for each entrant whose work in the download is new, and says how many.
    pub(super) fn take_in(
        &self,
        download: &Download<'_>,
        now: Timestamp,
        notes: &mut Vec<String>,
    ) -> Result<usize> {
        let Download { assignment, intake: Intake { bots, submissions }, .. } = download;
        let earlier = self.store.versions(&assignment.name)?;
        let (senders, newcomers) = identify(&self.state(), download, &earlier);
        self.store.add_students(&newcomers)?;
        self.reload()?;
        let state = self.state();
        let work = self.work_in(&state, assignment)?;
        let bots: HashMap<&str, &NamedBot> = bots.iter().map(|bot| (&bot.name[..], bot)).collect();
        let mut latest = BTreeMap::new();
        for (submitter, ids) in submissions.submitters.iter().zip(&senders) {
            // The first is the one who sent it, if that is known.
            for id in ids.iter().rev() {
                let at = state.entrant_position(&assignment.name, id);
                latest.extend(at.map(|at| (at, (submitter, id))));
            }
        }
        let mut new = Vec::new();
        for (at, (submitter, id)) in latest {
            let (bot, sender) = (bots.get(&submitter.name[..]).copied(), state.sender(id)?);
            let version = Version {
                id: 0,
                assignment: assignment.name.clone(),
                sender: sender.student.id.clone(),
                hash: bot.map(hash_text).unwrap_or_default(),
                received: now,
                sent: submitter.sent_at.and_then(|sent| match sent {
                    SentAt::Exact(time) => Some(time),
                    SentAt::Local(time) => state.time_zone().to_timestamp(time).ok(),
                }),
                chosen: None,
                download: Some(submitter.clone()),
                problem: submitter.problem.clone(),
            };
            if is_new(&version, &work[at]) {
                let replaced = work[at].counted().filter(|it| it.download.is_none());
                if replaced.is_some_and(|it| version.sent.is_none() && it.hash != version.hash) {
                    notes.push(format!(
                        "{}: the download does not say when {} handed in, so it counts as later \
                         than their work on the server.",
                        assignment.name, work[at].entrant.name
                    ));
                }
                new.push((version, sender, bot.cloned()));
            }
        }
        self.store.add_versions(&mut new)?;
        Ok(new.len())
    }
}

/// Whether it differs from the last version that a download brought.
fn is_new(version: &Version, work: &Work) -> bool {
    let facts = |version: &Version| {
        let told = version.download.as_ref()?;
        let account = told.account.as_ref().map(|account| account.id.clone());
        Some((
            version.hash.clone(),
            version.problem.clone(),
            version.sent,
            told.late,
            told.draft,
            account,
        ))
    };
    work.versions.iter().rev().find_map(facts) != facts(version)
}

/// Somebody who is not on the roster, under an id that they will have in later downloads too.
fn own_student(submitter: &Submitter) -> Student {
    let name = submitter.public_name().unwrap_or(&submitter.name).to_owned();
    Student {
        name,
        id: lasting_id(submitter).unwrap_or(submitter.name.clone()),
        ..Student::default()
    }
}

/// Moodle's and Gradescope's own ids hold for one assignment only.
fn lasting_id(submitter: &Submitter) -> Option<String> {
    let account = submitter.account.as_ref()?;
    match account.lms {
        Lms::Canvas | Lms::Blackboard => account.certain_id().map(str::to_owned),
        Lms::Moodle => None,
        Lms::Gradescope => {
            let ids = account.other_ids.iter().map(|ids| ids.first().cloned());
            let mut ids = ids.collect::<Option<Vec<_>>>().filter(|ids| !ids.is_empty())?;
            ids.sort();
            Some(ids.join(" & "))
        }
    }
}

/// The ids of each submitter's students, and those students whom the course does not know yet.
fn identify(
    state: &CourseState,
    download: &Download<'_>,
    earlier: &[Version],
) -> (Vec<Vec<String>>, Vec<KnownStudent>) {
    let participant = |submitter: &Submitter| {
        Some(submitter.account.as_ref().filter(|account| account.lms == Lms::Moodle)?.id.clone())
    };
    let earlier =
        earlier.iter().filter_map(|it| Some((participant(it.download.as_ref()?)?, &it.sender)));
    let by_participant: HashMap<String, &String> = earlier.collect();
    let participants: HashSet<&String> = by_participant.values().copied().collect();
    let submitters = &download.intake.submissions.submitters;
    let mut namesakes = HashMap::<_, usize>::new();
    submitters.iter().for_each(|it| *namesakes.entry(it.public_name()).or_default() += 1);

    let (mut taken, mut newcomers) = (HashSet::new(), Vec::new());
    let ids_of = |submitter: &Submitter| {
        if !submitter.students.is_empty() {
            let sender =
                intake::owner_of(&download.roster, submitter).ok().and_then(|it| it.sender);
            return sender.into_iter().chain(&submitter.students).map(|it| it.id.clone()).collect();
        } else if let Some(id) = participant(submitter).and_then(|it| by_participant.get(&it)) {
            return vec![(*id).clone()];
        }
        let mut student = own_student(submitter);
        let is_namesake = namesakes[&submitter.public_name()] > 1;
        if lasting_id(submitter).is_none() {
            // Whoever joined chose their own name, and the roster has had its turn.
            let is_fit = |id: &str| !id.starts_with(JOINED) && !state.is_on_roster(id);
            let known = state.people.find(&student.name).ok();
            if let Some(known) = known.filter(|it| !is_namesake && is_fit(&it.id)) {
                student.id.clone_from(&known.id);
            }
            let is_another = participant(submitter).is_some() && participants.contains(&student.id);
            if is_another || !taken.insert(student.id.clone()) {
                let mark = participant(submitter).unwrap_or_else(|| submitter.name.clone());
                student.id = format!("{} ({mark})", student.name);
            }
        }
        let id = student.id.clone();
        if state.student(&id).is_none() {
            let origin = match is_namesake || state.people.has_name(&student.name) {
                true => StudentOrigin::Namesake,
                false => StudentOrigin::Download,
            };
            newcomers.push(KnownStudent { student, origin });
        }
        vec![id]
    };
    (submitters.iter().map(ids_of).collect(), newcomers)
}
