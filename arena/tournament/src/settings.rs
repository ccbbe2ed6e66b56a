//! The TOML file that holds a tournament's options. A key is an option's name without its dashes,
//! so the file can say all that the command line can, and the command checks both alike.

use std::path::{Path, PathBuf};

use toml::{Table, Value};

const MAX_BYTES: usize = 1 << 20;

#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct SettingsError {
    pub path: PathBuf,
    pub problem: SettingsProblem,
}

#[derive(Debug, thiserror::Error)]
pub enum SettingsProblem {
    #[error("cannot read it: {0}")]
    Unreadable(#[from] std::io::Error),
    #[error("a settings file may have {} KB", MAX_BYTES >> 10)]
    TooLarge,
    #[error("{}", .0.to_string().trim_end())]
    Syntax(#[from] Box<toml::de::Error>),
    #[error("`{0}` holds a list or a table where a plain value belongs")]
    Nested(String),
}

#[derive(Debug, Default, PartialEq)]
pub struct SettingsFile {
    /// Each key with its values. `key = true` has none, a list has several, and a table has one
    /// `NAME=VALUE` for each of its entries. `key = false` is left out.
    pub options: Vec<(String, Vec<String>)>,
}

impl SettingsFile {
    pub fn read(path: &Path) -> Result<SettingsFile, SettingsError> {
        let read = || {
            let bytes = agon_runner::disk::read_at_most(path, MAX_BYTES)?
                .ok_or(SettingsProblem::TooLarge)?;
            SettingsFile::parse(&agon_runner::text::decode(&bytes))
        };
        read().map_err(|problem| SettingsError { path: path.to_owned(), problem })
    }

    fn parse(text: &str) -> Result<SettingsFile, SettingsProblem> {
        let table: Table = text.parse().map_err(Box::new)?;
        let mut options = Vec::new();
        for (key, value) in table {
            let values: Option<Vec<String>> = match &value {
                Value::Boolean(false) => continue,
                Value::Boolean(true) => Some(Vec::new()),
                Value::Array(items) if items.is_empty() => continue,
                Value::Table(entries) if entries.is_empty() => continue,
                Value::Array(items) => items.iter().map(plain).collect(),
                Value::Table(entries) => {
                    entries.iter().map(|(name, v)| Some(format!("{name}={}", plain(v)?))).collect()
                }
                single => plain(single).map(|value| vec![value]),
            };
            let nested = || SettingsProblem::Nested(key.clone());
            options.push((key.replace('_', "-"), values.ok_or_else(nested)?));
        }
        Ok(SettingsFile { options })
    }
}

fn plain(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Array(_) | Value::Table(_) => None,
        other => Some(other.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_value_becomes_options() {
        let text = "against = ['a', 'b']\njson = true\nmatch_fuel = 1_000\nquiet = false\n\
                    [set]\nhunger = true\nwidth = 9";
        let options = SettingsFile::parse(text).unwrap().options;
        let shown: Vec<_> =
            options.iter().map(|(key, all)| format!("{key} {}", all.join(" "))).collect();
        assert_eq!(shown, ["against a b", "json ", "match-fuel 1000", "set hunger=true width=9"]);
    }
}
