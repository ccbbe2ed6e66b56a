//! Checked rules to [`ir`](crate::ir), by partial evaluation.
//!
//! Lowering an expression whose inputs are all known emits no code and yields a constant. That is
//! the only evaluator outside WebAssembly: it works out types' bounds and tables of static
//! functions. Everything else is inlined and specialised as far as is worth it.

mod arithmetic;
mod calls;
mod clashes;
mod control;
mod entries;
mod expressions;
mod lanes;
mod loops;
mod membership;
mod placement;
mod playouts;
mod rules;
mod sets;
mod settle;
mod steps;
mod summary;
mod tables;
mod updates;
mod values;
mod work;

use std::rc::Rc;

use agon_core::{Diagnostic, Span, Word};
pub use entries::{Extra, Main, bot_unit, extra_unit, main_unit, traced_unit};
pub use playouts::{playout_unit, random_match_unit};
use rustc_hash::FxHashMap;
pub use settle::settle;
use values::Val;

use crate::hir::{Definitions, RoutineId, Variable};
use crate::ir::{self, Binary, Builder, Op, Place, Pure, Statement, Unit};
use crate::layout::Layout;

/// The most locals of one function. WebAssembly engines allow 50,000 to be left after pruning.
const MAX_LOCALS: u32 = 120_000;
const MAX_SCRATCH_BYTES: u32 = 256 << 20;
const STACK_BYTES: u32 = 4 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Without it nothing is unrolled, tabulated or proved, and every update goes to the ledger.
    pub optimise: bool,
    pub trace: bool,
}

/// What all units of a program share.
#[derive(Debug)]
pub struct Plan {
    pub layout: Layout,
    /// Per stored function, whether a location can be `undef`. It starts all false, and lowering
    /// is repeated until no unit finds one more.
    pub optional: Vec<bool>,
    pub options: Options,
}

/// A unit, and the stored functions that it found to be optional after all.
pub type Lowered = Result<(Unit, Vec<usize>), Box<Diagnostic>>;

/// Why lowering gives no value.
enum NoValue {
    /// The code has just failed for certain, so what follows is never reached.
    Dead,
    /// Evaluating a constant takes too long, or a condition does not suit lanes.
    GaveUp,
    Error(Box<Diagnostic>),
}

type Lowering<T> = Result<T, NoValue>;

impl From<Diagnostic> for NoValue {
    fn from(error: Diagnostic) -> NoValue {
        NoValue::Error(Box::new(error))
    }
}

struct Lower<'a> {
    definitions: &'a Definitions,
    plan: &'a Plan,
    unit: Unit,
    b: Builder,
    function: FunctionState,
    /// The routine whose body is being lowered, and its variables' values.
    routine: RoutineId,
    variables: Vec<Val>,
    /// While a constant is evaluated, the work that it may still do.
    folding: Option<u64>,
    /// The work that is left for all constants together.
    constant_budget: u64,
    /// How many calls are being inlined.
    depth: i64,
    last_failure: Option<Diagnostic>,
    newly_optional: Vec<usize>,
    summaries: FxHashMap<RoutineId, Rc<summary::Summary>>,
    constants: FxHashMap<(RoutineId, Vec<Val>), Val>,
    tables: FxHashMap<(RoutineId, Vec<Option<Val>>), Option<tables::StaticTable>>,
    outlined: FxHashMap<RoutineId, u32>,
    data: FxHashMap<Vec<u8>, u32>,
}

/// What belongs to the function that is being built.
#[derive(Default)]
struct FunctionState {
    /// In a called function: where its frame starts, and how deep the call is.
    frame: Option<(Op, Op)>,
    frame_bytes: u32,
    /// The branches and loops around the current place.
    path: Vec<(u32, bool)>,
    branches: u32,
    loops: Vec<loops::Loop>,
    /// The outermost `while` among those loops.
    open_while: Option<Span>,
    /// How many copies of the current place unrolling makes.
    copies: usize,
    scope: Option<updates::UpdateScope>,
    /// The variables of the rules around the current place, for messages about clashes.
    bindings: Vec<(RoutineId, Variable, Val)>,
}

/// The words of a routine that has no parameters and does not depend on the state.
pub fn constant(
    definitions: &Definitions,
    routine: RoutineId,
) -> Result<Vec<Word>, Box<Diagnostic>> {
    let plan = Plan {
        layout: Layout::default(),
        optional: Vec::new(),
        options: Options { optimise: false, trace: false },
    };
    let mut lower = Lower::new(definitions, &plan);
    let (span, ty) = (definitions.routines[routine].span, &definitions.routines[routine].result);
    lower.folding = Some(lower.constant_budget);
    let words = lower.call(routine, Vec::new(), span).and_then(|value| {
        lower.require(&value, span)?;
        Ok(lower.interface_words(&value, ty))
    });
    let too_long = || Diagnostic::error("this takes too long to work out").at(span);
    match words {
        Ok(words) => Ok(words.iter().filter_map(|word| word.constant()).collect()),
        Err(NoValue::Error(error)) => Err(error),
        Err(NoValue::Dead) => Err(Box::new(lower.last_failure.unwrap_or_else(too_long))),
        Err(NoValue::GaveUp) => Err(Box::new(too_long())),
    }
}

impl<'a> Lower<'a> {
    fn new(definitions: &'a Definitions, plan: &'a Plan) -> Lower<'a> {
        Lower {
            definitions,
            plan,
            unit: Unit { stack_base: plan.layout.end, ..Unit::default() },
            b: Builder::default(),
            function: FunctionState::default(),
            routine: 0,
            variables: Vec::new(),
            folding: None,
            constant_budget: 4_000_000,
            depth: 0,
            last_failure: None,
            newly_optional: Vec::new(),
            summaries: FxHashMap::default(),
            constants: FxHashMap::default(),
            tables: FxHashMap::default(),
            outlined: FxHashMap::default(),
            data: FxHashMap::default(),
        }
    }

    fn optimises(&self) -> bool {
        self.plan.options.optimise
    }

    /// Every bot has questions that it can ask of its game, and no game has any.
    fn is_bot(&self) -> bool {
        !self.definitions.external.is_empty()
    }

    /// Builds a unit from the entries that `build` adds.
    fn unit(mut self, build: impl FnOnce(&mut Self) -> Lowering<()>) -> Lowered {
        match build(&mut self) {
            Err(NoValue::Error(error)) => Err(error),
            _ => Ok((self.unit, self.newly_optional)),
        }
    }

    /// Builds the function numbered `index`. Its parameters are locals of these ranges.
    fn function(
        &mut self,
        index: u32,
        parameters: &[crate::types::Range],
        results: usize,
        build: impl FnOnce(&mut Self, &[Op]) -> Lowering<Vec<Op>>,
    ) -> Lowering<()> {
        let state = FunctionState { copies: 1, ..FunctionState::default() };
        let outer = (std::mem::take(&mut self.b), std::mem::replace(&mut self.function, state));
        let arguments: Vec<Op> =
            parameters.iter().map(|range| Op::Local(self.b.local(*range))).collect();
        let built = self.block(|this| build(this, &arguments));
        let locals = self.b.locals();
        (self.b, self.function) = outer;
        let (body, values) = built?;
        let results = values.unwrap_or(vec![ir::FALSE; results]);
        let mut function =
            ir::Function { parameters: parameters.len() as u32, locals, body, results };
        ir::prune(&mut function);
        self.unit.functions[index as usize] = function;
        Ok(())
    }

    fn reserve_function(&mut self) -> u32 {
        self.unit.functions.push(ir::Function::default());
        self.unit.functions.len() as u32 - 1
    }

    /// Adds a function for the host to call.
    fn entry(
        &mut self,
        parameters: [crate::types::Range; 2],
        build: impl FnOnce(&mut Self, Op, Op) -> Lowering<Op>,
    ) -> Lowering<()> {
        let index = self.reserve_function();
        self.unit.entries.push(index);
        self.function(index, &parameters, 1, |this, arguments| {
            this.allow_work();
            Ok(vec![build(this, arguments[0], arguments[1])?])
        })
    }

    fn allocate(&mut self, bytes: u32, span: Span) -> Lowering<u32> {
        let address = self.unit.stack_base;
        if address.saturating_add(bytes) > MAX_SCRATCH_BYTES {
            return Err(Diagnostic::error(
                "the rules need too much memory for their sets and updates",
            )
            .at(span)
            .into());
        }
        self.unit.stack_base += bytes.next_multiple_of(8);
        Ok(address)
    }

    /// Memory that is this place's own while the current function runs.
    fn scratch(&mut self, bytes: u32, span: Span) -> Lowering<Place> {
        let Some((base, _)) = self.function.frame else {
            return self.allocate(bytes, span).map(Place::fixed);
        };
        let offset = self.function.frame_bytes;
        self.function.frame_bytes = offset.saturating_add(bytes.next_multiple_of(8));
        Ok(Place::at(base).plus(offset))
    }

    /// Where the frame of a function that is called from here starts.
    fn stack_top(&mut self) -> Op {
        match self.function.frame {
            Some((base, _)) => self.b.with(Binary::Add, base, self.function.frame_bytes.into()),
            None => self.b.pure(Pure::StackBase),
        }
    }

    /// Memory that holds `bytes` from the start.
    fn constant_data(&mut self, bytes: Vec<u8>) -> Place {
        let unit = &mut self.unit;
        Place::fixed(*self.data.entry(bytes).or_insert_with_key(|bytes| {
            let address = unit.stack_base;
            unit.stack_base += (bytes.len() as u32).next_multiple_of(8);
            unit.data.push((address, bytes.clone()));
            address
        }))
    }

    fn copy(&mut self, to: Place, from: Place, bytes: u32) {
        self.b.push(Statement::Copy { to, from, bytes });
    }

    /// Counts a little work, and makes room on the stack for `lower`.
    fn descend<T>(
        &mut self,
        span: Span,
        lower: impl FnOnce(&mut Self) -> Lowering<T>,
    ) -> Lowering<T> {
        if let Some(work) = &mut self.folding {
            *work = work.checked_sub(1).ok_or(NoValue::GaveUp)?;
        } else if self.b.locals() > MAX_LOCALS || self.unit.sites.len() > MAX_LOCALS as usize {
            let error =
                Diagnostic::error("the rules are too large once their actions are written out");
            return Err(error
                .at(span)
                .hint("use `forall` instead of calling an action many times")
                .into());
        }
        crate::with_stack(|| lower(self))
    }
}
