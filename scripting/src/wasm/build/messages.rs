//! Words what the compiler said as a bot's fault.

use agon_core::{FaultKind, Stop};

use super::compiler::{CompilerExit, CompilerFailure};
use super::limits;
use crate::Submission;
use crate::wasm::header::is_generated;

/// The compiler's errors as a fault at the first of them.
pub fn explain(submission: &Submission, CompilerFailure { exit, said }: &CompilerFailure) -> Stop {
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
        None if place.is_none()
            && (*exit != CompilerExit::Errors || said.contains("too large")) =>
        {
            let (memory, output) = (limits::MEMORY >> 20, limits::FILE_BYTES >> 20);
            format!(
                "the compiler gave up on this code: a file may take {} s and {memory} MB to compile, \
                 and give {output} MB",
                limits::SECONDS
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
