//! What is published, and what each student gets.

use super::*;
use crate::support::assert_mentions;

const CHATTY: &str = "function decide(game)
  print('my-private-log')
  game.move = '(say 4)'
  local my_secret_plan = nil .. '<script>'
end";

fn class() -> Folder {
    classroom(&[
        ("hw/adalovelace_1_1_bot.lua", &says(5)),
        ("hw/bobbabbage_2_2_sneaky.lua", &CHATTY),
        ("hw/=cy&'b'_3_3_bot.lua", &says(3)),
    ])
}

#[test]
fn faults_reach_their_author_and_nobody_else() {
    let folder = class();
    tournament(&folder, &["hw"]).ok();
    let own = folder.read("out/feedback/bobbabbage/index.html");
    assert_mentions(
        &own,
        &["sneaky.lua:4", "my_secret_plan", "&lt;script&gt;", "8 of its 8", "match-1."],
    );
    let secrets = ["my_secret_plan", "my-private-log", "sneaky"];
    assert_unpublished(&folder, &secrets);
    let others = files_in(&folder, "out/feedback/adalovelace").into_values().collect::<String>();
    assert!(secrets.iter().all(|secret| !others.contains(secret)));
}

#[test]
fn every_link_of_the_site_leads_somewhere_and_names_stay_text() {
    let folder = class();
    tournament(&folder, &["hw", "--real-names"]).ok();
    let files = files_in(&folder, "out/site");
    assert_eq!(files.keys().filter(|file| file.starts_with("bots/")).count(), 3);
    for (file, html) in files.iter().filter(|(file, _)| !file.starts_with("replays/")) {
        for link in html.split("href=\"").skip(1).map(|rest| rest.split('"').next().unwrap()) {
            let target =
                folder.path("out/site").join(file).with_file_name(link.replace("&#x2f;", "/"));
            assert!(link.starts_with("data:") || target.is_file(), "{file} links to {link}");
        }
    }
    assert_mentions(&files["index.html"], &["=cy&amp;&#x27;b&#x27;", "replays"]);
    assert_mentions(&files["head-to-head.html"], &["4-0-0 v =cy&amp;", "0-0-4 v adalovelace"]);
    assert_mentions(&files["standings.csv"], &["\n3,'=cy&'b',"]);
}

#[test]
fn aliases_replace_every_name_and_stay_until_they_are_taken_out() {
    let folder = class();
    tournament(&folder, &["hw", "--real-names"]).ok();
    folder.write("out/site/CNAME", "mine");
    tournament(&folder, &["hw", "--aliases"]).ok();
    assert_unpublished(&folder, &["lovelace", "babbage", "=cy"]);
    assert_eq!(folder.read("out/site/CNAME"), "mine");

    let drawn = folder.read("out/aliases.csv");
    let alias = drawn.lines().find_map(|line| line.strip_prefix("adalovelace,")).unwrap();
    folder.write("out/aliases.csv", drawn.replace(alias, "Countess").replace(',', ";"));
    tournament(folder.write("hw/newcomer_4_4_bot.lua", says(1)), &["hw"]).ok();
    assert_unpublished(&folder, &["lovelace", "babbage", "=cy", "newcomer"]);
    assert!(folder.read("out/site/standings.csv").contains("\n1,Countess,"));
    assert_mentions(&folder.read("out/feedback/adalovelace/index.html"), &["<b>Countess</b>"]);
}

#[test]
fn a_file_of_aliases_is_read_by_its_headings_and_however_names_were_typed() {
    let folder = classroom(&[("hw/Zoë Ö.lua", &says(2)), ("hw/Bob.lua", &says(1))]);
    let typed = "Week 3\nAlias;Room;Bot\nFox;1; Zoe\u{308}\u{a0}Ö\nOwl;2;Bob\nElk;3;Cy\n";
    let run = tournament(folder.write("out/aliases.csv", typed), &["hw"]).exits(0);
    assert_mentions(&run.stderr, &["nobody here is Cy"]);
    assert_mentions(&folder.read("out/site/standings.csv"), &["\n1,Fox,", "\n2,Owl,"]);
    for (text, cause) in [
        ("Fox,Bob\n", "headings"),
        ("bot,alias\n,Fox\n", "line 2"),
        ("bot,alias\r\n\r\n\r\n,Fox\r\n", "line 4"),
        ("bot,alias\nBob,\"Owl\nZoë Ö,Fox\n", "a quote in line 2"),
        ("bot,alias\nBob,\"Owl\nZoë Ö,\"Fox\n", "a quote in line 2"),
    ] {
        let run = tournament(folder.write("out/aliases.csv", text), &["hw"]);
        assert_mentions(&run.fails(), &["aliases.csv", cause]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn aliases_are_read_back_for_a_file_name_that_is_not_unicode() {
    let folder = class();
    let name: &std::ffi::OsStr = std::os::unix::ffi::OsStrExt::from_bytes(b"hw/zo\xeb_4_4_bot.lua");
    std::fs::write(folder.path(name), says(1)).unwrap();
    let run = || (tournament(&folder, &["hw", "--aliases"]).ok(), folder.read("out/aliases.csv")).1;
    assert_eq!(run(), run());
}

#[test]
fn medals_go_to_students_and_equals_share_one() {
    let folder = classroom(&[("teacher.lua", &says(5))]);
    for (name, number) in [("a", 4), ("b", 3), ("c", 2), ("d", 2), ("e", 1)] {
        folder.write(&format!("hw/{name}.lua"), says(number));
    }
    tournament(&folder, &["hw", "--against", "teacher.lua", "--format", "round-robin"]).ok();
    let page = folder.read("out/site/index.html");
    let medals = page
        .split("class=\"medal ")
        .skip(1)
        .map(|rest| format!("{} {}", &rest[..2], rest.split(['<', '>']).nth(5).unwrap()));
    assert_eq!(Vec::from_iter(medals), ["m1 a", "m2 b", "m3 c", "m3 d"]);
}

#[test]
fn what_the_teacher_wrote_or_edited_is_never_overwritten() {
    let folder = class();
    tournament(folder.write("out/grades/grades.csv", "last year's"), &["hw"]).ok();
    let computed = folder.read("out/grades/canvas.csv");
    for edit in ["first", "second"] {
        let run = tournament(folder.write("out/grades/canvas.csv", edit), &["hw"]).exits(0);
        assert_mentions(&run.stderr, &["Your edits, kept", "canvas.csv"]);
    }
    assert!(!tournament(&folder, &["hw"]).exits(0).stderr.contains("kept"));
    let kept = [
        ("1/grades/canvas.csv", "first"),
        ("1/grades/grades.csv", "last year's"),
        ("2/grades/canvas.csv", "second"),
    ];
    assert_eq!(files_in(&folder, "out/kept"), kept.map(|(a, b)| (a.into(), b.into())).into());
    assert_eq!(folder.read("out/grades/canvas.csv"), computed);
}

#[test]
fn the_data_agrees_with_the_standings() {
    let folder = class();
    let printed = tournament(&folder, &["hw"]).json();
    let json = |name: &str| -> Value {
        serde_json::from_str(&folder.read(&format!("out/data/{name}.json"))).unwrap()
    };
    assert_eq!(json("standings"), printed["standings"]);
    assert_eq!(
        json("seats"),
        serde_json::json!([{"seat": "a", "wins": 6}, {"seat": "b", "wins": 6}])
    );
    // Each match is one decision, which costs the same every time.
    let ada = &json("bots")[1];
    assert_eq!(ada["fuel"], 8 * ada["peak_fuel"].as_u64().unwrap());
    for (table, items, rows) in
        [("matches", 12, 24), ("head-to-head", 3, 3), ("roster", 3, 3), ("bots", 3, 3)]
    {
        let sheet = csv::Reader::from_path(folder.path(format!("out/data/{table}.csv")));
        assert_eq!(sheet.unwrap().into_records().map(Result::unwrap).count(), rows);
        assert_eq!(json(table).as_array().unwrap().len(), items);
    }
}

#[test]
fn a_merge_writes_the_same_report_as_one_run() {
    let (whole, parts) = (class(), class());
    tournament(&whole, &["hw", "--works", "7", "--real-names"]).ok();
    for shard in ["1/2", "2/2"] {
        tournament(&parts, &["hw", "--works", "7", "--real-names", "--shard", shard]).ok();
    }
    parts.agon(&["merge", "out"]).ok();
    for part in ["out/site", "out/grades", "out/feedback", "out/data"] {
        // A merge has no bots to compare with each other.
        let mut expected = files_in(&whole, part);
        expected.retain(|name, _| !name.starts_with("similar."));
        assert!(expected == files_in(&parts, part), "{part} differs");
    }
    tournament(&parts, &["hw", "--works", "7", "--real-names"]).ok();
    assert!(files_in(&whole, "out/data") == files_in(&parts, "out/data"));
}

#[test]
fn a_large_class_gets_a_map_of_bands_and_replays_without_the_others_logs() {
    let folder = classroom(&[]);
    for number in 0..210 {
        let bot = format!("print('log of {number}')\n{}", says(1 + number % 5));
        folder.write(&format!("hw/s{number:03}.lua"), bot);
    }
    tournament(&folder, &["hw", "--format", "draw"]).ok();
    assert_mentions(&folder.read("out/site/head-to-head.html"), &["208–210"]);
    let replay = std::fs::read(folder.path("out/feedback/s007/match-1.replay")).unwrap();
    let seats = agon_core::Replay::from_bytes(&replay).unwrap().record.seats;
    assert!(seats.iter().flat_map(|seat| &seat.log).map(|line| line.text.trim()).eq(["log of 7"]));
    folder.agon(&["replay", "out/feedback/s007/match-1.replay"]).ok();
}
