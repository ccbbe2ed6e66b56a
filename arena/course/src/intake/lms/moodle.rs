//! Moodle: folders `<name>_<id>_assignsubmission_file[_]`, or files with `_<file>` appended.

use std::collections::BTreeMap;

use super::{Lms, SentFiles, Unit, as_sent, is_number, parcel, take};

pub const MARK: &str = "_assignsubmission_";

/// The id, the name, and the file's own name unless the unit is the student's folder.
fn parse(unit: &Unit) -> Option<(String, String, String)> {
    let (who, what) = unit.name.split_once(MARK)?;
    // The group of all who are in no other has no id.
    let (name, id) = who.rsplit_once('_').filter(|(_, id)| is_number(id)).unwrap_or((who, ""));
    let (_plugin, file) = what.split_once('_').unwrap_or((what, ""));
    // A group's name is escaped for HTML, and then loses its `&`s.
    let name = name.trim().replace("amp;", "&").replace("lt;", "<").replace("gt;", ">");
    Some((id.to_owned(), name, file.to_owned()))
}

pub fn claim(units: &mut Vec<Unit>) -> Vec<SentFiles> {
    // A group can have the id of a participant, so the name is part of the key.
    let mut parcels = BTreeMap::new();
    for ((id, name, file), unit) in take(units, parse) {
        let parcel = parcels.entry((id.clone(), name.clone())).or_insert_with(|| {
            let is_anonymous = name.is_empty()
                || name.eq_ignore_ascii_case("participant")
                || name.split([' ', '_']).any(|word| word == id && id.len() > 2);
            let fallback = format!("Participant {id}");
            parcel(Lms::Moodle, &id, (!is_anonymous).then_some(&name), &fallback, &unit.name)
        });
        parcel.items.extend(if file.is_empty() { unit.items } else { as_sent(unit, &file) });
    }
    parcels.into_values().collect()
}
