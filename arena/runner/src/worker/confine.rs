//! What a worker gives up before it runs a bot. All of it is Linux's; see `docs/sandbox.md`.

#[cfg(target_os = "linux")]
pub use linux::{ConfineError, confine, die_with_parent, second_wall};
#[cfg(not(target_os = "linux"))]
pub use other::{ConfineError, confine, die_with_parent, second_wall};

/// Which parts of the second wall hold on this machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SecondWall {
    /// Landlock keeps workers and compilers from the user's files.
    pub landlock: bool,
    /// seccomp keeps them from the network and from other processes.
    pub seccomp: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("this system gives Agon no {0}, so the sandbox's second wall is incomplete")]
pub struct IncompleteWall(&'static str);

impl SecondWall {
    /// Succeeds if the whole wall is in force.
    pub fn check(self) -> Result<(), IncompleteWall> {
        match (self.landlock, self.seccomp) {
            (true, true) => Ok(()),
            (false, true) => Err(IncompleteWall("Landlock")),
            (true, false) => Err(IncompleteWall("seccomp")),
            (false, false) => Err(IncompleteWall("Landlock and no seccomp")),
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod other {
    pub type ConfineError = std::convert::Infallible;

    pub fn die_with_parent() {}

    pub fn confine(_memory: u64) -> Result<(), ConfineError> {
        Ok(())
    }

    pub fn second_wall() -> std::io::Result<super::SecondWall> {
        Ok(super::SecondWall::default())
    }
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
mod linux {
    use std::collections::BTreeMap;
    use std::io;

    use landlock::{ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, Scope};
    use seccompiler::{
        BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
        SeccompRule, TargetArch,
    };

    use super::SecondWall;

    #[derive(Debug, thiserror::Error)]
    pub enum ConfineError {
        #[error(transparent)]
        Limit(#[from] io::Error),
        #[error(transparent)]
        Landlock(#[from] landlock::RulesetError),
        #[error(transparent)]
        Filter(#[from] seccompiler::BackendError),
        #[error(transparent)]
        Seccomp(#[from] seccompiler::Error),
    }

    /// The calls that allocators, threads, clocks and wasmtime's traps need. None opens anything.
    const HARMLESS: &[libc::c_long] = &[
        libc::SYS_read,
        libc::SYS_readv,
        libc::SYS_write,
        libc::SYS_writev,
        libc::SYS_close,
        libc::SYS_brk,
        libc::SYS_mremap,
        libc::SYS_munmap,
        libc::SYS_mprotect,
        libc::SYS_madvise,
        libc::SYS_membarrier,
        libc::SYS_futex,
        libc::SYS_set_robust_list,
        libc::SYS_rseq,
        libc::SYS_sched_yield,
        libc::SYS_sched_getaffinity,
        libc::SYS_clock_gettime,
        libc::SYS_getrandom,
        libc::SYS_getpid,
        libc::SYS_gettid,
        libc::SYS_sigaltstack,
        libc::SYS_rt_sigaction,
        libc::SYS_rt_sigprocmask,
        libc::SYS_rt_sigreturn,
        libc::SYS_restart_syscall,
        libc::SYS_exit,
        libc::SYS_exit_group,
    ];

    /// Covers the times when a worker cannot notice that its input has closed. Linux sends the
    /// signal when the *thread* that started the worker ends, so that thread must own its connection.
    pub fn die_with_parent() {
        // SAFETY: the first call takes no pointer; the second copies a terminated string.
        unsafe {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
            libc::prctl(libc::PR_SET_NAME, c"agon-worker".as_ptr());
        }
    }

    /// Finds out what holds by trying it, on a thread that confines itself as a worker does.
    pub fn second_wall() -> io::Result<SecondWall> {
        let can_list = || std::fs::read_dir("/").is_ok();
        let can_connect = || std::os::unix::net::UnixStream::pair().is_ok();
        let attempt = move || SecondWall {
            landlock: can_list() && restrict_files().is_ok() && !can_list(),
            seccomp: can_connect() && restrict_calls().is_ok() && !can_connect(),
        };
        Ok(std::thread::Builder::new().spawn(attempt)?.join().unwrap_or_default())
    }

    /// Leaves the process `memory` more bytes, and binds this thread and those that it starts.
    /// What the kernel lacks is left out.
    pub fn confine(memory: u64) -> Result<(), ConfineError> {
        // Address space cannot be limited instead, since wasmtime reserves gigabytes of it.
        lower(libc::RLIMIT_DATA as _, memory.saturating_add(data_bytes()))?;
        lower(libc::RLIMIT_FSIZE as _, 1 << 30)?;
        lower(libc::RLIMIT_CORE as _, 0)?;
        restrict_files()?;
        restrict_calls()
    }

    fn restrict_files() -> Result<(), ConfineError> {
        Ruleset::default()
            .handle_access(AccessFs::from_all(ABI::V6))?
            .handle_access(AccessNet::from_all(ABI::V6))?
            .scope(Scope::from_all(ABI::V6))?
            .create()?
            .restrict_self()?;
        Ok(())
    }

    fn restrict_calls() -> Result<(), ConfineError> {
        let Ok(processor) = TargetArch::try_from(std::env::consts::ARCH) else { return Ok(()) };
        match seccompiler::apply_filter(&filter(processor)?) {
            Err(seccompiler::Error::Seccomp(error))
                if matches!(error.raw_os_error(), Some(libc::ENOSYS | libc::EINVAL)) =>
            {
                Ok(())
            }
            applied => Ok(applied?),
        }
    }

    fn filter(processor: TargetArch) -> Result<BpfProgram, seccompiler::BackendError> {
        let when = |argument, operator, value| {
            let holds = SeccompCondition::new(argument, SeccompCmpArgLen::Dword, operator, value)?;
            SeccompRule::new(vec![holds])
        };
        let is = |argument, value: libc::c_int| when(argument, SeccompCmpOp::Eq, value as u64);
        let thread = libc::CLONE_THREAD as u64;
        // The memory limit does not count these kinds of mapping.
        let uncounted = (libc::MAP_SHARED | libc::MAP_GROWSDOWN) as u64;
        let mut allowed: BTreeMap<i64, _> =
            HARMLESS.iter().map(|call| (*call as _, Vec::new())).collect();
        allowed.extend([
            (libc::SYS_clone as _, vec![when(0, SeccompCmpOp::MaskedEq(thread), thread)?]),
            (libc::SYS_tgkill as _, vec![is(0, std::process::id() as libc::c_int)?]),
            (libc::SYS_mmap as _, vec![when(3, SeccompCmpOp::MaskedEq(uncounted), 0)?]),
            (libc::SYS_fcntl as _, vec![is(1, libc::F_GETFD)?]),
        ]);
        // "No such call" makes libc fall back, from `clone3`, whose flags a filter cannot see.
        let refusal = SeccompAction::Errno(libc::ENOSYS as u32);
        SeccompFilter::new(allowed, refusal, SeccompAction::Allow, processor)?.try_into()
    }

    /// The private memory that this process has so far.
    fn data_bytes() -> u64 {
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let line = status.lines().find_map(|line| line.strip_prefix("VmData:"));
        let kilobytes = line.and_then(|line| line.split_whitespace().next()?.parse::<u64>().ok());
        kilobytes.map_or(1 << 30, |kilobytes| kilobytes << 10)
    }

    fn lower(resource: libc::c_int, most: u64) -> io::Result<()> {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: both calls get a pointer to a live `rlimit`.
        let failed = unsafe {
            libc::getrlimit(resource as _, &mut limit) != 0 || {
                let most = limit.rlim_cur.min(most as libc::rlim_t);
                libc::setrlimit(resource as _, &libc::rlimit { rlim_cur: most, rlim_max: most })
                    != 0
            }
        };
        if failed { Err(io::Error::last_os_error()) } else { Ok(()) }
    }

    #[cfg(test)]
    mod tests {
        use std::os::unix::net::UnixStream;
        use std::process::Command;

        fn maps_shared_memory() -> bool {
            let flags = libc::MAP_SHARED | libc::MAP_ANONYMOUS;
            // SAFETY: the system chooses the address, and the mapping is never used.
            let page =
                unsafe { libc::mmap(std::ptr::null_mut(), 1, libc::PROT_READ, flags, -1, 0) };
            page != libc::MAP_FAILED
        }

        /// Confinement cannot be undone, so the test runs itself again in a process of its own.
        #[test]
        fn a_confined_process_has_threads_but_no_files_sockets_children_or_spare_memory() {
            let this_program = std::env::current_exe().unwrap();
            let Some(folder) = std::env::var_os("AGON_TEST_CONFINED") else {
                let folder = tempfile::tempdir().unwrap();
                std::fs::write(folder.path().join("secret"), "").unwrap();
                let child = Command::new(this_program)
                    .arg("a_confined_process")
                    .env("AGON_TEST_CONFINED", folder.path())
                    .output()
                    .unwrap();
                let report = String::from_utf8_lossy(&child.stdout);
                return assert!(report.contains("1 passed"), "{report}");
            };
            let folder = std::path::Path::new(&folder);
            let attempts = || {
                [
                    std::fs::read(folder.join("secret")).is_ok(),
                    std::fs::write(folder.join("new"), "").is_ok(),
                    memfd::MemfdOptions::new().create("hoard").is_ok(),
                    UnixStream::pair().is_ok(),
                    Command::new(&this_program).arg("--list").output().is_ok(),
                    Vec::<u8>::new().try_reserve(1 << 30).is_ok(),
                    maps_shared_memory(),
                ]
            };
            assert_eq!(attempts(), [true; 7]);
            assert_eq!(super::second_wall().unwrap().check().ok(), Some(()));
            assert_eq!(attempts(), [true; 7]);
            super::confine(256 << 20).unwrap();
            let on_a_thread = std::thread::scope(|scope| scope.spawn(attempts).join().unwrap());
            assert_eq!((attempts(), on_a_thread), ([false; 7], [false; 7]));
        }
    }
}
