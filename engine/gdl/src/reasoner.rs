//! What the two ways of running a sheet have in common.

use agon_core::{Move, RuleError, Seat, Stream, Value};

/// Holds one state. Whatever it lists is in ascending order of value.
pub trait Reasoner: Send {
    fn start(&mut self) -> Result<(), RuleError>;

    fn is_terminal(&self) -> bool;

    /// Appends the seat's legal moves.
    fn legal(&mut self, seat: Seat, moves: &mut Vec<Move>) -> Result<(), RuleError>;

    fn step(&mut self, moves: &[Move]) -> Result<(), RuleError>;

    /// The goals that hold for each seat.
    fn goals(&mut self) -> Result<Vec<Vec<Value>>, RuleError>;

    /// Appends the code of each fact.
    fn save(&mut self, code: &mut Vec<u8>);

    fn load(&mut self, code: &[u8], is_terminal: bool);
}

/// The generator inside playouts (wyrand). A [`Stream`] would cost more than a small game's step.
pub struct FastRng(u64);

impl FastRng {
    pub fn new(stream: &mut Stream) -> FastRng {
        FastRng(stream.word())
    }

    #[inline(always)]
    pub fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x2d35_8dcc_aa6c_78a5);
        let product = u128::from(self.0) * u128::from(self.0 ^ 0x8bb8_4b93_962e_acc9);
        (product >> 64) as u64 ^ product as u64
    }

    /// One of `count` candidates. A single candidate draws nothing.
    #[inline(always)]
    pub fn pick(&mut self, count: usize) -> usize {
        let (before, word) = (self.0, self.word());
        self.0 = std::hint::select_unpredictable(count == 1, before, self.0);
        ((u128::from(word) * count as u128) >> 64) as usize
    }
}
