//! Two states side by side, and whether a seat can tell them apart without looking ahead.

use std::ops::Range;
use std::sync::Arc;

use agon_core::{Chance, Machine, Move, Seat, Seats, Stream, Word};

use crate::hir::StoredId;
use crate::layout;
use crate::run::compiled::CompiledGame;
use crate::run::machine::AsmMachine;

/// The most lists of arguments that one function is compared on.
const MAX_ARGUMENT_LISTS: u64 = 1 << 16;
/// What an argument such as an `Int` is tried with.
const SMALL_NUMBERS: (Word, Word) = (0, 31);
/// The most calls of functions in all comparisons together.
const MAX_CALLS: u64 = 1 << 20;

/// Where a function lies in a snapshot.
pub(super) fn bytes_of(game: &CompiledGame, id: StoredId) -> Range<usize> {
    let region = game.plan.layout.regions[id];
    let start = (region.offset - layout::STATE) as usize;
    start..start + (region.locations * region.cells.size()) as usize
}

/// A random legal move for each seat that acts. `None` if the rules fail.
pub(super) fn random_moves(machine: &mut AsmMachine, stream: &mut Stream) -> Option<Vec<Move>> {
    let mut moves = vec![Move::default(); machine.game.info.seats.len()];
    for seat in machine.acting().iter() {
        moves[seat] = machine.random_move(seat, stream).ok()??;
    }
    Some(moves)
}

pub(super) struct StatePair<'a> {
    game: &'a CompiledGame,
    pub machines: [AsmMachine; 2],
    snapshots: [Vec<u8>; 2],
    /// Per offered function, the stored functions that it reads.
    reads: Vec<Vec<StoredId>>,
    calls_left: u64,
}

impl<'a> StatePair<'a> {
    pub fn new(game: &'a Arc<CompiledGame>) -> StatePair<'a> {
        let reads = game.program.offered.iter().map(|offered| {
            let routines = [offered.routine].into_iter().chain(offered.visible);
            game.program.definitions.effects(routines).reads.iter().map(|(id, _)| *id).collect()
        });
        StatePair {
            game,
            machines: [(); 2].map(|()| AsmMachine::new(game)),
            snapshots: Default::default(),
            reads: reads.collect(),
            calls_left: MAX_CALLS,
        }
    }

    /// The stored functions whose values differ.
    pub fn differences(&mut self) -> Vec<StoredId> {
        for (machine, snapshot) in self.machines.iter_mut().zip(&mut self.snapshots) {
            machine.save(snapshot);
        }
        let ([one, other], stored) = (&self.snapshots, &self.game.program.definitions.stored);
        let differs = |id: &StoredId| {
            let bytes = bytes_of(self.game, *id);
            !stored[*id].transient && one[bytes.clone()] != other[bytes]
        };
        (0..stored.len()).filter(differs).collect()
    }

    /// Whether the public state and the seats that act are the same, given the `differences`.
    pub fn agree_in_public(&self, differences: &[StoredId]) -> bool {
        let ([one, other], stored) = (&self.machines, &self.game.program.definitions.stored);
        (one.acting(), one.is_terminal()) == (other.acting(), other.is_terminal())
            && differences.iter().all(|id| !stored[*id].public || stored[*id].visible.is_some())
    }

    /// Whether all that `viewer` can read is the same, given the `differences`.
    pub fn look_alike(&mut self, viewer: Seat, differences: &[StoredId]) -> bool {
        let legal = |machine: &mut AsmMachine| {
            let mut moves = Vec::new();
            machine.legal(viewer, &mut moves).ok().map(|()| moves)
        };
        self.agree_in_public(differences)
            && (0..self.reads.len()).all(|function| {
                !self.reads[function].iter().any(|id| differences.contains(id))
                    || self.function_agrees(function, viewer)
            })
            && legal(&mut self.machines[0]) == legal(&mut self.machines[1])
    }

    fn function_agrees(&mut self, function: usize, viewer: Seat) -> bool {
        let tried = |&(low, high): &(Word, Word)| {
            let is_wide = high.saturating_sub(low) >= MAX_ARGUMENT_LISTS as Word;
            let (low, high) = if is_wide { SMALL_NUMBERS } else { (low, high) };
            (low, (high - low + 1).max(0) as u64)
        };
        let ranges = Vec::from_iter(self.game.argument_ranges[function].iter().map(tried));
        let lists = ranges.iter().map(|(_, count)| *count).fold(1, u64::saturating_mul);
        let mut arguments = vec![0; ranges.len()];
        let mut results =
            [(); 2].map(|()| vec![0; self.game.info.functions[function].result.width()]);
        (0..lists.min(MAX_ARGUMENT_LISTS)).all(|mut list| {
            for (argument, (low, count)) in arguments.iter_mut().zip(&ranges) {
                *argument = low + (list % count) as Word;
                list /= count;
            }
            self.calls_left = self.calls_left.saturating_sub(1);
            let [one, other] = [0, 1].map(|side| {
                self.machines[side]
                    .call(function, Some(viewer), &arguments, &mut results[side])
                    .is_ok()
            });
            self.calls_left > 0 && one == other && (!one || results[0] == results[1])
        })
    }

    /// Makes one random step in each state, with the same random numbers. `None` if the rules fail.
    pub fn step(&mut self, stream: &mut Stream) -> Option<()> {
        let seed = stream.seed();
        self.machines.iter_mut().try_for_each(|machine| {
            let moves = random_moves(machine, &mut seed.stream("moves", 0))?;
            machine.step(&moves, Seats::NONE, &mut Chance::of_match(seed)).ok()
        })
    }
}
