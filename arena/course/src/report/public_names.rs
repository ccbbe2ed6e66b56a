//! The names that are published.
//!
//! Once there is a file of aliases, a name is published only if that file or the teacher's options
//! say so. Forgetting a flag, a newcomer or an emptied cell therefore publishes none.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use agon_core::listed;

use super::aliases::{AliasError, Aliases};
use crate::intake::{SubmissionList, Submitter, is_download_name, is_garbled, looks_like_an_id};

/// The aliases' file in a tournament's folder.
pub const ALIASES_FILE: &str = "aliases.csv";

/// What the teacher asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Naming {
    /// Aliases for a class, and for names that look like ids.
    #[default]
    Usual,
    Aliases,
    RealNames,
}

impl Naming {
    /// Where both are asked for, aliases are the safe choice.
    pub fn asked(aliases: bool, real_names: bool) -> Naming {
        match (aliases, real_names) {
            (true, _) => Naming::Aliases,
            (false, true) => Naming::RealNames,
            (false, false) => Naming::Usual,
        }
    }
}

pub struct PublicNames {
    aliases: Aliases,
    by_name: BTreeMap<String, String>,
    /// The file's keys that are nobody's here.
    unused: Vec<String>,
    uses_aliases: bool,
}

fn is_bundled(name: &str) -> bool {
    agon_bots::BOTS.iter().any(|bot| bot.name() == name)
}

/// Whether a bot's name is never fit to publish.
fn is_unfit(name: &str) -> bool {
    is_garbled(name) || is_download_name(name)
}

fn is_in_a_class(submitter: &Submitter) -> bool {
    submitter.account.is_some() || !submitter.students.is_empty()
}

impl PublicNames {
    /// The aliases in `file` are kept under the key that `key_of` gives a submitter, and a
    /// reference bot's under its name.
    pub fn new(
        file: &Path,
        key_of: impl Fn(&Submitter) -> String,
        submissions: &SubmissionList,
        references: &[&str],
        naming: Naming,
    ) -> Result<PublicNames, AliasError> {
        let (bundled, students): (Vec<_>, Vec<_>) =
            submissions.submitters.iter().partition(|submitter| submitter.bundled);
        // Nothing tells a teacher's reference bot from a student's file.
        let (bundled_references, references): (Vec<&str>, Vec<&str>) =
            references.iter().partition(|name| is_bundled(name));
        let keys: Vec<String> = students.iter().map(|student| key_of(student)).collect();
        // Each one's key, name in the results, real name, and whether it is a reference bot.
        let bots: Vec<(&str, &str, Option<&str>, bool)> = (students.iter().zip(&keys))
            .map(|(it, key)| (&key[..], &it.name[..], it.public_name(), false))
            .chain(references.iter().map(|name| (*name, *name, Some(*name), true)))
            .collect();
        let keys: Vec<&str> = bots.iter().map(|(key, ..)| *key).collect();
        let mut aliases = Aliases::open(file, &keys)?;

        let for_all = naming == Naming::Aliases || students.iter().any(|it| is_in_a_class(it));
        let shown = |key: &str, real: &&str| match naming {
            _ if is_unfit(real) => false,
            Naming::RealNames => true,
            _ if for_all => false,
            _ if aliases.was_saved() => aliases.keeps_own_name(key),
            _ => !looks_like_an_id(real),
        };
        let real_names: Vec<Option<&str>> =
            bots.iter().map(|(key, _, real, _)| real.filter(|real| shown(key, real))).collect();
        let uses_aliases = real_names.contains(&None);

        let bundled = bundled.iter().map(|it| &it.name[..]).chain(bundled_references);
        let mut taken: BTreeSet<String> = bundled.map(str::to_owned).collect();
        let mut by_name = BTreeMap::new();
        for (&(key, name, _, is_reference), real) in bots.iter().zip(real_names) {
            let public = match real {
                Some(real) => {
                    if uses_aliases && naming == Naming::Usual {
                        aliases.keep_own_name(key);
                    }
                    real
                }
                None if is_reference => aliases.get_or_number(key),
                None => aliases.get_or_draw(key),
            };
            let mut numbered =
                std::iter::once(public.to_owned()).chain((2..).map(|n| format!("{public} {n}")));
            let public = numbered.find(|name| taken.insert(name.clone()));
            by_name.insert(name.to_owned(), public.expect("numbers do not run out"));
        }
        let keys = BTreeSet::from_iter(keys);
        let unused = aliases.keys().filter(|key| !keys.contains(key)).map(str::to_owned).collect();
        Ok(PublicNames { aliases, by_name, unused, uses_aliases })
    }

    /// What is published for the bot that the results call `name`.
    pub fn of<'a>(&'a self, name: &'a str) -> &'a str {
        self.by_name.get(name).map_or(name, |public| public)
    }

    pub fn save(&self) -> Result<(), AliasError> {
        self.aliases.save()
    }

    pub fn note(&self) -> Option<String> {
        let unused = listed(&self.unused, 5);
        let unused = if unused.is_empty() { unused } else { format!("; nobody here is {unused}") };
        let note = format!("Aliases, private:  {}{unused}", self.aliases.path().display());
        self.uses_aliases.then_some(note)
    }
}

/// What may be published for a bot's name: the name itself or its alias. `None` if neither is safe,
/// as for a platform's long file name or a student number that has no alias.
///
/// `tournament` is the folder that the bot's match is from, if it is from one.
pub fn publishable_name(name: &str, tournament: Option<&Path>) -> Option<String> {
    let own = || (!is_unfit(name) && !looks_like_an_id(name)).then(|| name.to_owned());
    let Some(folder) = tournament else { return own() };
    // The store itself may have been named.
    let folder = if folder.is_file() { folder.parent()? } else { folder };
    let aliases = Aliases::open(&folder.join(ALIASES_FILE), &[name]).ok()?;
    if let Some(alias) = aliases.get(name) {
        return Some(alias.to_owned());
    }
    let is_on_site = || {
        let standings = std::fs::read(folder.join("site/standings.json")).ok()?;
        let standings: Vec<serde_json::Value> = serde_json::from_slice(&standings).ok()?;
        Some(standings.iter().any(|row| row["bot"] == name))
    };
    let is_public = is_bundled(name) || aliases.keeps_own_name(name) || is_on_site() == Some(true);
    own().filter(|_| is_public)
}
