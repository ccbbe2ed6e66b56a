//! What the editor needs: the game's reference, starters and drafts.

use agon_course::term::{Assignment, Upload};
use agon_runner::reference::Reference;
use agon_scripting::{BotLanguage, starter};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::error::{ApiError, HostError, RulesFailed};
use crate::http::{Answer, Call, Reply};
use crate::store::Draft;

/// A file of a draft, or of a request.
#[derive(Serialize, Deserialize)]
pub struct TextFile {
    path: String,
    text: String,
}

pub fn upload_of(files: Vec<TextFile>) -> Upload {
    Upload::Files(files.into_iter().map(|file| (file.path, file.text.into_bytes())).collect())
}

#[derive(Serialize)]
struct AssignmentDetails<'a> {
    name: &'a str,
    reference: Reference,
    languages: Vec<&'static str>,
    bundled: Vec<BundledBot>,
    /// The bundled bots that a run has in the other seats, unless it names its own.
    default_opponents: Vec<String>,
    seats: &'a [String],
    rules: Vec<TextFile>,
}

#[derive(Serialize)]
struct BundledBot {
    name: &'static str,
    summary: &'static str,
}

pub fn assignment(call: Call) -> Answer {
    let assignment = call.assignment()?;
    let info = assignment.game.info();
    let reference = Reference::of(&assignment.game)
        .map_err(|error| HostError::from(RulesFailed(error.message)))?;
    let languages =
        BotLanguage::ENDINGS.into_iter().filter(|(_, it)| starter_files(assignment, *it).is_some());
    let bundled = agon_bots::for_game(info.name())
        .map(|bot| BundledBot { name: bot.name(), summary: bot.summary() });
    let opponents = agon_runner::bots::fill_ins(&assignment.rules).take(info.seats.len() - 1);
    let rules = info
        .source
        .files
        .iter()
        .map(|file| TextFile { path: file.name.to_string(), text: file.text.to_string() });
    Reply::json(&AssignmentDetails {
        name: &assignment.name,
        reference: Reference { fuel: assignment.setup.limits.fuel, ..reference },
        languages: languages.map(|(ending, _)| ending).collect(),
        bundled: bundled.collect(),
        default_opponents: opponents.map(|bot| bot.name).collect(),
        seats: &info.seats,
        rules: rules.collect(),
    })
}

/// The bot's own file, without its first two lines. Those and a starter's other files are about
/// commands and editors on a student's machine.
fn starter_files(assignment: &Assignment, language: BotLanguage) -> Option<Vec<TextFile>> {
    let files = starter::files(assignment.game.info(), assignment.rules.name(), language).ok()?;
    let (path, text) = files.first()?;
    let text = text.splitn(3, '\n').last()?.trim_start().to_owned();
    Some(vec![TextFile { path: (*path).to_owned(), text }])
}

#[derive(Deserialize)]
struct StarterQuery {
    language: String,
}

#[derive(Serialize, Deserialize)]
pub struct Files {
    pub files: Vec<TextFile>,
}

pub fn starter(call: Call) -> Answer {
    let (assignment, StarterQuery { language }) = (call.assignment()?, call.query()?);
    let files =
        BotLanguage::of(&format!("bot.{language}")).and_then(|it| starter_files(assignment, it));
    Reply::json(&Files { files: files.ok_or(ApiError::NotFound("language"))? })
}

#[derive(Serialize, Deserialize)]
struct DraftJson {
    revision: u32,
    #[serde(skip_deserializing)]
    time: Option<Timestamp>,
    files: Vec<TextFile>,
}

pub fn draft(call: Call) -> Answer {
    let assignment = call.assignment()?;
    Reply::json(&match call.app.store.draft(call.caller.account.id, &assignment.name)? {
        Some(Draft { revision, time, files }) => DraftJson { revision, time: Some(time), files },
        None => {
            let files = starter_files(assignment, BotLanguage::Lua).unwrap_or_default();
            DraftJson { revision: 0, time: None, files }
        }
    })
}

#[derive(Serialize)]
struct SavedDraft {
    revision: u32,
    time: Timestamp,
}

pub fn save_draft(call: Call) -> Answer {
    let (assignment, DraftJson { revision, files, .. }) = (call.assignment()?, call.json()?);
    let draft = Draft { revision: revision.saturating_add(1), time: call.time, files };
    if !call.app.store.save_draft(call.caller.account.id, &assignment.name, &draft)? {
        return Err(ApiError::Conflict(
            "This draft was changed in another tab or on another device.",
        ));
    }
    Reply::json(&SavedDraft { revision: draft.revision, time: draft.time })
}
