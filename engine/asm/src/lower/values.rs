//! Values while they are lowered, and the conversions between their forms.

use std::rc::Rc;

use agon_core::{Span, Type, UNDEF, Word};

use super::sets::{Bits, Set};
use super::{Lower, Lowering};
use crate::ir::{ANY, Binary, FALSE, Op, Problem, TRUE};
use crate::types::{self, Range};

/// All that lowering needs of a type that is not a set: the range of each word.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct WordRanges(Rc<[Range]>);

impl std::ops::Deref for WordRanges {
    type Target = [Range];

    fn deref(&self) -> &[Range] {
        &self.0
    }
}

fn size((low, high): Range) -> i64 {
    high.saturating_sub(low).saturating_add(1).max(0)
}

impl WordRanges {
    /// The shape of `ty`, or of its elements.
    pub fn of(ty: &Type) -> WordRanges {
        WordRanges(types::ranges(types::element(ty)).into())
    }

    /// How many values it has, or `i64::MAX` if more.
    pub fn count(&self) -> i64 {
        self.iter().map(|range| size(*range)).fold(1, i64::saturating_mul)
    }

    /// How many words a set over it takes.
    pub fn set_words(&self) -> u32 {
        (self.count() as u64).div_ceil(64).clamp(1, u32::MAX.into()) as u32
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Val {
    Undef,
    /// If it is not `defined`, its words mean nothing.
    Plain {
        defined: Op,
        words: Vec<Op>,
    },
    /// An ordinal of `shape`; the shape's count stands for `undef`. State is stored this way, so
    /// copying, comparing and indexing with it take nothing apart.
    Coded {
        shape: WordRanges,
        code: Op,
    },
    Set(Set),
}

impl Val {
    pub fn word(word: Op) -> Val {
        Val::Plain { defined: TRUE, words: vec![word] }
    }

    pub fn coded(shape: &WordRanges, code: Op) -> Val {
        let Op::Const(mut code) = code else { return Val::Coded { shape: shape.clone(), code } };
        if !(0..shape.count()).contains(&code) {
            return Val::Undef;
        }
        let mut words = vec![FALSE; shape.len()];
        for (word, range) in words.iter_mut().zip(shape.iter()).rev() {
            *word = Op::Const(range.0 + code % size(*range));
            code /= size(*range);
        }
        Val::Plain { defined: TRUE, words }
    }

    pub fn constant(ty: &Type, words: &[Word]) -> Val {
        let constants = words.iter().map(|word| Op::Const(*word));
        match ty {
            Type::Set(_) => {
                Val::Set(Set { shape: WordRanges::of(ty), bits: Bits::Words(constants.collect()) })
            }
            _ => Val::Plain { defined: TRUE, words: constants.collect() },
        }
    }

    pub fn is_constant(&self) -> bool {
        let known = |words: &[Op]| words.iter().all(|word| word.constant().is_some());
        match self {
            Val::Undef => true,
            Val::Plain { defined, words } => *defined == TRUE && known(words),
            Val::Set(Set { bits: Bits::Words(words), .. }) => known(words),
            _ => false,
        }
    }
}

impl Lower<'_> {
    pub(super) fn defined(&mut self, value: &Val) -> Op {
        match value {
            Val::Undef => FALSE,
            Val::Plain { defined, .. } => self.b.settle(*defined),
            Val::Coded { shape, code } => self.b.with(Binary::Lt, *code, shape.count()),
            Val::Set(_) => TRUE,
        }
    }

    pub(super) fn require(&mut self, value: &Val, span: Span) -> Lowering<()> {
        let defined = self.defined(value);
        self.check(defined, span, || Problem::Undefined, None)
    }

    /// The words of a value that is not a set. They mean nothing if it is not defined.
    pub(super) fn words(&mut self, value: &Val) -> Vec<Op> {
        match value {
            Val::Plain { words, .. } => words.iter().map(|word| self.b.settle(*word)).collect(),
            Val::Coded { shape, code } => {
                let (mut words, mut rest) = (vec![FALSE; shape.len()], *code);
                for (index, range) in shape.iter().enumerate().rev() {
                    let (higher, digit) = if index == 0 {
                        (FALSE, rest)
                    } else {
                        self.divide(rest, Op::Const(size(*range).max(1)))
                    };
                    words[index] = self.b.with(Binary::Add, digit, range.0);
                    rest = higher;
                }
                words
            }
            Val::Undef | Val::Set(_) => Vec::new(),
        }
    }

    /// Whether a defined value is one of `shape`'s.
    pub(super) fn fits(&mut self, value: &Val, shape: &WordRanges) -> Op {
        match value {
            Val::Coded { shape: own, .. } if own == shape => TRUE,
            _ if shape.count() == 0 => FALSE,
            _ => {
                self.words(value).into_iter().zip(shape.iter()).fold(TRUE, |all, (word, range)| {
                    let within = self.b.within(word, *range);
                    self.b.binary(Binary::And, all, within)
                })
            }
        }
    }

    /// The ordinal of a value in `shape`. It means nothing unless the value is defined and fits.
    pub(super) fn raw_code(&mut self, value: &Val, shape: &WordRanges) -> Op {
        match value {
            Val::Coded { shape: own, code } if own == shape => *code,
            _ => self.words(value).into_iter().zip(shape.iter()).fold(
                FALSE,
                |code, (word, range)| {
                    let (higher, digit) = (
                        self.b.with(Binary::Mul, code, size(*range)),
                        self.b.with(Binary::Sub, word, range.0),
                    );
                    self.b.binary(Binary::Add, higher, digit)
                },
            ),
        }
    }

    /// The ordinal of a value that is known here to be defined and to fit.
    pub(super) fn code(&mut self, value: &Val, shape: &WordRanges) -> Op {
        let code = self.raw_code(value, shape);
        self.b.narrow(code, (0, shape.count() - 1))
    }

    /// Fails if a value of type `found` is defined but not of type `wanted`.
    pub(super) fn check_fit(
        &mut self,
        value: &Val,
        found: &Type,
        wanted: &Type,
        span: Span,
    ) -> Lowering<()> {
        let shape = WordRanges::of(wanted);
        let (defined, fits) = (self.defined(value), self.fits(value, &shape));
        let undefined = self.b.not(defined);
        let acceptable = self.b.binary(Binary::Or, undefined, fits);
        self.check(
            acceptable,
            span,
            || Problem::OutOfRange(wanted.to_string()),
            Some((found, value)),
        )
    }

    /// Whether a value of `ty` is defined, then its words; or a set's word or address. Two
    /// branches can merge these.
    pub(super) fn flatten(&mut self, value: &Val, ty: &Type, span: Span) -> Lowering<Vec<Op>> {
        Ok(match value {
            Val::Set(set) => vec![self.set_handle(set, span)?],
            Val::Undef => [FALSE]
                .into_iter()
                .chain(
                    WordRanges::of(ty).iter().map(|range| Op::Const(range.1.min(0).max(range.0))),
                )
                .collect(),
            _ => [self.defined(value)].into_iter().chain(self.words(value)).collect(),
        })
    }

    pub(super) fn unflatten(&mut self, mut flat: Vec<Op>, ty: &Type) -> Val {
        match (ty, self.b.settle(flat.remove(0))) {
            (Type::Set(_), handle) => Val::Set(Set::from_handle(WordRanges::of(ty), handle)),
            (_, FALSE) => Val::Undef,
            (_, defined) => Val::Plain { defined, words: flat },
        }
    }

    /// The ranges of what [`Lower::flatten`] gives. A word that means nothing can be anything.
    pub(super) fn flat_ranges(ty: &Type) -> Vec<Range> {
        match ty {
            Type::Set(_) => vec![ANY],
            _ => [(0, 1)].into_iter().chain(WordRanges::of(ty).iter().map(|_| ANY)).collect(),
        }
    }

    /// A value of `ty` as the host takes it.
    pub(super) fn interface_words(&mut self, value: &Val, ty: &Type) -> Vec<Op> {
        match value {
            Val::Undef => vec![Op::Const(UNDEF); ty.width()],
            Val::Set(set) => (0..set.shape.set_words())
                .map(|index| self.set_word(set, Op::Const(index.into())))
                .collect(),
            _ => {
                let defined = self.defined(value);
                self.words(value)
                    .into_iter()
                    .map(|word| self.b.select(defined, word, Op::Const(UNDEF)))
                    .collect()
            }
        }
    }

    /// A value of `ty` as its [cells](crate::layout::Cells); a large set as its address.
    pub(super) fn cells(&mut self, value: &Val, ty: &Type, span: Span) -> Lowering<Vec<Op>> {
        Ok(match (value, ty.count()) {
            (Val::Set(set), _) => vec![self.set_handle(set, span)?],
            (Val::Coded { shape, code }, Some(_)) if *shape == WordRanges::of(ty) => vec![*code],
            (_, Some(count)) => {
                let (defined, code) =
                    (self.defined(value), self.raw_code(value, &WordRanges::of(ty)));
                let cell = self.b.select(defined, code, Op::Const(count as i64));
                vec![self.b.narrow(cell, (0, count as i64))]
            }
            _ => self.interface_words(value, ty),
        })
    }

    /// The ranges of what [`Lower::cells`] gives.
    pub(super) fn cell_ranges(ty: &Type, optional: bool) -> Vec<Range> {
        match (ty, ty.count()) {
            (Type::Set(_), _) => vec![Set::handle_range(&WordRanges::of(ty))],
            (_, Some(count)) => vec![(0, (count as i64 - i64::from(!optional)).max(0))],
            _ if optional => vec![ANY; ty.width()],
            _ => types::ranges(ty),
        }
    }

    pub(super) fn value_of_cells(&mut self, cells: Vec<Op>, ty: &Type) -> Val {
        match (ty, ty.count()) {
            (Type::Set(_), _) => Val::Set(Set::from_handle(WordRanges::of(ty), cells[0])),
            (_, Some(_)) => Val::coded(&WordRanges::of(ty), cells[0]),
            _ => self.value_of_words(cells),
        }
    }

    /// The value whose words, as the host gives them, are these.
    pub(super) fn value_of_words(&mut self, words: Vec<Op>) -> Val {
        match self.b.with(Binary::Ne, words[0], UNDEF) {
            FALSE => Val::Undef,
            defined => Val::Plain { defined, words },
        }
    }

    pub(super) fn equal(&mut self, a: &Val, b: &Val) -> Op {
        match (a, b) {
            (Val::Undef, other) | (other, Val::Undef) => {
                let defined = self.defined(other);
                self.b.not(defined)
            }
            (Val::Coded { shape, code }, Val::Coded { shape: other, code: other_code })
                if shape == other =>
            {
                self.b.binary(Binary::Eq, *code, *other_code)
            }
            // One comparison, and what it compares with is often the same all through a loop.
            (Val::Coded { shape, code }, plain @ Val::Plain { .. })
            | (plain @ Val::Plain { .. }, Val::Coded { shape, code }) => {
                let (defined, fits, own) =
                    (self.defined(plain), self.fits(plain, shape), self.raw_code(plain, shape));
                let own = self.b.select(fits, own, Op::Const(-1));
                let own = self.b.select(defined, own, Op::Const(shape.count()));
                self.b.binary(Binary::Eq, *code, own)
            }
            _ => {
                let (a_defined, b_defined) = (self.defined(a), self.defined(b));
                let same =
                    self.words(a).into_iter().zip(self.words(b)).fold(b_defined, |all, (a, b)| {
                        let same = self.b.binary(Binary::Eq, a, b);
                        self.b.binary(Binary::And, all, same)
                    });
                let b_undefined = self.b.not(b_defined);
                self.b.select(a_defined, same, b_undefined)
            }
        }
    }

    /// Whether `a` comes before `b`: by the first words, then the second, and so on.
    pub(super) fn less(&mut self, a: &[Op], b: &[Op]) -> Op {
        a.iter().zip(b).rev().fold(FALSE, |later, (a, b)| {
            let (less, same) =
                (self.b.binary(Binary::Lt, *a, *b), self.b.binary(Binary::Eq, *a, *b));
            let tied = self.b.binary(Binary::And, same, later);
            self.b.binary(Binary::Or, less, tied)
        })
    }
}
