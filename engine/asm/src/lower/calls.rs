//! Calls of derived functions: folded, looked up in a table, written out, or really called.

use agon_core::{Span, Type};

use super::sets::{Bits, Set};
use super::values::Val;
use super::{Lower, Lowering, NoValue, STACK_BYTES};
use crate::hir::{Body, Expr, RoutineId};
use crate::ir::{ANY, Binary, Callee, FALSE, MAX_DEPTH, Op, Problem, Pure, Statement};

/// The most words that a called function takes or gives. WebAssembly engines allow 1,000.
const MAX_WORDS: usize = 900;

impl<'a> Lower<'a> {
    pub(super) fn call(
        &mut self,
        routine: RoutineId,
        arguments: Vec<Val>,
        span: Span,
    ) -> Lowering<Val> {
        let summary = self.summary(routine);
        if summary.is_static && arguments.iter().all(Val::is_constant) {
            let key = (routine, arguments.clone());
            if let Some(value) = self.constants.get(&key) {
                return Ok(value.clone());
            }
            if let Some(value) =
                self.fold_constant(|this| this.inline(routine, key.1.clone(), span))?
            {
                self.constants.insert(key, value.clone());
                return Ok(value);
            }
        } else if summary.is_static
            && self.optimises()
            && summary.size >= 10
            && let Some(value) = self.look_up(routine, &arguments, span)?
        {
            return Ok(value);
        }
        let budget = if self.optimises() && self.b.locals() < 10_000 { 600 } else { 30 };
        let is_wide = self.parameter_types(routine).map(Type::width).sum::<usize>() > MAX_WORDS;
        if !summary.is_recursive && (summary.size <= budget || is_wide) {
            self.inline(routine, arguments, span)
        } else {
            self.call_outlined(routine, &arguments, span)
        }
    }

    pub(super) fn parameter_types(
        &self,
        routine: RoutineId,
    ) -> impl Iterator<Item = &'a Type> + use<'a> {
        let routine = &self.definitions.routines[routine];
        routine.variables[..routine.parameters].iter().map(|(_, ty)| ty)
    }

    /// Runs `lower` on a routine's body, with `arguments` as its parameters.
    pub(super) fn enter<T>(
        &mut self,
        routine: RoutineId,
        mut arguments: Vec<Val>,
        lower: impl FnOnce(&mut Self, &'a Body) -> Lowering<T>,
    ) -> Lowering<T> {
        let definition = &self.definitions.routines[routine];
        let body = definition.body.as_ref().expect("only rules without mistakes are lowered");
        arguments.resize(definition.variables.len(), Val::Undef);
        let outer = (
            std::mem::replace(&mut self.routine, routine),
            std::mem::replace(&mut self.variables, arguments),
        );
        let result = lower(self, body);
        (self.routine, self.variables) = outer;
        result
    }

    pub(super) fn enter_function<T>(
        &mut self,
        routine: RoutineId,
        arguments: Vec<Val>,
        lower: impl FnOnce(&mut Self, &'a Expr) -> Lowering<T>,
    ) -> Lowering<T> {
        self.enter(routine, arguments, |this, body| match body {
            Body::Value(value) => lower(this, value),
            Body::Action(_) => unreachable!("the checker keeps actions out of expressions"),
        })
    }

    fn inline(&mut self, routine: RoutineId, arguments: Vec<Val>, span: Span) -> Lowering<Val> {
        let level = i64::from(self.summary(routine).is_recursive);
        if self.depth + level > MAX_DEPTH {
            return self.fail(
                span,
                Problem::TooDeep(self.definitions.routines[routine].name.clone()),
                None,
            );
        }
        self.depth += level;
        let value = self.enter_function(routine, arguments, |this, body| this.expression(body));
        self.depth -= level;
        value
    }

    fn call_outlined(
        &mut self,
        routine: RoutineId,
        arguments: &[Val],
        span: Span,
    ) -> Lowering<Val> {
        if self.folding.is_some() {
            return Err(NoValue::GaveUp);
        }
        let (callee, result) = (self.outline(routine)?, &self.definitions.routines[routine].result);
        self.unit.counts_rounds = true;
        let mut words = Vec::new();
        for (argument, ty) in arguments.iter().zip(self.parameter_types(routine)) {
            words.extend(self.cells(argument, ty, span)?);
        }
        let depth = self.function.frame.map_or(FALSE, |(_, depth)| depth);
        let arguments = [self.stack_top(), depth].into_iter().chain(words).collect();
        let results: Vec<_> =
            Self::cell_ranges(result, true).into_iter().map(|range| self.b.local(range)).collect();
        let cells = results.iter().copied().map(Op::Local).collect();
        let reads = self.summary(routine).reads.clone();
        self.b.push(Statement::Call {
            callee: Callee::Function(callee),
            arguments,
            results,
            reads,
        });
        match self.value_of_cells(cells, result) {
            // It may lie in the frame that the call has just left.
            Val::Set(Set { shape, bits: Bits::Memory(from) }) => {
                let to = self.scratch(shape.set_words() * 8, span)?;
                self.copy(to, from, shape.set_words() * 8);
                Ok(Val::Set(Set { shape, bits: Bits::Memory(to) }))
            }
            value => Ok(value),
        }
    }

    /// The function for a routine. It takes its frame's address, the depth, and then cells.
    fn outline(&mut self, routine: RoutineId) -> Lowering<u32> {
        if let Some(index) = self.outlined.get(&routine) {
            return Ok(*index);
        }
        let (index, definition) = (self.reserve_function(), &self.definitions.routines[routine]);
        self.outlined.insert(routine, index);
        self.unit.stack_bytes = STACK_BYTES;
        let cells = self.parameter_types(routine).flat_map(|ty| Self::cell_ranges(ty, true));
        let parameters: Vec<_> = [(0, u32::MAX.into()), ANY].into_iter().chain(cells).collect();
        let (span, results) = (definition.span, Self::cell_ranges(&definition.result, true).len());
        self.function(index, &parameters, results, |this, words| {
            let level = i64::from(this.summary(routine).is_recursive);
            let (base, depth, mut rest) =
                (words[0], this.b.with(Binary::Add, words[1], level), &words[2..]);
            this.function.frame = Some((base, depth));
            let take = |ty| {
                let cells = rest.split_off(..Self::cell_ranges(ty, true).len()).unwrap_or_default();
                this.value_of_cells(cells.to_vec(), ty)
            };
            let arguments = definition.variables[..definition.parameters]
                .iter()
                .map(|(_, ty)| ty)
                .map(take)
                .collect();
            let (body, cells) = this.block(|this| {
                let value =
                    this.enter_function(routine, arguments, |this, body| this.expression(body))?;
                this.cells(&value, &definition.result, span)
            })?;
            // Only now is the size of the frame known.
            let (top, bottom) = (this.stack_top(), this.b.pure(Pure::StackBase));
            let used = this.b.binary(Binary::Sub, top, bottom);
            let (has_room, is_shallow) = (
                this.b.with(Binary::Le, used, STACK_BYTES.into()),
                this.b.with(Binary::Le, depth, MAX_DEPTH),
            );
            let may_run = this.b.binary(Binary::And, has_room, is_shallow);
            this.check(may_run, span, || Problem::TooDeep(definition.name.clone()), None)?;
            this.charge(span)?;
            this.b.append(body);
            cells.ok_or(NoValue::Dead)
        })
        .inspect_err(|_| self.outlined.retain(|_, own| *own < index))?;
        Ok(index)
    }
}
