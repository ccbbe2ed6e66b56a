//! Builds Boolean functions from AND gates and negation, simplifying as it goes.

use std::ops::Not;

use rustc_hash::FxHashMap;

use crate::rows::Rows;

/// Twice a node, plus one if it is negated. Node 0 is false; inputs follow, then gates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Signal(pub u32);

impl Signal {
    pub const FALSE: Signal = Signal(0);
    pub const TRUE: Signal = Signal(1);

    pub fn of(node: usize) -> Signal {
        Signal(2 * node as u32)
    }

    pub fn input(input: usize) -> Signal {
        Signal::of(1 + input)
    }

    /// The fact's input, or a constant if its value is `known`.
    pub fn fact(fact: usize, known: Option<bool>) -> Signal {
        known.map_or(Signal::input(fact), |holds| Signal::FALSE.negated_if(holds))
    }

    #[inline(always)]
    pub fn node(self) -> usize {
        self.0 as usize / 2
    }

    #[inline(always)]
    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn negated_if(self, negate: bool) -> Signal {
        Signal(self.0 ^ u32::from(negate))
    }
}

impl Not for Signal {
    type Output = Signal;

    fn not(self) -> Signal {
        self.negated_if(true)
    }
}

pub struct Circuit {
    pub inputs: usize,
    /// Each gate's signals in ascending order. Equal gates are one.
    gates: Rows,
    /// Sets of inputs of which exactly one holds: a seat's moves. They ascend without overlap.
    choices: Vec<Vec<Signal>>,
    /// What holds whenever a move is made, because it is legal.
    implied: FxHashMap<Signal, Vec<Signal>>,
    /// How many signals have been handled.
    pub work: usize,
}

impl Circuit {
    pub fn new(inputs: usize) -> Circuit {
        let (gates, choices, implied) = Default::default();
        Circuit { inputs, gates, choices, implied, work: 0 }
    }

    pub fn nodes(&self) -> usize {
        1 + self.inputs + self.gates.len()
    }

    /// The signals that a gate joins. Other nodes have none.
    pub fn operands(&self, node: usize) -> impl ExactSizeIterator<Item = Signal> {
        let gate = node.checked_sub(1 + self.inputs);
        gate.map_or(&[][..], |gate| self.gates.get(gate as u32))
            .iter()
            .map(|signal| Signal(*signal))
    }

    /// The signals whose conjunction is `signal`, in ascending order.
    pub fn conditions(&self, signal: Signal) -> Vec<Signal> {
        let operands = self.operands(signal.node());
        if signal.is_negated() || operands.len() == 0 { vec![signal] } else { operands.collect() }
    }

    /// Declares a seat's moves: the input of each, and when it is legal.
    pub fn add_choice(&mut self, moves: &[(Signal, Signal)]) {
        self.choices.push(moves.iter().map(|(input, _)| *input).collect());
        for (input, legal) in moves {
            self.implied.insert(*input, self.conditions(*legal));
        }
    }

    fn is_move(&self, signal: Signal) -> bool {
        self.choices
            .first()
            .is_some_and(|first| (first[0].node()..=self.inputs).contains(&signal.node()))
    }

    pub fn and(&mut self, mut signals: Vec<Signal>) -> Signal {
        self.work += signals.len();
        if !normalise(&mut signals) {
            return Signal::FALSE;
        }
        if signals.len() > 1 && signals.iter().any(|signal| self.is_move(*signal)) {
            for choice in 0..self.choices.len() {
                self.use_choice(choice, &mut signals);
            }
            if !normalise(&mut signals) {
                return Signal::FALSE;
            }
        }
        match signals[..] {
            [] => Signal::TRUE,
            [only] => only,
            _ => {
                let row: Vec<u32> = signals.into_iter().map(|signal| signal.0).collect();
                Signal::of(1 + self.inputs + self.gates.intern(&row).0 as usize)
            }
        }
    }

    pub fn or(&mut self, signals: Vec<Signal>) -> Signal {
        !self.and(signals.into_iter().map(Not::not).collect())
    }

    /// Shortens a conjunction, since a seat makes exactly one move. This turns a frame rule's
    /// "any move but these few" into a gate on the few.
    fn use_choice(&mut self, choice: usize, signals: &mut Vec<Signal>) {
        let moves = &self.choices[choice];
        let nodes = moves[0].node()..=moves[moves.len() - 1].node();
        let own: Vec<Signal> = signals.extract_if(.., |s| nodes.contains(&s.node())).collect();
        let mut made = own.iter().filter(|signal| !signal.is_negated());
        match (made.next(), made.next()) {
            (Some(_), Some(_)) => signals.push(Signal::FALSE),
            (Some(only), None) => signals.push(*only),
            _ if 2 * own.len() <= moves.len() => signals.extend(own),
            _ => {
                let others = moves.iter().filter(|mv| own.binary_search(&!**mv).is_err());
                signals.push(self.or(others.copied().collect()));
            }
        }
    }

    /// The disjunction of conjunctions, with the signals that several share factored out.
    pub fn sum(&mut self, mut products: Vec<Vec<Signal>>) -> Signal {
        products.retain_mut(normalise);
        for product in products.iter_mut().filter(|_| !self.choices.is_empty()) {
            if let Some(implied) = product.iter().find_map(|signal| self.implied.get(signal)) {
                product.retain(|signal| implied.binary_search(signal).is_err());
            }
        }
        self.factor(products)
    }

    fn factor(&mut self, products: Vec<Vec<Signal>>) -> Signal {
        if products.iter().any(Vec::is_empty) {
            return Signal::TRUE;
        }
        let mut counts: FxHashMap<Signal, u32> = FxHashMap::default();
        for signal in products.iter().flatten().filter(|_| products.len() > 1) {
            *counts.entry(*signal).or_default() += 1;
            self.work += 1;
        }
        // Moves are factored out last, so that they gather in gates that `use_choice` can shorten.
        let merit = |signal: &Signal| {
            let count = counts.get(signal).copied().unwrap_or(1);
            (count > 1, !self.is_move(*signal), count, *signal)
        };
        let best = |product: &Vec<Signal>| product.iter().map(merit).max().map(|merit| merit.3);
        let mut keyed: Vec<_> = products.into_iter().map(|p| (best(&p), p)).collect();
        keyed.sort_by_key(|(shared, _)| *shared);
        let mut terms = Vec::new();
        for group in keyed.chunk_by_mut(|a, b| a.0 == b.0) {
            let shared = group[0].0.expect("no product is empty");
            let mut rests: Vec<_> = group.iter_mut().map(|(_, p)| std::mem::take(p)).collect();
            let product = if rests.len() == 1 {
                rests.swap_remove(0)
            } else {
                rests.iter_mut().for_each(|rest| rest.retain(|signal| *signal != shared));
                vec![shared, self.factor(rests)]
            };
            terms.push(self.and(product));
        }
        self.or(terms)
    }
}

/// Sorts a conjunction and drops what is true or repeated. False if it cannot hold.
pub fn normalise(signals: &mut Vec<Signal>) -> bool {
    signals.retain(|signal| *signal != Signal::TRUE);
    signals.sort_unstable();
    signals.dedup();
    signals.first() != Some(&Signal::FALSE) && signals.array_windows().all(|&[a, b]| a != !b)
}
