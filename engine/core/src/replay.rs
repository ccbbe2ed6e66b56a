//! The replay file.
//!
//! | Bytes | Content |
//! |---|---|
//! | 4 | `AGON` |
//! | 2 | the format version, little-endian |
//! | 4 | the length of the body, little-endian |
//! | 8 | the start of the body's BLAKE3 hash |
//! | rest | the body: a [`Replay`] in postcard's wire format, compressed with Brotli |

use std::io::{Read, Write};

use serde::{Deserialize, Serialize};

use crate::{Record, Source};

/// The version of the replay format that this release writes.
pub const FORMAT_VERSION: u16 = 1;

const MAGIC: &[u8; 4] = b"AGON";
const MAX_BYTES: u64 = 256 << 20;

/// A match that stands alone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Replay {
    pub source: Source,
    pub record: Record,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReplayError {
    #[error("this is not an Agon replay")]
    NotAReplay,
    #[error(
        "this replay has format version {0}, from a newer Agon; this one reads up to version \
         {FORMAT_VERSION}, so update Agon"
    )]
    Newer(u16),
    #[error("this replay is truncated: its end is missing, so copy or download it again")]
    Truncated,
    #[error("this replay was edited or damaged: its content does not match its checksum")]
    Damaged,
    #[error("this replay unpacks to more than {} MB", MAX_BYTES >> 20)]
    TooLarge,
}

fn checksum(body: &[u8]) -> [u8; 8] {
    *blake3::hash(body).as_bytes().first_chunk().expect("a hash has 32 bytes")
}

impl Replay {
    pub fn to_bytes(&self) -> Vec<u8> {
        // The best quality packs a megabyte a second, which only a small replay can afford.
        self.pack(32 << 10)
    }

    /// A somewhat larger file in a fraction of the time, for writing replays by the thousand.
    pub fn to_bytes_quickly(&self) -> Vec<u8> {
        self.pack(0)
    }

    fn pack(&self, best_below: usize) -> Vec<u8> {
        let plain = postcard::to_stdvec(self).expect("replays hold only plain data");
        let quality = if plain.len() < best_below { 11 } else { 5 };
        let mut writer = brotli::CompressorWriter::new(Vec::new(), 4096, quality, 18);
        writer.write_all(&plain).expect("writing to memory cannot fail");
        let body = writer.into_inner();
        let length = (body.len() as u32).to_le_bytes();
        [MAGIC, &FORMAT_VERSION.to_le_bytes()[..], &length, &checksum(&body), &body].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Replay, ReplayError> {
        let (magic, rest) = bytes.split_first_chunk().ok_or(ReplayError::NotAReplay)?;
        if magic != MAGIC {
            return Err(ReplayError::NotAReplay);
        }
        let (version, rest) = rest.split_first_chunk().ok_or(ReplayError::Truncated)?;
        match u16::from_le_bytes(*version) {
            FORMAT_VERSION => {}
            0 => return Err(ReplayError::Damaged),
            newer => return Err(ReplayError::Newer(newer)),
        }
        let (length, rest) = rest.split_first_chunk().ok_or(ReplayError::Truncated)?;
        let (sum, body) = rest.split_first_chunk().ok_or(ReplayError::Truncated)?;
        let length = u32::from_le_bytes(*length) as usize;
        if *sum != checksum(body) || body.len() != length {
            let cut = body.len() < length && *sum != checksum(body);
            return Err(if cut { ReplayError::Truncated } else { ReplayError::Damaged });
        }
        let mut plain = Vec::new();
        let mut reader = brotli::Decompressor::new(body, 4096).take(MAX_BYTES + 1);
        reader.read_to_end(&mut plain).map_err(|_| ReplayError::Damaged)?;
        if plain.len() as u64 > MAX_BYTES {
            return Err(ReplayError::TooLarge);
        }
        postcard::from_bytes(&plain).map_err(|_| ReplayError::Damaged)
    }
}
