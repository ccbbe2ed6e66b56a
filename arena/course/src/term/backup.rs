//! Copies a course while it is in use.

use std::fs;
use std::path::Path;

use rusqlite::Connection;

use super::error::io_at;
use super::{Course, CourseError, RESULTS, Result};

/// What a run makes again in each folder of results.
const OUTPUTS: [&str; 4] = ["site", "feedback", "grades", "data"];
/// SQLite's own files beside a database, locks, and files that are being written.
const PASSING: [&str; 5] = ["-wal", "-shm", "-journal", ".lock", ".part"];

impl Course {
    /// Makes a new folder `to` that holds the course, but for git's files and for the sites,
    /// feedback and grade files that a run writes again.
    pub fn backup(&self, to: &Path) -> Result<()> {
        let from = self.folder.canonicalize().map_err(io_at(&self.folder))?;
        let to = std::path::absolute(to).map_err(io_at(to))?;
        let parent = to.parent().unwrap_or(&to);
        fs::create_dir_all(parent).map_err(io_at(parent))?;
        if to.exists() || parent.canonicalize().map_err(io_at(parent))?.starts_with(&from) {
            return Err(CourseError::BackupPlace(to));
        }
        // A backup that was cut short must not pass for a whole one.
        let draft = tempfile::Builder::new().prefix(".backup").tempdir_in(parent);
        let draft = draft.map_err(io_at(parent))?;
        let results = from.join(RESULTS);
        let is_wanted = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let is_output = entry.depth() == 3 && OUTPUTS.contains(&&*name);
            let is_passing = PASSING.iter().any(|ending| name.ends_with(ending));
            name != ".git" && !(entry.path().starts_with(&results) && (is_output || is_passing))
        };
        let entries = walkdir::WalkDir::new(&from).min_depth(1).into_iter().filter_entry(is_wanted);
        for entry in entries {
            let entry = entry.map_err(|error| io_at(&from)(error.into()))?;
            let path = entry.path();
            let copy = draft.path().join(path.strip_prefix(&from).unwrap_or(path));
            if entry.file_type().is_dir() {
                fs::create_dir(&copy).map_err(io_at(&copy))?;
            } else if path.starts_with(&results)
                && path.extension().is_some_and(|it| it == "sqlite")
            {
                let failure = |error: rusqlite::Error| CourseError::Store {
                    path: path.to_owned(),
                    problem: error.into(),
                };
                copy_database(path, &copy).map_err(failure)?;
            } else if entry.file_type().is_file() || entry.depth() == 1 && path.is_file() {
                fs::copy(path, &copy).map_err(io_at(path))?;
            }
        }
        // It holds the students' work and their links.
        #[cfg(unix)]
        fs::set_permissions(draft.path(), std::os::unix::fs::PermissionsExt::from_mode(0o700))
            .map_err(io_at(&to))?;
        fs::rename(draft.keep(), &to).map_err(io_at(&to))
    }
}

fn copy_database(from: &Path, to: &Path) -> rusqlite::Result<()> {
    let db = Connection::open(from)?;
    db.busy_timeout(std::time::Duration::from_secs(60))?;
    db.execute("VACUUM INTO ?1", [to.to_string_lossy()]).map(drop)
}
