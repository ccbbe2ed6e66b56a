//! Private state that a look-ahead would give away, and private state that it may use.

use crate::compile;

/// A game of eight moves by two seats, in which `x` is private and counts for the score.
fn game(declarations: &str, rule: &str) -> String {
    format!(
        "module Game
           seats 2
           public dynamic round : 0..8 = 0
           public dynamic shown : 0..99 = 0
           dynamic x : 0..99 = 0
           controlled pick : Seat -> 1..9
           {declarations}
           agent for each Seat round := round + 1, {rule} end
           terminal = round = 8
           score(s) = x
         end"
    )
}

fn leak(text: &str) -> Option<String> {
    let game = compile(text).unwrap_or_else(|mistakes| panic!("{mistakes}"));
    game.look_ahead_leak().map(|leak| leak.message)
}

const DRAW: &str = "init choose n in 1..9 do x := n end end";
const CARD: &str = "hidden dynamic card : 1..9 = 1
    action deal := choose n in 1..9 do card := n end
    init deal end";

#[test]
fn a_private_value_that_a_seat_cannot_work_out_is_a_leak() {
    let guessed = format!("{CARD} guess for v deal end");
    let hinted = format!("{DRAW} public isOdd = x mod 2 = 1");
    let (chance, moved) = ("chance", "another seat's move");
    for (cause, declarations, rule) in [
        (chance, DRAW, "skip"),
        (chance, &hinted, "skip"),
        (chance, "init choose a in 1..99, b in 1..99 do shown := a, x := b end end", "skip"),
        (chance, "", "if round = 5 then choose n in 1..2 do if n = 1 then x := 7 end end end"),
        (
            chance,
            "dynamic t : 0..9 = 0  twice = 2 * t",
            "seq choose n in 1..9 do t := n end; x := twice; t := 0 end",
        ),
        // Random play never gets to these.
        (chance, "keep(v) := x := v", "if shown = 1 then choose n in 1..9 do keep(n) end end"),
        (chance, "", "choose n in 1..1000000000 do if n = 77 then x := 1 end end"),
        (moved, "", "if shown = 1 then x := pick(self) end"),
        // It gets only to their harmless updates.
        (chance, "", "if shown = 1 then choose n in 1..9 do x := n end else x := round end"),
        (moved, "", "if shown = 1 then x := pick(self) else x := round end"),
        ("hidden state", &guessed, "if shown = 1 then x := card else x := round end"),
        (moved, "", "if round = 0 then x := pick(self) else shown := pick(self) end"),
        (moved, "", "if pick(self) > 4 then x := x + 1 end"),
        (moved, "", "x := pick(self), shown := pick(self) / 5"),
        ("hidden state", &guessed, "if round = 4 and card > 4 then x := 1 end"),
    ] {
        let expected = format!("a bot that looks ahead would learn `x`, which depends on {cause}");
        assert_eq!(leak(&game(declarations, rule)), Some(expected), "{declarations} {rule}");
    }
}

#[test]
fn a_private_value_that_follows_from_what_a_seat_sees_is_none() {
    let guessed = format!("{CARD} guess for v deal end");
    let redrawn = format!("{CARD} {DRAW} guess for v deal, choose n in 1..9 do x := n end end");
    for (declarations, rule) in [
        ("", "x := x + round"),
        ("", "x := pick(self), shown := shown + pick(self)"),
        ("", "choose n in 1..6 do x := n, shown := shown + n end"),
        ("", "seq choose n in 1..6 do x := n end; shown := x; x := 0 end"),
        ("", "if round = 7 then choose n in 1..6 do x := n + pick(self) end end"),
        (
            "dynamic drawn : 1..9  observer draw text(at: (1, 1), text: drawn) end",
            "drawn := pick(self)",
        ),
        (
            "dynamic mover : Seat  acting = {mover}  init choose s in Seat do mover := s end end",
            "mover := next(mover)",
        ),
        (&format!("{DRAW} public is(n : 1..9) = x = n"), "skip"),
        (&format!("{DRAW} legal(s, n) = n <= x"), "skip"),
        (&guessed, "if round = 4 then x := card, shown := card end"),
        (&redrawn, "skip"),
        ("", "choose n in round..round do x := n end"),
        (&guessed, "if round = 7 then x := card else x := round end"),
        ("", "if round = 7 then choose n in 1..6 do x := n end else x := round end"),
        // Without a guess there is no look-ahead.
        (CARD, "x := card"),
    ] {
        assert_eq!(leak(&game(declarations, rule)), None, "{declarations} {rule}");
    }
}

#[test]
fn a_move_that_the_controlled_function_keeps_is_a_leak_if_it_still_counts() {
    let kept = game("", "skip").replace("Seat -> 1..9", "Seat -> 1..9 = 1");
    assert_eq!(leak(&kept), None);
    let bid = kept.replace("score(s) = x", "score(s) = pick(s)");
    assert!(leak(&bid).unwrap().contains("`pick`"));
}

#[test]
fn the_message_gives_a_cure_that_works() {
    let text = game(DRAW, "skip");
    let leaking = compile(&text).unwrap();
    let message = leaking.look_ahead_leak().unwrap().render(&leaking.info().source.files);
    assert!(message.contains("write `hidden` in front") && message.contains("x := n"), "{message}");
    for word in ["hidden", "public"] {
        assert_eq!(leak(&text.replace("dynamic x", &format!("{word} dynamic x"))), None);
    }
}

#[test]
fn no_bundled_game_leaks() {
    for name in agon_games::names() {
        let Some(file) = crate::bundled(name) else { continue };
        assert_eq!(leak(&file.text), None, "{name}");
    }
    // Here a seat can crash while the match goes on.
    let tron = crate::source(&crate::bundled("tron").unwrap().text).with("seats", 4);
    assert_eq!(agon_asm::compile(tron, &mut crate::bundled).unwrap().look_ahead_leak(), None);
}
