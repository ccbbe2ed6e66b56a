//! The stack that Rhai and WebAssembly bots run on, whatever that of the calling thread.
//!
//! Rhai copies and frees nested values by recursion, and nothing but memory bounds their nesting.
//! So the stack grows with the memory limit. The system supplies only the pages that are touched.

use std::alloc::{Layout, handle_alloc_error};
use std::cell::Cell;

use corosensei::stack::DefaultStack;

/// Room for the deepest calls and expressions that Rhai is allowed.
const FOR_CALLS: u64 = 256 << 20;
/// The recursion over one level of nesting takes less than this many times the level's memory.
const PER_BYTE_OF_MEMORY: u64 = 6;
const LARGEST: u64 = 2 << 30;

thread_local! {
    static SPARE: Cell<Option<(u64, DefaultStack)>> = const { Cell::new(None) };
}

/// The bytes of address space that a thread maps to run bots with this much `memory`.
pub fn stack_bytes(memory: u64) -> u64 {
    memory.saturating_mul(PER_BYTE_OF_MEMORY).saturating_add(FOR_CALLS).min(LARGEST)
}

/// Runs `work` on a stack that is deep enough for a bot with this much `memory`.
pub(crate) fn on_deep_stack<T>(memory: u64, work: impl FnOnce() -> T) -> T {
    let size = stack_bytes(memory);
    let (size, mut stack) = match SPARE.take().filter(|(spare, _)| *spare >= size) {
        Some(spare) => spare,
        None => (size, DefaultStack::new(size as usize).unwrap_or_else(|_| out_of_memory(size))),
    };
    let result = corosensei::on_stack(&mut stack, work);
    SPARE.set(Some((size, stack)));
    result
}

/// Ends the process as any failed allocation does. A fault would be charged to the bot.
fn out_of_memory(size: u64) -> ! {
    handle_alloc_error(Layout::array::<u8>(size as usize).unwrap_or(Layout::new::<u8>()))
}
