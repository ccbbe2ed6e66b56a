//! Runs compiled units on wasmtime, behind the game interface.

mod address_space;
mod bot;
mod code;
mod compiled;
mod game;
mod instance;
mod leaks;
mod ledger;
mod machine;
mod position;
mod scenarios;

pub use address_space::{abort_if_out_of_memory, fit_address_space, wasmtime_config};
pub use bot::{BotCode, BotFailure, BotHost, BotMachine, BotOutcome};
pub use game::AsmGame;
