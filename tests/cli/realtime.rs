use agon_core::Replay;
use serde_json::{Value, json};

use crate::bots::{CAUTIOUS, ENDLESS, column, words};
use crate::support::{Folder, assert_mentions};

/// The moves that arrived from one seat.
fn arrivals(result: &Value, seat: usize) -> Vec<&Value> {
    let all = result["realtime"]["arrivals"].as_array().unwrap();
    all.iter().filter(|arrival| arrival["seat"] == seat).collect()
}

/// A short match in real time in which fuel never runs out.
fn play(folder: &Folder, bots: &str, rounds: u32) -> Value {
    let options = "--realtime --tick 25 --fuel 1000000000000000 --set height=200 --seed 1";
    let line =
        format!("play snake {bots} {options} --set rounds={rounds} --replay a.replay --json");
    folder.agon(&words(&line)).json()
}

#[test]
fn a_bot_that_never_answers_neither_stops_the_clock_nor_costs_another_a_turn() {
    let folder = Folder::new();
    folder.write("endless.lua", ENDLESS).write("calm.lua", CAUTIOUS);
    // In lock-step this match would not get past the first decision.
    let result = play(&folder, "endless.lua calm.lua", 20);
    assert_eq!(
        (&result["steps"], column(&result["seats"], "decisions")),
        (&json!(40), vec![json!(20); 2])
    );
    assert_eq!(column(&result["seats"], "faults"), [json!([]), json!([])]);
    assert!(arrivals(&result, 0).is_empty() && !arrivals(&result, 1).is_empty());
    assert_mentions(
        &folder.agon(&words("replay a.replay")).ok(),
        &["in real time at 25 ms a step"],
    );
}

#[test]
fn a_move_counts_as_soon_as_it_is_set_and_the_replay_holds_the_bot_to_it() {
    let folder = Folder::new();
    folder
        .write("eager.lua", "function decide(game) game.direction = 'east' while true do end end");
    let result = play(&folder, "eager.lua eager.lua", 30);
    assert_eq!(
        arrivals(&result, 0).iter().map(|arrival| &arrival["text"]).collect::<Vec<_>>(),
        ["east"]
    );

    let mut replay = Replay::from_bytes(&std::fs::read(folder.path("a.replay")).unwrap()).unwrap();
    replay.record.realtime.as_mut().unwrap().arrivals[0].text = "west".to_owned();
    let refusal =
        folder.write("b.replay", replay.to_bytes()).agon(&words("replay b.replay")).fails();
    assert_mentions(&refusal, &["does not play the move that arrived"]);
}
