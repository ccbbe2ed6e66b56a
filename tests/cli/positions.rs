//! Test positions for bots: `agon test GAME BOT` and `agon new position`.

use serde_json::Value;

use crate::bots::words;
use crate::support::{Folder, Run, assert_mentions, repository};

fn run(folder: &Folder, line: &str) -> Run {
    folder.agon(&words(line))
}

/// Whether the bot passes each position.
fn passes(folder: &Folder, line: &str) -> Vec<bool> {
    let run = run(folder, &format!("test {line} --json"));
    let results: Value = serde_json::from_str(&run.stdout).expect(&run.stderr);
    let all = results["positions"].as_array().unwrap().iter();
    let passes = Vec::from_iter(all.map(|position| position["passed"] == true));
    run.exits(passes.contains(&false).into());
    passes
}

fn plays(mv: &str) -> String {
    format!("function decide(game) return {mv} end")
}

#[test]
fn good_bundled_bots_pass_the_bundled_positions_and_random_fails_each() {
    let folder = Folder::new();
    assert_eq!(passes(&folder, "snake pathfinder"), [true; 6]);
    assert_eq!(passes(&folder, "snake random"), [false; 6]);
    assert_eq!(passes(&folder, "connect4 alphabeta --fuel 200000"), [true; 8]);
    assert_eq!(passes(&folder, "connect4 random --fuel 60000"), [false; 8]);
}

const COUNTING: &str = "module Counting
  seats a, b
  controlled add : Seat -> 1..3
  public dynamic play : 0..20 = 0
  hidden dynamic allow : 1..3 = 1
  visible allow to viewer when viewer = b
  agent for each Seat play := min(20, play + add(self)) end
  terminal = play = 20
  score(s) = 0
end";

fn with_positions(scenarios: &str) -> Folder {
    let folder = Folder::new();
    folder
        .write("counting.asm", COUNTING)
        .write("one.lua", plays("1"))
        .write("three.lua", plays("3"));
    folder.write("counting.positions.asm", format!("module Tests\n{scenarios}\nend"));
    folder
}

#[test]
fn each_kind_of_expectation_tells_two_bots_apart() {
    let folder = with_positions(
        r#"scenario "once" given play := 5 move 2 play b expect play = 8 end
           scenario "allow" play a allow 1, 2 end
           scenario "forbid" play a for 3 steps forbid 1 end
           scenario "for" given play := 10 play a for 3 steps expect play < 16 end
           scenario "within" play a against random within 3 steps expect play >= 7 end"#,
    );
    assert_eq!(passes(&folder, "counting.asm one.lua"), [true, true, false, true, false]);
    assert_eq!(passes(&folder, "counting.asm three.lua"), [false, false, true, false, true]);
}

#[test]
fn a_failure_is_explained_and_its_replay_starts_from_the_position() {
    let folder = with_positions(r#"scenario "low" given play := 5 play a expect play = 6 end"#);
    let said = run(&folder, "test counting.asm three.lua").exits(1).stdout;
    let replay = "failed-positions/position-1.replay";
    assert_mentions(&said, &["FAILED  low", "the bot plays 3", "this is 8", replay]);
    std::fs::remove_file(folder.path("counting.positions.asm")).unwrap();
    assert_mentions(&run(&folder, &format!("replay {replay} --step 0")).ok(), &["play = 5"]);
    run(&folder, &format!("watch {replay} --html page.html")).ok();
}

#[test]
fn a_bot_sees_only_its_seats_view_and_a_fault_fails() {
    let folder = with_positions(
        r#"scenario "a" given allow := 3 play a allow 3 end
           scenario "b" given allow := 3 move 1 play b allow 3 end"#,
    );
    folder.write("peeks.lua", plays("game.allow or 1"));
    folder.write("late.lua", "function decide(game) game.add = 3 error('oops') end");
    assert_eq!(passes(&folder, "counting.asm peeks.lua"), [false, true]);
    assert_mentions(&run(&folder, "test counting.asm late.lua").exits(1).stdout, &["oops"]);
}

#[test]
fn a_position_that_judges_nothing_is_the_teachers_mistake() {
    for (scenario, message) in [
        ("play c allow 1", "`c` is no seat; they are a, b"),
        ("play b allow 1", "it is not b's turn"),
        ("play a", "nothing is tested"),
        ("play a within 2 steps allow 1", "needs an `expect`"),
        ("play a for 0 steps allow 1", "from 1 to 10000 steps"),
        ("play a against randon allow 1", "did you mean `random`?"),
        ("given play := 20 play a allow 1", "already over"),
        ("expect play = 1 play a allow 1", "this is not so"),
        ("play a move 1", "after `play`"),
        ("move 1", "holds no test position"),
    ] {
        let folder = with_positions(&format!("scenario \"x\" {scenario} end"));
        assert_mentions(&run(&folder, "test counting.asm one.lua").fails(), &[message]);
    }
}

#[test]
fn gdl_has_positions_too_and_the_games_own_tests_leave_them_out() {
    let folder = Folder::new();
    let rules = std::fs::read(repository("games/tictactoe_gdl.kif")).unwrap();
    let start = "(move (mark 1 1) noop) (move noop (mark 2 1)) (move (mark 1 2) noop)";
    let scenarios = format!(
        "(scenario (plain) (expect (not terminal)))
         (scenario (blocks) {start} (play o) (allow (mark 1 3)))
         (scenario (wins) {start} (move noop (mark 3 3)) (play x (within 1)) (expect (goal x 100)))"
    );
    folder.write("t.kif", rules).write("t.test.kif", scenarios);
    folder.write("corner.lua", plays("'(mark 1 3)'")).write("centre.lua", plays("'(mark 2 2)'"));
    assert_mentions(&run(&folder, "test t.kif").ok(), &["1 scenario passed"]);
    assert_eq!(passes(&folder, "t.kif corner.lua"), [true, true]);
    assert_eq!(passes(&folder, "t.kif centre.lua"), [false, false]);
    let start = run(&folder, "replay failed-positions/position-1.replay --step 0").ok();
    assert_mentions(&start, &["(cell 1 2 x)"]);
    folder.write("typo.kif", "(scenario (x) (play x) (expect (gaol x 100)))");
    assert_mentions(&run(&folder, "test t.kif random --positions typo.kif").fails(), &["gaol"]);
}

#[test]
fn a_step_of_a_replay_becomes_a_position_that_the_same_move_fails() {
    let folder = Folder::new();
    folder.write("north.lua", plays("'north'")).write("east.lua", plays("'east'"));
    run(&folder, "play snake north.lua north.lua --set width=9 --seed 3 --replay a.replay").ok();
    run(&folder, "new position a.replay --step 5").ok();
    run(&folder, "new position a.replay --step 6 --allow north --allow west").ok();
    let positions = "--positions snake.positions.asm";
    assert_eq!(passes(&folder, &format!("snake north.lua {positions}")), [false, true]);
    let original = run(&folder, "replay a.replay --step 4").ok();
    let start = run(&folder, "replay failed-positions/position-1.replay --step 0").ok();
    assert_eq!(original.split_once('\n').unwrap().1, start);
    assert_eq!(passes(&folder, &format!("snake east.lua {positions}")), [true, false]);
    assert_mentions(&run(&folder, "new position a.replay --step 0").fails(), &["no step 0"]);
}

#[test]
fn replays_of_all_bundled_games_give_positions() {
    let folder = Folder::new();
    for (game, ending) in agon_games::GAMES.iter().filter_map(|(file, _)| file.split_once('.')) {
        run(&folder, &format!("play {game} random --seed 2 --max-steps 2 --replay a.replay")).ok();
        let steps = run(&folder, "replay a.replay --moves").ok();
        let (step, line) =
            (steps.lines().filter_map(|line| line.strip_prefix("Step ")?.split_once(": ")))
                .rfind(|(_, moves)| !moves.is_empty())
                .unwrap();
        let seat =
            line.split(", ").find(|mv| !mv.ends_with("noop")).unwrap().split(' ').next().unwrap();
        run(&folder, &format!("new position a.replay --step {step} --seat {seat}")).ok();
        assert_mentions(&folder.read(&format!("{game}.positions.{ending}")), &["forbid"]);
    }
}

#[test]
fn the_manuals_positions_tell_a_search_from_a_bot_with_one_move() {
    let page = std::fs::read_to_string(repository("docs/positions.md")).unwrap();
    let (_, example) = page.split_once("```asm-positions connect4\n").unwrap();
    let folder = Folder::new();
    folder.write("mine.asm", example.split_once("```").unwrap().0);
    folder.write("last.lua", plays("7"));
    assert_eq!(passes(&folder, "connect4 alphabeta --positions mine.asm"), [true; 2]);
    assert_eq!(passes(&folder, "connect4 last.lua --positions mine.asm"), [false; 2]);
}
