//! Chooses the matches that tell most: those of bots that have played least, against their equals.

use agon_core::Stream;
use agon_tournament::ratings::{AVERAGE, Rating};

use crate::store::PlayerId;

/// A bot is settled once its rating is known this well, after at least `FEWEST_MATCHES`.
const SETTLED_MARGIN: f64 = 75.0;
const FEWEST_MATCHES: u64 = 24;
/// A bot that wins or loses everything never gets a narrow interval.
const MOST_MATCHES: u64 = 150;
/// In a game for one, all bots play the same seeds, this many.
const SOLO_MATCHES: u64 = 30;
/// Opponents whose ratings differ by less than this are about equally likely to be chosen.
const RATING_JITTER: u64 = 200;
/// An opponent counts as this much further away for each doubling of the fuel that it burns.
const POINTS_PER_DOUBLING: f64 = 100.0;

/// A bot is slow if it burns more than this in a match, or in each of its first decisions.
const SLOW_MATCH_FUEL: u64 = 10_000_000;
const SLOW_DECISION_FUEL: u64 = 100_000;

pub fn is_slow_start(decisions: &[u64]) -> bool {
    decisions.iter().sum::<u64>() > SLOW_DECISION_FUEL * decisions.len() as u64
}

/// What pairing knows of a bot.
#[derive(Clone, Copy, Debug, Default)]
pub struct PlayerStats {
    /// Among the bots that are on the ladder now.
    pub matches: u64,
    /// The sum over those matches.
    pub fuel: u64,
    pub rating: Option<Rating>,
    pub has_slow_start: bool,
}

impl PlayerStats {
    pub fn is_settled(&self, seats: usize) -> bool {
        let is_known = self.rating.is_some_and(|it| it.high - it.low <= 2.0 * SETTLED_MARGIN);
        match seats {
            1 => self.matches >= SOLO_MATCHES,
            _ => self.matches >= if is_known { FEWEST_MATCHES } else { MOST_MATCHES },
        }
    }

    pub fn is_slow(&self) -> bool {
        self.has_slow_start || self.fuel_per_match() > SLOW_MATCH_FUEL
    }

    pub fn fuel_per_match(&self) -> u64 {
        self.fuel / self.matches.max(1)
    }

    /// How often the fuel of a `usual` match must be doubled to give this bot's.
    fn doublings(&self, usual: u64) -> f64 {
        (self.fuel_per_match() as f64 / usual.max(1) as f64).max(1.0).log2()
    }

    /// The bot with the least plays next. A slow bot's matches count for more, so it takes no more
    /// than a few times its share of the machine.
    pub fn effort(&self, usual_fuel: u64) -> u64 {
        (self.matches as f64 * (1.0 + self.doublings(usual_fuel))) as u64
    }
}

/// `count` opponents for `challenger`. `others` begins with the bundled bots, the weakest first.
/// They come up again if there are too few.
pub fn opponents(
    challenger: PlayerStats,
    others: &[(PlayerId, PlayerStats)],
    count: usize,
    usual_fuel: u64,
    chance: &mut Stream,
) -> Vec<PlayerId> {
    let rating = |stats: &PlayerStats| stats.rating.map_or(AVERAGE, |it| it.rating);
    let affordable = usual_fuel.max(challenger.fuel_per_match());
    let distance = |(at, (id, stats)): (usize, &(PlayerId, PlayerStats))| {
        let jitter = chance.below(RATING_JITTER) as f64;
        let distance = match stats.matches {
            // Nobody knows yet how slow these are, and a new bot should get its rating soon.
            0 if challenger.matches == 0 => 1e4 * (at + 1) as f64,
            0 => 0.0,
            _ => {
                (rating(stats) - rating(&challenger)).abs()
                    + POINTS_PER_DOUBLING * stats.doublings(affordable)
            }
        };
        ((distance + jitter) as u64, *id)
    };
    let mut nearest = Vec::from_iter(others.iter().enumerate().map(distance));
    nearest.sort_unstable();
    nearest.into_iter().map(|(_, id)| id).cycle().take(count).collect()
}

#[cfg(test)]
mod tests {
    use agon_core::Seed;

    use super::*;

    fn stats(matches: u64, fuel_per_match: u64, rating: f64, margin: f64) -> PlayerStats {
        let rating = Rating { rank: 1, rating, low: rating - margin, high: rating + margin };
        PlayerStats {
            matches,
            fuel: matches * fuel_per_match,
            rating: Some(rating),
            has_slow_start: false,
        }
    }

    #[test]
    fn opponents_are_near_in_rating_and_not_slow() {
        let others = [
            (1, stats(9, 100, 1000.0, 99.0)),
            (2, stats(9, 100, 1850.0, 99.0)),
            (3, stats(9, 1_000_000, 1800.0, 99.0)),
            (5, stats(9, 100, 1700.0, 99.0)),
        ];
        for seed in 0..20 {
            let chance = &mut Seed(seed).stream("test", 0);
            let mut chosen = opponents(stats(4, 100, 1800.0, 300.0), &others, 2, 100, chance);
            chosen.sort_unstable();
            assert_eq!(chosen, [2, 5]);
        }
    }

    #[test]
    fn the_first_bot_meets_the_weakest_bundled_bots() {
        let others = [(-7, PlayerStats::default()), (-9, PlayerStats::default())];
        let chance = &mut Seed(0).stream("test", 0);
        assert_eq!(opponents(PlayerStats::default(), &others, 3, 0, chance), [-7, -9, -7]);
    }

    #[test]
    fn a_bot_is_settled_by_a_narrow_interval_or_by_many_matches() {
        let cases = [(10, 50.0), (30, 50.0), (30, 200.0), (150, 200.0)];
        let settled =
            cases.map(|(matches, margin)| stats(matches, 1, 1500.0, margin).is_settled(2));
        assert_eq!(settled, [false, true, false, true]);
    }
}
