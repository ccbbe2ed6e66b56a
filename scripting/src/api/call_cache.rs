//! Remembered results of static functions. They save time and never fuel.

use agon_core::Word;

const SLOTS: usize = 1 << 12;
/// The most words of arguments, and of a result, that an entry holds.
const ARGUMENTS: usize = 4;
const RESULT: usize = 3;

/// A table in which a newer entry replaces an older one with the same hash.
pub(super) struct CallCache(Box<[CachedCall]>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct CallKey {
    function: usize,
    arguments: [Word; ARGUMENTS],
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct CachedCall(CallKey, [Word; RESULT]);

impl Default for CallCache {
    fn default() -> CallCache {
        let unused = CallKey { function: usize::MAX, arguments: [0; ARGUMENTS] };
        CallCache(vec![CachedCall(unused, [0; RESULT]); SLOTS].into())
    }
}

impl CallKey {
    /// `None` if the call is too wide to be remembered.
    #[inline]
    pub fn new(function: usize, arguments: &[Word], result_width: usize) -> Option<CallKey> {
        let padded = || std::array::from_fn(|index| arguments.get(index).copied().unwrap_or(0));
        let fits = arguments.len() <= ARGUMENTS && result_width <= RESULT;
        fits.then(|| CallKey { function, arguments: padded() })
    }

    #[inline]
    fn slot(&self) -> usize {
        let [a, b, c, d] = self.arguments.map(|word| word as u64);
        let packed = a ^ b << 12 ^ c << 24 ^ d << 36 ^ (self.function as u64) << 48;
        (packed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOTS.ilog2())) as usize
    }
}

impl CallCache {
    #[inline]
    pub fn get(&self, key: &CallKey) -> Option<&[Word; RESULT]> {
        let CachedCall(known, result) = &self.0[key.slot()];
        (known == key).then_some(result)
    }

    pub fn insert(&mut self, key: CallKey, result: &[Word]) {
        let result = std::array::from_fn(|index| result.get(index).copied().unwrap_or(0));
        self.0[key.slot()] = CachedCall(key, result);
    }
}
