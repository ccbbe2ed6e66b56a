//! What can be wrong with a store.

use std::path::{Path, PathBuf};

use rusqlite::{ErrorCode, ffi};

use super::STORE_VERSION;

const RESTORE: &str = "Restore it from a copy, or delete it to play its matches anew";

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
    #[error("this store's tournament was planned by a newer Agon ({0}), so update Agon")]
    NewerPlan(serde_json::Error),
    #[error("this store is empty, so its results and its seed are lost. {RESTORE}")]
    Empty,
    #[error("this store is damaged or cut short, and cannot be repaired. {RESTORE}")]
    Damaged,
    #[error(
        "the stored result of a match is damaged; run the tournament's command to play it again"
    )]
    DamagedMatch,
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
    #[error("cannot open this file; check its permissions and its folder's, and `ulimit -n`")]
    CannotOpen,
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
            // Our statements are right, so a table or a column has lost its name.
            Some(ErrorCode::Unknown) => StoreProblem::Damaged,
            None if matches!(error, rusqlite::Error::SqlInputError { .. }) => StoreProblem::Damaged,
            Some(ErrorCode::CannotOpen) => StoreProblem::CannotOpen,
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
