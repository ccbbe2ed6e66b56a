//! Random matches that run without returning to the host.

use agon_core::Span;

use super::loops::Fold;
use super::values::{Val, WordRanges};
use super::{Lower, Lowered, Lowering, Plan};
use crate::hir::Program;
use crate::ir::{ANY, Binary, FALSE, Local, Op, Place, Problem, Statement};
use crate::layout;

/// A unit with one entry. It takes the number of playouts, at least one, and the most steps of
/// each, and finds a seed in the first exchange cell. It adds each seat's points to the following
/// cells, and gives the number of steps. The state is left at the end of the last playout.
pub fn playout_unit(program: &Program, plan: &Plan) -> Lowered {
    Lower::new(&program.definitions, plan).unit(|this| {
        this.entry([(1, i64::MAX), (0, u32::MAX.into())], |this, count, max_steps| {
            this.playouts(program, count, max_steps, |_| Ok(()))
        })
    })
}

/// Like [`playout_unit`], but each playout begins with the rules' `init`.
pub fn random_match_unit(program: &Program, plan: &Plan) -> Lowered {
    Lower::new(&program.definitions, plan).unit(|this| {
        this.entry([(1, i64::MAX), (0, u32::MAX.into())], |this, count, max_steps| {
            this.initialise()?;
            this.playouts(program, count, max_steps, |this| {
                this.allow_work();
                this.set_up(program)?;
                this.b.version += 1;
                Ok(())
            })
        })
    })
}

impl Lower<'_> {
    /// Each playout starts from the current state, after `prepare` has changed it.
    fn playouts(
        &mut self,
        program: &Program,
        count: Op,
        max_steps: Op,
        prepare: impl Fn(&mut Self) -> Lowering<()>,
    ) -> Lowering<Op> {
        let (span, state, bytes) = (
            Span::default(),
            Place::fixed(layout::STATE),
            self.plan.layout.state_end - layout::STATE,
        );
        let origin = self.scratch(bytes, span)?;
        self.copy(origin, state, bytes);
        let seed = self.b.load(Place::fixed(layout::EXCHANGE), 8, ANY);
        let generator = self.b.variable(seed);
        let steps = self.repeat(
            count,
            vec![FALSE],
            &Fold::new(span, 0, vec![ANY]),
            &mut |this, total, left| {
                this.copy(state, origin, bytes);
                this.b.version += 1;
                prepare(this)?;
                let steps = this.playout(program, max_steps, generator)?;
                this.add_points(program)?;
                let left = this.b.with(Binary::Sub, left, 1);
                Ok((
                    [this.b.with(Binary::Eq, left, 0), left],
                    vec![this.b.binary(Binary::Add, total[0], steps)],
                ))
            },
        )?;
        Ok(steps[0])
    }

    fn playout(&mut self, program: &Program, max_steps: Op, generator: Local) -> Lowering<Op> {
        let (firing, terminal) =
            (self.load_firing(program), self.b.load(Place::fixed(layout::TERMINAL), 8, (0, 1)));
        let (goes_on, may_step) =
            (self.b.not(terminal), self.b.binary(Binary::Lt, FALSE, max_steps));
        let (starts, fold) = (
            self.b.binary(Binary::And, goes_on, may_step),
            Fold::new(Span::default(), 0, vec![ANY]),
        );
        let masks = self.b.range(firing);
        let steps = self.provided(starts, vec![FALSE], |this, steps| {
            this.repeat(firing, steps, &fold, &mut |this, steps, firing| {
                this.b.version += 1;
                this.allow_work();
                let firing = this.b.narrow(firing, masks);
                this.transition(program, firing, &mut |this, seat| {
                    this.random_move(program, seat, generator)
                })?;
                let ([terminal, firing], steps) =
                    (this.status(program)?, this.b.with(Binary::Add, steps[0], 1));
                let is_at_limit = this.b.binary(Binary::Eq, steps, max_steps);
                Ok(([this.b.binary(Binary::Or, terminal, is_at_limit), firing], vec![steps]))
            })
        })?;
        self.b.version += 1;
        Ok(steps[0])
    }

    fn add_points(&mut self, program: &Program) -> Lowering<()> {
        let (seats, size) = (WordRanges::of(&program.seat), self.summary(program.score).size);
        self.fold_shape(
            &seats,
            Vec::new(),
            &Fold::new(Span::default(), size, Vec::new()),
            &mut |this, none, seat| {
                let index = this.code(&seat, &seats);
                let (points, place) = (
                    this.ask(program.score, vec![seat])?,
                    this.word_place(Place::fixed(layout::EXCHANGE + 8), index),
                );
                let total = this.b.load(place, 8, ANY);
                let total = this.b.binary(Binary::Add, total, points);
                this.b.store(place, 8, total);
                Ok(none)
            },
        )
        .map(drop)
    }

    /// A number below `count`, from SplitMix64's stream.
    fn random_below(&mut self, count: Op, generator: Local) -> Op {
        let state = self.b.read(generator, ANY);
        let mut bits = self.b.with(Binary::Add, state, 0x9e37_79b9_7f4a_7c15_u64 as i64);
        self.b.push(Statement::Assign(generator, bits));
        for (shift, factor) in [(30, 0xbf58_476d_1ce4_e5b9_u64), (27, 0x94d0_49bb_1331_11eb)] {
            let high = self.b.with(Binary::Shr, bits, shift);
            let mixed = self.b.binary(Binary::Xor, bits, high);
            bits = self.b.with(Binary::Mul, mixed, factor as i64);
        }
        let most = self.b.range(count).1;
        let number = if most < 1 << 20 {
            let fraction = self.b.with(Binary::Shr, bits, 21);
            let scaled = self.b.binary(Binary::Mul, fraction, count);
            self.b.with(Binary::Shr, scaled, 43)
        } else {
            let natural = self.b.with(Binary::Shr, bits, 1);
            self.b.binary(Binary::Rem, natural, count)
        };
        self.b.narrow(number, (0, most - 1))
    }

    fn random_move(&mut self, program: &Program, seat: Op, generator: Local) -> Lowering<Op> {
        let moves = WordRanges::of(&self.definitions.stored[program.controlled].ty).count();
        let Some(legal) = program.legal else {
            return Ok(self.random_below(Op::Const(moves), generator));
        };
        let span = self.definitions.routines[legal].span;
        if let Some(set) = self.legal_set(program, seat)? {
            let count = self.cardinality(&set, span)?;
            let (any, culprit) = (
                self.b.with(Binary::Ne, count, 0),
                Val::coded(&WordRanges::of(&program.seat), seat),
            );
            self.check(any, span, || Problem::NoLegalMove, Some((&program.seat, &culprit)))?;
            let rank = self.random_below(count, generator);
            return self.nth(&set, rank, span);
        }
        // There are too many moves to list, so draw until one is legal.
        let found = self.repeat(
            FALSE,
            vec![FALSE],
            &Fold::new(span, 0, vec![(0, moves - 1)]),
            &mut |this, _, _| {
                this.charge(span)?;
                let mv = this.random_below(Op::Const(moves), generator);
                Ok(([this.is_legal(program, seat, mv)?, FALSE], vec![mv]))
            },
        )?;
        Ok(found[0])
    }
}
