//! A match's result as JSON. Users' scripts rely on these names.

use agon_core::{Ending, FaultKind, GameInfo, LogLine, Realtime, Record, Seed};
use serde::{Serialize, Serializer};

/// Said of a bot that runs without a fault, and leaves every move to the referee.
pub const NEVER_MOVES: &str = "never sets a move; `decide` must assign `game.move`, or return one";

#[derive(Serialize)]
pub struct MatchResult<'a> {
    game: &'a str,
    #[serde(serialize_with = "seed")]
    seed: Seed,
    steps: u32,
    digest: String,
    ending: String,
    seats: Vec<SeatResult<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    realtime: Option<&'a Realtime>,
}

#[derive(Serialize)]
struct SeatResult<'a> {
    seat: &'a str,
    bot: &'a str,
    score: i64,
    rank: u32,
    forfeit: bool,
    stalled: bool,
    decisions: usize,
    fuel: u64,
    log: &'a [LogLine],
    faults: Vec<FaultResult>,
}

#[derive(Serialize)]
struct FaultResult {
    step: u32,
    kind: FaultKind,
    message: String,
}

impl<'a> MatchResult<'a> {
    pub fn of(game: &'a GameInfo, record: &'a Record) -> MatchResult<'a> {
        let seats = game.seats.iter().zip(&record.seats).map(|(name, seat)| SeatResult {
            seat: name,
            bot: &seat.bot,
            score: seat.score.points,
            rank: seat.rank,
            forfeit: seat.forfeit.is_some(),
            stalled: seat.stalled,
            decisions: seat.decisions.len(),
            fuel: seat.fuel(),
            log: &seat.log,
            faults: (seat.faults.iter())
                .map(|fault| FaultResult {
                    step: fault.step,
                    kind: fault.kind,
                    message: fault.to_string(),
                })
                .collect(),
        });
        MatchResult {
            game: game.name(),
            seed: record.seed,
            steps: record.steps,
            digest: record.digest_text(),
            ending: ending(record),
            seats: seats.collect(),
            realtime: record.realtime.as_ref(),
        }
    }
}

/// How a match ended, as a clause.
pub fn ending(record: &Record) -> String {
    match &record.ending {
        Ending::Terminal(Some(how)) => how.clone(),
        Ending::Terminal(None) => "the game is over".to_owned(),
        Ending::StepLimit => "the step limit was reached".to_owned(),
        Ending::RuleFault(_) => "the rules failed".to_owned(),
    }
}

/// A number if every JSON reader holds it exactly, and otherwise its digits as a string.
pub fn seed<S: Serializer>(seed: &Seed, serializer: S) -> Result<S::Ok, S::Error> {
    match u64::try_from(seed.0) {
        Ok(small) if small < 1 << 53 => serializer.serialize_u64(small),
        _ => serializer.collect_str(seed),
    }
}
