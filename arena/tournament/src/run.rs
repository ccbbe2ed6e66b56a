//! Plays the matches that a tournament's store lacks.

use std::collections::{BTreeMap, BTreeSet};

use agon_runner::bots::{Hash, NamedBot};
use agon_runner::play::{MatchJob, Played, play_many_watched};
use agon_runner::worker::{LOADED_BYTES, compiled_bytes};

use super::compile_order::CompileOrder;
use super::estimate::{Estimate, Estimator};
use super::ladder::{LadderProgress, LadderRunner};
use super::row_writer::RowWriter;
use super::schedule::ScheduledMatch;
use super::store::{Row, Store, StoreError};
use super::{Shard, Tournament, TournamentError};

/// The first matches are a random sample, this many per bot, from which the run is estimated.
const SAMPLE_PER_BOT: usize = 8;

pub enum Progress {
    /// This many matches are about to be played, and this many were there already.
    Starting {
        to_play: u64,
        stored: u64,
    },
    Played,
    Estimate(Estimate),
}

/// What a run has to play.
struct Backlog {
    /// A random sample, which is played first.
    sample: Vec<ScheduledMatch>,
    /// For each match of the schedule, whether it is to be played after the sample.
    later: Vec<bool>,
    /// Per bot, the seats that it takes in all of these.
    seats: Vec<u64>,
    to_play: u64,
    stored: u64,
}

impl Tournament {
    /// Plays what is missing of the schedule on `threads` cores, and returns how many matches that was.
    pub fn run(
        &self,
        threads: usize,
        mut report: impl FnMut(Progress),
    ) -> Result<u64, TournamentError> {
        let Backlog { sample, later, seats, to_play, stored } = self.backlog()?;
        report(Progress::Starting { to_play, stored });
        let grading = if to_play > 0 { self.fewest_grading_matches()? } else { 0 };
        let sampled = sample.len() as u64;
        let rest = self.results.plan.matches().zip(later).filter(|(_, later)| *later);
        let (entries, stall) = (&self.entries, self.setup.stall);
        let size = |bot: &NamedBot| {
            bot.build(self.game.info()).map(|built| built.as_deref().map_or(0, compiled_bytes))
        };
        let sizes: Vec<usize> = entries.iter().map(size).collect::<Result<_, _>>()?;
        let order = CompileOrder::new(&sizes, self.results.plan.seats, LOADED_BYTES);
        let rest =
            order.sort(rest.map(|(scheduled, _)| scheduled)).map(|scheduled| (scheduled, false));
        let jobs = order.sort(sample.into_iter()).map(|scheduled| (scheduled, true)).chain(rest);
        let jobs = jobs.map(|(scheduled, timed)| {
            let bots = scheduled.bots.iter().map(|bot| entries[*bot].clone()).collect();
            let job = MatchJob { seed: scheduled.seed, bots, timed };
            ((scheduled, timed), job)
        });
        let digest = |(scheduled, timed): (ScheduledMatch, bool), played: Played| {
            let row = Row::new(scheduled.key, &played, stall);
            let times = scheduled.bots.into_iter().zip(played.times).filter(|_| timed);
            (row, times.collect::<Vec<_>>())
        };

        let mut estimator = Estimator::new(to_play, sampled, &seats, grading, threads);
        let mut writer = RowWriter::new(&self.results.store);
        let sink = |ended: Option<(Row, Vec<_>)>| {
            let (row, times) = ended.unzip();
            if row.is_some() {
                report(Progress::Played);
            }
            if let Some(estimate) = estimator.count(times.as_deref()) {
                report(Progress::Estimate(estimate));
            }
            writer.push(row)
        };
        let threads = threads.min(to_play as usize);
        let played = play_many_watched(&self.game, self.setup, threads, jobs, digest, sink);
        writer.finish()?;
        played?;
        Ok(to_play)
    }

    /// Plays what the students' grades still need, and returns how many matches that was.
    pub fn run_ladder(
        &self,
        threads: usize,
        mut report: impl FnMut(LadderProgress),
    ) -> Result<u64, TournamentError> {
        let (store, mut played) = (&self.results.store, self.run_positions(threads)?);
        for (runner, bots) in self.ladders() {
            played += runner.play(&bots, store, self.main_store(), threads, &mut report)?;
        }
        Ok(played)
    }

    fn fewest_grading_matches(&self) -> Result<u64, StoreError> {
        let stores = Vec::from_iter([&self.results.store].into_iter().chain(self.main_store()));
        let fewest = |(runner, bots): (LadderRunner, Vec<NamedBot>)| {
            runner.fewest_matches(&bots, stores.clone())
        };
        self.ladders().into_iter().map(fewest).sum()
    }

    /// For a shard, the folder's main store.
    fn main_store(&self) -> Option<&Store> {
        self.shard.as_ref().and_then(|(_, main)| main.as_ref())
    }

    /// The ladder on each of its seeds, with the bots that this process grades on it.
    fn ladders(&self) -> Vec<(LadderRunner, Vec<NamedBot>)> {
        let Some(ladder) = &self.ladder else { return Vec::new() };
        let mut ladders = Vec::new();
        for (seeded, graded) in self.results.plan.ladders() {
            let bots = self.bots_to_grade(|files| graded.contains(&files));
            ladders.push((ladder.on_seed(seeded.seed), bots));
        }
        ladders
    }

    /// The part of [`Tournament::run_ladder`] that plays the test positions.
    pub fn run_positions(&self, threads: usize) -> Result<u64, TournamentError> {
        let (bots, store) = (self.bots_to_grade(|_| true), &self.results.store);
        Ok(crate::positions::play(&self.positions, &bots, store, threads)?)
    }

    fn bots_to_grade(&self, is_wanted: impl Fn(Hash) -> bool) -> Vec<NamedBot> {
        let plan = &self.results.plan;
        let shard = self.shard.as_ref().map(|(shard, _)| *shard);
        // A bot's next matches depend on its results so far, so one shard plays them all.
        let numbered = plan.graded_files().into_iter().zip(1..);
        let ours =
            numbered.filter(|(_, at)| shard.is_none_or(|own| Shard::of(*at, own.count) == own));
        let ours: BTreeSet<_> = ours.map(|(files, _)| files).collect();
        let bots = plan.bots.iter().zip(&self.entries);
        let bots = bots.filter(|(bot, _)| {
            bot.files.is_some_and(|files| ours.contains(&files) && is_wanted(files))
        });
        bots.map(|(_, entry)| entry.clone()).collect()
    }

    fn backlog(&self) -> Result<Backlog, StoreError> {
        let (store, plan) = (&self.results.store, &self.results.plan);
        let main = self.main_store();
        let is_ours = |scheduled: &ScheduledMatch| {
            self.shard
                .as_ref()
                .is_none_or(|(own, _)| Shard::of(scheduled.number, own.count) == *own)
        };
        let (mut later, mut seats) = (Vec::new(), vec![0; plan.bots.len()]);
        let (mut to_play, mut stored) = (0, 0);
        // Keys are hashes, so the lowest of them are a random sample, in random order.
        let mut sample = BTreeMap::new();
        let mut scan = || {
            for scheduled in plan.matches() {
                later.push(false);
                if !is_ours(&scheduled) {
                    continue;
                }
                let is_in = |store: &Store| store.has(&scheduled.key, plan.stall);
                if is_in(store)? || main.map_or(Ok(false), is_in)? {
                    stored += 1;
                    continue;
                }
                to_play += 1;
                scheduled.bots.iter().for_each(|bot| seats[*bot] += 1);
                sample.insert(scheduled.key, scheduled);
                if sample.len() > SAMPLE_PER_BOT * plan.bots.len()
                    && let Some((_, spare)) = sample.pop_last()
                {
                    later[spare.number as usize - 1] = true;
                }
            }
            Ok(())
        };
        store.reading(|| main.unwrap_or(store).reading(&mut scan))?;
        Ok(Backlog { sample: sample.into_values().collect(), later, seats, to_play, stored })
    }
}
