//! Just enough HTTP for the tests, some of which need to send what no library would.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::Value;

use super::WEEK;

#[derive(Clone)]
pub struct Client {
    address: String,
    headers: Vec<(&'static str, String)>,
}

pub struct Response {
    pub status: u16,
    pub head: String,
    pub body: Vec<u8>,
}

impl Client {
    pub fn new(address: &str) -> Client {
        Client { address: address.to_owned(), headers: vec![("Host", address.to_owned())] }
    }

    pub fn with(&self, name: &'static str, value: &str) -> Client {
        let mut client = self.clone();
        client.headers.retain(|(other, _)| *other != name);
        client.headers.push((name, value.to_owned()));
        client
    }

    pub fn with_link(&self, link: &Value) -> Client {
        let (_, token) = link.as_str().unwrap().split_once('#').unwrap();
        self.with("Authorization", &format!("Bearer {token}"))
    }

    /// The same person at another address.
    pub fn at(&self, address: &str) -> Client {
        Client { address: address.to_owned(), ..self.with("Host", address) }
    }

    /// Sends the head of a request. With HTTP/1.0, no answer comes in chunks.
    pub fn begin(&self, method: &str, path: &str, length: usize) -> std::io::Result<TcpStream> {
        let mut stream = TcpStream::connect(&self.address)?;
        stream.set_read_timeout(Some(Duration::from_secs(300)))?;
        let headers =
            String::from_iter(self.headers.iter().map(|(name, it)| format!("{name}: {it}\r\n")));
        let head = format!("{method} {path} HTTP/1.0\r\n{headers}Content-Length: {length}\r\n\r\n");
        stream.write_all(head.as_bytes())?;
        Ok(stream)
    }

    /// `None` if the server does not answer.
    pub fn attempt(&self, method: &str, path: &str, body: &[u8]) -> Option<Response> {
        let mut stream = self.begin(method, path, body.len()).ok()?;
        stream.write_all(body).ok()?;
        Response::read(stream)
    }

    #[track_caller]
    pub fn send(&self, method: &str, path: &str, body: impl AsRef<[u8]>) -> Response {
        self.attempt(method, path, body.as_ref()).expect("an answer")
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Response {
        self.send("GET", path, "")
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: Value) -> Response {
        self.send("POST", path, body.to_string())
    }

    #[track_caller]
    pub fn upload(&self, name: &str, contents: impl AsRef<[u8]>) -> Response {
        self.send("POST", &format!("{WEEK}/submissions?filename={name}"), contents)
    }

    /// Runs code, or a version, and waits for the match.
    #[track_caller]
    pub fn run(&self, request: Value) -> Value {
        let mut run = self.post(&format!("{WEEK}/runs"), request).json();
        while run["state"] == "waiting" {
            run = self.get(&format!("/api/runs/{}", run["id"])).json();
        }
        assert_eq!(run["state"], "done", "{run}");
        run
    }

    /// The events, from the first one on.
    pub fn events(&self) -> impl Iterator<Item = Value> + use<> {
        let lines = BufReader::new(self.begin("GET", "/api/events", 0).unwrap()).lines();
        lines.filter_map(|line| serde_json::from_str(line.unwrap().strip_prefix("data: ")?).ok())
    }
}

impl Response {
    /// The body of a stream of events is left unread.
    pub fn read(stream: TcpStream) -> Option<Response> {
        let (mut reader, mut head, mut body) = (BufReader::new(stream), String::new(), Vec::new());
        while !head.ends_with("\r\n\r\n") {
            reader.read_line(&mut head).ok().filter(|count| *count > 0)?;
        }
        if !head.contains("text/event-stream") {
            reader.read_to_end(&mut body).ok()?;
        }
        Some(Response { status: head.split(' ').nth(1)?.parse().ok()?, head, body })
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        assert!(self.status < 300, "{}: {}", self.status, self.text());
        serde_json::from_slice(&self.body).unwrap()
    }

    /// The message of a refusal that must have this status.
    #[track_caller]
    pub fn refusal(&self, status: u16) -> String {
        assert_eq!(self.status, status, "{}", self.text());
        serde_json::from_slice::<Value>(&self.body).unwrap()["error"].as_str().unwrap().to_owned()
    }

    /// The first block of data in a match's page, which has the logs and the faults.
    #[track_caller]
    pub fn page_summary(&self) -> Value {
        use base64::prelude::{BASE64_STANDARD, Engine};
        let text = self.text();
        let (_, rest) = text.split_once("<script type=\"text/plain\">").expect(&text);
        let packed = BASE64_STANDARD.decode(rest.split_once('<').unwrap().0).unwrap();
        serde_json::from_reader(flate2::read::ZlibDecoder::new(&packed[..])).unwrap()
    }

    #[track_caller]
    pub fn unzipped(&self) -> zip::ZipArchive<std::io::Cursor<&[u8]>> {
        zip::ZipArchive::new(std::io::Cursor::new(&self.body[..]))
            .unwrap_or_else(|_| panic!("{}", self.text()))
    }
}
