//! Splits a tournament between machines, and puts it together again. Each shard has a store of its
//! own, because SQLite is unsafe with several writers on a shared file system.

use std::collections::BTreeSet;
use std::fmt;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use agon_core::listed;

use super::results::{Results, STORE_FILE};
use super::store::{Damage, Store, StoreError, StoreProblem};

/// The `index`-th of `count` parts, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

impl Shard {
    /// The one of `count` shards that plays the match with this number.
    pub fn of(number: u64, count: u32) -> Shard {
        Shard { index: ((number - 1) % u64::from(count)) as u32 + 1, count }
    }

    pub fn file(self) -> String {
        format!("shard-{}-of-{}.sqlite", self.index, self.count)
    }

    fn of_file(path: &Path) -> Option<Shard> {
        let name = path.file_name()?.to_str()?.strip_prefix("shard-")?.strip_suffix(".sqlite")?;
        name.replace("-of-", "/").parse().ok()
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("write I/N with I from 1 to N, as in `--shard 2/8`")]
pub struct ParseShardError;

impl FromStr for Shard {
    type Err = ParseShardError;

    fn from_str(text: &str) -> Result<Shard, Self::Err> {
        let parts = text.split_once('/').and_then(|(i, n)| i.parse().ok().zip(n.parse().ok()));
        let shard = parts.map(|(index, count)| Shard { index, count });
        let shard = shard.filter(|shard| (1..=shard.count).contains(&shard.index));
        shard.ok_or(ParseShardError)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum MergeError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("{}: there are no shards here; `agon tournament --shard I/N` makes them", .0.display())]
    NoShards(PathBuf),
    #[error(
        "{} and {} are from different tournaments: they differ in {what}. Play every shard with \
         the same command and files", one.display(), other.display()
    )]
    Mismatch { one: PathBuf, other: PathBuf, what: String },
    #[error("{}{matches} matches are missing. {}", sentences(damage), advice(shards))]
    Gaps { matches: u64, shards: Vec<Shard>, damage: Vec<Damage> },
}

fn sentences(damage: &[Damage]) -> String {
    damage.iter().map(|damage| format!("{damage}.\n")).collect()
}

fn advice(shards: &[Shard]) -> String {
    match shards {
        [] => "Run the tournament's command again to play them".to_owned(),
        _ => format!("Play --shard {} to the end, and merge again", listed(shards, 20)),
    }
}

/// The right to write to one store. The system takes it back when the process ends, however it does.
pub struct StoreLock(#[expect(dead_code, reason = "held, never read")] File);

impl StoreLock {
    /// Takes the lock of the store at `path`, making its folder.
    pub fn take(path: &Path) -> Result<StoreLock, StoreError> {
        let folder = path.parent().unwrap_or(Path::new("."));
        let take = || {
            std::fs::create_dir_all(folder)?;
            let file = File::options().create(true).append(true).open(StoreLock::file(path))?;
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => Err(StoreProblem::Busy),
                // SQLite would take NFS's "no locks available" for a busy store, and wait.
                Err(TryLockError::Error(_)) => Err(StoreProblem::NoLocks),
                Ok(()) => Ok(StoreLock(file)),
            }
        };
        take().map_err(|problem| problem.at(folder))
    }

    fn file(store: &Path) -> PathBuf {
        let name = store.file_stem().unwrap_or_default().to_string_lossy();
        store.with_file_name(format!(".{name}.lock"))
    }
}

/// The shards' stores in `folder`.
pub(super) fn stores_in(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|item| item.path());
    let mut paths: Vec<_> = paths.filter(|path| Shard::of_file(path).is_some()).collect();
    paths.sort();
    paths
}

/// Moves the matches of the shards beside `store` into it. A shard that still runs keeps its file.
pub(super) fn take_in(store: &Store) -> Result<(), StoreError> {
    for path in stores_in(store.path().parent().unwrap_or(Path::new("."))) {
        let lock = StoreLock::take(&path);
        if let Some((shard, _)) = Store::open(&path)? {
            store.absorb(&shard)?;
        }
        if lock.is_ok() {
            std::fs::remove_file(&path).map_err(|cause| StoreProblem::from(cause).at(&path))?;
            let _ = std::fs::remove_file(StoreLock::file(&path));
        }
    }
    Ok(())
}

/// Merges the shards in `folder`, and `others` (stores, or folders of them), into the folder's
/// store. They must all be of one tournament, and together have all of its matches. What they do
/// have is kept even if some are missing.
pub fn merge(folder: &Path, others: &[PathBuf]) -> Result<(Results, StoreLock), MergeError> {
    let mut elsewhere = Vec::new();
    for other in others {
        let found = if other.is_file() { vec![other.clone()] } else { stores_in(other) };
        if found.is_empty() {
            return Err(MergeError::NoShards(other.clone()));
        }
        elsewhere.extend(found);
    }
    let paths = [stores_in(folder), elsewhere.clone()].concat();
    let main = folder.join(STORE_FILE);
    let mut first: Option<(&PathBuf, super::Plan)> = None;
    for path in &paths {
        let Some((_, plan)) = Store::open(path)? else { continue };
        let (one, agreed) = first.get_or_insert_with(|| (path, plan.clone()));
        if let Some(what) = agreed.difference(&plan) {
            return Err(MergeError::Mismatch { one: one.to_path_buf(), other: path.clone(), what });
        }
    }
    let plan = match first {
        Some((_, plan)) => plan,
        None => Store::open(&main)?.ok_or_else(|| MergeError::NoShards(folder.to_owned()))?.1,
    };

    let lock = StoreLock::take(&main)?;
    let store = match Store::open(&main)? {
        // With nothing to add, a store of an earlier format stays as it is.
        Some((store, _)) if paths.is_empty() && store.inspect()?.is_none() => store,
        _ => Store::create(&main, &plan)?,
    };
    for path in &elsewhere {
        if let Some((shard, _)) = Store::open(path)? {
            store.absorb(&shard)?;
        }
    }
    take_in(&store)?;
    let results = Results { store, plan };
    let count = paths.iter().find_map(|path| Shard::of_file(path)).map(|shard| shard.count);
    match results.gaps(count.unwrap_or(1))? {
        (0, _) => Ok((results, lock)),
        (matches, shards) => {
            let shards = count.map_or(Vec::new(), |_| shards);
            Err(MergeError::Gaps { matches, shards, damage: results.take_damage() })
        }
    }
}

impl Results {
    /// How many matches are known to be missing, and which of `count` shards they belong to.
    pub fn gaps(&self, count: u32) -> Result<(u64, Vec<Shard>), StoreError> {
        let (mut matches, mut shards) = self.schedule_gaps(count)?;
        for (ladder, own) in self.plan.ladders() {
            let (mut ladder, mut keys) = (self.ladder(&ladder), BTreeSet::new());
            for (files, number) in self.plan.graded_files().into_iter().zip(1..) {
                if own.contains(&files) && ladder.result(files)?.is_none() {
                    shards.insert(Shard::of(number, count));
                    keys.extend(ladder.missing.drain(..).map(|wanted| wanted.key));
                }
            }
            matches += keys.len() as u64;
        }
        Ok((matches, shards.into_iter().collect()))
    }

    /// The same for the schedule alone, without the ladder.
    pub(crate) fn schedule_gaps(&self, count: u32) -> Result<(u64, BTreeSet<Shard>), StoreError> {
        let (mut matches, mut shards) = (0, BTreeSet::new());
        self.store.reading(|| {
            for scheduled in self.plan.matches() {
                if !self.store.has(&scheduled.key, self.plan.stall)? {
                    matches += 1;
                    shards.insert(Shard::of(scheduled.number, count));
                }
            }
            Ok((matches, shards))
        })
    }
}
