//! What a seat cannot see makes no difference to its bot.

use agon_core::FaultKind::{Error, Forbidden};
use agon_core::{Language, Source};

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
    let [low, high] = [2, 8].map(|secret| Table::new(&auction(secret, GUESS)).alone(&spy, 1));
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
            let table = Table::new(&auction(secret, guess));
            table.play(&[&table.bundled(name), &table.bundled("random")], 1).seats.swap_remove(0)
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
