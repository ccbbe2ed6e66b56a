//! `agon bench`, and the random playouts that it times.

use std::time::Duration;

use agon_core::{Chance, Language, Limits, Seed, Source};

use crate::support::{agon, shared};

/// Each game's mean length under uniformly random play, that length's standard deviation, and the
/// game's names in ASM and among the public GDL sheets. Reversi's passes count as steps.
const LENGTHS: [(f64, f64, &str, &str); 4] = [
    (7.63, 1.3, "tictactoe", "ticTacToe"),
    (21.3, 7.4, "connect4", "connect4"),
    (64.1, 17.0, "breakthrough", "breakthrough"),
    (60.4, 1.3, "reversi", "reversi"),
];

fn assert_mean_length(game: &str, length: f64, deviation: f64) {
    const PLAYOUTS: u32 = 4096;
    let mut machine = agon_runner::rules::load(game, &[]).unwrap().machine();
    machine.start(&mut Chance::of_match(Seed(0))).unwrap();
    for batched in [false, true] {
        let stream = &mut Seed(0).stream("test", 0);
        let played = machine.playouts(PLAYOUTS.into(), Limits::DEFAULT.steps, batched, stream);
        let mean = played.unwrap().steps as f64 / f64::from(PLAYOUTS);
        // Four standard errors, and the rounding of the known length.
        let tolerance = 4.0 * deviation / f64::from(PLAYOUTS).sqrt() + 0.05;
        assert!((mean - length).abs() < tolerance, "{game}, batched: {batched}: {mean}");
    }
}

#[test]
fn playouts_of_asm_rules_have_the_known_mean_lengths() {
    for (length, deviation, game, _) in LENGTHS {
        assert_mean_length(game, length, deviation);
    }
}

#[test]
#[ignore = "needs AGON_SHARED"]
fn playouts_of_gdl_sheets_have_them_too() {
    for (length, deviation, _, sheet) in LENGTHS {
        assert_mean_length(&shared(&format!("gdl/games/{sheet}.kif")), length, deviation);
    }
}

#[test]
fn every_timed_match_has_an_initial_state_of_its_own() {
    let rules = "module Countdown
          seats 1
          public dynamic left : 0..17
          dynamic dealt : 0..1 = 0
          init choose n in 1..17 do left := n end, dealt := dealt + 1 end
          controlled go : Seat -> Bool
          agent for each Seat left := left - 1 end
          terminal = left = 0
          score(s) = dealt
        end";
    let game = agon_runner::rules::compile(Source::new(Language::Asm, "c.asm", rules)).unwrap();
    let stream = &mut Seed(0).stream("test", 0);
    let played = game.machine().random_matches(4096, 100, false, stream).unwrap();
    assert_eq!(played.points, [4096]);
    // Four standard errors of a length that is even over 1..17.
    assert!((played.steps as f64 / 4096.0 - 9.0).abs() < 0.31, "{played:?}");

    let timed = agon_runner::bench::measure(&*game, Duration::from_millis(50), true).unwrap();
    let tolerance = 5.0 * 4.9 / (timed.playouts as f64).sqrt();
    assert!((timed.mean_length() - 9.0).abs() < tolerance, "{timed:?}");
}

#[test]
fn bench_reports_rates_that_agree_with_its_mean_length() {
    for game in ["tictactoe", "tictactoe_gdl"] {
        for batch in [&[][..], &["--batch"]] {
            let rates =
                agon(&[&["bench", game, "--seconds", "0.1", "--json"], batch].concat()).json();
            let [playouts, steps, mean] =
                ["playouts_per_second", "steps_per_second", "mean_length"]
                    .map(|name| rates[name].as_f64().unwrap());
            assert!((5.0..=9.0).contains(&mean), "{game}: {rates}");
            assert!((steps / playouts / mean - 1.0).abs() < 1e-9, "{rates}");
        }
    }
}
