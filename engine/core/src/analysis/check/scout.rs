//! Careful play. Random players seldom live long or score, so they leave much of a game unseen.

use crate::{Chance, Game, Machine, Move, Seats, Seed, Turn};

/// How many random steps are tried for one move.
const TRIES: usize = 8;

pub(super) struct Scout {
    machine: Box<dyn Machine>,
    chance: Chance,
    snapshot: Vec<u8>,
    moves: Vec<Move>,
}

impl Scout {
    pub fn new(game: &dyn Game) -> Scout {
        Scout {
            machine: game.machine(),
            chance: Chance::of_match(Seed(0)),
            snapshot: Vec::new(),
            moves: vec![Move::default(); game.info().seats.len()],
        }
    }

    /// A move that makes the rules fail, or else one that scores best and lets the match go on.
    pub fn pick(&mut self, turn: &mut Turn<'_>) -> Option<Move> {
        let (own, mut best) = (turn.seat(), None);
        turn.machine.save(&mut self.snapshot);
        for _ in 0..TRIES {
            self.machine.load(&self.snapshot);
            for seat in turn.acting().iter() {
                self.moves[seat] = self.machine.random_move(seat, turn.stream()).ok()??;
            }
            if self.machine.step(&self.moves, Seats::NONE, &mut self.chance).is_err() {
                return Some(self.moves[own]);
            }
            let points = self.machine.scores().ok().map(|scores| scores[own].points);
            let worth = (points, !self.machine.is_terminal());
            if best.is_none_or(|(most, _)| worth > most) {
                best = Some((worth, self.moves[own]));
            }
        }
        best.map(|(_, mv)| mv)
    }
}
