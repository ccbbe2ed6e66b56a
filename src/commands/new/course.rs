use std::io::Write;
use std::path::PathBuf;

use agon_core::printable;
use agon_course::term::Course;

use crate::search::shell_word;

/// Write a course for a term, with one open assignment
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  agon new course ai-101 --game snake
  agon new course ai-101 --game skaters/skaters.asm")]
pub struct Args {
    /// The course's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// A bundled game (see `agon list`), or an .asm, .kif or .gdl file
    #[arg(long, value_name = "GAME")]
    game: String,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let written =
        Course::create(&args.folder, &args.game).map_err(crate::commands::course::plain)?;
    let mut report: String = written.iter().map(|it| format!("Wrote {}\n", it.display())).collect();
    let folder = shell_word(&args.folder.to_string_lossy());
    report += &format!(
        "\nList your students in roster.csv, and your assignments in course.toml. Then:\n  \
         agon course {folder}"
    );
    Ok(writeln!(std::io::stdout(), "{}", printable(&report))?)
}
