//! From a WebAssembly backtrace to a line of the bot's own source, by the module's DWARF sections.

use addr2line::Context;
use addr2line::gimli::{Dwarf, EndianSlice, LittleEndian};
use agon_core::Place;
use wasmparser::{Parser, Payload};
use wasmtime::WasmBacktrace;

use super::header::is_generated;
use crate::Submission;

/// The innermost line in one of the submission's own files, or else just the bot's file.
pub fn place(submission: &Submission, backtrace: Option<&WasmBacktrace>) -> Place {
    let found = backtrace.and_then(|backtrace| line(submission, backtrace));
    let (file, line) = found.map_or((&*submission.entry, None), |(file, line)| (file, Some(line)));
    submission.place(super::build::source_of(file), line)
}

fn line<'a>(submission: &'a Submission, backtrace: &WasmBacktrace) -> Option<(&'a str, u32)> {
    let (mut code_start, mut sections) = (0, Vec::new());
    for payload in Parser::new(0).parse_all(submission.file(&submission.entry)?) {
        match payload.ok()? {
            Payload::CodeSectionStart { unchecked_range, .. } => code_start = unchecked_range.start,
            Payload::CustomSection(section) => sections.push((section.name(), section.data())),
            _ => {}
        }
    }
    let dwarf = Dwarf::load(|wanted| {
        let section = sections.iter().find(|(name, _)| *name == wanted.name());
        Ok::<_, ()>(EndianSlice::new(section.map_or(&[], |(_, data)| data), LittleEndian))
    });
    let context = Context::from_dwarf(dwarf.ok()?).ok()?;
    let own = |file: &str| {
        let file = file.trim_start_matches("./");
        let mut paths = submission.files.iter().map(|(path, _)| path.as_str());
        paths.find(|path| *path == file && !is_generated(path))
    };
    backtrace.frames().iter().find_map(|frame| {
        let address = (frame.module_offset()? as u64).checked_sub(code_start)?;
        let mut inlined = context.find_frames(address).skip_all_loads().ok()?;
        let mut locations =
            std::iter::from_fn(|| inlined.next().ok()?).filter_map(|one| one.location);
        locations.find_map(|at| Some((own(at.file?)?, at.line?)))
    })
}
