//! What the compiler's process gives up on Linux; see `docs/sandbox.md`.
#![allow(unsafe_code)]

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr,
    RulesetError, Scope, path_beneath_rules,
};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter, TargetArch};

/// Programs and libraries, which hold nobody's work.
const SYSTEM: [&str; 8] = [
    "/usr",
    "/bin",
    "/lib",
    "/lib64",
    "/etc/ld.so.cache",
    "/dev/urandom",
    "/nix/store",
    "/gnu/store",
];
/// The ways to a network or into another process that Landlock does not close on every kernel.
const FORBIDDEN: [libc::c_long; 5] = [
    libc::SYS_socket,
    libc::SYS_io_uring_setup,
    libc::SYS_ptrace,
    libc::SYS_process_vm_readv,
    libc::SYS_process_vm_writev,
];

/// Lets `command` read only the system's programs and `readable`, and write only in `work`.
pub fn confine<'a>(
    command: &mut Command,
    readable: impl Iterator<Item = &'a Path>,
    work: &Path,
) -> io::Result<()> {
    let mut ruleset = Some(ruleset(readable, work).map_err(io::Error::other)?);
    let filter = filter().map_err(io::Error::other)?;
    let apply = move || {
        // SAFETY: the call takes no pointer.
        unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong) };
        if ruleset.take().is_some_and(|ruleset| ruleset.restrict_self().is_err()) {
            return Err(io::Error::last_os_error());
        }
        // A kernel without seccomp refuses this, and `agon` warns of such a kernel.
        let _ = filter.as_deref().map(seccompiler::apply_filter);
        Ok(())
    };
    // SAFETY: between fork and exec, `apply` only makes system calls.
    unsafe { command.pre_exec(apply) };
    Ok(())
}

fn ruleset<'a>(
    readable: impl Iterator<Item = &'a Path>,
    work: &Path,
) -> Result<RulesetCreated, RulesetError> {
    let (read, all) = (AccessFs::from_read(ABI::V6), AccessFs::from_all(ABI::V6));
    Ruleset::default()
        .handle_access(all)?
        .handle_access(AccessNet::from_all(ABI::V6))?
        .scope(Scope::from_all(ABI::V6))?
        .create()?
        .add_rules(path_beneath_rules(readable, read))?
        .add_rules(path_beneath_rules(SYSTEM, read))?
        .add_rules(path_beneath_rules([work, Path::new("/dev/null")], all))
}

/// `None` on a kind of processor that seccompiler does not know.
fn filter() -> Result<Option<BpfProgram>, seccompiler::BackendError> {
    let Ok(processor) = TargetArch::try_from(std::env::consts::ARCH) else { return Ok(None) };
    let calls = FORBIDDEN.iter().map(|call| (*call as _, Vec::new())).collect();
    let refusal = SeccompAction::Errno(libc::EPERM as u32);
    SeccompFilter::new(calls, SeccompAction::Allow, refusal, processor)?.try_into().map(Some)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_confined_program_reads_and_writes_only_what_it_was_given() {
        let folders = [(); 3].map(|()| tempfile::tempdir().unwrap());
        let [work, tools, other] = folders.each_ref().map(|folder| folder.path());
        let may = |script: &str, folder: &Path| {
            std::fs::write(folder.join("old"), "").unwrap();
            let mut shell = Command::new("sh");
            shell.args(["-c", script]).arg(folder);
            confine(&mut shell, [tools].into_iter(), work).unwrap();
            shell.output().unwrap().status.success()
        };
        assert_eq!([work, tools, other].map(|at| may("cat $0/old", at)), [true, true, false]);
        assert_eq!([work, tools, other].map(|at| may("echo > $0/new", at)), [true, false, false]);
    }
}
