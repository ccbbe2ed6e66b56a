//! Scenarios: the tests of a game.

use agon_core::{Span, Type};

use super::{Checker, Origin};
use crate::hir::{Body, RoutineId, Scenario, ScenarioPart};
use crate::syntax::ast::{self, DeclarationKind as Kind, ExprKind, Operator};

/// Which scenarios are compiled with a game.
#[derive(Clone, Copy)]
pub enum WantedScenarios<'a> {
    None,
    /// Those that have just these settings, and are no test positions.
    With(&'a [(String, String)]),
    /// The test position that is declared here.
    Position(Span),
}

impl<'a> Checker<'a> {
    pub(super) fn scenarios(
        &mut self,
        wanted: WantedScenarios<'_>,
        move_type: &Type,
    ) -> Vec<Scenario> {
        let declared = self.select(|declaration| match &declaration.kind {
            Kind::Scenario { title, settings, parts } => {
                let is_wanted = match wanted {
                    WantedScenarios::None => false,
                    WantedScenarios::With(wanted) => {
                        settings == wanted && !parts.iter().any(ast::ScenarioPart::is_play)
                    }
                    WantedScenarios::Position(span) => declaration.name.span == span,
                };
                is_wanted.then_some((title, parts))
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
                    ScenarioPart::Move(*span, self.moves(origin, moves, move_type))
                }
                ast::ScenarioPart::Play(play) => ScenarioPart::Play(play.clone()),
                ast::ScenarioPart::Restrict { span, allows, moves } => {
                    let moves = self.moves(origin, moves, move_type);
                    ScenarioPart::Restrict { span: *span, allows: *allows, moves }
                }
                ast::ScenarioPart::Expect(condition) => {
                    let sides = match &condition.kind {
                        ExprKind::Binary(Operator::And | Operator::Or | Operator::Implies, ..) => {
                            Vec::new()
                        }
                        ExprKind::Binary(_, left, _) => vec![&**left],
                        _ => Vec::new(),
                    };
                    let at = |expr: &ast::Expr| Origin { span: expr.span, ..origin };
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

    fn moves(&mut self, origin: Origin<'a>, moves: &'a [ast::Expr], ty: &Type) -> Vec<RoutineId> {
        let value = |value| self.function(origin, &[], |this| this.expression_of(value, ty));
        moves.iter().map(value).collect()
    }
}
