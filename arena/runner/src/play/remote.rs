//! A bot in a worker of its own, seated in a match that this process referees.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use agon_core::{Arrival, Bot, Decision, FaultKind, Game, Record, Seat, Seed, Stop, Turn};
use crossbeam_channel::Sender;

use super::{RunError, Setup, blame};
use crate::bots::NamedBot;
use crate::worker::{Death, Link, Reply, Request, SeatOrder};

/// The referee's means of keeping a remote bot up with the match, and what it learns from it.
pub struct Line {
    pub seat: Seat,
    requests: Sender<Request>,
    notes: Rc<RefCell<Notes>>,
}

#[derive(Default)]
struct Notes {
    arrivals: Vec<Arrival>,
    stalled: bool,
}

pub struct Remote {
    link: Link,
    entry: NamedBot,
    stall: Duration,
    realtime: bool,
    notes: Rc<RefCell<Notes>>,
}

impl Remote {
    /// Starts the bot. In `realtime` it is asked through its line, and never waited for.
    pub fn seat(
        game: &Arc<dyn Game>,
        setup: Setup,
        entry: NamedBot,
        (seed, seat): (Seed, Seat),
        realtime: bool,
    ) -> Result<(Remote, Line), RunError> {
        let mut link = setup.link(game, setup.isolates([&entry]), 1)?;
        let bot = link.load(&entry, game.info());
        link.send(Request::Sit(SeatOrder {
            seed,
            limits: setup.limits,
            seat,
            bot,
            eager: realtime,
        }));
        let notes = Rc::default();
        let line = Line { seat, requests: link.sender(), notes: Rc::clone(&notes) };
        Ok((Remote { link, entry, stall: setup.stall, realtime, notes }, line))
    }

    fn wait(&mut self, turn: &mut Turn<'_>) -> Result<(), Death> {
        loop {
            if let Reply::Decided(decision) = self.link.receive(self.stall)? {
                turn.adopt(decision);
                return Ok(());
            }
        }
    }

    /// Takes what has arrived so far, and no more, however fast the bot goes on sending.
    fn collect(&mut self, turn: &mut Turn<'_>) -> Result<(), Death> {
        let mut latest = None;
        for _ in 0..=self.link.waiting() {
            match self.link.receive_within(Duration::ZERO, self.stall)? {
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
            self.notes.borrow_mut().arrivals.push(arrival);
        }
        Ok(())
    }

    /// The worker ran no other bot, and a match that is being watched cannot be played again.
    fn charge(&self, death: &Death) -> Stop {
        let stop = blame::verdict(&death.cause, &self.entry);
        self.notes.borrow_mut().stalled = stop.kind == FaultKind::Fuel;
        stop
    }
}

impl Bot for Remote {
    fn start(&mut self, turn: &mut Turn<'_>) -> Result<(), Stop> {
        self.wait(turn).map_err(|death| self.charge(&death))
    }

    fn decide(&mut self, turn: &mut Turn<'_>) -> Result<(), Stop> {
        let decided = if self.realtime {
            self.collect(turn)
        } else {
            self.link.send(Request::Decide);
            self.wait(turn)
        };
        decided.map_err(|death| self.charge(&death))
    }
}

impl Line {
    /// Hands the bot the current state to think about.
    pub fn ask(&self) {
        let _ = self.requests.send(Request::Decide);
    }

    /// Tells the bot of `record`'s step number `step`, whose moves these are.
    pub fn tell(&self, record: &Record, step: u32, moves: &[u32]) {
        let moves = moves.iter().map(|index| record.move_texts[*index as usize].clone()).collect();
        let _ = self.requests.send(Request::Step { moves, forfeits: record.forfeits_in(step).0 });
    }

    pub fn has_stalled(&self) -> bool {
        self.notes.borrow().stalled
    }

    pub fn take_arrivals(&self) -> Vec<Arrival> {
        std::mem::take(&mut self.notes.borrow_mut().arrivals)
    }
}
