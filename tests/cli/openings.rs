//! Bots that always choose alike, in a game without chance.

use serde_json::Value;

use crate::bots::{FIRST_MOVE, standing, words};
use crate::support::{Folder, assert_mentions};
use crate::tournament::tournament;

/// It counts its own turns, and fails unless the referee asks it in every one.
const LAST_MOVE: &str = "local turns = 0
function decide(game)
  turns = turns + 1
  assert(turns == (game.step + 1) // 2)
  return game.legal()[#game.legal()]
end";

fn bots() -> Folder {
    let folder = Folder::new();
    folder.write("bots/first.lua", FIRST_MOVE).write("bots/last.lua", LAST_MOVE);
    folder
}

fn width(standings: &Value) -> f64 {
    let row = standing(standings, "last");
    row["high"].as_f64().unwrap() - row["low"].as_f64().unwrap()
}

#[test]
fn openings_vary_the_matches_and_repeats_are_no_evidence() {
    let folder = bots();
    let run = |more| tournament(&folder, &format!("connect4 bots --seed 1 {more} --out out"));
    let varied = run("--rounds 40");
    assert!(varied["repeated"].as_u64() < Some(8) && width(&varied) < 200.0, "{varied}");
    assert_eq!(standing(&varied, "last")["forfeits"], 0);

    let (once, often) = (run("--rounds 1 --opening 0"), run("--rounds 40"));
    assert_eq!((&often["repeated"], width(&often)), (&78.into(), width(&once)));
    assert!(width(&once) > 400.0);
}

#[test]
fn a_match_with_an_opening_is_repeated_by_play_rerun_and_resume() {
    let folder = bots();
    tournament(&folder, "connect4 bots --rounds 1 --seed 1 --out out");
    let agon = |line: &str| folder.agon(&words(line));
    assert_mentions(&agon("replay out --match 1 --out a.replay").ok(), &["opening of 4 steps"]);
    let record = agon_runner::replays::read(&folder.path("a.replay")).unwrap().1.record;
    let [one, other] = [0, 1].map(|seat| format!("bots/{}.lua", record.seats[seat].bot));
    let played = agon(&format!("play connect4 {one} {other} --seed {} --json", record.seed)).json();
    assert_eq!(played["digest"], record.digest_text());
    let rerun = agon("rerun a.replay bots/last.lua").ok();
    assert_mentions(&rerun, &["after the opening", " 0 otherwise"]);

    folder.write("bots/last.lua", "function decide(g) return g.legal()[#g.legal()] end");
    let resumed = agon(&format!("resume a.replay --step 2 {one} {other} --json")).json();
    assert_eq!(resumed["digest"], record.digest_text());
    let realtime = format!("--seed {} --realtime --tick 5 --replay b.replay", record.seed);
    agon(&format!("play connect4 {one} {other} {realtime}")).ok();
    agon("replay b.replay").ok();
}

#[test]
fn compare_names_no_stronger_bot_from_two_matches_and_its_hint_keeps_the_opening() {
    let folder = bots();
    let compare = |more| {
        folder
            .agon(&words(&format!("compare connect4 bots/first.lua bots/last.lua --seed 1 {more}")))
    };
    let answer = compare("--opening 0 --json").json();
    assert_eq!((&answer["verdict"], &answer["matches"]), (&"unclear".into(), &2.into()));

    let text = compare("--max-matches 20").ok();
    let hint = text.lines().find(|line| line.starts_with("To see first lose")).unwrap();
    let (order, seed) = hint.split_once(" and --watch --seed ").unwrap();
    let [one, other] = if order.ends_with("last") { ["first", "last"] } else { ["last", "first"] };
    let line = format!("play connect4 bots/{one}.lua bots/{other}.lua --seed {seed}");
    assert_mentions(&folder.agon(&words(&line)).ok(), &["(last) wins", "opening of 4 steps"]);
}
