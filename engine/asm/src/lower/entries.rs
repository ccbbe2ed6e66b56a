//! The units of a program, and the entries through which the host calls each.
//!
//! Machine code takes most of the time to start a match, so what a plain match does not need is
//! in units of its own, compiled when first used.

use agon_core::{Diagnostic, Span, Type};

use super::sets::{Set, require_small};
use super::values::{Val, WordRanges};
use super::{Lower, Lowered, Lowering, Plan};
use crate::hir::{BotProgram, Program, RoutineId, ScenarioPart};
use crate::ir::{ANY, FALSE, Op, Place};
use crate::layout;
use crate::types::Range;

const EXCHANGE: Place = Place { address: FALSE, offset: layout::EXCHANGE, region: None };

/// The entries of the main unit. After them come two per offered function: its value, with the
/// arguments and the result in the exchange cells, and whether the given seat sees it. The former
/// takes the first two words of the arguments directly, and returns the first of the result.
#[derive(Clone, Copy)]
pub enum Main {
    Start,
    /// Takes the seats that forfeit.
    Step,
    /// Takes a seat and a move.
    IsLegal,
    /// Takes a seat, and leaves a set of moves in the exchange cells.
    Legal,
    /// Leaves points and tie-break per seat in the exchange cells.
    Scores,
    Ending,
    Active,
    Offered,
}

/// The entries of the unit for rarer jobs. After them comes one per routine of a scenario.
#[derive(Clone, Copy)]
pub enum Extra {
    /// Takes a seat.
    Guess,
    /// Takes a seat, or the number of seats for the referee.
    Scene,
    Scenario,
}

fn ordinals(ty: &Type) -> Range {
    (0, WordRanges::of(ty).count() - 1)
}

pub fn main_unit(program: &Program, plan: &Plan) -> Lowered {
    let (seats, moves) =
        (ordinals(&program.seat), ordinals(&program.definitions.stored[program.controlled].ty));
    let seat = |code: Op| Val::coded(&WordRanges::of(&program.seat), code);
    Lower::new(&program.definitions, plan).unit(|this| {
        this.entry([ANY; 2], |this, _, _| {
            this.initialise()?;
            this.set_up(program)
        })?;
        this.step_entry(program)?;
        this.entry([seats, moves], |this, seat, mv| this.is_legal(program, seat, mv))?;
        this.entry([seats, ANY], |this, seat, _| {
            if let Some(set) = this.legal_set(program, seat)? {
                this.hand_over(&Val::Set(set), &Type::Bool, EXCHANGE);
            }
            Ok(FALSE)
        })?;
        this.entry([ANY; 2], |this, _, _| this.put_scores(program).map(|()| FALSE))?;
        this.entry([ANY; 2], |this, _, _| {
            program.ending.map_or(Ok(Op::Const(-1)), |ending| this.ask(ending, Vec::new()))
        })?;
        this.entry([ANY; 2], |this, _, _| {
            this.active_among(program, &Set::full(&WordRanges::of(&program.agent)))
        })?;
        for offered in &program.offered {
            let span = program.definitions.routines[offered.routine].span;
            let others_count = std::mem::take(&mut this.unit.counts_rounds);
            this.entry([ANY; 2], |this, first, second| {
                this.store_words(EXCHANGE, &[first, second]);
                match offered.visible {
                    Some(_) => this.unpaid(|this| this.exchange(offered.routine))?,
                    None => this.exchange(offered.routine)?,
                };
                Ok(this.b.load(EXCHANGE, 8, ANY))
            })?;
            this.unit.metered.push(this.unit.counts_rounds && offered.visible.is_none());
            this.unit.counts_rounds |= others_count;
            this.entry([seats, ANY], |this, viewer, _| {
                let Some(visible) = offered.visible else { return Ok(FALSE) };
                let mut arguments = this.take_arguments(offered.routine, span)?;
                arguments.push(seat(viewer));
                this.unpaid(|this| this.ask(visible, arguments))
            })?;
        }
        Ok(())
    })
}

/// A unit with the one entry [`Main::Step`].
pub fn traced_unit(program: &Program, plan: &Plan) -> Lowered {
    Lower::new(&program.definitions, plan).unit(|this| this.step_entry(program))
}

pub fn extra_unit(program: &Program, plan: &Plan) -> Lowered {
    let (seats, shape) = (ordinals(&program.seat), WordRanges::of(&program.seat));
    Lower::new(&program.definitions, plan).unit(|this| {
        this.entry([seats, ANY], |this, seat, _| {
            let viewer = || vec![Val::coded(&shape, seat)];
            this.unpaid(|this| this.perform(program.forget, viewer()))?;
            let Some(guess) = program.guess else { return Ok(FALSE) };
            this.perform(guess, viewer())?;
            this.save_status(program)
        })?;
        this.entry([(0, seats.1 + 1), ANY], |this, viewer, _| {
            this.b.store(Place::fixed(layout::VIEWER), 8, viewer);
            let viewer = Val::coded(&shape, viewer);
            let is_seat = this.defined(&viewer);
            this.when(is_seat, |this| this.perform(program.forget, vec![viewer]))?;
            program
                .observer
                .map_or(Ok(()), |observer| this.perform(observer, Vec::new()))
                .map(|()| FALSE)
        })?;
        for part in program.scenarios.iter().flat_map(|scenario| &scenario.parts) {
            for routine in part.routines() {
                this.entry([ANY; 2], |this, _, _| match part {
                    ScenarioPart::Given(_) => {
                        this.perform(routine, Vec::new()).and_then(|()| this.save_status(program))
                    }
                    _ => this.exchange(routine),
                })?;
            }
        }
        Ok(())
    })
}

/// A bot's unit: one entry that starts it, and one that decides.
pub fn bot_unit(program: &BotProgram, plan: &Plan) -> Lowered {
    Lower::new(&program.definitions, plan).unit(|this| {
        this.entry([ANY; 2], |this, _, _| {
            this.initialise()?;
            program.init.iter().try_for_each(|init| this.perform(*init, Vec::new())).map(|()| FALSE)
        })?;
        this.entry([ANY; 2], |this, _, _| this.perform(program.decide, Vec::new()).map(|()| FALSE))
    })
}

impl Lower<'_> {
    fn step_entry(&mut self, program: &Program) -> Lowering<()> {
        self.entry([Set::handle_range(&WordRanges::of(&program.seat)), ANY], |this, forfeits, _| {
            let firing = this.load_firing(program);
            this.forfeit(program, forfeits)?;
            this.transition(program, firing, &mut |this, seat| Ok(this.given_move(program, seat)))?;
            this.save_status(program)
        })
    }

    fn put_scores(&mut self, program: &Program) -> Lowering<()> {
        let seats = WordRanges::of(&program.seat);
        let all = self.set_word(&Set::full(&seats), FALSE);
        self.for_each_in(all, &seats, usize::MAX, &mut |this, seat| {
            let mut ask = |routine| this.ask(routine, vec![Val::coded(&seats, seat)]);
            let score = [ask(program.score)?, program.tiebreak.map_or(Ok(FALSE), ask)?];
            let index = this.b.with(crate::ir::Binary::Mul, seat, 2);
            let place = this.word_place(EXCHANGE, index);
            this.store_words(place, &score);
            Ok(())
        })
    }

    /// Refuses values that the exchange cells cannot hold.
    pub(super) fn require_exchangeable<'t>(
        &self,
        types: impl Iterator<Item = &'t Type>,
        span: Span,
    ) -> Lowering<()> {
        let mut words = 0;
        for ty in types {
            if matches!(ty, Type::Set(_)) {
                require_small(ty, span)?;
            }
            words += ty.width();
        }
        if words > layout::EXCHANGE_WORDS {
            return Err(Diagnostic::error(
                "this function has too many large arguments for a bot to call",
            )
            .at(span)
            .into());
        }
        Ok(())
    }

    /// The host has checked that they are of their types.
    fn take_arguments(&mut self, routine: RoutineId, span: Span) -> Lowering<Vec<Val>> {
        let (mut arguments, mut place) = (Vec::new(), EXCHANGE);
        for ty in self.parameter_types(routine) {
            arguments.push(self.take_over(ty, false, place, span)?);
            place = place.plus(ty.width() as u32 * 8);
        }
        Ok(arguments)
    }

    /// Calls a routine with its arguments and result in the exchange cells.
    fn exchange(&mut self, routine: RoutineId) -> Lowering<Op> {
        let (span, result) =
            (self.definitions.routines[routine].span, &self.definitions.routines[routine].result);
        self.require_exchangeable(self.parameter_types(routine).chain([result]), span)?;
        let arguments = self.take_arguments(routine, span)?;
        let value = self.call(routine, arguments, span)?;
        self.hand_over(&value, result, EXCHANGE);
        Ok(FALSE)
    }
}
