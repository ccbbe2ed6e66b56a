//! What happened in a match. With the rules, a record is a replay.
//!
//! Steps count from 1. Step 0 is the start, when bots load.

use std::fmt::{self, Write};

use serde::{Deserialize, Serialize};

use crate::{Fact, Limits, Place, Score, Seat, Seats, Seed, Shape};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub seed: Seed,
    pub limits: Limits,
    pub steps: u32,
    /// The text of each distinct move.
    pub move_texts: Vec<String>,
    /// Positions in `move_texts`: for each step, one per seat that acted.
    pub moves: Vec<u32>,
    pub seats: Vec<SeatRecord>,
    pub ending: Ending,
    pub digest: [u8; 16],
    pub realtime: Option<Realtime>,
}

/// The timing of a match whose rules stepped on a clock, without waiting for the bots.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Realtime {
    /// Milliseconds from one step to the next.
    pub tick: u32,
    /// In order of step: the last move that reached the referee before each turn of a seat.
    pub arrivals: Vec<Arrival>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arrival {
    pub seat: Seat,
    /// The step whose state the bot was looking at.
    pub seen: u32,
    /// The step that it came in time for. It is played there if it is legal there.
    pub step: u32,
    /// The move, as text.
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeatRecord {
    pub bot: String,
    pub score: Score,
    /// From 1. Ties share a rank.
    pub rank: u32,
    /// The step at which the seat forfeited.
    pub forfeit: Option<u32>,
    /// It forfeited by taking too much processor time, which may differ from machine to machine.
    pub stalled: bool,
    pub start_fuel: u64,
    /// The fuel of each decision: one for each step in which the seat acted, up to its forfeit.
    pub decisions: Vec<u64>,
    pub log: Vec<LogLine>,
    pub marks: Vec<Mark>,
    pub faults: Vec<Fault>,
}

impl SeatRecord {
    /// All the fuel that the bot used.
    pub fn fuel(&self) -> u64 {
        self.decisions.iter().fold(self.start_fuel, |sum, fuel| sum.saturating_add(*fuel))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    /// The rules ended the match, perhaps saying how.
    Terminal(Option<String>),
    StepLimit,
    /// The rules failed in the step after the last whole one; the text is the rendered message.
    /// The record ends with the moves of that step, if they were all known.
    RuleFault(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogLine {
    pub step: u32,
    pub text: String,
}

/// Something that a bot drew on the board while it decided.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    pub step: u32,
    pub shape: Shape,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    pub step: u32,
    pub kind: FaultKind,
    pub place: Option<Place>,
    pub message: String,
}

/// The message, after the bot's file and line.
impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Some(place) => write!(f, "{place}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FaultKind {
    Load,
    Error,
    Fuel,
    Memory,
    Illegal,
    Forbidden,
}

impl fmt::Display for FaultKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Record {
    #[inline]
    pub fn rules_failed(&self) -> bool {
        matches!(self.ending, Ending::RuleFault(_))
    }

    pub fn digest_text(&self) -> String {
        format!("{:032x}", u128::from_be_bytes(self.digest))
    }

    /// The seats whose bots did not load, each with the fault that says why.
    pub fn load_failures(&self) -> impl Iterator<Item = (&SeatRecord, &Fault)> {
        let failed = self.seats.iter().filter(|seat| seat.forfeit == Some(0));
        failed.filter_map(|seat| Some((seat, seat.faults.last()?)))
    }

    /// The seats whose forfeit the rules learn of in `step`.
    pub fn forfeits_in(&self, step: u32) -> Seats {
        let forfeits = |seat: &usize| self.seats[*seat].forfeit.is_some_and(|at| at.max(1) == step);
        (0..self.seats.len()).filter(forfeits).collect()
    }

    /// Each seat's rank. A forfeit ranks below every other seat, a later one above an earlier one.
    pub(crate) fn ranks(&self) -> Vec<u32> {
        let standing = |seat: &SeatRecord| match seat.forfeit {
            Some(step) => (step, Score::default()),
            None => (u32::MAX, seat.score),
        };
        let better =
            |seat| self.seats.iter().filter(|other| standing(other) > standing(seat)).count();
        self.seats.iter().map(|seat| 1 + better(seat) as u32).collect()
    }
}

/// Sums up a match: the text of its first and last states and of every 1024th, and every move.
/// The rules are deterministic, so the states in between follow from these.
#[derive(Default)]
pub(crate) struct Digest {
    hasher: blake3::Hasher,
    text: Vec<u8>,
}

impl Digest {
    /// Whether the state after this many steps is hashed even if the match goes on.
    pub fn samples(steps: u32) -> bool {
        steps.is_multiple_of(1024)
    }

    pub fn state(&mut self, facts: &[Fact]) {
        let mut all = String::with_capacity(32 * facts.len());
        let write = |fact: &Fact| {
            let start = all.len();
            let _ = write!(all, "{fact}");
            start..all.len()
        };
        let mut lines: Vec<_> = facts.iter().map(write).collect();
        // Sorted as text, so that the digest does not depend on a language's order of facts.
        let all = all.as_bytes();
        lines.sort_unstable_by_key(|line| &all[line.clone()]);
        self.text.clear();
        for line in lines {
            self.text.extend_from_slice(&all[line]);
            self.text.push(b'\n');
        }
        self.hasher.update(&self.text).update(b"\n");
    }

    pub fn finish(&mut self, record: &Record) -> [u8; 16] {
        self.text.clear();
        for index in &record.moves {
            self.text.extend_from_slice(record.move_texts[*index as usize].as_bytes());
            self.text.push(b'\n');
        }
        let mut digest = [0; 16];
        self.hasher.update(&self.text).finalize_xof().fill(&mut digest);
        digest
    }
}
