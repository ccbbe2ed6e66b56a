//! Grades a submission on disk, from the options that a tournament takes.

use std::io;
use std::path::Path;

use agon_core::{Limits, Seed};
use agon_runner::bots::NamedBot;
use agon_runner::rules_source::RulesSource;
use agon_tournament::ladder::{LadderError, LadderProgress, files_hash, grading_seed};
use agon_tournament::{Results, STORE_FILE, Store};
use serde::Serialize;

use super::{BotGrade, BotGrader, GradingOptions};
use crate::intake::Submitter;
use crate::leaks::{self, LeakError};
use crate::settings::{KeptSettings, TournamentSettings};
use crate::tournament::{ClassError, compile, load_references};

/// Why a submission has no grade. None of these is its author's doing.
#[derive(Debug, thiserror::Error)]
pub enum GradingFailure {
    #[error("cannot make a temporary folder: {0}")]
    TemporaryFolder(#[from] io::Error),
    #[error(transparent)]
    Matches(#[from] LadderError),
    #[error(transparent)]
    Leak(#[from] LeakError),
}

/// All that the author of a submission is told.
#[derive(Clone, Debug, Serialize)]
pub struct SubmissionGrade {
    #[serde(flatten)]
    pub grade: BotGrade,
    /// It identifies the files that were graded.
    pub hash: Option<String>,
    /// Why the submission earns nothing.
    pub problem: Option<String>,
    /// Remarks on its files.
    pub notes: Vec<String>,
}

impl GradingOptions {
    /// How a tournament with these settings grades on this grading `seed`.
    pub fn of_settings(
        game: &str,
        mut settings: TournamentSettings,
        seed: Seed,
    ) -> Result<GradingOptions, ClassError> {
        let rules = RulesSource::locate(game, &Vec::from_iter(settings.set))?;
        let references = load_references(&mut settings.against, rules.name())?;
        let ladder = settings.rubric.ladder(&rules, &references)?;
        let game = compile(&rules, settings.seats)?;
        let setup = settings.limits.setup(Limits::of(game.info()));
        leaks::try_bots(&game, setup, ladder.iter())?;
        let positions = settings.rubric.load_positions(&rules, &*game, setup)?;
        let TournamentSettings { rubric, opening, .. } = settings;
        Ok(GradingOptions { game, setup, rubric, ladder, positions, opening, seed })
    }
}

/// `settings` with what they leave out taken from the tournament in `folder`, and its grading seed.
pub fn as_in_tournament(
    folder: &Path,
    game: &str,
    settings: TournamentSettings,
) -> Result<(TournamentSettings, Seed), ClassError> {
    let results = Results::open(folder)?;
    let plan = results.plan();
    let seed = plan.ladder.as_ref().map_or(grading_seed(plan.seed, 0), |ladder| ladder.seed);
    let settings = match KeptSettings::read(folder)? {
        Some(kept) => kept.complete(&settings, RulesSource::locate(game, &[])?.name())?.0,
        None => settings,
    };
    Ok((settings, seed))
}

impl BotGrader {
    /// Grades what [`read_one`](crate::intake::read_one) gives, and keeps none of its matches.
    pub fn grade_submission(
        &self,
        (submitter, bot): (Submitter, Option<NamedBot>),
        threads: usize,
        report: impl FnMut(LadderProgress),
    ) -> Result<SubmissionGrade, GradingFailure> {
        let Submitter { problem, notes, .. } = submitter;
        let Some(bot) = bot else {
            return Ok(SubmissionGrade { grade: self.without_bot(), hash: None, problem, notes });
        };
        leaks::try_bots(&self.game, self.setup, [&bot].into_iter())?;
        let folder = tempfile::tempdir()?;
        let store = Store::without_plan(&folder.path().join(STORE_FILE));
        let grade = self.grade(&bot, &store.map_err(LadderError::from)?, threads, report)?;
        let problem = (!grade.usable).then(|| self.why_unusable(&bot)).transpose()?;
        let hash = Some(blake3::Hash::from(files_hash(&bot)).to_string());
        Ok(SubmissionGrade { grade, hash, problem, notes })
    }
}
