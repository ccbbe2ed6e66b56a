//! Spreads independent pieces of work over the cores.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};

thread_local! {
    static SHARE: Cell<usize> = const { Cell::new(usize::MAX) };
}

/// How many cores this thread's work may use.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from).min(SHARE.get())
}

/// From now on, this thread's work is spread over at most this many cores.
pub fn limit_cores(most: usize) {
    SHARE.set(most.max(1));
}

/// `work` of each item, in the items' order. Work that spreads itself again gets the spare cores.
pub fn map<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    let next = AtomicUsize::new(0);
    let take = || {
        let at = next.fetch_add(1, Ordering::Relaxed);
        Some((at, work(items.get(at)?)))
    };
    let cores = cores();
    let threads = cores.min(items.len());
    let run = || {
        limit_cores(cores / threads);
        std::iter::from_fn(&take).collect::<Vec<_>>()
    };
    let mut done: Vec<(usize, U)> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..threads).map(|_| scope.spawn(run)).collect();
        let join = |thread: std::thread::ScopedJoinHandle<'_, _>| {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        threads.into_iter().flat_map(join).collect()
    });
    done.sort_unstable_by_key(|(at, _)| *at);
    done.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_keeps_its_order_and_stays_within_its_cores() {
        let items = Vec::from_iter(0..2 * cores());
        let with_share = Vec::from_iter(items.iter().map(|item| (*item, 1)));
        assert_eq!(map(&items, |item| (*item, cores())), with_share);
        assert_eq!(map(&[()], |()| cores()), [cores()]);
        limit_cores(1);
        let threads = map(&items, |_| std::thread::current().id());
        assert!(threads.iter().all(|thread| *thread == threads[0]));
    }
}
