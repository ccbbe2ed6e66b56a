//! Agon's bot sandboxes over one bot API.
//!
//! A [`Sandbox`] compiles a [`Submission`] into a [`Program`], which makes a fresh bot for each
//! match. All that a bot can do with `game` is in [`api`]; a language only converts values.

pub mod api;
mod asm;
mod lua;
mod rhai;
mod sandbox;
mod stack;
pub mod starter;
mod submission;
mod wasm;

pub use api::tariff::TARIFF_VERSION;
pub use sandbox::{Program, Sandbox};
pub use stack::stack_bytes;
pub use submission::{BotLanguage, Submission};
pub use wasm::{BuildCache, BuildError, CompilerError, build, build_with_cache};
