//! A condition as a mask, part by part.

use agon_core::Type;

use super::masks::{Active, Column, Lanes, Mask, without};
use crate::hir::{Binders, Expr, ExprKind, Quantifier, SetOperator, Variable};
use crate::ir::TRUE;
use crate::lower::loops::Fold;
use crate::lower::values::Val;
use crate::lower::{Lower, Lowering, NoValue};

/// The most elements of a set that a condition goes through.
const MAX_ELEMENTS: usize = 64;

type MaskBuilder<'f, 'a> = &'f dyn Fn(&mut Lower<'a>, &'a Expr, &Lanes, &Active) -> Lowering<Mask>;

enum Argument {
    Uniform(Val),
    PerLane(Column),
}

/// That `body` holds for some, or for all, of the values that pass `guard`.
#[derive(Clone, Copy)]
pub struct Claim<'a> {
    guard: Option<&'a Expr>,
    body: &'a Expr,
    pub for_all: bool,
}

impl<'a> Claim<'a> {
    pub fn new(quantifier: Quantifier, binders: &'a Binders, body: &'a Expr) -> Claim<'a> {
        Claim { guard: binders.guard.as_deref(), body, for_all: quantifier == Quantifier::All }
    }
}

impl<'a> Lower<'a> {
    pub(super) fn is_static_per_lane(&mut self, expr: &Expr, lanes: &Lanes) -> bool {
        self.is_static(expr, &|this, variable| {
            lanes.has(variable) || this.variables[variable].is_constant()
        })
    }

    /// What `lower` makes of `expr` in each active lane.
    pub(super) fn per_lane<T>(
        &mut self,
        expr: &Expr,
        lanes: &Lanes,
        active: &Active,
        mut lower: impl FnMut(&mut Self) -> Lowering<T>,
    ) -> Lowering<Vec<T>> {
        if !self.is_static_per_lane(expr, lanes) {
            return Err(NoValue::GaveUp);
        }
        let all = self.fold_constant(|this| {
            let each = |lane: &usize| {
                lanes.columns.iter().for_each(|(variable, column)| {
                    this.variables[*variable] = column[*lane].clone()
                });
                lower(this)
            };
            active.iter().map(each).collect()
        });
        all?.ok_or(NoValue::GaveUp)
    }

    fn column(lanes: &Lanes, active: &Active, values: impl IntoIterator<Item = Val>) -> Column {
        let mut column = vec![Val::Undef; lanes.count];
        active.iter().zip(values).for_each(|(lane, value)| column[*lane] = value);
        column.into()
    }

    fn argument(&mut self, expr: &'a Expr, lanes: &Lanes, active: &Active) -> Lowering<Argument> {
        if !lanes.affect(expr) {
            return self.harmless(|this| this.kept(expr)).map(Argument::Uniform);
        }
        let values = self.per_lane(expr, lanes, active, |this| this.expression(expr))?;
        Ok(Argument::PerLane(Self::column(lanes, active, values)))
    }

    fn bind_lanes(&mut self, variable: Variable, argument: Argument, lanes: &mut Lanes) {
        match argument {
            Argument::Uniform(value) => self.variables[variable] = value,
            Argument::PerLane(column) => lanes.columns.push((variable, column)),
        }
    }

    pub(super) fn mask(
        &mut self,
        expr: &'a Expr,
        lanes: &Lanes,
        active: &Active,
    ) -> Lowering<Mask> {
        self.within_budget(lanes)?;
        if active.is_empty() {
            return Ok(lanes.certain(Vec::new()));
        }
        if !lanes.affect(expr) {
            let truth = self.harmless(|this| this.scalar(expr))?;
            return Ok(self.spread(truth, lanes, active));
        }
        if self.is_static_per_lane(expr, lanes) {
            let truths = self.per_lane(expr, lanes, active, |this| this.scalar(expr))?;
            return Ok(lanes.certain(
                active
                    .iter()
                    .zip(truths)
                    .filter(|(_, truth)| *truth == TRUE)
                    .map(|(lane, _)| *lane)
                    .collect(),
            ));
        }
        self.descend(expr.span, |this| this.mask_of_parts(expr, lanes, active))
    }

    fn mask_of_parts(&mut self, expr: &'a Expr, lanes: &Lanes, active: &Active) -> Lowering<Mask> {
        Ok(match &expr.kind {
            ExprKind::Not(operand) => {
                let mask = self.mask(operand, lanes, active)?;
                self.complement(&mask, lanes, active)
            }
            ExprKind::And(a, b) => {
                let a = self.mask(a, lanes, active)?;
                self.both(&a, |this, active| this.mask(b, lanes, active))?
            }
            ExprKind::Or(a, b) => {
                let a = self.mask(a, lanes, active)?;
                let b = self.mask(b, lanes, &without(active, &a.surely))?;
                self.any_of(&a, &b)
            }
            ExprKind::Quantified(
                quantifier @ (Quantifier::Exists | Quantifier::All),
                binders,
                body,
            ) => {
                let claim = Claim::new(*quantifier, binders, body);
                self.claim_mask(&binders.variables, claim, lanes, active)?
            }
            ExprKind::In(element, set) if !lanes.affect(set) => {
                let values =
                    self.per_lane(element, lanes, active, |this| this.expression(element))?;
                let set = self.harmless(|this| this.set(set))?;
                self.gather(&set, active.iter().copied().zip(values), lanes)
            }
            // `A subset S` and `A & S = {}`, where `A` goes with the lane.
            ExprKind::Equal(combined, nothing) if matches!(&nothing.kind, ExprKind::Set(elements) if elements.is_empty()) =>
            {
                let ExprKind::Combine(operator, a, b) = &combined.kind else {
                    return Err(NoValue::GaveUp);
                };
                let (own, other) = if *operator == SetOperator::Intersection && lanes.affect(b) {
                    (b, a)
                } else {
                    (a, b)
                };
                if *operator == SetOperator::Union || lanes.affect(other) {
                    return Err(NoValue::GaveUp);
                }
                let (set, mut left) =
                    (self.harmless(|this| this.set(other))?, lanes.certain(Vec::new()));
                for (active, column) in self.elements_per_lane(own, lanes, active)? {
                    let inside = self.gather(
                        &set,
                        active.iter().map(|lane| (*lane, column[*lane].clone())),
                        lanes,
                    );
                    let stays = if *operator == SetOperator::Difference {
                        self.complement(&inside, lanes, &active)
                    } else {
                        inside
                    };
                    left = self.any_of(&left, &stays);
                }
                self.complement(&left, lanes, active)
            }
            ExprKind::Equal(a, b) if !matches!(a.ty, Type::Set(_)) => {
                let (own, other) = if lanes.affect(b) { (b, a) } else { (a, b) };
                let Argument::Uniform(goal) = self.argument(other, lanes, active)? else {
                    return Err(NoValue::GaveUp);
                };
                self.mask_of_equal(own, &goal, lanes, active)?
            }
            ExprKind::Read(stored, _) if !self.plan.optional[*stored] => {
                self.mask_of_equal(expr, &Val::word(TRUE), lanes, active)?
            }
            _ => self.look_through(expr, lanes, active, &Self::mask)?,
        })
    }

    /// What `ask` says of the expression that gives an `if`, a `let` or a call its value.
    pub(super) fn look_through(
        &mut self,
        expr: &'a Expr,
        lanes: &Lanes,
        active: &Active,
        ask: MaskBuilder<'_, 'a>,
    ) -> Lowering<Mask> {
        Ok(match &expr.kind {
            ExprKind::If(condition, then, otherwise) => {
                let holds = self.mask(condition, lanes, active)?;
                let fails = self.complement(&holds, lanes, active);
                let then = self.both(&holds, |this, active| ask(this, then, lanes, active))?;
                let otherwise =
                    self.both(&fails, |this, active| ask(this, otherwise, lanes, active))?;
                self.any_of(&then, &otherwise)
            }
            ExprKind::Let(variable, value, body) => {
                let (value, mut lanes) = (self.argument(value, lanes, active)?, lanes.clone());
                self.bind_lanes(*variable, value, &mut lanes);
                ask(self, body, &lanes, active)?
            }
            ExprKind::Call(routine, arguments) => {
                let arguments: Vec<Argument> = arguments
                    .iter()
                    .map(|argument| self.argument(argument, lanes, active))
                    .collect::<Lowering<_>>()?;
                let mut inner = Lanes { columns: Vec::new(), depth: lanes.depth + 1, ..*lanes };
                self.enter_function(*routine, Vec::new(), |this, body| {
                    arguments.into_iter().enumerate().for_each(|(variable, argument)| {
                        this.bind_lanes(variable, argument, &mut inner)
                    });
                    ask(this, body, &inner, active)
                })?
            }
            _ => return Err(NoValue::GaveUp),
        })
    }

    /// For n = 0, 1, …: the lanes in which a static set has an n-th element, and that element.
    fn elements_per_lane(
        &mut self,
        set: &'a Expr,
        lanes: &Lanes,
        active: &Active,
    ) -> Lowering<Vec<(Vec<usize>, Column)>> {
        let lists = self.per_lane(set, lanes, active, |this| this.constant_elements(set))?;
        let nth = |n: usize| {
            let having = || {
                active
                    .iter()
                    .zip(&lists)
                    .filter_map(|(lane, list)| Some((*lane, list.get(n)?.clone())))
            };
            let active: Vec<usize> = having().map(|(lane, _)| lane).collect();
            let column = Self::column(lanes, &active, having().map(|(_, value)| value));
            (active, column)
        };
        Ok((0..lists.iter().map(Vec::len).max().unwrap_or(0)).map(nth).collect())
    }

    fn constant_elements(&mut self, set: &'a Expr) -> Lowering<Vec<Val>> {
        let mut elements = Vec::new();
        self.fold(
            set,
            Vec::new(),
            &Fold::new(set.span, 0, Vec::new()),
            &mut |_, none, element| {
                elements.push(element);
                if elements.len() > MAX_ELEMENTS { Err(NoValue::GaveUp) } else { Ok(none) }
            },
        )?;
        Ok(elements)
    }

    /// The lanes in which `claim` holds, with `variables` still to be bound.
    pub(super) fn claim_mask(
        &mut self,
        variables: &'a [(Variable, Expr)],
        claim: Claim<'a>,
        lanes: &Lanes,
        active: &Active,
    ) -> Lowering<Mask> {
        let Some(((variable, domain), rest)) = variables.split_first() else {
            let guard = claim.guard.map_or(Ok(lanes.certain(active.to_vec())), |guard| {
                self.mask(guard, lanes, active)
            })?;
            let holds = self.both(&guard, |this, active| this.mask(claim.body, lanes, active))?;
            if !claim.for_all {
                return Ok(holds);
            }
            let exempt = self.complement(&guard, lanes, active);
            return Ok(self.any_of(&holds, &exempt));
        };
        let rounds: Vec<(Vec<usize>, Argument)> = if lanes.affect(domain) {
            self.elements_per_lane(domain, lanes, active)?
                .into_iter()
                .map(|(active, column)| (active, Argument::PerLane(column)))
                .collect()
        } else {
            let elements =
                self.per_lane(domain, lanes, &active[..active.len().min(1)], |this| {
                    this.constant_elements(domain)
                })?;
            elements
                .into_iter()
                .flatten()
                .map(|element| (active.to_vec(), Argument::Uniform(element)))
                .collect()
        };
        let mut holds = lanes.certain(if claim.for_all { active.to_vec() } else { Vec::new() });
        for (having, argument) in rounds {
            let mut lanes = lanes.clone();
            self.bind_lanes(*variable, argument, &mut lanes);
            let ask = |this: &mut Self, active: &Active| {
                this.descend(domain.span, |this| this.claim_mask(rest, claim, &lanes, active))
            };
            holds = if claim.for_all {
                self.both(&holds, |this, open| {
                    let exempt = without(open, &having);
                    let passes = ask(this, &without(open, &exempt))?;
                    Ok(this.any_of(&passes, &lanes.certain(exempt)))
                })?
            } else {
                let more = ask(self, &without(&having, &holds.surely))?;
                self.any_of(&holds, &more)
            };
        }
        Ok(holds)
    }
}
