//! Runs `agon` as a user would.

use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

/// Runs `agon` in an empty folder.
pub fn agon(args: &[&str]) -> Run {
    Folder::new().agon(args)
}

/// The path of a file in the repository.
pub fn repository(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// The Markdown pages at the top of the repository and in the manual.
pub fn pages() -> Vec<PathBuf> {
    let files = ["", "docs"].into_iter().flat_map(|at| std::fs::read_dir(repository(at)).unwrap());
    let paths = files.map(|file| file.unwrap().path());
    paths.filter(|path| path.extension() == Some("md".as_ref())).collect()
}

/// The path of a file in the shared material. Tests that call this are `#[ignore]`d.
pub fn shared(path: &str) -> String {
    let folder = std::env::var("AGON_SHARED").expect("AGON_SHARED names the shared folder");
    format!("{folder}/{path}")
}

/// A temporary folder to run commands in.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Folder {
        Folder(TempDir::new().unwrap())
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Folder {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// `agon` with its arguments, for a test that sets its input or its environment.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_agon"));
        command.current_dir(self.0.path()).args(args);
        command
    }

    pub fn agon(&self, args: &[&str]) -> Run {
        Run::of(&mut self.command(args))
    }
}

/// A finished command.
#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        let output = command.output().unwrap();
        let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
        Run { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Run {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn ok(self) -> String {
        self.exits(0).stdout
    }

    /// The standard error of a command that must exit with 1.
    #[track_caller]
    pub fn fails(self) -> String {
        self.exits(1).stderr
    }

    /// The JSON that a command must print as it succeeds.
    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    /// The same, for a command that prints one value per line.
    #[track_caller]
    pub fn json_lines(self) -> Vec<Value> {
        self.ok().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// Asserts that `text` holds each of `parts`.
#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is missing from:\n{text}");
    }
}
