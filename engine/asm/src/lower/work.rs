//! Counts the rounds of loops and recursions: to stop endless ones, and to price long ones.

use agon_core::Span;

use super::{Lower, Lowering};
use crate::ir::{ANY, Binary, FALSE, MAX_WORK, Op, Place, Problem};
use crate::layout;

/// The rounds of one call that the game's weight pays for. Each further one costs a unit of fuel.
const PREPAID_WORK: i64 = 1000;

const WORK: Place = Place { address: FALSE, offset: layout::WORK, region: None };
const LOOP_FUEL: Place = Place { address: FALSE, offset: layout::LOOP_FUEL, region: None };

impl Lower<'_> {
    pub(super) fn allow_work(&mut self) {
        self.b.store(WORK, 8, Op::Const(MAX_WORK));
    }

    /// Counts one round of a loop or recursion.
    pub(super) fn charge(&mut self, span: Span) -> Lowering<()> {
        let work = self.b.load(WORK, 8, (0, MAX_WORK));
        let left = self.b.with(Binary::Sub, work, 1);
        self.b.store(WORK, 8, left);
        let is_much = self.b.with(Binary::Lt, left, MAX_WORK - PREPAID_WORK);
        self.when(is_much, |this| {
            this.add_fuel(1);
            // The loops inside a `while` are seldom the ones that do not stop.
            let (is_left, span) =
                (this.b.binary(Binary::Le, FALSE, left), this.function.open_while.unwrap_or(span));
            this.check(is_left, span, || Problem::TooMuchWork, None)
        })
    }

    pub(super) fn add_fuel(&mut self, price: u64) {
        // A bot's own code is metered by wasmtime.
        if !self.is_bot() {
            self.unit.counts_rounds = true;
            let so_far = self.b.load(LOOP_FUEL, 8, ANY);
            let total = self.b.with(Binary::Add, so_far, price as i64);
            self.b.store(LOOP_FUEL, 8, total);
        }
    }

    /// Lowers code whose rounds change no price, because it reads secrets.
    pub(super) fn unpaid<T>(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Lowering<T>,
    ) -> Lowering<T> {
        let before = self.b.load(LOOP_FUEL, 8, ANY);
        let value = lower(self)?;
        self.b.store(LOOP_FUEL, 8, before);
        self.allow_work();
        Ok(value)
    }
}
