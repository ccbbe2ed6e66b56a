//! Questions about sets: who is in one, how many, and which is the n-th.

use agon_core::Span;

use super::loops::Fold;
use super::sets::Set;
use super::values::{Val, WordRanges};
use super::{Lower, Lowering};
use crate::hir::{Expr, ExprKind, SetOperator};
use crate::ir::{ANY, Binary, FALSE, Load, Op, Place, Problem, Pure, TRUE, Unary};
use crate::types;

impl<'a> Lower<'a> {
    pub(super) fn bit(&mut self, set: &Set, code: Op) -> Op {
        let index = self.b.with(Binary::Shr, code, 6);
        let word = self.set_word(set, index);
        let shifted = self.b.binary(Binary::Shr, word, code);
        self.b.with(Binary::And, shifted, 1)
    }

    /// Whether a defined value is in a set. Where it can, this asks without making the set.
    pub(super) fn member(&mut self, value: &Val, set: &'a Expr) -> Lowering<Op> {
        self.descend(set.span, |this| this.member_kind(value, set))
    }

    fn member_kind(&mut self, value: &Val, set: &'a Expr) -> Lowering<Op> {
        let shape = WordRanges::of(&set.ty);
        let is_large = shape.set_words() > 1;
        let is_made_anyway = types::is_small(types::element(&set.ty))
            && !matches!(set.kind, ExprKind::Everything | ExprKind::Range(..) | ExprKind::Set(_))
            && self.folding.is_none()
            && self.is_static(set, &|this, variable| this.variables[variable].is_constant());
        match &set.kind {
            _ if is_made_anyway => {}
            ExprKind::Everything => return Ok(self.fits(value, &shape)),
            ExprKind::Range(low, high) => {
                let (number, low, high) =
                    (self.words(value)[0], self.scalar(low)?, self.scalar(high)?);
                if let (Op::Const(low), Op::Const(high)) = (low, high) {
                    return Ok(self.b.within(number, (low, high)));
                }
                let (above, below) = (
                    self.b.binary(Binary::Le, low, number),
                    self.b.binary(Binary::Le, number, high),
                );
                return Ok(self.b.binary(Binary::And, above, below));
            }
            ExprKind::Set(elements) => {
                return elements.iter().try_fold(FALSE, |any, element| {
                    let same = self.is_element(value, element)?;
                    Ok(self.b.binary(Binary::Or, any, same))
                });
            }
            ExprKind::Filter(variable, domain, condition) => {
                let in_domain = self.member(value, domain)?;
                return self.and_then(in_domain, |this| {
                    this.variables[*variable] = value.clone();
                    this.scalar(condition)
                });
            }
            ExprKind::Image(binders, element) if is_large => {
                let fold =
                    Fold { stops: true, ..Fold::new(set.span, self.size(set), vec![(0, 1)]) };
                return Ok(self.fold_binders(binders, vec![FALSE], &fold, &mut |this, _| {
                    Ok(vec![this.is_element(value, element)?])
                })?[0]);
            }
            ExprKind::Combine(operator, a, b) if is_large => {
                let in_a = self.member(value, a)?;
                return match operator {
                    SetOperator::Union => self.or_else(in_a, |this| this.member(value, b)),
                    SetOperator::Intersection => self.and_then(in_a, |this| this.member(value, b)),
                    SetOperator::Difference => self
                        .and_then(in_a, |this| this.member(value, b).map(|in_b| this.b.not(in_b))),
                };
            }
            ExprKind::Call(routine, arguments) if is_large => {
                let summary = self.summary(*routine);
                let is_table = summary.is_static && types::is_small(types::element(&set.ty));
                if !summary.is_recursive && !is_table {
                    let arguments = self.arguments(arguments)?;
                    return self.enter_function(*routine, arguments, |this, body| {
                        this.member(value, body)
                    });
                }
            }
            _ => {}
        }
        let set = self.set(set)?;
        let fits = self.fits(value, &set.shape);
        self.and_then(fits, |this| {
            let code = this.code(value, &set.shape);
            Ok(this.bit(&set, code))
        })
    }

    fn is_element(&mut self, value: &Val, element: &'a Expr) -> Lowering<Op> {
        let other = self.expression(element)?;
        self.require(&other, element.span)?;
        Ok(self.equal(value, &other))
    }

    pub(super) fn sets_equal(&mut self, a: &'a Expr, b: &'a Expr) -> Lowering<Op> {
        let (span, ty) = (a.span, types::join(&a.ty, &b.ty).unwrap_or_else(|| a.ty.clone()));
        let (a, b) = (self.set_over(a, &ty, false)?, self.set_over(b, &ty, false)?);
        let differences = self.fold_words(
            &a,
            vec![FALSE],
            &Fold::new(span, 30, vec![ANY]),
            &mut |this, any, index| {
                let (a, b) = (this.set_word(&a, index), this.set_word(&b, index));
                let difference = this.b.binary(Binary::Xor, a, b);
                Ok(vec![this.b.binary(Binary::Or, any[0], difference)])
            },
        )?;
        Ok(self.b.with(Binary::Eq, differences[0], 0))
    }

    pub(super) fn count(&mut self, set: &'a Expr) -> Lowering<Op> {
        if types::is_small(types::element(&set.ty)) {
            let (span, set) = (set.span, self.set(set)?);
            return self.cardinality(&set, span);
        }
        let fold = Fold::new(set.span, 4, vec![(0, i64::MAX - 1)]);
        Ok(self.fold(set, vec![FALSE], &fold, &mut |this, count, _| {
            Ok(vec![this.b.with(Binary::Add, count[0], 1)])
        })?[0])
    }

    pub(super) fn cardinality(&mut self, set: &Set, span: Span) -> Lowering<Op> {
        let range = (0, set.shape.count());
        let count = self.fold_words(
            set,
            vec![FALSE],
            &Fold::new(span, 30, vec![range]),
            &mut |this, count, index| {
                let word = this.set_word(set, index);
                let ones = this.b.unary(Unary::CountOnes, word);
                Ok(vec![this.b.binary(Binary::Add, count[0], ones)])
            },
        )?;
        Ok(self.b.narrow(count[0], range))
    }

    pub(super) fn extreme(&mut self, greatest: bool, set: &'a Expr, span: Span) -> Lowering<Val> {
        if let ExprKind::Everything = set.kind {
            let shape = WordRanges::of(&set.ty);
            self.check(Op::Const(i64::from(shape.count() > 0)), span, || Problem::EmptySet, None)?;
            return Ok(Val::Plain {
                defined: TRUE,
                words: shape
                    .iter()
                    .map(|range| Op::Const(if greatest { range.1 } else { range.0 }))
                    .collect(),
            });
        }
        let set = self.set(set)?;
        let last = i64::from(set.shape.set_words()) - 1;
        let fold = Fold { stops: true, ..Fold::new(span, 120, vec![(0, 1), ANY]) };
        let found = self.fold_words(&set, vec![FALSE, FALSE], &fold, &mut |this, _, turn| {
            let index =
                if greatest { this.b.binary(Binary::Sub, Op::Const(last), turn) } else { turn };
            let (word, base) = (this.set_word(&set, index), this.b.with(Binary::Mul, index, 64));
            let zeros = this
                .b
                .unary(if greatest { Unary::LeadingZeros } else { Unary::TrailingZeros }, word);
            let bit =
                if greatest { this.b.binary(Binary::Sub, Op::Const(63), zeros) } else { zeros };
            Ok(vec![this.b.with(Binary::Ne, word, 0), this.b.binary(Binary::Add, base, bit)])
        })?;
        self.check(found[0], span, || Problem::EmptySet, None)?;
        Ok(Val::coded(&set.shape, self.b.narrow(found[1], (0, set.shape.count() - 1))))
    }

    /// The ordinal of the element that has `rank` smaller ones. The set must have that many.
    pub(super) fn nth(&mut self, set: &Set, rank: Op, span: Span) -> Lowering<Op> {
        // Without a branch: the last word that starts at or before the rank is the one.
        let fold = Fold::new(span, 60, vec![ANY; 4]);
        let found = self.fold_words(
            set,
            vec![rank, FALSE, FALSE, FALSE],
            &fold,
            &mut |this, carried, index| {
                let (rest, word, base) =
                    (carried[0], this.set_word(set, index), this.b.with(Binary::Mul, index, 64));
                let reached =
                    if index == FALSE { TRUE } else { this.b.binary(Binary::Le, FALSE, rest) };
                let ones = this.b.unary(Unary::CountOnes, word);
                let left = this.b.binary(Binary::Sub, rest, ones);
                let kept = [rest, word, base]
                    .into_iter()
                    .zip(&carried[1..])
                    .map(|(new, old)| this.b.select(reached, new, *old));
                Ok([left].into_iter().chain(kept).collect())
            },
        )?;
        let bit = self.nth_bit(found[2], found[1], set.shape.count().min(64));
        let code = self.b.binary(Binary::Add, found[3], bit);
        Ok(self.b.narrow(code, (0, set.shape.count() - 1)))
    }

    /// Halves a word of `bits` bits until a table knows the answer.
    fn nth_bit(&mut self, mut word: Op, mut rank: Op, mut bits: i64) -> Op {
        const TABLE_BITS: i64 = 9;
        let mut base = FALSE;
        while bits > TABLE_BITS {
            bits = (bits + 1) / 2;
            let (low, high) = (
                self.b.with(Binary::And, word, !(-1 << bits)),
                self.b.with(Binary::Shr, word, bits),
            );
            let ones = self.b.unary(Unary::CountOnes, low);
            let (is_low, beyond) =
                (self.b.binary(Binary::Lt, rank, ones), self.b.binary(Binary::Sub, rank, ones));
            let skipped = self.b.select(is_low, FALSE, Op::Const(bits));
            (word, rank) = (self.b.select(is_low, low, high), self.b.select(is_low, rank, beyond));
            base = self.b.binary(Binary::Add, base, skipped);
        }
        let row = |rank: i64| {
            (0..1_i64 << bits).map(move |word| {
                (0..bits).filter(|bit| word >> bit & 1 == 1).nth(rank as usize).unwrap_or(0) as u8
            })
        };
        let table = self.constant_data((0..bits.max(1)).flat_map(row).collect());
        let row = self.b.with(Binary::Shl, rank, bits);
        let place = Place { address: self.b.binary(Binary::Add, row, word), ..table };
        let bit = self.b.pure(Pure::Load(Load {
            place,
            bytes: 1,
            range: (0, (bits - 1).max(0)),
            last: -1,
            version: Some(0),
        }));
        self.b.binary(Binary::Add, base, bit)
    }
}
