//! The code in the manual's pages for bot authors runs, and does what they say.

use agon_scripting::Submission;
use agon_scripting::api::BUILTINS;

use crate::support::*;

pub fn page(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../docs/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Each block of code, whose first line is a comment such as `-- safe.lua, for snake`.
pub fn bots(page: &str) -> Vec<(Submission, &str)> {
    let blocks = page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    let scripts = blocks.filter(|(language, _)| {
        ["lua", "rhai", "cpp", "asm-bot"].iter().any(|known| language.starts_with(known))
    });
    let bot = |(_, text): (&str, &'_ str)| {
        let (file, _) = text[3..].split_once(", for ").expect("a script names its file and game");
        Submission::single(file, text)
    };
    scripts.map(|block| (bot(block), game_of(block.1))).collect()
}

fn game_of(script: &str) -> &str {
    script.lines().next().and_then(|line| line.rsplit(' ').next()).unwrap()
}

#[test]
fn every_example_plays_without_a_fault() {
    for page in [page("bots.md"), page("tutorial.md")] {
        let bots = bots(&page);
        assert!(bots.len() >= 4);
        for (bot, game) in bots {
            let seat = Harness::new(&compile(source(game))).alone(&bot, 1);
            assert!(
                seat.faults.is_empty() && !seat.decisions.is_empty(),
                "{}: {:?}",
                bot.name,
                seat.faults
            );
        }
    }
}

#[test]
fn the_tutorials_bots_are_as_strong_as_it_says() {
    let page = page("tutorial.md");
    let bots = bots(&page);
    let duel = |name: &str, opponent: &str| {
        let (bot, game) = bots.iter().find(|(bot, _)| bot.name == name).unwrap();
        let harness = Harness::new(&compile(source(game).with("seats", 2)));
        harness.duel(&harness.compile(bot), &harness.bundled(opponent), 40)
    };
    for (name, opponent, least) in [
        ("safe", "random", 36),
        ("search", "greedy", 24),
        ("minimax", "random", 34),
        ("sampler", "random", 36),
    ] {
        let [wins, ..] = duel(name, opponent);
        assert!(wins >= least, "{name} won {wins} of 40 against {opponent}");
    }
}

#[test]
fn the_tutorials_remarks_hold() {
    let page = page("tutorial.md");
    let bots = bots(&page);
    let bot = |name: &str| &bots.iter().find(|(bot, _)| bot.name == name).unwrap().0;

    let snake = Harness::new(&compile(source("snake").with("seats", 2)));
    let digest = |program| snake.play(&[&program, &program], 1).digest;
    assert_eq!(digest(snake.compile(bot("safe"))), digest(snake.bundled("greedy")));

    let deeper = bot("minimax").source("minimax.lua").unwrap().replace("(move), 2)", "(move), 5)");
    let seat = Harness::new(&compile(source("connect4"))).alone(&lua(&deeper), 1);
    has_fault(&seat, agon_core::FaultKind::Fuel, "out of fuel");

    let gdl = Harness::new(&compile(source("tictactoe_gdl")));
    for name in ["minimax", "sampler"] {
        assert_eq!(gdl.alone(bot(name), 1).faults, [], "{name}");
    }
}

#[test]
fn the_reference_lists_every_member() {
    let page = page("bots.md");
    for builtin in BUILTINS {
        assert!(page.contains(&format!("| `{}", builtin.name)), "{}", builtin.name);
    }
}
