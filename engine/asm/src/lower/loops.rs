//! Going through a set in ascending order, unrolled or in a loop, carrying some words along.

use agon_core::{Span, Type};

use super::sets::Set;
use super::values::{Val, WordRanges};
use super::{Lower, Lowering};
use crate::hir::{Binders, Expr, ExprKind, Variable};
use crate::ir::{ANY, Binary, FALSE, Local, Op, Statement, TRUE, Unary};
use crate::types::Range;

/// The most code that unrolling may make of one place, and the most copies at one level.
const UNROLLED_SIZE: usize = 480;
const UNROLLED_COPIES: usize = 16;
/// Loops that go round no more often than this in all need not be counted at run time.
const FREE_ROUNDS: u64 = 4096;

/// A loop that runs around the current place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Loop {
    /// It differs from round to round.
    pub key: Option<Op>,
    /// Locals below this are the same in every round.
    pub first_local: Local,
    pub rounds: u64,
}

/// What is known in advance about a walk through a set.
#[derive(Clone)]
pub struct Fold {
    pub span: Span,
    pub size: usize,
    /// The ranges of the carried words.
    pub ranges: Vec<Range>,
    /// The walk ends once the first carried word is true.
    pub stops: bool,
}

impl Fold {
    pub fn new(span: Span, size: usize, ranges: Vec<Range>) -> Fold {
        Fold { span, size, ranges, stops: false }
    }
}

pub type LoopBody<'f, 'a> = &'f mut dyn FnMut(&mut Lower<'a>, Vec<Op>) -> Lowering<Vec<Op>>;
pub type Visit<'f, 'a, T> = &'f mut dyn FnMut(&mut Lower<'a>, Vec<Op>, T) -> Lowering<Vec<Op>>;
type Round<'f, 'a> = &'f mut dyn FnMut(&mut Lower<'a>, Vec<Op>, Op) -> Lowering<([Op; 2], Vec<Op>)>;

impl<'a> Lower<'a> {
    pub(super) fn fold_binders(
        &mut self,
        binders: &'a Binders,
        carried: Vec<Op>,
        fold: &Fold,
        body: LoopBody<'_, 'a>,
    ) -> Lowering<Vec<Op>> {
        self.fold_variables(&binders.variables, carried, fold, &mut |this, carried| {
            let guard = binders.guard.as_ref().map_or(Ok(TRUE), |guard| this.scalar(guard))?;
            this.provided(guard, carried, &mut *body)
        })
    }

    fn fold_variables(
        &mut self,
        variables: &'a [(Variable, Expr)],
        carried: Vec<Op>,
        fold: &Fold,
        body: LoopBody<'_, 'a>,
    ) -> Lowering<Vec<Op>> {
        let Some(((variable, domain), rest)) = variables.split_first() else {
            return body(self, carried);
        };
        self.fold(domain, carried, fold, &mut |this, carried, value| {
            this.variables[*variable] = value;
            this.descend(fold.span, |this| this.fold_variables(rest, carried, fold, body))
        })
    }

    pub(super) fn fold(
        &mut self,
        domain: &'a Expr,
        carried: Vec<Op>,
        fold: &Fold,
        visit: Visit<'_, 'a, Val>,
    ) -> Lowering<Vec<Op>> {
        let shape = WordRanges::of(&domain.ty);
        match &domain.kind {
            ExprKind::Everything if shape.count() < i64::MAX => {
                self.fold_shape(&shape, carried, fold, visit)
            }
            ExprKind::Range(low, high) => {
                let (low, high) = (self.scalar(low)?, self.scalar(high)?);
                self.fold_range((low, high), carried, fold, &mut |this, carried, number| {
                    visit(this, carried, Val::word(number))
                })
            }
            ExprKind::Set(elements) if elements.len() == 1 => {
                let value = self.expression(&elements[0])?;
                self.require(&value, elements[0].span)?;
                visit(self, carried, value)
            }
            ExprKind::Filter(variable, inner, condition) => {
                if let Some(set) = self.filter_by_lanes(*variable, inner, condition)? {
                    return self.fold_set(&set, carried, fold, visit);
                }
                let fold =
                    Fold { size: fold.size.saturating_add(self.size(condition)), ..fold.clone() };
                self.fold(inner, carried, &fold, &mut |this, carried, value| {
                    this.variables[*variable] = value.clone();
                    let condition = this.scalar(condition)?;
                    this.provided(condition, carried, |this, carried| visit(this, carried, value))
                })
            }
            _ => {
                let set = self.set(domain)?;
                let set = self.detach(set, domain.span)?;
                self.fold_set(&set, carried, fold, visit)
            }
        }
    }

    pub(super) fn fold_shape(
        &mut self,
        shape: &WordRanges,
        carried: Vec<Op>,
        fold: &Fold,
        visit: Visit<'_, 'a, Val>,
    ) -> Lowering<Vec<Op>> {
        self.fold_range(
            (FALSE, Op::Const(shape.count() - 1)),
            carried,
            fold,
            &mut |this, carried, code| visit(this, carried, Val::coded(shape, code)),
        )
    }

    fn unrolls(&self, count: u64, fold: &Fold) -> bool {
        let size =
            (count as usize).saturating_mul(fold.size.max(4)).saturating_mul(self.function.copies);
        self.folding.is_some()
            || count <= 1
            || self.optimises() && count <= UNROLLED_COPIES as u64 && size <= UNROLLED_SIZE
    }

    fn unroll(
        &mut self,
        items: &mut dyn Iterator<Item = i64>,
        count: u64,
        mut carried: Vec<Op>,
        fold: &Fold,
        visit: Visit<'_, 'a, Op>,
    ) -> Lowering<Vec<Op>> {
        let copies = self.function.copies;
        self.function.copies = copies.saturating_mul(count as usize);
        let result = (|| {
            for item in items {
                let stopped = if fold.stops { self.b.settle(carried[0]) } else { FALSE };
                carried = match stopped {
                    TRUE => break,
                    FALSE => {
                        self.descend(fold.span, |this| visit(this, carried, Op::Const(item)))?
                    }
                    _ => {
                        let [done, going] =
                            [TRUE, FALSE].map(|flag| [&[flag], &carried[1..]].concat());
                        self.branch(
                            stopped,
                            |_| Ok(done),
                            |this| visit(this, going, Op::Const(item)),
                        )?
                    }
                };
            }
            Ok(carried)
        })();
        self.function.copies = copies;
        result
    }

    pub(super) fn fold_range(
        &mut self,
        (low, high): (Op, Op),
        carried: Vec<Op>,
        fold: &Fold,
        visit: Visit<'_, 'a, Op>,
    ) -> Lowering<Vec<Op>> {
        let range = (self.b.range(low).0, self.b.range(high).1);
        let rounds =
            if range.0 > range.1 { 0 } else { range.1.abs_diff(range.0).saturating_add(1) };
        if rounds == 0
            || self.b.settle(low).constant().is_some()
                && self.b.settle(high).constant().is_some()
                && self.unrolls(rounds, fold)
        {
            return self.unroll(&mut (range.0..=range.1), rounds, carried, fold, visit);
        }
        let (first_local, starts) = (self.b.locals(), self.b.binary(Binary::Le, low, high));
        self.provided(starts, carried, |this, carried| {
            this.repeat(low, carried, fold, &mut |this, carried, cursor| {
                let number = this.b.narrow(cursor, range);
                let carried = this.round(
                    Loop { key: Some(number), first_local, rounds },
                    fold.span,
                    |this| visit(this, carried, number),
                )?;
                Ok((
                    [this.b.binary(Binary::Le, high, number), this.b.with(Binary::Add, number, 1)],
                    carried,
                ))
            })
        })
    }

    pub(super) fn fold_set(
        &mut self,
        set: &Set,
        carried: Vec<Op>,
        fold: &Fold,
        visit: Visit<'_, 'a, Val>,
    ) -> Lowering<Vec<Op>> {
        let (shape, count) = (&set.shape, set.shape.count());
        if let Some(words) = set.constant_words() {
            let elements = Type::elements(&words).count() as u64;
            if self.unrolls(elements, fold) {
                let mut codes = Type::elements(&words).map(|code| code as i64);
                return self.unroll(
                    &mut codes,
                    elements,
                    carried,
                    fold,
                    &mut |this, carried, code| visit(this, carried, Val::coded(shape, code)),
                );
            }
        } else if count <= 4 && self.unrolls(count as u64, fold) {
            return self.unroll(
                &mut (0..count),
                count as u64,
                carried,
                fold,
                &mut |this, carried, code| {
                    let is_member = this.bit(set, code);
                    this.provided(is_member, carried, |this, carried| {
                        visit(this, carried, Val::coded(shape, code))
                    })
                },
            );
        }
        let (first_local, last_word) =
            (self.b.locals(), Op::Const(i64::from(shape.set_words()) - 1));
        let by_words = Fold { size: usize::MAX, ..fold.clone() };
        self.fold_range((FALSE, last_word), carried, &by_words, &mut |this, carried, index| {
            // The rounds of both loops are counted once, by element.
            let of_words =
                if index.constant().is_none() { this.function.loops.pop() } else { None };
            let (word, base) = (this.set_word(set, index), this.b.with(Binary::Mul, index, 64));
            let starts = this.b.with(Binary::Ne, word, 0);
            let carried = this.provided(starts, carried, |this, carried| {
                this.repeat(word, carried, fold, &mut |this, carried, rest| {
                    let bit = this.b.unary(Unary::TrailingZeros, rest);
                    let code = this.b.binary(Binary::Add, base, bit);
                    let code = this.b.narrow(code, (0, count - 1));
                    let each = Loop { key: Some(code), first_local, rounds: count as u64 };
                    let carried = this.round(each, fold.span, |this| {
                        visit(this, carried, Val::coded(shape, code))
                    })?;
                    let lower_bits = this.b.with(Binary::Sub, rest, 1);
                    let rest = this.b.binary(Binary::And, rest, lower_bits);
                    Ok(([this.b.with(Binary::Eq, rest, 0), rest], carried))
                })
            });
            this.function.loops.extend(of_words);
            carried
        })
    }

    /// Lowers one round of a loop.
    pub(super) fn round<T>(
        &mut self,
        each: Loop,
        span: Span,
        body: impl FnOnce(&mut Self) -> Lowering<T>,
    ) -> Lowering<T> {
        self.function.loops.push(each);
        let rounds =
            self.function.loops.iter().map(|outer| outer.rounds).fold(1, u64::saturating_mul);
        let is_counted = rounds > FREE_ROUNDS || self.function.frame.is_some();
        let result = if is_counted { self.charge(span) } else { Ok(()) }.and_then(|()| body(self));
        self.function.loops.pop();
        result
    }

    /// A loop that runs at least once. `round` gets the carried words and the cursor; it gives
    /// whether that was the last round, the next cursor, and the carried words.
    pub(super) fn repeat(
        &mut self,
        cursor: Op,
        carried: Vec<Op>,
        fold: &Fold,
        round: Round<'_, 'a>,
    ) -> Lowering<Vec<Op>> {
        let cursor = self.b.variable(cursor);
        let variables: Vec<Local> = carried.into_iter().map(|word| self.b.variable(word)).collect();
        let read = |this: &mut Self| {
            variables
                .iter()
                .zip(&fold.ranges)
                .map(|(variable, range)| this.b.read(*variable, *range))
                .collect()
        };
        let (body, _) = self.block(|this| {
            let (mut carried, current): (Vec<Op>, Op) = (read(this), this.b.read(cursor, ANY));
            if fold.stops {
                carried[0] = FALSE;
            }
            let ([is_last, next], carried) = round(this, carried, current)?;
            let stops = carried.first().copied().filter(|_| fold.stops);
            variables
                .iter()
                .zip(carried)
                .for_each(|(variable, word)| this.b.push(Statement::Assign(*variable, word)));
            stops.into_iter().chain([is_last]).for_each(|condition| this.break_if(condition));
            this.b.push(Statement::Assign(cursor, next));
            Ok(())
        })?;
        self.b.push(Statement::Loop(body));
        Ok(read(self))
    }
}
