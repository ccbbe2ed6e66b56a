//! How far a search may go. Sizes are counts, never times, so every machine gives the same answer.

use super::Stopped;
use super::snapshots::Snapshots;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// States held at once.
    pub states: u32,
    /// Steps made.
    pub steps: u32,
    /// Bytes held for states and transitions.
    pub memory: u64,
    /// In units of [`WorkMeter::proof_work`](agon_core::WorkMeter::proof_work).
    pub work: u64,
}

impl Size {
    pub const DEFAULT: Size =
        Size { states: 5_000_000, steps: 30_000_000, memory: 1 << 30, work: 2_000_000_000 };
}

/// How far a search has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    pub states: u64,
    pub steps: u64,
}

/// Counts a search's work against its size, and reports it now and then.
pub struct Meter<'a> {
    size: Size,
    done: Progress,
    bytes: u64,
    calls: u8,
    report: Box<dyn FnMut(Progress) + 'a>,
}

impl<'a> Meter<'a> {
    pub fn new(size: Size, report: impl FnMut(Progress) + 'a) -> Meter<'a> {
        Meter { size, done: Progress::default(), bytes: 0, calls: 0, report: Box::new(report) }
    }

    /// Counts a step that has no limit of this meter's.
    pub(super) fn tick(&mut self) {
        self.done.steps += 1;
        self.show();
    }

    /// Reports the progress at one call in many.
    pub(super) fn show(&mut self) {
        self.calls = self.calls.wrapping_add(1);
        if self.calls == 0 {
            (self.report)(self.done);
        }
    }

    pub(super) fn step(&mut self) -> Result<(), Stopped> {
        if self.done.steps >= u64::from(self.size.steps) {
            return Err(Stopped::Steps(self.size.steps));
        }
        self.tick();
        Ok(())
    }

    pub(super) fn allow_work(&self, work: u64) -> Result<(), Stopped> {
        if work > self.size.work { Err(Stopped::Work) } else { Ok(()) }
    }

    /// Counts a state for which the search keeps so many `bytes`, its snapshot included.
    pub(super) fn hold_state(&mut self, bytes: usize) -> Result<(), Stopped> {
        if self.done.states >= u64::from(self.size.states) {
            return Err(Stopped::States(self.size.states));
        }
        self.hold(bytes + Snapshots::OVERHEAD)?;
        self.done.states += 1;
        Ok(())
    }

    pub(super) fn release_states(&mut self, states: usize, bytes: usize) {
        self.done.states -= states as u64;
        self.bytes -= (bytes + states * Snapshots::OVERHEAD) as u64;
    }

    pub(super) fn hold(&mut self, bytes: usize) -> Result<(), Stopped> {
        self.bytes += bytes as u64;
        if self.bytes > self.size.memory { Err(Stopped::Memory(self.size.memory)) } else { Ok(()) }
    }
}
