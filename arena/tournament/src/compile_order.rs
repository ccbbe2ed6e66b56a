//! Orders the matches of a field that is too large for a worker to keep compiled.
//!
//! The schedule goes round the whole field again and again, so such a worker would compile a bot
//! for almost every match. Instead, the bots are divided into sets, of which a worker can hold one for
//! each seat, and the matches among the same sets are played together.

use std::collections::BTreeSet;

use super::schedule::ScheduledMatch;

/// How many matches are put in order at a time.
const WINDOW: usize = 1 << 17;

/// Per bot, its set. `None` if a worker holds them all.
pub struct CompileOrder(Option<Vec<usize>>);

impl CompileOrder {
    /// For bots of these `sizes`, in matches of `seats`, on workers that have this much `room`.
    pub fn new(sizes: &[usize], seats: usize, room: usize) -> CompileOrder {
        let (mut set, mut filled) = (0, 0);
        let place = |size: &usize| {
            filled += size;
            if filled > room / seats {
                (set, filled) = (set + 1, *size);
            }
            set
        };
        CompileOrder(
            (sizes.iter().sum::<usize>() > room).then(|| sizes.iter().map(place).collect()),
        )
    }

    pub fn sort<'a>(
        &'a self,
        mut matches: impl Iterator<Item = ScheduledMatch> + Send + 'a,
    ) -> Box<dyn Iterator<Item = ScheduledMatch> + Send + 'a> {
        let Some(sets) = &self.0 else { return Box::new(matches) };
        let window = move || {
            let mut window: Vec<ScheduledMatch> = matches.by_ref().take(WINDOW).collect();
            window.sort_by_cached_key(|scheduled| {
                BTreeSet::from_iter(scheduled.bots.iter().map(|bot| sets[*bot]))
            });
            (!window.is_empty()).then_some(window)
        };
        Box::new(std::iter::from_fn(window).flatten())
    }
}

#[cfg(test)]
mod tests {
    use agon_core::Seed;

    use super::*;

    #[test]
    fn a_field_too_large_for_a_worker_is_compiled_a_few_times_and_not_for_every_match() {
        const ROOM: usize = 20;
        let pairs = (0..10).flat_map(|_| (0..40).flat_map(|a| (0..a).map(move |b| vec![a, b])));
        let schedule = pairs.zip(1..).map(|(bots, number)| ScheduledMatch {
            number,
            seed: Seed(0),
            bots,
            key: [0; 16],
        });
        let compilations = |matches: &[ScheduledMatch]| {
            let mut held = BTreeSet::new();
            let compiled = |scheduled: &ScheduledMatch| {
                if held.len() > ROOM {
                    held.clear();
                }
                scheduled.bots.iter().filter(|bot| held.insert(**bot)).count()
            };
            matches.iter().map(compiled).sum::<usize>()
        };
        let in_order =
            |room| Vec::from_iter(CompileOrder::new(&[1; 40], 2, room).sort(schedule.clone()));
        let (plain, mut sorted) = (in_order(40), in_order(ROOM));
        assert_eq!(plain, Vec::from_iter(schedule.clone()));
        assert!(compilations(&plain) > 5000 && compilations(&sorted) < 200);
        sorted.sort_by_key(|scheduled| scheduled.number);
        assert_eq!(sorted, plain);
    }
}
