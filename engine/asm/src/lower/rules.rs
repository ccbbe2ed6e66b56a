//! Transition rules.
//!
//! Rules that fire together share a [scope](super::updates), at whose end their updates have been
//! made. A rule with nothing beside it needs none of its own, so a `seq` or `while` there simply
//! runs one scope after another.

use agon_core::{Span, Type};

use super::loops::{Fold, Loop};
use super::values::{Val, WordRanges};
use super::{Lower, Lowering};
use crate::hir::{Arithmetic, Binders, Body, Expr, ExprKind, RoutineId, Rule, RuleKind, Variable};
use crate::ir::{ANY, Binary, Callee, FALSE, Op, SiteKind, Statement, TRUE};
use crate::{types, weight};

impl<'a> Lower<'a> {
    pub(super) fn perform(&mut self, routine: RoutineId, arguments: Vec<Val>) -> Lowering<()> {
        let count = arguments.len();
        self.enter(routine, arguments, |this, body| match body {
            Body::Action(rule) => this.with_bindings(0..count, rule),
            Body::Value(_) => unreachable!("the checker keeps functions out of rules"),
        })
    }

    fn with_bindings(
        &mut self,
        variables: impl IntoIterator<Item = Variable>,
        rule: &'a Rule,
    ) -> Lowering<()> {
        let outer = self.function.bindings.len();
        let bindings = variables
            .into_iter()
            .map(|variable| (self.routine, variable, self.variables[variable].clone()));
        self.function.bindings.extend(bindings);
        let result = self.rule(rule);
        self.function.bindings.truncate(outer);
        result
    }

    fn rule(&mut self, rule: &'a Rule) -> Lowering<()> {
        let has_parallel_parts = match &rule.kind {
            RuleKind::Block(rules) => rules.len() > 1,
            kind => matches!(kind, RuleKind::Update(..) | RuleKind::Forall(..)),
        };
        self.descend(rule.span, |this| match has_parallel_parts {
            true => this.together(rule.span, |this| this.rule_kind(rule)),
            false => this.rule_kind(rule),
        })
    }

    fn fired(&mut self, span: Span) -> Lowering<()> {
        if self.plan.options.trace { self.event(span, SiteKind::Fired, &[]) } else { Ok(()) }
    }

    fn rule_kind(&mut self, rule: &'a Rule) -> Lowering<()> {
        let span = rule.span;
        match &rule.kind {
            RuleKind::Block(rules) => rules.iter().try_for_each(|rule| self.rule(rule)),
            RuleKind::Update(change, stored, arguments, value) => {
                self.update(*change, *stored, arguments, value, span)
            }
            RuleKind::Call(routine, arguments) => {
                let arguments = self.arguments(arguments)?;
                self.fired(span)?;
                self.perform(*routine, arguments)
            }
            RuleKind::Draw(kind, attributes) => {
                let values: Vec<Val> = attributes
                    .iter()
                    .map(|(_, value)| self.kept(value))
                    .collect::<Lowering<_>>()?;
                let shown_values: Vec<_> = attributes
                    .iter()
                    .zip(&values)
                    .map(|((name, expr), value)| (name.clone(), &expr.ty, value))
                    .collect();
                self.event(span, SiteKind::Draw(kind.clone()), &shown_values)
            }
            RuleKind::If(condition, then, otherwise) => {
                let holds = self.scalar(condition)?;
                // The checker's own tests, which pick the agent, are not in the text.
                let is_written =
                    span.to(condition.span) == span && span.start < condition.span.start;
                let then = |this: &mut Self| {
                    if is_written { this.fired(condition.span) } else { Ok(()) }
                        .and_then(|()| this.rule(then))
                };
                self.either(holds, then, otherwise)
            }
            RuleKind::Let(variable, value, body) => {
                self.variables[*variable] = self.kept(value)?;
                self.with_bindings([*variable], body)
            }
            RuleKind::Forall(binders, body) => {
                let fold = Fold::new(span, self.rule_size(rule).saturating_mul(2), Vec::new());
                self.fold_binders(binders, Vec::new(), &fold, &mut |this, none| {
                    this.with_bindings(variables(binders), body).map(|()| none)
                })
                .map(drop)
            }
            RuleKind::Choose(binders, body, none) => self.choose(binders, body, none, span),
            RuleKind::Seq(parts) => {
                self.in_sequence(span, |this| parts.iter().try_for_each(|part| this.part(part)))
            }
            RuleKind::While(condition, body) => {
                self.in_sequence(span, |this| this.repeat_while(condition, body, span))
            }
        }
    }

    fn either(
        &mut self,
        condition: Op,
        then: impl FnOnce(&mut Self) -> Lowering<()>,
        otherwise: &'a Rule,
    ) -> Lowering<()> {
        self.branch(
            condition,
            |this| then(this).map(|()| Vec::new()),
            |this| this.rule(otherwise).map(|()| Vec::new()),
        )
        .map(drop)
    }

    /// One part of a sequence: what follows sees its updates.
    fn part(&mut self, rule: &'a Rule) -> Lowering<()> {
        self.rule(rule)?;
        if self.function.scope.is_some() {
            self.event(rule.span, SiteKind::Apply, &[])?;
            self.b.version += 1;
        }
        Ok(())
    }

    fn repeat_while(&mut self, condition: &'a Expr, body: &'a Rule, span: Span) -> Lowering<()> {
        let each = Loop { key: None, first_local: self.b.locals(), rounds: u64::MAX };
        self.b.version += 1;
        let outer = self.function.open_while;
        self.function.open_while.get_or_insert(span);
        let (block, _) = self.block(|this| {
            this.round(each, span, |this| {
                let holds = this.scalar(condition)?;
                let stops = this.b.not(holds);
                this.break_if(stops);
                this.add_fuel(weight::of_round(this.definitions, condition, body));
                this.part(body)
            })
        })?;
        self.function.open_while = outer;
        self.b.push(Statement::Loop(block));
        self.b.version += 1;
        Ok(())
    }

    fn draw(&mut self, count: Op) -> Op {
        let rank = self.b.local((0, (self.b.range(count).1 - 1).max(0)));
        self.b.push(Statement::Call {
            callee: Callee::Draw,
            arguments: vec![count],
            results: vec![rank],
            reads: Vec::new(),
        });
        Op::Local(rank)
    }

    /// Counts the candidates, draws a rank, and fires the body for the candidate of that rank.
    fn choose(
        &mut self,
        binders: &'a Binders,
        body: &'a Rule,
        none: &'a Rule,
        span: Span,
    ) -> Lowering<()> {
        let fire =
            |this: &mut Self, count: Op, bind: &mut dyn FnMut(&mut Self, Op) -> Lowering<()>| {
                let any = this.b.binary(Binary::Lt, FALSE, count);
                let then = |this: &mut Self| {
                    let rank = this.draw(count);
                    bind(this, rank)?;
                    this.with_bindings(variables(binders), body)
                };
                this.either(any, then, none)
            };
        match (binders.variables.as_slice(), &binders.guard) {
            ([(variable, Expr { kind: ExprKind::Range(low, high), .. })], None) => {
                let (low, high) = (self.scalar(low)?, self.scalar(high)?);
                let width = self.arithmetic(Arithmetic::Subtract, high, low, span)?;
                let count = self.arithmetic(Arithmetic::Add, width, TRUE, span)?;
                fire(self, count, &mut |this, rank| {
                    this.variables[*variable] = Val::word(this.b.binary(Binary::Add, low, rank));
                    Ok(())
                })
            }
            ([(variable, Expr { kind: ExprKind::Everything, ty, .. })], None)
                if types::element(ty).count().is_some() =>
            {
                let shape = WordRanges::of(ty);
                fire(self, Op::Const(shape.count()), &mut |this, rank| {
                    this.variables[*variable] = Val::coded(&shape, rank);
                    Ok(())
                })
            }
            ([(variable, domain)], None) if types::is_small(types::element(&domain.ty)) => {
                let set = self.set(domain)?;
                let count = self.cardinality(&set, span)?;
                fire(self, count, &mut |this, rank| {
                    this.variables[*variable] = Val::coded(&set.shape, this.nth(&set, rank, span)?);
                    Ok(())
                })
            }
            // What a bot asks of the game may depend on chance, so it is asked only once.
            _ if self.is_bot() => {
                let sampled = self.sample(binders, span)?;
                let any = self.b.binary(Binary::Lt, FALSE, sampled[0]);
                let then = |this: &mut Self| {
                    this.bind_cells(binders, &sampled[1..]);
                    this.with_bindings(variables(binders), body)
                };
                self.either(any, then, none)
            }
            _ => {
                let counting = Fold::new(span, usize::MAX, vec![(0, crate::ir::MAX_WORK)]);
                let count =
                    self.fold_binders(binders, vec![FALSE], &counting, &mut |this, count| {
                        Ok(vec![this.b.with(Binary::Add, count[0], 1)])
                    })?;
                fire(self, count[0], &mut |this, rank| this.bind_candidate(binders, rank, span))
            }
        }
    }

    /// Gives the variables the values of the candidate that has `rank` earlier ones.
    fn bind_candidate(&mut self, binders: &'a Binders, rank: Op, span: Span) -> Lowering<()> {
        let ranges = [(0, 1), ANY].into_iter().chain(Self::candidate_ranges(binders));
        let fold = Fold { stops: true, ..Fold::new(span, usize::MAX, ranges.collect()) };
        let mut carried = vec![FALSE; fold.ranges.len()];
        carried[1] = rank;
        let found = self.fold_binders(binders, carried, &fold, &mut |this, carried| {
            let counted =
                [this.b.with(Binary::Eq, carried[1], 0), this.b.with(Binary::Sub, carried[1], 1)];
            Ok(counted.into_iter().chain(this.candidate(binders, span)?).collect())
        })?;
        self.bind_cells(binders, &found[2..]);
        Ok(())
    }

    /// Draws a candidate in one pass, and gives their count and then its cells.
    fn sample(&mut self, binders: &'a Binders, span: Span) -> Lowering<Vec<Op>> {
        let ranges = [(0, crate::ir::MAX_WORK)].into_iter().chain(Self::candidate_ranges(binders));
        let fold = Fold::new(span, usize::MAX, ranges.collect());
        self.fold_binders(binders, vec![FALSE; fold.ranges.len()], &fold, &mut |this, kept| {
            let count = this.b.with(Binary::Add, kept[0], 1);
            let rank = this.draw(count);
            let replaces = this.b.with(Binary::Eq, rank, 0);
            let cells = this.candidate(binders, span)?.into_iter().zip(&kept[1..]);
            let cells = cells.map(|(new, old)| this.b.select(replaces, new, *old));
            Ok([count].into_iter().chain(cells).collect())
        })
    }

    fn candidate_ranges(binders: &Binders) -> impl Iterator<Item = types::Range> {
        typed(binders).flat_map(|(_, ty)| Self::cell_ranges(ty, true))
    }

    /// The cells of the variables' present values.
    fn candidate(&mut self, binders: &Binders, span: Span) -> Lowering<Vec<Op>> {
        let mut cells = Vec::new();
        for (variable, ty) in typed(binders) {
            cells.extend(self.cells(&self.variables[variable].clone(), ty, span)?);
        }
        Ok(cells)
    }

    fn bind_cells(&mut self, binders: &Binders, cells: &[Op]) {
        let mut rest = cells.iter();
        for (variable, ty) in typed(binders) {
            let cells = Self::cell_ranges(ty, false)
                .into_iter()
                .zip(rest.by_ref())
                .map(|(range, cell)| self.b.narrow(*cell, range))
                .collect();
            self.variables[variable] = self.value_of_cells(cells, ty);
        }
    }
}

fn typed(binders: &Binders) -> impl Iterator<Item = (Variable, &Type)> {
    binders.variables.iter().map(|(variable, domain)| (*variable, types::element(&domain.ty)))
}

fn variables(binders: &Binders) -> impl Iterator<Item = Variable> {
    binders.variables.iter().map(|(variable, _)| *variable)
}
