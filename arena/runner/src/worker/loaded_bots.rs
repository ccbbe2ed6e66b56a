//! The bots that a worker holds, and the watch that it keeps on them for its parent.

use std::cell::{Cell, OnceCell};
use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use agon_core::{Bot, Game, Stop, Turn};
use agon_scripting::{Program, Sandbox};

use super::protocol::ForcedForfeit;
use super::status::{Activity, SharedStatus, WorkerPosition};
use crate::bots::{Hash, Runnable};

/// Each is compiled when it first plays, so that a failure in compiling it points at its seat.
pub struct LoadedBots {
    game: Arc<dyn Game>,
    sandbox: Sandbox,
    known: HashMap<Hash, (Runnable, OnceCell<Program>)>,
}

impl LoadedBots {
    pub fn new(game: Arc<dyn Game>) -> LoadedBots {
        LoadedBots { sandbox: Sandbox::new(Arc::clone(&game)), game, known: HashMap::new() }
    }

    pub fn game(&self) -> &Arc<dyn Game> {
        &self.game
    }

    pub fn add(&mut self, hash: Hash, bot: Runnable) {
        self.known.insert(hash, (bot, OnceCell::new()));
    }

    pub fn clear(&mut self) {
        self.known.clear();
    }

    fn bot(&self, hash: &Hash) -> Result<Box<dyn Bot>, Stop> {
        let (submission, program) = &self.known[hash];
        let submission = submission.as_ref().map_err(Stop::clone)?;
        Ok(program.get_or_init(|| self.sandbox.compile(submission)).bot())
    }
}

/// A bot that shows on the status whenever it runs.
pub struct MonitoredBot<'a> {
    programs: &'a LoadedBots,
    hash: Hash,
    bot: Option<Box<dyn Bot>>,
    status: &'a SharedStatus,
    position: WorkerPosition,
    pub forced: Option<ForcedForfeit>,
    /// Where the time that it thinks is added up.
    pub time: Option<&'a Cell<Duration>>,
    /// Where it is noted that it has set a move.
    pub moved: Option<&'a Cell<bool>>,
}

impl<'a> MonitoredBot<'a> {
    /// The bot in `seat` of the batch's match number `order`.
    pub fn new(
        programs: &'a LoadedBots,
        status: &'a SharedStatus,
        hash: Hash,
        (order, seat): (usize, usize),
    ) -> MonitoredBot<'a> {
        let position = WorkerPosition { order, seat, step: 0, activity: Activity::Rules };
        MonitoredBot {
            programs,
            hash,
            bot: None,
            status,
            position,
            forced: None,
            time: None,
            moved: None,
        }
    }

    fn show(&self, activity: Activity) {
        self.status.set(WorkerPosition { activity, ..self.position });
    }

    fn run(&mut self, turn: &mut Turn<'_>) -> Result<(), Stop> {
        self.position.step = turn.step();
        if let Some(forced) = self.forced.as_ref().filter(|forced| forced.step == turn.step()) {
            return Err(forced.stop.clone());
        }
        if self.bot.is_none() {
            self.show(Activity::Compiling);
            let compiled = self.programs.bot(&self.hash);
            self.show(Activity::Rules);
            self.bot = Some(compiled?);
        }
        self.show(Activity::Running);
        let started = self.time.map(|_| Instant::now());
        let bot = self.bot.as_mut().expect("it was just made");
        let result = if turn.step() == 0 { bot.start(turn) } else { bot.decide(turn) };
        if let Some((time, started)) = self.time.zip(started) {
            time.set(time.get() + started.elapsed());
        }
        if let Some(moved) = self.moved.filter(|_| turn.has_assigned()) {
            moved.set(true);
        }
        self.show(Activity::Rules);
        result
    }
}

impl Bot for MonitoredBot<'_> {
    fn start(&mut self, turn: &mut Turn<'_>) -> Result<(), Stop> {
        self.run(turn)
    }

    fn decide(&mut self, turn: &mut Turn<'_>) -> Result<(), Stop> {
        self.run(turn)
    }
}

impl Drop for MonitoredBot<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            // The status must go on showing which bot was running, or nobody would be to blame.
            return;
        }
        self.show(Activity::Closing);
        match self.bot.take() {
            // Freeing its values may be just what kills a worker.
            Some(bot) if self.forced.is_some() => std::mem::forget(bot),
            bot => drop(bot),
        }
        self.show(Activity::Rules);
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use agon_core::{Entrant, Limits, Match, Seed};

    use super::*;

    /// Stands for a flaw in an interpreter that a bot runs into in this step.
    struct PanicsIn(u32);

    impl Bot for PanicsIn {
        fn start(&mut self, _: &mut Turn<'_>) -> Result<(), Stop> {
            Ok(())
        }

        fn decide(&mut self, turn: &mut Turn<'_>) -> Result<(), Stop> {
            assert_ne!(turn.step(), self.0);
            Ok(())
        }
    }

    #[test]
    fn after_a_panic_the_status_shows_the_bot_that_caused_it() {
        let game = crate::rules::load("tictactoe", &[]).unwrap();
        let (programs, status) =
            (LoadedBots::new(Arc::clone(&game)), SharedStatus::private().unwrap());
        let entrant = |seat| {
            let mut bot = MonitoredBot::new(&programs, &status, Hash::default(), (7, seat));
            bot.bot = Some(Box::new(PanicsIn(4)));
            Entrant { name: String::new(), bot: Box::new(bot) }
        };
        let (entrants, mut machine) = (vec![entrant(0), entrant(1)], game.machine());
        let play =
            || Match::new(&*game, &mut *machine, entrants, Seed(1), Limits::DEFAULT).finish();
        assert!(catch_unwind(AssertUnwindSafe(play)).is_err());
        assert_eq!(
            status.get(),
            WorkerPosition { order: 7, seat: 1, step: 4, activity: Activity::Running }
        );
    }
}
