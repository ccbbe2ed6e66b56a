//! Runs a bot again on the states of a replay, to reproduce what it did there.

use std::sync::Arc;

use agon_core::{Game, GameInfo, Playback, PlaybackError, Record, Seat, SeatRecord, Solo, listed};

use super::remote::RemoteBot;
use super::{RunError, Setup};
use crate::bots::{self, NamedBot};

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
    /// Whether the recorded move came from the seed's opening, and not from the bot.
    pub in_opening: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("say with --seat which seat `{bot}` takes: {}", listed(seats, 64))]
pub struct UnclearSeat {
    bot: String,
    /// Each seat, with its bot in the replay.
    seats: Vec<String>,
}

/// The one seat in which a bot of this name sat, or else the only one without a bundled bot.
pub fn seat_for_rerun(
    game: &GameInfo,
    record: &Record,
    bot: &NamedBot,
) -> Result<Seat, UnclearSeat> {
    let only = |fits: &dyn Fn(&str) -> bool| {
        let mut seats = (0..record.seats.len()).filter(|seat| fits(&record.seats[*seat].bot));
        seats.next().filter(|_| seats.next().is_none())
    };
    // Beside the bundled `greedy`, a student's has played as `greedy.lua`.
    let same = bot.possible_names().iter().rev().find_map(|own| only(&|name| name == own));
    same.or_else(|| only(&|name| bots::bundled(name, game.name()).is_none())).ok_or_else(|| {
        let seats = game.seats.iter().zip(&record.seats);
        let seats = seats.map(|(name, seat)| format!("{name} ({})", seat.bot)).collect();
        UnclearSeat { bot: bot.name.clone(), seats }
    })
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
            let in_opening = step <= record.seed.opening_steps();
            choices.push(Choice { step, chosen, recorded, in_opening });
        }
        playback.advance(None)?;
        channel.tell(record, step, moves);
    }
    channel.check()?;
    let seat = SeatRecord { bot: name, stalled: channel.has_stalled(), ..solo.record().clone() };
    Ok(Rerun { seat, choices })
}
