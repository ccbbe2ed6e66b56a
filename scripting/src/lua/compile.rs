//! A submission's Lua files, compiled once for all of its matches.

use std::ffi::{CString, c_int, c_void};
use std::rc::Rc;

use agon_core::{FaultKind, Place, Stop, listed};
use mlua_sys as lua;

use super::argument::LuaArgument;
use super::faults;
use super::ffi::{self, RawValue, lua_State};
use super::heap::LuaHeap;
use super::state::OwnedState;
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
    pub fn whole(&self) -> Place {
        self.submission.place(&self.submission.entry, None)
    }

    pub fn place(&self, path: &str, line: u32) -> Place {
        let first_line = |rest| text_of(rest, 400).lines().next().unwrap_or_default().to_owned();
        let text = self.onward(path, line).map(first_line);
        Place { file: path.to_owned(), line: Some(line), text }
    }

    /// A file's text from one of its lines on.
    pub fn onward(&self, path: &str, line: u32) -> Option<&[u8]> {
        self.submission.file(path)?.get(*self.chunk(path)?.lines.get(line as usize - 1)?..)
    }

    /// Serves the prelude's `findChunk`. With no arguments it gives the entry file's code; with a
    /// path, that file's or nil; and with a module's name and one more, the error that it is missing.
    pub fn find_chunk(
        &self,
        heap: LuaHeap,
        inputs: &[LuaArgument<'_>],
    ) -> Result<RawValue, Refusal> {
        // SAFETY: the meter belongs to this thread.
        unsafe { (*ffi::agon_meter()).fuel -= 100 + self.chunks.len() as i64 };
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
            None => Ok(RawValue::NIL),
            Some(Ok(code)) => Ok(heap.bytes(code, RawValue::NIL)),
            Some(Err(Stop { place: Some(place), message, .. })) => {
                Err(Refusal::error(format!("{place}: {message}")))
            }
            Some(Err(stop)) => Err(Refusal::error(&stop.message)),
        }
    }
}

/// The bytecode of one file.
fn compile(submission: &Submission, path: &str, text: &str) -> Result<Vec<u8>, Stop> {
    unsafe extern "C-unwind" fn append(
        _: *mut lua_State,
        bytes: *const c_void,
        count: usize,
        code: *mut c_void,
    ) -> c_int {
        // SAFETY: Lua passes `count` bytes, and the pointer that `lua_dump` was given.
        unsafe {
            (*code.cast::<Vec<u8>>()).extend(std::slice::from_raw_parts(bytes.cast::<u8>(), count));
        }
        0
    }

    // Like `lua` itself, this skips a byte-order mark and a line such as `#!/usr/bin/lua`.
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let text = if text.starts_with('#') { &text[text.find('\n').unwrap_or(0)..] } else { text };
    let name = CString::new(format!("@{path}")).unwrap_or_default();
    let (state, mut code, mut error) = (OwnedState::new(), Vec::<u8>::new(), RawValue::NIL);
    // SAFETY: loading is protected, dumping raises no error, and the meter belongs to this thread.
    let message = unsafe {
        (*ffi::agon_meter()).fuel = 1_000_000 + FUEL_PER_BYTE * text.len() as i64;
        let source = text.as_ptr().cast();
        match lua::luaL_loadbufferx(state.0, source, text.len(), name.as_ptr(), c"t".as_ptr()) {
            lua::LUA_OK => {
                lua::lua_dump(state.0, append, (&raw mut code).cast(), 0);
                return Ok(code);
            }
            lua::LUA_ERRMEM => {
                "the file takes too long to compile; split its longest statement".into()
            }
            _ => {
                ffi::agon_pop(state.0, &mut error);
                text_of(error.bytes().unwrap_or_default(), 1000)
            }
        }
    };
    let (line, message) = match faults::split_place(&message, |file| file == path) {
        Some((_, line, message)) => (Some(line), message),
        None => (None, &*message),
    };
    let place = submission.place(path, line);
    let message = faults::explain_syntax(message, place.text.as_deref().unwrap_or_default());
    Err(Stop::new(FaultKind::Load, Some(place), message))
}
