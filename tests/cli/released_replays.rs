//! Replays that a release wrote open, whole, for ever. The fixtures are never written again.

use serde_json::Value;

use crate::support::{Folder, repository};

/// `results.json` beside the fixtures holds what `agon play --json` printed for each.
#[test]
fn every_released_replay_verifies_and_draws() {
    let fixtures = repository("tests/fixtures/replay-1");
    let results = std::fs::read_to_string(format!("{fixtures}/results.json")).unwrap();
    let results: serde_json::Map<String, Value> = serde_json::from_str(&results).unwrap();
    assert_eq!(std::fs::read_dir(&fixtures).unwrap().count(), results.len() + 1);
    let folder = Folder::new();
    for (name, result) in &results {
        let path = format!("{fixtures}/{name}");
        let bytes = std::fs::read(&path).unwrap();
        let record = agon_core::Replay::from_bytes(&bytes).unwrap().record;
        assert_eq!(record.digest_text(), result["digest"], "{name}");
        for (seat, expected) in record.seats.iter().zip(result["seats"].as_array().unwrap()) {
            assert_eq!(seat.bot, expected["bot"], "{name}");
            assert_eq!(seat.fuel(), expected["fuel"], "{name}");
            assert_eq!(seat.faults.len(), expected["faults"].as_array().unwrap().len(), "{name}");
        }
        let steps = result["steps"].to_string();
        let last = folder.agon(&["replay", &path, "--json", "--step", &steps]).json();
        let scores = result["seats"].as_array().unwrap().iter().map(|seat| &seat["score"]);
        assert!(scores.eq(last["scores"].as_array().unwrap()), "{name}");
        assert_eq!(folder.agon(&["watch", &path, "--svg", "last.svg"]).exits(0).stderr, "");
    }
}
