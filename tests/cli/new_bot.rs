//! `agon new bot`, and bots in C++ from the command line.

use crate::support::{Folder, Run, assert_mentions};

#[track_caller]
fn plays(folder: &Folder, bot: &str) {
    let result = folder.agon(&["play", "snake", bot, "--seed", "1", "--json"]).json();
    let seat = &result["seats"][0];
    assert!(
        seat["faults"] == serde_json::json!([]) && seat["decisions"].as_u64() > Some(20),
        "{seat}"
    );
}

#[test]
fn a_starter_plays_as_a_file_and_as_a_folder() {
    let folder = Folder::new();
    assert_mentions(
        &folder.agon(&["new", "bot", "snake"]).ok(),
        &["agon play snake snake-bot/bot.lua"],
    );
    plays(&folder, "snake-bot/bot.lua");
    plays(&folder, "snake-bot");
    folder.agon(&["new", "bot", "snake", "--lang", "rhai", "--out", "a/b"]).ok();
    plays(&folder, "a/b");
    folder.agon(&["new", "bot", "snake", "--lang", "asm"]).ok();
    plays(&folder, "snake-bot-asm");
}

#[test]
fn an_editor_is_told_the_games_names_types_and_comments() {
    let folder = Folder::new();
    folder.agon(&["new", "bot", "snake", "--out", "."]).ok();
    let expected = [
        r#"---@alias Direction "north"|"east"|"south"|"west""#,
        "---@field direction Direction",
        "---@field insideLimits fun(p: Position): boolean # is p on the board?",
    ];
    assert_mentions(&folder.read("game.d.lua"), &expected);
    serde_json::from_str::<serde_json::Value>(&folder.read(".luarc.json")).unwrap();
}

#[test]
fn nobodys_work_is_replaced() {
    let folder = Folder::new();
    folder.write("bot.lua", "mine");
    assert_mentions(
        &folder.agon(&["new", "bot", "snake", "--out", "."]).fails(),
        &["bot.lua is there already"],
    );
    assert!(folder.read("bot.lua") == "mine" && !folder.path("game.d.lua").exists());
    folder.agon(&["new", "bot", "snake", "--lang", "java"]).exits(2);
}

#[test]
fn without_a_compiler_the_message_says_what_to_install() {
    let folder = Folder::new();
    folder.agon(&["new", "bot", "snake", "--lang", "cpp"]).ok();
    let mut play = folder.command(&["play", "snake", "snake-bot-cpp"]);
    let run = Run::of(play.env("AGON_CLANG", folder.path("no-clang")));
    assert_mentions(&run.fails(), &["snake-bot-cpp", "apt install clang-19"]);
}

#[test]
#[ignore = "needs clang"]
fn a_cpp_bot_plays_in_a_worker() {
    let folder = Folder::new();
    folder.agon(&["new", "bot", "snake", "--lang", "cpp"]).ok();
    plays(&folder, "snake-bot-cpp");
}
