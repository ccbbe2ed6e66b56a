//! A first bot for any game, with what an editor needs to complete its names.

mod completion;

use agon_core::GameInfo;

use crate::{BotLanguage, wasm};

/// In a template, this starts the lines that look ahead, which not every game allows.
const LOOKS_AHEAD: char = '?';

/// Nobody writes a bot in WebAssembly by hand.
#[derive(Debug, thiserror::Error)]
#[error("WebAssembly is compiled from C or C++")]
pub struct NoStarter;

/// The name and text of each file of a bot that already plays. The first is the bot, and the others
/// follow from the rules alone. `argument` is how the command line names the game.
pub fn files(
    game: &GameInfo,
    argument: &str,
    language: BotLanguage,
) -> Result<Vec<(&'static str, String)>, NoStarter> {
    let c_files = |is_cpp| {
        let standard =
            if is_cpp { "-xc++\n-std=gnu++20\n-fno-exceptions" } else { "-xc\n-std=gnu17" };
        let flags = ("compile_flags.txt", format!("--target=wasm32-wasi\n{standard}\n"));
        wasm::headers(game, is_cpp).into_iter().chain([flags]).collect()
    };
    let (name, template, companions) = match language {
        BotLanguage::Lua => ("bot.lua", include_str!("bot.lua.in"), completion::files(game)),
        BotLanguage::Rhai => ("bot.rhai", include_str!("bot.rhai.in"), Vec::new()),
        BotLanguage::C => ("bot.c", include_str!("bot.c.in"), c_files(false)),
        BotLanguage::Cpp => ("bot.cpp", include_str!("bot.cpp.in"), c_files(true)),
        BotLanguage::Asm => ("bot.asm", include_str!("bot.asm.in"), Vec::new()),
        BotLanguage::Wasm => return Err(NoStarter),
    };
    let can_list =
        language != BotLanguage::Asm || game.move_type.as_ref().is_none_or(agon_asm::is_small);
    let can_look_ahead = can_list && (!game.has_secrets || game.can_guess);
    let lines =
        template.split_inclusive('\n').filter_map(|line| match line.strip_prefix(LOOKS_AHEAD) {
            Some(line) => can_look_ahead.then_some(line),
            None => Some(line),
        });
    let bot = lines.collect::<String>().replace("@GAME@", &one_line(argument));
    Ok([(name, bot)].into_iter().chain(companions).collect())
}

/// Text of the rules, fit for a comment of one line.
pub(crate) fn one_line(text: &str) -> String {
    agon_core::printable(text).split_whitespace().collect::<Vec<_>>().join(" ")
}
