//! The workers that one thread keeps warm.

use std::sync::Arc;
use std::time::Duration;

use agon_course::term::Assignment;
use agon_runner::bots::{Hash, NamedBot};
use agon_runner::play::{EarlyWorker, Runner, Setup};
use agon_runner::rules_source::RulesSource;
use agon_scripting::{Submission, TARIFF_VERSION};

/// A thread keeps this many workers.
const KEPT: usize = 4;

/// Identifies all of an assignment that can change a match, but for its bots and seed.
pub fn rules_hash(assignment: &Assignment) -> Hash {
    let info = assignment.game.info();
    let opening = assignment.settings.opening;
    agon_runner::hash(&(
        &info.source,
        info.seats.len(),
        assignment.setup.limits,
        opening,
        TARIFF_VERSION,
    ))
}

/// The one that was used last is at the end.
#[derive(Default)]
pub struct Runners(Vec<((Hash, u32, Duration), Runner)>);

impl Runners {
    /// The assignment's runner, whose worker is started if it is new.
    pub fn of(&mut self, assignment: &Assignment) -> &mut Runner {
        self.with_setup(assignment, assignment.setup)
    }

    /// `setup` may differ from the assignment's in its steps.
    pub fn with_setup(&mut self, assignment: &Assignment, setup: Setup) -> &mut Runner {
        let key = (rules_hash(assignment), setup.limits.steps, setup.stall);
        let runner = match self.0.iter().position(|(known, _)| *known == key) {
            Some(at) => self.0.remove(at).1,
            None => {
                let any_bot = NamedBot::new("bot", Submission::single("bot.lua", ""));
                let worker = EarlyWorker::new(&RulesSource::of(&*assignment.game), &[any_bot]);
                // If no worker can be started, the first match says why.
                Runner::new(Arc::clone(&assignment.game), setup).with(worker.ok().flatten())
            }
        };
        if self.0.len() == KEPT {
            self.0.remove(0);
        }
        &mut self.0.push_mut((key, runner)).1
    }
}
