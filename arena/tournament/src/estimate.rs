//! Says early how long a run will take, and which bots make it so.

use std::time::{Duration, Instant};

/// No estimate is made before this much of the run has been seen.
const WARM_UP: Duration = Duration::from_secs(3);
/// By now an estimate is due, even from few matches.
const OVERDUE: Duration = Duration::from_secs(8);
/// A lower bound is given after this long, and again each time that the run is `REPEAT` times older.
const FIRST_BOUND: Duration = Duration::from_secs(5);
const REPEAT: u32 = 4;
/// A run that has less than this to go needs none.
const WORTH_SAYING: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EstimateBasis {
    /// The matches that have ended, which are a random sample of all.
    Sample,
    /// No match has ended in this time. The estimate is a lower bound if the others are as slow.
    FirstMatches(Duration),
    /// The speed so far. It is a lower bound, since results may call for more matches.
    KnownMatches,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    pub basis: EstimateBasis,
    /// The matches that are left, and their time.
    pub matches: u64,
    pub remaining: Duration,
    /// The fewest grading matches that follow those, and their time at the same speed.
    pub grading: Option<(u64, Duration)>,
    /// The bots that think the longest, the worst first, as positions in the plan's list, each
    /// with its share of all the thinking that lies ahead.
    pub costliest: Vec<(usize, f64)>,
}

/// Gives lower bounds, for a run whose number of matches shows only as it goes.
pub struct Pace {
    started: Instant,
    threads: u64,
    done: u64,
    due: Duration,
}

impl Pace {
    pub fn new(threads: usize) -> Pace {
        Pace { started: Instant::now(), threads: threads.max(1) as u64, done: 0, due: FIRST_BOUND }
    }

    /// Counts a match if one `has_ended`. The whole run has at least `total` matches.
    pub fn count(&mut self, has_ended: bool, total: u64) -> Option<Estimate> {
        self.done += u64::from(has_ended);
        self.bound(self.started.elapsed(), total, 0)
    }

    fn bound(&mut self, elapsed: Duration, total: u64, grading: u64) -> Option<Estimate> {
        if elapsed < self.due {
            return None;
        }
        // Each core's match may be just about to end.
        let begun = total.min(self.done + self.threads);
        let time = |matches: u64| elapsed.mul_f64(matches as f64 / begun.max(1) as f64);
        if time(total - begun + grading) < WORTH_SAYING {
            return None;
        }
        self.due = elapsed * REPEAT;
        Some(Estimate {
            basis: match self.done {
                0 => EstimateBasis::FirstMatches(elapsed),
                _ => EstimateBasis::KnownMatches,
            },
            matches: total - self.done,
            remaining: time(total - begun),
            grading: (grading > 0).then(|| (grading, time(grading))),
            costliest: Vec::new(),
        })
    }
}

/// Learns from matches that are a random sample of the run.
pub struct Estimator {
    pace: Pace,
    total: u64,
    sample: u64,
    grading: u64,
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
    /// `sample` matches are timed. At least `grading` matches follow it.
    pub fn new(total: u64, sample: u64, seats: &[u64], grading: u64, threads: usize) -> Estimator {
        let costs = seats.iter().map(|seats| Cost { seats: *seats, ..Cost::default() }).collect();
        Estimator { pace: Pace::new(threads), total, sample, grading, costs, spoke_at: None }
    }

    /// Counts a match if one has ended, with each bot's time if it was timed. Returns an estimate
    /// early, and a better one from the whole sample if the first had little to go by.
    pub fn count(&mut self, times: Option<&[(usize, Duration)]>) -> Option<Estimate> {
        self.pace.done += u64::from(times.is_some());
        for (bot, time) in times.unwrap_or_default() {
            self.costs[*bot].timed += 1;
            self.costs[*bot].time += *time;
        }
        self.estimate(self.pace.started.elapsed())
    }

    fn estimate(&mut self, elapsed: Duration) -> Option<Estimate> {
        let (done, grading) = (self.pace.done, self.grading);
        if done == 0 {
            return self.pace.bound(elapsed, self.total, grading);
        }
        let has_seen_enough = match self.spoke_at {
            None => elapsed >= OVERDUE || done >= self.sample / 4,
            Some(earlier) => earlier < self.sample / 2 && done >= self.sample,
        };
        let matches = self.total - done;
        let time = |matches: u64| elapsed.mul_f64(matches as f64 / done as f64);
        let is_worth_saying = matches > 0 && time(matches + grading) >= WORTH_SAYING;
        if elapsed < WARM_UP || !has_seen_enough || !is_worth_saying {
            return None;
        }
        self.spoke_at = Some(done);
        let expected = |cost: &Cost| {
            cost.time.as_secs_f64() / cost.timed.max(1) as f64 * (cost.seats - cost.timed) as f64
        };
        let all: f64 = self.costs.iter().map(expected).sum();
        let shares = self.costs.iter().map(|cost| expected(cost) / all).enumerate();
        let mut costliest: Vec<_> = shares.filter(|(_, share)| *share >= 0.005).collect();
        costliest.sort_by(|a, b| b.1.total_cmp(&a.1));
        costliest.truncate(5);
        Some(Estimate {
            basis: EstimateBasis::Sample,
            matches,
            remaining: time(matches),
            grading: (grading > 0).then(|| (grading, time(grading))),
            costliest,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_estimate_scales_the_sample_and_names_the_slow_bot() {
        let mut estimator = Estimator::new(1010, 20, &[1010, 505, 505], 50, 2);
        for match_number in 0..10 {
            let slow = Duration::from_millis(if match_number % 2 == 0 { 60 } else { 0 });
            estimator.count(Some(&[(0, Duration::from_millis(10)), (1 + match_number % 2, slow)]));
        }
        assert_eq!(estimator.estimate(Duration::from_secs(1)), None);
        let Estimate { remaining, costliest, grading, .. } =
            estimator.estimate(Duration::from_secs(4)).unwrap();
        assert_eq!(remaining, Duration::from_secs(400));
        assert_eq!(grading, Some((50, Duration::from_secs(20))));
        let percents: Vec<_> =
            costliest.iter().map(|(bot, s)| (*bot, (s * 100.0).round())).collect();
        assert_eq!(percents, [(1, 75.0), (0, 25.0)]);
        estimator.pace.done = 500;
        assert_eq!(estimator.estimate(Duration::from_secs(200)), None);
    }

    #[test]
    fn a_lower_bound_comes_before_any_match_has_ended_and_grows_with_the_wait() {
        let mut estimator = Estimator::new(102, 16, &[204], 10, 2);
        let bound = |second: u64| {
            let estimate = estimator.estimate(Duration::from_secs(second))?;
            assert_eq!(estimate.basis, EstimateBasis::FirstMatches(Duration::from_secs(second)));
            Some((second, estimate.remaining.as_secs(), estimate.grading?.1.as_secs()))
        };
        let bounds = Vec::from_iter((1..100).filter_map(bound));
        assert_eq!(bounds, [(5, 250, 25), (20, 1000, 100), (80, 4000, 400)]);
    }

    #[test]
    fn an_estimate_from_a_few_slow_matches_is_made_again_from_the_whole_sample() {
        let mut estimator = Estimator::new(1000, 100, &[1000], 0, 2);
        let speaks = |done: &u64| {
            estimator.pace.done = *done;
            estimator.estimate(Duration::from_secs(5 * done)).is_some()
        };
        assert_eq!(Vec::from_iter((1..1000).filter(speaks)), [2, 100]);
    }
}
