//! Grades one bot, with no class around it. A tournament gives the same files the same points.

use std::sync::Arc;

use agon_core::{Game, Seed};
use agon_runner::bots::NamedBot;
use agon_runner::play::Setup;
use agon_tournament::ladder::{FaultSite, LadderError, LadderProgress, LadderRunner, files_hash};
use agon_tournament::{Store, StoreError};
use serde::Serialize;

use super::criteria::{self, Criteria, Part, Performance};
use super::{Rubric, RubricError};

/// All that a grade depends on, but for the bot's files.
pub struct GradingOptions {
    pub game: Arc<dyn Game>,
    pub setup: Setup,
    pub rubric: Rubric,
    /// The reference bots, from [`Rubric::ladder`].
    pub ladder: Vec<NamedBot>,
    /// The steps of each match's opening, if not the game's usual number.
    pub opening: Option<u8>,
    /// Whoever knows it knows the deals. A tournament's is its first
    /// [`grading_seed`](agon_tournament::ladder::grading_seed).
    pub seed: Seed,
}

/// A grade before any late penalty, and without points for rank. It tells nothing of the deals, so
/// the bot's author may see all of it.
#[derive(Clone, Debug, Serialize)]
pub struct BotGrade {
    pub score: f64,
    pub max_score: f64,
    pub parts: Vec<Part>,
    /// False for a bot that does not load or never sets a move, and so earns nothing.
    pub usable: bool,
    /// A bot's only file is called `bot` here, with its own ending.
    pub faults: Vec<FaultSite>,
    /// The matches in which the rules failed, which count for nothing.
    pub void: u64,
}

pub struct BotGrader {
    criteria: Criteria,
    runner: LadderRunner,
}

impl BotGrader {
    pub fn new(options: GradingOptions) -> Result<BotGrader, RubricError> {
        let GradingOptions { game, setup, rubric, ladder, opening, seed } = options;
        let names: Vec<String> = ladder.iter().map(|bot| bot.name.clone()).collect();
        let criteria = Criteria::new(&rubric, &names)?;
        let options = criteria.ladder_options(ladder, game, setup, opening);
        let runner = LadderRunner::new(options.ok_or(RubricError::NoLadder)?, seed);
        Ok(BotGrader { criteria, runner })
    }

    /// Plays the bot's matches that `store` lacks, on `threads` cores, and grades it.
    pub fn grade(
        &self,
        bot: &NamedBot,
        store: &Store,
        threads: usize,
        mut report: impl FnMut(LadderProgress),
    ) -> Result<BotGrade, LadderError> {
        loop {
            self.runner.play(std::slice::from_ref(bot), store, None, threads, &mut report)?;
            if let Some(grade) = self.stored_grade(bot, store)? {
                return Ok(grade);
            }
        }
    }

    /// The bot's grade, if `store` has all of its matches.
    pub fn stored_grade(
        &self,
        bot: &NamedBot,
        store: &Store,
    ) -> Result<Option<BotGrade>, StoreError> {
        let mut reader = self.runner.reader(store);
        let Some(result) = reader.result(files_hash(bot))? else { return Ok(None) };
        let shown = Performance { ladder: Some(&result), matches: 0, forfeits: 0, place: None };
        let parts = self.criteria.parts(result.moved().then_some(&shown));
        Ok(Some(BotGrade {
            score: criteria::sum(&parts),
            max_score: self.criteria.total(),
            parts,
            usable: result.moved(),
            faults: reader.faults(&result)?,
            void: result.total(|rung| rung.void),
        }))
    }
}
