//! A worker process as its parent sees it: alive and getting on, stalled, or dead.

use std::fs::File;
use std::io;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use super::failure::{FailureCause, WorkerFailure};
use super::status::{self, Activity, SharedStatus, WorkerPosition};

/// How often a parent that waits looks at its worker.
pub const POLL: Duration = Duration::from_millis(50);
/// A worker that gets no processor time at all over this many looks has been stopped. Looks are
/// counted instead of seconds, so that suspending the parent too, or the machine, does no harm.
const FROZEN_POLLS: u32 = 200;
/// Extra processor time for turning a bot into machine code, which costs it no fuel.
const COMPILING: Duration = Duration::from_secs(30);
/// Processor time for compiling the rules, or for one of their steps.
const RULES: Duration = Duration::from_secs(600);

pub struct WorkerProcess {
    child: Child,
    status: SharedStatus,
    errors: File,
    started: Instant,
    last_look: Instant,
    /// Where the worker was at the last look, and its processor time when it was first seen there.
    seen: Option<(WorkerPosition, Duration)>,
    time_used: Duration,
    idle_polls: u32,
}

impl WorkerProcess {
    pub fn spawn() -> io::Result<(WorkerProcess, ChildStdin, ChildStdout)> {
        let (status, errors) = SharedStatus::create()?;
        let mut child = this_program()?
            .arg(super::FLAG)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(errors.try_clone()?)
            .spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let now = Instant::now();
        let process = WorkerProcess {
            child,
            status,
            errors,
            started: now,
            last_look: now,
            seen: None,
            time_used: Duration::ZERO,
            idle_polls: 0,
        };
        Ok((process, input, output))
    }

    /// SeatReport that the worker has answered.
    pub fn heard(&mut self) {
        (self.seen, self.idle_polls) = (None, 0);
    }

    /// Looks at a worker that owes an answer. One decision may take `stall` of processor time.
    pub fn look(&mut self, stall: Duration) -> Result<(), WorkerFailure> {
        if self.last_look.elapsed() < POLL {
            return Ok(());
        }
        self.last_look = Instant::now();
        let position = self.status.get();
        let time = processor_time(&self.child).unwrap_or_else(|| self.started.elapsed());
        self.idle_polls = if time == self.time_used { self.idle_polls + 1 } else { 0 };
        self.time_used = time;
        let since = self.seen.filter(|(seen, _)| *seen == position).map_or(time, |(_, at)| at);
        self.seen = Some((position, since));
        let limit = match position.activity {
            Activity::Rules => RULES,
            Activity::Compiling => stall.saturating_add(COMPILING),
            Activity::Running | Activity::Closing => stall,
        };
        let cause = match () {
            () if time.saturating_sub(since) > limit => FailureCause::Stalled(limit),
            () if self.idle_polls >= FROZEN_POLLS => FailureCause::Frozen,
            () => return Ok(()),
        };
        let _ = self.child.kill();
        Err(WorkerFailure { cause, position: Some(position) })
    }

    /// Finds out why the worker's output has ended.
    pub fn examine(&mut self) -> WorkerFailure {
        let _ = self.child.kill();
        let cause = self.child.wait().map_or(FailureCause::Lost, |exit| {
            let errors = status::error_output(&self.errors);
            FailureCause::of_exit(exit, &errors, self.status.lacks_memory())
        });
        WorkerFailure { cause, position: Some(self.status.get()) }
    }
}

impl Drop for WorkerProcess {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[cfg(target_os = "linux")]
fn this_program() -> io::Result<Command> {
    use std::os::unix::process::CommandExt;
    // This path leads to the running program even after an update has replaced its file.
    let mut command = Command::new("/proc/self/exe");
    let libraries = std::env::vars_os().filter(|(name, _)| name == "LD_LIBRARY_PATH");
    command.arg0("agon").env_clear().envs(libraries);
    Ok(command)
}

#[cfg(not(target_os = "linux"))]
fn this_program() -> io::Result<Command> {
    Ok(Command::new(std::env::current_exe()?))
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn processor_time(child: &Child) -> Option<Duration> {
    let mut clock = 0;
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: each call writes through a pointer to a live value of the right type.
    let known = unsafe {
        libc::clock_getcpuclockid(child.id() as libc::pid_t, &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0
    };
    known.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

#[cfg(not(target_os = "linux"))]
fn processor_time(_: &Child) -> Option<Duration> {
    None
}
