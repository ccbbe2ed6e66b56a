use std::io::Write;
use std::path::PathBuf;

use agon_core::printable;
use agon_runner::scaffold;

use crate::search::shell_word;

/// Write a small complete game, with a drawing, scenarios and a bot
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  agon new game skaters           skaters.asm, its scenarios and a bot, in skaters/
  agon new game skaters --out .   The same, in this folder")]
pub struct Args {
    /// What the game and its files are called
    name: String,
    /// The folder to write it in [default: NAME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let name = args.name.strip_suffix(".asm").unwrap_or(&args.name);
    let files = scaffold::game(name)?;
    let folder = args.out.unwrap_or_else(|| name.into());
    let mut report = super::write(&folder, &files)?;
    let [rules, _, bot] = files.map(|(file, _)| shell_word(&folder.join(file).to_string_lossy()));
    report += &format!(
        "\nTry it:\n  agon check {rules}\n  agon test {rules}\n  agon play {rules} {bot} random --watch"
    );
    Ok(writeln!(std::io::stdout(), "{}", printable(&report))?)
}
