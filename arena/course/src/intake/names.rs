//! What bots are called.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::archives;
use super::listed_file::name_from_bytes;
use super::sent_files::ReadSubmission;

/// A file's name without its ending, or the two of `bot.lua.txt` and `bot.tar.gz`.
pub fn stem(file: &str) -> String {
    if let Some((_, stem)) = archives::split_ending(file).filter(|(_, stem)| !stem.is_empty()) {
        return stem.to_owned();
    }
    match file.rsplit_once('.') {
        Some((rest, ending)) if ending.eq_ignore_ascii_case("txt") => stem(rest),
        Some((rest, _)) if !rest.is_empty() => rest.to_owned(),
        _ => file.to_owned(),
    }
}

/// The name of a folder, `.` too, or the stem of a file.
pub fn of_path(path: &Path) -> String {
    let named = Path::new(".").join(path);
    let named =
        if path.file_name().is_some() { named } else { named.canonicalize().unwrap_or(named) };
    let name = name_from_bytes(named.file_name().unwrap_or_default().as_encoded_bytes());
    if named.is_dir() { name } else { stem(&name) }
}

/// Whether a name looks like a student number, a login or an address, such as `s1234567`.
pub fn looks_like_an_id(name: &str) -> bool {
    let digits = name.chars().filter(char::is_ascii_digit).count();
    let letters = name.chars().filter(|c| c.is_alphabetic()).count();
    digits > 4 || digits == 4 && letters <= 3 || name.contains('@')
}

/// Gives namesakes the first of their longer names that tells them all apart, or else numbers.
pub fn make_unique(found: &mut [ReadSubmission], reserved: &BTreeSet<String>) {
    let mut namesakes = BTreeMap::<String, Vec<usize>>::new();
    for (at, one) in found.iter().enumerate() {
        namesakes.entry(one.submitter.name.clone()).or_default().push(at);
    }
    let mut taken: BTreeSet<String> = namesakes.keys().chain(reserved).cloned().collect();
    for (name, group) in
        namesakes.into_iter().filter(|(name, group)| group.len() > 1 || reserved.contains(name))
    {
        if !reserved.contains(&name) {
            taken.remove(&name);
        }
        let at_level = |level: usize| -> Vec<String> {
            let longer = |at: &usize| found[*at].other_names.get(level).unwrap_or(&name).clone();
            group.iter().map(longer).collect()
        };
        let are_free = |names: &Vec<String>| {
            let distinct: BTreeSet<&String> =
                names.iter().filter(|n| !taken.contains(*n)).collect();
            distinct.len() == group.len()
        };
        let levels = group.iter().map(|at| found[*at].other_names.len()).max().unwrap_or(0);
        let names = (0..levels).map(at_level).find(are_free).unwrap_or_else(|| {
            let numbered =
                std::iter::once(name.clone()).chain((2..).map(|n| format!("{name}-{n}")));
            numbered.filter(|numbered| !taken.contains(numbered)).take(group.len()).collect()
        });
        for (at, unique) in group.into_iter().zip(names) {
            let submitter = &mut found[at].submitter;
            if submitter.account.is_some() {
                submitter.notes.push(format!("another bot also has the name {name}"));
            }
            taken.insert(unique.clone());
            submitter.name = unique;
        }
        taken.insert(name);
    }
}
