//! The type `Agent`, and the routines that tell whether an agent is active and fire it.

use agon_core::{Diagnostic, Span, Type};

use super::Checker;
use super::builtins::{ordinal, shift};
use super::expressions::{conditional, constant, number, truth};
use super::names::ItemId;
use crate::hir::{Binders, Body, Expr, ExprKind, RoutineId, Rule, RuleKind};
use crate::syntax::ast::{self, DeclarationKind as Kind};
use crate::types;

const MAX_AGENTS: u64 = 64;

#[derive(Clone)]
pub struct AgentGroups {
    pub ty: Type,
    /// The seats' group comes first, so a seat and its agent have the same number.
    groups: Vec<Group>,
}

/// The agents of one declaration.
#[derive(Clone)]
struct Group {
    item: ItemId,
    first: i64,
    /// The type after `for each`.
    members: Option<Type>,
}

impl<'a> Checker<'a> {
    pub(super) fn agents(&mut self) -> AgentGroups {
        if self.agents.is_none() {
            self.agents = Some(AgentGroups { ty: types::unknown(), groups: Vec::new() });
            let module = self.frame.module;
            self.agents = Some(self.collect_agents());
            self.frame.module = module;
        }
        self.agents.clone().expect("the agents were just collected")
    }

    fn collect_agents(&mut self) -> AgentGroups {
        let mut declared = self.select(|declaration| match declaration.kind {
            Kind::Agent { for_each, .. } => Some((for_each, &declaration.name)),
            _ => None,
        });
        let is_of_seats =
            |(_, (for_each, name)): &(ItemId, (bool, &ast::Name))| *for_each && name.text == "Seat";
        declared.sort_by_key(|agent| !is_of_seats(agent));
        let mut complete = declared.first().is_some_and(is_of_seats);
        if !complete {
            // Another agent, such as an auctioneer, may do all that the moves lead to.
            let rule = if declared.is_empty() { "…" } else { "skip" };
            self.report_missing(
                "what a seat's move does",
                &format!("agent for each Seat {rule} end"),
            );
        }
        let (mut names, mut groups) = (Vec::new(), Vec::<Group>::new());
        for (item, (for_each, name)) in declared {
            self.frame.module = self.items[item].module;
            let members = for_each
                .then(|| self.named_type(&name.text, name.span).unwrap_or_else(types::unknown));
            complete &= !members.as_ref().is_some_and(types::is_unknown);
            let first = names.len() as i64;
            let count = members
                .as_ref()
                .map_or(Some(1), Type::count)
                .filter(|count| first as u64 + count <= MAX_AGENTS);
            match (count, &members) {
                (None, _) => self.report(
                    Diagnostic::error(format!("a game has at most {MAX_AGENTS} agents"))
                        .at(name.span),
                ),
                (_, Some(ty))
                    if !types::is_unknown(ty)
                        && groups.iter().any(|group| group.members == members) =>
                {
                    let error = Diagnostic::error(format!("each `{ty}` already has an agent"))
                        .at(name.span);
                    self.report(
                        error.hint("put both rules into one agent, with a comma between them"),
                    );
                }
                (Some(count), Some(ty)) => names.extend((0..count).map(|n| ty.nth(n).to_string())),
                (Some(_), None) => names.push(name.text.clone()),
            }
            groups.push(Group { item, first, members });
        }
        AgentGroups {
            ty: if complete { types::enumeration("Agent", names) } else { types::unknown() },
            groups,
        }
    }

    pub(super) fn is_agent(&self, ty: &Type) -> bool {
        self.agents.as_ref().is_some_and(|agents| agents.ty == *ty && !types::is_unknown(ty))
    }

    /// Where an agent is `wanted`, turns a seat or another group's member into its agent.
    pub(super) fn lift(&mut self, expr: Expr, wanted: &Type) -> Expr {
        let game = self.game.as_ref().filter(|game| game.seat == expr.ty);
        if let Some(first) = game.and_then(|game| game.first_seat_in(wanted)) {
            return shift(expr, first, wanted.clone());
        }
        let (agent, span) = (types::element(wanted), expr.span);
        let own = types::element(&expr.ty).clone();
        if !self.is_agent(agent) || types::join(&own, agent).is_some() {
            return expr;
        }
        let is_member = |group: &Group| {
            group.members.as_ref().is_some_and(|ty| types::join(ty, &own).is_some())
        };
        let Some(Group { first, members: Some(ty), .. }) =
            self.agents().groups.into_iter().find(is_member)
        else {
            return expr;
        };
        let lift =
            |this: &mut Self, member: Expr| shift(this.fit(member, &ty), first, agent.clone());
        let kind = match (&expr.ty, expr.kind.clone()) {
            (Type::Set(_), ExprKind::Set(members)) => {
                ExprKind::Set(members.into_iter().map(|member| lift(self, member)).collect())
            }
            (Type::Set(_), _) => {
                let variable = self.bind("", own);
                let member = lift(self, self.variable(variable, span));
                ExprKind::Image(
                    Binders { variables: vec![(variable, expr)], guard: None },
                    Box::new(member),
                )
            }
            _ => return lift(self, expr),
        };
        Expr { span, ty: types::set_of(agent.clone()), kind }
    }

    /// Where a seat or another group's member is `wanted`, takes an agent for one. Whether it is
    /// of that group is only known when it runs.
    pub(super) fn unlift(&mut self, expr: Expr, wanted: &Type) -> Expr {
        let groups = if self.is_agent(&expr.ty) { self.agents().groups } else { Vec::new() };
        let Some(group) = groups.iter().find(|group| group.members.as_ref() == Some(wanted)) else {
            return expr;
        };
        let numbers =
            types::int((group.first, group.first + wanted.count().unwrap_or(0) as i64 - 1));
        shift(self.fit(ordinal(expr), &numbers), 0, wanted.clone())
    }

    /// For each group: whether the routine's argument is in no earlier group, and
    /// that argument as the group's `self`.
    fn cases(&mut self, span: Span) -> Vec<(ItemId, Expr, Expr)> {
        let agent = self.variable(0, span);
        let case = |Group { item, first, members }| {
            let is_earlier = truth(
                span,
                ExprKind::Less(Box::new(ordinal(agent.clone())), Box::new(number(span, first))),
            );
            let own = members.map_or(agent.clone(), |ty| shift(agent.clone(), -first, ty));
            (item, truth(span, ExprKind::Not(Box::new(is_earlier))), own)
        };
        self.agents().groups.into_iter().map(case).collect()
    }

    pub(super) fn active_routine(&mut self) -> RoutineId {
        if let Some(active) = self.active {
            return active;
        }
        let (origin, agent) = (self.main_origin("active"), self.agents().ty);
        let id = self.declare(origin, &[("", agent)], Type::Bool);
        self.active = Some(id);
        self.define(id, origin, |this| {
            let mut earlier: Option<Expr> = None;
            for (item, reached, own) in this.cases(origin.span) {
                let active = match &this.items[item].declaration.kind {
                    Kind::Agent { active: Some(active), .. } => {
                        let routine =
                            this.function(this.origin(item), &[("self", own.ty.clone())], |this| {
                                this.condition(active)
                            });
                        this.invoke(routine, vec![own], active.span)
                    }
                    _ => constant(origin.span, Type::Bool, 1),
                };
                earlier = Some(match earlier {
                    Some(earlier) => conditional(origin.span, Type::Bool, reached, active, earlier),
                    None => active,
                });
            }
            Body::Value(earlier.unwrap_or(constant(origin.span, Type::Bool, 0)))
        });
        id
    }

    pub(super) fn fire_routine(&mut self) -> RoutineId {
        let (origin, agent) = (self.main_origin("agent"), self.agents().ty);
        self.routine(origin, &[("", agent)], |this| {
            let mut earlier: Option<Rule> = None;
            for (item, reached, own) in this.cases(origin.span) {
                let Kind::Agent { body, .. } = &this.items[item].declaration.kind else { continue };
                let routine =
                    this.routine(this.origin(item), &[("self", own.ty.clone())], |this| {
                        Body::Action(this.rule(body))
                    });
                let fire =
                    Rule { span: this.origin(item).span, kind: this.perform(routine, vec![own]) };
                earlier = Some(match earlier {
                    Some(earlier) => Rule {
                        span: fire.span,
                        kind: RuleKind::If(reached, Box::new(fire), Box::new(earlier)),
                    },
                    None => fire,
                });
            }
            Body::Action(earlier.unwrap_or(Rule::skip(origin.span)))
        })
    }
}
