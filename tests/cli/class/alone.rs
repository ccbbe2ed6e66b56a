//! `agon grade`: one bot, with no class around it.

use serde_json::Value;

use super::{BROKEN, classroom, says, zip};
use crate::bots::words;
use crate::support::{Folder, Run, assert_mentions};

/// Its record against `two` depends on the deals, so a wrong seed shows in its grade.
pub const DICE: &str = "function decide(game) return game.randomMove() end";

const SETTINGS: &str = "game = 'higher.kif'\nsources = ['ada.zip']\nout = 'out'\nrounds = 1\n\
                        against = ['two.lua']\nassignment = 'Week 1'\nworks = 98\nneeded = 100\n\
                        [beats]\ntwo = 2";

pub fn class() -> Folder {
    let ada = zip(&[("hw1/final/bot.lua.txt", &DICE), ("__MACOSX/hw1/._bot.lua", &"\0")]);
    classroom(&[("ada.zip", &ada), ("two.lua", &says(2)), ("week.toml", &SETTINGS)])
}

fn grade(folder: &Folder, line: &str) -> Run {
    folder.agon(&[&["grade"], &words(line)[..]].concat())
}

#[test]
fn a_bot_alone_gets_the_grade_that_its_tournament_gave() {
    let folder = class();
    folder.agon(&words("tournament --settings week.toml --seed 7")).ok();
    let given: Value = serde_json::from_str(&folder.read("out/grades/grades.json")).unwrap();
    let rubric = "--against two.lua --works 98 --beats two=2 --needed 100";
    for line in [
        "--settings week.toml ada.zip",
        "higher.kif ada.zip --tournament out",
        &format!("higher.kif ada.zip --seed 7 {rubric}"),
    ] {
        let alone = grade(&folder, &format!("{line} --json")).json();
        assert_eq!((&alone["score"], &alone["parts"]), (&given[0]["score"], &given[0]["parts"]));
    }
    let other = grade(&folder, "--settings week.toml ada.zip --grading-seed 7 --json").json();
    assert_ne!(other["parts"], given[0]["parts"]);
}

#[test]
fn the_exit_status_tells_a_good_bot_from_a_poor_one_and_from_a_failure_of_the_host() {
    let folder = class();
    folder.write("five.lua", says(5)).write("one.lua", says(1)).write("broken.lua", BROKEN);
    folder.write("essay/report.pdf", "").write("bot.c", "void decide(void) {}");
    let run = |bot| grade(&folder, &format!("--settings week.toml {bot} --min-score 100"));
    assert_mentions(&run("five.lua").ok(), &["Grade: 100 of 100", "beats two"]);
    assert_mentions(&run("one.lua").fails(), &["98 points are fewer than the 100"]);
    assert_mentions(&run("broken.lua").fails(), &["does not load", "broken.lua:2"]);
    let essay = run("essay --json").exits(1);
    assert_mentions(&essay.stdout, &["\"score\": 0.0", "\"usable\": false", "only report.pdf"]);

    let mut command = folder.command(&words("grade --settings week.toml bot.c --json"));
    assert_eq!(Run::of(command.env("AGON_CLANG", "/no/such/clang")).exits(3).stdout, "");
}
