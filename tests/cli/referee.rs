//! No sequence of a bot's actions changes anything but its own controlled function.

use std::cell::RefCell;

use agon_core::{Limits, Record, Seed};
use agon_runner::bots::NamedBot;
use agon_runner::play::{MatchJob, Runner, Setup};
use agon_scripting::Submission;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

#[derive(Clone, Debug)]
enum Action {
    Move(&'static str),
    Mischief(&'static str),
}

struct Language {
    file: &'static str,
    /// Everything that a bot might try, short of setting a legal move.
    mischief: &'static [&'static str],
    /// The statement that runs `code` in the bot's turn number `turn`, and catches its error.
    attempt: fn(turn: usize, code: &str) -> String,
    bot: fn(body: &str) -> String,
}

const LUA: Language = Language {
    file: "bot.lua",
    mischief: &[
        "game.vitaminPos = game.getHead(game.me)",
        "game.width = 5",
        "game.me = 'red' game.size = nil",
        "game.direction = 'banana'",
        "game.move = { x = 1 }",
        "game.getHead('red').x = 1",
        "rawset(game.getHead('red'), 'x', 1)",
        "rawset(game.vitaminPos, 'y', 1)",
        "table.remove(game.setOfSnakes)",
        "game.legal()[1] = 'west'",
        "setmetatable(game.vitaminPos, nil)",
        "getmetatable(game).__index = nil",
        "game.fork().after('east').after('west').direction = 'south'",
        "game.fork().playouts(2, 30)",
        "math.randomseed(1) math.random(9)",
        "math.random, string.format, tostring = nil",
        "game.cell('red', 1 << 40)",
        "error(game)",
    ],
    attempt: |turn, code| {
        format!("if game.turns(game.me) == {turn} then pcall(function() {code} end) end\n")
    },
    bot: |body| format!("function decide(game)\n{body}end"),
};

const RHAI: Language = Language {
    file: "bot.rhai",
    mischief: &[
        "game.vitaminPos = game.getHead(game.me)",
        "game[\"width\"] = 5",
        "game.me = \"red\"",
        "game.direction = \"banana\"",
        "game.move = #{ x: 1 }",
        "game.vitaminPos.x = 99",
        "let p = game.getHead(\"red\"); p.x = 99",
        "game.setOfSnakes.pop()",
        "let moves = game.legal(); moves.clear()",
        "let later = game.fork().after(\"east\"); later.direction = \"south\"",
        "game.fork().playouts(2, 30)",
        "game.cell(\"red\", 1 << 40)",
        "throw 1",
    ],
    attempt: |turn, code| {
        format!("if game.turns(game.me) == {turn} {{ try {{ {code}; }} catch {{}} }}\n")
    },
    bot: |body| format!("fn decide(game) {{\n{body}return;\n}}"),
};

/// Writes down what it sees, with its own random numbers.
const WITNESS: &str = "\
function decide(game)
  print(game.vitaminPos.x, game.vitaminPos.y, game.getHead(game.me).x, game.width)
  print(table.concat(game.setOfSnakes, ' '), table.concat(game.legal(), ' '))
  return game.legal()[math.random(4)]
end";

fn only_its_moves_count(language: &Language) {
    let settings = [("seats", "2"), ("rounds", "6"), ("width", "6"), ("height", "8")];
    let game = agon_runner::rules::load("snake", &settings.map(|(a, b)| (a.into(), b.into())));
    let setup = Setup::in_process(Limits { strikes: u32::MAX, ..Limits::DEFAULT });
    let runner = RefCell::new(Runner::new(game.unwrap(), setup));
    let witness = NamedBot::new("witness", Submission::single("witness.lua", WITNESS));
    let play = |seed: u128, actions: &[(usize, Action)]| -> Record {
        let statement = |(turn, action): &(usize, Action)| match action {
            Action::Move(way) => (language.attempt)(*turn, &format!("game.direction = \"{way}\"")),
            Action::Mischief(code) => (language.attempt)(*turn, code),
        };
        let text = (language.bot)(&actions.iter().map(statement).collect::<String>());
        let bot = NamedBot::new("bot", Submission::single(language.file, text));
        runner.borrow_mut().play(MatchJob::new(Seed(seed), vec![bot, witness.clone()])).unwrap()
    };

    let action = prop_oneof![
        select(&["north", "east", "south", "west"][..]).prop_map(Action::Move),
        select(language.mischief).prop_map(Action::Mischief),
    ];
    let cases = (any::<u128>(), prop::collection::vec((0..6_usize, action), 0..24));
    let config =
        Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let faults = RefCell::new(0);
    let held = TestRunner::new(config).run(&cases, |(seed, mut actions)| {
        let wild = play(seed, &actions);
        actions.retain(|(_, action)| matches!(action, Action::Move(_)));
        let tame = play(seed, &actions);
        prop_assert_eq!((wild.seats[0].forfeit, &tame.seats[0].faults), (None, &Vec::new()));
        prop_assert_eq!((wild.digest, &wild.seats[1]), (tame.digest, &tame.seats[1]));
        *faults.borrow_mut() += wild.seats[0].faults.len();
        Ok(())
    });
    held.unwrap();
    assert!(faults.into_inner() > 100, "the mischief did not reach the referee");
}

#[test]
fn in_lua() {
    only_its_moves_count(&LUA);
}

#[test]
fn in_rhai() {
    only_its_moves_count(&RHAI);
}
