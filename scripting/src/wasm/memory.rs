//! What counts against a WebAssembly bot's memory: its own, and the states that it has forked.
//!
//! A bot can write any bytes into its own memory, and the rules trust a state's. So states stay
//! with the host, and the bot holds numbers. Number 0 is the real game.

use std::alloc::{Layout, handle_alloc_error};

use wasmtime::ResourceLimiter;

use super::host::Refused;
use crate::api::{Refusal, tariff};

const MOST_TABLE_ENTRIES: usize = 100_000;

#[derive(Default)]
pub struct MemoryAccount {
    limit: u64,
    own_bytes: u64,
    /// Each state with the count of its owners. One without owners is free.
    slots: Vec<(Box<[u8]>, u64)>,
    free: Vec<u32>,
    state_bytes: u64,
}

impl MemoryAccount {
    pub fn new(limit: u64) -> MemoryAccount {
        MemoryAccount { limit, ..MemoryAccount::default() }
    }

    pub fn bytes(&self) -> u64 {
        self.own_bytes + self.state_bytes
    }

    pub fn check(&self) -> Result<(), Refusal> {
        if self.bytes() > self.limit { Err(Refusal::memory()) } else { Ok(()) }
    }

    /// Refuses a block that could never fit, whatever its allocation would cost.
    pub fn check_block(&self, bytes: u32) -> Result<(), Refusal> {
        if u64::from(bytes) > self.limit { Err(Refusal::memory()) } else { Ok(()) }
    }

    pub fn add_state(&mut self, state: &[u8]) -> u32 {
        self.state_bytes += tariff::state_memory(state);
        let handle = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Default::default());
            self.slots.len() as u32
        });
        self.slots[handle as usize - 1] = (state.into(), 1);
        handle
    }

    #[inline]
    pub fn state(&self, handle: u32) -> Result<Option<&[u8]>, Refusal> {
        let Some(index) = handle.checked_sub(1) else { return Ok(None) };
        match self.slots.get(index as usize) {
            Some((state, 1..)) => Ok(Some(state)),
            _ => Err(Refusal::error("this state was freed, or never made")),
        }
    }

    /// Adds an owner, or with -1 takes one away.
    pub fn share(&mut self, handle: u32, change: i64) -> Result<(), Refusal> {
        if self.state(handle)?.is_some() {
            let (state, owners) = &mut self.slots[handle as usize - 1];
            *owners = owners.saturating_add_signed(change);
            if *owners == 0 {
                self.state_bytes -= tariff::state_memory(&std::mem::take(state));
                self.free.push(handle);
            }
        }
        Ok(())
    }
}

impl ResourceLimiter for MemoryAccount {
    fn memory_growing(
        &mut self,
        _: usize,
        bytes: usize,
        declared_most: Option<usize>,
    ) -> wasmtime::Result<bool> {
        let possible = bytes.min(declared_most.unwrap_or(bytes));
        let before = std::mem::replace(&mut self.own_bytes, possible as u64);
        self.check().map_err(Refused)?;
        if possible < bytes {
            self.own_bytes = before;
        }
        Ok(possible == bytes)
    }

    /// The system had no memory. The bot must not see that, since it would change the match.
    fn memory_grow_failed(&mut self, _: wasmtime::Error) -> wasmtime::Result<()> {
        handle_alloc_error(Layout::array::<u8>(self.own_bytes as usize)?)
    }

    fn table_growing(
        &mut self,
        _: usize,
        entries: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        Ok(entries <= MOST_TABLE_ENTRIES)
    }

    fn memories(&self) -> usize {
        1
    }

    fn tables(&self) -> usize {
        4
    }
}
