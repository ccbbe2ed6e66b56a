//! Bots in WebAssembly, and so in C and C++.

mod build;
mod c_types;
mod growth;
mod header;
mod host;
mod imports;
mod lines;
mod memory;
mod values;
mod wasi;

use std::ptr::NonNull;
use std::rc::Rc;

use agon_core::{Bot, FaultKind, Stop, Turn};
use wasmtime::{
    Engine, ExternType, Global, InstancePre, Linker, Module, Store, Trap, TypedFunc, Val,
    WasmBacktrace,
};

pub use self::build::{BuildCache, BuildError, CompilerError, build, build_with_cache};
pub(crate) use self::header::headers;
use self::host::{INSTRUCTIONS_PER_FUEL, Refused, WasmHost};
use crate::Submission;
use crate::api::{Api, BotSession, Refusal};
use crate::sandbox::BotFactory;
use crate::stack::on_deep_stack;

const MOST_MODULE_BYTES: usize = 8 << 20;
/// More than any decision can use, and little enough to compute with.
const MOST_FUEL: u64 = 1 << 56;

fn engine() -> wasmtime::Result<Engine> {
    let mut config = agon_asm::wasmtime_config(true);
    config.consume_fuel(true).max_wasm_stack(1 << 20);
    config.cranelift_nan_canonicalization(true).relaxed_simd_deterministic(true);
    config.wasm_memory64(false).wasm_multi_memory(false);
    // Whether initial memory can be shared depends on the system, and copying it takes fuel.
    config.memory_init_cow(false);
    Engine::new(&config)
}

pub(crate) fn compile(api: Rc<Api>, submission: Rc<Submission>) -> Result<BotFactory, Stop> {
    let linked = link(&api, submission.file(&submission.entry).unwrap_or_default());
    let linked = linked.inspect_err(agon_asm::abort_if_out_of_memory).map_err(|why| {
        Stop::new(FaultKind::Load, Some(lines::place(&submission, None)), format!("{why:#}"))
    })?;
    Ok(Box::new(move || {
        let (api, submission, linked) = (api.clone(), submission.clone(), linked.clone());
        Box::new(WasmBot { api, submission, linked, running: None, session: None })
    }))
}

fn link(api: &Api, binary: &[u8]) -> wasmtime::Result<InstancePre<WasmHost>> {
    let (size, most) = (binary.len().div_ceil(1 << 20), MOST_MODULE_BYTES >> 20);
    wasmtime::ensure!(size <= most, "the module has {size} MB; it may have {most} MB");
    wasmtime::ensure!(binary.starts_with(b"\0asm"), "the file is no binary WebAssembly module");
    let module = Module::from_binary(&engine()?, binary)?;
    let takes_nothing = |ty: wasmtime::FuncType| ty.params().len() + ty.results().len() == 0;
    wasmtime::ensure!(
        module.get_export("decide").and_then(|ty| ty.func().cloned()).is_some_and(takes_nothing),
        "the module exports no function `decide` without parameters or results"
    );
    let has_memory = matches!(module.get_export("memory"), Some(ExternType::Memory(_)));
    wasmtime::ensure!(has_memory, "the module does not export its `memory`");
    let mut linker = Linker::new(module.engine());
    linker.allow_shadowing(true);
    for import in module.imports() {
        match (import.module(), import.ty()) {
            (wasi::MODULE, ExternType::Func(ty)) => {
                wasi::define_missing(&mut linker, import.name(), ty)?
            }
            ("game", _) if let Err(unknown) = api.member(import.name()) => {
                wasmtime::bail!("{} Was the module built for other rules?", unknown.message());
            }
            _ => {}
        }
    }
    wasi::define(&mut linker)?;
    imports::define(&mut linker, api)?;
    linker.instantiate_pre(&module)
}

struct WasmBot {
    api: Rc<Api>,
    submission: Rc<Submission>,
    linked: InstancePre<WasmHost>,
    /// `None` after a crash, which may have left the bot's memory in any state.
    running: Option<RunningInstance>,
    /// That of an instance which was given up. Its counts go on in the next.
    session: Option<BotSession>,
}

struct RunningInstance {
    store: Store<WasmHost>,
    exports: Option<Exports>,
    /// What the bot's memory grew by in decisions that were cut short, and so freed nothing.
    leaked_bytes: u64,
}

struct Exports {
    decide: TypedFunc<(), ()>,
    /// C's stack pointer and its value between decisions.
    stack: Option<(Global, Val)>,
}

impl RunningInstance {
    fn new(bot: &mut WasmBot, turn: &Turn<'_>) -> RunningInstance {
        let session = bot.session.take().unwrap_or_else(|| BotSession::new(bot.api.clone()));
        let host = WasmHost::new(bot.api.clone(), session, turn.limits().memory);
        let mut store = Store::new(bot.linked.module().engine(), host);
        store.limiter(|host| &mut host.account);
        RunningInstance { store, exports: None, leaked_bytes: 0 }
    }

    /// Starts the module if that is still to do, and lets it decide unless this is the start.
    fn run(&mut self, linked: &InstancePre<WasmHost>, decides: bool) -> wasmtime::Result<()> {
        let store = &mut self.store;
        if self.exports.is_none() {
            let instance = linked.instantiate(&mut *store)?;
            store.data_mut().memory = instance.get_memory(&mut *store, "memory");
            if let Ok(initialize) = instance.get_typed_func::<(), ()>(&mut *store, "_initialize") {
                initialize.call(&mut *store, ())?;
            }
            let stack = instance.get_global(&mut *store, "__stack_pointer");
            let stack = stack.map(|pointer| (pointer, pointer.get(&mut *store)));
            self.exports =
                Some(Exports { decide: instance.get_typed_func(&mut *store, "decide")?, stack });
        }
        let Some(exports) = self.exports.as_ref().filter(|_| decides) else { return Ok(()) };
        exports.decide.call(&mut *store, ()).inspect_err(|_| {
            if let Some((pointer, top)) = exports.stack {
                let _ = pointer.set(store, top);
            }
        })
    }
}

impl WasmBot {
    fn run(&mut self, turn: &mut Turn<'_>, decides: bool) -> Result<(), Stop> {
        let mut running = self.running.take().unwrap_or_else(|| RunningInstance::new(self, turn));
        let (budget, memory) = (turn.budget().min(MOST_FUEL), turn.limits().memory);
        let bytes_before = running.store.data().account.bytes();
        running.store.set_fuel(budget * INSTRUCTIONS_PER_FUEL).expect("the engine counts fuel");
        running.store.data_mut().turn = Some(NonNull::from(&mut *turn).cast());
        let outcome = on_deep_stack(0, || running.run(&self.linked, decides));
        running.store.data_mut().turn = None;
        let outcome = outcome.inspect_err(agon_asm::abort_if_out_of_memory);
        let trap = outcome.as_ref().err().and_then(|error| error.downcast_ref::<Trap>());
        // How deep a recursion gets depends on the machine code, so it is charged in full.
        let left = running.store.get_fuel().ok().filter(|_| trap != Some(&Trap::StackOverflow));
        let host = running.store.data_mut();
        let used = budget - host.debt.repay(left.unwrap_or(0)) / INSTRUCTIONS_PER_FUEL;
        turn.spend(used);
        host.fuel_before = (host.fuel_before + used).min(MOST_FUEL);
        if !host.line.is_empty() {
            host.session.fuel = i64::MAX;
            let _ = host.write(turn, b"\n");
        }
        let Err(error) = outcome else {
            self.running = Some(running);
            return Ok(());
        };
        let (refusal, has_crashed) = refusal(&error);
        running.leaked_bytes += host.account.bytes().saturating_sub(bytes_before);
        let has_leaked = running.leaked_bytes > memory / 4;
        if has_leaked && !has_crashed {
            turn.log(
                "(the bot starts afresh: decisions that were cut short left much memory behind)",
            );
        }
        if has_leaked || has_crashed || running.exports.is_none() {
            self.session = Some(running.store.into_data().session);
        } else {
            self.running = Some(running);
        }
        let is_fault = refusal.kind() != FaultKind::Fuel || !turn.has_assigned();
        let backtrace = error.downcast_ref::<WasmBacktrace>().filter(|_| is_fault);
        Err(refusal.stop(turn, Some(lines::place(&self.submission, backtrace))))
    }
}

/// Why the bot stopped, and whether its memory can no longer be trusted.
fn refusal(error: &wasmtime::Error) -> (Refusal, bool) {
    if let Some(Refused(refusal)) = error.downcast_ref() {
        return (refusal.clone(), refusal.kind() == FaultKind::Memory);
    }
    let why = match error.downcast_ref::<Trap>() {
        Some(Trap::OutOfFuel) => return (Refusal::fuel(), false),
        Some(Trap::StackOverflow) => "calls are nested too deep; is a recursion endless?",
        Some(Trap::MemoryOutOfBounds) => {
            "access outside the bot's memory: a bad pointer or index, or over 1 MB of stack"
        }
        Some(Trap::UnreachableCodeReached) => {
            "the bot aborted: a failed `assert`, an exception or a missing `return`; see its log"
        }
        Some(Trap::IntegerDivisionByZero) => "division by zero",
        _ => return (Refusal::error(error.root_cause().to_string()), true),
    };
    (Refusal::error(why), true)
}

impl Bot for WasmBot {
    fn start(&mut self, turn: &mut Turn<'_>) -> Result<(), Stop> {
        self.run(turn, false)
    }

    fn decide(&mut self, turn: &mut Turn<'_>) -> Result<(), Stop> {
        self.run(turn, true)
    }
}
