//! Plays the ladder's matches that a store lacks.

use std::collections::BTreeMap;
use std::sync::Arc;

use agon_core::{Game, Seed};
use agon_runner::bots::{self, Hash, NamedBot};
use agon_runner::play::{MatchJob, RunError, Setup};
use agon_scripting::{Submission, TARIFF_VERSION};

use super::matches::LadderMatch;
use super::{Ladder, LadderReader, Rung, Scale};
use crate::batch::play_batch;
use crate::estimate::{Estimate, Pace};
use crate::key::{parameters, rules_hash};
use crate::opening;
use crate::store::{Store, StoreError};

/// A batch is shuffled in parts of this many matches. So its first seconds meet every reference bot,
/// which an estimate needs, and yet few bots are in use at a time.
const SHUFFLED_TOGETHER: usize = 512;

#[derive(Debug, thiserror::Error)]
pub enum LadderError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Run(#[from] RunError),
    #[error(
        "the reference bot `{0}` does not load, so nobody can be graded against it; `agon check` \
         says why"
    )]
    BrokenReference(String),
}

/// What a ladder is made from, but for its seed. Points are in hundredths.
#[derive(Clone)]
pub struct LadderOptions {
    pub game: Arc<dyn Game>,
    pub setup: Setup,
    /// The steps of each match's opening, if not the game's usual number.
    pub opening: Option<u8>,
    /// The points for playing without failures.
    pub works: u32,
    /// Each reference bot, with its points.
    pub rungs: Vec<(NamedBot, u32)>,
    pub scale: Scale,
}

pub enum LadderProgress {
    /// This many matches are played next, for this many bots. Their results may call for more.
    Batch {
        matches: u64,
        bots: usize,
    },
    Played,
    Estimate(Estimate),
}

/// A ladder with all that is needed to play its matches.
#[derive(Clone)]
pub struct LadderRunner {
    game: Arc<dyn Game>,
    setup: Setup,
    ladder: Ladder,
    /// The reference bots and `random`, by their files.
    references: BTreeMap<Hash, NamedBot>,
}

/// Identifies a bot's files. The name of a bot's only file makes no difference, but its ending does.
pub fn files_hash(bot: &NamedBot) -> Hash {
    anonymous(bot).hash()
}

/// The bot as it plays on a ladder. Equal files share their matches, so these name no student.
fn anonymous(bot: &NamedBot) -> NamedBot {
    let submission = match &bot.submission().files[..] {
        _ if bot.is_bundled() => return bot.clone(),
        [(path, contents)] => {
            let ending = path.rsplit_once('.').map_or("", |(_, ending)| ending).to_lowercase();
            Submission::single(&format!("bot.{ending}"), contents.clone())
        }
        _ => Submission { name: "bot".to_owned(), ..bot.submission().clone() },
    };
    NamedBot::new("bot", submission)
}

impl LadderRunner {
    pub fn new(options: LadderOptions, seed: Seed) -> LadderRunner {
        let LadderOptions { game, mut setup, opening, works, rungs, scale } = options;
        if scale.plays_on_after_faults() {
            setup.limits.strikes = u32::MAX;
        }
        let random = bots::bundled("random", "").expect("`random` comes with Agon");
        let rung = |(bot, points): &(NamedBot, u32)| Rung {
            name: bot.name.clone(),
            files: files_hash(bot),
            points: *points,
        };
        let info = game.info();
        let ladder = Ladder {
            rules: rules_hash(&info.source, &parameters(info), setup.limits, TARIFF_VERSION),
            seats: info.seats.len(),
            seed,
            opening: opening.unwrap_or_else(|| opening::usual_steps(&*game, setup.limits)),
            works,
            rungs: rungs.iter().map(rung).collect(),
            scale,
            random: files_hash(&random),
        };
        let references = by_files(rungs.iter().map(|(bot, _)| bot).chain([&random]));
        LadderRunner { game, setup, ladder, references }
    }

    pub fn ladder(&self) -> &Ladder {
        &self.ladder
    }

    pub(crate) fn on_seed(&self, seed: Seed) -> LadderRunner {
        LadderRunner { ladder: self.ladder.on_seed(seed), ..self.clone() }
    }

    /// Reads the results in `store`.
    pub fn reader<'a>(&'a self, store: &'a Store) -> LadderReader<'a> {
        LadderReader::new(&self.ladder, vec![store], self.setup.stall)
    }

    /// How many matches `bots` are sure to need beyond those in `stores`.
    pub(crate) fn fewest_matches(
        &self,
        bots: &[NamedBot],
        stores: Vec<&Store>,
    ) -> Result<u64, StoreError> {
        LadderReader::new(&self.ladder, stores, self.setup.stall)
            .first_batches(by_files(bots).into_keys())
    }

    /// Plays into `store` what the results of `bots` still need, and returns how many matches that
    /// was. It plays no match that is in `other` already.
    pub fn play(
        &self,
        bots: &[NamedBot],
        store: &Store,
        other: Option<&Store>,
        threads: usize,
        mut report: impl FnMut(LadderProgress),
    ) -> Result<u64, LadderError> {
        let mut players = by_files(bots);
        let mut open: Vec<Hash> = players.keys().copied().collect();
        players.extend(self.references.clone());
        let stores = [store].into_iter().chain(other).collect();
        let (mut reader, mut played) =
            (LadderReader::new(&self.ladder, stores, self.setup.stall), 0);
        let mut pace = Pace::new(threads);
        while !open.is_empty() {
            let baseline = reader.baseline()?;
            let later = match baseline {
                Some(_) => 0,
                None => reader.first_batches(open.iter().copied())?,
            };
            if let Some(baseline) = baseline {
                self.check_references(baseline.iter())?;
                for files in std::mem::take(&mut open) {
                    match reader.result(files)? {
                        Some(result) => {
                            self.check_references(result.rungs.iter().map(|it| &it.0))?
                        }
                        None => open.push(files),
                    }
                }
            }
            let mut batch = std::mem::take(&mut reader.missing);
            // In a game for one, all bots are compared with the same matches of a reference bot.
            let mut keys = rustc_hash::FxHashSet::default();
            batch.retain(|wanted| keys.insert(wanted.key));
            if !batch.is_empty() {
                played += batch.len() as u64;
                report(LadderProgress::Batch { matches: batch.len() as u64, bots: open.len() });
                for part in batch.chunks_mut(SHUFFLED_TOGETHER) {
                    part.sort_by_key(|wanted| wanted.key);
                }
                let job = |LadderMatch { seed, bots, key }| {
                    let bots = bots.iter().map(|files| players[files].clone());
                    (key, MatchJob::new(seed, bots.collect()))
                };
                let jobs = batch.into_iter().map(job).collect();
                let watch = |has_ended| {
                    if has_ended {
                        report(LadderProgress::Played);
                    }
                    if let Some(estimate) = pace.count(has_ended, played + later) {
                        report(LadderProgress::Estimate(estimate));
                    }
                };
                play_batch::<LadderError>(&self.game, self.setup, threads, jobs, store, watch)?;
            }
        }
        Ok(played)
    }

    fn check_references<'a>(
        &self,
        records: impl Iterator<Item = &'a super::RungRecord>,
    ) -> Result<(), LadderError> {
        match records.zip(&self.ladder.rungs).find(|(record, _)| record.reference_fails_to_load) {
            Some((_, rung)) => Err(LadderError::BrokenReference(rung.name.clone())),
            None => Ok(()),
        }
    }
}

pub(crate) fn by_files<'a>(
    bots: impl IntoIterator<Item = &'a NamedBot>,
) -> BTreeMap<Hash, NamedBot> {
    bots.into_iter().map(anonymous).map(|bot| (bot.hash(), bot)).collect()
}
