//! A state in words.

use agon_core::{Game, Machine, Move, RuleError};
use serde::Serialize;

/// The referee's view of one state. Its fields are those of the JSON that `walk` and `replay` print.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct State {
    pub seats: Vec<String>,
    pub facts: Vec<String>,
    /// Per seat. One that does not act has none.
    pub legal: Vec<Vec<String>>,
    pub terminal: bool,
    /// Each seat's points, once the game is over.
    pub scores: Option<Vec<i64>>,
    /// Per seat, the move that led here.
    pub moves: Vec<Option<String>>,
}

impl State {
    /// The state that `machine` is in, which the moves in `last` led to. An initial state has none.
    pub fn of(
        game: &dyn Game,
        machine: &mut dyn Machine,
        last: &[Option<Move>],
    ) -> Result<State, RuleError> {
        let seats = game.info().seats.clone();
        let text = |mv: &Move| game.move_value(*mv).to_string();
        let mut legal = vec![Vec::new(); seats.len()];
        let mut moves = Vec::new();
        for seat in machine.acting().iter() {
            machine.legal(seat, &mut moves)?;
            legal[seat] = moves.iter().map(text).collect();
        }
        let terminal = machine.is_terminal();
        let scores = terminal.then(|| machine.scores()).transpose()?;
        Ok(State {
            facts: machine.facts(None)?.iter().map(ToString::to_string).collect(),
            legal,
            terminal,
            scores: scores.map(|scores| scores.iter().map(|score| score.points).collect()),
            moves: (0..seats.len()).map(|seat| last.get(seat)?.as_ref().map(text)).collect(),
            seats,
        })
    }
}
