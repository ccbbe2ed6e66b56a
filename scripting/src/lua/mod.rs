//! Bots in Lua 5.4.
//!
//! The interpreter is stock Lua with the edits in `lua/edits.txt`, which meter it and make it
//! deterministic. Host calls work on its values directly: going through Lua's stack would cost more
//! than a whole decision may.
#![allow(unsafe_code)]

mod answer;
mod argument;
mod compile;
mod faults;
mod ffi;
mod heap;
mod host;
mod state;

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::rc::Rc;

use agon_core::{Bot, FaultKind, Stop, Turn};
use answer::{LuaConverter, MoveTerms};
use argument::{KnownValues, LuaArgument};
use compile::LuaProgram;
use ffi::{RawValue, tag};
use heap::LuaHeap;
use host::{LuaHost, LuaSession};
use state::LuaState;

use crate::Submission;
use crate::api::{Api, BotSession, Refusal, show, text_of};
use crate::sandbox::BotFactory;

/// How much of a file is searched for the cause of an error. No fuel pays for it.
const ADVICE_BYTES: usize = 64 << 10;

/// Runs the Lua bots of one sandbox.
pub(crate) struct LuaRuntime {
    api: Rc<Api>,
    /// Fresh states that no bot is using.
    spare: RefCell<Vec<LuaState>>,
}

impl LuaRuntime {
    pub fn new(api: Rc<Api>) -> Rc<LuaRuntime> {
        Rc::new(LuaRuntime { api, spare: RefCell::default() })
    }

    pub fn compile(self: &Rc<LuaRuntime>, submission: Rc<Submission>) -> Result<BotFactory, Stop> {
        let (runtime, program) = (self.clone(), Rc::new(LuaProgram::new(submission)?));
        Ok(Box::new(move || {
            let state =
                runtime.spare.borrow_mut().pop().unwrap_or_else(|| LuaState::new(&runtime.api));
            let session = BotSession::new(runtime.api.clone());
            Box::new(LuaBot {
                runtime: runtime.clone(),
                program: program.clone(),
                state: ManuallyDrop::new(state),
                bot: LuaSession { session, terms: MoveTerms::default(), refusal: None },
            })
        }))
    }
}

struct LuaBot {
    runtime: Rc<LuaRuntime>,
    program: Rc<LuaProgram>,
    state: ManuallyDrop<LuaState>,
    bot: LuaSession,
}

impl Drop for LuaBot {
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        let mut state = unsafe { ManuallyDrop::take(&mut self.state) };
        state.reset();
        self.runtime.spare.borrow_mut().push(state);
    }
}

impl Bot for LuaBot {
    fn start(&mut self, turn: &mut Turn<'_>) -> Result<(), Stop> {
        self.store_constants(turn);
        let bytes = usize::try_from(turn.limits().memory).unwrap_or(usize::MAX);
        // SAFETY: the state is idle.
        unsafe { ffi::agon_limit_memory(self.state.lua.0, bytes) };
        let seed = RawValue::integer(turn.stream().word() as i64);
        self.run(turn, self.state.start, seed)?;
        if self.decide_function().is_function() {
            return Ok(());
        }
        let submission = &self.program.submission;
        let advice = match submission.source(&submission.entry).unwrap_or_default() {
            text if text.contains("local function decide") => "remove the `local` before it",
            text if text.contains("function Decide") => "write it with a small `d`",
            _ => "write `function decide(game) ... end`",
        };
        let place = Some(self.program.whole());
        Err(Stop::new(FaultKind::Load, place, format!("there is no function `decide`; {advice}")))
    }

    fn decide(&mut self, turn: &mut Turn<'_>) -> Result<(), Stop> {
        self.run(turn, self.decide_function(), self.state.game)
    }
}

impl LuaBot {
    fn decide_function(&self) -> RawValue {
        // SAFETY: the state is idle, and reading allocates nothing.
        unsafe { LuaHeap::new(self.state.lua.0) }.get(self.state.globals, self.state.decide_name)
    }

    /// Stores in `game` the fields that never change, such as `me`, so that reading one is no call.
    fn store_constants(&mut self, turn: &mut Turn<'_>) {
        let (api, state) = (&*self.runtime.api, &*self.state);
        // SAFETY: the state is idle, and has no limit on memory yet.
        let heap = unsafe {
            (*ffi::agon_meter()).fuel = i64::MAX;
            ffi::agon_limit_memory(state.lua.0, usize::MAX);
            LuaHeap::new(state.lua.0)
        };
        let LuaSession { session, terms, .. } = &mut self.bot;
        let mut converter = LuaConverter { heap, state, api, terms };
        for (name, (_, member)) in state.names.iter().zip(api.members()) {
            session.fuel = i64::MAX;
            // A list is made anew each time, since the bot may change it.
            if api.is_constant(*member)
                && !api.is_list(*member)
                && let Ok(answer) = session.call::<LuaArgument<'_>>(turn, None, *member, &[])
            {
                heap.set(state.game, *name, converter.answer(answer));
            }
        }
    }

    /// Calls one of the state's functions within the decision's budget.
    #[inline]
    fn run(
        &mut self,
        turn: &mut Turn<'_>,
        function: RawValue,
        argument: RawValue,
    ) -> Result<(), Stop> {
        let budget = turn.budget().min(i64::MAX as u64 / 2) as i64;
        let (state, meter) = (&*self.state, ffi::agon_meter());
        let (api, program, bot) = (&*self.runtime.api, &*self.program, &mut self.bot);
        let mut host = LuaHost { api, state, program, bot, turn, meter };
        let mut result = RawValue::NIL;
        // SAFETY: the meter belongs to this thread, and `host` outlives the run that uses it.
        let (status, left, exhausted) = unsafe {
            ((*meter).fuel, (*meter).host) = (budget, (&raw mut host).cast());
            let status = ffi::agon_run(state.lua.0, &function, &argument, &mut result);
            (status, (*meter).fuel, (*meter).exhausted != 0)
        };
        host.turn.spend(budget.saturating_sub(left) as u64);
        let refusal = match status {
            _ if exhausted => {
                // SAFETY: the state is idle, and replacing an item allocates nothing.
                let heap = unsafe { LuaHeap::new(state.lua.0) };
                heap.set(
                    state.last_stop,
                    RawValue::integer(1),
                    RawValue::integer(host.turn.step().into()),
                );
                Refusal::fuel()
            }
            mlua_sys::LUA_OK if result.is_nil() || host.turn.step() == 0 => return Ok(()),
            mlua_sys::LUA_ERRMEM => Refusal::memory(),
            mlua_sys::LUA_OK => {
                let known = KnownValues { symbols: &state.symbols, terms: &host.bot.terms };
                // SAFETY: Lua has not run since it gave the result.
                let result = unsafe { LuaArgument::new(result, &known) };
                let Err(refusal) = host.bot.session.conclude(host.turn, &result) else {
                    return Ok(());
                };
                // SAFETY: as above, so the function that returned is still there.
                unsafe { ffi::agon_note_return() };
                refusal
            }
            _ => return Err(uncaught(&mut host, result)),
        };
        let place = host.noted_place().or_else(|| Some(program.whole()));
        Err(refusal.stop(host.turn, place))
    }
}

/// The fault for an error that has just ended a run.
#[cold]
fn uncaught(host: &mut LuaHost<'_, '_>, error: RawValue) -> Stop {
    let known = KnownValues { symbols: &host.state.symbols, terms: &host.bot.terms };
    // SAFETY: Lua has not run since it gave the error.
    let text = unsafe {
        match error.bytes().filter(|_| error.tag != tag::USERDATA) {
            Some(text) => text_of(text, 4000),
            None => format!("the bot raised the error {}", show(&LuaArgument::new(error, &known))),
        }
    };
    let refusal = host.bot.refusal.take().filter(|stop| stop.kind != FaultKind::Error);
    if let Some(stop) = refusal.filter(|stop| text.ends_with(&stop.message)) {
        return stop;
    }
    // A coroutine's or a module's error has the caller's place in front of its own.
    let (mut place, mut message) = (host.noted_place(), &*text);
    let is_file = |file: &str| file == "agon" || host.program.has(file);
    while let Some((file, line, rest)) = faults::split_place(message, is_file) {
        place = host.program.has(file).then(|| host.program.place(file, line)).or(place);
        message = rest;
    }
    let place = place.unwrap_or_else(|| host.program.whole());
    let code = place.line.and_then(|line| host.program.onward(&place.file, line));
    let code = text_of(code.unwrap_or_default(), ADVICE_BYTES);
    Stop::new(FaultKind::Error, Some(place), faults::explain(message, &code, host.api))
}
