//! Rubrics, and Moodle's worksheet.

use super::*;
use crate::support::assert_mentions;

const WORKSHEET: &str = "\
Identifier,Full name,Status,Group,Grade,Maximum Grade,Grade can be changed,Last modified (grade)
Participant 11,Zoë Ö,\"Submitted, on time\",,,10.00,Yes,-
Participant 12,=Eve(),Submitted,,3.00,10.00,Yes,-
Participant 13,Abe Absent,No submission,,,10.00,Yes,-
Participant 14,Tim One,Submitted,Team Red,,10.00,Yes,-
Participant 15,Tom Two,Submitted,Team Red,,10.00,Yes,-
";

/// The team's id is that of a participant who is not in it.
fn moodle_class() -> Folder {
    classroom(&[
        ("hw/Zoë Ö_11_assignsubmission_file/bot.lua", &says(5)),
        ("hw/=Eve()_12_assignsubmission_file/bot.lua", &says(1)),
        ("hw/Team Red_13_assignsubmission_file/bot.lua", &says(3)),
    ])
}

fn filled(folder: &Folder, worksheet: impl AsRef<[u8]>) -> String {
    graded_by_number(folder.write("sheet.csv", worksheet), &["hw", "--worksheet", "sheet.csv"])
        .ok();
    folder.read("out/grades/moodle.csv")
}

#[test]
fn the_worksheet_is_filled_in_however_it_was_saved() {
    let folder = moodle_class();
    let expected = WORKSHEET
        .replace("time\",,,", "time\",,10.00,")
        .replace("=Eve(),Submitted,,3.00", "'=Eve(),Submitted,,8.00")
        .replace("Red,,", "Red,9.00,");
    assert_eq!(filled(&folder, WORKSHEET), expected);

    let semicolons = WORKSHEET.replace(',', ";").replace("; on", ", on").replace('\n', ";;\r\n");
    assert_eq!(filled(&folder, format!("\u{feff}sep=;\r\n{semicolons};;;\r\n")), expected);
    let tabs = format!("\u{feff}{}", WORKSHEET.replace(',', "\t").replace("\t on", ", on"));
    assert_eq!(
        filled(&folder, Vec::from_iter(tabs.encode_utf16().flat_map(u16::to_le_bytes))),
        expected
    );

    let german = |text: &str| {
        let text = text.replace("Participant ", "Teilnehmer/in").replace("Grade", "Bewertung");
        text.replace("10.00,Yes", "\"10,00\",Ja")
    };
    assert_eq!(filled(&folder, german(WORKSHEET)), german(&expected));
}

#[test]
fn the_default_group_has_no_id_and_still_gets_its_grade() {
    let folder = moodle_class();
    folder.write("hw/Default group_assignsubmission_file/bot.lua", says(5));
    let sheet = filled(&folder, WORKSHEET.replace("No submission,", "Submitted,Default group"));
    assert_mentions(&sheet, &["Abe Absent,Submitted,Default group,10.00,"]);
}

#[test]
fn each_group_gets_its_own_grade_and_nobody_that_of_a_group_with_their_id() {
    let folder = classroom(&[
        ("hw/C++_1_assignsubmission_file/bot.lua", &says(5)),
        ("hw/C#_2_assignsubmission_file/bot.lua", &says(4)),
        ("hw/Tom amp; Jerry_3_assignsubmission_file/bot.lua", &says(3)),
        ("hw/Its a b_4_assignsubmission_file/bot.lua", &says(2)),
        ("hw/Other section_5_assignsubmission_file/bot.lua", &says(1)),
    ]);
    let sheet = |grades: [&str; 5]| {
        let groups = ["Tom & Jerry", "C++", "It's a_b", "C#", "Idle"].into_iter().zip(grades);
        let row = |((group, grade), id)| format!("Participant {id},-,{group},{grade},100\n");
        let rows: String = groups.zip(1..).map(row).collect();
        format!("Identifier,Status,Group,Grade,Maximum Grade\n{rows}")
    };
    assert_eq!(filled(&folder, sheet([""; 5])), sheet(["90.00", "100.00", "85.00", "95.00", ""]));
}

#[test]
fn a_wrong_worksheet_is_named_before_any_match() {
    let folder = moodle_class();
    let latin: Vec<u8> = WORKSHEET.chars().map(|c| c as u8).collect();
    let cases: [(&dyn AsRef<[u8]>, &str); 6] = [
        (&WORKSHEET.replacen("10.00", "n/a", 1), "has `10.00`, `n/a`"),
        (&latin, "line 2 is not UTF-8"),
        (&zip(&[("xl/workbook.xml", &"")]), "workbook"),
        (&"First name,Surname,Points\nAda,L,3\n", "Download grading worksheet"),
        (
            &WORKSHEET.replace("Participant ", "Participant 9").replace("Team Red", ""),
            "same Moodle assignment",
        ),
        (&WORKSHEET.replace("Grade", "Note").replace("10.00", "A-F"), "--grade-column"),
    ];
    for (content, cause) in cases {
        let run =
            tournament(folder.write("sheet.csv", content), &["hw", "--worksheet", "sheet.csv"]);
        assert_mentions(&run.fails(), &["sheet.csv", cause]);
    }
    assert!(!folder.path("out").exists());
}

#[test]
fn a_rubric_in_the_settings_grades_against_reference_bots() {
    let settings = "game = 'higher.kif'\nsources = ['hw']\nout = 'out'\nrounds = 2\n\
                    against = ['easy.lua', 'hard.lua']\nworks = 1\nrank = 2\n[beats]\neasy = 3\nhard = 6";
    let folder = moodle_class();
    folder.write("easy.lua", says(2)).write("hard.lua", says(3)).write("hw3.toml", settings);
    folder.agon(&["tournament", "--settings", "hw3.toml"]).ok();
    // Each bot has only four different matches, which are too few to tell it from another.
    assert_eq!(
        folder.read("out/grades/grades.csv"),
        "bot,name,id,late,grade,out of,works,beats easy,beats hard,rank,problem\n\
         '=Eve(),'=Eve(),12,false,2,12,1,0,0,1,\n\
         Team Red,Team Red,13,false,10,12,1,3,5,1,\n\
         Zoë Ö,Zoë Ö,11,false,11,12,1,3,6,1,\n"
    );
    let strict =
        folder.agon(&["tournament", "--settings", "hw3.toml", "--all-or-nothing", "--json"]);
    assert_eq!(strict.json()["played_now"], 0);
    assert_mentions(&folder.read("out/grades/grades.csv"), &["13,false,5,12,1,3,0,1"]);

    let misspelt = folder.agon(&["tournament", "--settings", "hw3.toml", "--beats", "hadr=1"]);
    assert_mentions(&misspelt.fails(), &["did you mean `hard`"]);
}

#[test]
fn a_bot_that_never_sets_a_move_earns_nothing_and_is_named() {
    let folder = classroom(&[
        ("hw/ada.lua", &says(1)),
        ("hw/idle.lua", &"function decide(game) end"),
        ("hw/loop.lua", &"function decide(game) while true do end end"),
    ]);
    let unusable = &tournament(&folder, &["hw", "--works", "5"]).json()["unusable"];
    assert_eq!(names(unusable), ["idle", "loop"]);
    let rows = ["ada,,,false,5,5,5,\n", "idle,,,false,0,5,0,", "never sets a move: loop.lua:1"];
    assert_mentions(&folder.read("out/grades/grades.csv"), &rows);
    assert_mentions(&folder.read("out/feedback/idle/index.html"), &["never sets a move"]);
}

#[test]
fn a_bot_from_outside_the_download_is_said_to_reach_no_gradebook() {
    let folder = moodle_class();
    let said =
        ranking(tournament(folder.write("fix.lua", says(2)), &["hw", "fix.lua", "random"])).1;
    assert_mentions(&said, &["for want of an id: fix. To repair"]);
}
