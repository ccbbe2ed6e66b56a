//! Runs clang on a stranger's code, and tells how that ended.
//!
//! The compiler sees a file system with only the submission and its own headers in it, and takes no
//! inline assembly, whose `.incbin` would go around that. `confine` is the wall behind those.
//!
//! A bot can make the compiler print anything. So each file gets a process of its own, whose exit
//! status is believed, and a message counts against the host only if the host's state bears it out.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};

use super::limits::{self, FILE_BYTES};
use super::toolchain::{self, CompilerError, TARGET, Toolchain};

/// The most bytes of the compiler's messages that are kept.
const MESSAGE_BYTES: u64 = 64 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CompilerExit {
    Errors,
    OutOfTime,
    /// This includes running out of memory.
    Crash,
}

/// A run that gave no output, for no reason that shows on the host.
pub struct CompilerFailure {
    pub exit: CompilerExit,
    pub said: String,
}

pub type RunResult = Result<Result<(), CompilerFailure>, CompilerError>;

/// The compiler at work in `work/source`, with the headers in `work/include`.
pub struct Compiler<'a> {
    toolchain: &'a Toolchain,
    work: &'a Path,
    is_cpp: bool,
    includes: Vec<String>,
}

impl<'a> Compiler<'a> {
    pub fn new(toolchain: &'a Toolchain, work: &'a Path, is_cpp: bool) -> io::Result<Compiler<'a>> {
        let text = |folder: &str| work.join(folder).to_string_lossy().into_owned();
        let own = toolchain.includes.iter().filter(|folder| is_cpp || !folder.contains("c++"));
        let includes: Vec<String> = [text("include")].into_iter().chain(own.cloned()).collect();
        let roots = includes.iter().cloned().chain([text("source")]).map(|folder| {
            serde_json::json!({"type": "directory-remap", "name": folder, "external-contents": folder})
        });
        let roots: Vec<_> = roots.collect();
        let description = serde_json::json!({
            "version": 0, "redirecting-with": "redirect-only", "use-external-names": false, "roots": roots,
        });
        std::fs::write(work.join("overlay"), description.to_string())?;
        Ok(Compiler { toolchain, work, is_cpp, includes })
    }

    /// Compiles the file `unit` into `work/object`.
    pub fn compile(&self, flags: &[String], unit: &str, object: &str) -> RunResult {
        let mut clang = self.command(object);
        clang.args(["-c", "-nostdinc", "-fno-gnu-inline-asm", "-fdebug-compilation-dir=."]);
        clang.arg("-ivfsoverlay").arg(self.work.join("overlay"));
        clang.args(self.includes.iter().flat_map(|folder| ["-isystem", folder]));
        clang.arg(format!("-ffile-prefix-map={}=/agon", self.work.display()));
        let (status, said) = self.run(clang.args(flags).arg(unit))?;
        if status.success() {
            return Ok(Ok(()));
        }
        self.failure(limits::exit_of(status)?, said).map(Err)
    }

    /// Links into `work/module`.
    pub fn link(&self, arguments: &[String], module: &str) -> RunResult {
        let (status, said) = self.run(self.command(module).args(arguments))?;
        if status.success() {
            return Ok(Ok(()));
        }
        // The linker is clang's child. clang's own last two lines tell if a signal ended it.
        let mut last_lines = said.lines().rev();
        let signal = last_lines.next().filter(|line| line.contains("failed due to signal"));
        let signal = signal.and(last_lines.next()).and_then(|line| line.rsplit(": ").next());
        let exit = match (limits::exit_of(status)?, signal) {
            (_, Some("Killed" | "Terminated" | "Interrupt" | "Hangup")) => {
                return Err(CompilerError::Killed);
            }
            (CompilerExit::Errors, None) if said.starts_with("wasm-ld") => CompilerExit::Errors,
            (CompilerExit::Errors, None) if !said.contains("wasm-ld") => {
                return Err(toolchain::broken(&said));
            }
            _ => CompilerExit::Crash,
        };
        self.failure(exit, said).map(Err)
    }

    fn command(&self, output: &str) -> Command {
        let mut clang = toolchain::command(&self.toolchain.clang);
        clang.current_dir(self.work.join("source")).env("TMPDIR", self.work);
        clang.args(self.is_cpp.then_some("--driver-mode=g++"));
        clang.args([TARGET, "-fno-crash-diagnostics", "-o"]).arg(self.work.join(output));
        clang
    }

    fn run(&self, clang: &mut Command) -> Result<(ExitStatus, String), CompilerError> {
        let mut run = || {
            limits::set_limits(clang);
            #[cfg(target_os = "linux")]
            super::confine::confine(clang, self.toolchain.parts(), self.work)?;
            let mut child = clang.stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
            let (mut messages, mut said) = (child.stderr.take().expect("it is piped"), Vec::new());
            let read = messages.by_ref().take(MESSAGE_BYTES).read_to_end(&mut said);
            let drained = read.and_then(|_| io::copy(&mut messages, &mut io::sink()));
            drop(messages);
            let status = child.wait()?;
            drained.map(|_| (status, String::from_utf8_lossy_owned(said)))
        };
        let (status, said) = run().map_err(CompilerError::Start)?;
        let work = self.work.to_string_lossy();
        Ok((status, said.replace(&format!("{work}/include/"), "").replace(&*work, "")))
    }

    /// The failure, unless the host lacked something that the compiler is entitled to.
    fn failure(&self, exit: CompilerExit, said: String) -> Result<CompilerFailure, CompilerError> {
        if let Some(option) = limits::host_limit_behind(exit, &said) {
            return Err(CompilerError::HostLimit { option });
        }
        // The linker maps its output, and so crashes on a full disk.
        if exit == CompilerExit::Crash || said.contains("No space left") || said.contains("quota") {
            let largest_output = &mut io::repeat(0).take(FILE_BYTES);
            File::create(self.work.join("room"))
                .and_then(|mut file| io::copy(largest_output, &mut file))
                .map_err(CompilerError::TemporaryFolder)?;
        }
        Ok(CompilerFailure { exit, said })
    }
}
