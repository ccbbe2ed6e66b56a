//! From a submission to a bot, whatever its language.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use agon_core::{Bot, FaultKind, Game, Stop, Turn, listed};

use crate::api::Api;
use crate::{BotLanguage, BuildError, Submission, lua, wasm};

/// What a language makes of a submission: a source of bots that share nothing.
pub(crate) type BotFactory = Box<dyn Fn() -> Box<dyn Bot>>;

/// Runs bots for one game on one thread.
pub struct Sandbox {
    api: Rc<Api>,
    lua: Rc<lua::LuaRuntime>,
    rhai: OnceCell<Rc<crate::rhai::RhaiRuntime>>,
}

impl Sandbox {
    pub fn new(game: Arc<dyn Game>) -> Sandbox {
        let api = Rc::new(Api::new(game));
        Sandbox { lua: lua::LuaRuntime::new(api.clone()), api, rhai: OnceCell::new() }
    }

    /// Compiles a submission without running it. Keep the result for all of the bot's matches.
    ///
    /// To tell a failure of the C compiler from the bot's own, call [`build`](crate::build) first.
    pub fn compile(&self, submission: &Submission) -> Program {
        Program(Rc::new(self.factory(Rc::new(submission.clone()))))
    }

    fn factory(&self, submission: Rc<Submission>) -> Result<BotFactory, Stop> {
        let refuse =
            |why| Stop::new(FaultKind::Load, Some(submission.place(&submission.entry, None)), why);
        match submission.language() {
            Some(BotLanguage::Lua) => self.lua.compile(submission),
            Some(BotLanguage::Rhai) => {
                let runtime = || Rc::new(crate::rhai::RhaiRuntime::new(self.api.clone()));
                crate::rhai::compile(self.rhai.get_or_init(runtime).clone(), submission)
            }
            Some(BotLanguage::Wasm | BotLanguage::C | BotLanguage::Cpp) => {
                let built =
                    wasm::build(&submission, self.api.info()).map_err(|error| match error {
                        BuildError::Bot(stop) => stop,
                        BuildError::Host(cause) => refuse(cause.to_string()),
                    })?;
                wasm::compile(self.api.clone(), Rc::new(built))
            }
            Some(BotLanguage::Asm) => crate::asm::compile(self.api.clone(), submission),
            None => {
                let endings = BotLanguage::ENDINGS.map(|(ending, _)| format!(".{ending}"));
                Err(refuse(format!("a bot's file ends in one of {}", listed(endings, 9))))
            }
        }
    }
}

/// A compiled submission. Cloning it is cheap.
#[derive(Clone)]
pub struct Program(Rc<Result<BotFactory, Stop>>);

impl Program {
    /// A bot for one seat of one match. If the submission did not compile, it fails to start.
    pub fn bot(&self) -> Box<dyn Bot> {
        match &*self.0 {
            Ok(factory) => factory(),
            Err(stop) => Box::new(UncompiledBot(stop.clone())),
        }
    }
}

struct UncompiledBot(Stop);

impl Bot for UncompiledBot {
    fn start(&mut self, _: &mut Turn<'_>) -> Result<(), Stop> {
        Err(self.0.clone())
    }

    fn decide(&mut self, _: &mut Turn<'_>) -> Result<(), Stop> {
        Err(self.0.clone())
    }
}
