//! What feedback tells of a bot beyond the standings: its fuel and its faults.

use agon_core::Fault;
use agon_tournament::{Outcome, Results, StoreError};
use serde::Serialize;

/// How many of a bot's faulty matches are opened to show its faults.
const FAULTY_SAMPLES: usize = 8;
const MAX_FAULTS: usize = 10;

/// One bot's totals.
#[derive(Clone, Debug, Default, Serialize)]
pub struct BotTotals {
    pub faulty_matches: u64,
    pub decisions: u64,
    /// The fuel of its decisions, without what it took to start.
    pub fuel: u64,
    /// The fuel of its costliest decision.
    pub peak_fuel: u64,
    /// Whether it set a move in any match.
    pub moved: bool,
    /// Some matches with faults, from all over the schedule.
    #[serde(skip)]
    faulty: Vec<Outcome>,
}

/// A fault, and the match that it was found in.
pub struct FaultSample {
    pub fault: Fault,
    pub outcome: Outcome,
}

/// Adds a match to the tallies of its bots.
pub fn count(tallies: &mut [BotTotals], outcome: &Outcome) {
    for (at, seat) in outcome.seats.iter().enumerate() {
        let tally = &mut tallies[seat.bot];
        tally.moved |= seat.moved;
        tally.decisions += seat.decisions;
        tally.fuel = tally.fuel.saturating_add(seat.fuel - seat.start_fuel);
        tally.peak_fuel = tally.peak_fuel.max(seat.peak_fuel);
        // A reference bot may fill several seats.
        let is_counted = outcome.seats[..at].iter().any(|it| it.bot == seat.bot && it.faults > 0);
        if seat.faults > 0 && !is_counted {
            tally.faulty_matches += 1;
            if tally.faulty_matches.is_power_of_two() && tally.faulty.len() < FAULTY_SAMPLES {
                tally.faulty.push(outcome.clone());
            }
        }
    }
}

impl BotTotals {
    /// A fault of `bot` for each place and kind.
    pub fn samples(&self, bot: usize, results: &Results) -> Result<Vec<FaultSample>, StoreError> {
        let mut samples: Vec<FaultSample> = Vec::new();
        for outcome in &self.faulty {
            let seats = results.record(outcome)?.seats.into_iter().zip(&outcome.seats);
            for fault in seats.filter(|(_, seat)| seat.bot == bot).flat_map(|(seat, _)| seat.faults)
            {
                let is_known = |known: &FaultSample| {
                    (known.fault.kind, &known.fault.place) == (fault.kind, &fault.place)
                };
                if samples.len() < MAX_FAULTS && !samples.iter().any(is_known) {
                    samples.push(FaultSample { fault, outcome: outcome.clone() });
                }
            }
        }
        Ok(samples)
    }
}
