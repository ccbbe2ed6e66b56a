//! Reads `course.toml`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use agon_runner::bots::Hash;
use jiff::tz::TimeZone;

use super::assignment::{self, Assignment, CompiledGames};
use super::error::suggestion;
use super::toml_file::{MistakeKind, TomlEntry, TomlFile, TomlKeys};
use super::{CONFIG_FILE, CourseError, Result, TERM, stamp, time};
use crate::grades::Rubric;
use crate::intake::Lms;
use crate::settings::{OF_ONE_GAME, POINTS};

const COURSE_KEYS: [&str; 6] =
    ["title", "time_zone", "platform", "real_names", "assignments", "term"];
/// Names in the results' folder that no assignment may have.
const RESERVED: [&str; 2] = [TERM, "server"];

pub struct CourseConfig {
    pub title: String,
    pub time_zone: Option<TimeZone>,
    /// The platform whose ids the roster has.
    pub platform: Option<Lms>,
    pub real_names: bool,
    pub assignments: Vec<Assignment>,
    /// Where the term's grade goes in a gradebook.
    pub term: Rubric,
    /// All that this was read from, and the stamp of those files.
    pub files: Vec<PathBuf>,
    pub stamp: Hash,
}

impl CourseConfig {
    pub fn read(folder: &Path) -> Result<CourseConfig> {
        let path = folder.join(CONFIG_FILE);
        let before = stamp::of_files(std::slice::from_ref(&path));
        let file = TomlFile::read(&path)?;
        let keys = file.keys()?;
        let shared = assignment::SHARED_KEYS.iter().chain(&assignment::RUBRIC_KEYS);
        keys.allow(&Vec::from_iter(COURSE_KEYS.iter().chain(shared).copied()))?;
        let zone = keys.text("time_zone")?.map(|name| time::time_zone(name.trim()));
        let time_zone = zone.transpose().map_err(keys.blame("time_zone"))?;
        let platform = match keys.text("platform")?.map(|name| name.to_lowercase()).as_deref() {
            None => None,
            Some("canvas") => Some(Lms::Canvas),
            Some("blackboard") => Some(Lms::Blackboard),
            Some(_) => {
                let wanted = "\"canvas\" or \"blackboard\"; for Moodle, give a `worksheet` instead";
                return Err(keys.wrong("platform", wanted).into());
            }
        };
        let title = keys.text("title")?.unwrap_or_else(|| "Bot course".to_owned());
        let mut term = Rubric::default();
        if let Some(entry) = keys.entry("term") {
            let keys = keys.table(entry, "[term]")?;
            keys.allow(&assignment::GRADEBOOK_KEYS)?;
            term = assignment::read_gradebook(&keys, folder)?;
        }
        term.assignment.get_or_insert_with(|| title.clone());
        let real_names = keys.flag("real_names")?;
        let assignments = read_assignments(&keys, folder, time_zone.as_ref())?;

        let used = assignments.iter().flat_map(|assignment| assignment.files.iter().cloned());
        let files = Vec::from_iter(BTreeSet::from_iter(used.chain([path.clone()])));
        // A file that was saved while it was read must be read again.
        let is_current = before == stamp::of_files(&[path]);
        let stamp = if is_current { stamp::of_files(&files) } else { Hash::default() };
        Ok(CourseConfig { title, time_zone, platform, real_names, assignments, term, files, stamp })
    }

    pub fn assignment(&self, name: &str) -> Result<&Assignment> {
        self.assignments.iter().find(|assignment| assignment.name == name).ok_or_else(|| {
            let hint = suggestion(name, self.assignments.iter().map(|it| &it.name[..]));
            CourseError::NoAssignment { name: name.to_owned(), hint }
        })
    }
}

fn read_assignments(
    top: &TomlKeys<'_>,
    folder: &Path,
    zone: Option<&TimeZone>,
) -> Result<Vec<Assignment>> {
    let heading = "[assignments.week1]";
    let Some(entry) = top.entry("assignments") else {
        let kind = MistakeKind::Missing { key: "assignments", example: heading };
        return Err(top.mistake("assignments", kind).into());
    };
    let all = top.table(entry, heading)?;
    let (mut assignments, mut games) = (Vec::<Assignment>::new(), CompiledGames::default());
    for entry in &all.entries {
        let (name, mut keys) = (&entry.key, all.table(entry, heading)?);
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
        let earlier = assignments.iter().map(|it| &it.name[..]);
        let is_taken = earlier.chain(RESERVED).any(|other| other.eq_ignore_ascii_case(name));
        let wanted = match name {
            _ if !(1..=50).contains(&name.len()) || !name.chars().all(is_plain) => {
                Some("a short name of letters, digits, `-` and `_`; put the full one in `title`")
            }
            _ if is_taken => Some("given another name, since the folder of that name is in use"),
            _ => None,
        };
        if let Some(wanted) = wanted {
            return Err(keys.mistake("", MistakeKind::value(name, wanted)).into());
        }
        let known = [
            &assignment::OWN_KEYS[..],
            &assignment::SHARED_KEYS,
            &assignment::KNOCKOUT_KEYS,
            &assignment::RUBRIC_KEYS,
            &assignment::GRADEBOOK_KEYS,
        ];
        keys.allow(&known.concat())?;
        if let Some(other) = keys.text("seeded_from")?
            && other != TERM
            && !all.entries.iter().any(|entry| entry.key == other)
        {
            let hint = suggestion(&other, all.entries.iter().map(|it| &it.key[..]).chain([TERM]));
            let wanted = format!("an assignment's name or \"{TERM}\"; {hint}");
            return Err(keys.wrong("seeded_from", wanted).into());
        }
        inherit(&mut keys, top)?;
        assignments.push(Assignment::read(name, &keys, folder, zone, &mut games)?);
    }
    Ok(assignments)
}

/// Adds the settings from the top of the file that an assignment does not replace.
fn inherit<'a>(own: &mut TomlKeys<'a>, top: &TomlKeys<'a>) -> Result<()> {
    let has_points = POINTS.iter().any(|key| own.entry(key).is_some());
    let usual_game = top.text("game")?;
    let is_other_game = own.text("game")?.zip(usual_game).is_some_and(|(own, usual)| own != usual);
    let is_one_of = |entry: &TomlEntry<'_>, keys: &[&str]| keys.iter().any(|key| entry.is(key));
    let is_replaced = |entry: &&TomlEntry<'a>| {
        is_one_of(entry, &COURSE_KEYS)
            || own.entry(&entry.key.replace('-', "_")).is_some()
            || has_points && is_one_of(entry, &POINTS)
            || is_other_game && (is_one_of(entry, &OF_ONE_GAME) || entry.is("against"))
    };
    let inherited = Vec::from_iter(top.entries.iter().filter(|it| !is_replaced(it)).cloned());
    own.entries.extend(inherited);
    Ok(())
}
