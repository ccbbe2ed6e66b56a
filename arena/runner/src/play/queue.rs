//! Work that threads take in batches. What one does not get through goes back for the others, so
//! that no core is left alone with a run of slow matches.

use std::collections::VecDeque;
use std::iter::Fuse;

use parking_lot::{Condvar, Mutex};

pub struct Queue<I: Iterator> {
    state: Mutex<State<I>>,
    settled: Condvar,
}

struct State<I: Iterator> {
    returned: VecDeque<I::Item>,
    fresh: Fuse<I>,
    open_batches: usize,
}

/// Whatever is left in `items` returns to the queue when this is dropped.
pub struct Batch<'a, I: Iterator> {
    queue: &'a Queue<I>,
    pub items: Vec<I::Item>,
}

impl<I: Iterator> Queue<I> {
    pub fn new(items: I) -> Queue<I> {
        let state = State { returned: VecDeque::new(), fresh: items.fuse(), open_batches: 0 };
        Queue { state: Mutex::new(state), settled: Condvar::new() }
    }

    /// From one to `most` items. `None` once there are none, and none can come back.
    pub fn take(&self, most: usize) -> Option<Batch<'_, I>> {
        let mut state = self.state.lock();
        loop {
            let State { returned, fresh, open_batches } = &mut *state;
            let again = returned.drain(..most.min(returned.len()));
            let items: Vec<_> = again.chain(fresh).take(most).collect();
            if !items.is_empty() {
                *open_batches += 1;
                return Some(Batch { queue: self, items });
            }
            if *open_batches == 0 {
                return None;
            }
            self.settled.wait(&mut state);
        }
    }
}

impl<I: Iterator> Drop for Batch<'_, I> {
    fn drop(&mut self) {
        let mut state = self.queue.state.lock();
        self.items.drain(..).rev().for_each(|item| state.returned.push_front(item));
        state.open_batches -= 1;
        self.queue.settled.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_with_nothing_to_do_gets_what_another_gives_back() {
        let queue = Queue::new(0..5);
        let mut all = queue.take(9).unwrap();
        std::thread::scope(|scope| {
            let other = scope.spawn(|| {
                let take = || Some(std::mem::take(&mut queue.take(3)?.items));
                Vec::from_iter(std::iter::from_fn(take))
            });
            all.items.remove(0);
            drop(all);
            assert_eq!(other.join().unwrap(), [vec![1, 2, 3], vec![4]]);
        });
    }
}
