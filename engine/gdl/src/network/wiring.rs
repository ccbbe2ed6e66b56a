//! Evaluates a netlist on one state by passing on only what changed.
//!
//! A node that flips adds to the counters of 64 gates at once, and flips are found 64 at a time.
//! They are passed on in the order of depth, so a gate seldom flips twice.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use wide::{bytemuck, u8x16};

use super::layout::CounterLayout;
use super::netlist::Netlist;

/// The counters of 64 nodes. None ever leaves its byte, so eight are added as one number.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Counters([u64; 8]);

impl Counters {
    #[inline(always)]
    fn values(&self) -> u64 {
        let parts: &[u8x16; 4] = bytemuck::cast_ref(&self.0);
        // In halves, as they are stored: a load across two recent stores has to wait for both.
        let half = |at: usize| u64::from(parts[at].to_bitmask() | parts[at + 1].to_bitmask() << 16);
        half(0) | half(2) << 32
    }
}

/// What a node's rise does to one block of counters.
#[derive(Clone, Copy)]
struct CounterChange {
    block: u32,
    pattern: u32,
}

/// A node's readers.
struct FanOut {
    pulses: [u32; 2],
    reaches: Changes,
}

/// A bit for each of 64 equal groups of gates, in which some may have flipped.
pub type Changes = u64;

/// Nodes are numbered as in the [`CounterLayout`].
pub struct Wiring {
    /// The first gate and the first input, and the size of a group of gates, in words of 64 nodes.
    gates: usize,
    inputs: usize,
    group: usize,
    fans: Vec<FanOut>,
    pulses: Vec<CounterChange>,
    patterns: Vec<Counters>,
    /// The state in which no input is true.
    pub resting: WiringState,
}

/// The state of one [`Wiring`].
#[derive(Clone, Default)]
pub struct WiringState {
    counters: Vec<Counters>,
    /// A bit for each gate and input: its value as its readers know it.
    known: Vec<u64>,
}

impl WiringState {
    #[inline(always)]
    pub fn copy_from(&mut self, other: &WiringState) {
        copy(&mut self.counters, &other.counters);
        copy(&mut self.known, &other.known);
    }

    /// Whether trying a change on a copy is likely to beat taking it back.
    #[inline(always)]
    pub fn is_worth_copying(&self) -> bool {
        self.counters.len() < 256
    }

    #[inline(always)]
    pub fn output(&self, output: usize) -> bool {
        bytemuck::bytes_of(&self.counters[output / 64].0)[output % 64] >= 0x80
    }

    /// Fills `words` with the outputs from `first` on, which is a multiple of 64.
    #[inline(always)]
    pub fn outputs(&self, first: usize, words: &mut [u64]) {
        for (word, counters) in words.iter_mut().zip(&self.counters[first / 64..]) {
            *word = counters.values();
        }
    }
}

/// In a small game, calling `memcpy` would cost more than the copy.
#[inline(always)]
pub fn copy<T: Copy>(to: &mut Vec<T>, from: &[T]) {
    const SHORT: usize = 8;
    if from.len() > SHORT || to.len() != from.len() {
        return from.clone_into(to);
    }
    for index in 0..SHORT {
        let (Some(to), Some(from)) = (to.get_mut(index), from.get(index)) else { return };
        *to = *from;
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
    /// The inputs from `first_move` on are moves.
    pub fn new(netlist: &Netlist, first_move: usize) -> Wiring {
        let CounterLayout { first_gate, resting, readers } =
            CounterLayout::new(netlist, first_move);
        let counters = resting.as_chunks::<64>().0.iter();
        let counters = Vec::from_iter(counters.map(|bytes| Counters(bytemuck::cast(*bytes))));
        let mut known = Vec::from_iter(counters.iter().map(Counters::values));
        known.resize(readers.len().div_ceil(64), 0);

        let (gates, inputs) = (first_gate / 64, counters.len());
        let group = (inputs - gates).div_ceil(64);
        let (mut fans, mut pulses) = (Vec::new(), Vec::new());
        let mut patterns = IndexSet::<[u64; 8], FxBuildHasher>::default();
        for own in readers {
            let (start, mut reaches) = (pulses.len() as u32, 0);
            let mut blocks: BTreeMap<usize, [u64; 8]> = BTreeMap::new();
            for (node, counts_up) in own {
                let sum = &mut blocks.entry(node / 64).or_default()[node % 64 / 8];
                let one = u64::from_ne_bytes((1_u64 << (node % 8 * 8)).to_le_bytes());
                *sum = sum.wrapping_add(if counts_up { one } else { one.wrapping_neg() });
            }
            for (block, pattern) in blocks {
                reaches |= block.checked_sub(gates).map_or(0, |word| 1 << (word / group));
                let pattern = patterns.insert_full(pattern).0 as u32;
                pulses.push(CounterChange { block: block as u32, pattern });
            }
            fans.push(FanOut { pulses: [start, pulses.len() as u32], reaches });
        }
        let patterns = patterns.into_iter().map(Counters).collect();
        Wiring {
            gates,
            inputs,
            group,
            fans,
            pulses,
            patterns,
            resting: WiringState { counters, known },
        }
    }

    /// The most pulses that one change of state sends, if no gate flips twice.
    pub fn size(&self) -> usize {
        self.pulses.len()
    }

    /// Flips an input. [`Wiring::settle`] must follow.
    #[inline(always)]
    pub fn flip(&self, input: usize, levels: &mut WiringState) -> Changes {
        let word = self.inputs + input / 64;
        let values = levels.known[word] ^ 1 << (input % 64);
        self.pass_on(word, values, &mut levels.known[word], &mut levels.counters)
    }

    /// Makes `inputs` the first inputs, and all others false.
    #[inline(always)]
    pub fn set(&self, inputs: &[u64], levels: &mut WiringState) {
        let (mut changes, counters) = (0, &mut levels.counters[..]);
        for (word, known) in levels.known[self.inputs..].iter_mut().enumerate() {
            let values = inputs.get(word).copied().unwrap_or(0);
            changes |= self.pass_on(self.inputs + word, values, known, counters);
        }
        self.settle(changes, levels);
    }

    #[inline(always)]
    pub fn settle(&self, mut changes: Changes, levels: &mut WiringState) {
        let (counters, known) = (&mut levels.counters[..], &mut levels.known[..]);
        while changes != 0 {
            let group = changes.trailing_zeros() as usize;
            let first = self.gates + group * self.group;
            for word in first..self.inputs.min(first + self.group) {
                loop {
                    let values = counters[word].values();
                    let reached = self.pass_on(word, values, &mut known[word], counters);
                    changes |= reached;
                    if reached >> group & 1 == 0 {
                        break;
                    }
                }
            }
            changes &= !(1 << group);
        }
    }

    /// Tells the readers of the 64 nodes in `word` of their new `values`.
    #[inline(always)]
    fn pass_on(&self, word: usize, values: u64, known: &mut u64, to: &mut [Counters]) -> Changes {
        let (mut flipped, mut reached) = (values ^ std::mem::replace(known, values), 0);
        let (fans, pulses, patterns) = (&self.fans[..], &self.pulses[..], &self.patterns[..]);
        while flipped != 0 {
            let bit = flipped.trailing_zeros() as usize;
            flipped &= flipped - 1;
            let FanOut { pulses: [start, end], reaches } = fans[64 * word + bit];
            reached |= reaches;
            // All ones if the node fell, which negates the patterns.
            let fell = (values >> bit & 1).wrapping_sub(1);
            for pulse in &pulses[start as usize..end as usize] {
                let counters = &mut to[pulse.block as usize].0;
                let mut sums = *counters;
                for (sum, term) in sums.iter_mut().zip(patterns[pulse.pattern as usize].0) {
                    *sum = sum.wrapping_add(term ^ fell).wrapping_sub(fell);
                }
                *counters = sums;
            }
        }
        reached
    }
}
