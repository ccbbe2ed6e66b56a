//! A language gives a bot no advantage.

use agon_scripting::{BotLanguage, Submission, starter};

use crate::manual::{bots, page};
use crate::support::{Harness, compile, source};

macro_rules! bots {
    ($folder:literal: $($file:literal),*) => {
        [$(Submission::single($file, include_str!(concat!($folder, "/", $file)))),*]
    };
}

/// Each bot plays whole matches against itself as the bundled `greedy`, in Rhai, does.
fn play_alike(bots: &[Submission]) {
    let harness = Harness::new(&compile(source("snake")));
    let greedy = harness.bundled("greedy");
    for bot in bots {
        let program = harness.compile(bot);
        for seed in 0..5 {
            let [theirs, ours] =
                [&program, &greedy].map(|program| harness.play(&[program; 3], seed));
            assert_eq!(theirs.seats[0].faults, []);
            assert!(ours.steps > 100 && theirs.digest == ours.digest, "{}, seed {seed}", bot.entry);
        }
    }
}

/// On each algorithm the bots agree, and the dearest takes at most twice the fuel of the cheapest.
fn cost_alike(bots: &[Submission]) {
    let harness = Harness::new(&compile(source("snake").with("seats", 2).with("rounds", 3)));
    let seats: Vec<_> = bots.iter().map(|bot| harness.alone(bot, 1)).collect();
    for (turn, (name, result)) in
        [("search", "38"), ("sort", "509"), ("minimax", "1")].into_iter().enumerate()
    {
        let fuel = seats.iter().map(|seat| {
            assert_eq!(seat.faults, []);
            assert_eq!(seat.log[turn].text, result);
            seat.decisions[turn]
        });
        let fuel: Vec<u64> = fuel.collect();
        println!("{name}: {fuel:?}");
        assert!(
            fuel.iter().all(|one| fuel.iter().all(|other| *one <= 2 * other)),
            "{name}: {fuel:?}"
        );
    }
}

/// In every bundled game, the starter makes moves and has no fault.
fn starters_play(language: BotLanguage) {
    for (file, _) in agon_games::GAMES {
        let name = file.split('.').next().unwrap();
        let mut harness = Harness::new(&compile(source(name)));
        harness.limits.steps = 12;
        let files = starter::files(harness.game.info(), name, language).unwrap();
        let entry = files[0].0.to_owned();
        let files = files.into_iter().map(|(path, text)| (path.into(), text.into())).collect();
        let seat = harness.alone(&Submission { name: name.into(), entry, files }, 1);
        assert!(seat.faults.is_empty() && seat.fuel() > 0, "{name}: {:?}", seat.faults);
    }
}

#[test]
fn one_strategy_makes_the_same_moves_in_scripts() {
    play_alike(&bots!("strategy": "bot.lua", "bot.asm"));
}

#[test]
#[ignore = "needs clang"]
fn one_strategy_makes_the_same_moves_in_c_and_cpp() {
    play_alike(&bots!("strategy": "bot.c", "bot.cpp"));
}

#[test]
fn fuel_buys_about_as_much_in_each_script() {
    cost_alike(&bots!("algorithms": "bot.lua", "bot.rhai", "bot.asm"));
}

#[test]
#[ignore = "needs clang"]
fn fuel_buys_about_as_much_in_every_language() {
    cost_alike(&bots!("algorithms": "bot.lua", "bot.rhai", "bot.asm", "bot.cpp"));
}

/// These counts are part of the tariff, and the same on every machine and in every build.
#[test]
fn the_fuel_of_each_script_is_pinned() {
    let harness = Harness::new(&compile(source("snake").with("seats", 2).with("rounds", 3)));
    let bots = bots!("algorithms": "bot.lua", "bot.rhai", "bot.asm");
    let fuel = bots.map(|bot| harness.alone(&bot, 1).decisions);
    assert_eq!(
        fuel,
        [[33_252, 94_425, 65_763], [35_919, 116_791, 59_165], [44_942, 165_759, 44_560]]
    );
}

#[test]
fn the_starters_in_scripts_play_every_game() {
    [BotLanguage::Lua, BotLanguage::Rhai, BotLanguage::Asm].into_iter().for_each(starters_play);
}

#[test]
#[ignore = "needs clang"]
fn the_starters_in_c_and_cpp_play_every_game() {
    [BotLanguage::C, BotLanguage::Cpp].into_iter().for_each(starters_play);
}

fn examples_play(name: &str) {
    let page = page(name);
    let examples = bots(&page);
    assert!(!examples.is_empty());
    for (bot, game) in examples {
        let seat = Harness::new(&compile(source(game))).alone(&bot, 1);
        assert!(seat.faults.is_empty() && seat.fuel() > 0, "{}: {:?}", bot.name, seat.faults);
    }
}

#[test]
fn the_manuals_examples_in_scripts_play() {
    ["rhai.md", "asm-bots.md"].into_iter().for_each(examples_play);
}

#[test]
#[ignore = "needs clang"]
fn the_manuals_examples_in_cpp_play() {
    examples_play("c.md");
}
