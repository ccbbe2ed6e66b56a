//! The SQLite file that holds what a course cannot make again: the work that was handed in, its
//! secret seed, and the released grades.
//!
//! | Table | Rows |
//! |---|---|
//! | `course` | the seed |
//! | `students` | each [`KnownStudent`], as JSON |
//! | `versions`, `files` | each [`Version`], and its bot's files |
//! | `grading_rounds` | per assignment and hash of files, the number of releases before their first grading |
//! | `releases` | all of an assignment's [`StudentGrade`]s as JSON, once for each release |
//! | `rules` | the rule files that released grades were made with, as JSON |
//! | `reports` | each assignment's last report, which any run can make again |
//!
//! The format's version is SQLite's `user_version`. JSON may gain a field that has a default
//! without a new version. Each change is on the disk before its call returns.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use agon_core::{Seed, SourceFile};
use agon_runner::bots::NamedBot;
use agon_scripting::Submission;
use jiff::Timestamp;
use parking_lot::Mutex;
use rusqlite::{Connection, ErrorCode, OptionalExtension, Params, TransactionBehavior};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::people::KnownStudent;
use super::submissions::hash_text;
use super::{AssignmentReport, CourseError, Result, StudentGrade, Version};
use crate::roster::id_key;

/// The version of the format that this release writes.
pub const COURSE_STORE_VERSION: i32 = 1;
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"AGOC");

const SCHEMA: &str = "
    CREATE TABLE course (seed TEXT NOT NULL);
    CREATE TABLE students (key TEXT NOT NULL UNIQUE, student TEXT NOT NULL);
    CREATE TABLE versions (
        id INTEGER PRIMARY KEY, assignment TEXT NOT NULL, sender TEXT NOT NULL,
        version TEXT NOT NULL, entry TEXT, forgotten INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX versions_by_sender ON versions (assignment, sender);
    CREATE TABLE files (version INTEGER NOT NULL, path TEXT NOT NULL, contents BLOB NOT NULL);
    CREATE INDEX files_by_version ON files (version);
    CREATE TABLE grading_rounds (
        assignment TEXT NOT NULL, hash TEXT NOT NULL, round INTEGER NOT NULL,
        PRIMARY KEY (assignment, hash)
    );
    CREATE TABLE releases (
        id INTEGER PRIMARY KEY, assignment TEXT NOT NULL, time TEXT NOT NULL, grades TEXT NOT NULL
    );
    CREATE TABLE rules (hash TEXT PRIMARY KEY, files TEXT NOT NULL);
    CREATE TABLE reports (assignment TEXT PRIMARY KEY, stamp BLOB NOT NULL, report TEXT NOT NULL);";

#[derive(Debug, thiserror::Error)]
pub enum CourseStoreProblem {
    #[error("this is not a course's store, or it was emptied; restore it from a backup")]
    Foreign,
    #[error(
        "this store has format version {0}, from a newer Agon; this one reads up to version \
         {COURSE_STORE_VERSION}, so update Agon"
    )]
    Newer(i32),
    #[error("this store is damaged; restore it from a backup")]
    Damaged,
    #[error(
        "this store is missing, and the released grades and submitted work with it; restore it \
         from a backup, or move its folder away to start the term anew"
    )]
    Lost,
    #[error("cannot write ({0}), so nothing was changed; make room on the disk, and try again")]
    Full(rusqlite::Error),
    #[error("{0}")]
    Sqlite(rusqlite::Error),
    #[error("{0}")]
    Io(#[from] std::io::Error),
}

impl From<rusqlite::Error> for CourseStoreProblem {
    fn from(error: rusqlite::Error) -> CourseStoreProblem {
        match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => Self::Full(error),
            Some(ErrorCode::NotADatabase) => Self::Foreign,
            Some(ErrorCode::DatabaseCorrupt) => Self::Damaged,
            _ => Self::Sqlite(error),
        }
    }
}

type Stored<T> = Result<T, CourseStoreProblem>;

pub struct CourseStore {
    path: PathBuf,
    connection: Mutex<Connection>,
    seed: Seed,
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("plain data can always be written")
}

/// The JSON in the first column of each row.
fn json_rows<T: DeserializeOwned>(
    db: &Connection,
    sql: &str,
    values: impl Params,
) -> Stored<Vec<T>> {
    let mut query = db.prepare_cached(sql)?;
    let texts = query.query_map(values, |row| row.get::<_, String>(0))?;
    texts
        .map(|text| serde_json::from_str(&text?).map_err(|_| CourseStoreProblem::Damaged))
        .collect()
}

fn add_student(db: &Connection, known: &KnownStudent) -> Stored<()> {
    let row = (id_key(&known.student.id), to_json(known));
    db.prepare_cached("INSERT OR IGNORE INTO students VALUES (?1, ?2)")?.execute(row)?;
    Ok(())
}

/// A store appears whole, so that an empty file is known to be damaged.
fn create(path: &Path) -> Stored<()> {
    let beside = path.with_file_name("").read_dir()?.flatten();
    if { beside }.any(|folder| folder.path().join(agon_tournament::STORE_FILE).exists()) {
        return Err(CourseStoreProblem::Lost);
    }
    let seed = agon_runner::random_seed().map_err(|it| std::io::Error::other(it.to_string()))?;
    let draft = path.with_extension("part");
    std::fs::write(&draft, [])?;
    let db = Connection::open(&draft)?;
    db.execute_batch(&format!(
        "PRAGMA journal_mode = MEMORY; BEGIN; {SCHEMA} INSERT INTO course VALUES ('{seed}');
         PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {COURSE_STORE_VERSION};
         COMMIT;"
    ))?;
    drop(db);
    Ok(std::fs::rename(&draft, path)?)
}

fn connect(path: &Path) -> Stored<(Connection, Seed)> {
    if !path.exists() {
        create(path)?;
    }
    let db = Connection::open(path)?;
    db.busy_timeout(Duration::from_secs(30))?;
    let pragma = |name| db.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    match (pragma("application_id")?, pragma("user_version")?) {
        (APPLICATION_ID, COURSE_STORE_VERSION) => {}
        (APPLICATION_ID, newer @ COURSE_STORE_VERSION..) => Err(CourseStoreProblem::Newer(newer))?,
        _ => Err(CourseStoreProblem::Foreign)?,
    }
    db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;")?;
    let seed: String = db.query_row("SELECT seed FROM course", [], |row| row.get(0))?;
    Ok((db, seed.parse().map_err(|_| CourseStoreProblem::Damaged)?))
}

impl CourseStore {
    pub fn open(path: &Path) -> Result<CourseStore> {
        let path = path.to_owned();
        match connect(&path) {
            Ok((db, seed)) => Ok(CourseStore { path, connection: Mutex::new(db), seed }),
            Err(problem) => Err(CourseError::Store { path, problem }),
        }
    }

    fn read<T>(&self, read: impl FnOnce(&Connection) -> Stored<T>) -> Result<T> {
        let read = read(&self.connection.lock());
        read.map_err(|problem| CourseError::Store { path: self.path.clone(), problem })
    }

    /// Makes all of the changes or none.
    fn write<T>(&self, write: impl FnOnce(&Connection) -> Stored<T>) -> Result<T> {
        self.read(|db| {
            let transaction =
                rusqlite::Transaction::new_unchecked(db, TransactionBehavior::Immediate)?;
            let written = write(db)?;
            transaction.commit()?;
            Ok(written)
        })
    }

    pub fn seed(&self) -> Seed {
        self.seed
    }

    /// It changes when a student is added who is not on the roster, and at each release.
    pub fn revision(&self) -> Result<i64> {
        let sql = "SELECT (SELECT count(*) FROM releases)
            + (SELECT count(*) FROM students WHERE student ->> 'origin' != 'roster')";
        self.read(|db| Ok(db.prepare_cached(sql)?.query_row([], |row| row.get(0))?))
    }

    pub fn students(&self) -> Result<Vec<KnownStudent>> {
        self.read(|db| json_rows(db, "SELECT student FROM students ORDER BY rowid", []))
    }

    pub fn add_students(&self, students: &[KnownStudent]) -> Result<()> {
        self.write(|db| students.iter().try_for_each(|student| add_student(db, student)))
    }

    /// Adds versions with their senders and bots, and gives each its id.
    pub fn add_versions(
        &self,
        new: &mut [(Version, KnownStudent, Option<NamedBot>)],
    ) -> Result<()> {
        self.write(|db| {
            for (version, sender, bot) in new {
                add_student(db, sender)?;
                let next = "SELECT coalesce(max(id), 0) + 1 FROM versions";
                version.id = db.prepare_cached(next)?.query_row([], |row| row.get(0))?;
                let files = bot.as_ref().map(NamedBot::submission);
                db.prepare_cached("INSERT INTO versions VALUES (?1, ?2, ?3, ?4, ?5, 0)")?.execute(
                    (
                        version.id,
                        &version.assignment,
                        id_key(&version.sender),
                        to_json(version),
                        files.map(|files| &files.entry),
                    ),
                )?;
                let mut insert = db.prepare_cached("INSERT INTO files VALUES (?1, ?2, ?3)")?;
                for (path, contents) in files.iter().flat_map(|it| &it.files) {
                    insert.execute((version.id, path, contents))?;
                }
            }
            Ok(())
        })
    }

    pub fn update_version(&self, version: &Version) -> Result<()> {
        let sql = "UPDATE versions SET version = ?2 WHERE id = ?1";
        self.write(|db| Ok(db.execute(sql, (version.id, to_json(version))).map(drop)?))
    }

    /// The versions from downloads stop counting. They stay, since a released grade may name one.
    pub fn forget_downloads(&self, assignment: &str) -> Result<()> {
        let sql = "UPDATE versions SET forgotten = 1
            WHERE assignment = ?1 AND version ->> 'download' IS NOT NULL";
        self.write(|db| Ok(db.execute(sql, [assignment]).map(drop)?))
    }

    pub fn version(&self, id: i64) -> Result<Option<Version>> {
        self.read(|db| Ok(json_rows(db, "SELECT version FROM versions WHERE id = ?1", [id])?.pop()))
    }

    /// `sender` is the key of an id.
    pub fn versions_by(&self, assignment: &str, sender: &str) -> Result<Vec<Version>> {
        let sql = "SELECT version FROM versions
            WHERE assignment = ?1 AND sender = ?2 AND NOT forgotten";
        self.read(|db| json_rows(db, sql, [assignment, sender]))
    }

    pub fn versions(&self, assignment: &str) -> Result<Vec<Version>> {
        let sql = "SELECT version FROM versions WHERE assignment = ?1 AND NOT forgotten";
        self.read(|db| json_rows(db, sql, [assignment]))
    }

    /// The versions of all assignments that came from a download, the earliest first.
    pub fn downloaded_versions(&self) -> Result<Vec<Version>> {
        let sql = "SELECT version FROM versions
            WHERE NOT forgotten AND version ->> 'download' IS NOT NULL ORDER BY id";
        self.read(|db| json_rows(db, sql, []))
    }

    /// The names of the assignments that have work.
    pub fn assignments(&self) -> Result<Vec<String>> {
        let sql =
            "SELECT json_quote(assignment) FROM versions WHERE NOT forgotten GROUP BY assignment";
        self.read(|db| json_rows(db, sql, []))
    }

    pub fn bot(&self, version: &Version) -> Result<Option<NamedBot>> {
        self.read(|db| {
            let mut entry = db.prepare_cached("SELECT entry FROM versions WHERE id = ?1")?;
            let Some(entry) = entry.query_row([version.id], |row| row.get(0))? else {
                return Ok(None);
            };
            let sql = "SELECT path, contents FROM files WHERE version = ?1 ORDER BY rowid";
            let mut files = db.prepare_cached(sql)?;
            let files = files.query_map([version.id], |row| Ok((row.get(0)?, row.get(1)?)))?;
            let (name, files) = ("bot".to_owned(), files.collect::<Result<_, _>>()?);
            let bot = NamedBot::new("bot", Submission { name, entry, files });
            (hash_text(&bot) == version.hash)
                .then_some(Some(bot))
                .ok_or(CourseStoreProblem::Damaged)
        })
    }

    /// Which of an assignment's grading seeds each of these files is graded on. Files that are new
    /// get one that no release has disclosed.
    pub fn grading_rounds(&self, assignment: &str, hashes: &[&str]) -> Result<Vec<u32>> {
        self.write(|db| {
            let mut insert = db.prepare_cached(
                "INSERT OR IGNORE INTO grading_rounds
                 SELECT ?1, ?2, count(*) FROM releases WHERE assignment = ?1",
            )?;
            let sql = "SELECT round FROM grading_rounds WHERE assignment = ?1 AND hash = ?2";
            let mut select = db.prepare_cached(sql)?;
            let round = |hash: &&str| {
                insert.execute([assignment, hash])?;
                Ok(select.query_row([assignment, hash], |row| row.get(0))?)
            };
            hashes.iter().map(round).collect()
        })
    }

    /// What [`CourseStore::grading_rounds`] would give these files, without writing it down.
    pub fn grading_round(&self, assignment: &str, hash: &str) -> Result<u32> {
        let sql = "SELECT coalesce(
            (SELECT round FROM grading_rounds WHERE assignment = ?1 AND hash = ?2),
            (SELECT count(*) FROM releases WHERE assignment = ?1))";
        self.read(|db| Ok(db.query_row(sql, [assignment, hash], |row| row.get(0))?))
    }

    /// Each released assignment's grades.
    pub fn released(&self) -> Result<HashMap<String, Vec<StudentGrade>>> {
        let sql = "SELECT '[' || json_quote(assignment) || ',' || grades || ']' FROM releases
            WHERE id IN (SELECT max(id) FROM releases GROUP BY assignment)";
        self.read(|db| Ok(json_rows::<(String, _)>(db, sql, [])?.into_iter().collect()))
    }

    pub fn release(&self, assignment: &str, now: Timestamp, grades: &[StudentGrade]) -> Result<()> {
        let sql = "INSERT INTO releases (assignment, time, grades) VALUES (?1, ?2, ?3)";
        let row = (assignment, now.to_string(), to_json(&grades));
        self.write(|db| Ok(db.execute(sql, row).map(drop)?))
    }

    /// Keeps rule files, and gives the hash under which they are kept.
    pub fn add_rules(&self, files: &[SourceFile]) -> Result<String> {
        let files = to_json(&files);
        let hash = blake3::hash(files.as_bytes()).to_string();
        let sql = "INSERT OR IGNORE INTO rules VALUES (?1, ?2)";
        self.write(|db| Ok(db.execute(sql, [&hash, &files])?))?;
        Ok(hash)
    }

    pub fn rules(&self, hash: &str) -> Result<Vec<SourceFile>> {
        let sql = "SELECT files FROM rules WHERE hash = ?1";
        self.read(|db| json_rows(db, sql, [hash])?.pop().ok_or(CourseStoreProblem::Damaged))
    }

    /// An assignment's last report, with the stamp of all that it was made from.
    pub fn report(&self, assignment: &str) -> Result<Option<([u8; 32], AssignmentReport)>> {
        let sql = "SELECT stamp, report FROM reports WHERE assignment = ?1";
        let row: Option<(_, String)> = self.read(|db| {
            Ok(db.query_row(sql, [assignment], |row| Ok((row.get(0)?, row.get(1)?))).optional()?)
        })?;
        Ok(row.and_then(|(stamp, report)| Some((stamp, serde_json::from_str(&report).ok()?))))
    }

    pub fn set_report(&self, stamp: [u8; 32], report: &AssignmentReport) -> Result<()> {
        let row = (&report.name, stamp, to_json(report));
        self.write(|db| {
            Ok(db.execute("REPLACE INTO reports VALUES (?1, ?2, ?3)", row).map(drop)?)
        })
    }
}
