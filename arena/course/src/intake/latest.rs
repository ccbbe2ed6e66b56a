//! Keeps one submission of each student or team: the latest.

use std::cmp::Ordering;
use std::collections::HashMap;

use super::sent_files::ReadSubmission;
use super::submission_list::{IdKind, Lms, Submitter};

/// What two submissions share if the same student or team sent them.
#[derive(Clone, PartialEq, Eq, Hash)]
enum SenderKey {
    /// The id of the first student on the roster whose work it is.
    Roster(String),
    Account(Lms, Vec<String>),
    /// A name, which tells people apart only from one download to another.
    Name(Lms, String),
}

fn key_of(submitter: &Submitter) -> Option<SenderKey> {
    if let Some(student) = submitter.students.first() {
        return Some(SenderKey::Roster(student.id.clone()));
    }
    let account = submitter.account.as_ref()?;
    let id = account.id.clone();
    let ids = match (account.lms, &account.name) {
        // Each of Gradescope's submissions has an id of its own.
        (Lms::Gradescope, Some(name)) => {
            let ids = account.other_ids.iter().map(|ids| ids.first().cloned());
            let Some(mut ids) = ids.collect::<Option<Vec<_>>>() else {
                return Some(SenderKey::Name(account.lms, name.clone()));
            };
            ids.sort();
            ids
        }
        // Moodle numbers groups apart from participants.
        (Lms::Moodle, _) => vec![id, submitter.name.clone()],
        _ if account.id_kind != IdKind::Certain => vec![id, submitter.name.clone()],
        _ => vec![id],
    };
    Some(SenderKey::Account(account.lms, ids))
}

/// By what the platform says, then by the files' dates, then by the order of the sources.
fn is_later(one: &ReadSubmission, other: &ReadSubmission) -> bool {
    fn compare<T: Ord>(one: Option<T>, other: Option<T>) -> Ordering {
        one.zip(other).map_or(Ordering::Equal, |(one, other)| one.cmp(&other))
    }
    let lms = |it: &ReadSubmission| it.submitter.account.as_ref().map(|account| account.lms);
    let by_platform = match lms(one) == lms(other) {
        true => compare(one.submitter.sent_at, other.submitter.sent_at)
            .then(compare(one.upload_number, other.upload_number)),
        false => Ordering::Equal,
    };
    by_platform.then(compare(one.modified, other.modified)).is_ge()
}

pub fn of_each_sender(all: Vec<ReadSubmission>) -> Vec<ReadSubmission> {
    let keys: Vec<_> = all.iter().map(|one| key_of(&one.submitter)).collect();
    let mut counts = HashMap::<_, usize>::new();
    for (one, key) in all.iter().zip(&keys) {
        *counts.entry((key, one.download)).or_default() += 1;
    }
    let has_namesakes = |key: &SenderKey| {
        matches!(key, SenderKey::Name(..))
            && counts.iter().any(|((other, _), count)| *count > 1 && other.as_ref() == Some(key))
    };
    let (mut kept, mut places) = (Vec::<ReadSubmission>::new(), HashMap::new());
    for (mut other, key) in all.into_iter().zip(&keys) {
        let key = key.as_ref().filter(|key| !has_namesakes(key));
        let at = key.map_or(kept.len(), |key| *places.entry(key).or_insert(kept.len()));
        let Some(latest) = kept.get_mut(at) else {
            kept.push(other);
            continue;
        };
        if is_later(&other, latest) {
            std::mem::swap(latest, &mut other);
        }
        let hash = |it: &ReadSubmission| it.bot.as_ref().map(|bot| bot.hash());
        if hash(latest) != hash(&other) {
            let note = format!("it replaces the earlier {}", other.submitter.origin);
            latest.submitter.notes.push(note);
        }
        // A file that the teacher repaired is graded in place of the download's.
        if latest.submitter.account.is_none() {
            latest.submitter.account = other.submitter.account;
            latest.submitter.late = other.submitter.late;
            latest.submitter.sent_at = other.submitter.sent_at;
        }
    }
    kept
}
