//! Plays matches among bots, in workers, and trusts no record before it has checked it.

mod blame;
mod live;
mod pool;
mod queue;
mod remote;
mod rerun;
#[cfg(test)]
mod tests;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use agon_core::{Game, Limits, Machine, Playback, PlaybackError, Record, Seed};

use self::blame::Inquest;
pub use self::live::{Live, Player, play_live};
pub use self::pool::play_many;
pub use self::rerun::{Choice, Rerun, rerun};
use crate::bots::NamedBot;
use crate::rules_source::RulesSource;
pub use crate::worker::Played;
use crate::worker::{Cause, Death, Doom, Link, Order, Reply, Request};

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("cannot start a worker process: {0}")]
    Spawn(#[from] io::Error),
    #[error("one worker process after another failed, and no bot is to blame; the last one {0}")]
    Workers(String),
    #[error(transparent)]
    Playback(#[from] PlaybackError),
    #[error("{0}")]
    Opening(String),
}

/// How bots are run.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    pub limits: Limits,
    /// The processor time after which one decision counts as stalled.
    pub stall: Duration,
    /// Whether users' bots run in worker processes.
    pub isolated: bool,
}

impl Setup {
    /// Workers are copies of this program, whose `main` must call
    /// [`serve_if_asked`](crate::worker::serve_if_asked).
    pub fn new(limits: Limits) -> Setup {
        // Fuel ends an honest decision well before this, in the slowest language on a slow machine.
        let stall = Duration::from_secs(2) + Duration::from_micros(limits.fuel.saturating_mul(2));
        Setup { limits, stall, isolated: true }
    }

    /// Without the second wall.
    pub fn in_process(limits: Limits) -> Setup {
        Setup { isolated: false, ..Setup::new(limits) }
    }

    fn isolates<'a>(&self, bots: impl IntoIterator<Item = &'a NamedBot>) -> bool {
        self.isolated && bots.into_iter().any(|bot| !bot.is_bundled())
    }

    /// A worker with room for `bots` at once, or a thread if `isolated` is false.
    fn link(&self, game: &Arc<dyn Game>, isolated: bool, bots: usize) -> io::Result<Link> {
        if !isolated {
            return Link::to_thread(game);
        }
        Ok(self.confine(Link::to_process(RulesSource::of(&**game))?, bots))
    }

    fn confine(&self, link: Link, bots: usize) -> Link {
        // Twice the bots' due, so that an allocator's waste never costs an honest bot its match.
        let heaps = self.limits.memory.saturating_mul(2 * bots as u64);
        // Bots are compiled on a stack of the default size, whatever their limit.
        let stack = agon_scripting::stack_bytes(self.limits.memory.max(Limits::DEFAULT.memory));
        link.send(Request::Confine { bots_memory: heaps.saturating_add(stack) });
        link
    }
}

/// A match to be played.
#[derive(Clone)]
pub struct MatchJob {
    pub seed: Seed,
    /// One per seat.
    pub bots: Vec<NamedBot>,
    /// Whether to measure how long the bots think.
    pub timed: bool,
}

impl MatchJob {
    pub fn new(seed: Seed, bots: Vec<NamedBot>) -> MatchJob {
        MatchJob { seed, bots, timed: false }
    }
}

/// A worker that compiles the rules while this process does, so that neither waits for the other.
pub struct HeadStart(Link);

impl HeadStart {
    /// `None` if these bots need no worker.
    pub fn new(rules: &RulesSource, bots: &[NamedBot]) -> Result<Option<HeadStart>, RunError> {
        let is_needed = bots.iter().any(|bot| !bot.is_bundled());
        Ok(is_needed.then(|| Link::to_process(rules.clone())).transpose()?.map(HeadStart))
    }
}

/// Plays matches one after another, and keeps its worker between them.
pub struct Runner {
    game: Arc<dyn Game>,
    setup: Setup,
    checker: Box<dyn Machine>,
    link: Option<Link>,
}

impl Runner {
    pub fn new(game: Arc<dyn Game>, setup: Setup) -> Runner {
        Runner { checker: game.machine(), game, setup, link: None }
    }

    pub fn with(mut self, head_start: Option<HeadStart>) -> Runner {
        let seats = self.game.info().seats.len();
        self.link = head_start.map(|HeadStart(link)| self.setup.confine(link, seats));
        self
    }

    pub fn play(&mut self, job: MatchJob) -> Result<Record, RunError> {
        Ok(self.observe(job)?.record)
    }

    /// Plays a match, and also tells what its record does not.
    pub fn observe(&mut self, job: MatchJob) -> Result<Played, RunError> {
        Ok(self.play_some(&mut [((), job)])?.swap_remove(0))
    }

    /// Returns the matches of one or more jobs at the front of `jobs`, which it may reorder.
    fn play_some<T>(&mut self, jobs: &mut [(T, MatchJob)]) -> Result<Vec<Played>, RunError> {
        let mut inquest = Inquest::new(self.game.info().seats.len());
        let mut death = match self.attempt(jobs, inquest.dooms())? {
            Ok(played) => return Ok(played),
            Err(death) => death,
        };
        let fatal = death.position.map_or(0, |position| position.order.min(jobs.len() - 1));
        jobs.swap(0, fatal);
        loop {
            inquest.hear(death, &jobs[0].1)?;
            match self.attempt(&jobs[..1], inquest.dooms())? {
                Ok(mut played) => {
                    inquest.close(&mut played[0]);
                    return Ok(played);
                }
                Err(next) => death = next,
            }
        }
    }

    fn attempt<T>(
        &mut self,
        jobs: &[(T, MatchJob)],
        dooms: &[Option<Doom>],
    ) -> Result<Result<Vec<Played>, Death>, RunError> {
        let isolated = self.setup.isolates(jobs.iter().flat_map(|(_, job)| &job.bots));
        let mut link = match self.link.take().filter(|link| link.is_process() || !isolated) {
            Some(link) => link,
            None => self.setup.link(&self.game, isolated, dooms.len())?,
        };
        link.make_room();
        let mut orders = Vec::with_capacity(jobs.len());
        for (_, MatchJob { seed, bots, timed }) in jobs {
            let hashes = bots.iter().map(|bot| link.load(bot, self.game.info()));
            let seats = hashes.zip(dooms.iter().cloned()).collect();
            orders.push(Order { seed: *seed, limits: self.setup.limits, seats, timed: *timed });
            if link.is_full() {
                break;
            }
        }
        link.send(Request::Play(orders));
        let played = link.receive(self.setup.stall).and_then(|reply| {
            self.check(reply, jobs).map_err(|lie| Death {
                cause: Cause::Other(format!("gave a result that does not hold: {lie}")),
                position: None,
            })
        });
        // A doomed bot's memory is never freed, so its worker is not used again.
        if played.is_ok() && dooms.iter().all(Option::is_none) {
            self.link = Some(link);
        }
        Ok(played)
    }

    /// Plays a worker's records back against the rules, and gives the bots their names.
    fn check<T>(&mut self, reply: Reply, jobs: &[(T, MatchJob)]) -> Result<Vec<Played>, String> {
        let Reply::Played(mut matches) = reply else { return Err("it is no match".to_owned()) };
        if !(1..=jobs.len()).contains(&matches.len()) {
            return Err(format!("it has {} matches", matches.len()));
        }
        for (Played { record, times, moved }, (_, job)) in matches.iter_mut().zip(jobs) {
            let as_ordered = (job.seed, self.setup.limits, job.bots.len());
            if (record.seed, record.limits, times.len()) != as_ordered || moved.len() != times.len()
            {
                return Err("it is another match".to_owned());
            }
            Playback::verify(&*self.game, &mut *self.checker, record)
                .map_err(|error| error.to_string())?;
            for (seat, bot) in record.seats.iter_mut().zip(&job.bots) {
                seat.bot.clone_from(&bot.name);
            }
        }
        Ok(matches)
    }
}
