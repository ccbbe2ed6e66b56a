//! The bundled games, as their bundled bots play them.

use agon_runner::catalog::Catalog;
use serde_json::{Value, json};

use crate::bots::{column, words};
use crate::support::{Folder, agon};

/// How many of `matches` the first bot wins outright, changing seats after each. No bot may fault.
fn wins(game: &str, bots: [&str; 2], matches: usize) -> usize {
    let folder = Folder::new();
    let won = |seed: &usize| {
        let [first, second] = [bots[seed % 2], bots[1 - seed % 2]];
        let play = format!("play {game} {first} {second} --seed {seed} --json");
        let seats = &folder.agon(&words(&play)).json()["seats"];
        assert_eq!(column(seats, "faults"), [json!([]), json!([])], "{play}");
        seats[1 - seed % 2]["rank"] == 2
    };
    (0..matches).filter(won).count()
}

#[test]
fn every_game_has_a_bot_that_clearly_beats_random() {
    for item in Catalog::bundled().games {
        let (game, bot) = (item.name, item.bots.last().map_or("mcts", |strongest| strongest.name));
        let seats = agon_runner::rules::load(game, &[]).unwrap().info().seats.len();
        if seats == 1 {
            let result = agon(&["play", game, bot, "--seed", "1", "--json"]).json();
            assert_eq!(result["seats"][0]["score"], 100, "{bot} in {game}");
        } else {
            let won = wins(game, [bot, "random"], 10);
            assert!(won >= 8, "{bot} won {won} of 10 in {game}");
        }
    }
}

#[test]
fn team_play_beats_chasing_the_ball() {
    let won = wins("soccer", ["playmaker", "chaser"], 6);
    assert!(won >= 5, "{won} of 6");
}

/// The number that a state has for a location.
fn number(state: &Value, location: &str) -> u32 {
    let mut facts = state["facts"].as_array().unwrap().iter();
    let value = facts.find_map(|fact| fact.as_str()?.strip_prefix(location)?.strip_prefix(" = "));
    value.unwrap().parse().unwrap()
}

#[test]
fn soccer_has_passes_and_goals() {
    let folder = Folder::new();
    folder.agon(&words("play soccer playmaker playmaker --seed 1 --replay a.replay")).ok();
    let states = folder.agon(&words("replay a.replay --json")).json_lines();
    let at_full_time = |location| number(states.last().unwrap(), location);
    assert!(at_full_time("passes(red)") >= 5 && at_full_time("passes(blue)") >= 5);
    assert!(at_full_time("goals(red)") + at_full_time("goals(blue)") >= 2);
}

#[test]
fn a_hand_of_leduc_can_end_in_as_many_ways_as_in_open_spiel() {
    let graph = agon(&words("graph leduc --set hands=1 --json")).json();
    // Here either seat may open.
    assert_eq!(graph["terminals"], 2 * 5520);
}

#[test]
fn a_leduc_player_cannot_read_the_other_card_and_guesses_each_that_is_left() {
    let spy = r#"
        function decide(game)
          local other = game.me == "red" and "blue" or "red"
          assert(game.canSee("card", game.me) and not game.canSee("card", other))
          local guessed, count = {}, 0
          for _ = 1, 100 do
            local guess = game.fork()
            local card = guess.card(other)
            assert(guess.card(game.me) == game.card(game.me) and guess.shared == game.shared)
            assert(card ~= game.card(game.me) and card ~= game.shared)
            if not guessed[card] then guessed[card], count = true, count + 1 end
          end
          assert(count == (game.shared and 4 or 5))
          game.move = "call"
          if game.hand == game.hands and game.shared then print(game.card(other)) end
        end"#;
    let play = "play leduc spy.lua spy.lua --set hands=5 --seed 1 --json";
    let result = Folder::new().write("spy.lua", spy).agon(&words(play)).json();
    for faults in column(&result["seats"], "faults") {
        assert_eq!(column(&faults, "kind"), ["forbidden"], "{faults}");
    }
}
