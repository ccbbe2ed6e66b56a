//! A student's way from the link to the ladder.

use serde_json::{Value, json};

use super::{Served, WEEK, bot, course, eventually, items, tictactoe};
use crate::support::{Folder, assert_mentions, repository};

fn files(text: &str) -> Value {
    json!([{"path": "bot.lua", "text": text}])
}

#[test]
fn a_lone_learner_joins_edits_runs_and_finds_a_fault() {
    let folder = Folder::new();
    let server = Served::by_shell(&folder, "exec \"$0\" serve tictactoe --port 0 --json");
    assert!(folder.path("tictactoe-course/course.toml").exists());
    let join = server.stranger().with_link(&server.teacher.get("/api/people").json()["join_link"]);
    let learner =
        join.with_link(&join.post("/api/join", json!({"name": "<b>Lin</b>"})).json()["link"]);
    assert_eq!(learner.get("/api/me").json()["name"], "<b>Lin</b>");
    assert_eq!(learner.get(WEEK).json()["reference"]["game"], "tictactoe");

    let path = format!("{WEEK}/draft");
    let starter = learner.get(&path).json();
    let run = learner.run(json!({"files": starter["files"], "seat": 1, "seed": "7"}));
    let played = &run["match"];
    assert_eq!(
        (&played["seed"], &played["faults"], &played["seats"][1]["own"]),
        (&json!("7"), &json!([]), &json!(true))
    );

    let broken = files("function decide(game)\n  return game.nothing.more\nend");
    let save = |revision: u32| {
        learner.send("PUT", &path, json!({"revision": revision, "files": broken}).to_string())
    };
    assert_eq!(save(0).json()["revision"], 1);
    save(0).refusal(409);
    assert_eq!(learner.get(&path).json()["files"], broken);
    let fault = &learner.run(json!({"files": broken}))["match"]["faults"][0];
    assert_eq!((&fault["file"], &fault["line"]), (&json!("bot.lua"), &json!(2)));
    let overview = server.teacher.get(&format!("{WEEK}/overview")).json();
    assert_eq!(&overview["entrants"][0]["fault"], fault);
}

#[test]
fn a_submission_is_checked_and_rated_and_the_ladder_rests_and_survives_a_restart() {
    let folder = course("game = 'tictactoe'\nworks = 20\nbeats = { random = 80 }");
    let server = Served::start(&folder);
    let ada = server.student("5001");
    let mut events = ada.events();
    assert_eq!(events.next().unwrap()["kind"], "hello");
    let first = ada.upload("first.lua", "function decide(game)\n  error('oops')\nend").json();
    assert!(events.any(|event| event["kind"] == "check"));
    let fault = &ada.get(&format!("/api/submissions/{}", first["id"])).json()["check"]["faults"][0];
    assert_eq!((&fault["file"], &fault["line"]), (&json!("first.lua"), &json!(2)));
    assert_mentions(&fault["message"].to_string(), &["oops"]);

    let second = server
        .student("5002")
        .post(&format!("{WEEK}/submissions"), json!({"files": files(&bot("b"))}))
        .json();
    assert_eq!((&second["number"], &second["counts"]), (&json!(2), &json!(true)));
    let checked = eventually(&ada, &format!("/api/submissions/{}", second["id"]), |it| {
        it["check"]["state"] == "done"
    });
    assert_eq!(checked["check"]["grade"]["max_score"], 100.0);
    assert!(checked["check"]["grade"]["score"].as_f64().unwrap() >= 20.0);

    let path = format!("{WEEK}/standings");
    let own = |table: &Value| {
        items(&table["standings"])
            .iter()
            .find(|row| row["own"] == true)
            .cloned()
            .unwrap_or_default()
    };
    let rests_with = |version: &Value| {
        eventually(&ada, &path, |it| it["idle"] == true && own(it)["player"] == version["id"])
    };
    let table = rests_with(&second);
    assert!(own(&table)["low"].as_f64() < own(&table)["high"].as_f64());
    assert!(!items(&ada.get(&format!("{WEEK}/ratings")).json()["ratings"]).is_empty());

    ada.post(&format!("/api/submissions/{}/choose", first["id"]), json!({})).json();
    assert_eq!(own(&rests_with(&first))["rank"], 2);
    ada.post(&format!("/api/submissions/{}/choose", second["id"]), json!({})).json();
    assert_eq!(rests_with(&second), table);

    drop(server);
    let server = Served::start(&folder);
    assert_eq!(ada.at(&server.address).get(&path).json(), table);
}

#[test]
fn a_check_has_the_public_positions_and_nothing_of_the_hidden_ones() {
    let settings = "passes = 10\npositions = 'public.asm'\nhidden_positions = 'hidden.asm'";
    let folder = course(&format!("game = 'connect4'\nworks = 10\n{settings}"));
    let bundled = std::fs::read_to_string(repository("games/connect4.positions.asm")).unwrap();
    folder.write("cs1/public.asm", &bundled);
    folder.write("cs1/hidden.asm", bundled.replace("scenario \"", "scenario \"unseen "));
    let server = Served::start(&folder);
    let ada = server.student("5001");
    let path = format!("/api/submissions/{}", ada.upload("bot.lua", bot("a")).json()["id"]);
    let check = &eventually(&ada, &path, |it| it["check"]["state"] != "waiting")["check"];
    assert_eq!(items(&check["positions"]).len(), bundled.matches("scenario \"").count());
    let failed = items(&check["positions"]).iter().find(|it| it["passed"] == false).unwrap();
    assert_mentions(failed["reason"].as_str().unwrap(), &["In step"]);
    assert!(!format!("{check}{}", ada.get(WEEK).text()).contains("unseen"));
}

#[test]
fn a_run_against_a_classmate_shows_only_ones_own_seat_of_a_game_with_secrets() {
    let folder = course("game = 'leduc'\nworks = 10");
    let server = Served::start(&folder);
    let [ada, grace] = ["5001", "5003"].map(|id| server.student(id));
    let [earlier, current] =
        ["earlier", "grace-secret"].map(|it| grace.upload("bot.lua", bot(it)).json()["id"].clone());
    let against = |version: &Value| json!({"files": files(&bot("ada-log")), "seat": 1, "opponents": [{"version": version}]});
    ada.post(&format!("{WEEK}/runs"), against(&earlier)).refusal(404);
    let page = format!("/api/matches/{}/page", ada.run(against(&current))["match"]["id"]);
    let summary = ada.get(&page).page_summary();
    assert_eq!((&summary["onlySeat"], &summary["hasSecrets"]), (&json!(1), &json!(true)));
    assert!(
        summary.to_string().contains("ada-log") && !summary.to_string().contains("grace-secret")
    );
    grace.get(&page).refusal(404);
}

#[test]
fn a_person_plays_a_gdl_game_against_their_bot() {
    let folder = course("game = 'tictactoe_gdl'\nworks = 10");
    let server = Served::start(&folder);
    let ada = server.student("5001");
    let mut play =
        ada.post(&format!("{WEEK}/plays"), json!({"files": files(&bot("a")), "seat": 1})).json();
    assert_eq!((items(&play["moves"]).len(), &play["step"]), (8, &json!(1)));
    let path = format!("/api/plays/{}/moves", play["id"]);
    while play["match"].is_null() {
        let offer = items(&play["moves"]).last().unwrap();
        assert!(
            items(&offer["at"]).iter().all(|part| (0.0..1.0).contains(&part.as_f64().unwrap())),
            "{offer}"
        );
        play = ada.post(&path, json!({"move": offer["text"]})).json();
        assert!(play["svg"].as_str().unwrap().starts_with("<svg"));
    }
    assert_eq!(play["match"]["seats"][1]["bot"], "human");
    assert_eq!(
        ada.get(&format!("/api/matches/{}/page", play["match"]["id"])).page_summary()["steps"],
        play["step"]
    );
    ada.post(&path, json!({"move": "noop"})).refusal(404);
}

#[test]
fn bots_that_play_alone_are_ranked_too() {
    let folder = course("game = 'river'\nworks = 10");
    let server = Served::start(&folder);
    let ada = server.student("5001");
    ada.upload("bot.lua", bot("a")).json();
    let is_done = |it: &Value| it["idle"] == true && it["matches"] != 0;
    let table = eventually(&ada, &format!("{WEEK}/standings"), is_done);
    assert_eq!(
        Vec::from_iter(items(&table["standings"]).iter().map(|row| &row["matches"])),
        [30, 30]
    );
}

#[test]
fn a_limit_holds_for_each_student_alone() {
    let folder = tictactoe();
    let server = Served::start(&folder);
    let ada = server.student("5001");
    let mut tabs = Vec::from_iter((0..8).map(|_| ada.events()));
    assert!(tabs.iter_mut().all(|events| events.next().is_some()));
    assert_mentions(&ada.get("/api/events").refusal(429), &["8 open tabs"]);
    assert_eq!(server.student("5003").get("/api/events").status, 200);
}
