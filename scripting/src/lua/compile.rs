//! A submission's Lua files, compiled once for all of its matches.

use std::rc::Rc;

use agon_core::{FaultKind, Place, Stop, listed};
use mlua::chunk::ChunkMode;
use mlua::{Lua, LuaOptions, StdLib};

use super::argument::LuaArgument;
use super::{faults, ffi};
use crate::api::{BotValue, Refusal, ValueView, show, text_of};
use crate::submission::locate;
use crate::{BotLanguage, Submission};

/// The compiler's fuel for each byte of a file. Ordinary code needs under 20.
const FUEL_PER_BYTE: i64 = 200;

pub struct LuaProgram {
    pub submission: Rc<Submission>,
    chunks: Vec<CompiledFile>,
}

struct CompiledFile {
    path: String,
    /// A broken file is a fault only if the bot uses it.
    code: Result<Vec<u8>, Stop>,
    /// Where each line starts, so that a fault finds its line's text at once.
    lines: Vec<usize>,
}

impl LuaProgram {
    pub fn new(submission: Rc<Submission>) -> Result<LuaProgram, Stop> {
        submission.source(&submission.entry)?;
        let scripts = submission.files.iter().map(|(path, _)| path);
        let scripts = scripts.filter(|path| BotLanguage::of(path) == Some(BotLanguage::Lua));
        let chunk = |path: &String| {
            let source = submission.source(path);
            let ends = source.iter().flat_map(|text| text.match_indices('\n'));
            let lines = [0].into_iter().chain(ends.map(|(end, _)| end + 1)).collect();
            let code = source.and_then(|text| compile(&submission, path, text));
            CompiledFile { path: path.clone(), code, lines }
        };
        let compiled = LuaProgram { chunks: scripts.map(chunk).collect(), submission };
        match compiled.chunk(&compiled.submission.entry).map(|chunk| &chunk.code) {
            Some(Err(stop)) => Err(stop.clone()),
            _ => Ok(compiled),
        }
    }

    fn chunk(&self, path: &str) -> Option<&CompiledFile> {
        self.chunks.iter().find(|chunk| chunk.path == path)
    }

    pub fn has(&self, path: &str) -> bool {
        self.chunk(path).is_some()
    }

    /// The place of a fault whose line is not known.
    pub fn entry_place(&self) -> Place {
        self.submission.place(&self.submission.entry, None)
    }

    pub fn place(&self, path: &str, line: u32) -> Place {
        let first_line = |rest| text_of(rest, 400).lines().next().unwrap_or_default().to_owned();
        let text = self.text_from(path, line).map(first_line);
        Place { file: path.to_owned(), line: Some(line), text }
    }

    /// A file's text from one of its lines on.
    pub fn text_from(&self, path: &str, line: u32) -> Option<&[u8]> {
        self.submission.file(path)?.get(*self.chunk(path)?.lines.get(line as usize - 1)?..)
    }

    /// Serves the prelude's `findChunk`. With no arguments it gives the entry file's code; with a
    /// path, that file's or nil; and with a module's name and one more, the error that it is missing.
    pub fn find_chunk(&self, inputs: &[LuaArgument<'_>]) -> Result<Option<&[u8]>, Refusal> {
        ffi::charge(100 + self.chunks.len() as u64);
        let own = self.chunks.iter().map(|chunk| &*chunk.path);
        let chunk = match inputs {
            [] => self.chunk(&self.submission.entry),
            [path] => match path.view() {
                ValueView::Text(path) => locate(own, &self.submission.entry, &text_of(path, 1000))
                    .map(|position| &self.chunks[position]),
                _ => None,
            },
            [name, ..] => {
                let advice = match self.chunks.len() {
                    1 => "; give a bot of several files as its folder",
                    _ => "",
                };
                return Err(Refusal::error(format!(
                    "there is no module {}; a bot can require only its own files: {}{advice}",
                    show(name),
                    listed(own, 12)
                )));
            }
        };
        match chunk.map(|chunk| &chunk.code) {
            None => Ok(None),
            Some(Ok(code)) => Ok(Some(code)),
            Some(Err(Stop { place: Some(place), message, .. })) => {
                Err(Refusal::error(format!("{place}: {message}")))
            }
            Some(Err(stop)) => Err(Refusal::error(&stop.message)),
        }
    }
}

/// The bytecode of one file.
fn compile(submission: &Submission, path: &str, text: &str) -> Result<Vec<u8>, Stop> {
    // Like `lua` itself, this skips a byte-order mark and a line such as `#!/usr/bin/lua`.
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let text = if text.starts_with('#') { &text[text.find('\n').unwrap_or(0)..] } else { text };
    let message = match bytecode(path, text) {
        Ok(code) => return Ok(code),
        Err(mlua::Error::SyntaxError { message, .. } | mlua::Error::RuntimeError(message)) => {
            text_of(message.as_bytes(), 1000)
        }
        // The compiler has no limit on memory, so this is the end of its fuel.
        Err(mlua::Error::MemoryError(_)) => {
            "the file takes too long to compile; split its longest statement".to_owned()
        }
        Err(error) => error.to_string(),
    };
    let (line, message) = match faults::split_place(&message, |file| file == path) {
        Some((_, line, message)) => (Some(line), message),
        None => (None, &*message),
    };
    let place = submission.place(path, line);
    let message = faults::explain_syntax(message, place.text.as_deref().unwrap_or_default());
    Err(Stop::new(FaultKind::Load, Some(place), message))
}

/// `mlua` links Agon's own Lua, so even its states run on this thread's fuel.
fn bytecode(path: &str, text: &str) -> mlua::Result<Vec<u8>> {
    ffi::set_fuel(i64::MAX);
    let lua = Lua::new_with(StdLib::NONE, LuaOptions::new())?;
    let chunk = lua.load(text).set_name(format!("@{path}")).set_mode(ChunkMode::Text);
    ffi::set_fuel(1_000_000 + FUEL_PER_BYTE * text.len() as i64);
    let function = chunk.into_function();
    ffi::set_fuel(i64::MAX);
    Ok(function?.dump(false))
}
