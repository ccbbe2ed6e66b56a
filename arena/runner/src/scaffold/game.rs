//! A small game to start from.

use agon_core::{Language, Source};

use crate::rules;

#[derive(Debug, thiserror::Error)]
pub enum NameError {
    #[error(
        "`{0}` cannot name a game: use letters, digits, `-` and `_`, and `--out` for the folder"
    )]
    Characters(String),
    #[error("`{0}` is taken by a game or module that comes with Agon; choose another name")]
    Taken(String),
}

/// The name and text of the rules of a new game, of its scenarios, and of a bot for it.
pub fn game(name: &str) -> Result<[(String, String); 3], NameError> {
    let words = || name.split(['-', '_']);
    if !name.starts_with(char::is_alphanumeric)
        || !words().all(|word| word.chars().all(char::is_alphanumeric))
    {
        return Err(NameError::Characters(name.to_owned()));
    }
    let mut module: String = words().flat_map(capitalised).collect();
    if module.starts_with(char::is_numeric) {
        module.insert_str(0, "Game");
    }
    let files = [
        (format!("{name}.asm"), include_str!("game.asm.in")),
        (format!("{name}.test.asm"), include_str!("game.test.asm.in")),
        ("bot.lua".to_owned(), include_str!("bot.lua.in")),
    ]
    .map(|(file, template)| (file, template.replace("@MODULE@", &module)));

    // A module that has a standard one's name hides it, and then these rules do not compile.
    let (file, text) = &files[0];
    if agon_games::find(name).is_some()
        || rules::compile(Source::new(Language::Asm, file, text)).is_err()
    {
        return Err(NameError::Taken(name.to_owned()));
    }
    Ok(files)
}

fn capitalised(word: &str) -> impl Iterator<Item = char> {
    word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1))
}
