//! How much address space wasmtime may take.
//!
//! Left to itself, it reserves over 4 GB for each memory, which spares the code every bounds check.
//! A process whose address space is limited reserves little, and has the checks instead. Fuel
//! counts WebAssembly's instructions, so it is the same either way.

use std::alloc::{Layout, handle_alloc_error};
use std::sync::OnceLock;

use wasmtime::Config;

/// What the program and the stacks that bots run on take.
const OTHER_BYTES: u64 = 800 << 20;

static LIMIT: OnceLock<u64> = OnceLock::new();

/// Tells rules and bots that this process has only so many `bytes` of address space. It must come
/// before any of them is compiled.
pub fn fit_address_space(bytes: u64) {
    LIMIT.get_or_init(|| bytes);
}

/// wasmtime's settings for this process, for memories that grow or that never do.
pub fn wasmtime_config(memories_grow: bool) -> Config {
    let mut config = Config::new();
    if let Some(limit) = LIMIT.get() {
        // A memory that outgrows its room is copied, which thus happens only a few times.
        let share = limit.saturating_sub(OTHER_BYTES) / 32;
        let room = if memories_grow { share.clamp(4 << 20, 4 << 30) } else { 0 };
        config.memory_reservation(0).memory_guard_size(64 << 10);
        config.memory_reservation_for_growth(room);
    }
    config
}

/// Ends the process as any failed allocation does, if `error` means that the system had no memory.
/// As an error, it would be charged to the rules or to a bot.
pub fn abort_if_out_of_memory(error: &wasmtime::Error) {
    let is_refusal = error.downcast_ref() == Some(&rustix::io::Errno::NOMEM);
    if is_refusal || error.is::<wasmtime::OutOfMemory>() {
        handle_alloc_error(Layout::new::<[u8; 1 << 16]>());
    }
}
