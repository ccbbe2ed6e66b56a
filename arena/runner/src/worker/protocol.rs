//! What a parent and its worker say to each other. Both are the same executable, so the format
//! needs no version: a message is its length and then postcard's encoding.

use std::io::{self, Read, Write};
use std::sync::Arc;
use std::time::Duration;

use agon_core::{Decision, Limits, Record, Seat, Seed, Stop};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::bots::{Hash, Runnable};
use crate::rules_source::RulesSource;

const MAX_FRAME_BYTES: u32 = 256 << 20;

#[derive(Clone, Serialize, Deserialize)]
pub enum Request {
    /// A process's first request.
    Rules(RulesSource),
    /// A process's second request, with the bytes that its bots may use between them.
    Confine {
        bots_memory: u64,
    },
    Load(Hash, Runnable),
    /// Drop every loaded bot.
    Forget,
    /// Play at least the first of these matches.
    Play(Vec<MatchRequest>),
    /// Tell what the bot would do in these positions.
    Ask(Hash, Limits, Arc<[Questions]>),
    /// Play one seat of a match that the parent referees. Only `Step` and `Decide` follow.
    PlaySeat(SeatRequest),
    /// The match made a step with these moves of the acting seats, and these seats' bits forfeiting.
    Step {
        moves: Vec<String>,
        forfeits: u64,
    },
    /// Decide on the state after the steps so far.
    Decide,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Played(Vec<Played>),
    Answers(Vec<Option<String>>),
    /// The bot set a move while deciding this step, and goes on thinking.
    Moved {
        step: u32,
        text: String,
    },
    Decided(Decision),
}

/// One whole match. The parent puts the bots' names into its record.
#[derive(Clone, Serialize, Deserialize)]
pub struct MatchRequest {
    pub seed: Seed,
    pub limits: Limits,
    pub seats: Vec<(Hash, Option<ForcedForfeit>)>,
    /// Whether to time the bots, which costs two readings of the clock per decision.
    pub timed: bool,
}

/// A bot that brought down workers is not run in that step; its seat forfeits instead.
#[derive(Clone, Serialize, Deserialize)]
pub struct ForcedForfeit {
    pub step: u32,
    pub stop: Stop,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SeatRequest {
    pub seed: Seed,
    pub limits: Limits,
    pub seat: Seat,
    pub bot: Hash,
    /// Whether to send each move as soon as it is set.
    pub eager: bool,
}

/// Some positions of a recorded match, in which a bot is asked for its move.
#[derive(Clone, Serialize, Deserialize)]
pub struct Questions {
    pub record: Record,
    pub seat: Seat,
    /// Steps in which the seat acts, in ascending order.
    pub steps: Vec<u32>,
}

/// A finished match.
#[derive(Debug, Serialize, Deserialize)]
pub struct Played {
    pub record: Record,
    /// How long each seat's bot thought, if the match was timed; otherwise zeros.
    pub times: Vec<Duration>,
    /// Per seat, whether its bot ever set a move. A record shows only the moves that were made.
    pub moved: Vec<bool>,
}

pub fn write_frame(output: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut frame = postcard::to_extend(message, vec![0; 4]).map_err(io::Error::other)?;
    let length = u32::try_from(frame.len() - 4).map_err(io::Error::other)?;
    frame[..4].copy_from_slice(&length.to_le_bytes());
    output.write_all(&frame)
}

pub fn read_frame<T: DeserializeOwned>(input: &mut impl Read) -> io::Result<T> {
    let mut length = [0; 4];
    input.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length);
    if length > MAX_FRAME_BYTES {
        return Err(io::Error::other("a message is too long"));
    }
    let mut body = vec![0; length as usize];
    input.read_exact(&mut body)?;
    postcard::from_bytes(&body).map_err(io::Error::other)
}
