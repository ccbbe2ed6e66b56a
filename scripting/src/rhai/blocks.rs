//! The blocks that Rhai allocates, described in the same way on every machine.
//!
//! Rust lays out Rhai's values alike on all 64-bit processors, but not its hash tables. One of `n`
//! buckets has `n` entries, a control byte for each, and one more group of control bytes. A group
//! has 16 bytes and that alignment on x86-64, and 8 on other processors.

use rhai::{Dynamic, FnResolutionCacheEntry};

/// The bytes of one value, and so of an array's item.
pub const VALUE_BYTES: usize = 16;
/// The size of a group of control bytes by which a hash table is priced.
const GROUP_BYTES: usize = 8;
const CACHE_BUCKET_BYTES: usize = size_of::<(u64, Option<FnResolutionCacheEntry>)>() + 1;

const _: () = assert!(
    size_of::<usize>() == 8 && size_of::<Dynamic>() == VALUE_BYTES,
    "with these sizes, Rhai bots would use other amounts of fuel than on other machines"
);

/// What a block counts towards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockPrice {
    FuelAndMemory(usize),
    Memory(usize),
    Nothing,
}

impl BlockPrice {
    /// Rhai's caches of functions are left out, since they grow at other times in other builds.
    /// They are told by their size, which for one of them is also the size of a short array.
    #[inline]
    pub fn of(size: usize, align: usize) -> BlockPrice {
        let size = if align > GROUP_BYTES { size - GROUP_BYTES } else { size };
        let table = size.saturating_sub(GROUP_BYTES);
        let buckets = table / CACHE_BUCKET_BYTES;
        let is_like_a_cache = buckets >= 4
            && align >= GROUP_BYTES
            && buckets.is_power_of_two()
            && table.is_multiple_of(CACHE_BUCKET_BYTES);
        match is_like_a_cache {
            false => BlockPrice::FuelAndMemory(size),
            true if size.is_multiple_of(VALUE_BYTES) => BlockPrice::Memory(size),
            true => BlockPrice::Nothing,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rhai::meter;

    #[test]
    fn a_hash_table_has_one_price_with_either_size_of_group() {
        for bucket in [9, 25, CACHE_BUCKET_BYTES] {
            for buckets in [4, 8, 16, 1024] {
                let [narrow, wide] =
                    [8, 16].map(|group| BlockPrice::of(buckets * bucket + group, group));
                assert_eq!(narrow, wide);
            }
        }
    }

    #[test]
    fn the_caches_of_this_build_are_recognised() {
        for entries in [1, 12, 100, 5000] {
            let mut cache = rhai::FnResolutionCache::default();
            meter::begin(u64::MAX, u64::MAX, Default::default());
            assert_eq!(meter::counted_size(|| cache.dict.reserve(entries)), 0);
        }
    }

    #[test]
    fn every_array_counts_as_memory() {
        for items in 1..100_000 {
            assert_ne!(BlockPrice::of(items * VALUE_BYTES, 8), BlockPrice::Nothing);
        }
    }
}
