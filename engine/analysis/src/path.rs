//! Ways through a game, and their text.

use agon_core::{Chance, Draw, Game, Move};

/// One step: what the seats did, and what chance did.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Step {
    /// Per seat. One that did not act has none.
    pub moves: Vec<Option<Move>>,
    /// For each `choose`, the position of the candidate that it took.
    pub draws: Vec<u64>,
}

impl Step {
    /// The moves of the seats that act, in seat order.
    pub fn moves_text(&self, game: &dyn Game) -> String {
        let texts = self.moves.iter().flatten().map(|mv| game.move_value(*mv).to_string());
        texts.collect::<Vec<_>>().join(" ")
    }

    /// The step as [`Walk::step`](super::Walk::step) reads it: the moves, then any draws after `@`.
    pub fn text(&self, game: &dyn Game) -> String {
        let moves = self.moves_text(game);
        if self.draws.is_empty() {
            return moves;
        }
        format!("{moves} @{}", self.draws_text()).trim_start().to_owned()
    }

    pub fn draws_text(&self) -> String {
        self.draws.iter().map(u64::to_string).collect::<Vec<_>>().join(",")
    }

    /// Takes over what `chance` has drawn, and returns how likely that was.
    pub(super) fn record_draws(&mut self, chance: &Chance) -> f64 {
        self.draws.clear();
        let Chance::Scripted { draws, .. } = chance else { return 1.0 };
        self.draws.extend(draws.iter().map(|draw| draw.index));
        draws.iter().map(|draw| 1.0 / draw.count as f64).product()
    }
}

/// Chance that takes the candidates at these positions.
pub(super) fn scripted(draws: &[u64]) -> Chance {
    let draws = draws.iter().map(|index| Draw { index: *index, count: 0 }).collect();
    Chance::Scripted { draws, next: 0 }
}

/// A way from the start of a game to one of its states.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Path {
    /// The draws that gave the initial state. It has no moves.
    pub start: Step,
    pub steps: Vec<Step>,
}

impl Path {
    pub fn texts(&self, game: &dyn Game) -> Vec<String> {
        self.steps.iter().map(|step| step.text(game)).collect()
    }
}
