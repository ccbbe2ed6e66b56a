//! A name never silently means the wrong bot or game.

use serde_json::Value;

use crate::bots::{DICE, FIRST_MOVE, column, words};
use crate::support::{Folder, assert_mentions};

fn names(folder: &Folder, line: &str) -> Vec<Value> {
    column(&folder.agon(&words(&format!("{line} --max-steps 4 --json"))).json()["seats"], "bot")
}

#[test]
fn a_bundled_name_beside_a_folder_of_that_name_must_say_which() {
    let folder = Folder::new();
    folder.write("greedy/bot.lua", FIRST_MOVE).write("human/bot.lua", DICE);
    folder.agon(&words("play snake --max-steps 4 --replay a.replay")).ok();
    for line in [
        "check snake greedy",
        "play snake greedy",
        "compare snake greedy hunter",
        "rerun a.replay greedy",
        "resume a.replay greedy --step 1",
        "tournament snake greedy hunter --out out",
        "tournament snake hunter --against greedy --out out",
    ] {
        assert_mentions(&folder.agon(&words(line)).fails(), &["`bundled:greedy`", "`./greedy`"]);
    }
    assert_mentions(&folder.agon(&words("play snake human")).fails(), &["`./human`"]);
    assert_eq!(names(&folder, "play snake ./greedy bundled:greedy"), ["./greedy", "greedy"]);
}

#[test]
fn a_game_is_the_bundled_one_only_where_nothing_else_can_be_meant() {
    let folder = Folder::new();
    assert_mentions(&folder.agon(&words("describe snake.asm")).fails(), &["no game or file"]);
    let own = folder.agon(&words("describe tictactoe --rules")).ok();
    let noted = folder.write("snake.asm", &own).agon(&words("describe snake")).exits(0);
    assert_mentions(&noted.stderr, &["is the bundled game", "`snake.asm`"]);

    let refusal = folder.write("snake/snake.asm", &own).agon(&words("describe snake")).fails();
    assert_mentions(&refusal, &["`bundled:snake`", "`./snake/snake.asm`"]);
    assert_eq!(folder.agon(&words("describe bundled:snake")).ok(), noted.stdout);
}

#[test]
fn a_name_in_a_settings_file_is_looked_up_beside_that_file_alone() {
    let folder = Folder::new();
    let settings = "game = 'tictactoe'\nsources = ['ada.lua', 'random']\nout = 'out'\nrounds = 1";
    let run = || folder.agon(&words("tournament --settings week/t.toml --standings-only"));
    folder.write("week/t.toml", settings).write("ada.lua", DICE).write("random/bot.lua", DICE);
    assert_mentions(&run().fails(), &["week/ada.lua"]);
    folder.write("week/ada.lua", DICE);
    run().ok();
    folder.write("week/random/bot.lua", DICE);
    assert_mentions(&run().fails(), &["t.toml", "`bundled:random`"]);
}

#[test]
fn different_bots_in_one_match_have_different_names() {
    let folder = Folder::new();
    folder.write("c4.lua", DICE).write("c4.rhai", "fn decide(game) { game.legal()[0] }");
    folder.write("old/c4.lua", FIRST_MOVE).write("random.lua", FIRST_MOVE);
    assert_eq!(names(&folder, "play connect4 c4.lua c4.lua"), ["c4", "c4"]);
    assert_eq!(names(&folder, "play connect4 c4.lua old/c4.lua"), ["c4.lua", "old/c4.lua"]);
    assert_eq!(names(&folder, "play connect4 random.lua"), ["random.lua", "random"]);
    let both = names(&folder, "play connect4 c4.lua c4.rhai --replay a.replay");
    assert_eq!(both, ["c4.lua", "c4.rhai"]);
    assert_eq!(names(&folder, "resume a.replay c4.lua c4.rhai --step 1"), both);

    let checked = folder.agon(&words("check connect4 c4.lua c4.rhai --json")).json();
    assert_eq!(column(&checked["bots"], "bot"), both);
    let rerun = folder.agon(&words("rerun a.replay c4.rhai --json")).json();
    assert_eq!(rerun["decisions"][0]["step"], 2);
}
