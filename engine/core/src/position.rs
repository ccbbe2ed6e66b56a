//! Test positions: scenarios in which a bot plays.
//!
//! A position is a game of its own, whose initial state is the one that the scenario sets up. Its
//! [`Source`] holds the file of positions, so workers, stores and replays need nothing new for it.

use std::sync::Arc;

use crate::{
    Chance, Diagnostic, Diagnostics, Fault, Game, Move, Playback, PlaybackError, Record, Seat,
    Seed, Source, SourceFile, Span, listed,
};

/// The setting that names a position. No parameter can be called so.
const SETTING: &str = "test position";

impl Source {
    /// The same rules, starting from the position with this `index` among those in `file`.
    pub fn at_position(mut self, mut file: SourceFile, index: usize) -> Source {
        while self.files.iter().any(|other| other.name.eq_ignore_ascii_case(&file.name)) {
            file.name.insert_str(0, "positions.");
        }
        self.settings.push((SETTING.to_owned(), format!("{index} in {}", file.name)));
        self.files.push(file);
        self
    }

    /// The file and the index of the position that these rules start from.
    pub fn position(&self) -> Option<(&SourceFile, usize)> {
        let (_, value) = self.settings.iter().find(|(name, _)| name == SETTING)?;
        let (index, name) = value.split_once(" in ")?;
        Some((self.files.iter().skip(1).find(|file| file.name == name)?, index.parse().ok()?))
    }

    /// The same rules, starting as they usually do.
    pub fn without_position(&self) -> Source {
        let mut source = self.clone();
        if let Some((file, _)) = self.position() {
            source.files.retain(|other| other != file);
            source.settings.retain(|(name, _)| name != SETTING);
        }
        source
    }
}

/// The part of a scenario that hands a seat to the bot.
#[derive(Clone, Debug, Default)]
pub struct Play {
    pub span: Span,
    pub seat: String,
    /// The bundled bot in the other seats.
    pub against: Option<String>,
    pub steps: u32,
    /// Whether the expectations need hold only once, and not after every step.
    pub within: bool,
    /// Whether an `expect` follows it, and whether an `allow` or a `forbid` does.
    pub has_expectations: bool,
    pub restricts_moves: bool,
}

/// One step of a match, between two [saved](crate::Machine::save) states.
#[derive(Default)]
pub struct PlayedStep {
    pub before: Vec<u8>,
    pub moves: Vec<Option<Move>>,
    pub after: Vec<u8>,
}

/// What a scenario says after its `play`, in either rule language.
pub trait Expectations: Send + Sync {
    /// Fails if the bot may not make this move in the step.
    fn check_move(&self, step: &PlayedStep, mv: Move) -> Result<(), Diagnostics>;

    /// Fails with the first expectation that does not hold after the step.
    fn check_state(&self, step: &PlayedStep) -> Result<(), Diagnostics>;
}

pub struct Position {
    pub title: String,
    pub game: Arc<dyn Game>,
    /// The bot's seat.
    pub seat: Seat,
    pub play: Play,
    /// What the span of `play` points into.
    files: Vec<SourceFile>,
    expectations: Box<dyn Expectations>,
}

/// Where and why a bot failed a position.
#[derive(Clone, Debug)]
pub struct PositionFailure {
    pub step: u32,
    pub cause: PositionFailureCause,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum PositionFailureCause {
    #[error("the bot faults: {0}")]
    Fault(Fault),
    #[error("the bot plays {mv}\n{why}")]
    Move { mv: String, why: Diagnostics },
    #[error("an expectation no longer holds\n{0}")]
    Unmet(Diagnostics),
    #[error("the bot has not reached the goal\n{0}")]
    NotReached(Diagnostics),
}

impl Position {
    /// A bot must pass on each of these many seeds, from 0, so that luck is not enough.
    pub const SEEDS: u128 = 20;
    pub const MAX_STEPS: u32 = 10_000;

    /// Refuses a position that no bot could be judged on.
    pub fn new(
        title: String,
        game: Arc<dyn Game>,
        play: Play,
        files: Vec<SourceFile>,
        expectations: Box<dyn Expectations>,
    ) -> Result<Position, Diagnostics> {
        let seats = &game.info().seats;
        let seat = seats.iter().position(|seat| seat.eq_ignore_ascii_case(&play.seat));
        let problem = match seat {
            None => Some(format!("`{}` is no seat; they are {}", play.seat, listed(seats, 64))),
            _ if !(1..=Position::MAX_STEPS).contains(&play.steps) => {
                Some(format!("a bot plays from 1 to {} steps", Position::MAX_STEPS))
            }
            _ if play.within && !play.has_expectations => {
                Some("`within` needs an `expect` that says what to reach".to_owned())
            }
            _ if !play.has_expectations && !play.restricts_moves => {
                Some("no `expect`, `allow` or `forbid` follows, so nothing is tested".to_owned())
            }
            _ => None,
        };
        let position = Position { title, game, seat: seat.unwrap_or(0), play, files, expectations };
        match problem {
            Some(problem) => Err(position.mistake(problem)),
            None => position.check_starts().map(|()| position),
        }
    }

    /// A message that points at the position's `play`.
    pub fn mistake(&self, message: impl Into<String>) -> Diagnostics {
        let items = vec![Diagnostic::error(message).at(self.play.span)];
        Diagnostics { files: self.files.clone(), items }
    }

    fn check_starts(&self) -> Result<(), Diagnostics> {
        let (info, mut machine) = (self.game.info(), self.game.machine());
        for seed in (0..Position::SEEDS).map(Seed) {
            machine.start(&mut Chance::of_match(seed)).map_err(|error| Diagnostics {
                files: info.source.files.clone(),
                items: vec![*error],
            })?;
            if machine.is_terminal() {
                return Err(self.mistake("the match is already over"));
            }
            if self.play.steps == 1 && !machine.acting().contains(self.seat) {
                let seat = &info.seats[self.seat];
                return Err(self.mistake(format!("it is not {seat}'s turn here, on seed {seed}")));
            }
        }
        Ok(())
    }

    /// How the bot failed in a match from this position. If the rules failed first, it has not.
    pub fn judge(&self, record: &Record) -> Result<Option<PositionFailure>, PlaybackError> {
        match self.first_failure(record) {
            Err(PlaybackError::Rules(_)) if record.rules_failed() => Ok(None),
            verdict => Ok(verdict?.map(|(step, cause)| PositionFailure { step, cause })),
        }
    }

    fn first_failure(
        &self,
        record: &Record,
    ) -> Result<Option<(u32, PositionFailureCause)>, PlaybackError> {
        use PositionFailureCause as Cause;
        let mut machine = self.game.machine();
        let mut playback = Playback::new(&*self.game, &mut *machine, record)?;
        let fault = record.seats[self.seat].faults.first();
        let (mut step, mut unreached) = (PlayedStep::default(), None);
        playback.machine().save(&mut step.after);
        while playback.advance(None)? {
            let number = playback.step();
            if let Some(fault) = fault.filter(|fault| fault.step <= number) {
                return Ok(Some((fault.step, Cause::Fault(fault.clone()))));
            }
            std::mem::swap(&mut step.before, &mut step.after);
            playback.machine().save(&mut step.after);
            step.moves = playback.last_moves().to_vec();
            let own = step.moves[self.seat];
            let blame = |mv, why| Cause::Move { mv: self.game.move_value(mv).to_string(), why };
            if let Some(mv) = own
                && let Err(why) = self.expectations.check_move(&step, mv)
            {
                return Ok(Some((number, blame(mv, why))));
            }
            match (self.expectations.check_state(&step), own) {
                (Ok(()), _) if self.play.within => return Ok(None),
                (Ok(()), _) => {}
                (Err(why), _) if self.play.within => unreached = Some(Cause::NotReached(why)),
                (Err(why), Some(mv)) => return Ok(Some((number, blame(mv, why)))),
                (Err(why), None) => return Ok(Some((number, Cause::Unmet(why)))),
            }
        }
        Ok(unreached.filter(|_| !record.rules_failed()).map(|cause| (record.steps, cause)))
    }
}

/// The message for a move that an `allow` lacks, or else for one that a `forbid` names.
pub fn wrong_move(allows: bool) -> Diagnostic {
    Diagnostic::error(if allows {
        "only these moves are allowed"
    } else {
        "that move is forbidden"
    })
}
