use std::ops::ControlFlow;

use agon_core::{Limits, Seed};
use agon_runner::bots::NamedBot;
use agon_runner::play::{MatchJob, Played, Setup, play_many};
use serde_json::{Value, json};

use crate::bots::{CAUTIOUS, DICE, FIRST_MOVE, column, standing, words};
use crate::play::BROKEN_RULES;
use crate::support::{Folder, assert_mentions};

/// A folder whose `bots/` has this many bots that move at random.
pub fn with_dice(count: usize) -> Folder {
    let folder = Folder::new();
    for bot in 0..count {
        folder.write(&format!("bots/d{bot:02}.lua"), DICE);
    }
    folder
}

/// The JSON of `agon tournament` with these arguments, and a rubric that plays no ladder.
pub fn tournament(folder: &Folder, arguments: &str) -> Value {
    folder.agon(&words(&format!("tournament {arguments} --works 1 --json"))).json()
}

#[test]
fn the_better_bot_wins_and_one_that_does_not_load_forfeits() {
    let folder = Folder::new();
    folder.write("bots/calm.lua", CAUTIOUS).write("bots/typo.lua", "function decide(");
    let arguments = "snake bots random --seats 2 --rounds 5 --seed 1 --out out";
    let standings = tournament(&folder, arguments);
    assert_eq!((&standings["matches"], &standings["played_now"]), (&json!(30), &json!(30)));
    let rows = &standings["standings"];
    assert_eq!(column(rows, "bot"), ["calm", "random", "typo"]);
    assert_eq!(column(rows, "rank"), [1, 2, 3]);
    assert_eq!(column(rows, "matches"), [20, 20, 20]);
    assert_eq!(column(rows, "wins"), [20, 10, 0]);
    assert_eq!(column(rows, "forfeits"), [0, 0, 20]);
    let table = folder.agon(&words(&format!("tournament {arguments}"))).ok();
    assert_mentions(&table, &["calm", "95% interval", "30 matches (0 played now)"]);
}

#[test]
fn the_number_of_jobs_changes_nothing() {
    let folder = with_dice(4);
    let with = |jobs| {
        tournament(&folder, &format!("snake bots --rounds 10 --seed 9 --jobs {jobs} --out {jobs}"))
    };
    let alone = with(1);
    assert_eq!((&alone["matches"], &with(3)), (&json!(4 * 3 * 10), &alone));
}

#[test]
fn no_seat_wins_measurably_more_among_identical_bots() {
    // Not through the command: its rotations would play each match of identical bots three times.
    let game = agon_runner::rules::load("snake", &[("target".to_owned(), "5".to_owned())]).unwrap();
    // A race for the vitamin, where a better place or an earlier turn would show the most.
    let racer = "function decide(game)
      local head, food = game.getHead(game.me), game.vitaminPos
      if food.x ~= head.x then return food.x > head.x and 'east' or 'west' end
      return food.y > head.y and 'north' or 'south'
    end";
    let bot = NamedBot::new("racer", agon_scripting::Submission::single("racer.lua", racer));
    let jobs = (0..10_000).map(|seed| ((), MatchJob::new(Seed(seed), vec![bot.clone(); 3])));
    let mut wins = [0.0_f64; 3];
    let count = |played: Played| {
        let ranks: Vec<u32> = played.record.seats.iter().map(|seat| seat.rank).collect();
        let firsts: Vec<usize> = (0..3).filter(|seat| ranks[*seat] == 1).collect();
        if let [winner] = firsts[..] {
            wins[winner] += 1.0;
        }
        ControlFlow::Continue(())
    };
    play_many(&game, Setup::in_process(Limits::DEFAULT), 2, jobs, |(), played| played, count)
        .unwrap();
    let expected = wins.iter().sum::<f64>() / 3.0;
    let chi_squared: f64 = wins.iter().map(|won| (won - expected).powi(2) / expected).sum();
    // With two degrees of freedom, fair seats pass 13.8 once in a thousand tries.
    assert!(expected > 3000.0 && chi_squared < 13.8, "{wins:?}");
}

#[test]
fn a_gauntlet_gives_equal_bots_equal_results() {
    let folder = with_dice(3);
    let standings =
        tournament(&folder, "snake bots --against random --rounds 20 --seed 4 --out out");
    assert_eq!(standings["matches"], 3 * 20 * 3);
    assert_eq!(standing(&standings, "random")["matches"], 3 * 20 * 3);
    let wins = |bot| standing(&standings, bot)["wins"].as_u64().unwrap();
    assert!(wins("d00") > 0 && wins("d00") == wins("d01") && wins("d00") == wins("d02"));
    folder.agon(&words("tournament snake bots --format gauntlet --out other")).exits(2);
}

#[test]
fn too_many_combinations_become_a_balanced_draw_that_a_latecomer_leaves_standing() {
    let folder = with_dice(24);
    let arguments = "snake bots --rounds 1 --set rounds=5 --out out";
    let before = tournament(&folder, arguments);
    assert_eq!(column(&before["standings"], "matches"), [30; 24]);
    folder.write("bots/late.lua", DICE);
    let after = tournament(&folder, arguments);
    assert_eq!(
        (&after["played_now"], &standing(&after, "late")["matches"]),
        (&json!(30), &json!(30))
    );
    assert_eq!(after["matches"], 240 + 30);
}

#[test]
fn a_settings_file_says_what_the_command_line_can() {
    let folder = with_dice(3);
    let settings = "\u{feff}# Semaine 3 à Genève\r\ngame = 'snake'\r\nsources = ['../bots', 'random']\r\n\
                    out = 'results'\r\nseats = 2\r\nrounds = 7\r\nseed = 11\r\nmatch_fuel = 90_000\r\n\
                    [set]\r\nwidth = 9\r\nheight = 30";
    folder.write("course/week.toml", settings);
    let typed = "snake bots random --seats 2 --rounds 2 --seed 11 --match-fuel 90000 --set width=9 \
                 --set height=8 --out typed";
    let from_file = tournament(&folder, "--settings course/week.toml --rounds 2 --set height=8");
    assert_eq!(from_file, tournament(&folder, typed));
    assert!(folder.path("course/results/results.sqlite").exists());

    for (text, parts) in [
        ("runds = 3", ["no setting called `runds`", "did you mean `rounds`?"]),
        ("rounds = 'many'", ["'many'", "--rounds"]),
        ("seed = 1\nrounds 3", ["line 2", "rounds 3"]),
    ] {
        let run = folder
            .write("bad.toml", text)
            .agon(&words("tournament snake bots --out x --settings bad.toml"));
        assert_mentions(&run.fails(), &["bad.toml", parts[0], parts[1]]);
    }
}

#[test]
fn impossible_tournaments_are_refused_before_anything_is_written() {
    let folder = with_dice(2);
    let refusal = |arguments: &str, code| {
        folder.agon(&words(&format!("tournament {arguments} --out out"))).exits(code).stderr
    };
    assert_mentions(&refusal("snake bots/d00.lua --works 1", 1), &["at least 2", "there are 1"]);
    assert_mentions(&refusal("snake bots --seats 9", 2), &["snake has 2 to 8 seats, not 9"]);
    assert_mentions(&refusal("snake bots --rounds 4000000000", 1), &["fewer --rounds"]);
    assert_mentions(&refusal("snake bots --shard 1/2", 2), &["--seed"]);
    assert_mentions(&refusal("snake bots --seed 1 --shard 0/2", 2), &["I from 1 to N"]);
    assert!(!folder.path("out").exists());
}

#[test]
fn matches_in_which_the_rules_fail_count_for_nobody() {
    let folder = Folder::new();
    folder.write("broken.asm", BROKEN_RULES).write("first.lua", FIRST_MOVE);
    let run = folder
        .agon(&words(
            "tournament broken.asm first.lua random --rounds 2 --works 1 --out out --json",
        ))
        .exits(1);
    assert_mentions(&run.stderr, &["broken.asm:6", "failed in 4 matches", "--match 1"]);
    let standings: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(
        (&standings["void"], column(&standings["standings"], "matches")),
        (&json!(4), vec![json!(0); 2])
    );
}
