//! What the teacher does through the server.

use serde_json::{Value, json};

use super::{Client, ROSTER, Served, WEEK, bot, course, eventually, items, tictactoe};
use crate::support::{Folder, assert_mentions};

/// Grades, or releases, and gives the class's grades.
fn grade(teacher: &Client, action: &str) -> Value {
    teacher.post(&format!("{WEEK}/{action}"), json!({})).json();
    let grades =
        eventually(teacher, &format!("{WEEK}/grades"), |it| it["grading"]["state"] != "running");
    assert_eq!(grades["grading"]["state"], "idle", "{grades}");
    grades
}

#[test]
fn grades_are_hidden_until_released_and_then_change_only_when_asked() {
    let folder =
        course("game = 'tictactoe'\nworks = 10\nlate_penalty = 50\ndeadline = '2020-01-01 12:00'");
    let server = Served::start(&folder);
    let (grace, teacher) = (server.student("5003"), &server.teacher);
    assert_eq!(grace.upload("bot.lua", bot("g")).json()["late"], true);
    let own_score = || grace.get(&format!("{WEEK}/grade")).json()["grade"]["score"].clone();
    grade(teacher, "grading");
    assert_eq!(own_score(), Value::Null);
    grace.get(&format!("{WEEK}/feedback")).refusal(404);
    grade(teacher, "release");
    assert_eq!(own_score(), 5.0);
    assert!(!grace.get(&format!("{WEEK}/feedback")).unzipped().is_empty());

    let extension = |student| json!({"student": student, "reason": "ill", "kind": "extension", "assignment": "week1", "until": "2999-01-01 12:00"});
    teacher.post("/api/adjustments", extension("Nobody")).refusal(422);
    teacher.post("/api/adjustments", extension("Grace Hopper")).json();
    assert_mentions(
        &grace.get("/api/me").json()["assignments"][0]["deadline"].to_string(),
        &["2999-01-01T12:00"],
    );
    assert_eq!(grade(teacher, "grading")["pending"][0]["to"], 10.0);
    assert_eq!(own_score(), 5.0);
    grade(teacher, "release");
    assert_eq!(own_score(), 10.0);
    assert_mentions(&teacher.get(&format!("{WEEK}/files/grades.csv")).text(), &["Grace Hopper"]);
    teacher.get(&format!("{WEEK}/files/..%2F..%2Fserver.key")).refusal(404);
}

#[test]
fn links_follow_the_roster_and_stay_withdrawn_after_a_restart() {
    let folder = tictactoe();
    let server = Served::start(&folder);
    let ([ada, grace], teacher) =
        (["5001", "5003"].map(|id| server.student(id)), server.teacher.clone());
    let people = teacher.get("/api/people").json();
    assert_eq!(people["join_link"], Value::Null);
    let link_of = |student: &str| {
        let person = items(&people["people"]).iter().find(|person| person["student"] == student);
        format!("/api/people/{}/link", person.unwrap()["id"])
    };
    let mut events = ada.events();
    events.next().unwrap();
    teacher.post(&link_of("5001"), json!({})).json();
    teacher.send("DELETE", &link_of("5003"), "").json();
    // This returns only because the stream ends with its link.
    events.for_each(drop);

    folder.write("cs1/roster.csv", format!("{ROSTER}=1+1,5004,\n"));
    eventually(&teacher, "/api/people", |it| it.to_string().contains("5004"));
    let config = folder.read("cs1/course.toml");
    folder.write("cs1/course.toml", format!("{config}dedline = 1\n"));
    let me = eventually(&teacher, "/api/me", |it| it["problem"].is_string());
    assert_mentions(&me["problem"].to_string(), &["dedline"]);
    assert_eq!(server.student("5001").get("/api/me").json()["problem"], Value::Null);
    folder.write("cs1/course.toml", config);

    drop(server);
    let server = Served::start(&folder);
    assert_mentions(&folder.read("cs1/links.csv"), &["'=1+1,5004,http://"]);
    let statuses = [ada, grace, teacher, server.student("5001")]
        .map(|it| it.at(&server.address).get("/api/me").status);
    assert_eq!(statuses, [401, 401, 200, 200]);
}

#[test]
fn an_assignment_is_hidden_from_students_until_it_opens() {
    let folder = course("game = 'tictactoe'\nworks = 10\nopens = '2999-01-01 12:00'");
    let server = Served::start(&folder);
    let ada = server.student("5001");
    assert_eq!(ada.get("/api/me").json()["assignments"], json!([]));
    ada.get(WEEK).refusal(404);
    server.teacher.get(WEEK).json();
}

#[test]
fn a_backup_of_a_running_server_holds_the_work_and_signs_nobody_in() {
    let (folder, restored) = (tictactoe(), Folder::new());
    let server = Served::start(&folder);
    let ada = server.student("5001");
    let source =
        format!("/api/submissions/{}/source", ada.upload("bot.lua", bot("kept")).json()["id"]);
    server.teacher.get("/api/backup").unzipped().extract(restored.path("cs1")).unwrap();
    assert!(!restored.path("cs1/links.csv").exists());
    let copy = Served::start(&restored);
    assert_eq!(copy.student("5001").get(&source).json()["files"][0]["text"], bot("kept"));
    copy.student("5001").at(&server.address).get(&source).refusal(401);
}
