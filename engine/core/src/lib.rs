//! Agon's game interface, referee, match loop and replays.
//!
//! A rule language compiles a [`Source`] into a [`Game`]. Everything else, here and in the crates
//! above, sees only that interface. Nothing in this crate touches a file, a clock or the
//! environment.

mod chance;
mod diagnostic;
mod game;
mod info;
mod limits;
mod matches;
mod opening;
mod output;
mod playback;
mod position;
mod record;
mod referee;
mod replay;
mod seats;
mod solo;
mod source;
mod text;
mod trace;
mod types;
mod value;

pub use chance::{Chance, Draw, Seed, Stream};
pub use diagnostic::{Diagnostic, Diagnostics, RuleError, Severity};
pub use game::{
    Agents, CallError, Fact, Game, MAX_LISTED_MOVES, Machine, Move, Observer, Playouts,
    ScenarioResult, Score, Shape, WorkMeter,
};
pub use info::{Function, GameInfo, Parameter, Setting};
pub use limits::Limits;
pub use matches::{Entrant, Match};
pub use playback::{Playback, PlaybackError};
pub use position::{
    Expectations, Play, PlayedStep, Position, PositionFailure, PositionFailureCause, wrong_move,
};
pub use record::{Arrival, Ending, Fault, FaultKind, LogLine, Mark, Realtime, Record, SeatRecord};
pub use referee::{Bot, Place, Stop, Turn};
pub use replay::{FORMAT_VERSION, Replay, ReplayError};
pub use seats::{MAX_SEATS, Seat, Seats};
pub use solo::{Decision, Solo};
pub use source::{Language, Source, SourceFile, Span};
pub use text::{closest, listed, printable};
pub use trace::{Firing, Location, Trace, Update};
pub use types::{EnumType, RecordType, Type, UNDEF, Word};
pub use value::Value;
