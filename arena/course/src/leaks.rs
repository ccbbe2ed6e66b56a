//! Stops a tournament in which a bot looks ahead although that would show it a secret of the rules.
//! Each such match would be void. Rules like these are fine as long as no bot looks ahead.

use std::ops::ControlFlow;
use std::sync::Arc;

use agon_core::{Ending, Game, RuleError, Seed, SourceFile};
use agon_runner::bots::NamedBot;
use agon_runner::play::{MatchJob, Played, RunError, Setup, play_many};

#[derive(Debug, thiserror::Error)]
pub enum LeakError {
    #[error(transparent)]
    Run(#[from] RunError),
    #[error("{}", leak.render(files).trim_start_matches("error: "))]
    LookedAhead { leak: RuleError, files: Vec<SourceFile> },
}

/// If the rules leak, has each bot play one match against itself to see whether it looks ahead.
pub fn try_bots<'a>(
    game: &Arc<dyn Game>,
    setup: Setup,
    bots: impl Iterator<Item = &'a NamedBot> + Send,
) -> Result<(), LeakError> {
    if game.look_ahead_leak().is_none() {
        return Ok(());
    }
    let seats = game.info().seats.len();
    let jobs = bots.map(|bot| ((), MatchJob::new(Seed(0), vec![bot.clone(); seats])));
    let mut checked = Ok(());
    let ending = |(), played: Played| played.record.ending;
    play_many(game, setup, 1, jobs, ending, |ending| {
        if let Ending::RuleFault(message) = ending {
            checked = check_fault(&**game, &message);
        }
        if checked.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    checked
}

/// Fails if the fault of the rules that has this `message` is their leak.
pub fn check_fault(game: &dyn Game, message: &str) -> Result<(), LeakError> {
    let Some(leak) = game.look_ahead_leak().filter(|leak| message.contains(&leak.message)) else {
        return Ok(());
    };
    Err(LeakError::LookedAhead { leak, files: game.info().source.files.clone() })
}
