//! Workers: the child processes in which users' bots run, and the parent's link to them.
//!
//! A worker is this same executable. It compiles the rules, gives up its access to the system,
//! and then answers requests on its standard input until that closes.

mod batch;
mod beacon;
mod confine;
mod link;
mod process;
mod programs;
mod protocol;
mod seat;

use std::io::{self, BufReader};
use std::process::ExitCode;
use std::sync::Arc;
use std::thread;

use agon_core::Game;
use crossbeam_channel::Receiver;

pub(crate) use self::beacon::Activity;
use self::beacon::Beacon;
#[cfg(test)]
pub(crate) use self::beacon::Position;
pub(crate) use self::link::Link;
pub use self::link::{LOADED_BYTES, compiled_bytes};
pub(crate) use self::process::{Cause, Death};
use self::programs::Programs;
pub use self::protocol::Played;
pub(crate) use self::protocol::{Doom, Order, Reply, Request, SeatOrder};
use self::protocol::{read_frame, write_frame};

/// The only argument of a worker.
const FLAG: &str = "--worker";

/// The stack of a thread that runs bots. Only the part that is used takes memory.
const STACK_BYTES: usize = 64 << 20;

/// Sends a reply to the parent.
type Outbox = Arc<dyn Fn(Reply) + Send + Sync>;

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

fn serve_parent() -> Result<(), Box<dyn std::error::Error>> {
    confine::die_with_parent();
    let beacon = Beacon::of_worker()?;
    let mut input = BufReader::with_capacity(64 << 10, io::stdin());
    let Request::Rules(rules) = read_frame(&mut input)? else { return Err("no rules".into()) };
    let game = rules.compile()?;
    // Later, its time and memory would count against a bot.
    game.prepare();
    let Request::Confine { bots_memory } = read_frame(&mut input)? else {
        return Err("no memory limit".into());
    };
    let mut output = beacon::duplicate(io::stdout())?;
    // Landlock binds only the threads that start after it, so it comes before them all.
    confine::confine(bots_memory)?;

    let (sender, requests) = crossbeam_channel::unbounded();
    thread::Builder::new().spawn(move || {
        while read_frame(&mut input).is_ok_and(|request| sender.send(request).is_ok()) {}
        // The parent is gone. A bot may be in the middle of a decision, which nobody waits for.
        std::process::exit(0);
    })?;
    let output = parking_lot::Mutex::new(move |reply| write_frame(&mut output, &reply));
    let outbox: Outbox = Arc::new(move |reply| drop(output.lock()(reply)));
    spawn_server(game, requests, outbox, beacon)?.join().map_err(|_| "the worker panicked".into())
}

/// Starts the thread that answers requests, in a worker or in the parent itself.
fn spawn_server(
    game: Arc<dyn Game>,
    requests: Receiver<Request>,
    outbox: Outbox,
    beacon: Beacon,
) -> io::Result<thread::JoinHandle<()>> {
    thread::Builder::new().name("bots".to_owned()).stack_size(STACK_BYTES).spawn(move || {
        let mut programs = Programs::new(Arc::clone(&game));
        let mut machine = game.machine();
        for request in &requests {
            let mut bench = Bench {
                game: &*game,
                machine: &mut *machine,
                programs: &programs,
                beacon: &beacon,
            };
            match request {
                Request::Load(hash, submission) => programs.add(hash, submission),
                Request::Forget => programs.clear(),
                Request::Play(orders) => outbox(Reply::Played(bench.play(orders))),
                Request::Sit(order) => return bench.sit(order, &requests, &outbox),
                _ => unreachable!("the parent sent a request out of order"),
            }
        }
    })
}

/// What a server works with.
struct Bench<'a> {
    game: &'a dyn Game,
    machine: &'a mut dyn agon_core::Machine,
    programs: &'a Programs,
    beacon: &'a Beacon,
}
