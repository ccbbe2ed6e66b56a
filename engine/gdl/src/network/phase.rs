//! The network for the steps of one phase, in both of its layouts.

use std::collections::BTreeMap;

use super::circuit::{Circuit, Signal};
use super::netlist::Netlist;
use super::program::GateProgram;
use super::translate::{KnownFacts, Translator};
use super::wiring::{Wiring, WiringState, bits};

/// A signal is a guard if this many of a seat's moves, and a quarter of them, require it.
const FEWEST_GUARDED: usize = 16;

/// The first outputs of a phase are the next state's facts.
pub struct Phase {
    /// The facts that are certain in this phase, and which of them hold.
    certain: Vec<u64>,
    holding: Vec<u64>,
    /// The facts that a step may change.
    pub changing: Vec<u32>,
    pub choices: Vec<SeatMoves>,
    /// The output that says whether the game is over.
    pub terminal: usize,
    pub wiring: Wiring,
    pub program: GateProgram,
}

/// The moves that a seat may have in a phase. Outputs in a row say which are legal.
pub struct SeatMoves {
    pub moves: Vec<u32>,
    pub first_output: usize,
    /// The wiring leaves out conditions that many moves share, such as being on turn, since they
    /// would flip them all at every step. Each has an output, and these moves require it.
    guards: Vec<(usize, Vec<u64>)>,
}

impl SeatMoves {
    /// Which of `moves` are legal, in the first words of `room`.
    #[inline(always)]
    pub fn legal<'a>(&self, levels: &WiringState, room: &'a mut [u64]) -> &'a [u64] {
        let legal = &mut room[..self.moves.len().div_ceil(64)];
        levels.outputs(self.first_output, legal);
        for (output, guarded) in &self.guards {
            let fails = u64::from(levels.output(*output)).wrapping_sub(1);
            legal.iter_mut().zip(guarded).for_each(|(legal, guarded)| *legal &= !(guarded & fails));
        }
        legal
    }
}

impl Phase {
    pub fn new(translator: &Translator, known: &KnownFacts) -> Option<Phase> {
        let mut logic = translator.translate(known)?;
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
            let moves = moves.map(|mv| mv as u32).collect();
            choices.push(SeatMoves { moves, first_output, guards: Vec::new() });
        }
        let terminal = start_word(&mut outputs);
        outputs.push(logic.terminal);
        let program = GateProgram::new(&Netlist::new(&logic.circuit, &outputs), known.len());
        for choice in &mut choices {
            lift_guards(choice, &mut logic.circuit, &mut outputs);
        }

        let changes = |fact: &usize| logic.next[*fact] != Signal::fact(*fact, known[*fact]);
        Some(Phase {
            certain: bits(known.iter().map(Option::is_some)),
            holding: bits(known.iter().map(|is| *is == Some(true))),
            changing: (0..known.len()).filter(changes).map(|fact| fact as u32).collect(),
            choices,
            terminal,
            wiring: Wiring::new(&Netlist::new(&logic.circuit, &outputs), known.len()),
            program,
        })
    }

    /// Whether this phase's network is right for a state.
    pub fn fits(&self, facts: &[u64]) -> bool {
        let known = facts.iter().zip(&self.certain).map(|(facts, certain)| facts & certain);
        known.eq(self.holding.iter().copied())
    }
}

fn lift_guards(choice: &mut SeatMoves, circuit: &mut Circuit, outputs: &mut Vec<Signal>) {
    let legal = choice.first_output..choice.first_output + choice.moves.len();
    let conditions: Vec<Vec<Signal>> =
        outputs[legal.clone()].iter().map(|legal| circuit.conditions(*legal)).collect();
    let mut guards: BTreeMap<Signal, usize> = BTreeMap::new();
    conditions.iter().flatten().for_each(|signal| *guards.entry(*signal).or_default() += 1);
    guards.retain(|signal, moves| {
        *signal != Signal::TRUE && *moves >= FEWEST_GUARDED.max(legal.len() / 4)
    });
    for guard in guards.keys() {
        choice.guards.push((outputs.len(), bits(conditions.iter().map(|all| all.contains(guard)))));
        outputs.push(*guard);
    }
    for (output, mut conditions) in outputs[legal].iter_mut().zip(conditions) {
        if conditions.extract_if(.., |signal| guards.contains_key(signal)).count() > 0 {
            *output = circuit.and(conditions);
        }
    }
}
