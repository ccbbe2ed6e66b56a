//! From what a teacher downloads to named bots, with a roster that accounts for everybody.
//!
//! A source is listed, split into one parcel per student, and each parcel unpacked in memory. What
//! is wrong with one parcel is that student's problem and stops nothing.

mod listing;
mod lms;
mod names;
mod plain;
mod sent_files;
mod submission_list;

use std::path::{Path, PathBuf};

use agon_runner::bots::{self, BotError, NamedBot};
pub use submission_list::{IgnoredFile, Lms, LmsAccount, SubmissionList, Submitter};

use self::listing::Item;
use self::sent_files::SentFiles;

#[derive(Debug, thiserror::Error)]
pub enum IntakeError {
    #[error(transparent)]
    Bot(#[from] BotError),
    #[error("{}: {cause}", path.display())]
    Source { path: PathBuf, cause: String },
}

/// The usable bots, under the names that the roster gives them.
pub struct Intake {
    pub bots: Vec<NamedBot>,
    pub submissions: SubmissionList,
}

/// A submitter whose name may still clash with another's.
struct Found {
    submitter: Submitter,
    /// Longer names, to be tried in order if it does.
    other_names: Vec<String>,
    bot: Option<NamedBot>,
}

/// Reads bundled bots, files, folders and zips. The paths in `except`, such as the rules and the
/// output folder, are passed over where a folder holds them. Nobody gets a reference bot's name.
pub fn gather(
    sources: &[String],
    game: &str,
    except: &[&Path],
    references: &[NamedBot],
) -> Result<Intake, IntakeError> {
    let except: Vec<PathBuf> = except.iter().filter_map(|path| path.canonicalize().ok()).collect();
    let (mut found, mut ignored) = (Vec::new(), Vec::new());
    for source in sources {
        let path = Path::new(source);
        let failure = |cause| IntakeError::Source { path: path.to_owned(), cause };
        let items = if path.is_dir() && agon_bots::find(game, source).is_none() {
            listing::of_folder(path, &except).map_err(failure)?
        } else if listing::is_zip(source) {
            listing::of_zip_file(path).map_err(failure)?
        } else {
            found.push(single(source, game)?);
            continue;
        };
        let parcels = split(items, path, &mut ignored).map_err(failure)?;
        if parcels.is_empty() {
            return Err(failure("there is no bot or submission in it".to_owned()));
        }
        found.extend(sent_files::unpack_all(parcels));
    }
    names::make_unique(&mut found, &references.iter().map(|bot| bot.name.clone()).collect());
    found.sort_by_cached_key(|one| (one.submitter.name.to_lowercase(), one.submitter.name.clone()));
    let named = |one: &mut Found| Some(one.bot.take()?.renamed(&one.submitter.name));
    let bots = found.iter_mut().filter_map(named).collect();
    let submitters = found.into_iter().map(|one| one.submitter).collect();
    Ok(Intake { bots, submissions: SubmissionList { submitters, ignored } })
}

/// A bundled bot or a file. A name that is neither is the teacher's slip, not a student's.
fn single(source: &str, game: &str) -> Result<Found, BotError> {
    let path = Path::new(source);
    let (name, bot) = match bots::load(source, game) {
        Ok(bot) => (bot.name.clone(), Ok(bot)),
        Err(error) if path.is_file() && bots::is_code(source) => {
            (names::of_path(path), Err(error.to_string()))
        }
        Err(error) => return Err(error),
    };
    let folder = path.parent().filter(|_| path.is_file()).map(names::of_path);
    let file = path.file_name().map(|file| file.to_string_lossy().into_owned());
    let other_names = [file, folder, Some(source.to_owned())].into_iter().flatten().collect();
    let (problem, bundled) =
        (bot.as_ref().err().cloned(), bot.as_ref().is_ok_and(NamedBot::is_bundled));
    let submitter = Submitter { problem, bundled, ..Submitter::new(&name, source) };
    Ok(Found { submitter, other_names, bot: bot.ok() })
}

/// Divides a source's files among their senders.
fn split(
    items: Vec<Item>,
    source: &Path,
    ignored: &mut Vec<IgnoredFile>,
) -> Result<Vec<SentFiles>, String> {
    let mut units = listing::units(items);
    let mut origin = source.display().to_string();
    let mut is_repository = source.join(".git").exists();
    let mut zips = 0;
    loop {
        let (mut parcels, rest) = lms::claim(units, &origin);
        let mut possible = rest.iter().enumerate().filter(|(_, unit)| unit.may_hold_a_bot());
        let only = possible.next().filter(|_| parcels.is_empty() && possible.next().is_none());
        let wrapper = only.filter(|(_, unit)| unit.is_folder || unit.is_zip() && zips == 0);
        let Some((at, _)) = wrapper else {
            let whole = plain::Whole { source, is_repository, is_shared: !parcels.is_empty() };
            parcels.extend(plain::claim(rest, &origin, &whole, ignored));
            return Ok(parcels);
        };
        let mut rest = rest;
        let wrapper = rest.swap_remove(at);
        ignored.extend(rest.iter().map(|unit| plain::passed_over(unit, &origin)));
        origin = format!("{origin}/{}", wrapper.name);
        is_repository |= Path::new(&origin).join(".git").exists();
        zips += usize::from(wrapper.is_zip());
        units = listing::units(match wrapper.is_folder {
            true => wrapper.items,
            false => wrapper.items[0].unzip(&mut { listing::MAX_INNER_ZIP_BYTES })?,
        });
    }
}
