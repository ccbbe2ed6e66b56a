//! The `agon` command: arguments in, text out.

mod assignment;
mod class;
mod commands;
mod knockout;
mod namesakes;
mod options;
mod pages;
mod progress;
mod search;
mod settings;
mod standings;
mod summary;
mod table;
mod terminal;

use std::io::ErrorKind;
use std::process::ExitCode;

use agon_core::{Diagnostics, printable};
use agon_course::grades::GradingFailure;
use agon_runner::positions::PositionsError;
use agon_runner::rules::RulesError;
use clap::{CommandFactory, FromArgMatches, Parser};

/// A host for bot competitions whose rules are short formal specifications.
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:
  agon play snake --watch                          Watch three bundled bots play
  agon new bot snake                               Start a bot of your own
  agon tournament snake submissions.zip --out t1   Rank a class's bots
  agon play --help                                 The options of one command"
)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    if let Some(code) = agon_runner::worker::serve_if_asked() {
        return code;
    }
    agon_runner::host::adapt_to_limits();
    let mut definition = Cli::command();
    let arguments = definition.get_matches_mut();
    let cli = Cli::from_arg_matches(&arguments).unwrap_or_else(|error| error.exit());
    namesakes::note(&definition, &arguments);
    let Err(error) = cli.command.run() else { return ExitCode::SUCCESS };
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        usage.exit();
    }
    // Whoever read our output, `head` for one, has seen enough.
    if error.downcast_ref::<std::io::Error>().is_some_and(|io| io.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let rules_error = match error.downcast_ref() {
        Some(PositionsError::Rules(error)) => Some(error),
        _ => error.downcast_ref(),
    };
    let mistakes = match rules_error {
        Some(RulesError::Mistakes(mistakes)) => Some(mistakes),
        _ => error.downcast_ref::<Diagnostics>(),
    };
    let prefix = if mistakes.is_some() { "" } else { "error: " };
    eprintln!("{prefix}{}", printable(&format!("{error:#}")));
    if error.is::<GradingFailure>() {
        return ExitCode::from(3);
    }
    let is_usage = mistakes.is_some_and(|all| all.items.iter().any(|one| one.setting.is_some()));
    ExitCode::from(if is_usage { 2 } else { 1 })
}
