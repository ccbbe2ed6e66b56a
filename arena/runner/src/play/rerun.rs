//! Runs a bot again on the states of a replay, to reproduce what it did there.

use std::sync::Arc;

use agon_core::{Game, Playback, PlaybackError, Record, Seat, SeatRecord, Solo};

use super::remote::RemoteBot;
use super::{RunError, Setup};
use crate::bots::NamedBot;

pub struct Rerun {
    /// The bot's fuel, log, marks and faults this time.
    pub seat: SeatRecord,
    pub choices: Vec<Choice>,
}

impl Rerun {
    /// Gives a replay's seat this run's name, fuel, log, marks and faults. Its moves stay.
    pub fn annotate(self, seat: &mut SeatRecord) {
        let SeatRecord { bot, start_fuel, decisions, log, marks, faults, .. } = self.seat;
        *seat = SeatRecord { bot, start_fuel, decisions, log, marks, faults, ..seat.clone() };
    }
}

/// One decision, now and in the replay.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    pub step: u32,
    /// `None` if the bot set no move.
    pub chosen: Option<String>,
    pub recorded: String,
}

/// Asks `bot` for each of `seat`'s decisions in `record` up to step `until`, or until it forfeits.
/// It gets the same random numbers as that seat did, and the match goes on as recorded whatever it
/// chooses.
pub fn rerun(
    game: &Arc<dyn Game>,
    setup: Setup,
    record: &Record,
    seat: Seat,
    bot: NamedBot,
    until: u32,
) -> Result<Rerun, RunError> {
    let name = bot.name.clone();
    let (remote, channel) = RemoteBot::seat(game, setup, bot, (record.seed, seat), false)?;
    let mut solo = Solo::new(&**game, Box::new(remote), seat, record.seed, setup.limits);
    let mut machine = game.machine();
    let mut playback = Playback::new(&**game, &mut *machine, record)?;
    solo.run(playback.machine(), 0).map_err(PlaybackError::Rules)?;
    let (mut choices, mut rest) = (Vec::new(), &record.moves[..]);
    for step in 1..=until.min(record.steps) {
        let acting = playback.machine().acting();
        let Some(moves) = rest.split_off(..acting.len()) else { break };
        if solo.record().forfeit.is_some() {
            break;
        }
        if let Some((_, index)) = acting.iter().zip(moves).find(|(actor, _)| *actor == seat) {
            let chosen = solo.run(playback.machine(), step).map_err(PlaybackError::Rules)?.chosen;
            let recorded = record.move_texts[*index as usize].clone();
            choices.push(Choice { step, chosen, recorded });
        }
        playback.advance(None)?;
        channel.tell(record, step, moves);
    }
    let seat = SeatRecord { bot: name, stalled: channel.has_stalled(), ..solo.record().clone() };
    Ok(Rerun { seat, choices })
}
