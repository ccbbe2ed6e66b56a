use std::io::Write;
use std::path::PathBuf;

use agon_core::printable;
use agon_scripting::{BotLanguage, starter};

use crate::options::GameOptions;
use crate::search::shell_word;

/// Write a bot that already plays, with what an editor needs to complete the game's names
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  agon new bot snake                         A Lua bot, in snake-bot/
  agon new bot connect4 --lang rhai --out .  A Rhai bot, in this folder
  agon new bot maze.asm --lang cpp           A C++ bot, with a header made from the rules")]
pub struct Args {
    #[command(flatten)]
    game: GameOptions,
    /// The bot's language
    #[arg(long, value_name = "L", default_value = "lua", ignore_case = true)]
    lang: Language,
    /// The folder to write it in [default: GAME-bot for Lua, else GAME-bot-L]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    Lua,
    Rhai,
    Asm,
    C,
    #[value(alias = "c++")]
    Cpp,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let game = args.game.load()?;
    let language = match args.lang {
        Language::Lua => BotLanguage::Lua,
        Language::Rhai => BotLanguage::Rhai,
        Language::Asm => BotLanguage::Asm,
        Language::C => BotLanguage::C,
        Language::Cpp => BotLanguage::Cpp,
    };
    let files = starter::files(game.info(), &args.game.game, language)?;
    // A folder is one bot, so each language gets its own.
    let ending =
        if language == BotLanguage::Lua { "bot".into() } else { files[0].0.replace('.', "-") };
    let folder = args.out.unwrap_or_else(|| format!("{}-{ending}", game.info().name()).into());
    let mut report = super::write(&folder, &files)?;
    let bot = shell_word(&folder.join(files[0].0).to_string_lossy());
    report += &format!("\nTry it: agon play {} {bot}", shell_word(&args.game.game));
    Ok(writeln!(std::io::stdout(), "{}", printable(&report))?)
}
