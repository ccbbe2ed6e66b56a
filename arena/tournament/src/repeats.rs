//! Finds the matches that only repeat an earlier one, and so are no new evidence.
//!
//! Two equal matches are not always that. Where bots or rules use chance, a match that comes up
//! often is one that is likely, and leaving it out would skew the result. So matches count as
//! repeats only in a line-up that has never been seen to play one opening in two ways.

use agon_core::{Game, Seed};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::opening;

/// A match, as far as it matters here.
pub struct MatchTrace {
    /// Equal for matches with the same bots in the same seats.
    pub line_up: usize,
    pub seed: Seed,
    /// `None` in a store of format 1, whose standings count every match.
    pub digest: Option<[u8; 16]>,
}

/// For each of `matches`, whether it is a repeat of one before it.
pub fn find(game: &dyn Game, matches: &[MatchTrace]) -> Vec<bool> {
    let mut seen = FxHashSet::default();
    let mut repeats: Vec<bool> = matches
        .iter()
        .map(|it| it.digest.is_some() && !seen.insert((it.line_up, it.digest)))
        .collect();
    let repeated = matches.iter().zip(&repeats).filter(|(_, repeat)| **repeat);
    let mut rigid: FxHashSet<usize> = repeated.map(|(it, _)| it.line_up).collect();
    let (mut machine, mut openings) = (game.machine(), FxHashSet::default());
    let mut known = FxHashMap::default();
    for (different, _) in matches.iter().zip(&repeats).filter(|(_, repeat)| !**repeat) {
        let MatchTrace { line_up, seed, .. } = *different;
        if rigid.contains(&line_up) {
            let moves =
                known.entry(seed).or_insert_with(|| opening::moves(game, &mut *machine, seed));
            if !openings.insert((line_up, moves.clone())) {
                rigid.remove(&line_up);
            }
        }
    }
    repeats.iter_mut().zip(matches).for_each(|(repeat, it)| *repeat &= rigid.contains(&it.line_up));
    repeats
}
