//! The games that come with Agon.

macro_rules! files {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!($name))),*] };
}

/// Each game's file name and rules. A game goes by its file's name without the ending.
pub const GAMES: &[(&str, &str)] = files![
    "snake.asm",
    "snake3d.asm",
    "soccer.asm",
    "leduc.asm",
    "tictactoe.asm",
    "connect4.asm",
    "tron.asm",
    "breakthrough.asm",
    "reversi.asm",
    "river.kif",
    "river_asm.asm",
    "tictactoe_gdl.kif",
];

const SCENARIOS: &[(&str, &str)] = files![
    "snake.test.asm",
    "snake.positions.asm",
    "snake3d.test.asm",
    "soccer.test.asm",
    "leduc.test.asm",
    "tictactoe.test.asm",
    "connect4.test.asm",
    "connect4.positions.asm",
    "tron.test.asm",
    "breakthrough.test.asm",
    "reversi.test.asm",
    "river.test.kif",
    "river_asm.test.asm",
    "tictactoe_gdl.test.kif",
];

/// The name of the file that holds the scenarios of the rule file called `file`.
pub fn scenario_file(file: &str) -> String {
    let (stem, ending) = file.split_at(stem(file).len());
    format!("{stem}.test{ending}")
}

/// The name of the file that holds the test positions of the rule file called `file`.
pub fn position_file(file: &str) -> String {
    let (stem, ending) = file.split_at(stem(file).len());
    format!("{stem}.positions{ending}")
}

/// The name and text of the bundled file of scenarios or positions called `file`.
pub fn scenarios(file: &str) -> Option<(&'static str, &'static str)> {
    SCENARIOS.iter().copied().find(|(name, _)| *name == file)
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
