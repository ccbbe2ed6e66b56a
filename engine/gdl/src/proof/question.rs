//! Works out what a question asks, and which sentences answer it.

use agon_core::{Diagnostic, Fact, RuleError, Value};
use rustc_hash::FxHashMap;

use super::{Explainer, Proof, Reason};
use crate::kif::{self, value_of};
use crate::rules::{DOES, INIT, LEGAL, NEXT, RelationId, RelationKey, Scope, TRUE};
use crate::terms::{Row, Term};

/// The most answers to a question with variables.
const MAX_ANSWERS: usize = 50;

impl Explainer<'_> {
    pub fn explain(
        &mut self,
        state: &[Fact],
        arrival: Option<(&[Fact], &[Value])>,
        question: &str,
    ) -> Result<Vec<Proof>, RuleError> {
        let unclear = |problem: &str| {
            Diagnostic::error(format!("cannot explain `{}`: {problem}", question.trim())).hint(
                "ask about one fact, move or sentence, such as `terminal` or `(goal ?role ?value)`",
            )
        };
        let read = kif::read_all(question).and_then(|all| all.iter().map(value_of).collect());
        let read: Vec<Value> = read.map_err(|error| unclear(&error.message))?;
        let [asked] = &read[..] else { return Err(unclear("it is not one sentence").into()) };
        let (relation, arguments) =
            self.interpret(asked).ok_or_else(|| unclear("the rules have no such thing"))?;

        let (relation, (facts, moves)) = match (relation, arrival) {
            (TRUE, None) => (INIT, (state, &[][..])),
            (TRUE | NEXT, Some(arrival)) => (NEXT, arrival),
            (_, Some(arrival)) if self.rules.relations[relation].scope == Scope::Step => {
                (relation, arrival)
            }
            _ => (relation, (state, &[][..])),
        };
        let facts = facts.iter().map(|fact| Value::Term(fact.name.clone(), fact.arguments.clone()));
        let mut facts: Vec<Term> = facts.filter_map(|fact| self.term(&fact)).collect();
        self.prover.terms().sort(&mut facts, &self.rules.vocabulary);
        let moves: Vec<Term> = moves.iter().filter_map(|mv| self.term(mv)).collect();
        self.prover.set_state(facts);
        self.prover.set_moves(&moves);
        self.answer(relation, &arguments)
    }

    fn term(&mut self, value: &Value) -> Option<Term> {
        self.prover.terms().add_value(value, &self.rules.vocabulary)
    }

    /// Takes the question as a fact, else as a relation of the sheet, else as a move.
    fn interpret(&self, asked: &Value) -> Option<(RelationId, Vec<Value>)> {
        let (word, arguments) = match asked {
            Value::Term(word, arguments) => (word.to_lowercase(), arguments.clone()),
            constant => (constant.to_string().to_lowercase(), Vec::new()),
        };
        let (rules, arity) = (&self.rules, arguments.len());
        match (&word[..], arity) {
            ("true", 1) => return Some((TRUE, arguments)),
            ("does", 2) => return Some((DOES, arguments)),
            _ => {}
        }
        let name = rules.vocabulary.name(&word)?;
        let functor = rules.vocabulary.functor(name, arity);
        let made_by = |keywords: &[RelationId]| {
            let clauses = keywords.iter().flat_map(|keyword| rules.definition(*keyword));
            let mut made = clauses.filter_map(|id| rules.clauses[id].head.arguments.last());
            functor.is_some() && made.any(|pattern| rules.functor(pattern) == functor)
        };
        let is_read =
            functor.is_some_and(|fact| rules.relations.contains_key(&RelationKey::Fact(fact)));
        if is_read || made_by(&[INIT, NEXT]) {
            return Some((TRUE, vec![asked.clone()]));
        }
        match rules.relations.get_index_of(&RelationKey::Named(name, arity)) {
            Some(relation) if !made_by(&[LEGAL]) => Some((relation, arguments)),
            _ => functor.map(|_| (LEGAL, vec![Value::symbol("?role"), asked.clone()])),
        }
    }

    fn answer(&mut self, relation: RelationId, asked: &[Value]) -> Result<Vec<Proof>, RuleError> {
        let rules = self.rules.clone();
        let known: Vec<Option<Term>> = asked.iter().map(|value| self.term(value)).collect();
        let given: Vec<Term> = known.iter().flatten().copied().collect();
        let mode = self.prover.mode(relation, &Vec::from_iter(known.iter().map(Option::is_some)));
        let mut found = Vec::new();
        for answer in self.prover.answers(mode, &given)? {
            let mut answer = answer.into_iter();
            let row: Row = known.iter().filter_map(|term| term.or_else(|| answer.next())).collect();
            let terms = self.prover.terms();
            let values: Vec<Value> =
                row.iter().map(|t| terms.value(*t, &rules.vocabulary)).collect();
            if fits(asked, &values, &mut FxHashMap::default()) {
                found.push((values, row));
            }
        }
        found.sort();
        found.dedup();
        if !found.is_empty() {
            let sentences = found.into_iter().take(MAX_ANSWERS).map(|(_, row)| (relation, row));
            return sentences.map(|sentence| self.prove(&sentence)).collect();
        }
        match known[..] {
            [None, Some(mv)] if relation == LEGAL && is_variable(&asked[0]) => {
                rules.roles.iter().map(|role| self.refute(LEGAL, &[*role, mv])).collect()
            }
            _ if given.len() == asked.len() => Ok(vec![self.refute(relation, &given)?]),
            _ => {
                let sentence = Value::Term(rules.relation_name(relation).into(), asked.to_vec());
                Ok(vec![Proof::leaf(sentence.to_string(), Reason::Fails)])
            }
        }
    }
}

fn is_variable(value: &Value) -> bool {
    matches!(value, Value::Symbol(word) if word.starts_with('?'))
}

/// Whether `values` are an instance of what was `asked`.
fn fits<'a>(
    asked: &'a [Value],
    values: &'a [Value],
    bound: &mut FxHashMap<&'a Value, &'a Value>,
) -> bool {
    let same = |a: &str, b: &str| a.to_lowercase() == b.to_lowercase();
    asked.len() == values.len()
        && asked.iter().zip(values).all(|pair| match pair {
            (variable, value) if is_variable(variable) => {
                *bound.entry(variable).or_insert(value) == value
            }
            (Value::Term(a, parts), Value::Term(b, others)) => {
                same(a, b) && fits(parts, others, bound)
            }
            (Value::Symbol(a), Value::Symbol(b)) => same(a, b),
            (a, b) => a == b,
        })
}
