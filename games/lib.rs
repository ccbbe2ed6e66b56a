//! The games that come with Agon.

macro_rules! files {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!($name))),*] };
}

/// Each game's file name and rules. A game goes by its file's name without the ending.
pub const GAMES: &[(&str, &str)] = files![
    "snake.asm",
    "tictactoe.asm",
    "connect4.asm",
    "tron.asm",
    "breakthrough.asm",
    "reversi.asm",
    "river.kif",
    "river_asm.asm",
    "tictactoe_gdl.kif",
];

/// The scenarios of the ASM games.
const SCENARIOS: &[(&str, &str)] = files!["snake.test.asm",];

/// The file name and text of the scenarios of the game called `name`.
pub fn scenarios(name: &str) -> Option<(&'static str, &'static str)> {
    SCENARIOS.iter().copied().find(|(file, _)| stem(stem(file)) == name)
}

/// The names of the games.
pub fn names() -> impl Iterator<Item = &'static str> {
    GAMES.iter().map(|(file, _)| stem(file))
}

/// The file name and rules of the game called `name`, with or without its ending.
pub fn find(name: &str) -> Option<(&'static str, &'static str)> {
    let is_called = |file: &str| [file, stem(file)].iter().any(|n| n.eq_ignore_ascii_case(name));
    GAMES.iter().copied().find(|(file, _)| is_called(file))
}

fn stem(file: &str) -> &str {
    file.rsplit_once('.').map_or(file, |(stem, _)| stem)
}
