//! Faulty sheets get a message with a line, at compile time where that is possible.

use agon_core::{Chance, Diagnostic, Seats};
use agon_gdl::Evaluation;
use proptest::prelude::*;

use crate::{TestMatch, bundled, source, tables};

/// A valid game on one line. What a test adds starts on line 2.
const BASE: &str = "(role a) (init on) (legal a go) (<= terminal (not (true on))) (goal a 100)\n";

fn brief(diagnostic: &Diagnostic, text: &str) -> String {
    let line = diagnostic.labels.first().map_or(0, |(span, _)| span.line(&source(text).files));
    format!("{line}: {}", diagnostic.message)
}

fn first_error(text: &str) -> String {
    brief(&agon_gdl::compile(source(text)).err().expect(text).items[0], text)
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (addition, expected) in [
        ("(<= p (q)\n(<= r s)", "2: unbalanced parentheses: this `(` is never closed"),
        ("(p 1)\n(q 2))", "3: unbalanced parentheses: this `)` closes nothing"),
        ("(<= p\n(<= r s))", "3: `<=` is out of place here"),
        ("((p 1))", "2: there is one pair of parentheses too many here"),
        ("(p ())", "2: these parentheses are empty"),
        ("(p \0)", "2: this is not text; save the file as plain UTF-8"),
        ("(p ?x)", "2: the variable `?x` is unsafe: nothing gives it a value"),
        ("(<= p\n(not (q ?y)))", "3: the variable `?y` is unsafe: nothing gives it a value"),
        ("(<= p (distinct ?z 1))", "2: the variable `?z` is unsafe: nothing gives it a value"),
        ("(<= (p ?x) (or (q ?x) r))", "2: the variable `?x` is unsafe: nothing gives it a value"),
        ("(<= p (q ?f) (?f 1))", "2: a variable cannot follow `(`"),
        ("(<= p (q ?f) ?f)", "2: the variable `?f` cannot stand for a sentence"),
        ("(true on)", "2: `true` cannot be a fact or the head of a rule"),
        ("(<= (does a go) p)", "2: `does` cannot be a fact or the head of a rule"),
        ("(<= p (next on))", "2: `next` cannot be a condition"),
        ("(legal go)", "2: `legal` takes two arguments, but has 1 here"),
        ("(<= p (true cell 1))", "2: `true` takes one argument, but has 2 here"),
        ("(<= (role b) p)", "2: `role` cannot be the head of a rule"),
        ("(<= p (does a go))\n(<= (legal a x) p)", "3: `legal` cannot depend on `does`"),
        ("(<= (init x) (true on))", "2: `init` cannot depend on `true`"),
        ("(<= (sees a x) (true on))", "2: `sees` belongs to GDL-II, which is not supported yet"),
        ("(<= p (not q))\n(<= q (not p))", "2: `p` depends on its own negation"),
        (
            "(<= (p ?x) (d ?x) (not (q ?x)))\n(<= (q ?y) (p ?y))",
            "2: `(p ?x)` depends on its own negation",
        ),
        (
            "(<= any (p ?x))\n(<= (p ?x) (d ?x) (not any))",
            "3: `(p ?x)` depends on its own negation",
        ),
    ] {
        assert_eq!(first_error(&format!("{BASE}{addition}")), expected);
    }
    assert_eq!(first_error("; nothing"), "0: the sheet has no role");
}

#[test]
fn sheets_past_a_limit_are_refused() {
    assert_eq!(first_error(&"(f ".repeat(100_000)), "1: parentheses nest more than 200 deep");
    let roles: String = (0..65).map(|role| format!("(role r{role})")).collect();
    assert_eq!(first_error(&roles), "1: a game has at most 64 roles");
    let ors: String = (0..40).map(|n| format!("(or (p ?x{n}) (q ?x{n}))")).collect();
    let expected = "2: the `or`s of this rule have too many combinations";
    assert_eq!(first_error(&format!("{BASE}(<= r {ors})")), expected);
    let (wide, ors) = ("?x ".repeat(5000), "(p ?x) ".repeat(5000));
    for rule in [format!("(r {wide}) (or {ors})"), format!("r (not (q {wide})) (or {ors})")] {
        assert_eq!(first_error(&format!("{BASE}(<= {rule})")), expected);
    }
}

#[test]
fn a_sheet_on_one_line_is_not_printed_whole() {
    let text = format!("{} (<= p (not (q ?y)))", "(role a)".repeat(100));
    insta::assert_snapshot!(agon_gdl::compile(source(&text)).err().unwrap(), @"
    error: the variable `?y` is unsafe: nothing gives it a value
     = game.kif:1:816: ?y
     = it must appear in a condition other than `not` and `distinct`, in every branch of an `or`
    ");
}

#[test]
fn the_only_setting_is_the_number_of_roles() {
    let compile = |name, value| agon_gdl::compile(source(BASE).with(name, value)).map(drop);
    assert!(compile("seats", 1).is_ok());
    assert!(compile("seats", 2).unwrap_err().to_string().contains("must be 1, not 2"));
    assert!(compile("width", 2).unwrap_err().to_string().contains("no parameter called `width`"));
}

#[test]
fn likely_slips_are_warned_about() {
    for (addition, expected, hint) in [
        (
            "(done 1) (<= terminal (doen 1))",
            "2: nothing defines `doen`, so this never holds",
            "`done`",
        ),
        (
            "(p 1 2) (<= terminal (p 1))",
            "2: nothing defines `p`, so this never holds",
            "2 elsewhere",
        ),
        (
            "(<= (p) (true on)) (<= terminal p)",
            "2: nothing defines `p`, so this never holds",
            "different",
        ),
        (
            "(<= terminal (true no))",
            "2: no `init` or `next` makes the fact `no`, so this never holds",
            "`on`",
        ),
        (
            "(<= (next on) (does a goo))",
            "2: no `legal` allows the move `goo`, so this never holds",
            "`go`",
        ),
        ("(<= termnal (true on))", "2: no rule uses `termnal`", "`terminal`"),
        ("(legal b go)", "2: `b` is not a role", ""),
        ("(goal a 101)", "2: the goal `101` is not a number from 0 to 100", ""),
    ] {
        let text = format!("{BASE}{addition}");
        let warnings = agon_gdl::warnings(&source(&text));
        let found = warnings.iter().find(|warning| brief(warning, &text) == expected);
        assert!(found.is_some_and(|found| found.hints.concat().contains(hint)), "{warnings:#?}");
    }
    for text in [BASE, bundled("river"), bundled("tictactoe_gdl")] {
        assert_eq!(agon_gdl::warnings(&source(text)), []);
    }
}

#[test]
fn a_role_without_a_move_is_a_fault_on_every_path() {
    let text = "(role a) (init on)\n(<= (legal a go) (true on))";
    for mut table in tables(text) {
        let mut faults =
            Vec::from([false, true].map(|batched| table.playouts(100, 5, batched, 0).unwrap_err()));
        table.play("go");
        faults.push(table.machine.legal(0, &mut Vec::new()).unwrap_err());
        for fault in faults {
            assert_eq!(brief(&fault, text), "2: a has no legal move, but the game is not over");
        }
    }
}

#[test]
fn a_match_needs_one_goal_at_its_end_but_a_playout_takes_the_lowest() {
    for (goals, points, expected) in [
        ("(<= (goal a 5) (true on))", 0, "a has no goal"),
        ("(goal a 10) (goal a 5)", 5, "a has more than one goal: 5, 10"),
        ("(goal a won)", 0, "the goal of a is `won`, not a number"),
    ] {
        let text =
            format!("(role a) (init on) (legal a go) (<= terminal (not (true on)))\n{goals}");
        for mut table in tables(&text) {
            for batched in [false, true] {
                assert_eq!(table.playouts(100, 5, batched, 0).unwrap().points, [100 * points]);
            }
            table.play("go");
            let fault = table.machine.scores().unwrap_err();
            assert_eq!(brief(&fault, &text), format!("2: the game is over, but {expected}"));
        }
    }
}

#[test]
fn a_negation_cycle_that_depends_on_the_state_is_reported_when_it_arises() {
    let text = "(role a) (init (edge 1 2)) (legal a go) (next (edge 1 2)) (next (edge 2 1))
        (<= (wins ?x) (true (edge ?x ?y)) (not (wins ?y)))
        (<= terminal (not (wins 1)))";
    let fault = TestMatch::on(Evaluation::Adaptive, text).playouts(1, 5, false, 0).unwrap_err();
    assert_eq!(brief(&fault, text), "2: `(wins 1)` depends on its own negation");
}

#[test]
fn a_static_relation_that_negates_itself_has_a_network_only_if_it_has_no_cycle() {
    let circular = "(role a) (legal a go) (<= (legal a win) stuck) (<= stuck (not free))
        (<= free (legal a ?move)) (<= terminal (not free))";
    assert!(agon_gdl::compile(source(circular)).is_ok());
    assert!(agon_gdl::compile_for(source(circular), Evaluation::Network).is_err());

    let parity = "(role a) (succ 0 1) (succ 1 2) (succ 2 3) (even 0)
        (<= (even ?n) (succ ?m ?n) (not (even ?m)))
        (<= (init (at ?n)) (even ?n)) (<= (legal a ?n) (true (at ?n)) (even ?n))";
    for mut table in tables(parity) {
        assert_eq!(table.legal_texts(0), ["0", "2"]);
    }
}

#[test]
fn a_search_through_a_negation_is_judged_alike_on_every_path() {
    let sheet = |search: &str| {
        format!(
            "(role a) (init on) (<= (legal a (go 1)) (true off))
            (<= (legal a pass) (true on) (not free)) (<= free {search})"
        )
    };
    for search in ["(legal a ?move) (distinct ?move pass)", "(legal ?same ?same)"] {
        let text = sheet(search);
        let fault =
            TestMatch::on(Evaluation::Adaptive, &text).playouts(1, 1, false, 0).unwrap_err();
        assert_eq!(brief(&fault, &text), "2: `free` depends on its own negation");
    }
    for mut table in tables(&sheet("(legal a (go ?place))")) {
        assert_eq!(table.legal_texts(0), ["pass"]);
    }
}

#[test]
fn terms_cannot_grow_for_ever() {
    for growth in [
        "(init (n 0)) (<= (next (n (s ?x))) (true (n ?x)))",
        "(init (n 0)) (<= (next (n (pair ?x ?x))) (true (n ?x)))",
        "(n 0) (<= (n (s ?x)) (n ?x)) (<= (next (n ?x)) (n ?x))",
    ] {
        let mut table =
            TestMatch::on(Evaluation::Adaptive, &format!("(role a) (legal a go) {growth}"));
        let fault = table.playouts(1, 10_000, false, 0).unwrap_err();
        assert!(
            fault.message.starts_with("the rules build a term more than 500 deep"),
            "{fault:?}"
        );
    }
}

/// Compiles and plays `text` as far as it goes, and renders whatever is said about it.
fn survives(text: &str) {
    let files = source(text).files;
    agon_gdl::warnings(&source(text)).iter().for_each(|warning| drop(warning.render(&files)));
    let mut machine = match agon_gdl::compile(source(text)) {
        Ok(game) => game.machine(),
        Err(errors) => return assert!(errors.to_string().starts_with("error: ")),
    };
    let mut stream = agon_core::Seed(0).stream("test", 0);
    let played = machine.start(&mut Chance::first_outcome());
    let played = played.and_then(|()| machine.playouts(40, 12, true, &mut stream));
    match played {
        Ok(_) => assert_eq!(machine.acting() == Seats::NONE, machine.is_terminal()),
        Err(fault) => assert!(fault.render(&files).starts_with("error: ")),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_text_causes_a_panic(text in r"(\(|\)| |\n|;|<=|\?x|role|not|or|true|\PC|\x00){0,40}") {
        survives(&text);
    }

    #[test]
    fn no_edit_of_a_game_causes_a_panic(edits in prop::collection::vec(any::<(u16, u16)>(), 1..4)) {
        let lines = bundled("river").lines().filter(|line| !line.starts_with(';'));
        let spaced = Vec::from_iter(lines).join(" ").replace('(', " ( ").replace(')', " ) ");
        let mut words: Vec<&str> = spaced.split_whitespace().collect();
        let names: Vec<usize> = (0..words.len()).filter(|at| !"()".contains(words[*at])).collect();
        for (to, from) in edits {
            words[names[to as usize % names.len()]] = words[names[from as usize % names.len()]];
        }
        survives(&words.join(" "));
    }
}
