//! What lowering wants to know about code before it lowers it.

use std::rc::Rc;

use super::values::Val;
use super::{Lower, Lowering, NoValue};
use crate::hir::{Body, Expr, ExprKind, RoutineId, Rule, RuleKind, StoredId, Variable};

/// The work that one constant may take before it is left to run time.
const CONSTANT_WORK: u64 = 600_000;

pub struct Summary {
    pub is_static: bool,
    pub is_recursive: bool,
    pub reads: Vec<StoredId>,
    /// Roughly how much code it is with its calls written out.
    pub size: usize,
}

impl<'a> Lower<'a> {
    pub(super) fn summary(&mut self, routine: RoutineId) -> Rc<Summary> {
        if let Some(summary) = self.summaries.get(&routine) {
            return summary.clone();
        }
        let effects = self.definitions.effects([routine]);
        let mut reads: Vec<StoredId> = effects.reads.iter().map(|(stored, _)| *stored).collect();
        reads.dedup();
        let (is_static, is_recursive) =
            (effects.varies().is_none(), effects.calls.contains(&routine));
        let mut summary = Summary { is_static, is_recursive, reads, size: 20 };
        if !is_recursive {
            summary.size = crate::with_stack(|| match &self.definitions.routines[routine].body {
                Some(Body::Value(value)) => self.size(value),
                Some(Body::Action(rule)) => self.rule_size(rule),
                None => 0,
            });
        }
        self.summaries.entry(routine).insert_entry(Rc::new(summary)).get().clone()
    }

    pub(super) fn size(&mut self, expr: &Expr) -> usize {
        let own = match &expr.kind {
            // A static function is mostly a constant or a look-up.
            ExprKind::Call(routine, _) => {
                let summary = self.summary(*routine);
                if summary.is_static { summary.size.min(8) } else { summary.size }
            }
            ExprKind::Constant(_)
            | ExprKind::Variable(_)
            | ExprKind::Fit(_)
            | ExprKind::Let(..) => 0,
            ExprKind::Quantified(..) | ExprKind::Filter(..) | ExprKind::Image(..) => 8,
            _ => 1,
        };
        crate::with_stack(|| {
            expr.parts().into_iter().map(|part| self.size(part)).fold(own, usize::saturating_add)
        })
    }

    pub(super) fn rule_size(&mut self, rule: &Rule) -> usize {
        let own = match &rule.kind {
            RuleKind::Call(routine, _) => self.summary(*routine).size,
            RuleKind::Draw(..) | RuleKind::Choose(..) => 100,
            _ => 4,
        };
        let (expressions, rules) = rule.parts();
        let own =
            expressions.into_iter().map(|expr| self.size(expr)).fold(own, usize::saturating_add);
        crate::with_stack(|| {
            rules.into_iter().map(|rule| self.rule_size(rule)).fold(own, usize::saturating_add)
        })
    }

    /// Whether `expr` reads nothing that changes, and no variable that `is_known` refuses.
    pub(super) fn is_static(
        &mut self,
        expr: &Expr,
        is_known: &dyn Fn(&Self, Variable) -> bool,
    ) -> bool {
        self.is_static_within(expr, &mut Vec::new(), is_known)
    }

    fn is_static_within(
        &mut self,
        expr: &Expr,
        bound: &mut Vec<Variable>,
        is_known: &dyn Fn(&Self, Variable) -> bool,
    ) -> bool {
        bound.extend(expr.binds());
        let own = match &expr.kind {
            ExprKind::Variable(variable) => bound.contains(variable) || is_known(self, *variable),
            ExprKind::Read(..) | ExprKind::Viewer | ExprKind::External(..) => false,
            ExprKind::Call(routine, _) => self.summary(*routine).is_static,
            _ => true,
        };
        own && crate::with_stack(|| {
            expr.parts().into_iter().all(|part| self.is_static_within(part, bound, is_known))
        })
    }

    /// The value of `expr`, which `lower` lowers, if it can be worked out now.
    pub(super) fn closed(
        &mut self,
        expr: &Expr,
        lower: impl FnOnce(&mut Self) -> Lowering<Val>,
    ) -> Lowering<Option<Val>> {
        let is_closed = self.folding.is_none()
            && self.is_static(expr, &|this, variable| this.variables[variable].is_constant());
        if is_closed { self.fold_constant(lower) } else { Ok(None) }
    }

    /// Runs `lower` on inputs that are all constant. `None` if that fails or takes too long; the
    /// caller then emits code that does the same at run time.
    pub(super) fn fold_constant<T>(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Lowering<T>,
    ) -> Lowering<Option<T>> {
        if self.folding.is_some() {
            return lower(self).map(Some);
        }
        let allowed = self.constant_budget.min(CONSTANT_WORK);
        self.folding = Some(allowed);
        let folded = self.block(lower);
        self.constant_budget -= allowed - self.folding.take().unwrap_or(0);
        match folded {
            Ok((block, value)) => Ok(value.filter(|_| block.is_empty())),
            Err(NoValue::Error(error)) => Err(NoValue::Error(error)),
            Err(_) => Ok(None),
        }
    }
}
