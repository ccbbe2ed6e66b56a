//! Plays a game with the prover alone.

use std::sync::Arc;

use agon_core::{Firing, Move, RuleError, Seat, Trace, Update, Value};

use crate::prover::{ModeId, Prover};
use crate::reasoner::Reasoner;
use crate::rules::{GOAL, INIT, LEGAL, NEXT, TERMINAL};
use crate::sheet::Sheet;
use crate::terms::Term;

pub struct ProverReasoner {
    sheet: Arc<Sheet>,
    prover: Prover,
    init: ModeId,
    next: ModeId,
    legal: ModeId,
    goal: ModeId,
    terminal: ModeId,
    is_terminal: bool,
}

impl ProverReasoner {
    pub fn new(sheet: Arc<Sheet>) -> ProverReasoner {
        let mut prover = Prover::new(sheet.rules.clone());
        ProverReasoner {
            init: prover.mode(INIT, &[false]),
            next: prover.mode(NEXT, &[false]),
            legal: prover.mode(LEGAL, &[true, false]),
            goal: prover.mode(GOAL, &[true, false]),
            terminal: prover.mode(TERMINAL, &[]),
            is_terminal: false,
            sheet,
            prover,
        }
    }

    /// The prover's steps so far.
    pub fn work(&self) -> u64 {
        self.prover.work()
    }

    /// See [`Prover::allow`].
    pub fn allow(&mut self, work: u64) {
        self.prover.allow(work);
    }

    /// The last argument of each answer, in ascending order.
    fn list(&mut self, mode: ModeId, given: &[Term]) -> Result<Vec<Term>, RuleError> {
        let mut terms = Vec::new();
        self.prover.each(mode, given, |answer| terms.push(answer[0]))?;
        self.prover.terms().sort(&mut terms, &self.sheet.rules.vocabulary);
        terms.dedup();
        Ok(terms)
    }

    fn enter(&mut self, mode: ModeId) -> Result<(), RuleError> {
        let facts = self.list(mode, &[])?;
        self.prover.set_state(facts);
        self.is_terminal = false;
        self.prover.each(self.terminal, &[], |_| self.is_terminal = true)
    }

    fn set_moves(&mut self, moves: &[Move]) {
        let (sheet, terms) = (&self.sheet, self.prover.terms());
        let term = |mv: &Move| sheet.moves.read(*mv, |c| terms.decode(c, &sheet.rules.vocabulary));
        let moves: Vec<Term> = moves.iter().map_while(term).collect();
        self.prover.set_moves(&moves);
    }

    /// Appends each `next` rule that fires, with each fact that it makes.
    pub fn trace(&mut self, moves: &[Move], trace: &mut Trace) -> Result<(), RuleError> {
        self.set_moves(moves);
        let rules = self.sheet.rules.clone();
        let mut fired = Vec::new();
        for (position, fact) in self.list(self.next, &[])?.into_iter().enumerate() {
            for clause in rules.definition(NEXT) {
                if !self.prover.witnesses(clause, &[fact], usize::MAX)?.is_empty() {
                    fired.push((rules.clauses[clause].span, position, fact));
                }
            }
        }
        fired.sort();
        fired.dedup();
        trace.extend(fired.into_iter().map(|(span, _, fact)| Firing {
            span,
            update: Some(Update::Next(self.prover.terms().value(fact, &rules.vocabulary))),
        }));
        Ok(())
    }
}

impl Reasoner for ProverReasoner {
    fn start(&mut self) -> Result<(), RuleError> {
        self.prover.drop_excess_terms();
        self.enter(self.init)
    }

    fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    fn legal(&mut self, seat: Seat, moves: &mut Vec<Move>) -> Result<(), RuleError> {
        let mut code = Vec::new();
        for term in self.list(self.legal, &[self.sheet.rules.roles[seat]])? {
            code.clear();
            self.prover.terms().encode(term, &mut code);
            moves.push(self.sheet.moves.number(&code));
        }
        Ok(())
    }

    fn step(&mut self, moves: &[Move]) -> Result<(), RuleError> {
        self.set_moves(moves);
        self.enter(self.next)
    }

    fn goals(&mut self) -> Result<Vec<Vec<Value>>, RuleError> {
        let rules = self.sheet.rules.clone();
        let of_role = |role: &Term| {
            let goals = self.list(self.goal, &[*role])?;
            Ok(goals
                .iter()
                .map(|goal| self.prover.terms().value(*goal, &rules.vocabulary))
                .collect())
        };
        rules.roles.iter().map(of_role).collect()
    }

    fn save(&mut self, code: &mut Vec<u8>) {
        for fact in self.prover.state().to_vec() {
            self.prover.terms().encode(fact, code);
        }
    }

    fn load(&mut self, mut code: &[u8], is_terminal: bool) {
        self.prover.drop_excess_terms();
        let mut facts = Vec::new();
        while !code.is_empty() {
            facts.push(self.prover.terms().decode(&mut code, &self.sheet.rules.vocabulary));
        }
        if facts != self.prover.state() {
            self.prover.set_state(facts);
        }
        self.is_terminal = is_terminal;
    }
}
