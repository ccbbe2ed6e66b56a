//! Makes one bot of the files that somebody handed in.

use std::collections::BTreeMap;
use std::path::Path;

use agon_scripting::{BotLanguage, Submission};

use super::{BotError, NamedBot};

/// Files of code in one bot.
pub const MAX_FILES: usize = 500;
/// Bytes of code in one bot.
pub const MAX_BYTES: usize = 16 << 20;

/// Endings of files that C and C++ bots use but never start from.
const PARTS: [&str; 6] = ["h", "hh", "hpp", "cc", "cxx", "inc"];
/// What the file to start from is called when several could be it.
const USUAL_NAMES: [&str; 2] = ["bot", "main"];

/// Whether a file or folder of this name is something that a system or a tool left behind.
pub fn is_junk(name: &str) -> bool {
    let is_hidden = name.starts_with('.') && name != "." && name != "..";
    is_hidden || ["__MACOSX", "node_modules", "CMakeFiles"].contains(&name)
}

/// Whether the file at this relative path can be part of a bot.
pub fn is_code(path: &str) -> bool {
    code_path(path).is_some()
}

/// The path as a bot knows it: with `/`, with its ending in lower case, and without the `.txt` that
/// an editor added. `None` if it is no code.
fn code_path(path: &str) -> Option<String> {
    let path = path.replace('\\', "/");
    let (mut stem, mut ending) = path.rsplit_once('.')?;
    if ending.eq_ignore_ascii_case("txt") {
        (stem, ending) = stem.rsplit_once('.')?;
    }
    let ending = ending.to_ascii_lowercase();
    let path = format!("{stem}.{ending}");
    let is_known = BotLanguage::of(&path).is_some() || PARTS.contains(&ending.as_str());
    (is_known && !path.split('/').any(is_junk)).then_some(path)
}

/// Whether a bot could start from this file, by the look of its text.
pub fn defines_decide(path: &str, contents: &[u8]) -> bool {
    let (comment, patterns): (_, &[_]) = match code_path(path).and_then(|p| BotLanguage::of(&p)) {
        None => return false,
        Some(BotLanguage::Wasm) => return true,
        Some(BotLanguage::Asm) => return is_asm_bot(&crate::text::decode(contents)),
        Some(BotLanguage::Lua) => ("--", &["functiondecide(", "decide=", "_G.decide="]),
        Some(BotLanguage::Rhai) => ("//", &["fndecide("]),
        Some(BotLanguage::C | BotLanguage::Cpp) => ("//", &["decide("]),
    };
    crate::text::decode(contents).lines().filter(|line| line.contains("decide")).any(|line| {
        let code: String = line.split(comment).next().unwrap_or(line).split_whitespace().collect();
        patterns.iter().any(|pattern| match *pattern {
            "decide(" => code.contains(pattern) && !code.ends_with(';'),
            "decide=" => code.starts_with(pattern),
            _ => code.contains(pattern),
        })
    })
}

/// A bot has an agent. So has a copy of the rules, but that also says when the game is over.
fn is_asm_bot(text: &str) -> bool {
    let lines = || text.lines().map(|line| line.split("--").next().unwrap_or(line).trim());
    let ends_game = |line: &str| line.split('=').next().map(str::trim) == Some("terminal");
    lines().flat_map(str::split_whitespace).any(|word| word == "agent") && !lines().any(ends_game)
}

/// The bot that these files make. Their paths are relative; what is no code is left out.
pub fn from_files(name: &str, files: Vec<(String, Vec<u8>)>) -> Result<NamedBot, BotError> {
    let mut code = BTreeMap::new();
    let mut bytes = 0;
    for (given, contents) in files {
        let Some(path) = code_path(&given) else { continue };
        bytes += contents.len();
        if bytes > MAX_BYTES || code.len() == MAX_FILES {
            return Err(BotError::TooLarge(name.to_owned()));
        }
        let contents = match BotLanguage::of(&path) {
            Some(BotLanguage::Wasm) => contents,
            _ => crate::text::decode(&contents).into_bytes(),
        };
        let (first, known) = code.entry(path).or_insert_with(|| (given.clone(), contents.clone()));
        if *known != contents {
            let mut candidates = vec![first.clone(), given];
            candidates.sort();
            return Err(BotError::Ambiguous { name: name.to_owned(), candidates });
        }
    }
    let mut files: Vec<_> =
        code.into_iter().map(|(path, (_, contents))| (path, contents)).collect();
    unwrap_folders(&mut files);
    let entry = match &entry_candidates(&files)[..] {
        [] => return Err(BotError::NoCode(name.to_owned())),
        [entry] => (*entry).to_owned(),
        several => {
            let candidates = several.iter().map(ToString::to_string).collect();
            return Err(BotError::Ambiguous { name: name.to_owned(), candidates });
        }
    };
    Ok(NamedBot::new(name, Submission { name: name.to_owned(), entry, files }))
}

/// Takes off the folders that all of the files, which are sorted, lie in.
fn unwrap_folders(files: &mut [(String, Vec<u8>)]) {
    let (Some((first, _)), Some((last, _))) = (files.first(), files.last()) else { return };
    let shared = first.bytes().zip(last.bytes()).take_while(|(a, b)| a == b).count();
    let cut =
        first.as_bytes()[..shared].iter().rposition(|byte| *byte == b'/').map_or(0, |at| at + 1);
    files.iter_mut().for_each(|(path, _)| path.replace_range(..cut, ""));
}

fn entry_candidates(files: &[(String, Vec<u8>)]) -> Vec<&str> {
    let paths = |keep: &dyn Fn(&str, &[u8]) -> bool| -> Vec<&str> {
        let kept = files.iter().filter(|(path, contents)| keep(path, contents));
        kept.map(|(path, _)| path.as_str()).collect()
    };
    let mut candidates = paths(&defines_decide);
    if candidates.is_empty() {
        // Loading it will tell the author that `decide` is missing.
        candidates = paths(&|path, _| BotLanguage::of(path).is_some());
    }
    // `src/bot.lua` wins over `examples/random.lua`, but `old/bot.lua` not over `mine.lua`.
    let depth = |path: &str| path.matches('/').count();
    let top = candidates.iter().copied().map(depth).min();
    let has_usual_name = |path: &&str| {
        let stem = Path::new(path).file_stem().unwrap_or_default();
        Some(depth(path)) == top && USUAL_NAMES.iter().any(|usual| stem.eq_ignore_ascii_case(usual))
    };
    let usual: Vec<&str> = candidates.iter().copied().filter(has_usual_name).collect();
    if usual.is_empty() { candidates } else { usual }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BOT: &str = "function decide (game) end";

    /// The entry file and then every file, or the error.
    fn made_of(files: &[(&str, &str)]) -> String {
        let files = files.iter().map(|(path, text)| ((*path).to_owned(), text.as_bytes().to_vec()));
        from_files("ada", files.collect()).map_or_else(
            |error| error.to_string(),
            |entry| {
                let Submission { entry, files, .. } = entry.submission();
                format!("{entry}: {}", agon_core::listed(files.iter().map(|file| &file.0), 9))
            },
        )
    }

    #[test]
    fn wrappers_junk_and_odd_endings_make_no_difference() {
        let files = [
            ("hw3/final/Snake.LUA.txt", BOT),
            ("hw3/final/lib/path.lua", "-- function decide(game) calls this"),
            ("hw3/report.pdf", ""),
            ("__MACOSX/hw3/final/._Snake.lua", ""),
            ("hw3/.git/hooks/x.lua", BOT),
        ];
        assert_eq!(made_of(&files), "Snake.lua: Snake.lua, lib/path.lua");
    }

    #[test]
    fn a_file_called_bot_settles_which_to_start_from() {
        assert!(made_of(&[("old.lua", BOT), ("bot.lua", BOT)]).starts_with("bot.lua:"));
        assert!(made_of(&[("smart.lua", BOT), ("main.lua", "")]).starts_with("smart.lua:"));
        let repository =
            [("examples/dice.lua", BOT), ("src/Bot.lua", BOT), ("src/v1/bot.lua", BOT)];
        assert!(made_of(&repository).starts_with("src/Bot.lua:"));
        assert!(made_of(&[("mine.lua", BOT), ("old/bot.lua", BOT)]).contains("could start from"));
    }

    #[test]
    fn a_copy_of_the_rules_is_not_taken_for_the_bot() {
        let rules = agon_games::find("snake").unwrap();
        assert!(made_of(&[("mine.lua", BOT), rules]).starts_with("mine.lua:"));
        let bot = "module Mine agent decide skip end end";
        assert!(made_of(&[("mine.asm", bot), rules]).starts_with("mine.asm:"));
    }

    #[test]
    fn anything_else_is_named_and_not_guessed() {
        let unclear = |files| made_of(files).split(';').next().unwrap().to_owned();
        assert_eq!(
            unclear(&[("a.lua", BOT), ("b.lua", BOT)]),
            "`ada` could start from a.lua, b.lua"
        );
        assert_eq!(
            unclear(&[("bot.lua.txt", BOT), ("bot.lua", "")]),
            "`ada` could start from bot.lua, bot.lua.txt"
        );
        assert!(made_of(&[("notes.txt", BOT)]).starts_with("`ada` has no code"));
    }

    #[test]
    fn the_way_a_file_was_saved_does_not_change_the_bot() {
        let hash = |path: &str, text: &str| {
            from_files("ada", vec![(path.to_owned(), text.into())]).unwrap().hash()
        };
        assert_eq!(hash("bot.lua", "a\nb"), hash("x\\bot.LUA", "\u{feff}a\r\nb"));
        assert_eq!(hash("bot.rhai", "// a\nb"), hash("bot.rhai", "// a\rb"));
        assert_ne!(hash("bot.lua", "a\nb"), hash("bot.lua", "a\nc"));
    }
}
