//! Rules and bots on disk, and the worker processes that play matches among them.

pub mod bench;
pub mod bots;
pub mod cache;
pub mod catalog;
pub mod disk;
pub mod explain;
pub mod host;
pub mod limit_options;
mod page;
pub mod play;
pub mod positions;
pub mod reference;
pub mod replays;
pub mod result;
pub mod rules;
pub mod rules_source;
pub mod scaffold;
pub mod scenarios;
pub mod text;
pub mod trial;
pub mod worker;

pub use host::{cores, start_thread_pool};
pub use page::page;

/// 128 bits from the system, which nobody can guess.
pub fn random_seed() -> Result<agon_core::Seed, getrandom::Error> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)?;
    Ok(agon_core::Seed(u128::from_le_bytes(bytes)))
}

pub fn encode(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("plain data can always be encoded")
}

pub fn hash(value: &impl serde::Serialize) -> [u8; 32] {
    blake3::hash(&encode(value)).into()
}
