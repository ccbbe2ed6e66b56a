//! Asks each bot for its moves in one common set of positions, and keeps the answers.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU16;
use std::path::Path;
use std::sync::Arc;

use agon_core::{Game, Limits, Playback, PlaybackError, Record, Seat, Seed};
use agon_runner::bots::{self, NamedBot};
use agon_runner::disk::write_whole;
use agon_runner::play::{MatchJob, Questions, RunError, Runner, Setup};
use agon_runner::rules_source::RulesSource;
use agon_scripting::TARIFF_VERSION;
use parking_lot::Mutex;
use rayon::prelude::*;

/// It only saves time, so one that is missing or damaged is made again.
const CACHE_FILE: &str = ".similar-answers";
/// Raise this when the positions or the way of asking change.
const CACHE_VERSION: u32 = 1;

const POSITIONS: usize = 240;
const POSITIONS_PER_MATCH: usize = 20;
const MAX_MATCHES: u64 = 60;
const MAX_STEPS: u32 = 300;
/// Without chance, the bundled bots would play the same match each time.
const OPENING_STEPS: u8 = 4;

/// For each position, a hash of the bot's move, if it has a steady one.
pub type Answers = Vec<Option<NonZeroU16>>;

/// The answers of each of `bots`. Only those are asked that the cache in `folder` does not know.
pub fn of_bots(
    game: &Arc<dyn Game>,
    setup: Setup,
    bots: &[&NamedBot],
    folder: &Path,
) -> Result<Vec<Answers>, RunError> {
    let (info, path) = (game.info(), folder.join(CACHE_FILE));
    let rules = RulesSource::of(&**game);
    let players: Vec<NamedBot> = bots::fill_ins(&rules).take(2 * info.seats.len() + 1).collect();
    let versions = (CACHE_VERSION, env!("CARGO_PKG_VERSION"), TARIFF_VERSION);
    let player_hashes = Vec::from_iter(players.iter().map(NamedBot::hash));
    let conditions = (versions, &info.source, info.seats.len(), setup.limits, player_hashes);
    let conditions = agon_runner::hash(&conditions);
    let key = |bot: &NamedBot| blake3::keyed_hash(&conditions, &bot.hash()).to_string();
    let cached = std::fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let mut known: BTreeMap<String, Answers> = cached.unwrap_or_default();

    let mut wanted: BTreeMap<String, &NamedBot> = bots.iter().map(|it| (key(it), *it)).collect();
    known.retain(|key, _| wanted.remove(key).is_some());
    if !wanted.is_empty() {
        let questions = positions(game, &players)?;
        let waiting = Mutex::new(wanted.into_iter());
        let next = || waiting.lock().next();
        // One worker for each thread, since a worker has to compile the rules.
        let ask_some = |_| {
            let mut runner = Runner::new(Arc::clone(game), setup);
            let ask = |(key, bot)| {
                let moves = runner.ask(bot, &questions)?;
                Ok((key, moves.iter().map(|mv| mv.as_deref().map(short_hash)).collect()))
            };
            std::iter::from_fn(next).map(ask).collect::<Result<Vec<_>, RunError>>()
        };
        let threads = (0..rayon::current_num_threads()).into_par_iter();
        known.extend(threads.map(ask_some).collect::<Result<Vec<_>, _>>()?.into_iter().flatten());
        let _ = write_whole(&path, &serde_json::to_vec(&known).expect("it is plain data"));
    }
    Ok(bots.iter().map(|bot| known[&key(bot)].clone()).collect())
}

fn short_hash(text: &str) -> NonZeroU16 {
    let [low, high, ..] = *blake3::hash(text.as_bytes()).as_bytes();
    NonZeroU16::new(u16::from_le_bytes([low, high])).unwrap_or(NonZeroU16::MIN)
}

/// Positions from matches among bundled `players`. They do not depend on the class.
fn positions(game: &Arc<dyn Game>, players: &[NamedBot]) -> Result<Arc<[Questions]>, RunError> {
    let (info, seats) = (game.info(), game.info().seats.len());
    let limits = Limits { steps: MAX_STEPS, ..Limits::of(info) };
    let mut runner = Runner::new(Arc::clone(game), Setup::in_process(limits));
    let (mut all, mut seen, mut count) = (Vec::new(), BTreeSet::new(), 0);
    for index in 0..MAX_MATCHES {
        let opening = if info.has_chance { 0 } else { OPENING_STEPS };
        let seed = Seed(0).derive("similar", index).with_opening(opening);
        let (seat, first) = (index as usize % seats, index as usize / seats % (seats + 1));
        let record = runner.play(MatchJob::new(seed, players[first..][..seats].to_vec()))?;
        if record.rules_failed() {
            continue;
        }
        let steps = steps_with_a_choice(&**game, &record, seat, &mut seen)?;
        let stride = steps.len().div_ceil(POSITIONS_PER_MATCH).max(1);
        let steps: Vec<u32> = steps.into_iter().step_by(stride).collect();
        count += steps.len();
        if !steps.is_empty() {
            all.push(Questions { record, seat, steps });
        }
        if count >= POSITIONS {
            break;
        }
    }
    Ok(all.into())
}

/// The steps in which `seat` has several legal moves, in a state that it has not `seen` before.
fn steps_with_a_choice(
    game: &dyn Game,
    record: &Record,
    seat: Seat,
    seen: &mut BTreeSet<[u8; 32]>,
) -> Result<Vec<u32>, PlaybackError> {
    let (mut machine, mut legal, mut state) = (game.machine(), Vec::new(), Vec::new());
    let mut playback = Playback::new(game, &mut *machine, record)?;
    let mut steps = Vec::new();
    for step in 1..=record.steps {
        playback.machine().legal(seat, &mut legal)?;
        playback.machine().save(&mut state);
        if legal.len() > 1 && seen.insert(agon_runner::hash(&(seat, &state))) {
            steps.push(step);
        }
        playback.advance(None)?;
    }
    Ok(steps)
}
