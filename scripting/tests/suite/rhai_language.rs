//! Rhai bots: the bot API, Rhai's traps, faults and imports.

use agon_core::FaultKind::{self, Error, Forbidden, Illegal, Load};
use agon_core::SeatRecord;
use agon_scripting::Submission;

use crate::support::{Harness, Rules, SNAKE, asm, compile, has_fault, printed, source};

pub fn rhai(text: &str) -> Submission {
    Submission::single("bot.rhai", text)
}

/// A bot whose `decide` has this body, from its first line on.
pub fn deciding(body: &str) -> Submission {
    rhai(&format!("fn decide(game) {{ {body}\n}}"))
}

fn snake(bot: &Submission) -> SeatRecord {
    Harness::new(&SNAKE).alone(bot, 1)
}

#[track_caller]
fn prints_in(game: &Rules, body: &str, expected: &str) {
    assert_eq!(printed(&Harness::new(game).alone(&deciding(body), 1)), expected, "{body}");
}

#[track_caller]
fn prints(body: &str, expected: &str) {
    prints_in(&SNAKE, body, expected);
}

#[track_caller]
fn faults(body: &str, kind: FaultKind, part: &str) {
    has_fault(&snake(&deciding(body)), kind, part);
}

fn with_files(files: &[(&str, &str)]) -> Submission {
    let files: Vec<_> =
        files.iter().map(|(path, text)| (path.to_string(), text.as_bytes().into())).collect();
    Submission { name: "bot".into(), entry: files[0].0.clone(), files }
}

#[test]
fn values_arrive_as_rhais_own() {
    prints(
        "print([game.me, game.width, game.setOfSnakes, game.hunger]);",
        r#"["yellow", 20, ["yellow", "red"], false]"#,
    );
    prints("print(game.cell(game.me, 9) == ());", "true");
    prints(
        r#"let p = game.newPosition(#{x: 3, y: 4}, "east"); print(`${p} ${p.x} ${p["y"]} ${[p]}`);"#,
        "(4, 4) 4 4 [(4, 4)]",
    );
    prints(r#"print(game.newPosition([3, 4], "north") == #{x: 3, y: 5});"#, "true");
    prints(
        "let p = game.getHead(game.me); print([p == game.cell(game.me, 1), p != game.vitaminPos, p in [(), p]]);",
        "[true, true, true]",
    );
    prints(r#"print([game["width"], game["size"].call("red")]);"#, "[20, 3]");
}

#[test]
fn json_has_the_contents_of_records() {
    prints(
        r#"let p = game.newPosition([3, 4], "east"); print(p.to_json());
        print(#{a: [p, (), 0.5, 'c', "\"", blob(1)], b: game, c: game.facts("size")[0]}.to_json());"#,
        r#"{"x":4,"y":4}
{"a":[{"x":4,"y":4},null,0.5,"c","\"",[0]],"b":"game","c":["size","yellow",3]}"#,
    );
}

#[test]
fn states_facts_and_marks_work() {
    prints(
        "let next = game.after(game.legal()[0]); print([next.turn, next.turns(game.me), game.turns(game.me)]);",
        r#"["red", 1, 0]"#,
    );
    prints("print(game.playouts(3, 0 + 1).keys());", r#"["red", "yellow"]"#);
    let gdl = compile(source("tictactoe_gdl"));
    prints_in(
        &gdl,
        r#"let m = game.legal()[0]; print(`${m} ${m[1]} ${m.len()} ${m == ["mark", 1, 1]}`); game.move = m;"#,
        "(mark 1 1) 1 3 true",
    );
    prints_in(
        &gdl,
        r#"if game.step == 1 { print(game.after(["mark", 2, 3]).facts("cell", "?", "?", "x")); }"#,
        "[(cell 2 3 x)]",
    );
    let artist = snake(&deciding(r#"game.draw("disc", #{at: game.vitaminPos, size: 50});"#));
    assert_eq!((artist.marks.len(), artist.marks[0].shape.attributes.len()), (2, 2));
}

#[test]
fn a_move_is_assigned_or_returned() {
    let moves = |body: &str| {
        let harness = Harness::new(&SNAKE);
        let bot = harness.compile(&deciding(body));
        let record = harness.play(&[&bot, &bot], 1);
        assert_eq!(record.seats[0].faults, [], "{body}");
        record.move_texts
    };
    for body in [
        r#"game.direction = "east";"#,
        r#"game["move"] = "east";"#,
        r#""east""#,
        r#"if true { return "east"; } "west""#,
        r#"game.move = "east"; "west""#,
        r#"exit("east");"#,
    ] {
        assert_eq!(moves(body), ["east"], "{body}");
    }
}

#[test]
fn a_last_statement_with_a_semicolon_is_no_move() {
    for last in [
        "path.pop();",
        "if true { path.pop(); }",
        "switch 1 { 1 => { path.pop(); } }",
        "try { path.pop(); } catch {}",
    ] {
        prints(&format!("let path = [1]; print(1); {last}"), "1");
    }
    faults("let path = [1];\npath.pop()", Illegal, "bot.rhai:2: 1 is not a legal move");
}

#[test]
fn a_value_that_is_written_back_unchanged_is_no_fault() {
    prints(
        r#"print([game.setOfSnakes.len(), game["seats"].contains("red"), game.vitaminPos.len(), game.me.split("l").len()]);"#,
        "[2, true, 2, 3]",
    );
    prints(r#"print(game.direction.split("o").len()); "east""#, "2");
}

#[test]
fn changing_the_game_is_forbidden() {
    faults(
        "\ngame.vitaminPos = game.vitaminPos;",
        Forbidden,
        "bot.rhai:2: `game.vitaminPos` cannot be set",
    );
    faults(r#"game["width"] = 20;"#, Forbidden, "`game.width` cannot be set");
    faults("game.setOfSnakes.pop();", Forbidden, "`game.setOfSnakes` cannot be set");
    faults(r#"game.directon = "east";"#, Forbidden, "did you mean `direction`?");
    for edit in ["p.x = p.x", "p.x += 1", "p[0] = 1", "p.z = 1", "game.vitaminPos.x = 1"] {
        faults(
            &format!("let p = game.vitaminPos; try {{ {edit}; }} catch {{}}"),
            Forbidden,
            "cannot be changed",
        );
    }
    faults(
        r#"try { game.direction = "banana"; } catch {}"#,
        Illegal,
        "the legal moves are north, east",
    );
    faults(r#"let s = game.fork(); s.move = "east";"#, Forbidden, "a forked state never changes");
}

#[test]
fn a_closure_may_use_the_state_whose_method_is_running() {
    prints("print(game.legal().filter(|d| game.isLegal(d)).len());", "4");
    prints(
        "let s = game.fork(); print(s.legal().map(|d| s.legal().some(|e| s.isLegal(e) && d == e)));",
        "[true, true, true, true]",
    );
    prints("let n = 0; game.legal().for_each(|| n += game.width); print(n);", "80");
    prints(
        "let s; s = game.fork(); let f = || s.width; print(s.width + s.size(s.me) + f.call());",
        "43",
    );
    faults(
        "let s; s = game.fork(); s.legal().map(|d| s.after(d));",
        Error,
        "put the list in a variable",
    );
}

#[test]
fn a_search_may_recurse_through_closures() {
    let bot = rhai(
        "fn depth(n) { if n == 0 { 0 } else { [1].map(|one| one + depth(n - 1))[0] } }
                    fn decide(game) { print(depth(200)); }",
    );
    assert_eq!(printed(&snake(&bot)), "200");
}

#[test]
fn names_that_rhai_reserves_work_after_a_dot() {
    let game = asm("module Words
        seats 1
        public dynamic new : 0..1 = 0
        public match(n : 1..3) = n + new
        controlled go : Seat -> 1..3
        agent for each Seat new := 1 end
        terminal = new = 1
        score(s) = 0
      end");
    prints_in(&game, "game.go = game.match(2) + game.new; print(game.go);", "2");
}

#[test]
fn this_and_the_top_level_last_for_a_match() {
    let bot = rhai(
        "const STEP = 10; let turns = 0;
        fn size(game) { [1].map(|n| n * STEP + global::STEP + game.size(game.me))[0] }
        fn remember() { this.sum = (this.sum ?? 0) + STEP; }
        fn decide(game) { turns += 1; this.remember(); print([turns, this.sum, size(game)]); }",
    );
    let harness = Harness::new(&SNAKE);
    let bot = harness.compile(&bot);
    for seat in [1, 2].into_iter().flat_map(|seed| harness.play(&[&bot, &bot], seed).seats) {
        let log: Vec<&str> = seat.log.iter().map(|line| &*line.text).collect();
        assert_eq!(log, ["[1, 10, 23]", "[2, 20, 23]"], "{:?}", seat.faults);
    }
}

#[test]
fn mistakes_get_their_line_and_advice() {
    for (body, part) in [
        ("\ngame.getHed(game.me);", "bot.rhai:2: `game` has no `getHed`; did you mean `getHead`?"),
        (
            "\n\ngame.vitaminpos;",
            "bot.rhai:3: `game` has no `vitaminpos`; did you mean `vitaminPos`?",
        ),
        ("game.getHead();", "`getHead(s)` takes 1 argument, not 0"),
        ("game.getHead(1, 2);", "write `game.getHead(s)`"),
        ("game.width();", "write `game.width`, without brackets"),
        ("for d in game.legal {}", "call it as `game.legal(seat?)`"),
        ("game.vitaminPos.z;", "has no `z`; it has x, y"),
        ("game.cell(game.me, 9).x;", "the value is undefined"),
        ("let seen = #{}; seen[game.vitaminPos] = 1;", "a map's keys are strings"),
        ("let seen = #{}; seen[game.vitaminPos] = 1;", "incorrect: record (expecting string)"),
        ("if game {}", "incorrect: game (expecting bool)"),
        ("[game.vitaminPos, game.vitaminPos].sort();", "elements of record cannot be sorted"),
        ("try { [1][game.vitaminPos]; } catch (e) { throw e.message; }", "incorrect: record ("),
        ("game == game.fork()", "compare states by their `hash()`"),
        ("\n[1].map(|n|\nn / 0);", "bot.rhai:3: Division by zero"),
        ("throw [1, 2];", "the bot threw {1, 2}"),
        ("sleep(1);", "bots cannot use `sleep`"),
        ("timestamp();", "watch `game.fuel`"),
        (r#"eval("1");"#, "bots cannot use `eval`"),
        (r#"open_file("x");"#, "there are no files"),
    ] {
        faults(body, Error, part);
    }
    has_fault(&snake(&rhai("fn decide(game) {\nlet x = ;\n}")), Load, "bot.rhai:2: ");
    has_fault(&snake(&rhai("\nfn Decide(game) {}")), Load, "bot.rhai:2: write `fn decide(game)`");
    has_fault(&snake(&rhai("fn decide() {}")), Load, "not `fn decide()`");
    has_fault(&snake(&rhai("")), Load, "has no `fn decide(game)`");
    has_fault(&snake(&rhai("fn decide(game) {}\nthrow \"no\";")), Load, "bot.rhai:2: no");
}

#[test]
fn a_bot_imports_its_own_files_only() {
    let library = (
        "ai/paths.rhai",
        "import \"more\" as more; export const N = 2; print(\"once\");\nfn twice(x) { more::id(x) * N }",
    );
    let more = ("ai/more.rhai", "fn id(x) { x }\nfn spin() {\nloop {} }\nfn fail() { 1 / 0 }");
    let unused = ("old.rhai", "\n\n}");
    let run = |text| {
        snake(&with_files(&[
            ("bot.rhai", text),
            library,
            more,
            unused,
            ("self.rhai", "import \"self\";"),
        ]))
    };
    let seat = run(
        "import \"ai/paths\" as a; fn decide(game) { import \"./ai/paths.rhai\" as b; print(a::twice(b::N)); }",
    );
    assert_eq!(
        seat.log.iter().map(|line| &*line.text).collect::<Vec<_>>(),
        ["once", "4", "4"],
        "{:?}",
        seat.faults
    );
    has_fault(
        &run("import \"ai/more\" as m; fn decide(game) { m::spin() }"),
        FaultKind::Fuel,
        "ai/more.rhai:3: ",
    );
    has_fault(
        &run("import \"ai/more\" as m; fn decide(game) { m::fail() }"),
        Error,
        "ai/more.rhai:4: ",
    );
    assert_eq!(printed(&run("import \"AI/Paths\"; fn decide(game) {}")), "once");
    has_fault(&run("import \"old\"; fn decide(game) {}"), Load, "old.rhai:3: ");
    has_fault(&run("import \"self\"; fn decide(game) {}"), Load, "in a circle");
    has_fault(&run("import \"../bot\"; fn decide(game) {}"), Load, "bot.rhai:1: cannot import");
}

#[test]
fn random_numbers_follow_the_seed() {
    let bot = deciding(
        "let a = [1, 2, 3, 4, 5, 6]; a.shuffle();
         print([a, a.sample(), rand(), rand_float(), rand_bool()]);
         for i in 0..99 { if rand(2..4) !in 2..=3 || rand(2, 3) !in 2..=3 { throw i; } }",
    );
    let [first, again, other] =
        [1, 1, 2].map(|seed| printed(&Harness::new(&SNAKE).alone(&bot, seed)));
    assert!(first == again && first != other);
    faults("rand(3..3);", Error, "empty range");
}

#[test]
fn floating_point_functions_are_those_of_libm() {
    let checks = "for i in 1..400 { let x = i * 0.37; let y = x; y **= 1.7; print([sin(x), exp(x), ln(x), x ** 1.7, y]); }";
    let seat = snake(&deciding(checks));
    for (line, i) in seat.log.iter().zip(1..400) {
        let x = f64::from(i) * 0.37;
        let numbers: Vec<f64> =
            line.text.trim_matches(['[', ']']).split(", ").map(|n| n.parse().unwrap()).collect();
        assert_eq!(
            numbers,
            [libm::sin(x), libm::exp(x), libm::log(x), libm::pow(x, 1.7), libm::pow(x, 1.7)]
        );
    }
    assert!(seat.log.len() >= 399);
    prints("let n = 3; n **= 2; print([2 ** 10, n, 4 ** 0.5, sqrt(9)]);", "[1024, 9, 2.0, 3.0]");
}

#[test]
fn a_members_name_means_the_same_however_it_is_used() {
    prints(
        r#"let m = #{ width: 1, size: |s| s + 1, move: 0 }; let n = 2; m.move = n;
        let all = [game, m]; let i = 0; let sizes = #{ yellow: [7] };
        print([m.width, m.size(n), m.move, all[i].width, all[i].size(game.me), sizes[game.me][i]]);"#,
        "[1, 3, 2, 20, 3, 7]",
    );
    prints(
        r#"let seat = "red"; let way = "east"; let f = || seat + way;
        game.move = way; print(`${game.size(seat)} ${game.move}`);"#,
        "3 east",
    );
    faults("game.size(nobody);", Error, "nobody");
}

#[test]
fn the_bundled_search_wins_and_copes_with_any_game() {
    let mut harness = Harness::new(&compile(source("connect4")));
    harness.limits.fuel /= 10;
    let [wins, ..] = harness.duel(&harness.bundled("mcts_rhai"), &harness.bundled("random"), 6);
    assert!(wins >= 5, "{wins} of 6");
    let harness = Harness::new(&asm("module Lottery
        seats 2
        hidden dynamic rounds : 0..2 = 0
        controlled ticket : Seat -> (a : 1..1000, b : 1..1000, c : 1..1000)
        agent for each Seat rounds := rounds + 1 end
        terminal = rounds = 2
        score(s) = 0
      end"));
    harness.duel(&harness.bundled("mcts_rhai"), &harness.bundled("random"), 1);
}
