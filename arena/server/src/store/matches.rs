//! The matches of ladders, runs and plays.

use std::io::{Read, Write};

use agon_core::{Fault, FaultKind, Place, Record};
use agon_course::term::Assignment;
use agon_runner::bots::Hash;
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use jiff::Timestamp;
use rusqlite::{OptionalExtension, Params, params};
use serde::{Deserialize, Serialize};

use super::{ServerStore, json};
use crate::error::HostError;
use crate::limits::KEPT_RUNS;
use crate::runners::rules_hash;

/// A version's id, or a negative number for a bundled bot.
pub type PlayerId = i64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MatchKind {
    Ladder,
    /// A student's trial of their code.
    Run,
    /// A person against their bot.
    Play,
}

/// All of a match but its record.
#[derive(Serialize, Deserialize)]
pub struct StoredMatch {
    #[serde(skip)]
    pub id: i64,
    #[serde(skip)]
    pub featured: bool,
    pub assignment: String,
    pub rules: Hash,
    pub kind: MatchKind,
    /// Who asked for a run or a play.
    pub account: Option<i64>,
    pub time: Timestamp,
    pub seed: String,
    pub steps: u32,
    pub ending: String,
    pub seats: Vec<StoredSeat>,
}

/// Whose bot sits in a seat. An alias is not stored, since the teacher can change it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SeatHolder {
    /// The id of the student whose code it is.
    pub student: Option<String>,
    /// What follows a student's alias, or the whole name of a bot that is no student's.
    pub label: String,
    /// Whether it is the code, or the person, that a run or a play was asked for.
    pub is_callers: bool,
    /// On a ladder.
    pub player: Option<PlayerId>,
}

#[derive(Serialize, Deserialize)]
pub struct StoredSeat {
    pub holder: SeatHolder,
    pub rank: u32,
    pub score: i64,
    pub forfeit: bool,
    pub first_fault: Option<StoredFault>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct StoredFault {
    pub step: u32,
    pub kind: FaultKind,
    pub message: String,
    pub file: Option<String>,
    pub line: Option<u32>,
}

impl StoredFault {
    pub fn at(kind: FaultKind, place: Option<&Place>, message: &str) -> StoredFault {
        let (file, line) = (place.map(|it| it.file.clone()), place.and_then(|it| it.line));
        StoredFault { step: 0, kind, message: message.to_owned(), file, line }
    }

    pub fn of(fault: &Fault) -> StoredFault {
        StoredFault {
            step: fault.step,
            ..StoredFault::at(fault.kind, fault.place.as_ref(), &fault.message)
        }
    }
}

/// A match that is ready to be stored.
pub struct NewMatch {
    pub summary: StoredMatch,
    packed_record: Vec<u8>,
}

impl NewMatch {
    pub fn new(
        assignment: &Assignment,
        kind: MatchKind,
        account: Option<i64>,
        holders: Vec<SeatHolder>,
        record: &Record,
    ) -> NewMatch {
        let seats = holders.into_iter().zip(&record.seats).map(|(holder, seat)| StoredSeat {
            first_fault: seat.faults.first().filter(|_| holder.is_callers).map(StoredFault::of),
            holder,
            rank: seat.rank,
            score: seat.score.points,
            forfeit: seat.forfeit.is_some(),
        });
        let summary = StoredMatch {
            id: 0,
            featured: false,
            assignment: assignment.name.clone(),
            rules: rules_hash(assignment),
            kind,
            account,
            time: Timestamp::now(),
            seed: record.seed.to_string(),
            steps: record.steps,
            ending: agon_runner::result::ending(record),
            seats: seats.collect(),
        };
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
        let packed =
            encoder.write_all(&agon_runner::encode(record)).and_then(|()| encoder.finish());
        NewMatch { summary, packed_record: packed.expect("writing to memory cannot fail") }
    }
}

#[derive(Clone, Copy)]
pub enum MatchFilter<'a> {
    Ladder,
    /// The ladder's matches with any of these.
    Players(&'a [PlayerId]),
    Featured,
    /// The runs and plays of an account.
    Runs(i64),
}

impl ServerStore {
    /// Stores all of them or none, and gives them their ids.
    pub fn add_matches(&self, matches: &mut [NewMatch]) -> Result<(), HostError> {
        let mut writer = self.writer.lock();
        let transaction = writer.transaction()?;
        for NewMatch { summary, packed_record } in matches {
            let StoredMatch { assignment, rules, account, .. } = &*summary;
            transaction
                .prepare_cached(
                    "INSERT INTO matches (assignment, rules, account, summary) VALUES (?, ?, ?, ?)",
                )?
                .execute(params![assignment, rules, account, serde_json::to_string(summary)?])?;
            let id = transaction.last_insert_rowid();
            transaction
                .prepare_cached("INSERT INTO records VALUES (?, ?)")?
                .execute(params![id, &*packed_record])?;
            for player in summary.seats.iter().filter_map(|seat| seat.holder.player) {
                transaction
                    .prepare_cached("INSERT OR IGNORE INTO players VALUES (?, ?)")?
                    .execute([player, id])?;
            }
            if account.is_some() {
                transaction.execute(
                    "DELETE FROM matches WHERE id IN (
                         SELECT id FROM matches WHERE assignment = ? AND rules = ? AND account = ?
                         ORDER BY id DESC LIMIT -1 OFFSET ?)",
                    params![assignment, rules, account, KEPT_RUNS as i64],
                )?;
            }
            summary.id = id;
        }
        Ok(transaction.commit()?)
    }

    pub fn stored_match(&self, id: i64) -> Result<Option<StoredMatch>, HostError> {
        Ok(self.select_matches("id = ?", [id])?.pop())
    }

    /// The newest `most` matches below the id `before` that were played under these `rules`.
    pub fn matches(
        &self,
        (assignment, rules): (&str, &Hash),
        filter: MatchFilter<'_>,
        before: i64,
        most: i64,
    ) -> Result<Vec<StoredMatch>, HostError> {
        // Each condition uses ?5, since a statement takes no more values than it names.
        let (condition, value): (_, rusqlite::types::Value) = match filter {
            MatchFilter::Ladder => ("account IS ?5", rusqlite::types::Null.into()),
            MatchFilter::Runs(account) => ("account = ?5", account.into()),
            MatchFilter::Featured => ("featured AND ?5", true.into()),
            MatchFilter::Players(players) => (
                "id IN (SELECT match_id FROM players WHERE player IN (SELECT value FROM json_each(?5)))",
                serde_json::to_string(players)?.into(),
            ),
        };
        // The sign keeps SQLite from reading all of the assignment's matches through its index.
        let sign = if matches!(filter, MatchFilter::Players(_)) { "+" } else { "" };
        self.select_matches(
            &format!(
                "{sign}assignment = ?1 AND rules = ?2 AND id < ?3 AND {condition} ORDER BY id DESC LIMIT ?4"
            ),
            params![assignment, rules, before, most, value],
        )
    }

    fn select_matches(
        &self,
        condition: &str,
        values: impl Params,
    ) -> Result<Vec<StoredMatch>, HostError> {
        let reader = self.reader.lock();
        let mut query = reader.prepare_cached(&format!(
            "SELECT id, featured, summary FROM matches WHERE {condition}"
        ))?;
        let matches = query.query_map(values, |row| {
            Ok(StoredMatch { id: row.get(0)?, featured: row.get(1)?, ..json(row, 2)? })
        })?;
        Ok(matches.collect::<Result<_, _>>()?)
    }

    pub fn record(&self, id: i64) -> Result<Record, HostError> {
        let query = "SELECT record FROM records WHERE match_id = ?";
        let packed: Option<Vec<u8>> =
            self.reader.lock().query_row(query, [id], |row| row.get(0)).optional()?;
        let mut plain = Vec::new();
        let unpacked = DeflateDecoder::new(&packed.unwrap_or_default()[..]).read_to_end(&mut plain);
        unpacked.ok().and_then(|_| postcard::from_bytes(&plain).ok()).ok_or(HostError::DamagedMatch)
    }

    pub fn set_featured(&self, id: i64, featured: bool) -> Result<(), HostError> {
        self.writer
            .lock()
            .execute("UPDATE matches SET featured = ? WHERE id = ?", params![featured, id])?;
        Ok(())
    }
}
