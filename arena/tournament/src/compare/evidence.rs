//! A sequential test that may be looked at after every round.
//!
//! Each candidate for the first bot's true share has test martingales that grow if the share is
//! higher, and others that grow if it is lower. If the candidate is true, by Ville's inequality the
//! chance that one side's mean ever reaches 40 is at most 1 in 40. The candidates that survive are
//! a 95% interval, whenever the test stops and however results are distributed.

use serde::Serialize;

/// The part of its value that each martingale stakes on a round. Small stakes find small differences.
const STAKES: [f64; 6] = [0.03, 0.06, 0.12, 0.25, 0.5, 0.9];
const CONVINCING: f64 = 40.0;
const EVEN: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The first bot is stronger.
    First,
    Second,
    /// Any difference is smaller than the margin.
    Equal,
    Unclear,
}

type Martingales = [f64; STAKES.len()];

pub struct Evidence {
    /// Per candidate share in percent, the martingales that grow if the share is higher, and lower.
    martingales: Vec<[Martingales; 2]>,
    /// The nearest candidates that were refuted, or the ends of the scale.
    low: usize,
    high: usize,
    margin: usize,
}

impl Evidence {
    /// Shares within `margin` percentage points of a half count as equal.
    pub fn new(margin: usize) -> Evidence {
        Evidence { martingales: vec![[[1.0; STAKES.len()]; 2]; 101], low: 0, high: 100, margin }
    }

    /// Counts a round in which the first bot won `share` of the points, from 0 to 1.
    pub fn add(&mut self, share: f64) {
        let convinces = |martingales: &mut Martingales, odds: f64| {
            martingales
                .iter_mut()
                .zip(STAKES)
                .for_each(|(value, stake)| *value *= 1.0 + stake * odds);
            martingales.iter().sum::<f64>() >= CONVINCING * STAKES.len() as f64
        };
        for percent in self.low + 1..self.high {
            let (candidate, [higher, lower]) =
                (percent as f64 / 100.0, &mut self.martingales[percent]);
            if convinces(higher, (share - candidate) / candidate) {
                self.low = percent.min(self.high - 1);
            } else if convinces(lower, (candidate - share) / (1.0 - candidate)) {
                self.high = self.high.min(percent);
            }
        }
    }

    /// The first bot's share in percent, with 95% confidence.
    pub fn interval(&self) -> (usize, usize) {
        (self.low, self.high)
    }

    pub fn verdict(&self) -> Verdict {
        match self.interval() {
            (EVEN.., _) => Verdict::First,
            (_, ..=EVEN) => Verdict::Second,
            (low, high) if low + self.margin >= EVEN && high <= EVEN + self.margin => {
                Verdict::Equal
            }
            _ => Verdict::Unclear,
        }
    }
}

#[cfg(test)]
mod tests {
    use agon_core::Seed;

    use super::*;

    /// The verdicts of 200 comparisons in which the first bot wins `percent` of the matches.
    fn verdicts(percent: u64) -> Vec<Verdict> {
        let compare = |trial| {
            let mut stream = Seed(percent.into()).stream("compare", trial);
            let mut evidence = Evidence::new(5);
            while evidence.verdict() == Verdict::Unclear {
                let wins = (0..2).filter(|_| stream.below(100) < percent).count();
                evidence.add(wins as f64 / 2.0);
            }
            evidence.verdict()
        };
        (0..200).map(compare).collect()
    }

    fn count(verdicts: &[Verdict], wanted: Verdict) -> usize {
        verdicts.iter().filter(|verdict| **verdict == wanted).count()
    }

    #[test]
    fn equal_bots_are_told_apart_at_most_one_time_in_twenty() {
        assert!(count(&verdicts(50), Verdict::Equal) >= 190);
    }

    #[test]
    fn a_real_difference_is_found() {
        assert!(count(&verdicts(58), Verdict::First) >= 195);
        assert!(count(&verdicts(35), Verdict::Second) >= 199);
    }

    #[test]
    fn a_whitewash_is_settled_in_nine_rounds() {
        let mut evidence = Evidence::new(5);
        (0..9).for_each(|_| evidence.add(1.0));
        assert_eq!(evidence.verdict(), Verdict::First);
    }
}
