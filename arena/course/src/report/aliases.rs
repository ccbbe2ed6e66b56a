//! The names that are published.
//!
//! Aliases are drawn at random, so that nobody can work them out, and kept in a file that the
//! teacher may edit. One that is in the file is used until it is taken out: forgetting a flag on a
//! later run does not publish a name.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use agon_core::{Stream, listed};
use agon_runner::disk::write_whole;
use unicode_normalization::UnicodeNormalization;

use super::ReportError;
use super::output::failure_at;
use crate::intake::{SubmissionList, Submitter};
use crate::sheet;

const FILE: &str = "aliases.csv";
const HEADINGS: [&str; 2] = ["bot", "alias"];
const ADJECTIVES: &str = "Amber Bold Brave Bright Brisk Calm Clever Cosmic Crimson Daring Eager \
    Electric Fleet Gentle Golden Hardy Jolly Keen Lively Lucky Lunar Merry Mighty Nimble Noble \
    Polar Quick Quiet Silver Solar Steady Swift Valiant Velvet Wild Witty";
const ANIMALS: &str = "Badger Beaver Bison Condor Crane Dolphin Eagle Falcon Ferret Finch Fox \
    Gazelle Gecko Heron Ibex Jaguar Kestrel Koala Lemur Lynx Marten Moose Narwhal Ocelot Orca \
    Osprey Otter Owl Panda Puffin Puma Raven Seal Tiger Wolf Wombat";

pub struct PublicNames {
    path: PathBuf,
    /// Those of the file, and those drawn since.
    aliases: BTreeMap<String, String>,
    has_new: bool,
    public: BTreeMap<String, String>,
}

impl PublicNames {
    pub fn new(
        folder: &Path,
        submissions: &SubmissionList,
        references: &[&str],
        for_all: bool,
    ) -> Result<PublicNames, ReportError> {
        let path = folder.join(FILE);
        let failure = |cause| ReportError::Aliases { path: path.clone(), cause };
        let mut aliases = if path.exists() {
            read(&path, submissions).map_err(failure)?
        } else {
            BTreeMap::new()
        };
        let known = aliases.len();
        let is_student = |m: &&Submitter| !m.bundled;
        let students = || submissions.submitters.iter().filter(is_student);
        // Somebody who joins a class that goes by aliases must not be the one who does not.
        let named = || students().filter(|submitter| submitter.public_name().is_some());
        let for_all = for_all
            || 2 * named().filter(|m| aliases.contains_key(&m.name)).count() > named().count();

        let mut stream =
            agon_runner::random_seed().map_err(|e| failure(e.to_string()))?.stream("alias", 0);
        let mut taken: BTreeSet<String> = aliases.values().cloned().collect();
        for submitter in students().filter(|submitter| for_all || submitter.public_name().is_none())
        {
            aliases.entry(submitter.name.clone()).or_insert_with(|| draw(&mut stream, &mut taken));
        }
        let others = submissions.submitters.iter().filter(|m| !is_student(m)).map(|m| &m.name[..]);
        let mut taken: BTreeSet<String> =
            others.chain(references.iter().copied()).map(str::to_owned).collect();
        let public = students().map(|submitter| {
            let alias = aliases.get(&submitter.name).map(String::as_str);
            let name = alias.or(submitter.public_name()).unwrap_or_default();
            let mut numbered =
                std::iter::once(name.to_owned()).chain((2..).map(|n| format!("{name} {n}")));
            (
                submitter.name.clone(),
                numbered.find(|name| taken.insert(name.clone())).unwrap_or_default(),
            )
        });
        Ok(PublicNames { public: public.collect(), has_new: aliases.len() > known, aliases, path })
    }

    pub fn of<'a>(&'a self, name: &'a str) -> &'a str {
        self.public.get(name).map_or(name, |public| public)
    }

    pub fn save(&self) -> Result<(), ReportError> {
        if !self.has_new {
            return Ok(());
        }
        let rows = self.aliases.iter().map(|(name, alias)| vec![name.clone(), alias.clone()]);
        let bytes = sheet::to_bytes([HEADINGS.map(str::to_owned).to_vec()].into_iter().chain(rows));
        write_whole(&self.path, &bytes).map_err(failure_at(&self.path))
    }

    pub fn note(&self) -> Option<String> {
        let absent = listed(self.aliases.keys().filter(|it| !self.public.contains_key(*it)), 5);
        let absent = if absent.is_empty() { absent } else { format!("; nobody here is {absent}") };
        let note = format!("Aliases, private:  {}{absent}", self.path.display());
        (!self.aliases.is_empty()).then_some(note)
    }
}

/// The file's aliases. A name that is a submitter's, however it was retyped, is given as theirs.
fn read(path: &Path, submissions: &SubmissionList) -> Result<BTreeMap<String, String>, String> {
    let rows = sheet::read(path)?;
    let columns = |cells: &[String]| {
        let headed = |title| cells.iter().position(|cell| cell.trim().eq_ignore_ascii_case(title));
        Some([headed(HEADINGS[0])?, headed(HEADINGS[1])?])
    };
    // Read the wrong way round, the file would give nobody an alias, and publish every name.
    let header = rows.iter().enumerate().find_map(|(at, (_, cells))| Some((at, columns(cells)?)));
    let (header, columns) = header.ok_or("it needs the headings `bot` and `alias`")?;
    let names: BTreeSet<&str> =
        submissions.submitters.iter().map(|submitter| &submitter.name[..]).collect();
    let by_look: BTreeMap<String, &str> = names.iter().map(|name| (tidy(name), *name)).collect();
    let mut aliases = BTreeMap::new();
    for (line, cells) in &rows[header + 1..] {
        let [name, alias] = columns.map(|at| cells.get(at).map_or("", String::as_str));
        let known = names.get(name).or_else(|| by_look.get(&tidy(name)));
        // Between two stray quotes lie other people's names.
        if alias.trim().contains(['\n', '\r'])
            || known.is_none() && name.trim().contains(['\n', '\r'])
        {
            return Err(format!("a quote in line {line} is not closed on that line"));
        }
        let alias = tidy(alias);
        let name = known.map_or_else(|| tidy(name), |name| (*name).to_owned());
        if alias.is_empty() {
            continue;
        } else if name.is_empty() {
            return Err(format!("line {line} does not say whose alias {alias} is"));
        } else if aliases.insert(name.clone(), alias).is_some() {
            return Err(format!("line {line} gives {name} a second alias"));
        }
    }
    Ok(aliases)
}

/// A cell as it looks, whichever spaces and accents it was typed with.
fn tidy(cell: &str) -> String {
    sheet::as_written(cell).split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()
}

fn draw(stream: &mut Stream, taken: &mut BTreeSet<String>) -> String {
    let mut pick = |words: &'static str| {
        let words: Vec<&str> = words.split(' ').collect();
        words[stream.below(words.len() as u64) as usize]
    };
    let candidates = (0..).map(|tries| match (pick(ADJECTIVES), pick(ANIMALS)) {
        (adjective, animal) if tries < 20 => format!("{adjective} {animal}"),
        (adjective, animal) => format!("{adjective} {animal} {}", tries - 18),
    });
    { candidates }.find(|alias| taken.insert(alias.clone())).expect("numbers do not run out")
}
