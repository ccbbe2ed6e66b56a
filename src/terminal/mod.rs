//! Matches in the terminal: watched live or from a replay, and played from the keyboard.

mod chooser;
mod console;
mod play;
mod raster;
mod replay;
mod screen;
mod text;

pub use console::is_interactive;
pub use play::{HUMAN, InteractiveMatch, play};
pub use replay::watch;

#[derive(Debug, thiserror::Error)]
pub enum TerminalError {
    #[error("cannot use the terminal: {0}")]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Playback(#[from] agon_core::PlaybackError),
    #[error(transparent)]
    Run(#[from] agon_runner::play::RunError),
}
