//! Conditions on all values of a small type at once.

use super::sets::Set;
use super::{Lower, Step};
use crate::hir::{Binders, Expr, Quantifier, Variable};
use crate::ir::Op;

impl<'a> Lower<'a> {
    pub(super) fn filter_by_lanes(
        &mut self,
        _: Variable,
        _: &'a Expr,
        _: &[&'a Expr],
    ) -> Step<Option<Set>> {
        Ok(None)
    }

    pub(super) fn quantify_by_lanes(
        &mut self,
        _: Quantifier,
        _: &'a Binders,
        _: &'a Expr,
    ) -> Step<Option<Op>> {
        Ok(None)
    }
}
