//! Bots in Lua 5.4.
//!
//! The interpreter is stock Lua with the edits in `lua/edits.txt`, which meter it and make it
//! deterministic. Scripts are compiled through `mlua`. Decisions and host calls work on Lua's values
//! directly, which `examples/lua_calls.rs` measures against `mlua`'s safe API.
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
use heap::{LuaHeap, LuaValue};
use host::{LuaHost, LuaSession};
use state::{HostObjects, LuaState};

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
        self.state.limit_memory(turn.limits().memory);
        let seed = LuaValue::integer(turn.stream().word() as i64);
        self.run(turn, |objects| (objects.start, seed))?;
        if self.state.objects().decide_function().is_function() {
            return Ok(());
        }
        let submission = &self.program.submission;
        let advice = match submission.source(&submission.entry).unwrap_or_default() {
            text if text.contains("local function decide") => "remove the `local` before it",
            text if text.contains("function Decide") => "write it with a small `d`",
            _ => "write `function decide(game) ... end`",
        };
        let place = Some(self.program.entry_place());
        Err(Stop::new(FaultKind::Load, place, format!("there is no function `decide`; {advice}")))
    }

    fn decide(&mut self, turn: &mut Turn<'_>) -> Result<(), Stop> {
        self.run(turn, |objects| (objects.decide_function(), objects.game))
    }
}

impl LuaBot {
    /// Stores in `game` the fields that never change, such as `me`, so that reading one is no call.
    fn store_constants(&mut self, turn: &mut Turn<'_>) {
        self.state.limit_memory(u64::MAX);
        ffi::set_fuel(i64::MAX);
        let (api, objects) = (&*self.runtime.api, self.state.objects());
        let LuaSession { session, terms, .. } = &mut self.bot;
        // SAFETY: the state is idle and has no limits, and the terms are this bot's own.
        let (heap, mut converter) = unsafe {
            let heap = LuaHeap::new(self.state.pointer());
            (heap, LuaConverter::new(heap, objects, api, terms))
        };
        for (name, (_, member)) in objects.names.iter().zip(api.members()) {
            session.fuel = i64::MAX;
            // A list is made anew each time, since the bot may change it.
            if api.is_constant(*member)
                && !api.is_list(*member)
                && let Ok(answer) = session.call::<LuaArgument<'_>>(turn, None, *member, &[])
            {
                heap.set(objects.game, *name, converter.answer(answer));
            }
        }
    }

    /// Calls a function with an argument, both of which `choose` gives, within the budget.
    #[inline]
    fn run(
        &mut self,
        turn: &mut Turn<'_>,
        choose: impl for<'h> FnOnce(&'h HostObjects<'h>) -> (LuaValue<'h>, LuaValue<'h>),
    ) -> Result<(), Stop> {
        let budget = turn.budget().min(i64::MAX as u64 / 2) as i64;
        let (lua, objects, meter) = (self.state.pointer(), self.state.objects(), ffi::agon_meter());
        let (api, program, bot) = (&*self.runtime.api, &*self.program, &mut self.bot);
        let mut host = LuaHost { api, objects, program, bot, turn, meter };
        let (function, argument) = choose(objects);
        // SAFETY: the meter belongs to this thread, and `host` outlives the run that uses it. Only
        // the host's objects are kept over the run, and the result only until the next.
        let (status, result, left, is_exhausted, was_refused_memory) = unsafe {
            ((*meter).fuel, (*meter).host) = (budget, (&raw mut host).cast());
            let mut result = LuaValue::NIL.raw();
            let status = ffi::agon_run(lua, &function.raw(), &argument.raw(), &mut result);
            let ffi::LuaMeter { fuel, exhausted, memory_refused, .. } = *meter;
            (status, LuaValue::from_raw(result), fuel, exhausted != 0, memory_refused != 0)
        };
        host.turn.spend(budget.saturating_sub(left) as u64);
        let refusal = match status {
            _ if is_exhausted => {
                let step = LuaValue::integer(host.turn.step().into());
                // SAFETY: the state is idle, and replacing an item allocates nothing.
                unsafe { LuaHeap::new(lua) }.set(objects.last_stop, LuaValue::integer(1), step);
                // The end of fuel may be no fault, and must not hide that the bot has no room.
                if was_refused_memory { Refusal::memory() } else { Refusal::fuel() }
            }
            mlua_sys::LUA_OK if result.is_nil() || host.turn.step() == 0 => return Ok(()),
            mlua_sys::LUA_ERRMEM => Refusal::memory(),
            mlua_sys::LUA_OK => {
                let known = KnownValues { symbols: &objects.symbols, terms: &host.bot.terms };
                let Err(refusal) = host.bot.session.conclude(host.turn, &known.argument(result))
                else {
                    return Ok(());
                };
                // SAFETY: Lua has not run since, so the function that returned is still there.
                unsafe { ffi::agon_note_return() };
                refusal
            }
            _ => return Err(uncaught(&mut host, result)),
        };
        let place = host.noted_place().or_else(|| Some(program.entry_place()));
        Err(refusal.stop(host.turn, place))
    }
}

/// The fault for an error that has just ended a run.
#[cold]
fn uncaught(host: &mut LuaHost<'_, '_>, error: LuaValue<'_>) -> Stop {
    let known = KnownValues { symbols: &host.objects.symbols, terms: &host.bot.terms };
    let text = match error.text() {
        Some(text) => text_of(text, 4000),
        None => format!("the bot raised the error {}", show(&known.argument(error))),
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
    let place = place.unwrap_or_else(|| host.program.entry_place());
    let code = place.line.and_then(|line| host.program.text_from(&place.file, line));
    let code = text_of(code.unwrap_or_default(), ADVICE_BYTES);
    Stop::new(FaultKind::Error, Some(place), faults::explain(message, &code, host.api))
}
