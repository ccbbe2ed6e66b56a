//! Gives each output and gate of a netlist a counter.
//!
//! A counter is a byte that counts true operands, offset so that its top bit is the gate's value.

use super::circuit::Signal;
use super::netlist::Netlist;

/// Nodes are numbered anew: outputs, then gates, then inputs, each kind from a multiple of 64.
pub struct CounterLayout {
    pub first_gate: usize,
    /// The counters when no input is true.
    pub resting: Vec<u8>,
    /// Each node's readers, and whether its rise counts them up.
    pub readers: Vec<Vec<(usize, bool)>>,
}

impl CounterLayout {
    /// The inputs from `first_move` on are moves.
    pub fn new(netlist: &Netlist, first_move: usize) -> CounterLayout {
        let mut uses = netlist.uses();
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
        let (places, mut renamed) = (netlist.places(first_move), vec![0; netlist.nodes()]);
        let mut order = Vec::from_iter((netlist.first_gate()..uses.len()).filter(|n| uses[*n] > 0));
        let operands = |node: usize| &netlist.gates[node - netlist.first_gate()];
        // Gates that share a busy operand lie side by side, so that it reaches them in few pulses.
        let busiest = |node| operands(node).iter().max_by_key(|signal| uses[signal.node()]);
        order.sort_by_cached_key(|node| (places[*node], busiest(*node)));
        for node in order {
            renamed[node] = counted.len();
            counted.push((operands(node), false));
        }
        counted.resize(counted.len().next_multiple_of(64), (&[], true));
        let first_input = counted.len();
        (0..netlist.inputs).for_each(|input| renamed[1 + input] = first_input + input);

        let mut readers = vec![Vec::new(); first_input + netlist.inputs];
        let mut resting = vec![0_u8; first_input];
        for node in (first_gate..first_input).chain(0..first_gate) {
            let (operands, is_negated) = counted[node];
            let mut failing = 0;
            for operand in operands {
                let source = renamed[operand.node()];
                readers[source].push((node, operand.is_negated() == is_negated));
                let is_on = resting.get(source).is_some_and(|counter| *counter >= 0x80);
                failing += u8::from(is_on == operand.is_negated());
            }
            resting[node] = if is_negated { 0x7f + failing } else { 0x80 - failing };
        }
        CounterLayout { first_gate, resting, readers }
    }
}
