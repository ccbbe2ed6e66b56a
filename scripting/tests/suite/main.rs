//! Bots in the sandbox, without the command line.

mod api;
mod asm_bots;
mod c_bots;
mod languages;
mod rhai_language;
mod rhai_limits;
mod webassembly;
mod bundled;
mod facts;
mod forward;
mod lua_language;
mod lua_limits;
mod manual;
mod referee;
mod secrets;
mod support;
