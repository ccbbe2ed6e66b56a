//! Whatever a replay with a correct checksum holds, a command shows it or refuses it.
//!
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` turn this into a long fuzzing run.

use agon_core::Replay;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner, contextualize_config};
use serde_json::{Value, json};

use crate::bots::words;
use crate::support::Folder;

const TALKATIVE: &str = "function decide(game)
  print('hello')
  if game.step == 2 then game.move = 'banana' end
  game.move = game.legal()[1]
end";

const COMMANDS: [&str; 6] = [
    "replay b.replay --moves",
    "replay b.replay --json",
    "watch b.replay --html b.html",
    "watch b.replay --svg b.svg",
    "rerun b.replay talkative.lua --seat x",
    "resume b.replay random random --step 2",
];

/// The JSON pointer of every part of `value`.
fn pointers(value: &Value, at: String, found: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            let some = items.iter().enumerate().take(3);
            some.for_each(|(index, item)| pointers(item, format!("{at}/{index}"), found));
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(name, field)| pointers(field, format!("{at}/{name}"), found));
        }
        _ => {}
    }
    found.push(at);
}

fn forge(part: &mut Value, number: u64) {
    match part {
        Value::Array(items) if number.is_multiple_of(2) => items.truncate(number as usize),
        Value::Array(items) => items.extend(items.clone()),
        Value::String(text) => text.truncate(text.floor_char_boundary(number as usize)),
        Value::Bool(flag) => *flag = !*flag,
        _ => *part = json!(number),
    }
}

#[test]
fn no_forged_replay_crashes_a_command() {
    let folder = Folder::new();
    folder.write("talkative.lua", TALKATIVE);
    folder.agon(&words("play tictactoe talkative.lua random --seed 1 --replay b.replay")).ok();
    COMMANDS.iter().for_each(|command| drop(folder.agon(&words(command)).ok()));
    let genuine = Replay::from_bytes(&std::fs::read(folder.path("b.replay")).unwrap()).unwrap();
    let (genuine, mut parts) = (serde_json::to_value(genuine).unwrap(), Vec::new());
    pointers(&genuine, String::new(), &mut parts);

    let numbers = select(vec![0, 1, 2, 3, 64, 1000, u32::MAX.into(), u64::MAX]);
    let edits = prop::collection::vec((any::<Index>(), numbers), 1..3);
    let config = Config {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let survives = |edits: Vec<(Index, u64)>| {
        let mut forged = genuine.clone();
        for (part, number) in &edits {
            forged
                .pointer_mut(part.get::<String>(&parts))
                .into_iter()
                .for_each(|part| forge(part, *number));
        }
        let Ok(replay) = serde_json::from_value::<Replay>(forged) else { return Ok(()) };
        folder.write("b.replay", replay.to_bytes());
        for command in COMMANDS {
            let run = folder.agon(&words(command));
            let edited: Vec<_> = edits.iter().map(|(part, n)| (part.get(&parts), n)).collect();
            let is_clean = matches!(run.code, Some(0..=2)) && !run.stderr.contains("panicked");
            prop_assert!(is_clean, "{command} after {edited:?}: {}", run.stderr);
        }
        Ok(())
    };
    TestRunner::new(contextualize_config(config)).run(&edits, survives).unwrap();
}
