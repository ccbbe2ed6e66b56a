mod bots;
mod rules;

use std::path::PathBuf;

use agon_core::{Game, Record};

use crate::options::{GameOptions, MatchOptions};
use crate::search::{SizeOptions, shell_word};

/// Find faults in rules, or in bots
///
/// Without bots it checks the rules: in every state if there are few enough, and in random matches.
/// With bots it plays each in a few matches, and reports what it would be faulted for. It exits
/// with 1 if it finds a fault, and saves a replay of it. Warnings do not fail the check.
#[derive(clap::Args)]
#[command(
    mut_arg("seed", |seed| seed.help("The seed of the first match; the others count on [default: 0]")),
    after_help = "Examples:
  agon check mygame.asm
  agon check snake --set seats=8 --set hunger=true
  agon check snake mybot.lua"
)]
pub struct Args {
    #[command(flatten)]
    game: GameOptions,
    /// Bundled bots, files or folders, each checked by itself
    #[arg(value_name = "BOT")]
    bots: Vec<String>,
    /// How many matches to play [default: up to 10000 for rules; for a bot 6, or one per seat]
    #[arg(long = "matches", value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    count: Option<u32>,
    /// Where to save the replay; more get a number [default: NAME-check.replay, for faults only]
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    size: SizeOptions,
    #[command(flatten)]
    matches: MatchOptions,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    if args.bots.is_empty() { rules::check(&args) } else { bots::check(&args) }
}

/// Saves replays, each under a name of its own.
struct Evidence<'a> {
    args: &'a Args,
    game: &'a dyn Game,
    count: usize,
}

impl Evidence<'_> {
    /// The file's name. A replay that cannot be saved is no reason to keep a finding back.
    fn save(&mut self, record: &Record) -> Option<String> {
        let usual = || format!("{}-check.replay", self.game.info().name()).into();
        let mut path = self.args.replay.clone().unwrap_or_else(usual);
        self.count += 1;
        if self.count > 1 {
            let mut name = path.file_stem().unwrap_or_default().to_owned();
            name.push(format!("-{}", self.count));
            path.extension().iter().for_each(|ending| name.extend([".".as_ref(), *ending]));
            path.set_file_name(name);
        }
        let saved = agon_runner::replays::write(&path, self.game, record);
        let warn = |error: &_| eprintln!("warning: {}", agon_core::printable(&format!("{error}")));
        saved.inspect_err(warn).ok().map(|()| path.display().to_string())
    }
}

fn watch_hint(replay: &str) -> String {
    format!("to watch it: agon watch {}", shell_word(replay))
}
