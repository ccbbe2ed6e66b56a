//! One bit for each of many games, and the choice of instructions to work on them.

use std::array;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use crate::reasoner::FastRng;

/// The games of one batch. It is the same on every processor, so that results are too.
pub const LANES: usize = 512;
const WORDS: usize = LANES / 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(64))]
pub struct Lanes(pub [u64; WORDS]);

impl Lanes {
    pub const NONE: Lanes = Lanes([0; WORDS]);
    pub const ALL: Lanes = Lanes([u64::MAX; WORDS]);

    pub fn first(count: usize) -> Lanes {
        Lanes(array::from_fn(|word| {
            !u64::MAX.unbounded_shl(count.saturating_sub(64 * word) as u32)
        }))
    }

    #[inline(always)]
    pub fn all_if(is_on: bool) -> Lanes {
        Lanes([0_u64.wrapping_sub(u64::from(is_on)); WORDS])
    }

    #[inline(always)]
    pub fn random(rng: &mut FastRng) -> Lanes {
        Lanes(array::from_fn(|_| rng.word()))
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        self.0.iter().fold(0, |all, word| all | word) != 0
    }

    #[inline(always)]
    pub fn count(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// `yes` in these lanes, and `no` in the others.
    #[inline(always)]
    pub fn select(self, yes: Lanes, no: Lanes) -> Lanes {
        self & yes | !self & no
    }
}

macro_rules! bitwise {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Lanes {
            type Output = Lanes;

            #[inline(always)]
            fn $method(mut self, other: Lanes) -> Lanes {
                for word in 0..WORDS {
                    self.0[word] = self.0[word].$method(other.0[word]);
                }
                self
            }
        }
    )*};
}
bitwise!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for Lanes {
    type Output = Lanes;

    #[inline(always)]
    fn not(self) -> Lanes {
        self ^ Lanes::ALL
    }
}

/// Runs `work` compiled for the widest vectors that this processor has. Only the code that is
/// inlined into it gains.
#[inline(always)]
#[allow(unsafe_code)]
pub fn widest<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx512f,avx2,bmi1,bmi2,popcnt")]
        fn with_avx512<T>(work: impl FnOnce() -> T) -> T {
            work()
        }

        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }

        use std::arch::is_x86_feature_detected as has;
        if has!("avx2") && has!("bmi1") && has!("bmi2") && has!("popcnt") {
            // SAFETY: the processor has every feature that the function called is compiled for.
            return unsafe { if has!("avx512f") { with_avx512(work) } else { with_avx2(work) } };
        }
    }
    work()
}
