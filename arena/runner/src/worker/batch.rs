//! A worker playing whole matches, rules and bots together.

use std::cell::Cell;
use std::time::{Duration, Instant};

use agon_core::{Entrant, Match};

use super::RequestHandler;
use super::loaded_bots::MonitoredBot;
use super::protocol::{MatchRequest, Played};

/// A batch is cut short after this long. It is long enough to make the pipes' cost vanish, and
/// short enough that a worker's death loses little.
const BATCH_TIME: Duration = Duration::from_millis(50);

impl RequestHandler<'_> {
    /// Plays the first of `orders`, and as many more as there is time for.
    pub(super) fn play(&mut self, orders: Vec<MatchRequest>) -> Vec<Played> {
        let started = Instant::now();
        let in_time =
            |(index, _): &(usize, MatchRequest)| *index == 0 || started.elapsed() < BATCH_TIME;
        let orders = orders.into_iter().enumerate().take_while(in_time);
        orders.map(|(index, order)| self.play_one(index, order)).collect()
    }

    fn play_one(&mut self, index: usize, order: MatchRequest) -> Played {
        let times = vec![Cell::new(Duration::ZERO); order.seats.len()];
        let moved = vec![Cell::new(false); order.seats.len()];
        let entrants = order.seats.into_iter().enumerate().map(|(seat, (hash, forced))| {
            let mut bot = MonitoredBot::new(self.programs, self.status, hash, (index, seat));
            (bot.forced, bot.time) = (forced, order.timed.then(|| &times[seat]));
            bot.moved = Some(&moved[seat]);
            Entrant { name: String::new(), bot: Box::new(bot) }
        });
        let entrants = entrants.collect();
        let record =
            Match::new(self.game, self.machine, entrants, order.seed, order.limits).finish();
        let moved = moved.iter().map(Cell::get).collect();
        Played { record, times: times.iter().map(Cell::get).collect(), moved }
    }
}
