//! Reads a teacher's TOML file key by key, so that each mistake gets its line.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use toml::de::{DeTable, DeValue};

use super::error::{io_at, suggestion};
use super::{CourseError, parse_time};

const MAX_BYTES: usize = 4 << 20;

#[derive(Debug, thiserror::Error)]
#[error("{}, line {line}: {kind}", path.display())]
pub struct Mistake {
    pub path: PathBuf,
    pub line: usize,
    pub kind: MistakeKind,
}

#[derive(Debug, thiserror::Error)]
pub enum MistakeKind {
    #[error("{message}\n  {text}\n{advice}")]
    Syntax { message: String, text: String, advice: &'static str },
    #[error("this is not UTF-8, so its letters would be lost; save the file as UTF-8")]
    NotUnicode,
    #[error("the file is larger than {} MB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("there is no setting called `{key}` here; {hint}")]
    UnknownKey { key: String, hint: String },
    #[error("`{0}` is given twice; remove one of them")]
    Repeated(String),
    #[error("`{key}` is missing; write it as in {example}")]
    Missing { key: &'static str, example: &'static str },
    #[error("`{key}` must be {wanted}")]
    Value { key: String, wanted: String },
    #[error("there is no file or folder {}; {hint}", path.display())]
    NoFile { path: PathBuf, hint: String },
    #[error("{0}")]
    Other(Box<dyn std::error::Error + Send + Sync>),
}

impl MistakeKind {
    pub fn value(key: &str, wanted: impl Display) -> MistakeKind {
        MistakeKind::Value { key: key.to_owned(), wanted: wanted.to_string() }
    }

    pub fn other(cause: impl std::error::Error + Send + Sync + 'static) -> MistakeKind {
        MistakeKind::Other(Box::new(cause))
    }
}

pub struct TomlFile {
    path: PathBuf,
    pub text: String,
    line_ends: Vec<usize>,
}

/// The keys of one table, in the file's order. A dash in a setting's name counts as an underscore.
#[derive(Clone)]
pub struct TomlKeys<'a> {
    file: &'a TomlFile,
    pub line: usize,
    pub entries: Vec<TomlEntry<'a>>,
}

#[derive(Clone)]
pub struct TomlEntry<'a> {
    pub key: String,
    pub line: usize,
    last_line: usize,
    value: DeValue<'a>,
}

impl TomlEntry<'_> {
    pub fn is(&self, key: &str) -> bool {
        self.key.replace('-', "_") == key
    }
}

impl TomlFile {
    /// A file that is not there is empty.
    pub fn read(path: &Path) -> Result<TomlFile, CourseError> {
        let bytes = match path.exists() {
            true => agon_runner::disk::read_at_most(path, MAX_BYTES).map_err(io_at(path))?,
            false => Some(Vec::new()),
        };
        let file = TomlFile::of(path, agon_runner::text::decode(bytes.as_deref().unwrap_or(&[])));
        let Some(bytes) = bytes else { return Err(file.mistake(1, MistakeKind::TooLarge).into()) };
        let (.., is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        match file.text.find('\u{fffd}').filter(|_| is_malformed) {
            Some(at) => Err(file.mistake(file.line_at(at), MistakeKind::NotUnicode).into()),
            None => Ok(file),
        }
    }

    pub fn of(path: &Path, text: String) -> TomlFile {
        let line_ends = text.match_indices('\n').map(|(at, _)| at).collect();
        TomlFile { path: path.to_owned(), text, line_ends }
    }

    pub fn keys(&self) -> Result<TomlKeys<'_>, Mistake> {
        let table = DeTable::parse(&self.text).map_err(|error| {
            let line = self.line_at(error.span().map_or(0, |span| span.start));
            let text = self.text.lines().nth(line - 1).unwrap_or_default();
            let advice = match text {
                _ if text.contains(['“', '”', '‘', '’']) => {
                    "Use straight quotes: \"like these\"."
                }
                _ if text.contains('\u{a0}') => {
                    "Type its spaces again, since one is a no-break space."
                }
                _ if text.starts_with("```") => "Remove this line, which belongs to a web page.",
                _ if error.message().contains("duplicate") => "Remove one of the two.",
                _ if text.trim_start().starts_with('[') => {
                    "A heading looks like [assignments.week1]."
                }
                _ => "Write key = 5 or key = \"text\", with quotes around text and times.",
            };
            let (message, text) = (error.message().to_owned(), text.chars().take(200).collect());
            self.mistake(line, MistakeKind::Syntax { message, text, advice })
        })?;
        Ok(self.keys_of(table.get_ref(), 1))
    }

    pub fn mistake(&self, line: usize, kind: MistakeKind) -> Mistake {
        Mistake { path: self.path.clone(), line, kind }
    }

    fn line_at(&self, offset: usize) -> usize {
        1 + self.line_ends.partition_point(|end| *end < offset)
    }

    fn keys_of<'a>(&'a self, table: &DeTable<'a>, line: usize) -> TomlKeys<'a> {
        let mut entries = Vec::from_iter(table.iter().map(|(key, value)| TomlEntry {
            key: key.get_ref().to_string(),
            line: self.line_at(key.span().start),
            last_line: self.line_at(value.span().end),
            value: value.get_ref().clone(),
        }));
        entries.sort_by_key(|entry| entry.line);
        TomlKeys { file: self, line, entries }
    }
}

/// A value that is no list or table, as it would be typed on the command line.
fn plain(value: &DeValue<'_>) -> Option<String> {
    match value {
        DeValue::String(text) => Some(text.to_string()),
        DeValue::Integer(number) => Some(number.to_string()),
        DeValue::Float(number) => Some(number.to_string()),
        DeValue::Boolean(flag) => Some(flag.to_string()),
        DeValue::Datetime(time) => Some(time.to_string()),
        DeValue::Array(_) | DeValue::Table(_) => None,
    }
}

impl<'a> TomlKeys<'a> {
    /// Checks that each key is one of `known`, and is there once.
    pub fn allow(&self, known: &[&str]) -> Result<(), Mistake> {
        for entry in &self.entries {
            let key = entry.key.clone();
            let kind = match known.iter().find(|known| entry.is(known)) {
                Some(known) if self.entry(known).is_some_and(|first| first.key == key) => continue,
                Some(_) => MistakeKind::Repeated(key),
                None => {
                    let hint = suggestion(&key, known.iter().copied());
                    MistakeKind::UnknownKey { key, hint }
                }
            };
            return Err(self.file.mistake(entry.line, kind));
        }
        Ok(())
    }

    pub fn entry(&self, key: &str) -> Option<&TomlEntry<'a>> {
        self.entries.iter().find(|entry| entry.is(key))
    }

    /// The line of `key`, or else that of the table's heading.
    pub fn line_of(&self, key: &str) -> usize {
        self.entry(key).map_or(self.line, |entry| entry.line)
    }

    pub fn last_line(&self) -> usize {
        self.entries.last().map_or(self.line, |entry| entry.last_line)
    }

    pub fn mistake(&self, key: &str, kind: MistakeKind) -> Mistake {
        self.file.mistake(self.line_of(key), kind)
    }

    pub fn wrong(&self, key: &str, wanted: impl Display) -> Mistake {
        self.mistake(key, MistakeKind::value(key, wanted))
    }

    /// Puts another part's error at the line of `key`.
    pub fn blame<E: std::error::Error + Send + Sync + 'static>(
        &self,
        key: &str,
    ) -> impl Fn(E) -> Mistake {
        move |cause| self.mistake(key, MistakeKind::other(cause))
    }

    pub fn text(&self, key: &str) -> Result<Option<String>, Mistake> {
        let text = |entry: &TomlEntry<'_>| {
            plain(&entry.value).ok_or_else(|| self.wrong(key, "one value, not a list or a table"))
        };
        self.entry(key).map(text).transpose()
    }

    pub fn required(&self, key: &'static str, example: &'static str) -> Result<String, Mistake> {
        self.text(key)?.ok_or_else(|| self.mistake(key, MistakeKind::Missing { key, example }))
    }

    pub fn parsed<T: FromStr>(&self, key: &str, wanted: &str) -> Result<Option<T>, Mistake> {
        let parse = |text: String| text.trim().parse().map_err(|_| self.wrong(key, wanted));
        self.text(key)?.map(parse).transpose()
    }

    pub fn flag(&self, key: &str) -> Result<bool, Mistake> {
        Ok(self.parsed(key, "true or false")?.unwrap_or(false))
    }

    pub fn number<T: FromStr + PartialOrd + Display>(
        &self,
        key: &str,
        range: RangeInclusive<T>,
    ) -> Result<Option<T>, Mistake> {
        let whole = if "0.5".parse::<T>().is_ok() { "" } else { "whole " };
        let wanted = format!("a {whole}number from {} to {}", range.start(), range.end());
        match self.parsed(key, &wanted)? {
            Some(number) if !range.contains(&number) => Err(self.wrong(key, wanted)),
            number => Ok(number),
        }
    }

    pub fn time(&self, key: &str, zone: Option<&TimeZone>) -> Result<Option<Timestamp>, Mistake> {
        self.text(key)?.map(|text| parse_time(&text, zone).map_err(self.blame(key))).transpose()
    }

    /// A list, or one value for a list of one. A table gives `NAME=VALUE` for each entry.
    pub fn list(&self, key: &str) -> Result<Vec<String>, Mistake> {
        let values = match self.entry(key).map(|entry| &entry.value) {
            None => Some(Vec::new()),
            Some(DeValue::Array(items)) => items.iter().map(|it| plain(it.get_ref())).collect(),
            Some(DeValue::Table(entries)) => (entries.iter())
                .map(|(name, it)| Some(format!("{}={}", name.get_ref(), plain(it.get_ref())?)))
                .collect(),
            Some(single) => plain(single).map(|value| vec![value]),
        };
        values.ok_or_else(|| self.wrong(key, "made of plain values, with no lists inside it"))
    }

    /// The entries of a table such as `example`.
    pub fn pairs(&self, key: &str, example: &str) -> Result<Vec<(String, String)>, Mistake> {
        let split = |pair: &String| {
            let (name, value) = pair.split_once('=')?;
            Some((name.trim().to_owned(), value.trim().to_owned()))
        };
        let pairs: Option<_> = self.list(key)?.iter().map(split).collect();
        pairs.ok_or_else(|| self.wrong(key, format!("a table, as in {key} = {example}")))
    }

    /// The table that `entry` holds, which would start with a `heading` like this one.
    pub fn table(&self, entry: &TomlEntry<'a>, heading: &str) -> Result<TomlKeys<'a>, Mistake> {
        match &entry.value {
            DeValue::Table(table) => Ok(self.file.keys_of(table, entry.line)),
            _ => Err(self.needs_heading(entry, heading)),
        }
    }

    /// The tables that each have the heading `[[key]]`.
    pub fn tables(&self, key: &str) -> Result<Vec<TomlKeys<'a>>, Mistake> {
        let Some(entry) = self.entry(key) else { return Ok(Vec::new()) };
        let keys = |item: &toml::Spanned<DeValue<'a>>| {
            let line = self.file.line_at(item.span().start);
            Some(self.file.keys_of(item.get_ref().as_table()?, line))
        };
        let tables = entry.value.as_array().and_then(|items| items.iter().map(keys).collect());
        tables.ok_or_else(|| self.needs_heading(entry, &format!("[[{key}]]")))
    }

    fn needs_heading(&self, entry: &TomlEntry<'_>, heading: &str) -> Mistake {
        let wanted = format!("written under a heading such as {heading}");
        self.file.mistake(entry.line, MistakeKind::value(&entry.key, wanted))
    }
}
