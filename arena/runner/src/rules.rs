//! Finds a game's rules by name or path, and compiles them.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use agon_core::{Diagnostics, Game, Language, Source, SourceFile, closest, listed};
use agon_scripting::BotLanguage;

use crate::bots::{AmbiguousName, BUNDLED_PREFIX};

/// What the name of a rule file ends in.
pub const ENDINGS: [&str; 3] = ["asm", "kif", "gdl"];
/// The largest rule file, in bytes.
const MAX_FILE_BYTES: usize = 8 << 20;

#[derive(Debug, thiserror::Error)]
pub enum RulesError {
    #[error("there is no game or file called `{name}`; {hint}")]
    Unknown { name: String, hint: String },
    #[error("{}: a rule file's name ends in .asm, .kif or .gdl", .0.display())]
    Ending(PathBuf),
    #[error("`{0}` is a bot; name the game before it (`agon list` shows the bundled ones)")]
    Bot(String),
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{} is larger than the {} MB that a rule file may be", .0.display(), MAX_FILE_BYTES >> 20)]
    TooLarge(PathBuf),
    #[error("there are no scenarios; write some in {0}, beside the rules")]
    NoScenarios(String),
    #[error(transparent)]
    AmbiguousName(#[from] AmbiguousName),
    /// Its text is complete as it is, `error:` included.
    #[error(transparent)]
    Mistakes(#[from] Diagnostics),
}

/// Compiles the bundled game or the file called `game`, with `settings` for its parameters.
pub fn load(game: &str, settings: &[(String, String)]) -> Result<Arc<dyn Game>, RulesError> {
    let (source, folder) = locate(game, settings)?;
    Ok(compile_in(source, folder.as_deref())?)
}

/// Compiles rules that carry their modules with them, as a compiled game's and a replay's do.
pub fn compile(source: Source) -> Result<Arc<dyn Game>, Diagnostics> {
    compile_in(source, None)
}

/// The main file of `game`, and the folder that it lies in unless it is bundled.
pub fn locate(
    game: &str,
    settings: &[(String, String)],
) -> Result<(Source, Option<PathBuf>), RulesError> {
    let (game, may_be_a_path) =
        game.strip_prefix(BUNDLED_PREFIX).map_or((game, true), |name| (name, false));
    let path = Path::new(game);
    if may_be_a_path {
        check_no_folder(game, Path::new("."))?;
    }
    // A name with an ending means a file, even a missing one.
    let bundled = agon_games::find(game).filter(|_| !may_be_a_path || is_bundled_name(game));
    let is_file = may_be_a_path && path.is_file();
    let (file, folder) = match bundled {
        Some(bundled) => (source_file(bundled), None),
        None if is_file => (read(path)?, Some(Path::new(".").join(path).with_file_name(""))),
        None if agon_bots::BOTS.iter().any(|bot| bot.name() == game) && !path.exists() => {
            return Err(RulesError::Bot(game.to_owned()));
        }
        None => {
            // `agon new game maze` writes maze/maze.asm.
            let inside = path.join(path.file_name().unwrap_or_default());
            let mut files = [path, &inside].map(|stem| stem.with_extension("asm")).into_iter();
            let file = files.find(|file| file.is_file()).map(|file| file.display().to_string());
            let hint = match file.as_deref().or_else(|| closest(game, agon_games::names())) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("the bundled games are {}", listed(agon_games::names(), 50)),
            };
            return Err(RulesError::Unknown { name: game.to_owned(), hint });
        }
    };
    let language = match file.name.to_lowercase().rsplit_once('.') {
        Some((_, "asm")) => Language::Asm,
        Some((_, "kif" | "gdl")) => Language::Gdl,
        _ if BotLanguage::of(game).is_some() => return Err(RulesError::Bot(game.to_owned())),
        _ => return Err(RulesError::Ending(path.to_owned())),
    };
    Ok((Source { language, files: vec![file], settings: settings.to_vec() }, folder))
}

/// Whether `name` is a bundled game's, which has no ending.
pub fn is_bundled_name(name: &str) -> bool {
    agon_games::names().any(|bundled| bundled.eq_ignore_ascii_case(name))
}

/// Checks that `name` is not both a bundled game's and that of a folder of rules in `place`.
pub fn check_no_folder(name: &str, place: &Path) -> Result<(), AmbiguousName> {
    let mut paths = ENDINGS.into_iter().map(|ending| format!("{name}/{name}.{ending}"));
    match paths.find(|path| is_bundled_name(name) && place.join(path).is_file()) {
        Some(path) => Err(AmbiguousName { name: name.to_owned(), kind: "game", path }),
        None => Ok(()),
    }
}

/// The file of the ASM module `name`: one in `folder`, whatever its case, or else a bundled game.
pub fn find_module(name: &str, folder: Option<&Path>) -> Option<SourceFile> {
    let file = format!("{name}.asm");
    let bundled = || agon_games::find(&file).map(source_file);
    folder.and_then(|folder| beside(&file, folder)).or_else(bundled)
}

/// The file called `name` in `folder`, whatever its case.
pub(crate) fn beside(name: &str, folder: &Path) -> Option<SourceFile> {
    let entries = folder.read_dir().ok()?.flatten();
    let found = entries.filter(|entry| entry.file_name().eq_ignore_ascii_case(name));
    read(&found.map(|entry| entry.path()).min()?).ok()
}

pub(crate) fn compile_in(
    source: Source,
    folder: Option<&Path>,
) -> Result<Arc<dyn Game>, Diagnostics> {
    match source.language {
        Language::Asm => agon_asm::compile(source, &mut |name| find_module(name, folder)),
        Language::Gdl => agon_gdl::compile(source),
    }
}

pub(crate) fn source_file((name, text): (&str, &str)) -> SourceFile {
    SourceFile { name: name.to_owned(), text: text.to_owned() }
}

pub(crate) fn read(path: &Path) -> Result<SourceFile, RulesError> {
    let bytes = crate::disk::read_at_most(path, MAX_FILE_BYTES)
        .map_err(|cause| RulesError::Unreadable { path: path.to_owned(), cause })?
        .ok_or_else(|| RulesError::TooLarge(path.to_owned()))?;
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok(SourceFile { name, text: crate::text::decode(&bytes) })
}

/// The numbers of seats that a game allows, as in "snake has 2 to 8 seats".
pub fn seats_allowed(game: &agon_core::GameInfo) -> String {
    match game.seat_range {
        (1, 1) => format!("{} has 1 seat", game.name()),
        (fewest, most) if fewest == most => format!("{} has {most} seats", game.name()),
        (fewest, most) => format!("{} has {fewest} to {most} seats", game.name()),
    }
}
