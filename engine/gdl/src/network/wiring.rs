//! Evaluates a netlist on one state by passing on only what changed.
//!
//! Each gate has a byte that counts its true operands, offset so that its top bit is the gate's
//! value. Outputs have the first bytes, in order, and are read off 64 at a time.

use super::circuit::Signal;
use super::netlist::Netlist;

/// Nodes are numbered anew: outputs, then gates, then inputs.
pub struct Wiring {
    first_gate: usize,
    first_input: usize,
    /// Where each node's wires start, where those to gates follow those to outputs, and the end.
    bounds: Vec<[u32; 3]>,
    /// Twice the reading node, plus one if it reads the signal itself and not its negation.
    wires: Vec<u32>,
    /// The counters when no input is true.
    resting: Vec<u8>,
}

/// The state of one [`Wiring`].
#[derive(Clone, Default)]
pub struct Levels {
    counters: Vec<u8>,
    inputs: Vec<u64>,
}

impl Levels {
    #[inline(always)]
    pub fn copy_from(&mut self, other: &Levels) {
        self.counters.clone_from(&other.counters);
        self.inputs.clone_from(&other.inputs);
    }

    /// Whether trying a change on a copy is likely to beat taking it back.
    #[inline(always)]
    pub fn is_worth_copying(&self) -> bool {
        self.counters.len() < 16 << 10
    }

    #[inline(always)]
    pub fn output(&self, output: usize) -> bool {
        self.counters[output] >= 0x80
    }

    /// Fills `words` with the outputs from `first` on.
    #[inline(always)]
    pub fn outputs(&self, first: usize, words: &mut [u64]) {
        for (word, counters) in words.iter_mut().zip(self.counters[first..].as_chunks::<64>().0) {
            let top_bits = |part: &[u8; 16]| u64::from(wide::u8x16::from_array(*part).to_bitmask());
            *word =
                counters.as_chunks().0.iter().rev().fold(0, |all, part| all << 16 | top_bits(part));
        }
    }
}

/// The changes that are yet to be passed on: twice a node, plus one if it fell.
pub struct Changes {
    queue: Vec<u32>,
    len: usize,
}

impl Changes {
    pub fn new<'a>(wirings: impl Iterator<Item = &'a Wiring>) -> Changes {
        let room = wirings.map(|wiring| 2 * wiring.bounds.len()).max();
        Changes { queue: vec![0; room.unwrap_or(0)], len: 0 }
    }
}

pub fn bits(flags: impl ExactSizeIterator<Item = bool>) -> Vec<u64> {
    let mut words = vec![0; flags.len().div_ceil(64)];
    flags
        .enumerate()
        .for_each(|(index, flag)| words[index / 64] |= u64::from(flag) << (index % 64));
    words
}

/// The positions of the ones in `words`.
#[inline(always)]
pub fn ones(words: &[u64]) -> impl Iterator<Item = usize> {
    words
        .iter()
        .enumerate()
        .flat_map(|(index, word)| agon_core::Seats(*word).iter().map(move |bit| 64 * index + bit))
}

impl Wiring {
    pub fn new(netlist: &Netlist) -> Wiring {
        let mut uses = vec![0_u32; netlist.nodes()];
        for signal in netlist.gates.iter().flatten().chain(&netlist.outputs) {
            uses[signal.node()] += 1;
        }
        // What each counter counts, and whether it stands for the negation of that conjunction.
        let mut counted: Vec<(&[Signal], bool)> = Vec::new();
        for output in &netlist.outputs {
            counted.push(match output.node().checked_sub(netlist.first_gate()) {
                _ if output.node() == 0 => (&[], *output == Signal::FALSE),
                Some(gate) if uses[output.node()] == 1 => {
                    uses[output.node()] = 0;
                    (&netlist.gates[gate], output.is_negated())
                }
                _ => (std::slice::from_ref(output), false),
            });
        }
        counted.resize(counted.len().next_multiple_of(64), (&[], true));
        let first_gate = counted.len();
        let mut renamed = vec![0; netlist.nodes()];
        for (node, operands) in (netlist.first_gate()..).zip(&netlist.gates) {
            if uses[node] > 0 {
                renamed[node] = counted.len();
                counted.push((operands, false));
            }
        }
        let first_input = counted.len();
        (0..netlist.inputs).for_each(|input| renamed[1 + input] = first_input + input);

        let mut readers = vec![Vec::new(); first_input + netlist.inputs];
        let mut resting = vec![0; first_input];
        for node in (first_gate..first_input).chain(0..first_gate) {
            let (operands, is_negated) = counted[node];
            let mut failing = 0;
            for operand in operands {
                let source = renamed[operand.node()];
                readers[source]
                    .push(2 * node as u32 + u32::from(operand.is_negated() == is_negated));
                let is_on = resting.get(source).is_some_and(|counter| *counter >= 0x80);
                failing += u8::from(is_on == operand.is_negated());
            }
            resting[node] = if is_negated { 0x7f + failing } else { 0x80 - failing };
        }
        let (mut bounds, mut wires) = (Vec::new(), Vec::new());
        for mut own in readers {
            own.sort_unstable();
            let to_outputs = own.partition_point(|wire| (*wire as usize) < 2 * first_gate);
            bounds.push([0, to_outputs, own.len()].map(|offset| (wires.len() + offset) as u32));
            wires.append(&mut own);
        }
        Wiring { first_gate, first_input, bounds, wires, resting }
    }

    pub fn levels(&self) -> Levels {
        let inputs = self.bounds.len() - self.first_input;
        Levels { counters: self.resting.clone(), inputs: vec![0; inputs.div_ceil(64)] }
    }

    /// Flips an input. [`Wiring::settle`] must follow.
    #[inline(always)]
    pub fn flip(&self, input: usize, levels: &mut Levels, changes: &mut Changes) {
        let word = &mut levels.inputs[input / 64];
        let was_on = (*word >> (input % 64)) as u32 & 1;
        *word ^= 1 << (input % 64);
        changes.queue[changes.len] = 2 * (self.first_input + input) as u32 + was_on;
        changes.len += 1;
    }

    /// Makes `inputs` the first inputs, and all others false.
    #[inline(always)]
    pub fn set(&self, inputs: &[u64], levels: &mut Levels, changes: &mut Changes) {
        for index in 0..levels.inputs.len() {
            let mut differs = levels.inputs[index] ^ inputs.get(index).copied().unwrap_or(0);
            while differs != 0 {
                self.flip(64 * index + differs.trailing_zeros() as usize, levels, changes);
                differs &= differs - 1;
            }
        }
        self.settle(levels, changes);
    }

    #[inline(always)]
    pub fn settle(&self, levels: &mut Levels, changes: &mut Changes) {
        let (queue, counters) = (&mut changes.queue[..], &mut levels.counters[..]);
        let (mut done, mut len) = (0, std::mem::take(&mut changes.len));
        let (bounds, wires) = (&self.bounds[..], &self.wires[..]);
        while done < len {
            let change = queue[done];
            done += 1;
            let [start, middle, end] = bounds[change as usize / 2].map(|at| at as usize);
            for wire in &wires[start..middle] {
                count(counters, wire ^ (change & 1));
            }
            if len + end - middle >= queue.len() {
                // Changes that race down paths of different lengths can multiply without bound.
                return self.sweep(levels);
            }
            for wire in &wires[middle..end] {
                let rises = wire ^ (change & 1);
                let has_flipped = count(counters, rises);
                // Written always and kept seldom: a branch here would be a coin toss.
                queue[len] = rises ^ 1;
                len += usize::from(has_flipped);
            }
        }
    }

    /// Evaluates afresh for `inputs`, which is faster than `set` if most gates change.
    pub fn evaluate(&self, inputs: &[u64], levels: &mut Levels) {
        levels.inputs.iter_mut().zip(inputs).for_each(|(to, from)| *to = *from);
        self.sweep(levels);
    }

    #[inline(never)]
    fn sweep(&self, levels: &mut Levels) {
        let Levels { counters, inputs } = levels;
        counters.copy_from_slice(&self.resting);
        let counters = &mut counters[..];
        for input in ones(inputs) {
            self.pass_on(self.first_input + input, false, counters);
        }
        for (gate, resting) in self.resting.iter().enumerate().skip(self.first_gate) {
            if counters[gate] ^ resting >= 0x80 {
                self.pass_on(gate, *resting >= 0x80, counters);
            }
        }
    }

    #[inline(always)]
    fn pass_on(&self, node: usize, fell: bool, counters: &mut [u8]) {
        let [start, _, end] = self.bounds[node];
        for wire in &self.wires[start as usize..end as usize] {
            count(counters, wire ^ u32::from(fell));
        }
    }
}

/// Counts a node up if `rises`, twice the node, is odd, else down. True if its value flips.
#[inline(always)]
fn count(counters: &mut [u8], rises: u32) -> bool {
    let counter = &mut counters[rises as usize / 2];
    let before = *counter;
    *counter = before.wrapping_add(2 * (rises as u8 & 1)).wrapping_sub(1);
    before ^ *counter >= 0x80
}
