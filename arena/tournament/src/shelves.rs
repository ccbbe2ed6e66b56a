//! Orders the matches of a field that is too large for a worker to keep compiled.
//!
//! The schedule goes round the whole field again and again, so such a worker would compile a bot
//! for almost every match. Instead, the bots are put on shelves, of which a worker can hold one for
//! each seat, and the matches among the same shelves are played together.

use std::collections::BTreeSet;

use super::schedule::Fixture;

/// How many matches are put in order at a time.
const WINDOW: usize = 1 << 17;

/// Per bot, its shelf. `None` if a worker holds them all.
pub struct Shelves(Option<Vec<usize>>);

impl Shelves {
    /// For bots of these `sizes`, in matches of `seats`, on workers that have this much `room`.
    pub fn new(sizes: &[usize], seats: usize, room: usize) -> Shelves {
        let (mut shelf, mut filled) = (0, 0);
        let place = |size: &usize| {
            filled += size;
            if filled > room / seats {
                (shelf, filled) = (shelf + 1, *size);
            }
            shelf
        };
        Shelves((sizes.iter().sum::<usize>() > room).then(|| sizes.iter().map(place).collect()))
    }

    pub fn order<'a>(
        &'a self,
        mut fixtures: impl Iterator<Item = Fixture> + Send + 'a,
    ) -> Box<dyn Iterator<Item = Fixture> + Send + 'a> {
        let Some(shelves) = &self.0 else { return Box::new(fixtures) };
        let window = move || {
            let mut window: Vec<Fixture> = fixtures.by_ref().take(WINDOW).collect();
            window.sort_by_cached_key(|fixture| {
                BTreeSet::from_iter(fixture.bots.iter().map(|bot| shelves[*bot]))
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
        let schedule = pairs.zip(1..).map(|(bots, number)| Fixture {
            number,
            seed: Seed(0),
            bots,
            key: [0; 16],
        });
        let compilations = |fixtures: &[Fixture]| {
            let mut held = BTreeSet::new();
            let compiled = |fixture: &Fixture| {
                if held.len() > ROOM {
                    held.clear();
                }
                fixture.bots.iter().filter(|bot| held.insert(**bot)).count()
            };
            fixtures.iter().map(compiled).sum::<usize>()
        };
        let in_order =
            |room| Vec::from_iter(Shelves::new(&[1; 40], 2, room).order(schedule.clone()));
        let (plain, mut shelved) = (in_order(40), in_order(ROOM));
        assert_eq!(plain, Vec::from_iter(schedule.clone()));
        assert!(compilations(&plain) > 5000 && compilations(&shelved) < 200);
        shelved.sort_by_key(|fixture| fixture.number);
        assert_eq!(shelved, plain);
    }
}
