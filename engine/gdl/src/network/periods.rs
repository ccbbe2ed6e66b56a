//! Finds what repeats in a game, such as whose turn it is, so that each phase gets its own network.
//!
//! The circuit runs on three values, true, false and unknown, with one abstract state for each step
//! number modulo a period. What stays certain in such a state holds in every real one there.

use std::ops::Range;

use super::circuit::Signal;
use super::translate::{GameCircuit, KnownFacts};

const MAX_PERIOD: usize = 8;
/// After this many operands, the search for one period stops following counters step by step.
const MAX_OPERANDS: usize = 40_000_000;

/// What is certain in each phase. The game starts in the first, and goes round.
pub fn phases(logic: &GameCircuit, seats: &[Range<usize>], initial: &[bool]) -> Vec<KnownFacts> {
    let mut periods = vec![1, 2, seats.len(), 2 * seats.len()];
    periods.sort_unstable();
    periods.dedup();
    let mut best: Option<(f64, Vec<KnownFacts>)> = None;
    for period in periods.into_iter().filter(|period| *period <= MAX_PERIOD) {
        let (moves, phases) = analyse(logic, seats, initial, period);
        // Every phase must catch up with the others' changes, so a longer period has to pay well.
        if best.as_ref().is_none_or(|(fewest, _)| moves < 0.7 * fewest) {
            best = Some((moves, phases));
        }
    }
    best.map(|(_, phases)| phases).unwrap_or_default()
}

/// The mean number of moves that a phase leaves possible, and the phases.
fn analyse(
    logic: &GameCircuit,
    seats: &[Range<usize>],
    initial: &[bool],
    period: usize,
) -> (f64, Vec<KnownFacts>) {
    let circuit = &logic.circuit;
    let operands: usize = (0..circuit.nodes()).map(|node| 1 + circuit.operands(node).len()).sum();
    let exact_steps = (MAX_OPERANDS / operands).max(2 * period);
    let mut phases: Vec<KnownFacts> = vec![initial.iter().copied().map(Some).collect()];
    let mut moves = vec![0; period];
    let mut settled = 0;
    for step in 0.. {
        let (possible, next) = simulate(logic, seats, &phases[step % period]);
        moves[step % period] = possible;
        settled += 1;
        match phases.get_mut((step + 1) % period) {
            None => phases.push(next),
            Some(known) => {
                for (known, next) in known.iter_mut().zip(next) {
                    if known.is_some() && *known != next {
                        (*known, settled) = (None, 0);
                    }
                }
            }
        }
        if step == exact_steps || step == 2 * exact_steps {
            // Keep only what is certainly true in some phase, like `control`; later, nothing.
            for fact in 0..initial.len() {
                if step > exact_steps || phases.iter().all(|known| known[fact] != Some(true)) {
                    phases.iter_mut().for_each(|known| known[fact] = None);
                }
            }
            settled = 0;
        }
        if settled >= period {
            break;
        }
    }
    (moves.iter().sum::<usize>() as f64 / period as f64, phases)
}

/// How many moves may be legal, and what is certain after any of them.
fn simulate(
    logic: &GameCircuit,
    seats: &[Range<usize>],
    known: &KnownFacts,
) -> (usize, KnownFacts) {
    // False, unknown and true are 0, 1 and 2, so that a conjunction is a minimum.
    let read = |values: &[u8], signal: Signal| match signal.is_negated() {
        true => 2 - values[signal.node()],
        false => values[signal.node()],
    };
    let circuit = &logic.circuit;
    let run = |values: &mut Vec<u8>, nodes: Range<usize>| {
        for node in nodes {
            values[node] = circuit.operands(node).fold(2, |all, one| all.min(read(values, one)));
        }
    };
    let mut values = vec![0; circuit.nodes()];
    for (value, known) in values[1..].iter_mut().zip(known) {
        *value = known.map_or(1, |is| 2 * u8::from(is));
    }
    run(&mut values, 1 + circuit.inputs..logic.first_step_gate);
    let mut moves = 0;
    for seat in seats {
        let possible: Vec<usize> =
            seat.clone().filter(|mv| read(&values, logic.legal[*mv]) > 0).collect();
        for mv in &possible {
            values[1 + known.len() + mv] = if possible.len() == 1 { 2 } else { 1 };
        }
        moves += possible.len();
    }
    run(&mut values, logic.first_step_gate..circuit.nodes());
    let certain = |next: &Signal| [Some(false), None, Some(true)][read(&values, *next) as usize];
    (moves, logic.next.iter().map(certain).collect())
}
