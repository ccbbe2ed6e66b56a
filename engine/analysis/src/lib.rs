//! Questions about a game that need no bots, answered through the game interface alone.
//!
//! [`Walk`] steps by hand and [`perft`] counts paths. [`Graph`] holds the states that a search has
//! seen; [`solve`], [`check`] and [`Diagram`] read it. A [`Meter`] bounds each search.

mod check;
mod choices;
mod diagram;
mod explore;
mod graph;
mod path;
mod perft;
mod size;
mod snapshots;
mod solve;
mod state;
mod stopped;
mod values;
mod walk;

pub use check::{Effort, Finding, Report, SceneCheck, SeatResult, check};
pub use diagram::{Diagram, FEW_STATES, scores_text};
pub use graph::{Edge, Flaw, Graph};
use path::scripted;
pub use path::{Path, Step};
pub use perft::{Perft, perft};
pub use size::{Meter, Progress, Size};
pub use snapshots::StateId;
pub use solve::{Answer, Line, Solution, Unsolvable, best_line, solve};
pub use state::State;
pub use stopped::Stopped;
pub use walk::{Change, Walk, WalkError, split_draws};
