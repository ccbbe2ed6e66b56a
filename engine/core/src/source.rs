//! Rule text, and positions in it.

use serde::{Deserialize, Serialize};

/// A rule language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Language {
    Asm,
    Gdl,
}

/// One file of rule text. Its name has no folder, so that replays carry no paths.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceFile {
    pub name: String,
    pub text: String,
}

/// All that is needed to compile a game again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    pub language: Language,
    /// The main file, then every module that it uses.
    pub files: Vec<SourceFile>,
    /// Parameters as `--set` gives them. `seats` is the number of seats.
    pub settings: Vec<(String, String)>,
}

impl Source {
    /// A game in one file, with its default parameters.
    pub fn new(language: Language, name: &str, text: &str) -> Source {
        let file = SourceFile { name: name.to_owned(), text: text.to_owned() };
        Source { language, files: vec![file], settings: Vec::new() }
    }

    /// The same rules with one more parameter set.
    pub fn with(mut self, name: &str, value: impl ToString) -> Source {
        self.settings.push((name.to_owned(), value.to_string()));
        self
    }

    /// The main file's name without its ending.
    pub fn name(&self) -> &str {
        let name = self.files.first().map_or("", |file| &file.name);
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }
}

/// A range of bytes in one of a [`Source`]'s files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end.max(self.end), ..self }
    }

    /// The line on which the span starts, counted from 1.
    pub fn line(self, files: &[SourceFile]) -> usize {
        let before = &files[self.file as usize].text.as_bytes()[..self.start as usize];
        1 + before.iter().filter(|byte| **byte == b'\n').count()
    }
}
