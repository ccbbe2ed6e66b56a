//! The right grade for the right person: ids, the roster, and second downloads.

use super::*;
use crate::support::assert_mentions;

fn with_bots(names: &[&str]) -> Folder {
    let folder = classroom(&[]);
    for name in names {
        folder.write(name, says(1));
    }
    folder
}

/// The rows of `canvas.csv`.
fn canvas_rows(folder: &Folder) -> Vec<String> {
    folder.read("out/grades/canvas.csv").lines().skip(1).map(str::to_owned).collect()
}

#[test]
fn a_groups_number_is_not_taken_for_a_canvas_id() {
    let folder = with_bots(&[
        "hw/team_101_5001_90001_bot.lua",
        "hw/team_102_5002_90002_bot.lua",
        "hw/team_5_85006_70006_bot.lua",
    ]);
    graded(&folder, &["hw"]);
    assert_eq!(
        canvas_rows(&folder),
        ["team_101,5001,,10", "team_102,5002,,10", "team_5,85006,,10"]
    );
}

#[test]
fn an_id_that_cannot_be_told_waits_for_the_roster() {
    let folder = with_bots(&["hw/cs_1010_5001_90001_bot.lua", "hw/bob_5002_90002_2027_bot.lua"]);
    assert_mentions(&graded(&folder, &["hw"]), &["cannot be told for certain", "--roster FILE"]);
    assert_eq!(canvas_rows(&folder), ["bob,,,10", "cs,,,10"]);

    folder.write("roster.csv", "name,id\nAda,5001\nBob,5002\nCy,5003\n");
    let said = graded(&folder, &["hw", "--roster", "roster.csv"]);
    assert_mentions(&said, &["with no submission (1):\n  Cy"]);
    assert_eq!(canvas_rows(&folder), ["Ada,5001,,10", "Bob,5002,,10"]);
}

#[test]
fn a_blackboard_username_is_not_cut_where_it_may_not_start() {
    let folder = with_bots(&[
        "hw/HW_s_001_attempt_2027-01-04-09-00-00_bot.lua",
        "hw/HW_s_002_attempt_2027-01-04-09-00-00_bot.lua",
    ]);
    assert_mentions(&graded(&folder, &["hw"]), &["--roster FILE"]);
    assert!(!folder.path("out/grades/blackboard.csv").exists());
    folder.write("roster.csv", "Last Name,First Name,Username\nL,Ada,s_001\nB,Bob,s_002\n");
    graded(&folder, &["hw", "--roster", "roster.csv"]);
    assert_mentions(&folder.read("out/grades/blackboard.csv"), &["\"s_001\",\"10\""]);
}

#[test]
fn a_team_has_one_bot_and_each_member_its_grade() {
    let folder = with_bots(&["hw/two_2_92_bot.lua", "hw/three_3_93_bot.lua"]);
    folder.write("hw/one_1_91_bot.lua", BROKEN);
    folder.write("roster.csv", "name,id,team\nOne,1,Red\nTwo,2,Red\nThree,3,\nFour,4,Red\n");
    let run = tournament(&folder, &["hw", "--roster", "roster.csv", "--works", "10"]);
    assert_eq!(ranking(run).0, ["Red", "Three"]);
    assert_eq!(canvas_rows(&folder), ["One,1,,10", "Two,2,,10", "Three,3,,10", "Four,4,,10"]);
}

#[test]
fn a_rosters_own_numbers_are_never_uploaded_and_its_names_merge_no_namesakes() {
    let folder = with_bots(&[
        "hw/lovelaceada_11_91_bot.lua",
        "hw/smithjo_12_92_bot.lua",
        "hw/smithjo_13_93_bot.lua",
    ]);
    folder.write("roster.csv", "name,id\nAda Lovelace,70001\nJo Smith,70002\n");
    assert_mentions(&graded(&folder, &["hw", "--roster", "roster.csv"]), &["fits several people"]);
    let expected = ["Ada Lovelace,11,,10", "smithjo (12),12,,10", "smithjo (13),13,,10"];
    assert_eq!(canvas_rows(&folder), expected);
}

#[test]
fn of_two_downloads_the_later_work_counts_in_either_order() {
    let metadata = |id: u8, day: u8| {
        format!(
            "submission_{id}:\n  :submitters:\n  - :name: ada\n  \
             :created_at: 2027-01-0{day} 10:00:00.000000000 -08:00\n"
        )
    };
    let (old, new) = (says(5), says(1));
    let moodle = |bot: &str, day: u8| {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        let time = zip::DateTime::from_date_and_time(2027, 1, day, 0, 0, 0).unwrap();
        let options = SimpleFileOptions::default().last_modified_time(time);
        zip.start_file("ada_7_assignsubmission_file/bot.lua", options).unwrap();
        zip.write_all(bot.as_bytes()).unwrap();
        zip.finish().unwrap().into_inner()
    };
    for (first, second) in [
        (zip(&[("ada_7_99_bot.lua", &old)]), zip(&[("ada_LATE_7_100_bot-1.lua", &new)])),
        (
            zip(&[("HW_ada_attempt_2027-01-01-09-00-00_bot.lua", &old)]),
            zip(&[("HW_ada_attempt_2027-01-02-08-00-00_bot.lua", &new)]),
        ),
        (
            zip(&[("submission_9/b.lua", &old), ("submission_metadata.yml", &metadata(9, 1))]),
            zip(&[("submission_8/b.lua", &new), ("submission_metadata.yml", &metadata(8, 2))]),
        ),
        (moodle(&old, 1), moodle(&new, 2)),
    ] {
        let folder = classroom(&[("1.zip", &first), ("2.zip", &second), ("bob.lua", &says(3))]);
        for sources in [["1.zip", "2.zip", "bob.lua"], ["2.zip", "1.zip", "bob.lua"]] {
            let (ranking, said) = ranking(tournament(&folder, &sources));
            assert_eq!(ranking, ["bob", "ada"], "{said}");
            assert_mentions(&said, &["it replaces the earlier 1.zip"]);
        }
    }
}

#[test]
fn a_submission_keeps_the_time_that_its_download_tells() {
    let folder = with_bots(&["a/HW_ada_attempt_2027-01-04-09-30-00_b.lua", "b/submission_1/b.lua"]);
    let metadata = "submission_1:\n  :submitters:\n  - :name: Bob\n  \
                    :created_at: 2027-01-04 10:00:00.000000000 Z\n";
    folder.write("b/submission_metadata.yml", metadata);
    let sources = ["a", "b"].map(|name| folder.path(name).display().to_string());
    let intake = agon_course::intake::gather(&sources, "higher", &[], &[], None).unwrap();
    let times = intake.submissions.submitters.iter().map(|it| format!("{:?}", it.sent_at.unwrap()));
    assert_eq!(
        Vec::from_iter(times),
        ["Local(2027-01-04T09:30:00)", "Exact(2027-01-04T10:00:00Z)"]
    );
}

#[test]
fn two_downloads_may_lie_in_one_folder() {
    let folder = classroom(&[
        ("hw/a.zip", &zip(&[("ada_1_93_bot.lua", &says(1)), ("bob_2_92_bot.lua", &says(2))])),
        ("hw/b/ada_1_91_bot.lua", &says(5)),
    ]);
    assert_eq!(ranking(tournament(&folder, &["hw"])).0, ["bob", "ada"]);
}

#[test]
fn gradescopes_metadata_is_read_past_the_end_of_a_document() {
    let folder = with_bots(&["hw/submission_1/b.lua", "hw/submission_2/b.lua"]);
    let one = |id: u8, name: &str| format!("submission_{id}:\n  :submitters:\n  - :name: {name}\n");
    let output = "  :results:\n    output: |+\n      ok\n\n...\n";
    let metadata = format!("---\n{}{output}{}", one(1, "Alpha"), one(2, "Beta"));
    folder.write("hw/submission_metadata.yml", metadata);
    assert_eq!(ranking(tournament(&folder, &["hw"])).0, ["Alpha", "Beta"]);
}
