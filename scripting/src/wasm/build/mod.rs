//! From C or C++ to WebAssembly.

mod compiler;
#[cfg(target_os = "linux")]
mod confine;
mod limits;
mod messages;
mod toolchain;

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Component, Path};

use agon_core::{FaultKind, GameInfo, Stop};
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::compiler::{Compiler, CompilerExit, CompilerFailure};
pub use self::toolchain::CompilerError;
use self::toolchain::Toolchain;
use super::header::{headers, is_generated};
use crate::{BotLanguage, Submission};

const SUPPORT: &str = include_str!("../c/agon_support.c");
/// The functions that `c/agon_support.c` stands in front of.
const WRAPPED: [&str; 8] =
    ["malloc", "free", "calloc", "realloc", "aligned_alloc", "rand", "srand", "fopen"];
/// Each is a run of the compiler with its own limits.
const MOST_UNITS: usize = 32;

const COMPILE_FLAGS: [&str; 8] = [
    "-O2",
    "-gline-tables-only",
    "-fno-exceptions",
    "-ferror-limit=5",
    "-fno-caret-diagnostics",
    "-Werror=return-type",
    "-iquote.",
    "-D_WASI_EMULATED_PROCESS_CLOCKS",
];
/// Without `-O`, with which clang would run `wasm-opt` on the machines that happen to have it.
const LINK_FLAGS: [&str; 4] = [
    "-lwasi-emulated-process-clocks",
    "-mexec-model=reactor",
    // With the stack below the data, an overflow traps and overwrites nothing.
    "-Wl,--stack-first,-z,stack-size=1048576",
    "-Wl,--export=__stack_pointer,--threads=1",
];

#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    /// The bot does not compile, on any machine.
    #[error("{}", .0.message)]
    Bot(Stop),
    #[error(transparent)]
    Host(#[from] CompilerError),
}

/// Keeps values from one run to the next. It may forget any, and never gives a wrong one.
pub trait BuildCache {
    fn get(&self, key: &[u8]) -> Option<Vec<u8>>;
    fn put(&self, key: &[u8], value: &[u8]);
}

impl dyn BuildCache + '_ {
    fn load<T: DeserializeOwned>(&self, key: &impl Serialize) -> Option<T> {
        postcard::from_bytes(&self.get(&versioned(key)?)?).ok()
    }

    fn save(&self, key: &impl Serialize, value: &impl Serialize) {
        if let (Some(key), Ok(value)) = (versioned(key), postcard::to_stdvec(value)) {
            self.put(&key, &value);
        }
    }
}

fn versioned(key: &impl Serialize) -> Option<Vec<u8>> {
    postcard::to_stdvec(&(env!("CARGO_PKG_VERSION"), key)).ok()
}

struct NoCache;

impl BuildCache for NoCache {
    fn get(&self, _: &[u8]) -> Option<Vec<u8>> {
        None
    }

    fn put(&self, _: &[u8], _: &[u8]) {}
}

/// Compiles a bot in C or C++ for this game, and gives any other as it is. The result has the
/// module as its entry, and keeps the sources for the lines of faults.
///
/// This starts a compiler, which a confined process cannot do.
pub fn build(submission: &Submission, game: &GameInfo) -> Result<Submission, BuildError> {
    build_with_cache(submission, game, &NoCache)
}

/// Like [`build`], but starts no compiler for what `cache` holds.
pub fn build_with_cache(
    submission: &Submission,
    game: &GameInfo,
    cache: &dyn BuildCache,
) -> Result<Submission, BuildError> {
    let is_cpp = match submission.language() {
        Some(BotLanguage::Cpp) => true,
        Some(BotLanguage::C) => false,
        _ => return Ok(submission.clone()),
    };
    let inputs = BuildInputs::new(submission, game, is_cpp).map_err(BuildError::Bot)?;
    let toolchain = Toolchain::find(cache)?;
    let key = ("module", &toolchain, &inputs);
    let outcome: Result<Vec<u8>, Stop> = match cache.load(&key) {
        Some(known) => known,
        None => {
            let outcome = compile(&toolchain, &inputs, game)?;
            let outcome = outcome.map_err(|failure| messages::explain(submission, &failure));
            cache.save(&key, &outcome);
            outcome
        }
    };
    let entry = format!("{}.wasm", submission.entry);
    let sources = submission.files.iter().filter(|(path, _)| *path != entry).cloned();
    let files = sources.chain([(entry.clone(), outcome.map_err(BuildError::Bot)?)]).collect();
    Ok(Submission { name: submission.name.clone(), entry, files })
}

type Compiled = Result<Result<Vec<u8>, CompilerFailure>, CompilerError>;

/// A failure is the bot's only if the compiler then builds a bot that is known to be right.
fn compile(toolchain: &Toolchain, inputs: &BuildInputs, game: &GameInfo) -> Compiled {
    let failure = match inputs.compile(toolchain)? {
        Ok(module) => return Ok(Ok(module)),
        Err(failure) => failure,
    };
    let (file, parameter) = if inputs.is_cpp { ("bot.cpp", "&game") } else { ("bot.c", "game") };
    let text = format!("#include <agon.h>\nvoid decide(Game {parameter}) {{}}");
    let control = BuildInputs::new(&Submission::single(file, text), game, inputs.is_cpp);
    if let Err(failure) = control.expect("it has one short file").compile(toolchain)? {
        return Err(toolchain::broken(&failure.said));
    }
    // Code can crash the compiler, but then it does so every time.
    if failure.exit == CompilerExit::Crash { inputs.compile(toolchain) } else { Ok(Err(failure)) }
}

/// All that a module is made from, but for the compiler itself.
#[derive(Serialize)]
struct BuildInputs {
    is_cpp: bool,
    /// By their paths in the working folder.
    files: Vec<(String, Vec<u8>)>,
    /// The files to compile, by their paths from `source`.
    units: Vec<String>,
    compile_flags: Vec<String>,
    link_arguments: Vec<String>,
}

impl BuildInputs {
    fn new(submission: &Submission, game: &GameInfo, is_cpp: bool) -> Result<BuildInputs, Stop> {
        // With a folder in front, no name is taken for an option.
        let mut units =
            Vec::from_iter(units(submission, is_cpp)?.iter().map(|unit| format!("./{unit}")));
        units.insert(1, "../include/agon_support.c".to_owned());

        let fixed = [("agon_support.c", SUPPORT), ("bits/stdc++.h", include_str!("../c/stdc++.h"))];
        let ours =
            headers(game, is_cpp).into_iter().chain(fixed.map(|(name, text)| (name, text.into())));
        let mut files =
            Vec::from_iter(ours.map(|(name, text)| (format!("include/{name}"), text.into_bytes())));
        for (path, contents) in &submission.files {
            if !Path::new(path).components().all(|part| matches!(part, Component::Normal(_))) {
                let why = "this path leads out of the submission";
                return Err(Stop::new(FaultKind::Load, Some(submission.place(path, None)), why));
            }
            let contents = if is_generated(path) { b"#include <agon.h>\n" } else { &contents[..] };
            files.push((format!("source/{path}"), contents.to_vec()));
        }

        let language = if is_cpp { ["-std=gnu++20", "-xc++"] } else { ["-std=gnu17", "-xc"] };
        let compile_flags = language.into_iter().chain(COMPILE_FLAGS).map(str::to_owned).collect();
        let mut link_arguments =
            Vec::from_iter((0..units.len()).map(|unit| format!("../{unit}.o")));
        // As a library, another file is linked only if it is needed, and may have its own `decide`.
        link_arguments.insert(2, "-Wl,--start-lib".to_owned());
        link_arguments.extend(["-Wl,--end-lib"].into_iter().chain(LINK_FLAGS).map(str::to_owned));
        link_arguments.extend(WRAPPED.map(|name| format!("-Wl,--wrap={name}")));
        Ok(BuildInputs { is_cpp, files, units, compile_flags, link_arguments })
    }

    fn compile(&self, toolchain: &Toolchain) -> Compiled {
        use CompilerError::TemporaryFolder;
        let folder = tempfile::Builder::new().prefix("agon-").tempdir().map_err(TemporaryFolder)?;
        // The folder is as open as any new one, and the code is a student's.
        #[cfg(unix)]
        fs::set_permissions(&folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))
            .map_err(TemporaryFolder)?;
        let work = folder.path().canonicalize().map_err(TemporaryFolder)?;
        for (path, contents) in &self.files {
            match write(&work.join(path), contents) {
                Err(cause) if is_about_the_name(&cause) => {
                    let said = format!("error: a file's name cannot be used ({})", cause.kind());
                    return Ok(Err(CompilerFailure { exit: CompilerExit::Errors, said }));
                }
                written => written.map_err(TemporaryFolder)?,
            }
        }
        let compiler = Compiler::new(toolchain, &work, self.is_cpp).map_err(TemporaryFolder)?;
        for (number, unit) in self.units.iter().enumerate() {
            if let Err(failure) =
                compiler.compile(&self.compile_flags, unit, &format!("{number}.o"))?
            {
                return Ok(Err(failure));
            }
        }
        match compiler.link(&self.link_arguments, "bot.wasm")? {
            Ok(()) => fs::read(work.join("bot.wasm")).map(Ok).map_err(TemporaryFolder),
            Err(failure) => Ok(Err(failure)),
        }
    }
}

fn write(path: &Path, contents: &[u8]) -> io::Result<()> {
    fs::create_dir_all(path.with_file_name(""))?;
    fs::write(path, contents)
}

/// A zip can hold names that are too long for a disk, or a file and a folder of one name.
fn is_about_the_name(error: &io::Error) -> bool {
    use ErrorKind::{AlreadyExists, InvalidFilename, InvalidInput, IsADirectory, NotADirectory};
    matches!(
        error.kind(),
        InvalidFilename | InvalidInput | AlreadyExists | IsADirectory | NotADirectory
    )
}

/// The file that a module of [`build`] was made from. Any other file is its own source.
pub fn source_of(path: &str) -> &str {
    let is_source =
        |source: &&str| matches!(BotLanguage::of(source), Some(BotLanguage::C | BotLanguage::Cpp));
    path.strip_suffix(".wasm").filter(is_source).unwrap_or(path)
}

/// The files to compile: the entry, then the others that no file includes.
fn units(submission: &Submission, is_cpp: bool) -> Result<Vec<&str>, Stop> {
    let endings: &[&str] = if is_cpp { &["c", "cpp", "cc", "cxx"] } else { &["c"] };
    let texts = submission.files.iter().filter_map(|(_, contents)| str::from_utf8(contents).ok());
    let includes = texts.flat_map(str::lines).filter(|line| line.trim_start().starts_with('#'));
    let included: Vec<_> =
        includes.filter_map(|line| line.split('"').nth(1)?.rsplit('/').next()).collect();
    let mut units = vec![&*submission.entry];
    for (path, _) in submission.files.iter().filter(|(path, _)| *path != submission.entry) {
        let is_code = path
            .rsplit_once('.')
            .is_some_and(|(_, ending)| endings.contains(&&*ending.to_lowercase()));
        if is_code && !included.contains(&path.rsplit('/').next().unwrap_or(path)) {
            units.push(path);
        }
    }
    if let Some(extra) = units.get(MOST_UNITS) {
        let why = format!("a bot may have {MOST_UNITS} files to compile");
        return Err(Stop::new(FaultKind::Load, Some(submission.place(extra, None)), why));
    }
    units.iter().try_for_each(|unit| submission.source(unit).map(drop))?;
    Ok(units)
}
