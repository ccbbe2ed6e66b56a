//! A tournament's folder: going on after a change, a kill or a full disk, and shards.

use std::process::{Child, Command, Stdio};

use agon_tournament::Results;
use serde_json::{Value, json};

use crate::bots::{FIRST_MOVE, column, standing, words};
use crate::support::{Folder, Run, assert_mentions, repository};
use crate::tournament::{tournament, with_dice};

/// Starts `agon` without waiting for it.
pub fn start(folder: &Folder, line: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_agon"));
    command.current_dir(folder.path("")).args(words(line));
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Waits until `found` gives something.
#[track_caller]
pub fn await_some<T>(mut found: impl FnMut() -> Option<T>) -> T {
    for _ in 0..120_000 {
        match found() {
            Some(value) => return value,
            None => std::thread::sleep(std::time::Duration::from_millis(1)),
        }
    }
    panic!("it never happened");
}

fn stored(folder: &Folder) -> Option<u64> {
    let mut count = 0;
    Results::open(&folder.path("out")).ok()?.outcomes(|_| count += 1).ok()?;
    Some(count)
}

/// The standings as they would be had this run played every match.
fn as_if_unbroken(mut standings: Value) -> Value {
    standings["played_now"] = standings["matches"].clone();
    standings
}

#[test]
fn only_the_matches_of_a_new_or_changed_bot_are_played() {
    let folder = with_dice(3);
    let run = || tournament(&folder, "connect4 bots --out out");
    let first = run();
    assert_eq!((&first["played_now"], &run()["played_now"]), (&json!(300), &json!(0)));

    folder.write("bots/a-new-one.lua", FIRST_MOVE);
    let added = run();
    assert_eq!((&added["matches"], &added["played_now"]), (&json!(600), &json!(300)));

    let original = folder.read("bots/d01.lua");
    let changed = tournament(folder.write("bots/d01.lua", FIRST_MOVE), "connect4 bots --out out");
    assert_eq!(changed["played_now"], standing(&changed, "d01")["matches"]);
    let seed = first["seed"].as_str().unwrap();
    let fresh =
        tournament(&folder, &format!("connect4 bots --rounds 50 --seed {seed} --out fresh"));
    assert_eq!(as_if_unbroken(changed), fresh);

    // Neither another bot nor another game in the same folder has lost anything.
    tournament(folder.write("bots/d01.lua", original), "tictactoe bots --out out");
    let restored = run();
    assert_eq!((&restored["played_now"], &restored["standings"]), (&json!(0), &added["standings"]));
}

#[test]
fn the_rounds_of_a_small_trial_are_not_kept_for_a_whole_class() {
    let folder = with_dice(11);
    let matches =
        |bots| tournament(&folder, &format!("tictactoe {bots} --out out"))["matches"].clone();
    assert_eq!([matches("bots/d00.lua bots/d01.lua"), matches("bots")], [2 * 100, 110 * 10]);
}

#[test]
fn any_match_can_be_taken_out_and_is_what_play_gives() {
    let folder = with_dice(3);
    tournament(&folder, "snake bots --rounds 3 --seed 2 --out out");
    folder.agon(&words("replay out --match 8 --out eighth.replay")).ok();
    let record = agon_runner::replays::read(&folder.path("eighth.replay")).unwrap().1.record;
    let bots: String = record.seats.iter().map(|seat| format!("bots/{}.lua ", seat.bot)).collect();
    folder
        .agon(&words(&format!("play snake {bots} --seed {} --replay again.replay", record.seed)))
        .ok();
    assert_eq!(agon_runner::replays::read(&folder.path("again.replay")).unwrap().1.record, record);
    assert_mentions(&folder.agon(&words("replay out --match 10")).fails(), &["no match 10"]);
    assert_mentions(&folder.agon(&words("replay out")).exits(2).stderr, &["--match"]);
}

#[test]
fn killed_at_any_moment_it_goes_on_to_the_same_standings() {
    let folder = with_dice(4);
    let arguments = "connect4 bots --rounds 1000 --seed 3 --jobs 1";
    let mut chance = agon_core::Seed(3).stream("kills", 0);
    for kill in 0..8 {
        let before = stored(&folder);
        let mut run = start(&folder, &format!("tournament {arguments} --works 1 --out out"));
        // Half of the kills come after a commit, and the others wherever they fall.
        if kill % 2 == 1 {
            await_some(|| {
                (stored(&folder) > before || run.try_wait().unwrap().is_some()).then_some(())
            });
        }
        std::thread::sleep(std::time::Duration::from_millis(chance.below(if kill == 1 {
            1
        } else {
            200
        })));
        run.kill().unwrap();
        run.wait().unwrap();
    }
    let kept = stored(&folder).unwrap();
    let resumed = tournament(&folder, &format!("{arguments} --out out"));
    assert_eq!(resumed["played_now"], 12_000 - kept);
    assert_eq!(
        as_if_unbroken(resumed),
        tournament(&folder, &format!("{arguments} --jobs 2 --out whole").replace("--jobs 1", ""))
    );
}

#[test]
fn a_second_run_in_the_same_folder_is_turned_away() {
    let folder = with_dice(2);
    let mut first = start(&folder, "tournament connect4 bots --rounds 200000 --jobs 1 --out out");
    await_some(|| Results::open(&folder.path("out")).ok());
    let second = folder.agon(&words("tournament tictactoe bots --out out"));
    let still_runs = first.try_wait().unwrap().is_none();
    first.kill().unwrap();
    first.wait().unwrap();
    assert_mentions(&second.fails(), &["another run is using this folder"]);
    assert!(still_runs);
    assert_eq!(Results::open(&folder.path("out")).unwrap().plan().source.name(), "connect4");
}

#[cfg(unix)]
#[test]
fn a_full_disk_loses_nothing() {
    let folder = with_dice(2);
    tournament(&folder, "connect4 bots --rounds 50 --seed 1 --out out");
    let arguments = "connect4 bots --rounds 2000 --seed 1";
    // No file may grow past 1000 blocks of 512 bytes, and a write that would make it fails.
    let script = format!(
        "trap '' XFSZ; ulimit -f 1000; exec \"$0\" tournament {arguments} --works 1 --out out"
    );
    let mut shell = assert_cmd::Command::new("sh");
    shell.current_dir(folder.path("")).args(["-c", &script, env!("CARGO_BIN_EXE_agon")]);
    assert_mentions(&Run::of(&mut shell).fails(), &["results.sqlite", "make room on the disk"]);
    let resumed = tournament(&folder, &format!("{arguments} --out out"));
    assert!((1..=3900).contains(&resumed["played_now"].as_u64().unwrap()));
    assert_eq!(as_if_unbroken(resumed), tournament(&folder, &format!("{arguments} --out whole")));
}

#[test]
fn shards_merge_to_the_standings_of_one_run() {
    let folder = with_dice(4);
    let arguments = "snake bots --rounds 5 --seed 8";
    let shard =
        |shard, out| tournament(&folder, &format!("{arguments} --shard {shard} --out {out}"));
    assert_eq!(shard("1/3", "out")["played_now"], 20);
    shard("3/3", "elsewhere");
    let gaps = folder.agon(&words("merge out elsewhere")).fails();
    assert_mentions(&gaps, &["20 matches are missing", "--shard 2/3 to"]);
    assert_eq!(
        (&shard("1/3", "out")["played_now"], &shard("2/3", "out")["played_now"]),
        (&json!(0), &json!(20))
    );
    let merged = folder.agon(&words("merge out --json")).json();
    assert_eq!(as_if_unbroken(merged), tournament(&folder, &format!("{arguments} --out whole")));
}

#[test]
fn shards_of_different_tournaments_do_not_merge() {
    let folder = with_dice(2);
    tournament(&folder, "connect4 bots --rounds 2 --seed 1 --shard 1/2 --out out");
    let refusal = |arguments: &str| {
        tournament(&folder, &format!("connect4 bots --rounds 2 {arguments} --shard 2/2 --out out"));
        folder.agon(&words("merge out")).fails()
    };
    assert_mentions(&refusal("--seed 2"), &["shard-1-of-2", "shard-2-of-2", "their seed"]);
    assert_mentions(&refusal("--seed 1 --set rows=5"), &["parameters"]);
    folder.write("bots/d01.lua", FIRST_MOVE);
    assert_mentions(&refusal("--seed 1"), &["the bot `d01`"]);
    assert_mentions(&folder.agon(&words("merge bots")).fails(), &["no shards"]);
}

#[test]
fn a_file_that_is_no_store_of_this_version_is_left_alone() {
    let folder = with_dice(2);
    tournament(&folder, "tictactoe bots --rounds 1 --out out");
    let mut newer = std::fs::read(folder.path("out/results.sqlite")).unwrap();
    // SQLite keeps `user_version` in bytes 60 to 63 of its header.
    newer[63] = 99;
    for (bytes, cause) in
        [(newer, "format version 99"), (vec![b'x'; 5000], "not an Agon result store")]
    {
        folder.write("out/results.sqlite", &bytes);
        assert_mentions(
            &folder.agon(&words("tournament tictactoe bots --out out")).fails(),
            &[cause],
        );
        assert!(std::fs::read(folder.path("out/results.sqlite")).unwrap() == bytes);
    }
}

#[test]
fn an_emptied_or_truncated_store_is_no_fresh_start() {
    let folder = with_dice(2);
    tournament(&folder, "tictactoe bots --rounds 50 --out out");
    let whole = std::fs::read(folder.path("out/results.sqlite")).unwrap();
    for (length, cause) in [(0, "is empty"), (100, "cut short"), (whole.len() / 2, "cut short")] {
        folder.write("out/results.sqlite", &whole[..length]);
        for line in ["tournament tictactoe bots --out out", "merge out", "replay out --match 1"] {
            assert_mentions(&folder.agon(&words(line)).fails(), &[cause, "Restore it"]);
        }
        assert!(std::fs::read(folder.path("out/results.sqlite")).unwrap() == whole[..length]);
    }
}

/// Flips a bit in the record of the first match of the store at `path`.
fn damage_first_match(folder: &Folder, path: &str) {
    let digest = Results::open(&folder.path(path)).unwrap().outcome(1).unwrap().digest.unwrap();
    let mut bytes = std::fs::read(folder.path(path)).unwrap();
    // A summary ends with the digest, and the record follows it.
    let places = (0..bytes.len()).filter(|at| bytes[*at..].starts_with(&digest));
    for at in Vec::from_iter(places) {
        bytes[at + 20] ^= 4;
    }
    folder.write(path, bytes);
}

#[test]
fn a_damaged_match_is_named_and_played_again() {
    let folder = with_dice(2);
    // Two equal bots would play the same match from both sides.
    folder.write("bots/d01.lua", FIRST_MOVE);
    let line = "tournament snake bots --rounds 3 --seed 1 --standings-only --json --out";
    let whole = folder.agon(&words(&format!("{line} out"))).json();
    damage_first_match(&folder, "out/results.sqlite");
    assert_mentions(&folder.agon(&words("replay out --match 1")).fails(), &["is damaged"]);
    let again = folder.agon(&words(&format!("{line} out")));
    assert_mentions(&again.stderr, &["results.sqlite is damaged: 1 match has to be played again"]);
    let again = again.json();
    assert_eq!((&again["played_now"], &again["standings"]), (&json!(1), &whole["standings"]));

    folder.agon(&words(&format!("{line} parts --shard 1/1"))).ok();
    damage_first_match(&folder, "parts/shard-1-of-1.sqlite");
    let refusal = folder.agon(&words("merge parts")).fails();
    assert_mentions(&refusal, &["shard-1-of-1.sqlite is damaged", "Play --shard 1/1"]);
}

#[test]
fn a_store_of_each_format_opens_whole_and_reading_leaves_it_as_it_is() {
    for version in 1..=agon_tournament::STORE_VERSION {
        let path = repository(&format!("tests/fixtures/store-{version}/results.sqlite"));
        let (folder, store) = (Folder::new(), std::fs::read(path).unwrap());
        assert_holds_the_nim_tournament(folder.write("out/results.sqlite", &store));
        assert!(std::fs::read(folder.path("out/results.sqlite")).unwrap() == store);

        let as_a_shard = Folder::new();
        assert_holds_the_nim_tournament(as_a_shard.write("out/shard-1-of-1.sqlite", &store));
    }
}

fn assert_holds_the_nim_tournament(folder: &Folder) {
    let standings = folder.agon(&words("merge out --json")).json();
    let rows = &standings["standings"];
    assert_eq!((&standings["matches"], &standings["decisions"]), (&json!(12), &json!(83)));
    assert_eq!(column(rows, "bot"), ["three", "one", "oops"]);
    assert_eq!(column(rows, "wins"), [7, 5, 0]);
    assert_eq!(column(rows, "forfeits"), [0, 0, 7]);

    let results = Results::open(&folder.path("out")).unwrap();
    assert!(results.plan().parameters.contains(&("most".to_owned(), "15".to_owned())));
    let verified = |number| {
        let replay = results.replay(&results.outcome(number).unwrap()).unwrap();
        agon_runner::replays::verify(replay, &folder.path("out")).unwrap().1.record
    };
    let records = Vec::from_iter((1..=12).map(verified));
    assert_eq!(records[0].digest_text(), "3567b30250de7a41f9260a0c1576de64");
    let seats = || records.iter().flat_map(|record| &record.seats);
    let logs = seats().flat_map(|seat| &seat.log).filter(|line| line.text.starts_with("left"));
    let faults = seats().flat_map(|seat| &seat.faults);
    let faults = faults.filter(|fault| fault.to_string().starts_with("oops.lua:2: attempt"));
    let marks = seats().flat_map(|seat| &seat.marks);
    assert_eq!([logs.count(), marks.count(), faults.count()], [28, 28, 23]);
}
