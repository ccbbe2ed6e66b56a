//! Says early how long a run will take, and which bots make it so.

use std::time::{Duration, Instant};

/// No estimate is made before this much of the run has been seen.
const WARM_UP: Duration = Duration::from_secs(3);
/// By now an estimate is due, even from few matches.
const OVERDUE: Duration = Duration::from_secs(8);
/// A run that has less than this to go needs none.
const WORTH_SAYING: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    pub remaining: Duration,
    /// The bots that think the longest, the worst first, as positions in the plan's list, each
    /// with its share of all the thinking that lies ahead.
    pub costliest: Vec<(usize, f64)>,
}

/// Learns from matches that are a random sample of the run.
pub struct Estimator {
    started: Instant,
    total: u64,
    sample: u64,
    done: u64,
    costs: Vec<Cost>,
    /// How many matches the last estimate was made from.
    spoke_at: Option<u64>,
}

#[derive(Clone, Copy, Default)]
struct Cost {
    /// The seats that the bot takes in the whole run, and those of them that were timed.
    seats: u64,
    timed: u64,
    time: Duration,
}

impl Estimator {
    /// For a run of `total` matches in which each bot takes this many `seats`, and whose first
    /// `sample` matches are timed.
    pub fn new(total: u64, sample: u64, seats: &[u64]) -> Estimator {
        let costs = seats.iter().map(|seats| Cost { seats: *seats, ..Cost::default() }).collect();
        Estimator { started: Instant::now(), total, sample, done: 0, costs, spoke_at: None }
    }

    /// Counts a match, with each bot's time if it was timed. Returns an estimate early, and
    /// a better one from the whole sample if the first had little to go by.
    pub fn count(&mut self, times: &[(usize, Duration)]) -> Option<Estimate> {
        self.done += 1;
        for (bot, time) in times {
            self.costs[*bot].timed += 1;
            self.costs[*bot].time += *time;
        }
        self.estimate(self.started.elapsed())
    }

    fn estimate(&mut self, elapsed: Duration) -> Option<Estimate> {
        let has_seen_enough = match self.spoke_at {
            None => elapsed >= OVERDUE || self.done >= self.sample / 4,
            Some(done) => done < self.sample / 2 && self.done >= self.sample,
        };
        let remaining = elapsed.mul_f64((self.total - self.done) as f64 / self.done as f64);
        if elapsed < WARM_UP || !has_seen_enough || remaining < WORTH_SAYING {
            return None;
        }
        self.spoke_at = Some(self.done);
        let expected = |cost: &Cost| {
            cost.time.as_secs_f64() / cost.timed.max(1) as f64 * (cost.seats - cost.timed) as f64
        };
        let all: f64 = self.costs.iter().map(expected).sum();
        let shares = self.costs.iter().map(|cost| expected(cost) / all).enumerate();
        let mut costliest: Vec<_> = shares.filter(|(_, share)| *share >= 0.005).collect();
        costliest.sort_by(|a, b| b.1.total_cmp(&a.1));
        costliest.truncate(5);
        Some(Estimate { remaining, costliest })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_estimate_scales_the_sample_and_names_the_slow_bot() {
        let mut estimator = Estimator::new(1010, 20, &[1010, 505, 505]);
        for match_number in 0..10 {
            let slow = Duration::from_millis(if match_number % 2 == 0 { 60 } else { 0 });
            estimator.count(&[(0, Duration::from_millis(10)), (1 + match_number % 2, slow)]);
        }
        assert_eq!(estimator.estimate(Duration::from_secs(1)), None);
        let Estimate { remaining, costliest } = estimator.estimate(Duration::from_secs(4)).unwrap();
        assert_eq!(remaining, Duration::from_secs(400));
        let percents: Vec<_> =
            costliest.iter().map(|(bot, s)| (*bot, (s * 100.0).round())).collect();
        assert_eq!(percents, [(1, 75.0), (0, 25.0)]);
        estimator.done = 500;
        assert_eq!(estimator.estimate(Duration::from_secs(200)), None);
    }

    #[test]
    fn an_estimate_from_a_few_slow_matches_is_made_again_from_the_whole_sample() {
        let mut estimator = Estimator::new(1000, 100, &[1000]);
        let speaks = |done: &u64| {
            estimator.done = *done;
            estimator.estimate(Duration::from_secs(5 * done)).is_some()
        };
        assert_eq!(Vec::from_iter((1..1000).filter(speaks)), [2, 100]);
    }
}
