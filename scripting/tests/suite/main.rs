//! Bots in the sandbox, without the command line.

mod api;
mod bundled;
mod facts;
mod forward;
mod lua_language;
mod lua_limits;
mod manual;
mod referee;
mod secrets;
mod support;
