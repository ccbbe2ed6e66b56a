//! Recognises the downloads of learning platforms by how they name files.

mod blackboard;
mod canvas;
mod gradescope;
mod moodle;

pub use self::moodle::MARK as MOODLE_MARK;
use super::listing::{Item, Unit};
use super::sent_files::SentFiles;
use super::{Lms, LmsAccount, Submitter};

/// Takes the units that a platform named, and returns the rest.
pub fn claim(mut units: Vec<Unit>, origin: &str) -> (Vec<SentFiles>, Vec<Unit>) {
    let mut parcels = moodle::claim(&mut units);
    parcels.extend(blackboard::claim(&mut units));
    parcels.extend(gradescope::claim(&mut units));
    parcels.extend(canvas::claim(&mut units));
    for parcel in &mut parcels {
        parcel.submitter.origin = format!("{origin}/{}", parcel.submitter.origin);
    }
    (parcels, units)
}

/// Removes the units whose names `parse` understands.
fn take<T>(units: &mut Vec<Unit>, parse: impl Fn(&Unit) -> Option<T>) -> Vec<(T, Unit)> {
    let taken = units.extract_if(.., |unit| parse(unit).is_some());
    taken.filter_map(|unit| Some((parse(&unit)?, unit))).collect()
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// An empty parcel, under the student's name or else `fallback`.
fn parcel(lms: Lms, id: &str, name: Option<&str>, fallback: &str, origin: &str) -> SentFiles {
    let mut submitter = Submitter::new(name.unwrap_or(fallback), origin);
    let name = name.map(|_| submitter.name.clone());
    submitter.account = Some(LmsAccount { lms, id: id.to_owned(), name });
    let with_id = format!("{} ({id})", submitter.name);
    SentFiles { other_names: vec![with_id], ..SentFiles::new(submitter, Vec::new()) }
}

/// The unit's items, were it called `name`, as it was when the student sent it.
fn as_sent(unit: Unit, name: &str) -> Vec<Item> {
    let mut items = Unit { name: name.to_owned(), ..unit.clone() }.items_from_above();
    if !unit.is_folder {
        items.iter_mut().for_each(|item| name.clone_into(&mut item.path));
    }
    items
}
