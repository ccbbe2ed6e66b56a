//! Decides who pays when workers die in a match: a bot that they die in twice, and nobody else.

use std::time::Duration;

use agon_core::{FaultKind, Place, Seat, Stop};

use super::{MatchJob, Played, RunError};
use crate::bots::NamedBot;
use crate::worker::{Activity, Cause, Death, Doom};

/// After this many deaths in a row that point at nobody, something else is wrong.
const UNEXPLAINED_DEATHS: usize = 10;
/// A bot on the very edge of stalling may never do so in the same decision twice.
const SCATTERED_STALLS: usize = 4;
/// Stands for the time after the match, when a bot's memory is freed. No seat forfeits there.
const AFTER_THE_MATCH: u32 = u32::MAX;

/// The deaths of workers in one match.
pub struct Inquest {
    dooms: Vec<Option<Doom>>,
    suspects: Vec<(Seat, u32)>,
    unexplained: usize,
    /// Per seat, how long each of its stalls took.
    stalls: Vec<Vec<Duration>>,
}

impl Inquest {
    pub fn new(seats: usize) -> Inquest {
        let stalls = vec![Vec::new(); seats];
        Inquest { dooms: vec![None; seats], suspects: Vec::new(), unexplained: 0, stalls }
    }

    /// Per seat, where it forfeits the next time that the match is played.
    pub fn dooms(&self) -> &[Option<Doom>] {
        &self.dooms
    }

    /// Weighs one more death. An error means that playing the match again is pointless.
    pub fn hear(
        &mut self,
        Death { cause, position }: Death,
        job: &MatchJob,
    ) -> Result<(), RunError> {
        self.unexplained += 1;
        let in_a_bot = position.filter(|at| at.activity != Activity::Rules);
        if let Some(at) = in_a_bot.filter(|at| at.seat < self.dooms.len()) {
            let step = if at.activity == Activity::Closing { AFTER_THE_MATCH } else { at.step };
            if let Cause::Stalled(time) = cause {
                self.stalls[at.seat].push(time);
            }
            let is_guilty = self.suspects.contains(&(at.seat, step))
                || matches!(cause, Cause::Stalled(_))
                    && self.stalls[at.seat].len() >= SCATTERED_STALLS;
            self.suspects.push((at.seat, step));
            let doom = &mut self.dooms[at.seat];
            if is_guilty && doom.as_ref().is_none_or(|earlier| step < earlier.step) {
                *doom = Some(Doom { step, stop: verdict(&cause, &job.bots[at.seat]) });
                self.unexplained = 0;
            }
        }
        match self.unexplained {
            UNEXPLAINED_DEATHS => Err(RunError::Workers(cause.to_string())),
            _ => Ok(()),
        }
    }

    /// Flags the seats that forfeited by stalling, and charges them the time that was lost.
    pub fn close(&self, played: &mut Played) {
        for (seat, doom) in self.dooms.iter().enumerate() {
            let record = &mut played.record.seats[seat];
            record.stalled = doom.as_ref().is_some_and(|doom| {
                doom.stop.kind == FaultKind::Fuel && record.forfeit == Some(doom.step)
            });
            played.times[seat] += self.stalls[seat].iter().sum::<Duration>();
        }
    }
}

/// The fault of a bot whose worker died of `cause`. Only a stall is a `fuel` fault.
pub fn verdict(cause: &Cause, bot: &NamedBot) -> Stop {
    let kind = match cause {
        Cause::Stalled(_) | Cause::Frozen => FaultKind::Fuel,
        Cause::Memory | Cause::Stack => FaultKind::Memory,
        Cause::Other(_) => FaultKind::Error,
    };
    let place = Some(Place { file: bot.submission().entry.clone(), line: None, text: None });
    Stop { kind, place, message: format!("the bot's process {cause}"), fatal: true }
}
