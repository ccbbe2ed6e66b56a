//! Evaluates a netlist on a whole batch of states, one bit of each in every vector.

use super::circuit::Signal;
use super::netlist::Netlist;
use super::vectors::Lanes;

/// A gate is a conjunction of five kinds of term: `a`, `!a`, `!(a & b)`, `!a | b` and `a | b`. The
/// last three are gates of the netlist with one reader, whose values thus never go through memory.
const KINDS: usize = 5;

/// How many operands a gate has in terms of each kind.
type GateArity = [usize; KINDS];

/// The nodes that a gate reads, by the kind of their term.
type Gate = [Vec<usize>; KINDS];

/// Gates whose values go to consecutive nodes.
#[derive(Default)]
pub struct GateGroup {
    first: usize,
    /// How many gates in a row have each shape. They are sorted so that loops predict.
    runs: Vec<(GateArity, usize)>,
    operands: Vec<u32>,
}

pub struct GateProgram {
    pub nodes: usize,
    /// The gates that read the state alone, and those that also read moves.
    pub stages: [GateGroup; 2],
    /// None reads another fact directly, so each fact can be overwritten with its own output.
    pub outputs: Vec<Signal>,
}

impl GateProgram {
    /// The inputs from `first_move` on are moves.
    pub fn new(netlist: &Netlist, first_move: usize) -> GateProgram {
        let first_gate = netlist.first_gate();
        let mut gates = fuse(netlist);
        let mut outputs = netlist.outputs.clone();
        for (place, output) in outputs.iter_mut().enumerate() {
            if (1..=first_move).contains(&output.node()) && *output != Signal::input(place) {
                let copy = Signal::of(first_gate + gates.len()).negated_if(output.is_negated());
                gates.push(Some([vec![output.node()], vec![], vec![], vec![], vec![]]));
                *output = copy;
            }
        }

        let mut places = netlist.places(first_move);
        places.resize(first_gate + gates.len(), (false, 1));
        let shape = |gate: &Gate| gate.each_ref().map(Vec::len);
        let numbered = (first_gate..).zip(&gates);
        let mut order = Vec::from_iter(numbered.filter_map(|(n, gate)| Some((n, gate.as_ref()?))));
        order.sort_by_cached_key(|(node, gate)| (places[*node], shape(gate)));

        let mut renamed: Vec<usize> = (0..places.len()).collect();
        let mut stages = [GateGroup::default(), GateGroup::default()];
        for (node, (old, gate)) in (first_gate..).zip(&order) {
            renamed[*old] = node;
            let stage = &mut stages[usize::from(places[*old].0)];
            if stage.runs.is_empty() {
                stage.first = node;
            }
            match stage.runs.last_mut() {
                Some((last, count)) if *last == shape(gate) => *count += 1,
                _ => stage.runs.push((shape(gate), 1)),
            }
            stage.operands.extend(gate.iter().flatten().map(|operand| renamed[*operand] as u32));
        }
        let rename = |old: &Signal| Signal::of(renamed[old.node()]).negated_if(old.is_negated());
        let outputs = outputs.iter().map(rename).collect();
        GateProgram { nodes: first_gate + order.len(), stages, outputs }
    }

    #[inline(always)]
    pub fn output(&self, output: usize, values: &[Lanes]) -> Lanes {
        let signal = self.outputs[output];
        values[signal.node()] ^ Lanes::all_if(signal.is_negated())
    }
}

/// The netlist's gates, with `None` for those that have become a term of their reader.
fn fuse(netlist: &Netlist) -> Vec<Option<Gate>> {
    let uses = netlist.uses();
    let mut gates: Vec<Option<Gate>> = Vec::new();
    for operands in &netlist.gates {
        let mut gate = Gate::default();
        for operand in operands {
            let inner = operand.node().checked_sub(netlist.first_gate());
            let inner = inner.filter(|_| operand.is_negated() && uses[operand.node()] == 1);
            let is_pair = |[plain, negated, ..]: &mut Gate| plain.len() + negated.len() == 2;
            let inner = inner.filter(|inner| netlist.gates[*inner].len() == 2);
            match inner.and_then(|inner| gates[inner].take_if(is_pair)) {
                Some([plain, negated, ..]) => {
                    gate[2 + negated.len()].extend(plain.into_iter().chain(negated));
                }
                None => gate[usize::from(operand.is_negated())].push(operand.node()),
            }
        }
        gates.push(Some(gate));
    }
    gates
}

impl GateGroup {
    #[inline(always)]
    pub fn run(&self, values: &mut [Lanes]) {
        let (mut node, mut rest) = (self.first, &self.operands[..]);
        for &(shape, gates) in &self.runs {
            let operands;
            (operands, rest) = rest.split_at(gates * shape.iter().sum::<usize>());
            // The commonest shapes get loops of their own, which the compiler unrolls.
            macro_rules! unrolled {
                ($($common:tt)*) => {
                    match shape {
                        $($common => run_gates($common, operands, node, values),)*
                        _ => run_gates(shape, operands, node, values),
                    }
                };
            }
            unrolled!(
                [2, 0, 0, 0, 0] [1, 1, 0, 0, 0] [0, 2, 0, 0, 0] [3, 0, 0, 0, 0] [2, 1, 0, 0, 0]
                [1, 2, 0, 0, 0] [0, 3, 0, 0, 0] [4, 0, 0, 0, 0] [1, 0, 0, 0, 2] [0, 1, 2, 0, 0]
                [0, 1, 0, 2, 0] [0, 0, 4, 0, 0] [0, 0, 2, 2, 0]
            );
            node += gates;
        }
    }
}

#[inline(always)]
fn run_gates(shape: GateArity, operands: &[u32], first: usize, values: &mut [Lanes]) {
    for (node, operands) in (first..).zip(operands.chunks_exact(shape.iter().sum())) {
        let read = |operand: &u32| values[*operand as usize];
        let (plain, rest) = operands.split_at(shape[0]);
        let (negated, rest) = rest.split_at(shape[1]);
        let (not_both, rest) = rest.split_at(shape[2]);
        let (implications, either) = rest.split_at(shape[3]);
        let (mut holds, mut fails) = (Lanes::ALL, Lanes::NONE);
        for operand in plain {
            holds = holds & read(operand);
        }
        for operand in negated {
            fails = fails | read(operand);
        }
        for [a, b] in not_both.as_chunks().0 {
            fails = fails | read(a) & read(b);
        }
        for [a, b] in implications.as_chunks().0 {
            fails = fails | read(a) & !read(b);
        }
        for [a, b] in either.as_chunks().0 {
            holds = holds & (read(a) | read(b));
        }
        values[node] = holds & !fails;
    }
}
