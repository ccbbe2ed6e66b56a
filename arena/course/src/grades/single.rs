//! Grades one bot, with no class around it. A tournament gives the same files the same points.

use std::sync::Arc;

use agon_core::{FaultKind, Game, Limits, Record, Seed};
use agon_runner::bots::NamedBot;
use agon_runner::play::{MatchJob, Runner, Setup};
use agon_runner::positions::PositionSet;
use agon_runner::result::NEVER_MOVES;
use agon_tournament::ladder::{FaultSite, LadderError, LadderProgress, LadderRunner, files_hash};
use agon_tournament::{Store, positions};
use serde::Serialize;

use super::criteria::{self, Criteria, Part, Performance};
use super::{Rubric, RubricError};

/// All that a grade depends on, but for the bot's files.
#[derive(Clone)]
pub struct GradingOptions {
    pub game: Arc<dyn Game>,
    pub setup: Setup,
    pub rubric: Rubric,
    /// The reference bots, from [`Rubric::ladder`].
    pub ladder: Vec<NamedBot>,
    /// From [`Rubric::load_positions`].
    pub positions: PositionSet,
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
    runner: Option<LadderRunner>,
    positions: PositionSet,
    pub(super) game: Arc<dyn Game>,
    pub(super) setup: Setup,
}

impl BotGrader {
    pub fn new(options: GradingOptions) -> Result<BotGrader, RubricError> {
        let GradingOptions { game, setup, rubric, ladder, positions, opening, seed } = options;
        let names: Vec<String> = ladder.iter().map(|bot| bot.name.clone()).collect();
        let criteria = Criteria::new(&rubric, &names)?;
        let options = criteria.ladder_options(ladder, Arc::clone(&game), setup, opening);
        let runner = options.map(|options| LadderRunner::new(options, seed));
        if runner.is_none() && (positions.is_empty() || rubric.works.is_some()) {
            return Err(RubricError::NoLadder);
        }
        Ok(BotGrader { criteria, runner, positions, game, setup })
    }

    pub fn criteria(&self) -> &Criteria {
        &self.criteria
    }

    /// The same grader, whose grades give each reference bot another name.
    pub fn with_names(self, name_of: impl Fn(&str) -> String) -> BotGrader {
        BotGrader { criteria: self.criteria.renamed(name_of), ..self }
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
            let bots = std::slice::from_ref(bot);
            if let Some(runner) = &self.runner {
                runner.play(bots, store, None, threads, &mut report)?;
            }
            positions::play(&self.positions, bots, store, threads)?;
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
    ) -> Result<Option<BotGrade>, LadderError> {
        let (files, mut ladder, mut faults) = (files_hash(bot), None, Vec::new());
        if let Some(runner) = &self.runner {
            let mut reader = runner.reader(store);
            let Some(result) = reader.result(files)? else { return Ok(None) };
            faults = reader.faults(&result)?;
            ladder = Some(result);
        }
        let Some(all) = positions::read(&self.positions, [files], store)? else { return Ok(None) };
        let (ladder, positions) = (ladder.as_ref(), &all[&files]);
        let usable = ladder.map_or(positions.moved, |result| result.moved());
        let shown = Performance {
            ladder,
            positions: Some(positions),
            matches: 0,
            forfeits: 0,
            place: None,
        };
        let parts = self.criteria.parts(usable.then_some(&shown));
        Ok(Some(BotGrade {
            score: criteria::sum(&parts),
            max_score: self.criteria.total(),
            parts,
            usable,
            faults,
            void: positions.void + ladder.map_or(0, |result| result.total(|rung| rung.void)),
        }))
    }

    /// The grade of files that make no bot.
    pub(super) fn without_bot(&self) -> BotGrade {
        let (max_score, parts) = (self.criteria.total(), self.criteria.parts(None));
        BotGrade { score: 0.0, max_score, parts, usable: false, faults: Vec::new(), void: 0 }
    }

    /// What is wrong with a bot that is not usable. A fault's message could tell of a grading
    /// deal, so it comes from a match on a seed that is no secret.
    pub fn why_unusable(&self, bot: &NamedBot) -> Result<String, LadderError> {
        let record = self.play_itself(bot, self.setup.limits.steps)?;
        Ok(match record.seats.iter().find_map(|seat| seat.faults.first()) {
            Some(fault) if fault.kind == FaultKind::Load => format!("it does not load: {fault}"),
            Some(fault) => format!("it never sets a move: {fault}"),
            None => format!("it {NEVER_MOVES}"),
        })
    }

    /// Fails if one of these reference bots does not load, as grading would.
    pub(super) fn check_references(&self, ladder: &[NamedBot]) -> Result<(), LadderError> {
        for bot in ladder.iter().filter(|bot| !bot.is_bundled()) {
            if self.play_itself(bot, 1)?.load_failures().next().is_some() {
                return Err(LadderError::BrokenReference(bot.name.clone()));
            }
        }
        Ok(())
    }

    fn play_itself(&self, bot: &NamedBot, steps: u32) -> Result<Record, LadderError> {
        let job = MatchJob::new(Seed(0), vec![bot.clone(); self.game.info().seats.len()]);
        let setup = Setup { limits: Limits { steps, ..self.setup.limits }, ..self.setup };
        Ok(Runner::new(Arc::clone(&self.game), setup).play(job)?)
    }
}
