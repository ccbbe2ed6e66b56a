//! The second wall, tested on real processes.
#![cfg(target_os = "linux")]

use std::process::{Child, Command};

use serde_json::{Value, json};

use crate::bots::{DICE, ENDLESS, column, standing, words};
use crate::store::{await_some, start};
use crate::support::{Folder, assert_mentions};

/// So much that only the second wall can end a loop.
const NO_FUEL_LIMIT: &str = "--fuel 1000000000000000";

/// A run of `agon` that ends with the test, whatever happens.
struct Parent(Option<Child>);

impl Parent {
    /// A worker of this run, other than `old`, once a bot is deciding in it.
    fn busy_worker(&self, old: Option<u32>) -> u32 {
        let parent = self.0.as_ref().unwrap().id().to_string();
        await_some(|| {
            let ids = std::fs::read_dir("/proc").unwrap().flatten();
            let mut ids = ids.filter_map(|item| item.file_name().to_str()?.parse().ok());
            ids.find(|id| {
                Some(*id) != old && status(*id, "PPid") == Some(parent.clone()) && is_deciding(*id)
            })
        })
    }

    fn result(mut self) -> Value {
        let output = self.0.take().unwrap().wait_with_output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }
}

impl Drop for Parent {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            child.kill().unwrap();
            child.wait().unwrap();
        }
    }
}

fn status(process: u32, field: &str) -> Option<String> {
    let text = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    text.lines()
        .find_map(|line| Some(line.strip_prefix(field)?.strip_prefix(':')?.trim().to_owned()))
}

/// Reads the word that a worker keeps for its parent: the step, and above it 2 while a bot runs.
fn is_deciding(worker: u32) -> bool {
    let is_set_up = status(worker, "Name").is_some_and(|name| name == "agon-worker");
    let file = is_set_up.then(|| std::fs::read(format!("/proc/{worker}/fd/2")).ok()).flatten();
    let word = file.and_then(|bytes| bytes.first_chunk().copied()).map_or(0, u64::from_ne_bytes);
    word as u32 > 0 && (word >> 32) as u8 == 2
}

fn signal(process: u32, name: &str) {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -{name} {process}")])
            .status()
            .unwrap()
            .success()
    );
}

fn with_endless_bot() -> Folder {
    let folder = Folder::new();
    folder.write("endless.lua", ENDLESS).write("dice.lua", DICE);
    folder
}

/// Asserts that the second seat alone forfeited, in its first decision.
#[track_caller]
fn assert_second_seat_forfeits(result: &Value, kind: &str, why: &str) {
    let [innocent, guilty] = &result["seats"].as_array().unwrap()[..] else { panic!("two seats") };
    assert_eq!((&innocent["faults"], &innocent["rank"]), (&json!([]), &json!(1)));
    assert_eq!((&guilty["forfeit"], &guilty["stalled"]), (&json!(true), &json!(kind == "fuel")));
    assert_eq!(
        (column(&guilty["faults"], "kind"), column(&guilty["faults"], "step")),
        (vec![json!(kind)], vec![json!(2)])
    );
    assert_mentions(guilty["faults"][0]["message"].as_str().unwrap(), &[".lua", why]);
}

#[test]
fn a_worker_that_dies_once_costs_nobody_anything() {
    let folder = Folder::new();
    folder.write(
        "thinker.lua",
        "function decide(game) game.move = game.legal()[1] while true do end end",
    );
    let line = "play tictactoe thinker.lua random --fuel 50000000 --seed 1 --json";
    let parent = Parent(Some(start(&folder, line)));
    signal(parent.busy_worker(None), "KILL");
    assert_eq!(parent.result(), folder.agon(&words(line)).json());
}

#[test]
fn a_bot_whose_worker_dies_twice_in_one_decision_forfeits_there() {
    let folder = with_endless_bot();
    let line =
        format!("play connect4 dice.lua endless.lua {NO_FUEL_LIMIT} --replay a.replay --json");
    let parent = Parent(Some(start(&folder, &line)));
    let first = parent.busy_worker(None);
    // The other bot decides in microseconds; this waits until the endless one has taken over.
    let spinning = |worker| {
        await_some(|| {
            (std::fs::read(format!("/proc/{worker}/fd/2")).ok()?[0] == 2).then_some(worker)
        })
    };
    signal(spinning(first), "ABRT");
    signal(spinning(parent.busy_worker(Some(first))), "ABRT");
    assert_second_seat_forfeits(&parent.result(), "error", "SIGABRT");
    folder.agon(&words("replay a.replay")).ok();
}

#[test]
fn a_bot_whose_workers_are_killed_from_outside_is_never_charged() {
    let folder = with_endless_bot();
    for (mode, kills) in [("", 10), ("--realtime --tick 1000", 1)] {
        let line = format!("play connect4 endless.lua random {NO_FUEL_LIMIT} {mode}");
        let mut parent = Parent(Some(start(&folder, &line)));
        let mut last = None;
        for _ in 0..kills {
            let worker = parent.busy_worker(last);
            signal(worker, "KILL");
            last = Some(worker);
        }
        let output = parent.0.take().unwrap().wait_with_output().unwrap();
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(1), &[][..]));
        let errors = String::from_utf8_lossy(&output.stderr);
        assert_mentions(&errors, &["no bot is charged", "`endless`", "killed from outside"]);
    }
}

#[test]
fn a_bot_that_stalls_forfeits_and_is_flagged() {
    let line = format!("play connect4 dice.lua endless.lua {NO_FUEL_LIMIT} --stall 0.2 --json");
    assert_second_seat_forfeits(
        &with_endless_bot().agon(&words(&line)).json(),
        "fuel",
        "stalled for more than 0.2 s",
    );
}

#[test]
fn a_stalling_bot_costs_the_rest_of_a_tournament_nothing() {
    let folder = with_endless_bot();
    let run = |bots: &str, out: &str, stall: f64| {
        let options = format!(
            "{NO_FUEL_LIMIT} --stall {stall} --rounds 1 --seed 1 --works 1 --json --out {out}"
        );
        folder.agon(&words(&format!("tournament connect4 dice.lua random {bots} {options}"))).json()
    };
    let (with, without) = (run("endless.lua", "with", 0.05), run("", "without", 0.05));
    assert_eq!((&with["stalled"], &standing(&with, "endless")["forfeits"]), (&json!(4), &json!(4)));
    for bot in ["dice", "random"] {
        let wins = |standings| standing(standings, bot)["wins"].as_u64().unwrap();
        assert_eq!(
            (wins(&with), &standing(&with, bot)["forfeits"]),
            (wins(&without) + 2, &json!(0))
        );
    }
    let played_now = |stall| run("endless.lua", "with", stall)["played_now"].clone();
    assert_eq!([played_now(0.06), played_now(0.06)], [4, 0]);
}

#[test]
fn a_worker_is_confined_and_never_outlives_its_parent() {
    let folder = with_endless_bot();
    for stopped in [false, true] {
        let parent =
            Parent(Some(start(&folder, &format!("play snake endless.lua {NO_FUEL_LIMIT}"))));
        let worker = parent.busy_worker(None);
        assert_eq!(
            status(worker, "Seccomp").zip(status(worker, "NoNewPrivs")),
            Some(("2".into(), "1".into()))
        );
        let environment = std::fs::read(format!("/proc/{worker}/environ")).unwrap();
        assert!(!String::from_utf8_lossy(&environment).contains("CARGO_PKG_NAME"));
        if stopped {
            signal(worker, "STOP");
        }
        drop(parent);
        await_some(|| {
            status(worker, "State").is_none_or(|state| state.starts_with('Z')).then_some(())
        });
    }
}
