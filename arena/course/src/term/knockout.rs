//! Plays the knockout that follows an assignment, such as the term's final.

use std::collections::HashMap;

use agon_tournament::knockout::Bracket;
use jiff::Timestamp;

use super::tournament::{AssignmentRun, GradedWork};
use super::{AssignmentReport, Result, RunEvent, TERM};
use crate::knockout::{BRACKET_PAGE, Ranks, remove_pages};

impl AssignmentRun<'_> {
    /// Brings the knockout up to date, once all assignments are. Its bots are those of the site, so
    /// after a release they are the released ones.
    pub fn play_knockout(
        &self,
        now: Timestamp,
        notes: &mut Vec<String>,
        tell: &mut dyn FnMut(RunEvent<'_>),
    ) -> Result<Option<Bracket>> {
        let AssignmentRun { course, state, assignment, threads, .. } = *self;
        let (name, folder) = (&assignment.name, course.output_folder(&assignment.name));
        let last = course.store.report(name)?;
        let last = last.filter(|(_, it)| it.standings.len() > assignment.references.len() + 1);
        let Some((stamp, report)) = last.filter(|_| assignment.settings.knockout.is_asked_for())
        else {
            notes.extend(remove_pages(&folder)?);
            return Ok(None);
        };
        let work =
            Vec::from_iter(course.work_in(state, assignment)?.iter().map(GradedWork::counted));
        let released = state.released(name);
        let was_current = stamp == self.stamp(&work, released);
        let shown = released.map(|grades| course.released_work(state, name, grades)).transpose()?;
        let class = self.open_again(shown.as_ref().unwrap_or(&work))?;
        tell(RunEvent::Assignment(name));
        let ranks = self.ranks(&report, now)?;
        if ranks.is_empty() {
            notes.push(
                "`seeded_from` has no standings for these bots yet, so the knockout is seeded by lot."
                    .to_owned(),
            );
        }
        let played = class.play_knockout(&ranks, threads, |step| tell(RunEvent::Knockout(step)))?;
        drop(class);
        // The stamp covers the folder's files, and nothing that the report is made from has changed.
        if was_current {
            course.store.set_report(self.stamp(&work, released), &report)?;
        }
        notes.push(format!("Knockout:          {}", folder.join(BRACKET_PAGE).display()));
        Ok(played.map(|(bracket, kept)| {
            notes.extend(kept);
            bracket
        }))
    }

    /// The ranks that seed the knockout, under the names that this assignment has for its bots.
    fn ranks(&self, own: &AssignmentReport, now: Timestamp) -> Result<Ranks> {
        let AssignmentRun { course, state, assignment, .. } = *self;
        let by_name = |report: &AssignmentReport| {
            let rank = |row: &serde_json::Value| {
                Some((row["bot"].as_str()?.to_owned(), row["rank"].as_u64()?))
            };
            Ranks::from_iter(report.standings.iter().filter_map(rank))
        };
        let by_alias: HashMap<String, u64> = match &assignment.settings.knockout.seeded_from {
            None => return Ok(by_name(own)),
            Some(term) if term == TERM => {
                let rows =
                    course.term_standings(state, &course.counted_assignments(state, now)?)?;
                rows.into_iter().map(|row| (row.bot, row.rank as u64)).collect()
            }
            Some(other) => {
                let ranks = by_name(&course.last_report(other)?.unwrap_or_default());
                let entrants = state.entrants(other).iter();
                entrants.filter_map(|it| Some((it.alias.clone(), *ranks.get(&it.name)?))).collect()
            }
        };
        let entrants = state.entrants(&assignment.name).iter();
        Ok(entrants.filter_map(|it| Some((it.name.clone(), *by_alias.get(&it.alias)?))).collect())
    }
}
