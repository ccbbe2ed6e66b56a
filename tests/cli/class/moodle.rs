//! What goes back to Moodle.

use std::io::Read;

use super::*;
use crate::support::assert_mentions;

fn class(senders: &[&str], worksheet: &str) -> Folder {
    let folder = classroom(&[("sheet.csv", &worksheet)]);
    for sender in senders {
        folder.write(&format!("hw/{sender}_assignsubmission_file/bot.lua"), says(1));
    }
    folder
}

const WITH_WORKSHEET: [&str; 3] = ["hw", "--worksheet", "sheet.csv"];

#[test]
fn a_groups_number_is_not_taken_for_a_participants() {
    let sheet = "Identifier,Full name,Status,Grade,Maximum grade\n\
                 Participant 3,Student Three,Submitted,,10.00\n\
                 Participant 4,Student Four,Submitted,,10.00\n";
    let folder = class(&["Team A_3", "Team B_4"], sheet);
    assert_mentions(&tournament(&folder, &WITH_WORKSHEET).fails(), &["same Moodle assignment"]);

    let folder = class(&["Three Student_3", "Team B_4"], sheet);
    assert_mentions(&graded(&folder, &WITH_WORKSHEET), &["number and name of: Team B."]);
    let filled = sheet.replace("Three,Submitted,", "Three,Submitted,10.00");
    assert_eq!(folder.read("out/grades/moodle.csv"), filled);
}

#[test]
fn comments_come_back_unchanged_and_students_text_stays_text() {
    let sheet = "Identifier,Status,Grade,Maximum grade,Online text,Feedback comments\n\
                 Participant 1,Submitted,,10.00,=1+1,- tidy code\n\
                 Participant 2,Submitted,,10.00,,\n\
                 Participant 3,No submission,,10.00,,+ two days\n";
    let folder = class(&["Ada_1", "Bob_2"], sheet);
    graded(&folder, &WITH_WORKSHEET);
    let filled = sheet.replace("Submitted,,", "Submitted,10.00,").replace('=', "'=");
    assert_eq!(folder.read("out/grades/moodle.csv"), filled);
}

#[test]
fn lateness_drafts_and_zeros_reach_the_worksheet() {
    let sheet = |[ada, bob, cy, dee]: [&str; 4]| {
        format!(
            "Identifier,Full name,Status,Grade,Maximum grade\n\
             Participant 1,Ada,Submitted for grading -  - ,{ada},10.00\n\
             Participant 2,Bob,Submitted for grading - 2 hours 1 min late - ,{bob},10.00\n\
             Participant 3,Cy,Draft (not submitted) -  - ,{cy},10.00\n\
             Participant 4,Dee,Submitted for grading -  - ,{dee},10.00\n"
        )
    };
    let folder = class(&["Ada_1", "Bob_2", "Cy_3"], &sheet([""; 4]));
    folder.write("hw/Dee_4_assignsubmission_file/bot.lua", BROKEN);
    let options = [&WITH_WORKSHEET[..], &["--late-penalty", "25"]].concat();
    assert_mentions(&graded(&folder, &options), &["worksheet: Bob.", "--grade-drafts: Cy."]);
    assert_eq!(folder.read("out/grades/moodle.csv"), sheet(["10.00", "7.50", "", "0.00001"]));
    graded(&folder, &[&options[..], &["--grade-drafts"]].concat());
    assert_eq!(folder.read("out/grades/moodle.csv"), sheet(["10.00", "7.50", "10.00", "0.00001"]));
}

#[test]
fn the_feedback_zip_has_a_folder_for_each_member_of_a_group() {
    let sheet = "Identifier,Full name,Status,Group,Grade,Maximum grade\n\
                 Participant 1,Ada_L,Submitted,Red,,10\n\
                 Participant 2,Zoë Ö,Submitted,Red,,10\n\
                 Participant 3,Cy,Submitted,Blue,,10\n\
                 Participant 4,Dee,No submission,Idle,,10\n";
    let folder = class(&["Red_4", "Blue_1"], sheet);
    assert_mentions(&graded(&folder, &WITH_WORKSHEET), &["moodle-feedback.zip"]);
    let packed = std::fs::File::open(folder.path("out/grades/moodle-feedback.zip")).unwrap();
    let mut packed = zip::ZipArchive::new(packed).unwrap();
    let mut expected = 0;
    for (participant, group) in [("Ada L_1", "red"), ("Zoë Ö_2", "red"), ("Cy_3", "blue")] {
        let own = files_in(&folder, &format!("out/feedback/{group}"));
        assert!(own.contains_key("index.html"));
        for (file, text) in own {
            let name = format!("{participant}_assignsubmission_file/{file}");
            let mut found = String::new();
            packed.by_name(&name).unwrap().read_to_string(&mut found).unwrap();
            assert!(found == text, "{name} differs");
            expected += 1;
        }
    }
    assert_eq!(packed.len(), expected);
}
