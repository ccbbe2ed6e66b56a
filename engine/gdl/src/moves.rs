//! Gives every move a number that all machines of a game agree on.

use std::sync::{PoisonError, RwLock};

use agon_core::Move;
use indexmap::IndexSet;

/// A move whose code fits in eight bytes is those bytes, which costs no lock and no memory. A longer
/// one is listed here; its number has a low byte of zero, which no code starts with.
#[derive(Default)]
pub struct Moves {
    long: RwLock<IndexSet<Box<[u8]>>>,
}

impl Moves {
    pub fn number(&self, code: &[u8]) -> Move {
        if code.len() <= 8 {
            return Move(code.iter().rev().fold(0, |bytes, byte| bytes << 8 | u64::from(*byte)));
        }
        let known = self.long.read().unwrap_or_else(PoisonError::into_inner).get_index_of(code);
        let index = known.unwrap_or_else(|| {
            self.long.write().unwrap_or_else(PoisonError::into_inner).insert_full(code.into()).0
        });
        Move((index as u64 + 1) << 8)
    }

    /// Reads the move's code. `None` for the default `Move`, which is nobody's.
    pub fn read<T>(&self, mv: Move, read: impl FnOnce(&mut &[u8]) -> T) -> Option<T> {
        if mv.0 as u8 != 0 {
            return Some(read(&mut &mv.0.to_le_bytes()[..]));
        }
        let long = self.long.read().unwrap_or_else(PoisonError::into_inner);
        Some(read(&mut &long.get_index((mv.0 >> 8).checked_sub(1)? as usize)?[..]))
    }
}
