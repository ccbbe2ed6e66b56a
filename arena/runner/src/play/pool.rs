//! Many matches on many cores.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use agon_core::Game;
use crossbeam_channel::RecvTimeoutError;

use super::queue::Queue;
use super::{MatchJob, Played, RunError, Runner, Setup};

/// The most matches that are sent to a worker at once.
const MAX_BATCH: usize = 256;

/// Plays `jobs` on `threads` cores, until they are done or `sink` has had enough.
///
/// Each thread drives one worker, checks its records and hands each, with its job's tag, to
/// `digest`. The calling thread gives what comes of that to `sink`, in no particular order.
pub fn play_many<T: Send, U: Send>(
    game: &Arc<dyn Game>,
    setup: Setup,
    threads: usize,
    jobs: impl Iterator<Item = (T, MatchJob)> + Send,
    digest: impl Fn(T, Played) -> U + Sync,
    mut sink: impl FnMut(U) -> ControlFlow<()>,
) -> Result<(), RunError> {
    let sink = |done: Option<U>| done.map_or(ControlFlow::Continue(()), &mut sink);
    play_many_watched(game, setup, threads, jobs, digest, sink)
}

/// Like [`play_many`], but `sink` also gets `None` for each second in which no match ends.
pub fn play_many_watched<T: Send, U: Send>(
    game: &Arc<dyn Game>,
    setup: Setup,
    threads: usize,
    jobs: impl Iterator<Item = (T, MatchJob)> + Send,
    digest: impl Fn(T, Played) -> U + Sync,
    mut sink: impl FnMut(Option<U>) -> ControlFlow<()>,
) -> Result<(), RunError> {
    let jobs = Queue::new(jobs);
    thread::scope(|scope| {
        let (sender, batches) = crossbeam_channel::bounded(16);
        for _ in 0..threads.max(1) {
            let (sender, jobs, digest) = (sender.clone(), &jobs, &digest);
            thread::Builder::new().stack_size(16 << 20).spawn_scoped(scope, move || {
                let mut runner = Runner::new(Arc::clone(game), setup);
                let mut size = 1;
                while let Some(mut batch) = jobs.take(size) {
                    let done = runner.play_some(&mut batch.items).map(|played| {
                        // Taking little more than a worker gets through keeps the cores even.
                        size = (played.len() + played.len().div_ceil(2)).min(MAX_BATCH);
                        let tagged = batch.items.drain(..played.len()).zip(played);
                        tagged.map(|((tag, _), played)| digest(tag, played)).collect::<Vec<U>>()
                    });
                    drop(batch);
                    let failed = done.is_err();
                    if sender.send(done).is_err() || failed {
                        return;
                    }
                }
            })?;
        }
        drop(sender);
        // Leaving this loop drops the receiver, which ends each thread at its next batch.
        loop {
            let flow = match batches.recv_timeout(Duration::from_secs(1)) {
                Ok(batch) => batch?.into_iter().map(Some).try_for_each(&mut sink),
                Err(RecvTimeoutError::Timeout) => sink(None),
                Err(RecvTimeoutError::Disconnected) => ControlFlow::Break(()),
            };
            if flow.is_break() {
                return Ok(());
            }
        }
    })
}
