//! Finds the [`Plan`] that all units of a program agree on.

use agon_core::RuleError;

use super::{Lowered, Options, Plan};
use crate::hir::{Body, Definitions, Expr, ExprKind, Stored};
use crate::ir::Unit;
use crate::layout::Layout;

/// Lowers units until they agree on which stored functions can be `undef`.
pub fn settle<const N: usize>(
    definitions: &Definitions,
    optimise: bool,
    lower: impl Fn(&Plan) -> [Lowered; N],
) -> Result<(Plan, Vec<Unit>), RuleError> {
    // Starting from what the text says outright saves most of the rounds.
    let starts_undefined = |stored: &Stored| {
        let initial = &definitions.routines[stored.initial].body;
        matches!(initial, Some(Body::Value(Expr { kind: ExprKind::Undef, .. })))
    };
    let optional = definitions.stored.iter().map(starts_undefined).collect();
    let mut plan = Plan {
        layout: Layout::of(definitions)?,
        optional,
        options: Options { optimise, trace: false },
    };
    loop {
        let (units, found): (Vec<Unit>, Vec<Vec<usize>>) =
            lower(&plan).into_iter().collect::<Result<_, _>>()?;
        if found.iter().all(Vec::is_empty) {
            return Ok((plan, units));
        }
        found.into_iter().flatten().for_each(|stored| plan.optional[stored] = true);
    }
}
