//! Finds a game's test positions, and tries a bot on them.

mod from_replay;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use agon_core::{
    Diagnostics, Game, Language, Limits, Position, PositionFailure, Record, Seed, Source,
    SourceFile,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::from_replay::{NewPosition, NewPositionError};
use crate::bots::{self, BUNDLED_PREFIX, NamedBot};
use crate::play::{MatchJob, RunError, Runner, Setup};
use crate::rules::{self, RulesError};
use crate::rules_source::RulesSource;

/// The most positions in one file. Each is compiled as a game of its own.
const MAX_POSITIONS: usize = 200;

#[derive(Debug, thiserror::Error)]
pub enum PositionsError {
    #[error(transparent)]
    Rules(#[from] RulesError),
    #[error(
        "this game has no test positions; write some in {0} beside the rules, or name a file with \
         --positions"
    )]
    NoFile(String),
    #[error("{0} holds no test position, which is a scenario with a `play`")]
    Empty(String),
    #[error("{0} holds more than the {MAX_POSITIONS} test positions that a file may have")]
    TooMany(String),
    #[error("{} holds both the public and the hidden positions; give each their own file", .0.display())]
    SameFile(PathBuf),
}

impl From<Diagnostics> for PositionsError {
    fn from(mistakes: Diagnostics) -> PositionsError {
        PositionsError::Rules(mistakes.into())
    }
}

/// A position with all that is needed to play it.
pub struct TestPosition {
    pub position: Position,
    /// It takes the other seats.
    pub opponent: NamedBot,
    pub setup: Setup,
    /// Whether students learn nothing of it but how many such positions they pass.
    pub hidden: bool,
    /// Where its file and that file's modules were read from.
    paths: Vec<PathBuf>,
}

/// Cloning it is cheap. It is stored as its rules, and compiled again when it is read.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(into = "Vec<StoredPosition>", try_from = "Vec<StoredPosition>")]
pub struct PositionSet(Vec<Arc<TestPosition>>);

#[derive(Serialize, Deserialize)]
struct StoredPosition {
    source: Source,
    limits: Limits,
    stall: Duration,
    hidden: bool,
}

/// How a bot did in a public position. Its author may see all of this.
pub struct PositionResult {
    pub title: String,
    /// The position's own game, which a record of it must be shown and saved with.
    pub game: Arc<dyn Game>,
    /// The first match that the bot failed.
    pub failure: Option<(PositionFailure, Record)>,
    /// A match in which the rules failed, which does not count against the bot.
    pub rule_fault: Option<Record>,
}

impl PositionSet {
    /// The positions in these files, or with neither, the game's own. `game` is what `rules` gave.
    pub fn load(
        rules: &RulesSource,
        game: &dyn Game,
        setup: Setup,
        public: Option<&Path>,
        hidden: Option<&Path>,
    ) -> Result<PositionSet, PositionsError> {
        let source = &game.info().source;
        let mut files = Vec::new();
        for (path, is_hidden) in [(public, false), (hidden, true)] {
            let Some(path) = path else { continue };
            let folder = Path::new(".").join(path).with_file_name("");
            let file = rules::read(path)?;
            if files.iter().any(|(other, ..): &(SourceFile, _, _)| other.text == file.text) {
                return Err(PositionsError::SameFile(path.to_owned()));
            }
            files.push((file, Some(folder), is_hidden));
        }
        if files.is_empty() {
            files.push((own_file(source, rules.folder())?, rules.folder().map(Into::into), false));
        }
        let mut all = Vec::new();
        for (file, folder, hidden) in files {
            let count = match count(source.language, &file)? {
                0 => return Err(PositionsError::Empty(file.name)),
                count if count > MAX_POSITIONS => return Err(PositionsError::TooMany(file.name)),
                count => count,
            };
            let one = |index| {
                let source = source.clone().at_position(file.clone(), index);
                TestPosition::compile(source, folder.as_deref(), setup, hidden).map(Arc::new)
            };
            // The first mistake in the file is reported, whichever thread finds one first.
            for position in (0..count).into_par_iter().map(one).collect::<Vec<_>>() {
                all.push(position?);
            }
        }
        Ok(PositionSet(all))
    }

    pub fn iter(&self) -> impl Iterator<Item = &TestPosition> {
        self.0.iter().map(|test| &**test)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The files that the positions were read from, some of them several times.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.iter().flat_map(|test| test.paths.clone())
    }

    pub fn without_hidden(&self) -> PositionSet {
        PositionSet(self.0.iter().filter(|test| !test.hidden).cloned().collect())
    }

    /// Tries the bot on each public position as the iterator reaches it, on one core.
    pub fn test<'a>(
        &'a self,
        bot: &'a NamedBot,
    ) -> impl Iterator<Item = Result<PositionResult, RunError>> + 'a {
        self.iter().filter(|test| !test.hidden).map(|test| test.run(bot))
    }
}

/// The game's file of positions, or else that of its scenarios if there are positions in it.
fn own_file(source: &Source, folder: Option<&Path>) -> Result<SourceFile, PositionsError> {
    let find = |name: &str| match folder {
        Some(folder) => rules::beside(name, folder),
        None => agon_games::scenarios(name).map(rules::source_file),
    };
    let name = agon_games::position_file(&source.files[0].name);
    let has_positions = |file: &SourceFile| !matches!(count(source.language, file), Ok(0));
    let scenarios =
        || find(&agon_games::scenario_file(&source.files[0].name)).filter(has_positions);
    find(&name).or_else(scenarios).ok_or(PositionsError::NoFile(name))
}

fn count(language: Language, file: &SourceFile) -> Result<usize, Diagnostics> {
    match language {
        Language::Asm => agon_asm::count_positions(file),
        Language::Gdl => agon_gdl::count_positions(file),
    }
}

fn compile(source: Source, folder: Option<&Path>) -> Result<Position, Diagnostics> {
    match source.language {
        Language::Asm => {
            agon_asm::compile_position(source, &mut |name| rules::find_module(name, folder))
        }
        Language::Gdl => agon_gdl::compile_position(source),
    }
}

impl TestPosition {
    fn compile(
        source: Source,
        folder: Option<&Path>,
        mut setup: Setup,
        hidden: bool,
    ) -> Result<TestPosition, Diagnostics> {
        let of_rules = source.without_position().files;
        let position = compile(source, folder)?;
        let own = position.game.info().source.files.iter().filter(|file| !of_rules.contains(file));
        let paths = own.filter_map(|file| Some(folder?.join(&file.name))).collect();
        let name = position.play.against.as_deref().unwrap_or("random");
        let opponent = bots::load(&format!("{BUNDLED_PREFIX}{name}"), position.game.info().name());
        let opponent = opponent.map_err(|error| position.mistake(error.to_string()))?;
        setup.limits.steps = position.play.steps;
        Ok(TestPosition { position, opponent, setup, hidden, paths })
    }

    /// For each seat, `own` if it is the tested bot's, and else `other`.
    pub fn seats<T: Clone>(&self, own: &T, other: &T) -> Vec<T> {
        let seats = 0..self.position.game.info().seats.len();
        seats.map(|seat| if seat == self.position.seat { own } else { other }.clone()).collect()
    }

    fn run(&self, bot: &NamedBot) -> Result<PositionResult, RunError> {
        let Position { title, game, .. } = &self.position;
        let mut runner = Runner::new(Arc::clone(game), self.setup);
        let (mut failure, mut rule_fault) = (None, None);
        for seed in (0..Position::SEEDS).map(Seed) {
            let record = runner.play(MatchJob::new(seed, self.seats(bot, &self.opponent)))?;
            if let Some(why) = self.position.judge(&record)? {
                failure = Some((why, record));
                break;
            }
            rule_fault = rule_fault.or(record.rules_failed().then_some(record));
        }
        Ok(PositionResult { title: title.clone(), game: Arc::clone(game), failure, rule_fault })
    }
}

impl fmt::Debug for PositionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} test positions", self.0.len())
    }
}

impl From<PositionSet> for Vec<StoredPosition> {
    fn from(set: PositionSet) -> Vec<StoredPosition> {
        let store = |test: &TestPosition| StoredPosition {
            source: test.position.game.info().source.clone(),
            limits: test.setup.limits,
            stall: test.setup.stall,
            hidden: test.hidden,
        };
        set.iter().map(store).collect()
    }
}

impl TryFrom<Vec<StoredPosition>> for PositionSet {
    type Error = Diagnostics;

    fn try_from(stored: Vec<StoredPosition>) -> Result<PositionSet, Diagnostics> {
        let compile = |StoredPosition { source, limits, stall, hidden }| {
            let setup = Setup { stall, ..Setup::new(limits) };
            TestPosition::compile(source, None, setup, hidden).map(Arc::new)
        };
        stored.into_iter().map(compile).collect::<Result<_, _>>().map(PositionSet)
    }
}
