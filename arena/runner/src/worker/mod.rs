//! Workers: the child processes in which users' bots run, and the parent's connections to them.
//!
//! A worker is this same executable. It compiles the rules, gives up its access to the system,
//! and then answers requests on its standard input until that closes.

mod answers;
mod batch;
mod confine;
mod connection;
mod failure;
mod loaded_bots;
mod process;
mod protocol;
mod seat;
mod status;

use std::io::{self, BufReader};
use std::process::ExitCode;
use std::sync::Arc;
use std::thread;

use agon_core::Game;
use crossbeam_channel::Receiver;

pub use self::confine::{IncompleteWall, SecondWall, second_wall};
pub(crate) use self::connection::WorkerConnection;
pub use self::connection::{LOADED_BYTES, compiled_bytes};
pub(crate) use self::failure::WorkerFailure;
pub use self::failure::{FailureCause, FalseResult};
use self::loaded_bots::LoadedBots;
pub(crate) use self::protocol::{ForcedForfeit, MatchRequest, Reply, Request, SeatRequest};
pub use self::protocol::{Played, Questions};
use self::protocol::{read_frame, write_frame};
pub(crate) use self::status::Activity;
use self::status::SharedStatus;
#[cfg(test)]
pub(crate) use self::status::WorkerPosition;
use crate::host;

/// The only argument of a worker.
const FLAG: &str = "--worker";

/// The stack of a thread that runs bots. Only the part that is used takes memory.
const STACK_BYTES: usize = 64 << 20;

/// Memory for all but the bots' own data: their compiled code, forks' machines and records.
const OVERHEAD_BYTES: u64 = (STACK_BYTES + LOADED_BYTES + (192 << 20)) as u64;

#[derive(Debug, thiserror::Error)]
enum WorkerError {
    #[error("{}", host::with_advice(.0))]
    System(#[from] io::Error),
    #[error(transparent)]
    Rules(#[from] agon_core::Diagnostics),
    #[error("cannot confine the worker: {0}")]
    Confine(#[from] confine::ConfineError),
    #[error("the parent sent a request out of order")]
    OutOfOrder,
    #[error("the worker panicked")]
    Panicked,
}

/// Sends a reply to the parent.
type ReplySender = Arc<dyn Fn(Reply) + Send + Sync>;

/// If this process was started as a worker, does a worker's job and returns how it ended.
/// A program that runs bots in isolation calls this first thing in its `main`.
pub fn serve_if_asked() -> Option<ExitCode> {
    (std::env::args_os().nth(1)? == FLAG).then(|| match serve_parent() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    })
}

fn serve_parent() -> Result<(), WorkerError> {
    confine::die_with_parent();
    host::conserve_memory();
    let status = SharedStatus::of_worker()?;
    status.set_lacks_memory(true);
    let mut input = BufReader::with_capacity(64 << 10, io::stdin());
    let Request::Rules(rules) = read_frame(&mut input)? else {
        return Err(WorkerError::OutOfOrder);
    };
    let game = rules.compile()?;
    // Later, its time and memory would count against a bot.
    game.prepare();
    let Request::Confine { bots_memory } = read_frame(&mut input)? else {
        return Err(WorkerError::OutOfOrder);
    };
    let mut output = status::duplicate(io::stdout())?;
    let allowance = bots_memory.saturating_add(OVERHEAD_BYTES);
    // Under a limit, the room that memories reserve to grow into counts too.
    let reserved = host::memory_limit().map_or(0, |limit| limit.bytes / 4);
    status.set_lacks_memory(!host::can_map(allowance.saturating_add(reserved)));
    // Landlock binds only the threads that start after it, so it comes before them all.
    confine::confine(allowance)?;

    let (sender, requests) = crossbeam_channel::unbounded();
    thread::Builder::new().spawn(move || {
        while read_frame(&mut input).is_ok_and(|request| sender.send(request).is_ok()) {}
        // The parent is gone. A bot may be in the middle of a decision, which nobody waits for.
        std::process::exit(0);
    })?;
    let output = parking_lot::Mutex::new(move |reply| write_frame(&mut output, &reply));
    let send_reply: ReplySender = Arc::new(move |reply| drop(output.lock()(reply)));
    spawn_server(game, requests, send_reply, status)?.join().map_err(|_| WorkerError::Panicked)
}

/// Starts the thread that answers requests, in a worker or in the parent itself.
fn spawn_server(
    game: Arc<dyn Game>,
    requests: Receiver<Request>,
    send_reply: ReplySender,
    status: SharedStatus,
) -> io::Result<thread::JoinHandle<()>> {
    thread::Builder::new().name("bots".to_owned()).stack_size(STACK_BYTES).spawn(move || {
        let mut programs = LoadedBots::new(Arc::clone(&game));
        let mut machine = game.machine();
        for request in &requests {
            let mut handler = RequestHandler {
                game: &*game,
                machine: &mut *machine,
                programs: &programs,
                status: &status,
            };
            match request {
                Request::Load(hash, submission) => programs.add(hash, submission),
                Request::Forget => programs.clear(),
                Request::Play(orders) => send_reply(Reply::Played(handler.play(orders))),
                Request::Ask(bot, limits, questions) => {
                    send_reply(Reply::Answers(handler.answer(bot, limits, &questions)));
                }
                Request::PlaySeat(order) => {
                    return handler.play_seat(order, &requests, &send_reply);
                }
                _ => unreachable!("the parent sent a request out of order"),
            }
        }
    })
}

/// What a server works with.
struct RequestHandler<'a> {
    game: &'a dyn Game,
    machine: &'a mut dyn agon_core::Machine,
    programs: &'a LoadedBots,
    status: &'a SharedStatus,
}
