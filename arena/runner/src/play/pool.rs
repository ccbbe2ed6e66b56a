//! Many matches on many cores.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::thread;

use agon_core::Game;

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
    let jobs = Queue::new(jobs);
    let (sender, batches) = crossbeam_channel::bounded(16);
    thread::scope(|scope| {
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
        for batch in batches {
            if batch?.into_iter().try_for_each(&mut sink).is_break() {
                break;
            }
        }
        Ok(())
    })
}
