//! Finds clang, and what it needs to read.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::BuildCache;

pub const TARGET: &str = "--target=wasm32-wasi";
const USUAL_NAMES: [&str; 5] = ["clang-19", "clang-20", "clang-21", "clang-18", "clang"];

const INSTALL: &str = "bots in C and C++ need clang with WASI's libraries. On Debian or Ubuntu: \
    `apt install clang-19 lld-19 wasi-libc libc++-19-dev-wasm32 libc++abi-19-dev-wasm32 \
    libclang-rt-19-dev-wasm32`. Elsewhere, install wasi-sdk and set AGON_CLANG to its `clang`";

/// Why this machine cannot compile a bot. None of these is the bot's fault.
#[derive(Debug, thiserror::Error)]
pub enum CompilerError {
    #[error("there is no compiler; {INSTALL}")]
    Missing,
    #[error("the compiler cannot be started: {0}")]
    Start(io::Error),
    #[error("the compiler does not work ({said}); {INSTALL}")]
    Broken { said: String },
    #[error("the compiler was killed from outside, perhaps because the machine ran out of memory")]
    Killed,
    #[error("the compiler failed under the limit that `ulimit {option}` sets; raise that limit")]
    HostLimit { option: &'static str },
    #[error(
        "cannot write in the temporary folder {}: {cause}; make room there, or set TMPDIR to another",
        std::env::temp_dir().display(),
        cause = .0
    )]
    TemporaryFolder(io::Error),
}

#[derive(Serialize, Deserialize)]
pub struct Toolchain {
    pub clang: PathBuf,
    /// The folders of its own headers, in the order in which they are searched.
    pub includes: Vec<String>,
    /// The files and folders that it consists of, as they were when it was found.
    parts: Vec<FileStamp>,
}

/// Changes when a file is replaced, or a file in a folder is.
#[derive(PartialEq, Serialize, Deserialize)]
struct FileStamp {
    path: PathBuf,
    size_and_time: Option<(u64, SystemTime)>,
}

impl FileStamp {
    fn of(path: &Path) -> FileStamp {
        let facts = path.metadata().ok();
        let size_and_time = facts.and_then(|facts| Some((facts.len(), facts.modified().ok()?)));
        FileStamp { path: path.to_owned(), size_and_time }
    }
}

impl Toolchain {
    /// The compiler that `AGON_CLANG` names, or else the first usual one that has WASI's headers.
    /// None is started if `cache` knows the answer, and no file has changed since.
    pub fn find(cache: &dyn BuildCache) -> Result<Toolchain, CompilerError> {
        let programs = match std::env::var_os("AGON_CLANG") {
            Some(clang) => Vec::from_iter(locate(&clang)),
            None => USUAL_NAMES.iter().filter_map(|name| locate(name.as_ref())).collect(),
        };
        let key = ("toolchain", Vec::from_iter(programs.iter().map(|path| FileStamp::of(path))));
        let is_unchanged =
            |known: &Toolchain| known.parts.iter().all(|part| *part == FileStamp::of(&part.path));
        if let Some(known) = cache.load(&key).filter(is_unchanged) {
            return Ok(known);
        }
        let found = programs.into_iter().find_map(|clang| Toolchain::probe(clang).transpose());
        found.unwrap_or(Err(CompilerError::Missing)).inspect(|found| cache.save(&key, found))
    }

    /// All that it needs to read, beside the system's programs and libraries.
    pub fn parts(&self) -> impl Iterator<Item = &Path> {
        self.parts.iter().map(|part| part.path.as_path())
    }

    /// `None` if this clang cannot compile for WASI.
    fn probe(clang: PathBuf) -> Result<Option<Toolchain>, CompilerError> {
        let listing = command(&clang).args([TARGET, "-x", "c++", "-E", "-v", "-"]).output();
        let listing = listing.map_err(CompilerError::Start)?;
        let said = String::from_utf8_lossy_owned(listing.stderr);
        if !matches!(listing.status.code(), Some(0 | 1)) {
            return Err(broken(&format!("{}: {}", listing.status, said.trim())));
        }
        let Some((_, searched)) = said.split_once("<...> search starts here:") else {
            return Ok(None);
        };
        let folders = searched.lines().skip(1).map_while(|line| line.strip_prefix(' '));
        // The system's own headers are for another machine, and may be anybody's.
        let is_own = |folder: &&str| folder.contains("wasi") || folder.contains("clang");
        let includes: Vec<String> = folders.filter(is_own).map(str::to_owned).collect();
        if !includes.iter().any(|folder| Path::new(folder).join("wasi/api.h").exists()) {
            return Ok(None);
        }

        let mut parts = vec![clang.clone()];
        for folder in includes.iter().map(Path::new) {
            let top = folder.ancestors().find(|above| above.ends_with("include"));
            // `/usr/lib` changes with every package, and may be read anyway.
            let libraries =
                top.map(|top| top.with_file_name("lib")).filter(|lib| *lib != *"/usr/lib");
            parts.extend(libraries.into_iter().chain([folder.to_owned()]));
        }
        if let Some(home) = said.lines().find_map(|line| line.strip_prefix("InstalledDir: ")) {
            let [real_clang, linker] = ["clang", "wasm-ld"].map(|name| Path::new(home).join(name));
            for program in [real_clang, linker].into_iter().filter(|program| program.exists()) {
                parts.extend(shared_libraries(&program)?);
                parts.push(program);
            }
        }
        let parts = parts.iter().map(|path| FileStamp::of(path)).collect();
        Ok(Some(Toolchain { clang, includes, parts }))
    }
}

/// The error for a compiler that said this where it should have worked.
pub fn broken(said: &str) -> CompilerError {
    let telling = said.lines().find(|line| line.contains("error")).or(said.lines().next());
    CompilerError::Broken {
        said: telling.unwrap_or_default().trim_end_matches([' ', ':']).to_owned(),
    }
}

/// The compiler, with nothing of the environment that would change its output.
pub fn command(clang: &Path) -> Command {
    let mut command = Command::new(clang);
    let kept =
        ["PATH", "SystemRoot"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
    command.env_clear().envs(kept).stdin(Stdio::null());
    // `clang` may be a link to ccache, which could not write its cache.
    command.env("SOURCE_DATE_EPOCH", "0").env("CCACHE_DISABLE", "1");
    command
}

/// The file that a shell would run for `program`.
fn locate(program: &OsStr) -> Option<PathBuf> {
    let folders = match Path::new(program).components().count() {
        1 => std::env::split_paths(&std::env::var_os("PATH")?).collect(),
        _ => vec![PathBuf::new()],
    };
    let found = folders.iter().map(|folder| folder.join(program)).find(|path| path.is_file());
    std::path::absolute(found?).ok()
}

/// The libraries that the system's loader lists for `program`, as `ldd` does.
fn shared_libraries(program: &Path) -> Result<Vec<PathBuf>, CompilerError> {
    let listing = command(program).env("LD_TRACE_LOADED_OBJECTS", "1").arg("--version").output();
    let listing = String::from_utf8_lossy_owned(listing.map_err(CompilerError::Start)?.stdout);
    let files = listing.lines().filter_map(|line| Some(line.rsplit_once(" (0x")?.0));
    let paths = files.filter_map(|file| Some(Path::new(file.rsplit("=> ").next()?.trim())));
    Ok(paths.filter(|path| path.is_absolute()).map(Path::to_owned).collect())
}
