//! No route publishes a student's name.

use agon_course::report::publishable_name;

use super::*;
use crate::support::assert_mentions;

fn class(names: &[&str]) -> Folder {
    let folder = classroom(&[]);
    for (name, number) in names.iter().zip((1..=5).cycle()) {
        folder.write(&format!("hw/{name}.lua"), says(number));
    }
    folder
}

#[test]
fn a_download_goes_by_aliases_unless_real_names_are_asked_for() {
    let folder = class(&["lovelace_1_1_bot", "babbage_2_2_bot"]);
    graded(&folder, &["hw"]);
    assert_unpublished(&folder, &["lovelace", "babbage"]);
    let aliases = folder.read("out/aliases.csv");
    let alias = publishable_name("lovelace", Some(&folder.path("out"))).unwrap();
    assert_mentions(&aliases, &[&format!("lovelace,{alias}\n")]);
    graded(&folder, &["hw", "--real-names"]);
    assert_mentions(&folder.read("out/site/standings.csv"), &["lovelace", "babbage"]);
    assert_eq!(folder.read("out/aliases.csv"), aliases);
}

#[test]
fn a_file_name_that_looks_like_a_student_number_gets_an_alias() {
    let folder = class(&["s1234567", "20270042", "mcts1000"]);
    for _ in 0..2 {
        graded(&folder, &["hw"]);
        assert_unpublished(&folder, &["1234567", "20270042"]);
        assert_mentions(&folder.read("out/site/standings.csv"), &["mcts1000"]);
    }
    graded(&folder, &["hw", "--aliases"]);
    assert_unpublished(&folder, &["mcts1000"]);
    for name in ["s1234567", "ada_1_2_bot", "Ada_3_assignsubmission_file", "submission_7"] {
        assert_eq!(publishable_name(name, None), None);
    }
    assert_eq!(publishable_name("greedy", None).unwrap(), "greedy");
}

#[test]
fn neither_newcomers_nor_emptied_aliases_are_published() {
    let folder = class(&["pupil_a", "pupil_b"]);
    graded(&folder, &["hw", "--aliases"]);
    for name in ["c", "d", "e"] {
        folder.write(&format!("hw/pupil_{name}.lua"), says(3));
    }
    graded(&folder, &["hw"]);
    assert_unpublished(&folder, &["pupil"]);
    for emptied in ["bot,alias\npupil_a,\npupil_b, \n", ""] {
        graded(folder.write("out/aliases.csv", emptied), &["hw"]);
        assert_unpublished(&folder, &["pupil"]);
    }
}

#[test]
fn pages_with_names_go_although_the_list_of_files_was_not_copied() {
    let folder = class(&["pupil_a", "pupil_b"]);
    graded(&folder, &["hw"]);
    std::fs::remove_file(folder.path("out/.report-files")).unwrap();
    graded(folder.write("out/site/CNAME", "mine"), &["hw", "--aliases"]);
    assert_unpublished(&folder, &["pupil"]);
    assert_eq!(folder.read("out/site/CNAME"), "mine");
}

#[test]
fn a_students_file_as_a_reference_bot_is_not_named_and_is_still_graded() {
    let folder = class(&["lovelace_1_1_bot", "babbage_2_2_bot"]);
    let against = ["--against", "hw/lovelace_1_1_bot.lua", "--against", "hopper.lua"];
    let arguments = [&["hw", "--beats", "hopper=1"], &against[..]].concat();
    tournament(folder.write("hopper.lua", says(3)), &arguments).ok();
    let feedback = folder.read("out/feedback/babbage/index.html");
    assert!(feedback.contains("beats ") && !feedback.contains("hopper"), "{feedback}");
    assert!(!feedback.contains("lovelace"), "{feedback}");
    assert_unpublished(&folder, &["lovelace", "babbage", "hopper"]);
    assert_mentions(&folder.read("out/grades/canvas.csv"), &["\nlovelace,1,"]);
}

#[test]
fn a_name_in_an_unknown_encoding_is_never_published() {
    // The first two differ only in bytes that are not UTF-8, and the last is UTF-8 by chance.
    let names: [&[u8]; 4] =
        [b"\xd5\xc5\xce\xb0", b"\xcd\xf5\xce\xb0", b"Jos\x82", b"\xce\xb0\xce\xb0"];
    let stand_ins = ["QQQ0", "QQQ1", "QQQ2", "QQQ3"];
    let paths = stand_ins.map(|name| format!("{name}/bot.lua"));
    let bot = says(1);
    let mut bytes = zip(&paths.each_ref().map(|path| (&path[..], &bot as _)));
    for (stand_in, name) in stand_ins.iter().zip(names) {
        while let Some(at) = bytes.windows(4).position(|it| it == stand_in.as_bytes()) {
            bytes[at..at + 4].copy_from_slice(name);
        }
    }
    let folder = classroom(&[("hw.zip", &bytes)]);
    assert_eq!(ranking(tournament(&folder, &["hw.zip", "--real-names"])).0.len(), 4);
    assert!(folder.read("out/site/standings.csv").is_ascii());
    assert_unpublished(&folder, &["Jos"]);
}
