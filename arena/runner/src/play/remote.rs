//! A bot in a worker of its own, seated in a match that this process referees.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use agon_core::{Arrival, Bot, Decision, FaultKind, Game, Record, Seat, Seed, Stop, Turn};
use crossbeam_channel::Sender;

use super::{RunError, Setup, blame};
use crate::bots::NamedBot;
use crate::worker::{Reply, Request, SeatRequest, WorkerConnection, WorkerFailure};

/// The referee's means of keeping a remote bot up with the match, and what it learns from it.
pub struct SeatChannel {
    pub seat: Seat,
    requests: Sender<Request>,
    report: Rc<RefCell<SeatReport>>,
}

#[derive(Default)]
struct SeatReport {
    arrivals: Vec<Arrival>,
    stalled: bool,
    /// A failure of its worker that the bot cannot have caused.
    host_failure: Option<RunError>,
}

pub struct RemoteBot {
    worker: WorkerConnection,
    bot: NamedBot,
    stall: Duration,
    realtime: bool,
    report: Rc<RefCell<SeatReport>>,
}

impl RemoteBot {
    /// Starts the bot. In `realtime` it is asked through its channel, and never waited for.
    pub fn seat(
        game: &Arc<dyn Game>,
        setup: Setup,
        bot: NamedBot,
        (seed, seat): (Seed, Seat),
        realtime: bool,
    ) -> Result<(RemoteBot, SeatChannel), RunError> {
        let mut worker = setup.worker(game, setup.isolates([&bot]), 1)?;
        let hash = worker.load(&bot, game.info())?;
        worker.send(Request::PlaySeat(SeatRequest {
            seed,
            limits: setup.limits,
            seat,
            bot: hash,
            eager: realtime,
        }));
        let report = Rc::default();
        let channel = SeatChannel { seat, requests: worker.sender(), report: Rc::clone(&report) };
        Ok((RemoteBot { worker, bot, stall: setup.stall, realtime, report }, channel))
    }

    fn wait(&mut self, turn: &mut Turn<'_>) -> Result<(), WorkerFailure> {
        loop {
            if let Reply::Decided(decision) = self.worker.receive(self.stall)? {
                turn.adopt(decision);
                return Ok(());
            }
        }
    }

    /// Takes what has arrived so far, and no more, however fast the bot goes on sending.
    fn collect(&mut self, turn: &mut Turn<'_>) -> Result<(), WorkerFailure> {
        let mut latest = None;
        for _ in 0..=self.worker.waiting() {
            match self.worker.receive_within(Duration::ZERO, self.stall)? {
                Some(Reply::Moved { step, text }) => latest = Some((step, text)),
                Some(Reply::Decided(decision)) => turn.adopt(Decision { chosen: None, ..decision }),
                _ => break,
            }
        }
        let Some((seen, text)) = latest else { return Ok(()) };
        if let Some(mv) = turn.game().read_move(&mut text.as_str()) {
            // A move that has gone stale on the way is dropped, and is no fault.
            turn.propose(mv);
            let arrival = Arrival { seat: turn.seat(), seen, step: turn.step(), text };
            self.report.borrow_mut().arrivals.push(arrival);
        }
        Ok(())
    }

    /// The worker ran no other bot, and a match that is being watched cannot be played again.
    /// If the host is the cause, the referee must throw the match away: see [`SeatChannel::check`].
    fn charge(&self, failure: &WorkerFailure) -> Stop {
        let stop = blame::fault_for(&failure.cause, &self.bot);
        self.report.borrow_mut().stalled = stop.kind == FaultKind::Fuel;
        if failure.suspect().is_none() {
            let (cause, bot) = (failure.cause.clone(), Some(self.bot.name.clone()));
            self.report.borrow_mut().host_failure = Some(RunError::Worker { cause, bot });
        }
        stop
    }
}

impl Bot for RemoteBot {
    fn start(&mut self, turn: &mut Turn<'_>) -> Result<(), Stop> {
        self.wait(turn).map_err(|failure| self.charge(&failure))
    }

    fn decide(&mut self, turn: &mut Turn<'_>) -> Result<(), Stop> {
        let decided = if self.realtime {
            self.collect(turn)
        } else {
            self.worker.send(Request::Decide);
            self.wait(turn)
        };
        decided.map_err(|failure| self.charge(&failure))
    }
}

impl SeatChannel {
    /// Hands the bot the current state to think about.
    pub fn ask(&self) {
        let _ = self.requests.send(Request::Decide);
    }

    /// Tells the bot of `record`'s step number `step`, whose moves these are.
    pub fn tell(&self, record: &Record, step: u32, moves: &[u32]) {
        let moves = moves.iter().map(|index| record.move_texts[*index as usize].clone()).collect();
        let _ = self.requests.send(Request::Step { moves, forfeits: record.forfeits_in(step).0 });
    }

    /// Fails if the host has let the bot down, so that its forfeit must not stand.
    pub fn check(&self) -> Result<(), RunError> {
        self.report.borrow_mut().host_failure.take().map_or(Ok(()), Err)
    }

    pub fn has_stalled(&self) -> bool {
        self.report.borrow().stalled
    }

    pub fn take_arrivals(&self) -> Vec<Arrival> {
        std::mem::take(&mut self.report.borrow_mut().arrivals)
    }
}
