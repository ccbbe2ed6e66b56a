//! The server's own SQLite file. Submissions and grades are not here, but in the course's store.

mod matches;

use std::path::Path;
use std::time::Duration;

use agon_runner::bots::Hash;
use jiff::Timestamp;
use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::matches::{
    MatchFilter, MatchKind, NewMatch, PlayerId, SeatHolder, StoredFault, StoredMatch, StoredSeat,
};
use crate::error::HostError;

/// SQLite's `user_version`. It also covers the JSON and the records in the tables.
const FORMAT: i32 = 1;

/// Opens the file, and makes its tables if it is new. What is committed survives the end of the
/// process, but a power cut may undo the last moments.
pub fn connect(path: &Path) -> Result<Connection, HostError> {
    let mut connection = Connection::open(path)?;
    connection.busy_timeout(Duration::from_secs(10))?;
    connection.set_transaction_behavior(rusqlite::TransactionBehavior::Immediate);
    let format: i32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if format > FORMAT {
        return Err(HostError::LaterFormat(path.to_owned()));
    }
    connection.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON",
    )?;
    if format == 0 {
        let transaction = connection.transaction()?;
        transaction.execute_batch(include_str!("schema.sql"))?;
        transaction.pragma_update(None, "user_version", FORMAT)?;
        transaction.commit()?;
    }
    Ok(connection)
}

pub struct ServerStore {
    writer: Mutex<Connection>,
    /// Pages do not wait while something is written.
    reader: Mutex<Connection>,
}

pub struct Draft<T> {
    pub revision: u32,
    pub time: Timestamp,
    pub files: T,
}

#[derive(Serialize)]
pub struct RatingPoint {
    pub version: i64,
    pub time: Timestamp,
    pub rating: f64,
    pub low: f64,
    pub high: f64,
}

impl ServerStore {
    pub fn open(path: &Path) -> Result<ServerStore, HostError> {
        Ok(ServerStore { writer: Mutex::new(connect(path)?), reader: Mutex::new(connect(path)?) })
    }

    pub fn draft<T: DeserializeOwned>(
        &self,
        account: i64,
        assignment: &str,
    ) -> Result<Option<Draft<T>>, HostError> {
        let query = "SELECT revision, time, files FROM drafts WHERE account = ? AND assignment = ?";
        let read = |row: &Row<'_>| {
            Ok(Draft { revision: row.get(0)?, time: time(row, 1)?, files: json(row, 2)? })
        };
        Ok(self.reader.lock().query_row(query, params![account, assignment], read).optional()?)
    }

    /// Saves it, unless the stored draft is another than the revision before it.
    pub fn save_draft<T: Serialize>(
        &self,
        account: i64,
        assignment: &str,
        draft: &Draft<T>,
    ) -> Result<bool, HostError> {
        let files = serde_json::to_string(&draft.files)?;
        let changed = self.writer.lock().execute(
            "INSERT INTO drafts VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE
             SET revision = ?3, time = ?4, files = ?5 WHERE revision = ?3 - 1",
            params![account, assignment, draft.revision, draft.time.as_millisecond(), files],
        )?;
        Ok(changed == 1)
    }

    pub fn check<T: DeserializeOwned>(
        &self,
        version: i64,
        terms: &Hash,
    ) -> Result<Option<T>, HostError> {
        let reader = self.reader.lock();
        let mut query =
            reader.prepare_cached("SELECT report FROM checks WHERE version = ? AND terms = ?")?;
        Ok(query.query_row(params![version, terms], |row| json(row, 0)).optional()?)
    }

    pub fn save_check(
        &self,
        version: i64,
        terms: &Hash,
        report: &impl Serialize,
    ) -> Result<(), HostError> {
        let row = params![version, terms, serde_json::to_string(report)?];
        self.writer.lock().execute("INSERT OR REPLACE INTO checks VALUES (?, ?, ?)", row)?;
        Ok(())
    }

    /// The oldest first.
    pub fn ratings(&self, versions: &[i64], rules: &Hash) -> Result<Vec<RatingPoint>, HostError> {
        let reader = self.reader.lock();
        let mut query = reader.prepare_cached(
            "SELECT version, time, rating, low, high FROM ratings
             WHERE version IN (SELECT value FROM json_each(?)) AND rules = ? ORDER BY rowid",
        )?;
        let points = query.query_map(params![serde_json::to_string(versions)?, rules], |row| {
            let (version, rating, low, high) = (row.get(0)?, row.get(2)?, row.get(3)?, row.get(4)?);
            Ok(RatingPoint { version, time: time(row, 1)?, rating, low, high })
        })?;
        Ok(points.collect::<Result<_, _>>()?)
    }

    pub fn add_ratings(&self, rules: &Hash, points: &[RatingPoint]) -> Result<(), HostError> {
        let mut writer = self.writer.lock();
        let transaction = writer.transaction()?;
        for RatingPoint { version, time, rating, low, high } in points {
            transaction
                .prepare_cached("INSERT INTO ratings VALUES (?, ?, ?, ?, ?, ?)")?
                .execute(params![version, rules, time.as_millisecond(), rating, low, high])?;
        }
        Ok(transaction.commit()?)
    }
}

fn time(row: &Row<'_>, column: usize) -> rusqlite::Result<Timestamp> {
    let milliseconds = row.get(column)?;
    Timestamp::from_millisecond(milliseconds)
        .map_err(|_| rusqlite::Error::IntegralValueOutOfRange(column, milliseconds))
}

fn json<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(&row.get::<_, String>(column)?).map_err(|cause| {
        rusqlite::Error::FromSqlConversionFailure(column, rusqlite::types::Type::Text, cause.into())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::accounts::Accounts;
    use crate::checks::CheckReport;

    #[test]
    fn a_store_of_format_1_opens_whole() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("server.sqlite");
        let fixture =
            concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/server-1/server.sqlite");
        std::fs::copy(fixture, &path).unwrap();
        let store = ServerStore::open(&path).unwrap();
        let accounts = Accounts::open(connect(&path).unwrap(), &folder.path().join("key")).unwrap();

        let student = accounts.of_student("5001").unwrap();
        let draft = store.draft::<serde_json::Value>(student.id, "week1").unwrap().unwrap();
        assert_eq!(draft.files[0]["path"], "bot.lua");
        let (run, record) = (store.stored_match(1).unwrap().unwrap(), store.record(1).unwrap());
        assert_eq!((run.account, record.seed.0), (Some(student.id), 7));
        assert_eq!(record.seats[0].log[0].text, "hello");
        let on_ladder = store.matches(("week1", &run.rules), MatchFilter::Players(&[1]), 9, 9);
        assert_eq!(on_ladder.unwrap().len(), 2);
        assert!(!store.ratings(&[1], &run.rules).unwrap().is_empty());
        let terms = store.reader.lock().query_row("SELECT terms FROM checks", [], |row| row.get(0));
        let report: CheckReport = store.check(1, &terms.unwrap()).unwrap().unwrap();
        assert_eq!(report.faults[0].line, Some(3));
    }
}
