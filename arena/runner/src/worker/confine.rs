//! What a worker gives up before it runs a bot. All of it is Linux's; see `docs/sandbox.md`.

#[cfg(target_os = "linux")]
pub use linux::{confine, die_with_parent};

#[cfg(not(target_os = "linux"))]
pub fn die_with_parent() {}

#[cfg(not(target_os = "linux"))]
pub fn confine(_bots_memory: u64) -> std::io::Result<()> {
    Ok(())
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
mod linux {
    use std::collections::BTreeMap;
    use std::error::Error;
    use std::io;

    use landlock::{ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, Scope};
    use seccompiler::{
        BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
        SeccompRule, TargetArch,
    };

    /// Memory for all but the bots' own data: their compiled code, forks' machines and records.
    const OVERHEAD_BYTES: u64 = super::super::LOADED_BYTES as u64 + (192 << 20);

    /// The calls that allocators, threads, clocks and wasmtime's traps need. None opens anything.
    const HARMLESS: &[libc::c_long] = &[
        libc::SYS_read,
        libc::SYS_readv,
        libc::SYS_write,
        libc::SYS_writev,
        libc::SYS_close,
        libc::SYS_brk,
        libc::SYS_mmap,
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
    /// signal when the *thread* that started the worker ends, so that thread must own its link.
    pub fn die_with_parent() {
        // SAFETY: the first call takes no pointer; the second copies a terminated string.
        unsafe {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
            libc::prctl(libc::PR_SET_NAME, c"agon-worker".as_ptr());
        }
    }

    /// Binds this thread and those that it starts. What the kernel lacks is left out.
    pub fn confine(bots_memory: u64) -> Result<(), Box<dyn Error>> {
        // Address space cannot be limited instead, since wasmtime reserves gigabytes of it.
        let own = data_bytes() + super::super::STACK_BYTES as u64 + OVERHEAD_BYTES;
        lower(libc::RLIMIT_DATA as _, bots_memory.saturating_add(own))?;
        lower(libc::RLIMIT_FSIZE as _, 1 << 30)?;
        lower(libc::RLIMIT_CORE as _, 0)?;
        Ruleset::default()
            .handle_access(AccessFs::from_all(ABI::V6))?
            .handle_access(AccessNet::from_all(ABI::V6))?
            .scope(Scope::from_all(ABI::V6))?
            .create()?
            .restrict_self()?;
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
        let mut allowed: BTreeMap<i64, _> =
            HARMLESS.iter().map(|call| (*call as _, Vec::new())).collect();
        allowed.extend([
            (libc::SYS_clone as _, vec![when(0, SeccompCmpOp::MaskedEq(thread), thread)?]),
            (libc::SYS_tgkill as _, vec![is(0, std::process::id() as libc::c_int)?]),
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
                ]
            };
            assert_eq!(attempts(), [true; 6]);
            super::confine(1 << 20).unwrap();
            let on_a_thread = std::thread::scope(|scope| scope.spawn(attempts).join().unwrap());
            assert_eq!((attempts(), on_a_thread), ([false; 6], [false; 6]));
        }
    }
}
