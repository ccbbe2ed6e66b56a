//! What a later run leaves as it is.

use serde_json::json;

use super::*;
use crate::class::files_in;
use crate::support::assert_mentions;

fn with_three_bots() -> Folder {
    let folder = course("[assignments.week1]\nworks = 10\n");
    for (student, number) in [("5001", 1), ("5002", 2), ("5004", 3)] {
        submit(&folder, "week1", student, &says(number), "2020-01-01 10:00");
    }
    folder
}

#[test]
fn a_rerun_plays_only_a_changed_bots_matches_and_restores_lost_files() {
    let folder = with_three_bots();
    assert_eq!(report(&folder, "")["played_now"], 6);
    let written = files_in(&folder, "ai/results/week1/feedback");
    std::fs::remove_dir_all(folder.path("ai/results/week1/feedback/enigma")).unwrap();
    assert_eq!(report(&folder, "")["played_now"], 0);
    assert!(files_in(&folder, "ai/results/week1/feedback") == written);
    submit(&folder, "week1", "5003", &says(5), "2020-01-02 10:00");
    assert_eq!(report(&folder, "")["played_now"], 4);
}

#[test]
fn no_edit_changes_a_released_grade_unasked() {
    let folder = with_three_bots();
    let released = report(&folder, "week1 --release");
    let upload = folder.read("ai/results/week1/grades/grades.json");

    // New teams are for the next assignment.
    folder.write("ai/roster.csv", ROSTER.replace("5005,", "5005,Enigma"));
    assert_eq!(report(&folder, "")["pending"], json!([]));
    folder
        .write("ai/course.toml", folder.read("ai/course.toml").replace("works = 10", "works = 20"));
    run(&folder, "week1 --student Enigma --grade 3 --reason Copied").ok();
    let later = report(&folder, "");
    assert_eq!(later["grades"], released["grades"]);
    assert_eq!(folder.read("ai/results/week1/grades/grades.json"), upload);
    let to = |id| row(&later["pending"], id)["to"].as_f64().unwrap();
    assert_eq!(["5001", "5002", "5003", "5005"].map(to), [20.0, 3.0, 3.0, 0.0]);

    run(&folder, "--backup copy").ok();
    let restored = folder.agon(&["course", "copy", "--json"]).json()["assignments"][0].take();
    assert_eq!((&restored["grades"], &restored["played_now"]), (&later["grades"], &json!(0)));
}

#[test]
fn feedback_gives_away_neither_a_private_bot_nor_its_deals() {
    let folder = course("[assignments.week1]\nagainst = 'secret.lua'\nbeats = { secret = 10 }");
    folder.write("ai/secret.lua", says(2) + "-- the model solution");
    submit(&folder, "week1", "5001", &says(3), "2020-01-01 10:00");
    assert_eq!(score(&report(&folder, "week1 --release")["grades"], "5001"), 10.0);
    let feedback = files_in(&folder, "ai/results/week1/feedback/ada-lovelace");
    assert_mentions(&feedback["index.html"], &["your teacher's own bot"]);
    assert!(
        feedback
            .values()
            .all(|text| !text.contains("model solution") && !text.contains("grading-seed"))
    );
}

#[cfg(unix)]
#[test]
fn a_killed_run_loses_nothing() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let [killed, whole] = [(); 2].map(|()| with_three_bots());
    let mut command = Command::new(env!("CARGO_BIN_EXE_agon"));
    command.args(["course", "ai", "week1", "--release"]).current_dir(killed.path(""));
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.as_mut().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.contains("to play")));
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(
        report(&killed, "week1 --release")["grades"],
        report(&whole, "week1 --release")["grades"]
    );
}

#[test]
fn a_store_of_format_1_keeps_its_work_and_its_released_grades() {
    let folder = Folder::new();
    for name in ["course.toml", "roster.csv", "aliases.csv", "higher.kif", "results/course.sqlite"]
    {
        let path = crate::support::repository(&format!("tests/fixtures/course-1/{name}"));
        folder.write(&format!("ai/{name}"), std::fs::read(path).unwrap());
    }
    let week1 = report(&folder, "");
    let scores = ["5001", "5002", "5003", "5004", "5005"].map(|id| score(&week1["grades"], id));
    assert_eq!(scores, [58.67, 100.0, 100.0, 50.0, 0.0]);
    assert_eq!(row(&week1["pending"], "5005")["why"], "work was handed in");
    assert_eq!(folder.read("ai/results/week1/feedback/ada-lovelace/bot.lua"), says(2));
    assert_mentions(&folder.read("ai/results/week1/grades/canvas.csv"), &[",5004,,50"]);
}
