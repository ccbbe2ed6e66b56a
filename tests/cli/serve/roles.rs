//! Every route against every role.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Served, WEEK, bot, eventually, items, tictactoe};

/// The statuses for a stranger, the holder of the join link, the student whose things the request
/// names, her teammate, a classmate, an assistant and the teacher.
type Statuses = [u16; 7];

const PUBLIC: Statuses = [200; 7];
const MEMBERS: Statuses = [401, 403, 200, 200, 200, 200, 200];
const TEAM_AND_STAFF: Statuses = [401, 403, 200, 200, 404, 200, 200];

const fn students(status: u16) -> Statuses {
    [401, 403, status, status, status, 403, 403]
}

const fn staff(status: u16) -> Statuses {
    [401, 403, 403, 403, 403, status, status]
}

const fn teacher(status: u16) -> Statuses {
    [401, 403, 403, 403, 403, 403, status]
}

/// `A` is the assignment, and each word in capitals is the id of such a thing of Ada's.
#[rustfmt::skip]
const TABLE: &[(&str, &str, Statuses)] = &[
    ("GET", "/", PUBLIC),
    ("GET", "/app.js", PUBLIC),
    ("GET", "/app.css", PUBLIC),
    ("POST", "/api/join", [401, 201, 403, 403, 403, 403, 403]),
    ("GET", "/api/me", MEMBERS),
    ("GET", "/api/events", MEMBERS),
    ("GET", "A", MEMBERS),
    ("GET", "A/starter?language=rhai", MEMBERS),
    ("PUT", "A/draft", MEMBERS),
    ("GET", "A/draft", MEMBERS),
    ("GET", "/api/runs/RUN", [401, 403, 200, 404, 404, 404, 404]),
    ("POST", "A/runs", TEAM_AND_STAFF),
    ("POST", "/api/plays/PLAY/moves", [401, 403, 422, 404, 404, 404, 404]),
    ("POST", "A/plays", TEAM_AND_STAFF),
    ("GET", "A/submissions", MEMBERS),
    ("GET", "A/submissions?student=5001", TEAM_AND_STAFF),
    ("GET", "/api/submissions/VERSION", TEAM_AND_STAFF),
    ("GET", "/api/submissions/VERSION/source", TEAM_AND_STAFF),
    ("POST", "/api/submissions/VERSION/choose", [401, 403, 200, 200, 404, 403, 403]),
    ("POST", "/api/submissions/VERSION/check", TEAM_AND_STAFF),
    ("GET", "A/overview", staff(200)),
    ("GET", "A/standings", MEMBERS),
    ("GET", "A/ratings?student=5001", TEAM_AND_STAFF),
    ("GET", "A/matches", MEMBERS),
    ("GET", "A/matches?kind=own&student=5001", TEAM_AND_STAFF),
    ("GET", "A/matches?kind=run&student=5001", TEAM_AND_STAFF),
    ("GET", "/api/matches/LADDER_MATCH", MEMBERS),
    ("GET", "/api/matches/LADDER_MATCH/page", MEMBERS),
    ("GET", "/api/matches/OWN_MATCH", [401, 403, 200, 404, 404, 200, 200]),
    ("GET", "/api/matches/OWN_MATCH/page", [401, 403, 200, 404, 404, 200, 200]),
    ("PUT", "/api/matches/LADDER_MATCH/featured", staff(204)),
    ("DELETE", "/api/matches/LADDER_MATCH/featured", staff(204)),
    ("GET", "A/grade", students(200)),
    ("GET", "A/feedback", students(200)),
    ("GET", "A/grades", staff(200)),
    ("GET", "A/files/grades.csv", staff(200)),
    ("GET", "A/similar", staff(200)),
    ("GET", "A/knockout/index.html", staff(404)),
    ("GET", "/api/term", staff(200)),
    ("GET", "/api/term/files/grades.csv", staff(200)),
    ("GET", "/api/adjustments", staff(200)),
    ("POST", "/api/adjustments", staff(200)),
    ("DELETE", "/api/adjustments", staff(200)),
    ("POST", "A/grading", staff(202)),
    ("POST", "A/release", teacher(202)),
    ("POST", "A/submissions?filename=bot.lua", students(201)),
    ("GET", "/api/people", teacher(200)),
    ("POST", "/api/assistants", teacher(201)),
    ("GET", "/api/backup", teacher(200)),
    ("POST", "/api/people/SPARE_PERSON/link", teacher(200)),
    ("DELETE", "/api/people/SPARE_PERSON/link", teacher(200)),
    ("POST", "/api/join-link", teacher(200)),
    // Since the row above, the earlier join link signs nobody in.
    ("DELETE", "/api/join-link", [401, 401, 403, 403, 403, 403, 200]),
];

fn full_path(path: &str) -> String {
    path.strip_prefix('A').map_or_else(|| path.to_owned(), |rest| format!("{WEEK}{rest}"))
}

#[test]
fn the_table_has_every_route() {
    let is_tested = |(method, pattern): &(&str, &str)| {
        TABLE.iter().filter(|row| row.0 == *method).any(|(_, path, _)| {
            let path = full_path(path.split('?').next().unwrap());
            let mut pairs = pattern.split('/').zip(path.split('/'));
            pattern.split('/').count() == path.split('/').count()
                && pairs.all(|(wanted, part)| wanted == part || wanted.starts_with('{'))
        })
    };
    let missing = BTreeSet::from_iter(agon_server::routes().filter(|route| !is_tested(route)));
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn each_route_admits_only_its_roles_and_tells_a_classmate_nothing_private() {
    let folder = tictactoe();
    let server = Served::start(&folder);
    let ([ada, charles, grace], teacher) =
        (["5001", "5002", "5003"].map(|id| server.student(id)), &server.teacher);
    let [assistant, spare] =
        ["Alan", "Spare"].map(|name| teacher.post("/api/assistants", json!({"name": name})).json());
    let join = teacher.with_link(&teacher.post("/api/join-link", json!({})).json()["link"]);

    let faulty =
        bot("ada-secret").replace("return", "if game.step > 2 then error('ada-secret') end return");
    let version = ada.upload("lovelace.lua", faulty).json()["id"].clone();
    grace.upload("bot.lua", bot("grace")).json();
    let own_matches = format!("{WEEK}/matches?kind=own");
    let on_ladder = eventually(&ada, &own_matches, |it| !items(&it["matches"]).is_empty());
    let run = ada.run(json!({"version": version}));
    let play = ada.post(&format!("{WEEK}/plays"), json!({"version": version})).json();
    let wait_for_grading =
        || eventually(teacher, &format!("{WEEK}/grades"), |it| it["grading"]["state"] != "running");
    teacher.post(&format!("{WEEK}/release"), json!({})).json();
    assert_eq!(wait_for_grading()["released"], true);

    let ids = [
        ("VERSION", &version),
        ("RUN", &run["id"]),
        ("PLAY", &play["id"]),
        ("OWN_MATCH", &run["match"]["id"]),
        ("LADDER_MATCH", &on_ladder["matches"][0]["id"]),
        ("SPARE_PERSON", &spare["id"]),
    ];
    let body_for = |path: &str| match path.rsplit('/').next().unwrap() {
        "join" | "assistants" => json!({"name": "Newcomer"}).to_string(),
        "draft" => json!({"revision": 0, "files": []}).to_string(),
        "runs" | "plays" => json!({"version": version}).to_string(),
        "moves" => json!({"move": "no move"}).to_string(),
        "adjustments" => {
            json!({"student": "5003", "reason": "ill", "kind": "waiver", "assignment": "week1"})
                .to_string()
        }
        "submissions?filename=bot.lua" => bot("later"),
        _ => String::new(),
    };
    let roles = [
        server.stranger(),
        join,
        ada,
        charles,
        grace,
        teacher.with_link(&assistant["link"]),
        teacher.clone(),
    ];
    for (method, path, expected) in TABLE {
        let path = ids
            .iter()
            .fold(full_path(path), |path, (name, id)| path.replace(name, &id.to_string()));
        let answers = roles.each_ref().map(|client| {
            let answer = client.send(
                method,
                &path,
                if *method == "GET" { String::new() } else { body_for(&path) },
            );
            if answer.status == 202 {
                wait_for_grading();
            }
            answer
        });
        assert_eq!(
            answers.each_ref().map(|it| it.status),
            *expected,
            "{method} {path}: {}",
            answers[6].text()
        );
        let [stranger, _, _, _, classmate, ..] = answers;
        for answer in [stranger, classmate].into_iter().filter(|_| path.starts_with("/api")) {
            let is_page = path.ends_with("/page") && answer.status == 200;
            let text = if is_page { answer.page_summary().to_string() } else { answer.text() }
                .to_lowercase();
            for private in ["ada-secret", "lovelace", "babbage", "engines"] {
                assert!(!text.contains(private), "{method} {path} gives away `{private}`: {text}");
            }
        }
    }

    let page = format!("/api/matches/{}/page", on_ladder["matches"][0]["id"]);
    let faults = |summary: Value| {
        items(&summary["seats"]).iter().map(|seat| items(&seat["faults"]).len()).sum::<usize>()
    };
    let [_, _, ada, _, grace, ..] = &roles;
    assert!(faults(ada.get(&page).page_summary()) > 0);
    assert_eq!(faults(grace.get(&page).page_summary()), 0);
    assert!(teacher.get(&page).page_summary().to_string().contains("ada-secret"));
    assert!(
        !teacher
            .get(&format!("{page}?public=true"))
            .page_summary()
            .to_string()
            .contains("ada-secret")
    );
}

#[test]
fn other_sites_cannot_act_for_a_user_and_a_token_cannot_be_altered() {
    let folder = tictactoe();
    let server = Served::start(&folder);
    let ada = server.student("5001");
    assert_eq!(
        ada.with("Origin", &format!("http://{}", server.address)).get("/api/me").status,
        200
    );
    for (header, value) in [
        ("Origin", "http://127.0.0.1:1"),
        ("Origin", "null"),
        ("Sec-Fetch-Site", "same-site"),
        ("Host", "rebound.example"),
    ] {
        ada.with(header, value).upload("bot.lua", bot("x")).refusal(403);
    }
    assert!(ada.get("/api/me").head.contains("content-security-policy: default-src 'none'"));

    let links = folder.read("cs1/links.csv");
    let (_, signature) = links.lines().nth(1).unwrap().rsplit_once('-').unwrap();
    for token in [format!("1-{signature}"), "1-".to_owned(), String::new()] {
        ada.with("Authorization", &format!("Bearer {token}")).get("/api/me").refusal(401);
    }
    for file in ["log", "cs1/results/server.sqlite", "cs1/results/server.sqlite-wal"] {
        let bytes = std::fs::read(folder.path(file)).unwrap();
        assert!(!String::from_utf8_lossy(&bytes).contains(signature), "{file}");
    }
    for file in ["cs1/links.csv", "cs1/results/server.key"] {
        let permissions = folder.path(file).metadata().unwrap().permissions();
        assert_eq!(std::os::unix::fs::PermissionsExt::mode(&permissions) & 0o777, 0o600);
    }
}
