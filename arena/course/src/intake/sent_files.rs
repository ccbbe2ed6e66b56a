//! Reads what one student sent, within limits, and makes a bot of it.

use std::collections::VecDeque;

use agon_core::listed;
use agon_runner::bots::{self, BotError, NamedBot, defines_decide, is_code};
use jiff::civil::DateTime;

use super::archives::{self, MAX_INNER_BYTES};
use super::listed_file::{FileContent, ListedFile, ReadError};
use super::submission_list::Submitter;

const MAX_CODE_BYTES: u64 = bots::MAX_BYTES as u64;
/// The most files in one submission, those in its archives included.
const MAX_FILES: usize = 10_000;
/// The deepest that archives nest within a submission.
const MAX_NESTING: usize = 3;

/// Why a student's files make no bot.
#[derive(Debug, thiserror::Error)]
pub enum SubmissionError {
    #[error(transparent)]
    Bot(#[from] BotError),
    #[error("{path}: {cause}")]
    Unreadable { path: String, cause: ReadError },
    #[error("it has more than {MAX_FILES} files; send only the bot's")]
    TooManyFiles,
    #[error("with {path}, its code is larger than {} MB", MAX_CODE_BYTES >> 20)]
    TooMuchCode { path: String },
    #[error("it is empty")]
    Empty,
    #[error(
        "it has no bot file, only {}; a bot's file ends in {}",
        listed(files, 5),
        bots::endings()
    )]
    NoCode { files: Vec<String> },
}

/// What one student sent.
pub struct SentFiles {
    pub submitter: Submitter,
    pub other_names: Vec<String>,
    /// A number that the platform raises with each upload.
    pub upload_number: Option<u128>,
    pub files: Vec<ListedFile>,
}

/// A submission that was read. Its name may still clash with another's.
pub struct ReadSubmission {
    pub submitter: Submitter,
    /// Longer names, to be tried in order if it does.
    pub other_names: Vec<String>,
    pub upload_number: Option<u128>,
    /// When its newest file was changed.
    pub modified: Option<DateTime>,
    /// Which of the downloads, folders and files that were given it came from.
    pub download: usize,
    pub bot: Option<NamedBot>,
}

type CodeFiles = Vec<(String, Vec<u8>)>;

/// Says which file a bot starts from, if only its name settled that.
fn choice_of_entry(bot: &NamedBot) -> Option<String> {
    let agon_scripting::Submission { entry, files, .. } = bot.submission();
    let others = files.iter().filter(|(path, text)| path != entry && defines_decide(path, text));
    let others = listed(others.map(|(path, _)| path), 5);
    (!others.is_empty()).then(|| format!("it starts from {entry}, not from {others}"))
}

impl SentFiles {
    pub fn new(submitter: Submitter, files: Vec<ListedFile>) -> SentFiles {
        SentFiles { submitter, other_names: Vec::new(), upload_number: None, files }
    }

    pub fn read(self, download: usize) -> ReadSubmission {
        let SentFiles { mut submitter, other_names, upload_number, files } = self;
        let modified = files.iter().filter(|it| !it.is_folder()).filter_map(|it| it.modified).max();
        let bot = read_code(files, &mut submitter.notes)
            .and_then(|code| Ok(bots::from_files(&submitter.name, code)?));
        submitter.notes.extend(bot.as_ref().ok().and_then(choice_of_entry));
        submitter.problem = bot.as_ref().err().map(ToString::to_string);
        ReadSubmission { submitter, other_names, upload_number, modified, download, bot: bot.ok() }
    }
}

/// The bot in files that were sent on their own, each with its relative path.
pub fn read_upload(files: Vec<(String, Vec<u8>)>) -> Result<NamedBot, SubmissionError> {
    let listed = |(path, bytes): (String, Vec<u8>)| {
        archives::archived_file(&path, FileContent::Memory(bytes.into()), None)
    };
    let code = read_code(files.into_iter().filter_map(listed).collect(), &mut Vec::new())?;
    Ok(bots::from_files("bot", code)?)
}

fn read_code(
    files: Vec<ListedFile>,
    notes: &mut Vec<String>,
) -> Result<CodeFiles, SubmissionError> {
    let mut queue: VecDeque<_> = files.into_iter().map(|file| (file, 0)).collect();
    let (mut code, mut others, mut skipped) = (CodeFiles::new(), Vec::new(), Vec::new());
    let (mut code_left, mut archives_left) = (MAX_CODE_BYTES, MAX_INNER_BYTES);
    let mut count = 0;
    while let Some((file, nesting)) = queue.pop_front() {
        count += 1;
        if count + queue.len() > MAX_FILES {
            return Err(SubmissionError::TooManyFiles);
        }
        let path = file.path.clone();
        let mut skip = |why: &ReadError| skipped.push(format!("{} ({why})", file.path));
        if let Some(why) = file.refusal() {
            skip(why);
        } else if file.is_folder() {
            continue;
        } else if is_code(&path) {
            match file.read(&mut code_left) {
                Ok(Some(bytes)) => code.push((path, bytes)),
                Ok(None) => return Err(SubmissionError::TooMuchCode { path }),
                Err(cause) => return Err(SubmissionError::Unreadable { path, cause }),
            }
        } else if let Some((_, folder)) = archives::split_ending(&path) {
            let inner = match nesting {
                MAX_NESTING => Err(ReadError::ArchivesTooDeep { most: MAX_NESTING }),
                _ => archives::list_inner(&file, &mut archives_left),
            };
            for mut inner in inner.inspect_err(skip).unwrap_or_default() {
                inner.path = format!("{folder}/{}", inner.path);
                queue.push_back((inner, nesting + 1));
            }
        } else {
            others.push(path);
        }
    }
    if code.is_empty() {
        skipped.extend(others);
        return Err(match skipped.is_empty() {
            true => SubmissionError::Empty,
            false => SubmissionError::NoCode { files: skipped },
        });
    }
    if !skipped.is_empty() {
        notes.push(format!("not read: {}", listed(skipped, 5)));
    }
    Ok(code)
}
