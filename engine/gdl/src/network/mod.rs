//! The fast path: the rules as networks of gates.
//!
//! The passes are `ground` (rule instances), `translate` (a simplified `circuit`), `periods` (whose
//! turn it is), `translate` again for each `phase`, and `netlist`. A netlist is laid out twice: as
//! `wiring` for a `network_reasoner` state, and as a `program` for a `batch` of playouts.

mod batch;
mod circuit;
mod ground;
mod layout;
mod lazy;
mod move_picker;
mod netlist;
mod network_reasoner;
mod periods;
mod phase;
mod program;
mod translate;
mod vectors;
mod wiring;

use std::sync::Arc;

use agon_core::{Move, Seat, Value};
pub use batch::Batch;
use indexmap::IndexSet;
pub use lazy::LazyNetwork;
use netlist::Netlist;
pub use network_reasoner::NetworkReasoner;
use phase::Phase;
use program::GateProgram;
use rustc_hash::{FxBuildHasher, FxHashMap};
use translate::Translator;
pub use vectors::{LANES, Lanes};
use wiring::{Wiring, bits};

use crate::moves::Moves;
use crate::rules::Rules;

pub struct Network {
    rules: Arc<Rules>,
    /// The code of each possible fact, in ascending order of value. A state is a set of bits.
    facts: IndexSet<Box<[u8]>, FxBuildHasher>,
    initial: Vec<u64>,
    /// Each seat's possible moves in turn, in ascending order of value.
    moves: Vec<Move>,
    move_indices: FxHashMap<(Seat, Move), u32>,
    phases: Vec<Phase>,
    /// Each seat's possible goals, with their outputs in a network that runs only for scores.
    goals: Vec<Vec<(usize, Value)>>,
    goal_wiring: Wiring,
    goal_program: GateProgram,
    /// The [`Wiring::size`] of an average phase and of the goals.
    pub size: usize,
}

impl Network {
    /// `None` if the rules take too much work to ground, or may have a negation cycle. That
    /// depends on the rules alone.
    pub fn build(rules: &Rules, numbers: &Moves) -> Option<Network> {
        if rules.searches_through_negation() {
            return None;
        }
        let rules = &Arc::new(rules.split());
        let ground = ground::ground(rules)?;
        let translator = Translator::new(rules, &ground)?;
        let Translator { facts, moves, goals, seats, .. } = &translator;
        let general = translator.translate(&vec![None; facts.len()])?;
        let at_start = rustc_hash::FxHashSet::from_iter(&ground.initial);
        let initial: Vec<bool> = facts.iter().map(|fact| at_start.contains(fact)).collect();
        let phases = periods::phases(&general, seats, &initial);
        let phases: Vec<Phase> =
            phases.iter().map(|known| Phase::new(&translator, known)).collect::<Option<_>>()?;

        let goal_netlist = Netlist::new(&general.circuit, &general.goals);
        let goal_wiring = Wiring::new(&goal_netlist, facts.len());
        let sizes = phases.iter().map(|phase| phase.wiring.size());
        let size = sizes.sum::<usize>() / phases.len() + goal_wiring.size();
        let numbered =
            moves.iter().map(|(seat, mv)| (*seat, numbers.number(&ground.terms.code(*mv))));
        let numbered: Vec<(Seat, Move)> = numbered.collect();
        let mut goals_by_seat = vec![Vec::new(); seats.len()];
        for (output, (seat, goal)) in goals.iter().enumerate() {
            goals_by_seat[*seat].push((output, ground.terms.value(*goal, &rules.vocabulary)));
        }
        Some(Network {
            rules: rules.clone(),
            facts: facts.iter().map(|fact| ground.terms.code(*fact).into()).collect(),
            initial: bits(initial.into_iter()),
            moves: numbered.iter().map(|(_, mv)| *mv).collect(),
            move_indices: numbered.into_iter().zip(0..).collect(),
            phases,
            goals: goals_by_seat,
            goal_wiring,
            goal_program: GateProgram::new(&goal_netlist, facts.len()),
            size,
        })
    }

    /// The input of a move.
    #[inline(always)]
    fn input(&self, mv: u32) -> usize {
        self.facts.len() + mv as usize
    }

    #[inline(always)]
    fn after(&self, phase: usize) -> usize {
        if phase + 1 == self.phases.len() { 0 } else { phase + 1 }
    }

    /// The facts of a snapshot, and a phase whose network is right for them.
    fn read(&self, mut code: &[u8]) -> (Vec<u64>, usize) {
        let mut facts = vec![0; self.initial.len()];
        while !code.is_empty() {
            if let Some(fact) = self.facts.get_index_of(self.rules.vocabulary.take(&mut code)) {
                facts[fact / 64] |= 1 << (fact % 64);
            }
        }
        let phase = self.phases.iter().position(|phase| phase.fits(&facts)).unwrap_or(0);
        (facts, phase)
    }
}
