//! The part of a circuit that some outputs need, with chains of gates merged.

use super::circuit::{Circuit, Signal, normalise};

/// The most operands of a gate, so that a count of them fits in seven bits.
pub const MAX_OPERANDS: usize = 127;

/// Nodes are numbered as in a [`Circuit`], and a gate reads earlier nodes only.
pub struct Netlist {
    pub inputs: usize,
    pub gates: Vec<Vec<Signal>>,
    pub outputs: Vec<Signal>,
}

impl Netlist {
    pub fn new(circuit: &Circuit, outputs: &[Signal]) -> Netlist {
        let first_gate = 1 + circuit.inputs;
        // A gate whose one use is as a plain operand becomes part of its reader. Other uses count twice.
        let mut uses = vec![0_u8; circuit.nodes()];
        outputs.iter().for_each(|output| uses[output.node()] = 2);
        for node in (first_gate..circuit.nodes()).rev() {
            if uses[node] > 0 {
                for operand in circuit.operands(node) {
                    let count = &mut uses[operand.node()];
                    *count = count.saturating_add(1 + u8::from(operand.is_negated()));
                }
            }
        }

        let mut netlist =
            Netlist { inputs: circuit.inputs, gates: Vec::new(), outputs: Vec::new() };
        let mut renamed: Vec<Signal> = (0..circuit.nodes()).map(Signal::of).collect();
        let rename =
            |renamed: &[Signal], old: Signal| renamed[old.node()].negated_if(old.is_negated());
        for node in (first_gate..circuit.nodes()).filter(|node| uses[*node] > 1) {
            let mut pending: Vec<Signal> = circuit.operands(node).collect();
            let mut operands = Vec::new();
            while let Some(operand) = pending.pop() {
                if operand.node() >= first_gate && uses[operand.node()] == 1 {
                    pending.extend(circuit.operands(operand.node()));
                } else {
                    operands.push(rename(&renamed, operand));
                }
            }
            renamed[node] = netlist.add(operands);
        }
        netlist.outputs = outputs.iter().map(|output| rename(&renamed, *output)).collect();
        netlist
    }

    pub fn first_gate(&self) -> usize {
        1 + self.inputs
    }

    pub fn nodes(&self) -> usize {
        self.first_gate() + self.gates.len()
    }

    /// How many gates and outputs read each node.
    pub fn uses(&self) -> Vec<u32> {
        let mut uses = vec![0; self.nodes()];
        for signal in self.gates.iter().flatten().chain(&self.outputs) {
            uses[signal.node()] += 1;
        }
        uses
    }

    /// For each node, whether it depends on an input from `first_move` on, and its depth.
    pub fn places(&self, first_move: usize) -> Vec<(bool, u32)> {
        let mut places = Vec::from_iter((0..self.first_gate()).map(|node| (node > first_move, 0)));
        for operands in &self.gates {
            let read = operands.iter().map(|operand| places[operand.node()]);
            places.push(read.fold((false, 0), |all, one| (all.0 | one.0, all.1.max(one.1 + 1))));
        }
        places
    }

    fn add(&mut self, mut operands: Vec<Signal>) -> Signal {
        if !normalise(&mut operands) {
            return Signal::FALSE;
        }
        match operands[..] {
            [] => Signal::TRUE,
            [only] => only,
            _ if operands.len() > MAX_OPERANDS => {
                let parts =
                    operands.chunks(MAX_OPERANDS).map(|part| self.add(part.to_vec())).collect();
                self.add(parts)
            }
            _ => {
                self.gates.push(operands);
                Signal::of(self.nodes() - 1)
            }
        }
    }
}
