//! Canvas: a flat folder, in which each file's name tells who uploaded it.

use std::collections::{BTreeMap, BTreeSet};

use super::account::{account, is_number, sent_by, take};
use super::canvas_names::{NameEvidence, NameReading, readings};
use crate::intake::imports::loads;
use crate::intake::listing::FileOrFolder;
use crate::intake::sent_files::SentFiles;
use crate::intake::submission_list::{Lms, LmsAccount};
use crate::roster::Roster;

type Uploads = Vec<(NameReading, FileOrFolder)>;

/// `bot-2.lua` is what Canvas calls the third upload of `bot.lua`. After `-7` it appends a UUID.
fn without_number(file: &str) -> String {
    let unnumbered = file.match_indices('.').find_map(|(dot, _)| {
        let parts: Vec<&str> = file[..dot].split('-').collect();
        let is_hex = |part: &&str| part.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_uuid =
            |five: &[&str; 5]| five.map(str::len) == [8, 4, 4, 4, 12] && five.iter().all(is_hex);
        let stem = match (parts.split_last_chunk(), parts.split_last()?) {
            (Some((stem, five)), _) if is_uuid(five) => stem,
            (_, (number, stem)) if is_number(number) && number.len() <= 2 => stem,
            _ => return None,
        };
        (!stem.is_empty()).then(|| stem.join("-") + &file[dot..])
    });
    unnumbered.unwrap_or_else(|| file.to_owned())
}

pub fn claim(tops: &mut Vec<FileOrFolder>, roster: Option<&Roster>) -> Vec<SentFiles> {
    let parse = |top: &FileOrFolder| Some(readings(&top.name)).filter(|all| !all.is_empty());
    // `team_1_2_final.lua` among ordinary names is a coincidence.
    let (named, other): (Vec<_>, Vec<_>) = tops.iter().partition(|top| parse(top).is_some());
    if named.len() < other.iter().filter(|top| top.may_hold_a_bot()).count() {
        return Vec::new();
    }
    let (all, taken): (Vec<_>, Vec<_>) = take(tops, parse).into_iter().unzip();
    let evidence = NameEvidence::new(all.iter(), roster);
    let mut users = BTreeMap::<_, Uploads>::new();
    for (readings, top) in all.iter().zip(taken) {
        let upload = evidence.choose(readings);
        users.entry((upload.user.clone(), upload.name.clone())).or_default().push((upload, top));
    }
    users.into_values().map(of_user).collect()
}

fn of_user(mut uploads: Uploads) -> SentFiles {
    uploads.sort_by_key(|(upload, _)| std::cmp::Reverse(upload.attachment));
    let NameReading { name, user, id_kind, attachment, .. } = &uploads[0].0;
    let account = LmsAccount { id_kind: *id_kind, ..account(Lms::Canvas, user, name.as_deref()) };
    let (_, origin) = uploads.iter().find(|(_, it)| it.may_hold_a_bot()).unwrap_or(&uploads[0]);
    let mut sent = sent_by(account, name.as_ref().unwrap_or(&format!("anon_{user}")), &origin.name);
    sent.upload_number = *attachment;
    let loaded: BTreeSet<String> = uploads.iter().flat_map(|(_, top)| loads(top)).collect();
    let mut newest = BTreeMap::<String, String>::new();
    for (upload, top) in uploads {
        sent.submitter.late |= upload.late;
        // A name such as `level-2.lua` is the student's own if their code loads it.
        let is_own = upload.file.split('.').next().is_some_and(|stem| loaded.contains(stem));
        let file = if is_own { upload.file.clone() } else { without_number(&upload.file) };
        if let Some(newer) = newest.get(&file) {
            sent.submitter.notes.push(format!("the later upload {newer} replaces {}", upload.file));
            continue;
        }
        sent.files.extend(top.files_as(&file));
        newest.insert(file, upload.file);
    }
    sent
}
