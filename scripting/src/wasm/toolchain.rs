//! Running clang on a stranger's code.
//!
//! The compiler sees a file system with only the submission and its own headers in it, takes no
//! inline assembly (whose `.incbin` would go around that), and has limits on time and memory.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

const TARGET: &str = "--target=wasm32-wasi";
const CANDIDATES: [&str; 5] = ["clang-19", "clang-20", "clang-21", "clang-18", "clang"];
pub const SECONDS: u64 = 60;
pub const MEMORY: u64 = 2 << 30;
/// The most bytes of any file that the compiler writes, and of its messages that are read.
const FILE_BYTES: u64 = 64 << 20;
const MESSAGE_BYTES: u64 = 64 << 10;

pub const INSTALL: &str = "bots in C and C++ need clang with WASI's libraries. On Debian or Ubuntu: \
    `apt install clang-19 lld-19 wasi-libc libc++-19-dev-wasm32 libc++abi-19-dev-wasm32 \
    libclang-rt-19-dev-wasm32`. Elsewhere, install wasi-sdk and set AGON_CLANG to its `clang`";

pub struct Toolchain {
    clang: PathBuf,
    /// The folders of its own headers, in the order in which they are searched.
    includes: Vec<String>,
}

impl Toolchain {
    /// The compiler that `AGON_CLANG` names, or else the first usual one that has WASI's headers.
    pub fn installed() -> Option<&'static Toolchain> {
        static FOUND: LazyLock<Option<Toolchain>> =
            LazyLock::new(|| match std::env::var_os("AGON_CLANG") {
                Some(clang) => Toolchain::probe(clang.into()),
                None => CANDIDATES.iter().find_map(|clang| Toolchain::probe(clang.into())),
            });
        FOUND.as_ref()
    }

    fn probe(clang: PathBuf) -> Option<Toolchain> {
        let clang =
            if clang.components().count() > 1 { std::path::absolute(clang).ok()? } else { clang };
        let mut listing = command(&clang);
        let listing = listing.args([TARGET, "-x", "c++", "-E", "-v", "-"]).output().ok()?;
        let (_, searched) =
            str::from_utf8(&listing.stderr).ok()?.split_once("<...> search starts here:")?;
        let folders = searched.lines().skip(1).map_while(|line| line.strip_prefix(' '));
        // The system's own headers are for another machine, and may be anybody's.
        let is_own = |folder: &&str| folder.contains("wasi") || folder.contains("clang");
        let includes: Vec<String> = folders.filter(is_own).map(str::to_owned).collect();
        let has_libc = includes.iter().any(|folder| Path::new(folder).join("wasi/api.h").exists());
        has_libc.then_some(Toolchain { clang, includes })
    }

    /// Compiles and links in `work/source`, with the headers in `work/include`. The inner error is
    /// what the compiler said.
    pub fn run(
        &self,
        work: &Path,
        is_cpp: bool,
        arguments: &[String],
    ) -> io::Result<Result<(), String>> {
        let text = |path: PathBuf| path.to_string_lossy().into_owned();
        let (source, overlay, messages) =
            (work.join("source"), work.join("overlay"), work.join("messages"));
        let own = self.includes.iter().filter(|folder| is_cpp || !folder.contains("c++"));
        let includes: Vec<String> =
            [text(work.join("include"))].into_iter().chain(own.cloned()).collect();
        let roots = includes.iter().cloned().chain([text(source.clone())]).map(|folder| {
            serde_json::json!({"type": "directory-remap", "name": folder, "external-contents": folder})
        });
        let roots: Vec<_> = roots.collect();
        let description = serde_json::json!({
            "version": 0, "redirecting-with": "redirect-only", "use-external-names": false, "roots": roots,
        });
        std::fs::write(&overlay, description.to_string())?;
        let mut clang = command(&self.clang);
        clang.current_dir(&source).env("TMPDIR", work).args(is_cpp.then_some("--driver-mode=g++"));
        clang.args([TARGET, "-nostdinc", "-fno-gnu-inline-asm", "-fno-crash-diagnostics"]);
        clang.arg("-ivfsoverlay").arg(overlay);
        clang.args(includes.iter().flat_map(|folder| ["-isystem", folder]));
        clang.args([
            "-fdebug-compilation-dir=.",
            &format!("-ffile-prefix-map={}=/agon", work.display()),
        ]);
        clang.args(arguments).stdout(Stdio::null()).stderr(File::create(&messages)?);
        limit(&mut clang);
        if clang.status()?.success() {
            return Ok(Ok(()));
        }
        let mut said = Vec::new();
        File::open(messages)?.take(MESSAGE_BYTES).read_to_end(&mut said)?;
        let said = crate::api::text_of(&said, said.len());
        Ok(Err(said.replace(&text(work.join("include/")), "").replace(&text(work.into()), "")))
    }
}

/// The compiler, with nothing of the environment that would change its output.
fn command(clang: &Path) -> Command {
    let mut command = Command::new(clang);
    let kept =
        ["PATH", "SystemRoot"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
    command.env_clear().envs(kept).env("SOURCE_DATE_EPOCH", "0").stdin(Stdio::null());
    command
}

#[cfg(unix)]
#[allow(unsafe_code)]
fn limit(command: &mut Command) {
    use std::os::unix::process::CommandExt;
    let limits = [
        (libc::RLIMIT_CPU, SECONDS),
        (libc::RLIMIT_DATA, MEMORY),
        (libc::RLIMIT_FSIZE, FILE_BYTES),
        (libc::RLIMIT_CORE, 0),
    ];
    let apply = move || {
        for (resource, most) in limits {
            // SAFETY: the pointer is to a live `rlimit`. The call fails only if the limit is
            // already lower.
            unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most }) };
        }
        Ok(())
    };
    // SAFETY: between fork and exec, `apply` only makes system calls.
    unsafe { command.pre_exec(apply) };
}

#[cfg(not(unix))]
fn limit(_: &mut Command) {}
