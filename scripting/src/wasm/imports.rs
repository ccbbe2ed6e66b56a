//! The bot API as imports: module `game` has its members, and `agon` the rest of `c/agon_abi.h`.

use agon_core::{Limits, Turn};
use smallvec::SmallVec;
use wasmtime::{Caller, Linker, Result};

use super::host::{INSTRUCTIONS_PER_FUEL, Refused, WasmHost, bytes_at, outside_memory, serve};
use super::values::{SIZE, WasmArgument};
use crate::api::{Answer, Api, BotValue, Member, Refusal, tariff, text_of};

type HostCall<'a> = Caller<'a, WasmHost>;

const MOST_ARGUMENTS: u32 = 64;
/// More instructions than the allocator takes for one call, apart from copying.
const ALLOCATOR_INSTRUCTIONS: u64 = 1500;
/// The price of an import that does next to nothing.
const TRIVIAL_CALL: u64 = 1;

pub fn define(linker: &mut Linker<WasmHost>, api: &Api) -> Result<()> {
    for &(ref name, member) in api.members() {
        let ask =
            move |mut call: HostCall, state: u32, input: u32, count: u32, out: u32, room: u32| {
                serve(&mut call, 0, |host, turn, memory| {
                    answer(host, turn, memory, member, state, (input, count))?;
                    reply(host, memory, out, room)
                })
            };
        linker.func_wrap("game", name, ask)?;
    }
    linker.func_wrap("agon", "answer", |mut call: HostCall, out: u32| {
        serve(&mut call, TRIVIAL_CALL, |host, _, memory| {
            host.session.pay((host.reply.len() / (8 * SIZE)) as u64)?;
            reply(host, memory, out, u32::MAX).map(drop)
        })
    })?;
    linker.func_wrap("agon", "move", |mut call: HostCall, state: u32, value: u32| {
        serve(&mut call, 0, |host, turn, memory| {
            let value =
                WasmArgument::at(memory, &host.known_moves, value, 0).ok_or_else(outside_memory)?;
            host.session.assign(turn, host.account.state(state)?, "move", &value)
        })
    })?;
    linker.func_wrap(
        "agon",
        "term",
        |mut call: HostCall, _: u32, mv: u32, _: u32, out: u32, room: u32| {
            serve(&mut call, tariff::CALL, |host, _, memory| {
                let mv = WasmArgument::at(memory, &host.known_moves, mv, 0)
                    .and_then(|mv| mv.known_move());
                let mv =
                    mv.ok_or_else(|| Refusal::error("`term` takes a move that the game gave"))?;
                host.reply.term(&host.api.term(mv));
                host.session.pay((host.reply.len() / SIZE) as u64 * tariff::ITEM)?;
                reply(host, memory, out, room)
            })
        },
    )?;
    for (name, change) in [("retain", 1), ("release", -1)] {
        linker.func_wrap("agon", name, move |mut call: HostCall, state: u32| {
            serve(&mut call, TRIVIAL_CALL, |host, _, _| host.account.share(state, change))
        })?;
    }
    linker.func_wrap("agon", "allocator", before_allocator)?;
    linker.func_wrap("agon", "random", |mut call: HostCall| {
        serve(&mut call, tariff::ITEM, |_, turn, _| Ok(turn.stream().word()))
    })?;
    linker.func_wrap("agon", "fail", |mut call: HostCall, why: u32, bytes: u32| -> Result<()> {
        serve(&mut call, TRIVIAL_CALL, |_, _, memory| {
            Err(Refusal::error(text_of(bytes_at(memory, why, bytes)?, Limits::LINE_BYTES)))
        })
    })?;
    Ok(())
}

/// Comes before each call of C's allocator, which asks for `size` bytes, copies or clears `touched`
/// bytes, and frees a block if `frees` is not 0. Stops the bot unless its fuel will last.
fn before_allocator(mut call: HostCall, size: u32, touched: u32, frees: u32) -> Result<()> {
    let mut left = call.get_fuel()?;
    let WasmHost { account, debt, fuel_before, .. } = call.data_mut();
    account.check_block(size).map_err(Refused)?;
    if size > 0 {
        left = debt.lend(left, size.into(), *fuel_before * INSTRUCTIONS_PER_FUEL, account.bytes());
    }
    if frees != 0 {
        debt.note_free();
    }
    if left < ALLOCATOR_INSTRUCTIONS + u64::from(touched) {
        debt.end_loan(left);
        call.set_fuel(0)?;
        return Err(Refused(Refusal::fuel()).into());
    }
    call.set_fuel(left - TRIVIAL_CALL * INSTRUCTIONS_PER_FUEL)
}

/// Asks the bot API, and lays its answer out in [`WasmHost::reply`].
#[inline]
fn answer(
    host: &mut WasmHost,
    turn: &mut Turn<'_>,
    memory: &[u8],
    member: Member,
    state: u32,
    (address, count): (u32, u32),
) -> Result<(), Refusal> {
    if count > MOST_ARGUMENTS {
        return Err(Refusal::error(format!("a call may have {MOST_ARGUMENTS} arguments")));
    }
    let inputs =
        (0..count as usize).map(|n| WasmArgument::at(memory, &host.known_moves, address, n));
    let inputs: SmallVec<WasmArgument, 4> =
        inputs.collect::<Option<_>>().ok_or_else(outside_memory)?;
    let answer = host.session.call(turn, host.account.state(state)?, member, &inputs)?;
    drop(inputs);
    let (handle, price) = match answer {
        Answer::State(bytes) => (host.account.add_state(bytes), tariff::state_copy(bytes)),
        _ => (0, 0),
    };
    host.reply.answer(&host.api, &answer, handle);
    host.reply.number_moves(&mut host.known_moves);
    host.session.pay(price)?;
    host.account.check()
}

/// Delivers the answer if it fits, and gives its size.
#[inline]
fn reply(host: &WasmHost, memory: &mut [u8], address: u32, room: u32) -> Result<u32, Refusal> {
    if host.reply.len() <= room as usize {
        host.reply.deliver(memory, address).ok_or_else(outside_memory)?;
    }
    Ok(host.reply.len() as u32)
}
