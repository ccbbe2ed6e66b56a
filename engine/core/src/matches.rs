//! The match loop: ask the bots whose turn it is, then let the rules step.

use rustc_hash::FxHashMap;

use crate::record::Digest;
use crate::referee::{SeatState, TurnOutcome};
use crate::{
    Bot, Chance, Diagnostic, Ending, Game, Limits, Machine, Move, Record, RuleError, Seat,
    SeatRecord, Seats, Seed, Stream, Turn,
};

/// A bot under the name that results give it.
pub struct Entrant<'a> {
    pub name: String,
    pub bot: Box<dyn Bot + 'a>,
}

/// A match in progress.
pub struct Match<'a> {
    game: &'a dyn Game,
    machine: &'a mut dyn Machine,
    bots: Vec<Box<dyn Bot + 'a>>,
    seat_states: Vec<SeatState>,
    chance: Chance,
    /// Per seat, where the moves come from that a bot fails to make.
    fallbacks: Vec<Stream>,
    moves: Vec<Move>,
    forfeits: Seats,
    move_indices: FxHashMap<Move, u32>,
    digest: Digest,
    record: Record,
    failure: Option<RuleError>,
}

impl<'a> Match<'a> {
    /// Enters the initial state on `machine` and starts the bots, one per seat.
    pub fn new(
        game: &'a dyn Game,
        machine: &'a mut dyn Machine,
        entrants: Vec<Entrant<'a>>,
        seed: Seed,
        limits: Limits,
    ) -> Match<'a> {
        let count = entrants.len();
        assert_eq!(count, game.info().seats.len(), "a match needs one bot per seat");
        let (seats, bots) = entrants
            .into_iter()
            .map(|Entrant { name, bot }| (SeatRecord { bot: name, ..SeatRecord::default() }, bot))
            .unzip();
        let record = Record {
            seed,
            limits,
            steps: 0,
            move_texts: Vec::new(),
            moves: Vec::new(),
            seats,
            ending: Ending::StepLimit,
            digest: [0; 16],
            realtime: None,
        };
        let mut this = Match {
            game,
            machine,
            bots,
            seat_states: Vec::new(),
            chance: Chance::of_match(seed),
            fallbacks: (0..count).map(|seat| seed.stream("fallback", seat as u64)).collect(),
            moves: vec![Move::default(); count],
            forfeits: Seats::NONE,
            move_indices: FxHashMap::default(),
            digest: Digest::default(),
            record,
            failure: None,
        };
        this.failure = this.begin().err();
        this
    }

    /// The record so far, without scores, ranks or digest.
    #[inline]
    pub fn record(&self) -> &Record {
        &self.record
    }

    /// The machine, to look at the current state. It has none once the rules have failed.
    #[inline]
    pub fn machine(&mut self) -> Option<&mut dyn Machine> {
        self.failure.is_none().then_some(&mut *self.machine)
    }

    /// The machine and the record together.
    #[inline]
    pub fn view(&mut self) -> Option<(&mut dyn Machine, &Record)> {
        self.failure.is_none().then_some((&mut *self.machine, &self.record))
    }

    /// The fault of the rules that ended the match, if one did.
    #[inline]
    pub fn failure(&self) -> Option<&RuleError> {
        self.failure.as_ref()
    }

    #[inline]
    pub fn is_over(&self) -> bool {
        self.failure.is_some()
            || self.machine.is_terminal()
            || self.record.steps >= self.record.limits.steps
    }

    /// Plays one step. False if the match was already over.
    #[inline]
    pub fn advance(&mut self) -> bool {
        if self.is_over() {
            return false;
        }
        self.failure = self.step().err();
        true
    }

    /// Plays the next step as `earlier` did, asking no bot. That is a verified record with this
    /// match's seed, which every step so far has repeated. False if it has no next step, or if a
    /// bot that failed to load makes this match go another way.
    pub fn repeat(&mut self, earlier: &Record) -> bool {
        let step = self.record.steps + 1;
        let forfeits = earlier.forfeits_in(step);
        if self.is_over() || step > earlier.steps || self.forfeits.0 & !forfeits.0 != 0 {
            return false;
        }
        self.forfeits = forfeits;
        for seat in forfeits.iter() {
            self.record.seats[seat].forfeit = earlier.seats[seat].forfeit;
        }
        let acting = self.machine.acting();
        for (seat, index) in acting.iter().zip(&earlier.moves[self.record.moves.len()..]) {
            let mv = self.game.read_move(&mut earlier.move_texts[*index as usize].as_str());
            self.moves[seat] = mv.expect("a verified record has only moves of its game");
            self.seat_states[seat].standing = mv;
            let record = &mut self.record.seats[seat];
            if record.forfeit.is_none_or(|at| at == step) {
                record.decisions.push(0);
            }
        }
        self.failure = self.make_moves(acting).err();
        true
    }

    /// Ends the match where it is, by making this step its limit.
    pub fn cut_short(&mut self) {
        if !self.is_over() {
            self.record.limits.steps = self.record.steps;
        }
    }

    /// Plays the remaining steps and ranks the seats.
    pub fn finish(mut self) -> Record {
        while self.advance() {}
        let concluded = self.failure.take().map_or_else(|| self.conclude(), Err);
        self.record.ending = concluded.unwrap_or_else(|error| {
            Ending::RuleFault(error.render(&self.game.info().source.files))
        });
        for (rank, seat) in self.record.ranks().into_iter().zip(&mut self.record.seats) {
            seat.rank = rank;
        }
        self.record.digest = self.digest.finish(&self.record);
        self.record
    }

    fn begin(&mut self) -> Result<(), RuleError> {
        self.machine.start(&mut self.chance)?;
        self.digest.state(&self.machine.facts(None)?);
        for seat in 0..self.bots.len() {
            let stream = self.record.seed.stream("bot", seat as u64);
            self.seat_states.push(SeatState::new(self.machine.preset_move(seat), stream));
            self.run_bot(seat, 0)?;
        }
        Ok(())
    }

    fn step(&mut self) -> Result<(), RuleError> {
        let acting = self.machine.acting();
        for seat in acting.iter() {
            self.moves[seat] = self.decide(seat, self.record.steps + 1)?;
        }
        self.make_moves(acting)
    }

    fn make_moves(&mut self, acting: Seats) -> Result<(), RuleError> {
        let step = self.record.steps + 1;
        for seat in acting.iter() {
            let texts = &mut self.record.move_texts;
            let index = self.move_indices.entry(self.moves[seat]).or_insert_with_key(|mv| {
                texts.push(self.game.move_value(*mv).to_string());
                texts.len() as u32 - 1
            });
            self.record.moves.push(*index);
        }
        self.machine.step(&self.moves, std::mem::take(&mut self.forfeits), &mut self.chance)?;
        self.record.steps = step;
        if Digest::samples(step) {
            self.digest.state(&self.machine.facts(None)?);
        }
        Ok(())
    }

    /// The seat's move: the opening's, else what its bot set, else its standing move, else a
    /// seeded legal one.
    fn decide(&mut self, seat: Seat, step: u32) -> Result<Move, RuleError> {
        let assigned = self.record.seats[seat].forfeit.is_none() && self.run_bot(seat, step)?;
        let seed = self.record.seed;
        let mv = match self.seat_states[seat].standing {
            _ if step <= seed.opening_steps() => seed.opening_move(self.machine, seat, step)?,
            Some(mv) if assigned || self.machine.is_legal(seat, mv)? => Some(mv),
            _ => self.machine.random_move(seat, &mut self.fallbacks[seat])?,
        };
        mv.ok_or_else(|| Diagnostic::no_legal_move(&self.game.info().seats[seat]).into())
    }

    /// Starts the bot or lets it decide. True if it set a move.
    fn run_bot(&mut self, seat: Seat, step: u32) -> Result<bool, RuleError> {
        let turn = Turn {
            game: self.game,
            machine: &mut *self.machine,
            limits: &self.record.limits,
            state: &mut self.seat_states[seat],
            record: &mut self.record.seats[seat],
            seat,
            step,
            outcome: TurnOutcome::default(),
        };
        let assigned = turn.run(&mut *self.bots[seat])?;
        if self.record.seats[seat].forfeit.is_some() {
            self.forfeits.insert(seat);
        }
        Ok(assigned)
    }

    fn conclude(&mut self) -> Result<Ending, RuleError> {
        let scores = self.machine.scores()?;
        self.digest.state(&self.machine.facts(None)?);
        for (seat, score) in self.record.seats.iter_mut().zip(scores) {
            seat.score = score;
        }
        let terminal = self.machine.is_terminal();
        Ok(if terminal { Ending::Terminal(self.machine.ending()) } else { Ending::StepLimit })
    }
}
