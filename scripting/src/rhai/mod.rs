//! Rhai bots.

mod adapt;
mod blocks;
mod costs;
mod cycles;
mod direct_call;
mod faults;
mod game;
mod host;
mod imports;
mod json;
mod library;
mod meter;
mod runtime;
mod script;
mod values;

use std::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use agon_core::{Bot, FaultKind, Stop, Turn};
use rhai::{
    Caches, Dynamic, EvalAltResult, EvalContext, Expr, GlobalRuntimeState, Map, Position, Scope,
};

use self::cycles::CapturedCells;
use self::host::{RhaiHost, RhaiResult};
use self::imports::ImportedModules;
use self::meter::MemoryUse;
pub(crate) use self::runtime::RhaiRuntime;
use self::script::Script;
use self::values::{GameObject, RhaiArgument};
use crate::Submission;
use crate::api::{BotSession, Refusal};
use crate::sandbox::BotFactory;
use crate::stack::on_deep_stack;

/// Rhai remembers a function for each list of argument types, outside the bot's memory.
const MOST_CACHED: usize = 10_000;

pub(crate) fn compile(
    runtime: Rc<RhaiRuntime>,
    submission: Rc<Submission>,
) -> Result<BotFactory, Stop> {
    let compiled = on_deep_stack(0, || Script::compile(&runtime, submission));
    let script = Rc::new(compiled?);
    Ok(Box::new(move || {
        Box::new(RhaiBot {
            session: BotSession::new(runtime.api.clone()),
            memory_use: MemoryUse::with_text(script.longest_text, script.text_pricing),
            runtime: runtime.clone(),
            script: script.clone(),
            modules: ImportedModules::default(),
            cells: CapturedCells::default(),
            variables: None,
            memory_limit: 0,
        })
    }))
}

struct RhaiBot {
    runtime: Rc<RhaiRuntime>,
    script: Rc<Script>,
    session: BotSession,
    modules: ImportedModules,
    cells: CapturedCells,
    variables: Option<BotVariables>,
    memory_use: MemoryUse,
    memory_limit: u64,
}

/// What a bot keeps for a match.
struct BotVariables {
    this: Dynamic,
    /// The variables of the top level.
    scope: Scope<'static>,
    global: GlobalRuntimeState,
    caches: Caches,
}

impl BotVariables {
    fn new(runtime: &RhaiRuntime, script: &Script) -> BotVariables {
        let mut global = runtime.engine.new_global_runtime_state();
        global.lib.extend(script.files[0].ast.iter().map(|ast| ast.shared_lib().clone()));
        BotVariables { this: Map::new().into(), scope: Scope::new(), global, caches: Caches::new() }
    }

    /// Runs a block, and gives its value and the position of the `return` that ended it.
    fn run(
        &mut self,
        runtime: &RhaiRuntime,
        block: &Expr,
        is_local: bool,
    ) -> RhaiResult<(Dynamic, Position)> {
        let BotVariables { this, scope, global, caches } = self;
        let mut context = EvalContext::new(&runtime.engine, global, caches, scope, Some(this));
        #[allow(deprecated, reason = "Rhai marks what it may still change that way")]
        match context.eval_expression_tree_raw(&block.into(), is_local) {
            Ok(value) => Ok((value, Position::NONE)),
            Err(error) => match *error {
                EvalAltResult::Return(value, at) | EvalAltResult::Exit(value, at) => {
                    Ok((value, at))
                }
                _ => Err(error),
            },
        }
    }

    fn decide(&mut self, runtime: &RhaiRuntime, script: &Script) -> RhaiResult<()> {
        if self.caches.fn_resolution_cache_mut().dict.len() > MOST_CACHED {
            self.caches = Caches::new();
        }
        let top_level = self.scope.len();
        self.scope.push_dynamic(script.decide.parameter.as_str(), Dynamic::from(GameObject::REAL));
        let returned = self.run(runtime, &script.decide.body, true);
        self.scope.rewind(top_level);
        let (value, position) = returned?;
        let (value, position) = (value.flatten(), position.or_else(script.decide.end));
        meter::pay(0).map_err(|limit| host::limit_error(limit, position))?;
        host::serve(position, |session, turn| session.conclude(turn, &RhaiArgument(&value)))
    }
}

impl RhaiBot {
    fn run(
        &mut self,
        turn: &mut Turn<'_>,
        work: impl FnOnce(&mut BotVariables, &RhaiRuntime, &Script) -> RhaiResult<()>,
    ) -> Result<(), Stop> {
        let RhaiBot {
            runtime,
            script,
            session,
            modules,
            cells,
            variables,
            memory_use,
            memory_limit,
        } = self;
        let (fuel, memory) = (turn.budget(), turn.limits().memory);
        *memory_limit = memory;
        let mut host = RhaiHost {
            turn,
            session,
            script,
            modules,
            cells,
            refused: None,
            stopped_at: Position::NONE,
        };
        let metered = || {
            let counted = || {
                work(
                    variables.get_or_insert_with(|| BotVariables::new(runtime, script)),
                    runtime,
                    script,
                )
            };
            let Err(error) = host.while_current(|| meter::counted(counted)) else { return Ok(()) };
            let (error, position) = meter::counted(|| faults::root(*error));
            let stop = fault(&mut host, runtime, &error, position);
            meter::counted(|| drop(error));
            Err(stop)
        };
        meter::begin(fuel, memory, *memory_use);
        let outcome = on_deep_stack(memory, || catch_unwind(AssertUnwindSafe(metered)));
        let used;
        (used, *memory_use) = meter::end(fuel);
        turn.spend(used);
        outcome.unwrap_or_else(|_| {
            let why = "the Rhai interpreter failed on this bot's code";
            Err(Stop {
                fatal: true,
                ..Stop::new(FaultKind::Error, Some(script.place(Position::NONE)), why)
            })
        })
    }
}

fn fault(
    host: &mut RhaiHost<'_, '_>,
    runtime: &RhaiRuntime,
    error: &EvalAltResult,
    at: Position,
) -> Stop {
    let at = if error.is_system_exception() { host.stopped_at.or_else(at) } else { at };
    let place = Some(host.script.place(at.or_else(host.script.decide.end)));
    match (error, host.refused.take()) {
        (EvalAltResult::ErrorTerminated(..), _) => {
            Refusal::from(meter::stop(meter::LimitReached::Fuel)).stop(host.turn, place)
        }
        (_, Some(refused)) if faults::thrown(error) == Some(&refused.message) => refused,
        _ => Stop::new(FaultKind::Error, place, faults::explain(error, &runtime.api, host.script)),
    }
}

impl Bot for RhaiBot {
    fn start(&mut self, turn: &mut Turn<'_>) -> Result<(), Stop> {
        self.run(turn, |variables, runtime, script| {
            variables.run(runtime, &script.top_level, false).map(drop)
        })
    }

    fn decide(&mut self, turn: &mut Turn<'_>) -> Result<(), Stop> {
        self.run(turn, BotVariables::decide)
    }
}

impl Drop for RhaiBot {
    fn drop(&mut self) {
        let values = (self.variables.take(), take(&mut self.modules), take(&mut self.cells));
        on_deep_stack(self.memory_limit, || drop(values));
    }
}
