//! Spreads independent pieces of work over the cores.

use std::sync::atomic::{AtomicUsize, Ordering};

/// `work` of each item, in the items' order.
pub fn map<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    let next = AtomicUsize::new(0);
    let take = || {
        let at = next.fetch_add(1, Ordering::Relaxed);
        Some((at, work(items.get(at)?)))
    };
    let cores = crate::cores().min(items.len());
    let mut done: Vec<(usize, U)> = std::thread::scope(|scope| {
        let spawn = |_| scope.spawn(|| std::iter::from_fn(&take).collect::<Vec<_>>());
        let threads: Vec<_> = (0..cores).map(spawn).collect();
        let join = |thread: std::thread::ScopedJoinHandle<'_, _>| {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        threads.into_iter().flat_map(join).collect()
    });
    done.sort_unstable_by_key(|(at, _)| *at);
    done.into_iter().map(|(_, result)| result).collect()
}
