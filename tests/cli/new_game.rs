//! `agon new game`.

use serde_json::json;

use crate::bots::words;
use crate::support::{Folder, assert_mentions};

#[test]
fn the_commands_that_it_suggests_work() {
    let folder = Folder::new();
    let report = folder.agon(&["new", "game", "thin-ice"]).ok();
    let (rules, bot) = ("thin-ice/thin-ice.asm", "thin-ice/bot.lua");
    assert_mentions(&report, &[&format!("agon test {rules}"), &format!("agon play {rules} {bot}")]);
    assert_mentions(&folder.read(rules), &["module ThinIce\n"]);
    let check = folder.agon(&["check", rules, bot, "--json"]).json();
    assert_eq!(check["passed"], true, "{check}");
    folder.agon(&["check", rules, "--set", "size=3"]).ok();
    assert_mentions(&folder.agon(&["test", rules]).ok(), &["2 scenarios passed"]);
    let scenarios = "thin-ice/thin-ice.test.asm";
    assert_mentions(&folder.agon(&["test", scenarios]).ok(), &["2 scenarios passed"]);
    let meant = format!("did you mean `{rules}`");
    assert_mentions(&folder.agon(&["test", "thin-ice"]).fails(), &[&meant]);
    let elsewhere = folder.agon(&["new", "game", "ice", "--out", "my games"]).ok();
    assert_mentions(&elsewhere, &["agon test 'my games/ice.asm'"]);

    let play = format!("play {rules} {bot} random --seed 1 --replay a.replay --json");
    let own = &folder.agon(&words(&play)).json()["seats"][0];
    assert_eq!(own["faults"], json!([]));
    let compared = folder.agon(&["compare", rules, bot, "random", "--seed=1", "--max-matches=30"]);
    assert_mentions(&compared.ok(), &["bot is stronger than random"]);
    let drawn = folder.agon(&words("watch a.replay --svg a.svg")).exits(0);
    assert!(!drawn.stderr.contains("cannot draw"), "{}", drawn.stderr);
    assert_mentions(&folder.read("a.svg"), &["#d6eef7"]);
}

#[test]
fn any_plain_name_gives_rules_that_pass() {
    let folder = Folder::new();
    for (name, file) in
        [("2048", "2048.asm"), ("maçã_verde.asm", "maçã_verde.asm"), ("end", "end.asm")]
    {
        folder.agon(&["new", "game", name, "--out", "."]).ok();
        folder.agon(&["test", file]).ok();
    }
}

#[test]
fn other_names_are_refused() {
    let folder = Folder::new();
    for (name, reason) in [
        ("../up", "use letters"),
        ("", "use letters"),
        ("Snake", "is taken"),
        ("draw", "is taken"),
        ("fair", "is taken"),
    ] {
        assert_mentions(&folder.agon(&["new", "game", name]).fails(), &[reason]);
    }
    assert_eq!(folder.path("").read_dir().unwrap().count(), 0);
}

#[test]
fn nobodys_work_is_replaced() {
    for file in ["maze/maze.asm", "maze/maze.test.asm", "maze/bot.lua"] {
        let folder = Folder::new();
        folder.write(file, "mine");
        assert_mentions(
            &folder.agon(&["new", "game", "maze"]).fails(),
            &[file, "is there already"],
        );
        assert_eq!(folder.read(file), "mine");
        assert_eq!(folder.path("maze").read_dir().unwrap().count(), 1);
    }
}
