//! A ladder's matches, and what a store knows of them.

use std::fmt;
use std::time::Duration;

use agon_core::{FaultKind, Place, Seed};
use agon_runner::bots::Hash;
use serde::Serialize;

use super::{Band, Ladder, LadderResult, RungRecord, Scale};
use crate::key::{Key, match_key};
use crate::ratings::Duels;
use crate::store::{MatchSummary, SeatOutcome, Store, StoreError, StoreProblem};

/// How many faulty matches of each rung are opened to find a bot's faults.
const FAULT_SAMPLES: usize = 4;

pub(crate) struct LadderMatch {
    pub seed: Seed,
    /// Each seat's files.
    pub bots: Vec<Hash>,
    pub key: Key,
}

/// Where a bot faulted. It has no message or step, through which a bot could tell of the deal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct FaultSite {
    pub kind: FaultKind,
    /// `None` for a place that is not a line of the bot's source.
    pub place: Option<Place>,
}

impl fmt::Display for FaultSite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Some(place) => write!(f, "{} at {place}", self.kind),
            None => self.kind.fmt(f),
        }
    }
}

/// Reads a ladder's results from stores, and notes the matches that they lack.
pub struct LadderReader<'a> {
    ladder: &'a Ladder,
    stores: Vec<&'a Store>,
    stall: Duration,
    bands: Option<Vec<Band>>,
    pub(crate) missing: Vec<LadderMatch>,
}

impl<'a> LadderReader<'a> {
    /// A match in which a bot stalled past a limit below `stall` counts as missing.
    pub(crate) fn new(ladder: &'a Ladder, stores: Vec<&'a Store>, stall: Duration) -> Self {
        LadderReader { ladder, stores, stall, bands: None, missing: Vec::new() }
    }

    /// The result of the bot with this [`files_hash`](super::files_hash), if all of it is played.
    pub fn result(&mut self, files: Hash) -> Result<Option<LadderResult>, StoreError> {
        let ladder = self.ladder;
        if self.bands.is_none() {
            self.bands = self.baseline()?.map(|baseline| ladder.bands(&baseline));
        }
        let Some(bands) = self.bands.clone() else { return Ok(None) };
        self.reading(|this| {
            ladder.sample_bot(&bands, |rung, deal, record: &mut _| {
                this.add_deal(files, rung, deal, record)
            })
        })
    }

    /// Each kind and place of fault in a sample of the result's matches.
    pub fn faults(&self, result: &LadderResult) -> Result<Vec<FaultSite>, StoreError> {
        let mut sites = Vec::new();
        for (key, seat) in result.rungs.iter().flat_map(|(record, _)| &record.fault_samples) {
            let stored = self.stores.iter().find_map(|store| store.record(key).transpose());
            let Some(mut record) = stored.transpose()? else { continue };
            for fault in record.seats.swap_remove(*seat).faults {
                let place = fault.place.filter(|place| place.text.is_some());
                let site = FaultSite { kind: fault.kind, place };
                if !sites.contains(&site) {
                    sites.push(site);
                }
            }
        }
        Ok(sites)
    }

    pub(super) fn baseline(&mut self) -> Result<Option<Vec<RungRecord>>, StoreError> {
        let ladder = self.ladder;
        self.reading(|this| {
            ladder.sample_baseline(|rung, deal, record: &mut _| {
                this.add_deal(ladder.random, rung, deal, record)
            })
        })
    }

    /// The matches in the first batches of those `bots` that have not begun a rung.
    pub(super) fn first_batches(
        &mut self,
        bots: impl Iterator<Item = Hash>,
    ) -> Result<u64, StoreError> {
        let ladder = self.ladder;
        self.reading(|this| {
            let mut unbegun = 0;
            for files in bots {
                for rung in 0..ladder.rungs.len() {
                    let first = ladder.deal(files, rung, 0).swap_remove(0);
                    unbegun += u64::from(this.summary(&first.key)?.is_none());
                }
            }
            Ok(unbegun * u64::from(ladder.first_deals()) * ladder.seats as u64)
        })
    }

    fn reading<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let (first, last) = (self.stores[0], self.stores[self.stores.len() - 1]);
        first.reading(|| last.reading(|| read(self)))
    }

    fn summary(&self, key: &Key) -> Result<Option<MatchSummary>, StoreError> {
        for store in &self.stores {
            let summary = match store.summary(key) {
                Ok(Some(summary)) => summary,
                // A damaged match is played again.
                Ok(None) | Err(StoreError { problem: StoreProblem::DamagedMatch, .. }) => continue,
                Err(error) => return Err(error),
            };
            if !summary.seats.iter().any(|seat| seat.stalled) || store.has(key, self.stall)? {
                return Ok(Some(summary));
            }
        }
        Ok(None)
    }

    fn add_deal(
        &mut self,
        files: Hash,
        rung: usize,
        deal: u32,
        record: &mut RungRecord,
    ) -> Result<bool, StoreError> {
        let matches = self.ladder.deal(files, rung, deal);
        let (count, mut played) = (matches.len(), Vec::new());
        for wanted in matches {
            match self.summary(&wanted.key)? {
                Some(summary) => played.push((wanted.key, summary)),
                None => self.missing.push(wanted),
            }
        }
        if played.len() < count {
            return Ok(false);
        }
        let mut duels = Duels::default();
        for (seat, (key, summary)) in played.iter().enumerate().take(self.ladder.seats) {
            // Alone in a game, the bot is compared with the reference bot's match on that seed.
            let rivals = if self.ladder.seats == 1 { &played[1].1 } else { summary };
            if summary.void || rivals.void {
                record.void += 1;
                continue;
            }
            let own = &summary.seats[seat];
            let is_rival = |(at, _): &(usize, _)| *at != seat || self.ladder.seats == 1;
            for (_, rival) in rivals.seats.iter().enumerate().filter(is_rival) {
                duels.note(self.ladder.duel(own, rival));
                record.reference_fails_to_load |= rival.forfeit && rival.decisions == 0;
            }
            record.matches += 1;
            let faults_count = self.ladder.scale.plays_on_after_faults();
            record.failures += u64::from(own.forfeit || faults_count && own.faults > 0);
            record.moved |= own.moved;
            if own.faults > 0 && record.fault_samples.len() < FAULT_SAMPLES {
                record.fault_samples.push((*key, seat));
            }
        }
        record.add_deal(duels);
        Ok(true)
    }
}

impl Ladder {
    /// One match with the bot in each seat. In a game for one, the reference bot's match follows.
    fn deal(&self, files: Hash, rung: usize, deal: u32) -> Vec<LadderMatch> {
        let reference = self.rungs[rung].files;
        // Deals follow the reference bot's files, so that a change to one rung leaves the others.
        let purpose = blake3::Hash::from(reference).to_hex();
        let seed = self.seed.derive(&purpose, deal.into()).with_opening(self.opening);
        let with_bot_in = |own: usize| {
            let bots: Vec<Hash> =
                (0..self.seats).map(|seat| if seat == own { files } else { reference }).collect();
            LadderMatch { seed, key: match_key(&self.rules, seed, &bots), bots }
        };
        (0..self.seats.max(2)).map(with_bot_in).collect()
    }

    fn duel(&self, own: &SeatOutcome, rival: &SeatOutcome) -> std::cmp::Ordering {
        match self.scale {
            Scale::AboveRandom { .. } => own.score.cmp(&rival.score),
            _ if self.seats == 1 => (!own.forfeit, own.score).cmp(&(!rival.forfeit, rival.score)),
            _ => rival.rank.cmp(&own.rank),
        }
    }
}
