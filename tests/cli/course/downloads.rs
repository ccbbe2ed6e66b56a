//! Whose work a download holds, from one week to the next.

use super::*;
use crate::support::assert_mentions;

const WEEKS: &str = "works = 10
[assignments.week1]
sources = 'week1.zip'
[assignments.week2]
sources = 'week2.zip'
";

#[test]
fn without_a_roster_a_student_is_still_one_person_and_stays_so_when_one_comes() {
    let folder = course(WEEKS);
    folder.write("ai/roster.csv", "name,id\n");
    folder.write("ai/week1.zip", canvas(&[("lovelaceada_5001_1", 1), ("hoppergrace_5004_2", 2)]));
    folder.write("ai/week2.zip", canvas(&[("lovelaceada_LATE_5001_3", 3), ("babbage_7000_4", 4)]));
    let extension = "[[adjustment]]\nassignment = 'week2'\nextend = 2020-01-01\nreason = 'Ill'";
    folder.write("ai/adjustments.toml", format!("{extension}\nstudent = 'lovelacada'"));
    assert_mentions(&run(&folder, "").fails(), &["line 5", "did you mean `lovelaceada`?"]);
    assert!(!folder.path("ai/results/week1").exists());

    folder.write("ai/adjustments.toml", format!("{extension}\nstudent = 5001"));
    let scores = || {
        let term = run(&folder, "--json").json()["term"].take();
        (["5001", "5004", "7000"].map(|id| score(&term, id)), row(&term, "5001")["name"].clone())
    };
    assert_eq!(scores(), ([100.0, 50.0, 50.0], "lovelaceada".into()));
    let aliases = folder.read("ai/aliases.csv");
    folder.write("ai/roster.csv", ROSTER);
    assert_eq!(scores(), ([100.0, 50.0, 50.0], "Ada Lovelace".into()));
    assert_mentions(&folder.read("ai/aliases.csv"), &Vec::from_iter(aliases.lines()));
}

#[test]
fn a_wrong_download_can_be_forgotten_and_a_misspelt_one_changes_nothing() {
    let folder = course(WEEKS);
    folder.write("ai/week1.zip", canvas(&[("hoppergrace_5004_2", 2)])).write("ai/week_2.zip", "");
    assert_mentions(
        &run(&folder, "").fails(),
        &["course.toml, line 10", "did you mean `week_2.zip`?"],
    );
    assert!(!folder.path("ai/results/week1").exists());
    assert_eq!(score(&report(&folder, "week1")["grades"], "5004"), 10.0);

    folder.write("ai/week1.zip", canvas(&[("lovelaceada_5001_1", 1)]));
    let grades = report(&folder, "week1 --forget-downloads")["grades"].take();
    assert_eq!(["5001", "5004"].map(|id| score(&grades, id)), [10.0, 0.0]);
}

#[test]
fn namesakes_from_moodle_keep_their_own_work_in_a_second_download() {
    let folder = course("works = 10\n[assignments.week1]\nsources = 'week1'");
    let send = |participant: u8, bot: &str| {
        let _ = std::fs::remove_dir_all(folder.path("ai/week1"));
        folder.write(&format!("ai/week1/Wei Li_{participant}_assignsubmission_file/bot.lua"), bot);
        report(&folder, "")["grades"].take()
    };
    send(11, &says(1));
    let grades = send(12, "function decide(");
    assert_eq!(["Wei Li", "Wei Li (12)"].map(|id| score(&grades, id)), [10.0, 0.0]);
}
