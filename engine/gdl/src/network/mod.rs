//! The fast path: the rules as networks of gates.
//!
//! The passes are `ground` (rule instances), `translate` (a simplified `circuit`), `phases` (whose
//! turn it is), `translate` again for each phase, and `netlist`. A netlist is laid out twice: as
//! `wiring` for a `single` state, and as a `program` for a `batch` of playouts.

mod batch;
mod circuit;
mod ground;
mod netlist;
mod phases;
mod program;
mod single;
mod translate;
mod vectors;
mod wiring;

use std::sync::Arc;

use agon_core::{Move, Seat, Value};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub use batch::Batch;
pub use single::Single;
pub use vectors::{LANES, Lanes};

use crate::moves::Moves;
use crate::rules::Rules;
use circuit::Signal;
use netlist::Netlist;
use program::Program;
use translate::{Knowledge, Translator};
use wiring::Wiring;

pub struct Network {
    rules: Arc<Rules>,
    /// The code of each possible fact, in ascending order of value. A state is a set of bits.
    facts: IndexSet<Box<[u8]>, FxBuildHasher>,
    initial: Vec<u64>,
    /// Each seat's possible moves in turn, in ascending order of value.
    moves: Vec<Move>,
    move_indices: FxHashMap<(Seat, Move), u32>,
    phases: Vec<Phase>,
    /// Goals have a network of their own, which runs only when scores are wanted.
    goals: Vec<(Seat, Value)>,
    goal_wiring: Wiring,
    goal_program: Program,
}

/// The network for some of the steps. Its first outputs are the next state's facts.
struct Phase {
    /// The facts that are certain in this phase, and which of them hold.
    certain: Vec<u64>,
    holding: Vec<u64>,
    /// The facts that a step may change.
    changing: Vec<u32>,
    choices: Vec<Choice>,
    /// The output that says whether the game is over.
    terminal: usize,
    wiring: Wiring,
    program: Program,
}

/// The moves that a seat may have in a phase. Outputs in a row say which are legal.
struct Choice {
    moves: Vec<u32>,
    first_output: usize,
}

fn bits(flags: impl ExactSizeIterator<Item = bool>) -> Vec<u64> {
    let mut words = vec![0; flags.len().div_ceil(64)];
    flags
        .enumerate()
        .for_each(|(index, flag)| words[index / 64] |= u64::from(flag) << (index % 64));
    words
}

impl Network {
    /// `None` if the rules take too much work to ground. That depends on the rules alone.
    pub fn build(rules: &Arc<Rules>, numbers: &Moves) -> Option<Network> {
        let ground = ground::ground(rules)?;
        let translator = Translator::new(rules, &ground)?;
        let Translator { facts, moves, goals, seats, .. } = &translator;
        let general = translator.translate(&vec![None; facts.len()])?;
        let at_start = rustc_hash::FxHashSet::from_iter(&ground.initial);
        let initial: Vec<bool> = facts.iter().map(|fact| at_start.contains(fact)).collect();
        let phases = phases::phases(&general, seats, &initial);
        let phases =
            phases.iter().map(|known| Phase::new(&translator, known)).collect::<Option<_>>()?;

        let goal_netlist = Netlist::new(&general.circuit, &general.goals);
        let numbered =
            moves.iter().map(|(seat, mv)| (*seat, numbers.number(&ground.terms.code(*mv))));
        let numbered: Vec<(Seat, Move)> = numbered.collect();
        let value =
            |(seat, goal): &(Seat, _)| (*seat, ground.terms.value(*goal, &rules.vocabulary));
        Some(Network {
            rules: rules.clone(),
            facts: facts.iter().map(|fact| ground.terms.code(*fact).into()).collect(),
            initial: bits(initial.into_iter()),
            moves: numbered.iter().map(|(_, mv)| *mv).collect(),
            move_indices: numbered.into_iter().zip(0..).collect(),
            phases,
            goals: goals.iter().map(value).collect(),
            goal_wiring: Wiring::new(&goal_netlist),
            goal_program: Program::new(&goal_netlist, facts.len()),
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
        let fits = |phase: &Phase| {
            let known = facts.iter().zip(&phase.certain).map(|(facts, certain)| facts & certain);
            known.eq(phase.holding.iter().copied())
        };
        let phase = self.phases.iter().position(fits).unwrap_or(0);
        (facts, phase)
    }
}

impl Phase {
    fn new(translator: &Translator, known: &Knowledge) -> Option<Phase> {
        let logic = translator.translate(known)?;
        let mut outputs = logic.next.clone();
        let start_word = |outputs: &mut Vec<Signal>| {
            outputs.resize(outputs.len().next_multiple_of(64), Signal::FALSE);
            outputs.len()
        };
        let mut choices = Vec::new();
        for seat in &translator.seats {
            let moves = seat.clone().filter(|mv| logic.legal[*mv] != Signal::FALSE);
            let first_output = start_word(&mut outputs);
            outputs.extend(moves.clone().map(|mv| logic.legal[mv]));
            choices.push(Choice { moves: moves.map(|mv| mv as u32).collect(), first_output });
        }
        let terminal = start_word(&mut outputs);
        outputs.push(logic.terminal);

        let stays = |fact: usize| {
            logic.next[fact]
                == known[fact].map_or(Signal::input(fact), |is| Signal::FALSE.negated_if(is))
        };
        let netlist = Netlist::new(&logic.circuit, &outputs);
        Some(Phase {
            certain: bits(known.iter().map(Option::is_some)),
            holding: bits(known.iter().map(|is| *is == Some(true))),
            changing: (0..known.len())
                .filter(|fact| !stays(*fact))
                .map(|fact| fact as u32)
                .collect(),
            choices,
            terminal,
            wiring: Wiring::new(&netlist),
            program: Program::new(&netlist, known.len()),
        })
    }
}
