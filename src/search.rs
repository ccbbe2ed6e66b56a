//! What the commands that search a game's states share.

use std::io::Write;
use std::time::Duration;

use agon_analysis::{Flaw, Meter, Path, Progress, Size, Stopped};
use agon_core::{Diagnostic, Diagnostics, Game, Seed};
use indicatif::{ProgressBar, ProgressFinish};

use crate::options::GameOptions;
use crate::table::grouped;

#[derive(clap::Args)]
#[command(next_help_heading = "Size of the search")]
pub struct SizeOptions {
    /// Stop at this many states [default: 5000000; for `check`, by the weight of the rules]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_states: Option<u32>,
    /// Stop after this many transitions [default: 30000000; for `check`, as above]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_transitions: Option<u32>,
    /// Stop when the states and transitions take this much memory [default: 1024]
    #[arg(long, value_name = "MB", value_parser = clap::value_parser!(u32).range(1..))]
    max_memory: Option<u32>,
}

impl SizeOptions {
    pub fn or(&self, default: Size) -> Size {
        let states = self.max_states.unwrap_or(default.states);
        // Whoever asks for more states wants the transitions that lead to them as well.
        let growth = states.div_ceil(default.states.max(1));
        Size {
            states,
            work: if self.max_states.or(self.max_transitions).is_some() {
                u64::MAX
            } else {
                default.work
            },
            steps: self.max_transitions.unwrap_or(default.steps.saturating_mul(growth)),
            memory: self.max_memory.map_or(default.memory, |megabytes| u64::from(megabytes) << 20),
        }
    }

    /// A meter that shows its progress until it is dropped.
    pub fn meter(&self) -> Meter<'static> {
        Meter::new(self.or(Size::DEFAULT), progress())
    }
}

/// Shows progress on a terminal, and clears it when dropped.
pub fn progress() -> impl FnMut(Progress) {
    let bar = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    move |Progress { states, steps }| {
        if bar.elapsed() > Duration::from_millis(300) {
            bar.set_message(format!("{} states, {} steps", grouped(states), grouped(steps)));
            bar.tick();
        }
    }
}

/// Why a search stopped, and how to let it go further.
pub fn stop_reason(stopped: Stopped) -> String {
    match stopped {
        Stopped::States(_) | Stopped::Work => format!("{stopped} (--max-states)"),
        Stopped::Steps(_) => format!("{stopped} (--max-transitions)"),
        Stopped::Memory(_) => format!("{stopped} (--max-memory)"),
        Stopped::Moves | Stopped::Overflow => stopped.to_string(),
    }
}

/// Says on standard error that the results are partial.
pub fn note_stop(stopped: Option<Stopped>) -> std::io::Result<()> {
    let note = |stopped| writeln!(std::io::stderr(), "note: unfinished: {}", stop_reason(stopped));
    stopped.map_or(Ok(()), note)
}

/// A fault of the rules as the error of a command.
pub fn rules_failed(game: &dyn Game, error: Diagnostic) -> anyhow::Error {
    Diagnostics { files: game.info().source.files.clone(), items: vec![error] }.into()
}

/// The flaw's message, with the command that leads to it.
pub fn with_path(options: &GameOptions, game: &dyn Game, flaw: &Flaw) -> Diagnostic {
    let command = walk_command(options, game, &flaw.path, None);
    (*flaw.error).clone().hint(format!("to see it: {command}"))
}

/// The command line that walks along `path`.
pub fn walk_command(
    options: &GameOptions,
    game: &dyn Game,
    path: &Path,
    seed: Option<Seed>,
) -> String {
    let mut words = vec!["agon".to_owned(), "walk".to_owned(), options.game.clone()];
    for (name, value) in &options.settings {
        words.extend(["--set".to_owned(), format!("{name}={value}")]);
    }
    words.extend(seed.into_iter().flat_map(|seed| ["--seed".to_owned(), seed.to_string()]));
    if !path.start.draws.is_empty() {
        words.extend(["--start".to_owned(), path.start.draws_text()]);
    }
    let steps = path.texts(game);
    words.extend(steps.iter().any(|step| step.starts_with('-')).then(|| "--".to_owned()));
    words.extend(steps);
    words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ")
}

/// `word` as a POSIX shell reads it back.
pub fn shell_word(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-./=,+:".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// Prints one line of JSON.
pub fn print_json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", serde_json::to_string(value)?)?)
}
