//! Gives each student's bot its grade, from its ladder and from the standings.

use std::collections::BTreeMap;

use agon_runner::bots::Hash;
use agon_runner::positions::PositionSet;
use agon_tournament::ladder::{FaultSite, LadderResult};
use agon_tournament::positions::PositionsResult;

use super::{ReportError, TournamentOverview};
use crate::grades::{Grade, Grader, Performance, SharedPlace, shared_places};
use crate::intake::Submitter;

/// What the students' files achieved. Equal files have one entry.
pub struct ClassResults {
    ladder: BTreeMap<Hash, (LadderResult, Vec<FaultSite>)>,
    positions: BTreeMap<Hash, PositionsResult>,
    places: BTreeMap<Hash, SharedPlace>,
}

impl ClassResults {
    pub fn read(
        overview: &TournamentOverview<'_>,
        positions: &PositionSet,
    ) -> Result<ClassResults, ReportError> {
        let mut ladder = BTreeMap::new();
        for (seeded, graded) in overview.plan.ladders() {
            let mut reader = overview.results.ladder(&seeded);
            for files in graded {
                let result = reader.result(files)?.ok_or(ReportError::Ungraded)?;
                let faults = reader.faults(&result)?;
                ladder.insert(files, (result, faults));
            }
        }
        let plays = overview
            .bots
            .iter()
            .filter(|bot| bot.problem().is_none() && bot.standing.forfeits < bot.standing.matches);
        let intervals =
            plays.filter_map(|bot| Some((bot.files?, [bot.standing.low, bot.standing.high])));
        let places = shared_places(&Vec::from_iter(intervals), overview.graded);
        let positions = overview.results.positions(positions)?.ok_or(ReportError::Ungraded)?;
        Ok(ClassResults { ladder, positions, places })
    }

    fn ladder_of(
        &self,
        overview: &TournamentOverview<'_>,
        submitter: &Submitter,
    ) -> Option<&(LadderResult, Vec<FaultSite>)> {
        self.ladder.get(&overview.bot_of(submitter)?.files?)
    }

    fn positions_of(
        &self,
        overview: &TournamentOverview<'_>,
        submitter: &Submitter,
    ) -> Option<&PositionsResult> {
        self.positions.get(&overview.bot_of(submitter)?.files?)
    }

    /// Why the submitter's bot earns nothing. Where there is a ladder, it alone decides that.
    pub fn problem_of(
        &self,
        overview: &TournamentOverview<'_>,
        submitter: &Submitter,
    ) -> Option<String> {
        let in_standings = overview.problem_of(submitter);
        match self.ladder_of(overview, submitter) {
            Some((result, _)) if result.moved() => submitter.problem.clone(),
            Some((result, _)) if result.total(|rung| rung.matches) > 0 => {
                in_standings.or_else(|| Some("it set no move in any grading match".to_owned()))
            }
            None if self.positions_of(overview, submitter).is_some_and(|it| it.moved) => {
                submitter.problem.clone()
            }
            _ => in_standings,
        }
    }

    pub fn grade<'a>(
        &self,
        overview: &TournamentOverview<'_>,
        grader: &Grader,
        submitter: &'a Submitter,
    ) -> Grade<'a> {
        let Some(bot) = overview.bot_of(submitter).filter(|_| submitter.problem.is_none()) else {
            return grader.grade(submitter, None, None);
        };
        let performance = Performance {
            ladder: self.ladder_of(overview, submitter).map(|(result, _)| result),
            positions: self.positions_of(overview, submitter),
            matches: bot.standing.matches,
            forfeits: bot.standing.forfeits,
            place: bot.files.and_then(|files| self.places.get(&files).copied()),
        };
        grader.grade(submitter, Some(bot.standing.rating), Some(&performance))
    }

    /// The faults of the submitter's bot that only its grading matches met.
    pub fn further_faults(
        &self,
        overview: &TournamentOverview<'_>,
        submitter: &Submitter,
    ) -> Vec<&FaultSite> {
        let shown = || overview.bot_of(submitter).into_iter().flat_map(|bot| &bot.faults);
        let line = |place: &Option<agon_core::Place>| {
            place.as_ref().and_then(|place| place.line.zip(place.text.clone()))
        };
        let is_new = |site: &&FaultSite| {
            !shown()
                .any(|it| it.fault.kind == site.kind && line(&it.fault.place) == line(&site.place))
        };
        let sites = self.ladder_of(overview, submitter).into_iter().flat_map(|(_, sites)| sites);
        sites.filter(is_new).collect()
    }

    /// The grading matches in which the rules failed.
    pub fn void(&self) -> u64 {
        let on_ladder = self.ladder.values().map(|(result, _)| result.total(|rung| rung.void));
        on_ladder.chain(self.positions.values().map(|result| result.void)).sum()
    }

    /// What the teacher should know if the standings earn points.
    pub fn note_on_ranks(&self) -> Option<String> {
        let sizes = self.places.values().map(|place| place.last + 1 - place.first);
        let most = sizes.max().filter(|most| *most > 1)?;
        Some(format!(
            "Rank points: up to {most} bots share their places, because the results do not tell \
             them apart. More --rounds may separate them."
        ))
    }
}
