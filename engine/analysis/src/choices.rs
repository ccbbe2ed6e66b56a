//! The joint moves of one state. There may be 10^12, so they are counted off and never listed.

use agon_core::{Diagnostic, GameInfo, MAX_LISTED_MOVES, Machine, Move, RuleError, Seat, Seats};

pub(super) struct Choices {
    acting: Seats,
    legal: Vec<Vec<Move>>,
    picks: Vec<usize>,
    moves: Vec<Move>,
}

impl Choices {
    pub fn new(seats: usize) -> Choices {
        Choices {
            acting: Seats::NONE,
            legal: vec![Vec::new(); seats],
            picks: vec![0; seats],
            moves: vec![Move::default(); seats],
        }
    }

    /// Lists each seat's moves in the machine's state, and goes to the first joint move.
    pub fn list(&mut self, machine: &mut dyn Machine) -> Result<(), RuleError> {
        self.acting = machine.acting();
        for seat in self.acting.iter() {
            machine.legal(seat, &mut self.legal[seat])?;
            self.picks[seat] = 0;
            self.moves[seat] = self.legal[seat].first().copied().unwrap_or_default();
        }
        Ok(())
    }

    pub fn acting(&self) -> Seats {
        self.acting
    }

    /// The legal moves of a seat that acts.
    pub fn legal(&self, seat: Seat) -> &[Move] {
        &self.legal[seat]
    }

    /// The seats that have more than one move to choose from.
    pub fn choosers(&self) -> Seats {
        self.acting.iter().filter(|seat| self.legal[*seat].len() > 1).collect()
    }

    /// Fails if a seat must move and cannot.
    pub fn require_moves(&self, info: &GameInfo) -> Result<(), RuleError> {
        match self.acting.iter().find(|seat| self.legal[*seat].is_empty()) {
            Some(seat) => Err(Diagnostic::no_legal_move(&info.seats[seat]).into()),
            None => Ok(()),
        }
    }

    /// Whether some seat may have more moves than were listed.
    pub fn is_cut(&self) -> bool {
        self.acting.iter().any(|seat| self.legal[seat].len() >= MAX_LISTED_MOVES)
    }

    /// How many joint moves there are, unless that overflows.
    pub fn count(&self) -> Option<u128> {
        self.acting.iter().try_fold(1_u128, |n, seat| n.checked_mul(self.legal[seat].len() as u128))
    }

    /// The current joint move, as [`Machine::step`] takes it.
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// The current joint move, with no entry for a seat that does not act.
    pub fn made(&self) -> impl Iterator<Item = Option<Move>> {
        self.moves.iter().enumerate().map(|(seat, mv)| self.acting.contains(seat).then_some(*mv))
    }

    /// Goes to the next joint move. False after the last.
    pub fn advance(&mut self) -> bool {
        self.acting.iter().any(|seat| {
            let (legal, pick) = (&self.legal[seat], &mut self.picks[seat]);
            *pick = if *pick + 1 < legal.len() { *pick + 1 } else { 0 };
            self.moves[seat] = legal[*pick];
            *pick > 0
        })
    }
}
