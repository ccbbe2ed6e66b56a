//! What host calls cost, in fuel. One unit is about one Lua instruction.
//!
//! A price depends only on the rule text and on what the bot can see, so that neither the
//! optimiser nor a hidden fact changes a bot's fuel.

use agon_core::{Function, GameInfo, Language};

/// Goes up with every change to what anything costs a bot, in any language.
pub const TARIFF_VERSION: u32 = 2;

/// Any use of `game`.
pub const CALL: u64 = 10;
/// Each move listed, element of a set, or part of a fact.
pub const ITEM: u64 = 4;
/// Each line printed, besides one unit per byte.
pub const PRINT: u64 = 100;
/// Each shape drawn, and each value in it.
pub const MARK: u64 = 50;
/// Each error that the host raises.
pub const REFUSAL: u64 = 1000;

/// Reading a function of the rules, besides [`CALL`] and the elements of its result.
pub fn function_call(function: &Function) -> u64 {
    let arguments: usize = function.parameters.iter().map(|parameter| parameter.ty.width()).sum();
    (arguments + function.result.width()) as u64 + function.weight
}

/// One step of a random playout.
pub fn playout_step(game: &GameInfo) -> u64 {
    game.weight.max(1)
}

/// Making a state, besides its steps.
pub fn new_state(game: &GameInfo) -> u64 {
    40 + playout_step(game)
}

/// Going once through a state's bytes. A state of usual size costs nothing.
pub fn state_copy(state: &[u8]) -> u64 {
    (state.len() as u64 >> 10) * 32
}

/// The bytes of a bot's memory that a state takes while the host holds it.
pub fn state_memory(state: &[u8]) -> u64 {
    state.len() as u64 + 48
}

/// Turning to a state other than the last one used. In GDL, all that follows from its facts has to
/// be worked out again.
pub fn state_switch(game: &GameInfo, state: &[u8]) -> u64 {
    match game.source.language {
        Language::Asm => state_copy(state),
        Language::Gdl => playout_step(game) + state.len() as u64 / 4,
    }
}

/// Listing `count` legal moves.
pub fn move_list(game: &GameInfo, count: usize) -> u64 {
    playout_step(game) / 2 + count as u64 * ITEM
}
