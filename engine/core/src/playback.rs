//! Plays a record back on its rules, checking every move. No bot runs.

use crate::record::Digest;
use crate::{Arrival, Chance, Ending, Game, Machine, Move, Record, RuleError, Score, Trace};

#[derive(Debug, thiserror::Error)]
pub enum PlaybackError {
    #[error("the replay does not agree with its rules: {0}")]
    Mismatch(String),
    /// The rules failed. A record that ends in a fault of the rules is expected to.
    #[error("{}", .0.message)]
    Rules(RuleError),
}

impl From<RuleError> for PlaybackError {
    fn from(error: RuleError) -> PlaybackError {
        PlaybackError::Rules(error)
    }
}

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Result<(), PlaybackError> {
    if holds { Ok(()) } else { Err(PlaybackError::Mismatch(otherwise())) }
}

fn misplaced_fault() -> String {
    "they do not fail where it says".to_owned()
}

/// A position in a recorded match.
pub struct Playback<'a> {
    machine: &'a mut dyn Machine,
    record: &'a Record,
    chance: Chance,
    known: Vec<Move>,
    rest: &'a [u32],
    /// Those still to come, the next one last.
    arrivals: Vec<(&'a Arrival, Move)>,
    moves: Vec<Move>,
    last: Vec<Option<Move>>,
    step: u32,
    digest: Digest,
}

impl<'a> Playback<'a> {
    /// Puts `machine` in the record's initial state.
    pub fn new(
        game: &dyn Game,
        machine: &'a mut dyn Machine,
        record: &'a Record,
    ) -> Result<Self, PlaybackError> {
        let seats = game.info().seats.len();
        require(record.seats.len() == seats, || format!("they have {seats} seats"))?;
        let listed = record.moves.iter().all(|index| (*index as usize) < record.move_texts.len());
        require(listed, || "a move has no text".to_owned())?;
        let read = |text: &String| {
            let unknown = || PlaybackError::Mismatch(format!("{text} is not a move"));
            game.read_move(&mut text.as_str()).ok_or_else(unknown)
        };
        let known = record.move_texts.iter().map(read).collect::<Result<_, _>>()?;
        let arrivals = record.realtime.iter().flat_map(|realtime| &realtime.arrivals).rev();
        let arrivals = arrivals.map(|arrival| read(&arrival.text).map(|mv| (arrival, mv)));
        let arrivals = arrivals.collect::<Result<_, _>>()?;
        let mut chance = Chance::of_match(record.seed);
        machine.start(&mut chance)?;
        let mut digest = Digest::default();
        digest.state(&machine.facts(None)?);
        let (moves, last) = (vec![Move::default(); seats], vec![None; seats]);
        Ok(Playback {
            machine,
            record,
            chance,
            known,
            rest: &record.moves,
            arrivals,
            moves,
            last,
            step: 0,
            digest,
        })
    }

    /// Checks a whole record: its moves, scores, ranks and digest.
    pub fn verify(
        game: &dyn Game,
        machine: &mut dyn Machine,
        record: &Record,
    ) -> Result<(), PlaybackError> {
        let mut digest = match Playback::new(game, machine, record) {
            Err(PlaybackError::Rules(_)) if record.rules_failed() => {
                require(record.steps == 0 && record.moves.is_empty(), misplaced_fault)?;
                Digest::default()
            }
            playback => playback?.finish()?,
        };
        let is_void = || record.seats.iter().all(|seat| seat.score == Score::default());
        require(!record.rules_failed() || is_void(), || "the scores differ".to_owned())?;
        let ranks = record.seats.iter().map(|seat| seat.rank);
        require(ranks.eq(record.ranks()), || "the ranks differ".to_owned())?;
        require(digest.finish(record) == record.digest, || "the digest differs".to_owned())
    }

    /// The machine, to look at the current state.
    #[inline]
    pub fn machine(&mut self) -> &mut dyn Machine {
        self.machine
    }

    /// How many steps have been made.
    #[inline]
    pub fn step(&self) -> u32 {
        self.step
    }

    /// Per seat, the move that led to the current state.
    #[inline]
    pub fn last_moves(&self) -> &[Option<Move>] {
        &self.last
    }

    /// Makes the next step, tracing it if asked. False at the end of the record.
    pub fn advance(&mut self, trace: Option<&mut Trace>) -> Result<bool, PlaybackError> {
        let acting = self.machine.acting();
        let tries_failed_step = self.record.rules_failed()
            && !self.machine.is_terminal()
            && self.rest.len() == acting.len();
        if self.step >= self.record.steps.saturating_add(tries_failed_step.into()) {
            return Ok(false);
        }
        let step = self.step + 1;
        require(!self.machine.is_terminal(), || format!("the game is over before step {step}"))?;
        self.last.fill(None);
        for seat in acting.iter() {
            let missing = || PlaybackError::Mismatch(format!("step {step} lacks a move"));
            let index = *self.rest.split_off_first().ok_or_else(missing)? as usize;
            let mv = self.known[index];
            require(self.machine.is_legal(seat, mv)?, || {
                format!("{} is not legal in step {step}", self.record.move_texts[index])
            })?;
            (self.moves[seat], self.last[seat]) = (mv, Some(mv));
        }
        self.check_arrivals(step)?;
        let forfeits = self.record.forfeits_in(step);
        match trace {
            Some(trace) => {
                self.machine.traced_step(&self.moves, forfeits, &mut self.chance, trace)?
            }
            None => self.machine.step(&self.moves, forfeits, &mut self.chance)?,
        }
        self.step = step;
        if Digest::samples(step) {
            self.digest.state(&self.machine.facts(None)?);
        }
        Ok(true)
    }

    /// In real time, a legal move that arrived for a step is the one that was played in it,
    /// once the opening is over.
    fn check_arrivals(&mut self, step: u32) -> Result<(), PlaybackError> {
        while let Some((arrival, mv)) = self.arrivals.pop_if(|(arrival, _)| arrival.step == step) {
            let played = self.last.get(arrival.seat).copied().flatten();
            let in_turn = played.is_some() && arrival.seen <= step;
            let may_stand = played == Some(mv) || step <= self.record.seed.opening_steps();
            let agrees = in_turn && (may_stand || !self.machine.is_legal(arrival.seat, mv)?);
            require(agrees, || format!("step {step} does not play the move that arrived for it"))?;
        }
        Ok(())
    }

    /// Makes the remaining steps, and checks that the match ends as the record says.
    fn finish(mut self) -> Result<Digest, PlaybackError> {
        let record = self.record;
        while self.step < record.steps {
            match self.advance(None) {
                Err(PlaybackError::Rules(_)) if record.rules_failed() => {
                    return Err(PlaybackError::Mismatch(misplaced_fault()));
                }
                advanced => advanced?,
            };
        }
        if record.rules_failed() {
            // Without moves there is no step to try: the fault may have been in a bot's guess.
            let fails =
                self.rest.is_empty() || matches!(self.advance(None), Err(PlaybackError::Rules(_)));
            return require(fails, misplaced_fault).map(|()| self.digest);
        }
        require(self.rest.is_empty(), || "it has moves after its last step".to_owned())?;
        let ended = match record.ending {
            Ending::Terminal(_) => self.machine.is_terminal(),
            _ => record.steps == record.limits.steps,
        };
        require(self.arrivals.is_empty(), || "a move arrived for no step".to_owned())?;
        require(ended, || "it stops before the game is over".to_owned())?;
        let scores = self.machine.scores()?;
        let recorded = record.seats.iter().map(|seat| seat.score);
        require(recorded.eq(scores), || "the scores differ".to_owned())?;
        self.digest.state(&self.machine.facts(None)?);
        Ok(self.digest)
    }
}
