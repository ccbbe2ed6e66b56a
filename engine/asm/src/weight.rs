//! The fuel that bots pay to run the rules.
//!
//! It is estimated from the checked text alone, so that neither the optimiser nor a hidden fact
//! changes it. A loop counts as the square root of its type's size: most run over a
//! part of it, or stop early. Nothing bounds a `while`, so its rounds are counted as they run, and
//! so are those of any loop or recursion that goes on for very long.

use rustc_hash::FxHashMap;

use crate::hir::{Binders, Body, Definitions, Expr, ExprKind, Program, RoutineId, Rule, RuleKind};
use crate::types;

/// Operations of compiled rules that take about as long as one Lua instruction.
const OPERATIONS_PER_FUEL: u64 = 8;
/// How many times a recursion is taken to go round.
const ROUNDS: u64 = 4;

struct WeightEstimator<'a> {
    definitions: &'a Definitions,
    known: FxHashMap<RoutineId, u64>,
}

/// The fuel of one step, with listing the legal moves.
pub fn of_step(program: &Program) -> u64 {
    let mut estimator =
        WeightEstimator { definitions: &program.definitions, known: FxHashMap::default() };
    let moves = rounds(&program.definitions.stored[program.controlled].ty);
    let legal = program.legal.map_or(0, |legal| estimator.routine(legal).saturating_mul(moves));
    let routines = [program.fire, program.after_step, program.acting, program.terminal];
    let routines =
        routines.into_iter().chain(program.invariants.iter().map(|(routine, _)| *routine));
    fuel(routines.map(|routine| estimator.routine(routine)).fold(legal, u64::saturating_add)).max(1)
}

pub fn of_function(definitions: &Definitions, routine: RoutineId) -> u64 {
    fuel(WeightEstimator { definitions, known: FxHashMap::default() }.routine(routine))
}

/// The fuel of one round of a `while`.
pub fn of_round(definitions: &Definitions, condition: &Expr, body: &Rule) -> u64 {
    let mut estimator = WeightEstimator { definitions, known: FxHashMap::default() };
    fuel(estimator.expression(condition).saturating_add(estimator.rule(body))).max(1)
}

fn fuel(operations: u64) -> u64 {
    (operations / OPERATIONS_PER_FUEL).min(1 << 20)
}

fn rounds(ty: &agon_core::Type) -> u64 {
    types::element(ty).count().unwrap_or(400).min(types::MAX_UNIVERSE).isqrt().max(1)
}

fn rounds_of(binders: &Binders) -> u64 {
    binders.variables.iter().map(|(_, domain)| rounds(&domain.ty)).fold(1, u64::saturating_mul)
}

impl WeightEstimator<'_> {
    fn routine(&mut self, id: RoutineId) -> u64 {
        if let Some(known) = self.known.get(&id) {
            return *known;
        }
        self.known.insert(id, 1);
        let effects = self.definitions.effects([id]);
        let once = crate::with_stack(|| match &self.definitions.routines[id].body {
            Some(Body::Value(value)) => self.expression(value),
            Some(Body::Action(rule)) => self.rule(rule),
            None => 0,
        });
        let mut weight = once.saturating_mul(if effects.calls.contains(&id) { ROUNDS } else { 1 });
        // A static function of few arguments is a table.
        let routine = &self.definitions.routines[id];
        let cases = routine.variables[..routine.parameters]
            .iter()
            .try_fold(1_u64, |n, (_, ty)| n.checked_mul(ty.count()?));
        if effects.varies().is_none()
            && effects.updates.is_empty()
            && cases.is_some_and(|cases| cases <= 4096)
        {
            weight = 1;
        }
        self.known.insert(id, weight);
        weight
    }

    fn expression(&mut self, expr: &Expr) -> u64 {
        let parts = crate::with_stack(|| {
            expr.parts().into_iter().map(|part| self.expression(part)).fold(0, u64::saturating_add)
        });
        match &expr.kind {
            ExprKind::Constant(_)
            | ExprKind::Variable(_)
            | ExprKind::Fit(_)
            | ExprKind::Let(..) => parts,
            ExprKind::Call(routine, _) => parts.saturating_add(self.routine(*routine)),
            ExprKind::Quantified(_, binders, _) | ExprKind::Image(binders, _) => {
                parts.saturating_mul(rounds_of(binders))
            }
            ExprKind::Filter(..) => parts.saturating_mul(rounds(&expr.ty)),
            _ => parts.saturating_add(1),
        }
    }

    fn rule(&mut self, rule: &Rule) -> u64 {
        let (expressions, rules) = rule.parts();
        let own =
            expressions.into_iter().map(|expr| self.expression(expr)).fold(1, u64::saturating_add);
        let inner: Vec<u64> =
            crate::with_stack(|| rules.into_iter().map(|rule| self.rule(rule)).collect());
        let all = inner.iter().copied().fold(own, u64::saturating_add);
        match &rule.kind {
            RuleKind::Call(routine, _) => own.saturating_add(self.routine(*routine)),
            RuleKind::If(..) => own.saturating_add(inner[0].saturating_add(inner[1]) / 2),
            RuleKind::Forall(binders, _) => all.saturating_mul(rounds_of(binders)),
            RuleKind::Choose(binders, ..) => {
                own.saturating_mul(rounds_of(binders)).saturating_add(inner[0])
            }
            _ => all,
        }
    }
}
