//! Recognises the downloads of learning platforms by how they name files.

mod account;
mod blackboard;
mod canvas;
mod canvas_names;
mod gradescope;
mod moodle;

use super::listed_file::MOODLE_MARK;
use super::listing::FileOrFolder;
use super::sent_files::SentFiles;
use crate::roster::Roster;

/// Takes the files and folders that a platform named, and returns the rest.
pub fn claim(
    mut tops: Vec<FileOrFolder>,
    origin: &str,
    roster: Option<&Roster>,
) -> (Vec<SentFiles>, Vec<FileOrFolder>) {
    let mut all_sent = moodle::claim(&mut tops);
    all_sent.extend(blackboard::claim(&mut tops, roster));
    all_sent.extend(gradescope::claim(&mut tops));
    all_sent.extend(canvas::claim(&mut tops, roster));
    for sent in &mut all_sent {
        sent.submitter.origin = format!("{origin}/{}", sent.submitter.origin);
    }
    (all_sent, tops)
}

/// Whether a platform would give a file or a folder this name, which then tells who sent it.
pub fn is_download_name(name: &str) -> bool {
    name.contains(MOODLE_MARK)
        || blackboard::parse(name).is_some()
        || gradescope::submission_id(name).is_some()
        || !canvas_names::readings(name).is_empty()
}
