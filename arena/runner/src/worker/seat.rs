//! A worker playing one seat of a match that the parent referees. It follows the match on a
//! machine of its own, because a state's bytes mean something only in the process that made them.

use std::sync::Arc;

use agon_core::{Chance, Decision, Game, Machine, Move, Seats, Solo};
use crossbeam_channel::Receiver;

use super::loaded_bots::MonitoredBot;
use super::protocol::{Reply, Request, SeatRequest};
use super::{ReplySender, RequestHandler};

impl RequestHandler<'_> {
    /// Starts the bot, and lets it decide whenever the parent asks, until the parent hangs up.
    pub(super) fn play_seat(
        &mut self,
        order: SeatRequest,
        requests: &Receiver<Request>,
        send_reply: &ReplySender,
    ) {
        let SeatRequest { seed, limits, seat, bot, eager } = order;
        let bot = MonitoredBot::new(self.programs, self.status, bot, (0, seat));
        let mut solo = Solo::new(self.game, Box::new(bot), seat, seed, limits);
        let game = self.programs.game();
        let mut decide = |machine: &mut dyn Machine, step: u32| {
            if eager {
                solo.listen(announcer(Arc::clone(game), Arc::clone(send_reply), step));
            }
            // If the rules fail, the referee meets the same failure and reports it.
            let decision =
                solo.run(machine, step).unwrap_or(Decision { step, ..Decision::default() });
            let forfeits = decision.forfeits;
            send_reply(Reply::Decided(decision));
            forfeits
        };

        let mut chance = Chance::of_match(seed);
        if self.machine.start(&mut chance).is_err() {
            return;
        }
        let mut is_out = decide(self.machine, 0);
        let (mut step, mut questions) = (1, 0);
        let mut backlog = std::collections::VecDeque::new();
        loop {
            // A bot that fell behind the clock goes straight to its newest state.
            let first = backlog.is_empty().then(|| requests.recv().ok()).flatten();
            for request in first.into_iter().chain(requests.try_iter()) {
                questions += usize::from(matches!(request, Request::Decide));
                backlog.push_back(request);
            }
            match backlog.pop_front() {
                Some(Request::Step { moves, forfeits }) => {
                    if follow(self.game, self.machine, &moves, Seats(forfeits), &mut chance)
                        .is_none()
                    {
                        return;
                    }
                    step += 1;
                }
                Some(Request::Decide) => {
                    questions -= 1;
                    if questions == 0 && !is_out {
                        is_out = decide(self.machine, step);
                    }
                }
                _ => return,
            }
        }
    }
}

fn follow(
    game: &dyn Game,
    machine: &mut dyn Machine,
    texts: &[String],
    forfeits: Seats,
    chance: &mut Chance,
) -> Option<()> {
    let mut moves = vec![Move::default(); game.info().seats.len()];
    for (seat, text) in machine.acting().iter().zip(texts) {
        moves[seat] = game.read_move(&mut text.as_str())?;
    }
    machine.step(&moves, forfeits, chance).ok()
}

/// Tells the parent each time that the bot changes its mind about `step`.
fn announcer(game: Arc<dyn Game>, send_reply: ReplySender, step: u32) -> impl FnMut(Move) + Send {
    let mut last = None;
    move |mv| {
        if last.replace(mv) != Some(mv) {
            send_reply(Reply::Moved { step, text: game.move_value(mv).to_string() });
        }
    }
}
