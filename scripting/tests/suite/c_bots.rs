//! Bots in C and C++, which need a compiler.

use agon_core::FaultKind::{Error, Forbidden, Fuel, Illegal, Load, Memory};
use agon_core::SeatRecord;
use agon_scripting::Submission;

use crate::support::{Harness, SNAKE, asm, compile, has_fault, printed, source};

fn bot(file: &str, text: &str) -> Submission {
    Submission::single(file, format!("#include \"agon.h\"\n{text}"))
}

/// A C bot whose `decide` has this body, from line 2 on.
fn c(body: &str) -> SeatRecord {
    Harness::new(&SNAKE).alone(&bot("bot.c", &format!("void decide(Game game) {{ {body}\n}}")), 1)
}

#[test]
#[ignore = "needs clang"]
fn cpp_has_the_stl_and_the_whole_api() {
    let text = r#"
        #include <bits/stdc++.h>
        void decide(Game &game) {
          Cell head = game.getHead(game.me());
          std::unordered_set<Cell> seen{head, game.cell(game.me(), 1), game.vitaminPos()};
          std::map<Direction, Game> next;
          for (Direction d : game.legal()) next.emplace(d, game.after(d));
          Game copy = next.at(Direction::east);
          next.clear();
          std::cout << seen.size() << ' ' << name(copy.turn()) << ' ' << defined(game.cell(Seat::red, 9)) << '\n';
          Position p = game.newPosition({3, 4}, Direction::east);
          printf("%d %d %zu %d\n", p.x, copy.getHead(game.me()).x - head.x, game.playouts(2, 1).size(), game.hash() == game.fork().hash());
          for (auto fact : game.facts("size", game.me())) printf("%s %lld ", fact.toString().c_str(), fact[2].toInt());
          game.draw("path", {{"at", std::vector{head, p}}, {"fill", "white"}});
          game.setMove(Direction::east);
          printf("%s %d", name(game.direction()), game.holds("cell", game.me(), 1, head));
        }"#;
    let seat = Harness::new(&SNAKE).alone(&bot("bot.cpp", text), 1);
    assert_eq!(printed(&seat), "2 red 0\n4 1 2 1\n(size yellow 3) 3 east 1");
    assert_eq!(seat.marks[0].shape.attributes[1].1.to_string(), "white");
}

#[test]
#[ignore = "needs clang"]
fn gdl_moves_and_facts_are_terms() {
    let text = r#"
        void decide(Game &game) {
          Move move = game.legal()[4];
          Game next = game.after(move, game.legal(game.seats()[1])[0]);
          printf("%s %s\n", game.term(move).toString().c_str(), next.facts("cell").toString().c_str());
          game.setMove(move);
        }"#;
    let mut harness = Harness::new(&compile(source("tictactoe_gdl")));
    harness.limits.steps = 1;
    assert_eq!(printed(&harness.alone(&bot("bot.cpp", text), 1)), "(mark 2 2) ((cell 2 2 x))");
}

#[test]
#[ignore = "needs clang"]
fn the_header_copes_with_any_names_and_types() {
    let game = asm("module Awkward
        seats int, double
        type Game = enum { new, delete }
        type State = enum { name, a, a_, NAN }
        public dynamic mood : State = name
        type Inner = (class : Game, flag : Bool)
        type Move = (from : (1..2, 1..2), inner : Inner)
        public dynamic done : Bool = false
        public dynamic flags : set of Bool = {true}
        public big : Int = 5000000000
        public echo(game : Move) = game
        public total(long : set of Inner) = count(long)
        controlled goto : Seat -> Move
        agent for each Seat done := true end
        terminal = done
        score(s) = 0
      end");
    let harness = Harness::new(&game);
    let in_c = r#"void decide(Game game) {
        Move m = game_echo(game, game_legal(game).items[15]);
        Inner two[] = {m.inner, {Game__new, false}};
        printf("%d %s %lld %d %d", m.from._1, Game__name(m.inner.class_), game_big(game),
               (int)game_total(game, (InnerList){2, two}), game_flags(game).items[0]);
        game_setMove(game, m); }"#;
    let in_cpp = r#"void decide(Game &game) {
        Move m = game.echo(game.legal()[15]);
        printf("%d %s %lld %d %d", m.from._1, name(m.inner.class_), game.big(),
               (int)game.total({m.inner, {Game_::new_, false}}), (int)game.flags()[0]);
        game.setMove(m); }"#;
    for bot in [bot("bot.c", in_c), bot("bot.cpp", in_cpp)] {
        assert_eq!(printed(&harness.alone(&bot, 1)), "2 delete 5000000000 2 1");
    }
}

#[test]
#[ignore = "needs clang"]
fn faults_name_the_line() {
    has_fault(&c("\ngame_setMove(game, 9);"), Illegal, "bot.c:3: 9 is not a legal move");
    has_fault(&c("game_setMove(game_fork(game), Direction_east);"), Forbidden, "bot.c:2: ");
    has_fault(&c("\n\nfor (volatile int i = 0;; i++) {}"), Fuel, "bot.c:4: ");
    has_fault(&c("void *volatile p = malloc(1 << 27);"), Memory, "bot.c:2: ");
    has_fault(
        &c("volatile int zero = 0;\nprintf(\"%d\", game_width(game) / zero);"),
        Error,
        "bot.c:3: division by zero",
    );
    has_fault(
        &c("volatile char big[1 << 21];\nbig[game_width(game)] = 1;"),
        Error,
        "over 1 MB of stack",
    );
    has_fault(&c("fopen(\"notes.txt\", \"r\");"), Error, "bot.c:2: bots cannot use files");
    has_fault(
        &c("\ngame_getHed(game);"),
        Load,
        "bot.c:3: call to undeclared function 'game_getHed'",
    );
    has_fault(&c("int system(const char *); system(\"\");"), Load, "`system` is not defined");
    let harness = Harness::new(&SNAKE);
    has_fault(
        &harness.alone(&bot("bot.c", "int main() {}"), 1),
        Load,
        "has no `void decide(Game game)`",
    );
    let beyond = bot("bot.cpp", "void decide(Game &game) {\ngame.setMove(game.legal().at(9)); }");
    has_fault(&harness.alone(&beyond, 1), Error, "bot.cpp:3: the bot aborted");
}

#[test]
#[ignore = "needs clang"]
fn the_compiler_reads_nothing_outside_the_submission() {
    let folder = tempfile::tempdir().unwrap();
    let secret = folder.path().join("secret.h");
    std::fs::write(&secret, "12345").unwrap();
    let secret = secret.display();
    let up = "../".repeat(12);
    for path in [format!("\"{secret}\""), format!("\"{up}{secret}\""), format!("<{up}{secret}>")] {
        for directive in ["include", "embed"] {
            has_fault(
                &c(&format!("int n[] = {{\n#{directive} {path}\n}};")),
                Load,
                "only its own files",
            );
        }
        assert_eq!(
            printed(&c(&format!("\n#if !__has_include({path})\nputs(\"no\");\n#endif"))),
            "no"
        );
    }
    let embedding = bot(
        "bot.c",
        &format!("__asm__(\".incbin \\\"{secret}\\\"\"); void decide(Game game) {{}}"),
    );
    has_fault(&Harness::new(&SNAKE).alone(&embedding, 1), Load, "inline assembly");
}

#[test]
#[ignore = "needs clang"]
fn a_bot_may_have_many_files_and_always_builds_the_same() {
    let mut submission = bot(
        "bot.c",
        "#include \"ai/help.h\"\nvoid decide(Game game) { printf(\"%s\", __TIME__); help(game); }",
    );
    for (path, text) in [
        ("agon.h", "#error a copy for other rules"),
        ("ai/help.h", "void help(Game game);"),
        ("ai/help.c", "#include \"../agon.h\"\nvoid help(Game game) {\ngame_setMove(game, 9); }"),
        ("old.c", "#include \"agon.h\"\nvoid decide(Game game) {}"),
    ] {
        submission.files.push((path.into(), text.into()));
    }
    let [first, second] =
        [(); 2].map(|()| agon_scripting::build(&submission, SNAKE.info()).unwrap());
    assert!(first == second);
    has_fault(&Harness::new(&SNAKE).alone(&first, 1), Illegal, "ai/help.c:3: ");
}

#[test]
#[ignore = "needs clang"]
fn clocks_and_random_numbers_follow_the_seed() {
    let text = r#"#include <time.h>
        void decide(Game game) { printf("%d %lld %lld", rand(), (long long)time(0), (long long)clock()); }"#;
    let harness = Harness::new(&SNAKE);
    let built = agon_scripting::build(&bot("bot.c", text), SNAKE.info()).unwrap();
    let [first, again, other] = [1, 1, 2].map(|seed| printed(&harness.alone(&built, seed)));
    assert_eq!(first, again);
    assert!(first.split(' ').zip(other.split(' ')).take(2).all(|(a, b)| a != b));
}

#[test]
#[ignore = "needs clang"]
fn a_search_may_be_cut_short_in_every_decision() {
    let text = r#"
        #include <map>
        void decide(Game &game) {
          game.setMove(game.randomMove());
          std::map<int, Game> tree;
          for (int i = 0;; i++) {
            tree.emplace(i, game.fork());
            if (rand() % 3 == 0) tree.erase(rand() % (i + 1));
          }
        }"#;
    let mut harness = Harness::new(&compile(
        source("snake").with("seats", 2).with("width", 99).with("height", 99),
    ));
    (harness.limits.fuel, harness.limits.memory) = (100_000, 8 << 20);
    let text = text.replace("game.randomMove()", "Direction(game.turns(game.me()) % 4)");
    let bot = harness.compile(&self::bot("bot.cpp", &text));
    harness.limits.steps = 400;
    for seat in harness.play(&[&bot, &bot], 1).seats {
        assert_eq!((seat.faults, seat.decisions.len()), (vec![], 200));
        assert!(seat.log[0].text.contains("starts afresh"));
    }
}
