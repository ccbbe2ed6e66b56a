//! `agon serve`, as its pages and students' scripts use it.

mod client;
mod faults;
mod proxy;
mod roles;
mod student;
mod teacher;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use self::client::Client;
use crate::support::Folder;

const WEEK: &str = "/api/assignments/week1";
const ROSTER: &str = "name,id,team\nAda Lovelace,5001,Engines\nCharles Babbage,5002,Engines\n\
                      Grace Hopper,5003,\n";

/// A bot for any game, which logs and comments `secret`.
fn bot(secret: &str) -> String {
    format!(
        "-- {secret}\nfunction decide(game)\n  print('{secret}')\n  return game.legal()[1]\nend\n"
    )
}

/// A course in `cs1` whose `week1` has these settings.
fn course(settings: &str) -> Folder {
    let folder = Folder::new();
    let config = format!("title = 'Bots'\ntime_zone = 'UTC'\n[assignments.week1]\n{settings}\n");
    folder.write("cs1/course.toml", config).write("cs1/roster.csv", ROSTER);
    folder
}

fn tictactoe() -> Folder {
    course("game = 'tictactoe'\nworks = 10")
}

/// A running `agon serve`, which is killed when this is dropped.
struct Served<'a> {
    folder: &'a Folder,
    process: Child,
    address: String,
    teacher: Client,
}

impl Served<'_> {
    fn start(folder: &Folder) -> Served<'_> {
        Served::by_shell(folder, "exec \"$0\" serve cs1 --port 0 --json")
    }

    /// `$0` in the script is `agon`.
    fn by_shell<'a>(folder: &'a Folder, script: &str) -> Served<'a> {
        let mut command = Command::new("bash");
        command.args(["-c", script, env!("CARGO_BIN_EXE_agon")]).current_dir(folder.path(""));
        let log = std::fs::File::create(folder.path("log")).unwrap();
        let mut process = command.stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let ready: Value =
            serde_json::from_str(&line).unwrap_or_else(|_| panic!("{}", folder.read("log")));
        let address = ready["url"].as_str().unwrap().strip_prefix("http://").unwrap().to_owned();
        let teacher = Client::new(&address).with_link(&ready["teacher_link"]);
        Served { folder, process, address, teacher }
    }

    fn stranger(&self) -> Client {
        Client::new(&self.address)
    }

    /// Signed in with the link that `links.csv` has for this id.
    fn student(&self, id: &str) -> Client {
        let mut links = csv::Reader::from_path(self.folder.path("cs1/links.csv")).unwrap();
        assert_eq!(links.headers().unwrap(), vec!["name", "id", "link"]);
        let row = links.records().map(Result::unwrap).find(|row| &row[1] == id).unwrap();
        self.stranger().with_link(&row[2].into())
    }
}

impl Drop for Served<'_> {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
        if std::thread::panicking() {
            eprintln!("{}", self.folder.read("log"));
        }
    }
}

/// Asks until the answer `is_ready`. The limit only keeps a broken server from hanging the tests.
#[track_caller]
fn eventually(client: &Client, path: &str, is_ready: impl Fn(&Value) -> bool) -> Value {
    let began = Instant::now();
    loop {
        let answer = client.get(path).json();
        if is_ready(&answer) {
            return answer;
        }
        assert!(began.elapsed() < Duration::from_secs(300), "{path} stays at {answer:#}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}
