//! Answers what a running bot asks of the host.

use std::ffi::{CStr, c_int, c_void};
use std::slice;

use agon_core::{FaultKind, Place, Stop, Turn};
use smallvec::SmallVec;

use super::answer::{Converter, Terms};
use super::compile::Compiled;
use super::ffi::{self, Meter, Raw, lua_State, tag};
use super::given::{Argument, Known};
use super::heap::Heap;
use super::state::State;
use crate::api::{Answer, Api, Given, Refusal, Session, View, show, text_of};

/// What a bot can ask for, besides a member of `game` by its position. See also `bridge.c`.
pub mod request {
    pub const ASSIGN: i32 = -1;
    pub const UNKNOWN: i32 = -2;
    pub const LOG: i32 = -3;
    pub const FIND_CHUNK: i32 = -4;
}

/// Mirrors `Verdict` in `bridge.c`.
#[repr(C)]
enum Verdict {
    Answered,
    Failed,
    OutOfFuel,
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
) -> Verdict {
    // SAFETY: the caller's promise. Lua waits for this function, and collects nothing meanwhile.
    unsafe {
        let host = &mut *host.cast::<Host<'_, '_>>();
        let (heap, arguments) = (Heap::new(lua), slice::from_raw_parts(arguments, count));
        match host.answer(heap, request, *owner, arguments) {
            Ok(value) => answer.write(value),
            Err(refusal) if refusal.kind() == FaultKind::Fuel => return Verdict::OutOfFuel,
            Err(refusal) => {
                ffi::agon_note_place(lua);
                answer.write(heap.string(host.raise(refusal).as_bytes()));
                return Verdict::Failed;
            }
        }
    }
    Verdict::Answered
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

    /// # Safety
    /// The values belong to `heap`.
    #[inline]
    unsafe fn answer(
        &mut self,
        heap: Heap,
        request: i32,
        owner: Raw,
        arguments: &[Raw],
    ) -> Result<Raw, Refusal> {
        let Memory { session, terms, .. } = self.memory;
        let known = Known { symbols: &self.state.symbols, terms };
        // SAFETY: the caller's promise.
        let (given, fork) = unsafe {
            let given = arguments.iter().map(|raw| Argument::new(*raw, &known));
            let fork = if owner.tag == tag::USERDATA { owner.bytes() } else { None };
            (given.collect::<SmallVec<[Argument<'_>; 4]>>(), fork)
        };
        // SAFETY: the meter belongs to this thread.
        let fuel = unsafe { (*self.meter).fuel };
        session.fuel = fuel;
        let (meter, turn) = (self.meter, &mut *self.turn);
        let is_game = fork.is_some() || owner.bits == self.state.game.bits;
        let answer = match (usize::try_from(request), request, &given[..]) {
            (Ok(position), ..) => session.call(turn, fork, self.api.members()[position].1, &given),
            (_, request::ASSIGN, [key, value]) if is_game => {
                session.assign(turn, fork, &name_of(key), value).map(|()| Answer::Nothing)
            }
            (_, request::ASSIGN, _) => Err(Refusal::read_only()),
            (_, request::UNKNOWN, [key]) => self.api.member(&name_of(key)).map(|_| Answer::Nothing),
            (_, request::LOG, [line]) => match line.view() {
                View::Text(text) => session.print(turn, text).map(|()| Answer::Nothing),
                _ => Ok(Answer::Nothing),
            },
            _ => return self.program.find_chunk(heap, &given),
        };
        drop(given);
        let mut converter = Converter { heap, state: self.state, api: self.api, terms };
        let value = answer.map(|answer| converter.answer(answer));
        // SAFETY: as above. Allocation has been charged to the meter meanwhile.
        unsafe { (*meter).fuel = (*meter).fuel.saturating_sub(fuel.saturating_sub(session.fuel)) };
        value
    }
}

#[inline]
fn name_of<'a>(key: &'a Argument<'_>) -> std::borrow::Cow<'a, str> {
    match key.view() {
        View::Text(text)
            if text.len() < 200
                && let Ok(name) = str::from_utf8(text) =>
        {
            name.into()
        }
        View::Text(text) => text_of(text, 200).into(),
        _ => format!("[{}]", show(key)).into(),
    }
}
