//! Test positions in grades, and Gradescope's autograder in the folders that Gradescope gives it.

use std::os::unix::fs::PermissionsExt;

use assert_cmd::Command;
use serde_json::{Value, json};

use super::alone::{DICE, class};
use super::{BROKEN, files_in, says, zip};
use crate::bots::words;
use crate::support::{Folder, Run, assert_mentions};

const RUBRIC: &str = "--passes 30 --positions open.kif --hidden-positions secret.kif";

fn class_with_positions() -> Folder {
    let folder = class();
    folder.write("open.kif", "(scenario (says much) (play a) (allow (say 4) (say 5)))");
    let secret = "(scenario (zebra one) (play b) (allow (say 5)))
                  (scenario (zebra two) (play b) (forbid (say 1)))";
    folder.write("secret.kif", secret);
    folder
}

fn read_json(folder: &Folder, path: &str) -> Value {
    serde_json::from_str(&folder.read(path)).unwrap()
}

#[test]
fn positions_earn_the_same_points_everywhere_and_hidden_ones_are_only_counted() {
    let folder = class_with_positions();
    folder
        .write("all/two.lua", says(2))
        .write("all/four.lua", says(4))
        .write("all/bad.lua", BROKEN);
    let line = format!("tournament higher.kif all --rounds 1 --seed 1 {RUBRIC}");
    folder.agon(&words(&format!("{line} --out out"))).ok();
    let grades = read_json(&folder, "out/grades/grades.json");
    for (grade, (bot, score)) in
        (0..).map(|at| &grades[at]).zip([("bad", 0.), ("four", 20.), ("two", 10.)])
    {
        assert_eq!((&grade["bot"], &grade["score"]), (&json!(bot), &json!(score)));
        let alone = folder.agon(&words(&format!("grade higher.kif all/{bot}.lua --json {RUBRIC}")));
        assert!(!alone.stdout.contains("zebra") && !alone.stderr.contains("zebra"));
        assert_eq!(serde_json::from_str::<Value>(&alone.stdout).unwrap()["parts"], grade["parts"]);
    }
    assert_mentions(&folder.read("out/feedback/two/index.html"), &["says much", "1 of 2 hidden"]);
    for part in ["site", "feedback", "grades"] {
        assert!(
            files_in(&folder, &format!("out/{part}")).values().all(|text| !text.contains("zebra"))
        );
    }
    let again = folder.agon(&words("tournament higher.kif all --rounds 1 --out out")).exits(0);
    assert!(!again.stderr.contains("grading match"), "{}", again.stderr);
    assert_eq!(read_json(&folder, "out/grades/grades.json"), grades);

    for shard in ["1/2", "2/2"] {
        folder.agon(&words(&format!("{line} --out parts --shard {shard}"))).ok();
    }
    folder.agon(&["merge", "parts"]).ok();
    assert_eq!(read_json(&folder, "parts/grades/grades.json"), grades);
}

/// Unpacks the zip as Gradescope does, far from the teacher's files, and runs its `setup.sh`.
fn installed(teacher: &Folder) -> Folder {
    let image = Folder::new();
    let packed = std::fs::File::open(teacher.path("gradescope-autograder.zip")).unwrap();
    zip::ZipArchive::new(packed).unwrap().extract(image.path("source")).unwrap();
    std::fs::copy(image.path("source/run_autograder"), image.path("run_autograder")).unwrap();
    for tool in ["bin/apt-get", "bin/apt-cache"] {
        image.write(
            tool,
            format!("#!/bin/sh\necho \"$@\" >>'{}'\n", image.path("apt.log").display()),
        );
        std::fs::set_permissions(image.path(tool), std::fs::Permissions::from_mode(0o755)).unwrap();
    }
    let mut setup = Command::new("bash");
    setup.arg(image.path("source/setup.sh"));
    Run::of(setup.env("PATH", format!("{}:/usr/bin:/bin", image.path("bin").display()))).ok();
    assert_mentions(&image.read("apt.log"), &["clang-19", "libc++-19-dev-wasm32"]);
    image
}

/// The results of a submission that is due on the 20th, if the autograder writes any.
fn submit(image: &Folder, file: &str, content: impl AsRef<[u8]>, day: u8) -> Option<Value> {
    let _ = std::fs::remove_dir_all(image.path("submission"));
    let metadata = json!({
        "id": 1, "created_at": format!("2027-01-{day}T14:22:32.365935-07:00"),
        "assignment": {"due_date": "2027-01-20T23:00:00.000000-07:00", "late_due_date": null},
        "users": [{"email": "student@example.com", "id": 2, "name": "Student"}],
    });
    image.write(&format!("submission/{file}"), content);
    image.write("submission_metadata.json", metadata.to_string()).write("results/stdout", "");
    let mut script = Command::new("bash");
    script.current_dir(image.path("")).arg(image.path("run_autograder"));
    let run = Run::of(script.env("AGON_CLANG", "/no/such/clang"));
    let has_results = image.path("results/results.json").exists();
    assert_eq!(run.code == Some(0), has_results, "{}", run.stderr);
    has_results.then(|| read_json(image, "results/results.json"))
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn the_autograder_grades_new_submissions_as_the_tournament_does() {
    let teacher = class_with_positions();
    let options = format!("--settings week.toml --late-penalty 50 {RUBRIC}");
    let said = teacher.agon(&words(&format!("autograder {options}"))).ok();
    let seed = said.split_once("--seed ").unwrap().1.trim_end().trim_end_matches('.');
    teacher.agon(&words(&format!("tournament {options} --seed {seed}"))).ok();
    let given = read_json(&teacher, "out/grades/grades.json")[0].clone();
    let image = installed(&teacher);
    drop(teacher);

    let results = submit(&image, "hw.zip", zip(&[("hw/Bot.LUA", &DICE)]), 20).unwrap();
    assert_eq!(results["score"], given["score"]);
    assert_eq!(results["tests"][1]["output"], given["parts"][1]["reason"]);
    assert_eq!(results["tests"][1]["status"], "passed");
    assert!(["zebra", "beats two", seed].iter().all(|it| !results.to_string().contains(it)));
    assert_eq!(submit(&image, "bot.lua", says(5), 20).unwrap()["score"], 130.0);
    assert_eq!(submit(&image, "bot.lua", says(5), 21).unwrap()["score"], 65.0);
    let broken = submit(&image, "bot.lua", BROKEN, 20).unwrap();
    assert_eq!(broken["score"], 0.0);
    assert_mentions(broken["output"].as_str().unwrap(), &["does not load", "bot.lua:2"]);
    assert_eq!(submit(&image, "bot.c", "void decide(void) {}", 20), None);
}

#[test]
fn no_autograder_is_written_that_could_not_grade_or_would_replace_a_download() {
    let folder = class();
    folder.write("broken.lua", BROKEN);
    for (options, message) in [
        ("--beats random=1 --rank 5", "no points for rank"),
        ("--works 5", "names none"),
        ("--against broken.lua", "`broken` does not load"),
        ("--binary two.lua", "not a program for that"),
        ("--zip ada.zip", "not an autograder"),
    ] {
        let run = folder.agon(&words(&format!("autograder higher.kif {options}")));
        assert_mentions(&run.stderr, &[message]);
        assert!(!folder.path("gradescope-autograder.zip").exists());
    }
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn a_course_and_its_autograder_and_a_bot_alone_agree() {
    let teacher = class_with_positions();
    let config = "[assignments.week1]\ngame = 'higher.kif'\nsources = ['sent']\nrounds = 1\n\
        deadline = '2027-01-10T23:59:00Z'\nlate_penalty = 50\nagainst = ['two.lua']\nworks = 98\n\
        needed = 100\nbeats = { two = 2 }\npasses = 30\npositions = 'open.kif'\n\
        hidden_positions = 'secret.kif'";
    teacher.write("course.toml", config).write("sent/ada.lua", DICE);
    teacher.agon(&words("autograder . --assignment week1")).ok();
    teacher.agon(&["course", "."]).ok();
    let given = read_json(&teacher, "results/week1/grades/grades.json")[0].clone();
    assert_mentions(given["parts"][2]["reason"].as_str().unwrap(), &["of 2 hidden"]);
    let alone = teacher.agon(&words("grade . ada.zip --assignment week1 --json")).json();
    assert_eq!(alone["parts"][2], given["parts"][2]);
    assert_eq!(alone["parts"][1]["reason"], given["parts"][1]["reason"]);
    let results = submit(&installed(&teacher), "bot.lua", DICE, 15).unwrap();
    assert_eq!(results["tests"][1]["output"], given["parts"][1]["reason"]);
    assert_eq!(results["tests"][3]["name"], "late");
}
