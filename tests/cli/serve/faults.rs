//! Bad uploads, a full disk, and a server that is stopped or killed.

use std::io::Write;
use std::net::Shutdown;
use std::time::Duration;

use super::client::Response;
use super::{Served, WEEK, bot, items, tictactoe};
use crate::support::{Folder, assert_mentions};

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, contents) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(contents).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_bad_upload_gets_a_clear_answer_and_replaces_nothing() {
    let folder = tictactoe();
    let server = Served::start(&folder);
    let ada = server.student("5001");
    let zip = zipped(&[("hw/bot.lua", bot("good").as_bytes()), ("hw/lib.lua", b"return 1")]);
    let good = ada.upload("hw.zip", &zip);
    assert_eq!(good.status, 201);

    let large = vec![b' '; 5 << 20];
    assert_mentions(&ada.upload("bot.lua", &large).refusal(413), &["4096 KB"]);
    ada.upload("bot.zip", zipped(&[("bot.lua", &large)])).refusal(413);
    for (name, contents) in
        [("report.pdf", &b"%PDF"[..]), ("hw.zip", &zip[..zip.len() / 2]), ("bot.lua", b"")]
    {
        assert_mentions(&ada.upload(name, contents).refusal(422), &["cannot be used as a bot"]);
    }
    assert_mentions(
        &ada.send("POST", &format!("{WEEK}/submissions"), bot("x")).refusal(400),
        &["filename="],
    );
    let mut stream =
        ada.begin("POST", &format!("{WEEK}/submissions?filename=bot.lua"), 1000).unwrap();
    stream.write_all(bot("cut").as_bytes()).unwrap();
    stream.shutdown(Shutdown::Write).unwrap();
    assert_mentions(&Response::read(stream).unwrap().refusal(400), &["cut off"]);

    let versions = ada.get(&format!("{WEEK}/submissions")).json();
    assert_eq!(
        (items(&versions["versions"]).len(), &versions["versions"][0]["hash"]),
        (1, &good.json()["hash"])
    );
}

#[test]
fn a_full_disk_is_reported_and_loses_nothing() {
    let folder = tictactoe();
    let server = Served::by_shell(&folder, "ulimit -f 600; exec \"$0\" serve cs1 --port 0 --json");
    let ada = server.student("5001");
    let kept = ada.upload("bot.lua", bot("kept")).json();
    assert_mentions(
        &ada.upload("bot.lua", bot(&"x".repeat(500_000))).refusal(507),
        &["disk is full"],
    );
    assert_mentions(&folder.read("log"), &["ERROR", "make room"]);
    drop(server);
    let server = Served::start(&folder);
    let versions = server.student("5001").get(&format!("{WEEK}/submissions")).json();
    assert_eq!(versions["versions"][0]["id"], kept["id"]);
}

#[test]
fn kills_during_a_rush_lose_no_accepted_submission() {
    let (folder, mut accepted) = (tictactoe(), Vec::new());
    for round in 0..4 {
        let server = Served::start(&folder);
        let students = ["5001", "5002", "5003"].map(|id| server.student(id));
        let (sender, receipts) = std::sync::mpsc::channel();
        std::thread::scope(|scope| {
            for (student, number) in students.iter().zip(0..) {
                let sender = sender.clone();
                scope.spawn(move || {
                    for text in (0..20).map(|count| bot(&format!("{round} {number} {count}"))) {
                        let path = format!("{WEEK}/submissions?filename=bot.lua");
                        let answer = student.attempt("POST", &path, text.as_bytes());
                        let receipt = answer.and_then(|it| {
                            serde_json::from_slice::<serde_json::Value>(&it.body).ok()
                        });
                        let Some(receipt) = receipt else { return };
                        sender.send((receipt["id"].as_i64().unwrap(), text)).unwrap();
                    }
                });
            }
            drop(sender);
            let moment = agon_runner::random_seed().unwrap().0;
            accepted.extend(receipts.iter().take(1 + moment as usize % 12));
            std::thread::sleep(Duration::from_micros((moment >> 64) as u64 % 5000));
            drop(server);
        });
        accepted.extend(receipts);
    }
    let server = Served::start(&folder);
    assert!(accepted.len() >= 4);
    for (id, text) in accepted {
        assert_eq!(
            server.teacher.get(&format!("/api/submissions/{id}/source")).json()["files"][0]["text"],
            text
        );
    }
}

#[test]
fn a_folder_has_one_server_and_ctrl_c_ends_it_cleanly() {
    let folder = tictactoe();
    let mut server = Served::start(&folder);
    assert_mentions(&folder.agon(&["serve", "cs1", "--port", "0"]).fails(), &["already serving"]);
    let mut events = server.teacher.events();
    events.next().unwrap();
    let id = server.process.id().to_string();
    assert!(
        std::process::Command::new("bash")
            .args(["-c", "kill -INT $0", &id])
            .status()
            .unwrap()
            .success()
    );
    events.for_each(drop);
    assert_eq!(server.process.wait().unwrap().code(), Some(0));
}

#[test]
fn what_cannot_be_served_is_named() {
    let folder = Folder::new();
    folder.write("empty/notes.txt", "");
    assert_mentions(&folder.agon(&["serve", "empty"]).fails(), &["has no course.toml"]);
    assert_mentions(&folder.agon(&["serve", "snek"]).fails(), &["`snek`", "snake"]);
    assert_mentions(
        &tictactoe().agon(&["serve", "cs1", "--url", "agon.example.edu"]).fails(),
        &["https://"],
    );
}
