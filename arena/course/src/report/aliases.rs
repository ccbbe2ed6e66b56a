//! The file that says who is published under which made-up name.
//!
//! Aliases are drawn at random, so that nobody can work them out, and the teacher may edit them.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use agon_core::Stream;
use agon_runner::disk::write_whole;

use crate::sheet::{self, SheetError};
use crate::spelling::tidy;

const HEADINGS: [&str; 2] = ["bot", "alias"];
/// Stands in place of an alias for a name that is published as it is.
const OWN_NAME: &str = "(own name)";
const ADJECTIVES: &str = "Amber Bold Brave Bright Brisk Calm Clever Cosmic Crimson Daring Eager \
    Electric Fleet Gentle Golden Hardy Jolly Keen Lively Lucky Lunar Merry Mighty Nimble Noble \
    Polar Quick Quiet Silver Solar Steady Swift Valiant Velvet Wild Witty";
const ANIMALS: &str = "Badger Beaver Bison Condor Crane Dolphin Eagle Falcon Ferret Finch Fox \
    Gazelle Gecko Heron Ibex Jaguar Kestrel Koala Lemur Lynx Marten Moose Narwhal Ocelot Orca \
    Osprey Otter Owl Panda Puffin Puma Raven Seal Tiger Wolf Wombat";

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct AliasError {
    pub path: PathBuf,
    pub cause: AliasFailure,
}

#[derive(Debug, thiserror::Error)]
pub enum AliasFailure {
    #[error(transparent)]
    Sheet(#[from] SheetError),
    #[error("it needs the headings `bot` and `alias`")]
    NoHeadings,
    #[error("a quote in line {line} is not closed on that line")]
    OpenQuote { line: u64 },
    #[error("line {line} does not say whose alias {alias} is")]
    NoKey { line: u64, alias: String },
    #[error("line {line} gives {key} a second alias")]
    SecondAlias { line: u64, key: String },
    #[error("no aliases can be drawn: {0}")]
    NoRandomness(io::Error),
    #[error("it cannot be written: {0}")]
    Write(io::Error),
}

/// Aliases by key. A key is whatever tells the caller's people apart, such as a name or an id.
pub struct Aliases {
    path: PathBuf,
    /// Those of the file, and those drawn since.
    by_key: BTreeMap<String, String>,
    taken: BTreeSet<String>,
    stream: Stream,
    was_saved: bool,
    has_changed: bool,
}

impl Aliases {
    /// Reads the file, if there is one. A row for one of `keys` is found however it was retyped.
    pub fn open(path: &Path, keys: &[&str]) -> Result<Aliases, AliasError> {
        let failure = |cause| AliasError { path: path.to_owned(), cause };
        let was_saved = path.exists();
        let by_key = if was_saved { read(path, keys).map_err(failure)? } else { BTreeMap::new() };
        let seed = agon_runner::random_seed().map_err(|cause| {
            failure(AliasFailure::NoRandomness(io::Error::other(cause.to_string())))
        })?;
        let (taken, stream) = (by_key.values().cloned().collect(), seed.stream("alias", 0));
        Ok(Aliases { path: path.to_owned(), by_key, taken, stream, was_saved, has_changed: false })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the file was there.
    pub fn was_saved(&self) -> bool {
        self.was_saved
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.by_key.keys().map(String::as_str)
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.by_key.get(key).map(String::as_str).filter(|alias| *alias != OWN_NAME)
    }

    /// Draws an alias if the key has none.
    pub fn get_or_draw(&mut self, key: &str) -> &str {
        if self.get(key).is_none() {
            let alias = draw(&mut self.stream, &mut self.taken);
            self.set(key, alias);
        }
        &self.by_key[key]
    }

    /// The same for a reference bot, whose alias says that it is one.
    pub fn get_or_number(&mut self, key: &str) -> &str {
        if self.get(key).is_none() {
            let mut numbered = (1..).map(|number: u32| format!("Reference {number}"));
            let alias = numbered.find(|alias| self.taken.insert(alias.clone()));
            self.set(key, alias.expect("numbers do not run out"));
        }
        &self.by_key[key]
    }

    pub fn keeps_own_name(&self, key: &str) -> bool {
        self.by_key.get(key).is_some_and(|alias| alias == OWN_NAME)
    }

    /// Writes down that this key has no alias on purpose.
    pub fn keep_own_name(&mut self, key: &str) {
        if !self.keeps_own_name(key) {
            self.set(key, OWN_NAME.to_owned());
        }
    }

    fn set(&mut self, key: &str, alias: String) {
        self.by_key.insert(key.to_owned(), alias);
        self.has_changed = true;
    }

    /// Writes the file, if something is new in it.
    pub fn save(&self) -> Result<(), AliasError> {
        if !self.has_changed {
            return Ok(());
        }
        let rows = self.by_key.iter().map(|(key, alias)| vec![key.clone(), alias.clone()]);
        let bytes = sheet::to_bytes([HEADINGS.map(str::to_owned).to_vec()].into_iter().chain(rows));
        write_whole(&self.path, &bytes).map_err(|cause| AliasError {
            path: self.path.clone(),
            cause: AliasFailure::Write(cause),
        })
    }
}

fn read(path: &Path, keys: &[&str]) -> Result<BTreeMap<String, String>, AliasFailure> {
    let rows = sheet::read(path)?;
    if rows.is_empty() {
        return Ok(BTreeMap::new());
    }
    let columns = |cells: &[String]| {
        let headed = |title| cells.iter().position(|cell| cell.trim().eq_ignore_ascii_case(title));
        Some([headed(HEADINGS[0])?, headed(HEADINGS[1])?])
    };
    // Read the wrong way round, the file would publish every name.
    let header = rows.iter().enumerate().find_map(|(at, (_, cells))| Some((at, columns(cells)?)));
    let (header, columns) = header.ok_or(AliasFailure::NoHeadings)?;
    let keys: BTreeSet<&str> = keys.iter().copied().collect();
    // A spreadsheet drops the zeros in front of a number.
    let look = |key: &str| tidy(key).trim_start_matches('0').to_owned();
    let by_look: BTreeMap<String, &str> = keys.iter().map(|key| (look(key), *key)).collect();
    let mut aliases = BTreeMap::new();
    for &(line, ref cells) in &rows[header + 1..] {
        let [key, alias] = columns.map(|at| cells.get(at).map_or("", String::as_str));
        let known = keys.get(key).or_else(|| by_look.get(&look(key)));
        // Between two stray quotes lie other people's names.
        if alias.trim().contains('\n') || known.is_none() && key.trim().contains('\n') {
            return Err(AliasFailure::OpenQuote { line });
        }
        let alias = tidy(alias);
        let key = known.map_or_else(|| tidy(key), |key| (*key).to_owned());
        if alias.is_empty() {
            continue;
        } else if key.is_empty() {
            return Err(AliasFailure::NoKey { line, alias });
        } else if aliases.insert(key.clone(), alias).is_some() {
            return Err(AliasFailure::SecondAlias { line, key });
        }
    }
    Ok(aliases)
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
