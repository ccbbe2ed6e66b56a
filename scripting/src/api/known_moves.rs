//! Numbers for GDL's moves, in the languages whose values need a type.

use agon_core::Move;
use rustc_hash::FxHashMap;

/// The moves that a bot was given, which it knows by their positions here.
#[derive(Default)]
pub struct KnownMoves {
    moves: Vec<Move>,
    positions: FxHashMap<Move, i64>,
}

impl KnownMoves {
    pub fn position(&mut self, mv: Move) -> i64 {
        *self.positions.entry(mv).or_insert_with(|| {
            self.moves.push(mv);
            self.moves.len() as i64 - 1
        })
    }

    pub fn at(&self, position: i64) -> Option<Move> {
        self.moves.get(usize::try_from(position).ok()?).copied()
    }
}
