//! The matches of a plan, in order. They are made on demand, so that no list of them takes memory.
//!
//! Seeds come from the names in a group and never from its place in the list. That is why adding a
//! bot leaves everybody else's matches as they were. Stores depend on every bit of this file.

use std::iter;

use agon_core::{Seed, Stream};

use super::plan::{Format, Plan};

/// In one round of a draw, each bot is in this many groups.
pub const GROUPS_PER_DRAW: u64 = 10;

/// Identifies a match by all that can change it: rules, parameters, limits, tariff, bots and seed.
pub type Key = [u8; 16];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScheduledMatch {
    /// From 1.
    pub number: u64,
    pub seed: Seed,
    /// Per seat, a position in [`Plan::bots`].
    pub bots: Vec<usize>,
    pub key: Key,
}

/// Bots that play once in each rotation of their seats.
struct Group {
    seed: Seed,
    bots: Vec<usize>,
}

type Groups<'a> = Box<dyn Iterator<Item = Group> + Send + 'a>;

impl Plan {
    pub fn matches(&self) -> impl Iterator<Item = ScheduledMatch> + Send {
        let Plan { source, parameters, limits, tariff, bots, .. } = self;
        let rules =
            agon_runner::hash(&(source.language, &source.files, parameters, limits, tariff));
        let bots: Vec<_> =
            bots.iter().map(|bot| agon_runner::hash(&(&bot.name, bot.hash))).collect();
        let among_the_field = match self.format {
            Format::RoundRobin => self.round_robin(),
            Format::Draw => self.draw(),
            Format::Gauntlet => Box::new(iter::empty()),
        };
        let rotations = among_the_field.chain(self.gauntlet()).flat_map(|Group { seed, bots }| {
            (0..bots.len()).map(move |turn| (seed, [&bots[turn..], &bots[..turn]].concat()))
        });
        rotations.zip(1..).map(move |((seed, seats), number)| {
            let mut hasher = blake3::Hasher::new_keyed(&rules);
            hasher.update(&seed.0.to_le_bytes());
            for bot in &seats {
                hasher.update(&bots[*bot]);
            }
            let key = *hasher.finalize().as_bytes().first_chunk().expect("a hash has 32 bytes");
            ScheduledMatch { number, seed, bots: seats, key }
        })
    }

    /// The bots that are references, or those that are not. Alone in a game, nobody is one.
    fn those(&self, references: bool) -> Vec<usize> {
        let is_reference = |bot: &usize| self.bots[*bot].reference && self.seats > 1;
        (0..self.bots.len()).filter(|bot| is_reference(bot) == references).collect()
    }

    fn round_robin(&self) -> Groups<'_> {
        Box::new((0..self.rounds).flat_map(move |round| {
            let field = self.those(false);
            combinations(field.len(), self.seats).map(move |picks| {
                let bots: Vec<usize> = picks.into_iter().map(|pick| field[pick]).collect();
                // Bots that play alone can only be compared on the same seeds.
                let named = if self.seats == 1 { &[][..] } else { &bots };
                Group::shuffled(self.seed_of("round robin", named, round.into()), bots)
            })
        }))
    }

    /// Everybody meets a reference on the same seeds, since grades may hang on these matches.
    fn gauntlet(&self) -> impl Iterator<Item = Group> + Send {
        (0..self.rounds).flat_map(move |round| {
            self.those(true).into_iter().flat_map(move |reference| {
                let seed = self.seed_of("gauntlet", &[reference], round.into());
                self.those(false).into_iter().map(move |bot| {
                    let others = iter::repeat_n(reference, self.seats - 1);
                    Group { seed, bots: iter::once(bot).chain(others).collect() }
                })
            })
        })
    }

    /// The first cohort is divided into groups from a list that is shuffled whenever it runs out.
    /// Each latecomer gets as many groups, with opponents from a list of all who are there by then.
    fn draw(&self) -> Groups<'_> {
        let each = u64::from(self.rounds) * GROUPS_PER_DRAW;
        Box::new(self.cohorts.iter().enumerate().flat_map(move |(index, cohort)| {
            let names: Vec<&String> = self.cohorts[..=index].iter().flatten().collect();
            let first_late = names.len() - cohort.len();
            let mut shuffled =
                RepeatedShuffle::new(names.len(), self.seed.stream("draw", index as u64));
            let places = each * cohort.len() as u64;
            let groups = if index == 0 { places.div_ceil(self.seats as u64) } else { places };
            let position = |name: &&String| {
                let found = self.bots.binary_search_by(|bot| bot.name.cmp(name)).ok();
                found.filter(|bot| !self.bots[*bot].reference)
            };
            let positions: Vec<Option<usize>> = names.iter().map(position).collect();
            (0..groups).filter_map(move |group| {
                let mut members = Vec::with_capacity(self.seats);
                members.extend((index > 0).then(|| first_late + group as usize % cohort.len()));
                while members.len() < self.seats {
                    members.push(shuffled.next_outside(&members));
                }
                // A group is dropped when one of its bots has left.
                let bots =
                    members.iter().map(|number| positions[*number]).collect::<Option<Vec<_>>>()?;
                let seed = self.seed_of("draw", &bots, (index as u64) << 32 | group);
                Some(Group::shuffled(seed, bots))
            })
        }))
    }

    fn seed_of(&self, purpose: &str, bots: &[usize], index: u64) -> Seed {
        let names = bots.iter().map(|bot| self.bots[*bot].name.as_str());
        self.seed.derive(&iter::once(purpose).chain(names).collect::<Vec<_>>().join("\0"), index)
    }
}

impl Group {
    /// Rotation keeps who sits after whom, so that is left to chance.
    fn shuffled(seed: Seed, mut bots: Vec<usize>) -> Group {
        shuffle(&mut bots, &mut seed.stream("seating", 0));
        Group { seed, bots }
    }
}

/// Gives `0..size` again and again, each number once per shuffle.
struct RepeatedShuffle {
    size: usize,
    left: Vec<usize>,
    stream: Stream,
}

impl RepeatedShuffle {
    fn new(size: usize, stream: Stream) -> RepeatedShuffle {
        RepeatedShuffle { size, left: Vec::new(), stream }
    }

    /// The next number that is not in `members`, which is smaller than the whole range.
    fn next_outside(&mut self, members: &[usize]) -> usize {
        loop {
            if let Some(at) = self.left.iter().rposition(|number| !members.contains(number)) {
                return self.left.remove(at);
            }
            self.left = (0..self.size).collect();
            shuffle(&mut self.left, &mut self.stream);
        }
    }
}

fn shuffle(items: &mut [usize], stream: &mut Stream) {
    for last in (1..items.len()).rev() {
        items.swap(last, stream.below(last as u64 + 1) as usize);
    }
}

/// Every ascending choice of `chosen` numbers below `all`.
fn combinations(all: usize, chosen: usize) -> impl Iterator<Item = Vec<usize>> {
    iter::successors((chosen <= all).then(|| (0..chosen).collect()), move |picks: &Vec<usize>| {
        let moved = (0..chosen).rfind(|at| picks[*at] < all - chosen + at)?;
        Some(picks[..moved].iter().copied().chain(picks[moved] + 1..).take(chosen).collect())
    })
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use agon_core::{Language, Limits, Source};

    use super::super::plan::Competitor;
    use super::*;

    /// A plan for bots named by the letters of `names`; capitals are references.
    fn plan(names: &str, seats: usize, format: Format) -> Plan {
        let competitor = |name: char| Competitor {
            name: name.to_string(),
            hash: [0; 32],
            reference: name.is_uppercase(),
        };
        Plan {
            source: Source::new(Language::Asm, "game.asm", ""),
            parameters: Vec::new(),
            seats,
            limits: Limits::DEFAULT,
            stall: std::time::Duration::ZERO,
            tariff: 1,
            seed: Seed(7),
            format,
            rounds: 3,
            bots: names.chars().map(competitor).collect(),
            cohorts: vec![names.chars().map(String::from).collect()],
        }
    }

    fn keys(plan: &Plan) -> BTreeSet<Key> {
        plan.matches().map(|scheduled| scheduled.key).collect()
    }

    /// How often each bot sits in each seat.
    fn sittings(plan: &Plan) -> BTreeMap<(usize, usize), u64> {
        let mut counts = BTreeMap::new();
        for place in plan.matches().flat_map(|scheduled| scheduled.bots.into_iter().zip(0..)) {
            *counts.entry(place).or_default() += 1;
        }
        counts
    }

    #[test]
    fn a_round_robin_plays_every_group_in_every_rotation_on_one_seed() {
        let plan = plan("abcde", 3, Format::RoundRobin);
        let mut by_seed: BTreeMap<u128, Vec<Vec<usize>>> = BTreeMap::new();
        for scheduled in plan.matches() {
            by_seed.entry(scheduled.seed.0).or_default().push(scheduled.bots);
        }
        assert_eq!((by_seed.len(), keys(&plan).len()), (3 * 10, 3 * 10 * 3));
        for rotations in by_seed.values() {
            let [a, b, c] = rotations[0][..] else { panic!("three seats") };
            assert_eq!(*rotations, [[a, b, c], [b, c, a], [c, a, b]]);
        }
        assert_eq!(sittings(&plan).into_values().collect::<Vec<_>>(), [3 * 6; 5 * 3]);
    }

    #[test]
    fn a_draw_gives_every_bot_the_same_number_of_matches_in_every_seat() {
        let plan = plan("abcdefghijk", 4, Format::Draw);
        assert!(plan.matches().all(|f| BTreeSet::from_iter(&f.bots).len() == 4));
        // 330 places make 82 and a half groups, so two bots fill up the last one.
        let mut counts: Vec<u64> = sittings(&plan).into_values().collect();
        counts.sort();
        assert_eq!(counts, [[30; 9 * 4].as_slice(), &[31; 2 * 4]].concat());
    }

    #[test]
    fn a_gauntlet_gives_everybody_the_same_seeds() {
        let plan = plan("XYab", 3, Format::Gauntlet);
        let seeds = |bot| -> Vec<Seed> {
            plan.matches().filter(|f| f.bots.contains(&bot)).map(|f| f.seed).collect()
        };
        assert_eq!((seeds(2).len(), keys(&plan).len()), (3 * 2 * 3, 2 * 3 * 2 * 3));
        assert_eq!(seeds(2), seeds(3));
    }

    #[test]
    fn a_newcomer_leaves_all_other_matches_as_they_were() {
        for format in [Format::RoundRobin, Format::Draw] {
            let before = plan("abdefg", 3, format);
            let cohorts = vec![before.cohorts[0].clone(), vec!["c".to_owned()]];
            let after = Plan { cohorts, ..plan("abcdefg", 3, format) };
            let others = after.matches().filter(|scheduled| !scheduled.bots.contains(&2));
            assert_eq!(
                others.map(|scheduled| scheduled.key).collect::<BTreeSet<_>>(),
                keys(&before)
            );
            assert_eq!(sittings(&after)[&(2, 0)], if format == Format::Draw { 30 } else { 45 });
        }
    }

    #[test]
    fn whatever_can_change_a_match_changes_its_key() {
        let before = plan("ab", 2, Format::RoundRobin);
        let changes: [fn(&mut Plan); 6] = [
            |plan| plan.source.files[0].text.push(' '),
            |plan| plan.parameters.push(("width".to_owned(), "9".to_owned())),
            |plan| plan.limits.fuel += 1,
            |plan| plan.tariff += 1,
            |plan| plan.seed.0 += 1,
            |plan| plan.bots[1].hash[0] += 1,
        ];
        for change in changes {
            let mut after = before.clone();
            change(&mut after);
            assert!(keys(&before).is_disjoint(&keys(&after)));
            assert!(before.difference(&after).is_some());
        }
    }
}
