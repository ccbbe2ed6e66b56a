//! A bot that runs apart from its match, on another thread or in another process.

use serde::{Deserialize, Serialize};

use crate::referee::{SeatState, TurnOutcome};
use crate::{
    Bot, Fault, Game, Limits, LogLine, Machine, Mark, Move, RuleError, Seat, SeatRecord, Seed, Turn,
};

/// One seat's bot, refereed as in a match, on states that the caller supplies.
pub struct Solo<'a> {
    game: &'a dyn Game,
    bot: Box<dyn Bot + 'a>,
    seat: Seat,
    limits: Limits,
    state: SeatState,
    record: SeatRecord,
}

/// All that came of one decision, for [`Turn::adopt`] to bring into the match.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decision {
    pub step: u32,
    /// The text of the move that the bot set, if it set one.
    pub chosen: Option<String>,
    pub fuel: u64,
    pub log: Vec<LogLine>,
    pub marks: Vec<Mark>,
    pub faults: Vec<Fault>,
    pub forfeits: bool,
}

impl<'a> Solo<'a> {
    /// Seats `bot` in the match with this seed.
    pub fn new(
        game: &'a dyn Game,
        bot: Box<dyn Bot + 'a>,
        seat: Seat,
        seed: Seed,
        limits: Limits,
    ) -> Solo<'a> {
        let state = SeatState::new(None, seed.stream("bot", seat as u64));
        Solo { game, bot, seat, limits, state, record: SeatRecord::default() }
    }

    /// Calls `listener` with each move as it is accepted, while the bot goes on thinking.
    pub fn listen(&mut self, listener: impl FnMut(Move) + Send + 'static) {
        self.state.listener = Some(Box::new(listener));
    }

    /// Lets the bot decide `step` on the machine's state. Step 0 starts it, and comes first.
    pub fn run(&mut self, machine: &mut dyn Machine, step: u32) -> Result<Decision, RuleError> {
        let Solo { game, bot, seat, limits, state, record } = self;
        if step == 0 {
            state.standing = machine.preset_move(*seat);
        }
        let (lines, marks, faults) = (record.log.len(), record.marks.len(), record.faults.len());
        let fuel = state.fuel_used;
        let outcome = TurnOutcome::default();
        let turn = Turn { game: *game, machine, limits, state, record, seat: *seat, step, outcome };
        let assigned = turn.run(&mut **bot)?;
        Ok(Decision {
            step,
            chosen: state.standing.filter(|_| assigned).map(|mv| game.move_value(mv).to_string()),
            fuel: state.fuel_used - fuel,
            log: record.log[lines..].to_vec(),
            marks: record.marks[marks..].to_vec(),
            faults: record.faults[faults..].to_vec(),
            forfeits: record.forfeit.is_some(),
        })
    }

    /// What the bot has done so far.
    pub fn record(&self) -> &SeatRecord {
        &self.record
    }
}

impl Turn<'_> {
    /// Takes over what this seat's [`Solo`] did. Its move counts only if it is legal here and now.
    pub fn adopt(&mut self, decision: Decision) {
        let chosen = decision.chosen.and_then(|text| self.game.read_move(&mut text.as_str()));
        if let Some(mv) = chosen {
            self.propose(mv);
        }
        self.spend(decision.fuel);
        self.record.log.extend(decision.log);
        self.record.marks.extend(decision.marks);
        self.record.faults.extend(decision.faults);
        self.outcome.forfeits |= decision.forfeits;
    }
}
