//! A rule sheet as checked clauses: no `or`, every variable bound, keywords in their places.

mod checks;
mod cycles;
mod goals;
mod lower;
mod order;
mod show;
mod split;
mod warnings;

use std::sync::Arc;

use agon_core::{Diagnostic, Span};
pub use cycles::negation_cycle;
use indexmap::IndexMap;
pub use order::{Statistics, order};
use rustc_hash::FxBuildHasher;

use crate::kif;
use crate::terms::{Pattern, Row, Term, Terms, Variable};
use crate::vocabulary::{Functor, Name, Vocabulary};

pub type RelationId = usize;
pub type ClauseId = usize;

/// The keywords that rules define, with their arities. They are the first relations, in this order.
const KEYWORDS: [(&str, usize); 6] =
    [("role", 1), ("init", 1), ("next", 1), ("legal", 2), ("goal", 2), ("terminal", 0)];
pub const ROLE: RelationId = 0;
pub const INIT: RelationId = 1;
pub const NEXT: RelationId = 2;
pub const LEGAL: RelationId = 3;
pub const GOAL: RelationId = 4;
pub const TERMINAL: RelationId = 5;
pub const DOES: RelationId = 6;
pub const TRUE: RelationId = 7;

/// What tells one relation from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RelationKey {
    /// A name and an arity, which the sheet defines.
    Named(Name, usize),
    /// `(true (f …))`, over the arguments of `f`, so that they can be indexed.
    Fact(Functor),
    /// `(true ?fact)`.
    AnyFact,
    Does,
    /// A part of a rule that was cut up because it had too many combinations.
    Link(usize),
}

/// What a relation depends on, and so how long its answers hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    #[default]
    Game,
    State,
    Step,
}

#[derive(Clone, Debug, Default)]
pub struct Relation {
    /// The clauses without a body.
    pub facts: Vec<ClauseId>,
    pub rules: Vec<ClauseId>,
    pub scope: Scope,
    /// Relations that depend on each other have the same number here.
    pub cycle: usize,
    /// Of `facts`.
    pub statistics: Statistics,
}

#[derive(Clone, Debug)]
pub struct Atom {
    pub relation: RelationId,
    pub arguments: Vec<Pattern>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Literal {
    Holds(Atom),
    Not(Atom),
    /// At least one pair differs: a `distinct`, or an `or` of them.
    Distinct(Vec<[Pattern; 2]>),
    /// `(not (distinct …))`.
    Same([Pattern; 2]),
}

impl Literal {
    pub fn atom(&self) -> Option<&Atom> {
        match self {
            Literal::Holds(atom) | Literal::Not(atom) => Some(atom),
            _ => None,
        }
    }

    pub fn patterns(&self) -> &[Pattern] {
        match self {
            Literal::Holds(atom) | Literal::Not(atom) => &atom.arguments,
            Literal::Distinct(pairs) => pairs.as_flattened(),
            Literal::Same(pair) => pair,
        }
    }

    pub fn each_variable(&self, mut visit: impl FnMut(Variable)) {
        self.patterns().iter().for_each(|pattern| pattern.each_variable(&mut visit));
    }

    pub fn is_bound(&self, bound: &[bool]) -> bool {
        self.patterns().iter().all(|pattern| pattern.is_bound(bound))
    }

    /// Whether a comparison holds. `None` for the other literals.
    #[inline]
    pub fn compare(&self, terms: &mut Terms, values: &[Term]) -> Option<bool> {
        let mut differs = |[a, b]: &[Pattern; 2]| terms.build(a, values) != terms.build(b, values);
        match self {
            Literal::Distinct(pairs) => Some(pairs.iter().any(differs)),
            Literal::Same(pair) => Some(!differs(pair)),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Clause {
    pub head: Atom,
    pub body: Vec<Literal>,
    /// Each variable's name and first occurrence.
    pub variables: Arc<[(String, Span)]>,
    /// The whole rule. Its `or`s may have made several clauses of it.
    pub span: Span,
}

impl Clause {
    pub fn atoms(&self) -> impl Iterator<Item = &Atom> {
        self.body.iter().filter_map(Literal::atom)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub vocabulary: Vocabulary,
    /// The ground terms of the text. Every evaluator continues from a copy.
    pub terms: Terms,
    pub relations: IndexMap<RelationKey, Relation, FxBuildHasher>,
    pub clauses: Vec<Clause>,
    pub roles: Vec<Term>,
}

impl Rules {
    /// Reads and checks a sheet.
    pub fn read(text: &str) -> Result<Rules, Vec<Diagnostic>> {
        let sentences = kif::read_all(text).map_err(|error| vec![*error])?;
        let mut rules = lower::lower(&sentences)?;
        checks::finish(&mut rules)?;
        Ok(rules)
    }

    pub fn key(&self, relation: RelationId) -> RelationKey {
        *self.relations.get_index(relation).expect("relations are never removed").0
    }

    /// The relation's facts and rules.
    pub fn definition(&self, relation: RelationId) -> impl Iterator<Item = ClauseId> {
        let Relation { facts, rules, .. } = &self.relations[relation];
        facts.iter().chain(rules).copied()
    }

    /// The arguments of each of the relation's facts.
    pub fn fact_rows(&self, relation: RelationId) -> impl Iterator<Item = Row> {
        let ground = |pattern: &Pattern| match pattern {
            Pattern::Ground(term) => *term,
            _ => unreachable!("a fact with a variable is unsafe"),
        };
        let facts = self.relations[relation].facts.iter();
        facts.map(move |fact| self.clauses[*fact].head.arguments.iter().map(ground).collect())
    }

    /// Which relations `roots` need, themselves included.
    pub fn needed_by(&self, roots: impl IntoIterator<Item = RelationId>) -> Vec<bool> {
        let mut needed = vec![false; self.relations.len()];
        let mut pending = Vec::from_iter(roots);
        while let Some(relation) = pending.pop() {
            if !std::mem::replace(&mut needed[relation], true) {
                let rules = self.relations[relation].rules.iter();
                pending.extend(rules.flat_map(|id| self.clauses[*id].atoms()).map(|a| a.relation));
            }
        }
        needed
    }
}
