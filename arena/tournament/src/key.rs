//! The keys under which matches are stored. Stores depend on every bit of this file.

use agon_core::{GameInfo, Limits, Seed, Source};
use agon_runner::bots::Hash;

/// Identifies a match by all that can change it: rules, parameters, limits, tariff, bots and seed.
pub type Key = [u8; 16];

/// Every parameter of the rules with its value, set or not.
pub fn parameters(game: &GameInfo) -> Vec<(String, String)> {
    game.settings.iter().map(|it| (it.name.clone(), it.value.to_string())).collect()
}

/// The part of a key that all matches of a tournament have in common.
pub fn rules_hash(
    source: &Source,
    parameters: &[(String, String)],
    limits: Limits,
    tariff: u32,
) -> Hash {
    agon_runner::hash(&(source.language, &source.files, parameters, limits, tariff))
}

/// The key of the match with these `bots` in its seats.
pub fn match_key<'a>(rules: &Hash, seed: Seed, bots: impl IntoIterator<Item = &'a Hash>) -> Key {
    let mut hasher = blake3::Hasher::new_keyed(rules);
    hasher.update(&seed.0.to_le_bytes());
    for bot in bots {
        hasher.update(bot);
    }
    *hasher.finalize().as_bytes().first_chunk().expect("a hash has 32 bytes")
}
