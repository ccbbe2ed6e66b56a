//! Runs of one's code, and plays against it.

use std::time::Duration;

use agon_core::{Seat, Seed};
use agon_course::term::{Assignment, Version};
use agon_runner::bots::{self, NamedBot};
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;

use super::editor::{TextFile, upload_of};
use super::matches::{self, MatchJson};
use crate::error::{ApiError, HostError};
use crate::http::{Answer, Call, Reply};
use crate::plays::{self, PlayPosition};
use crate::runs::{self, PinnedAssignment, RunRequest};
use crate::store::SeatHolder;

/// A request waits this long for its run, which is less than proxies wait for an answer.
const PATIENCE: Duration = Duration::from_secs(20);
/// Seeds that are drawn here are short enough to be typed.
const SEEDS: u128 = 1_000_000_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PracticeRequest {
    files: Option<Vec<TextFile>>,
    version: Option<i64>,
    #[serde(default)]
    opponents: Vec<Opponent>,
    #[serde(default)]
    seat: Seat,
    seed: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Opponent {
    Bundled(String),
    /// Any of one's own, or the one that counts for a classmate.
    Version(i64),
}

impl PracticeRequest {
    /// The caller's bot and then the opponents, for `count` seats.
    fn line_up(self, call: &Call, count: usize) -> Result<RunRequest, ApiError> {
        let (assignment, caller, course) = (call.assignment()?, &call.caller, &call.app.course);
        let bad = |why: &str| ApiError::BadRequest(why.to_owned());
        if self.seat >= assignment.game.info().seats.len() || self.opponents.len() >= count.max(1) {
            return Err(bad("this game does not have so many seats"));
        }
        let (own, bot) = match (self.files, self.version) {
            (Some(files), None) => {
                let student = caller.student().map(|student| student.id.clone());
                let holder =
                    SeatHolder { student, label: "draft".to_owned(), ..SeatHolder::default() };
                (holder, upload_of(files).into_bot()?)
            }
            (None, Some(id)) => version_seat(call, assignment, &caller.version(course, id)?)?,
            _ => return Err(bad("it needs either `files` or a `version`")),
        };
        let bundled_seat =
            |bot: NamedBot| (SeatHolder { label: bot.name.clone(), ..SeatHolder::default() }, bot);
        let mut seats = vec![(SeatHolder { is_callers: true, ..own }, bot)];
        for opponent in self.opponents {
            seats.push(match opponent {
                Opponent::Bundled(name) => bundled_seat(
                    bots::bundled(&name, assignment.rules.name())
                        .ok_or(ApiError::NotFound("bundled bot"))?,
                ),
                Opponent::Version(id) => {
                    version_seat(call, assignment, &caller.opponent(course, &assignment.name, id)?)?
                }
            });
        }
        let seats = seats.into_iter().chain(bots::fill_ins(&assignment.rules).map(bundled_seat));
        let seats = seats.take(count).map(|(holder, bot)| {
            let name = matches::public_name(&caller.state, &assignment.name, &holder);
            (holder, bot.renamed(&name))
        });
        let seats = seats.collect();
        let seed = match self.seed {
            Some(text) => text.trim().parse().map_err(|_| bad("a seed is a whole number"))?,
            None => Seed(agon_runner::random_seed().map_err(HostError::from)?.0 % SEEDS),
        };
        let assignment = PinnedAssignment::new(&caller.state, assignment);
        Ok(RunRequest { account: caller.account.id, assignment, seed, seats })
    }
}

fn version_seat(
    call: &Call,
    assignment: &Assignment,
    version: &Version,
) -> Result<(SeatHolder, NamedBot), ApiError> {
    let course = &call.app.course;
    let bot = course.bot(version)?.filter(|_| version.assignment == assignment.name);
    let bot = bot.ok_or(ApiError::NotFound("bot"))?;
    let label = match call.caller.sees_version(version) {
        true => {
            let versions = course.versions(&assignment.name, &version.sender)?.versions;
            format!("version {}", versions.partition_point(|other| other.id <= version.id))
        }
        false => String::new(),
    };
    Ok((SeatHolder { student: Some(version.sender.clone()), label, ..SeatHolder::default() }, bot))
}

#[derive(Serialize)]
struct RunJson {
    id: i64,
    state: RunState,
    #[serde(rename = "match")]
    played: Option<MatchJson>,
    error: Option<&'static str>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum RunState {
    Waiting,
    Done,
    Failed,
}

pub fn start_run(call: Call) -> Answer {
    let request: PracticeRequest = call.json()?;
    let seat = request.seat;
    let mut run = request.line_up(&call, call.assignment()?.game.info().seats.len())?;
    run.seats[..=seat].rotate_left(1);
    let id = runs::request(&call.app, run)?;
    wait_for_run(call, id)
}

pub fn run(call: Call) -> Answer {
    let id = call.id()?;
    wait_for_run(call, id)
}

fn wait_for_run(call: Call, id: i64) -> Answer {
    let mut result =
        call.app.runs.find(call.caller.account.id, id).ok_or(ApiError::NotFound("run"))?;
    let ended = async move {
        let ended = tokio::time::timeout(PATIENCE, result.wait_for(Option::is_some)).await.ok()?;
        ended.map_or_else(|_| Some(Err(HostError::Abandoned.report())), |ended| *ended)
    };
    call.after(ended, move |call, ended| {
        let (state, played, error) = match ended {
            None => (RunState::Waiting, None, None),
            Some(Ok(played)) => (RunState::Done, Some(matches::with_faults(&call, played)?), None),
            Some(Err(error)) => (RunState::Failed, None, Some(error)),
        };
        Reply::json(&RunJson { id, state, played, error })
    })
}

#[derive(Serialize)]
struct PlayJson {
    #[serde(flatten)]
    position: PlayPosition,
    #[serde(rename = "match")]
    played: Option<MatchJson>,
}

pub fn start_play(call: Call) -> Answer {
    let request: PracticeRequest = call.json()?;
    let seat = request.seat;
    let bots = request.line_up(&call, call.assignment()?.game.info().seats.len() - 1)?;
    let position = plays::start(&call.app, &call.caller.account, bots, seat)?;
    wait_for_position(call, position)
}

#[derive(Deserialize)]
struct MoveRequest {
    #[serde(rename = "move")]
    text: String,
}

pub fn make_move(call: Call) -> Answer {
    let MoveRequest { text } = call.json()?;
    let position = call.app.plays.make_move(call.caller.account.id, call.id()?, text)?;
    wait_for_position(call, position)
}

fn wait_for_position(
    call: Call,
    position: oneshot::Receiver<Result<PlayPosition, ApiError>>,
) -> Answer {
    call.after(position, |call, position| {
        let position = position.map_err(|_| ApiError::NotFound("play"))??;
        let played = position.finished.map(|id| matches::with_faults(&call, id)).transpose()?;
        Reply::json(&PlayJson { position, played })
    })
}
