//! Ratings fitted to all results at once.
//!
//! A match counts as a duel between each two of its bots, and a tie as half a win. The
//! Bradley–Terry strengths that make those duels most likely are the ratings. Results are put in
//! one canonical order first, so the order in which they arrive changes no bit of the answer.

mod linear;
mod spread;
mod strength;
#[cfg(test)]
mod tests;

use std::cmp::{Ordering, Reverse};
use std::ops::AddAssign;

use agon_core::{Score, Seed};
use rustc_hash::FxHashMap;
use serde::Serialize;

/// The rating of the field's average bot.
pub const AVERAGE: f64 = 1500.0;
/// Elo's scale: 400 points are odds of ten to one.
const POINTS_PER_LOG_ODDS: f64 = 400.0 / std::f64::consts::LN_10;

/// How one seat of a match ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Finish {
    pub bot: usize,
    pub rank: u32,
    pub score: Score,
    /// Whether the match only repeats an earlier one. A duel between two such is no evidence.
    pub repeat: bool,
}

/// A bot's rating and its 95% interval, to a tenth of a point.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Rating {
    /// From 1. Equal ratings share a rank.
    pub rank: u32,
    pub rating: f64,
    pub low: f64,
    pub high: f64,
}

/// One bot's duels with another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Duels {
    pub wins: u32,
    pub ties: u32,
    pub losses: u32,
}

impl Duels {
    /// Counts a duel. `Greater` is a win.
    pub fn note(&mut self, outcome: Ordering) {
        match outcome {
            Ordering::Greater => self.wins += 1,
            Ordering::Equal => self.ties += 1,
            Ordering::Less => self.losses += 1,
        }
    }

    pub fn count(self) -> u32 {
        self.wins + self.ties + self.losses
    }

    /// Wins and half the ties.
    pub fn points(self) -> f64 {
        f64::from(self.wins) + f64::from(self.ties) / 2.0
    }

    /// The part of the points that were won, if there was a duel.
    pub fn share(self) -> Option<f64> {
        (self.count() > 0).then(|| self.points() / f64::from(self.count()))
    }

    /// The same duels as the opponent sees them.
    pub fn reversed(self) -> Duels {
        Duels { wins: self.losses, ties: self.ties, losses: self.wins }
    }
}

impl AddAssign for Duels {
    fn add_assign(&mut self, more: Duels) {
        self.wins += more.wins;
        self.ties += more.ties;
        self.losses += more.losses;
    }
}

/// The duels of two bots, as the one with the lower index sees them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Meeting {
    pub bots: [usize; 2],
    pub duels: Duels,
}

/// What the results say.
#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    /// Per bot.
    pub ratings: Vec<Rating>,
    /// Per seat, the matches that it won alone.
    pub seat_wins: Vec<u64>,
    /// Every two bots that met, in order of their indices, with all their duels.
    pub meetings: Vec<Meeting>,
}

impl Fit {
    /// The duels of `bot` with `opponent`.
    pub fn duels(&self, bot: usize, opponent: usize) -> Duels {
        let bots = [bot.min(opponent), bot.max(opponent)];
        match self.meetings.binary_search_by_key(&bots, |meeting| meeting.bots) {
            Ok(at) if bot < opponent => self.meetings[at].duels,
            Ok(at) => self.meetings[at].duels.reversed(),
            Err(_) => Duels::default(),
        }
    }
}

/// The results of matches that all have the same number of seats.
#[derive(Clone, Debug)]
pub struct MatchFinishes {
    bots: usize,
    seeds: Vec<Seed>,
    finishes: Vec<Finish>,
    seat_wins: Vec<u64>,
}

/// Bots that are compared with each other: those of a match or, in a game for one, all who played
/// on one seed.
struct Contest<'a> {
    seed: Seed,
    /// In order of bot.
    finishes: &'a [Finish],
}

impl Contest<'_> {
    fn bots(&self) -> impl Iterator<Item = usize> {
        self.finishes.iter().map(|finish| finish.bot)
    }

    /// Calls `visit` with each two different bots and how the first did against the second: for the
    /// duels that are evidence, or else for the `repeats`.
    fn each_duel(&self, repeats: bool, mut visit: impl FnMut([usize; 2], Ordering)) {
        for (at, a) in self.finishes.iter().enumerate() {
            let is_wanted = |b: &&Finish| b.bot != a.bot && (a.repeat && b.repeat) == repeats;
            for b in self.finishes[at + 1..].iter().filter(is_wanted) {
                let standing = |finish: &Finish| (Reverse(finish.rank), finish.score);
                visit([a.bot, b.bot], standing(a).cmp(&standing(b)));
            }
        }
    }
}

impl MatchFinishes {
    /// No results yet for bots `0..bots`.
    pub fn new(bots: usize) -> MatchFinishes {
        MatchFinishes { bots, seeds: Vec::new(), finishes: Vec::new(), seat_wins: Vec::new() }
    }

    /// Adds a match, its seats in order.
    pub fn add(&mut self, seed: Seed, seats: impl IntoIterator<Item = Finish>) {
        let start = self.finishes.len();
        self.finishes.extend(seats);
        let added = &mut self.finishes[start..];
        if self.seeds.is_empty() {
            self.seat_wins = vec![0; added.len()];
        }
        assert_eq!(added.len(), self.seat_wins.len(), "matches differ in their number of seats");
        let mut firsts = (0..added.len()).filter(|seat| added[*seat].rank == 1);
        if let (Some(seat), None) = (firsts.next(), firsts.next()) {
            self.seat_wins[seat] += 1;
        }
        if added.len() > 1 {
            // Ranks already hold the scores, and seats that forfeit together tie whatever they had.
            added.iter_mut().for_each(|finish| finish.score = Score::default());
        }
        added.sort_unstable();
        self.seeds.push(seed);
    }

    /// Says for each match, in the order of adding, whether it only repeats an earlier one.
    pub fn mark_repeats(&mut self, repeats: &[bool]) {
        for (seats, repeat) in self.finishes.chunks_mut(self.seat_wins.len().max(1)).zip(repeats) {
            seats.iter_mut().for_each(|finish| finish.repeat = *repeat);
        }
    }

    pub fn fit(&self) -> Fit {
        let seats = self.seat_wins.len().max(1);
        let mut matches: Vec<Contest<'_>> = (self.seeds.iter().zip(self.finishes.chunks(seats)))
            .map(|(seed, finishes)| Contest { seed: *seed, finishes })
            .collect();
        matches.sort_unstable_by(|a, b| {
            let by_bots = a.seed.cmp(&b.seed).then_with(|| a.bots().cmp(b.bots()));
            by_bots.then_with(|| a.finishes.cmp(b.finishes))
        });
        if seats > 1 {
            return self.fit_contests(&matches);
        }
        let by_seed = matches.chunk_by(|a, b| a.seed == b.seed);
        let fields: Vec<(Seed, Vec<Finish>)> = by_seed
            .map(|same| (same[0].seed, same.iter().map(|contest| contest.finishes[0]).collect()))
            .collect();
        let contests = fields.iter().map(|(seed, finishes)| Contest { seed: *seed, finishes });
        self.fit_contests(&contests.collect::<Vec<_>>())
    }

    fn fit_contests(&self, contests: &[Contest<'_>]) -> Fit {
        let mut duels = FxHashMap::<[usize; 2], Duels>::default();
        let mut with_duels = |repeats: bool| {
            for contest in contests {
                contest.each_duel(repeats, |bots, how| duels.entry(bots).or_default().note(how));
            }
            let meeting = |(&bots, &duels)| Meeting { bots, duels };
            let mut meetings: Vec<Meeting> = duels.iter().map(meeting).collect();
            meetings.sort_unstable_by_key(|meeting| meeting.bots);
            meetings
        };
        let evidence = with_duels(false);

        // A bot's duels in one contest all hang on its one performance. With this weight, their sum
        // varies among equal bots just as the model expects.
        let size = contests.iter().map(|contest| contest.finishes.len()).max().unwrap_or(2);
        let model =
            strength::BradleyTerry { meetings: &evidence, weight: 3.0 / (size as f64 + 1.0) };
        let strengths = model.most_likely(self.bots);
        let margins = spread::margins(&model, &strengths, contests);

        let mean = strengths.iter().sum::<f64>() / self.bots as f64;
        let points = |strength: f64| {
            ((AVERAGE + (strength - mean) * POINTS_PER_LOG_ODDS) * 10.0).round() / 10.0
        };
        let mut sorted: Vec<f64> = strengths.iter().copied().map(points).collect();
        sorted.sort_unstable_by(|a, b| b.total_cmp(a));
        let ratings = strengths.iter().zip(margins).map(|(strength, margin)| Rating {
            rank: 1 + sorted.partition_point(|other| *other > points(*strength)) as u32,
            rating: points(*strength),
            low: points(strength - margin),
            high: points(strength + margin),
        });
        let meetings = with_duels(true);
        Fit { ratings: ratings.collect(), seat_wins: self.seat_wins.clone(), meetings }
    }
}
