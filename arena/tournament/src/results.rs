//! Reads the results of a folder's current tournament.

use std::collections::BTreeMap;
use std::path::Path;

use agon_core::{Record, Replay, Seed};
use agon_runner::bots::Hash;
use agon_runner::positions::PositionSet;

use super::key::Key;
use super::ladder::{Ladder, LadderError, LadderReader};
use super::plan::Plan;
use super::positions::{self, PositionsResult};
use super::schedule::ScheduledMatch;
use super::store::{Damage, MatchSummary, SeatOutcome, Store, StoreError, StoreProblem};

/// The store's name in a tournament's folder.
pub const STORE_FILE: &str = "results.sqlite";

/// How one match ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// Its place in the schedule, from 1.
    pub number: u64,
    /// The rotations of a group share it, as do all who meet one reference in one round.
    pub seed: Seed,
    pub steps: u32,
    /// The rules failed, so the match counts for nobody.
    pub void: bool,
    pub seats: Vec<SeatOutcome>,
    /// Equal digests are equal matches. `None` for a match that Agon 0.1 stored.
    pub digest: Option<[u8; 16]>,
    key: Key,
}

impl Outcome {
    /// The outcome of a match that is in no schedule. Its seats' `bot` is left to the caller, and
    /// since a record does not tell who chose a move, every seat counts as having `moved`.
    pub fn of(record: &Record) -> Outcome {
        let MatchSummary { steps, void, seats, digest } =
            MatchSummary::of(record, &vec![true; record.seats.len()]);
        Outcome { number: 0, seed: record.seed, steps, void, seats, digest, key: Key::default() }
    }

    /// The bot that ranked above every other bot. A game for one has no winner.
    pub fn winner(&self) -> Option<usize> {
        let mut firsts = self.seats.iter().filter(|seat| seat.rank == 1).map(|seat| seat.bot);
        let winner = firsts.next().filter(|_| self.seats.len() > 1 && !self.void)?;
        firsts.all(|bot| bot == winner).then_some(winner)
    }
}

pub struct Results {
    pub(super) store: Store,
    pub(super) plan: Plan,
}

impl Results {
    /// Opens a tournament's folder, or its store.
    pub fn open(path: &Path) -> Result<Results, StoreError> {
        let file = if path.is_file() { path.to_owned() } else { path.join(STORE_FILE) };
        let (store, plan) = Store::open(&file)?.ok_or_else(|| StoreProblem::Missing.at(path))?;
        Ok(Results { store, plan })
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The damage that was found, and left out, in this store and its shards since the last call.
    pub fn take_damage(&self) -> Vec<Damage> {
        self.store.take_damage()
    }

    /// Reads the results on one of the plan's [`ladders`](Plan::ladders).
    pub fn ladder<'a>(&'a self, ladder: &'a Ladder) -> LadderReader<'a> {
        LadderReader::new(ladder, vec![&self.store], self.plan.stall)
    }

    /// How the students' files did in these test positions, unless a match is missing.
    pub fn positions(
        &self,
        set: &PositionSet,
    ) -> Result<Option<BTreeMap<Hash, PositionsResult>>, LadderError> {
        positions::read(set, self.plan.graded_files(), &self.store)
    }

    /// Visits the matches in the schedule's order, and returns how many have not been played.
    pub fn outcomes(&self, mut visit: impl FnMut(Outcome)) -> Result<u64, StoreError> {
        self.store.reading(|| {
            self.plan.matches().try_fold(0, |missing, scheduled| {
                Ok(missing + u64::from(self.outcome_of(scheduled)?.map(&mut visit).is_none()))
            })
        })
    }

    pub fn outcome(&self, number: u64) -> Result<Outcome, StoreError> {
        let scheduled = self.plan.matches().find(|scheduled| scheduled.number == number);
        let problem = match scheduled.map(|scheduled| self.outcome_of(scheduled)).transpose()? {
            Some(Some(outcome)) => return Ok(outcome),
            // A match whose key is damaged cannot be found.
            Some(None) if self.store.inspect()?.is_some() => StoreProblem::DamagedMatch,
            _ => StoreProblem::NoMatch(number),
        };
        Err(problem.at(self.store.path()))
    }

    pub fn record(&self, outcome: &Outcome) -> Result<Record, StoreError> {
        let record = self.store.record(&outcome.key)?;
        record.ok_or_else(|| StoreProblem::NoMatch(outcome.number).at(self.store.path()))
    }

    pub fn replay(&self, outcome: &Outcome) -> Result<Replay, StoreError> {
        Ok(Replay { source: self.plan.source.clone(), record: self.record(outcome)? })
    }

    fn outcome_of(&self, scheduled: ScheduledMatch) -> Result<Option<Outcome>, StoreError> {
        let ScheduledMatch { number, seed, bots, key } = scheduled;
        Ok(self.store.summary(&key)?.map(|MatchSummary { steps, void, mut seats, digest }| {
            seats.iter_mut().zip(bots).for_each(|(seat, bot)| seat.bot = bot);
            Outcome { number, seed, steps, void, seats, digest, key }
        }))
    }
}
