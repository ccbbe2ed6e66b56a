//! The options that a tournament's folder keeps, because leaving one out would change grades.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use agon_runner::disk::write_whole;
use agon_runner::limit_options::LimitOptions;
use agon_tournament::{Format, Plan};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::grades::Rubric;
use crate::knockout::KnockoutSettings;

/// It is not hidden, so that it goes along when the folder is copied.
const FILE: &str = "settings.json";
/// A rubric's points belong together, so giving one of these replaces them all.
pub(crate) const POINTS: [&str; 4] = ["works", "beats", "passes", "rank"];
/// These mean nothing in another game.
pub(crate) const OF_ONE_GAME: [&str; 5] =
    ["set", "seats", "opening", "positions", "hidden_positions"];

#[derive(Debug, thiserror::Error)]
pub enum KeptSettingsError {
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error(
        "{} is damaged ({cause}); restore it, or give all options again with --forget-settings",
        path.display()
    )]
    Damaged { path: PathBuf, cause: serde_json::Error },
    #[error("the options cannot be kept: {0}")]
    Unstorable(#[from] serde_json::Error),
}

/// Each field is named after its option, and is empty if that was not given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TournamentSettings {
    /// The parameters of the rules.
    pub set: BTreeMap<String, String>,
    pub seats: Option<usize>,
    pub format: Option<Format>,
    #[serde(flatten)]
    pub knockout: KnockoutSettings,
    pub opening: Option<u8>,
    /// The reference bots, by name or path.
    pub against: Vec<String>,
    #[serde(flatten)]
    pub limits: LimitOptions,
    #[serde(flatten)]
    pub rubric: Rubric,
    /// The file that lists the class's students.
    pub roster: Option<PathBuf>,
    /// The site's heading.
    pub title: Option<String>,
}

/// The settings of a folder's last run, and the name of its game.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KeptSettings {
    pub game: String,
    #[serde(flatten)]
    pub settings: TournamentSettings,
}

impl KeptSettings {
    pub fn read(folder: &Path) -> Result<Option<KeptSettings>, KeptSettingsError> {
        let path = folder.join(FILE);
        match std::fs::read(&path) {
            Ok(bytes) => serde_json::from_str(&agon_runner::text::decode(&bytes))
                .map(Some)
                .map_err(|cause| KeptSettingsError::Damaged { path, cause }),
            Err(_) if !path.exists() => Ok(None),
            Err(cause) => Err(KeptSettingsError::Io { path, cause }),
        }
    }

    pub fn save(&self, folder: &Path) -> Result<(), KeptSettingsError> {
        let (path, text) = (folder.join(FILE), format!("{:#}\n", Value::from(given(self)?)));
        write_whole(&path, text.as_bytes()).map_err(|cause| KeptSettingsError::Io { path, cause })
    }

    /// As much as a store tells, for a folder that has no file of settings.
    pub fn of_plan(plan: &Plan, rubric: Rubric) -> KeptSettings {
        let references = plan.bots.iter().filter(|bot| bot.reference);
        let against: Vec<String> = references.map(|bot| bot.name.clone()).collect();
        let set = plan.source.settings.iter().filter(|(name, _)| name != "seats");
        let settings = TournamentSettings {
            set: set.cloned().collect(),
            format: (!against.is_empty()).then_some(plan.format),
            against,
            limits: LimitOptions::of(plan.limits, plan.stall),
            rubric,
            ..TournamentSettings::default()
        };
        KeptSettings { game: plan.source.name().to_owned(), settings }
    }

    /// `new` with what it leaves out taken from these settings, and the options that were so taken.
    pub fn complete(
        &self,
        new: &TournamentSettings,
        game: &str,
    ) -> Result<(TournamentSettings, Vec<String>), KeptSettingsError> {
        let mut earlier = self.settings.clone();
        if new.seats.is_some() || new.set.contains_key("seats") {
            earlier.set.remove("seats");
            earlier.seats = None;
        }
        if new.format.is_some() {
            earlier.knockout = KnockoutSettings::default();
        }
        earlier.set.retain(|name, _| !new.set.contains_key(name));
        let (mut all, mut kept) = (given(new)?, given(&earlier)?);
        let has_points = POINTS.iter().any(|name| all.contains_key(*name));
        kept.retain(|name, _| {
            let is_replaced = all.contains_key(name) && name != "set"
                || has_points && POINTS.contains(&&name[..]);
            !is_replaced && (game == self.game || !OF_ONE_GAME.contains(&&name[..]))
        });
        let option = |name: &String| match &name[..] {
            "knockout" => "--format knockout".to_owned(),
            _ => format!("--{}", name.replace('_', "-")),
        };
        let options = kept.keys().map(option).collect();
        all.extend(kept);
        let mut settings: TournamentSettings = serde_json::from_value(all.into())?;
        settings.set.extend(new.set.clone());
        Ok((settings, options))
    }
}

/// The fields that are not empty.
fn given(settings: &impl Serialize) -> serde_json::Result<Map<String, Value>> {
    let mut fields: Map<String, Value> = serde_json::from_value(serde_json::to_value(settings)?)?;
    fields.retain(|_, value| match value {
        Value::Null | Value::Bool(false) => false,
        Value::Array(items) => !items.is_empty(),
        Value::Object(entries) => !entries.is_empty(),
        _ => true,
    });
    Ok(fields)
}
