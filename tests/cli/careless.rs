//! Bots that loop, hoard memory, cheat or depend on chance. Each one's first line says what its
//! first fault must be.

use serde_json::{Value, json};

use crate::bots::{CAUTIOUS, column, standing, words};
use crate::support::{Folder, shared};

/// Each careless bot's file name and text.
fn careless_bots() -> Vec<(String, String)> {
    let files =
        std::fs::read_dir(shared("careless-bots")).unwrap().map(|item| item.unwrap().path());
    let bots = files.filter(|path| path.extension().is_some_and(|ending| ending != "md"));
    let read = |path: std::path::PathBuf| {
        (
            path.file_name().unwrap().to_str().unwrap().to_owned(),
            std::fs::read_to_string(&path).unwrap(),
        )
    };
    let bots: Vec<_> = bots.map(read).collect();
    assert!(!bots.is_empty());
    bots
}

#[test]
#[ignore = "needs AGON_SHARED"]
fn each_ends_as_it_says_and_harms_nobody() {
    let folder = Folder::new();
    folder.write("calm.lua", CAUTIOUS);
    for (file, text) in careless_bots() {
        let (_, expected) = text.lines().next().unwrap().split_once("expect: ").unwrap();
        let play = || folder.agon(&["play", "snake", &file, "calm.lua", "--seed", "1", "--json"]);
        folder.write(&file, &text);
        let run = play().exits(i32::from(expected == "load"));
        assert_eq!(run.stdout, play().stdout, "{file}");
        let seats = &serde_json::from_str::<Value>(&run.stdout).unwrap()["seats"];
        let kind = seats[0]["faults"][0]["kind"].as_str().unwrap_or("none");
        assert!(
            expected.split(" or ").any(|allowed| allowed == kind),
            "{file}: {}",
            seats[0]["faults"]
        );
        assert_eq!(
            (&seats[0]["stalled"], &seats[1]["faults"]),
            (&json!(false), &json!([])),
            "{file}"
        );
    }
}

#[test]
#[ignore = "needs AGON_SHARED"]
fn a_tournament_of_them_all_is_the_same_every_time() {
    let folder = Folder::new();
    let bots = careless_bots();
    for (file, text) in &bots {
        folder.write(&format!("bots/{file}"), text);
    }
    folder.write("bots/calm.lua", CAUTIOUS);
    let run = |jobs: u32, out: &str| {
        // With the usual fuel, the bots that spend it all keep an unoptimised build busy for minutes.
        let options = "--format draw --rounds 1 --seats 2 --seed 1 --fuel 100000 --works 1";
        let options = format!("{options} --jobs {jobs} --out {out}");
        folder.agon(&words(&format!("tournament snake bots greedy {options} --json"))).json()
    };
    let standings = run(2, "first");
    assert_eq!(column(&standings["standings"], "bot").len(), bots.len() + 2);
    assert_eq!(
        (&standing(&standings, "calm")["forfeits"], &standings["stalled"]),
        (&json!(0), &json!(0))
    );
    assert_eq!((&run(2, "second"), &run(1, "alone")), (&standings, &standings));
}
