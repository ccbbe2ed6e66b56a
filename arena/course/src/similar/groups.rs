//! Joins similar pairs into groups, and says why they are similar.

use std::collections::{BTreeMap, BTreeSet};

use agon_runner::bots::NamedBot;
use agon_tournament::percent;
use serde::Serialize;

use super::SimilarPairs;
use super::behaviour::Agreement;
use super::text::MatchedSpan;

#[derive(Serialize)]
pub struct SimilarGroup {
    /// Two or more names.
    pub bots: Vec<String>,
    pub why: String,
    /// The most similar pairs that link all of the bots.
    #[serde(skip)]
    pub(super) pairs: Vec<SimilarPair>,
}

pub struct SimilarPair {
    pub bots: [NamedBot; 2],
    /// The part of the first bot's own text that the second has too.
    pub text: Option<f64>,
    pub spans: [Vec<MatchedSpan>; 2],
    pub behaviour: Option<Agreement>,
}

impl SimilarPair {
    pub fn new(bots: [NamedBot; 2]) -> SimilarPair {
        SimilarPair { bots, text: None, spans: Default::default(), behaviour: None }
    }

    fn strength(&self) -> f64 {
        self.text.unwrap_or(0.0) + self.behaviour.map_or(0.0, |it| it.share / 2.0)
    }

    pub fn why(&self) -> String {
        let [first, second] = self.bots.each_ref().map(|bot| match bot.is_bundled() {
            true => format!("the bundled bot `{}`", bot.name),
            false => format!("`{}`", bot.name),
        });
        let [ours, theirs] = self.bots.each_ref().map(|bot| bot.submission().files.iter());
        if ours.map(|(_, contents)| contents).eq(theirs.map(|(_, contents)| contents)) {
            return format!("The files of {first} and {second} are identical.");
        }
        let text = self.text.map(|share| {
            format!(
                "{}% of the own code of {first} is also in {second}, apart from names and layout.",
                percent(share)
            )
        });
        let behaviour = self.behaviour.map(|Agreement { positions, same, rare, .. }| {
            let both = if text.is_some() { "They" } else { &format!("{first} and {second}") };
            format!(
                "{both} choose the same move in {same} of {positions} positions, and in {rare} of \
                 those few other bots do."
            )
        });
        Vec::from_iter(text.into_iter().chain(behaviour)).join(" ")
    }
}

/// The groups among this many `bots`, the most similar first.
pub fn join(pairs: SimilarPairs, bots: usize) -> Vec<SimilarGroup> {
    let mut pairs = Vec::from_iter(pairs);
    pairs.sort_by(|(_, a), (_, b)| b.strength().total_cmp(&a.strength()));
    // Each bot's group goes by one of its bots.
    let mut leaders = Vec::from_iter(0..bots);
    pairs.retain(|(pair, _)| {
        let [kept, merged] = pair.map(|bot| leaders[bot]);
        if kept != merged {
            leaders.iter_mut().filter(|it| **it == merged).for_each(|it| *it = kept);
        }
        kept != merged
    });
    let mut groups = BTreeMap::<usize, Vec<SimilarPair>>::new();
    for ([bot, _], pair) in pairs {
        groups.entry(leaders[bot]).or_default().push(pair);
    }
    let group = |pairs: Vec<SimilarPair>| {
        let names = pairs.iter().flat_map(|pair| &pair.bots).map(|bot| bot.name.clone());
        let why = Vec::from_iter(pairs.iter().map(SimilarPair::why)).join(" ");
        SimilarGroup { bots: Vec::from_iter(BTreeSet::from_iter(names)), why, pairs }
    };
    let mut groups: Vec<SimilarGroup> = groups.into_values().map(group).collect();
    groups.sort_by(|a, b| b.pairs[0].strength().total_cmp(&a.pairs[0].strength()));
    groups
}
