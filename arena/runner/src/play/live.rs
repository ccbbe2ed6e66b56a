//! A match that is refereed in this process step by step, so that people can watch or join it, and
//! so that its rules can keep to a clock.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use agon_core::{Entrant, Game, Machine, Match, Realtime, Record, Seats, Seed};

use super::remote::{RemoteBot, SeatChannel};
use super::{RunError, Setup};
use crate::bots::NamedBot;

pub enum Player<'a> {
    /// Runs in a worker of its own, or on a thread if it is bundled.
    Bot(NamedBot),
    /// Runs on the calling thread. In real time it must not block.
    Local(Entrant<'a>),
}

pub struct Live<'a> {
    pub seed: Seed,
    /// One per seat.
    pub players: Vec<Player<'a>>,
    /// A verified record with this seed, and how many of its steps to repeat before the players
    /// take over.
    pub opening: Option<(&'a Record, u32)>,
    /// Plays in real time, with this long between steps.
    pub tick: Option<Duration>,
}

/// Plays a match, calling `watch` with the state that the players start from and after each of
/// their steps. If `watch` breaks, the match ends there as if that step were its limit.
pub fn play_live(
    game: &Arc<dyn Game>,
    setup: Setup,
    live: Live<'_>,
    watch: &mut dyn FnMut(&mut dyn Machine, &Record) -> ControlFlow<()>,
) -> Result<Record, RunError> {
    let Live { seed, players, opening, tick } = live;
    let (mut entrants, mut channels) = (Vec::new(), Vec::new());
    for (seat, player) in players.into_iter().enumerate() {
        entrants.push(match player {
            Player::Local(entrant) => entrant,
            Player::Bot(bot) => {
                let name = bot.name.clone();
                let (remote, channel) =
                    RemoteBot::seat(game, setup, bot, (seed, seat), tick.is_some())?;
                channels.push(channel);
                Entrant { name, bot: Box::new(remote) }
            }
        });
    }
    let mut machine = game.machine();
    let game_in_play = Match::new(&**game, &mut *machine, entrants, seed, setup.limits);
    let mut referee = LiveReferee { in_play: game_in_play, channels: &channels };
    referee.check_workers()?;

    if let Some((earlier, steps)) = opening {
        while referee.in_play.record().steps < steps {
            if !referee.step(|in_play| in_play.repeat(earlier))? {
                return Err(cannot_repeat(referee.in_play.record(), earlier, steps));
            }
        }
    }
    let mut due = Instant::now();
    while let Some((machine, record)) = referee.in_play.view() {
        let acting = machine.acting();
        if watch(machine, record).is_break() || referee.in_play.is_over() {
            referee.in_play.cut_short();
            break;
        }
        if let Some(tick) = tick {
            referee.ask(acting);
            // After a hold-up the clock does not race to catch up, which would rush the bots.
            due = (due + tick).max(Instant::now() + tick / 2);
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
        }
        referee.step(Match::advance)?;
    }

    let mut record = referee.in_play.finish();
    for channel in &channels {
        record.seats[channel.seat].stalled = channel.has_stalled();
    }
    record.realtime = tick.map(|tick| {
        let mut arrivals: Vec<_> = channels.iter().flat_map(SeatChannel::take_arrivals).collect();
        arrivals.sort_by_key(|arrival| arrival.step);
        Realtime { tick: tick.as_millis() as u32, arrivals }
    });
    Ok(record)
}

/// A match, and the channels to its remote bots.
struct LiveReferee<'a, 'm> {
    in_play: Match<'m>,
    channels: &'a [SeatChannel],
}

impl<'m> LiveReferee<'_, 'm> {
    fn ask(&self, acting: Seats) {
        self.channels
            .iter()
            .filter(|channel| acting.contains(channel.seat))
            .for_each(SeatChannel::ask);
    }

    /// Makes a step, and tells the bots of it. False if there was none to make.
    fn step(&mut self, make: impl FnOnce(&mut Match<'m>) -> bool) -> Result<bool, RunError> {
        let (steps, known) = (self.in_play.record().steps, self.in_play.record().moves.len());
        make(&mut self.in_play);
        self.check_workers()?;
        let record = self.in_play.record();
        if record.steps > steps {
            for channel in self.channels {
                channel.tell(record, record.steps, &record.moves[known..]);
            }
        }
        Ok(record.steps > steps)
    }

    fn check_workers(&self) -> Result<(), RunError> {
        self.channels.iter().try_for_each(SeatChannel::check)
    }
}

fn cannot_repeat(record: &Record, earlier: &Record, steps: u32) -> RunError {
    match record.load_failures().next() {
        Some((seat, fault)) if steps <= earlier.steps => {
            RunError::Load { bot: seat.bot.clone(), fault: Box::new(fault.clone()) }
        }
        _ => RunError::ReplayEnds { reached: record.steps, wanted: steps },
    }
}
