//! Messages about rule text.

use std::fmt;
use std::ops::Range;

use codespan_reporting::diagnostic::{Diagnostic as Report, Label};
use codespan_reporting::files::{Files, Location, SimpleFiles};
use codespan_reporting::term;

use crate::text::clip;
use crate::{SourceFile, Span, closest, printable};

/// The longest line of rules that a message shows, in bytes.
const LONGEST_LINE: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

/// A mistake in the rules: a plain sentence, where it is, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// The first label marks the mistake; the others give context.
    pub labels: Vec<(Span, String)>,
    pub hints: Vec<String>,
    /// The name of the setting that it refuses, if the mistake is there and not in the rules.
    pub setting: Option<String>,
}

/// A fault of the rules while they run. It is never charged to a bot.
pub type RuleError = Box<Diagnostic>;

impl Diagnostic {
    pub fn error(message: impl Into<String>) -> Diagnostic {
        let message = message.into();
        Diagnostic {
            severity: Severity::Error,
            message,
            labels: Vec::new(),
            hints: Vec::new(),
            setting: None,
        }
    }

    pub fn warning(message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(message) }
    }

    pub fn no_legal_move(seat: &str) -> Diagnostic {
        Diagnostic::error(format!("{seat} must move but has no legal move"))
            .hint("end the game in this state, or allow a move that passes")
    }

    pub fn no_such_position() -> Diagnostic {
        Diagnostic::error("these rules name a test position that they do not hold")
    }

    pub fn at(self, span: Span) -> Diagnostic {
        self.label(span, "")
    }

    pub fn label(mut self, span: Span, text: impl Into<String>) -> Diagnostic {
        self.labels.push((span, text.into()));
        self
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Diagnostic {
        self.hints.push(hint.into());
        self
    }

    pub fn of_setting(self, name: &str) -> Diagnostic {
        Diagnostic { setting: Some(name.to_owned()), ..self }
    }

    /// Adds "did you mean" if one of `candidates` is close to `name`.
    pub fn suggest<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(name, candidates) {
            Some(meant) => self.hint(format!("did you mean `{meant}`?")),
            None => self,
        }
    }

    /// The message with its source lines, safe to print on a terminal.
    pub fn render(&self, files: &[SourceFile]) -> String {
        let mut known = SimpleFiles::new();
        for file in files {
            known.add(file.name.as_str(), file.text.as_str());
        }
        let (mut labels, mut notes) = (Vec::new(), Vec::new());
        for (index, (span, text)) in self.labels.iter().enumerate() {
            let label = if index == 0 { Label::primary } else { Label::secondary };
            let (file, range) = (span.file as usize, span.start as usize..span.end as usize);
            match excerpt(&known, file, &range) {
                Some(excerpt) => notes.push(format!("{excerpt}  {text}").trim_end().to_owned()),
                None => labels.push(label(file, range).with_message(text)),
            }
        }
        notes.extend_from_slice(&self.hints);
        let report = match self.severity {
            Severity::Error => Report::error(),
            Severity::Warning => Report::warning(),
        };
        let report = report.with_message(&self.message).with_labels(labels).with_notes(notes);
        let text = term::emit_into_string(&term::Config::default(), &known, &report)
            .unwrap_or_else(|_| format!("error: {}\n", self.message));
        printable(&text).into_owned()
    }
}

/// The place and start of `range`, if its line is too long to show. Game servers hand out a whole
/// sheet on one line.
fn excerpt(files: &SimpleFiles<&str, &str>, file: usize, range: &Range<usize>) -> Option<String> {
    let line = files.line_range(file, files.line_index(file, range.start).ok()?).ok()?;
    if line.len() <= LONGEST_LINE {
        return None;
    }
    let Location { line_number, column_number } = files.location(file, range.start).ok()?;
    let text = clip(files.source(file).ok()?.get(range.clone())?, 100);
    Some(format!("{}:{line_number}:{column_number}: {text}", files.name(file).ok()?))
}

/// Why rules did not compile, with the text that the messages point into.
#[derive(Clone, Debug)]
pub struct Diagnostics {
    pub files: Vec<SourceFile>,
    pub items: Vec<Diagnostic>,
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text: String = self.items.iter().map(|item| item.render(&self.files)).collect();
        f.write_str(text.trim_end())
    }
}

impl std::error::Error for Diagnostics {}
