//! A course, from `agon new course` to the term's grades.

mod downloads;
mod knockout;
mod reruns;
mod term;

use agon_course::term::{Course, Upload, Version, parse_time};
use serde_json::Value;

use crate::class::{HIGHER, says, zip};
use crate::support::{Folder, Run};

const ROSTER: &str = "name,id,team
Ada Lovelace,5001,
Alan Turing,5002,Enigma
Joan Clarke,5003,Enigma
Grace Hopper,5004,
Edsger Dijkstra,5005,
";

/// A course in the folder `ai`, with these settings after those that all tests share.
fn course(settings: &str) -> Folder {
    let folder = Folder::new();
    let top = "time_zone = 'UTC'\ngame = 'higher.kif'\nseed = 1\nrounds = 1\nlate_penalty = 50\n";
    folder.write("ai/course.toml", format!("{top}{settings}"));
    folder.write("ai/higher.kif", HIGHER).write("ai/roster.csv", ROSTER);
    folder
}

/// A download from Canvas. Each sender is given as the start of a file's name, with their number.
fn canvas(senders: &[(&str, u8)]) -> Vec<u8> {
    let files = senders.iter().map(|(sender, number)| (format!("{sender}_bot.lua"), says(*number)));
    let files = Vec::from_iter(files);
    zip(&Vec::from_iter(files.iter().map(|(name, text)| (&name[..], text as &dyn AsRef<[u8]>))))
}

/// Hands in a bot as the server does.
fn submit(folder: &Folder, assignment: &str, student: &str, bot: &str, time: &str) -> Version {
    let upload = Upload::File { name: "mine.lua".to_owned(), bytes: bot.into() };
    let time = parse_time(&format!("{time} UTC"), None).unwrap();
    Course::open(&folder.path("ai")).unwrap().submit(assignment, student, upload, time).unwrap()
}

fn run(folder: &Folder, arguments: &str) -> Run {
    folder.agon(&crate::bots::words(&format!("course ai {arguments}")))
}

/// The report of the first assignment that is run.
fn report(folder: &Folder, arguments: &str) -> Value {
    run(folder, &format!("{arguments} --json")).json()["assignments"][0].take()
}

/// The row of the student with this id.
#[track_caller]
fn row<'a>(rows: &'a Value, id: &str) -> &'a Value {
    rows.as_array().unwrap().iter().find(|row| row["id"] == id).unwrap()
}

#[track_caller]
fn score(rows: &Value, id: &str) -> f64 {
    row(rows, id)["score"].as_f64().unwrap()
}

#[test]
fn a_new_course_works_as_it_is_and_with_every_setting_that_it_suggests() {
    let folder = Folder::new();
    folder.write("higher.kif", HIGHER).write("ai/.gitignore", "notes.txt");
    folder.agon(&["new", "course", "ai", "--game", "higher.kif"]).ok();
    assert!(run(&folder, "").ok().contains("week1: nothing has been handed in yet"));
    let ignored = folder.read("ai/.gitignore");
    assert!(ignored.starts_with("notes.txt\n") && ignored.contains("\n/results/\n"));
    let again = folder.agon(&["new", "course", "ai", "--game", "higher.kif"]);
    assert!(again.fails().contains("is there already"));

    for file in ["ai/course.toml", "ai/adjustments.toml"] {
        let uncommented = |line: &str| match line.strip_prefix("# ") {
            Some(rest) if rest.starts_with('[') || rest.split(' ').nth(1) == Some("=") => {
                format!("{rest}\n")
            }
            _ => format!("{line}\n"),
        };
        folder.write(file, folder.read(file).lines().map(uncommented).collect::<String>());
    }
    folder.write("ai/roster.csv", ROSTER);
    let said = run(&folder, "").ok();
    assert!(
        said.contains("week2: nothing") && said.contains("week1.zip is not there yet"),
        "{said}"
    );
    assert!(run(&folder, "week1 --release").fails().contains("no grades to release"));
    assert!(run(&folder, "weak1").fails().contains("did you mean `week1`?"));
}
