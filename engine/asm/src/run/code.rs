//! A unit as machine code.

use std::sync::LazyLock;

use agon_core::{Diagnostic, RuleError};
use wasmtime::{Engine, Module, OptLevel, WasmBacktraceDetails};

use crate::ir::{Site, Unit};

static RULES: LazyLock<Engine> = LazyLock::new(|| engine(false));
static BOTS: LazyLock<Engine> = LazyLock::new(|| engine(true));

fn engine(metered: bool) -> Engine {
    let mut config = super::wasmtime_config(false);
    config
        .consume_fuel(metered)
        .cranelift_opt_level(OptLevel::Speed)
        .generate_address_map(false)
        .wasm_backtrace_details(WasmBacktraceDetails::Disable)
        .wasm_backtrace_max_frames(None)
        // Sharing initial memory needs a file, which a confined worker cannot make.
        .memory_init_cow(false)
        // Rules count their own depth. This only has to be more than that count allows.
        .max_wasm_stack(1 << 20);
    Engine::new(&config).expect("the configuration is valid")
}

pub struct Code {
    pub module: Module,
    pub entries: usize,
    pub sites: Vec<Site>,
}

impl Code {
    /// With `metered`, the code uses up wasmtime's fuel.
    pub fn new(unit: &Unit, metered: bool) -> Result<Code, RuleError> {
        let engine = if metered { &BOTS } else { &RULES };
        let module = Module::new(engine, crate::emit::emit(unit)).map_err(|error| {
            super::abort_if_out_of_memory(&error);
            Diagnostic::error(format!("the rules cannot be compiled: {error:#}"))
                .hint("split the largest rule into smaller steps")
        })?;
        Ok(Code { module, entries: unit.entries.len(), sites: unit.sites.clone() })
    }
}
