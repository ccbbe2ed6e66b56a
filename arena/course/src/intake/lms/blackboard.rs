//! Blackboard: `<assignment>_<username>_attempt_<time>_<file>`, and a receipt `…_<time>.txt`.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::DateTime;

use super::account::{account, sent_by, take};
use crate::intake::listing::FileOrFolder;
use crate::intake::sent_files::SentFiles;
use crate::intake::submission_list::{IdKind, Lms, SentAt};
use crate::roster::Roster;

pub struct AttemptFile {
    /// The assignment and the username. Either may hold underscores.
    owner: String,
    /// Year first, so that text order is time order.
    time: String,
    /// `None` for the receipt.
    file: Option<String>,
}

type AttemptFiles = Vec<(AttemptFile, FileOrFolder)>;

pub fn parse(name: &str) -> Option<AttemptFile> {
    let (owner, rest) = name.split_once("_attempt_")?;
    let (time, file) = match rest.split_once('_') {
        Some((time, file)) => (time, Some(file.to_owned())),
        None => (rest.strip_suffix(".txt")?, None),
    };
    let is_time = time.len() >= 8 && time.starts_with(|c: char| c.is_ascii_digit());
    let parsed = AttemptFile { owner: owner.to_owned(), time: time.to_owned(), file };
    (is_time && owner.contains('_')).then_some(parsed)
}

/// The full name and username from a receipt's first line, `Name: Ada Lovelace (alove)`.
fn sender(owner: &str, files: &AttemptFiles) -> Option<(String, String)> {
    files.iter().filter(|(parsed, _)| parsed.file.is_none()).find_map(|(_, receipt)| {
        let text = receipt.files.first()?.text(1 << 20)?;
        let (_, who) = text.lines().next()?.split_once(':')?;
        let (name, username) = who.trim().strip_suffix(')')?.rsplit_once('(')?;
        let is_own = owner.strip_suffix(username)?.ends_with('_');
        is_own.then(|| (name.trim().to_owned(), username.to_owned()))
    })
}

/// What may be the username, from longest to shortest.
fn endings(owner: &str) -> impl Iterator<Item = &str> {
    owner.match_indices('_').map(|(at, _)| &owner[at + 1..])
}

pub fn claim(tops: &mut Vec<FileOrFolder>, roster: Option<&Roster>) -> Vec<SentFiles> {
    let mut owners = BTreeMap::<String, AttemptFiles>::new();
    for (parsed, top) in take(tops, |top| parse(&top.name)) {
        owners.entry(parsed.owner.clone()).or_default().push((parsed, top));
    }
    let senders: Vec<_> = owners.iter().map(|(owner, files)| sender(owner, files)).collect();
    // One receipt shows where the assignment's name ends, for everybody.
    let assignments: BTreeSet<&str> = (owners.keys().zip(&senders))
        .filter_map(|(owner, sender)| owner.strip_suffix(&sender.as_ref()?.1[..]))
        .collect();
    // Otherwise it is what all the names start with, unless the usernames start alike too.
    let first = owners.keys().next().map_or("", |owner| owner);
    let is_shared = |start: &&str| owners.keys().all(|owner| owner.starts_with(start));
    let mut starts = first.rmatch_indices('_').map(|(at, _)| &first[..=at]);
    let shared = starts.find(is_shared).unwrap_or_default();
    let ends_in_number = shared.trim_end_matches('_').ends_with(|c: char| c.is_ascii_digit());
    let is_assignment = shared.matches('_').count() == 1 || ends_in_number && owners.len() > 1;

    let of_owner =
        |((owner, files), sender): ((&String, &AttemptFiles), &Option<(String, String)>)| {
            let certain = (sender.as_ref().map(|(_, username)| &username[..]))
                .or_else(|| assignments.iter().rev().find_map(|start| owner.strip_prefix(start)))
                .or_else(|| {
                    endings(owner).find(|id| roster.is_some_and(|roster| roster.has_id(id)))
                })
                .or(is_assignment.then(|| &owner[shared.len()..]));
            let username = certain.unwrap_or(&owner[shared.len()..]);
            let name = sender.as_ref().map(|(name, _)| &name[..]).filter(|name| !name.is_empty());
            let mut account = account(Lms::Blackboard, username, name);
            if certain.is_none() {
                account.id_kind = IdKind::Guessed;
            }
            let times: BTreeSet<&str> = files.iter().map(|(parsed, _)| &parsed.time[..]).collect();
            let last = times.last().copied().unwrap_or_default();
            let mut sent = sent_by(account, username, &format!("{owner}_attempt_{last}"));
            sent.submitter.sent_at =
                DateTime::strptime("%Y-%m-%d-%H-%M-%S", last).ok().map(SentAt::Local);
            if times.len() > 1 {
                let note = format!("the last of {} attempts counts: {last}", times.len());
                sent.submitter.notes.push(note);
            }
            for (parsed, top) in files.iter().filter(|(parsed, _)| parsed.time == last) {
                sent.files.extend(parsed.file.iter().flat_map(|file| top.files_as(file)));
            }
            sent
        };
    owners.iter().zip(&senders).map(of_owner).collect()
}
