//! Each learning platform's download, as students really fill it.

use super::*;
use crate::support::assert_mentions;

#[test]
fn canvas() {
    let with_helper = "function decide(game) return require('util').move end";
    let wrapped = zip(&[("hw/final/Snake.LUA", &says(4)), ("__MACOSX/hw/._Snake.LUA", &"\0\x05")]);
    let download = zip(&[
        ("garcíamaría_770101_900001_bot-1.lua", &says(1)),
        ("garcíamaría_770101_900007_bot-2.lua", &with_helper),
        ("garcíamaría_770101_900008_util-1.lua", &"return {move = '(say 5)'}"),
        ("garcíamaría_770101_900009_my_report.pdf", &"%PDF"),
        ("mu\u{308}llerjo\u{308}rg_LATE_770102_900002_hw.zip", &zip(&[("inner.zip", &wrapped)])),
        ("李明_770103_900003_bot.lua.txt", &format!("\u{feff}{}", says(3).replace('\n', "\r\n"))),
        ("LATE_anon_770104_900004_bot.lua", &says(2)),
        ("smithjo_770105_900005_bot.lua", &says(1)),
        ("smithjo_770106_900006_bot.lua", &BROKEN),
        ("typist_770107_text.html", &"<p>see my repository"),
        ("torn_770108_900010_a.lua", &says(1)),
        ("torn_770108_900011_b.lua", &says(2)),
        ("__MACOSX/._torn_770108_900011_b.lua", &"\0"),
        ("index.html", &""),
    ]);
    let folder = classroom(&[("submissions.zip", &download)]);
    let run = graded_by_number(
        &folder,
        &["submissions.zip", "--late-penalty", "50", "--assignment", "HW 3"],
    );
    assert_mentions(
        &run.stderr,
        &[
            "Found 8 submissions from Canvas, 6 with a bot",
            "bot-2.lua replaces bot-1.lua",
            "index.html",
        ],
    );
    let json = run.json();
    let order = [
        "garcíamaría",
        "müllerjörg",
        "李明",
        "anon_770104",
        "smithjo (770105)",
        "smithjo (770106)",
    ];
    assert_eq!(names(&json["standings"]), order);
    assert_eq!(json["late"], serde_json::json!(["anon_770104", "müllerjörg"]));
    assert_eq!(names(&json["unusable"]), ["smithjo (770106)", "torn", "typist"]);
    assert_mentions(&json["unusable"].to_string(), &["bot.lua:2", "a.lua, b.lua", "text.html"]);
    assert_eq!(
        folder.read("out/grades/canvas.csv"),
        "Student,ID,Section,HW 3\nanon_770104,,,42.5\ngarcíamaría,770101,,100\nmüllerjörg,770102,,47.5\n\
         李明,770103,,90\nsmithjo (770105),770105,,80\nsmithjo (770106),770106,,0\n\
         typist,770107,,0\ntorn,770108,,0\n"
    );
    let parts =
        ["two,late penalty,", "770102,true,47.5,100,80,5,10,-47.5,", "false,90,100,80,0,10,0,"];
    assert_mentions(&folder.read("out/grades/grades.csv"), &parts);
    assert_mentions(&folder.read("out/data/roster.csv"), &["770101_900008_util-1.lua"]);
    assert_unpublished(&folder, &["77010", "90000"]);
}

#[test]
fn numbered_modules_are_not_taken_for_uploads_of_one_file() {
    let bot = "local a, b = require 'plan-1', require 'plan-2'\n\
               function decide(game) return '(say ' .. a + b .. ')' end";
    let folder = classroom(&[
        ("hw/ada_11_101_bot-1.lua", &bot),
        ("hw/ada_11_102_plan-1.lua", &"return 2"),
        ("hw/ada_11_103_plan-2.lua", &"return 3"),
        ("hw/bob_12_104_bot.lua", &says(4)),
    ]);
    assert_eq!(ranking(tournament(&folder, &["hw"])).0, ["ada", "bob"]);
}

#[test]
fn canvas_ids_and_files_are_found_among_other_numbers() {
    let folder = classroom(&[
        ("hw/team_1_4567_88001_bot.lua", &"function decide(game) return require 'my-util' end"),
        (
            "hw/team_1_4567_88002_my-util-0b9f3c1e-7d24-4c55-9a10-3e6f8d2b7a41.lua",
            &"return '(say 5)'",
        ),
        ("hw/team_2_LATE_4568_88003_bot.lua", &says(3)),
        ("hw/team_3_4569_text.html", &""),
        ("hw/ada_4570_88004_20261234_bot.lua", &says(1)),
    ]);
    graded_by_number(&folder, &["hw"]).ok();
    assert_eq!(
        folder.read("out/grades/canvas.csv"),
        "Student,ID,Section,higher bot\nteam_1,4567,,100\nteam_2,4568,,90\nteam_3,4569,,0\n\
         ada,4570,,80\n"
    );
}

#[test]
fn nobody_is_taken_for_a_hidden_file_or_for_a_tournament() {
    let files: [File<'_>; 4] = [
        ("hw/. Sari_1_assignsubmission_file/bot.lua", &says(2)),
        ("hw/._Bo_2_assignsubmission_file", &""),
        ("hw/Bo_2_assignsubmission_file/bot.lua", &says(1)),
        ("hw/Bo_2_assignsubmission_file/results.sqlite", &""),
    ];
    let folder = classroom(&files);
    for source in ["hw", "hw.zip"] {
        let run = tournament(folder.write("hw.zip", zip(&files)), &[source]);
        let (ranking, said) = ranking(run);
        assert_eq!(ranking, [". Sari", "Bo"]);
        assert_mentions(&said, &["Found 2 submissions"]);
    }
}

#[test]
fn an_anonymous_id_is_never_given_to_canvas_as_a_users() {
    let folder =
        classroom(&[("hw/anon_42xYz_1_bot.lua", &says(2)), ("hw/anon_Qq7rT_2_bot.lua", &says(1))]);
    assert_mentions(&ranking(graded_by_number(&folder, &["hw"])).1, &["Once the names are shown"]);
    assert_eq!(
        folder.read("out/grades/canvas.csv"),
        "Student,ID,Section,higher bot\nanon_42xYz,,,85\nanon_Qq7rT,,,80\n"
    );
}

#[test]
fn moodle_with_folders_and_flat() {
    let download = zip(&[
        ("HW3/Zoë O'Neil_880011_assignsubmission_file_/snake/bot.lua", &says(5)),
        ("HW3/Zoë O'Neil_880011_assignsubmission_onlinetext_/onlinetext.html", &"hi"),
        ("HW3/Ångström Åsa_880012_assignsubmission_file/code.zip", &zip(&[("x.lua", &says(4))])),
        ("HW3/Flat Fred_880013_assignsubmission_file_my_bot.lua", &says(3)),
        ("HW3/Flat Fred_880013_assignsubmission_file_notes.txt", &"notes"),
        ("HW3/Participant_880014_assignsubmission_file/bot.lua", &BROKEN),
        ("HW3/Rar Rita_880015_assignsubmission_file/bot.rar", &"Rar!"),
        ("HW3/.DS_Store", &""),
    ]);
    let folder = classroom(&[("moodle.ZIP", &download)]);
    let (ranking, said) = ranking(tournament(&folder, &["moodle.ZIP"]));
    assert_eq!(ranking, ["Zoë O'Neil", "Ångström Åsa", "Flat Fred", "Participant 880014"]);
    assert_mentions(
        &said,
        &["5 submissions from Moodle", "bot.rar (only zip and tar", "--worksheet"],
    );
    assert_unpublished(&folder, &["88001"]);
}

#[test]
fn blackboard() {
    let download = zip(&[
        ("HW_3_j_perez77_attempt_2026-03-01-09-00-00.txt", &"Name: José Pérez (j_perez77)\r\n"),
        ("HW_3_j_perez77_attempt_2026-03-01-09-00-00_bot.lua", &BROKEN),
        ("HW_3_j_perez77_attempt_2026-03-02-10-00-00_my_bot.lua", &says(5)),
        ("HW_3_kwong88_attempt_2026-03-01-11-00-00_bot.zip", &zip(&[("b/bot.lua", &says(2))])),
        ("HW_3_oops99_attempt_2026-03-01-11-00-00_bot.lua", &BROKEN),
        ("HW_3_none11_attempt_2026-03-01-12-00-00.txt", &"Name: No Files (none11)\n"),
        ("Thumbs.db", &""),
    ]);
    let folder = classroom(&[("gradebook.zip", &download)]);
    let (ranking, said) = ranking(graded_by_number(&folder, &["gradebook.zip", "--real-names"]));
    assert_eq!(ranking, ["j_perez77", "kwong88", "oops99"]);
    assert_mentions(&said, &["from Blackboard", "none11: it is empty", "the last of 2 attempts"]);
    assert_eq!(
        folder.read("out/grades/blackboard.csv"),
        r#""Username","higher bot"
"j_perez77","100"
"kwong88","85"
"none11","0"
"oops99","0"
"#
    );
    assert_mentions(&folder.read("out/site/index.html"), &["José Pérez"]);
    assert_unpublished(&folder, &["perez77", "kwong88", "oops99"]);
}

fn gradescope_class() -> Folder {
    let metadata = "---
submission_660001:
  :submitters:
  - :name: Renée Dupont
    :sid: '5550001'
  - :name: \"Bo \\xC5berg\"
  :created_at: 2026-03-01 10:00:00.000000000 Z
  :history:
  - :submitters:
    - :name: Former Partner
submission_660002:
  :submitters:
  - :name: Ida Ink
submission_660003:
  :submitters:
  - :name: Eve Empty
";
    let download = zip(&[
        ("assignment_9_export/submission_metadata.yml", &metadata),
        ("assignment_9_export/submission_660001/bot.lua", &says(3)),
        ("assignment_9_export/submission_660001/._bot.lua", &"\0"),
        ("assignment_9_export/submission_660002/src/main.lua", &says(1)),
        ("assignment_9_export/submission_660004/bot.lua", &BROKEN),
    ]);
    classroom(&[("export.zip", &download)])
}

#[test]
fn gradescope() {
    let folder = gradescope_class();
    let (ranking, said) = ranking(graded_by_number(&folder, &["export.zip"]));
    assert_eq!(ranking, ["Renée Dupont & Bo Åberg", "Ida Ink", "submission_660004"]);
    assert_mentions(&said, &["4 submissions from Gradescope", "Eve Empty: it is empty"]);
    let results = folder.read("out/grades/gradescope/submission_660002/results.json");
    let results: Value = serde_json::from_str(&results).unwrap();
    assert_eq!((&results["score"], &results["output_format"]), (&80.0.into(), &"text".into()));
    let works = serde_json::json!({
        "name": "works", "score": 80.0, "max_score": 80.0, "status": "passed",
        "output": "64 of 64 matches without a forfeit", "visibility": "visible",
    });
    assert_eq!(results["tests"][0], works);
    assert_eq!(results["tests"][1]["status"], "failed");
    assert!(!folder.path("out/grades/gradescope-autograder.zip").exists());
    assert_eq!(results["leaderboard"][0]["order"], "desc");
    assert_unpublished(&folder, &["66000", "5550001"]);
}
