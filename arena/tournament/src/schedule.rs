//! The matches of a plan, in order. They are made on demand, so that no list of them takes memory.
//!
//! Seeds come from the bots in a group and never from its place in the list. That is why adding a
//! bot leaves everybody else's matches as they were. Stores depend on every bit of this file.

use std::iter;

use agon_core::{Seed, Stream};

use crate::key::{Key, match_key, rules_hash};
use crate::plan::{Format, GROUPS_PER_DRAW, Plan, Seeding};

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
        let rules = rules_hash(source, parameters, *limits, *tariff);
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
            let seed = seed.with_opening(self.opening);
            let key = match_key(&rules, seed, seats.iter().map(|bot| &bots[*bot]));
            ScheduledMatch { number, seed, bots: seats, key }
        })
    }

    /// The bots that are references, or those that are not. Alone in a game, nobody is one.
    fn those(&self, references: bool) -> Vec<usize> {
        let is_reference = |bot: &usize| self.bots[*bot].reference && self.seats > 1;
        (0..self.bots.len()).filter(|bot| is_reference(bot) == references).collect()
    }

    fn round_robin(&self) -> Groups<'_> {
        let common = self.common_seed();
        Box::new((0..self.rounds).flat_map(move |round| {
            let field = self.those(false);
            combinations(field.len(), self.seats).map(move |picks| {
                let bots: Vec<usize> = picks.into_iter().map(|pick| field[pick]).collect();
                // Bots that play alone can only be compared on the same seeds.
                let (seed, named) =
                    if self.seats == 1 { (common, &[][..]) } else { (self.seed, &bots[..]) };
                Group::shuffled(self.seed_of(seed, "round robin", named, round.into()), bots)
            })
        }))
    }

    /// Everybody meets a reference on the same seeds, so that their results can be compared.
    fn gauntlet(&self) -> impl Iterator<Item = Group> + Send {
        let common = self.common_seed();
        (0..self.rounds).flat_map(move |round| {
            self.those(true).into_iter().flat_map(move |reference| {
                let seed = self.seed_of(common, "gauntlet", &[reference], round.into());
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
                let seed = self.seed_of(self.seed, "draw", &bots, (index as u64) << 32 | group);
                Some(Group::shuffled(seed, bots))
            })
        }))
    }

    /// What the seeds come from that all bots have in common.
    fn common_seed(&self) -> Seed {
        if self.seeding != Seeding::AllFiles {
            return self.seed;
        }
        let files = agon_runner::hash(&Vec::from_iter(self.bots.iter().map(|bot| bot.hash)));
        self.seed.derive(&blake3::Hash::from(files).to_hex(), 0)
    }

    fn seed_of(&self, parent: Seed, purpose: &str, bots: &[usize], index: u64) -> Seed {
        let mut text = purpose.to_owned();
        for bot in bots.iter().map(|bot| &self.bots[*bot]) {
            text.extend(["\0", &bot.name]);
            if self.seeding != Seeding::Names {
                text.extend(["\0", &blake3::Hash::from(bot.hash).to_hex()[..16]]);
            }
        }
        parent.derive(&text, index)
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
            grading_seed: None,
            name: name.to_string(),
            hash: [0; 32],
            reference: name.is_uppercase(),
            files: None,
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
            opening: 0,
            seeding: Seeding::OwnFiles,
            ladder: None,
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
    fn a_changed_bot_gets_no_deal_again_that_earns_points() {
        for (names, seats, format, seeding) in [
            ("abc", 2, Format::RoundRobin, Seeding::OwnFiles),
            ("abc", 2, Format::Draw, Seeding::OwnFiles),
            ("abX", 2, Format::Gauntlet, Seeding::AllFiles),
            ("abc", 1, Format::RoundRobin, Seeding::AllFiles),
        ] {
            let seeds = |plan: &Plan| -> BTreeSet<Seed> {
                plan.matches().filter(|it| it.bots.contains(&0)).map(|it| it.seed).collect()
            };
            let before = Plan { seeding, ..plan(names, seats, format) };
            let mut after = before.clone();
            after.bots[0].hash[0] += 1;
            assert!(seeds(&before).is_disjoint(&seeds(&after)), "{format}");
        }
    }

    #[test]
    fn whatever_can_change_a_match_changes_its_key() {
        let before = plan("ab", 2, Format::RoundRobin);
        let changes: [fn(&mut Plan); 7] = [
            |plan| plan.opening = 2,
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
