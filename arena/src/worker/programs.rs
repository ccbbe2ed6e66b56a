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
        Watched { programs, hash, bot: None, beacon, position, doom: None, time: None }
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
        self.show(Activity::Closing);
        match self.bot.take() {
            // Freeing its values may be just what kills a worker.
            Some(bot) if self.doom.is_some() => std::mem::forget(bot),
            bot => drop(bot),
        }
        self.show(Activity::Rules);
    }
}
