//! How a worker can fail, and whether a bot can be the cause.

use std::process::ExitStatus;
use std::time::Duration;

use super::status::{Activity, WorkerPosition};

/// Its text completes "the process…".
#[derive(Clone, Debug, thiserror::Error)]
pub enum FailureCause {
    #[error("stalled for more than {} s of processor time", .0.as_secs_f64())]
    Stalled(Duration),
    /// It had all the memory that its bots are allowed.
    #[error("ran out of memory")]
    Memory,
    #[error("ran out of stack, on calls or values nested too deeply")]
    Stack,
    #[error("panicked{}", after_colon(.0))]
    Panicked(Option<String>),
    #[error("ended ({status}){}", after_colon(detail))]
    Crashed { status: ExitStatus, detail: Option<String> },
    #[error("got less memory than its bots are allowed; {}", crate::host::memory_advice())]
    HostMemory,
    #[error(
        "was killed from outside ({0}), perhaps because the machine ran out of memory or the \
         process out of the time that `ulimit -t` allows"
    )]
    Killed(ExitStatus),
    #[error("was stopped from outside, or got no processor time")]
    Frozen,
    #[error("was lost: the system cannot tell how it ended")]
    Lost,
    #[error("gave a result that does not hold: {0}")]
    FalseResult(#[from] FalseResult),
}

/// Why the parent does not believe a worker's reply.
#[derive(Clone, Debug, thiserror::Error)]
pub enum FalseResult {
    #[error("it is no match")]
    NoMatch,
    #[error("it has {0} matches")]
    Count(usize),
    #[error("it is another match")]
    OtherMatch,
    #[error(transparent)]
    Playback(std::sync::Arc<agon_core::PlaybackError>),
}

fn after_colon(detail: &Option<String>) -> String {
    detail.as_ref().map(|detail| format!(": {detail}")).unwrap_or_default()
}

/// How a worker ended, and what it was doing if that is known.
#[derive(Clone, Debug)]
pub struct WorkerFailure {
    pub cause: FailureCause,
    pub position: Option<WorkerPosition>,
}

impl WorkerFailure {
    /// Where a bot was running, if the failure is of a kind that a bot can bring about.
    pub fn suspect(&self) -> Option<WorkerPosition> {
        use FailureCause::{Crashed, Memory, Panicked, Stack, Stalled};
        let may_be_a_bots =
            matches!(self.cause, Stalled(_) | Memory | Stack | Panicked(_) | Crashed { .. });
        self.position.filter(|at| may_be_a_bots && at.activity != Activity::Rules)
    }
}

impl FailureCause {
    /// Why a worker ended with this status, after writing `errors`.
    pub(super) fn of_exit(status: ExitStatus, errors: &str, lacked_memory: bool) -> FailureCause {
        // A panic's first line names the thread's id, which differs from run to run.
        let telling = |line: &&str| !line.starts_with("thread '") && !line.is_empty();
        let detail = errors.lines().find(telling).map(str::to_owned);
        // These are the Rust runtime's words for the ways in which it gives up.
        match errors.contains("memory allocation of") {
            true if lacked_memory => FailureCause::HostMemory,
            true => FailureCause::Memory,
            _ if errors.contains("has overflowed its stack") => FailureCause::Stack,
            _ if errors.contains("panicked at") => FailureCause::Panicked(detail),
            _ if detail.is_none() && is_killed(status) => FailureCause::Killed(status),
            _ => FailureCause::Crashed { status, detail },
        }
    }
}

/// Whether a signal ended the process, other than those that a program's own flaws raise.
#[cfg(unix)]
fn is_killed(status: ExitStatus) -> bool {
    let own = [libc::SIGABRT, libc::SIGSEGV, libc::SIGILL, libc::SIGFPE, libc::SIGTRAP];
    std::os::unix::process::ExitStatusExt::signal(&status).is_some_and(|it| !own.contains(&it))
}

#[cfg(not(unix))]
fn is_killed(_: ExitStatus) -> bool {
    false
}
