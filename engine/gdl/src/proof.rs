//! Explains why a sentence holds in a state, or why it does not.

use std::fmt;
use std::sync::Arc;

use agon_core::{Diagnostic, Fact, RuleError, SourceFile, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::game::value_of;
use crate::kif;
use crate::prover::{Prover, proving_order};
use crate::rules::{ClauseId, DOES, INIT, Key, LEGAL, Literal, NEXT, RelationId, Rules, TRUE};
use crate::terms::{Row, Term};

/// A proof leaves out what lies deeper, or beyond this many sentences.
const MAX_DEPTH: usize = 40;
const MAX_SENTENCES: usize = 2000;
/// The most answers to a question with variables.
const MAX_ANSWERS: usize = 50;

/// A sentence, why it holds or fails, and what that rests on. `Display` gives an indented tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof {
    pub sentence: String,
    pub reason: Reason,
    pub premises: Vec<Proof>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The rule on this line, with the premises as its conditions.
    Rule(usize),
    /// The sheet states it on this line.
    Fact(usize),
    InState,
    Played,
    /// A negation or a comparison.
    Checked,
    /// It holds, and its proof is shown earlier or left out.
    Omitted,
    /// It does not hold. Each premise is where one of its rules stops.
    Fails,
    /// This condition stops the rule on this line.
    Stops(usize),
}

impl Proof {
    fn leaf(sentence: String, reason: Reason) -> Proof {
        Proof { sentence, reason, premises: Vec::new() }
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, depth: usize) -> fmt::Result {
        write!(f, "{:indent$}{}", "", self.sentence, indent = 2 * depth)?;
        match self.reason {
            Reason::Rule(line) => write!(f, "  by the rule on line {line}"),
            Reason::Fact(line) => write!(f, "  stated on line {line}"),
            Reason::InState => f.write_str("  in the state"),
            Reason::Played => f.write_str("  the move made"),
            Reason::Checked => Ok(()),
            Reason::Omitted => f.write_str("  …"),
            Reason::Fails => f.write_str("  does not hold"),
            Reason::Stops(line) => write!(f, "  fails in the rule on line {line}"),
        }?;
        self.premises.iter().try_for_each(|premise| {
            f.write_str("\n")?;
            premise.write(f, depth + 1)
        })
    }
}

impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, 0)
    }
}

type Sentence = (RelationId, Row);

pub struct Explainer<'a> {
    rules: Arc<Rules>,
    files: &'a [SourceFile],
    prover: Prover,
    /// The clause and values that prove each sentence, without going round in a circle.
    chosen: FxHashMap<Sentence, (ClauseId, Row)>,
    tried: FxHashSet<Sentence>,
}

impl<'a> Explainer<'a> {
    pub fn new(rules: Rules, files: &'a [SourceFile]) -> Explainer<'a> {
        let rules = Arc::new(rules);
        let prover = Prover::new(rules.clone());
        Explainer {
            rules,
            files,
            prover,
            chosen: FxHashMap::default(),
            tried: FxHashSet::default(),
        }
    }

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
            (TRUE | NEXT | DOES, Some(arrival)) => {
                (if relation == DOES { DOES } else { NEXT }, arrival)
            }
            _ => (relation, (state, &[][..])),
        };
        let facts = facts.iter().map(|fact| Value::Term(fact.name.clone(), fact.arguments.clone()));
        let facts = facts.filter_map(|fact| self.term(&fact)).collect();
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
        let is_read = functor.is_some_and(|fact| rules.relations.contains_key(&Key::Fact(fact)));
        if is_read || made_by(&[INIT, NEXT]) {
            return Some((TRUE, vec![asked.clone()]));
        }
        match rules.relations.get_index_of(&Key::Named(name, arity)) {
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

    fn prove(&mut self, sentence: &Sentence) -> Result<Proof, RuleError> {
        // A sentence that failed only because it was on the path may succeed in the next round.
        loop {
            let before = self.chosen.len();
            self.tried.clear();
            if self.choose(sentence, 0)? || self.chosen.len() == before {
                return Ok(self.unfold(sentence, 0, &mut FxHashSet::default()));
            }
        }
    }

    fn choose(&mut self, sentence: &Sentence, depth: usize) -> Result<bool, RuleError> {
        let rules = self.rules.clone();
        let is_given = rules.definition(sentence.0).next().is_none();
        if is_given || self.chosen.contains_key(sentence) {
            return Ok(true);
        } else if !self.tried.insert(sentence.clone()) {
            return Ok(false);
        } else if depth > MAX_DEPTH || self.tried.len() > MAX_SENTENCES {
            self.tried.remove(sentence);
            return Ok(true);
        }
        for clause in rules.definition(sentence.0) {
            'witness: for values in self.prover.witnesses(clause, &sentence.1, usize::MAX)? {
                for literal in &rules.clauses[clause].body {
                    let Literal::Holds(atom) = literal else { continue };
                    let row = self.prover.terms().build_all(&atom.arguments, &values);
                    if !self.choose(&(atom.relation, row), depth + 1)? {
                        continue 'witness;
                    }
                }
                self.chosen.insert(sentence.clone(), (clause, values));
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn unfold(
        &mut self,
        sentence: &Sentence,
        depth: usize,
        shown: &mut FxHashSet<Sentence>,
    ) -> Proof {
        let rules = self.rules.clone();
        let text = rules.show(sentence.0, &sentence.1, self.prover.terms());
        let Some((clause, values)) = self.chosen.get(sentence).cloned() else {
            let reason = match rules.key(sentence.0) {
                Key::Fact(_) | Key::AnyFact => Reason::InState,
                Key::Does => Reason::Played,
                _ => Reason::Omitted,
            };
            return Proof::leaf(text, reason);
        };
        let clause = &rules.clauses[clause];
        let line = clause.span.line(self.files);
        if clause.body.is_empty() {
            return Proof::leaf(text, Reason::Fact(line));
        } else if depth > MAX_DEPTH || !shown.insert(sentence.clone()) {
            return Proof::leaf(text, Reason::Omitted);
        }
        let mut premises = Vec::new();
        for literal in &clause.body {
            let terms = self.prover.terms();
            let Literal::Holds(atom) = literal else {
                let text = rules.show_literal(literal, clause, &values, terms);
                premises.push(Proof::leaf(text, Reason::Checked));
                continue;
            };
            let row = terms.build_all(&atom.arguments, &values);
            let proof = self.unfold(&(atom.relation, row), depth + 1, shown);
            match rules.key(atom.relation) {
                Key::Link(_) => premises.extend(proof.premises),
                _ => premises.push(proof),
            }
        }
        Proof { sentence: text, reason: Reason::Rule(line), premises }
    }

    /// For each rule that could give the sentence, the first condition that nothing meets.
    fn refute(&mut self, relation: RelationId, arguments: &[Term]) -> Result<Proof, RuleError> {
        let rules = self.rules.clone();
        let mut proof =
            Proof::leaf(rules.show(relation, arguments, self.prover.terms()), Reason::Fails);
        for id in &rules.relations[relation].rules {
            let clause = &rules.clauses[*id];
            let mut bound = vec![false; clause.variables.len()];
            clause.head.arguments.iter().for_each(|a| a.each_variable(&mut |v| bound[v] = true));
            let mut stop = None;
            for (steps, literal) in proving_order(clause, &bound, &rules).into_iter().enumerate() {
                let Some(values) = self.prover.witnesses(*id, arguments, steps)?.into_iter().next()
                else {
                    break;
                };
                stop = Some(rules.show_literal(
                    &clause.body[literal],
                    clause,
                    &values,
                    self.prover.terms(),
                ));
            }
            let stop =
                stop.map(|text| Proof::leaf(text, Reason::Stops(clause.span.line(self.files))));
            proof.premises.extend(stop);
        }
        proof.premises.dedup();
        Ok(proof)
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
