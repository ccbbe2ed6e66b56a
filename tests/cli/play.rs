use serde_json::{Value, json};

use crate::bots::{CAUTIOUS, FIRST_MOVE, column, words};
use crate::support::{Folder, agon, assert_mentions};

/// The result of a short Snake match of this Lua `decide` body against `CAUTIOUS`.
fn against_cautious(body: &str) -> Value {
    let folder = Folder::new();
    folder
        .write("odd.lua", format!("function decide(game)\n{body}\nend"))
        .write("calm.lua", CAUTIOUS);
    folder
        .agon(&words("play snake odd.lua calm.lua --seed 5 --strikes 99 --set rounds=6 --json"))
        .json()
}

#[test]
fn bundled_bots_fill_the_seats_and_the_number_of_bots_picks_them() {
    let seats = |bots: &str| {
        let line = format!("play snake {bots} --set rounds=3 --json");
        column(&agon(&words(&line)).json()["seats"], "seat")
    };
    assert_eq!(seats(""), ["yellow", "red", "blue"]);
    assert_eq!(seats("random"), ["yellow", "red", "blue"]);
    assert_eq!(seats("random random"), ["yellow", "red"]);
    assert_eq!(seats("random random random random").len(), 4);
    assert_eq!(seats("random random --set seats=5").len(), 5);
    let refusal = agon(&words("play tictactoe random random random")).exits(2).stderr;
    assert_mentions(&refusal, &["tictactoe has 2 seats, and 3 bots were given"]);
}

#[test]
fn the_result_is_the_documented_json() {
    let folder = Folder::new();
    folder.write("first.lua", format!("print('ready')\n{FIRST_MOVE}"));
    let result = folder.agon(&words("play tictactoe first.lua first.lua --seed 1 --json")).json();
    // Both take the first free cell, so x completes the diagonal (1, 3), (2, 2), (3, 1).
    assert_eq!(
        (&result["game"], &result["seed"], &result["steps"]),
        (&json!("tictactoe"), &json!(1), &json!(7))
    );
    let seats = &result["seats"];
    assert_eq!(column(seats, "bot"), ["first", "first"]);
    assert_eq!(column(seats, "score"), [100, 0]);
    assert_eq!(column(seats, "rank"), [1, 2]);
    assert_eq!(column(seats, "decisions"), [4, 3]);
    assert_eq!(column(seats, "forfeit"), [false, false]);
    assert_eq!(seats[0]["log"], json!([{"step": 0, "text": "ready"}]));
    assert!(seats[0]["fuel"].as_u64() > seats[1]["fuel"].as_u64());

    let summary = folder.agon(&words("play tictactoe first.lua first.lua --seed 1")).ok();
    assert_mentions(
        &summary,
        &["x (first) wins after 7 steps: three in a line.", "ready", "seed 1"],
    );
}

#[test]
fn a_drawn_seed_is_reported_and_repeats_the_match() {
    let first = agon(&words("play connect4 --json")).json();
    let seed = first["seed"].as_str().expect("128 random bits do not fit a JSON number");
    assert_eq!(agon(&["play", "connect4", "--json", "--seed", seed]).json(), first);
    assert_ne!(agon(&words("play connect4 --json")).json()["seed"], first["seed"]);
    let seed =
        |given| agon(&["play", "tictactoe", "--json", "--seed", given]).json()["seed"].clone();
    assert_eq!(seed("9007199254740991"), json!(9_007_199_254_740_991_u64));
    assert_eq!(seed("9007199254740992"), json!("9007199254740992"));
}

#[test]
fn a_bot_plays_the_same_in_a_worker_as_bundled() {
    let folder = Folder::new();
    folder.write("random.lua", include_str!("../../bots/random.lua"));
    let play = |bot| folder.agon(&["play", "snake", bot, bot, "--seed", "3", "--json"]).json();
    assert_eq!(play("random.lua"), play("random"));
}

#[test]
fn a_cheating_bot_changes_nothing_and_gets_the_right_fault() {
    let idle = against_cautious("");
    for (cheat, kind) in [
        ("game.vitaminPos = game.getHead(game.me)", "forbidden"),
        ("pcall(function() game.vitaminPos = game.getHead(game.me) end)", "forbidden"),
        ("local p = game.getHead(game.me); p.x = 1", "forbidden"),
        ("game.direction = 'banana'", "illegal"),
    ] {
        let result = against_cautious(cheat);
        assert_eq!(result["digest"], idle["digest"], "{cheat}");
        let fault = &result["seats"][0]["faults"][0];
        assert_eq!(fault["kind"], kind, "{cheat}");
        assert_mentions(fault["message"].as_str().unwrap(), &["odd.lua:2"]);
        assert_eq!(result["seats"][1]["faults"], json!([]));
    }
    assert_ne!(against_cautious("game.direction = 'east'")["digest"], idle["digest"]);
}

#[test]
fn the_third_fault_forfeits_and_the_summary_shows_its_line() {
    let folder = Folder::new();
    folder.write("oops.lua", "function decide(game)\n  return nothing.here\nend\n");
    let summary = folder.agon(&words("play connect4 oops.lua random --seed 2")).ok();
    let parts = [
        "yellow (random) wins",
        "steps: red forfeited.",
        "forfeited in step 5",
        "step 1, error: oops.lua:2",
        "step 3, error: the same again",
        "2 | return nothing.here",
    ];
    assert_mentions(&summary, &parts);
}

#[test]
fn a_bot_that_never_sets_a_move_is_told_so() {
    let folder = Folder::new();
    folder.write("idle.lua", "function decide(game) move = 1 end").write("first.lua", FIRST_MOVE);
    let warnings = folder.agon(&words("play tictactoe first.lua idle.lua")).exits(0).stderr;
    assert_mentions(&warnings, &["`idle` never sets a move"]);
    assert_eq!(warnings.lines().count(), 1);
}

#[test]
fn a_bot_that_does_not_load_fails_the_command() {
    let folder = Folder::new();
    folder.write("typo.lua", "function decide(game)\n  if then\nend").write("notes.pdf", "");
    assert_mentions(
        &folder.agon(&words("play snake typo.lua")).fails(),
        &["cannot load `typo`", "typo.lua:2"],
    );
    assert_mentions(&folder.agon(&words("play snake notes.pdf")).fails(), &["notes.pdf", ".lua"]);
    assert_mentions(&folder.agon(&words("play snake randon")).fails(), &["did you mean `random`?"]);
    folder.write("huge.lua", vec![b' '; 17 << 20]);
    assert_mentions(&folder.agon(&words("play snake huge.lua")).fails(), &["huge.lua", "16 MB"]);
}

#[test]
fn a_folder_is_one_bot_however_its_files_were_saved() {
    let folder = Folder::new();
    folder
        .write(
            "my bot/hw1/Brain.LUA.txt",
            "\u{feff}local pick = require('pick')\r\nfunction decide(game) return pick(game) end",
        )
        .write("my bot/hw1/pick.lua", "-- café\nreturn function(game) return game.legal()[1] end")
        .write("my bot/__MACOSX/hw1/._Brain.lua", [0, 5, 22])
        .write("first.lua", FIRST_MOVE);
    let play = |bot| folder.agon(&["play", "connect4", bot, "--seed", "1", "--json"]).json();
    let (messy, clean) = (play("my bot/"), play("first.lua"));
    assert_eq!(messy["digest"], clean["digest"]);
    assert_eq!(
        (&messy["seats"][0]["bot"], &messy["seats"][0]["faults"]),
        (&json!("my bot"), &json!([]))
    );
}

#[cfg(unix)]
#[test]
fn escapes_in_names_logs_and_faults_are_shown_as_text() {
    let folder = Folder::new();
    let name = "a\x1b[2J\nb.lua";
    folder
        .write(name, "function decide(game) print('\\27]0;title\\7\\nRank') error('\\27[31m') end");
    let summary = folder.agon(&["play", "tictactoe", name]).ok();
    assert!(!summary.contains(['\x1b', '\x07']), "{summary:?}");
    assert_mentions(
        &summary,
        &["a\\u{1b}[2J\\nb", "\\u{1b}]0;title\\u{7}\n      Rank", "\\u{1b}[31m"],
    );
}

/// Two seats count up, and the rules break when the count passes 3.
pub const BROKEN_RULES: &str = "\
module Broken
  seats 2
  public dynamic total : 0..3 = 0
  controlled add : Seat -> 1..1
  agent for each Seat
    total := total + add(self)
  end
  terminal = false
  score(s) = 0
end
";

#[test]
fn a_fault_of_the_rules_is_no_bots_and_can_be_replayed() {
    let folder = Folder::new();
    folder.write("broken.asm", BROKEN_RULES).write("first.lua", FIRST_MOVE);
    let run = folder.agon(&words("play broken.asm first.lua --replay a.replay --json")).exits(1);
    assert_mentions(&run.stderr, &["broken.asm:6", "failed in step 4", "a.replay"]);
    let result: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(column(&result["seats"], "faults"), [json!([]), json!([])]);
    assert_mentions(&folder.agon(&words("replay a.replay")).ok(), &["No result", "broken.asm:6"]);
    assert_eq!(folder.agon(&words("replay a.replay --json")).json_lines().len(), 4);
}
