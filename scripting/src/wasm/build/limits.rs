//! The compiler's limits on time, memory and output, and how they differ from the host's.

#[cfg(not(unix))]
pub use other::{exit_of, host_limit_behind, set_limits};
#[cfg(unix)]
pub use unix::{exit_of, host_limit_behind, set_limits};

/// Processor time for one file.
pub const SECONDS: u64 = 60;
pub const MEMORY: u64 = 2 << 30;
/// The most bytes of any file that the compiler writes.
pub const FILE_BYTES: u64 = 64 << 20;

#[cfg(unix)]
#[allow(unsafe_code)]
mod unix {
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::process::{Command, ExitStatus};

    use super::super::compiler::CompilerExit;
    use super::super::toolchain::CompilerError;
    use super::{FILE_BYTES, MEMORY, SECONDS};

    /// How deeply code may nest before the compiler crashes must not depend on the user's shell.
    const STACK_BYTES: u64 = 8 << 20;
    /// Limits the time, memory and output of `command`.
    pub fn set_limits(command: &mut Command) {
        // The signal at the soft limit on time tells that limit from a kill, which is the host's.
        let limits = [
            (libc::RLIMIT_CPU, SECONDS, SECONDS + 10),
            (libc::RLIMIT_DATA, MEMORY, MEMORY),
            (libc::RLIMIT_STACK, STACK_BYTES, STACK_BYTES),
            (libc::RLIMIT_FSIZE, FILE_BYTES, FILE_BYTES),
            (libc::RLIMIT_CORE, 0, 0),
        ];
        let limits = limits.map(|(resource, soft, hard)| {
            let most = limit(resource as _).rlim_max;
            (
                resource,
                libc::rlimit { rlim_cur: most.min(soft as _), rlim_max: most.min(hard as _) },
            )
        });
        let apply = move || {
            // SAFETY: the only pointer is to a live `rlimit`.
            unsafe {
                for (resource, limit) in &limits {
                    libc::setrlimit(*resource, limit);
                }
            }
            Ok(())
        };
        // SAFETY: between fork and exec, `apply` only makes system calls.
        unsafe { command.pre_exec(apply) };
    }

    /// How a compiler that failed has ended. It is an error if somebody else ended it.
    pub fn exit_of(status: ExitStatus) -> Result<CompilerExit, CompilerError> {
        // A script around clang reports a signal as 128 more than its number.
        match status.signal().or(status.code().filter(|code| *code > 128).map(|code| code - 128)) {
            Some(libc::SIGKILL | libc::SIGTERM | libc::SIGINT | libc::SIGHUP | libc::SIGQUIT) => {
                Err(CompilerError::Killed)
            }
            Some(libc::SIGXCPU) => Ok(CompilerExit::OutOfTime),
            None if status.code() == Some(1) => Ok(CompilerExit::Errors),
            _ => Ok(CompilerExit::Crash),
        }
    }

    /// `ulimit`'s option for a limit of the host that is below the compiler's, and may explain this.
    pub fn host_limit_behind(exit: CompilerExit, said: &str) -> Option<&'static str> {
        let crashed = exit == CompilerExit::Crash;
        let lacks_memory = crashed || said.contains("Cannot allocate memory");
        let hard = |resource| limit(resource as _).rlim_max;
        let suspects = [
            // Its libraries take address space too.
            ("-v", lacks_memory, limit(libc::RLIMIT_AS as _).rlim_cur, MEMORY + (1 << 30)),
            ("-d", lacks_memory, hard(libc::RLIMIT_DATA), MEMORY),
            ("-s", crashed, hard(libc::RLIMIT_STACK), STACK_BYTES),
            (
                "-f",
                crashed || said.contains("File too large"),
                hard(libc::RLIMIT_FSIZE),
                FILE_BYTES,
            ),
            ("-t", exit == CompilerExit::OutOfTime, hard(libc::RLIMIT_CPU), SECONDS),
        ];
        let found = suspects.into_iter().find(|(_, fits, most, due)| *fits && *most < *due as _);
        found.map(|(option, ..)| option)
    }

    fn limit(resource: libc::c_int) -> libc::rlimit {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: the pointer is to a live `rlimit`.
        unsafe { libc::getrlimit(resource as _, &mut limit) };
        limit
    }
}

#[cfg(not(unix))]
mod other {
    use std::process::{Command, ExitStatus};

    use super::super::compiler::CompilerExit;
    use super::super::toolchain::CompilerError;

    pub fn set_limits(_: &mut Command) {}

    pub fn exit_of(status: ExitStatus) -> Result<CompilerExit, CompilerError> {
        status.code().map(|_| CompilerExit::Errors).ok_or(CompilerError::Killed)
    }

    pub fn host_limit_behind(_: CompilerExit, _: &str) -> Option<&'static str> {
        None
    }
}
