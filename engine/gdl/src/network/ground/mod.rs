//! Lists every instance of the rules that could ever apply.
//!
//! It works from the bottom up as if all facts and moves that ever become possible held at once,
//! and ignores negated conditions on the state. Each new atom is joined with the earlier ones, so
//! every instance comes up exactly once. What does not depend on the state is left to the prover.

mod plan;

use std::sync::Arc;

use plan::{GroundStep, Occurrence};
use rustc_hash::FxHashMap;

use crate::prover::{AnswerTables, Cursor, Prover};
use crate::rows::Rows;
use crate::rules::{
    Atom, Clause, DOES, GOAL, INIT, LEGAL, NEXT, RelationId, RelationKey, Rules, Scope, Statistics,
    TERMINAL, TRUE,
};
use crate::terms::{NONE, Row, Term, Terms};

/// Grounding gives up after this many steps, or this many words of instances.
const MAX_WORK: u64 = 30_000_000;
const MAX_WORDS: usize = 8_000_000;

pub type AtomId = u32;

pub struct Grounding {
    pub terms: Terms,
    /// Each atom's relation, then its arguments.
    pub atoms: Rows,
    pub is_possible: Vec<bool>,
    /// Each instance's head, then twice each condition's atom, plus one if it is negated.
    pub instances: Rows,
    pub initial: Vec<Term>,
}

struct Grounder<'a> {
    rules: &'a Rules,
    prover: Prover,
    /// Of the static relations that are small enough to list.
    statistics: FxHashMap<RelationId, Statistics>,
    atoms: Rows,
    is_possible: Vec<bool>,
    /// The possible atoms, as they were found.
    found: Vec<AtomId>,
    instances: Rows,
    matches: AnswerTables,
    indexes: u32,
    /// The variables and the instance of the join under way.
    values: Vec<Term>,
    instance: Vec<u32>,
    work: u64,
}

/// `None` if it takes too much work.
pub fn ground(rules: &Arc<Rules>) -> Option<Grounding> {
    let mut grounder = Grounder {
        rules,
        prover: Prover::new(rules.clone()),
        statistics: FxHashMap::default(),
        atoms: Rows::default(),
        is_possible: Vec::new(),
        found: Vec::new(),
        instances: Rows::default(),
        matches: AnswerTables::default(),
        indexes: 0,
        values: Vec::new(),
        instance: vec![NONE],
        work: 0,
    };
    let keywords = [NEXT, LEGAL, GOAL, TERMINAL];
    let needed = rules.needed_by(keywords);
    let is_grounded = |id: RelationId| {
        needed[id] && (keywords.contains(&id) || rules.relations[id].scope > Scope::Game)
    };
    let clauses = || rules.clauses.iter().filter(|clause| is_grounded(clause.head.relation));
    grounder.size_up(clauses());

    let mut occurrences = Vec::new();
    for clause in clauses() {
        grounder.add_clause(clause, &mut occurrences)?;
    }
    let init = grounder.prover.mode(INIT, &[false]);
    let initial: Vec<Term> =
        grounder.prover.answers(init, &[]).ok()?.into_iter().flatten().collect();
    initial.iter().for_each(|fact| grounder.reach_fact(*fact));
    grounder.saturate(&occurrences)?;
    let Grounder { mut prover, atoms, is_possible, instances, .. } = grounder;
    Some(Grounding {
        terms: std::mem::take(prover.terms()),
        atoms,
        is_possible,
        instances,
        initial,
    })
}

impl Grounder<'_> {
    fn spend(&mut self, work: usize) -> Option<()> {
        self.work += work as u64;
        let left = MAX_WORK.checked_sub(self.work + self.prover.work())?;
        self.prover.allow(left);
        (self.instances.size() + self.atoms.size() + self.matches.size() / 4 < MAX_WORDS)
            .then_some(())
    }

    fn saturate(&mut self, occurrences: &[Occurrence]) -> Option<()> {
        let mut readers = vec![Vec::new(); self.rules.relations.len()];
        for (id, occurrence) in occurrences.iter().enumerate() {
            readers[occurrence.relation].push(id);
        }
        let mut has_match = vec![false; occurrences.len()];
        let mut done = 0;
        while let Some(&atom) = self.found.get(done) {
            done += 1;
            let row = Row::from(self.atoms.get(atom));
            match (row[0] as RelationId, &row[1..]) {
                (NEXT, [fact]) => self.reach_fact(*fact),
                (LEGAL, [role, mv]) if self.rules.roles.contains(role) => {
                    self.reach(&[DOES as u32, *role, *mv]);
                }
                _ => {}
            }
            (!self.prover.terms().has_outsize()).then_some(())?;
            self.spend(1 + readers[row[0] as usize].len() / 4)?;
            for id in &readers[row[0] as usize] {
                let occurrence = &occurrences[*id];
                if !self.prover.terms().matches(&occurrence.patterns, &row[1..], &mut self.values) {
                    continue;
                }
                has_match[*id] = true;
                let values = occurrence.variables.iter().map(|variable| self.values[*variable]);
                let found: Row = values.chain([atom]).collect();
                for (index, given) in &occurrence.indexes {
                    self.matches.index(*index, given, &found);
                }
                if has_match[occurrence.siblings.clone()].iter().all(|has| *has) {
                    self.with_condition(2 * atom, occurrence.clause, &occurrence.steps)?;
                }
            }
        }
        Some(())
    }

    fn with_condition(
        &mut self,
        condition: u32,
        clause: &Clause,
        steps: &[GroundStep],
    ) -> Option<()> {
        self.instance.push(condition);
        self.join(clause, steps)?;
        self.instance.pop().map(drop)
    }

    fn join(&mut self, clause: &Clause, steps: &[GroundStep]) -> Option<()> {
        self.spend(1)?;
        let Some((step, rest)) = steps.split_first() else {
            let head = self.row_of(&clause.head);
            self.instance[0] = self.reach(&head);
            self.instances.push(&self.instance);
            return Some(());
        };
        match step {
            GroundStep::Compare(test) => {
                if test.compare(self.prover.terms(), &self.values) == Some(true) {
                    self.join(clause, rest)?;
                }
            }
            GroundStep::Static { ask, holds } => {
                let given = self.prover.terms().build_all(&ask.inputs, &self.values);
                let answers = self.prover.answers(ask.mode, &given).ok()?;
                self.spend(answers.len())?;
                if !holds {
                    return if answers.is_empty() { self.join(clause, rest) } else { Some(()) };
                }
                for answer in answers {
                    if self.prover.terms().matches(&ask.outputs, &answer, &mut self.values) {
                        self.join(clause, rest)?;
                    }
                }
            }
            GroundStep::Match { index, keys, binds } => {
                let keys = keys.iter().map(|variable| self.values[*variable]);
                let call: Row = [*index].into_iter().chain(keys).collect();
                let Some(table) = self.matches.calls.find(&call) else { return Some(()) };
                let mut cursor = Cursor::before(table);
                while let Some(found) = self.matches.next(&mut cursor) {
                    binds.iter().zip(found).for_each(|(to, term)| self.values[*to] = *term);
                    self.with_condition(2 * found[binds.len()], clause, rest)?;
                }
            }
            GroundStep::Negate(atom) => {
                let row = self.row_of(atom);
                let atom = self.atom(&row);
                self.with_condition(2 * atom + 1, clause, rest)?;
            }
        }
        Some(())
    }

    fn row_of(&mut self, atom: &Atom) -> Row {
        let mut row = self.prover.terms().build_all(&atom.arguments, &self.values);
        row.insert(0, atom.relation as u32);
        row
    }

    fn atom(&mut self, row: &[u32]) -> AtomId {
        let atom = self.atoms.intern(row).0;
        self.is_possible.resize(self.atoms.len(), false);
        atom
    }

    fn reach(&mut self, row: &[u32]) -> AtomId {
        let atom = self.atom(row);
        if !std::mem::replace(&mut self.is_possible[atom as usize], true) {
            self.found.push(atom);
        }
        atom
    }

    fn reach_fact(&mut self, fact: Term) {
        self.reach(&[TRUE as u32, fact]);
        if let Some(row) = spread_fact(fact, self.rules, self.prover.terms()) {
            self.reach(&row);
        }
    }
}

/// The atom of `fact` over its own arguments, if a rule reads facts of its kind.
pub fn spread_fact(fact: Term, rules: &Rules, terms: &Terms) -> Option<Row> {
    let relation = rules.relations.get_index_of(&RelationKey::Fact(terms.functor(fact)))?;
    Some([relation as u32].into_iter().chain(terms.arguments(fact).iter().copied()).collect())
}
