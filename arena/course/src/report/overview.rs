//! What every part of the report reads.

use agon_core::{FaultKind, Game};
use agon_runner::bots::Hash;
use agon_runner::result::NEVER_MOVES;
use agon_tournament::{Plan, Results, Standing, Standings, StoreError};
use rustc_hash::{FxHashMap, FxHashSet};

use super::highlights::{self, Highlights};
use super::public_names::PublicNames;
use super::tally::{self, BotTotals, FaultSample};
use crate::intake::{SubmissionList, Submitter};

pub struct TournamentOverview<'a> {
    pub game: &'a dyn Game,
    pub results: &'a Results,
    pub plan: &'a Plan,
    pub standings: &'a Standings,
    /// In the plan's order.
    pub bots: Vec<BotOverview<'a>>,
    /// The bots from best to worst. Equals are in order of public name, which betrays no other.
    pub order: Vec<usize>,
    /// How many of them are students'.
    pub graded: usize,
    indices: FxHashMap<&'a str, usize>,
}

pub struct BotOverview<'a> {
    /// Its name in all that students see.
    pub public: &'a str,
    pub reference: bool,
    /// Among the students' bots, from 1. `None` for a bundled or reference bot.
    pub place: Option<usize>,
    /// For a student's bot, the hash that equal files share.
    pub files: Option<Hash>,
    pub standing: &'a Standing,
    pub tally: BotTotals,
    pub faults: Vec<FaultSample>,
    pub highlights: Highlights,
}

impl BotOverview<'_> {
    pub fn public_standing(&self) -> Standing {
        Standing { bot: self.public.to_owned(), ..*self.standing }
    }

    /// Why it forfeited before its first move, if it did so in every match.
    pub fn load_fault(&self) -> Option<&FaultSample> {
        let sample = self.faults.iter().find(|sample| sample.fault.kind == FaultKind::Load);
        sample.filter(|_| self.standing.forfeits == self.standing.matches)
    }

    pub fn problem(&self) -> Option<String> {
        if let Some(FaultSample { fault, .. }) = self.load_fault() {
            return Some(format!("it does not load: {fault}"));
        }
        (self.tally.decisions > 0 && !self.tally.moved).then(|| match self.faults.first() {
            Some(FaultSample { fault, .. }) => format!("it never sets a move: {fault}"),
            None => format!("it {NEVER_MOVES}"),
        })
    }
}

impl<'a> TournamentOverview<'a> {
    pub fn gather(
        game: &'a dyn Game,
        results: &'a Results,
        standings: &'a Standings,
        submissions: &SubmissionList,
        names: &'a PublicNames,
    ) -> Result<TournamentOverview<'a>, StoreError> {
        let plan = results.plan();
        let mut tallies = vec![BotTotals::default(); plan.bots.len()];
        let mut highlights = vec![Highlights::default(); plan.bots.len()];
        results.outcomes(|outcome| {
            if !outcome.void {
                tally::count(&mut tallies, &outcome);
                highlights::consider(&mut highlights, &outcome, &standings.fit.ratings);
            }
        })?;
        let students = submissions.submitters.iter().filter(|submitter| !submitter.bundled);
        let students: FxHashSet<&String> = students.map(|submitter| &submitter.name).collect();
        let graded = standings.standings.iter().filter(|row| students.contains(&row.bot));
        let ranks: Vec<u32> = graded.map(|row| row.rank).collect();
        let mut rows: Vec<&Standing> = standings.standings.iter().collect();
        rows.sort_by_key(|row| row.index);
        let profile = |((standing, tally), highlights): ((&'a Standing, BotTotals), Highlights)| {
            let (public, reference) =
                (names.of(&standing.bot), plan.bots[standing.index].reference);
            let faults = tally.samples(standing.index, results)?;
            let ahead = ranks.partition_point(|rank| *rank < standing.rank);
            let place = students.contains(&standing.bot).then_some(1 + ahead);
            let files = plan.bots[standing.index].files;
            Ok(BotOverview { public, reference, place, files, standing, tally, faults, highlights })
        };
        let bots = rows.into_iter().zip(tallies).zip(highlights).map(profile);
        let bots = bots.collect::<Result<Vec<_>, StoreError>>()?;
        let mut order: Vec<usize> = (0..bots.len()).collect();
        order.sort_by_key(|bot| (bots[*bot].standing.rank, bots[*bot].public));
        let indices = plan.bots.iter().enumerate().map(|(at, bot)| (&bot.name[..], at)).collect();
        Ok(TournamentOverview {
            game,
            results,
            plan,
            standings,
            bots,
            order,
            graded: ranks.len(),
            indices,
        })
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.indices.get(name).copied()
    }

    pub fn bot_of(&self, submitter: &Submitter) -> Option<&BotOverview<'a>> {
        self.index_of(submitter.team_bot.as_ref().unwrap_or(&submitter.name))
            .map(|bot| &self.bots[bot])
    }

    /// Why the submitter's bot could not be entered, or does not play.
    pub fn problem_of(&self, submitter: &Submitter) -> Option<String> {
        submitter.problem.clone().or_else(|| self.bot_of(submitter)?.problem())
    }
}
