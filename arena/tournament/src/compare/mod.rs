//! Plays two bots against each other until it is clear which is stronger.
//!
//! A round is two matches on one seed, with the bots' seats swapped, so that neither the deal nor
//! the seat favours one. Rounds are judged in order, so the answer depends on the seed alone.

mod evidence;

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap};
use std::ops::ControlFlow;
use std::sync::Arc;

use agon_core::{Ending, Fault, FaultKind, Game, Machine, Move, Record, Seed};
use agon_runner::bots::NamedBot;
use agon_runner::play::{MatchJob, Played, RunError, Setup, play_many};
use serde::Serialize;

use self::evidence::Evidence;
pub use self::evidence::Verdict;
use crate::opening;
use crate::ratings::Duels;

/// Seeds have nothing new to give after this many repeated rounds in a row, and this many more for
/// each different round.
const REPEATS_TO_GIVE_UP: u64 = 30;
const REPEATS_PER_OPENING: u64 = 5;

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
    /// The steps of each round's opening, if not the game's usual number.
    pub opening: Option<u8>,
}

#[derive(Debug, Serialize)]
pub struct Comparison {
    pub bots: [String; 2],
    #[serde(serialize_with = "agon_runner::result::seed")]
    pub seed: Seed,
    pub verdict: Verdict,
    /// The name of the stronger bot.
    pub stronger: Option<String>,
    /// The matches that count, which leaves out the `repeated` ones.
    pub matches: u64,
    pub repeated: u64,
    /// The matches as the first bot sees them. In a game for one, a round's two make one duel.
    #[serde(flatten)]
    pub duels: Duels,
    /// The first bot's share of the points, and its 95% interval.
    pub share: f64,
    pub low: f64,
    pub high: f64,
    pub forfeits: [u64; 2],
    /// Each bot's first fault.
    pub faults: [Option<String>; 2],
    /// Whether it stopped because further seeds gave only the same matches again.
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
    let CompareOptions { bots, seed, margin, max_matches, opening } = options;
    let usual = opening::usual_steps(&**game, setup.limits);
    let opening = opening.unwrap_or(usual);
    let seats = game.info().seats.len();
    let jobs = (0..max_matches / 2 * 2).map(|number| {
        let seated = (0..seats).map(|seat| bots[bot_in(seat, (number % 2) as usize)].clone());
        let seed = seed.derive("compare", number / 2).with_opening(opening);
        (number, MatchJob::new(seed, seated.collect()))
    });
    let names = bots.each_ref().map(|bot| bot.name.clone());
    let mut running = RunningComparison::new(&**game, names, *seed, *margin);
    let (mut early, mut next, mut judged) = (BTreeMap::new(), 0, Ok(()));
    let digest = |number, Played { record, .. }| (number, without_details(record));
    play_many(game, setup, threads, jobs, digest, |(number, record)| {
        early.insert(number, record);
        while early.contains_key(&next) && early.contains_key(&(next + 1)) {
            judged =
                running.round(&Vec::from_iter((next..next + 2).flat_map(|at| early.remove(&at))));
            next += 2;
            progress(&running.so_far);
            let Comparison { verdict, repeats, .. } = running.so_far;
            if judged.is_err() || verdict != Verdict::Unclear || repeats {
                return ControlFlow::Break(());
            }
        }
        ControlFlow::Continue(())
    })?;
    // With all the variety that the game allows, these are all the matches that there are.
    if running.so_far.repeats && opening >= usual {
        running.conclude(match 100.0 * running.so_far.share - 50.0 {
            lead if lead.abs() <= f64::from(*margin) => Verdict::Equal,
            0.0.. => Verdict::First,
            _ => Verdict::Second,
        });
    }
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

struct RunningComparison<'a> {
    game: &'a dyn Game,
    machine: Box<dyn Machine>,
    evidence: Evidence,
    /// The digests of each opening's round, until one goes another way and so shows that the bots
    /// or the rules use chance. From then on, an equal round is evidence like any other.
    rounds: Option<HashMap<Vec<Move>, [[u8; 16]; 2]>>,
    /// The repeated rounds, which count after all if that happens.
    held_back: Vec<Duels>,
    repeats_in_a_row: u64,
    so_far: Comparison,
}

impl RunningComparison<'_> {
    fn new(game: &dyn Game, bots: [String; 2], seed: Seed, margin: u8) -> RunningComparison<'_> {
        let so_far = Comparison {
            bots,
            seed,
            verdict: Verdict::Unclear,
            stronger: None,
            matches: 0,
            repeated: 0,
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
            game,
            machine: game.machine(),
            evidence: Evidence::new(margin.into()),
            rounds: Some(HashMap::new()),
            held_back: Vec::new(),
            repeats_in_a_row: 0,
            so_far,
        }
    }

    fn round(&mut self, legs: &[Record]) -> Result<(), CompareError> {
        if let Some(rounds) = &mut self.rounds {
            let digests = [legs[0].digest, legs[1].digest];
            let opening = opening::moves(self.game, &mut *self.machine, legs[0].seed);
            match rounds.insert(opening, digests) {
                None => self.repeats_in_a_row = 0,
                Some(earlier) if earlier == digests => {
                    self.held_back.push(duels(legs));
                    self.so_far.repeated += 2;
                    self.repeats_in_a_row += 1;
                    let enough = REPEATS_TO_GIVE_UP + REPEATS_PER_OPENING * rounds.len() as u64;
                    self.so_far.repeats = self.repeats_in_a_row >= enough;
                    return Ok(());
                }
                Some(_) => {
                    (self.rounds, self.so_far.repeated) = (None, 0);
                    std::mem::take(&mut self.held_back).into_iter().for_each(|it| self.count(it));
                }
            }
        }
        for (leg, record) in legs.iter().enumerate() {
            self.inspect(record, leg)?;
        }
        self.count(duels(legs));
        Ok(())
    }

    fn count(&mut self, round: Duels) {
        let so_far = &mut self.so_far;
        self.evidence.add(round.share().unwrap_or(0.5));
        so_far.matches += 2;
        so_far.duels += round;
        so_far.share = so_far.duels.share().unwrap_or(0.5);
        let (low, high) = self.evidence.interval();
        (so_far.low, so_far.high) =
            ((low as f64 / 100.0).min(so_far.share), (high as f64 / 100.0).max(so_far.share));
        self.conclude(self.evidence.verdict());
    }

    fn conclude(&mut self, verdict: Verdict) {
        self.so_far.verdict = verdict;
        self.so_far.stronger = match verdict {
            Verdict::First => Some(self.so_far.bots[0].clone()),
            Verdict::Second => Some(self.so_far.bots[1].clone()),
            Verdict::Equal | Verdict::Unclear => None,
        };
    }

    fn inspect(&mut self, record: &Record, leg: usize) -> Result<(), CompareError> {
        if let Ending::RuleFault(message) = &record.ending {
            return Err(CompareError::Rules { seed: record.seed, message: message.clone() });
        }
        let seated = || (0..record.seats.len()).map(|seat| bot_in(seat, leg));
        if record.seats.len() > 1 && result_of(record, leg).is_lt() {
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

/// How a match ended for the first bot. Of a bot with several seats, the best one counts.
fn result_of(record: &Record, leg: usize) -> Ordering {
    let best_rank = |bot| {
        let own = record.seats.iter().enumerate().filter(|(seat, _)| bot_in(*seat, leg) == bot);
        own.map(|(_, seat)| seat.rank).min()
    };
    best_rank(1).cmp(&best_rank(0))
}

/// A round's results for the first bot. Bots that play alone compare scores.
fn duels(legs: &[Record]) -> Duels {
    let mut duels = Duels::default();
    if let ([first], [second]) = (&legs[0].seats[..], &legs[1].seats[..]) {
        duels.note(
            (first.forfeit.is_none(), first.score).cmp(&(second.forfeit.is_none(), second.score)),
        );
    } else {
        legs.iter().enumerate().for_each(|(leg, record)| duels.note(result_of(record, leg)));
    }
    duels
}
