//! What a seat cannot see makes no difference to its bot.

use agon_core::FaultKind::{Error, Forbidden};
use agon_core::{Chance, Language, Move, Seats, Seed, Solo, Source};

use crate::support::*;

const GUESS: &str = "
    guess for viewer
      forall s in Seat do
        if s != viewer then choose n in 1..9 do card(s) := n end end
      end
    end";

/// Each seat bids up to its own card. The second seat's card is `secret`.
fn auction(secret: u32, guess: &str) -> Rules {
    let text = format!(
        "module Auction
           seats first, second
           hidden dynamic card(s : Seat) : 1..9 = if s = first then 5 else {secret} end
           visible card(s) to viewer when s = viewer
           public dynamic bids : 0..2 = 0
           controlled bid : Seat -> 1..9
           legal(s, n) = n <= card(s)
           agent for each Seat bids := bids + 1 end
           terminal = bids = 2
           score(s) = card(s)
           {guess}
         end"
    );
    compile(Source::new(Language::Asm, "auction.asm", &text))
}

#[test]
fn reading_a_secret_is_forbidden_and_asking_is_not() {
    let game = auction(3, GUESS);
    prints(
        &game,
        "print(game.card('first'), game.canSee('card', 'first'), game.canSee('card', 'second'))",
        "5 true false",
    );
    faults(
        &game,
        "pcall(game.card, 'second')",
        Forbidden,
        "`card(second)` is hidden from your seat",
    );
}

#[test]
fn states_that_differ_in_a_secret_give_the_same_answers_and_fuel() {
    let spy = deciding(
        "for _ = 1, 5 do
           local fork = game.fork()
           print(fork.card('second'), fork.card('first'), fork.hash(), #fork.after(1).legal())
           print(game.hash(), game.score('second'), game.playouts(70).second, #game.legal('second'))
           print(#game.facts(), #fork.facts(), game.holds('card', 'second', 2), game.fuel)
         end",
    );
    let [low, high] = [2, 8].map(|secret| Harness::new(&auction(secret, GUESS)).alone(&spy, 1));
    assert_eq!((printed(&low), low.fuel()), (printed(&high), high.fuel()));
    let guesses: Vec<&str> = low.log.iter().step_by(3).map(|line| &line.text[..3]).collect();
    assert!(
        guesses.iter().all(|guess| guess.ends_with('5'))
            && guesses.iter().any(|g| *g != guesses[0])
    );
}

#[test]
fn general_bots_play_with_or_without_a_guess() {
    for name in ["mcts", "alphabeta"] {
        let play = |secret, guess| {
            let harness = Harness::new(&auction(secret, guess));
            harness
                .play(&[&harness.bundled(name), &harness.bundled("random")], 1)
                .seats
                .swap_remove(0)
        };
        let (low, high, blind) = (play(2, GUESS), play(8, GUESS), play(2, ""));
        assert_eq!((&low.faults[..], &low.log[..]), (&[][..], &[][..]), "{name}");
        assert_eq!(low.decisions, high.decisions, "{name}");
        assert!(printed(&blind).contains("do not say how to guess"), "{name}");
    }
}

#[test]
fn without_a_guess_there_is_no_fork() {
    for look in ["game.fork()", "game.after(1)", "game.playouts()", "game.hash()", "game.score()"] {
        faults(&auction(3, ""), look, Error, "do not say how to guess");
    }
}

/// Along a random match, lets a bot decide in the real state and in one with other secrets.
#[track_caller]
fn secrets_make_no_difference(harness: &Harness, program: &agon_scripting::Program) {
    let (game, seat) = (&*harness.game, 0);
    let (mut real, mut twin, mut snapshot) = (game.machine(), game.machine(), Vec::new());
    let (mut chance, mut stream) = (Chance::of_match(Seed(1)), Seed(1).stream("moves", 0));
    let mut bots = [(); 2].map(|()| Solo::new(game, program.bot(), seat, Seed(2), harness.limits));
    let (mut step, mut differing) = (0, 0);
    real.start(&mut chance).unwrap();
    while differing < 12 {
        assert!(!real.is_terminal(), "only {differing} pairs of states differed");
        if step == 0 || real.acting().contains(seat) {
            real.save(&mut snapshot);
            twin.load(&snapshot);
            twin.guess(seat, &mut chance).unwrap();
            assert_eq!(real.facts(Some(seat)), twin.facts(Some(seat)));
            differing += u32::from(real.facts(None) != twin.facts(None));
            let decision = bots[0].run(&mut *real, step).unwrap();
            assert_eq!(decision.faults, []);
            assert_eq!(decision, bots[1].run(&mut *twin, step).unwrap());
        }
        let mut moves = vec![Move::default(); game.info().seats.len()];
        for seat in real.acting().iter() {
            moves[seat] = real.random_move(seat, &mut stream).unwrap().unwrap();
        }
        real.step(&moves, Seats::NONE, &mut chance).unwrap();
        step += 1;
    }
}

#[test]
fn the_bundled_games_keep_their_secrets() {
    let spy = deciding(
        "local fork, rival = game.fork(), game.seats[2]
         for _, state in ipairs({ game, fork, fork.after(), game.after() }) do
           local facts = state.facts()
           print(#facts, facts[math.random(#facts)], state.hash(), state.score(rival), state.turn)
           print(#state.legal(rival), state.randomMove(), state.playouts(2, 20)[rival], game.fuel)
         end",
    );
    for (name, own) in [("leduc", "shark"), ("soccer", "playmaker")] {
        let harness = Harness::new(&compile(source(name)));
        secrets_make_no_difference(&harness, &harness.compile(&spy));
        for bot in ["mcts", "alphabeta", own] {
            secrets_make_no_difference(&harness, &harness.bundled(bot));
        }
    }
}

#[test]
fn every_round_of_a_loop_in_the_rules_is_paid_for() {
    let fuel = |rounds: u32, call: &str| {
        let count = format!("seq n := 0; while n < {rounds} do n := n + 1 end end");
        let text = format!(
            "module Patient
               seats 2
               hidden dynamic n : Int = 0
               dynamic over : Bool = false
               controlled go : Seat -> Bool
               agent for each Seat seq {count}; over := true end end
               guess for viewer {count} end
               terminal = over
               score(s) = 0
             end"
        );
        let game = compile(Source::new(Language::Asm, "patient.asm", &text));
        Harness::new(&game).alone(&deciding(call), 1).fuel()
    };
    for (call, loops) in [("game.fork()", 1), ("game.after(true)", 2), ("game.playouts(9)", 10)] {
        assert_eq!(fuel(501, call) - fuel(1, call), 500 * loops, "{call}");
    }
}

#[test]
fn a_long_loop_or_recursion_in_the_rules_is_paid_for_unless_it_reads_secrets() {
    let fuel = |work: &str, place: &str, call: &str| {
        let at = |wanted: &str| if place == wanted { work } else { "0" };
        let text = format!(
            "module Heavy
               seats 1
               dynamic zero : Int = 0
               dynamic over : Bool = false
               hidden dynamic secret : Bool = false
               visible secret to viewer when {} < 0
               guess for viewer skip end
               tree(n : Int) : Int = if n = 0 then zero else tree(n - 1) + tree(n - 1) end
               public open = {}
               hidden guarded = {}
               visible guarded to viewer when true
               controlled go : Seat -> 0..0
               legal(s, m) = {} = 0
               agent for each Seat over := {} = 0 end
               terminal = over
               score(s) = {}
             end",
            at("visible"),
            at("public"),
            at("hidden"),
            at("legal"),
            at("step"),
            at("score")
        );
        let game = compile(Source::new(Language::Asm, "heavy.asm", &text));
        Harness::new(&game).alone(&deciding(call), 1).fuel()
    };
    for (short, long, more_rounds) in [
        ("tree(zero + 10)", "tree(zero + 11)", 2048),
        ("(sum i in 1..zero + 2000 : zero)", "(sum i in 1..zero + 5000 : zero)", 3000),
    ] {
        for (place, call, times) in [
            ("step", "game.after(0)", 1),
            ("step", "game.playouts(3)", 3),
            ("legal", "game.fork().legal()", 1),
            ("legal", "game.fork().isLegal(0)", 1),
            ("score", "game.score()", 1),
            ("public", "local a, b = game.open, game.fork().open", 2),
            ("hidden", "local a = game.guarded", 0),
            ("visible", "game.fork()", 0),
        ] {
            let extra = fuel(long, place, call) - fuel(short, place, call);
            assert_eq!(extra, times * more_rounds, "{call} with {long} in {place}");
        }
    }
}

#[test]
fn a_slow_static_function_costs_the_same_whether_or_not_it_was_called_before() {
    let text = "module Slow seats 1 controlled go : Seat -> Bool agent for each Seat skip end
        public tree(n : Int) : Int = if n = 0 then 1 else tree(n - 1) + tree(n - 1) end
        terminal = false score(s) = 0 end";
    let mut harness = Harness::new(&compile(Source::new(Language::Asm, "slow.asm", text)));
    harness.limits.steps = 1;
    let program = harness.compile(&deciding("game.tree(14)"));
    let [first, second] = [1, 1].map(|seed| harness.play(&[&program], seed).seats[0].fuel());
    assert!(first > 30_000 && first == second, "{first} {second}");
}
