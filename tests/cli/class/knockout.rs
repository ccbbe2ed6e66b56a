//! `--format knockout`.

use serde_json::{Value, json};

use super::{assert_unpublished, classroom, files_in, says, tournament};
use crate::bots::words;
use crate::support::{Folder, assert_mentions};

const NAMES: [&str; 5] = ["babbage", "dijkstra", "hopper", "lovelace", "turing"];

/// In the order of [`NAMES`], the bots say these numbers.
fn class(numbers: [u8; 5]) -> Folder {
    let folder = classroom(&[]);
    rewrite(&folder, numbers);
    folder
}

fn rewrite(folder: &Folder, numbers: [u8; 5]) {
    for (name, number) in NAMES.iter().zip(numbers) {
        folder.write(&format!("bots/{name}.lua"), says(number));
    }
}

fn knockout(folder: &Folder, options: &str) -> Value {
    tournament(folder, &words(&format!("bots {options}"))).json()["knockout"].take()
}

/// Each tie's title, winner and number of matches.
fn ties(bracket: &Value) -> Vec<String> {
    let line = |tie: &Value| {
        let (title, winner) = (tie["title"].as_str().unwrap(), tie["winner"].as_str().unwrap());
        format!("{title}: {winner} in {}", tie["matches"].as_array().unwrap().len())
    };
    bracket["ties"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn a_knockout_follows_the_standings_under_aliases_and_changes_no_grade() {
    let folder = class([1, 2, 3, 4, 5]);
    tournament(&folder, &words("bots --aliases --rank 50 --works 50")).ok();
    let grades = files_in(&folder, "out/grades");
    let options = "--works 50 --rank 50";
    let bracket = knockout(&folder, &format!("--format knockout {options}"));
    let expected = [
        "Quarter-final: dijkstra in 3",
        "Semi-final: turing in 3",
        "Semi-final: lovelace in 3",
        "Final: turing in 3",
    ];
    assert_eq!(ties(&bracket), expected);
    assert_eq!(bracket["played_now"], 12);
    let [first, second] = [0, 1].map(|at| &bracket["ties"][0]["matches"][at]["bots"]);
    assert_eq!(*first, json!([second[1], second[0]]));
    assert_eq!(files_in(&folder, "out/grades"), grades);
    assert_eq!(files_in(&folder, "out/site/knockout").len(), 13);
    assert!(folder.read("out/site/index.html").contains("knockout/index.html"));
    assert_unpublished(&folder, &NAMES);

    let again = knockout(&folder, options);
    assert_eq!((&again["ties"], &again["played_now"]), (&bracket["ties"], &json!(0)));
    assert_eq!(ties(&knockout(&folder, "--top 2 --best-of 1")), ["Final: turing in 1"]);
    assert_eq!(files_in(&folder, "out/site/knockout").len(), 2);
    assert_eq!(knockout(&folder, "--format round-robin"), Value::Null);
    assert!(!folder.path("out/site/knockout").exists());
}

#[test]
fn another_folder_seeds_it_and_a_level_tie_goes_to_the_better_seed() {
    let folder = class([1, 2, 3, 4, 5]);
    tournament(&folder, &words("bots --aliases")).ok();
    std::fs::rename(folder.path("out"), folder.path("week")).unwrap();
    rewrite(&folder, [5, 1, 1, 3, 3]);
    let bracket = knockout(&folder, "--seeded-from week --elimination double --best-of 2 --top 3");
    assert_eq!(bracket["seeding"], json!(["turing", "lovelace", "hopper"]));
    let expected = [
        "Upper round 1: lovelace in 2",
        "Upper round 2: turing in 6",
        "Lower round 1: lovelace in 2",
        "Final: turing in 6",
    ];
    assert_eq!(ties(&bracket), expected);
    assert_eq!(bracket["ties"][3]["decided_by"], "seeding");
    assert!(!folder.path("out/grades").exists());
    assert_unpublished(&folder, &NAMES);
}

#[test]
fn a_final_that_the_lower_section_wins_is_played_again() {
    // The first seat always wins, so the lot for the seats decides a tie of one match.
    let folder = classroom(&[("bots/a.lua", &says(1)), ("bots/b.lua", &says(1))]);
    let rules = folder.read("higher.kif").replace("(<= (ahead ?r)", "(ahead a) (<= (unused ?r)");
    folder.write("higher.kif", rules);
    let mut lengths = std::collections::BTreeSet::new();
    for seed in 1..=8 {
        let line = format!(
            "tournament higher.kif bots --out out --rounds 1 --standings-only --json \
             --elimination double --best-of 1 --seed {seed}"
        );
        let bracket = folder.agon(&words(&line)).json()["knockout"].take();
        let ties = bracket["ties"].as_array().unwrap();
        assert_eq!(ties.len(), if ties[0]["winner"] == ties[1]["winner"] { 2 } else { 3 });
        assert_eq!(bracket["champion"], ties[ties.len() - 1]["winner"]);
        lengths.insert(ties.len());
    }
    assert_eq!(lengths.len(), 2);
}

#[test]
fn a_knockout_that_cannot_be_played_is_refused_before_anything_is_written() {
    let folder = class([1, 2, 3, 4, 5]);
    let refusal = tournament(&folder, &words("bots --seeded-from nowhere")).fails();
    assert_mentions(&refusal, &["nowhere"]);
    let refusal = tournament(&folder, &words("bots/turing.lua --format knockout")).fails();
    assert_mentions(&refusal, &["at least two bots"]);
    let rules = folder.read("higher.kif").replace("(role b)", "(role b) (role c)");
    folder.write("higher.kif", rules);
    let refusal = tournament(&folder, &words("bots --format knockout")).exits(2).stderr;
    assert_mentions(&refusal, &["a knockout needs two seats"]);
    assert!(!folder.path("out").exists());
}
