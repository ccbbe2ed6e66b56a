//! Canvas: `<name>[_LATE]_<user id>_<attachment id>_<file>`, or `[LATE_]anon_<id>_…`.

use std::collections::{BTreeMap, BTreeSet};

use super::{Lms, SentFiles, Unit, as_sent, is_number, parcel, take};
use crate::intake::plain::loads;

struct Upload {
    name: Option<String>,
    late: bool,
    user: String,
    attachment: u128,
    file: String,
}

type Uploads = Vec<(Upload, Unit)>;

/// Whether the number that these parts start with still belongs to a name, as in `team_1`. A file's
/// name can start with a number too, so three in a row are told apart by their sizes.
fn ends_name(parts: &[&str]) -> bool {
    let id = |part: &str| part.parse::<u128>().ok();
    match parts {
        [_, "LATE", user, ..] => is_number(user),
        [own, user, "text.html" | "link.html"] => own.len() <= 2 && id(user) >= Some(1000),
        [own, user, attachment, _, ..] => {
            own.len() <= 2 && id(user) >= Some(1000) && id(attachment) > id(user)
        }
        _ => false,
    }
}

fn parse(unit: &Unit) -> Option<Upload> {
    let parts: Vec<&str> = unit.name.split('_').collect();
    let is_late = |part: &&str| part.eq_ignore_ascii_case("late");
    let (name, late, rest) = match &parts[..] {
        ["anon", rest @ ..] => (None, false, rest),
        [late, "anon", rest @ ..] if is_late(late) => (None, true, rest),
        _ => {
            let id =
                (1..parts.len()).find(|at| is_number(parts[*at]) && !ends_name(&parts[*at..]))?;
            let late = id > 1 && is_late(&parts[id - 1]);
            (Some(parts[..id - usize::from(late)].join("_")), late, &parts[id..])
        }
    };
    let (user, attachment, file) = match rest {
        [user, attachment, file @ ..] if is_number(attachment) && !file.is_empty() => {
            (user, attachment.parse().ok()?, file.join("_"))
        }
        [user, file @ ("text.html" | "link.html")] => (user, 0, (*file).to_owned()),
        _ => return None,
    };
    // A name in a script without Latin letters can come out empty.
    let name = name.filter(|name| !name.is_empty());
    Some(Upload { name, late, user: (*user).to_owned(), attachment, file })
}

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

pub fn claim(units: &mut Vec<Unit>) -> Vec<SentFiles> {
    // `team_1_2_final.lua` among ordinary names is a coincidence.
    let (named, other): (Vec<&Unit>, Vec<&Unit>) = units.iter().partition(|u| parse(u).is_some());
    if named.len() < other.iter().filter(|unit| unit.may_hold_a_bot()).count() {
        return Vec::new();
    }
    let mut users = BTreeMap::<(String, Option<String>), Uploads>::new();
    for (upload, unit) in take(units, parse) {
        users.entry((upload.user.clone(), upload.name.clone())).or_default().push((upload, unit));
    }
    let of_user = |((id, name), mut uploads): ((String, Option<String>), Uploads)| {
        uploads.sort_by_key(|(upload, _)| std::cmp::Reverse(upload.attachment));
        let fallback = format!("anon_{id}");
        let (_, origin) = uploads.iter().find(|(_, it)| it.may_hold_a_bot()).unwrap_or(&uploads[0]);
        let mut parcel = parcel(Lms::Canvas, &id, name.as_deref(), &fallback, &origin.name);
        let loaded: BTreeSet<String> = uploads.iter().flat_map(|(_, unit)| loads(unit)).collect();
        let mut newest = BTreeMap::<String, String>::new();
        for (upload, unit) in uploads {
            parcel.submitter.late |= upload.late;
            // A name such as `level-2.lua` is the student's own if their code loads it.
            let is_own = upload.file.split('.').next().is_some_and(|stem| loaded.contains(stem));
            let file = if is_own { upload.file.clone() } else { without_number(&upload.file) };
            if let Some(newer) = newest.get(&file) {
                parcel
                    .submitter
                    .notes
                    .push(format!("the later upload {newer} replaces {}", upload.file));
                continue;
            }
            parcel.items.extend(as_sent(unit, &file));
            newest.insert(file, upload.file);
        }
        parcel
    };
    users.into_iter().map(of_user).collect()
}
