//! Plays matches among bots, in workers, and trusts no record before it has checked it.

mod ask;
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

use agon_core::{Fault, Game, Limits, Machine, Playback, PlaybackError, Record, Seed};
use agon_scripting::CompilerError;

use self::blame::FailureHistory;
pub use self::live::{Live, Player, play_live};
pub use self::pool::{play_many, play_many_watched};
pub use self::rerun::{Choice, Rerun, UnclearSeat, rerun, seat_for_rerun};
use crate::bots::NamedBot;
use crate::host;
use crate::rules_source::RulesSource;
use crate::worker::{
    FailureCause, FalseResult, ForcedForfeit, MatchRequest, Reply, Request, WorkerConnection,
    WorkerFailure,
};
pub use crate::worker::{Played, Questions};

/// Why a match was not played. No bot is charged for any of these.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("cannot start a worker: {}", host::with_advice(.0))]
    Spawn(io::Error),
    #[error(
        "a match could not be played, and no bot is charged for it: its worker process{} {cause}",
        bot.as_ref().map(|bot| format!(", while it ran `{bot}`,")).unwrap_or_default()
    )]
    Worker { cause: FailureCause, bot: Option<String> },
    #[error("`{bot}` cannot be compiled on this machine, which is no fault of the bot: {cause}")]
    Compiler { bot: String, cause: CompilerError },
    #[error(transparent)]
    Playback(#[from] PlaybackError),
    #[error("cannot load `{bot}`: {fault}")]
    Load { bot: String, fault: Box<Fault> },
    #[error("the replay can be followed to step {reached}, not to step {wanted}")]
    ReplayEnds { reached: u32, wanted: u32 },
}

impl From<io::Error> for RunError {
    fn from(error: io::Error) -> RunError {
        RunError::Spawn(error)
    }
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
        // A limit on memory holds for each process, so workers share the need among them.
        let is_limited = host::memory_limit().is_some();
        self.isolated && (is_limited || bots.into_iter().any(|bot| !bot.is_bundled()))
    }

    /// A worker with room for `bots` at once, or a thread if `isolated` is false.
    fn worker(
        &self,
        game: &Arc<dyn Game>,
        isolated: bool,
        bots: usize,
    ) -> io::Result<WorkerConnection> {
        if !isolated {
            return WorkerConnection::to_thread(game);
        }
        Ok(self.confine(WorkerConnection::to_process(RulesSource::of(&**game))?, bots))
    }

    fn confine(&self, worker: WorkerConnection, bots: usize) -> WorkerConnection {
        // Twice the bots' due, so that an allocator's waste never costs an honest bot its match.
        let heaps = self.limits.memory.saturating_mul(2 * bots as u64);
        // Bots are compiled on a stack of the default size, whatever their limit.
        let stack = agon_scripting::stack_bytes(self.limits.memory.max(Limits::DEFAULT.memory));
        worker.send(Request::Confine { bots_memory: heaps.saturating_add(stack) });
        worker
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
pub struct EarlyWorker(WorkerConnection);

impl EarlyWorker {
    /// `None` if these bots need no worker.
    pub fn new(rules: &RulesSource, bots: &[NamedBot]) -> Result<Option<EarlyWorker>, RunError> {
        let is_needed = bots.iter().any(|bot| !bot.is_bundled());
        Ok(is_needed
            .then(|| WorkerConnection::to_process(rules.clone()))
            .transpose()?
            .map(EarlyWorker))
    }
}

/// Plays matches one after another, and keeps its worker between them.
pub struct Runner {
    game: Arc<dyn Game>,
    setup: Setup,
    checker: Box<dyn Machine>,
    worker: Option<WorkerConnection>,
}

impl Runner {
    pub fn new(game: Arc<dyn Game>, setup: Setup) -> Runner {
        Runner { checker: game.machine(), game, setup, worker: None }
    }

    pub fn with(mut self, early_worker: Option<EarlyWorker>) -> Runner {
        let seats = self.game.info().seats.len();
        self.worker = early_worker.map(|EarlyWorker(worker)| self.setup.confine(worker, seats));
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
        let mut history = FailureHistory::new(self.game.info().seats.len());
        let mut failure = match self.attempt(jobs, history.forced_forfeits())? {
            Ok(played) => return Ok(played),
            Err(failure) => failure,
        };
        let fatal = failure.position.map_or(0, |position| position.order.min(jobs.len() - 1));
        jobs.swap(0, fatal);
        loop {
            history.add(failure, &jobs[0].1)?;
            match self.attempt(&jobs[..1], history.forced_forfeits())? {
                Ok(mut played) => {
                    history.annotate(&mut played[0]);
                    return Ok(played);
                }
                Err(next) => failure = next,
            }
        }
    }

    /// The worker that was kept, if it will do, or else a new one.
    fn take_worker(&mut self, isolated: bool) -> io::Result<WorkerConnection> {
        let mut worker = match self.worker.take().filter(|worker| worker.is_process() || !isolated)
        {
            Some(worker) => worker,
            None => self.setup.worker(&self.game, isolated, self.game.info().seats.len())?,
        };
        worker.make_room();
        Ok(worker)
    }

    fn attempt<T>(
        &mut self,
        jobs: &[(T, MatchJob)],
        forced_forfeits: &[Option<ForcedForfeit>],
    ) -> Result<Result<Vec<Played>, WorkerFailure>, RunError> {
        let isolated = self.setup.isolates(jobs.iter().flat_map(|(_, job)| &job.bots));
        let mut worker = self.take_worker(isolated)?;
        let mut orders = Vec::with_capacity(jobs.len());
        for (_, MatchJob { seed, bots, timed }) in jobs {
            let hashes = bots.iter().map(|bot| worker.load(bot, self.game.info()));
            let hashes: Vec<_> = hashes.collect::<Result<_, _>>()?;
            let seats = hashes.into_iter().zip(forced_forfeits.iter().cloned()).collect();
            orders.push(MatchRequest {
                seed: *seed,
                limits: self.setup.limits,
                seats,
                timed: *timed,
            });
            if worker.is_full() {
                break;
            }
        }
        worker.send(Request::Play(orders));
        let played = worker.receive(self.setup.stall).and_then(|reply| {
            self.check(reply, jobs)
                .map_err(|flaw| WorkerFailure { cause: flaw.into(), position: None })
        });
        // The memory of a bot that is made to forfeit is never freed, so its worker is not kept.
        if played.is_ok() && forced_forfeits.iter().all(Option::is_none) {
            self.worker = Some(worker);
        }
        Ok(played)
    }

    /// Plays a worker's records back against the rules, and gives the bots their names.
    fn check<T>(
        &mut self,
        reply: Reply,
        jobs: &[(T, MatchJob)],
    ) -> Result<Vec<Played>, FalseResult> {
        let Reply::Played(mut matches) = reply else { return Err(FalseResult::NoMatch) };
        if !(1..=jobs.len()).contains(&matches.len()) {
            return Err(FalseResult::Count(matches.len()));
        }
        for (Played { record, times, moved }, (_, job)) in matches.iter_mut().zip(jobs) {
            let as_ordered = (job.seed, self.setup.limits, job.bots.len());
            if (record.seed, record.limits, times.len()) != as_ordered || moved.len() != times.len()
            {
                return Err(FalseResult::OtherMatch);
            }
            Playback::verify(&*self.game, &mut *self.checker, record)
                .map_err(|error| FalseResult::Playback(Arc::new(error)))?;
            for (seat, bot) in record.seats.iter_mut().zip(&job.bots) {
                seat.bot.clone_from(&bot.name);
            }
        }
        Ok(matches)
    }
}
