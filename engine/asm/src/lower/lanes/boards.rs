//! `board(f(x)) = v` for all `x`: vector comparisons turn a function's bytes into a mask.

use agon_core::Type;

use super::masks::{Active, Lanes, Mask};
use crate::hir::{Expr, ExprKind, StoredId};
use crate::ir::{Binary, FALSE, Load, MATCHED_BYTES, Op, Pure};
use crate::lower::values::{Val, WordRanges};
use crate::lower::{Lower, Lowering, NoValue};

/// The most different constants that are compared with a value one by one.
const MAX_CONSTANTS: usize = 4;
/// A byte that is no value's ordinal, and does not stand for `undef` either.
const NO_VALUE: i64 = 255;

impl<'a> Lower<'a> {
    /// The lanes in which `expr` equals `goal`.
    pub(super) fn mask_of_equal(
        &mut self,
        expr: &'a Expr,
        goal: &Val,
        lanes: &Lanes,
        active: &Active,
    ) -> Lowering<Mask> {
        self.within_budget(lanes)?;
        if active.is_empty() {
            return Ok(lanes.certain(Vec::new()));
        }
        if !lanes.affect(expr) {
            let value = self.harmless(|this| this.expression(expr))?;
            let truth = self.equal(&value, goal);
            return Ok(self.spread(truth, lanes, active));
        }
        if self.is_static_per_lane(expr, lanes) {
            let values = self.per_lane(expr, lanes, active, |this| this.expression(expr))?;
            return self.constants_equal(active.iter().copied().zip(values).collect(), goal, lanes);
        }
        self.descend(expr.span, |this| match &expr.kind {
            ExprKind::Read(stored, arguments) => {
                this.locations_equal((*stored, arguments), goal, lanes, active)
            }
            _ => this.look_through(expr, lanes, active, &|this, expr, lanes, active| {
                this.mask_of_equal(expr, goal, lanes, active)
            }),
        })
    }

    fn constants_equal(
        &mut self,
        mut values: Vec<(usize, Val)>,
        goal: &Val,
        lanes: &Lanes,
    ) -> Lowering<Mask> {
        let mut mask = lanes.certain(Vec::new());
        for _ in 0..MAX_CONSTANTS {
            let Some((_, value)) = values.first().cloned() else { break };
            let alike = values.extract_if(.., |(_, own)| *own == value);
            let alike: Vec<usize> = alike.map(|(lane, _)| lane).collect();
            let truth = self.equal(&value, goal);
            let more = self.spread(truth, lanes, &alike);
            mask = self.any_of(&mask, &more);
        }
        if values.is_empty() { Ok(mask) } else { Err(NoValue::GaveUp) }
    }

    fn locations_equal(
        &mut self,
        (id, arguments): (StoredId, &'a [Expr]),
        goal: &Val,
        lanes: &Lanes,
        active: &Active,
    ) -> Lowering<Mask> {
        let stored = &self.definitions.stored[id];
        let shape = WordRanges::of(&stored.ty);
        if matches!(stored.ty, Type::Set(_)) || shape.count() >= NO_VALUE {
            return Err(NoValue::GaveUp);
        }
        // A location lies at a base that all lanes share, plus a constant of the lane's own.
        let mut shared = Vec::new();
        let mut own = vec![vec![FALSE; arguments.len()]; active.len()];
        for (index, (argument, ty)) in arguments.iter().zip(&stored.parameters).enumerate() {
            let ordinal = |this: &mut Self| this.ordinal(argument, ty);
            shared.push(if lanes.affect(argument) {
                let codes = self.per_lane(argument, lanes, active, ordinal)?;
                own.iter_mut().zip(codes).for_each(|(own, code)| own[index] = code);
                FALSE
            } else {
                self.harmless(ordinal)?
            });
        }
        let mut positions = Vec::new();
        for (lane, codes) in active.iter().zip(&own) {
            positions
                .push((*lane, self.place(id, codes).address.constant().ok_or(NoValue::GaveUp)?));
        }
        let (base, byte) =
            (self.place(id, &shared), self.harmless(|this| this.byte(goal, &shape))?);
        // All of the slice that the base starts, so that each comparison serves every distance.
        let locations = i64::from(self.plan.layout.regions[id].locations);
        let reach = positions.iter().map(|(_, position)| position + 1).max().unwrap_or(0);
        let last = self.b.range(base.address).1.min(locations - reach);
        let bytes = locations - last;
        let first = Load { range: (0, (1 << MATCHED_BYTES) - 1), last, ..self.loads(id, base)[0] };
        Ok(self.move_bits(&positions, lanes, &|this, index| {
            let starts = (64 * index..bytes.min(64 * index + 64)).step_by(MATCHED_BYTES as usize);
            starts.fold(FALSE, |word, start| {
                let load = Load { place: base.plus(start as u32), ..first };
                let bits = this.b.pure(Pure::Matching(load, byte));
                let bits = this.b.with(Binary::Shl, bits, start % 64);
                this.b.binary(Binary::Or, word, bits)
            })
        }))
    }

    /// The byte that a location of this shape has if it holds `value`.
    fn byte(&mut self, value: &Val, shape: &WordRanges) -> Lowering<Op> {
        let defined = self.defined(value);
        let byte = self.provided(defined, vec![Op::Const(shape.count())], |this, _| {
            let fits = this.fits(value, shape);
            this.provided(fits, vec![Op::Const(NO_VALUE)], |this, _| {
                Ok(vec![this.code(value, shape)])
            })
        })?;
        Ok(byte[0])
    }
}
