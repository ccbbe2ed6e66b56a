//! The parent's end of a conversation with a worker, or with a thread that stands in for one.

use std::collections::HashSet;
use std::io::{self, BufReader};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use agon_core::{Game, GameInfo};
use agon_scripting::{BotLanguage, Submission};
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, unbounded};

use super::failure::{FailureCause, WorkerFailure};
use super::process::{POLL, WorkerProcess};
use super::protocol::{Reply, Request, read_frame, write_frame};
use super::status::SharedStatus;
use crate::bots::{Hash, NamedBot};
use crate::play::RunError;
use crate::rules_source::RulesSource;

/// A worker whose compiled bots take more memory than this forgets them before its next batch.
/// It is meant to hold a whole class, since compiling a C++ bot takes as long as 100 matches.
pub const LOADED_BYTES: usize = 256 << 20;

/// About the most memory that a bot takes once it is compiled.
pub fn compiled_bytes(bot: &Submission) -> usize {
    let bytes: usize = bot.files.iter().map(|(_, contents)| contents.len()).sum();
    match bot.language() {
        // Even a tiny module has an engine of its own, and whole pages of code.
        Some(BotLanguage::Wasm) => (2 * bytes).max(512 << 10),
        _ => 64 * bytes,
    }
}

pub struct WorkerConnection {
    requests: Sender<Request>,
    replies: Receiver<Reply>,
    process: Option<WorkerProcess>,
    loaded: HashSet<Hash>,
    loaded_bytes: usize,
}

impl WorkerConnection {
    /// Runs bots on a thread of this process, behind the first wall only.
    pub fn to_thread(game: &Arc<dyn Game>) -> io::Result<WorkerConnection> {
        let (worker, requests, replies) = WorkerConnection::new(None);
        let send_reply = Arc::new(move |reply| drop(replies.send(reply)));
        super::spawn_server(Arc::clone(game), requests, send_reply, SharedStatus::private()?)?;
        Ok(worker)
    }

    /// Starts a worker, which compiles the rules and then waits for [`Request::Confine`].
    pub fn to_process(rules: RulesSource) -> io::Result<WorkerConnection> {
        let (process, mut input, output) = WorkerProcess::spawn()?;
        let (worker, requests, replies) = WorkerConnection::new(Some(process));
        // A thread serves each pipe, so that a worker that is stuck can never block the parent.
        thread::Builder::new().spawn(move || {
            requests.iter().try_for_each(|request| write_frame(&mut input, &request))
        })?;
        thread::Builder::new().spawn(move || {
            let mut output = BufReader::with_capacity(64 << 10, output);
            while read_frame(&mut output).is_ok_and(|reply| replies.send(reply).is_ok()) {}
        })?;
        worker.send(Request::Rules(rules));
        Ok(worker)
    }

    pub fn is_process(&self) -> bool {
        self.process.is_some()
    }

    /// A dead worker shows when its answer is due, so sending never fails.
    pub fn send(&self, request: Request) {
        let _ = self.requests.send(request);
    }

    /// A second way to send.
    pub fn sender(&self) -> Sender<Request> {
        self.requests.clone()
    }

    /// Makes room for more bots, if the worker holds too many.
    pub fn make_room(&mut self) {
        if self.is_full() {
            self.send(Request::Forget);
            (self.loaded, self.loaded_bytes) = Default::default();
        }
    }

    pub fn is_full(&self) -> bool {
        self.loaded_bytes > LOADED_BYTES
    }

    /// Sends a bot unless the worker has it.
    pub fn load(&mut self, bot: &NamedBot, game: &GameInfo) -> Result<Hash, RunError> {
        if !self.loaded.contains(&bot.hash()) {
            let built = bot.build(game)?;
            self.loaded.insert(bot.hash());
            self.loaded_bytes += built.as_deref().map_or(0, compiled_bytes);
            self.send(Request::Load(bot.hash(), built));
        }
        Ok(bot.hash())
    }

    /// Waits for the next reply. One decision may take `stall` of processor time.
    pub fn receive(&mut self, stall: Duration) -> Result<Reply, WorkerFailure> {
        loop {
            if let Some(reply) = self.receive_within(POLL, stall)? {
                return Ok(reply);
            }
        }
    }

    /// How many replies can be had without waiting.
    pub fn waiting(&self) -> usize {
        self.replies.len()
    }

    /// The next reply, if it comes within `patience`.
    pub fn receive_within(
        &mut self,
        patience: Duration,
        stall: Duration,
    ) -> Result<Option<Reply>, WorkerFailure> {
        match (self.replies.recv_timeout(patience), &mut self.process) {
            (Ok(reply), process) => {
                process.iter_mut().for_each(WorkerProcess::heard);
                Ok(Some(reply))
            }
            (Err(RecvTimeoutError::Timeout), Some(process)) => process.look(stall).map(|()| None),
            (Err(RecvTimeoutError::Timeout), None) => Ok(None),
            (Err(RecvTimeoutError::Disconnected), Some(process)) => Err(process.examine()),
            (Err(RecvTimeoutError::Disconnected), None) => {
                Err(WorkerFailure { cause: FailureCause::Panicked(None), position: None })
            }
        }
    }

    fn new(process: Option<WorkerProcess>) -> (WorkerConnection, Receiver<Request>, Sender<Reply>) {
        let ((requests, far_requests), (far_replies, replies)) = (unbounded(), unbounded());
        let worker = WorkerConnection {
            requests,
            replies,
            process,
            loaded: HashSet::new(),
            loaded_bytes: 0,
        };
        (worker, far_requests, far_replies)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_worker_holds_a_class_of_large_modules_but_few_huge_scripts() {
        let game = crate::rules::load("tictactoe", &[]).unwrap();
        let room_for = |ending: &str, bytes: usize| {
            let (mut worker, ..) = WorkerConnection::new(None);
            let fills = |number: &usize| {
                let bot = Submission::single(&format!("{number}.{ending}"), vec![b' '; bytes]);
                worker.load(&NamedBot::new("bot", bot), game.info()).unwrap();
                worker.is_full()
            };
            (0..).find(fills).unwrap()
        };
        let counts = [("wasm", 1 << 20), ("wasm", 100), ("rhai", 1 << 20)];
        assert_eq!(counts.map(|(ending, bytes)| room_for(ending, bytes)), [128, 512, 4]);
    }
}
