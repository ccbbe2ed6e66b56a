//! Finds sentences that depend on their own negation.
//!
//! Real sheets negate a relation inside its own definition, as in `(goal ?r 0)` if not
//! `(goal ?r 100)`, so a cycle of relations is no error. Only a cycle that comes back to the very
//! same arguments is. Where that depends on the state, the prover reports it when it happens.

use agon_core::{Diagnostic, Span};
use rustc_hash::FxHashSet;

use super::{Clause, Literal, RelationId, Rules, Scope};
use crate::components::components;
use crate::terms::{NONE, Row, Terms};

/// How many clauses the search may try in all.
const BUDGET: usize = 1_000_000;

/// Fills in each relation's [`cycle`](super::Relation::cycle).
pub fn number(rules: &mut Rules) {
    let reads = |relation: usize| {
        let rules_of = rules.relations[relation].rules.iter();
        rules_of.flat_map(|rule| rules.clauses[*rule].atoms()).map(|atom| atom.relation)
    };
    for (cycle, members) in components(rules.relations.len(), reads).iter().enumerate() {
        members.iter().for_each(|member| rules.relations[*member].cycle = cycle);
    }
}

/// Treats relations that negate themselves as if they read the state, so that they are grounded.
/// Only then do all their cycles show: the prover meets one or not by the order of its questions.
pub fn expose(rules: &mut Rules) {
    let heads = Vec::from_iter(rules.self_negating());
    for relation in heads {
        let scope = &mut rules.relations[relation].scope;
        *scope = Scope::State.max(*scope);
    }
    super::checks::spread_scopes(rules);
}

impl Rules {
    fn are_mutual(&self, a: RelationId, b: RelationId) -> bool {
        self.relations[a].cycle == self.relations[b].cycle
    }

    /// The head of each clause that negates a relation of its own cycle.
    fn self_negating(&self) -> impl Iterator<Item = RelationId> {
        self.clauses.iter().filter_map(|clause| {
            let head = clause.head.relation;
            let negates = |literal: &Literal| matches!(literal, Literal::Not(atom) if self.are_mutual(atom.relation, head));
            clause.body.iter().any(negates).then_some(head)
        })
    }

    /// Whether a cycle of rules has both a negation and a condition that searches. The prover may
    /// report it for an answer that the search would have thrown away, where grounding finds none.
    pub fn searches_through_negation(&self) -> bool {
        let cycle_of = |relation: RelationId| self.relations[relation].cycle;
        let suspect: FxHashSet<usize> = self.self_negating().map(cycle_of).collect();
        let is_suspect = |clause: &&Clause| {
            !clause.body.is_empty() && suspect.contains(&cycle_of(clause.head.relation))
        };
        let clauses: Vec<&Clause> = self.clauses.iter().filter(is_suspect).collect();
        let conditions: usize = clauses.iter().map(|clause| clause.body.len()).sum();
        if conditions.saturating_mul(clauses.len()) > BUDGET {
            return true;
        }
        let asks = |literal: &Literal, other: usize| {
            let head = &clauses[other].head;
            literal.atom().filter(|atom| atom.relation == head.relation).is_some_and(|atom| {
                atom.arguments.iter().zip(&head.arguments).all(|(a, b)| self.terms.may_unify(a, b))
            })
        };
        let asked = |id: usize| {
            let body = &clauses[id].body;
            (0..clauses.len()).filter(move |other| body.iter().any(|literal| asks(literal, *other)))
        };
        components(clauses.len(), asked).iter().any(|cycle| {
            let (mut negates, mut searches) = (false, false);
            for clause in cycle.iter().map(|id| clauses[*id]) {
                let mut given = vec![false; clause.variables.len()];
                clause
                    .head
                    .arguments
                    .iter()
                    .for_each(|a| a.each_variable(&mut |v| given[v] = true));
                for literal in &clause.body {
                    if cycle.iter().any(|other| asks(literal, *other)) {
                        negates |= matches!(literal, Literal::Not(_));
                        searches |=
                            matches!(literal, Literal::Holds(_)) && !literal.is_bound(&given);
                    }
                }
            }
            negates && searches
        })
    }
}

/// The first cycle that is there whatever the state.
pub fn certain(rules: &Rules) -> Option<Diagnostic> {
    let mut search = CycleSearch { rules, terms: rules.terms.clone(), budget: BUDGET };
    rules
        .clauses
        .iter()
        .find_map(|clause| clause.body.iter().find_map(|literal| search.cycle(clause, literal)))
}

struct CycleSearch<'a> {
    rules: &'a Rules,
    terms: Terms,
    budget: usize,
}

impl CycleSearch<'_> {
    fn cycle(&mut self, clause: &Clause, literal: &Literal) -> Option<Diagnostic> {
        let Literal::Not(negated) = literal else { return None };
        if !self.rules.are_mutual(negated.relation, clause.head.relation) {
            return None;
        }
        // Each variable becomes a constant that the sheet does not have.
        let unknown = |index| self.terms.add(NONE - index as u32, &[]);
        let values: Vec<_> = (0..clause.variables.len()).map(unknown).collect();
        let head = (clause.head.relation, self.terms.build_all(&clause.head.arguments, &values));
        let start = (negated.relation, self.terms.build_all(&negated.arguments, &values));
        let mut seen = FxHashSet::default();
        let mut pending = vec![(start, negated.span)];
        while let Some((sentence, span)) = pending.pop() {
            if sentence == head {
                let name = self.rules.show_atom(&clause.head, clause, &[], &self.rules.terms);
                let error = negation_cycle(&name, negated.span);
                let is_direct = span == negated.span;
                return Some(if is_direct { error } else { error.label(span, "which needs this") });
            }
            if seen.insert(sentence.clone()) {
                self.expand(&sentence, &head, &mut pending)?;
            }
        }
        None
    }

    /// Adds the conditions in the same cycle of relations whose arguments the head decides, and
    /// `origin` for a condition that asks for anything like it.
    fn expand(
        &mut self,
        (relation, arguments): &(RelationId, Row),
        origin: &(RelationId, Row),
        pending: &mut Vec<((RelationId, Row), Span)>,
    ) -> Option<()> {
        for rule in &self.rules.relations[*relation].rules {
            let clause = &self.rules.clauses[*rule];
            self.budget = self.budget.checked_sub(clause.body.len())?;
            let mut bound = vec![false; clause.variables.len()];
            let mut values = vec![NONE; bound.len()];
            let head: Vec<_> =
                clause.head.arguments.iter().map(|a| a.binding(&mut bound)).collect();
            let decided = || clause.body.iter().filter(|literal| literal.is_bound(&bound));
            if !self.terms.matches(&head, arguments, &mut values)
                || decided().any(|test| test.compare(&mut self.terms, &values) == Some(false))
            {
                continue;
            }
            for atom in decided().filter_map(Literal::atom) {
                if self.rules.are_mutual(atom.relation, *relation) {
                    let arguments = self.terms.build_all(&atom.arguments, &values);
                    pending.push(((atom.relation, arguments), atom.span));
                }
            }
            let mut undecided = clause.body.iter().filter(|literal| !literal.is_bound(&bound));
            if let (Some(Literal::Holds(atom)), None) = (undecided.next(), undecided.next()) {
                let open: Vec<_> = atom.arguments.iter().map(|a| a.binding(&mut bound)).collect();
                if atom.relation == origin.0 && self.terms.matches(&open, &origin.1, &mut values) {
                    pending.push((origin.clone(), atom.span));
                }
            }
        }
        Some(())
    }
}

pub fn negation_cycle(sentence: &str, negated: Span) -> Diagnostic {
    Diagnostic::error(format!("`{sentence}` depends on its own negation"))
        .label(negated, "negated here")
        .hint("rules with a negation cycle have no single meaning; define one side without `not`")
}
