//! What a report needs beyond the results. A shard leaves it in its folder for the merge.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use agon_runner::disk::write_whole;
use agon_runner::positions::PositionSet;
use agon_tournament::Plan;
use serde::{Deserialize, Serialize};

use super::ReportError;
use super::output::failure_at;
use crate::grades::Rubric;
use crate::intake::SubmissionList;
use crate::settings::KeptSettings;

const FILE: &str = ".report.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReportSettings {
    pub game: String,
    #[serde(rename = "roster")]
    pub submissions: SubmissionList,
    pub references: Vec<String>,
    /// The bots that the rubric grades against.
    #[serde(default)]
    pub ladder: Vec<String>,
    #[serde(default)]
    pub positions: PositionSet,
    pub title: Option<String>,
    /// Whether every student gets an alias.
    pub aliases: bool,
    /// Whether students are published under their own names.
    #[serde(default)]
    pub real_names: bool,
    pub rubric: Rubric,
    /// Whether to write nothing.
    pub standings_only: bool,
    /// What the folder keeps for its next run. Agon 0.1 wrote none.
    #[serde(default)]
    pub kept: Option<KeptSettings>,
    /// For an assignment of a course, which has decided already who is late.
    #[serde(skip)]
    pub course: Option<CourseAliases>,
}

/// The aliases that a course keeps for all of its assignments.
#[derive(Clone, Debug)]
pub struct CourseAliases {
    pub file: PathBuf,
    /// Each submitter's key in that file, by their name.
    pub keys: BTreeMap<String, String>,
}

impl ReportSettings {
    pub fn save(&self, folder: &Path) -> Result<(), ReportError> {
        let path = folder.join(FILE);
        let text = serde_json::to_vec(self).map_err(std::io::Error::from);
        let text = text.map_err(failure_at(&path))?;
        let is_there = std::fs::read(&path).is_ok_and(|known| known == text);
        if is_there { Ok(()) } else { write_whole(&path, &text).map_err(failure_at(&path)) }
    }

    pub fn read(folder: &Path) -> Option<ReportSettings> {
        serde_json::from_slice(&std::fs::read(folder.join(FILE)).ok()?).ok()
    }

    /// The one in `folder`, if it is about the bots of `plan`. One from Agon 0.1 cannot grade.
    pub fn find(folder: &Path, plan: &Plan) -> Option<ReportSettings> {
        let settings = ReportSettings::read(folder).filter(|it| it.kept.is_some())?;
        let entered =
            settings.submissions.submitters.iter().filter(|submitter| submitter.problem.is_none());
        let mut names: Vec<&String> =
            entered.map(|submitter| &submitter.name).chain(&settings.references).collect();
        names.sort();
        names.into_iter().eq(plan.bots.iter().map(|bot| &bot.name)).then_some(settings)
    }
}
