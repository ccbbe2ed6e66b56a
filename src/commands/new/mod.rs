mod bot;
mod course;
mod game;
mod position;

use std::path::Path;

use agon_runner::scaffold;

/// Write a starting point
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  agon new bot snake                A Lua bot that already plays, in snake-bot/
  agon new bot snake --lang cpp     The same in C++, with a header made from the rules
  agon new game skaters             A small game to change into yours, in skaters/
  agon new course ai --game snake   A course for a term, in ai/")]
pub struct Args {
    #[command(subcommand)]
    what: What,
}

#[derive(clap::Subcommand)]
enum What {
    Bot(bot::Args),
    Game(game::Args),
    Course(course::Args),
    Position(position::Args),
}

pub fn run(args: Args) -> anyhow::Result<()> {
    match args.what {
        What::Bot(args) => bot::run(args),
        What::Game(args) => game::run(args),
        What::Course(args) => course::run(args),
        What::Position(args) => position::run(args),
    }
}

/// Writes the files of a starting point, and gives a line about each that is new.
fn write(folder: &Path, files: &[(impl AsRef<Path>, String)]) -> anyhow::Result<String> {
    let paths = scaffold::write(folder, files)?;
    Ok(paths.iter().map(|path| format!("Wrote {}\n", path.display())).collect())
}
