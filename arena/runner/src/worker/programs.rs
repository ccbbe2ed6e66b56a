//! The bots that a worker holds, and the watch that it keeps on them for its parent.

use std::cell::{Cell, OnceCell};
use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use agon_core::{Bot, Game, Stop, Turn};
use agon_scripting::{Program, Sandbox};

use super::beacon::{Activity, Beacon, Position};
use super::protocol::Doom;
use crate::bots::{Hash, Runnable};

/// Each is compiled when it first plays, so that a death in the compiler has a seat to be laid to.
pub struct Programs {
    game: Arc<dyn Game>,
    sandbox: Sandbox,
    known: HashMap<Hash, (Runnable, OnceCell<Program>)>,
}

impl Programs {
    pub fn new(game: Arc<dyn Game>) -> Programs {
        Programs { sandbox: Sandbox::new(Arc::clone(&game)), game, known: HashMap::new() }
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

/// A bot that shows on the beacon whenever it runs.
pub struct Watched<'a> {
    programs: &'a Programs,
    hash: Hash,
    bot: Option<Box<dyn Bot>>,
    beacon: &'a Beacon,
    position: Position,
    pub doom: Option<Doom>,
    /// Where the time that it thinks is added up.
    pub time: Option<&'a Cell<Duration>>,
    /// Where it is noted that it has set a move.
    pub moved: Option<&'a Cell<bool>>,
}

impl<'a> Watched<'a> {
    /// The bot in `seat` of the batch's match number `order`.
    pub fn new(
        programs: &'a Programs,
        beacon: &'a Beacon,
        hash: Hash,
        (order, seat): (usize, usize),
    ) -> Watched<'a> {
        let position = Position { order, seat, step: 0, activity: Activity::Rules };
        Watched { programs, hash, bot: None, beacon, position, doom: None, time: None, moved: None }
    }

    fn show(&self, activity: Activity) {
        self.beacon.set(Position { activity, ..self.position });
    }

    fn run(&mut self, turn: &mut Turn<'_>) -> Result<(), Stop> {
        self.position.step = turn.step();
        if let Some(doom) = self.doom.as_ref().filter(|doom| doom.step == turn.step()) {
            return Err(doom.stop.clone());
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

impl Bot for Watched<'_> {
    fn start(&mut self, turn: &mut Turn<'_>) -> Result<(), Stop> {
        self.run(turn)
    }

    fn decide(&mut self, turn: &mut Turn<'_>) -> Result<(), Stop> {
        self.run(turn)
    }
}

impl Drop for Watched<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            // The beacon must go on showing which bot was running, or nobody would be to blame.
            return;
        }
        self.show(Activity::Closing);
        match self.bot.take() {
            // Freeing its values may be just what kills a worker.
            Some(bot) if self.doom.is_some() => std::mem::forget(bot),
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
    fn after_a_panic_the_beacon_shows_the_bot_that_caused_it() {
        let game = crate::rules::load("tictactoe", &[]).unwrap();
        let (programs, beacon) = (Programs::new(Arc::clone(&game)), Beacon::private().unwrap());
        let entrant = |seat| {
            let mut bot = Watched::new(&programs, &beacon, Hash::default(), (7, seat));
            bot.bot = Some(Box::new(PanicsIn(4)));
            Entrant { name: String::new(), bot: Box::new(bot) }
        };
        let (entrants, mut machine) = (vec![entrant(0), entrant(1)], game.machine());
        let play =
            || Match::new(&*game, &mut *machine, entrants, Seed(1), Limits::DEFAULT).finish();
        assert!(catch_unwind(AssertUnwindSafe(play)).is_err());
        assert_eq!(
            beacon.get(),
            Position { order: 7, seat: 1, step: 4, activity: Activity::Running }
        );
    }
}
