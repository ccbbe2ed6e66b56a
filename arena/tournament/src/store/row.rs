//! One stored match, and the checksum that shows whether it is still as it was written.

use std::cell::RefCell;
use std::io::Read;
use std::time::Duration;

use agon_core::{Record, Score};
use agon_runner::play::Played;
use flate2::{Compress, Compression, FlushCompress, Status};
use serde::{Deserialize, Serialize};

use crate::key::Key;

const MAX_RECORD_BYTES: u64 = 256 << 20;

/// What standings need of a match, so that they unpack no record.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub struct MatchSummary {
    pub steps: u32,
    pub void: bool,
    pub seats: Vec<SeatOutcome>,
    /// The record's digest. `None` for a match that was stored in format 1.
    pub digest: Option<[u8; 16]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeatOutcome {
    /// A position in [`Plan::bots`], which is not stored because it shifts as bots are added.
    #[serde(skip)]
    pub bot: usize,
    pub score: Score,
    pub rank: u32,
    pub forfeit: bool,
    pub stalled: bool,
    pub decisions: u64,
    /// All that it used, `start_fuel` included.
    pub fuel: u64,
    pub start_fuel: u64,
    /// The most that one decision took.
    pub peak_fuel: u64,
    pub faults: u32,
    /// Whether the bot ever set a move.
    pub moved: bool,
}

impl MatchSummary {
    pub(crate) fn of(record: &Record, moved: &[bool]) -> MatchSummary {
        let seats = record.seats.iter().zip(moved).map(|(seat, moved)| SeatOutcome {
            bot: 0,
            score: seat.score,
            rank: seat.rank,
            forfeit: seat.forfeit.is_some(),
            stalled: seat.stalled,
            decisions: seat.decisions.len() as u64,
            fuel: seat.fuel(),
            start_fuel: seat.start_fuel,
            peak_fuel: seat.decisions.iter().copied().max().unwrap_or(0),
            faults: seat.faults.len() as u32,
            moved: *moved,
        });
        MatchSummary {
            steps: record.steps,
            void: record.rules_failed(),
            seats: seats.collect(),
            digest: Some(record.digest),
        }
    }

    pub(super) fn has_stall(&self) -> bool {
        self.seats.iter().any(|seat| seat.stalled)
    }
}

/// A match as the store holds it.
pub struct Row {
    pub(super) key: Key,
    /// The limit in milliseconds that a bot stalled past, if one did.
    pub(super) stall: Option<i64>,
    pub(super) summary: Vec<u8>,
    pub(super) record: Vec<u8>,
    pub(super) checksum: u32,
}

impl Row {
    pub fn new(key: Key, Played { record, moved, .. }: &Played, stall: Duration) -> Row {
        let summary = MatchSummary::of(record, moved);
        let stall = summary.has_stall().then(|| milliseconds(stall));
        Row::of_parts(key, stall, &summary, deflate(&agon_runner::encode(record)))
    }

    pub(super) fn of_parts(
        key: Key,
        stall: Option<i64>,
        summary: &MatchSummary,
        record: Vec<u8>,
    ) -> Row {
        let row = Row { key, stall, summary: agon_runner::encode(summary), record, checksum: 0 };
        Row { checksum: row.checksum_of_parts(), ..row }
    }

    pub(super) fn is_intact(&self) -> bool {
        self.checksum == self.checksum_of_parts()
    }

    pub(super) fn summary(&self) -> Option<MatchSummary> {
        postcard::from_bytes(&self.summary).ok()
    }

    pub(super) fn record(&self) -> Option<Record> {
        let mut plain = Vec::new();
        let reader = flate2::bufread::ZlibDecoder::new(&self.record[..]);
        reader.take(MAX_RECORD_BYTES).read_to_end(&mut plain).ok()?;
        postcard::from_bytes(&plain).ok()
    }

    fn checksum_of_parts(&self) -> u32 {
        let stall = self.stall.unwrap_or(-1).to_le_bytes();
        let summary_length = (self.summary.len() as u64).to_le_bytes();
        checksum(&[&self.key, &stall, &summary_length, &self.summary, &self.record])
    }
}

/// The CRC-32 of `parts`, one after the other.
pub(super) fn checksum(parts: &[&[u8]]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    parts.iter().for_each(|part| hasher.update(part));
    hasher.finalize()
}

pub(super) fn milliseconds(time: Duration) -> i64 {
    time.as_millis().try_into().unwrap_or(i64::MAX)
}

fn deflate(plain: &[u8]) -> Vec<u8> {
    thread_local! {
        // Making a compressor costs more than packing a usual record.
        static PACKER: RefCell<Compress> = RefCell::new(Compress::new(Compression::fast(), true));
    }
    PACKER.with_borrow_mut(|packer| {
        packer.reset();
        let mut packed = Vec::new();
        loop {
            packed.reserve(plain.len() / 2 + 64);
            let rest = &plain[packer.total_in() as usize..];
            let status = packer.compress_vec(rest, &mut packed, FlushCompress::Finish);
            if status.expect("packing into memory cannot fail") == Status::StreamEnd {
                return packed;
            }
        }
    })
}
