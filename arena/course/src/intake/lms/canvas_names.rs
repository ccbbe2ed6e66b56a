//! Reads Canvas's file names: `<name>[_LATE]_<user id>_<attachment id>_<file>`, or
//! `[LATE_]anon_<id>_…`.
//!
//! A group's name can end in a number and a file's can start with one, so `team_101_5001_90001_x`
//! has two readings. The rest of the download or the roster has to rule out all but one.

use std::collections::{BTreeSet, HashSet};
use std::ops::RangeInclusive;

use super::account::is_number;
use crate::intake::submission_list::IdKind;
use crate::roster::Roster;

/// How the word before a group's number starts.
const GROUP_WORDS: [&str; 6] = ["team", "group", "grup", "equip", "équip", "pair"];

/// One way to read a file's name.
#[derive(Clone)]
pub struct NameReading {
    pub name: Option<String>,
    pub late: bool,
    pub user: String,
    pub id_kind: IdKind,
    /// `None` for a text or a link, which is not a file.
    pub attachment: Option<u128>,
    pub file: String,
}

impl NameReading {
    fn user_number(&self) -> u128 {
        self.user.parse().unwrap_or_default()
    }
}

/// From the shortest name to the longest.
pub fn readings(file_name: &str) -> Vec<NameReading> {
    let parts: Vec<&str> = file_name.split('_').collect();
    let is_late = |part: &str| part.eq_ignore_ascii_case("late");
    let with_id_at = |at: usize, name: Option<String>, late: bool, id_kind: IdKind| {
        let (attachment, file) = match parts.get(at + 1..)? {
            [attachment, file @ ..] if is_number(attachment) && !file.is_empty() => {
                (Some(attachment.parse().ok()?), file.join("_"))
            }
            [file @ ("text.html" | "link.html")] => (None, (*file).to_owned()),
            _ => return None,
        };
        Some(NameReading { name, late, user: parts[at].to_owned(), id_kind, attachment, file })
    };
    let anonymous = match parts[..] {
        ["anon", late, ..] if is_late(late) => Some((2, true)),
        ["anon", ..] => Some((1, false)),
        [late, "anon", ..] if is_late(late) => Some((2, true)),
        _ => None,
    };
    if let Some((at, late)) = anonymous {
        return Vec::from_iter(with_id_at(at, None, late, IdKind::Anonymous));
    }
    // A file system's names are short, but a zip's need not be.
    let ids = (1..parts.len().min(64)).filter(|at| is_number(parts[*at]));
    let mut all = Vec::from_iter(ids.filter_map(|at| {
        let late = at > 1 && is_late(parts[at - 1]);
        // A name in a script without Latin letters can come out empty.
        let name = Some(parts[..at - usize::from(late)].join("_")).filter(|name| !name.is_empty());
        with_id_at(at, name, late, IdKind::Certain)
    }));
    // The id comes right after the mark.
    if all.first().is_some_and(|first| first.late) {
        all.truncate(1);
    }
    all
}

/// What a download's names tell about each other.
pub struct NameEvidence<'a> {
    roster: Option<&'a Roster>,
    /// The name and id in each file name that has only one reading.
    senders: HashSet<(Option<String>, String)>,
    /// The sizes of those files' user ids and attachment ids, with a wide margin.
    usual_ids: Option<[RangeInclusive<u128>; 2]>,
    /// Words such as `team` that different numbers follow. No two groups have the same name, so
    /// those numbers belong to the names.
    numbered_groups: HashSet<&'a str>,
}

impl<'a> NameEvidence<'a> {
    pub fn new(
        all: impl Iterator<Item = &'a Vec<NameReading>> + Clone,
        roster: Option<&'a Roster>,
    ) -> NameEvidence<'a> {
        let certain = || all.clone().filter(|readings| readings.len() == 1).flatten();
        let around = |ids: BTreeSet<u128>, factor: u128| {
            Some(ids.first()? / factor..=ids.last()?.saturating_mul(factor))
        };
        let users = around(certain().map(NameReading::user_number).collect(), 4);
        let attachments = around(certain().filter_map(|it| it.attachment).collect(), 2);
        let is_group = |name: &str| {
            let word = name.rsplit('_').next().unwrap_or(name).to_lowercase();
            word.len() <= 7 && GROUP_WORDS.iter().any(|start| word.starts_with(start))
        };
        let firsts = all.clone().filter_map(|it| Some((it[0].name.as_deref()?, &it[0].user)));
        let firsts: BTreeSet<_> = firsts.filter(|(name, _)| is_group(name)).collect();
        let neighbours = firsts.iter().zip(firsts.iter().skip(1));
        NameEvidence {
            roster,
            senders: certain().map(|it| (it.name.clone(), it.user.clone())).collect(),
            usual_ids: users.zip(attachments).map(Into::into),
            numbered_groups: neighbours.filter(|(a, b)| a.0 == b.0).map(|(a, _)| a.0).collect(),
        }
    }

    /// The only reading that fits, or else the likeliest, marked as a guess.
    pub fn choose(&self, readings: &[NameReading]) -> NameReading {
        let tests: [&dyn Fn(&NameReading) -> bool; 4] = [
            &|it| self.senders.contains(&(it.name.clone(), it.user.clone())),
            &|it| it.name.as_deref().is_none_or(|name| !self.numbered_groups.contains(name)),
            &|it| self.roster.is_some_and(|roster| roster.has_id(&it.user)),
            &|it| {
                self.usual_ids.as_ref().is_some_and(|[users, attachments]| {
                    users.contains(&it.user_number())
                        && it.attachment.is_none_or(|id| attachments.contains(&id))
                })
            },
        ];
        let mut left: Vec<&NameReading> = readings.iter().collect();
        for fits in tests {
            if left.iter().any(|it| fits(it)) {
                left.retain(|it| fits(it));
            }
        }
        if let [only] = left[..] {
            return only.clone();
        }
        let guess =
            left.iter().find(|it| it.user_number() >= 1000).unwrap_or(&left[left.len() - 1]);
        NameReading { id_kind: IdKind::Guessed, ..(*guess).clone() }
    }
}
