//! Gradescope: folders `submission_<id>`, whose senders `submission_metadata.yml` names.

use std::collections::BTreeMap;

use jiff::Timestamp;
use yaml_rust2::{Yaml, YamlLoader};

use super::account::{account, is_number, sent_by, take};
use crate::intake::listing::FileOrFolder;
use crate::intake::sent_files::SentFiles;
use crate::intake::submission_list::{Lms, LmsAccount, SentAt};

const METADATA: &str = "submission_metadata.yml";
/// It holds the autograder's output for every attempt, so it can be large.
const MAX_METADATA_BYTES: u64 = 64 << 20;

#[derive(Default)]
struct SubmissionMetadata {
    names: Option<String>,
    /// Each sender's address and student number.
    ids: Vec<Vec<String>>,
    created: Option<Timestamp>,
}

pub fn submission_id(folder: &str) -> Option<String> {
    Some(folder.strip_prefix("submission_").filter(|id| is_number(id))?.to_owned())
}

/// Ruby writes its symbols with a colon in front.
fn field<'a>(map: &'a Yaml, key: &str) -> &'a Yaml {
    let symbol = &map[format!(":{key}").as_str()];
    if symbol.is_badvalue() { &map[key] } else { symbol }
}

fn text_field(map: &Yaml, key: &str) -> Option<String> {
    match field(map, key) {
        Yaml::String(text) if !text.trim().is_empty() => Some(text.clone()),
        Yaml::Integer(number) => Some(number.to_string()),
        _ => None,
    }
}

/// By submission id.
fn read_metadata(file: &FileOrFolder) -> Option<BTreeMap<String, SubmissionMetadata>> {
    let text = file.files.first()?.text(MAX_METADATA_BYTES)?;
    // Ruby marks the document's end after output that ends in a blank line, and then goes on.
    let text: String = text.split_inclusive('\n').filter(|line| line.trim_end() != "...").collect();
    let documents = YamlLoader::load_from_str(&text).ok()?;
    let submissions = documents.iter().filter_map(Yaml::as_hash).flatten();
    let submissions = submissions.filter_map(|(folder, facts)| {
        let submitters = field(facts, "submitters").as_vec()?;
        let names = Vec::from_iter(submitters.iter().filter_map(|one| text_field(one, "name")));
        let ids = |one| ["email", "sid"].iter().filter_map(|key| text_field(one, key)).collect();
        // Ruby puts a space before the offset.
        let created = text_field(facts, "created_at").unwrap_or_default();
        let metadata = SubmissionMetadata {
            names: (!names.is_empty()).then(|| names.join(" & ")),
            ids: submitters.iter().map(ids).collect(),
            created: created
                .replacen(' ', "T", 1)
                .replace(' ', "")
                .parse()
                .ok()
                .or_else(|| created.parse().ok()),
        };
        Some((submission_id(folder.as_str()?)?, metadata))
    });
    Some(submissions.collect())
}

pub fn claim(tops: &mut Vec<FileOrFolder>) -> Vec<SentFiles> {
    let folders = take(tops, |top| submission_id(&top.name).filter(|_| top.is_folder));
    let mut folders: BTreeMap<String, _> =
        folders.into_iter().map(|(id, top)| (id, top.files)).collect();
    let metadata = tops.extract_if(.., |top| top.name == METADATA).next();
    let mut metadata = metadata.as_ref().and_then(read_metadata).unwrap_or_default();
    // A zip keeps no trace of a folder without files.
    for id in metadata.keys() {
        folders.entry(id.clone()).or_default();
    }
    let of_folder = |(id, files): (String, _)| {
        let folder = format!("submission_{id}");
        let SubmissionMetadata { names, ids, created } = metadata.remove(&id).unwrap_or_default();
        let account =
            LmsAccount { other_ids: ids, ..account(Lms::Gradescope, &id, names.as_deref()) };
        let mut sent = sent_by(account, names.as_ref().unwrap_or(&folder), &folder);
        (sent.files, sent.upload_number) = (files, id.parse().ok());
        sent.submitter.sent_at = created.map(SentAt::Exact);
        if names.is_none() {
            sent.submitter.notes.push(format!("no readable {METADATA} says who sent it"));
        }
        sent
    };
    folders.into_iter().map(of_folder).collect()
}
