//! Openings: first steps whose moves come from the seed, so that bots that always choose alike
//! still play many different matches.
//!
//! The opening's length is written into the seed. So rules, bots and seed still decide a match,
//! and whatever passes a seed on, from a replay to `--seed`, passes its opening on too.

use crate::{MAX_SEATS, Machine, Move, RuleError, Seat, Seed};

/// The top 32 bits of a seed that has an opening. The next 8 are its length, and 88 stay random.
const MARK: u128 = u32::from_be_bytes(*b"OPEN") as u128;
const RANDOM_BITS: u32 = 88;

impl Seed {
    /// This seed with an opening of `steps`. With none, it is unchanged.
    pub fn with_opening(self, steps: u8) -> Seed {
        let header = (MARK << 8 | u128::from(steps)) << RANDOM_BITS;
        if steps == 0 { self } else { Seed(header | self.0 & ((1 << RANDOM_BITS) - 1)) }
    }

    /// How many steps the opening has. Bots decide in them as in any other, so that they miss no
    /// turn, but the referee plays [`Seed::opening_move`].
    pub fn opening_steps(self) -> u32 {
        let header = self.0 >> RANDOM_BITS;
        if header >> 8 == MARK { u32::from(header as u8) } else { 0 }
    }

    /// The seat's move in this step of the opening: any legal one, all equally likely.
    pub fn opening_move(
        self,
        machine: &mut dyn Machine,
        seat: Seat,
        step: u32,
    ) -> Result<Option<Move>, RuleError> {
        let index = u64::from(step) * MAX_SEATS as u64 + seat as u64;
        machine.random_move(seat, &mut self.stream("opening", index))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_has_the_opening_that_it_was_given_and_otherwise_none() {
        for seed in [Seed(0), Seed(7), Seed(u128::MAX), Seed(7).derive("round", 1)] {
            assert_eq!((seed.opening_steps(), seed.with_opening(0)), (0, seed));
            assert_eq!([4, 255].map(|steps| seed.with_opening(steps).opening_steps()), [4, 255]);
        }
        assert_ne!(Seed(1).with_opening(4), Seed(2).with_opening(4));
    }
}
