//! Plain folders, zips and repositories, and the limits on all of them.

use super::*;
use crate::support::assert_mentions;

#[test]
fn a_folder_holds_a_bot_per_file_subfolder_and_zip() {
    let folder = classroom(&[
        ("bots/ada.lua", &"function decide(game) return require('shared').move end"),
        ("bots/shared.lua", &"return {move = '(say 5)'}"),
        ("bots/bob/src/bot.lua", &says(4)),
        ("bots/bob/.git/hooks/x.lua", &says(1)),
        ("bots/cy.zip", &zip(&[("cy/player.lua", &says(3))])),
        ("bots/dee.lua", &"-- to do"),
        ("bots/eve/README.md", &"soon"),
        ("bots/notes.txt", &""),
    ]);
    let (ranking, said) = ranking(tournament(&folder, &["bots"]));
    assert_eq!(ranking, ["ada", "bob", "cy", "dee"]);
    assert_mentions(&said, &["eve: it has no bot file, only README.md", "notes.txt", "shared.lua"]);
}

#[test]
fn a_folder_or_a_zip_that_is_one_bot_is_named_after_it() {
    let folder = classroom(&[
        ("ada/main.lua", &says(5)),
        ("ada/unused.lua", &"return 1"),
        ("bob/.git/HEAD", &""),
        ("bob/bot.lua", &says(4)),
        ("bob/old.lua", &says(1)),
        ("cy.zip", &zip(&[("snake-bot/bot.lua", &says(3))])),
    ]);
    let (ranking, said) = ranking(tournament(&folder, &["ada", "bob/", "cy.zip"]));
    assert_eq!(ranking, ["ada", "bob", "cy"]);
    assert_mentions(&said, &["Notes (1):\n  bob: it starts from bot.lua, not from old.lua"]);
}

#[test]
fn namesakes_all_play() {
    let folder =
        classroom(&[("x/bot.lua", &says(5)), ("y/bot.lua", &says(4)), ("random.lua", &says(3))]);
    let sources = ["x/bot.lua", "y/bot.lua", "random.lua", "--against", "random"];
    let mut names = ranking(tournament(&folder, &sources)).0;
    names.sort();
    assert_eq!(names, ["random", "random.lua", "x", "y"]);
}

#[test]
fn the_rules_and_the_results_are_not_taken_for_bots() {
    let folder = classroom(&[("ada.lua", &says(2)), ("bob.lua", &says(1))]);
    tournament(&folder, &["."]).ok();
    let again = tournament(&folder, &["."]).json();
    assert_eq!((names(&again["standings"]).len(), &again["unusable"]), (2, &serde_json::json!([])));
}

#[test]
#[cfg(unix)]
fn links_and_paths_that_leave_a_submission_are_not_followed() {
    let mut linked = ZipWriter::new(Cursor::new(Vec::new()));
    linked.add_symlink("bot.lua", "../ada/bot.lua", SimpleFileOptions::default()).unwrap();
    let folder = classroom(&[
        ("class/ada/bot.lua", &says(5)),
        ("class/bob/bot.lua", &says(1)),
        ("class/cy/README", &""),
        ("class/dee.zip", &linked.finish().unwrap().into_inner()),
        ("class/eve.zip", &zip(&[("../ada/bot.lua", &says(2)), ("/bot.lua", &says(2))])),
    ]);
    std::os::unix::fs::symlink("../ada/bot.lua", folder.path("class/cy/bot.lua")).unwrap();
    std::os::unix::fs::symlink("ada", folder.path("class/fay")).unwrap();
    let (ranking, said) = ranking(tournament(&folder, &["class"]));
    assert_eq!(ranking, ["ada", "bob"]);
    assert_eq!(said.matches("links are never followed").count(), 3, "{said}");
    assert_eq!(said.matches("its path leaves the submission").count(), 2, "{said}");
    assert_eq!(folder.read("class/ada/bot.lua"), says(5));
}

#[test]
fn a_submission_past_a_limit_stops_nobody_else() {
    let nested =
        (0..4).fold(zip(&[("bot.lua", &says(1))]), |inner, _| zip(&[("again.zip", &inner)]));
    let names: Vec<String> = (0..10_001).map(|number| format!("{number}.png")).collect();
    let many: Vec<File<'_>> = names.iter().map(|name| (&name[..], &"" as _)).collect();
    let folder = classroom(&[
        ("class/ada.lua", &says(2)),
        ("class/bob.lua", &says(1)),
        ("class/huge.zip", &zip(&[("bot.lua", &vec![b' '; 17 << 20])])),
        ("class/deep.zip", &nested),
        ("class/many.zip", &zip(&many)),
        ("class/cut.zip", &nested[..50].to_vec()),
    ]);
    let (ranking, said) = ranking(tournament(&folder, &["class"]));
    assert_eq!(ranking, ["ada", "bob"]);
    assert_mentions(
        &said,
        &["larger than 16 MB", "nest 3 deep", "more than 10000 files", "cut short"],
    );
}

#[test]
fn a_download_that_was_cut_short_is_not_taken_for_a_zip_inside_it() {
    let mut download = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for name in ["ada_1_1_hw.zip", "bob_2_2_hw.zip"] {
        download.start_file(name, stored).unwrap();
        download.write_all(&zip(&[("bot.lua", &says(1))])).unwrap();
    }
    let whole = download.finish().unwrap().into_inner();
    let folder = classroom(&[
        ("cut.zip", &whole[..whole.len() - 30].to_vec()),
        ("padded.zip", &[b"\r\n", &whole[..]].concat()),
    ]);
    assert_mentions(&tournament(&folder, &["cut.zip", "random"]).fails(), &["cut short"]);
    assert_eq!(ranking(tournament(&folder, &["padded.zip"])).0, ["ada", "bob"]);
}

#[test]
fn a_zip_with_a_password_or_another_method_is_named_as_such() {
    // In a file's entry in the index, byte 8 has the flag for a password, and byte 10 the method.
    let with = |at: usize, value: u8| {
        let mut bytes = zip(&[("bot.lua", &says(1))]);
        let entry = bytes.windows(4).rposition(|start| start == b"PK\x01\x02").unwrap();
        bytes[entry + at] = value;
        bytes
    };
    let folder = classroom(&[
        ("class/ada.lua", &says(2)),
        ("class/locked.zip", &with(8, 1)),
        ("class/bzip2.zip", &with(10, 12)),
        // Windows uses Deflate64 for large folders. A short Deflate stream is one too.
        ("class/large.zip", &with(10, 9)),
    ]);
    let (ranked, said) = ranking(tournament(&folder, &["class", "random"]));
    assert!(ranked.iter().any(|name| name == "large"), "{said}");
    assert_mentions(&said, &["locked/bot.lua: it has a password", "with the Deflate method"]);
}

#[test]
fn work_on_zips_that_do_not_open_is_limited_too() {
    let names: Vec<String> = (0..200).map(|number| number.to_string()).collect();
    let mut endless = zip(&Vec::from_iter(names.iter().map(|name| (&name[..], &"" as _))));
    // Many end records, each of which promises one file more than the index has.
    let mut end = endless.split_off(endless.len() - 22);
    (end[8], end[10]) = (201, 201);
    endless.extend(end.repeat(200));
    let blank = vec![0_u8; 65 << 20];
    let folder = classroom(&[
        ("class/ada.lua", &says(2)),
        ("class/endless.zip", &endless),
        ("class/blank/1.zip", &blank),
        ("class/blank/2.zip", &blank),
    ]);
    let said = ranking(tournament(&folder, &["class", "random"])).1;
    assert_mentions(&said, &["endless.zip (it is not a zip", "2.zip (archives may add"]);
}

#[test]
fn a_source_that_is_wrong_is_an_error() {
    let folder = classroom(&[("cut.zip", &"PK\x03\x04"), ("papers/a.pdf", &"")]);
    assert_mentions(&tournament(&folder, &["cut.zip"]).fails(), &["cut.zip", "download"]);
    assert_mentions(&tournament(&folder, &["papers"]).fails(), &["papers", "no bot"]);
    assert_mentions(&tournament(&folder, &["randon"]).fails(), &["did you mean `random`"]);
    assert!(!folder.path("out").exists());
}

#[test]
fn tar_archives_are_read_and_any_other_archive_gets_a_row_and_a_reason() {
    let whole = tar_gz(&[("hw/bot.lua", &says(4)), ("hw/._bot.lua", &"\0")]);
    let mut plain = Vec::new();
    std::io::copy(
        &mut flate2::read::GzDecoder::new(&tar_gz(&[("b.lua", &says(2))])[..]),
        &mut plain,
    )
    .unwrap();
    let folder = classroom(&[
        ("class/ada.tar.gz", &whole),
        ("class/bob.TGZ", &tar_gz(&[("in.zip", &zip(&[("bot.lua", &says(3))]))])),
        ("class/cy.tar", &plain),
        ("class/cut.tar.gz", &whole[..whole.len() / 2].to_vec()),
        ("class/huge.tgz", &tar_gz(&[("bot.lua", &says(1)), ("blank", &vec![0_u8; 128 << 20])])),
        ("class/rita.rar", &"Rar!"),
        ("more.tgz", &tar_gz(&[("eve_5_5_bot.tar-1.gz", &tar_gz(&[("bot.lua", &says(1))]))])),
    ]);
    assert_eq!(ranking(tournament(&folder, &["class", "more.tgz"])).0, ["ada", "bob", "cy", "eve"]);
    let rows = folder.read("out/data/roster.csv");
    for (name, why) in [("cut,", "cut short"), ("huge,", "128 MB"), ("rita,", "only zip and tar")] {
        assert_mentions(rows.lines().find(|row| row.starts_with(name)).unwrap(), &[why]);
    }
}
