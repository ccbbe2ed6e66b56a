//! Behind a reverse proxy.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command};

use super::{Served, bot, tictactoe};
use crate::support::repository;

#[test]
fn a_header_signs_a_student_in_only_beside_the_proxys_secret() {
    let folder = tictactoe();
    let server =
        Served::by_shell(&folder, "exec \"$0\" serve cs1 --port 0 --json --user-header X-User");
    let secret = folder.read("cs1/results/server-proxy-secret");
    let me = |user, secret| {
        server.stranger().with("X-User", user).with("X-Agon-Proxy-Secret", secret).get("/api/me")
    };
    assert_eq!(me("5003", &secret).json()["name"], "Grace Hopper");
    for (user, secret) in [("5003", "guess"), ("Teacher", &secret), ("", &secret)] {
        me(user, secret).refusal(401);
    }
}

struct Nginx(Child);

impl Drop for Nginx {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
#[ignore = "needs nginx"]
fn the_manuals_nginx_settings_pass_uploads_and_events() {
    let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let [front, back] = listeners.map(|listener| listener.local_addr().unwrap());
    let folder = tictactoe();
    let script =
        format!("exec \"$0\" serve cs1 --port {} --url http://{front} --json", back.port());
    let server = Served::by_shell(&folder, &script);

    let manual = std::fs::read_to_string(repository("docs/server.md")).unwrap();
    let location = &manual[manual.find("location / {").unwrap()..];
    let location =
        location[..=location.find('}').unwrap()].replace("127.0.0.1:8080", &back.to_string());
    let kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
    let temporary = String::from_iter(kinds.map(|kind| format!("{kind}_temp_path {kind};")));
    folder.write(
        "nginx.conf",
        format!(
            "daemon off; master_process off; pid nginx.pid; events {{}}
             http {{ access_log off; {temporary} server {{ listen {front}; {location} }} }}"
        ),
    );
    let mut command = Command::new("/usr/sbin/nginx");
    let mut nginx = Nginx(
        command
            .args(["-e", "stderr", "-c", "nginx.conf", "-p"])
            .arg(folder.path(""))
            .spawn()
            .unwrap(),
    );
    while TcpStream::connect(front).is_err() {
        assert!(nginx.0.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(20));
    }

    let ada = server.student("5001").with("Origin", &format!("http://{front}"));
    let mut events = ada.events();
    assert_eq!(events.next().unwrap()["kind"], "hello");
    let padded = format!("{}{}", bot("a"), " ".repeat(2 << 20));
    assert_eq!(ada.upload("bot.lua", padded).status, 201);
    assert!(events.any(|event| event["kind"] == "submissions"));
    ada.with("Origin", "http://other.example").get("/api/me").refusal(403);
}
