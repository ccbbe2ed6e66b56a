//! Reads format 1, which Agon 0.1 wrote. These types are that format, so they never change.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::row::{MatchSummary, Row};

pub const VERSION: i32 = 1;

#[derive(Serialize, Deserialize)]
struct PlanV1 {
    source: SourceV1,
    parameters: Vec<(String, String)>,
    seats: usize,
    limits: LimitsV1,
    stall: Duration,
    tariff: u32,
    seed: u128,
    format: FormatV1,
    rounds: u32,
    bots: Vec<CompetitorV1>,
    cohorts: Vec<Vec<String>>,
}

#[derive(Serialize, Deserialize)]
struct SourceV1 {
    language: LanguageV1,
    files: Vec<SourceFileV1>,
    settings: Vec<(String, String)>,
}

#[derive(Serialize, Deserialize)]
enum LanguageV1 {
    Asm,
    Gdl,
}

#[derive(Serialize, Deserialize)]
struct SourceFileV1 {
    name: String,
    text: String,
}

#[derive(Serialize, Deserialize)]
struct LimitsV1 {
    fuel: u64,
    match_fuel: Option<u64>,
    memory: u64,
    strikes: u32,
    steps: u32,
}

#[derive(Serialize, Deserialize)]
enum FormatV1 {
    RoundRobin,
    Draw,
    Gauntlet,
}

#[derive(Serialize, Deserialize)]
struct CompetitorV1 {
    name: String,
    hash: [u8; 32],
    reference: bool,
}

#[derive(PartialEq, Deserialize)]
struct SummaryV1 {
    steps: u32,
    void: bool,
    seats: Vec<SeatV1>,
}

#[derive(PartialEq, Deserialize)]
struct SeatV1 {
    score: (i64, i64),
    rank: u32,
    forfeit: bool,
    stalled: bool,
    decisions: u64,
    fuel: u64,
    start_fuel: u64,
    peak_fuel: u64,
    faults: u32,
    moved: bool,
}

impl SummaryV1 {
    fn of(summary: &MatchSummary) -> SummaryV1 {
        let seats = summary.seats.iter().map(|seat| SeatV1 {
            score: (seat.score.points, seat.score.tiebreak),
            rank: seat.rank,
            forfeit: seat.forfeit,
            stalled: seat.stalled,
            decisions: seat.decisions,
            fuel: seat.fuel,
            start_fuel: seat.start_fuel,
            peak_fuel: seat.peak_fuel,
            faults: seat.faults,
            moved: seat.moved,
        });
        SummaryV1 { steps: summary.steps, void: summary.void, seats: seats.collect() }
    }
}

/// A plan as today's JSON, in which the fields that came later take their defaults.
pub fn upgrade_plan(plan: &[u8]) -> Option<String> {
    serde_json::to_string(&postcard::from_bytes::<PlanV1>(plan).ok()?).ok()
}

/// A row in today's format. `None` if it is damaged: it has no checksum, but zlib gave its record
/// one, and its summary must agree with that record.
pub fn upgrade_row(row: Row) -> Option<Row> {
    let stored: SummaryV1 = postcard::from_bytes(&row.summary).ok()?;
    let moved: Vec<bool> = stored.seats.iter().map(|seat| seat.moved).collect();
    let record = row.record().filter(|record| record.seats.len() == moved.len())?;
    // Without digests, the standings of these matches stay as they were published.
    let summary = MatchSummary { digest: None, ..MatchSummary::of(&record, &moved) };
    let agrees = SummaryV1::of(&summary) == stored && summary.has_stall() == row.stall.is_some();
    agrees.then(|| Row::of_parts(row.key, row.stall, &summary, row.record))
}
