//! Questions about a game that need no bots, answered through the game interface alone.

mod state;

pub use state::State;
