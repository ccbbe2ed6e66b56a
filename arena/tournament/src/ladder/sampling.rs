//! Decides how many deals a bot plays: as few as leave its points nearly certain.
//!
//! Deals come in batches. After each, the rungs whose points are least certain get more. Only the
//! bot's own results decide that, through arithmetic that is the same on every machine.

use super::{Band, Ladder, LadderResult};
use crate::key::Key;
use crate::ratings::Duels;

/// The standard errors, as parts of all points, that a bot's own deals and those of `random` may
/// leave. Two seeds then differ by 0.023 in standard deviation, so by under 0.05 in 95% of cases.
const BOT_ERROR: f64 = 0.0145;
const BASELINE_ERROR: f64 = 0.0075;
/// The first batch has at least this many matches at each rung, and this many deals.
const FIRST_MATCHES: u32 = 32;
const FIRST_DEALS: u32 = 12;
/// Later batches end at multiples of this.
const BATCH_STEP: u32 = 4;
/// The most deals at one rung.
const MAX_DEALS: u32 = 4096;
/// A run of equal results shows no variance, and yet proves little. This much is always assumed.
const ASSUMED_SQUARES: f64 = 0.35;
/// A share that is this many standard errors outside its band is taken to stay outside.
const REACH: f64 = 2.5;

/// One bot's matches with one reference bot.
#[derive(Clone, Debug, Default)]
pub struct RungRecord {
    pub duels: Duels,
    /// Those that count, which leaves out the `void` ones, in which the rules failed.
    pub matches: u64,
    pub void: u64,
    /// The matches that the bot forfeited or, where it plays on after faults, in which it faulted.
    pub failures: u64,
    pub(super) moved: bool,
    pub(super) reference_fails_to_load: bool,
    /// Some of the faulty matches, each with the bot's seat.
    pub(super) fault_samples: Vec<(Key, usize)>,
    deals: u32,
    /// The sums of each deal's share, and of its square.
    shares: f64,
    squares: f64,
}

impl RungRecord {
    /// The bot's part of the points of all duels.
    pub fn share(&self) -> f64 {
        self.duels.share().unwrap_or(0.0)
    }

    pub(super) fn add_deal(&mut self, duels: Duels) {
        let share = duels.share().unwrap_or(self.share());
        self.duels += duels;
        self.deals += 1;
        self.shares += share;
        self.squares += share * share;
    }

    /// The standard error of the share. A deal's matches have its luck in common, so deals count.
    fn error(&self) -> f64 {
        let deals = f64::from(self.deals.max(1));
        let scatter = (self.squares - self.shares * self.shares / deals).max(0.0);
        (scatter + ASSUMED_SQUARES).sqrt() / deals
    }
}

/// Adds a deal, given by its rung and its number, to a record. False if it has not been played.
pub(super) trait AddDeal<E>: FnMut(usize, u32, &mut RungRecord) -> Result<bool, E> {}

impl<E, F: FnMut(usize, u32, &mut RungRecord) -> Result<bool, E>> AddDeal<E> for F {}

impl Ladder {
    /// The records of `random`, from which bands are made. `None` if a deal is missing.
    pub(super) fn sample_baseline<E>(
        &self,
        add_deal: impl AddDeal<E>,
    ) -> Result<Option<Vec<RungRecord>>, E> {
        let errors = |records: &[RungRecord]| {
            let bands = self.bands(records);
            let slope = |rung: usize| {
                let Band { floor, ceiling } = bands[rung];
                self.weight(self.rungs[rung].points) / (ceiling - floor).max(0.01)
            };
            // The hardest rung also sets the ceiling against `random`.
            let rungs = || 0..self.rungs.len();
            let shared: f64 = rungs().filter(|rung| !self.needs_baseline(*rung)).map(slope).sum();
            let hardest = self.hardest(records);
            let error = |rung: usize| match self.needs_baseline(rung) {
                true if hardest == Some(rung) => records[rung].error() * slope(rung).max(shared),
                true => records[rung].error() * slope(rung),
                false => 0.0,
            };
            rungs().map(error).collect()
        };
        self.sample(|rung| self.needs_baseline(rung), BASELINE_ERROR, errors, add_deal)
    }

    /// A bot's result. `None` if a deal is missing.
    pub(super) fn sample_bot<E>(
        &self,
        bands: &[Band],
        add_deal: impl AddDeal<E>,
    ) -> Result<Option<LadderResult>, E> {
        let errors = |records: &[RungRecord]| {
            // A bot that never moves earns nothing, whatever the referee's moves achieve for it.
            if !records.iter().any(|record| record.moved) {
                return vec![0.0; records.len()];
            }
            let all_matches = records.iter().map(|record| record.matches).sum::<u64>().max(1);
            let error = |((record, band), rung): ((&RungRecord, &Band), &super::Rung)| {
                let (share, reach) = (record.share(), REACH * record.error());
                let range = band.earned(share + reach) - band.earned(share - reach);
                let beats = self.weight(rung.points) * range / (2.0 * REACH);
                let failed = record.failures as f64 / record.matches.max(1) as f64;
                let works = self.weight(self.works) * record.matches as f64 / all_matches as f64
                    * (failed * (1.0 - failed) / f64::from(record.deals)).sqrt();
                beats + works
            };
            records.iter().zip(bands).zip(&self.rungs).map(error).collect()
        };
        let records = self.sample(|_| true, BOT_ERROR, errors, add_deal)?;
        let with_bands = |records: Vec<_>| records.into_iter().zip(bands.iter().copied()).collect();
        Ok(records.map(|records| LadderResult { rungs: with_bands(records) }))
    }

    /// The deals of a bot's first batch, at each rung.
    pub(super) fn first_deals(&self) -> u32 {
        FIRST_MATCHES.div_ceil(self.seats as u32).max(FIRST_DEALS)
    }

    /// `points` as a part of all.
    fn weight(&self, points: u32) -> f64 {
        let of_rungs: f64 = self.rungs.iter().map(|rung| f64::from(rung.points)).sum();
        f64::from(points) / (of_rungs + f64::from(self.works)).max(1.0)
    }

    /// Adds batches of deals at the rungs that `is_played`, until the `errors` of all rungs together
    /// are within `allowed`. It asks for every deal of a batch even if some are missing.
    fn sample<E>(
        &self,
        is_played: impl Fn(usize) -> bool,
        allowed: f64,
        errors: impl Fn(&[RungRecord]) -> Vec<f64>,
        mut add_deal: impl AddDeal<E>,
    ) -> Result<Option<Vec<RungRecord>>, E> {
        let first = self.first_deals();
        let mut records = vec![RungRecord::default(); self.rungs.len()];
        let mut wanted: Vec<u32> =
            (0..records.len()).map(|rung| if is_played(rung) { first } else { 0 }).collect();
        while records.iter().zip(&wanted).any(|(record, wanted)| record.deals < *wanted) {
            let mut is_whole = true;
            for (rung, record) in records.iter_mut().enumerate() {
                for deal in record.deals..wanted[rung] {
                    is_whole &= add_deal(rung, deal, record)?;
                }
            }
            if !is_whole {
                return Ok(None);
            }
            wanted = next_batch(&wanted, &errors(&records), allowed);
        }
        Ok(Some(records))
    }
}

/// How many deals each rung should have after the next batch. Deals in proportion to a rung's
/// standard deviation reach `allowed` at the least cost (Neyman's allocation).
fn next_batch(deals: &[u32], errors: &[f64], allowed: f64) -> Vec<u32> {
    if errors.iter().map(|error| error * error).sum::<f64>() <= allowed * allowed {
        return deals.to_vec();
    }
    let deviation = |(deals, error): (&u32, &f64)| error * f64::from(*deals).sqrt();
    let deviations: Vec<f64> = deals.iter().zip(errors).map(deviation).collect();
    let all: f64 = deviations.iter().sum();
    let next = |(&deals, deviation): (&u32, &f64)| {
        let ideal = (deviation * all / (allowed * allowed)).ceil() as u32;
        // Few deals give a rough estimate, and a share may yet leave its band.
        let most = (deals * 2).min(MAX_DEALS);
        if ideal <= deals { deals } else { ideal.min(most).next_multiple_of(BATCH_STEP) }
    };
    deals.iter().zip(&deviations).map(next).collect()
}
