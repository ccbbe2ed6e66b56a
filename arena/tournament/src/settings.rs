//! The TOML file that holds a tournament's options. A key is an option's name without its dashes,
//! so the file can say all that the command line can, and the command checks both alike.

use std::path::{Path, PathBuf};

use toml::{Table, Value};

const MAX_BYTES: usize = 1 << 20;

#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct SettingsError {
    pub path: PathBuf,
    pub problem: String,
}

#[derive(Debug, Default, PartialEq)]
pub struct Settings {
    /// Each key with its values. `key = true` has none, a list has several, and a table has one
    /// `NAME=VALUE` for each of its entries. `key = false` is left out.
    pub options: Vec<(String, Vec<String>)>,
}

impl Settings {
    pub fn read(path: &Path) -> Result<Settings, SettingsError> {
        let read = || {
            let bytes = agon_runner::disk::read_at_most(path, MAX_BYTES)
                .map_err(|cause| format!("cannot read it: {cause}"))?
                .ok_or_else(|| format!("a settings file may have {} KB", MAX_BYTES >> 10))?;
            Settings::parse(&agon_runner::text::decode(&bytes))
        };
        read().map_err(|problem| SettingsError { path: path.to_owned(), problem })
    }

    fn parse(text: &str) -> Result<Settings, String> {
        let table: Table =
            text.parse().map_err(|error| format!("{error}").trim_end().to_owned())?;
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
            let nested = || format!("`{key}` holds a list or a table where a plain value belongs");
            options.push((key.replace('_', "-"), values.ok_or_else(nested)?));
        }
        Ok(Settings { options })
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
        let options = Settings::parse(text).unwrap().options;
        let shown: Vec<_> =
            options.iter().map(|(key, all)| format!("{key} {}", all.join(" "))).collect();
        assert_eq!(shown, ["against a b", "json ", "match-fuel 1000", "set hunger=true width=9"]);
    }
}
