//! Moodle: folders `<name>_<id>_assignsubmission_file[_]`, or files with `_<file>` appended.

use std::collections::BTreeMap;

use super::account::{account, is_number, sent_by, take};
use crate::intake::listed_file::MOODLE_MARK;
use crate::intake::listing::FileOrFolder;
use crate::intake::sent_files::SentFiles;
use crate::intake::submission_list::Lms;

/// The id, the name, and the file's own name unless this is the student's folder.
fn parse(top: &FileOrFolder) -> Option<(String, String, String)> {
    let (who, what) = top.name.split_once(MOODLE_MARK)?;
    // The group of all who are in no other has no id.
    let (name, id) = who.rsplit_once('_').filter(|(_, id)| is_number(id)).unwrap_or((who, ""));
    let (_plugin, file) = what.split_once('_').unwrap_or((what, ""));
    // A group's name is escaped for HTML, and then loses its `&`s.
    let name = name.trim().replace("amp;", "&").replace("lt;", "<").replace("gt;", ">");
    Some((id.to_owned(), name, file.to_owned()))
}

pub fn claim(tops: &mut Vec<FileOrFolder>) -> Vec<SentFiles> {
    // A group can have the id of a participant, so the name is part of the key.
    let mut all_sent = BTreeMap::new();
    for ((id, name, file), top) in take(tops, parse) {
        let sent = all_sent.entry((id.clone(), name.clone())).or_insert_with(|| {
            let is_anonymous = name.is_empty()
                || name.eq_ignore_ascii_case("participant")
                || name.split([' ', '_']).any(|word| word == id && id.len() > 2);
            let name = (!is_anonymous).then_some(&name[..]);
            let fallback = format!("Participant {id}");
            sent_by(account(Lms::Moodle, &id, name), name.unwrap_or(&fallback), &top.name)
        });
        sent.files.extend(if file.is_empty() { top.files } else { top.files_as(&file) });
    }
    all_sent.into_values().collect()
}
