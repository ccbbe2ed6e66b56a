//! Replays that a release wrote open, whole, for ever. The fixtures are never written again.

use agon_core::{Replay, SeatRecord};
use serde_json::{Map, Value, json};

use crate::support::{Folder, repository};

fn summary(seat: &SeatRecord) -> Value {
    json!({
        "bot": seat.bot,
        "score": seat.score.points,
        "fuel": seat.fuel(),
        "faults": seat.faults.len(),
        "log": seat.log.len(),
    })
}

/// `results.json` beside the fixtures sums up what `agon play --json` printed for each.
#[test]
fn every_released_replay_verifies_and_draws() {
    let fixtures = repository("tests/fixtures/replay-1");
    let results = std::fs::read_to_string(format!("{fixtures}/results.json")).unwrap();
    let results: Map<String, Value> = serde_json::from_str(&results).unwrap();
    assert_eq!(std::fs::read_dir(&fixtures).unwrap().count(), results.len() + 1);
    let folder = Folder::new();
    for (name, expected) in &results {
        let path = format!("{fixtures}/{name}");
        let record = Replay::from_bytes(&std::fs::read(&path).unwrap()).unwrap().record;
        let seats: Vec<Value> = record.seats.iter().map(summary).collect();
        let found = json!({"steps": record.steps, "digest": record.digest_text(), "seats": seats});
        assert_eq!(found, *expected, "{name}");
        let states = folder.agon(&["replay", &path, "--json"]).json_lines();
        assert_eq!(states.len(), record.steps as usize + 1, "{name}");
        assert_eq!(folder.agon(&["watch", &path, "--svg", "last.svg"]).exits(0).stderr, "");
    }
}
