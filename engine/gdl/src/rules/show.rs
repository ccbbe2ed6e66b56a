//! Writes parts of clauses as KIF again.

use super::{Atom, Clause, Literal, RelationId, RelationKey, Rules};
use crate::terms::{NONE, Pattern, Term, Terms};

fn apply(name: &str, arguments: &[String]) -> String {
    if arguments.is_empty() { name.to_owned() } else { format!("({name} {})", arguments.join(" ")) }
}

impl Rules {
    pub fn relation_name(&self, relation: RelationId) -> &str {
        match self.key(relation) {
            RelationKey::Named(name, _) => self.vocabulary.spelling(name),
            RelationKey::Fact(_) | RelationKey::AnyFact => "true",
            RelationKey::Does => "does",
            RelationKey::Link(_) => "or",
        }
    }

    fn sentence(&self, relation: RelationId, arguments: &[String]) -> String {
        match self.key(relation) {
            RelationKey::Fact(name) => {
                apply("true", &[apply(self.vocabulary.functor_name(name), arguments)])
            }
            RelationKey::Link(_) => "(or …)".to_owned(),
            _ => apply(self.relation_name(relation), arguments),
        }
    }

    pub fn show(&self, relation: RelationId, arguments: &[Term], terms: &Terms) -> String {
        let text = |term: &Term| terms.value(*term, &self.vocabulary).to_string();
        self.sentence(relation, &Vec::from_iter(arguments.iter().map(text)))
    }

    /// The atom with `values` for the variables that have one.
    pub fn show_atom(
        &self,
        atom: &Atom,
        clause: &Clause,
        values: &[Term],
        terms: &Terms,
    ) -> String {
        self.sentence(atom.relation, &self.texts(&atom.arguments, clause, values, terms))
    }

    pub fn show_literal(
        &self,
        it: &Literal,
        of: &Clause,
        values: &[Term],
        terms: &Terms,
    ) -> String {
        let distinct =
            |pair: &[Pattern; 2]| apply("distinct", &self.texts(pair, of, values, terms));
        match it {
            Literal::Holds(atom) => self.show_atom(atom, of, values, terms),
            Literal::Not(atom) => apply("not", &[self.show_atom(atom, of, values, terms)]),
            Literal::Distinct(pairs) if pairs.len() == 1 => distinct(&pairs[0]),
            Literal::Distinct(pairs) => apply("or", &Vec::from_iter(pairs.iter().map(distinct))),
            Literal::Same(pair) => apply("not", &[distinct(pair)]),
        }
    }

    fn texts(&self, all: &[Pattern], of: &Clause, values: &[Term], terms: &Terms) -> Vec<String> {
        let text = |pattern: &Pattern| match pattern {
            Pattern::Ground(term) => terms.value(*term, &self.vocabulary).to_string(),
            Pattern::Variable(variable) | Pattern::Binds(variable) => match values.get(*variable) {
                None | Some(&NONE) => of.variables[*variable].0.clone(),
                Some(term) => terms.value(*term, &self.vocabulary).to_string(),
            },
            Pattern::Compound(functor, parts) => {
                apply(self.vocabulary.functor_name(*functor), &self.texts(parts, of, values, terms))
            }
        };
        all.iter().map(text).collect()
    }
}
