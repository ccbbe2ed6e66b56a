//! Asks bots about the same positions, so that their choices can be compared.

use std::sync::Arc;

use super::{Questions, RunError, Runner};
use crate::bots::NamedBot;
use crate::worker::{FalseResult, Reply, Request};

impl Runner {
    /// The text of the bot's move in each position. It is `None` where the bot sets no move, where
    /// the move depends on its random numbers, and from where it has used up its share of fuel.
    /// A bot that brings its worker down has no move anywhere.
    pub fn ask(
        &mut self,
        bot: &NamedBot,
        questions: &Arc<[Questions]>,
    ) -> Result<Vec<Option<String>>, RunError> {
        let count = questions.iter().map(|some| some.steps.len()).sum();
        let mut worker = self.take_worker(self.setup.isolates([bot]))?;
        let hash = worker.load(bot, self.game.info())?;
        worker.send(Request::Ask(hash, self.setup.limits, Arc::clone(questions)));
        let cause = match worker.receive(self.setup.stall) {
            Ok(Reply::Answers(moves)) if moves.len() == count => {
                self.worker = Some(worker);
                return Ok(moves);
            }
            Ok(_) => FalseResult::OtherMatch.into(),
            Err(failure) if failure.suspect().is_some() => return Ok(vec![None; count]),
            Err(failure) => failure.cause,
        };
        Err(RunError::Worker { cause, bot: Some(bot.name.clone()) })
    }
}
