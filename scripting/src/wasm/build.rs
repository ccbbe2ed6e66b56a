//! From C or C++ to WebAssembly.

use std::fs;
use std::io;
use std::path::{Component, Path};

use agon_core::{FaultKind, GameInfo, Stop};

use super::header::{headers, is_generated};
use super::toolchain::{self, INSTALL, Toolchain};
use crate::{BotLanguage, Submission};

const SUPPORT: &str = include_str!("c/agon_support.c");
/// The functions that `c/agon_support.c` stands in front of.
const WRAPPED: [&str; 8] =
    ["malloc", "free", "calloc", "realloc", "aligned_alloc", "rand", "srand", "fopen"];
/// Each is a run of the compiler with its own limits.
const MOST_UNITS: usize = 32;

const FLAGS: [&str; 13] = [
    "-O2",
    "-gline-tables-only",
    "-fno-exceptions",
    "-ferror-limit=5",
    "-fno-caret-diagnostics",
    "-Werror=return-type",
    "-iquote.",
    "-D_WASI_EMULATED_PROCESS_CLOCKS",
    "-lwasi-emulated-process-clocks",
    "-mexec-model=reactor",
    // With the stack below the data, an overflow traps and overwrites nothing.
    "-Wl,--stack-first,-z,stack-size=1048576",
    "-Wl,--export=__stack_pointer,--threads=1",
    "-o../bot.wasm",
];

/// Compiles a bot in C or C++ for this game, and gives any other as it is. The result has the
/// module as its entry, and keeps the sources for the lines of faults.
///
/// This starts a compiler, which a confined process cannot do.
pub fn build(submission: &Submission, game: &GameInfo) -> Result<Submission, Stop> {
    let is_cpp = match submission.language() {
        Some(BotLanguage::Cpp) => true,
        Some(BotLanguage::C) => false,
        _ => return Ok(submission.clone()),
    };
    let fail = |why: String| {
        Stop::new(FaultKind::Load, Some(submission.place(&submission.entry, None)), why)
    };
    let toolchain = Toolchain::installed().ok_or_else(|| fail(INSTALL.to_owned()))?;
    let units = units(submission, is_cpp)?;
    let attempt = || {
        let folder = tempfile::Builder::new().prefix("agon-").tempdir()?;
        let work = folder.path().canonicalize()?;
        lay_out(&work, submission, game, is_cpp)?;
        io::Result::Ok(match toolchain.run(&work, is_cpp, &arguments(&units, is_cpp))? {
            Ok(()) => Ok(fs::read(work.join("bot.wasm"))?),
            Err(said) => Err(explain(submission, &said)),
        })
    };
    let module = attempt().map_err(|error| fail(format!("cannot run the compiler: {error}")))??;
    let entry = format!("{}.wasm", submission.entry);
    let sources = submission.files.iter().filter(|(path, _)| *path != entry).cloned();
    let files = sources.chain([(entry.clone(), module)]).collect();
    Ok(Submission { name: submission.name.clone(), entry, files })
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

fn lay_out(work: &Path, submission: &Submission, game: &GameInfo, is_cpp: bool) -> io::Result<()> {
    let write = |folder: &str, path: &str, contents: &[u8]| {
        if !Path::new(path).components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(io::Error::other(format!("the path {path} leads out of the submission")));
        }
        let path = work.join(folder).join(path);
        fs::create_dir_all(path.parent().unwrap_or(work))?;
        fs::write(path, contents)
    };
    for (name, text) in headers(game, is_cpp) {
        write("include", name, text.as_bytes())?;
    }
    write("include", "agon_support.c", SUPPORT.as_bytes())?;
    write("include", "bits/stdc++.h", include_bytes!("c/stdc++.h"))?;
    submission.files.iter().try_for_each(|(path, contents)| {
        write("source", path, if is_generated(path) { b"#include <agon.h>\n" } else { contents })
    })
}

fn arguments(units: &[&str], is_cpp: bool) -> Vec<String> {
    let language = if is_cpp { ["-std=gnu++20", "-xc++"] } else { ["-std=gnu17", "-xc"] };
    let mut arguments: Vec<String> = language.into_iter().map(str::to_owned).collect();
    // With a folder in front, no name is taken for an option.
    let path = |unit: &&str| format!("./{unit}");
    arguments.extend([path(&units[0]), "../include/agon_support.c".to_owned()]);
    // As a library, another file is linked only if it is needed, and may have its own `decide`.
    arguments.push("-Wl,--start-lib".to_owned());
    arguments.extend(units[1..].iter().map(path));
    arguments.push("-Wl,--end-lib".to_owned());
    arguments.extend(FLAGS.map(str::to_owned));
    arguments.extend(WRAPPED.map(|name| format!("-Wl,--wrap={name}")));
    arguments
}

/// The compiler's errors as a fault at the first of them.
fn explain(submission: &Submission, said: &str) -> Stop {
    let located = |line: &str| {
        let (file, rest) = line.trim_start_matches("./").split_once(':')?;
        let number = rest.split(':').next()?.parse().ok()?;
        (submission.file(file).is_some() && !is_generated(file))
            .then(|| submission.place(file, Some(number)))
    };
    let from_first_error = || said.lines().skip_while(|line| !line.contains("error: "));
    let place = from_first_error().find_map(located);
    let first = from_first_error().next().and_then(|line| line.split_once("error: "));
    let first = first.map_or("the compiler failed", |(_, words)| words);
    let undefined = first.split_once("undefined symbol: ").map(|(_, symbol)| symbol);
    let message = match undefined {
        Some(symbol) if symbol == "decide" || symbol.starts_with("decide(") => {
            let parameter = if symbol == "decide" { "Game game" } else { "Game &game" };
            format!("the bot has no `void decide({parameter})`")
        }
        Some(symbol) => format!("`{symbol}` is not defined, or is something that bots cannot use"),
        None if place.is_none() && is_about_toolchain(said) => format!("{first}; {INSTALL}"),
        None if place.is_none() && is_about_limits(said) => {
            let (seconds, megabytes) = (toolchain::SECONDS, toolchain::MEMORY >> 20);
            format!(
                "the compiler gave up: a file may take {seconds} s and {megabytes} MB to compile"
            )
        }
        None if first.ends_with("file not found") => {
            format!("{first}; a bot includes only its own files and the standard headers")
        }
        None if first.contains("exceptions disabled") => "bots cannot use exceptions".to_owned(),
        None => {
            let later = from_first_error()
                .skip(1)
                .filter(|line| line.contains("error: ") && located(line).is_some());
            [first]
                .into_iter()
                .chain(later.map(|line| line.trim_start_matches("./")))
                .collect::<Vec<_>>()
                .join("\n")
        }
    };
    Stop::new(
        FaultKind::Load,
        place.or_else(|| Some(submission.place(&submission.entry, None))),
        message,
    )
}

fn is_about_toolchain(said: &str) -> bool {
    ["unable to find library", "cannot open", "doesn't exist", "file not found"]
        .iter()
        .any(|sign| said.contains(sign))
}

fn is_about_limits(said: &str) -> bool {
    !said.contains("error: ")
        || ["signal", "out of memory", "exit code"].iter().any(|sign| said.contains(sign))
            && !said.contains("wasm-ld: error")
}
