//! Finds the constants that can become a goal, also by way of variables.

use agon_core::Value;
use rustc_hash::FxHashMap;

use super::{Atom, DOES, GOAL, INIT, LEGAL, Literal, NEXT, RelationKey, Rules, TRUE};
use crate::terms::{Pattern, Variable};

/// An argument position of a relation or of a term, by name.
type Column = (String, usize);

enum Argument {
    Constant(Value),
    Variable(Variable),
}

impl Rules {
    /// Every constant that can be a goal, and perhaps some more.
    pub fn possible_goals(&self) -> Vec<Value> {
        let mut constants = FxHashMap::<Column, Vec<Value>>::default();
        let mut sources = FxHashMap::<Column, Vec<Column>>::default();
        for clause in &self.clauses {
            // Any one condition that binds a variable limits its values.
            let mut bound_by = vec![None; clause.variables.len()];
            for literal in &clause.body {
                let Literal::Holds(condition) = literal else { continue };
                self.each_argument(condition, &mut |column, argument| {
                    if let Argument::Variable(variable) = argument {
                        bound_by[variable].get_or_insert(column);
                    }
                });
            }
            self.each_argument(&clause.head, &mut |column, argument| match argument {
                Argument::Constant(value) => constants.entry(column).or_default().push(value),
                Argument::Variable(variable) => {
                    sources.entry(column).or_default().extend(bound_by[variable].clone());
                }
            });
        }
        let mut waiting = vec![(self.relation_name(GOAL).to_owned(), 1)];
        let mut goals = Vec::new();
        while let Some(column) = waiting.pop() {
            goals.extend(constants.remove(&column).unwrap_or_default());
            waiting.extend(sources.remove(&column).unwrap_or_default());
        }
        goals
    }

    fn each_argument(&self, atom: &Atom, visit: &mut dyn FnMut(Column, Argument)) {
        // A condition on the state or on a move has the columns of the rules that make those.
        let name = match atom.relation {
            DOES => self.relation_name(LEGAL),
            INIT | TRUE => self.relation_name(NEXT),
            other if let RelationKey::Fact(name) = self.key(other) => {
                self.vocabulary.functor_name(name)
            }
            other => self.relation_name(other),
        };
        self.each_pattern(name, &atom.arguments, visit);
    }

    fn each_pattern(
        &self,
        name: &str,
        patterns: &[Pattern],
        visit: &mut dyn FnMut(Column, Argument),
    ) {
        for (index, pattern) in patterns.iter().enumerate() {
            let column = (name.to_owned(), index);
            match pattern {
                Pattern::Ground(term) => {
                    each_constant(column, self.terms.value(*term, &self.vocabulary), visit)
                }
                Pattern::Variable(variable) | Pattern::Binds(variable) => {
                    visit(column, Argument::Variable(*variable))
                }
                Pattern::Compound(functor, parts) => {
                    self.each_pattern(self.vocabulary.functor_name(*functor), parts, visit)
                }
            }
        }
    }
}

fn each_constant(column: Column, value: Value, visit: &mut dyn FnMut(Column, Argument)) {
    let Value::Term(name, parts) = value else { return visit(column, Argument::Constant(value)) };
    for (index, part) in parts.into_iter().enumerate() {
        each_constant((name.to_string(), index), part, visit);
    }
}
