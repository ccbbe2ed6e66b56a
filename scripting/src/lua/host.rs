//! Answers what a running bot asks of the host.

use std::ffi::{CStr, c_int, c_void};
use std::slice;

use agon_core::{FaultKind, Place, Stop, Turn};

use super::answer::{LuaConverter, MoveTerms};
use super::argument::{KnownValues, LuaArgument};
use super::compile::LuaProgram;
use super::ffi::{self, LuaMeter, RawValue, lua_State, tag};
use super::heap::LuaHeap;
use super::state::LuaState;
use crate::api::{Api, BotSession, BotValue, Member, Refusal, ValueView, show, text_of};

/// What a bot can ask for, besides a member of `game` by its position. See also `bridge.c`.
pub mod request {
    pub const ASSIGN: i32 = -1;
    pub const UNKNOWN: i32 = -2;
    pub const LOG: i32 = -3;
    pub const FIND_CHUNK: i32 = -4;
}

/// Mirrors `ReplyKind` in `bridge.c`.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum ReplyKind {
    Answered,
    AnsweredForDecision,
    AnsweredForMatch,
    Failed,
    OutOfFuel,
}

impl ReplyKind {
    /// For how long Lua may repeat an answer of this member of `game`.
    pub fn of(api: &Api, member: Member) -> ReplyKind {
        match member {
            Member::Function(_) if api.is_list(member) => ReplyKind::Answered,
            Member::Function(_) if api.is_static(member) => ReplyKind::AnsweredForMatch,
            Member::Function(_) => ReplyKind::AnsweredForDecision,
            Member::Builtin(_) => ReplyKind::Answered,
        }
    }
}

/// Mirrors `HostReply` in `bridge.c`.
#[repr(C)]
struct HostReply {
    kind: ReplyKind,
    price: u32,
}

/// What the host keeps about a bot from one decision to the next.
pub struct LuaSession {
    pub session: BotSession,
    pub terms: MoveTerms,
    /// The last error that the host raised.
    pub refusal: Option<Stop>,
}

/// All that is needed to answer a bot during one run.
pub struct LuaHost<'a, 'b> {
    pub api: &'a Api,
    pub state: &'a LuaState,
    pub program: &'a LuaProgram,
    pub bot: &'a mut LuaSession,
    pub turn: &'a mut Turn<'b>,
    pub meter: *mut LuaMeter,
}

/// # Safety
/// `host` is the [`LuaHost`] of the run in progress, and the values belong to `lua`, its state or one
/// of that state's coroutines.
#[unsafe(no_mangle)]
unsafe extern "C" fn agon_host(
    host: *mut c_void,
    lua: *mut lua_State,
    request: c_int,
    owner: *const RawValue,
    arguments: *const RawValue,
    count: usize,
    answer: *mut RawValue,
) -> HostReply {
    // SAFETY: the caller's promise. Lua waits for this function, and collects nothing meanwhile.
    unsafe {
        let host = &mut *host.cast::<LuaHost<'_, '_>>();
        let (heap, arguments) = (LuaHeap::new(lua), slice::from_raw_parts(arguments, count));
        answer.write(RawValue::NIL);
        let (answer, fuel) = (&mut *answer, (*host.meter).fuel);
        host.bot.session.fuel = fuel;
        let outcome = match usize::try_from(request) {
            Ok(position) => host.member(heap, position, *owner, arguments, answer),
            Err(_) => {
                host.serve(heap, request, *owner, arguments, answer).map(|()| ReplyKind::Answered)
            }
        };
        // Allocation has been charged to the meter meanwhile.
        let price = fuel.saturating_sub(host.bot.session.fuel);
        (*host.meter).fuel = (*host.meter).fuel.saturating_sub(price);
        let kind = match outcome {
            Ok(kind) => kind,
            Err(refusal) if refusal.kind() == FaultKind::Fuel => ReplyKind::OutOfFuel,
            Err(refusal) => {
                ffi::agon_note_place(lua);
                *answer = heap.string(host.raise(refusal).as_bytes());
                ReplyKind::Failed
            }
        };
        HostReply { kind, price: price as u32 }
    }
}

impl LuaHost<'_, '_> {
    /// The line that the runtime noted last.
    pub fn noted_place(&self) -> Option<Place> {
        // SAFETY: the meter belongs to this thread, and its `file` ends with a zero.
        let (file, line) =
            unsafe { (CStr::from_ptr((&raw const (*self.meter).file).cast()), (*self.meter).line) };
        let line = u32::try_from(line).ok().filter(|line| *line > 0)?;
        Some(self.program.place(file.to_str().ok()?, line))
    }

    /// Has the referee judge a refusal, and gives the error's text.
    #[cold]
    fn raise(&mut self, refusal: Refusal) -> String {
        let price = refusal.price(self.turn);
        let stop = refusal.stop(self.turn, self.noted_place());
        // SAFETY: the meter belongs to this thread.
        unsafe { (*self.meter).fuel -= price as i64 };
        let text = match &stop.place {
            Some(place) => format!("{place}: {}", stop.message),
            None => stop.message.clone(),
        };
        self.bot.refusal = Some(stop);
        text
    }

    /// Reads or calls a member of `game` or of a state.
    ///
    /// # Safety
    /// The values belong to `heap`.
    #[inline(always)]
    unsafe fn member(
        &mut self,
        heap: LuaHeap,
        position: usize,
        owner: RawValue,
        arguments: &[RawValue],
        out: &mut RawValue,
    ) -> Result<ReplyKind, Refusal> {
        let LuaSession { session, terms, .. } = self.bot;
        let (member, kind) = self.state.members[position];
        let known = KnownValues { symbols: &self.state.symbols, terms };
        // SAFETY: the caller's promise.
        let (input, fork) =
            (|raw: &RawValue| unsafe { LuaArgument::new(*raw, &known) }, unsafe { fork(owner) });
        let (few, many): ([LuaArgument<'_>; 3], Vec<LuaArgument<'_>>);
        let input = if arguments.len() <= 3 {
            few =
                std::array::from_fn(|index| input(arguments.get(index).unwrap_or(&RawValue::NIL)));
            &few[..arguments.len()]
        } else {
            many = arguments.iter().map(input).collect();
            &many[..]
        };
        let answer = session.call(self.turn, fork, member, input)?;
        *out = LuaConverter { heap, state: self.state, api: self.api, terms }.answer(answer);
        Ok(kind)
    }

    /// Serves one of the other [requests](request). Its answer is nil unless it sets `out`.
    ///
    /// # Safety
    /// The values belong to `heap`.
    #[inline(never)]
    unsafe fn serve(
        &mut self,
        heap: LuaHeap,
        request: i32,
        owner: RawValue,
        arguments: &[RawValue],
        out: &mut RawValue,
    ) -> Result<(), Refusal> {
        let LuaSession { session, terms, .. } = self.bot;
        let known = KnownValues { symbols: &self.state.symbols, terms };
        // SAFETY: the caller's promise.
        let (inputs, fork) =
            (|raw: &RawValue| unsafe { LuaArgument::new(*raw, &known) }, unsafe { fork(owner) });
        let is_game = owner.bits == self.state.game.bits;
        match (request, arguments) {
            (request::ASSIGN, [key, value]) if is_game && self.state.names_move(*key) => {
                session.propose(self.turn, &inputs(value))?;
            }
            (request::ASSIGN, [key, value]) if is_game || fork.is_some() => {
                session.assign(self.turn, fork, &name_of(&inputs(key)), &inputs(value))?;
            }
            (request::ASSIGN, _) => return Err(Refusal::read_only()),
            (request::UNKNOWN, [key]) => {
                self.api.member(&name_of(&inputs(key)))?;
            }
            (request::LOG, [line]) => {
                if let ValueView::Text(text) = inputs(line).view() {
                    session.print(self.turn, text)?;
                }
            }
            _ => {
                let inputs: Vec<LuaArgument<'_>> = arguments.iter().map(inputs).collect();
                *out = self.program.find_chunk(heap, &inputs)?;
            }
        }
        Ok(())
    }
}

/// The state's bytes, if `owner` is a state and not `game`.
///
/// # Safety
/// `owner` stays valid for `'a`.
#[inline]
unsafe fn fork<'a>(owner: RawValue) -> Option<&'a [u8]> {
    // SAFETY: the caller's promise.
    (owner.tag == tag::USERDATA).then(|| unsafe { owner.bytes() })?
}

fn name_of(key: &LuaArgument<'_>) -> String {
    match key.view() {
        ValueView::Text(text) => text_of(text, 200),
        _ => format!("[{}]", show(key)),
    }
}
