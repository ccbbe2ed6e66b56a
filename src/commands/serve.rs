use std::io::Write;
use std::net::{IpAddr, SocketAddr};
use std::path::{Path, PathBuf};

use agon_core::printable;
use agon_course::term::{Course, CourseError};
use agon_runner::rules_source::RulesSource;
use agon_server::{ServeOptions, Server};
use serde::Serialize;

/// Put a course on the web, with an editor and a live ladder
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  agon serve snake                                Make the course snake-course/ and serve it
  agon serve cs1                                  Serve the course in the folder cs1
  agon serve cs1 --url https://agon.example.edu   The same, behind a reverse proxy")]
pub struct Args {
    /// A course's folder, or a game to make a course for
    course: String,
    /// The port to listen on; 0 takes any free one
    #[arg(long, value_name = "N", default_value_t = 8080)]
    port: u16,
    /// The address to listen on; 0.0.0.0 lets other machines connect
    #[arg(long, value_name = "IP", default_value = "127.0.0.1")]
    host: IpAddr,
    /// The address at which students reach the server, for their links
    #[arg(long, value_name = "URL")]
    url: Option<String>,
    /// Sign in the student whom a reverse proxy names in this header
    #[arg(long, value_name = "NAME")]
    user_header: Option<String>,
    /// Print the server's address and the teacher's link as one line of JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Ready<'a> {
    url: &'a str,
    teacher_link: &'a str,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_target(false)
        .log_internal_errors(false)
        .init();
    let Args { course, port, host, url, user_header, json } = args;
    let folder = course_folder(&course)?;
    let listen = SocketAddr::new(host, port);
    let options = ServeOptions { folder: folder.clone(), listen, url, user_header };
    // Each of these errors has its causes in its own message.
    let server = Server::start(options).map_err(|error| anyhow::anyhow!("{error}"))?;
    let (url, teacher_link) = (server.url(), &server.teacher_link());
    let greeting = match json {
        true => serde_json::to_string(&Ready { url, teacher_link })?,
        false => {
            let students = match server.join_link() {
                Some(link) => format!("To join as a student, open {link}"),
                None => {
                    format!("The students' links are in {}", folder.join("links.csv").display())
                }
            };
            let lines = format!(
                "Serving {} at {url}\n\nTo sign in as the teacher, open {teacher_link}\n{students}\n\n\
                 Ctrl-C stops the server.",
                folder.display()
            );
            printable(&lines).to_string()
        }
    };
    writeln!(std::io::stdout(), "{greeting}")?;
    Ok(server.run()?)
}

/// The course that `name` means. For a game that is `GAME-course`, which is made if it is missing.
fn course_folder(name: &str) -> anyhow::Result<PathBuf> {
    if Course::exists(Path::new(name)) {
        return Ok(name.into());
    }
    let rules = match RulesSource::locate(name, &[]) {
        Err(_) if Path::new(name).is_dir() => return Err(CourseError::NoCourse(name.into()).into()),
        rules => rules?,
    };
    let folder = PathBuf::from(format!("{}-course", rules.name()));
    if !Course::exists(&folder) {
        Course::create(&folder, name)?;
    }
    Ok(folder)
}
