//! A set of states. A search holds millions, so they lie end to end in one allocation.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use super::Stopped;

/// A state's number. States are numbered breadth first, so nearer ones have lower numbers.
pub type StateId = u32;

/// Different snapshots, numbered in the order in which they came.
#[derive(Default)]
pub(super) struct Snapshots {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    /// Each state with its hash, so that growing the table reads no snapshot.
    index: HashTable<(u32, StateId)>,
}

impl Snapshots {
    /// The most bytes that a state takes besides its snapshot, which is while the table grows.
    pub const OVERHEAD: usize = 40;

    pub fn get(&self, state: StateId) -> &[u8] {
        slice(&self.bytes, &self.ends, state)
    }

    /// The state's number, and whether it is new. A new one is added only if `admit` lets it.
    pub fn intern(
        &mut self,
        snapshot: &[u8],
        admit: impl FnOnce() -> Result<(), Stopped>,
    ) -> Result<(StateId, bool), Stopped> {
        let Snapshots { bytes, ends, index } = self;
        let hash = FxBuildHasher.hash_one(snapshot) as u32;
        // The table uses both ends of a hash.
        let wide = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let is_it = |known: &(u32, _)| known.0 == hash && slice(bytes, ends, known.1) == snapshot;
        match index.entry(wide(hash), is_it, |known| wide(known.0)) {
            Entry::Occupied(known) => Ok((known.get().1, false)),
            Entry::Vacant(place) => {
                admit()?;
                let state = ends.len() as StateId;
                place.insert((hash, state));
                bytes.extend_from_slice(snapshot);
                ends.push(bytes.len());
                Ok((state, true))
            }
        }
    }
}

fn slice<'a>(bytes: &'a [u8], ends: &[usize], state: StateId) -> &'a [u8] {
    let start = (state as usize).checked_sub(1).map_or(0, |previous| ends[previous]);
    &bytes[start..ends[state as usize]]
}
