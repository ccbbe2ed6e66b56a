//! Answers what a running bot asks of the host.

use std::ffi::{CStr, c_int, c_void};
use std::slice;

use agon_core::{FaultKind, Place, Stop, Turn};

use super::answer::{Converter, Terms};
use super::compile::Compiled;
use super::ffi::{self, Meter, Raw, lua_State, tag};
use super::given::{Argument, Known};
use super::heap::Heap;
use super::state::State;
use crate::api::{Api, Given, Member, Refusal, Session, View, show, text_of};

/// What a bot can ask for, besides a member of `game` by its position. See also `bridge.c`.
pub mod request {
    pub const ASSIGN: i32 = -1;
    pub const UNKNOWN: i32 = -2;
    pub const LOG: i32 = -3;
    pub const FIND_CHUNK: i32 = -4;
}

/// Mirrors `Verdict` in `bridge.c`.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Verdict {
    Answered,
    AnsweredForDecision,
    AnsweredForMatch,
    Failed,
    OutOfFuel,
}

impl Verdict {
    /// For how long Lua may repeat an answer of this member of `game`.
    pub fn of(api: &Api, member: Member) -> Verdict {
        match member {
            Member::Function(_) if api.is_list(member) => Verdict::Answered,
            Member::Function(_) if api.is_static(member) => Verdict::AnsweredForMatch,
            Member::Function(_) => Verdict::AnsweredForDecision,
            Member::Builtin(_) => Verdict::Answered,
        }
    }
}

/// Mirrors `Reply` in `bridge.c`.
#[repr(C)]
struct Reply {
    verdict: Verdict,
    price: u32,
}

/// What the host keeps about a bot from one decision to the next.
pub struct Memory {
    pub session: Session,
    pub terms: Terms,
    /// The last error that the host raised.
    pub refusal: Option<Stop>,
}

/// All that is needed to answer a bot during one run.
pub struct Host<'a, 'b> {
    pub api: &'a Api,
    pub state: &'a State,
    pub program: &'a Compiled,
    pub memory: &'a mut Memory,
    pub turn: &'a mut Turn<'b>,
    pub meter: *mut Meter,
}

/// # Safety
/// `host` is the [`Host`] of the run in progress, and the values belong to `lua`, its state or one
/// of that state's coroutines.
#[unsafe(no_mangle)]
unsafe extern "C" fn agon_host(
    host: *mut c_void,
    lua: *mut lua_State,
    request: c_int,
    owner: *const Raw,
    arguments: *const Raw,
    count: usize,
    answer: *mut Raw,
) -> Reply {
    // SAFETY: the caller's promise. Lua waits for this function, and collects nothing meanwhile.
    unsafe {
        let host = &mut *host.cast::<Host<'_, '_>>();
        let (heap, arguments) = (Heap::new(lua), slice::from_raw_parts(arguments, count));
        answer.write(Raw::NIL);
        let (answer, fuel) = (&mut *answer, (*host.meter).fuel);
        host.memory.session.fuel = fuel;
        let outcome = match usize::try_from(request) {
            Ok(position) => host.member(heap, position, *owner, arguments, answer),
            Err(_) => {
                host.serve(heap, request, *owner, arguments, answer).map(|()| Verdict::Answered)
            }
        };
        // Allocation has been charged to the meter meanwhile.
        let price = fuel.saturating_sub(host.memory.session.fuel);
        (*host.meter).fuel = (*host.meter).fuel.saturating_sub(price);
        let verdict = match outcome {
            Ok(verdict) => verdict,
            Err(refusal) if refusal.kind() == FaultKind::Fuel => Verdict::OutOfFuel,
            Err(refusal) => {
                ffi::agon_note_place(lua);
                *answer = heap.string(host.raise(refusal).as_bytes());
                Verdict::Failed
            }
        };
        Reply { verdict, price: price as u32 }
    }
}

impl Host<'_, '_> {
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
        self.memory.refusal = Some(stop);
        text
    }

    /// Reads or calls a member of `game` or of a state.
    ///
    /// # Safety
    /// The values belong to `heap`.
    #[inline(always)]
    unsafe fn member(
        &mut self,
        heap: Heap,
        position: usize,
        owner: Raw,
        arguments: &[Raw],
        out: &mut Raw,
    ) -> Result<Verdict, Refusal> {
        let Memory { session, terms, .. } = self.memory;
        let (member, verdict) = self.state.members[position];
        let known = Known { symbols: &self.state.symbols, terms };
        // SAFETY: the caller's promise.
        let (given, fork) =
            (|raw: &Raw| unsafe { Argument::new(*raw, &known) }, unsafe { fork(owner) });
        let (few, many): ([Argument<'_>; 3], Vec<Argument<'_>>);
        let given = if arguments.len() <= 3 {
            few = std::array::from_fn(|index| given(arguments.get(index).unwrap_or(&Raw::NIL)));
            &few[..arguments.len()]
        } else {
            many = arguments.iter().map(given).collect();
            &many[..]
        };
        let answer = session.call(self.turn, fork, member, given)?;
        *out = Converter { heap, state: self.state, api: self.api, terms }.answer(answer);
        Ok(verdict)
    }

    /// Serves one of the other [requests](request). Its answer is nil unless it sets `out`.
    ///
    /// # Safety
    /// The values belong to `heap`.
    #[inline(never)]
    unsafe fn serve(
        &mut self,
        heap: Heap,
        request: i32,
        owner: Raw,
        arguments: &[Raw],
        out: &mut Raw,
    ) -> Result<(), Refusal> {
        let Memory { session, terms, .. } = self.memory;
        let known = Known { symbols: &self.state.symbols, terms };
        // SAFETY: the caller's promise.
        let (given, fork) =
            (|raw: &Raw| unsafe { Argument::new(*raw, &known) }, unsafe { fork(owner) });
        let is_game = owner.bits == self.state.game.bits;
        match (request, arguments) {
            (request::ASSIGN, [key, value]) if is_game && self.state.names_move(*key) => {
                session.propose(self.turn, &given(value))?;
            }
            (request::ASSIGN, [key, value]) if is_game || fork.is_some() => {
                session.assign(self.turn, fork, &name_of(&given(key)), &given(value))?;
            }
            (request::ASSIGN, _) => return Err(Refusal::read_only()),
            (request::UNKNOWN, [key]) => {
                self.api.member(&name_of(&given(key)))?;
            }
            (request::LOG, [line]) => {
                if let View::Text(text) = given(line).view() {
                    session.print(self.turn, text)?;
                }
            }
            _ => {
                let given: Vec<Argument<'_>> = arguments.iter().map(given).collect();
                *out = self.program.find_chunk(heap, &given)?;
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
unsafe fn fork<'a>(owner: Raw) -> Option<&'a [u8]> {
    // SAFETY: the caller's promise.
    (owner.tag == tag::USERDATA).then(|| unsafe { owner.bytes() })?
}

fn name_of(key: &Argument<'_>) -> String {
    match key.view() {
        View::Text(text) => text_of(text, 200),
        _ => format!("[{}]", show(key)),
    }
}
