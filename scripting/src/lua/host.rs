//! Answers what a running bot asks of the host.

use std::ffi::{CStr, c_int, c_void};
use std::slice;

use agon_core::{FaultKind, Place, Stop, Turn};

use super::answer::{LuaConverter, MoveTerms};
use super::argument::{KnownValues, LuaArgument};
use super::compile::LuaProgram;
use super::ffi::{self, LuaMeter, RawValue, lua_State};
use super::heap::{LuaHeap, LuaValue};
use super::state::HostObjects;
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
    pub objects: &'a HostObjects<'a>,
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
        let (heap, owner) = (LuaHeap::new(lua), LuaValue::from_raw(*owner));
        let arguments = slice::from_raw_parts(arguments.cast::<LuaValue<'_>>(), count);
        let fuel = (*host.meter).fuel;
        host.bot.session.fuel = fuel;
        let outcome = match usize::try_from(request) {
            Ok(position) => host.member(heap, position, owner, arguments),
            Err(_) => host
                .serve(heap, request, owner, arguments)
                .map(|value| (value, ReplyKind::Answered)),
        };
        // Allocation has been charged to the meter meanwhile.
        let price = fuel.saturating_sub(host.bot.session.fuel);
        (*host.meter).fuel = (*host.meter).fuel.saturating_sub(price);
        let (value, kind) = match outcome {
            Ok(answered) => answered,
            Err(refusal) if refusal.kind() == FaultKind::Fuel => {
                (LuaValue::NIL, ReplyKind::OutOfFuel)
            }
            Err(refusal) => {
                ffi::agon_note_place(lua);
                (heap.string(host.raise(refusal).as_bytes()), ReplyKind::Failed)
            }
        };
        answer.write(value.raw());
        HostReply { kind, price: price as u32 }
    }
}

impl<'a> LuaHost<'a, '_> {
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
        ffi::charge(price);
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
    /// `heap` is that of this host's bot.
    #[inline(always)]
    unsafe fn member<'h>(
        &mut self,
        heap: LuaHeap<'h>,
        position: usize,
        owner: LuaValue<'h>,
        arguments: &[LuaValue<'h>],
    ) -> Result<(LuaValue<'h>, ReplyKind), Refusal>
    where
        'a: 'h,
    {
        let LuaSession { session, terms, .. } = self.bot;
        let (member, kind) = self.objects.members[position];
        let known = KnownValues { symbols: &self.objects.symbols, terms };
        let (few, many): ([LuaArgument<'_>; 3], Vec<LuaArgument<'_>>);
        let inputs = if arguments.len() <= 3 {
            let nth = |index| arguments.get(index).copied().unwrap_or(LuaValue::NIL);
            few = std::array::from_fn(|index: usize| known.argument(nth(index)));
            &few[..arguments.len()]
        } else {
            many = arguments.iter().map(|value| known.argument(*value)).collect();
            &many[..]
        };
        let answer = session.call(self.turn, owner.userdata(), member, inputs)?;
        // SAFETY: the caller's promise; a bot keeps one state for its whole match.
        let mut converter = unsafe { LuaConverter::new(heap, self.objects, self.api, terms) };
        Ok((converter.answer(answer), kind))
    }

    /// Serves one of the other [requests](request).
    #[inline(never)]
    fn serve<'h>(
        &mut self,
        heap: LuaHeap<'h>,
        request: i32,
        owner: LuaValue<'h>,
        arguments: &[LuaValue<'h>],
    ) -> Result<LuaValue<'h>, Refusal> {
        let LuaSession { session, terms, .. } = self.bot;
        let known = KnownValues { symbols: &self.objects.symbols, terms };
        let (is_game, fork) = (owner.is(self.objects.game), owner.userdata());
        match (request, arguments) {
            (request::ASSIGN, &[key, value]) if is_game && self.objects.names_move(key) => {
                session.propose(self.turn, &known.argument(value))?;
            }
            (request::ASSIGN, &[key, value]) if is_game || fork.is_some() => {
                let name = name_of(&known.argument(key));
                session.assign(self.turn, fork, &name, &known.argument(value))?;
            }
            (request::ASSIGN, _) => return Err(Refusal::read_only()),
            (request::UNKNOWN, &[key]) => {
                self.api.member(&name_of(&known.argument(key)))?;
            }
            (request::LOG, [line]) => {
                if let Some(text) = line.text() {
                    session.print(self.turn, text)?;
                }
            }
            _ => {
                let inputs: Vec<_> = arguments.iter().map(|value| known.argument(*value)).collect();
                let code = self.program.find_chunk(&inputs)?;
                return Ok(code.map_or(LuaValue::NIL, |code| heap.userdata(code, LuaValue::NIL)));
            }
        }
        Ok(LuaValue::NIL)
    }
}

fn name_of(key: &LuaArgument<'_>) -> String {
    match key.view() {
        ValueView::Text(text) => text_of(text, 200),
        _ => format!("[{}]", show(key)),
    }
}
