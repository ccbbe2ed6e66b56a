//! Transition rules.

use agon_core::{Diagnostic, Span, Type};

use super::Checker;
use super::names::{Entity, Meaning};
use crate::hir::{Change, Expr, ExprKind, RoutineId, Rule, RuleKind, StoredId};
use crate::syntax::ast::{self, Call, DeclarationKind as Kind, RuleKind as Syntax};
use crate::types;

impl<'a> Checker<'a> {
    pub(super) fn rule(&mut self, rule: &'a ast::Rule) -> Rule {
        let kind = self.scoped(|this| this.rule_kind(rule));
        self.frame.failed |= kind.is_none();
        kind.map_or(Rule::skip(rule.span), |kind| Rule { span: rule.span, kind })
    }

    fn optional_rule(&mut self, rule: Option<&'a ast::Rule>, span: Span) -> Box<Rule> {
        Box::new(rule.map_or(Rule::skip(span), |rule| self.rule(rule)))
    }

    fn rule_kind(&mut self, rule: &'a ast::Rule) -> Option<RuleKind> {
        let span = rule.span;
        Some(match &rule.kind {
            Syntax::Block(rules) => {
                RuleKind::Block(rules.iter().map(|rule| self.rule(rule)).collect())
            }
            Syntax::Seq(rules) => RuleKind::Seq(rules.iter().map(|rule| self.rule(rule)).collect()),
            Syntax::Update(target, value) => self.update(Change::Assign, target, value, span)?,
            Syntax::Member(true, element, target) => {
                self.update(Change::Insert, target, element, span)?
            }
            Syntax::Member(false, element, target) => {
                self.update(Change::Remove, target, element, span)?
            }
            Syntax::Call(call) => self.action(call, span)?,
            Syntax::Draw(call) => self.draw(&call.name.text, call, span)?,
            Syntax::If(condition, then, otherwise) => RuleKind::If(
                self.condition(condition),
                Box::new(self.rule(then)),
                self.optional_rule(otherwise.as_deref(), span),
            ),
            Syntax::Case(case) => {
                let (variable, subject, conditions) = self.case_conditions(case);
                let mut rest = self.optional_rule(case.otherwise.as_deref(), span);
                for (condition, (_, arm)) in conditions.into_iter().zip(&case.arms).rev() {
                    rest = Box::new(Rule {
                        span,
                        kind: RuleKind::If(condition, Box::new(self.rule(arm)), rest),
                    });
                }
                RuleKind::Let(variable, subject, rest)
            }
            Syntax::Let(name, value, body) => {
                let value = self.expression(value);
                RuleKind::Let(
                    self.bind(&name.text, value.ty.clone()),
                    value,
                    Box::new(self.rule(body)),
                )
            }
            Syntax::Forall(binders, body) => {
                RuleKind::Forall(self.binders(binders), Box::new(self.rule(body)))
            }
            Syntax::Choose(binders, body, none) => {
                self.frame.effects.chooses = Some(span);
                let (binders, body) = self.scoped(|this| (this.binders(binders), this.rule(body)));
                RuleKind::Choose(binders, Box::new(body), self.optional_rule(none.as_deref(), span))
            }
            Syntax::While(condition, body) => {
                RuleKind::While(self.condition(condition), Box::new(self.rule(body)))
            }
        })
    }

    fn update(
        &mut self,
        change: Change,
        target: &'a Call,
        value: &'a ast::Expr,
        span: Span,
    ) -> Option<RuleKind> {
        let (is_self, value) = (super::builtins::is_self(value), self.expression(value));
        let (id, arguments) = self.location(target, span)?;
        if is_self && self.is_fair_turn(id) {
            let error =
                Diagnostic::error("this gives no extra turn: `Fair` passes it after each step");
            self.report(error.at(span).hint(
                "keep the turn yourself, as in `dynamic mover : Seat = min(Seat)  acting = {mover}`",
            ));
        }
        let stored = &self.definitions.stored[id];
        let (parameters, ty) = (stored.parameters.clone(), stored.ty.clone());
        let value = match (change, &ty) {
            (Change::Assign, _) => self.fit(value, &ty),
            (_, Type::Set(element)) => {
                let value = self.defined(value);
                let value = self.lift(value, element);
                // What cannot be in the set is already removed from it.
                let fitted = self.fit(value.clone(), element);
                if change == Change::Insert { fitted } else { value }
            }
            _ => {
                self.mismatch(&Expr { span: target.name.span, ty, kind: ExprKind::Undef }, "a set")
            }
        };
        let arguments = self.fit_all(arguments, &parameters);
        Some(self.change(change, id, arguments, value, span))
    }

    /// Whether this is the `current` of the standard module, and that module makes the schedule.
    fn is_fair_turn(&self, id: StoredId) -> bool {
        let is_fair =
            |module: usize| module > 0 && self.modules.list[module].syntax.name.text == "Fair";
        is_fair(self.definitions.stored[id].span.file as usize)
            && self.schedules().into_iter().all(is_fair)
    }

    pub(super) fn change(
        &mut self,
        change: Change,
        id: StoredId,
        arguments: Vec<Expr>,
        value: Expr,
        span: Span,
    ) -> RuleKind {
        self.frame.effects.updates.insert((id, span));
        RuleKind::Update(change, id, arguments, value)
    }

    fn location(&mut self, target: &'a Call, span: Span) -> Option<(StoredId, Vec<Expr>)> {
        let (name, at) = (&target.name.text, target.name.span);
        let is_local = target.arguments.is_empty() && self.local(name, at).is_some();
        let error = match self.lookup(name, at).filter(|_| !is_local) {
            Some(Entity::DeclaredItem(id))
                if matches!(self.items[id].declaration.kind, Kind::Stored { .. }) =>
            {
                let arguments = self.item_arguments(id, target, at)?;
                let Meaning::Stored(stored) = self.meaning(id) else { return None };
                if !self.definitions.stored[stored].transient {
                    return Some((stored, arguments));
                }
                Diagnostic::error(format!("only bots set `{name}`")).hint(
                    "give it an initial value to make it part of the state, which rules can update",
                )
            }
            None if !is_local && self.game.as_ref().is_some_and(|game| game.has(name)) => {
                return self.game_location(target, span);
            }
            None if !is_local && !super::builtins::NAMES.contains(&name.as_str()) => {
                self.report_undeclared("dynamic function", name, at);
                return None;
            }
            _ => Diagnostic::error(format!("`{name}` cannot be updated"))
                .hint("only what is declared `dynamic` can change"),
        };
        self.report(error.at(at));
        None
    }

    fn action(&mut self, call: &'a Call, span: Span) -> Option<RuleKind> {
        let name = &call.name.text;
        match self.lookup(name, call.name.span) {
            Some(Entity::DeclaredItem(id))
                if matches!(self.items[id].declaration.kind, Kind::Action { .. }) =>
            {
                let mut arguments = self.item_arguments(id, call, span)?;
                arguments.extend(self.local("self", span));
                let (routine, arguments) = self.instantiate(id, arguments, span)?;
                return Some(self.perform(routine, arguments));
            }
            Some(_) => {
                let error = Diagnostic::error(format!("`{name}` is not an action")).at(span);
                self.report(error.hint("a rule updates something with `:=`, or calls an action"));
            }
            None if name == "print" && self.game.is_some() => return self.draw("", call, span),
            None => self.report_undeclared("action", name, call.name.span),
        }
        None
    }

    pub(super) fn perform(&mut self, routine: RoutineId, arguments: Vec<Expr>) -> RuleKind {
        self.frame.effects.calls.insert(routine);
        RuleKind::Call(routine, arguments)
    }

    /// A bot's `print` is a drawing of no kind, whose arguments need no names.
    fn draw(&mut self, kind: &str, call: &'a Call, span: Span) -> Option<RuleKind> {
        self.frame.effects.draws = Some(span);
        let mut attributes = Vec::new();
        for ast::Argument { name, value } in &call.arguments {
            let value = self.expression(value);
            if name.is_none() && !kind.is_empty() && !types::is_unknown(&value.ty) {
                let error = Diagnostic::error("this attribute has no name").at(value.span);
                self.report(error.hint(format!("write it as in `draw {kind}(at: …)`")));
            }
            attributes.push((name.as_ref().map_or("", |name| &name.text).into(), value));
        }
        Some(RuleKind::Draw(kind.into(), attributes))
    }
}
