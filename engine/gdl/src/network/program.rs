//! Evaluates a netlist on a whole batch of states, one bit of each in every vector.

use super::circuit::Signal;
use super::netlist::Netlist;
use super::vectors::Lanes;

/// Gates in a row that have as many plain and as many negated operands, so that loops predict.
struct Run {
    gates: usize,
    plain: usize,
    negated: usize,
}

/// Gates whose values go to consecutive nodes.
#[derive(Default)]
pub struct Stage {
    first: usize,
    runs: Vec<Run>,
    /// The nodes that each gate reads, the negated ones last.
    operands: Vec<u32>,
}

pub struct Program {
    pub nodes: usize,
    /// The gates that read the state alone, and those that also read moves.
    pub stages: [Stage; 2],
    pub outputs: Vec<Signal>,
}

impl Program {
    /// The inputs from `first_move` on are moves.
    pub fn new(netlist: &Netlist, first_move: usize) -> Program {
        let first_gate = netlist.first_gate();
        let mut places: Vec<(bool, u32)> = (0..first_gate).map(|n| (n > first_move, 0)).collect();
        for operands in &netlist.gates {
            let places_read = operands.iter().map(|operand| places[operand.node()]);
            places.push(
                places_read.fold((false, 0), |all, one| (all.0 | one.0, all.1.max(one.1 + 1))),
            );
        }
        let shape = |gate: usize| {
            let negated = netlist.gates[gate].iter().filter(|signal| signal.is_negated()).count();
            (netlist.gates[gate].len() - negated, negated)
        };
        let mut order: Vec<usize> = (0..netlist.gates.len()).collect();
        order.sort_by_cached_key(|gate| (places[first_gate + gate], shape(*gate)));

        let mut renamed: Vec<usize> = (0..netlist.nodes()).collect();
        let mut stages = [Stage::default(), Stage::default()];
        for (node, gate) in (first_gate..).zip(order) {
            renamed[first_gate + gate] = node;
            let stage = &mut stages[usize::from(places[first_gate + gate].0)];
            if stage.runs.is_empty() {
                stage.first = node;
            }
            let (plain, negated) = shape(gate);
            match stage.runs.last_mut() {
                Some(run) if (run.plain, run.negated) == (plain, negated) => run.gates += 1,
                _ => stage.runs.push(Run { gates: 1, plain, negated }),
            }
            let mut operands = netlist.gates[gate].clone();
            operands.sort_by_key(|operand| operand.is_negated());
            stage.operands.extend(operands.iter().map(|operand| renamed[operand.node()] as u32));
        }
        let rename = |old: &Signal| Signal::of(renamed[old.node()]).negated_if(old.is_negated());
        Program {
            nodes: netlist.nodes(),
            stages,
            outputs: netlist.outputs.iter().map(rename).collect(),
        }
    }

    #[inline(always)]
    pub fn output(&self, output: usize, values: &[Lanes]) -> Lanes {
        let signal = self.outputs[output];
        values[signal.node()] ^ Lanes::all_if(signal.is_negated())
    }
}

impl Stage {
    #[inline(always)]
    pub fn run(&self, values: &mut [Lanes]) {
        let (mut node, mut rest) = (self.first, &self.operands[..]);
        for &Run { gates, plain, negated } in &self.runs {
            let operands;
            (operands, rest) = rest.split_at(gates * (plain + negated));
            // The commonest shapes get loops of their own, which the compiler unrolls.
            match (plain, negated) {
                (2, 0) => run_gates(2, 0, operands, node, values),
                (1, 1) => run_gates(1, 1, operands, node, values),
                (0, 2) => run_gates(0, 2, operands, node, values),
                (3, 0) => run_gates(3, 0, operands, node, values),
                (0, 3) => run_gates(0, 3, operands, node, values),
                _ => run_gates(plain, negated, operands, node, values),
            }
            node += gates;
        }
    }
}

#[inline(always)]
fn run_gates(plain: usize, negated: usize, operands: &[u32], first: usize, values: &mut [Lanes]) {
    for (node, operands) in (first..).zip(operands.chunks_exact(plain + negated)) {
        let mut value = Lanes::ALL;
        for operand in &operands[..plain] {
            value = value & values[*operand as usize];
        }
        for operand in &operands[plain..] {
            value = value & !values[*operand as usize];
        }
        values[node] = value;
    }
}
