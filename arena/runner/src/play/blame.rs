//! Decides who pays when workers fail in a match: a bot that makes two fail in the same decision,
//! and nobody else.

use std::time::Duration;

use agon_core::{FaultKind, Place, Seat, Stop};

use super::{MatchJob, Played, RunError};
use crate::bots::NamedBot;
use crate::worker::{Activity, FailureCause, ForcedForfeit, WorkerFailure};

/// After this many failures in a row that point at nobody, something else is wrong.
const UNEXPLAINED_FAILURES: usize = 10;
/// A bot on the very edge of stalling may never do so in the same decision twice.
const SCATTERED_STALLS: usize = 4;
/// Stands for the time after the match, when a bot's memory is freed. No seat forfeits there.
const AFTER_THE_MATCH: u32 = u32::MAX;

/// The failures of workers in one match.
pub struct FailureHistory {
    forced_forfeits: Vec<Option<ForcedForfeit>>,
    suspects: Vec<(Seat, u32)>,
    unexplained: usize,
    /// Per seat, how long each of its stalls took.
    stalls: Vec<Vec<Duration>>,
}

impl FailureHistory {
    pub fn new(seats: usize) -> FailureHistory {
        let stalls = vec![Vec::new(); seats];
        FailureHistory {
            forced_forfeits: vec![None; seats],
            suspects: Vec::new(),
            unexplained: 0,
            stalls,
        }
    }

    /// Per seat, where it forfeits the next time that the match is played.
    pub fn forced_forfeits(&self) -> &[Option<ForcedForfeit>] {
        &self.forced_forfeits
    }

    /// Weighs one more failure. An error means that playing the match again is pointless.
    pub fn add(&mut self, failure: WorkerFailure, job: &MatchJob) -> Result<(), RunError> {
        self.unexplained += 1;
        let (in_a_bot, WorkerFailure { cause, position }) = (failure.suspect(), failure);
        if let Some(at) = in_a_bot.filter(|at| at.seat < self.forced_forfeits.len()) {
            let step = if at.activity == Activity::Closing { AFTER_THE_MATCH } else { at.step };
            if let FailureCause::Stalled(time) = cause {
                self.stalls[at.seat].push(time);
            }
            let is_guilty = self.suspects.contains(&(at.seat, step))
                || matches!(cause, FailureCause::Stalled(_))
                    && self.stalls[at.seat].len() >= SCATTERED_STALLS;
            self.suspects.push((at.seat, step));
            let forced = &mut self.forced_forfeits[at.seat];
            if is_guilty && forced.as_ref().is_none_or(|earlier| step < earlier.step) {
                *forced = Some(ForcedForfeit { step, stop: fault_for(&cause, &job.bots[at.seat]) });
                self.unexplained = 0;
            }
        }
        if self.unexplained < UNEXPLAINED_FAILURES {
            return Ok(());
        }
        let running = position.filter(|at| at.activity != Activity::Rules);
        let bot = running.and_then(|at| Some(job.bots.get(at.seat)?.name.clone()));
        Err(RunError::Worker { cause, bot })
    }

    /// Flags the seats that forfeited by stalling, and charges them the time that was lost.
    pub fn annotate(&self, played: &mut Played) {
        for (seat, forced) in self.forced_forfeits.iter().enumerate() {
            let record = &mut played.record.seats[seat];
            record.stalled = forced.as_ref().is_some_and(|forced| {
                forced.stop.kind == FaultKind::Fuel && record.forfeit == Some(forced.step)
            });
            played.times[seat] += self.stalls[seat].iter().sum::<Duration>();
        }
    }
}

/// The fault of a bot whose worker died of `cause`. Only a stall is a `fuel` fault.
pub fn fault_for(cause: &FailureCause, bot: &NamedBot) -> Stop {
    let kind = match cause {
        FailureCause::Stalled(_) => FaultKind::Fuel,
        FailureCause::Memory | FailureCause::Stack => FaultKind::Memory,
        _ => FaultKind::Error,
    };
    let place = Some(Place { file: bot.submission().entry.clone(), line: None, text: None });
    Stop { kind, place, message: format!("the bot's process {cause}"), fatal: true }
}
