//! Folders and archives that no learning platform made: either one bot, or a bot per file, subfolder
//! and archive, with the modules that those files load.

use std::collections::BTreeSet;
use std::path::Path;

use agon_runner::bots::{defines_decide, is_code};

use super::archives::{self, ArchiveKind};
use super::imports::{MAX_PEEK_BYTES, loaded_names};
use super::listed_file::ListedFile;
use super::listing::FileOrFolder;
use super::names;
use super::sent_files::SentFiles;
use super::submission_list::{IgnoredFile, Submitter};

/// What the parts of a single bot's project are called, as opposed to students.
const PROJECT_PARTS: [&str; 4] = ["bot", "main", "src", "source"];

/// The source that some files and folders make up.
pub struct PlainSource<'a> {
    pub source: &'a Path,
    pub is_repository: bool,
    /// Whether it also holds submissions from a learning platform.
    pub is_shared: bool,
}

struct PossibleBot {
    top: FileOrFolder,
    stem: String,
    /// Whether it may define `decide`.
    decides: bool,
    /// The modules that it loads, if it is a file.
    loads: BTreeSet<String>,
}

impl PossibleBot {
    fn new(top: FileOrFolder) -> PossibleBot {
        let code = top.files.iter().filter(|file| is_code(&file.path));
        let mut texts = code.filter_map(|file| Some((&file.path, file.text(MAX_PEEK_BYTES)?)));
        let (decides, loads) = match top.is_folder {
            true => {
                (texts.any(|(path, text)| defines_decide(path, text.as_bytes())), BTreeSet::new())
            }
            // It counts as a submission, but does not make two bots of one.
            false if archives::kind(&top.name) == Some(ArchiveKind::Other) => {
                (false, BTreeSet::new())
            }
            false => texts.next().map_or((true, BTreeSet::new()), |(path, text)| {
                (
                    defines_decide(path, text.as_bytes()),
                    loaded_names(&text).map(str::to_owned).collect(),
                )
            }),
        };
        let stem = if top.is_folder { top.name.clone() } else { names::stem(&top.name) };
        PossibleBot { top, stem, decides, loads }
    }

    fn is_project_part(&self) -> bool {
        PROJECT_PARTS.contains(&self.stem.to_lowercase().as_str())
    }
}

pub fn passed_over(top: &FileOrFolder, origin: &str) -> IgnoredFile {
    let why = top.files.first().and_then(ListedFile::refusal);
    let why = why.map_or_else(|| "it is not a bot file".to_owned(), ToString::to_string);
    IgnoredFile { path: format!("{origin}/{}", top.name), why }
}

pub fn claim(
    tops: Vec<FileOrFolder>,
    origin: &str,
    plain: &PlainSource<'_>,
    ignored: &mut Vec<IgnoredFile>,
) -> Vec<SentFiles> {
    let (possible, rest): (Vec<_>, Vec<_>) =
        tops.into_iter().partition(FileOrFolder::may_hold_a_bot);
    let candidates: Vec<PossibleBot> = possible.into_iter().map(PossibleBot::new).collect();
    let loaded: BTreeSet<&String> = (candidates.iter())
        .flat_map(|one| one.loads.iter().filter(|name| **name != one.stem))
        .collect();
    let is_header =
        |one: &PossibleBot| one.top.name.ends_with(".h") || one.top.name.ends_with(".hpp");
    let (modules, bots): (Vec<&PossibleBot>, Vec<&PossibleBot>) = (candidates.iter())
        .partition(|one| is_header(one) || loaded.contains(&one.stem) && !one.decides);

    let source_name = names::of_path(plain.source);
    if !plain.is_shared && is_one_bot(&bots, &loaded, plain.is_repository) {
        let tops = candidates.iter().map(|one| &one.top).chain(&rest);
        let files = tops.flat_map(FileOrFolder::files_from_above).collect();
        let mut sent = SentFiles::new(Submitter::new(&source_name, origin), files);
        sent.other_names.push(plain.source.display().to_string());
        return vec![sent];
    }
    ignored.extend(rest.iter().map(|top| passed_over(top, origin)));
    ignored.extend(modules.iter().map(|module| IgnoredFile {
        path: format!("{origin}/{}", module.top.name),
        why: "it is a module for the bots beside it".to_owned(),
    }));
    let sent = |bot: &&PossibleBot| {
        let mut files = bot.top.files.clone();
        files.extend(needed(bot, &modules).iter().flat_map(|module| module.top.files_from_above()));
        let FileOrFolder { name, .. } = &bot.top;
        let mut sent =
            SentFiles::new(Submitter::new(&bot.stem, &format!("{origin}/{name}")), files);
        let within = |name: &str| format!("{source_name}/{name}");
        sent.other_names = vec![name.clone(), within(&bot.stem), within(name)];
        sent
    };
    bots.iter().map(sent).collect()
}

fn is_one_bot(bots: &[&PossibleBot], loaded: &BTreeSet<&String>, is_repository: bool) -> bool {
    let deciding = || bots.iter().filter(|bot| bot.decides && !loaded.contains(&bot.stem));
    match deciding().count() {
        0 => bots.iter().any(|bot| bot.is_project_part()),
        1 if is_repository || deciding().any(|bot| bot.is_project_part()) => true,
        1 => deciding().any(|bot| !bot.loads.is_empty()) && bots.len() == 1,
        _ => is_repository && deciding().any(|bot| bot.is_project_part()),
    }
}

/// The modules that `bot` loads, and those that they load.
fn needed<'a>(bot: &PossibleBot, modules: &[&'a PossibleBot]) -> Vec<&'a PossibleBot> {
    let (mut needed, mut rest) = (Vec::new(), modules.to_vec());
    let mut names = bot.loads.clone();
    while let Some(at) = rest.iter().position(|module| names.contains(&module.stem)) {
        names.extend(rest[at].loads.iter().cloned());
        needed.push(rest.remove(at));
    }
    needed
}
