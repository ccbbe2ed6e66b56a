//! Sets as bit masks, and the expressions that make them.

use std::rc::Rc;

use agon_core::{Diagnostic, Span, Type, Word};

use super::loops::Fold;
use super::values::{Val, WordRanges};
use super::{Lower, Lowering};
use crate::hir::{Expr, ExprKind, SetOperator};
use crate::ir::{ANY, Binary, FALSE, Op, Place, Problem, Statement, TRUE};
use crate::types::{self, MAX_UNIVERSE, Range};

/// One bit per ordinal of `shape`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Set {
    pub shape: WordRanges,
    pub bits: Bits,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Bits {
    /// One word, or several constant ones.
    Words(Rc<[Op]>),
    Memory(Place),
}

impl Set {
    /// The set that [`Lower::set_handle`] stands for.
    pub fn from_handle(shape: WordRanges, handle: Op) -> Set {
        let bits = if shape.set_words() == 1 {
            Bits::Words([handle].into())
        } else {
            Bits::Memory(Place::at(handle))
        };
        Set { shape, bits }
    }

    pub fn handle_range(shape: &WordRanges) -> Range {
        if shape.count() < 64 { (0, !(-1 << shape.count())) } else { ANY }
    }

    pub fn full(shape: &WordRanges) -> Set {
        let word = |index: u32| {
            u64::MAX.checked_shr(64 - (shape.count() as u32 - 64 * index).min(64)).unwrap_or(0)
        };
        Set {
            shape: shape.clone(),
            bits: Bits::Words(
                (0..shape.set_words()).map(|index| Op::Const(word(index) as i64)).collect(),
            ),
        }
    }

    pub fn constant_words(&self) -> Option<Vec<Word>> {
        let Bits::Words(words) = &self.bits else { return None };
        words.iter().map(|word| word.constant()).collect()
    }
}

/// The universe that a set is to be made in, and what happens to elements outside it.
#[derive(Clone, Copy)]
struct SetUniverse<'t> {
    ty: &'t Type,
    shape: &'t WordRanges,
    /// They are left out; otherwise they are an error.
    clips: bool,
}

/// A set that is being filled: in `place`, or else in words that are carried along.
struct PartialSet<'t> {
    target: SetUniverse<'t>,
    place: Option<Place>,
    fold: Fold,
}

impl<'a> Lower<'a> {
    /// A set expression's value, over its own element type.
    pub(super) fn set(&mut self, expr: &'a Expr) -> Lowering<Set> {
        self.set_over(expr, &expr.ty, false)
    }

    /// A set expression's value as one of type `ty`.
    pub(super) fn set_over(&mut self, expr: &'a Expr, ty: &Type, clips: bool) -> Lowering<Set> {
        require_small(ty, expr.span)?;
        self.set_in(expr, SetUniverse { ty: types::element(ty), shape: &WordRanges::of(ty), clips })
    }

    fn set_in(&mut self, expr: &'a Expr, target: SetUniverse<'_>) -> Lowering<Set> {
        let is_built = matches!(
            expr.kind,
            ExprKind::Range(..)
                | ExprKind::Set(_)
                | ExprKind::Filter(..)
                | ExprKind::Image(..)
                | ExprKind::Everything
        );
        if is_built
            && let Some(Val::Set(set)) =
                self.closed(expr, |this| this.set_kind(expr, target).map(Val::Set))?
        {
            return Ok(set);
        }
        self.descend(expr.span, |this| this.set_kind(expr, target))
    }

    fn set_kind(&mut self, expr: &'a Expr, target: SetUniverse<'_>) -> Lowering<Set> {
        let (span, own) = (expr.span, types::element(&expr.ty));
        let is_own = WordRanges::of(own) == *target.shape;
        let set = match &expr.kind {
            ExprKind::Everything if is_own => Set::full(target.shape),
            ExprKind::Filter(variable, domain, condition)
                if let Some(set) = self.filter_by_lanes(*variable, domain, condition)? =>
            {
                set
            }
            ExprKind::Everything | ExprKind::Range(..) | ExprKind::Filter(..) => {
                let (filling, words) = self.start_filling(target, span, 4)?;
                let words = self.fold(expr, words, &filling.fold, &mut |this, words, value| {
                    this.add(&filling, words, &value, own, span)
                })?;
                filling.finish(words)
            }
            ExprKind::Set(elements) => {
                let (filling, mut words) = self.start_filling(target, span, 0)?;
                for element in elements {
                    let value = self.expression(element)?;
                    words = self.add(&filling, words, &value, &element.ty, element.span)?;
                }
                filling.finish(words)
            }
            ExprKind::Image(binders, element) => {
                let size = self.size(expr);
                let (filling, words) = self.start_filling(target, span, size)?;
                let words =
                    self.fold_binders(binders, words, &filling.fold, &mut |this, words| {
                        let value = this.expression(element)?;
                        this.add(&filling, words, &value, own, element.span)
                    })?;
                filling.finish(words)
            }
            ExprKind::Combine(operator, a, b)
                if is_own
                    || target.clips
                    || *operator == SetOperator::Union
                    || !types::is_small(own) =>
            {
                let clipped = SetUniverse { clips: true, ..target };
                let a = self.set_in(
                    a,
                    if is_own && *operator == SetOperator::Intersection { clipped } else { target },
                )?;
                let b =
                    self.set_in(b, if *operator == SetOperator::Union { target } else { clipped })?;
                self.combine(*operator, &a, &b, span)?
            }
            ExprKind::Combine(..) => self.set(expr)?,
            ExprKind::Fit(inner) => self.set_over(inner, &expr.ty, false)?,
            ExprKind::If(condition, then, otherwise) => {
                let condition = self.scalar(condition)?;
                if let Op::Const(value) = condition {
                    return self.set_in(if value != 0 { then } else { otherwise }, target);
                }
                let arm = |arm: &'a Expr| {
                    move |this: &mut Self| {
                        Ok(vec![
                            this.set_in(arm, target).and_then(|set| this.set_handle(&set, span))?,
                        ])
                    }
                };
                Set::from_handle(
                    target.shape.clone(),
                    self.branch(condition, arm(then), arm(otherwise))?[0],
                )
            }
            ExprKind::Let(variable, value, body) => {
                self.variables[*variable] = self.kept(value)?;
                self.set_in(body, target)?
            }
            // Its own universe is too large, but the target's is not.
            ExprKind::Call(routine, arguments)
                if !types::is_small(own) && !self.summary(*routine).is_recursive =>
            {
                let arguments = self.arguments(arguments)?;
                self.enter_function(*routine, arguments, |this, body| this.set_in(body, target))?
            }
            _ => match self.expression(expr)? {
                Val::Set(set) => set,
                _ => unreachable!("the checker gives this a set's type"),
            },
        };
        if set.shape == *target.shape {
            return Ok(set);
        }
        let convert = |this: &mut Self| {
            let (filling, words) = this.start_filling(target, span, 8)?;
            let words = this.fold_set(&set, words, &filling.fold, &mut |this, words, value| {
                this.add(&filling, words, &value, own, span)
            })?;
            Ok(filling.finish(words))
        };
        let folded =
            if set.constant_words().is_some() { self.fold_constant(convert)? } else { None };
        folded.map_or_else(|| convert(self), Ok)
    }

    fn start_filling<'t>(
        &mut self,
        target: SetUniverse<'t>,
        span: Span,
        size: usize,
    ) -> Lowering<(PartialSet<'t>, Vec<Op>)> {
        let words = target.shape.set_words();
        if words == 1 || self.folding.is_some() {
            let fold = Fold::new(span, size, vec![Set::handle_range(target.shape)]);
            return Ok((PartialSet { target, place: None, fold }, vec![FALSE; words as usize]));
        }
        let place = self.scratch(words * 8, span)?;
        self.b.push(Statement::Clear { place, bytes: words * 8 });
        Ok((
            PartialSet { target, place: Some(place), fold: Fold::new(span, size, Vec::new()) },
            Vec::new(),
        ))
    }

    fn add(
        &mut self,
        filling: &PartialSet<'_>,
        words: Vec<Op>,
        value: &Val,
        ty: &Type,
        span: Span,
    ) -> Lowering<Vec<Op>> {
        let target = filling.target;
        self.require(value, span)?;
        let fits = self.fits(value, target.shape);
        if !target.clips {
            self.check(
                fits,
                span,
                || Problem::OutOfRange(target.ty.to_string()),
                Some((ty, value)),
            )?;
        }
        self.provided(fits, words, |this, mut words| {
            let code = this.code(value, target.shape);
            match filling.place {
                Some(place) => this.change_bit(place, 8, code, true),
                None => {
                    let word = &mut words[code.constant().map_or(0, |code| code as usize / 64)];
                    let bit = this.b.binary(Binary::Shl, TRUE, code);
                    *word = this.b.binary(Binary::Or, *word, bit);
                }
            }
            Ok(words)
        })
    }

    /// Sets or clears a bit in memory. A set of several words has cells of 8 `bytes`.
    pub(super) fn change_bit(&mut self, place: Place, bytes: u32, code: Op, sets: bool) {
        let index = if bytes == 8 { self.b.with(Binary::Shr, code, 6) } else { FALSE };
        let place = self.word_place(place, index);
        let (old, bit) = (self.b.load(place, bytes, ANY), self.b.binary(Binary::Shl, TRUE, code));
        let new = self.combine_words(
            if sets { SetOperator::Union } else { SetOperator::Difference },
            old,
            bit,
        );
        self.b.store(place, bytes, new);
    }

    pub(super) fn word_place(&mut self, place: Place, index: Op) -> Place {
        match self.b.with(Binary::Mul, index, 8) {
            Op::Const(offset @ 0..=0xffff_ffff) => place.plus(offset as u32),
            offset => Place { address: self.b.binary(Binary::Add, place.address, offset), ..place },
        }
    }

    /// Where the words of a set of several lie.
    pub(super) fn set_place(&mut self, set: &Set) -> Place {
        match set.bits {
            Bits::Memory(place) => place,
            Bits::Words(_) => self.constant_data(
                set.constant_words().into_iter().flatten().flat_map(Word::to_le_bytes).collect(),
            ),
        }
    }

    pub(super) fn set_word(&mut self, set: &Set, index: Op) -> Op {
        match (&set.bits, self.b.settle(index)) {
            (Bits::Words(words), _) if words.len() == 1 => words[0],
            (Bits::Words(words), Op::Const(index)) => {
                words.get(index as usize).copied().unwrap_or(FALSE)
            }
            _ => {
                let place = self.set_place(set);
                let place = self.word_place(place, index);
                self.b.load(place, 8, ANY)
            }
        }
    }

    /// The same set, outside the state.
    pub(super) fn detach(&mut self, set: Set, span: Span) -> Lowering<Set> {
        let Bits::Memory(from @ Place { region: Some(_), .. }) = set.bits else { return Ok(set) };
        let to = self.scratch(set.shape.set_words() * 8, span)?;
        self.copy(to, from, set.shape.set_words() * 8);
        Ok(Set { bits: Bits::Memory(to), ..set })
    }

    /// A set in one operand: its word, or the address of its words outside the state.
    pub(super) fn set_handle(&mut self, set: &Set, span: Span) -> Lowering<Op> {
        if set.shape.set_words() == 1 {
            return Ok(self.set_word(set, FALSE));
        }
        let set = self.detach(set.clone(), span)?;
        let place = self.set_place(&set);
        Ok(self.b.with(Binary::Add, place.address, place.offset.into()))
    }

    pub(super) fn combine_words(&mut self, operator: SetOperator, a: Op, b: Op) -> Op {
        match operator {
            SetOperator::Union => self.b.binary(Binary::Or, a, b),
            SetOperator::Intersection => self.b.binary(Binary::And, a, b),
            SetOperator::Difference => {
                let others = self.b.with(Binary::Xor, b, -1);
                self.b.binary(Binary::And, a, others)
            }
        }
    }

    /// The set with these words.
    pub(super) fn set_of_words(
        &mut self,
        shape: &WordRanges,
        words: Vec<Op>,
        span: Span,
    ) -> Lowering<Set> {
        if words.len() == 1 || words.iter().all(|word| word.constant().is_some()) {
            return Ok(Set { shape: shape.clone(), bits: Bits::Words(words.into()) });
        }
        let place = self.scratch(words.len() as u32 * 8, span)?;
        self.store_words(place, &words);
        Ok(Set { shape: shape.clone(), bits: Bits::Memory(place) })
    }

    fn combine(&mut self, operator: SetOperator, a: &Set, b: &Set, span: Span) -> Lowering<Set> {
        let count = a.shape.set_words();
        let word = |this: &mut Self, index: Op| {
            let (a, b) = (this.set_word(a, index), this.set_word(b, index));
            this.combine_words(operator, a, b)
        };
        if count <= 8 || matches!((&a.bits, &b.bits), (Bits::Words(_), Bits::Words(_))) {
            let words = (0..count).map(|index| word(self, Op::Const(index.into()))).collect();
            return self.set_of_words(&a.shape, words, span);
        }
        let place = self.scratch(count * 8, span)?;
        self.fold_words(
            a,
            Vec::new(),
            &Fold::new(span, 40, Vec::new()),
            &mut |this, none, index| {
                let (place, word) = (this.word_place(place, index), word(this, index));
                this.b.store(place, 8, word);
                Ok(none)
            },
        )?;
        Ok(Set { shape: a.shape.clone(), bits: Bits::Memory(place) })
    }

    /// Goes through the positions of a set's words.
    pub(super) fn fold_words(
        &mut self,
        set: &Set,
        carried: Vec<Op>,
        fold: &Fold,
        visit: super::loops::Visit<'_, 'a, Op>,
    ) -> Lowering<Vec<Op>> {
        self.fold_range(
            (FALSE, Op::Const(i64::from(set.shape.set_words()) - 1)),
            carried,
            fold,
            visit,
        )
    }
}

impl PartialSet<'_> {
    fn finish(&self, words: Vec<Op>) -> Set {
        Set {
            shape: self.target.shape.clone(),
            bits: self.place.map_or_else(|| Bits::Words(words.into()), Bits::Memory),
        }
    }
}

pub fn require_small(ty: &Type, span: Span) -> Lowering<()> {
    let element = types::element(ty);
    if types::is_small(element) {
        return Ok(());
    }
    let error =
        Diagnostic::error(format!("this set could hold any `{element}`, which is too many values"))
            .at(span);
    Err(error.hint(format!("a set's elements come from at most {MAX_UNIVERSE} values: intersect it with a small type, as in `Cell & {{…}}`")).into())
}
