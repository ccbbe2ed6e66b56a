//! Blackboard: `<assignment>_<username>_attempt_<time>_<file>`, and a receipt `…_<time>.txt`.

use std::collections::BTreeMap;

use super::{Lms, SentFiles, Unit, as_sent, parcel, take};

struct Upload {
    /// The assignment and the username. Either may hold underscores.
    owner: String,
    /// Year first, so that text order is time order.
    time: String,
    /// `None` for the receipt.
    file: Option<String>,
}

fn parse(unit: &Unit) -> Option<Upload> {
    let (owner, rest) = unit.name.split_once("_attempt_")?;
    let (time, file) = match rest.split_once('_') {
        Some((time, file)) => (time, Some(file.to_owned())),
        None => (rest.strip_suffix(".txt")?, None),
    };
    let is_time = time.len() >= 8 && time.starts_with(|c: char| c.is_ascii_digit());
    let upload = Upload { owner: owner.to_owned(), time: time.to_owned(), file };
    (is_time && owner.contains('_')).then_some(upload)
}

/// The full name and username from a receipt's first line, `Name: Ada Lovelace (alove)`.
fn sender(receipt: &Unit) -> Option<(String, String)> {
    let text = receipt.items.first()?.text(1 << 20)?;
    let (_, who) = text.lines().next()?.split_once(':')?;
    let (name, username) = who.trim().strip_suffix(')')?.rsplit_once('(')?;
    Some((name.trim().to_owned(), username.to_owned()))
}

pub fn claim(units: &mut Vec<Unit>) -> Vec<SentFiles> {
    let mut owners = BTreeMap::<String, Vec<(Upload, Unit)>>::new();
    for (upload, unit) in take(units, parse) {
        owners.entry(upload.owner.clone()).or_default().push((upload, unit));
    }
    // The assignment is what all the names start with.
    let first = owners.keys().next().cloned().unwrap_or_default();
    let is_shared = |end: &usize| owners.keys().all(|owner| owner.starts_with(&first[..*end]));
    let assignment = first.rmatch_indices('_').map(|(at, _)| at + 1).find(is_shared).unwrap_or(0);

    let of_owner = |(owner, uploads): (String, Vec<(Upload, Unit)>)| {
        let receipts = uploads.iter().filter(|(upload, _)| upload.file.is_none());
        let sender = receipts.filter_map(|(_, unit)| sender(unit)).find(|(_, username)| {
            owner.strip_suffix(username.as_str()).is_some_and(|rest| rest.ends_with('_'))
        });
        let username = sender.as_ref().map_or(&owner[assignment..], |(_, username)| username);
        let mut times: Vec<String> =
            uploads.iter().map(|(upload, _)| upload.time.clone()).collect();
        times.sort_unstable();
        times.dedup();
        let last = &times[times.len() - 1];
        let origin = format!("{owner}_attempt_{last}");
        let mut parcel = parcel(Lms::Blackboard, username, None, username, &origin);
        if let Some(student) = &mut parcel.submitter.account {
            student.name = sender.map(|(name, _)| name).filter(|name| !name.is_empty());
        }
        if times.len() > 1 {
            parcel
                .submitter
                .notes
                .push(format!("the last of {} attempts counts: {last}", times.len()));
        }
        for (upload, unit) in uploads.into_iter().filter(|(upload, _)| upload.time == *last) {
            parcel.items.extend(upload.file.map_or(Vec::new(), |file| as_sent(unit, &file)));
        }
        parcel
    };
    owners.into_iter().map(of_owner).collect()
}
