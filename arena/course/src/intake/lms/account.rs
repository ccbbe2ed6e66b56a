//! What the readers of all platforms' downloads share.

use crate::intake::listing::FileOrFolder;
use crate::intake::sent_files::SentFiles;
use crate::intake::submission_list::{IdKind, Lms, LmsAccount, Submitter, one_line};

/// Removes the files and folders that `parse` understands.
pub fn take<T>(
    tops: &mut Vec<FileOrFolder>,
    parse: impl Fn(&FileOrFolder) -> Option<T>,
) -> Vec<(T, FileOrFolder)> {
    let taken = tops.extract_if(.., |top| parse(top).is_some());
    taken.filter_map(|top| Some((parse(&top)?, top))).collect()
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn account(lms: Lms, id: &str, name: Option<&str>) -> LmsAccount {
    let (id, name) = (id.to_owned(), name.map(one_line));
    LmsAccount { lms, id, name, id_kind: IdKind::Certain, other_ids: Vec::new() }
}

/// An account's submission under `name`, as yet without files.
pub fn sent_by(account: LmsAccount, name: &str, origin: &str) -> SentFiles {
    let submitter = Submitter::new(name, origin);
    let other_names = vec![format!("{} ({})", submitter.name, account.id)];
    let submitter = Submitter { account: Some(account), ..submitter };
    SentFiles { other_names, ..SentFiles::new(submitter, Vec::new()) }
}
