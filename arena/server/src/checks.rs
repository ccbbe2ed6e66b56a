//! What a student learns about a version soon after submitting it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use agon_core::{FaultKind, Seed};
use agon_course::grades::{BotGrade, Part};
use agon_course::term::Assignment;
use agon_runner::bots::{self, Hash, NamedBot};
use agon_runner::positions::PositionResult;
use agon_runner::trial::Trial;
use agon_tournament::Store;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::app::App;
use crate::error::HostError;
use crate::events::{Event, EventKind};
use crate::queue::{FairQueue, QueueOptions};
use crate::runners::{Runners, rules_hash};
use crate::store::StoredFault;

/// The largest store that is kept in memory for later checks to start from.
const MOST_BASELINE_BYTES: usize = 4 << 20;

#[derive(Default, Serialize, Deserialize)]
pub struct CheckReport {
    /// The public test positions.
    #[serde(default)]
    pub positions: Vec<PositionReport>,
    /// On practice seeds.
    pub grade: Option<Points>,
    pub faults: Vec<StoredFault>,
}

#[derive(Serialize, Deserialize)]
pub struct PositionReport {
    title: String,
    passed: bool,
    reason: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Points {
    pub score: f64,
    pub max_score: f64,
    pub parts: Vec<Part>,
}

pub enum CheckState {
    Waiting,
    /// The host failed, which is not stored.
    Failed(&'static str),
    Done(CheckReport),
}

/// The checks of one entrant in one assignment that have no stored report, by version.
#[derive(Default)]
struct OpenChecks {
    /// A later version takes the place of an earlier one here.
    next: Option<i64>,
    running: Option<i64>,
    failed: Option<(i64, &'static str)>,
}

/// An assignment's terms, and the bytes of a store that has the matches among its reference bots.
type Baseline = (Hash, Arc<[u8]>);

pub struct Checks {
    queue: Arc<FairQueue>,
    /// By assignment and entrant's key.
    open: Mutex<HashMap<(String, String), OpenChecks>>,
    /// By assignment.
    baselines: Mutex<HashMap<String, Baseline>>,
}

impl Checks {
    pub fn start() -> Checks {
        let cores = agon_runner::cores();
        let queue = FairQueue::start(QueueOptions {
            name: "checks",
            width: cores,
            most_threads: 4 * cores,
            slow_after: Duration::from_secs(10),
            niceness: 17,
            warm_up: Box::new(|_| ()),
        });
        Checks { queue, open: Mutex::default(), baselines: Mutex::default() }
    }
}

/// Identifies all of an assignment that a report depends on.
pub fn terms_hash(assignment: &Assignment) -> Hash {
    let rubric = serde_json::to_string(&assignment.settings.rubric).ok();
    let references = Vec::from_iter(assignment.ladder.iter().map(NamedBot::hash));
    let positions = assignment.positions.without_hidden();
    agon_runner::hash(&(rules_hash(assignment), rubric, references, positions))
}

/// `None` for a version that was passed over for a later one.
pub fn state(
    app: &App,
    assignment: &str,
    terms: &Hash,
    entrant: &str,
    version: i64,
) -> Result<Option<CheckState>, HostError> {
    // The report is stored before its check stops being open, so that is looked at first.
    let open =
        app.checks.open.lock().get(&(assignment.to_owned(), entrant.to_owned())).and_then(|open| {
            match open.failed {
                _ if [open.next, open.running].contains(&Some(version)) => {
                    Some(CheckState::Waiting)
                }
                Some((failed, why)) if failed == version => Some(CheckState::Failed(why)),
                _ => None,
            }
        });
    Ok(app.store.check(version, terms)?.map(CheckState::Done).or(open))
}

pub fn request(app: &Arc<App>, assignment: &str, entrant: &str, version: i64) {
    let key = (assignment.to_owned(), entrant.to_owned());
    let mut all = app.checks.open.lock();
    let open = all.entry(key.clone()).or_default();
    if open.running == Some(version) || open.next.replace(version).is_some() {
        return;
    }
    let (shared, owner) = (Arc::clone(app), format!("{assignment}/{entrant}"));
    let job = move |_: &mut Runners| {
        let version = shared.checks.open.lock().get_mut(&key).and_then(|open| {
            open.running = open.next.take();
            open.running
        });
        let Some(version) = version else { return };
        let failure = check(&shared, &key.0, version).err().map(|error| (version, error.report()));
        if let Some(open) = shared.checks.open.lock().get_mut(&key) {
            (open.running, open.failed) = (None, failure);
        }
        shared.events.send(Event::of_entrant(EventKind::Check, &key.0, &key.1));
    };
    // An entrant has at most one job that waits, so there is no limit to reach.
    let _ = app.checks.queue.push(owner, usize::MAX, Box::new(job));
}

/// Asks for the checks that a restart, or a change of the rubric, has left undone.
pub fn resume(app: &Arc<App>) -> Result<(), HostError> {
    let course = app.course.state();
    for assignment in course.assignments().iter().filter(|it| !course.is_released(&it.name)) {
        let (name, terms) = (&assignment.name, terms_hash(assignment));
        for work in app.course.all_work(name)? {
            if let Some(latest) = work.versions.last().filter(|it| it.download.is_none())
                && state(app, name, &terms, &work.entrant.key, latest.id)?.is_none()
            {
                request(app, name, &work.entrant.key, latest.id);
            }
        }
    }
    Ok(())
}

fn check(app: &App, assignment: &str, version: i64) -> Result<(), HostError> {
    let course = app.course.state();
    let assignment = course.assignment(assignment)?;
    let terms = terms_hash(assignment);
    let bot = app.course.version(version)?.map(|version| app.course.bot(&version)).transpose()?;
    let Some(bot) = bot.flatten() else { return Ok(()) };

    let mut positions = Vec::new();
    for result in assignment.positions.test(&bot) {
        let PositionResult { title, failure, .. } = result?;
        let reason = failure.map(|(it, _)| format!("In step {}, {}.", it.step, it.cause));
        positions.push(PositionReport { title, passed: reason.is_none(), reason });
    }
    let grade = practice_grade(app, assignment, &terms, &bot)?;
    let is_faultless = grade.as_ref().is_some_and(|grade| grade.usable && grade.faults.is_empty());
    // A grade says where a bot faulted, and a trial says why.
    let mut faults = if is_faultless { Vec::new() } else { trial_faults(assignment, &bot)? };
    for site in grade.iter().flat_map(|grade| &grade.faults) {
        let message = "This fault came up in a match against a reference bot.";
        let mut fault = StoredFault::at(site.kind, site.place.as_ref(), message);
        if let ([(only_file, _)], Some(file)) = (&bot.submission().files[..], &mut fault.file) {
            file.clone_from(only_file);
        }
        if !faults
            .iter()
            .any(|it| (it.kind, &it.file, it.line) == (fault.kind, &fault.file, fault.line))
        {
            faults.push(fault);
        }
    }
    let grade =
        grade.map(|BotGrade { score, max_score, parts, .. }| Points { score, max_score, parts });
    app.store.save_check(version, &terms, &CheckReport { positions, grade, faults })
}

/// Its matches go into a store that is then removed, so the disk does not fill with each version.
fn practice_grade(
    app: &App,
    assignment: &Assignment,
    terms: &Hash,
    bot: &NamedBot,
) -> Result<Option<BotGrade>, HostError> {
    let Some(grader) = app.course.practice_grader(&assignment.name)? else { return Ok(None) };
    let folder = tempfile::tempdir_in(&app.scratch).map_err(HostError::at(&app.scratch))?;
    let path = folder.path().join("practice");
    let baseline =
        app.checks.baselines.lock().get(&assignment.name).filter(|it| it.0 == *terms).cloned();
    if let Some((_, bytes)) = &baseline {
        std::fs::write(&path, bytes).map_err(HostError::at(&path))?;
    }
    let grade = grader.grade(bot, &Store::without_plan(&path)?, 1, |_| ())?;
    if baseline.is_none()
        && let Some(bytes) = agon_runner::disk::read_at_most(&path, MOST_BASELINE_BYTES)
            .map_err(HostError::at(&path))?
    {
        app.checks.baselines.lock().insert(assignment.name.clone(), (*terms, bytes.into()));
    }
    Ok(Some(grade))
}

fn trial_faults(assignment: &Assignment, bot: &NamedBot) -> Result<Vec<StoredFault>, HostError> {
    let seats = assignment.game.info().seats.len();
    let opponents = Vec::from_iter(bots::fill_ins(&assignment.rules).take(seats - 1));
    let Assignment { game, setup, .. } = assignment;
    let trial = Trial::run(game, *setup, bot, &opponents, seats as u32, Seed(1), || ())?;
    let idle = format!("The bot {}.", agon_runner::result::NEVER_MOVES);
    let idle = trial.never_moves.then(|| StoredFault::at(FaultKind::Error, None, &idle));
    Ok(trial.faults.iter().map(|(fault, _)| StoredFault::of(fault)).chain(idle).collect())
}
