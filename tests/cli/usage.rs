//! What all commands have in common.

use crate::support::{agon, assert_mentions};

#[test]
fn a_misspelt_game_gets_a_suggestion() {
    assert_mentions(&agon(&["describe", "snaek"]).fails(), &["did you mean `snake`?"]);
}

#[test]
fn wrong_usage_exits_with_2() {
    let run = agon(&["describe", "snake", "--set", "width"]).exits(2);
    assert_mentions(&run.stderr, &["NAME=VALUE"]);
}
