//! Finds the bots that choose alike where others do not.

use std::collections::BTreeSet;
use std::num::NonZeroU16;

use rustc_hash::FxHashMap;

use super::answers::Answers;

/// The part of two bots' choices that must agree, where a rare choice counts more than a usual one.
const MIN_AGREEMENT: f64 = 0.95;
/// A choice is rare if at most this part of the other bots make it.
const RARE: f64 = 0.25;
const MIN_RARE_CHOICES: usize = 6;
const MIN_POSITIONS: usize = 30;
/// Bots are sorted by their answers in this many orders, and compared with so many neighbours.
const ORDERS: usize = 24;
const NEIGHBOURS: usize = 6;

#[derive(Clone, Copy, Default)]
pub struct Agreement {
    /// The positions in which both have a steady move.
    pub positions: usize,
    pub same: usize,
    /// How many of the same moves are rare.
    pub rare: usize,
    /// The part of the moves that are the same, weighed by how rare they are.
    pub share: f64,
}

/// For each of a bot's answers, the number of bots that give it and of those that give any.
type Popularity = Vec<Option<(NonZeroU16, usize, usize)>>;

/// The pairs that agree, rare choices included. A way to play is no evidence if more than `crowd`
/// bots have it, or one of the given bots, which are those from `first_given` on.
pub fn compare(bots: &[Answers], first_given: usize, crowd: usize) -> Vec<([usize; 2], Agreement)> {
    let popularity = popularity(bots);
    let alike = |[a, b]: [usize; 2]| {
        let agreement = agreement(&popularity[a], &popularity[b]);
        let is_alike = agreement.positions >= MIN_POSITIONS && agreement.share >= MIN_AGREEMENT;
        is_alike.then_some(([a, b], agreement))
    };
    let mut candidates = candidates(bots);
    for given in first_given..bots.len() {
        candidates.extend((0..first_given).map(|bot| [bot, given]));
    }
    let mut pairs: Vec<_> = candidates.into_iter().filter_map(alike).collect();
    let mut peers = vec![0; bots.len()];
    for &([a, b], _) in &pairs {
        peers[a] += if b >= first_given { crowd } else { 1 };
        peers[b] += 1;
    }
    let is_rare = |pair: &[usize; 2]| pair.iter().all(|bot| peers[*bot] < crowd);
    pairs.retain(|(pair, agreement)| is_rare(pair) && agreement.rare >= MIN_RARE_CHOICES);
    pairs
}

fn popularity(bots: &[Answers]) -> Vec<Popularity> {
    let mut counts = FxHashMap::<(usize, Option<NonZeroU16>), usize>::default();
    for (at, answer) in bots.iter().flat_map(|answers| answers.iter().enumerate()) {
        *counts.entry((at, *answer)).or_default() += 1;
    }
    let count = |(at, answer): (usize, &Option<NonZeroU16>)| {
        let silent = counts.get(&(at, None)).unwrap_or(&0);
        Some(((*answer)?, counts[&(at, *answer)], bots.len() - silent))
    };
    bots.iter().map(|answers| answers.iter().enumerate().map(count).collect()).collect()
}

fn agreement(a: &Popularity, b: &Popularity) -> Agreement {
    let (mut agreement, mut same, mut all) = (Agreement::default(), 0.0, 0.0);
    for (a, b) in a.iter().zip(b) {
        let (Some((ours, our_count, total)), Some((theirs, their_count, _))) = (*a, *b) else {
            continue;
        };
        let weight = 1.0 - our_count.min(their_count) as f64 / (total + 1) as f64;
        agreement.positions += 1;
        all += weight;
        if ours == theirs {
            same += weight;
            agreement.same += 1;
            let (also, others) = (our_count - 2, total - 2);
            agreement.rare += usize::from(others > 0 && also as f64 <= RARE * others as f64);
        }
    }
    Agreement { share: same / all, ..agreement }
}

/// Bots that agree nearly everywhere sort next to each other, from most positions on. So a class
/// is searched without comparing every pair.
fn candidates(bots: &[Answers]) -> BTreeSet<[usize; 2]> {
    let (mut pairs, mut order) = (BTreeSet::new(), Vec::from_iter(0..bots.len()));
    for turn in 0..ORDERS {
        order.sort_by_key(|bot| {
            let (before, after) = bots[*bot].split_at(bots[*bot].len() * turn / ORDERS);
            (after, before)
        });
        for (at, &a) in order.iter().enumerate() {
            pairs.extend(order[at + 1..].iter().take(NEIGHBOURS).map(|&b| [a.min(b), a.max(b)]));
        }
    }
    pairs
}
