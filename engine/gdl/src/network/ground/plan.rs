//! Plans, for each condition on the state, how to join a new match of it with the rest of its clause.

use super::{Grounder, MAX_WORK};
use crate::prover::Ask;
use crate::rules::{Atom, Clause, Literal, RelationId, Scope, Statistics, order};
use crate::terms::{NONE, Pattern, Variable};

/// The steps that may go into sizing up one static relation.
const SIZING_WORK: u64 = 1_000_000;
/// The longest clause. It bounds the recursion of joining and factoring.
const MAX_CONDITIONS: usize = 256;

/// A positive condition that depends on the state or the moves.
pub struct Occurrence<'a> {
    pub clause: &'a Clause,
    pub relation: RelationId,
    pub patterns: Vec<Pattern>,
    pub variables: Vec<Variable>,
    /// The clause's occurrences, this one included.
    pub siblings: std::ops::Range<usize>,
    /// The rest of the clause, once an atom has matched here.
    pub steps: Vec<GroundStep<'a>>,
    /// The indexes of its matches, and which of `variables` are their keys.
    pub indexes: Vec<(u32, Vec<bool>)>,
}

pub enum GroundStep<'a> {
    Compare(&'a Literal),
    Static { ask: Ask, holds: bool },
    Match { index: u32, keys: Vec<Variable>, binds: Vec<Variable> },
    Negate(&'a Atom),
}

impl<'a> Grounder<'a> {
    fn is_static(&self, atom: &Atom) -> bool {
        self.rules.relations[atom.relation].scope == Scope::Game
    }

    pub fn size_up(&mut self, clauses: impl Iterator<Item = &'a Clause>) {
        let mut is_seen = vec![false; self.rules.relations.len()];
        for atom in clauses.flat_map(Clause::atoms) {
            let is_new = !std::mem::replace(&mut is_seen[atom.relation], true);
            if is_new && self.is_static(atom) && self.prover.work() < MAX_WORK / 8 {
                let mode = self.prover.mode(atom.relation, &vec![false; atom.arguments.len()]);
                self.prover.allow(SIZING_WORK);
                if let Ok(rows) = self.prover.answers(mode, &[]) {
                    self.statistics.insert(atom.relation, Statistics::of(rows.into_iter()));
                }
            }
        }
    }

    pub fn add_clause(&mut self, clause: &'a Clause, all: &mut Vec<Occurrence<'a>>) -> Option<()> {
        (clause.body.len() <= MAX_CONDITIONS).then_some(())?;
        let unbound = vec![false; clause.variables.len()];
        self.values.resize(self.values.len().max(unbound.len()), NONE);
        let is_dynamic = |index: &usize| matches!(&clause.body[*index], Literal::Holds(atom) if !self.is_static(atom));
        let literals: Vec<usize> = (0..clause.body.len()).filter(is_dynamic).collect();
        self.spend((literals.len() + 1) * clause.body.len().pow(2))?;
        if literals.is_empty() {
            let steps = self.plan(clause, None, unbound, &[], &mut []);
            return self.join(clause, &steps);
        }
        let siblings = all.len()..all.len() + literals.len();
        let mut bindings = Vec::new();
        for literal in &literals {
            let mut bound = unbound.clone();
            let patterns = clause.body[*literal].patterns().iter();
            let patterns = patterns.map(|pattern| pattern.binding(&mut bound)).collect();
            let variables = (0..bound.len()).filter(|variable| bound[*variable]).collect();
            let (siblings, steps, indexes) = (siblings.clone(), Vec::new(), Vec::new());
            let relation = clause.body[*literal].atom()?.relation;
            all.push(Occurrence {
                clause,
                relation,
                patterns,
                variables,
                siblings,
                steps,
                indexes,
            });
            bindings.push(bound);
        }
        let own = &mut all[siblings];
        for (place, bound) in bindings.into_iter().enumerate() {
            own[place].steps = self.plan(clause, Some(literals[place]), bound, &literals, own);
        }
        Some(())
    }

    /// The steps for all literals but `first`. `own` are the occurrences of the `dynamic` ones.
    fn plan(
        &mut self,
        clause: &'a Clause,
        first: Option<usize>,
        mut bound: Vec<bool>,
        dynamic: &[usize],
        own: &mut [Occurrence<'a>],
    ) -> Vec<GroundStep<'a>> {
        let literals = order(clause, &bound, |atom, bound| match self.is_static(atom) {
            true => Some(self.statistics.get(&atom.relation)?.estimate(atom, bound)),
            false => Some(atom.guess(bound) * 2.0),
        });
        let (mut steps, mut negations) = (Vec::new(), Vec::new());
        for index in literals.into_iter().filter(|index| Some(*index) != first) {
            let literal = &clause.body[index];
            let holds = matches!(literal, Literal::Holds(_));
            match (literal.atom(), dynamic.binary_search(&index)) {
                (None, _) => steps.push(GroundStep::Compare(literal)),
                (Some(_), Ok(place)) => steps.push(self.lookup(&mut own[place], &mut bound)),
                (Some(atom), _) if self.is_static(atom) => {
                    steps.push(GroundStep::Static {
                        ask: self.prover.prepare(atom, &mut bound),
                        holds,
                    });
                }
                (Some(atom), _) => negations.push(GroundStep::Negate(atom)),
            }
        }
        steps.append(&mut negations);
        steps
    }

    fn lookup(&mut self, occurrence: &mut Occurrence, bound: &mut [bool]) -> GroundStep<'a> {
        let (keys, binds): (Vec<_>, _) = occurrence.variables.iter().partition(|v| bound[**v]);
        // The last column of a match is its atom.
        let given: Vec<bool> =
            occurrence.variables.iter().map(|v| bound[*v]).chain([false]).collect();
        binds.iter().for_each(|variable| bound[*variable] = true);
        let known = occurrence.indexes.iter().find(|(_, other)| *other == given);
        let index = known.map(|(index, _)| *index).unwrap_or_else(|| {
            self.indexes += 1;
            occurrence.indexes.push((self.indexes, given));
            self.indexes
        });
        GroundStep::Match { index, keys, binds }
    }
}
