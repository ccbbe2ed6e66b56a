//! A course: a folder that a teacher keeps for a term.
//!
//! The teacher's files say what is asked and of whom, and the course's store keeps what was handed
//! in and released. Everything else is made from these two. Each assignment is an ordinary
//! tournament in a folder of its own.

mod accounts;
mod adjustments;
mod assignment;
mod backup;
mod config;
mod downloads;
mod entrants;
mod error;
mod knockout;
mod people;
mod receipt;
mod release;
mod run;
mod scaffold;
mod stamp;
mod state;
mod store;
mod student_grades;
mod submissions;
mod term_grades;
mod term_report;
#[cfg(test)]
mod tests;
mod time;
mod toml_file;
mod tournament;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use agon_core::Seed;
use agon_runner::bots::{Hash, NamedBot};
use agon_tournament::ladder::grading_seed;
use parking_lot::RwLock;

pub use self::adjustments::{Adjustment, Change};
pub use self::assignment::Assignment;
use self::config::CourseConfig;
pub use self::entrants::Entrant;
use self::error::io_at;
pub use self::error::{CourseError, Result};
pub use self::people::UnknownStudent;
pub use self::release::{PendingChange, Release};
pub use self::run::{AssignmentReport, CourseReport, RunEvent, RunOptions};
pub use self::state::CourseState;
use self::store::CourseStore;
pub use self::store::{COURSE_STORE_VERSION, CourseStoreProblem};
pub use self::student_grades::StudentGrade;
pub use self::submissions::{Upload, Version, Work};
pub use self::term_grades::TermGrade;
pub use self::time::{TimeError, parse_time, show_time};
pub use self::toml_file::{Mistake, MistakeKind};
use crate::grades::{BotGrader, GradingOptions, RubricError};
use crate::report::ALIASES_FILE;
pub use crate::roster::Student;

pub const CONFIG_FILE: &str = "course.toml";
pub const ROSTER_FILE: &str = "roster.csv";
pub const ADJUSTMENTS_FILE: &str = "adjustments.toml";
const RESULTS: &str = "results";
const STORE_FILE: &str = "course.sqlite";
/// Stands in place of an assignment's name for the results of the whole term.
pub const TERM: &str = "term";

/// Several threads may use it at once, and so may several processes.
pub struct Course {
    folder: PathBuf,
    store: CourseStore,
    loaded: RwLock<LoadedState>,
}

/// A state, with the stamps of what it was read from.
#[derive(Clone)]
struct LoadedState {
    state: Arc<CourseState>,
    people_stamp: Hash,
    aliases_stamp: Hash,
}

impl Course {
    pub fn exists(folder: &Path) -> bool {
        folder.join(CONFIG_FILE).is_file()
    }

    pub fn open(folder: &Path) -> Result<Course> {
        if !Course::exists(folder) {
            return Err(CourseError::NoCourse(folder.to_owned()));
        }
        let config = Arc::new(CourseConfig::read(folder)?);
        let store_path = folder.join(RESULTS).join(STORE_FILE);
        if !store_path.exists() {
            // Even an empty store is a change, which a mistake must not make.
            CourseState::read(folder, Arc::clone(&config), None)?;
        }
        let _lock = lock_files(folder)?;
        let store = CourseStore::open(&store_path)?;
        let loaded = RwLock::new(LoadedState::read(folder, config, &store)?);
        Ok(Course { folder: folder.to_owned(), store, loaded })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn results_folder(&self) -> PathBuf {
        self.folder.join(RESULTS)
    }

    /// Where the site, feedback and grades of an assignment, or of the [`TERM`], are written.
    pub fn output_folder(&self, assignment: &str) -> PathBuf {
        self.results_folder().join(assignment)
    }

    /// The course as it was last read without a mistake.
    pub fn state(&self) -> Arc<CourseState> {
        Arc::clone(&self.loaded.read().state)
    }

    /// Reads the course again if something changed, and says whether it did.
    pub fn reload(&self) -> Result<bool> {
        let LoadedState { state, people_stamp, aliases_stamp } = self.loaded.read().clone();
        let has_same_config = stamp::of_files(&state.config.files) == state.config.stamp;
        if has_same_config
            && LoadedState::aliases_stamp(&self.folder) == aliases_stamp
            && LoadedState::people_stamp(&self.folder, &self.store)? == people_stamp
        {
            return Ok(false);
        }
        let config = match has_same_config {
            true => Arc::clone(&state.config),
            false => Arc::new(CourseConfig::read(&self.folder)?),
        };
        let _lock = lock_files(&self.folder)?;
        let loaded = LoadedState::read(&self.folder, config, &self.store)?;
        *self.loaded.write() = loaded;
        Ok(true)
    }

    /// Adds a student who is on no roster.
    pub fn join(&self, name: &str, email: Option<&str>) -> Result<Student> {
        let _lock = lock_files(&self.folder)?;
        let config = Arc::clone(&self.state().config);
        let state = CourseState::read(&self.folder, Arc::clone(&config), Some(&self.store))?;
        let newcomer = state.people.newcomer(name, email)?;
        self.store.add_students(std::slice::from_ref(&newcomer))?;
        let loaded = LoadedState::read(&self.folder, config, &self.store)?;
        *self.loaded.write() = loaded;
        Ok(newcomer.student)
    }

    /// Grades a bot by an assignment's rubric, on deals that no grade depends on.
    pub fn practice_grader(&self, assignment: &str) -> Result<Option<BotGrader>> {
        let state = self.state();
        let assignment = state.assignment(assignment)?;
        let options = GradingOptions {
            // Enough tries would tell a student what the hidden positions ask for.
            positions: assignment.positions.without_hidden(),
            ..assignment.grading_options(self.seed(assignment).derive("practice", 0))
        };
        match BotGrader::new(options) {
            Err(RubricError::NoLadder) => Ok(None),
            grader => Ok(Some(grader.map_err(crate::tournament::ClassError::from)?)),
        }
    }

    /// How an assignment grades this bot, or without one, any new bot. It holds a grading seed.
    pub fn grading_options(
        &self,
        assignment: &str,
        bot: Option<&NamedBot>,
    ) -> Result<GradingOptions> {
        let state = self.state();
        let assignment = state.assignment(assignment)?;
        let hash = bot.map(submissions::hash_text).unwrap_or_default();
        let round = self.store.grading_round(&assignment.name, &hash)?;
        Ok(assignment.grading_options(grading_seed(self.seed(assignment), round.into())))
    }

    /// The secret from which all of an assignment's deals follow. No two assignments share one,
    /// since releasing the first would give away the deals of the second.
    fn seed(&self, assignment: &Assignment) -> Seed {
        let seed = assignment.seed.unwrap_or(self.store.seed());
        seed.derive(&format!("assignment {}", assignment.name), 0)
    }
}

impl LoadedState {
    /// The caller holds the lock of [`lock_files`], since new aliases are written down here.
    fn read(folder: &Path, config: Arc<CourseConfig>, store: &CourseStore) -> Result<LoadedState> {
        let people_stamp = LoadedState::people_stamp(folder, store)?;
        let state = Arc::new(CourseState::read(folder, config, Some(store))?);
        Ok(LoadedState { state, people_stamp, aliases_stamp: LoadedState::aliases_stamp(folder) })
    }

    fn aliases_stamp(folder: &Path) -> Hash {
        stamp::of_files(&[folder.join(ALIASES_FILE)])
    }

    fn people_stamp(folder: &Path, store: &CourseStore) -> Result<Hash> {
        let files = [ROSTER_FILE, ADJUSTMENTS_FILE].map(|file| folder.join(file));
        Ok(agon_runner::hash(&(stamp::of_files(&files), store.revision()?)))
    }
}

/// Waits until no other thread or process is changing the course's students, aliases or adjustments.
fn lock_files(folder: &Path) -> Result<File> {
    let file = lock_file(folder, ".files.lock")?;
    file.lock().map_err(io_at(&folder.join(RESULTS)))?;
    Ok(file)
}

fn lock_file(folder: &Path, name: &str) -> Result<File> {
    let results = folder.join(RESULTS);
    std::fs::create_dir_all(&results).map_err(io_at(&results))?;
    File::options().create(true).append(true).open(results.join(name)).map_err(io_at(&results))
}
