//! Test positions for grades. Their matches are stored as any others, so none is played twice.

use std::collections::BTreeMap;

use agon_core::{Position, Seed};
use agon_runner::bots::{Hash, NamedBot};
use agon_runner::play::{MatchJob, RunError};
use agon_runner::positions::{PositionSet, TestPosition};
use agon_scripting::TARIFF_VERSION;
use rustc_hash::FxHashMap;

use crate::batch::play_batch;
use crate::key::{Key, match_key, parameters, rules_hash};
use crate::ladder::{LadderError, by_files};
use crate::store::{Store, StoreError};

/// How one bot did. It names no hidden position, so the bot's author may see all of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PositionsResult {
    /// Each public position's title, and whether the bot passed it.
    pub public: Vec<(String, bool)>,
    pub hidden: usize,
    pub hidden_passed: usize,
    /// Whether the bot set a move in any of them.
    pub moved: bool,
    /// The matches in which the rules failed.
    pub void: u64,
}

/// What a store tells of one bot in one position.
#[derive(Default)]
struct Attempt {
    failed: bool,
    moved: bool,
    void: u64,
    /// The matches to play next. With none, the rest is final.
    missing: Vec<(Seed, Key)>,
}

struct PositionReader<'a> {
    test: &'a TestPosition,
    store: &'a Store,
    rules: Hash,
    /// Whether the match with this seed and digest is a failure. Most bots play the same few.
    verdicts: FxHashMap<(Seed, Option<[u8; 16]>), bool>,
}

impl<'a> PositionReader<'a> {
    fn new(test: &'a TestPosition, store: &'a Store) -> PositionReader<'a> {
        let info = test.position.game.info();
        let rules = rules_hash(&info.source, &parameters(info), test.setup.limits, TARIFF_VERSION);
        PositionReader { test, store, rules, verdicts: FxHashMap::default() }
    }

    fn attempt(&mut self, files: Hash) -> Result<Attempt, LadderError> {
        let PositionReader { test, store, .. } = *self;
        let bots = test.seats(&files, &test.opponent.hash());
        let mut attempt = Attempt::default();
        for seed in (0..Position::SEEDS).map(Seed) {
            let key = match_key(&self.rules, seed, &bots);
            let read = || -> Result<_, StoreError> {
                if store.has(&key, test.setup.stall)? { store.summary(&key) } else { Ok(None) }
            };
            let Some(summary) = store.reading(read)? else {
                attempt.missing.push((seed, key));
                // Most failures show on the first seed, which spares the others.
                if seed == Seed(0) { break } else { continue }
            };
            if !attempt.missing.is_empty() {
                continue;
            }
            let own = &summary.seats[test.position.seat];
            attempt.moved |= own.moved;
            attempt.void += u64::from(summary.void);
            // A digest covers the moves and the states, but no fault.
            let is_plain = own.faults == 0 && !summary.void;
            attempt.failed = match self.verdicts.get(&(seed, summary.digest)) {
                Some(failed) if is_plain => *failed,
                _ => match store.record(&key)? {
                    Some(record) => test.position.judge(&record).map_err(RunError::from)?.is_some(),
                    None => {
                        attempt.missing.push((seed, key));
                        break;
                    }
                },
            };
            if is_plain {
                self.verdicts.insert((seed, summary.digest), attempt.failed);
            }
            if attempt.failed {
                break;
            }
        }
        Ok(attempt)
    }
}

/// Plays into `store` what the results of `bots` still need, and returns how many matches that was.
pub fn play(
    positions: &PositionSet,
    bots: &[NamedBot],
    store: &Store,
    threads: usize,
) -> Result<u64, LadderError> {
    let mut played = 0;
    for test in positions.iter() {
        let (mut reader, mut open) = (PositionReader::new(test, store), by_files(bots));
        while !open.is_empty() {
            let mut jobs = Vec::new();
            for (files, bot) in std::mem::take(&mut open) {
                for (seed, key) in reader.attempt(files)?.missing {
                    jobs.push((key, MatchJob::new(seed, test.seats(&bot, &test.opponent))));
                    open.insert(files, bot.clone());
                }
            }
            if jobs.is_empty() {
                break;
            }
            played += jobs.len() as u64;
            play_batch::<LadderError>(
                &test.position.game,
                test.setup,
                threads,
                jobs,
                store,
                |_| (),
            )?;
        }
    }
    Ok(played)
}

/// The result for each [`files_hash`](crate::ladder::files_hash), unless `store` lacks a match.
pub fn read(
    positions: &PositionSet,
    files: impl IntoIterator<Item = Hash>,
    store: &Store,
) -> Result<Option<BTreeMap<Hash, PositionsResult>>, LadderError> {
    let mut all = BTreeMap::from_iter(files.into_iter().map(|it| (it, PositionsResult::default())));
    for test in positions.iter() {
        let mut reader = PositionReader::new(test, store);
        for (files, result) in &mut all {
            let Attempt { failed, moved, void, missing } = reader.attempt(*files)?;
            if !missing.is_empty() {
                return Ok(None);
            }
            result.moved |= moved;
            result.void += void;
            if test.hidden {
                result.hidden += 1;
                result.hidden_passed += usize::from(!failed);
            } else {
                result.public.push((test.position.title.clone(), !failed));
            }
        }
    }
    Ok(Some(all))
}
