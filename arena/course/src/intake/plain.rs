//! Folders and zips that no learning platform made: either one bot, or a bot per file, subfolder
//! and zip, with the modules that those files load.

use std::collections::BTreeSet;
use std::path::Path;

use agon_runner::bots::{defines_decide, is_code};

use super::listing::{Item, Unit};
use super::sent_files::SentFiles;
use super::{IgnoredFile, Submitter, names};

/// A larger file is not looked into here. Unpacking it will say whether it is too large.
const MAX_PEEK_BYTES: u64 = 1 << 20;

/// What the parts of a single bot's project are called, as opposed to students.
const PROJECT_PARTS: [&str; 4] = ["bot", "main", "src", "source"];

/// The source that some units make up.
pub struct Whole<'a> {
    pub source: &'a Path,
    pub is_repository: bool,
    /// Whether it also holds submissions from a learning platform.
    pub is_shared: bool,
}

struct Candidate {
    unit: Unit,
    stem: String,
    /// Whether it may define `decide`.
    decides: bool,
    /// The modules that it loads, if it is a file.
    loads: BTreeSet<String>,
}

impl Candidate {
    fn new(unit: Unit) -> Candidate {
        let code = unit.items.iter().filter(|item| is_code(&item.path));
        let mut texts = code.filter_map(|item| Some((&item.path, item.text(MAX_PEEK_BYTES)?)));
        let (decides, loads) = match unit.is_folder {
            true => {
                (texts.any(|(path, text)| defines_decide(path, text.as_bytes())), BTreeSet::new())
            }
            false => texts.next().map_or((true, BTreeSet::new()), |(path, text)| {
                (
                    defines_decide(path, text.as_bytes()),
                    loaded_names(&text).map(str::to_owned).collect(),
                )
            }),
        };
        let stem = if unit.is_folder { unit.name.clone() } else { names::stem(&unit.name) };
        Candidate { unit, stem, decides, loads }
    }

    fn is_project_part(&self) -> bool {
        PROJECT_PARTS.contains(&self.stem.to_lowercase().as_str())
    }
}

/// The modules that a unit's code loads.
pub fn loads(unit: &Unit) -> Vec<String> {
    let code = unit.items.iter().filter(|item| is_code(&item.path));
    let texts = code.filter_map(|item| item.text(MAX_PEEK_BYTES));
    texts.flat_map(|text| Vec::from_iter(loaded_names(&text).map(str::to_owned))).collect()
}

/// The first part of each quoted name after `require`, `import` or `#include`.
fn loaded_names(text: &str) -> impl Iterator<Item = &str> {
    ["require", "import", "include"].into_iter().flat_map(move |word| {
        text.split(word).skip(1).filter_map(|after| {
            let name = after.trim_start_matches([' ', '(']).strip_prefix(['"', '\''])?;
            name.trim_start_matches("./").split(['"', '\'', '.', '/']).next()
        })
    })
}

pub fn passed_over(unit: &Unit, origin: &str) -> IgnoredFile {
    let why = unit.items.first().and_then(Item::refusal).unwrap_or("it is not a bot file");
    IgnoredFile { path: format!("{origin}/{}", unit.name), why: why.to_owned() }
}

pub fn claim(
    units: Vec<Unit>,
    origin: &str,
    whole: &Whole<'_>,
    ignored: &mut Vec<IgnoredFile>,
) -> Vec<SentFiles> {
    let (possible, rest): (Vec<_>, Vec<_>) = units.into_iter().partition(Unit::may_hold_a_bot);
    let candidates: Vec<Candidate> = possible.into_iter().map(Candidate::new).collect();
    let loaded: BTreeSet<&String> = (candidates.iter())
        .flat_map(|one| one.loads.iter().filter(|name| **name != one.stem))
        .collect();
    let is_header =
        |one: &Candidate| one.unit.name.ends_with(".h") || one.unit.name.ends_with(".hpp");
    let (modules, bots): (Vec<&Candidate>, Vec<&Candidate>) = (candidates.iter())
        .partition(|one| is_header(one) || loaded.contains(&one.stem) && !one.decides);

    let source_name = names::of_path(whole.source);
    if !whole.is_shared && is_one_bot(&bots, &loaded, whole.is_repository) {
        let units = candidates.iter().map(|one| &one.unit).chain(&rest);
        let items = units.flat_map(Unit::items_from_above).collect();
        let mut parcel = SentFiles::new(Submitter::new(&source_name, origin), items);
        parcel.other_names.push(whole.source.display().to_string());
        return vec![parcel];
    }
    ignored.extend(rest.iter().map(|unit| passed_over(unit, origin)));
    ignored.extend(modules.iter().map(|module| IgnoredFile {
        path: format!("{origin}/{}", module.unit.name),
        why: "it is a module for the bots beside it".to_owned(),
    }));
    let parcel = |bot: &&Candidate| {
        let mut items = bot.unit.items.clone();
        items
            .extend(needed(bot, &modules).iter().flat_map(|module| module.unit.items_from_above()));
        let Unit { name, .. } = &bot.unit;
        let mut parcel =
            SentFiles::new(Submitter::new(&bot.stem, &format!("{origin}/{name}")), items);
        let within = |name: &str| format!("{source_name}/{name}");
        parcel.other_names = vec![name.clone(), within(&bot.stem), within(name)];
        parcel
    };
    bots.iter().map(parcel).collect()
}

fn is_one_bot(bots: &[&Candidate], loaded: &BTreeSet<&String>, is_repository: bool) -> bool {
    let deciding = || bots.iter().filter(|bot| bot.decides && !loaded.contains(&bot.stem));
    match deciding().count() {
        0 => bots.iter().any(|bot| bot.is_project_part()),
        1 if is_repository || deciding().any(|bot| bot.is_project_part()) => true,
        1 => deciding().any(|bot| !bot.loads.is_empty()) && bots.len() == 1,
        _ => is_repository && deciding().any(|bot| bot.is_project_part()),
    }
}

/// The modules that `bot` loads, and those that they load.
fn needed<'a>(bot: &Candidate, modules: &[&'a Candidate]) -> Vec<&'a Candidate> {
    let (mut needed, mut rest) = (Vec::new(), modules.to_vec());
    let mut names = bot.loads.clone();
    while let Some(at) = rest.iter().position(|module| names.contains(&module.stem)) {
        names.extend(rest[at].loads.iter().cloned());
        needed.push(rest.remove(at));
    }
    needed
}
