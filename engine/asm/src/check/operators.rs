//! Binary operators.

use agon_core::{Span, Type};

use super::Checker;
use super::expressions::truth;
use crate::hir::{Arithmetic, Expr, ExprKind, SetOperator};
use crate::syntax::ast::{self, Operator};
use crate::types::{self, describe};

fn not(operand: Expr) -> Expr {
    truth(operand.span, ExprKind::Not(Box::new(operand)))
}

fn is_set(expr: &Expr) -> bool {
    matches!(expr.ty, Type::Set(_))
}

impl<'a> Checker<'a> {
    pub(super) fn binary(
        &mut self,
        operator: Operator,
        left: &'a ast::Expr,
        right: &'a ast::Expr,
        span: Span,
    ) -> Expr {
        if matches!(operator, Operator::And | Operator::Or | Operator::Implies) {
            let (left, right) = (self.condition(left), Box::new(self.condition(right)));
            return truth(
                span,
                match operator {
                    Operator::And => ExprKind::And(Box::new(left), right),
                    Operator::Or => ExprKind::Or(Box::new(left), right),
                    _ => ExprKind::Or(Box::new(not(left)), right),
                },
            );
        }
        let (left, right) = (self.expression(left), self.expression(right));
        let of_sets = is_set(&left) || is_set(&right);
        let operation = match operator {
            Operator::Intersect => {
                return self.combine(SetOperator::Intersection, left, right, span);
            }
            Operator::Add if of_sets => return self.combine(SetOperator::Union, left, right, span),
            Operator::Subtract if of_sets => {
                return self.combine(SetOperator::Difference, left, right, span);
            }
            Operator::Range => {
                let ((left, low), (right, high)) = (self.integer(left), self.integer(right));
                let ty = low
                    .zip(high)
                    .map_or_else(types::unknown, |(low, high)| types::int((low.0, high.1)));
                return Expr {
                    span,
                    ty: types::set_of(ty),
                    kind: ExprKind::Range(Box::new(left), Box::new(right)),
                };
            }
            Operator::Add => Arithmetic::Add,
            Operator::Subtract => Arithmetic::Subtract,
            Operator::Multiply => Arithmetic::Multiply,
            Operator::Divide => Arithmetic::Divide,
            Operator::Modulo => Arithmetic::Modulo,
            _ => return self.relation(operator, left, right, span),
        };
        self.arithmetic(operation, left, right, span)
    }

    fn integer(&mut self, expr: Expr) -> (Expr, Option<types::Range>) {
        let expr = self.defined(expr);
        match expr.ty {
            Type::Int { low, high } => (expr, Some((low, high))),
            _ if types::is_never(&expr.ty) => (expr, Some((0, 0))),
            _ => (self.mismatch(&expr, "a number"), None),
        }
    }

    pub(super) fn arithmetic(
        &mut self,
        operation: Arithmetic,
        left: Expr,
        right: Expr,
        span: Span,
    ) -> Expr {
        let scales =
            matches!(operation, Arithmetic::Multiply | Arithmetic::Divide | Arithmetic::Modulo);
        match (&left.ty, &right.ty) {
            (a, b) if types::is_unknown(a) || types::is_unknown(b) => self.unknown(span),
            (Type::Record(_), Type::Record(_)) => {
                let (left, right, ty) = self.unify(left, right);
                self.by_fields(operation, left, right, &ty, span)
            }
            (ty @ Type::Record(_), _) | (_, ty @ Type::Record(_)) if scales => {
                let ty = ty.clone();
                self.by_fields(operation, left, right, &ty, span)
            }
            (Type::Record(_), _) => self.mismatch(&right, &describe(&left.ty)),
            _ => {
                let ((left, a), (right, b)) = (self.integer(left), self.integer(right));
                let Some((a, b)) = a.zip(b) else { return self.unknown(span) };
                let ty = types::int(types::clamp(types::bounds(operation, a, b)));
                Expr {
                    span,
                    ty,
                    kind: ExprKind::Arithmetic(operation, Box::new(left), Box::new(right)),
                }
            }
        }
    }

    /// Arithmetic on tuples goes field by field. A plain number stands for itself in every field.
    fn by_fields(
        &mut self,
        operation: Arithmetic,
        left: Expr,
        right: Expr,
        like: &Type,
        span: Span,
    ) -> Expr {
        let Type::Record(like) = like else { return self.unknown(span) };
        let [a, b] = [&left, &right].map(|side| (self.bind("", side.ty.clone()), side.span));
        let mut fields = Vec::new();
        for index in 0..like.fields.len() {
            let [a, b] = [a, b].map(|(variable, span)| {
                let whole = self.variable(variable, span);
                let Type::Record(record) = &whole.ty else { return whole };
                Expr {
                    span,
                    ty: record.fields[index].clone(),
                    kind: ExprKind::Field(Box::new(whole), index),
                }
            });
            fields.push(self.arithmetic(operation, a, b, span));
        }
        let ty =
            types::tuple(like.names.clone(), fields.iter().map(|field| field.ty.clone()).collect());
        let mut result = Expr { span, ty: ty.clone(), kind: ExprKind::Tuple(fields) };
        for (variable, value) in [(b.0, right), (a.0, left)] {
            result = Expr {
                span,
                ty: ty.clone(),
                kind: ExprKind::Let(variable, Box::new(value), Box::new(result)),
            };
        }
        result
    }

    fn combine(&mut self, operator: SetOperator, left: Expr, right: Expr, span: Span) -> Expr {
        let (left, right) = (self.require_set(left), self.require_set(right));
        let (left, right, both) = self.unify(left, right);
        let size = |side: &Expr| types::element(&side.ty).count().unwrap_or(u64::MAX);
        // Of two small universes the declared one is usually on the left, and is worth keeping.
        let ty = match operator {
            _ if types::is_unknown(&both) => both,
            SetOperator::Union => both,
            SetOperator::Intersection
                if size(&right) < size(&left) && !matches!(left.kind, ExprKind::Everything) =>
            {
                right.ty.clone()
            }
            _ => left.ty.clone(),
        };
        Expr { span, ty, kind: ExprKind::Combine(operator, Box::new(left), Box::new(right)) }
    }

    pub(super) fn relation(
        &mut self,
        operator: Operator,
        left: Expr,
        right: Expr,
        span: Span,
    ) -> Expr {
        match operator {
            Operator::Equal => {
                let (left, right, _) = self.unify(left, right);
                truth(span, ExprKind::Equal(Box::new(left), Box::new(right)))
            }
            Operator::In => {
                let set = self.require_set(right);
                let set = self.lift(set, &types::set_of(left.ty.clone()));
                let element = self.lift(left, types::element(&set.ty));
                if is_set(&element) || types::join(&element.ty, types::element(&set.ty)).is_none() {
                    self.mismatch(&element, &describe(types::element(&set.ty)));
                }
                truth(span, ExprKind::In(Box::new(element), Box::new(set)))
            }
            Operator::Subset => {
                let surplus = self.combine(SetOperator::Difference, left, right, span);
                let nothing =
                    Expr { span, ty: surplus.ty.clone(), kind: ExprKind::Set(Vec::new()) };
                truth(span, ExprKind::Equal(Box::new(surplus), Box::new(nothing)))
            }
            Operator::Unequal => not(self.relation(Operator::Equal, left, right, span)),
            Operator::NotIn => not(self.relation(Operator::In, left, right, span)),
            _ => {
                let (left, right) = (self.defined(left), self.defined(right));
                let (left, right, _) = self.unify(left, right);
                if is_set(&left) {
                    return self.mismatch(&left, "a number");
                }
                let swaps = matches!(operator, Operator::Greater | Operator::AtMost);
                let (low, high) = if swaps { (right, left) } else { (left, right) };
                let less = truth(span, ExprKind::Less(Box::new(low), Box::new(high)));
                if matches!(operator, Operator::Less | Operator::Greater) {
                    less
                } else {
                    not(less)
                }
            }
        }
    }
}
