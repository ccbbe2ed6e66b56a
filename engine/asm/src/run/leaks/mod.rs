//! Finds private state that a look-ahead would give away.
//!
//! A fork hides only what is `hidden`. That is right for a private function which follows from
//! what a seat has seen, and wrong for any other. The text alone cannot tell the two apart: a
//! private `winner` depends on the moves just as a sealed bid does. So `search` plays the rules, and
//! `flow` reads their text for the updates that this play never made.

mod flow;
mod search;
mod view;

use std::sync::Arc;

use agon_core::{Diagnostic, RuleError, Span};

use super::compiled::CompiledGame;
use crate::hir::StoredId;

/// What a private value can depend on that a seat does not know.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Unknown {
    Move,
    Hidden,
    Chance,
}

struct Leak {
    function: StoredId,
    cause: Unknown,
}

/// The same rules always give the same answer: it depends on no match.
pub fn find(game: &Arc<CompiledGame>) -> Option<RuleError> {
    let (info, program) = (&game.info, &game.program);
    let is_private = |id: &StoredId| {
        let stored = &program.definitions.stored[*id];
        !stored.public && !stored.transient && program.forfeited != Some(*id)
    };
    let private = Vec::from_iter((0..program.definitions.stored.len()).filter(is_private));
    let has_unknowns = info.has_chance || info.has_secrets || info.seats.len() > 1;
    let has_look_ahead = info.can_guess || !info.has_secrets;
    if private.is_empty() || !has_unknowns || !has_look_ahead {
        return None;
    }
    let writes = flow::unknown_writes(program);
    let shown = flow::shown_functions(program);
    let doubtful = writes.iter().filter(|(id, _)| private.contains(id) && !shown.contains(id));
    let direct = doubtful.clone().filter(|(_, write)| write.is_direct);
    let direct = direct.map(|(id, write)| (*id, write.cause)).collect();
    let leak = search::run(game, &private, direct).map_or_else(Some, |untried| {
        let (function, write) = doubtful.clone().find(|(id, _)| untried.contains(id))?;
        Some(Leak { function: *function, cause: write.cause })
    })?;
    let write = writes.get(&leak.function).map(|write| write.span);
    Some(explain(game, &leak, write).into())
}

fn explain(game: &CompiledGame, leak: &Leak, write: Option<Span>) -> Diagnostic {
    let stored = &game.program.definitions.stored[leak.function];
    let name = &stored.name;
    let cause = match leak.cause {
        Unknown::Move => "another seat's move",
        Unknown::Hidden => "hidden state",
        Unknown::Chance => "chance",
    };
    let mut error = Diagnostic::error(format!(
        "a bot that looks ahead would learn `{name}`, which depends on {cause}"
    ))
    .label(stored.span, "this is neither `public` nor `hidden`");
    error.labels.extend(write.map(|span| (span, "it is set here".to_owned())));
    if leak.function == game.program.controlled {
        return error
            .hint("to keep a move secret, store it in a `hidden dynamic` function, and give the controlled function no initial value")
            .hint(format!("if bots may know it, show it, as in `public lastMove(s : Seat) = {name}(s)`"));
    }
    error
        .hint("write `hidden` in front of its declaration to keep it secret, or `public` if bots may know it")
        .hint("bots can look ahead in a game with `hidden` functions if it has a `guess` rule")
}
