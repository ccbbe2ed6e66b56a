//! Reads what one student sent, within limits, and makes a bot of it.

use std::collections::VecDeque;

use agon_core::listed;
use agon_runner::bots::{self, defines_decide, is_code};
use rayon::prelude::*;

use super::listing::{Item, MAX_INNER_ZIP_BYTES, is_zip};
use super::{Found, Submitter};

const MAX_CODE_BYTES: u64 = bots::MAX_BYTES as u64;
/// The most files in one submission, those in its zips included.
const MAX_FILES: usize = 10_000;
/// The deepest that zips nest within a submission.
const MAX_NESTING: usize = 3;
const OTHER_ARCHIVES: [&str; 7] = [".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz"];

/// What one student sent.
pub struct SentFiles {
    pub submitter: Submitter,
    pub other_names: Vec<String>,
    pub items: Vec<Item>,
}

type Files = Vec<(String, Vec<u8>)>;

/// Unpacks on every core, since zips within zips can be large.
pub fn unpack_all(parcels: Vec<SentFiles>) -> Vec<Found> {
    let unpacked: Vec<_> = parcels.par_iter().map(SentFiles::unpack).collect();
    let found = |(parcel, (submitter, bot)): (SentFiles, _)| Found {
        submitter,
        other_names: parcel.other_names,
        bot,
    };
    parcels.into_iter().zip(unpacked).map(found).collect()
}

/// Says which file a bot starts from, if only its name settled that.
fn choice_of_entry(bot: &bots::NamedBot) -> Option<String> {
    let agon_scripting::Submission { entry, files, .. } = bot.submission();
    let others = files.iter().filter(|(path, text)| path != entry && defines_decide(path, text));
    let others = listed(others.map(|(path, _)| path), 5);
    (!others.is_empty()).then(|| format!("it starts from {entry}, not from {others}"))
}

impl SentFiles {
    pub fn new(submitter: Submitter, items: Vec<Item>) -> SentFiles {
        SentFiles { submitter, other_names: Vec::new(), items }
    }

    fn unpack(&self) -> (Submitter, Option<bots::NamedBot>) {
        let mut submitter = self.submitter.clone();
        let bot = self.read_code(&mut submitter.notes).and_then(|files| {
            bots::from_files(&submitter.name, files).map_err(|error| error.to_string())
        });
        submitter.notes.extend(bot.as_ref().ok().and_then(choice_of_entry));
        submitter.problem = bot.as_ref().err().cloned();
        (submitter, bot.ok())
    }

    fn read_code(&self, notes: &mut Vec<String>) -> Result<Files, String> {
        let mut queue: VecDeque<_> = self.items.iter().map(|item| (item.clone(), 0)).collect();
        let (mut files, mut others, mut skipped) = (Files::new(), Vec::new(), Vec::new());
        let (mut code_left, mut zips_left) = (MAX_CODE_BYTES, MAX_INNER_ZIP_BYTES);
        let mut count = 0;
        while let Some((item, nesting)) = queue.pop_front() {
            count += 1;
            if count + queue.len() > MAX_FILES {
                return Err(format!("it has more than {MAX_FILES} files; send only the bot's"));
            }
            let mut skip = |why: &str| skipped.push(format!("{} ({why})", item.path));
            if let Some(why) = item.refusal() {
                skip(why);
            } else if item.is_folder() {
                continue;
            } else if is_code(&item.path) {
                let bytes =
                    item.read(&mut code_left).map_err(|why| format!("{}: {why}", item.path))?;
                let most = MAX_CODE_BYTES >> 20;
                let too_large = || format!("with {}, its code is larger than {most} MB", item.path);
                let bytes = bytes.ok_or_else(too_large)?;
                files.push((item.path, bytes));
            } else if is_zip(&item.path) && nesting == MAX_NESTING {
                skip(&format!("zips may nest {MAX_NESTING} deep"));
            } else if is_zip(&item.path) {
                match item.unzip(&mut zips_left) {
                    Ok(inner) => {
                        let folder = &item.path[..item.path.len() - ".zip".len()];
                        for mut inner in inner {
                            inner.path = format!("{folder}/{}", inner.path);
                            queue.push_back((inner, nesting + 1));
                        }
                    }
                    Err(why) => skip(&why),
                }
            } else if OTHER_ARCHIVES.iter().any(|end| item.path.to_lowercase().ends_with(end)) {
                skip("only zip archives are opened");
            } else {
                others.push(item.path);
            }
        }
        if files.is_empty() {
            skipped.extend(others);
            return Err(match skipped.is_empty() {
                true => "it is empty".to_owned(),
                false => format!(
                    "it has no bot file, only {}; a bot's file ends in {}",
                    listed(skipped, 5),
                    bots::endings()
                ),
            });
        }
        if !skipped.is_empty() {
            notes.push(format!("not read: {}", listed(skipped, 5)));
        }
        Ok(files)
    }
}
