use std::io::Write;
use std::path::PathBuf;

use agon_runner::positions::NewPosition;

use crate::commands::replay::ReplaySource;
use crate::options::seat_named;
use crate::search::shell_word;
use crate::table::one_line;

/// Turn a step of a replay into a test position for `agon test GAME BOT`
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  agon new position a.replay --step 41                 Any other move is right
  agon new position a.replay --step 41 --allow north   Only this move is right")]
pub struct Args {
    #[command(flatten)]
    source: ReplaySource,
    /// The step in which the bot made the wrong move
    #[arg(long, value_name = "N")]
    step: u32,
    /// The bot's seat [default: the one that has a choice in that step]
    #[arg(long, value_name = "SEAT")]
    seat: Option<String>,
    /// A right move [default: any but the one in the replay]
    #[arg(long, value_name = "MOVE", allow_hyphen_values = true)]
    allow: Vec<String>,
    /// What the position is called
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// The file to add it to [default: NAME.positions.asm or .kif, after the game]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (game, replay) = args.source.load()?;
    let position = NewPosition {
        game: &*game,
        record: &replay.record,
        step: args.step,
        seat: args.seat.map(|seat| seat_named(game.info(), &seat)).transpose()?,
        allowed: &args.allow,
        title: args.title.as_deref(),
    };
    let path = args.out.unwrap_or_else(|| position.usual_file().into());
    position.add_to(&path)?;
    let (name, file) = (game.info().name(), &game.info().source.files[0].name);
    let rules = if agon_runner::rules::is_bundled_name(name) { name } else { file };
    let path = one_line(&shell_word(&path.to_string_lossy()));
    Ok(writeln!(
        std::io::stdout(),
        "Added the position to {path}. To try your bot on it:\n  agon test {} BOT --positions {path}",
        one_line(&shell_word(rules))
    )?)
}
