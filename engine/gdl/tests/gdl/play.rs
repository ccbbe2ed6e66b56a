//! What valid sheets mean, on every path.

use agon_core::{Chance, Seats, Value};
use agon_gdl::Evaluation;

use crate::{TestMatch, bundled, source, tables};

#[test]
fn tic_tac_toe_has_its_known_game_tree() {
    for mut table in tables(bundled("tictactoe_gdl")) {
        let paths = [9, 72, 504, 3024, 15_120, 54_720, 148_176, 200_448, 127_872, 0];
        assert_eq!(table.perft(10), paths);
    }
}

#[test]
fn the_river_is_crossed_in_seven_moves() {
    for mut table in tables(bundled("river")) {
        assert_eq!(
            table.legal_texts(0),
            ["row", "(carry cabbage)", "(carry goat)", "(carry wolf)"]
        );
        for mv in table.read("(carry goat) row (carry wolf) (carry goat) (carry cabbage) row") {
            table.step(&[mv]);
            assert!(!table.machine.is_terminal());
        }
        table.play("(CARRY\tGoat )");
        assert_eq!((table.machine.acting(), table.points()), (Seats::NONE, vec![100]));
    }
}

#[test]
fn conditions_mean_what_gdl_says() {
    let many_ors = "(or (n ?x) (true no)) (or (true no) (true (e 1 ?x))) ".repeat(15);
    for (rules, expected) in [
        ("(<= (legal a ?x) (distinct ?x 2) (not (true (e ?x 2))) (n ?x))", "3 10"),
        ("(<= (legal a ?x) (n ?x) (not (distinct ?x 3)))", "3"),
        ("(<= (legal a ?x) (or (true (e ?x 3)) (true (e 2 ?x))))", "2 3"),
        ("(<= (legal a ?x) (n ?x) (not (or (true (e ?x 2)) (and (n ?x) (distinct ?x 10)))))", "10"),
        (&format!("(<= (legal a ?x) (n ?x) {many_ors})"), "2"),
        ("(<= (legal a ?fact) (true ?fact))", "(e 1 2) (e 2 3) (e 3 1)"),
        ("(legal a Go) (legal A GO) (legal a 007) (legal a -1) (legal a (go))", "-1 (Go) 007 Go"),
        ("(p 1) (p 2 3) (<= (legal a ?x) (p ?x)) (<= (terminal) (p 5))", "1"),
        // Recursion through a cycle, to the left and to the right.
        (
            "(<= (r ?x ?y) (true (e ?x ?y))) (<= (r ?x ?z) (r ?x ?y) (r ?y ?z)) (<= (legal a ?x) (r 2 ?x))",
            "1 2 3",
        ),
        ("(<= (r ?x) (true (e ?x ?y)) (r ?y)) (<= (legal a ?x) (n ?x) (not (r ?x)))", "1 2 3 10"),
        // Negation within one relation.
        (
            "(<= (legal a (to ?x)) (true (e 1 ?x))) (<= can (legal a (to ?x))) (<= (legal a pass) (not can))",
            "(to 2)",
        ),
        ("(s 1 2) (s 2 3) (<= (legal a ?y) (s ?x ?y) (not (legal a ?x)))", "2"),
        ("(sees a 1) (<= (legal a ?x) (sees a ?x))", "1"),
    ] {
        let base = "(role a) (n 1) (n 2) (n 3) (n 10) (init (e 1 2)) (init (e 2 3)) (init (e 3 1))";
        for mut table in tables(&format!("{base} {rules}")) {
            assert_eq!(
                table.legal_texts(0).join(" ").to_lowercase(),
                expected.to_lowercase(),
                "{rules}"
            );
        }
    }
}

#[test]
fn names_keep_their_first_spelling_and_numbers_their_digits() {
    let text = "\u{feff}; Title\r\n(ROLE Ann) (init (Cell 7 07 ++)) (init (cell 10 x x)) ; end\r(legal ann go)";
    let mut table = TestMatch::on(Evaluation::Adaptive, text);
    assert_eq!((&table.game.info().seats[0][..], &table.game.info().doc[..]), ("Ann", "Title"));
    assert_eq!(table.facts(), ["(Cell 7 07 ++)", "(Cell 10 x x)"]);
    let arguments = &table.machine.facts(None).unwrap()[0].arguments;
    assert_eq!(arguments[..2], [Value::Int(7), Value::symbol("07")]);
    assert_eq!(table.read("GO (cell 1) go").len(), 1);
}

#[test]
fn deep_recursion_needs_no_deep_stack() {
    let chain: String = (0..20_000).map(|n| format!("(s {n} {})", n + 1)).collect();
    let rules =
        "(role a) (init (at 20000)) (<= (r ?x) (true (at ?x))) (<= (r ?x) (s ?x ?y) (r ?y))";
    for mut table in tables(&format!("{chain} {rules} (<= (legal a go) (r 0))")) {
        assert_eq!(table.legal_texts(0), ["go"]);
    }
}

#[test]
fn many_ground_rules_of_one_relation_take_work_in_proportion() {
    let work = |length: u32| {
        let chain: String =
            (0..length).map(|n| format!("(<= (p {n}) (not (p {})))", n + 1)).collect();
        let text = format!(
            "(role a) (init (on {length})) (n 0) (n 1) (n 3) {chain} (<= (p ?x) (true (on ?x)))
            (<= (p 3) (n 3)) (<= (legal a ?x) (n ?x) (p ?x))"
        );
        let mut table = TestMatch::on(Evaluation::Prover, &text);
        assert_eq!(table.legal_texts(0), ["1", "3"]);
        table.machine.proof_work()
    };
    assert!(work(2000) < 12 * work(200));
}

#[test]
fn moves_and_snapshots_pass_between_machines_threads_and_paths() {
    let text = "(role a) (d 0) (d 1) (init (last none)) (<= (next (last ?m)) (does a ?m))
        (<= (legal a (long 0 0 0 0 0 0 0 0 ?x ?y)) (d ?x) (d ?y) (not (true (last (long 0 0 0 0 0 0 0 0 ?x ?y)))))";
    let mut first = TestMatch::on(Evaluation::Adaptive, text);
    first.play("(long 0 0 0 0 0 0 0 0 1 0)");
    let (early, moves) = (first.snapshot(), first.legal());
    let game = first.game.clone();
    let walk = move || {
        // It goes on for long enough to change over to the network.
        let mut table = TestMatch::new(game);
        for _ in 0..1500 {
            let mv = table.legal()[0][0];
            table.step(&[mv]);
        }
        table.play("(long 0 0 0 0 0 0 0 0 1 0)");
        (table.snapshot(), table.legal())
    };
    assert_eq!(std::thread::spawn(walk).join().unwrap(), (early.clone(), moves.clone()));
    let mut late = TestMatch::new(first.game.clone());
    late.machine.load(&early);
    assert_eq!((late.facts(), late.legal()), (first.facts(), moves));
}

#[test]
fn playouts_keep_the_state_and_do_not_depend_on_the_path() {
    let [proved, wired] = tables(bundled("tictactoe_gdl")).map(|mut table| {
        table.play("(mark 2 2) noop");
        let before = table.snapshot();
        let totals = [100, 3].map(|steps| table.playouts(50, steps, false, 7).unwrap());
        table.playouts(600, 100, true, 7).unwrap();
        assert_eq!(table.snapshot(), before);
        totals
    });
    assert_eq!(proved, wired);
    assert_eq!(proved[1].steps, 150);
}

#[test]
fn random_play_has_the_exact_odds_of_tic_tac_toe() {
    let mut table = TestMatch::on(Evaluation::Network, bundled("tictactoe_gdl"));
    for (count, batched) in [(30_000, false), (100_100, true)] {
        let totals = table.playouts(count, 100, batched, 1).unwrap();
        // The first player wins 737 of 1260 random games, and draws 160.
        let expected = (737.0 * 100.0 + 160.0 * 50.0) / 1260.0;
        assert!((totals.points[0] as f64 / count as f64 - expected).abs() < 1.0, "{totals:?}");
        assert_eq!(totals.points[0] + totals.points[1], 100 * count as i64);
    }
}

#[test]
fn every_legal_move_is_equally_likely() {
    // The first move decides how many the second has, so lanes differ. Each role scores one pair.
    let sizes = [1, 2, 3, 8, 9, 70];
    let pairs: Vec<(u32, u32)> =
        sizes.iter().flat_map(|n| [(*n, 1), (*n, n / 2 + 1), (*n, *n)]).collect();
    let mut text = "(role a) (goal a 0) (init start) (<= terminal (true (picked ?n ?k)))
        (<= (legal a ?n) (true start) (below ?n 1)) (<= (next (size ?n)) (true start) (does a ?n))
        (<= (legal a ?k) (true (size ?n)) (below ?n ?k))
        (<= (next (picked ?n ?k)) (true (size ?n)) (does a ?k))"
        .to_owned();
    text.extend(sizes.iter().flat_map(|n| (1..=*n).map(move |k| format!("(below {n} {k})"))));
    for (role, (n, k)) in pairs.iter().enumerate() {
        text += &format!(
            "(role r{role}) (legal r{role} noop) (<= (goal r{role} 1) (true (picked {n} {k})))
            (<= (goal r{role} 0) (not (true (picked {n} {k}))))"
        );
    }
    let mut table = TestMatch::on(Evaluation::Network, &text);
    for (count, batched) in [(20_000, false), (100_000, true)] {
        let totals = table.playouts(count, 10, batched, 3).unwrap();
        assert_eq!(totals.steps, 2 * count);
        for ((n, k), seen) in pairs.iter().zip(&totals.points[1..]) {
            let expected = count as f64 / sizes.len() as f64 / f64::from(*n);
            assert!((*seen as f64 - expected).abs() < 4.5 * expected.sqrt(), "{k} of {n}: {seen}");
        }
    }
}

#[test]
fn seeded_playouts_are_the_same_on_every_processor() {
    let mut table = TestMatch::on(Evaluation::Adaptive, bundled("tictactoe_gdl"));
    let totals = table.playouts(1030, 100, true, 1).unwrap();
    // Bots see these totals, so they must not change with the vector width, or between releases.
    assert_eq!((totals.steps, totals.points), (7869, vec![66_300, 36_700]));
}

#[test]
fn a_traced_step_lists_the_next_rules_that_fired() {
    let text = "(role a) (legal a go) (init (n 1)) (init (n 2))
        (<= (next (n ?x)) (true (n ?x)))
        (<= (next (n 2)) (or (does a go) (true (n 1))))
        (<= (next never) (does a stop))";
    for mut table in tables(text) {
        let (moves, mut trace) = (table.read("go"), Vec::new());
        table
            .machine
            .traced_step(&moves, Seats::NONE, &mut Chance::first_outcome(), &mut trace)
            .unwrap();
        let files = source(text).files;
        let lines =
            trace.into_iter().map(|f| format!("{}: {}", f.span.line(&files), f.update.unwrap()));
        assert_eq!(
            Vec::from_iter(lines),
            ["2: (next (n 1))", "2: (next (n 2))", "3: (next (n 2))"]
        );
        assert_eq!(table.facts(), ["(n 1)", "(n 2)"]);
    }
}

#[test]
fn the_same_rules_on_a_larger_board_cost_more_fuel() {
    let weight = |size: u32, path| {
        let cells: String = (0..size).map(|cell| format!("(cell {cell})")).collect();
        let rules =
            "(role a) (init on) (next on) (<= (legal a (m ?x ?y)) (true on) (cell ?x) (cell ?y))";
        TestMatch::on(path, &format!("{cells} {rules}")).game.info().weight
    };
    assert!(weight(100, Evaluation::Prover) > 20 * weight(3, Evaluation::Prover));
    assert_eq!(weight(100, Evaluation::Prover), weight(100, Evaluation::Network));
}

#[test]
fn a_move_as_deep_as_rules_can_build_is_read_back() {
    let text = "(role a) (init (n 0)) (<= (next (n (s ?x))) (true (n ?x)))
        (<= (legal a (m ?x)) (true (n ?x)))";
    let mut table = TestMatch::on(Evaluation::Prover, text);
    for _ in 0..499 {
        let mv = table.legal_texts(0).remove(0);
        table.play(&mv);
    }
    let (deepest, legal) = (table.legal_texts(0).remove(0), table.legal());
    assert_eq!(table.read(&deepest), legal[0]);
}

/// The first eight steps are cheap. Later ones try `size` cubed combinations.
fn dearer_later(size: u32) -> String {
    let cells: String = (0..size).map(|cell| format!("(cell {cell})")).collect();
    format!(
        "(role a) (legal a go) (init (n 0)) (<= (next (n (s ?x))) (true (n ?x))) {cells}
        (<= terminal (true (n (s (s (s (s (s (s (s (s (s ?n))))))))))) (cell ?x) (cell ?y) (cell ?z)
            (not (distinct (f ?x ?y ?z) ?n)))"
    )
}

#[test]
fn the_provers_work_is_fuel_and_stops_with_it() {
    let playout = |table: &mut TestMatch, fuel| {
        table.machine.allow_loop_fuel(fuel);
        (table.playouts(1, 12, false, 0).is_ok(), table.machine.take_loop_fuel())
    };
    let [mut small, mut large] =
        [5, 20].map(|size| TestMatch::on(Evaluation::Prover, &dearer_later(size)));
    let (is_done, spent) = playout(&mut large, 1000);
    assert!(!is_done && (1001..2000).contains(&spent), "{spent}");
    let [(_, little), (is_done, much)] = [&mut small, &mut large].map(|t| playout(t, u64::MAX));
    assert!(is_done && much > 30 * little, "{little} {much}");
    // Work outside a bot's use has no limit and no price.
    playout(&mut large, 0);
    assert_eq!(large.playouts(1, 12, false, 0).unwrap().steps, 12);
    assert_eq!(large.machine.take_loop_fuel(), 0);
}

#[test]
fn a_game_that_can_have_a_network_never_charges_for_the_prover() {
    let mut table = TestMatch::on(Evaluation::Adaptive, bundled("tictactoe_gdl"));
    table.machine.allow_loop_fuel(0);
    table.play("(mark 1 1) noop");
    assert_eq!(table.machine.take_loop_fuel(), 0);
}

#[test]
fn a_prepared_game_starts_on_its_network() {
    let game = TestMatch::on(Evaluation::Adaptive, bundled("river")).game;
    assert!(TestMatch::new(game.clone()).machine.proof_work() > 0);
    game.prepare();
    assert_eq!(TestMatch::new(game).machine.proof_work(), 0);
}

#[test]
fn a_question_that_was_cut_short_gives_the_same_answer_later() {
    let roads: String = (0..40).map(|n| format!("(road {n} {})", (n + 1) % 40)).collect();
    let text = format!(
        "(role a) {roads} (<= (way ?x ?y) (road ?x ?y)) (<= (way ?x ?z) (road ?x ?y) (way ?y ?z))
        (<= (legal a ?to) (way 0 ?to))"
    );
    for fuel in (0..5000).step_by(330) {
        let mut table = TestMatch::on(Evaluation::Prover, &text);
        table.machine.allow_loop_fuel(fuel);
        assert!(table.machine.legal(0, &mut Vec::new()).is_err(), "{fuel}");
        table.machine.take_loop_fuel();
        assert_eq!(table.legal()[0].len(), 40);
    }
}
