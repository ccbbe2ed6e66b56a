use super::*;
use crate::support::assert_mentions;

fn bots() -> Folder {
    classroom(&[
        ("high.lua", &says(4)),
        ("low.lua", &says(2)),
        ("mid.lua", &says(3)),
        ("bad.lua", &BROKEN),
    ])
}

#[test]
fn a_clear_difference_is_settled_quickly_and_said_plainly() {
    let words = bots().agon(&["compare", "higher.kif", "low.lua", "high.lua"]).ok();
    assert_mentions(
        &words,
        &["high is stronger than low.", "In 2 matches low took 0%", "Every seed gave the same"],
    );
}

#[test]
fn the_answer_depends_on_the_seed_and_not_on_the_cores() {
    let folder = bots();
    let answer = |jobs| {
        let options = ["--seed", "5", "--json", "--jobs", jobs];
        folder
            .agon(&[&["compare", "higher.kif", "high.lua", "random"], &options[..]].concat())
            .json()
    };
    let one = answer("1");
    assert_eq!((&one["stronger"], &one["repeats"]), (&"high".into(), &false.into()));
    // It beats three of the five numbers and ties one.
    assert!(one["low"].as_f64() < Some(0.7) && Some(0.7) < one["high"].as_f64(), "{one}");
    assert_eq!(answer("3"), one);
}

#[test]
fn equal_bots_are_called_equal_or_left_open() {
    let folder = bots();
    let command = ["compare", "higher.kif", "mid.lua", "random", "--seed", "2"];
    assert_mentions(&folder.agon(&command).ok(), &["about equally strong"]);
    let short = folder.agon(&[&command[..], &["--max-matches", "10"]].concat()).ok();
    assert_mentions(&short, &["not yet clear", "In 10 matches"]);
}

#[test]
fn a_bot_that_does_not_load_is_an_error() {
    let said = bots().agon(&["compare", "higher.kif", "low.lua", "bad.lua"]).fails();
    assert_mentions(&said, &["`bad` does not load", "bad.lua:2"]);
}

#[test]
fn a_lost_match_can_be_played_again_from_what_is_said() {
    let folder = classroom(&[("ada.lua", &says(3))]);
    let answer = folder.agon(&["compare", "higher.kif", "ada.lua", "random", "--seed", "1"]).ok();
    let hint = answer.lines().find(|line| line.starts_with("To see ada lose")).unwrap();
    let (order, seed) = hint.split_once(" and --watch --seed ").unwrap();
    let bots = if order.ends_with("ada") { ["random", "ada.lua"] } else { ["ada.lua", "random"] };
    let summary = folder.agon(&["play", "higher.kif", bots[0], bots[1], "--seed", seed]).ok();
    assert_mentions(&summary, &["(random) wins"]);
}
