//! Plays the knockout's matches that the store lacks.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use agon_core::{Record, Seed};
use agon_runner::bots::Hash;
use agon_runner::play::MatchJob;
use agon_scripting::TARIFF_VERSION;

use super::draw::{Origin, Pairing, Section, pairings};
use super::tie::{DecidedBy, matches_needed, pair_of};
use super::{Bracket, Elimination, KnockoutOptions, Tie, TieMatch, TieSide};
use crate::batch::play_batch;
use crate::estimate::{Estimate, Pace};
use crate::key::{Key, match_key, parameters, rules_hash};
use crate::store::{StoreError, StoreProblem};
use crate::{PlanError, Results, Tournament, TournamentError, opening};

pub enum KnockoutProgress {
    /// Matches among this many bots are about to be played.
    Starting {
        bots: usize,
    },
    Estimate(Estimate),
}

struct Knockout<'a> {
    tournament: &'a Tournament,
    best_of: u32,
    rules: Hash,
    opening: u8,
    /// From the first seed to the last, positions in the plan's list.
    seeding: Vec<usize>,
}

impl Tournament {
    /// Plays a knockout among the bots that are not references, seeded by their `ranks`. A bot that
    /// has none comes last, and lots are drawn among equals.
    pub fn run_knockout(
        &self,
        options: &KnockoutOptions,
        ranks: &BTreeMap<String, u64>,
        threads: usize,
        mut report: impl FnMut(KnockoutProgress),
    ) -> Result<Bracket, TournamentError> {
        let KnockoutOptions { game, setup, opening, elimination, best_of, top } = options;
        let (Results { store, plan }, info) = (&self.results, game.info());
        let mut seeding =
            Vec::from_iter((0..plan.bots.len()).filter(|at| !plan.bots[*at].reference));
        seeding.sort_by_cached_key(|at| {
            let name = &plan.bots[*at].name;
            let lot = plan.seed.derive(&format!("knockout lot\0{name}"), 0).0;
            (ranks.get(name).copied().unwrap_or(u64::MAX), lot)
        });
        seeding.truncate(top.unwrap_or(usize::MAX));
        let bots = seeding.len();
        if bots < 2 {
            return Err(PlanError::TooFewForKnockout.into());
        }
        let knockout = Knockout {
            tournament: self,
            best_of: *best_of,
            rules: rules_hash(&info.source, &parameters(info), setup.limits, TARIFF_VERSION),
            opening: opening.unwrap_or_else(|| opening::usual_steps(&**game, setup.limits)),
            seeding,
        };

        let pairings = pairings(bots, *elimination);
        let mut ties: Vec<Option<Tie>> = vec![None; pairings.len()];
        let (mut pace, mut played_now) = (Pace::new(threads), 0);
        loop {
            let mut missing = Vec::new();
            for (at, pairing) in pairings.iter().enumerate() {
                if ties[at].is_none()
                    && let Some(seeds) = seeds_in(pairing, &ties)
                {
                    ties[at] = store.reading(|| {
                        knockout.read_tie(at + 1, pairing, seeds, setup.stall, &mut missing)
                    })?;
                }
            }
            if missing.is_empty() {
                break;
            }
            if played_now == 0 {
                report(KnockoutProgress::Starting { bots });
            }
            played_now += missing.len() as u64;
            // Each tie that is sure to be played, and cannot begin yet, takes at least this many.
            let is_waiting = |(pairing, tie): &(&Pairing, &Option<Tie>)| {
                tie.is_none() && seeds_in(pairing, &ties).is_none()
            };
            let waiting = pairings.iter().zip(&ties).filter(is_waiting).count() as u64;
            let waiting = waiting.saturating_sub((*elimination == Elimination::Double).into());
            let known = played_now + waiting * u64::from(matches_needed(*best_of, 0, 0));
            let watch = |has_ended| {
                if let Some(estimate) = pace.count(has_ended, known) {
                    report(KnockoutProgress::Estimate(estimate));
                }
            };
            play_batch::<TournamentError>(game, *setup, threads, missing, store, watch)?;
        }

        let ties = Vec::from_iter(ties.into_iter().flatten());
        let matches = || ties.iter().flat_map(|tie| &tie.matches);
        Ok(Bracket {
            elimination: *elimination,
            best_of: *best_of,
            champion: ties.last().expect("two bots have a final").winner.clone(),
            matches: matches().count() as u64,
            played_now,
            void: matches().filter(|played| played.void).count() as u64,
            seeding: knockout.seeding.iter().map(|at| plan.bots[*at].name.clone()).collect(),
            ties,
        })
    }
}

/// The seeds of a tie's bots. `None` while they are not known, and for a needless second final.
fn seeds_in(pairing: &Pairing, ties: &[Option<Tie>]) -> Option<[usize; 2]> {
    let side = |number: usize, won: bool| {
        let tie = ties[number - 1].as_ref()?;
        let is_over = tie.section == Section::Final && tie.winner == tie.sides[0].bot;
        tie.sides.iter().find(|side| !is_over && (side.bot == tie.winner) == won).map(|it| it.seed)
    };
    let [first, second] = pairing.origins.map(|origin| match origin {
        Origin::Seed(seed) => Some(seed),
        Origin::WinnerOf(number) => side(number, true),
        Origin::LoserOf(number) => side(number, false),
    });
    Some([first?, second?])
}

impl Knockout<'_> {
    /// The tie, if the store has all of its matches. Otherwise its next ones are added to `missing`.
    fn read_tie(
        &self,
        number: usize,
        pairing: &Pairing,
        seeds: [usize; 2],
        stall: std::time::Duration,
        missing: &mut Vec<(Key, MatchJob)>,
    ) -> Result<Option<Tie>, StoreError> {
        let Results { store, plan } = &self.tournament.results;
        let bots = seeds.map(|seed| self.seeding[seed - 1]);
        let names = bots.map(|bot| plan.bots[bot].name.clone());
        let (mut matches, known) = (Vec::<TieMatch>::new(), missing.len());
        let wins = loop {
            let wins = names.each_ref().map(|name| {
                matches.iter().filter(|played| played.winner.as_ref() == Some(name)).count()
            });
            let played = matches.len() as u32;
            let needed = matches_needed(self.best_of, played, wins[0].abs_diff(wins[1]) as u32);
            if needed == 0 {
                break wins;
            }
            for index in played..played + needed {
                let (seed, seats, key) = self.schedule(number, bots, index);
                if store.has(&key, stall)? {
                    matches.push(self.read_match(seats, key)?);
                } else {
                    let seats = seats.map(|bot| self.tournament.entries[bot].clone());
                    missing.push((key, MatchJob::new(seed, seats.into())));
                }
            }
            if missing.len() > known {
                return Ok(None);
            }
        };
        let (is_second_winner, decided_by) = match wins[0].cmp(&wins[1]) {
            Ordering::Equal => (seeds[1] < seeds[0], DecidedBy::Seeding),
            order if matches.len() as u32 > self.best_of => {
                (order.is_lt(), DecidedBy::ExtraMatches)
            }
            order => (order.is_lt(), DecidedBy::Matches),
        };
        let side = |at: usize| TieSide {
            bot: names[at].clone(),
            seed: seeds[at],
            from: pairing.origins[at],
            wins: wins[at],
        };
        Ok(Some(Tie {
            number,
            section: pairing.section,
            round: pairing.round,
            title: pairing.title.clone(),
            sides: [side(0), side(1)],
            winner: names[usize::from(is_second_winner)].clone(),
            decided_by,
            matches,
        }))
    }

    /// The seed, the seats and the key of the match at `index` in a tie. Stores depend on this.
    fn schedule(&self, tie: usize, mut bots: [usize; 2], index: u32) -> (Seed, [usize; 2], Key) {
        let plan = &self.tournament.results.plan;
        let identity = |bot: usize| agon_runner::hash(&(&plan.bots[bot].name, plan.bots[bot].hash));
        let both = blake3::Hash::from(agon_runner::hash(&bots.map(identity)));
        let (pair, is_second) = pair_of(self.best_of, index);
        let seed = plan.seed.derive(&format!("knockout\0{tie}\0{both}"), pair.into());
        // The lot matters for the last match of an odd number, which has no partner.
        if (seed.stream("seating", 0).below(2) == 1) != is_second {
            bots.reverse();
        }
        let seed = seed.with_opening(self.opening);
        (seed, bots, match_key(&self.rules, seed, &bots.map(identity)))
    }

    fn read_match(&self, seats: [usize; 2], key: Key) -> Result<TieMatch, StoreError> {
        let Results { store, plan } = &self.tournament.results;
        let summary =
            store.summary(&key)?.ok_or_else(|| StoreProblem::DamagedMatch.at(store.path()))?;
        let bots = seats.map(|bot| plan.bots[bot].name.clone());
        let is_ahead = |seat: &usize| summary.seats[*seat].rank < summary.seats[1 - seat].rank;
        let winner = (0..2).find(is_ahead).filter(|_| !summary.void);
        Ok(TieMatch {
            scores: [0, 1].map(|seat| summary.seats[seat].score.points),
            winner: winner.map(|seat| bots[seat].clone()),
            bots,
            void: summary.void,
            key,
        })
    }
}

impl Results {
    /// The record of a knockout's match, with the names that `played` has for its bots.
    pub fn knockout_record(&self, played: &TieMatch) -> Result<Record, StoreError> {
        let record = self.store.record(&played.key)?;
        let mut record = record.ok_or_else(|| StoreProblem::DamagedMatch.at(self.store.path()))?;
        record.seats.iter_mut().zip(&played.bots).for_each(|(seat, bot)| seat.bot.clone_from(bot));
        Ok(record)
    }
}
