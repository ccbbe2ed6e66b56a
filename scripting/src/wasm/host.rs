//! What a WebAssembly bot's imports work on.

use std::fmt;
use std::ptr::NonNull;
use std::rc::Rc;

use agon_core::{FaultKind, Limits, Turn};
use wasmtime::{Caller, Memory};

use super::growth::GrowthDebt;
use super::memory::MemoryAccount;
use super::values::EncodedAnswer;
use crate::api::{Api, BotSession, KnownMoves, Refusal};

/// An instruction of WebAssembly does less than one of Lua.
pub const INSTRUCTIONS_PER_FUEL: u64 = 2;

/// One instance's side of the host.
pub struct WasmHost {
    pub api: Rc<Api>,
    pub session: BotSession,
    pub account: MemoryAccount,
    pub debt: GrowthDebt,
    pub known_moves: KnownMoves,
    pub reply: EncodedAnswer,
    pub memory: Option<Memory>,
    /// What was printed since the last line feed.
    pub line: Vec<u8>,
    /// The fuel of earlier decisions, which is all the time that a bot's clock knows.
    pub fuel_before: u64,
    /// Where the calendar starts, so that a seed taken from it follows the match's.
    pub epoch: Option<u64>,
    /// Set while the bot runs.
    pub turn: Option<NonNull<Turn<'static>>>,
}

/// A refusal on its way out of the bot, which cannot catch it.
#[derive(Debug)]
pub struct Refused(pub Refusal);

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.kind().fmt(f)
    }
}

impl std::error::Error for Refused {}

impl WasmHost {
    pub fn new(api: Rc<Api>, session: BotSession, memory_limit: u64) -> WasmHost {
        WasmHost {
            session,
            api,
            account: MemoryAccount::new(memory_limit),
            debt: GrowthDebt::default(),
            known_moves: KnownMoves::default(),
            reply: EncodedAnswer::default(),
            memory: None,
            line: Vec::new(),
            fuel_before: 0,
            epoch: None,
            turn: None,
        }
    }

    /// Writes to the log, line by line.
    pub fn write(&mut self, turn: &mut Turn<'_>, text: &[u8]) -> Result<(), Refusal> {
        self.session.pay(text.len() as u64 / 4)?;
        for piece in text.split_inclusive(|byte| *byte == b'\n') {
            let ended = piece.strip_suffix(b"\n");
            let room = (Limits::LINE_BYTES + 4).saturating_sub(self.line.len());
            self.line.extend(ended.unwrap_or(piece).iter().take(room));
            if ended.is_some() {
                self.session.print(turn, &std::mem::take(&mut self.line))?;
            }
        }
        Ok(())
    }
}

pub fn outside_memory() -> Refusal {
    Refusal::error("the bot passed a pointer outside its memory")
}

/// So many bytes of the bot's memory.
pub fn bytes_at(memory: &mut [u8], address: u32, count: u32) -> Result<&mut [u8], Refusal> {
    let bytes = memory.get_mut(address as usize..).and_then(|rest| rest.get_mut(..count as usize));
    bytes.ok_or_else(outside_memory)
}

/// Runs one import with the bot's fuel, which is in [`BotSession::fuel`] meanwhile.
#[inline]
pub fn serve<T>(
    caller: &mut Caller<'_, WasmHost>,
    price: u64,
    work: impl FnOnce(&mut WasmHost, &mut Turn<'_>, &mut [u8]) -> Result<T, Refusal>,
) -> wasmtime::Result<T> {
    let instructions = caller.get_fuel()?;
    let instructions = caller.data_mut().debt.end_loan(instructions);
    let (Some(memory), Some(mut turn)) = (caller.data().memory, caller.data().turn) else {
        let why = "a module's start function cannot call the host; export `_initialize` instead";
        caller.set_fuel(instructions)?;
        return Err(Refused(Refusal::error(why)).into());
    };
    let (memory, host) = memory.data_and_store_mut(&mut *caller);
    let fuel = (instructions / INSTRUCTIONS_PER_FUEL) as i64;
    host.session.fuel = fuel;
    // SAFETY: `turn` is set only while the bot runs, from a mutable reference that is not used
    // until then. Imports do not call back into the bot, and `work` keeps nothing.
    #[allow(unsafe_code)]
    let turn = unsafe { turn.as_mut() };
    let result = host.session.pay(price).and_then(|()| work(host, turn, memory));
    let is_out = result.as_ref().is_err_and(|refusal| refusal.kind() == FaultKind::Fuel);
    let spent = fuel.abs_diff(host.session.fuel).saturating_mul(INSTRUCTIONS_PER_FUEL);
    caller.set_fuel(if is_out { 0 } else { instructions.saturating_sub(spent) })?;
    Ok(result.map_err(Refused)?)
}
