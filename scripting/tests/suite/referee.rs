//! Whatever a bot does, it changes nothing but its own move.

use agon_core::{Entrant, Limits, LogLine, Match, Seed};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::support::*;

const OBJECTS: &[&str] = &[
    "game",
    "game.fork()",
    "game.vitaminPos",
    "game.getHead('red')",
    "game.setOfSnakes",
    "game.legal()",
    "game.seats",
    "game.facts()[1]",
    "getmetatable(game)",
    "getmetatable('')",
    "_G",
];
const KEYS: &[&str] = &[
    "'direction'",
    "'move'",
    "'vitaminPos'",
    "'me'",
    "'size'",
    "'current'",
    "'x'",
    "'legal'",
    "'after'",
    "'playouts'",
    "'draw'",
    "'cell'",
    "'facts'",
    "'canSee'",
    "'__index'",
    "1",
    "nil",
];
const VALUES: &[&str] = &[
    "'north'",
    "'east'",
    "'west'",
    "'red'",
    "'size'",
    "nil",
    "3",
    "-1",
    "0 / 0",
    "math.mininteger",
    "{}",
    "{ x = 2, y = 2 }",
    "game",
    "game.vitaminPos",
    "print",
    "('\\255'):rep(500)",
];

fn action() -> impl Strategy<Value = String> {
    let parts = (0..6, select(OBJECTS), select(KEYS), select(VALUES), select(VALUES));
    parts.prop_map(|(kind, object, key, value, other)| match kind {
        0 | 1 => format!("local o = {object} o[{key}] = {value}"),
        2 => format!("rawset({object}, {key}, {value})"),
        3 => format!("local _ = game[{key}]({value})"),
        4 => format!("local _ = ({object})[{key}]({value}, {other})"),
        _ => format!("setmetatable({object}, {{ __index = {value}, __newindex = {other} }})"),
    })
}

/// Every state of a match, private facts included.
fn states(
    harness: &Harness,
    bots: [&str; 2],
    seed: u128,
) -> (Vec<Vec<agon_core::Fact>>, agon_core::Record) {
    let entrant = |text| Entrant { name: String::new(), bot: harness.compile(&lua(text)).bot() };
    let mut machine = harness.game.machine();
    let mut running = Match::new(
        &*harness.game,
        &mut *machine,
        bots.map(entrant).into(),
        Seed(seed),
        harness.limits,
    );
    let mut states = Vec::new();
    while running.advance() {
        states.push(running.machine().unwrap().facts(None).unwrap());
    }
    (states, running.finish())
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    /// A match with a meddling bot equals one in which a plain bot makes the same moves.
    #[test]
    fn a_bot_changes_only_its_move(actions in prop::collection::vec(action(), 1..12), seed in 0..1000_u128) {
        let mut harness = Harness::new(&SNAKE);
        harness.limits = Limits { strikes: 100, ..harness.limits };
        let caught: String = actions.iter().map(|action| format!("pcall(function() {action} end)\n")).collect();
        let meddler = format!("local pcall, print = pcall, print function decide(game) {caught} print('move', game.move) end");
        let opponent = "function decide(game) print(game.vitaminPos, game.size(game.me)) return game.randomMove() end";
        let (meddled, record) = states(&harness, [&meddler, opponent], seed);

        let entry = |line: &LogLine| Some(format!("[{}] = '{}'", line.step, line.text.strip_prefix("move\t")?));
        let moves: Vec<String> = record.seats[0].log.iter().filter_map(entry).collect();
        let plain = format!("function decide(game) return ({{ {} }})[game.step] end", moves.join(", "));
        let (expected, plain_record) = states(&harness, [&plain, opponent], seed);
        prop_assert_eq!(moves.len(), 2);
        prop_assert_eq!(meddled, expected);
        prop_assert_eq!(&record.seats[1], &plain_record.seats[1]);
    }
}
