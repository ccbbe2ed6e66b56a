//! Finds a bot by name or path.

mod files;
mod folder;
mod names;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use agon_bots::Bundled;
use agon_core::{GameInfo, Source, Stop, closest, listed};
use agon_scripting::{BotLanguage, BuildError, Submission};
use parking_lot::Mutex;

pub use self::files::{MAX_BYTES, MAX_FILES, defines_decide, from_files, is_code, is_junk};
pub use self::names::{AmbiguousName, BUNDLED_PREFIX, check_no_folder, name_apart};
use crate::cache::DiskCache;
use crate::play::RunError;

/// Identifies a bot's files.
pub type Hash = [u8; 32];

/// What a worker is given to run, or why there is nothing.
pub type Runnable = Result<Arc<Submission>, Stop>;

#[derive(Debug, thiserror::Error)]
pub enum BotError {
    #[error("there is no bot, file or folder called `{name}`; {hint}")]
    Unknown { name: String, hint: String },
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("`{0}` has no code: a bot's file ends in {endings}", endings = endings())]
    NoCode(String),
    #[error(
        "`{name}` could start from {}; keep only one of them, or make one the only file called `bot` \
         in the top folder",
        listed(candidates, 10)
    )]
    Ambiguous { name: String, candidates: Vec<String> },
    #[error("`{0}` has more than the {MAX_FILES} files or {mb} MB of code that a bot may have", mb = MAX_BYTES >> 20)]
    TooLarge(String),
    #[error(transparent)]
    AmbiguousName(#[from] AmbiguousName),
}

pub fn endings() -> String {
    listed(BotLanguage::ENDINGS.map(|(ending, _)| format!(".{ending}")), usize::MAX)
}

/// A bot under the name that results give it. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct NamedBot {
    pub name: String,
    pub(crate) code: Arc<BotFiles>,
}

#[derive(Debug)]
pub(crate) struct BotFiles {
    submission: Arc<Submission>,
    hash: Hash,
    bundled: bool,
    /// The file or folder, as the user named it.
    path: Option<PathBuf>,
    /// What it was last built into, and for which rules.
    built: Mutex<Option<(Source, Runnable)>>,
}

impl NamedBot {
    pub fn new(name: impl Into<String>, submission: Submission) -> NamedBot {
        NamedBot::of(name.into(), submission, false)
    }

    pub fn bundled(bot: Bundled) -> NamedBot {
        NamedBot::of(bot.name().to_owned(), Submission::single(bot.file(), bot.text), true)
    }

    pub fn renamed(self, name: &str) -> NamedBot {
        NamedBot { name: name.to_owned(), ..self }
    }

    pub fn submission(&self) -> &Submission {
        &self.code.submission
    }

    /// The same for the same files, whatever the bot is called.
    pub fn hash(&self) -> Hash {
        self.code.hash
    }

    /// Whether it comes with Agon, and so needs no worker process.
    pub fn is_bundled(&self) -> bool {
        self.code.bundled
    }

    /// Runs the compiler that a C or C++ bot needs, which a worker cannot, once for these rules.
    /// It is an error if the host keeps that compiler from its work.
    pub fn build(&self, game: &GameInfo) -> Result<Runnable, RunError> {
        let BotFiles { submission, built, .. } = &*self.code;
        if !matches!(submission.language(), Some(BotLanguage::C | BotLanguage::Cpp)) {
            return Ok(Ok(Arc::clone(submission)));
        }
        let mut built = built.lock();
        if let Some((_, runnable)) = built.as_ref().filter(|(rules, _)| *rules == game.source) {
            return Ok(runnable.clone());
        }
        let runnable =
            match agon_scripting::build_with_cache(submission, game, &DiskCache::of_user()) {
                Ok(module) => Ok(Arc::new(module)),
                Err(BuildError::Bot(stop)) => Err(stop),
                Err(BuildError::Host(cause)) => {
                    return Err(RunError::Compiler { bot: self.name.clone(), cause });
                }
            };
        Ok(built.insert((game.source.clone(), runnable)).1.clone())
    }

    fn of(name: String, submission: Submission, bundled: bool) -> NamedBot {
        let hash = crate::hash(&(&submission.entry, &submission.files));
        let submission = Arc::new(submission);
        NamedBot {
            name,
            code: Arc::new(BotFiles {
                submission,
                hash,
                bundled,
                path: None,
                built: Mutex::default(),
            }),
        }
    }
}

/// The bundled bot for the game called `game`, or the file or the one bot's folder, called `bot`.
/// Where a name could mean either, `./NAME` or `bundled:NAME` must say which.
pub fn load(given: &str, game: &str) -> Result<NamedBot, BotError> {
    let (bot, may_be_a_path) =
        given.strip_prefix(BUNDLED_PREFIX).map_or((given, true), |name| (name, false));
    if let Some(bundled) = bundled(bot, game) {
        if may_be_a_path {
            check_no_folder(bot, Path::new("."))?;
        }
        return Ok(bundled);
    }
    let path = Path::new(bot);
    if may_be_a_path && path.exists() {
        let mut found = folder::read(path)?;
        Arc::get_mut(&mut found.code).expect("it was just read").path = Some(path.to_owned());
        return Ok(found);
    }
    // A teacher's variant of a bundled game, in a file of another name, can use that game's bots.
    let mut namesakes = agon_bots::BOTS.iter().filter(|other| other.name() == bot);
    if let (Some(only), None) = (namesakes.next(), namesakes.next())
        && agon_games::find(game).is_none()
    {
        return Ok(NamedBot::bundled(*only));
    }
    let names = || agon_bots::for_game(game).map(|bundled| bundled.name());
    let hint = match closest(bot, names()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("the bundled bots for {game} are {}", listed(names(), 20)),
    };
    Err(BotError::Unknown { name: given.to_owned(), hint })
}

/// The bundled bot called `bot` for the game called `game`.
pub fn bundled(bot: &str, game: &str) -> Option<NamedBot> {
    agon_bots::find(game, bot).map(NamedBot::bundled)
}

/// Whether `name` is a bundled bot's, for this game or else for any.
pub fn is_bundled_name(name: &str, game: Option<&str>) -> bool {
    let in_any = || agon_bots::BOTS.iter().any(|bot| bot.name().eq_ignore_ascii_case(name));
    game.map_or_else(in_any, |game| agon_bots::find(game, name).is_some())
}

/// Bots for the seats that nobody takes, without end. Only a bundled game is sure to suit its own.
pub fn fill_ins(
    rules: &crate::rules_source::RulesSource,
) -> impl Iterator<Item = NamedBot> + use<> {
    agon_bots::fill_ins(if rules.is_bundled() { rules.name() } else { "" }).map(NamedBot::bundled)
}
