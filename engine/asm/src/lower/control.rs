//! Branches, checks, failures and calls to the host.

use std::sync::Arc;

use agon_core::{Diagnostic, Span, Type, Value};

use super::values::Val;
use super::{Lower, Lowering, NoValue};
use crate::ir::{
    Binary, Block, Callee, FALSE, Op, PayloadForm, Place, Problem, Shown, Site, SiteKind, Statement,
};
use crate::layout;
use crate::types::Range;

/// The most statements that are run needlessly in order to save a branch.
const SPECULATION: usize = 28;

/// A named value for a site's payload.
pub type ShownValue<'a> = (Arc<str>, &'a Type, &'a Val);

/// A branch's code, and unless it fails for certain, its words with their ranges.
type Arm = (Block, Option<Vec<(Op, Range)>>);

impl Lower<'_> {
    /// The code that `build` makes, and its result unless it fails for certain.
    pub(super) fn block<T>(
        &mut self,
        build: impl FnOnce(&mut Self) -> Lowering<T>,
    ) -> Lowering<(Block, Option<T>)> {
        let opened = self.b.open();
        let result = build(self);
        let block = self.b.close(opened);
        match result {
            Err(NoValue::Dead) => Ok((block, None)),
            result => result.map(|value| (block, Some(value))),
        }
    }

    fn arm(
        &mut self,
        (condition, holds): (Op, bool),
        branch: u32,
        build: impl FnOnce(&mut Self) -> Lowering<Vec<Op>>,
    ) -> Lowering<Arm> {
        self.function.path.push((branch, holds));
        let arm = self.block(|this| {
            this.b.assume(condition, holds);
            Ok(build(this)?.into_iter().map(|op| (op, this.b.range(op))).collect())
        });
        self.function.path.pop();
        arm
    }

    /// The words of `then` if `condition` holds, else those of `otherwise`.
    pub(super) fn branch(
        &mut self,
        condition: Op,
        then: impl FnOnce(&mut Self) -> Lowering<Vec<Op>>,
        otherwise: impl FnOnce(&mut Self) -> Lowering<Vec<Op>>,
    ) -> Lowering<Vec<Op>> {
        if let Some(value) = self.b.settle(condition).constant() {
            return if value != 0 { then(self) } else { otherwise(self) };
        }
        self.function.branches += 1;
        let branch = self.function.branches;
        let (mut then, yes) = self.arm((condition, true), branch, then)?;
        let (mut otherwise, no) = self.arm((condition, false), branch, otherwise)?;
        let (yes, no) = match (yes, no) {
            (Some(yes), Some(no)) => (yes, no),
            (yes, no) => {
                // One arm fails, so the other's code can follow the test.
                let holds = yes.is_some();
                let (live, dead) = if holds { (then, otherwise) } else { (otherwise, then) };
                let fails = if holds { self.b.not(condition) } else { condition };
                self.b.push(Statement::If(fails, dead, Vec::new()));
                self.b.assume(condition, holds);
                self.b.append(live);
                return Ok(yes
                    .or(no)
                    .ok_or(NoValue::Dead)?
                    .into_iter()
                    .map(|(op, range)| self.b.narrow(op, range))
                    .collect());
            }
        };
        let is_cheap = self.optimises() && then.len() + otherwise.len() <= SPECULATION;
        let speculated = is_cheap && self.b.speculate([&then, &otherwise]);
        let mut merge = |((a, x), (b, y)): ((Op, Range), (Op, Range))| {
            let range = (x.0.min(y.0), x.1.max(y.1));
            let [a, b] = [(a, x), (b, y)].map(|(op, range)| {
                if range.0 == range.1 && a != b { Op::Const(range.0) } else { op }
            });
            if speculated || a == b {
                let selected = self.b.select(condition, a, b);
                return self.b.narrow(selected, range);
            }
            let merged = self.b.local(range);
            then.push(Statement::Assign(merged, a));
            otherwise.push(Statement::Assign(merged, b));
            Op::Local(merged)
        };
        let merged = yes.into_iter().zip(no).map(&mut merge).collect();
        if !speculated {
            self.b.push(Statement::If(condition, then, otherwise));
        }
        Ok(merged)
    }

    /// `step` of `words` if `condition` holds, else `words` as they are.
    pub(super) fn provided(
        &mut self,
        condition: Op,
        words: Vec<Op>,
        step: impl FnOnce(&mut Self, Vec<Op>) -> Lowering<Vec<Op>>,
    ) -> Lowering<Vec<Op>> {
        match self.b.settle(condition) {
            FALSE => Ok(words),
            Op::Const(_) => step(self, words),
            _ => self.branch(condition, |this| step(this, words.clone()), |_| Ok(words.clone())),
        }
    }

    pub(super) fn when(
        &mut self,
        condition: Op,
        then: impl FnOnce(&mut Self) -> Lowering<()>,
    ) -> Lowering<()> {
        self.provided(condition, Vec::new(), |this, none| then(this).map(|()| none)).map(drop)
    }

    /// `condition and rest`, where `rest` is evaluated only if need be.
    pub(super) fn and_then(
        &mut self,
        condition: Op,
        rest: impl FnOnce(&mut Self) -> Lowering<Op>,
    ) -> Lowering<Op> {
        Ok(self.provided(condition, vec![FALSE], |this, _| Ok(vec![rest(this)?]))?[0])
    }

    pub(super) fn or_else(
        &mut self,
        condition: Op,
        rest: impl FnOnce(&mut Self) -> Lowering<Op>,
    ) -> Lowering<Op> {
        Ok(self.branch(condition, |_| Ok(vec![crate::ir::TRUE]), |this| Ok(vec![rest(this)?]))?[0])
    }

    pub(super) fn break_if(&mut self, condition: Op) {
        self.b.push(Statement::If(condition, vec![Statement::Break], Vec::new()));
        self.b.assume(condition, false);
    }

    /// Registers a site, and gives its number and payload.
    pub(super) fn site(
        &mut self,
        span: Span,
        kind: SiteKind,
        shown_values: &[ShownValue<'_>],
    ) -> Lowering<(Op, Vec<Op>)> {
        let (mut shown, mut payload) = (Vec::new(), Vec::new());
        for (name, ty, value) in shown_values {
            let form = match value {
                Val::Undef => PayloadForm::Undef,
                Val::Plain { defined, words } => {
                    payload.extend([defined].into_iter().chain(words));
                    PayloadForm::Plain
                }
                Val::Coded { shape, code } => {
                    payload.push(*code);
                    PayloadForm::Coded(shape.to_vec())
                }
                Val::Set(set) => {
                    payload.push(self.set_handle(set, span)?);
                    PayloadForm::Set(set.shape.to_vec())
                }
            };
            shown.push(Shown { name: name.clone(), ty: Type::clone(ty), form });
        }
        if payload.len() >= layout::PAYLOAD_WORDS {
            return Err(Diagnostic::error("this rule has too many values").at(span).into());
        }
        self.unit.sites.push(Site { span, kind, shown });
        Ok((Op::Const(self.unit.sites.len() as i64 - 1), payload))
    }

    pub(super) fn store_words(&mut self, place: Place, words: &[Op]) {
        for (offset, word) in (0..).step_by(8).zip(words) {
            self.b.store(place.plus(offset), 8, *word);
        }
    }

    pub(super) fn tell_host(&mut self, site: Op, payload: &[Op]) {
        self.store_words(Place::fixed(layout::PAYLOAD), payload);
        self.b.push(Statement::Call {
            callee: Callee::Event,
            arguments: vec![site],
            results: Vec::new(),
            reads: Vec::new(),
        });
    }

    pub(super) fn event(
        &mut self,
        span: Span,
        kind: SiteKind,
        shown_values: &[ShownValue<'_>],
    ) -> Lowering<()> {
        let (site, payload) = self.site(span, kind, shown_values)?;
        self.tell_host(site, &payload);
        Ok(())
    }

    pub(super) fn fail<T>(
        &mut self,
        span: Span,
        problem: Problem,
        culprit: Option<(&Type, &Val)>,
    ) -> Lowering<T> {
        let shown_value = culprit.map(|(ty, value)| ("".into(), ty, value));
        let (site, payload) =
            self.site(span, SiteKind::Failure(problem.clone()), shown_value.as_slice())?;
        if self.folding.is_some() {
            let shown = self.unit.sites.pop().map(|site| site.shown).unwrap_or_default();
            let mut words = payload.iter().filter_map(|word| word.constant());
            let values: Vec<Value> =
                shown.iter().map(|shown| shown.take(&mut words, &[])).collect();
            self.last_failure = Some(problem.explain(span, &values));
        }
        let failure = self.b.with(Binary::Add, site, 1);
        self.store_words(Place::fixed(layout::PAYLOAD), &payload);
        self.b.store(Place::fixed(layout::FAILURE), 8, failure);
        self.b.push(Statement::Trap);
        Err(NoValue::Dead)
    }

    /// Fails unless `condition` holds.
    pub(super) fn check(
        &mut self,
        condition: Op,
        span: Span,
        problem: impl FnOnce() -> Problem,
        culprit: Option<(&Type, &Val)>,
    ) -> Lowering<()> {
        self.branch(condition, |_| Ok(Vec::new()), |this| this.fail(span, problem(), culprit))
            .map(drop)
    }
}
