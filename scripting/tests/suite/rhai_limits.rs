//! No Rhai bot outruns its fuel or memory, and what it uses is the same in every build.

use std::sync::Arc;

use agon_core::FaultKind::{self, Error, Fuel, Load, Memory};
use agon_core::SeatRecord;

use crate::rhai_language::{deciding, rhai};
use crate::support::{Harness, SNAKE, compile, has_fault, printed, source};

fn run(body: &str, fuel: u64) -> SeatRecord {
    let mut harness = Harness::new(&SNAKE);
    (harness.limits.fuel, harness.limits.strikes) = (fuel, 1);
    harness.alone(&deciding(body), 1)
}

#[track_caller]
fn stops(body: &str, kind: FaultKind, part: &str) {
    has_fault(&run(body, 200_000), kind, part);
}

/// The fuel of `work`, after `setup`.
#[track_caller]
fn price(setup: &str, work: &str) -> u64 {
    let body = format!("{setup}; let before = game.fuel; {work}; print(before - game.fuel);");
    printed(&run(&body, 10_000_000)).lines().last().unwrap().parse().unwrap()
}

const ARRAY: &str = "let a = []; a.pad(20000, 1)";
const TEXT: &str = r#"let s = ""; s.pad(1000, 'é')"#;

#[test]
fn nothing_outlives_the_fuel() {
    stops("\nloop { try { loop {} } catch {} }", Fuel, "bot.rhai:2: out of fuel");
    stops("loop { [1, 1].dedup(|a, b| { loop {} }); }", Fuel, "out of fuel");
    stops("loop { try { game.nothing; } catch {} }", Fuel, "out of fuel");
    stops(r#"loop { print("flood"); }"#, Fuel, "out of fuel");
    has_fault(
        &Harness::new(&SNAKE).alone(&rhai("loop {} fn decide(game) {}"), 1),
        Load,
        "while starting",
    );
    let patient = run(r#"game.move = "east"; loop {}"#, 5000);
    assert_eq!((patient.faults, patient.decisions), (vec![], vec![5000, 5000]));
}

#[test]
fn a_fault_at_a_limit_names_the_innermost_line() {
    let bot = rhai("fn spin(a) {\nloop { a[0] += a[0] * 0; }\n}\nfn decide(game) {\nspin([1]);\n}");
    let mut harness = Harness::new(&SNAKE);
    for fuel in 1000..1010 {
        harness.limits.fuel = fuel;
        has_fault(&harness.alone(&bot, 1), Fuel, "bot.rhai:2: ");
    }
}

#[test]
fn copies_and_library_calls_cost_by_their_work() {
    for work in [
        "a",
        "let b = a",
        "a.reverse()",
        "a.insert(0, 0)",
        "a.shift()",
        "a.sort()",
        "a = take(a)",
        "a.to_string()",
        "`${a}`",
        "a.contains(2)",
        r#"Fn("reverse").call(a)"#,
    ] {
        assert!(price(ARRAY, work) > 400, "{work}");
    }
    assert!(price("let a = [[]]; a[0].pad(100000, 1)", "a.pop()") > 2000);
    for work in [
        "s.len()",
        "s.contains('x')",
        "s.to_upper()",
        "s.to_chars()",
        r#"s.split("")"#,
        "s.to_blob().reverse()",
        "s - 'x'",
        "s -= s",
    ] {
        assert!(price(TEXT, work) > 40, "{work}");
    }
    for work in ["a.len()", "a[19999]", "a[5] = 1", "a.get(7)", "a.pop()"] {
        assert!(price(ARRAY, work) < 20, "{work}");
    }
}

#[test]
fn work_that_rhai_does_in_one_operation_costs_more() {
    let texts = r#"let s = ""; s.pad(400000, 'x'); let a = []; a.pad(1000, s)"#;
    assert!(price(texts, "switch a { 1 => 1 }") > 20_000);
    let many = ["1"; 16].join(", ");
    assert!(price("", &format!("try {{ push({many}); }} catch {{}}")) > 1000);
    assert!(price("", "try { throw 1; } catch {} switch 1 { 1 => 1 }") < 20);
}

#[test]
fn growing_by_one_item_stays_cheap() {
    for work in ["a.push(i)", "m[`${i}`] = i", "if i % 10 == 0 { s += 'x' }"] {
        let price = |count| {
            price(
                "let a = []; let m = #{}; let s = ``",
                &format!("for i in 0..{count} {{ {work}; }}"),
            )
        };
        assert!(price(20_000) < 11 * price(2000), "{work}");
    }
}

#[test]
fn a_long_string_makes_comparing_and_indexing_dear() {
    let work = "for i in 0..100 { s == t; s[-9]; }";
    let price_at =
        |length| price(&format!(r#"let s = ""; s.pad({length}, 'x'); let t = s + """#), work);
    assert!(price_at(1000) <= price_at(10) + 1);
    assert!(price_at(1 << 20) > 50 * price_at(10));
    let literal = format!(r#"let s = "{}"; let t = s"#, "x".repeat(500_000));
    assert!(price(&literal, work) > 10 * price_at(10));
}

#[test]
fn a_bot_that_collects_text_pays_only_where_it_reads_it() {
    let numbers = "let a = [[1, 2], [3, 4]]; let m = #{ k: a }; let k = `k`";
    let holding = |length| format!(r#"{numbers}; let s = ""; s.pad({length}, 'x'); let t = s"#);
    let work = "for i in 0..100 { if a[i % 2][i % 2] < i { m[k][i % 2][0] = a[i % 2].len(); } }";
    assert!(price(&holding(1 << 20), work).abs_diff(price(&holding(10), work)) <= 1);
    assert!(price(&holding(10), work).abs_diff(price(numbers, work)) < price(numbers, work) / 10);
    for read in ["s < t", "s[999999]", "m[s]", "[s] == [t]", "t in [s]", "switch s { 1 => 1 }"] {
        assert!(price(&holding(1 << 20), read) > 90, "{read}");
    }
    // This source gives no sign that it collects text.
    assert!(price("let s = `x`; for i in 0..20 { s += s; }", "s == s") > 90);
}

#[test]
fn nothing_allocates_far_past_the_limit_at_once() {
    for body in [
        "let a = []; a.pad(1000000000, 0);",
        "let a = []; a.pad(9223372036854775807, 0);",
        "let row = []; row.pad(100000, 0); let a = []; a.pad(100000, row);",
        "let a = []; a.pad(100000, #{row: blob(100000)});",
        r#"let s = ""; s.pad(8000, 'x'); let a = []; a.pad(100000, s.chars());"#,
        "blob(100000000000);",
        "let b = blob(); b.pad(100000000000, 1);",
        r#"let s = ""; s.pad(100000000000, "ab");"#,
        r#"let s = ""; s.pad(100000, 'x'); s.replace("x", s);"#,
        r#"let s = "x"; for i in 0..22 { s += s; } s.to_chars();"#,
    ] {
        has_fault(&run(body, 1 << 40), Memory, "out of memory");
    }
    for text in ["`${a}`", "print(a)", r#""" + a"#, "#{a: a}.to_json()", "a.to_debug()"] {
        let body =
            format!(r#"let s = ""; s.pad(8000, 'x'); let a = []; a.pad(200000, s); {text};"#);
        has_fault(&run(&body, 1 << 40), Memory, "out of memory");
    }
}

#[test]
fn memory_is_a_total_over_the_match_and_freeing_gives_it_back() {
    let mut harness = Harness::new(&SNAKE);
    harness.limits.memory = 1 << 20;
    let keeping = harness.alone(&deciding("this[`${game.step}`] = blob(600000);"), 1);
    has_fault(&keeping, Memory, "1 MB");
    assert!(keeping.faults[0].step > 2);
    has_fault(
        &harness.alone(&deciding("let a = []; loop { a.push(game.fork()); }"), 1),
        Memory,
        "1 MB",
    );
    let churn = "for i in 0..300 { blob(300000); try { game.nothing; } catch {} game.facts(); game.fork(); }";
    harness.limits.fuel = 10_000_000;
    for churn in [churn, "for i in 0..100000 { let n = i; || n; }"] {
        assert_eq!(harness.alone(&deciding(churn), 1).faults, []);
    }
}

#[test]
fn a_value_that_holds_itself_is_freed_after_the_match() {
    let game = compile(source("tictactoe"));
    let owners = Arc::strong_count(&game);
    // A member that is used as a value keeps the game alive.
    for body in [
        r#"let own = #{ legal: game["legal"] }; own.method = || own;"#,
        r#"let legal = game["legal"]; let f; f = || [f, legal];"#,
    ] {
        assert_eq!(Harness::new(&game).alone(&deciding(body), 1).faults, []);
        assert_eq!(Arc::strong_count(&game), owners, "{body}");
    }
}

#[test]
fn deep_values_and_calls_end_in_a_fault() {
    let wrap = format!("{}inner{}", "[".repeat(20), "]".repeat(20)).replace("inner", "nest(n - 1)");
    let nest = format!(
        "fn nest(n) {{ if n == 0 {{ return take(this); }} {} }}",
        wrap.replace("nest", "this.nest")
    );
    let bot = |then: &str| {
        rhai(&format!(
            "{nest} fn decide(game) {{ let a = 0; for i in 0..10 {{ a = a.nest(1900); }} {then} }}"
        ))
    };
    let mut harness = Harness::new(&SNAKE);
    (harness.limits.fuel, harness.limits.strikes) = (1 << 40, 1);
    assert_eq!(harness.alone(&bot("this.kept = take(a);"), 1).faults.len(), 0);
    has_fault(
        &harness.alone(&bot("switch a { 1 => 1 }; let b = a; let c = a; print(c);"), 1),
        Memory,
        "",
    );
    has_fault(&harness.alone(&bot("print(take(a));"), 1), Error, "nested over 100 deep");
    has_fault(&harness.alone(&bot("throw take(a);"), 1), Error, "the bot threw");
    stops("let list = (); loop { list = #{ next: take(list) }; }", Fuel, "");
    let sum = format!("{}f(n + 1){}", "(1 + ".repeat(30), ")".repeat(30));
    has_fault(
        &harness.alone(&rhai(&format!("fn f(n) {{\n{sum} }}\nfn decide(game) {{ f(0) }}")), 1),
        Error,
        "bot.rhai:2: calls are nested",
    );
}

#[test]
fn a_search_may_be_a_thousand_calls_deep() {
    let bot = rhai(
        "fn f(n) { if n == 0 { 0 } else { 1 + f(n - 1) } } fn decide(game) { print(f(1500)); }",
    );
    assert_eq!(printed(&Harness::new(&SNAKE).alone(&bot, 1)), "1500");
}

#[test]
fn a_source_past_a_limit_is_refused() {
    let many = |count, item: &dyn Fn(usize) -> String| (0..count).map(item).collect::<String>();
    for (body, part) in [
        ("(".repeat(100_000), "complexity"),
        (format!("game{}", ".a".repeat(100_000)), "complexity"),
        (format!("1{}", "+1".repeat(100_000)), "complexity"),
        ("\n".repeat(70_000), "65000 lines"),
        (many(600, &|n| format!("let v{n};")), "500 variables"),
        (format!("#{{{}}}", many(6000, &|n| format!("k{n}:1,"))), "5000"),
        (
            format!(
                "switch 1 {{{}}}",
                many(300, &|n| format!("{}..{} => 1,", n * 100, n * 100 + 99))
            ),
            "256 ranges",
        ),
    ] {
        stops(&body, Load, part);
    }
}

/// The count is part of the tariff. It is the same in debug and release builds, for the first bot
/// in a process and for later ones.
#[test]
fn fuel_is_the_same_everywhere() {
    let body = r#"
        let seen = #{};
        let rows = [];
        for i in 0..200 {
            let p = #{x: i % 20, y: (i / 20) ** 2};
            seen[`${p} is a key that is too long to be stored inline`] = [p, i * 0.5];
            rows.push(seen.keys().map(|key| key.len()).filter(|n| n > i % 60));
            try { rows[i].reduce(|a, b| a + b, 0) / (i % 3); missing(i); } catch (error) { rows.push(`${error}`.split(" ")); }
        }
        rows.sort(|a, b| a.len() - b.len());
        rows.dedup();
        let copy = seen;
        rows.to_string().len() + copy.len();"#;
    let fuel = [(); 2].map(|()| run(body, 10_000_000));
    assert_eq!(fuel[0].faults, []);
    assert_eq!(fuel.map(|seat| seat.decisions[0]), [435_922; 2]);
}
