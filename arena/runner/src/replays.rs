//! Replay files on disk.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use agon_core::{Diagnostics, Game, Playback, PlaybackError, Record, Replay, ReplayError};

use crate::disk;

const MAX_FILE_BYTES: usize = 256 << 20;

#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct ReplayFileError {
    path: PathBuf,
    problem: ReplayFileProblem,
}

#[derive(Debug, thiserror::Error)]
enum ReplayFileProblem {
    #[error("cannot read it: {0}")]
    Read(io::Error),
    #[error("it is larger than the {} MB that a replay may be", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("cannot write it: {0}")]
    Write(io::Error),
    #[error("the replay would overwrite this file; give it its own name, such as a.replay")]
    Input,
    #[error(transparent)]
    Format(#[from] ReplayError),
    #[error("the rules in this replay do not compile:\n{0}")]
    Rules(#[from] Diagnostics),
    #[error(transparent)]
    Playback(#[from] PlaybackError),
}

/// Reads a replay, compiles its rules, and checks it against them.
pub fn read(path: &Path) -> Result<(Arc<dyn Game>, Replay), ReplayFileError> {
    let read = || {
        let bytes = disk::read_at_most(path, MAX_FILE_BYTES).map_err(ReplayFileProblem::Read)?;
        check(Replay::from_bytes(&bytes.ok_or(ReplayFileProblem::TooLarge)?)?)
    };
    read().map_err(|problem| ReplayFileError { path: path.to_owned(), problem })
}

/// Whether there is a file at `path` that begins like a replay.
pub fn is_replay(path: &Path) -> bool {
    let mut start = [0; 6];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && Replay::from_bytes(&start) != Err(ReplayError::NotAReplay)
}

/// Compiles the rules of a replay that came from `origin`, and checks it against them.
pub fn verify(replay: Replay, origin: &Path) -> Result<(Arc<dyn Game>, Replay), ReplayFileError> {
    check(replay).map_err(|problem| ReplayFileError { path: origin.to_owned(), problem })
}

fn check(replay: Replay) -> Result<(Arc<dyn Game>, Replay), ReplayFileProblem> {
    let game = crate::rules::compile(replay.source.clone())?;
    Playback::verify(&*game, &mut *game.machine(), &replay.record)?;
    Ok((game, replay))
}

/// Whether `path` is a bot, rules, a zip or a result store, which no output may replace.
pub fn is_an_input(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
    let is_named_so = crate::bots::is_code(&name)
        || matches!(ending.to_str(), Some("kif" | "gdl" | "zip" | "sqlite"));
    is_named_so && path.is_file()
}

/// Writes `record` with its rules, making the folders above `path`.
pub fn write(path: &Path, game: &dyn Game, record: &Record) -> Result<(), ReplayFileError> {
    if is_an_input(path) {
        return Err(ReplayFileError { path: path.to_owned(), problem: ReplayFileProblem::Input });
    }
    let replay = Replay { source: game.info().source.clone(), record: record.clone() };
    disk::write_whole(path, &replay.to_bytes()).map_err(|cause| ReplayFileError {
        path: path.to_owned(),
        problem: ReplayFileProblem::Write(cause),
    })
}
