//! Update sets, as the language defines them: for the updates that were not proved harmless.

use std::collections::BTreeMap;

use agon_core::Word;

use crate::hir::Change;
use crate::layout::Cells;

/// One update.
#[derive(Clone, Debug)]
pub struct PendingUpdate {
    pub site: usize,
    pub change: Change,
    pub cells: Cells,
    pub address: usize,
    /// The cells of the new value, or the ordinal of the element.
    pub value: Vec<Word>,
    /// The words of the bindings, for a message.
    pub bindings: Vec<Word>,
}

/// All updates of one location.
#[derive(Default)]
struct LocationUpdates {
    whole: Option<PendingUpdate>,
    elements: BTreeMap<Word, PendingUpdate>,
}

type Updates = BTreeMap<usize, LocationUpdates>;

/// A sequence that runs beside other rules.
#[derive(Default)]
struct OpenSequence {
    /// The updates of the rules around it.
    outer: Updates,
    /// What its parts have done so far, later ones overriding earlier ones.
    net: Updates,
    /// What the locations held before it.
    undo: BTreeMap<usize, Vec<u8>>,
}

#[derive(Default)]
pub struct Ledger {
    pending: Updates,
    sequences: Vec<OpenSequence>,
}

/// Two updates that disagree.
pub type Clash = Box<[PendingUpdate; 2]>;

impl PendingUpdate {
    /// Whether the element that this inserts or removes is as it says in the set `whole`.
    fn agrees_with(&self, whole: &PendingUpdate) -> bool {
        (whole.value[self.value[0] as usize / 64] >> (self.value[0] % 64) & 1 == 1)
            == (self.change == Change::Insert)
    }

    fn apply(&self, memory: &mut [u8]) {
        let (byte, bit) = (
            self.address + self.value[0] as usize / 8 * usize::from(self.change != Change::Assign),
            1 << (self.value[0] & 7),
        );
        match self.change {
            Change::Assign => self.cells.write(memory, self.address, &self.value),
            Change::Insert => memory[byte] |= bit,
            Change::Remove => memory[byte] &= !bit,
        }
    }
}

impl LocationUpdates {
    fn entries(self) -> impl Iterator<Item = PendingUpdate> {
        self.whole.into_iter().chain(self.elements.into_values())
    }

    fn put(&mut self, entry: PendingUpdate) {
        match entry.change {
            Change::Assign => {
                *self = LocationUpdates { whole: Some(entry), elements: BTreeMap::new() }
            }
            _ => match &mut self.whole {
                Some(whole) if entry.agrees_with(whole) => {}
                Some(whole) => {
                    whole.value[entry.value[0] as usize / 64] ^= 1 << (entry.value[0] % 64)
                }
                None => drop(self.elements.insert(entry.value[0], entry)),
            },
        }
    }
}

impl Ledger {
    pub fn add(&mut self, entry: PendingUpdate) -> Result<(), Clash> {
        let location = self.pending.entry(entry.address).or_default();
        let rival = match (entry.change, &location.whole) {
            (Change::Assign, Some(whole)) => Some(whole).filter(|whole| whole.value != entry.value),
            (Change::Assign, None) => {
                location.elements.values().find(|element| !element.agrees_with(&entry))
            }
            (_, Some(whole)) => Some(whole).filter(|whole| !entry.agrees_with(whole)),
            (_, None) => {
                location.elements.get(&entry.value[0]).filter(|other| other.change != entry.change)
            }
        };
        if let Some(rival) = rival {
            return Err(Box::new([rival.clone(), entry]));
        }
        location.put(entry);
        Ok(())
    }

    pub fn enter(&mut self) {
        self.sequences.push(OpenSequence {
            outer: std::mem::take(&mut self.pending),
            ..OpenSequence::default()
        });
    }

    pub fn apply(&mut self, memory: &mut [u8]) {
        for entry in
            std::mem::take(&mut self.pending).into_values().flat_map(LocationUpdates::entries)
        {
            if let Some(sequence) = self.sequences.last_mut() {
                sequence.undo.entry(entry.address).or_insert_with(|| {
                    memory[entry.address..][..entry.cells.size() as usize].to_vec()
                });
                sequence.net.entry(entry.address).or_default().put(entry.clone());
            }
            entry.apply(memory);
        }
    }

    /// Takes a sequence's effect back, and adds it to the updates of the rules around it.
    pub fn leave(&mut self, memory: &mut [u8]) -> Result<(), Clash> {
        let sequence = self.discard();
        for (address, bytes) in sequence.undo {
            memory[address..][..bytes.len()].copy_from_slice(&bytes);
        }
        sequence
            .net
            .into_values()
            .flat_map(LocationUpdates::entries)
            .try_for_each(|entry| self.add(entry))
    }

    /// Forgets what was added since the last [`Ledger::enter`].
    pub fn forget(&mut self) {
        self.discard();
    }

    fn discard(&mut self) -> OpenSequence {
        let mut sequence = self.sequences.pop().unwrap_or_default();
        self.pending = std::mem::take(&mut sequence.outer);
        sequence
    }
}
