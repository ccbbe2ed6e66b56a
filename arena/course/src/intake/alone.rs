//! Reads one student's submission, with no class around it.

use std::path::Path;

use agon_runner::bots::NamedBot;

use super::listed_file::{FileContent, ListedFile};
use super::sent_files::{ReadSubmission, SentFiles};
use super::{IntakeError, Submitter, archives, listing, names, single};

/// Reads a bundled bot, a file, a folder or an archive as a download's submission is read. Without
/// a bot, the submitter has a `problem`.
pub fn read_one(source: &str, game: &str) -> Result<(Submitter, Option<NamedBot>), IntakeError> {
    let path = Path::new(source);
    let sent = |files| SentFiles::new(Submitter::new(&names::of_path(path), source), files).read(0);
    let ReadSubmission { submitter, bot, .. } = match path.file_name() {
        _ if path.is_dir() && agon_bots::find(game, source).is_none() => {
            let unreadable = |cause| IntakeError::Unreadable { path: path.to_owned(), cause };
            sent(listing::of_folder(path, &[]).map_err(unreadable)?)
        }
        Some(name) if path.is_file() && archives::can_open(source) => {
            let content = FileContent::Disk(path.to_owned());
            sent(vec![ListedFile { path: name.to_string_lossy().into(), modified: None, content }])
        }
        _ => single(source, game, 0)?,
    };
    Ok((submitter, bot))
}
