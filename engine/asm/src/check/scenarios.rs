//! Scenarios: the tests of a game.

use agon_core::Type;

use super::Checker;
use crate::hir::{Body, Scenario, ScenarioPart};
use crate::syntax::ast::{self, DeclarationKind as Kind, ExprKind, Operator};

impl<'a> Checker<'a> {
    /// The scenarios that have the `wanted` settings.
    pub(super) fn scenarios(
        &mut self,
        wanted: Option<&[(String, String)]>,
        move_type: &Type,
    ) -> Vec<Scenario> {
        let declared = self.select(|declaration| match &declaration.kind {
            Kind::Scenario { title, settings, parts } if Some(&settings[..]) == wanted => {
                Some((title, parts))
            }
            _ => None,
        });
        let mut scenarios = Vec::new();
        for (id, (title, parts)) in declared {
            let origin = self.origin(id);
            let check = |part: &'a ast::ScenarioPart| match part {
                ast::ScenarioPart::Given(rule) => {
                    ScenarioPart::Given(
                        self.routine(origin, &[], |this| Body::Action(this.rule(rule))),
                    )
                }
                ast::ScenarioPart::Move(span, moves) => {
                    let value = |value| {
                        self.function(origin, &[], |this| this.expression_of(value, move_type))
                    };
                    ScenarioPart::Move(*span, moves.iter().map(value).collect())
                }
                ast::ScenarioPart::Expect(condition) => {
                    let sides = match &condition.kind {
                        ExprKind::Binary(Operator::And | Operator::Or | Operator::Implies, ..) => {
                            Vec::new()
                        }
                        ExprKind::Binary(_, left, _) => vec![&**left],
                        _ => Vec::new(),
                    };
                    let at = |expr: &ast::Expr| super::Origin { span: expr.span, ..origin };
                    let holds = self.function(at(condition), &[], |this| this.condition(condition));
                    let side = |side| self.function(at(side), &[], |this| this.expression(side));
                    ScenarioPart::Expect(holds, sides.into_iter().map(side).collect())
                }
            };
            scenarios
                .push(Scenario { title: title.clone(), parts: parts.iter().map(check).collect() });
        }
        scenarios
    }
}
