//! Finds a sentence's derivation, or where each of its rules stops.

use agon_core::RuleError;
use rustc_hash::FxHashSet;

use super::{Explainer, Proof, Reason, Sentence};
use crate::prover::proving_order;
use crate::rules::{Literal, RelationId, RelationKey};
use crate::terms::Term;

/// A proof leaves out what lies deeper, or beyond this many sentences.
const MAX_DEPTH: usize = 40;
const MAX_SENTENCES: usize = 2000;

impl Explainer<'_> {
    pub fn prove(&mut self, sentence: &Sentence) -> Result<Proof, RuleError> {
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
                RelationKey::Fact(_) | RelationKey::AnyFact => Reason::InState,
                RelationKey::Does => Reason::Played,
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
                RelationKey::Link(_) => premises.extend(proof.premises),
                _ => premises.push(proof),
            }
        }
        Proof { sentence: text, reason: Reason::Rule(line), premises }
    }

    /// For each rule that could give the sentence, the first condition that nothing meets.
    pub fn refute(&mut self, relation: RelationId, arguments: &[Term]) -> Result<Proof, RuleError> {
        let rules = self.rules.clone();
        let mut proof =
            Proof::leaf(rules.show(relation, arguments, self.prover.terms()), Reason::Fails);
        for id in &rules.relations[relation].rules {
            let clause = &rules.clauses[*id];
            let mut bound = vec![false; clause.variables.len()];
            clause.head.arguments.iter().for_each(|a| a.each_variable(&mut |v| bound[v] = true));
            let order = proving_order(clause, &bound, &rules);
            let Some(mut values) = self.prover.witnesses(*id, arguments, 0)?.pop() else {
                continue;
            };
            // So many of the conditions can be met together, and so many cannot.
            let (mut met, mut unmet) = (0, order.len());
            while met + 1 < unmet {
                let steps = met.midpoint(unmet);
                match self.prover.witnesses(*id, arguments, steps)?.into_iter().next() {
                    Some(more) => (met, values) = (steps, more),
                    None => unmet = steps,
                }
            }
            let stop = &clause.body[order[met]];
            let text = rules.show_literal(stop, clause, &values, self.prover.terms());
            proof.premises.push(Proof::leaf(text, Reason::Stops(clause.span.line(self.files))));
        }
        proof.premises.dedup();
        Ok(proof)
    }
}
