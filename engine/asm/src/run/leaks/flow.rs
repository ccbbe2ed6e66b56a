//! Follows chance, hidden state and moves through the text of the rules, to the updates that
//! store them.

use std::collections::{BTreeMap, BTreeSet};

use agon_core::Span;
use rustc_hash::FxHashMap;

use super::Unknown;
use crate::hir::{Binders, Body, Expr, ExprKind, Program, RoutineId, Rule, RuleKind, StoredId};

#[derive(Clone, Copy)]
pub(super) struct UnknownWrite {
    pub span: Span,
    pub cause: Unknown,
    /// A step puts the unknown into the update itself, and not only into a test around it.
    pub is_direct: bool,
}

/// The functions that a step or `init` may leave with an unknown value.
pub(super) fn unknown_writes(program: &Program) -> BTreeMap<StoredId, UnknownWrite> {
    let mut flow = Flow { program, actions: FxHashMap::default(), functions: FxHashMap::default() };
    let mut in_sequence = |actions: &[RoutineId]| {
        let writes = actions.iter().map(|action| flow.action(*action, Vec::new(), false));
        writes.fold(Writes::default(), Writes::then)
    };
    let mut start = in_sequence(&program.init);
    start.unknown.values_mut().for_each(|write| write.is_direct = false);
    start.beside(in_sequence(&[program.fire, program.after_step])).unknown
}

/// The functions that bots can learn about without looking ahead.
pub(super) fn shown_functions(program: &Program) -> BTreeSet<StoredId> {
    let offered = program.offered.iter().map(|offered| offered.routine);
    let shown = offered.chain([program.acting, program.terminal]);
    program.definitions.effects(shown).reads.into_iter().map(|(id, _)| id).collect()
}

fn is_constant(expr: &Expr) -> bool {
    !matches!(expr.kind, ExprKind::Variable(_) | ExprKind::Read(..) | ExprKind::Call(..))
        && expr.parts().into_iter().all(|part| crate::with_stack(|| is_constant(part)))
}

/// What a rule updates.
#[derive(Clone, Default)]
struct Writes {
    unknown: BTreeMap<StoredId, UnknownWrite>,
    known: BTreeSet<StoredId>,
}

impl Writes {
    fn beside(mut self, other: Writes) -> Writes {
        for (id, write) in other.unknown {
            let weight = |write: &UnknownWrite| (write.is_direct, write.cause);
            if self.unknown.get(&id).is_none_or(|known| weight(known) <= weight(&write)) {
                self.unknown.insert(id, write);
            }
        }
        self.known.extend(other.known);
        self
    }

    /// A function that is set again within the step is taken for a temporary.
    fn then(mut self, later: Writes) -> Writes {
        self.unknown.retain(|id, _| !later.known.contains(id));
        self.beside(later)
    }
}

/// What each variable of an action depends on.
type Variables = Vec<Option<Unknown>>;

struct Flow<'a> {
    program: &'a Program,
    actions: FxHashMap<(RoutineId, Variables, bool), Writes>,
    functions: FxHashMap<RoutineId, Option<Unknown>>,
}

impl Flow<'_> {
    /// With `by_chance`, a draw decides whether the action fires.
    fn action(&mut self, id: RoutineId, arguments: Variables, by_chance: bool) -> Writes {
        let key = (id, arguments, by_chance);
        if let Some(writes) = self.actions.get(&key) {
            return writes.clone();
        }
        let routine = &self.program.definitions.routines[id];
        let Some(Body::Action(body)) = &routine.body else { return Writes::default() };
        let mut variables = key.1.clone();
        variables.resize(routine.variables.len(), None);
        let writes = self.rule(body, &mut variables, by_chance);
        self.actions.insert(key, writes.clone());
        writes
    }

    fn rule(&mut self, rule: &Rule, variables: &mut Variables, mut by_chance: bool) -> Writes {
        let (expressions, inner) = rule.parts();
        let inputs: Variables = expressions.iter().map(|e| self.expression(e, variables)).collect();
        let input = inputs.iter().copied().max().flatten();
        let mut bind = |binders: &Binders, cause| {
            binders.variables.iter().for_each(|(variable, _)| variables[*variable] = cause);
        };
        match &rule.kind {
            RuleKind::Update(_, id, ..) => {
                let mut writes = Writes::default();
                match input.or(by_chance.then_some(Unknown::Chance)) {
                    Some(cause) => writes.unknown.extend([(
                        *id,
                        UnknownWrite { span: rule.span, cause, is_direct: input.is_some() },
                    )]),
                    None => writes.known.extend([*id]),
                }
                return writes;
            }
            RuleKind::Call(action, _) => return self.action(*action, inputs, by_chance),
            RuleKind::Let(variable, ..) => variables[*variable] = input,
            RuleKind::Forall(binders, _) => bind(binders, input),
            RuleKind::Choose(binders, ..) => bind(binders, Some(Unknown::Chance)),
            // Nearly every update is under some test of a move, so only tests of chance count.
            RuleKind::If(..) | RuleKind::While(..) => by_chance |= input == Some(Unknown::Chance),
            RuleKind::Block(_) | RuleKind::Seq(_) | RuleKind::Draw(..) => {}
        }
        let join = if let RuleKind::Seq(_) = rule.kind { Writes::then } else { Writes::beside };
        let writes = inner
            .into_iter()
            .map(|rule| crate::with_stack(|| self.rule(rule, variables, by_chance)));
        let mut writes = writes.fold(Writes::default(), join);
        // Candidates that depend on the state may always be just one, which leaves nothing to chance.
        if matches!(rule.kind, RuleKind::Choose(..)) && !expressions.iter().all(|e| is_constant(e))
        {
            let drawn = writes.unknown.values_mut().filter(|write| write.cause == Unknown::Chance);
            drawn.for_each(|write| write.is_direct = false);
        }
        writes
    }

    fn expression(&mut self, expr: &Expr, variables: &Variables) -> Option<Unknown> {
        let own = match expr.kind {
            ExprKind::Variable(variable) => variables[variable],
            ExprKind::Read(stored, _) => self.read(stored),
            ExprKind::Call(function, _) => self.function(function),
            _ => None,
        };
        let parts = expr.parts().into_iter();
        parts.map(|part| crate::with_stack(|| self.expression(part, variables))).fold(own, Ord::max)
    }

    fn function(&mut self, id: RoutineId) -> Option<Unknown> {
        if !self.functions.contains_key(&id) {
            let reads = self.program.definitions.effects([id]).reads;
            let cause = reads.into_iter().filter_map(|(stored, _)| self.read(stored)).max();
            self.functions.insert(id, cause);
        }
        self.functions[&id]
    }

    fn read(&self, id: StoredId) -> Option<Unknown> {
        let is_move = id == self.program.controlled && self.program.seat.count() > Some(1);
        let is_hidden = self.program.definitions.stored[id].visible.is_some();
        is_move.then_some(Unknown::Move).or(is_hidden.then_some(Unknown::Hidden))
    }
}
