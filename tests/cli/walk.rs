//! `agon walk`.

use serde_json::{Value, json};

use crate::support::{Folder, Run, agon, assert_mentions, shared};

fn sorted(texts: &Value) -> Vec<String> {
    let mut texts: Vec<_> =
        texts.as_array().unwrap().iter().map(|t| t.as_str().unwrap().to_lowercase()).collect();
    texts.sort();
    texts
}

#[test]
fn states_run_from_the_initial_one_to_the_scores() {
    let steps = ["(1, 1)", "2 1", "1,2", "(2, 2)", "(1, 3)"];
    let states = agon(&[&["walk", "tictactoe", "--json"], &steps[..]].concat()).json_lines();
    assert_eq!(states.len(), 6);
    assert_eq!(states[0]["moves"], json!([null, null]));
    assert_eq!(states[0]["legal"][0].as_array().unwrap().len(), 9);
    assert_eq!(states[0]["legal"][1], json!([]));
    assert_eq!(states[2]["moves"], json!([null, "(2, 1)"]));
    assert_eq!((&states[4]["terminal"], &states[4]["scores"]), (&json!(false), &Value::Null));
    assert_eq!((&states[5]["terminal"], &states[5]["scores"]), (&json!(true), &json!([100, 0])));
    assert_eq!(states[5]["legal"], json!([[], []]));
}

#[test]
fn a_seat_without_a_choice_may_be_left_out() {
    let walk = |step| agon(&["walk", "tictactoe_gdl", step, "--json"]).json_lines();
    assert_eq!(walk("(mark 1 1)"), walk("(mark 1 1) noop"));
    assert_eq!(walk("(MARK 1 1)")[1]["moves"], json!(["(mark 1 1)", "noop"]));
}

#[test]
fn a_walk_with_a_matchs_seed_and_moves_repeats_it() {
    let folder = Folder::new();
    folder
        .agon(&["play", "snake", "--seed", "5", "--set", "rounds=40", "--replay", "a.replay"])
        .ok();
    let states = folder.agon(&["replay", "a.replay", "--json"]).json_lines();
    let step = |state: &Value| {
        state["moves"].as_array().unwrap().iter().find_map(|mv| mv.as_str().map(str::to_owned))
    };
    let steps: Vec<String> = states.iter().filter_map(step).collect();
    let mut args = vec!["walk", "snake", "--seed", "5", "--set", "rounds=40", "--json"];
    args.extend(steps.iter().map(String::as_str));
    assert_eq!(folder.agon(&args).json_lines(), states);
}

#[test]
fn a_bad_step_is_named_with_the_legal_ones() {
    let refusal = |steps: &[&str]| agon(&[&["walk", "river"], steps].concat()).fails();
    let stranded = refusal(&["(carry goat)", "(carry wolf)"]);
    assert_mentions(
        &stranded,
        &["step 2", "`(carry wolf)` is not a legal move for farmer", "(carry goat)"],
    );
    assert_mentions(&refusal(&["swim"]), &["`swim` is not a legal move"]);
    assert_mentions(&refusal(&["row row"]), &["`row` is left over"]);
    assert_mentions(&refusal(&["row", "row"]), &["step 2: the game is over"]);
    for (step, seat) in [("(mark 1 1)", "o"), ("noop (mark 1 1)", "o"), ("(mark 1 2) noop", "x")] {
        let refusal = agon(&["walk", "tictactoe_gdl", "(mark 1 1)", step]).fails();
        assert_mentions(&refusal, &[&format!("is not a legal move for {seat};"), "`(mark 1 "]);
    }
    assert_mentions(&agon(&["walk", "tron", "north"]).fails(), &["a move for orange is missing"]);
}

#[test]
fn each_move_is_shown_with_what_it_adds_and_removes() {
    let text = agon(&["walk", "river_asm", "goat"]).ok();
    assert_mentions(&text, &["Step 1: farmer plays goat\n  - boat = left   across = {}\n"]);
    assert_mentions(&text, &["\n  nothing\n      - boat = right\n      + boat = left\n"]);
}

#[test]
fn why_names_the_rule_lines() {
    let line = |game, part| {
        let rules = agon_games::find(game).unwrap().1;
        rules.lines().position(|line| line.contains(part)).unwrap() + 1
    };
    let text = agon(&["walk", "river", "(carry goat)", "--why", "(at goat right)"]).ok();
    assert_mentions(
        &text,
        &[&format!("line {}", line("river", "(next (at ?cargo")), "(does farmer (carry goat))"],
    );
    let text = agon(&["walk", "river_asm", "goat", "nothing", "--why", "across"]).ok();
    assert_mentions(
        &text,
        &[&format!("in step 1, by river_asm.asm:{}", line("river_asm", "insert"))],
    );
    assert_mentions(
        &agon(&["walk", "river_asm", "--why", "baot"]).fails(),
        &["did you mean `boat`?"],
    );
}

#[test]
fn the_prompt_steps_goes_back_and_survives_mistakes() {
    let input = "goat\nswim\nback\nback\n2\nwhy boat\nrandom\nquit\nfacts\n";
    let run =
        Run::of(Folder::new().command(&["walk", "river_asm", "-i"]).write_stdin(input)).exits(0);
    assert_mentions(
        &run.stdout,
        &["[2] wolf", "Step 1: farmer plays goat", "Step 1: farmer plays wolf"],
    );
    assert_mentions(
        &run.stdout,
        &["The game is over (something was eaten): farmer 0", "boat := right"],
    );
    assert_mentions(
        &run.stderr,
        &["`swim` is not a legal move", "no step to take back", "game is over"],
    );
    assert!(!run.stdout.contains("State after step"), "it went on after `quit`");
}

#[test]
#[ignore = "needs AGON_SHARED"]
fn the_tutorials_game_starts_with_four_facts_and_four_moves() {
    let states =
        agon(&["walk", &shared("gdl/river-crossing.kif"), "(take g)", "--json"]).json_lines();
    assert_eq!(
        sorted(&states[0]["facts"]),
        ["(at c left)", "(at g left)", "(at w left)", "(you left)"]
    );
    assert_eq!(
        sorted(&states[0]["legal"][0]),
        ["(take c)", "(take g)", "(take nothing)", "(take w)"]
    );
    assert_eq!(
        sorted(&states[1]["facts"]),
        ["(at c left)", "(at g right)", "(at w left)", "(you right)"]
    );
}

#[test]
#[ignore = "needs AGON_SHARED"]
fn every_public_game_walks_and_counts_as_expected() {
    let mut games = 0;
    for entry in std::fs::read_dir(shared("gdl/expected")).unwrap() {
        let path = entry.unwrap().path();
        let expected: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        let game = shared(&format!("gdl/games/{}.kif", path.file_stem().unwrap().display()));
        let playout = &expected["playouts"][0];
        let step = |step: &Value| {
            let moves = step["moves"].as_array().unwrap().iter().map(|mv| mv.as_str().unwrap());
            moves.collect::<Vec<_>>().join(" ")
        };
        let steps: Vec<_> =
            playout["steps"].as_array().into_iter().flatten().take(4).map(step).collect();
        let mut args = vec!["walk", &game, "--json", "--"];
        args.extend(steps.iter().map(String::as_str));
        let states = agon(&args).json_lines();
        assert_eq!(sorted(&states[0]["facts"]), sorted(&expected["init"]), "{game}");
        assert_eq!(states.len(), steps.len() + 1, "{game}");

        let counts = expected["perft"].as_array().unwrap();
        let cheap = counts.iter().take_while(|count| count.as_u64().unwrap() < 200).count();
        let counts = &counts[..counts.len().min(cheap + 1).min(4)];
        let perft = agon(&["perft", &game, &counts.len().to_string(), "--json"]).json();
        assert_eq!(perft, json!({"counts": counts}), "{game}");
        games += 1;
    }
    assert!(games > 200, "{games}");
}
