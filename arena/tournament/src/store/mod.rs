//! The SQLite file that holds a tournament's results.
//!
//! | Table | Rows |
//! |---|---|
//! | `plans` | each [`Plan`] that was run here, rules included; the last is the current one |
//! | `matches` | each match ever played here: its key, its [`MatchSummary`], its record, deflated, and the limit in milliseconds that a bot stalled past, if one did |
//!
//! Values are in postcard's wire format, and SQLite's `user_version` is the format version. Nothing
//! is ever deleted, only a stalled match is ever replaced, and the rollback journal makes each
//! addition whole or absent.

use std::cell::RefCell;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use agon_core::{Record, Score};
use agon_runner::play::Played;
use flate2::{Compress, Compression, FlushCompress, Status};
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, ffi};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::plan::Plan;
use super::schedule::Key;

/// The version of the store's format that this release writes.
pub const STORE_VERSION: i32 = 1;
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"AGON");
const MAX_RECORD_BYTES: u64 = 256 << 20;

const SCHEMA: &str = "
    CREATE TABLE plans (id INTEGER PRIMARY KEY, plan BLOB NOT NULL);
    CREATE TABLE matches (
        key BLOB NOT NULL UNIQUE, stall INTEGER, summary BLOB NOT NULL, record BLOB NOT NULL
    );";

const INSERT: &str = "
    INSERT INTO matches VALUES (?1, ?2, ?3, ?4) ON CONFLICT (key) DO UPDATE
    SET stall = ?2, summary = ?3, record = ?4 WHERE stall IS NOT NULL AND (?2 IS NULL OR ?2 > stall)";

#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct StoreError {
    pub path: PathBuf,
    pub problem: StoreProblem,
}

#[derive(Debug, thiserror::Error)]
pub enum StoreProblem {
    #[error("there are no results here; `agon tournament` makes them")]
    Missing,
    #[error("this is not an Agon result store; move it away, or choose another folder")]
    Foreign,
    #[error(
        "this store has format version {0}, from a newer Agon; this one reads up to version \
         {STORE_VERSION}, so update Agon"
    )]
    Newer(i32),
    #[error("this store is damaged; restore it from a copy, or choose another folder")]
    Damaged,
    #[error("another run is using this folder; wait for it to end, or choose another folder")]
    Busy,
    #[error(
        "cannot write ({0}). The results so far are kept: make room on the disk, and run the same \
         command again"
    )]
    Full(rusqlite::Error),
    #[error("this file system cannot lock files, which SQLite needs; choose a folder on another")]
    NoLocks,
    #[error("the tournament has no match {0}, or it has not been played yet")]
    NoMatch(u64),
    #[error("{0}")]
    Sqlite(rusqlite::Error),
    #[error("cannot keep results here: {0}; --out names a folder that you may write to")]
    Io(#[from] std::io::Error),
}

impl From<rusqlite::Error> for StoreProblem {
    fn from(error: rusqlite::Error) -> StoreProblem {
        let cannot_lock = error.sqlite_error().is_some_and(|cause| {
            matches!(cause.extended_code.get(), ffi::SQLITE_IOERR_LOCK | ffi::SQLITE_IOERR_RDLOCK)
        });
        match error.sqlite_error_code() {
            _ if cannot_lock => StoreProblem::NoLocks,
            Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => StoreProblem::Full(error),
            Some(ErrorCode::NotADatabase) => StoreProblem::Foreign,
            Some(ErrorCode::DatabaseCorrupt) => StoreProblem::Damaged,
            Some(ErrorCode::DatabaseBusy) => StoreProblem::Busy,
            _ => StoreProblem::Sqlite(error),
        }
    }
}

impl StoreProblem {
    pub fn at(self, path: &Path) -> StoreError {
        StoreError { path: path.to_owned(), problem: self }
    }
}

/// What standings need of a match, so that they unpack no record.
#[derive(Serialize, Deserialize)]
pub struct MatchSummary {
    pub steps: u32,
    pub void: bool,
    pub seats: Vec<SeatOutcome>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeatOutcome {
    /// A position in [`Plan::bots`], which is not stored because it shifts as bots are added.
    #[serde(skip)]
    pub bot: usize,
    pub score: Score,
    pub rank: u32,
    pub forfeit: bool,
    pub stalled: bool,
    pub decisions: u64,
    /// All that it used, `start_fuel` included.
    pub fuel: u64,
    pub start_fuel: u64,
    /// The most that one decision took.
    pub peak_fuel: u64,
    pub faults: u32,
    /// Whether the bot ever set a move.
    pub moved: bool,
}

/// A match, ready to be stored.
pub struct Row {
    key: Key,
    stall: Option<i64>,
    summary: Vec<u8>,
    record: Vec<u8>,
}

impl Row {
    pub fn new(key: Key, Played { record, moved, .. }: &Played, stall: Duration) -> Row {
        let seats = record.seats.iter().zip(moved).map(|(seat, moved)| SeatOutcome {
            bot: 0,
            score: seat.score,
            rank: seat.rank,
            forfeit: seat.forfeit.is_some(),
            stalled: seat.stalled,
            decisions: seat.decisions.len() as u64,
            fuel: seat.fuel(),
            start_fuel: seat.start_fuel,
            peak_fuel: seat.decisions.iter().copied().max().unwrap_or(0),
            faults: seat.faults.len() as u32,
            moved: *moved,
        });
        let void = record.rules_failed();
        let summary = MatchSummary { steps: record.steps, void, seats: seats.collect() };
        let stall = summary.seats.iter().any(|seat| seat.stalled).then(|| milliseconds(stall));
        Row {
            key,
            stall,
            summary: agon_runner::encode(&summary),
            record: deflate(&agon_runner::encode(record)),
        }
    }
}

pub struct Store {
    path: PathBuf,
    connection: Connection,
}

impl Store {
    /// Opens the store at `path`, making it if there is none.
    pub fn create(path: &Path) -> Result<Store, StoreError> {
        let store = Store::connect(path, OpenFlags::SQLITE_OPEN_CREATE)?;
        store.with(|db| {
            if !is_set_up(db)? {
                db.execute_batch(&format!(
                    "BEGIN; {SCHEMA} PRAGMA application_id = {APPLICATION_ID};
                     PRAGMA user_version = {STORE_VERSION}; COMMIT;"
                ))?;
            }
            Ok(())
        })?;
        Ok(store)
    }

    /// The store at `path` with its current plan. `None` if no run got as far as writing one.
    pub fn open(path: &Path) -> Result<Option<(Store, Plan)>, StoreError> {
        if !path.exists() {
            return Ok(None);
        }
        let store = Store::connect(path, OpenFlags::empty())?;
        let plan = if store.with(is_set_up)? { store.plan()? } else { None };
        Ok(plan.map(|plan| (store, plan)))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn plan(&self) -> Result<Option<Plan>, StoreError> {
        self.value("SELECT plan FROM plans ORDER BY id DESC LIMIT 1", (), decode)
    }

    /// Makes `plan` the current one.
    pub fn begin(&self, plan: &Plan) -> Result<(), StoreError> {
        if self.plan()?.as_ref() != Some(plan) {
            let insert = "INSERT INTO plans (plan) VALUES (?)";
            self.with(|db| Ok(db.execute(insert, [agon_runner::encode(plan)])?))?;
        }
        Ok(())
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

    /// Whether the match was played, other than with a bot stalling past a limit below `stall`.
    pub fn has(&self, key: &Key, stall: Duration) -> Result<bool, StoreError> {
        let query = "SELECT 1 FROM matches WHERE key = ? AND (stall IS NULL OR stall >= ?)";
        self.with(|db| Ok(db.prepare_cached(query)?.exists((key, milliseconds(stall)))?))
    }

    pub fn summary(&self, key: &Key) -> Result<Option<MatchSummary>, StoreError> {
        self.value("SELECT summary FROM matches WHERE key = ?", [key], decode)
    }

    pub fn record(&self, key: &Key) -> Result<Option<Record>, StoreError> {
        self.value("SELECT record FROM matches WHERE key = ?", [key], |packed| {
            let mut plain = Vec::new();
            let mut reader = flate2::bufread::ZlibDecoder::new(packed).take(MAX_RECORD_BYTES);
            reader.read_to_end(&mut plain).ok().and_then(|_| decode(&plain))
        })
    }

    /// Adds all of `rows` or none.
    pub fn add(&self, rows: &[Row]) -> Result<(), StoreError> {
        self.with(|db| {
            let transaction = db.unchecked_transaction()?;
            let mut insert = db.prepare_cached(INSERT)?;
            for Row { key, stall, summary, record } in rows {
                insert.execute((key, stall, summary, record))?;
            }
            Ok(transaction.commit()?)
        })
    }

    /// Adds every match of `other`.
    pub fn absorb(&self, other: &Store) -> Result<(), StoreError> {
        let page = "SELECT rowid, * FROM matches WHERE rowid > ? ORDER BY rowid LIMIT 2000";
        let mut last = 0_i64;
        loop {
            let rows: Vec<Row> = other.with(|db| {
                let mut select = db.prepare_cached(page)?;
                let rows = select.query_map([last], |row| {
                    last = row.get(0)?;
                    let (key, stall) = (row.get(1)?, row.get(2)?);
                    Ok(Row { key, stall, summary: row.get(3)?, record: row.get(4)? })
                })?;
                Ok(rows.collect::<Result<_, _>>()?)
            })?;
            if rows.is_empty() {
                return Ok(());
            }
            self.add(&rows)?;
        }
    }

    fn connect(path: &Path, more: OpenFlags) -> Result<Store, StoreError> {
        // Even a reader asks to write, so that it can roll back what a killed run left half done.
        // SQLite falls back to reading where it may not.
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX | more;
        let connect = || {
            // SQLite would read a relative path that starts with `file:` as a URI.
            let connection = Connection::open_with_flags(Path::new(".").join(path), flags)?;
            connection.busy_timeout(Duration::from_secs(120))?;
            Ok(Store { path: path.to_owned(), connection })
        };
        connect().map_err(|problem: StoreProblem| problem.at(path))
    }

    fn with<T>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T, StoreProblem>,
    ) -> Result<T, StoreError> {
        work(&self.connection).map_err(|problem| problem.at(&self.path))
    }

    /// The blob that `query` selects, as `read` understands it.
    fn value<T>(
        &self,
        query: &str,
        parameters: impl rusqlite::Params,
        read: impl FnOnce(&[u8]) -> Option<T>,
    ) -> Result<Option<T>, StoreError> {
        self.with(|db| {
            let read = |row: &rusqlite::Row<'_>| Ok(row.get_ref(0)?.as_blob().ok().and_then(read));
            let found = db.prepare_cached(query)?.query_row(parameters, read).optional()?;
            found.map(|value| value.ok_or(StoreProblem::Damaged)).transpose()
        })
    }
}

/// False for an empty database, and an error for one that is not this release's.
fn is_set_up(db: &Connection) -> Result<bool, StoreProblem> {
    // One statement, so that another run cannot set the store up between two of these.
    let query = "SELECT * FROM pragma_application_id, pragma_user_version, pragma_schema_version";
    match db.query_row(query, (), |row| <(i32, i32, i32)>::try_from(row))? {
        (APPLICATION_ID, STORE_VERSION, _) => Ok(true),
        (APPLICATION_ID, newer, _) if newer > STORE_VERSION => Err(StoreProblem::Newer(newer)),
        (0, 0, 0) => Ok(false),
        _ => Err(StoreProblem::Foreign),
    }
}

fn milliseconds(time: Duration) -> i64 {
    time.as_millis().try_into().unwrap_or(i64::MAX)
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}

fn deflate(plain: &[u8]) -> Vec<u8> {
    thread_local! {
        // Making a compressor costs more than packing a usual record.
        static PACKER: RefCell<Compress> = RefCell::new(Compress::new(Compression::fast(), true));
    }
    PACKER.with_borrow_mut(|packer| {
        packer.reset();
        let mut packed = Vec::new();
        loop {
            packed.reserve(plain.len() / 2 + 64);
            let rest = &plain[packer.total_in() as usize..];
            let status = packer.compress_vec(rest, &mut packed, FlushCompress::Finish);
            if status.expect("packing into memory cannot fail") == Status::StreamEnd {
                return packed;
            }
        }
    })
}
