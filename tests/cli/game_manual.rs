//! The manual's pages for game authors, followed as a reader would.

use serde_json::json;

use crate::bots::words;
use crate::support::{Folder, assert_mentions, repository};

/// The blocks of code in one language on a page, in order.
fn blocks<const N: usize>(page: &str, language: &str) -> [String; N] {
    let page = std::fs::read_to_string(repository(&format!("docs/{page}"))).unwrap();
    let blocks = page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    let texts = blocks.filter(|(label, _)| *label == language).map(|(_, text)| text.to_owned());
    Vec::from_iter(texts).try_into().expect("every block has its place in a test")
}

/// The tutorial's files as they are at its end.
fn finished_mine() -> Folder {
    let [_, _, rules, scenarios, variant] = blocks("game-tutorial.md", "asm");
    let [bot] = blocks("game-tutorial.md", "lua");
    let folder = Folder::new();
    folder.write("mine.asm", rules).write("mine.test.asm", scenarios);
    folder.write("darkmine.asm", variant).write("digger.lua", bot);
    folder
}

#[test]
fn the_first_mine_plays_and_has_a_clash_that_the_cure_removes() {
    let [rules, cure, ..] = blocks::<5>("game-tutorial.md", "asm");
    let folder = Folder::new();
    folder.write("mine.asm", &rules);
    folder.agon(&["walk", "mine.asm", "north south", "east west"]).ok();
    let check = || folder.agon(&words("check mine.asm --matches 2000 --max-states 20000"));
    assert_mentions(&check().exits(1).stdout, &["clash", "nugget"]);

    let cured = rules.replace(", dropNugget end", " end");
    folder.write("mine.asm", cured.replace("  after step round := round + 1 end\n", &cure));
    check().ok();
}

#[test]
fn the_finished_mine_and_its_variant_pass() {
    let folder = finished_mine();
    assert_mentions(&folder.agon(&["test", "mine.asm"]).ok(), &["2 scenarios passed"]);
    for rules in ["mine.asm", "darkmine.asm"] {
        let check = folder.agon(&["check", rules, "--matches=200", "--max-states=2000"]).ok();
        assert!(!check.contains("warning"), "{check}");
    }
    let dark =
        folder.agon(&words("play darkmine.asm digger.lua mcts --set rounds=10 --seed 1 --json"));
    let seats = &dark.json()["seats"];
    assert_eq!(seats[0]["faults"][0]["kind"], "forbidden");
    assert_eq!(seats[1]["faults"], json!([]));
}

#[test]
fn the_digger_beats_random() {
    let answer = finished_mine().agon(&words("compare mine.asm digger.lua random --seed 1"));
    assert_mentions(&answer.ok(), &["digger is stronger than random"]);
}

#[test]
fn the_examples_for_the_bundled_games_run() {
    let ([bot], [scenario]) = (blocks("games.md", "lua"), blocks("games.md", "lisp"));
    let folder = Folder::new();
    folder.write("bot.lua", bot).write("maze.test.kif", scenario);
    folder.write("maze.kif", agon_games::find("river").unwrap().1);
    folder.agon(&words("check soccer bot.lua --set ticks=20")).ok();
    folder.agon(&words("test maze.kif")).ok();
}
