//! As much of WASI as a C library needs. Nothing here reaches the system: output goes to the log,
//! the clock shows fuel, and random bytes come from the seat's stream.

use wasmtime::{Caller, FuncType, Linker, Result, Val, ValType};

use super::host::{WasmHost, bytes_at, serve};
use crate::api::{Refusal, tariff};

pub const MODULE: &str = "wasi_snapshot_preview1";

type HostCall<'a> = Caller<'a, WasmHost>;

const SUCCESS: u32 = 0;
const BAD_DESCRIPTOR: u32 = 8;
const NOT_SUPPORTED: u32 = 52;
const CHARACTER_DEVICE: u8 = 2;
const CALENDAR_CLOCK: u32 = 0;
const NANOSECONDS_PER_FUEL: u64 = 2;

fn store(memory: &mut [u8], address: u32, bytes: &[u8]) -> Result<u32, Refusal> {
    bytes_at(memory, address, bytes.len() as u32)?.copy_from_slice(bytes);
    Ok(SUCCESS)
}

fn load(memory: &mut [u8], address: u32) -> Result<u32, Refusal> {
    Ok(bytes_at(memory, address, 4)?.first_chunk().map_or(0, |bytes| u32::from_le_bytes(*bytes)))
}

pub fn define(linker: &mut Linker<WasmHost>) -> Result<()> {
    linker.func_wrap(
        MODULE,
        "fd_write",
        |mut call: HostCall, file: u32, pieces: u32, count: u32, out: u32| {
            serve(&mut call, tariff::CALL + u64::from(count), |host, turn, memory| {
                if !matches!(file, 1 | 2) {
                    return Ok(BAD_DESCRIPTOR);
                }
                let mut written = 0_u32;
                for piece in (0..count).map(|index| pieces.saturating_add(index.saturating_mul(8)))
                {
                    let (start, length) =
                        (load(memory, piece)?, load(memory, piece.saturating_add(4))?);
                    host.write(turn, bytes_at(memory, start, length)?)?;
                    written = written.saturating_add(length);
                }
                store(memory, out, &written.to_le_bytes())
            })
        },
    )?;
    // Output to a terminal is flushed at each line, so none is lost when the fuel runs out.
    linker.func_wrap(MODULE, "fd_fdstat_get", |mut call: HostCall, file: u32, out: u32| {
        let mut status = [0; 24];
        status[0] = CHARACTER_DEVICE;
        serve(&mut call, tariff::CALL, |_, _, memory| match file {
            0..=2 => store(memory, out, &status),
            _ => Ok(BAD_DESCRIPTOR),
        })
    })?;
    for name in ["environ_sizes_get", "args_sizes_get"] {
        linker.func_wrap(MODULE, name, |mut call: HostCall, count: u32, bytes: u32| {
            serve(&mut call, tariff::CALL, |_, _, memory| {
                store(memory, count, &[0; 4]).and(store(memory, bytes, &[0; 4]))
            })
        })?;
    }
    linker.func_wrap(
        MODULE,
        "clock_time_get",
        |mut call: HostCall, clock: u32, _: u64, out: u32| {
            serve(&mut call, tariff::CALL, |host, turn, memory| {
                let used = host.fuel_before + turn.budget().min(super::MOST_FUEL)
                    - host.session.fuel as u64;
                let start = match clock {
                    CALENDAR_CLOCK => *host.epoch.get_or_insert_with(|| turn.stream().word() >> 4),
                    _ => 0,
                };
                store(memory, out, &(start + used * NANOSECONDS_PER_FUEL).to_le_bytes())
            })
        },
    )?;
    linker.func_wrap(MODULE, "random_get", |mut call: HostCall, out: u32, count: u32| {
        serve(&mut call, tariff::CALL + u64::from(count), |_, turn, memory| {
            for bytes in bytes_at(memory, out, count)?.chunks_mut(8) {
                bytes.copy_from_slice(&turn.stream().word().to_le_bytes()[..bytes.len()]);
            }
            Ok(SUCCESS)
        })
    })?;
    Ok(())
}

/// Defines another of WASI's functions, which either fails or stops the bot with the reason.
pub fn define_missing(linker: &mut Linker<WasmHost>, name: &str, ty: FuncType) -> Result<()> {
    let reason = match name {
        "proc_exit" => Some("the bot called `exit`; return from `decide` instead"),
        "poll_oneoff" => Some("bots cannot sleep: the match waits for your decision"),
        "fd_read" => Some("bots cannot read input: all that you can know is on `game`"),
        _ => None,
    };
    let returns_code = ty.results().len() == 1 && ty.results().all(|ty| matches!(ty, ValType::I32));
    let code = match name.split_once('_') {
        Some(("environ" | "args", _)) => SUCCESS,
        Some(("fd" | "path" | "sock", _)) => BAD_DESCRIPTOR,
        _ => NOT_SUPPORTED,
    };
    let reason =
        reason.or((!returns_code).then_some("the bot called WASI in a way it does not have"));
    linker.func_new(MODULE, name, ty, move |mut call, _, results| {
        serve(&mut call, tariff::CALL, |_, _, _| {
            reason.map_or(Ok(()), |why| Err(Refusal::error(why)))
        })?;
        results.fill(Val::I32(code as i32));
        Ok(())
    })?;
    Ok(())
}
