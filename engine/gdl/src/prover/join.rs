//! Runs the plans of one call by backtracking, and pauses where it needs another call's answers.

use agon_core::RuleError;

use super::plan::{Ask, CallKind, JoinPlan, JoinStep, Mode, ModeId, Modes};
use super::tables::{AnswerTables, Cursor, TableId, TableStatus};
use crate::rules::{RelationKey, Rules, Scope, negation_cycle};
use crate::terms::{NONE, Pattern, Term, Terms};

/// What a new table or answer counts for, in steps: it mostly misses the cache.
pub const GROWTH_WORK: u64 = 10;

/// A call in progress.
pub struct CallFrame {
    pub mode: ModeId,
    pub scope: Scope,
    pub table: TableId,
    /// Its place among the open tables, and the lowest such place whose answers it has read.
    pub height: u32,
    pub reaches: u32,
    /// [`ProverMemory::found`] at its start.
    pub found: u64,
    plan: usize,
    /// The step to take up again, once the plan has begun.
    step: Option<usize>,
    /// Where its part of each stack starts.
    values: usize,
    cursors: usize,
}

pub enum Pause {
    Needs(ModeId, TableId),
    Exhausted,
    /// A call with all of its arguments given holds.
    Proved,
    /// It is time to look at the limits.
    Checkpoint,
}

#[derive(Default)]
pub struct ProverMemory {
    pub terms: Terms,
    pub scopes: [AnswerTables; 3],
    pub state: Vec<Term>,
    pub moves: Vec<Term>,
    /// The variables of all frames, and a cursor for each of their steps.
    pub values: Vec<Term>,
    pub cursors: Vec<Cursor>,
    /// How many answers were ever derived.
    pub found: u64,
    pub work: u64,
    pub pause_at: u64,
    /// The call or answer being put together.
    row: Vec<u32>,
}

impl ProverMemory {
    pub fn new(terms: Terms) -> ProverMemory {
        ProverMemory { terms, ..ProverMemory::default() }
    }

    pub fn progress(&mut self, scope: Scope, table: TableId) -> &mut TableStatus {
        &mut self.scopes[scope as usize].tables[table as usize].progress
    }

    pub fn frame(&self, mode: ModeId, scope: Scope, table: TableId, height: u32) -> CallFrame {
        let (values, cursors, found) = (self.values.len(), self.cursors.len(), self.found);
        CallFrame {
            mode,
            scope,
            table,
            height,
            reaches: NONE,
            found,
            plan: 0,
            step: None,
            values,
            cursors,
        }
    }

    pub fn release(&mut self, frame: &CallFrame) {
        self.values.truncate(frame.values);
        self.cursors.truncate(frame.cursors);
    }

    pub fn run(
        &mut self,
        frame: &mut CallFrame,
        modes: &Modes,
        rules: &Rules,
    ) -> Result<Pause, RuleError> {
        let Mode { plans, keys, .. } = &modes.all[frame.mode as usize];
        let plans = plans.as_deref().unwrap_or_default();
        let first_keyed = plans.len() - keys.len();
        while frame.plan < plans.len() {
            if frame.plan >= first_keyed && frame.step.is_none() {
                let given = &self.scopes[frame.scope as usize].calls.get(frame.table)[1..];
                let rest = &keys[frame.plan - first_keyed..];
                let skipped = rest.partition_point(|key| **key < *given);
                if rest.get(skipped).is_none_or(|key| key != given) {
                    break;
                }
                frame.plan += skipped;
            }
            let plan = &plans[frame.plan];
            if (frame.step.is_some() || self.begin(frame, plan))
                && let Some(pause) = self.join(frame, plan, modes, rules)?
            {
                return Ok(pause);
            }
            frame.plan += 1;
            frame.step = None;
        }
        Ok(Pause::Exhausted)
    }

    /// Whether the plan's head fits the call.
    fn begin(&mut self, frame: &CallFrame, plan: &JoinPlan) -> bool {
        self.work += 1;
        self.values.truncate(frame.values);
        self.values.resize(frame.values + plan.variables, NONE);
        let given = &self.scopes[frame.scope as usize].calls.get(frame.table)[1..];
        let fits = self.terms.matches(&plan.inputs, given, &mut self.values[frame.values..]);
        if fits {
            self.cursors.resize(frame.cursors + plan.steps.len(), Cursor::default());
        }
        fits
    }

    /// Finds the plan's answers. `None` when there are no more.
    fn join(
        &mut self,
        frame: &mut CallFrame,
        plan: &JoinPlan,
        modes: &Modes,
        rules: &Rules,
    ) -> Result<Option<Pause>, RuleError> {
        let mut at = frame.step.unwrap_or(0);
        loop {
            self.work += 1;
            frame.step = Some(at);
            if self.work > self.pause_at {
                return Ok(Some(Pause::Checkpoint));
            }
            let succeeded = match plan.steps.get(at) {
                Some(JoinStep::Compare(test)) => {
                    test.compare(&mut self.terms, &self.values[frame.values..]) == Some(true)
                }
                Some(JoinStep::Ask(ask)) => match self.table_of(ask, frame, modes, rules)? {
                    Err(due) => return Ok(Some(Pause::Needs(ask.mode, due))),
                    Ok(None) => ask.negated.is_some(),
                    Ok(Some(_)) if ask.outputs.is_empty() => ask.negated.is_none(),
                    Ok(Some(table)) => {
                        self.cursors[frame.cursors + at] = Cursor::before(table);
                        self.next_answer(ask, frame, at)
                    }
                },
                None => {
                    self.fill_row(frame.table, &plan.outputs, frame);
                    let tables = &mut self.scopes[frame.scope as usize];
                    if plan.outputs.is_empty() {
                        tables.push(&self.row);
                        self.found += 1;
                        return Ok(Some(Pause::Proved));
                    }
                    if tables.add(&self.row) {
                        self.found += 1;
                        self.work += GROWTH_WORK;
                    }
                    at = plan.deciding;
                    false
                }
            };
            if !succeeded {
                let retry = (0..at).rev().find(|earlier| match &plan.steps[*earlier] {
                    JoinStep::Ask(ask) => !ask.once && self.next_answer(ask, frame, *earlier),
                    JoinStep::Compare(_) => false,
                });
                let Some(earlier) = retry else { return Ok(None) };
                at = earlier;
            }
            at += 1;
        }
    }

    #[inline]
    fn fill_row(&mut self, first: u32, patterns: &[Pattern], frame: &CallFrame) {
        let values = &self.values[frame.values..];
        self.row.clear();
        self.row.push(first);
        self.row.extend(patterns.iter().map(|pattern| self.terms.build(pattern, values)));
        self.work += std::mem::take(&mut self.terms.work) + patterns.len() as u64 / 4;
    }

    /// The table that answers `ask`, unless it is empty; or as the inner error, one to fill first.
    #[inline]
    fn table_of(
        &mut self,
        ask: &Ask,
        frame: &mut CallFrame,
        modes: &Modes,
        rules: &Rules,
    ) -> Result<Result<Option<TableId>, TableId>, RuleError> {
        self.fill_row(ask.mode, &ask.inputs, frame);
        if ask.is_lookup {
            self.ensure_indexed(ask.mode, ask.scope, modes, rules);
            return Ok(Ok(self.scopes[ask.scope as usize].calls.find(&self.row)));
        }
        let tables = &mut self.scopes[ask.scope as usize];
        let table = tables.table(&self.row);
        match (tables.tables[table as usize].progress, &ask.negated) {
            (TableStatus::Due, _) => return Ok(Err(table)),
            (TableStatus::Open(_), Some(atom)) => {
                let sentence = rules.show(atom.relation, &self.row[1..], &self.terms);
                return Err(negation_cycle(&sentence, atom.span).into());
            }
            (TableStatus::Open(height), None) => frame.reaches = frame.reaches.min(height),
            (TableStatus::Complete, _) => {}
        }
        Ok(Ok((!tables.is_empty(table)).then_some(table)))
    }

    #[inline]
    fn next_answer(&mut self, ask: &Ask, frame: &CallFrame, step: usize) -> bool {
        let cursor = &mut self.cursors[frame.cursors + step];
        let values = &mut self.values[frame.values..];
        while let Some(answer) = self.scopes[ask.scope as usize].next(cursor) {
            if self.terms.matches(&ask.outputs, answer, values) {
                return true;
            }
            self.work += 1;
        }
        false
    }

    pub fn look_up(
        &mut self,
        call: &[u32],
        scope: Scope,
        modes: &Modes,
        rules: &Rules,
    ) -> Option<TableId> {
        self.ensure_indexed(call[0], scope, modes, rules);
        self.scopes[scope as usize].calls.find(call)
    }

    #[inline]
    fn ensure_indexed(&mut self, mode: ModeId, scope: Scope, modes: &Modes, rules: &Rules) {
        if !self.scopes[scope as usize].is_indexed(mode) {
            self.index(mode, scope, modes, rules);
        }
    }

    fn index(&mut self, mode: ModeId, scope: Scope, modes: &Modes, rules: &Rules) {
        let CallKind::Lookup(relation, given) = modes.question(mode) else { return };
        let tables = &mut self.scopes[scope as usize];
        tables.mark_indexed(mode);
        let mut add = |row: &[Term]| tables.index(mode, given, row);
        match rules.key(*relation) {
            RelationKey::Fact(functor) => {
                let rank = |fact: &Term| rules.vocabulary.rank(self.terms.functor(*fact));
                let wanted = rules.vocabulary.rank(functor);
                let rest = &self.state[self.state.partition_point(|fact| rank(fact) < wanted)..];
                let facts = rest.iter().take_while(|fact| rank(fact) == wanted);
                let facts = facts.filter(|fact| self.terms.functor(**fact) == functor);
                facts.for_each(|fact| add(self.terms.arguments(*fact)));
            }
            RelationKey::AnyFact => self.state.iter().for_each(|fact| add(&[*fact])),
            RelationKey::Does => {
                rules.roles.iter().zip(&self.moves).for_each(|(r, m)| add(&[*r, *m]))
            }
            RelationKey::Named(..) | RelationKey::Link(_) => {
                rules.fact_rows(*relation).for_each(|row| add(&row))
            }
        }
    }
}
