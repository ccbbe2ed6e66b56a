//! Gradescope: folders `submission_<id>`, whose senders `submission_metadata.yml` names.

use std::collections::BTreeMap;

use yaml_rust2::{Yaml, YamlLoader};

use super::{Lms, SentFiles, Unit, is_number, parcel, take};

const METADATA: &str = "submission_metadata.yml";
/// It holds the autograder's output for every attempt, so it can be large.
const MAX_METADATA_BYTES: u64 = 64 << 20;

/// The names of each submission's senders.
fn senders(metadata: &Unit) -> Option<BTreeMap<String, String>> {
    let text = metadata.items.first()?.text(MAX_METADATA_BYTES)?;
    let documents = YamlLoader::load_from_str(&text).ok()?;
    // Ruby writes its symbols with a colon in front.
    fn field<'a>(map: &'a Yaml, key: &str) -> &'a Yaml {
        let symbol = &map[format!(":{key}").as_str()];
        if symbol.is_badvalue() { &map[key] } else { symbol }
    }
    let submissions = documents.first()?.as_hash()?.iter().filter_map(|(folder, facts)| {
        let submitters = field(facts, "submitters").as_vec()?.iter();
        let names: Vec<&str> = submitters.filter_map(|one| field(one, "name").as_str()).collect();
        (!names.is_empty()).then_some((folder.as_str()?.to_owned(), names.join(" & ")))
    });
    Some(submissions.collect())
}

pub fn claim(units: &mut Vec<Unit>) -> Vec<SentFiles> {
    let id =
        |name: &str| Some(name.strip_prefix("submission_").filter(|id| is_number(id))?.to_owned());
    let folders = take(units, |unit| id(&unit.name).filter(|_| unit.is_folder));
    let mut folders: BTreeMap<String, _> =
        folders.into_iter().map(|(id, u)| (id, u.items)).collect();
    let metadata = units.extract_if(.., |unit| unit.name == METADATA).next();
    let senders = metadata.as_ref().and_then(senders).unwrap_or_default();
    // A zip keeps no trace of a folder without files.
    for id in senders.keys().filter_map(|folder| id(folder)) {
        folders.entry(id).or_default();
    }
    let of_folder = |(id, items): (String, _)| {
        let folder = format!("submission_{id}");
        let name = senders.get(&folder).map(String::as_str);
        let mut parcel =
            SentFiles { items, ..parcel(Lms::Gradescope, &id, name, &folder, &folder) };
        if name.is_none() {
            parcel.submitter.notes.push(format!("no readable {METADATA} says who sent it"));
        }
        parcel
    };
    folders.into_iter().map(of_folder).collect()
}
