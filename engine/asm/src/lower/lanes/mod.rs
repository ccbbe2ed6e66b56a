//! Conditions on all values of a small type at once: what hand-written games do with bitboards.
//!
//! Each value of the type is a *lane*, one bit of a mask. Whatever depends on the lane but not on
//! the state is worked out now, lane by lane. `f(x) in S` then only moves bits of `S` to the lanes,
//! and all lanes whose bits move by the same distance share one shift. If a condition has any other
//! part, or one that could fail, the attempt is dropped and the caller emits a loop.

mod boards;
mod conditions;
mod masks;

use agon_core::Type;
use conditions::Claim;
use masks::{Active, Lanes, Mask};

use super::sets::Set;
use super::values::{Val, WordRanges};
use super::{Lower, Lowering, NoValue};
use crate::hir::{Binders, Expr, ExprKind, Quantifier, Variable};
use crate::ir::{Binary, Op, Statement, TRUE};

const MAX_LANES: i64 = 4096;
/// The most code for one condition.
const MAX_STATEMENTS: u32 = 2500;
const MAX_CALL_DEPTH: usize = 80;
/// The most values of a variable for each of which a condition is worked out apart.
const MAX_CASES: i64 = 4;
/// A loop of this many rounds is hard to beat.
const SHORT_LOOP: usize = 16;

type MaskOf<'f, 'a> = &'f dyn Fn(&mut Lower<'a>, &Lanes, &Active) -> Lowering<Mask>;

impl<'a> Lower<'a> {
    /// The elements of `domain` that pass `condition`.
    pub(super) fn filter_by_lanes(
        &mut self,
        variable: Variable,
        domain: &'a Expr,
        condition: &'a Expr,
    ) -> Lowering<Option<Set>> {
        self.by_lanes(&[variable], domain, &[condition], &|this, lanes, active| {
            this.mask(condition, lanes, active)
        })
    }

    pub(super) fn quantify_by_lanes(
        &mut self,
        quantifier: Quantifier,
        binders: &'a Binders,
        body: &'a Expr,
    ) -> Lowering<Option<Op>> {
        let ((_, domain), rest) = (&binders.variables[0], &binders.variables[1..]);
        if !(matches!(quantifier, Quantifier::Exists | Quantifier::All)
            || quantifier == Quantifier::Count && rest.is_empty())
        {
            return Ok(None);
        }
        let claim = Claim::new(quantifier, binders, body);
        let parts: Vec<&Expr> = binders.parts().chain([body]).collect();
        let bound: Vec<Variable> =
            binders.variables.iter().map(|(variable, _)| *variable).collect();
        let Some(found) = self.by_lanes(&bound, domain, &parts, &|this, lanes, active| {
            let holds = this.claim_mask(rest, claim, lanes, active)?;
            Ok(if claim.for_all { this.complement(&holds, lanes, active) } else { holds })
        })?
        else {
            return Ok(None);
        };
        let count = self.cardinality(&found, body.span)?;
        Ok(Some(match quantifier {
            Quantifier::Count => count,
            _ => self.b.with(if claim.for_all { Binary::Eq } else { Binary::Ne }, count, 0),
        }))
    }

    /// The elements of `domain` in the `mask`, which is made of `parts`. The first of the `bound`
    /// variables goes through the lanes.
    fn by_lanes(
        &mut self,
        bound: &[Variable],
        domain: &'a Expr,
        parts: &[&Expr],
        mask: MaskOf<'_, 'a>,
    ) -> Lowering<Option<Set>> {
        let shape = WordRanges::of(&domain.ty);
        if !self.optimises()
            || self.folding.is_some()
            || self.constant_budget == 0
            || !(3..=MAX_LANES).contains(&shape.count())
        {
            return Ok(None);
        }
        let words = |this: &mut Self| this.lane_words(bound[0], domain, mask);
        let mut attempt = self.block(words);
        // What a lane means may depend on the seat, as "forward" does: try each seat by itself.
        if !matches!(attempt, Ok((_, Some(_))))
            && shape.count() > SHORT_LOOP as i64
            && let Some(subject) = self.variable_of_few_values(parts, bound)
        {
            let value = self.variables[subject].clone();
            attempt = self.block(|this| this.by_cases(subject, &value, 0, &words));
            self.variables[subject] = value;
        }
        let Ok((code, Some(words))) = attempt else { return Ok(None) };
        self.b.append(code);
        self.set_of_words(&shape, words, domain.span).map(Some)
    }

    fn lane_words(
        &mut self,
        variable: Variable,
        domain: &'a Expr,
        mask: MaskOf<'_, 'a>,
    ) -> Lowering<Vec<Op>> {
        let shape = WordRanges::of(&domain.ty);
        let count = shape.count() as usize;
        let candidates = self.harmless(|this| this.set(domain))?;
        let active: Vec<usize> = match candidates.constant_words() {
            Some(words) => Type::elements(&words).map(|lane| lane as usize).collect(),
            None => (0..count).collect(),
        };
        let budget =
            if active.len() <= SHORT_LOOP { 2 * active.len() as u32 } else { MAX_STATEMENTS };
        let column = (0..shape.count()).map(|code| Val::coded(&shape, Op::Const(code))).collect();
        let lanes = Lanes {
            columns: vec![(variable, column)],
            count,
            depth: 0,
            last_local: self.b.locals() + budget,
        };
        let mut words = mask(self, &lanes, &active)?.words;
        self.within_budget(&lanes)?;
        for (index, word) in (0..).zip(&mut words) {
            let allowed = self.set_word(&candidates, Op::Const(index));
            *word = self.b.binary(Binary::And, *word, allowed);
        }
        Ok(words)
    }

    /// A variable that `parts` use but do not bind, which is defined and has one of a few values.
    fn variable_of_few_values(&self, parts: &[&Expr], bound: &[Variable]) -> Option<Variable> {
        let (mut waiting, mut bound) = (parts.to_vec(), bound.to_vec());
        while let Some(expr) = waiting.pop() {
            bound.extend(expr.binds());
            if let ExprKind::Variable(variable) = expr.kind
                && !bound.contains(&variable)
                && let Val::Coded { shape, code } = &self.variables[variable]
                && shape.count() <= MAX_CASES
                && self.b.range(*code).1 < shape.count()
            {
                return Some(variable);
            }
            waiting.extend(expr.parts());
        }
        None
    }

    /// What `words` gives with `subject` known, for each ordinal of its `value` from `first` on.
    fn by_cases(
        &mut self,
        subject: Variable,
        value: &Val,
        first: i64,
        words: &dyn Fn(&mut Self) -> Lowering<Vec<Op>>,
    ) -> Lowering<Vec<Op>> {
        let Val::Coded { shape, code } = value else { return Err(NoValue::GaveUp) };
        let is_first =
            if first + 1 < shape.count() { self.b.with(Binary::Eq, *code, first) } else { TRUE };
        let case = |this: &mut Self| {
            this.variables[subject] = Val::coded(shape, Op::Const(first));
            // Certain failure would be kept as this case's code, but a loop might never reach it.
            words(this).map_err(|_| NoValue::GaveUp)
        };
        self.branch(is_first, case, |this| this.by_cases(subject, value, first + 1, words))
    }

    fn within_budget(&self, lanes: &Lanes) -> Lowering<()> {
        if self.b.locals() > lanes.last_local || lanes.depth > MAX_CALL_DEPTH {
            Err(NoValue::GaveUp)
        } else {
            Ok(())
        }
    }

    /// Lowers something that the loop might never have reached, so it must not be able to fail.
    fn harmless<T>(&mut self, lower: impl FnOnce(&mut Self) -> Lowering<T>) -> Lowering<T> {
        let start = self.b.position();
        let value = lower(self)?;
        let is_harmless = |statement: &Statement| {
            matches!(
                statement,
                Statement::Set(..) | Statement::Store { .. } | Statement::Copy { .. }
            )
        };
        if self.b.since(start).iter().all(is_harmless) { Ok(value) } else { Err(NoValue::GaveUp) }
    }
}
