//! Cuts clauses into smaller ones that have fewer instances in all.
//!
//! A clause has an instance for every combination of its variables. The conditions that alone use
//! some variable can become a relation without it, which turns a product into a sum.

use super::{Atom, Clause, Literal, Relation, RelationKey, Rules, Scope};
use crate::terms::{Pattern, Variable};

/// Clauses with fewer variables have few instances anyway, and longer ones are not grounded.
const FEWEST_VARIABLES: usize = 4;
const MOST_CONDITIONS: usize = 64;

/// Some of a clause's conditions, and their variables that the rest of it needs.
struct ClausePart {
    conditions: Vec<bool>,
    variables: usize,
    shared: Vec<Variable>,
}

impl Rules {
    /// The same game with smaller clauses, ready to be grounded.
    pub fn split(&self) -> Rules {
        let mut rules = self.clone();
        super::cycles::expose(&mut rules);
        let mut id = 0;
        while let Some(clause) = rules.clauses.get(id) {
            match rules.best_part(clause) {
                Some(part) => rules.move_out(id, &part),
                None => id += 1,
            }
        }
        rules
    }

    fn scope_of(&self, literal: &Literal) -> Scope {
        literal.atom().map_or(Scope::Game, |atom| self.relations[atom.relation].scope)
    }

    fn best_part(&self, clause: &Clause) -> Option<ClausePart> {
        let all = count(&used(clause, |_| true));
        if all < FEWEST_VARIABLES || clause.body.len() > MOST_CONDITIONS {
            return None;
        }
        let parts = (0..clause.variables.len()).filter_map(|variable| self.part(clause, variable));
        parts
            .filter(|part| part.variables < all)
            .min_by_key(|part| (part.shared.len(), part.variables))
    }

    /// The conditions that use `variable`, and those that need no further variable.
    fn part(&self, clause: &Clause, variable: Variable) -> Option<ClausePart> {
        let mentions = |index: usize| {
            let mut does = false;
            clause.body[index].each_variable(|other| does |= other == variable);
            does
        };
        let inside = used(clause, mentions);
        let is_bound = |index: usize| clause.body[index].is_bound(&inside);
        let mut outside = used(clause, |index| !is_bound(index));
        clause.head.arguments.iter().for_each(|a| a.each_variable(&mut |v| outside[v] = true));
        if !inside[variable] || outside[variable] {
            return None;
        }
        // A test of the state on shared variables alone stays outside, where it is made once.
        let conditions: Vec<bool> = (0..clause.body.len())
            .map(|index| {
                let literal = &clause.body[index];
                is_bound(index)
                    && (!literal.is_bound(&outside) || self.scope_of(literal) == Scope::Game)
            })
            .collect();
        let binds =
            |index: usize| conditions[index] && matches!(clause.body[index], Literal::Holds(_));
        let is_dynamic =
            |index: usize| binds(index) && self.scope_of(&clause.body[index]) > Scope::Game;
        if used(clause, binds) != inside || !(0..conditions.len()).any(is_dynamic) {
            return None;
        }
        let shared = (0..inside.len()).filter(|v| inside[*v] && outside[*v]).collect();
        Some(ClausePart { conditions, variables: count(&inside), shared })
    }

    fn move_out(&mut self, id: usize, part: &ClausePart) {
        let clause = &mut self.clauses[id];
        let arguments = part.shared.iter().copied().map(Pattern::Variable).collect();
        let head = Atom { relation: self.relations.len(), arguments, span: clause.span };
        let mut moves = part.conditions.iter();
        let body = clause.body.extract_if(.., |_| moves.next() == Some(&true)).collect();
        let place = part.conditions.iter().position(|moves| *moves).unwrap_or(0);
        clause.body.insert(place, Literal::Holds(head.clone()));
        let link = Clause { head, body, variables: clause.variables.clone(), span: clause.span };

        let scope =
            link.body.iter().map(|literal| self.scope_of(literal)).max().unwrap_or_default();
        let relation = Relation { rules: vec![self.clauses.len()], scope, ..Relation::default() };
        self.relations.insert(RelationKey::Link(self.relations.len()), relation);
        self.clauses.push(link);
    }
}

/// The variables of the conditions that are `chosen`.
fn used(clause: &Clause, chosen: impl Fn(usize) -> bool) -> Vec<bool> {
    let mut used = vec![false; clause.variables.len()];
    for index in (0..clause.body.len()).filter(|index| chosen(*index)) {
        clause.body[index].each_variable(|variable| used[variable] = true);
    }
    used
}

fn count(flags: &[bool]) -> usize {
    flags.iter().filter(|flag| **flag).count()
}
