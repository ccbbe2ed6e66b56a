//! The SQLite file that holds a tournament's results.
//!
//! | Table | Rows |
//! |---|---|
//! | `plans` | each [`Plan`] that was run here, as JSON, twice; the last is the current one |
//! | `matches` | each match ever played here: see [`Row`] |
//!
//! A plan may gain a field that has a default without a new format version, which is SQLite's
//! `user_version`. Summaries and records are in postcard's wire format, so they may not.
//!
//! Every row has a checksum. Only a stalled or damaged match is ever replaced, and the rollback
//! journal makes each addition whole or absent. A store appears with its first plan in it, so an
//! empty one has been damaged.

mod error;
mod format1;
mod plans;
mod repair;
mod row;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::time::Duration;

use agon_core::Record;
use rusqlite::{Connection, OpenFlags, OptionalExtension};

pub use self::error::{StoreError, StoreProblem};
pub use self::repair::Damage;
use self::row::milliseconds;
pub use self::row::{MatchSummary, Row, SeatOutcome};
use super::key::Key;
use super::plan::Plan;

/// The version of the store's format that this release writes.
pub const STORE_VERSION: i32 = 2;
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"AGON");

const SCHEMA: &str = "
    CREATE TABLE plans (
        id INTEGER PRIMARY KEY, plan TEXT NOT NULL, checksum INTEGER NOT NULL,
        spare_plan TEXT NOT NULL, spare_checksum INTEGER NOT NULL
    );
    CREATE TABLE matches (
        key BLOB NOT NULL UNIQUE, stall INTEGER, summary BLOB NOT NULL, record BLOB NOT NULL,
        checksum INTEGER NOT NULL
    );";

const INSERT: &str = "
    INSERT INTO matches VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (key) DO UPDATE
    SET stall = ?2, summary = ?3, record = ?4, checksum = ?5
    WHERE stall IS NOT NULL AND (?2 IS NULL OR ?2 > stall)";

pub struct Store {
    path: PathBuf,
    connection: Connection,
    version: i32,
    /// What was found here and in absorbed stores, and has not been told yet.
    damage: RefCell<Vec<Damage>>,
}

impl Store {
    /// Opens the store at `path` for the holder of its lock to write to, with `plan` as its current
    /// one. It is made if there is none, and made anew if it is damaged or of an earlier format.
    pub fn create(path: &Path, plan: &Plan) -> Result<Store, StoreError> {
        let Some((earlier, earlier_plan)) = Store::open(path)? else {
            return Store::write_whole(path, |store| store.add_plan(plan));
        };
        let store = earlier.into_writable()?;
        if earlier_plan != *plan {
            store.add_plan(plan)?;
        }
        Ok(store)
    }

    /// Like [`Store::create`], for a store of matches that belong to no tournament.
    pub fn without_plan(path: &Path) -> Result<Store, StoreError> {
        match Store::existing(path)? {
            Some(earlier) => earlier.into_writable(),
            None => Store::write_whole(path, |_| Ok(())),
        }
    }

    /// The store at `path` for reading, which leaves it as it is, with its current plan. `None` if
    /// there is no such file.
    pub fn open(path: &Path) -> Result<Option<(Store, Plan)>, StoreError> {
        Store::existing(path)?.map(|store| store.plan().map(|plan| (store, plan))).transpose()
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Runs many reads in one transaction, which spares each of them locking the file.
    pub fn reading<T>(
        &self,
        read: impl FnOnce() -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let begin = || self.connection.unchecked_transaction();
        let transaction = self.connection.is_autocommit().then(begin).transpose();
        let _transaction = transaction.map_err(|error| StoreProblem::from(error).at(&self.path))?;
        read()
    }

    /// Whether the match is stored intact, other than with a bot stalling past a limit below `stall`.
    pub fn has(&self, key: &Key, stall: Duration) -> Result<bool, StoreError> {
        match self.row(key) {
            Err(StoreError { problem: StoreProblem::DamagedMatch, .. }) => Ok(false),
            row => {
                Ok(row?.is_some_and(|row| row.stall.is_none_or(|own| own >= milliseconds(stall))))
            }
        }
    }

    pub fn summary(&self, key: &Key) -> Result<Option<MatchSummary>, StoreError> {
        self.row(key)?.map(|row| row.summary().ok_or_else(|| self.damaged_match())).transpose()
    }

    pub fn record(&self, key: &Key) -> Result<Option<Record>, StoreError> {
        self.row(key)?.map(|row| row.record().ok_or_else(|| self.damaged_match())).transpose()
    }

    /// Adds all of `rows` or none.
    pub fn add(&self, rows: &[Row]) -> Result<(), StoreError> {
        self.with(|db| {
            let transaction = db.unchecked_transaction()?;
            let mut insert = db.prepare_cached(INSERT)?;
            for Row { key, stall, summary, record, checksum } in rows {
                insert.execute((key, stall, summary, record, checksum))?;
            }
            Ok(transaction.commit()?)
        })
    }

    /// Adds every intact match of `other`.
    pub fn absorb(&self, other: &Store) -> Result<(), StoreError> {
        let damage = other.scan(|rows| self.add(rows))?;
        self.damage.borrow_mut().extend(damage);
        Ok(())
    }

    /// The damage that was found since the last call.
    pub fn take_damage(&self) -> Vec<Damage> {
        self.damage.take()
    }

    fn existing(path: &Path) -> Result<Option<Store>, StoreError> {
        if !path.exists() {
            return Ok(None);
        }
        let store = Store::connect(path, OpenFlags::empty())?;
        Ok(Some(Store { version: store.with(format_version)?, ..store }))
    }

    fn into_writable(self) -> Result<Store, StoreError> {
        match self.inspect()? {
            None if self.version == STORE_VERSION => Ok(self),
            damage => self.rebuild(damage),
        }
    }

    fn row(&self, key: &Key) -> Result<Option<Row>, StoreError> {
        let found = self.with(|db| {
            let mut select = db.prepare_cached("SELECT * FROM matches WHERE key = ?")?;
            Ok(select.query_row([key], |columns| Ok(self.intact_row(columns))).optional()?)
        })?;
        // A damaged index can lead to another match's row.
        let own = |row: Option<Row>| row.filter(|row| row.key == *key);
        found.map(|row| own(row).ok_or_else(|| self.damaged_match())).transpose()
    }

    /// A row of `matches` in today's format. `None` if it is damaged.
    fn intact_row(&self, columns: &rusqlite::Row<'_>) -> Option<Row> {
        let (key, stall, summary, record) = columns.try_into().ok()?;
        let row = Row { key, stall, summary, record, checksum: 0 };
        match self.version {
            format1::VERSION => format1::upgrade_row(row),
            _ => Some(Row { checksum: columns.get(4).ok()?, ..row }).filter(Row::is_intact),
        }
    }

    fn damaged_match(&self) -> StoreError {
        StoreProblem::DamagedMatch.at(&self.path)
    }

    /// Makes a store beside `path`, and moves it there only once `fill` has filled it.
    fn write_whole(
        path: &Path,
        fill: impl FnOnce(&Store) -> Result<(), StoreError>,
    ) -> Result<Store, StoreError> {
        let draft_path = path.with_added_extension("new");
        let write = || {
            // A run that was killed may have left one. SQLite drops the journal of an empty file.
            let _ = std::fs::remove_file(&draft_path);
            let draft = Store::connect(&draft_path, OpenFlags::SQLITE_OPEN_CREATE)?;
            let set_up = format!(
                "BEGIN; {SCHEMA} PRAGMA application_id = {APPLICATION_ID};
                 PRAGMA user_version = {STORE_VERSION}; COMMIT;"
            );
            draft.with(|db| Ok(db.execute_batch(&set_up)?))?;
            fill(&draft)?;
            drop(draft);
            if let Ok(earlier) = path.metadata() {
                // Some file systems have no permissions to set.
                let _ = std::fs::set_permissions(&draft_path, earlier.permissions());
            } else {
                // The journal of a store that was deleted would be played back into this one.
                let mut journal = path.as_os_str().to_owned();
                journal.push("-journal");
                let _ = std::fs::remove_file(journal);
            }
            std::fs::rename(&draft_path, path).map_err(|cause| StoreProblem::from(cause).at(path))
        };
        write().inspect_err(|_| _ = std::fs::remove_file(&draft_path))?;
        Store::connect(path, OpenFlags::empty())
    }

    fn connect(path: &Path, more: OpenFlags) -> Result<Store, StoreError> {
        // Even a reader asks to write, so that it can roll back what a killed run left half done.
        // SQLite falls back to reading where it may not.
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX | more;
        let connect = || {
            // SQLite would read a relative path that starts with `file:` as a URI.
            let connection = Connection::open_with_flags(Path::new(".").join(path), flags)?;
            connection.busy_timeout(Duration::from_secs(120))?;
            Ok(Store {
                path: path.to_owned(),
                connection,
                version: STORE_VERSION,
                damage: RefCell::default(),
            })
        };
        connect().map_err(|problem: StoreProblem| problem.at(path))
    }

    fn with<T>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T, StoreProblem>,
    ) -> Result<T, StoreError> {
        work(&self.connection).map_err(|problem| problem.at(&self.path))
    }
}

fn format_version(db: &Connection) -> Result<i32, StoreProblem> {
    let query = "SELECT * FROM pragma_application_id, pragma_user_version, pragma_schema_version";
    match db.query_row(query, (), |row| <(i32, i32, i32)>::try_from(row))? {
        (APPLICATION_ID, version @ format1::VERSION..=STORE_VERSION, _) => Ok(version),
        (APPLICATION_ID, newer, _) if newer > STORE_VERSION => Err(StoreProblem::Newer(newer)),
        (APPLICATION_ID, ..) => Err(StoreProblem::Damaged),
        (0, 0, 0) => Err(StoreProblem::Empty),
        _ => Err(StoreProblem::Foreign),
    }
}
