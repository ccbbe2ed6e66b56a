//! Writes a new course.

use std::path::{Path, PathBuf};

use agon_runner::bots::BUNDLED_PREFIX;
use agon_runner::{rules, scaffold};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::{ADJUSTMENTS_FILE, CONFIG_FILE, Course, ROSTER_FILE, Result};

const IGNORED: &str = "# Students' work, grades and sign-in links stay out of git.\n\
    /results/\n/downloads/\n/links.csv\n";

impl Course {
    /// Writes a course with one open assignment, and gives the paths of the new files. It replaces
    /// nothing. A game's own rule files are copied into the course, unless they are there already.
    pub fn create(folder: &Path, game: &str) -> Result<Vec<PathBuf>> {
        let compiled = rules::load(game, &[])?;
        let info = compiled.info();
        let inside = || {
            let path = Path::new(game).canonicalize().ok()?;
            Some(path.strip_prefix(folder.canonicalize().ok()?).ok()?.to_str()?.to_owned())
        };
        let mut copies = Vec::new();
        let game = if game.starts_with(BUNDLED_PREFIX) || rules::is_bundled_name(game) {
            info.name().to_owned()
        } else if let Some(path) = inside() {
            path
        } else {
            copies = super::assignment::own_files(&*compiled, Path::new(game));
            info.source.files[0].name.clone()
        };
        let zone = TimeZone::system();
        let next_week =
            (Timestamp::now() + SignedDuration::from_hours(7 * 24)).to_zoned_datetime(zone.clone());
        let quoted = |text: &str| toml::Value::from(text).to_string();
        let fill = |template: &str| {
            (template.replace("{title}", &quoted(&format!("Bots for {}", info.name()))))
                .replace("{time_zone}", &quoted(zone.iana_name().unwrap_or("UTC")))
                .replace("{date}", &next_week.date().to_string())
                .replace("{game}", &quoted(&game))
        };
        let mut files = vec![(CONFIG_FILE, fill(include_str!("scaffold/course.toml.in")))];
        let optional = [
            (ROSTER_FILE, "name,id,team,email\n".to_owned()),
            (ADJUSTMENTS_FILE, fill(include_str!("scaffold/adjustments.toml.in"))),
            (".gitignore", IGNORED.to_owned()),
        ];
        files.extend(optional.into_iter().filter(|(name, _)| !folder.join(name).exists()));
        files.extend(copies.iter().map(|file| (&file.name[..], file.text.clone())));
        let written = scaffold::write(folder, &files)?;
        let ignore = folder.join(".gitignore");
        let ignored = std::fs::read(&ignore).map_err(super::error::io_at(&ignore))?;
        if !ignored.ends_with(IGNORED.as_bytes()) {
            let both = [&ignored, &b"\n"[..], IGNORED.as_bytes()].concat();
            agon_runner::disk::write_whole(&ignore, &both).map_err(super::error::io_at(&ignore))?;
        }
        Ok(written)
    }
}
