//! From what a teacher downloads to named bots, with a list that accounts for everybody.
//!
//! A source is listed and divided among its senders, and each one's files are read in memory. What
//! is wrong with one student's files is that student's problem and stops nothing.

mod alone;
mod archives;
mod imports;
mod latest;
mod listed_file;
mod listing;
mod lms;
mod names;
mod owners;
mod plain;
mod sent_files;
mod submission_list;

use std::path::{Path, PathBuf};

use agon_runner::bots::{self, BotError, NamedBot};
pub use alone::read_one;
pub use listed_file::{ReadError, is_garbled};
pub use lms::is_download_name;
pub use names::looks_like_an_id;
pub use owners::owner_of;
use rayon::prelude::*;
pub use sent_files::{SubmissionError, read_upload};
pub(crate) use submission_list::one_line;
pub use submission_list::{
    IdKind, IgnoredFile, Lms, LmsAccount, SentAt, SubmissionList, Submitter,
};

use self::listing::FileOrFolder;
use self::sent_files::{ReadSubmission, SentFiles};
use crate::roster::Roster;

#[derive(Debug, thiserror::Error)]
pub enum IntakeError {
    #[error(transparent)]
    Bot(#[from] BotError),
    #[error("{}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: ReadError },
    #[error("{}: there is no bot or submission in it", path.display())]
    Empty { path: PathBuf },
}

/// The usable bots, under the names that the list of submissions gives them.
pub struct Intake {
    pub bots: Vec<NamedBot>,
    pub submissions: SubmissionList,
}

/// Reads bundled bots, files, folders and archives, and keeps each student's latest work. The paths
/// in `except`, such as the rules and the output folder, are passed over where a folder holds them.
/// Nobody gets a reference bot's name.
pub fn gather(
    sources: &[String],
    game: &str,
    except: &[&Path],
    references: &[NamedBot],
    roster: Option<&Roster>,
) -> Result<Intake, IntakeError> {
    // A student whose file serves as a reference bot still gets a grade.
    let is_a_students = |path: &Path| path.iter().any(|it| is_download_name(&it.to_string_lossy()));
    let except = except.iter().filter(|path| !is_a_students(path) || path.is_dir());
    let except: Vec<PathBuf> = except.filter_map(|path| path.canonicalize().ok()).collect();
    let (mut read, mut ignored) = (Vec::new(), Vec::new());
    for source in sources {
        let path = Path::new(source);
        let files = if path.is_dir() && agon_bots::find(game, source).is_none() {
            listing::of_folder(path, &except)
        } else if archives::can_open(source) {
            archives::list_source(path)
        } else {
            read.push(single(source, game, read.len())?);
            continue;
        };
        let downloads = files
            .and_then(|files| split(listing::top_level(files), path, roster, &mut ignored))
            .map_err(|cause| IntakeError::Unreadable { path: path.to_owned(), cause })?;
        if downloads.iter().all(Vec::is_empty) {
            return Err(IntakeError::Empty { path: path.to_owned() });
        }
        for all_sent in downloads {
            // Any number will do that grows from one download to the next.
            let download = read.len();
            read.par_extend(all_sent.into_par_iter().map(|sent| sent.read(download)));
        }
    }
    let absent = roster.map(|roster| owners::assign(roster, &mut read)).unwrap_or_default();
    let mut read = latest::of_each_sender(read);
    names::make_unique(&mut read, &references.iter().map(|bot| bot.name.clone()).collect());
    read.sort_by_cached_key(|one| (one.submitter.name.to_lowercase(), one.submitter.name.clone()));
    let named = |one: &mut ReadSubmission| Some(one.bot.take()?.renamed(&one.submitter.name));
    let bots = read.iter_mut().filter_map(named).collect();
    let submitters = read.into_iter().map(|one| one.submitter).collect();
    Ok(Intake { bots, submissions: SubmissionList { submitters, ignored, absent } })
}

/// A bundled bot or a file. A name that is neither is the teacher's slip, not a student's.
fn single(source: &str, game: &str, download: usize) -> Result<ReadSubmission, BotError> {
    let path = Path::new(source);
    let (name, bot, problem) = match bots::load(source, game) {
        Ok(bot) => (bot.name.clone(), Some(bot), None),
        Err(error) if path.is_file() && bots::is_code(source) => {
            (names::of_path(path), None, Some(error.to_string()))
        }
        Err(_) if path.is_file() && archives::kind(source).is_some() => {
            (names::of_path(path), None, Some(ReadError::OtherArchive.to_string()))
        }
        Err(error) => return Err(error),
    };
    let folder = path.parent().filter(|_| path.is_file()).map(names::of_path);
    let file = path.file_name().map(|file| file.to_string_lossy().into_owned());
    let other_names = [file, folder, Some(source.to_owned())].into_iter().flatten().collect();
    let bundled = bot.as_ref().is_some_and(NamedBot::is_bundled);
    let submitter = Submitter { problem, bundled, ..Submitter::new(&name, source) };
    Ok(ReadSubmission {
        submitter,
        other_names,
        upload_number: None,
        modified: None,
        download,
        bot,
    })
}

/// Divides a source's files among their senders, for each download that it holds.
fn split(
    mut tops: Vec<FileOrFolder>,
    source: &Path,
    roster: Option<&Roster>,
    ignored: &mut Vec<IgnoredFile>,
) -> Result<Vec<Vec<SentFiles>>, ReadError> {
    let mut origin = source.display().to_string();
    let mut is_repository = source.join(".git").exists();
    let mut is_in_archive = false;
    loop {
        let (mut all_sent, mut rest) = lms::claim(tops, &origin, roster);
        let mut possible = rest.iter().enumerate().filter(|(_, top)| top.may_hold_a_bot());
        let only = possible.next().filter(|_| all_sent.is_empty() && possible.next().is_none());
        let wrapper =
            only.filter(|(_, top)| top.is_folder || top.is_readable_archive() && !is_in_archive);
        let Some((at, _)) = wrapper else {
            let is_shared = !all_sent.is_empty();
            if !is_shared && let Some(downloads) = as_downloads(&rest, &origin, roster, ignored) {
                return Ok(downloads);
            }
            let plain = plain::PlainSource { source, is_repository, is_shared };
            all_sent.extend(plain::claim(rest, &origin, &plain, ignored));
            return Ok(vec![all_sent]);
        };
        let wrapper = rest.swap_remove(at);
        ignored.extend(rest.iter().map(|top| plain::passed_over(top, &origin)));
        origin = format!("{origin}/{}", wrapper.name);
        is_repository |= Path::new(&origin).join(".git").exists();
        is_in_archive |= !wrapper.is_folder;
        tops = wrapper.open()?;
    }
}

/// The submissions in each of `tops`, if these are several downloads and nothing else.
fn as_downloads(
    tops: &[FileOrFolder],
    origin: &str,
    roster: Option<&Roster>,
    ignored: &mut Vec<IgnoredFile>,
) -> Option<Vec<Vec<SentFiles>>> {
    let (possible, other): (Vec<_>, Vec<_>) = tops.iter().partition(|top| top.may_hold_a_bot());
    let mut passed: Vec<_> = other.iter().map(|top| plain::passed_over(top, origin)).collect();
    let as_download = |top: &&FileOrFolder| {
        let mut origin = format!("{origin}/{}", top.name);
        let mut inside = top.open().ok()?;
        if let [wrapper] = &inside[..]
            && wrapper.is_folder
            && !is_download_name(&wrapper.name)
        {
            origin = format!("{origin}/{}", wrapper.name);
            inside = wrapper.open().ok()?;
        }
        let (all_sent, rest) = lms::claim(inside, &origin, roster);
        passed.extend(rest.iter().map(|top| plain::passed_over(top, &origin)));
        (!all_sent.is_empty() && !rest.iter().any(FileOrFolder::may_hold_a_bot)).then_some(all_sent)
    };
    let downloads: Vec<_> = possible.iter().map(as_download).collect::<Option<_>>()?;
    // A student's own file may happen to be named like one from a download, but hardly two.
    downloads.iter().any(|all_sent| all_sent.len() > 1).then(|| {
        ignored.append(&mut passed);
        downloads
    })
}
