//! Exact arithmetic: an overflow is an error, and is tested for only where the ranges allow one.

use agon_core::{Span, UNDEF};

use super::{Lower, Lowering};
use crate::hir::Arithmetic;
use crate::ir::{Binary, FALSE, Op, Problem, TRUE};
use crate::types::{bounds, clamp};

impl Lower<'_> {
    pub(super) fn arithmetic(
        &mut self,
        operation: Arithmetic,
        a: Op,
        b: Op,
        span: Span,
    ) -> Lowering<Op> {
        let defined = (-i64::MAX, i64::MAX);
        let (a, b) = (self.b.narrow(a, defined), self.b.narrow(b, defined));
        let exact = bounds(operation, self.b.range(a), self.b.range(b));
        let range = clamp(exact);
        let result = match operation {
            Arithmetic::Add => self.b.binary(Binary::Add, a, b),
            Arithmetic::Subtract => self.b.binary(Binary::Sub, a, b),
            Arithmetic::Multiply => self.b.binary(Binary::Mul, a, b),
            Arithmetic::Divide | Arithmetic::Modulo => {
                let is_nonzero = self.b.with(Binary::Ne, b, 0);
                self.check(is_nonzero, span, || Problem::DivisionByZero, None)?;
                let (quotient, remainder) = self.divide(a, b);
                if operation == Arithmetic::Divide { quotient } else { remainder }
            }
            Arithmetic::Min | Arithmetic::Max => {
                let less = self.b.binary(Binary::Lt, a, b);
                if operation == Arithmetic::Min {
                    self.b.select(less, a, b)
                } else {
                    self.b.select(less, b, a)
                }
            }
        };
        if exact != (range.0.into(), range.1.into()) {
            let (is_word, is_exact) =
                (self.b.with(Binary::Ne, result, UNDEF), self.is_exact(operation, a, b, result));
            let is_right = self.b.binary(Binary::And, is_word, is_exact);
            self.check(is_right, span, || Problem::Overflow, None)?;
        }
        Ok(self.b.narrow(result, range))
    }

    fn is_exact(&mut self, operation: Arithmetic, a: Op, b: Op, result: Op) -> Op {
        if operation == Arithmetic::Multiply {
            // Dividing by 0 would trap, and so would dividing the least word by -1.
            let is_trivial = self.b.within(a, (-1, 1));
            let divisor = self.b.select(is_trivial, TRUE, a);
            let quotient = self.b.binary(Binary::Div, result, divisor);
            let undoes = self.b.binary(Binary::Eq, quotient, b);
            return self.b.binary(Binary::Or, is_trivial, undoes);
        }
        let rises = if operation == Arithmetic::Add {
            self.b.binary(Binary::Lt, FALSE, b)
        } else {
            self.b.binary(Binary::Lt, b, FALSE)
        };
        let rose = self.b.binary(Binary::Lt, a, result);
        self.b.binary(Binary::Eq, rises, rose)
    }

    /// The quotient, rounded down, and the remainder, which has the sign of the divisor.
    pub(super) fn divide(&mut self, a: Op, b: Op) -> (Op, Op) {
        let ((low, high), divisors) = (self.b.range(a), self.b.range(b));
        let quotient = match self.b.settle(b) {
            TRUE => a,
            Op::Const(divisor) if low >= 0 && divisor > 0 && divisor.count_ones() == 1 => {
                return (
                    self.b.with(Binary::Shr, a, divisor.ilog2().into()),
                    self.b.with(Binary::And, a, divisor - 1),
                );
            }
            // Multiplying by a rounded-up reciprocal is exact for numbers this small.
            Op::Const(divisor @ 1..=0x3fff_ffff) if low >= 0 && high < 1 << 30 => {
                let shift = (high.max(1).ilog2() + 1) + (divisor.ilog2() + 1);
                let scaled = self.b.with(Binary::Mul, a, (1_i64 << shift) / divisor + 1);
                self.b.with(Binary::Shr, scaled, shift.into())
            }
            _ if low >= 0 && divisors.0 >= 0 => self.b.binary(Binary::Div, a, b),
            _ => {
                let (truncated, rest) =
                    (self.b.binary(Binary::Div, a, b), self.b.binary(Binary::Rem, a, b));
                let (is_inexact, signs) =
                    (self.b.with(Binary::Ne, rest, 0), self.b.binary(Binary::Xor, rest, b));
                let signs_differ = self.b.with(Binary::Lt, signs, 0);
                let rounded_up = self.b.binary(Binary::And, is_inexact, signs_differ);
                self.b.binary(Binary::Sub, truncated, rounded_up)
            }
        };
        let quotient =
            self.b.narrow(quotient, clamp(bounds(Arithmetic::Divide, (low, high), divisors)));
        let whole = self.b.binary(Binary::Mul, quotient, b);
        let remainder = self.b.binary(Binary::Sub, a, whole);
        (
            quotient,
            self.b.narrow(remainder, clamp(bounds(Arithmetic::Modulo, (low, high), divisors))),
        )
    }
}
