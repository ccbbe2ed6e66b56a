//! The only way from a bot into the state.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::output::BotOutput;
use crate::text::clip;
use crate::{
    CallError, Chance, Fact, Fault, FaultKind, Game, Limits, Machine, Mark, Move, RuleError, Seat,
    SeatRecord, Seats, Shape, Stream, Word, listed,
};

/// A player in one seat of one match.
pub trait Bot {
    /// Runs once, before the first step. An error is a `load` fault, and the seat forfeits.
    fn start(&mut self, turn: &mut Turn<'_>) -> Result<(), Stop>;

    /// Runs just before each step in which the seat acts.
    fn decide(&mut self, turn: &mut Turn<'_>) -> Result<(), Stop>;
}

/// A place in a bot's source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub line: Option<u32>,
    /// The text of that line.
    pub text: Option<String>,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

/// Why a bot did not finish.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stop {
    pub kind: FaultKind,
    pub place: Option<Place>,
    pub message: String,
    /// The bot cannot run again, so its seat forfeits at once.
    pub fatal: bool,
}

impl Stop {
    pub fn new(kind: FaultKind, place: Option<Place>, message: impl Into<String>) -> Stop {
        Stop { kind, place, message: message.into(), fatal: false }
    }
}

/// What the referee keeps for one seat from decision to decision.
pub(crate) struct SeatState {
    pub standing: Option<Move>,
    pub strikes: u32,
    pub fuel_used: u64,
    /// Hears of every accepted move at once.
    pub listener: Option<Box<dyn FnMut(Move) + Send>>,
    output: BotOutput,
    stream: Stream,
}

impl SeatState {
    pub fn new(standing: Option<Move>, stream: Stream) -> SeatState {
        SeatState {
            standing,
            strikes: 0,
            fuel_used: 0,
            listener: None,
            output: BotOutput::default(),
            stream,
        }
    }
}

/// One decision: all that a bot can see and do. Nothing here changes the game's state.
pub struct Turn<'a> {
    pub(crate) game: &'a dyn Game,
    pub(crate) machine: &'a mut dyn Machine,
    pub(crate) limits: &'a Limits,
    pub(crate) state: &'a mut SeatState,
    pub(crate) record: &'a mut SeatRecord,
    pub(crate) seat: Seat,
    pub(crate) step: u32,
    pub(crate) outcome: TurnOutcome,
}

/// What came of a decision.
#[derive(Default)]
pub(crate) struct TurnOutcome {
    pub fuel: u64,
    pub assigned: bool,
    pub faults: usize,
    pub forfeits: bool,
    pub rule_error: Option<RuleError>,
}

impl<'a> Turn<'a> {
    #[inline]
    pub fn game(&self) -> &'a dyn Game {
        self.game
    }

    #[inline]
    pub fn seat(&self) -> Seat {
        self.seat
    }

    /// The step being decided, from 1; 0 while the bot starts.
    #[inline]
    pub fn step(&self) -> u32 {
        self.step
    }

    #[inline]
    pub fn limits(&self) -> &'a Limits {
        self.limits
    }

    /// The fuel that this decision may use.
    #[inline]
    pub fn budget(&self) -> u64 {
        self.match_fuel_left().map_or(self.limits.fuel, |left| left.min(self.limits.fuel))
    }

    /// What was left of the match's fuel before this decision, if that has a cap.
    #[inline]
    pub fn match_fuel_left(&self) -> Option<u64> {
        self.limits.match_fuel.map(|cap| cap.saturating_sub(self.state.fuel_used))
    }

    /// Reports the fuel that this decision used.
    #[inline]
    pub fn spend(&mut self, fuel: u64) {
        self.outcome.fuel = self.outcome.fuel.saturating_add(fuel).min(self.budget());
    }

    /// The seat's own random numbers.
    #[inline]
    pub fn stream(&mut self) -> &mut Stream {
        &mut self.state.stream
    }

    /// The seats that move in this step.
    #[inline]
    pub fn acting(&self) -> Seats {
        self.machine.acting()
    }

    /// Reads a function of the rules as this seat sees it.
    #[inline]
    pub fn call(
        &mut self,
        function: usize,
        arguments: &[Word],
        result: &mut [Word],
    ) -> Result<(), CallError> {
        self.machine.call(function, Some(self.seat), arguments, result)
    }

    /// Like [`Turn::call`], and also gives the fuel of the loops that it ran.
    #[inline]
    pub fn metered_call(
        &mut self,
        function: usize,
        arguments: &[Word],
        result: &mut [Word],
    ) -> (Result<(), CallError>, u64) {
        // So far it is the referee's, and may depend on secrets.
        self.machine.take_loop_fuel();
        (self.call(function, arguments, result), self.machine.take_loop_fuel())
    }

    /// The facts that this seat sees.
    pub fn facts(&mut self) -> Vec<Fact> {
        let facts = self.machine.facts(Some(self.seat));
        self.of_rules(facts)
    }

    /// What the observer draws for this seat.
    pub fn scene(&mut self) -> Vec<Shape> {
        let scene = self.machine.scene(Some(self.seat));
        self.of_rules(scene)
    }

    /// Replaces `moves` with the seat's legal moves.
    #[inline]
    pub fn legal(&mut self, moves: &mut Vec<Move>) {
        let listed = self.machine.legal(self.seat, moves);
        self.of_rules(listed);
    }

    /// A legal move, drawn from the seat's own stream.
    #[inline]
    pub fn random_move(&mut self) -> Option<Move> {
        let mv = self.machine.random_move(self.seat, &mut self.state.stream);
        self.of_rules(mv)
    }

    /// Replaces `snapshot` with a state that this seat cannot tell from the real one, using
    /// `scratch`, a machine of the same game. False if the rules do not say how to guess, or if
    /// the snapshot would [leak](Game::look_ahead_leak), which ends the match as their fault.
    pub fn fork(&mut self, scratch: &mut dyn Machine, snapshot: &mut Vec<u8>) -> bool {
        let info = self.game.info();
        if info.has_secrets && !info.can_guess {
            return false;
        }
        if let Some(leak) = self.game.look_ahead_leak() {
            return self.of_rules(Err(leak));
        }
        self.machine.save(snapshot);
        if info.has_secrets {
            scratch.load(snapshot);
            let guessed = scratch.guess(self.seat, &mut Chance::of_match(self.state.stream.seed()));
            if !self.of_rules(guessed.map(|()| true)) {
                snapshot.clear();
                return false;
            }
            scratch.save(snapshot);
        }
        true
    }

    /// The last move that was accepted, in this decision or an earlier one.
    #[inline]
    pub fn standing_move(&self) -> Option<Move> {
        self.state.standing
    }

    /// Whether a move was accepted in this decision.
    #[inline]
    pub fn has_assigned(&self) -> bool {
        self.outcome.assigned
    }

    /// Whether the seat may make `mv` now.
    #[inline]
    pub fn is_legal(&mut self, mv: Move) -> bool {
        let legal = self.machine.is_legal(self.seat, mv);
        self.of_rules(legal)
    }

    /// Makes `mv` the seat's move if it is legal now. Otherwise nothing changes, and the caller
    /// goes on to [`Turn::refuse_move`].
    #[inline]
    pub fn propose(&mut self, mv: Move) -> bool {
        let legal = self.is_legal(mv);
        if legal {
            self.state.standing = Some(mv);
            self.outcome.assigned = true;
            if let Some(listener) = &mut self.state.listener {
                listener(mv);
            }
        }
        legal
    }

    /// Records that the bot gave `shown` as its move, and returns the error to raise in the bot.
    pub fn refuse_move(&mut self, shown: &str, place: Option<Place>) -> Stop {
        let mut moves = Vec::new();
        self.legal(&mut moves);
        let legal = listed(moves.iter().map(|mv| LazyMove(self.game, *mv)), 12);
        let shown = clip(shown, 200);
        let message = format!("{shown} is not a legal move now; the legal moves are {legal}");
        self.refuse(Stop::new(FaultKind::Illegal, place, message))
    }

    /// Records an attempt to set or read what the bot may not, and returns the error to raise in it.
    pub fn forbid(&mut self, message: impl Into<String>, place: Option<Place>) -> Stop {
        self.refuse(Stop::new(FaultKind::Forbidden, place, message))
    }

    pub fn log(&mut self, text: &str) {
        self.state.output.log(self.record, self.step, text);
    }

    /// Draws on the board, for whoever watches the replay.
    pub fn mark(&mut self, shape: Shape) {
        self.state.output.mark(self.record, Mark { step: self.step, shape });
    }

    /// Starts the bot or lets it decide, and judges its faults. True if it set a move.
    pub(crate) fn run(mut self, bot: &mut dyn Bot) -> Result<bool, RuleError> {
        let starting = self.step == 0;
        let result = if starting { bot.start(&mut self) } else { bot.decide(&mut self) };
        if let Some(error) = self.outcome.rule_error.take() {
            return Err(error);
        }
        if let Err(mut stop) = result {
            if starting {
                stop.kind = FaultKind::Load;
            }
            let fatal = stop.fatal || starting;
            let used_its_budget = stop.kind == FaultKind::Fuel && self.outcome.assigned;
            let was_refused = matches!(stop.kind, FaultKind::Illegal | FaultKind::Forbidden)
                && self.outcome.faults > 0;
            if fatal || !(used_its_budget || was_refused) {
                self.fault(stop);
            }
            self.outcome.forfeits |= fatal;
        }
        let Turn { limits, state, record, step, outcome, .. } = self;
        state.fuel_used = state.fuel_used.saturating_add(outcome.fuel);
        state.strikes += u32::from(outcome.faults > 0);
        match step {
            0 => record.start_fuel = outcome.fuel,
            _ => record.decisions.push(outcome.fuel),
        }
        if outcome.forfeits || state.strikes >= limits.strikes.max(1) {
            record.forfeit = Some(step);
        }
        if outcome.faults > 0 {
            state.output.keep_recent(record);
        }
        Ok(outcome.assigned)
    }

    fn refuse(&mut self, stop: Stop) -> Stop {
        self.fault(stop.clone());
        stop
    }

    fn fault(&mut self, stop: Stop) {
        let Stop { kind, mut place, message, .. } = stop;
        self.outcome.faults += 1;
        if let Some(text) = place.as_mut().and_then(|place| place.text.as_mut()) {
            *text = clip(text.trim(), 200);
        }
        let fault =
            Fault { step: self.step, kind, place, message: clip(&message, Limits::LINE_BYTES) };
        let faults = &mut self.record.faults;
        let has_room = faults.len() < Limits::FAULTS
            && (self.outcome.faults <= Limits::FAULTS_PER_DECISION || kind == FaultKind::Load);
        if has_room && faults.last() != Some(&fault) {
            faults.push(fault);
        }
    }

    /// A failure of the rules ends the match after this decision, and is not the bot's fault.
    #[inline]
    fn of_rules<T: Default>(&mut self, result: Result<T, RuleError>) -> T {
        result.unwrap_or_else(|error| {
            self.outcome.rule_error.get_or_insert(error);
            T::default()
        })
    }
}

/// A move that is turned into text only if it is shown.
struct LazyMove<'a>(&'a dyn Game, Move);

impl fmt::Display for LazyMove<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.move_value(self.1).fmt(f)
    }
}
