//! Seeds and the random streams drawn from them. Replays depend on every bit of this file.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// What all of a match's chance comes from. Bots never see it.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Seed(pub u128);

impl Seed {
    /// The stream for one `purpose`. Knowing one stream tells nothing about another.
    pub fn stream(self, purpose: &str, index: u64) -> Stream {
        let mut key = [0; 32];
        key[..16].copy_from_slice(&self.0.to_le_bytes());
        key[16..24].copy_from_slice(&index.to_le_bytes());
        let output = blake3::Hasher::new_keyed(&key).update(purpose.as_bytes()).finalize_xof();
        Stream { output, block: [0; 64], used: 64 }
    }

    /// An independent seed, such as that of a tournament's n-th round.
    pub fn derive(self, purpose: &str, index: u64) -> Seed {
        self.stream(purpose, index).seed()
    }
}

impl fmt::Display for Seed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Seed {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Seed, Self::Err> {
        text.parse().map(Seed)
    }
}

/// Random numbers: BLAKE3's keyed output, read as little-endian 64-bit words.
#[derive(Clone, Debug)]
pub struct Stream {
    output: blake3::OutputReader,
    block: [u8; 64],
    used: usize,
}

impl Stream {
    #[inline]
    pub fn word(&mut self) -> u64 {
        if self.used == self.block.len() {
            self.output.fill(&mut self.block);
            self.used = 0;
        }
        let bytes = self.block[self.used..].first_chunk().expect("blocks hold whole words");
        self.used += 8;
        u64::from_le_bytes(*bytes)
    }

    /// A number in `0..count`, from one word. Its bias is below `count / 2^64`.
    #[inline]
    pub fn below(&mut self, count: u64) -> u64 {
        ((u128::from(self.word()) * u128::from(count)) >> 64) as u64
    }

    #[inline]
    pub fn seed(&mut self) -> Seed {
        Seed(u128::from(self.word()) | u128::from(self.word()) << 64)
    }
}

/// One `choose`: which of how many candidates it took, in ascending order of value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Draw {
    pub index: u64,
    pub count: u64,
}

/// Where the rules' `choose` gets its answers.
#[derive(Clone, Debug)]
pub enum Chance {
    Random(Box<Stream>),
    /// Repeats `draws`, and past their end takes first candidates and appends those draws.
    Scripted {
        draws: Vec<Draw>,
        next: usize,
    },
    /// Draws as `Random` does and counts in `made`, but draw number `at` takes the candidate
    /// `shift` places further on, going round.
    Altered {
        stream: Box<Stream>,
        made: u32,
        at: u32,
        shift: u32,
    },
}

impl Chance {
    /// The stream of the match with this seed.
    pub fn of_match(seed: Seed) -> Chance {
        Chance::Random(Box::new(seed.stream("rules", 0)))
    }

    /// The first outcome of a step; [`Chance::next_outcome`] goes through the others.
    pub fn first_outcome() -> Chance {
        Chance::Scripted { draws: Vec::new(), next: 0 }
    }

    /// Picks one of `count` candidates. A single candidate draws nothing.
    #[inline]
    pub fn draw(&mut self, count: u64) -> u64 {
        match self {
            _ if count <= 1 => 0,
            Chance::Random(stream) => stream.below(count),
            Chance::Scripted { draws, next } => {
                if *next == draws.len() {
                    draws.push(Draw { index: 0, count });
                }
                draws[*next].count = count;
                *next += 1;
                draws[*next - 1].index.min(count - 1)
            }
            Chance::Altered { stream, made, at, shift } => {
                let shift = if made == at { u64::from(*shift) } else { 0 };
                *made = made.saturating_add(1);
                stream.below(count).wrapping_add(shift) % count
            }
        }
    }

    /// After a scripted step, readies the same step's next outcome. False when none is left.
    pub fn next_outcome(&mut self) -> bool {
        let Chance::Scripted { draws, next } = self else { return false };
        *next = 0;
        while let Some(Draw { index, count }) = draws.pop() {
            if index + 1 < count {
                draws.push(Draw { index: index + 1, count });
                return true;
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_visits_every_outcome_once() {
        let mut chance = Chance::first_outcome();
        let mut seen = Vec::new();
        loop {
            let first = chance.draw(3);
            seen.push((first, chance.draw(first + 1)));
            if !chance.next_outcome() {
                break;
            }
        }
        assert_eq!(seen, [(0, 0), (1, 0), (1, 1), (2, 0), (2, 1), (2, 2)]);
    }

    #[test]
    fn streams_differ_by_seed_purpose_and_index() {
        let word = |seed, purpose, index| Seed(seed).stream(purpose, index).word();
        let words = [word(1, "a", 0), word(2, "a", 0), word(1, "b", 0), word(1, "a", 1)];
        assert_eq!(std::collections::BTreeSet::from(words).len(), 4);
        assert_eq!(word(1, "a", 0), words[0]);
    }
}
