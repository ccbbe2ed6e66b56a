//! Runs compiled units on wasmtime, behind the game interface.

mod bot;
mod code;
mod compiled;
mod game;
mod instance;
mod ledger;
mod machine;
mod scenarios;

pub use bot::{BotCode, BotFailure, BotHost, BotMachine, BotOutcome};
pub use game::AsmGame;
