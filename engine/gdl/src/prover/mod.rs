//! Answers questions about one state from the top down, remembering every call.
//!
//! It works for any valid sheet, since it derives only what is asked. Recursion runs on a stack of
//! its own, and a call that meets itself is repeated until it finds nothing new.

mod join;
mod plan;
mod tables;

use std::sync::Arc;

use agon_core::{Diagnostic, RuleError};
use join::{CallFrame, GROWTH_WORK, Pause, ProverMemory};
pub use plan::{Ask, ModeId, proving_order};
use plan::{CallKind, Mode, Modes};
pub use tables::{AnswerTables, Cursor};
use tables::{TableId, TableStatus};

use crate::rules::{Atom, ClauseId, RelationId, Rules, Scope};
use crate::terms::{MAX_DEPTH, MAX_NAMES, Pattern, Row, Term, Terms};

/// The most steps that one question may take.
const MAX_WORK: u64 = 1 << 29;
/// The most words that terms and tables may take.
const MAX_SIZE: usize = 160 << 20;
/// Beyond this many words, what was learnt in earlier states is forgotten.
const KEPT_SIZE: usize = 16 << 20;

pub struct Prover {
    rules: Arc<Rules>,
    modes: Modes,
    memory: ProverMemory,
    frames: Vec<CallFrame>,
    /// The tables that may still grow, oldest first.
    open: Vec<(Scope, TableId)>,
    /// Questions fail once [`Prover::work`] has passed this.
    deadline: u64,
}

impl Prover {
    pub fn new(rules: Arc<Rules>) -> Prover {
        let memory = ProverMemory::new(rules.terms.clone());
        let (frames, open) = (Vec::new(), Vec::new());
        Prover { rules, modes: Modes::default(), memory, frames, open, deadline: u64::MAX }
    }

    pub fn terms(&mut self) -> &mut Terms {
        &mut self.memory.terms
    }

    /// The steps taken so far.
    pub fn work(&self) -> u64 {
        self.memory.work + self.memory.terms.work
    }

    /// Lets questions fail after `work` more steps in all.
    pub fn allow(&mut self, work: u64) {
        self.deadline = self.work().saturating_add(work);
    }

    /// Forgets the state and all terms if they have grown large, to bound memory over a long run.
    pub fn drop_excess_terms(&mut self) {
        if self.has_too_many_terms() {
            let work = self.work();
            self.memory = ProverMemory::new(self.rules.terms.clone());
            self.memory.work = work;
        }
    }

    fn has_too_many_terms(&self) -> bool {
        let ProverMemory { terms, scopes, .. } = &self.memory;
        terms.has_outsize() || terms.size() + scopes[Scope::Game as usize].size() > KEPT_SIZE
    }

    pub fn state(&self) -> &[Term] {
        &self.memory.state
    }

    /// The facts must be in ascending order.
    pub fn set_state(&mut self, facts: Vec<Term>) {
        self.memory.state = facts;
        self.memory.scopes[Scope::State as usize].clear();
        self.set_moves(&[]);
    }

    /// One move for each role.
    pub fn set_moves(&mut self, moves: &[Term]) {
        moves.clone_into(&mut self.memory.moves);
        self.memory.scopes[Scope::Step as usize].clear();
    }

    pub fn mode(&mut self, relation: RelationId, given: &[bool]) -> ModeId {
        self.modes.of_relation(relation, given.to_vec(), &[], &self.rules)
    }

    /// See [`Modes::ask`].
    pub fn prepare(&mut self, atom: &Atom, bound: &mut [bool]) -> Ask {
        self.modes.ask(atom, bound, &self.rules)
    }

    /// Visits the missing arguments of each answer, in no particular order.
    pub fn each(
        &mut self,
        mode: ModeId,
        given: &[Term],
        mut visit: impl FnMut(&[Term]),
    ) -> Result<(), RuleError> {
        let Mode { scope, is_lookup, .. } = self.modes.all[mode as usize];
        let call: Row = [mode].into_iter().chain(given.iter().copied()).collect();
        let table = match is_lookup {
            true => self.memory.look_up(&call, scope, &self.modes, &self.rules),
            false => {
                let table = self.memory.scopes[scope as usize].table(&call);
                self.complete(mode, table).inspect_err(|_| self.abandon())?;
                Some(table)
            }
        };
        if let Some(mut cursor) = table.map(Cursor::before) {
            while let Some(answer) = self.memory.scopes[scope as usize].next(&mut cursor) {
                visit(answer);
            }
        }
        Ok(())
    }

    pub fn answers(&mut self, mode: ModeId, given: &[Term]) -> Result<Vec<Row>, RuleError> {
        let mut rows = Vec::new();
        self.each(mode, given, |row| rows.push(Row::from(row)))?;
        Ok(rows)
    }

    /// Values of the clause's variables for which it has this `head` and the first `steps` of its
    /// [`proving_order`] succeed, in ascending order: one for each way to meet its recursive conditions.
    pub fn witnesses(
        &mut self,
        clause: ClauseId,
        head: &[Term],
        steps: usize,
    ) -> Result<Vec<Row>, RuleError> {
        let mut pairs = self.rules.clauses[clause].head.arguments.iter().zip(head);
        if !pairs.all(|(own, term)| self.memory.terms.may_unify(own, &Pattern::Ground(*term))) {
            return Ok(Vec::new());
        }
        let mode = self.modes.add(CallKind::Witness(clause, steps), &self.rules);
        let mut rows = self.answers(mode, head)?;
        rows.sort_by(|a, b| self.memory.terms.compare_all(a, b, &self.rules.vocabulary));
        Ok(rows)
    }

    fn complete(&mut self, mode: ModeId, table: TableId) -> Result<(), RuleError> {
        let scope = self.modes.all[mode as usize].scope;
        if *self.memory.progress(scope, table) == TableStatus::Complete {
            return Ok(());
        }
        let deadline = self.deadline.min(self.work() + MAX_WORK);
        self.memory.pause_at = self.memory.work;
        self.enter(mode, table);
        while let Some(frame) = self.frames.last_mut() {
            match self.memory.run(frame, &self.modes, &self.rules)? {
                Pause::Needs(mode, table) => self.enter(mode, table),
                Pause::Exhausted => self.leave(false),
                Pause::Proved => self.leave(true),
                Pause::Checkpoint => self.check(deadline)?,
            }
        }
        self.check(u64::MAX).map_err(|error| self.point_at_rule(*error, mode))
    }

    fn check(&mut self, deadline: u64) -> Result<(), RuleError> {
        let memory = &mut self.memory;
        memory.pause_at = memory.work + 500;
        let stacks = 16 * self.frames.len() + memory.values.len() + 2 * memory.cursors.len();
        let tables: usize = memory.scopes.iter().map(AnswerTables::size).sum();
        let problem = if memory.terms.has_outsize() {
            format!("the rules build a term more than {MAX_DEPTH} deep or {MAX_NAMES} names long")
        } else if memory.work > deadline || memory.terms.size() + tables + stacks > MAX_SIZE {
            "the rules take too much work or memory in this state".to_owned()
        } else {
            return Ok(());
        };
        let error = Diagnostic::error(problem)
            .hint("look for endless recursion, and put conditions with few answers first");
        Err(match self.frames.last() {
            Some(frame) => self.point_at_rule(error, frame.mode),
            None => error.into(),
        })
    }

    /// Points at the first rule of the relation that was asked.
    fn point_at_rule(&self, error: Diagnostic, mode: ModeId) -> RuleError {
        let clause = match self.modes.question(mode) {
            CallKind::Derive(_, _, rules) => rules[0],
            CallKind::Witness(clause, _) => *clause,
            CallKind::Lookup(..) => return error.into(),
        };
        error.label(self.rules.clauses[clause].head.span, "while deriving this").into()
    }

    fn enter(&mut self, mode: ModeId, table: TableId) {
        self.modes.compile(mode, &self.rules);
        let scope = self.modes.all[mode as usize].scope;
        let height = self.open.len() as u32;
        *self.memory.progress(scope, table) = TableStatus::Open(height);
        self.open.push((scope, table));
        self.memory.work += GROWTH_WORK;
        self.frames.push(self.memory.frame(mode, scope, table, height));
    }

    /// Ends the top frame. `is_proved` if it was a yes-or-no question that is now answered.
    fn leave(&mut self, is_proved: bool) {
        let frame = self.frames.pop().expect("a frame is running");
        self.memory.release(&frame);
        if !is_proved && frame.reaches < frame.height {
            *self.memory.progress(frame.scope, frame.table) = TableStatus::Open(frame.reaches);
            return;
        }
        let is_unsettled = frame.reaches == frame.height && self.memory.found != frame.found;
        let progress =
            if is_proved || is_unsettled { TableStatus::Due } else { TableStatus::Complete };
        for (scope, table) in self.open.drain(frame.height as usize..) {
            *self.memory.progress(scope, table) = progress;
        }
        if is_proved {
            *self.memory.progress(frame.scope, frame.table) = TableStatus::Complete;
        } else if is_unsettled {
            self.enter(frame.mode, frame.table);
        }
    }

    fn abandon(&mut self) {
        if let Some(frame) = self.frames.first() {
            self.memory.release(frame);
        }
        self.frames.clear();
        // What is complete stays, so a bot whose fuel ran out here need not pay for it again.
        for (scope, table) in self.open.drain(..) {
            *self.memory.progress(scope, table) = TableStatus::Due;
        }
        if self.has_too_many_terms() {
            self.memory.scopes = Default::default();
        }
    }
}
