//! A queue of jobs that is fair among their owners.
//!
//! An owner has one job running at a time, and then goes behind all who waited meanwhile. About as
//! many jobs run as there are cores. A job that turns out to be slow stops counting, so the next
//! one starts beside it, and the operating system shares the cores between them.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::runners::Runners;

/// Checking a record runs the rules, which may recurse deeply.
pub const STACK_BYTES: usize = 16 << 20;
/// A thread beyond the usual number ends, with its workers, after this long without a job.
const SPARE_THREAD_LIFE: Duration = Duration::from_secs(60);

type Job = Box<dyn FnOnce(&mut Runners) + Send>;

pub struct QueueOptions {
    pub name: &'static str,
    /// How many jobs run at once, not counting the slow ones.
    pub width: usize,
    /// How many jobs run at once, whatever they do.
    pub most_threads: usize,
    pub slow_after: Duration,
    /// See [`lower_priority`].
    pub niceness: i32,
    /// Each new thread does this first.
    pub warm_up: Box<dyn Fn(&mut Runners) + Send + Sync>,
}

pub struct FairQueue {
    options: QueueOptions,
    state: Mutex<QueueState>,
    changed: Condvar,
}

#[derive(Default)]
struct QueueState {
    waiting: VecDeque<(String, Job)>,
    /// The owner of each running job, and when it began.
    running: Vec<(String, Instant)>,
    threads: usize,
}

impl FairQueue {
    pub fn start(options: QueueOptions) -> Arc<FairQueue> {
        let queue =
            Arc::new(FairQueue { options, state: Mutex::default(), changed: Condvar::new() });
        for _ in 0..queue.options.width {
            queue.add_thread(&mut queue.state.lock());
        }
        queue
    }

    /// Adds a job, unless its owner has `most` that are not finished.
    #[must_use]
    pub fn push(self: &Arc<Self>, owner: String, most: usize, job: Job) -> bool {
        let mut state = self.state.lock();
        let owners =
            state.waiting.iter().map(|it| &it.0).chain(state.running.iter().map(|it| &it.0));
        if owners.filter(|other| **other == owner).count() >= most {
            return false;
        }
        state.waiting.push_back((owner, job));
        if state.threads == state.running.len() {
            self.add_thread(&mut state);
        }
        self.changed.notify_one();
        true
    }

    /// Whether too few jobs wait to keep the threads busy.
    pub fn has_room(&self) -> bool {
        self.state.lock().waiting.len() < self.options.width
    }

    fn quick_jobs(&self, state: &QueueState) -> usize {
        state.running.iter().filter(|(_, began)| began.elapsed() < self.options.slow_after).count()
    }

    fn add_thread(self: &Arc<Self>, state: &mut QueueState) {
        if state.threads == self.options.most_threads {
            return;
        }
        let queue = Arc::clone(self);
        let thread = std::thread::Builder::new().name(self.options.name.to_owned());
        match thread.stack_size(STACK_BYTES).spawn(move || queue.work()) {
            Ok(_) => state.threads += 1,
            Err(error) => {
                tracing::error!("cannot start a thread for {}: {error}", self.options.name)
            }
        }
    }

    fn work(self: Arc<Self>) {
        lower_priority(self.options.niceness);
        let mut runners = Runners::default();
        (self.options.warm_up)(&mut runners);
        let mut state = self.state.lock();
        while let Some((owner, job)) = self.next_job(&mut state) {
            state.running.push((owner.clone(), Instant::now()));
            if !state.waiting.is_empty() {
                // Some thread must be free to notice that this job is slow.
                if state.threads == state.running.len() {
                    self.add_thread(&mut state);
                }
                self.changed.notify_one();
            }
            MutexGuard::unlocked(&mut state, || {
                if catch_unwind(AssertUnwindSafe(|| job(&mut runners))).is_err() {
                    runners = Runners::default();
                }
            });
            state.running.retain(|(other, _)| *other != owner);
            state.waiting.make_contiguous().sort_by_key(|(other, _)| *other == owner);
        }
        state.threads -= 1;
        drop(state);
    }

    /// `None` if this thread is no longer needed.
    fn next_job(&self, state: &mut MutexGuard<'_, QueueState>) -> Option<(String, Job)> {
        loop {
            let is_free =
                |(owner, _): &(String, Job)| state.running.iter().all(|it| it.0 != *owner);
            if self.quick_jobs(state) < self.options.width
                && let Some(at) = state.waiting.iter().position(is_free)
            {
                return state.waiting.remove(at);
            }
            if !state.waiting.is_empty() {
                self.changed.wait_for(state, self.options.slow_after / 4);
            } else if self.changed.wait_for(state, SPARE_THREAD_LIFE).timed_out()
                && state.waiting.is_empty()
                && state.threads > self.options.width + state.running.len()
            {
                return None;
            }
        }
    }
}

/// Makes the calling thread, and the threads and workers that it starts, give way to those of
/// lower `niceness`, from 0 to 19. That is how a student's run comes before the ladder.
#[allow(unsafe_code)]
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub fn lower_priority(niceness: i32) {
    // SAFETY: it takes no pointer. On Linux it concerns the calling thread alone.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::setpriority(libc::PRIO_PROCESS, 0, niceness);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::{Sender, channel};

    use super::*;

    fn queue(most_threads: usize) -> Arc<FairQueue> {
        let (slow_after, warm_up) = (Duration::from_millis(4), Box::new(|_: &mut Runners| ()));
        FairQueue::start(QueueOptions {
            name: "test",
            width: 1,
            most_threads,
            slow_after,
            niceness: 0,
            warm_up,
        })
    }

    /// Starts a job that runs until the result is dropped.
    fn hold(queue: &Arc<FairQueue>, owner: &str) -> Sender<()> {
        let ((release, released), (start, started)) = (channel(), channel());
        let job = move |_: &mut Runners| {
            start.send(()).unwrap();
            released.recv().unwrap_err();
        };
        assert!(queue.push(owner.to_owned(), 9, Box::new(job)));
        started.recv().unwrap();
        release
    }

    fn push(queue: &Arc<FairQueue>, owner: &'static str, done: &Sender<&'static str>) -> bool {
        let done = done.clone();
        queue.push(owner.to_owned(), 3, Box::new(move |_| done.send(owner).unwrap()))
    }

    #[test]
    fn a_flood_is_refused_and_goes_behind_those_who_came_later() {
        let (queue, (done, order)) = (queue(1), channel());
        let held = hold(&queue, "ada");
        let accepted = ["ada", "ada", "ada", "bo", "cy"].map(|owner| push(&queue, owner, &done));
        assert_eq!(accepted, [true, true, false, true, true]);
        drop((held, done));
        assert_eq!(Vec::from_iter(order), ["bo", "cy", "ada", "ada"]);
    }

    #[test]
    fn slow_jobs_hold_up_only_their_owners() {
        let (queue, (done, order)) = (queue(4), channel());
        let held = [hold(&queue, "ada"), hold(&queue, "bo")];
        assert!(push(&queue, "ada", &done) && push(&queue, "cy", &done));
        assert_eq!(order.recv(), Ok("cy"));
        drop(held);
        assert_eq!(order.recv(), Ok("ada"));
    }
}
