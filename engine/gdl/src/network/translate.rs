//! Turns ground rules into a circuit, given what is known about the state.

use std::ops::Range;

use agon_core::Seat;

use super::circuit::{Circuit, Signal};
use super::ground::{AtomId, Grounding, spread_fact};
use crate::components::components;
use crate::rules::{DOES, GOAL, LEGAL, NEXT, RelationId, Rules, Scope, TERMINAL, TRUE};
use crate::terms::Term;

/// Translation gives up after handling this many signals.
const MAX_WORK: usize = 20_000_000;

/// For each fact, its value if that is certain.
pub type KnownFacts = Vec<Option<bool>>;

/// A game as a circuit whose inputs are the facts, then the moves.
pub struct GameCircuit {
    pub circuit: Circuit,
    /// The nodes from here on may depend on the moves.
    pub first_step_gate: usize,
    pub terminal: Signal,
    pub legal: Vec<Signal>,
    pub goals: Vec<Signal>,
    pub next: Vec<Signal>,
}

pub struct Translator<'a> {
    rules: &'a Rules,
    ground: &'a Grounding,
    /// All that are possible, in ascending order.
    pub facts: Vec<Term>,
    pub moves: Vec<(Seat, Term)>,
    pub goals: Vec<(Seat, Term)>,
    /// Each seat's part of `moves`.
    pub seats: Vec<Range<usize>>,
    /// Each atom's instances.
    definitions: Vec<Vec<u32>>,
    /// The atoms that have instances, in groups that depend on each other and on earlier groups.
    groups: Vec<Vec<usize>>,
}

impl<'a> Translator<'a> {
    /// `None` if an atom may depend on its own negation.
    pub fn new(rules: &'a Rules, ground: &'a Grounding) -> Option<Translator<'a>> {
        let mut definitions = vec![Vec::new(); ground.atoms.len()];
        for instance in 0..ground.instances.len() as u32 {
            definitions[ground.instances.get(instance)[0] as usize].push(instance);
        }
        let conditions = |atom: usize| {
            definitions[atom].iter().flat_map(|instance| &ground.instances.get(*instance)[1..])
        };
        let mut groups =
            components(definitions.len(), |atom| conditions(atom).map(|c| *c as usize / 2));
        groups.retain(|group| !definitions[group[0]].is_empty());
        for group in &mut groups {
            // Atoms were found in the order of their derivations, which suits iteration.
            group.sort_unstable();
            let mut negated =
                group.iter().flat_map(|atom| conditions(*atom)).filter(|c| *c & 1 == 1);
            if negated.any(|condition| group.binary_search(&(*condition as usize / 2)).is_ok()) {
                return None;
            }
        }

        let possible = |relation: RelationId| {
            let atoms = (0..ground.atoms.len()).filter(|atom| ground.is_possible[*atom]);
            let rows = atoms.map(|atom| ground.atoms.get(atom as AtomId));
            rows.filter(move |row| row[0] as usize == relation)
        };
        let of_seats = |relation| {
            let seat = |role: Term| rules.roles.iter().position(|other| *other == role);
            let mut all: Vec<(Seat, Term)> =
                possible(relation).filter_map(|row| Some((seat(row[1])?, row[2]))).collect();
            let compare = |a, b| ground.terms.compare(a, b, &rules.vocabulary);
            all.sort_by(|a, b| a.0.cmp(&b.0).then_with(|| compare(a.1, b.1)));
            all
        };
        let mut facts: Vec<Term> = possible(TRUE).map(|row| row[1]).collect();
        ground.terms.sort(&mut facts, &rules.vocabulary);
        let (moves, goals) = (of_seats(LEGAL), of_seats(GOAL));
        let start = |seat| moves.partition_point(|(owner, _)| *owner < seat);
        let seats = (0..rules.roles.len()).map(|seat| start(seat)..start(seat + 1)).collect();
        Some(Translator { rules, ground, facts, moves, goals, seats, definitions, groups })
    }

    /// `None` if it takes too much work.
    pub fn translate(&self, known: &[Option<bool>]) -> Option<GameCircuit> {
        let mut circuit = Circuit::new(self.facts.len() + self.moves.len());
        let mut signals = vec![Signal::FALSE; self.ground.atoms.len()];
        let atom = |row: &[u32]| self.ground.atoms.find(row).map(|atom| atom as usize);
        let read =
            |signals: &[Signal], row: &[u32]| atom(row).map_or(Signal::FALSE, |a| signals[a]);
        let row = |relation: RelationId, (seat, term): &(Seat, Term)| {
            [relation as u32, self.rules.roles[*seat], *term]
        };

        for (input, fact) in self.facts.iter().enumerate() {
            let signal = Signal::fact(input, known[input]);
            signals[atom(&[TRUE as u32, *fact])?] = signal;
            if let Some(row) = spread_fact(*fact, self.rules, &self.ground.terms) {
                signals[atom(&row)?] = signal;
            }
        }
        self.define(|scope| scope < Scope::Step, &mut circuit, &mut signals)?;
        let first_step_gate = circuit.nodes();
        let legal: Vec<Signal> =
            self.moves.iter().map(|mv| read(&signals, &row(LEGAL, mv))).collect();

        for seat in &self.seats {
            let possible: Vec<usize> =
                seat.clone().filter(|mv| legal[*mv] != Signal::FALSE).collect();
            let input = |mv: &usize| Signal::input(self.facts.len() + mv);
            for mv in &possible {
                let signal = if possible.len() == 1 { Signal::TRUE } else { input(mv) };
                signals[atom(&row(DOES, &self.moves[*mv]))?] = signal;
            }
            if possible.len() > 1 {
                circuit
                    .add_choice(&Vec::from_iter(possible.iter().map(|mv| (input(mv), legal[*mv]))));
            }
        }
        self.define(|scope| scope == Scope::Step, &mut circuit, &mut signals)?;
        Some(GameCircuit {
            circuit,
            first_step_gate,
            terminal: read(&signals, &[TERMINAL as u32]),
            legal,
            goals: self.goals.iter().map(|goal| read(&signals, &row(GOAL, goal))).collect(),
            next: self.facts.iter().map(|fact| read(&signals, &[NEXT as u32, *fact])).collect(),
        })
    }

    fn define(
        &self,
        is_due: impl Fn(Scope) -> bool,
        circuit: &mut Circuit,
        signals: &mut [Signal],
    ) -> Option<()> {
        let scope =
            |atom| self.rules.relations[self.ground.atoms.get(atom as AtomId)[0] as usize].scope;
        for group in self.groups.iter().filter(|group| is_due(scope(group[0]))) {
            // A cycle is unrolled from all false. Every round that matters derives one more atom.
            for _ in 0..group.len() {
                let mut has_changed = false;
                for atom in group {
                    let products = self.products(*atom, signals);
                    circuit.work += self.definitions[*atom].len();
                    let signal = circuit.sum(products);
                    has_changed |= std::mem::replace(&mut signals[*atom], signal) != signal;
                    (circuit.work < MAX_WORK).then_some(())?;
                }
                if !has_changed {
                    break;
                }
            }
        }
        Some(())
    }

    fn products(&self, atom: usize, signals: &[Signal]) -> Vec<Vec<Signal>> {
        let signal =
            |condition: &u32| signals[*condition as usize / 2].negated_if(condition & 1 == 1);
        let bodies = self.definitions[atom].iter().map(|id| &self.ground.instances.get(*id)[1..]);
        let live = bodies.filter(|body| body.iter().all(|c| signal(c) != Signal::FALSE));
        live.map(|body| body.iter().map(signal).collect()).collect()
    }
}
