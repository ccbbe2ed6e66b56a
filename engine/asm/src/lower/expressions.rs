//! Expressions other than those that make sets.

use agon_core::{Span, Type};

use super::loops::Fold;
use super::sets::{Bits, Set};
use super::values::{Val, WordRanges};
use super::{Lower, Lowering};
use crate::hir::{Arithmetic, Binders, Expr, ExprKind, Quantifier, StoredId};
use crate::ir::{Binary, FALSE, Load, Op, Place, Problem, Pure, SiteKind, TRUE};
use crate::layout;

impl<'a> Lower<'a> {
    pub(super) fn expression(&mut self, expr: &'a Expr) -> Lowering<Val> {
        self.descend(expr.span, |this| this.expression_kind(expr))
    }

    /// The words of an expression that must be defined.
    pub(super) fn operand(&mut self, expr: &'a Expr) -> Lowering<Vec<Op>> {
        let value = self.expression(expr)?;
        self.require(&value, expr.span)?;
        let shape = WordRanges::of(&expr.ty);
        Ok(self
            .words(&value)
            .into_iter()
            .zip(shape.iter())
            .map(|(word, range)| self.b.narrow(word, *range))
            .collect())
    }

    pub(super) fn scalar(&mut self, expr: &'a Expr) -> Lowering<Op> {
        Ok(self.operand(expr)?[0])
    }

    fn expression_kind(&mut self, expr: &'a Expr) -> Lowering<Val> {
        let (span, ty) = (expr.span, &expr.ty);
        Ok(match &expr.kind {
            ExprKind::Constant(words) => Val::constant(ty, words),
            ExprKind::Undef => Val::Undef,
            ExprKind::Variable(variable) => self.variables[*variable].clone(),
            ExprKind::Viewer => {
                let code =
                    self.b.load(Place::fixed(layout::VIEWER), 8, Self::cell_ranges(ty, true)[0]);
                Val::coded(&WordRanges::of(ty), code)
            }
            ExprKind::Read(stored, arguments) => {
                let (place, _) = self.location(*stored, arguments)?;
                self.read(*stored, place)
            }
            ExprKind::Call(routine, arguments) => {
                let arguments = self.arguments(arguments)?;
                self.call(*routine, arguments, span)?
            }
            ExprKind::External(function, arguments) => self.external(*function, arguments, expr)?,
            ExprKind::Let(variable, value, body) => {
                self.variables[*variable] = self.kept(value)?;
                self.expression(body)?
            }
            ExprKind::NoCase(subject) => {
                let value = self.expression(subject)?;
                let culprit = (!matches!(value, Val::Set(_))).then_some((&subject.ty, &value));
                return self.fail(span, Problem::NoCase, culprit);
            }
            _ if matches!(ty, Type::Set(_)) => Val::Set(self.set(expr)?),
            ExprKind::Tuple(fields) => {
                let fields: Vec<Vec<Op>> =
                    fields.iter().map(|field| self.operand(field)).collect::<Lowering<_>>()?;
                Val::Plain { defined: TRUE, words: fields.concat() }
            }
            ExprKind::Field(record, index) => {
                let Type::Record(fields) = &record.ty else {
                    unreachable!("only records have fields")
                };
                let start: usize = fields.fields[..*index].iter().map(Type::width).sum();
                Val::Plain {
                    defined: TRUE,
                    words: self.operand(record)?[start..][..ty.width()].to_vec(),
                }
            }
            ExprKind::Fit(inner) => {
                let value = self.expression(inner)?;
                self.check_fit(&value, &inner.ty, ty, span)?;
                value
            }
            ExprKind::Shift(inner, offset) => {
                let (code, shape) = (self.ordinal(inner, &inner.ty)?, WordRanges::of(ty));
                let code = self.b.with(Binary::Add, code, *offset);
                Val::coded(&shape, self.b.narrow(code, (0, shape.count() - 1)))
            }
            ExprKind::Arithmetic(operation, a, b) => {
                let (a, b) = (self.scalar(a)?, self.scalar(b)?);
                Val::word(self.arithmetic(*operation, a, b, span)?)
            }
            ExprKind::If(condition, then, otherwise) => {
                let condition = self.scalar(condition)?;
                if let Op::Const(value) = condition {
                    return self.expression(if value != 0 { then } else { otherwise });
                }
                let arm = |arm: &'a Expr| {
                    move |this: &mut Self| {
                        this.expression(arm).and_then(|value| this.flatten(&value, ty, span))
                    }
                };
                let flat = self.branch(condition, arm(then), arm(otherwise))?;
                self.unflatten(flat, ty)
            }
            ExprKind::Quantified(quantifier, binders, body) => {
                match self.closed(expr, |this| this.quantified(*quantifier, binders, body, expr))? {
                    Some(value) => value,
                    None => self.quantified(*quantifier, binders, body, expr)?,
                }
            }
            ExprKind::Count(set) => Val::word(self.count(set)?),
            ExprKind::Extreme(greatest, set) => self.extreme(*greatest, set, span)?,
            _ => Val::word(self.condition(expr)?),
        })
    }

    fn condition(&mut self, expr: &'a Expr) -> Lowering<Op> {
        Ok(match &expr.kind {
            ExprKind::Not(operand) => {
                let operand = self.scalar(operand)?;
                self.b.not(operand)
            }
            ExprKind::Equal(a, b) if matches!(a.ty, Type::Set(_)) => self.sets_equal(a, b)?,
            ExprKind::Equal(a, b) => {
                let (a, b) = (self.expression(a)?, self.expression(b)?);
                self.equal(&a, &b)
            }
            ExprKind::Less(a, b) => {
                let (a, b) = (self.operand(a)?, self.operand(b)?);
                self.less(&a, &b)
            }
            ExprKind::And(a, b) => {
                let a = self.scalar(a)?;
                self.and_then(a, |this| this.scalar(b))?
            }
            ExprKind::Or(a, b) => {
                let a = self.scalar(a)?;
                self.or_else(a, |this| this.scalar(b))?
            }
            ExprKind::In(element, set) => {
                let element = self.expression(element)?;
                let defined = self.defined(&element);
                self.and_then(defined, |this| this.member(&element, set))?
            }
            _ => unreachable!("the checker gives every other expression another type"),
        })
    }

    /// The ordinal in `ty` of an expression that fits it and must be defined.
    pub(super) fn ordinal(&mut self, expr: &'a Expr, ty: &Type) -> Lowering<Op> {
        let value = self.expression(expr)?;
        self.require(&value, expr.span)?;
        Ok(self.code(&value, &WordRanges::of(ty)))
    }

    /// A value that stays as it is when the state changes.
    pub(super) fn kept(&mut self, expr: &'a Expr) -> Lowering<Val> {
        match self.expression(expr)? {
            Val::Set(set) => Ok(Val::Set(self.detach(set, expr.span)?)),
            value => Ok(value),
        }
    }

    pub(super) fn arguments(&mut self, arguments: &'a [Expr]) -> Lowering<Vec<Val>> {
        arguments.iter().map(|argument| self.kept(argument)).collect()
    }

    /// Where a location lies, and its arguments' ordinals.
    pub(super) fn location(
        &mut self,
        stored: StoredId,
        arguments: &'a [Expr],
    ) -> Lowering<(Place, Vec<Op>)> {
        let parameters = &self.definitions.stored[stored].parameters;
        let codes: Vec<Op> = arguments
            .iter()
            .zip(parameters)
            .map(|(argument, ty)| self.ordinal(argument, ty))
            .collect::<Lowering<_>>()?;
        Ok((self.place(stored, &codes), codes))
    }

    pub(super) fn place(&mut self, stored: StoredId, codes: &[Op]) -> Place {
        let region = self.plan.layout.regions[stored];
        let (mut stride, mut address) = (i64::from(region.locations * region.cells.size()), FALSE);
        for (code, ty) in codes.iter().zip(&self.definitions.stored[stored].parameters) {
            stride /= ty.count().unwrap_or(1).max(1) as i64;
            let term = self.b.with(Binary::Mul, *code, stride);
            address = self.b.binary(Binary::Add, address, term);
        }
        Place { address, offset: region.offset, region: Some(stored) }
    }

    pub(super) fn read(&mut self, stored: StoredId, place: Place) -> Val {
        let (region, ty) = (self.plan.layout.regions[stored], &self.definitions.stored[stored].ty);
        if matches!(ty, Type::Set(_)) && region.cells.count > 1 {
            return Val::Set(Set { shape: WordRanges::of(ty), bits: Bits::Memory(place) });
        }
        let loads = self.loads(stored, place).into_iter();
        let cells = loads.map(|load| self.b.pure(Pure::Load(load))).collect();
        self.value_of_cells(cells, ty)
    }

    /// How each cell of a location is read in the current state.
    pub(super) fn loads(&self, stored: StoredId, place: Place) -> Vec<Load> {
        let (region, ty) = (self.plan.layout.regions[stored], &self.definitions.stored[stored].ty);
        let last = (i64::from(region.locations) - 1) * i64::from(region.cells.size());
        let (bytes, version) = (region.cells.bytes, Some(self.b.version));
        let ranges = Self::cell_ranges(ty, self.plan.optional[stored]);
        let load =
            |(range, offset)| Load { place: place.plus(offset), bytes, range, last, version };
        ranges.into_iter().zip((0..).step_by(8)).map(load).collect()
    }

    /// Puts a value's words at `place`, for the host.
    pub(super) fn hand_over(&mut self, value: &Val, ty: &Type, place: Place) {
        match value {
            Val::Set(set) if set.shape.set_words() > 1 => {
                let from = self.set_place(set);
                self.copy(place, from, set.shape.set_words() * 8);
            }
            _ => {
                let words = self.interface_words(value, ty);
                self.store_words(place, &words);
            }
        }
    }

    /// The value whose words the host has put at `place`.
    pub(super) fn take_over(
        &mut self,
        ty: &Type,
        optional: bool,
        place: Place,
        span: Span,
    ) -> Lowering<Val> {
        let shape = WordRanges::of(ty);
        if matches!(ty, Type::Set(_)) {
            if shape.set_words() == 1 {
                let word = self.b.load(place, 8, Set::handle_range(&shape));
                return Ok(Val::Set(Set::from_handle(shape, word)));
            }
            let own = self.scratch(shape.set_words() * 8, span)?;
            self.copy(own, place, shape.set_words() * 8);
            return Ok(Val::Set(Set { shape, bits: Bits::Memory(own) }));
        }
        let load = |(range, offset): (&crate::types::Range, u32)| {
            self.b.load(
                place.plus(offset),
                8,
                if optional || range.0 > range.1 { crate::ir::ANY } else { *range },
            )
        };
        let words = shape.iter().zip((0..).step_by(8)).map(load).collect();
        Ok(self.value_of_words(words))
    }

    fn external(
        &mut self,
        function: usize,
        arguments: &'a [Expr],
        call: &'a Expr,
    ) -> Lowering<Val> {
        self.require_exchangeable(
            arguments.iter().map(|argument| &argument.ty).chain([&call.ty]),
            call.span,
        )?;
        let mut place = Place::fixed(layout::EXCHANGE);
        for (value, argument) in self.arguments(arguments)?.iter().zip(arguments) {
            self.require(value, argument.span)?;
            self.hand_over(value, &argument.ty, place);
            place = place.plus(argument.ty.width() as u32 * 8);
        }
        self.event(call.span, SiteKind::External(function), &[])?;
        self.take_over(&call.ty, true, Place::fixed(layout::EXCHANGE), call.span)
    }

    fn quantified(
        &mut self,
        quantifier: Quantifier,
        binders: &'a Binders,
        body: &'a Expr,
        whole: &'a Expr,
    ) -> Lowering<Val> {
        let (span, size) = (whole.span, self.size(whole));
        let range = WordRanges::of(&whole.ty)[0];
        if let Some(value) = self.quantify_by_lanes(quantifier, binders, body)? {
            return Ok(Val::word(value));
        }
        if matches!(quantifier, Quantifier::Min | Quantifier::Max) {
            return self.extreme_of(
                quantifier == Quantifier::Max,
                binders,
                body,
                Fold::new(span, size, Self::flat_ranges(&whole.ty)),
            );
        }
        let searches = matches!(quantifier, Quantifier::Exists | Quantifier::All);
        let fold = Fold { stops: searches, ..Fold::new(span, size, vec![range]) };
        let total = self.fold_binders(binders, vec![FALSE], &fold, &mut |this, total| {
            let term = this.scalar(body)?;
            Ok(vec![match quantifier {
                Quantifier::Exists => term,
                Quantifier::All => this.b.not(term),
                _ => this.arithmetic(Arithmetic::Add, total[0], term, span)?,
            }])
        })?[0];
        Ok(Val::word(if quantifier == Quantifier::All { self.b.not(total) } else { total }))
    }

    fn extreme_of(
        &mut self,
        greatest: bool,
        binders: &'a Binders,
        body: &'a Expr,
        fold: Fold,
    ) -> Lowering<Val> {
        let mut best = self.fold_binders(
            binders,
            vec![FALSE; fold.ranges.len()],
            &fold,
            &mut |this, best| {
                let new = this.operand(body)?;
                let improves = if greatest {
                    this.less(&best[1..], &new)
                } else {
                    this.less(&new, &best[1..])
                };
                let replaces = this.b.select(best[0], improves, TRUE);
                let words = new
                    .into_iter()
                    .zip(&best[1..])
                    .map(|(new, old)| this.b.select(replaces, new, *old));
                Ok([TRUE].into_iter().chain(words).collect())
            },
        )?;
        self.check(best.remove(0), fold.span, || Problem::EmptySet, None)?;
        Ok(Val::Plain { defined: TRUE, words: best })
    }
}
