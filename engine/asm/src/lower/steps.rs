//! A game's start and its step.

use agon_core::Span;

use super::loops::{Fold, Visit};
use super::sets::Set;
use super::values::{Val, WordRanges};
use super::{Lower, Lowering};
use crate::hir::{Body, Change, Expr, ExprKind, Program, RoutineId, StoredId};
use crate::ir::{Binary, FALSE, Op, Place, Problem, Statement, TRUE, Unary};
use crate::layout;

impl<'a> Lower<'a> {
    /// The value of a routine that must be defined, and has one word.
    pub(super) fn ask(&mut self, routine: RoutineId, arguments: Vec<Val>) -> Lowering<Op> {
        let span = self.definitions.routines[routine].span;
        let value = self.call(routine, arguments, span)?;
        self.require(&value, span)?;
        Ok(self.words(&value)[0])
    }

    /// Gives every stored function its initial values.
    pub(super) fn initialise(&mut self) -> Lowering<()> {
        self.b.push(Statement::Clear {
            place: Place::fixed(layout::STATE),
            bytes: self.plan.layout.end - layout::STATE,
        });
        (0..self.definitions.stored.len())
            .try_for_each(|stored| self.initialise_from(stored, &mut Vec::new()))?;
        self.b.version += 1;
        Ok(())
    }

    /// Fires the `init` rules on the initial values.
    pub(super) fn set_up(&mut self, program: &Program) -> Lowering<Op> {
        program.init.iter().try_for_each(|init| self.perform(*init, Vec::new()))?;
        self.save_status(program)
    }

    fn initialise_from(&mut self, id: StoredId, codes: &mut Vec<Op>) -> Lowering<()> {
        let stored = &self.definitions.stored[id];
        if let Some(ty) = stored.parameters.get(codes.len()) {
            let (last, fold) = (
                Op::Const(WordRanges::of(ty).count() - 1),
                Fold::new(stored.span, usize::MAX, Vec::new()),
            );
            let visit: Visit<'_, 'a, Op> = &mut |this, none, code| {
                codes.push(code);
                let result = crate::with_stack(|| this.initialise_from(id, codes));
                codes.pop();
                result.map(|()| none)
            };
            return self.fold_range((FALSE, last), Vec::new(), &fold, visit).map(drop);
        }
        let arguments = stored
            .parameters
            .iter()
            .zip(&*codes)
            .map(|(ty, code)| Val::coded(&WordRanges::of(ty), *code))
            .collect();
        let value = self.call(stored.initial, arguments, stored.span)?;
        self.note_stored(id, &value);
        let (place, cells) = (self.place(id, codes), self.cells(&value, &stored.ty, stored.span)?);
        self.store(id, Change::Assign, place.address, &cells);
        Ok(())
    }

    /// If the schedule names exactly one agent, the routine that does so and that agent.
    fn sole_agent(&self, routine: RoutineId) -> Option<(RoutineId, &'a Expr)> {
        let Some(Body::Value(value)) = &self.definitions.routines[routine].body else {
            return None;
        };
        let mut value = value;
        loop {
            match &value.kind {
                ExprKind::Fit(inner) => value = inner,
                ExprKind::Set(agents) if agents.len() == 1 => return Some((routine, &agents[0])),
                ExprKind::Call(callee, arguments)
                    if arguments.is_empty()
                        && !self.definitions.effects([*callee]).calls.contains(callee) =>
                {
                    return crate::with_stack(|| self.sole_agent(*callee));
                }
                _ => return None,
            }
        }
    }

    /// The mask of those `agents` that are active.
    pub(super) fn active_among(&mut self, program: &Program, agents: &Set) -> Lowering<Op> {
        let size = self.summary(program.active).size;
        let fold = Fold::new(Span::default(), size, vec![Set::handle_range(&agents.shape)]);
        let mask = self.fold_set(agents, vec![FALSE], &fold, &mut |this, mask, agent| {
            let bit = this.bit_if_active(program, agent)?;
            Ok(vec![this.b.binary(Binary::Or, mask[0], bit)])
        })?;
        Ok(mask[0])
    }

    fn bit_if_active(&mut self, program: &Program, agent: Val) -> Lowering<Op> {
        let code = self.code(&agent, &WordRanges::of(&program.agent));
        let active = self.ask(program.active, vec![agent])?;
        Ok(self.b.binary(Binary::Shl, active, code))
    }

    /// Checks the invariants, and works out whether the match is over and else who fires next.
    pub(super) fn status(&mut self, program: &Program) -> Lowering<[Op; 2]> {
        for (invariant, message) in &program.invariants {
            let holds = self.ask(*invariant, Vec::new())?;
            self.check(
                holds,
                self.definitions.routines[*invariant].span,
                || Problem::Invariant(message.clone()),
                None,
            )?;
        }
        let terminal = self.ask(program.terminal, Vec::new())?;
        let goes_on = self.b.not(terminal);
        let firing = self.provided(goes_on, vec![FALSE], |this, _| {
            Ok(vec![match this.sole_agent(program.acting) {
                Some((routine, agent)) => {
                    let code = this.enter(routine, Vec::new(), |this, _| {
                        this.ordinal(agent, &program.agent)
                    })?;
                    this.bit_if_active(program, Val::coded(&WordRanges::of(&program.agent), code))?
                }
                None => {
                    let agents =
                        this.enter_function(program.acting, Vec::new(), |this, agents| {
                            this.set(agents)
                        })?;
                    this.active_among(program, &agents)?
                }
            }])
        })?;
        Ok([terminal, firing[0]])
    }

    pub(super) fn save_status(&mut self, program: &Program) -> Lowering<Op> {
        let [terminal, firing] = self.status(program)?;
        self.store_words(Place::fixed(layout::FIRING), &[firing, terminal]);
        Ok(FALSE)
    }

    pub(super) fn load_firing(&mut self, program: &Program) -> Op {
        self.b.load(
            Place::fixed(layout::FIRING),
            8,
            Set::handle_range(&WordRanges::of(&program.agent)),
        )
    }

    /// Lowers `visit` for each member of `mask`, a set over `shape`.
    pub(super) fn for_each_in(
        &mut self,
        mask: Op,
        shape: &WordRanges,
        size: usize,
        visit: &mut dyn FnMut(&mut Self, Op) -> Lowering<()>,
    ) -> Lowering<()> {
        let (set, fold) =
            (Set::from_handle(shape.clone(), mask), Fold::new(Span::default(), size, Vec::new()));
        self.fold_set(&set, Vec::new(), &fold, &mut |this, none, member| {
            let code = this.code(&member, shape);
            visit(this, code).map(|()| none)
        })
        .map(drop)
    }

    fn set_for_seat(&mut self, stored: StoredId, seat: Op, cell: Op) {
        let place = self.place(stored, &[seat]);
        self.store(stored, Change::Assign, place.address, &[cell]);
        self.b.version += 1;
        self.b.forward(self.loads(stored, place)[0], cell);
    }

    /// Tells the rules that the seats in `mask` have forfeited.
    pub(super) fn forfeit(&mut self, program: &Program, mask: Op) -> Lowering<()> {
        let Some(forfeited) = program.forfeited else { return Ok(()) };
        self.for_each_in(mask, &WordRanges::of(&program.seat), usize::MAX, &mut |this, seat| {
            this.set_for_seat(forfeited, seat, TRUE);
            Ok(())
        })
    }

    /// Fires the agents in `firing`, with the move that `choose` gives for each seat among them.
    pub(super) fn transition(
        &mut self,
        program: &Program,
        firing: Op,
        choose: &mut dyn FnMut(&mut Self, Op) -> Lowering<Op>,
    ) -> Lowering<()> {
        let (agents, seats) = (WordRanges::of(&program.agent), WordRanges::of(&program.seat));
        let controlled = &self.definitions.stored[program.controlled];
        let forget = |this: &mut Self, seat: Op| {
            if controlled.transient {
                this.set_for_seat(
                    program.controlled,
                    seat,
                    Op::Const(WordRanges::of(&controlled.ty).count()),
                );
            }
            Ok(())
        };
        let fire = |this: &mut Self, agent: Op| {
            this.perform(program.fire, vec![Val::coded(&agents, agent)])
        };
        if self.sole_agent(program.acting).is_some() {
            let (any, agent) =
                (self.b.with(Binary::Ne, firing, 0), self.b.unary(Unary::TrailingZeros, firing));
            let is_seat = self.b.with(Binary::Lt, agent, seats.count());
            self.when(any, |this| {
                let agent = this.b.narrow(agent, (0, agents.count() - 1));
                let is_seat = this.b.with(Binary::Lt, agent, seats.count());
                this.when(is_seat, |this| {
                    choose(this, agent).map(|mv| this.set_for_seat(program.controlled, agent, mv))
                })?;
                fire(this, agent)
            })?;
            self.perform(program.after_step, Vec::new())?;
            return self.when(is_seat, |this| forget(this, agent));
        }
        // All seats choose before any move is stored, since `legal` can read the controlled function.
        let movers = self.b.with(
            Binary::And,
            firing,
            Set::handle_range(&seats).1 | if seats.count() == 64 { -1 } else { 0 },
        );
        self.for_each_in(movers, &seats, usize::MAX, &mut |this, seat| {
            let (place, mv) =
                (this.word_place(Place::fixed(layout::MOVES), seat), choose(this, seat)?);
            this.b.store(place, 8, mv);
            Ok(())
        })?;
        self.for_each_in(movers, &seats, 4, &mut |this, seat| {
            let mv = this.given_move(program, seat);
            this.set_for_seat(program.controlled, seat, mv);
            Ok(())
        })?;
        let (span, size) =
            (self.definitions.routines[program.fire].span, self.summary(program.fire).size);
        self.together(span, |this| {
            this.for_each_in(firing, &agents, size, &mut |this, agent| fire(this, agent))
        })?;
        self.perform(program.after_step, Vec::new())?;
        self.for_each_in(movers, &seats, 4, &mut |this, seat| forget(this, seat))
    }

    /// The move that the host has put down for a seat.
    pub(super) fn given_move(&mut self, program: &Program, seat: Op) -> Op {
        let place = self.word_place(Place::fixed(layout::MOVES), seat);
        self.b.load(
            place,
            8,
            Self::cell_ranges(&self.definitions.stored[program.controlled].ty, false)[0],
        )
    }

    pub(super) fn is_legal(&mut self, program: &Program, seat: Op, mv: Op) -> Lowering<Op> {
        let Some(legal) = program.legal else { return Ok(TRUE) };
        let moves = WordRanges::of(&self.definitions.stored[program.controlled].ty);
        self.ask(
            legal,
            vec![Val::coded(&WordRanges::of(&program.seat), seat), Val::coded(&moves, mv)],
        )
    }

    /// A seat's legal moves, where they are few enough for a set.
    pub(super) fn legal_set(&mut self, program: &Program, seat: Op) -> Lowering<Option<Set>> {
        let Some(routine) = program.legal_moves else { return Ok(None) };
        let seat = Val::coded(&WordRanges::of(&program.seat), seat);
        self.enter_function(routine, vec![seat], |this, moves| this.set(moves)).map(Some)
    }
}
