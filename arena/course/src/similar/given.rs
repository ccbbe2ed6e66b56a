//! The code that every student is given: the starters, and the bots in the manual.

use agon_core::GameInfo;
use agon_runner::bots::NamedBot;
use agon_scripting::{BotLanguage, Submission, starter};

/// These are links to the manual's pages, since a package holds only files of its own folder.
const MANUAL: [&str; 6] = [
    include_str!("manual/tutorial.md"),
    include_str!("manual/bots.md"),
    include_str!("manual/rhai.md"),
    include_str!("manual/asm-bots.md"),
    include_str!("manual/c.md"),
    include_str!("manual/gdl.md"),
];

/// The starter in each language, with the files that come with it.
pub fn starters(game: &GameInfo) -> impl Iterator<Item = Submission> {
    BotLanguage::ENDINGS.into_iter().filter_map(|(_, language)| {
        let files = starter::files(game, game.name(), language).ok()?;
        let files = files.into_iter().map(|(name, text)| (name.to_owned(), text.into_bytes()));
        let files: Vec<_> = files.collect();
        Some(Submission { name: "starter".to_owned(), entry: files[0].0.clone(), files })
    })
}

/// Each block of a bot's code in the manual, with the game that its first line names.
pub fn examples() -> impl Iterator<Item = (Submission, Option<&'static str>)> {
    let blocks = MANUAL.into_iter().flat_map(|page| page.split("```").skip(1).step_by(2));
    blocks.filter_map(|block| {
        let (label, code) = block.split_once('\n')?;
        let file = format!("example.{}", label.split(['-', ' ', '\r']).next()?);
        let game = code.lines().next()?.split_once(", for ").map(|(_, game)| game.trim());
        BotLanguage::of(&file).map(|_| (Submission::single(&file, code), game))
    })
}

/// The given bots that play this game. The other languages only repeat those in Lua.
pub fn players(game: &GameInfo) -> impl Iterator<Item = NamedBot> {
    let examples = examples().filter(|(_, own)| *own == Some(game.name())).map(|(bot, _)| bot);
    let in_lua = |bot: &Submission| bot.language() == Some(BotLanguage::Lua);
    starters(game).chain(examples).filter(in_lua).map(|bot| NamedBot::new(bot.name.clone(), bot))
}
