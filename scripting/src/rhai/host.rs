//! How the engine's functions reach the decision that is being made on this thread.

use std::cell::Cell;
use std::ptr::NonNull;
use std::rc::Rc;

use agon_core::{FaultKind, Stop, Turn};
use rhai::{Dynamic, EvalAltResult, Position};

use super::cycles::CapturedCells;
use super::imports::ImportedModules;
use super::meter::{self, LimitReached};
use super::script::Script;
use crate::api::{BotSession, Refusal};

pub type RhaiError = Box<EvalAltResult>;
pub type RhaiResult<T = Dynamic> = Result<T, RhaiError>;

/// One decision of one bot.
pub struct RhaiHost<'a, 't> {
    pub turn: &'a mut Turn<'t>,
    pub session: &'a mut BotSession,
    pub script: &'a Rc<Script>,
    pub modules: &'a mut ImportedModules,
    pub cells: &'a mut CapturedCells,
    /// The last error that the bot API raised. It is the fault, unless the bot catches it.
    pub refused: Option<Stop>,
    /// Where an error that cannot be caught arose. Rhai forgets that as the error leaves a function.
    pub stopped_at: Position,
}

thread_local! {
    static CURRENT: Cell<Option<NonNull<RhaiHost<'static, 'static>>>> = const { Cell::new(None) };
}

/// Puts back the host that was current.
struct Restore(Option<NonNull<RhaiHost<'static, 'static>>>);

impl Drop for Restore {
    fn drop(&mut self) {
        CURRENT.set(self.0);
    }
}

impl RhaiHost<'_, '_> {
    /// Makes this the host of all that `work` runs.
    pub fn while_current<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let _restore = Restore(CURRENT.replace(Some(NonNull::from(self).cast())));
        work()
    }

    #[cold]
    fn raise(&mut self, refusal: Refusal, position: Position) -> RhaiError {
        match refusal.kind() {
            FaultKind::Fuel => {
                meter::counted(|| limit_error(meter::stop(LimitReached::Fuel), position))
            }
            FaultKind::Memory => {
                meter::counted(|| limit_error(meter::stop(LimitReached::Memory), position))
            }
            _ => {
                meter::spend(refusal.price(self.turn) as i64);
                let stop = refusal.stop(self.turn, Some(self.script.place(position)));
                let message = &self.refused.insert(stop).message;
                meter::counted(|| error(message, position))
            }
        }
    }
}

/// Uses the current host. `work` must not run the bot's code.
#[inline]
pub fn with<T>(work: impl FnOnce(&mut RhaiHost<'_, '_>) -> T) -> T {
    let restore = Restore(CURRENT.take());
    let mut host = restore.0.expect("Rhai runs only within a decision");
    // SAFETY: the pointer is set only while `lend` holds the host's one mutable reference, and it
    // is taken for as long as this one lives. `work` accepts any lifetimes, so it keeps nothing.
    #[allow(unsafe_code)]
    work(unsafe { host.as_mut() })
}

/// Calls the bot API with the bot's fuel, and raises a refusal in the bot.
#[inline]
pub fn serve<T>(
    position: Position,
    call: impl FnOnce(&mut BotSession, &mut Turn<'_>) -> Result<T, Refusal>,
) -> RhaiResult<T> {
    meter::uncounted(|| {
        with(|host| {
            let fuel = meter::fuel_left();
            host.session.fuel = fuel;
            let result = call(host.session, host.turn);
            meter::spend(fuel.saturating_sub(host.session.fuel));
            result.map_err(|refusal| host.raise(refusal, position))
        })
    })
}

/// An error that the bot may catch.
pub fn error(message: &str, position: Position) -> RhaiError {
    EvalAltResult::ErrorRuntime(message.into(), position).into()
}

/// The error that ends a decision at a limit. The meter remembers which.
pub fn limit_error(_: LimitReached, position: Position) -> RhaiError {
    EvalAltResult::ErrorTerminated(Dynamic::UNIT, position).into()
}
