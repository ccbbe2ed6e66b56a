//! The course's grading run, on a thread of its own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use agon_course::term::{Release, RunOptions};
use parking_lot::Mutex;
use serde::Serialize;

use crate::app::App;
use crate::error::{ApiError, HostError};
use crate::events::{Event, EventKind};
use crate::queue::{STACK_BYTES, lower_priority};

#[derive(Clone, Default, Serialize)]
#[serde(tag = "state", rename_all = "lowercase")]
pub enum GradingState {
    #[default]
    Idle,
    Running {
        seconds: u64,
    },
    Failed {
        error: String,
    },
}

/// The assignment of the last run, when it began, and how it ended.
type LastRun = (String, Instant, Option<Result<(), String>>);

#[derive(Default)]
pub struct Grading(Mutex<Option<LastRun>>);

impl Grading {
    pub fn state(&self, assignment: &str) -> GradingState {
        match self.0.lock().as_ref().filter(|run| run.0 == assignment) {
            Some((_, began, None)) => GradingState::Running { seconds: began.elapsed().as_secs() },
            Some((_, _, Some(Err(error)))) => GradingState::Failed { error: error.clone() },
            _ => GradingState::Idle,
        }
    }
}

/// Grades the assignment as `agon course` does, and releases the grades if asked.
pub fn start(app: &Arc<App>, assignment: &str, release: Option<Release>) -> Result<(), ApiError> {
    let mut last = app.grading.0.lock();
    if matches!(*last, Some((_, _, None))) {
        return Err(ApiError::Conflict("A grading run is under way. Please wait for its end."));
    }
    let (shared, name) = (Arc::clone(app), assignment.to_owned());
    let options = RunOptions { assignment: Some(name.clone()), release, ..RunOptions::default() };
    let thread = std::thread::Builder::new().name("grading".to_owned());
    let spawned = thread.spawn(move || {
        lower_priority(12);
        let ended = catch_unwind(AssertUnwindSafe(|| run(&shared, &options)));
        let ended = ended.unwrap_or(Err(HostError::Abandoned)).map_err(|error| {
            error.report();
            error.to_string()
        });
        if let Some(last) = &mut *shared.grading.0.lock() {
            last.2 = Some(ended);
        }
        shared.ladders.update_players();
        shared.events.send(Event::of_assignment(EventKind::Grades, &name));
    });
    spawned.map_err(HostError::from)?;
    *last = Some((assignment.to_owned(), Instant::now(), None));
    app.events.send(Event::of_assignment(EventKind::Grades, assignment));
    Ok(())
}

fn run(app: &App, options: &RunOptions) -> Result<(), HostError> {
    // On the usual pool, its reports would keep the pages of students' runs waiting.
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(agon_runner::cores()).stack_size(STACK_BYTES);
    let pool = pool.build().map_err(std::io::Error::other)?;
    pool.install(|| app.course.run(options, &mut |_| ()))?;
    Ok(())
}
