//! The interface between a rule language and everything else.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::value::write_location;
use crate::{Chance, Diagnostics, GameInfo, RuleError, Seat, Seats, Stream, Trace, Value, Word};

/// [`Machine::legal`] lists no more moves than this.
pub const MAX_LISTED_MOVES: usize = 1 << 16;

/// A move of one [`Game`], valid on all of that game's machines. Store its text, not its number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Move(pub u64);

/// Compiled rules, shared between threads.
pub trait Game: Send + Sync {
    fn info(&self) -> &GameInfo;

    /// A machine that runs these rules. Making one takes microseconds, so reuse it.
    fn machine(&self) -> Box<dyn Machine>;

    /// Does now any slow work that a bot's first look-ahead would otherwise have to wait for.
    fn prepare(&self) {}

    /// A fault of the rules by which a look-ahead would show a seat what it cannot know, if they
    /// have one. The first call may take some milliseconds.
    fn look_ahead_leak(&self) -> Option<RuleError> {
        None
    }

    /// The move as a value, whose `Display` is the move's text.
    fn move_value(&self, mv: Move) -> Value;

    /// The move that `value` stands for. `None` if no seat could ever make it.
    fn move_from(&self, value: &Value) -> Option<Move>;

    /// Reads one move's text from the front of `text`.
    fn read_move(&self, text: &mut &str) -> Option<Move>;
}

/// Runs a game's rules on one current state. A fork is a saved state loaded into another machine.
///
/// A machine has no state before `start` or `load`, nor after either of them or `step` has failed.
/// A `viewer` of `None` is the referee, who sees everything.
pub trait Machine: Observer + WorkMeter + Send {
    /// Enters an initial state.
    fn start(&mut self, chance: &mut Chance) -> Result<(), RuleError>;

    fn is_terminal(&self) -> bool;

    /// The seats that move in the next step: none at the end, or when only other agents step.
    fn acting(&self) -> Seats;

    /// Which of [`GameInfo::agents`] are active, and which of those fire in the next step.
    fn agents(&mut self) -> Result<Agents, RuleError>;

    /// Replaces `moves` with the seat's legal moves in ascending order of value, up to
    /// [`MAX_LISTED_MOVES`]. A seat that does not act has none.
    fn legal(&mut self, seat: Seat, moves: &mut Vec<Move>) -> Result<(), RuleError>;

    fn is_legal(&mut self, seat: Seat, mv: Move) -> Result<bool, RuleError>;

    /// One of the seat's legal moves, all equally likely.
    fn random_move(&mut self, seat: Seat, stream: &mut Stream) -> Result<Option<Move>, RuleError>;

    /// The move that the rules hold for a seat whose bot has not set one yet.
    fn preset_move(&mut self, seat: Seat) -> Option<Move>;

    /// Makes one step. `moves` has an entry per seat, which must be legal for those that act and
    /// is ignored for the others. `forfeits` are the seats that forfeit with this step.
    fn step(
        &mut self,
        moves: &[Move],
        forfeits: Seats,
        chance: &mut Chance,
    ) -> Result<(), RuleError>;

    /// Like `step`, and appends to `trace` the rules that fired, also when the step fails.
    fn traced_step(
        &mut self,
        moves: &[Move],
        forfeits: Seats,
        chance: &mut Chance,
        trace: &mut Trace,
    ) -> Result<(), RuleError>;

    /// Each seat's score, at the end or, as far as the rules say, before it.
    fn scores(&mut self) -> Result<Vec<Score>, RuleError>;

    /// How the match ended, in the rules' words.
    fn ending(&mut self) -> Option<String>;

    /// Replaces `snapshot` with the current state. Within one game, equal states have equal bytes.
    fn save(&mut self, snapshot: &mut Vec<u8>);

    /// Returns to a state that a machine of the same game saved.
    fn load(&mut self, snapshot: &[u8]);

    /// The facts that `viewer` may see, in an order that depends on their values alone.
    fn facts(&mut self, viewer: Option<Seat>) -> Result<Vec<Fact>, RuleError>;

    /// Evaluates [`GameInfo::functions`]`[function]` for `viewer`. `arguments` and `result` have
    /// the widths of its types. A failed call leaves the state as it was.
    fn call(
        &mut self,
        function: usize,
        viewer: Option<Seat>,
        arguments: &[Word],
        result: &mut [Word],
    ) -> Result<(), CallError>;

    /// Forgets what `viewer` cannot see and draws it again as the rules say. The outcome depends
    /// only on that seat's view and on `chance`. It changes nothing in a game without secrets.
    fn guess(&mut self, viewer: Seat, chance: &mut Chance) -> Result<(), RuleError>;

    /// Plays `count` uniformly random matches on from the current state, which it keeps, each for
    /// at most `max_steps` steps. With `batched`, it may play many of them at once.
    fn playouts(
        &mut self,
        count: u64,
        max_steps: u32,
        batched: bool,
        stream: &mut Stream,
    ) -> Result<Playouts, RuleError>;

    /// Like `playouts`, but each match begins in an initial state of its own, and the machine has
    /// no state afterwards. Rules that start by chance must replace this.
    fn random_matches(
        &mut self,
        count: u64,
        max_steps: u32,
        batched: bool,
        stream: &mut Stream,
    ) -> Result<Playouts, RuleError> {
        self.start(&mut Chance::first_outcome())?;
        self.playouts(count, max_steps, batched, stream)
    }
}

/// Draws a [`Machine`]'s current state.
pub trait Observer {
    /// What the observer draws for `viewer`: nothing, if the rules have no observer.
    fn scene(&mut self, viewer: Option<Seat>) -> Result<Vec<Shape>, RuleError>;
}

/// Counts the work of a [`Machine`] that the text of its rules cannot foretell.
pub trait WorkMeter {
    /// How much this machine has searched so far, in rows looked at. Rules that run as compiled
    /// code search nothing; those that are proved step by step can be a thousand times slower.
    fn proof_work(&self) -> u64 {
        0
    }

    /// Starts a job for a bot, which [`WorkMeter::take_loop_fuel`] ends. The job may fail once it has
    /// run up more than this much of that fuel.
    fn allow_loop_fuel(&mut self, _fuel: u64) {}

    /// The fuel of the loops and proofs of unforeseeable length that the rules have run since the
    /// last call. It comes on top of the game's weight.
    fn take_loop_fuel(&mut self) -> u64 {
        0
    }
}

/// Two sets of rule agents, one bit each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Agents {
    pub active: u64,
    pub firing: u64,
}

/// Higher is better, and `tiebreak` decides between equal `points`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Score {
    pub points: i64,
    pub tiebreak: i64,
}

/// The totals of some random playouts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Playouts {
    pub steps: u64,
    /// The sum of each seat's final points.
    pub points: Vec<i64>,
}

/// How one of a game's tests went.
pub struct ScenarioResult {
    pub title: String,
    /// Why it failed.
    pub failure: Option<Diagnostics>,
}

/// Why [`Machine::call`] has no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CallError {
    /// The viewer may not see it.
    Hidden,
    /// The function has no value for these arguments.
    Failed(RuleError),
}

/// One piece of a state.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fact {
    pub name: Arc<str>,
    pub arguments: Vec<Value>,
    /// The value of an ASM location. A GDL fact simply holds.
    pub value: Option<Value>,
}

impl fmt::Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Fact { name, arguments, value } = self;
        match value {
            None if arguments.is_empty() => f.write_str(name),
            None => Value::Term(name.clone(), arguments.clone()).fmt(f),
            Some(value) => {
                write_location(f, name, arguments)?;
                write!(f, " = {value}")
            }
        }
    }
}

/// One thing drawn by the rules or by a bot. Only the viewer gives kinds and attributes a meaning.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    pub kind: Arc<str>,
    pub attributes: Vec<(Arc<str>, Value)>,
}
