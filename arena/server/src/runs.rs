//! Matches that students ask for, to try their code.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use agon_core::Seed;
use agon_course::term::{Assignment, Course, CourseState};
use agon_runner::bots::NamedBot;
use agon_runner::play::MatchJob;
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::watch;

use crate::app::App;
use crate::error::{ApiError, HostError};
use crate::limits::{KEPT_RUNS, WAITING_RUNS};
use crate::queue::{FairQueue, QueueOptions};
use crate::runners::Runners;
use crate::store::{MatchKind, NewMatch, SeatHolder};

/// The id of the match, or what to tell of its failure. `None` while it waits.
pub type RunResult = Option<Result<i64, &'static str>>;

/// An assignment as it was when a job for it was asked for.
#[derive(Clone)]
pub struct PinnedAssignment {
    state: Arc<CourseState>,
    name: String,
}

impl PinnedAssignment {
    pub fn new(state: &Arc<CourseState>, assignment: &Assignment) -> PinnedAssignment {
        PinnedAssignment { state: Arc::clone(state), name: assignment.name.clone() }
    }
}

impl std::ops::Deref for PinnedAssignment {
    type Target = Assignment;

    fn deref(&self) -> &Assignment {
        self.state.assignment(&self.name).expect("it was taken from this state")
    }
}

pub struct RunRequest {
    pub account: i64,
    pub assignment: PinnedAssignment,
    pub seed: Seed,
    /// One for each seat.
    pub seats: Vec<(SeatHolder, NamedBot)>,
}

type RecentRuns = VecDeque<(i64, watch::Receiver<RunResult>)>;

pub struct Runs {
    queue: Arc<FairQueue>,
    by_account: Mutex<HashMap<i64, RecentRuns>>,
    next_id: AtomicI64,
}

impl Runs {
    pub fn start(course: &Arc<Course>) -> Runs {
        let (course, cores) = (Arc::clone(course), agon_runner::cores());
        let warm_up = move |runners: &mut Runners| {
            let (state, now) = (course.state(), Timestamp::now());
            let is_current =
                |it: &&Assignment| it.has_opened(now) && it.deadline.is_none_or(|end| now < end);
            let all = state.assignments();
            if let Some(assignment) = all.iter().find(is_current).or(all.last()) {
                runners.of(assignment);
            }
        };
        let queue = FairQueue::start(QueueOptions {
            name: "runs",
            width: cores,
            most_threads: (4 * cores).max(32),
            slow_after: Duration::from_millis(200),
            niceness: 2,
            warm_up: Box::new(warm_up),
        });
        // A page that outlives the server must not take a new run for the one that it waits for.
        let next_id = AtomicI64::new(Timestamp::now().as_millisecond() * 100);
        Runs { queue, by_account: Mutex::default(), next_id }
    }

    pub fn find(&self, account: i64, id: i64) -> Option<watch::Receiver<RunResult>> {
        let by_account = self.by_account.lock();
        by_account.get(&account)?.iter().find(|run| run.0 == id).map(|run| run.1.clone())
    }
}

/// Queues the run, and returns its id.
pub fn request(app: &Arc<App>, request: RunRequest) -> Result<i64, ApiError> {
    let (account, (sender, receiver), shared) =
        (request.account, watch::channel(None), Arc::clone(app));
    let job = move |runners: &mut Runners| {
        sender.send_replace(Some(play(&shared, request, runners).map_err(|error| error.report())));
    };
    if !app.runs.queue.push(account.to_string(), WAITING_RUNS, Box::new(job)) {
        return Err(ApiError::OverLimit { most: WAITING_RUNS, what: "runs that are not finished" });
    }
    let id = app.runs.next_id.fetch_add(1, Ordering::Relaxed);
    let mut by_account = app.runs.by_account.lock();
    let recent = by_account.entry(account).or_default();
    recent.push_front((id, receiver));
    recent.truncate(KEPT_RUNS);
    Ok(id)
}

fn play(app: &App, request: RunRequest, runners: &mut Runners) -> Result<i64, HostError> {
    let RunRequest { account, assignment, seed, seats } = request;
    let (holders, bots) = seats.into_iter().unzip();
    let record = runners.of(&assignment).play(MatchJob::new(seed, bots))?;
    let mut new = [NewMatch::new(&assignment, MatchKind::Run, Some(account), holders, &record)];
    app.store.add_matches(&mut new)?;
    Ok(new[0].summary.id)
}
