//! Lanes, and the masks that hold a truth value for each.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::hir::{Expr, ExprKind, Variable};
use crate::ir::{Binary, FALSE, Op, TRUE};
use crate::lower::sets::Set;
use crate::lower::values::Val;
use crate::lower::{Lower, Lowering};

/// A constant for each lane.
pub type Column = Rc<[Val]>;
/// The lanes that still matter, in ascending order.
pub type Active = [usize];

/// The variables of the current routine that differ from lane to lane.
#[derive(Clone)]
pub struct Lanes {
    pub columns: Vec<(Variable, Column)>,
    pub count: usize,
    pub depth: usize,
    pub last_local: u32,
}

/// A truth value per lane. It is false outside the lanes that it was asked for.
pub struct Mask {
    pub words: Vec<Op>,
    /// The lanes in which it can be true, and those in which it is for certain.
    pub maybe: Vec<usize>,
    pub surely: Vec<usize>,
}

pub fn without(lanes: &Active, others: &Active) -> Vec<usize> {
    lanes.iter().copied().filter(|lane| others.binary_search(lane).is_err()).collect()
}

fn merged(a: &Active, b: &Active) -> Vec<usize> {
    let mut all = [a, &without(b, a)].concat();
    all.sort_unstable();
    all
}

impl Lanes {
    pub fn words(&self, lanes: &Active) -> Vec<Op> {
        let mut words = vec![0; self.count.div_ceil(64)];
        lanes.iter().for_each(|lane| words[lane / 64] |= 1 << (lane % 64));
        words.into_iter().map(Op::Const).collect()
    }

    pub fn certain(&self, lanes: Vec<usize>) -> Mask {
        Mask { words: self.words(&lanes), maybe: lanes.clone(), surely: lanes }
    }

    pub fn has(&self, variable: Variable) -> bool {
        self.columns.iter().any(|(own, _)| *own == variable)
    }

    pub fn affect(&self, expr: &Expr) -> bool {
        matches!(expr.kind, ExprKind::Variable(variable) if self.has(variable))
            || crate::with_stack(|| expr.parts().into_iter().any(|part| self.affect(part)))
    }
}

impl Lower<'_> {
    /// For each lane, whether its value is in `set`.
    pub(super) fn gather(
        &mut self,
        set: &Set,
        values: impl Iterator<Item = (usize, Val)>,
        lanes: &Lanes,
    ) -> Mask {
        let mut codes = Vec::new();
        for (lane, value) in values {
            if value != Val::Undef && self.fits(&value, &set.shape) == TRUE {
                codes.push((lane, self.code(&value, &set.shape).constant().unwrap_or(0)));
            }
        }
        self.move_bits(&codes, lanes, &|this, index| this.set_word(set, Op::Const(index)))
    }

    /// Gives each lane the bit at its position in a row of words.
    pub(super) fn move_bits(
        &mut self,
        positions: &[(usize, i64)],
        lanes: &Lanes,
        word_at: &dyn Fn(&mut Self, i64) -> Op,
    ) -> Mask {
        let mut moves = BTreeMap::<(usize, i64, i64), i64>::new();
        for &(lane, position) in positions {
            let distance = position % 64 - lane as i64 % 64;
            *moves.entry((lane / 64, position / 64, distance)).or_default() |= 1 << (lane % 64);
        }
        let mut words = lanes.words(&[]);
        for ((to, from, distance), bits) in moves {
            let word = word_at(self, from);
            let moved = self.b.with(
                if distance >= 0 { Binary::Shr } else { Binary::Shl },
                word,
                distance.abs(),
            );
            let kept = self.b.with(Binary::And, moved, bits);
            words[to] = self.b.binary(Binary::Or, words[to], kept);
        }
        Mask { words, maybe: positions.iter().map(|(lane, _)| *lane).collect(), surely: Vec::new() }
    }

    /// One truth value for all `active` lanes.
    pub(super) fn spread(&mut self, truth: Op, lanes: &Lanes, active: &Active) -> Mask {
        let words = lanes.words(active).into_iter();
        let words = words.map(|word| self.b.select(truth, word, FALSE)).collect();
        let [maybe, surely] = [truth != FALSE, truth == TRUE]
            .map(|holds| if holds { active.to_vec() } else { Vec::new() });
        Mask { words, maybe, surely }
    }

    fn zip_words(&mut self, operation: Binary, a: &[Op], b: &[Op]) -> Vec<Op> {
        a.iter().zip(b).map(|(a, b)| self.b.binary(operation, *a, *b)).collect()
    }

    pub(super) fn complement(&mut self, mask: &Mask, lanes: &Lanes, active: &Active) -> Mask {
        let words = self.zip_words(Binary::Xor, &mask.words, &lanes.words(active));
        Mask { words, maybe: without(active, &mask.surely), surely: without(active, &mask.maybe) }
    }

    pub(super) fn any_of(&mut self, a: &Mask, b: &Mask) -> Mask {
        Mask {
            words: self.zip_words(Binary::Or, &a.words, &b.words),
            maybe: merged(&a.maybe, &b.maybe),
            surely: merged(&a.surely, &b.surely),
        }
    }

    /// `a`, and what `b` gives for the lanes in which `a` can be true.
    pub(super) fn both(
        &mut self,
        a: &Mask,
        b: impl FnOnce(&mut Self, &Active) -> Lowering<Mask>,
    ) -> Lowering<Mask> {
        let b = b(self, &a.maybe)?;
        if a.maybe == a.surely {
            return Ok(b);
        }
        let surely = without(&b.surely, &without(&b.surely, &a.surely));
        Ok(Mask { words: self.zip_words(Binary::And, &a.words, &b.words), maybe: b.maybe, surely })
    }
}
