//! Bots in the sandbox, without the command line.

mod api;
mod asm_bots;
mod bundled;
mod c_bots;
mod facts;
mod forward;
mod growth;
mod languages;
mod lua_language;
mod lua_limits;
mod manual;
mod referee;
mod rhai_language;
mod rhai_limits;
mod secrets;
mod support;
mod webassembly;
