//! Builds a function's code, folding constants, sharing repeated work and tracking the range of
//! every local. What a branch has established holds until its block is closed.

use rustc_hash::FxHashMap;

use super::ranges::{self, contains, hull, is_truth};
use super::{ANY, Binary, Block, FALSE, Load, Local, Op, Place, Pure, Statement, TRUE, Unary};
use crate::types::Range;

#[derive(Default)]
pub struct Builder {
    block: Block,
    ranges: Vec<Range>,
    definitions: Vec<Option<Pure>>,
    known: FxHashMap<Pure, Local>,
    undo: Vec<Undo>,
    /// Changes whenever the state may have.
    pub version: u32,
}

enum Undo {
    Known(Pure),
    Range(Local, Range),
}

/// The enclosing block, while an inner one is built.
pub struct Opened(Block, usize);

impl Builder {
    pub fn locals(&self) -> u32 {
        self.ranges.len() as u32
    }

    pub fn local(&mut self, range: Range) -> Local {
        self.ranges.push(range);
        self.definitions.push(None);
        self.locals() - 1
    }

    pub fn push(&mut self, statement: Statement) {
        self.block.push(statement);
    }

    pub fn append(&mut self, block: Block) {
        self.block.extend(block);
    }

    /// How long the current block is.
    pub fn position(&self) -> usize {
        self.block.len()
    }

    pub fn since(&self, position: usize) -> &[Statement] {
        &self.block[position..]
    }

    pub fn open(&mut self) -> Opened {
        Opened(std::mem::take(&mut self.block), self.undo.len())
    }

    pub fn close(&mut self, Opened(outer, undo): Opened) -> Block {
        for undo in self.undo.drain(undo..).rev() {
            match undo {
                Undo::Known(pure) => drop(self.known.remove(&pure)),
                Undo::Range(local, range) => self.ranges[local as usize] = range,
            }
        }
        std::mem::replace(&mut self.block, outer)
    }

    pub fn range(&self, op: Op) -> Range {
        match op {
            Op::Const(value) => (value, value),
            Op::Local(local) => self.ranges[local as usize],
        }
    }

    /// The operand as a constant, if it is known to be one here.
    pub fn settle(&self, op: Op) -> Op {
        let (low, high) = self.range(op);
        if low == high { Op::Const(low) } else { op }
    }

    /// Notes that `op` lies in `range` here. Where it cannot, the code never runs.
    pub fn narrow(&mut self, op: Op, range: Range) -> Op {
        let old = self.range(op);
        let new = (old.0.max(range.0), old.1.min(range.1));
        if let Op::Local(local) = op
            && new != old
            && new.0 <= new.1
        {
            self.undo.push(Undo::Range(local, old));
            self.ranges[local as usize] = new;
        }
        self.settle(op)
    }

    fn definition(&self, op: Op) -> Option<Pure> {
        match op {
            Op::Local(local) => self.definitions[local as usize],
            Op::Const(_) => None,
        }
    }

    /// The operand as something plus a constant.
    pub fn linear(&self, op: Op) -> (Op, i64) {
        match (op, self.definition(op)) {
            (Op::Const(value), _) => (FALSE, value),
            (_, Some(Pure::Binary(Binary::Add, base, Op::Const(offset)))) => (base, offset),
            _ => (op, 0),
        }
    }

    /// Notes what follows from `condition` being `holds`.
    pub fn assume(&mut self, condition: Op, holds: bool) {
        if self.settle(condition).constant().is_some() {
            return;
        }
        self.narrow(condition, (holds.into(), holds.into()));
        crate::with_stack(|| match (self.definition(condition), holds) {
            (Some(Pure::Within(value, range)), true) => drop(self.narrow(value, range)),
            (Some(Pure::Select(a, b, FALSE)), true) | (Some(Pure::Select(a, TRUE, b)), false) => {
                self.assume(a, holds);
                self.assume(b, holds);
            }
            (Some(Pure::Binary(Binary::And, a, b)), true)
            | (Some(Pure::Binary(Binary::Or, a, b)), false)
                if is_truth(self.range(a)) && is_truth(self.range(b)) =>
            {
                self.assume(a, holds);
                self.assume(b, holds);
            }
            (Some(Pure::Binary(Binary::Xor, a, TRUE)), _) if is_truth(self.range(a)) => {
                self.assume(a, !holds)
            }
            (Some(Pure::Binary(comparison, a, b)), _) => {
                let Some(opposite) = opposite(comparison, a, b) else { return };
                if let Some(&local) =
                    self.known.get(&Pure::Binary(opposite.0, opposite.1, opposite.2))
                {
                    self.narrow(Op::Local(local), ((!holds).into(), (!holds).into()));
                }
                self.assume_comparison(if holds { (comparison, a, b) } else { opposite });
            }
            _ => {}
        });
    }

    fn assume_comparison(&mut self, (comparison, a, b): (Binary, Op, Op)) {
        let (x, y) = (self.range(a), self.range(b));
        let gap = i64::from(comparison == Binary::Lt);
        let (x, y) = match comparison {
            Binary::Eq => (y, x),
            Binary::Ne if y == (x.0, x.0) => ((x.0.saturating_add(1), x.1), y),
            Binary::Ne if y == (x.1, x.1) => ((x.0, x.1.saturating_sub(1)), y),
            Binary::Ne => return,
            _ => ((x.0, y.1.saturating_sub(gap)), (x.0.saturating_add(gap), y.1)),
        };
        self.narrow(a, x);
        self.narrow(b, y);
    }

    fn range_of(&self, pure: Pure) -> Range {
        match pure {
            Pure::Unary(operation, a) => ranges::unary(operation, self.range(a)),
            Pure::Binary(operation, a, b) => {
                ranges::binary(operation, self.range(a), self.range(b))
            }
            Pure::Within(a, range) => ranges::within(self.range(a), range),
            Pure::Select(_, a, b) => hull(self.range(a), self.range(b)),
            Pure::Load(load) | Pure::Matching(load, _) => load.range,
            Pure::Read(_) | Pure::StackBase => ANY,
        }
    }

    fn remember(&mut self, pure: Pure, local: Local) {
        let varies =
            matches!(pure, Pure::Read(_)) || pure.load().is_some_and(|load| load.version.is_none());
        if !varies && !self.known.contains_key(&pure) {
            self.known.insert(pure, local);
            self.undo.push(Undo::Known(pure));
        }
    }

    pub fn pure(&mut self, pure: Pure) -> Op {
        let range = self.range_of(pure);
        if range.0 == range.1 {
            return Op::Const(range.0);
        }
        if let Some(&local) = self.known.get(&pure) {
            return self.narrow(Op::Local(local), range);
        }
        let local = self.local(range);
        self.definitions[local as usize] = Some(pure);
        self.remember(pure, local);
        self.push(Statement::Set(local, pure));
        Op::Local(local)
    }

    pub fn binary(&mut self, operation: Binary, a: Op, b: Op) -> Op {
        use Binary::{Add, And, Eq, Le, Lt, Mul, Ne, Or, Shl, Shr, Sub, Xor};
        let (a, b) = (self.settle(a), self.settle(b));
        let commutes = matches!(operation, Add | Mul | And | Or | Xor | Eq | Ne);
        let (a, b) = if commutes { (a.min(b), a.max(b)) } else { (a, b) };
        let range = ranges::binary(operation, self.range(a), self.range(b));
        let is_full = |mask: i64| {
            mask == -1 || mask & mask.wrapping_add(1) == 0 && contains((0, mask), self.range(a))
        };
        let result = match (operation, a, b) {
            _ if range.0 == range.1 => return Op::Const(range.0),
            (Add | Sub | Or | Xor | Shl | Shr, _, FALSE) | (Mul, _, TRUE) => a,
            (And, _, Op::Const(mask)) if is_full(mask) => a,
            (Or, _, Op::Const(mask)) if is_full(mask) => b,
            (And | Or, ..) if a == b => a,
            (Eq | Le, ..) if a == b => TRUE,
            (Ne | Lt | Sub | Xor, ..) if a == b => FALSE,
            (Ne, _, FALSE) | (Eq, _, TRUE) if is_truth(self.range(a)) => a,
            (Eq, _, FALSE) | (Ne, _, TRUE) if is_truth(self.range(a)) => self.not(a),
            (Sub, _, Op::Const(value)) => self.binary(Add, a, Op::Const(value.wrapping_neg())),
            (Add, _, Op::Const(value)) if self.linear(a).1 != 0 => {
                let (base, offset) = self.linear(a);
                self.binary(Add, base, Op::Const(offset.wrapping_add(value)))
            }
            _ => self.pure(Pure::Binary(operation, a, b)),
        };
        self.narrow(result, range)
    }

    /// `a` with a constant on the right.
    pub fn with(&mut self, operation: Binary, a: Op, b: i64) -> Op {
        self.binary(operation, a, Op::Const(b))
    }

    pub fn unary(&mut self, operation: Unary, a: Op) -> Op {
        self.pure(Pure::Unary(operation, a))
    }

    pub fn not(&mut self, a: Op) -> Op {
        match (self.settle(a), self.definition(a)) {
            (Op::Const(value), _) => Op::Const(i64::from(value == 0)),
            (_, Some(Pure::Binary(Binary::Xor, inner, TRUE))) => inner,
            (_, Some(Pure::Binary(comparison, x, y)))
                if let Some((opposite, x, y)) = opposite(comparison, x, y) =>
            {
                self.pure(Pure::Binary(opposite, x, y))
            }
            _ => self.pure(Pure::Binary(Binary::Xor, a, TRUE)),
        }
    }

    pub fn within(&mut self, a: Op, range: Range) -> Op {
        self.pure(Pure::Within(a, range))
    }

    pub fn select(&mut self, condition: Op, a: Op, b: Op) -> Op {
        let truths = is_truth(self.range(a)) && is_truth(self.range(b));
        match (self.settle(condition), self.settle(a), self.settle(b)) {
            (Op::Const(value), a, b) => {
                if value != 0 {
                    a
                } else {
                    b
                }
            }
            (_, a, b) if a == b => a,
            (_, a, FALSE) if truths => self.binary(Binary::And, condition, a),
            (_, TRUE, b) if truths => self.binary(Binary::Or, condition, b),
            (_, FALSE, TRUE) => self.not(condition),
            (_, a, b) if truths && b == condition => self.binary(Binary::And, condition, a),
            (_, a, b) if truths && a == condition => self.binary(Binary::Or, condition, b),
            // In a row of these, each waits for one operation of the last instead of two.
            (_, a, b)
                if let Some(Pure::Binary(Binary::Or, base, Op::Const(bit))) =
                    self.definition(a)
                    && base == b
                    && bit.count_ones() == 1
                    && is_truth(self.range(condition)) =>
            {
                let bit = self.with(Binary::Shl, condition, bit.trailing_zeros().into());
                self.binary(Binary::Or, b, bit)
            }
            (_, a, b) => self.pure(Pure::Select(condition, a, b)),
        }
    }

    /// Notes that `load` yields `value`, which has just been stored there.
    pub fn forward(&mut self, load: Load, value: Op) {
        if let Op::Local(local) = value {
            self.remember(Pure::Load(load), local);
        }
    }

    /// Reads scratch memory, or a cell that the host writes.
    pub fn load(&mut self, place: Place, bytes: u32, range: Range) -> Op {
        self.pure(Pure::Load(Load { place, bytes, range, last: -1, version: None }))
    }

    pub fn store(&mut self, place: Place, bytes: u32, value: Op) {
        self.push(Statement::Store { place, bytes, value });
    }

    /// A local that can be assigned again.
    pub fn variable(&mut self, initial: Op) -> Local {
        let variable = self.local(ANY);
        self.push(Statement::Assign(variable, initial));
        variable
    }

    pub fn read(&mut self, variable: Local, range: Range) -> Op {
        let value = self.pure(Pure::Read(variable));
        self.narrow(value, range)
    }

    /// Appends a block that was built under a condition, if it does no harm when that is false.
    /// Its locals' ranges are then worked out again without the condition.
    pub fn speculate(&mut self, blocks: [&Block; 2]) -> bool {
        let mut sets = Vec::new();
        for statement in blocks.into_iter().flatten() {
            match statement {
                Statement::Set(_, Pure::Read(_) | Pure::Binary(Binary::Div | Binary::Rem, ..)) => {
                    return false;
                }
                Statement::Set(local, pure) => {
                    sets.push((*local, *pure, self.ranges[*local as usize]))
                }
                _ => return false,
            }
        }
        let is_safe = |(local, pure, _): &(Local, Pure, Range)| {
            self.ranges[*local as usize] = self.range_of(*pure);
            pure.load().is_none_or(|load| contains((0, load.last), self.range(load.place.address)))
        };
        let safe = sets.iter().all(is_safe);
        for (local, pure, range) in sets {
            if safe {
                self.remember(pure, local);
                self.push(Statement::Set(local, pure));
            } else {
                self.ranges[local as usize] = range;
            }
        }
        safe
    }
}

/// The comparison that holds exactly when this one does not.
fn opposite(comparison: Binary, a: Op, b: Op) -> Option<(Binary, Op, Op)> {
    match comparison {
        Binary::Eq => Some((Binary::Ne, a, b)),
        Binary::Ne => Some((Binary::Eq, a, b)),
        Binary::Lt => Some((Binary::Le, b, a)),
        Binary::Le => Some((Binary::Lt, b, a)),
        _ => None,
    }
}
