//! Plays two bots against each other until it is clear which is stronger.
//!
//! A round is two matches on one seed, with the bots' seats swapped, so that neither the deal nor
//! the seat favours one. Rounds are judged in order, so the answer depends on the seed alone.

mod evidence;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::sync::Arc;

use agon_core::{Ending, Fault, FaultKind, Game, Record, Seed};
use agon_runner::bots::NamedBot;
use agon_runner::play::{MatchJob, Played, RunError, Setup, play_many};
use serde::Serialize;

use self::evidence::Evidence;
pub use self::evidence::Verdict;
use crate::ratings::Duels;

#[derive(Debug, thiserror::Error)]
pub enum CompareError {
    #[error(transparent)]
    Run(#[from] RunError),
    #[error("`{bot}` does not load: {fault}")]
    Load { bot: String, fault: Box<Fault> },
    #[error("the rules failed in the match with seed {seed}\n{message}")]
    Rules { seed: Seed, message: String },
}

pub struct CompareOptions {
    pub bots: [NamedBot; 2],
    pub seed: Seed,
    /// Shares within this many percentage points of a half count as equal.
    pub margin: u8,
    pub max_matches: u64,
}

#[derive(Debug, Serialize)]
pub struct Comparison {
    pub bots: [String; 2],
    #[serde(serialize_with = "agon_runner::result::seed")]
    pub seed: Seed,
    pub verdict: Verdict,
    /// The name of the stronger bot.
    pub stronger: Option<String>,
    pub matches: u64,
    /// As the first bot sees them.
    #[serde(flatten)]
    pub duels: Duels,
    /// The first bot's share of the points, and its 95% interval.
    pub share: f64,
    pub low: f64,
    pub high: f64,
    pub forfeits: [u64; 2],
    /// Each bot's first fault.
    pub faults: [Option<String>; 2],
    /// Whether the seed made no difference to any match.
    pub repeats: bool,
    /// The seed of a match that the second bot won, and the bot in each of its seats.
    #[serde(skip)]
    pub first_loss: Option<(Seed, Vec<usize>)>,
}

/// Which bot has `seat` in a round's first or second match.
fn bot_in(seat: usize, leg: usize) -> usize {
    (seat + leg) % 2
}

pub fn compare(
    game: &Arc<dyn Game>,
    setup: Setup,
    threads: usize,
    options: &CompareOptions,
    mut progress: impl FnMut(&Comparison),
) -> Result<Comparison, CompareError> {
    let CompareOptions { bots, seed, margin, max_matches } = options;
    let seats = game.info().seats.len();
    let jobs = (0..max_matches / 2 * 2).map(|number| {
        let seated = (0..seats).map(|seat| bots[bot_in(seat, (number % 2) as usize)].clone());
        (number, MatchJob::new(seed.derive("compare", number / 2), seated.collect()))
    });
    let mut running =
        RunningComparison::new(bots.each_ref().map(|bot| bot.name.clone()), *seed, *margin);
    let (mut early, mut judged) = (BTreeMap::new(), Ok(()));
    let digest = |number, Played { record, .. }| (number, without_details(record));
    play_many(game, setup, threads, jobs, digest, |(number, record)| {
        early.insert(number, record);
        loop {
            let legs = [running.so_far.matches, running.so_far.matches + 1];
            if !legs.iter().all(|leg| early.contains_key(leg)) {
                return ControlFlow::Continue(());
            }
            judged =
                running.round(&Vec::from_iter(legs.iter().filter_map(|leg| early.remove(leg))));
            progress(&running.so_far);
            if judged.is_err() || running.so_far.verdict != Verdict::Unclear {
                return ControlFlow::Break(());
            }
        }
    })?;
    judged.map(|()| running.so_far)
}

/// Records wait for slower ones before them, so they keep only what is judged.
fn without_details(mut record: Record) -> Record {
    record.moves = Vec::new();
    for seat in &mut record.seats {
        (seat.log, seat.marks, seat.decisions) = Default::default();
    }
    record
}

struct RunningComparison {
    evidence: Evidence,
    /// Up to three different matches.
    digests: BTreeSet<[u8; 16]>,
    so_far: Comparison,
}

impl RunningComparison {
    fn new(bots: [String; 2], seed: Seed, margin: u8) -> RunningComparison {
        let so_far = Comparison {
            bots,
            seed,
            verdict: Verdict::Unclear,
            stronger: None,
            matches: 0,
            duels: Duels::default(),
            share: 0.5,
            low: 0.0,
            high: 1.0,
            forfeits: [0; 2],
            faults: [None, None],
            repeats: false,
            first_loss: None,
        };
        RunningComparison {
            evidence: Evidence::new(margin.into()),
            digests: BTreeSet::new(),
            so_far,
        }
    }

    fn round(&mut self, legs: &[Record]) -> Result<(), CompareError> {
        for (leg, record) in legs.iter().enumerate() {
            self.inspect(record, leg)?;
        }
        let (duels, so_far) = (duels(legs), &mut self.so_far);
        self.evidence.add(duels.share().unwrap_or(0.5));
        so_far.matches += 2;
        so_far.duels += duels;
        so_far.share = so_far.duels.share().unwrap_or(0.5);
        let (low, high) = self.evidence.interval();
        (so_far.low, so_far.high) =
            ((low as f64 / 100.0).min(so_far.share), (high as f64 / 100.0).max(so_far.share));
        so_far.repeats = self.digests.len() <= 2 && so_far.matches > 2;
        so_far.verdict = self.evidence.verdict();
        so_far.stronger = match so_far.verdict {
            Verdict::First => Some(so_far.bots[0].clone()),
            Verdict::Second => Some(so_far.bots[1].clone()),
            Verdict::Equal | Verdict::Unclear => None,
        };
        Ok(())
    }

    fn inspect(&mut self, record: &Record, leg: usize) -> Result<(), CompareError> {
        if let Ending::RuleFault(message) = &record.ending {
            return Err(CompareError::Rules { seed: record.seed, message: message.clone() });
        }
        if self.digests.len() < 3 {
            self.digests.insert(record.digest);
        }
        let seated = || (0..record.seats.len()).map(|seat| bot_in(seat, leg));
        let is_lost = seated().zip(&record.seats).all(|(bot, seat)| bot == 1 || seat.rank > 1);
        if is_lost && record.seats.len() > 1 {
            self.so_far.first_loss.get_or_insert_with(|| (record.seed, seated().collect()));
        }
        for bot in 0..2 {
            let own = || record.seats.iter().enumerate().filter(|(at, _)| bot_in(*at, leg) == bot);
            self.so_far.forfeits[bot] += u64::from(own().any(|(_, seat)| seat.forfeit.is_some()));
            match own().find_map(|(_, seat)| seat.faults.first()) {
                Some(fault) if fault.kind == FaultKind::Load => {
                    let (bot, fault) = (self.so_far.bots[bot].clone(), Box::new(fault.clone()));
                    return Err(CompareError::Load { bot, fault });
                }
                Some(fault) => _ = self.so_far.faults[bot].get_or_insert_with(|| fault.to_string()),
                None => {}
            }
        }
        Ok(())
    }
}

/// Each seat of the first bot against each of the second. Bots that play alone compare scores.
fn duels(legs: &[Record]) -> Duels {
    let mut duels = Duels::default();
    if let ([first], [second]) = (&legs[0].seats[..], &legs[1].seats[..]) {
        duels.note(
            (first.forfeit.is_none(), first.score).cmp(&(second.forfeit.is_none(), second.score)),
        );
    }
    for (leg, record) in legs.iter().enumerate() {
        let ranks = |bot| {
            let own = (0..record.seats.len()).filter(move |seat| bot_in(*seat, leg) == bot);
            own.map(|seat| Reverse(record.seats[seat].rank))
        };
        ranks(0).for_each(|first| ranks(1).for_each(|second| duels.note(first.cmp(&second))));
    }
    duels
}
