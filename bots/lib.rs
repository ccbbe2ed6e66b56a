//! The bots that come with Agon.

/// A bundled bot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bundled {
    /// `GAME/NAME.ENDING`, or only `NAME.ENDING` for a bot that plays any game.
    pub path: &'static str,
    pub text: &'static str,
}

macro_rules! files {
    ($($path:literal),* $(,)?) => { &[$(Bundled { path: $path, text: include_str!($path) }),*] };
}

/// The general bots, then each game's own from the weakest to the strongest.
pub const BOTS: &[Bundled] = files![
    "random.lua",
    "alphabeta.lua",
    "mcts.lua",
    "mcts_rhai.rhai",
    "snake/greedy.rhai",
    "snake/pathfinder.lua",
    "snake/hunter.lua",
    "snake3d/seeker.lua",
    "soccer/chaser.lua",
    "soccer/playmaker.lua",
    "leduc/shark.lua",
    "tron/voronoi.lua",
    "breakthrough/phalanx.lua",
    "reversi/corners.lua",
];

impl Bundled {
    /// The game that it plays; `None` if it plays any.
    pub fn game(&self) -> Option<&'static str> {
        self.path.split_once('/').map(|(game, _)| game)
    }

    pub fn file(&self) -> &'static str {
        self.path.split_once('/').map_or(self.path, |(_, file)| file)
    }

    pub fn name(&self) -> &'static str {
        self.file().rsplit_once('.').map_or(self.file(), |(stem, _)| stem)
    }

    /// The first line of the comment at the head of the file.
    pub fn summary(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches(['-', '/', ' '])
    }
}

/// The bots that can play the game with this name.
pub fn for_game(game: &str) -> impl DoubleEndedIterator<Item = Bundled> {
    BOTS.iter().copied().filter(|bot| bot.game().is_none_or(|own| own.eq_ignore_ascii_case(game)))
}

/// The bot called `name` for this game. A game's own bot comes before a general one.
pub fn find(game: &str, name: &str) -> Option<Bundled> {
    for_game(game).rfind(|bot| bot.name().eq_ignore_ascii_case(name))
}

/// Bots for seats that nobody takes, without end: the game's own in turn, or else `random`.
pub fn fill_ins(game: &str) -> impl Iterator<Item = Bundled> + use<> {
    let mut own: Vec<Bundled> = for_game(game).filter(|bot| bot.game().is_some()).collect();
    if own.is_empty() {
        own.extend(find(game, "random"));
    }
    own.into_iter().cycle()
}
