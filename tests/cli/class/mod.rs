//! A teacher's job, from the download to the grades.

mod aliases;
mod alone;
#[cfg(unix)]
mod autograder;
mod cluster;
mod compare;
mod folders;
mod grades;
mod knockout;
mod ladder;
mod moodle;
mod platforms;
mod senders;
mod similar;
mod site;

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use serde_json::Value;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::{Folder, Run};

/// Both name a number, and the higher wins. So every result is known in advance.
pub const HIGHER: &str = "
    (role a) (role b) (init open)
    (number 1) (number 2) (number 3) (number 4) (number 5)
    (succ 1 2) (succ 2 3) (succ 3 4) (succ 4 5)
    (<= (less ?m ?n) (succ ?m ?n))
    (<= (less ?m ?n) (succ ?m ?k) (less ?k ?n))
    (<= (legal ?r (say ?n)) (role ?r) (number ?n))
    (<= (next (said ?r ?n)) (does ?r (say ?n)))
    (<= (ahead ?r) (true (said ?r ?n)) (true (said ?other ?m)) (less ?m ?n))
    (<= terminal (not (true open)))
    (<= (goal ?r 100) (ahead ?r))
    (<= (goal ?r 0) (role ?r) (not (ahead ?r)))";

const BROKEN: &str = "function decide(game)\n  if then\nend";

pub fn says(number: u8) -> String {
    format!("function decide(game) return '(say {number})' end\n")
}

pub type File<'a> = (&'a str, &'a dyn AsRef<[u8]>);

pub fn zip(files: &[File<'_>]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A `.tar.gz` file.
fn tar_gz(files: &[File<'_>]) -> Vec<u8> {
    let gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    let mut tar = tar::Builder::new(gzip);
    for (name, content) in files {
        let (mut header, content) = (tar::Header::new_gnu(), content.as_ref());
        header.set_size(content.len() as u64);
        tar.append_data(&mut header, name, content).unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap()
}

fn classroom(files: &[File<'_>]) -> Folder {
    let folder = Folder::new();
    folder.write("higher.kif", HIGHER);
    for (name, content) in files {
        folder.write(name, content);
    }
    folder
}

/// A tournament of two rounds, into `out`. Unless it is given a rubric, it plays no ladder.
fn tournament(folder: &Folder, more: &[&str]) -> Run {
    let usual =
        ["tournament", "higher.kif", "--out", "out", "--rounds", "2", "--seed", "1", "--json"];
    let rubric = if more.contains(&"--works") { &[][..] } else { &["--works", "100"] };
    folder.agon(&[&usual, rubric, more].concat())
}

/// The same with a rubric that gives 80 points for saying 1, and 5 more for each higher number.
fn graded_by_number(folder: &Folder, more: &[&str]) -> Run {
    folder.write("two.lua", says(2)).write("four.lua", says(4));
    let rubric = "--against two.lua --against four.lua --format round-robin --works 80 \
                  --beats two=10 --beats four=10 --needed 100";
    tournament(folder, &[more, &crate::bots::words(rubric)].concat())
}

/// What was said during a tournament in which every bot that works earns 10 points.
fn graded(folder: &Folder, more: &[&str]) -> String {
    tournament(folder, &[more, &["--works", "10"]].concat()).exits(0).stderr
}

/// The standings' names from best to worst, and what was said on the way.
fn ranking(run: Run) -> (Vec<String>, String) {
    let said = run.stderr.clone();
    (names(&run.json()["standings"]), said)
}

/// The bots of these rows, without the references of [`graded_by_number`].
fn names(rows: &Value) -> Vec<String> {
    let names = rows.as_array().unwrap().iter().map(|row| row["bot"].as_str().unwrap());
    names.filter(|name| !["two", "four"].contains(name)).map(str::to_owned).collect()
}

/// The text of every file under `path`, by its path from there.
pub fn files_in(folder: &Folder, path: &str) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    for entry in folder.path(path).read_dir().unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            let inner = files_in(folder, &format!("{path}/{name}"));
            files.extend(inner.into_iter().map(|(file, text)| (format!("{name}/{file}"), text)));
        } else {
            let bytes = std::fs::read(entry.path()).unwrap();
            files.insert(name, String::from_utf8_lossy(&bytes).into_owned());
        }
    }
    files
}

#[track_caller]
fn assert_unpublished(folder: &Folder, secrets: &[&str]) {
    for (file, text) in files_in(folder, "out/site") {
        // Base64 spells any short word by chance.
        let text: String = text.lines().filter(|line| !line.contains("text/plain")).collect();
        for secret in secrets {
            assert!(!text.contains(secret) && !file.contains(secret), "{file} has `{secret}`");
        }
    }
}
