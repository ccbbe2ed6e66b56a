//! Matches in which a person takes a seat, turn by turn.

use std::cell::Cell;
use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::Duration;

use agon_core::{Bot, Entrant, Game, Machine, Move, Record, Seat, Stop, Turn};
use agon_runner::play::{Live, Player, play_live};
use agon_viewer::LiveSvg;
use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::oneshot;

use crate::accounts::Account;
use crate::app::App;
use crate::error::{ApiError, HostError};
use crate::limits::Slots;
use crate::queue::STACK_BYTES;
use crate::runs::RunRequest;
use crate::store::{MatchKind, NewMatch, SeatHolder};

/// A play ends when its person has not moved for this long.
const PATIENCE: Duration = Duration::from_secs(600);
/// Any other legal move can still be sent as text.
const MOST_LISTED_MOVES: usize = 2000;

/// A state in which the person chooses, or the last one.
#[derive(Serialize)]
pub struct PlayPosition {
    pub id: i64,
    pub step: u32,
    pub seat: String,
    pub svg: String,
    pub moves: Vec<OfferedMove>,
    /// The stored match, once it is over.
    #[serde(skip)]
    pub finished: Option<i64>,
}

#[derive(Serialize)]
pub struct OfferedMove {
    text: String,
    /// The cell that it names, in parts of the picture's width and height.
    at: Option<[f64; 2]>,
}

type Answer = Result<PlayPosition, ApiError>;
type MoveMessage = (String, oneshot::Sender<Answer>);

pub struct Plays {
    /// By account: the id of its play, and the way to that play's thread.
    current: Mutex<HashMap<i64, (i64, SyncSender<MoveMessage>)>>,
    threads: Slots,
}

impl Default for Plays {
    fn default() -> Plays {
        let threads = Slots::new(64, "people who play against their bots at once");
        Plays { current: Mutex::default(), threads }
    }
}

impl Plays {
    pub fn make_move(
        &self,
        account: i64,
        id: i64,
        text: String,
    ) -> Result<oneshot::Receiver<Answer>, ApiError> {
        let current = self.current.lock();
        let (_, moves) =
            current.get(&account).filter(|play| play.0 == id).ok_or(ApiError::NotFound("play"))?;
        let (sender, answer) = oneshot::channel();
        moves.try_send((text, sender)).map_err(|_| ApiError::Conflict("It is not your turn."))?;
        Ok(answer)
    }
}

/// Starts a match with the person in `seat` and the request's bots in the others. It ends the
/// account's earlier play.
pub fn start(
    app: &Arc<App>,
    account: &Account,
    request: RunRequest,
    seat: Seat,
) -> Result<oneshot::Receiver<Answer>, ApiError> {
    app.plays.current.lock().remove(&account.id);
    let slots = (account.usage.plays.take()?, app.plays.threads.take()?);
    let id = jiff::Timestamp::now().as_microsecond();
    let ((sender, moves), (reply, answer)) = (sync_channel(1), oneshot::channel());
    app.plays.current.lock().insert(account.id, (id, sender));
    let app = Arc::clone(app);
    let thread = std::thread::Builder::new().name("play".to_owned()).stack_size(STACK_BYTES);
    let spawned = thread.spawn(move || {
        crate::queue::lower_priority(2);
        let (account, assignment) = (request.account, request.assignment.clone());
        let game = &*assignment.game;
        let mut person =
            Person { id, seat, game, picture: LiveSvg::new(game, seat), moves, reply: Some(reply) };
        let last = play(&app, request, &mut person);
        app.plays.current.lock().retain(|owner, play| (*owner, play.0) != (account, id));
        drop(slots);
        if let Some(last) = last.transpose() {
            person.answer(last.map_err(ApiError::from));
        }
    });
    spawned.map_err(HostError::from)?;
    Ok(answer)
}

/// The last position, or `None` if the person left before it.
fn play(
    app: &App,
    request: RunRequest,
    person: &mut Person<'_>,
) -> Result<Option<PlayPosition>, HostError> {
    let RunRequest { account, assignment, seed, seats } = request;
    let chosen = Cell::new(None);
    let (mut holders, mut players): (Vec<_>, Vec<_>) =
        seats.into_iter().map(|(holder, bot)| (holder, Player::Bot(bot))).unzip();
    let name = "human".to_owned();
    holders.insert(
        person.seat,
        SeatHolder { label: name.clone(), is_callers: true, ..SeatHolder::default() },
    );
    players
        .insert(person.seat, Player::Local(Entrant { name, bot: Box::new(ChosenMove(&chosen)) }));

    let mut has_left = false;
    let live = Live { seed, players, opening: None, tick: None };
    let record = play_live(&assignment.game, assignment.setup, live, &mut |machine, record| {
        let is_over = machine.is_terminal() || record.steps >= record.limits.steps;
        if is_over || record.load_failures().next().is_some() {
            return ControlFlow::Break(());
        }
        match person.choose(machine, record) {
            ControlFlow::Continue(mv) => chosen.set(mv),
            ControlFlow::Break(()) => has_left = true,
        }
        if has_left { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    if has_left {
        return Ok(None);
    }
    let mut new = [NewMatch::new(&assignment, MatchKind::Play, Some(account), holders, &record)];
    app.store.add_matches(&mut new)?;
    let (svg, _) = agon_viewer::svg(person.game, &record, record.steps, Some(person.seat))?;
    let last = person.position(&record, svg, Vec::new());
    Ok(Some(PlayPosition { finished: Some(new[0].summary.id), ..last }))
}

struct Person<'a> {
    id: i64,
    seat: Seat,
    game: &'a dyn Game,
    picture: LiveSvg<'a>,
    moves: Receiver<MoveMessage>,
    /// The request that waits for the next position.
    reply: Option<oneshot::Sender<Answer>>,
}

impl Person<'_> {
    /// Asks for a move where there is a choice. It breaks if the person has left.
    fn choose(
        &mut self,
        machine: &mut dyn Machine,
        record: &Record,
    ) -> ControlFlow<(), Option<Move>> {
        let mut legal = Vec::new();
        // If the rules fail here, the referee meets that next and reports it.
        if machine.legal(self.seat, &mut legal).is_err() || legal.len() < 2 {
            return ControlFlow::Continue(legal.pop());
        }
        let drawn = self.picture.draw(machine, record);
        let offer = |mv: &Move| {
            let value = self.game.move_value(*mv);
            OfferedMove { text: value.to_string(), at: self.picture.place_of(&drawn, &value) }
        };
        let offers = legal.iter().take(MOST_LISTED_MOVES).map(offer).collect();
        self.answer(Ok(self.position(record, drawn.svg, offers)));
        while let Ok((text, reply)) = self.moves.recv_timeout(PATIENCE) {
            self.reply = Some(reply);
            let mut rest = text.trim();
            let read = self.game.read_move(&mut rest).filter(|_| rest.is_empty());
            match read.filter(|mv| machine.is_legal(self.seat, *mv).unwrap_or(false)) {
                Some(mv) => return ControlFlow::Continue(Some(mv)),
                None => self.answer(Err(ApiError::IllegalMove)),
            }
        }
        ControlFlow::Break(())
    }

    fn position(&self, record: &Record, svg: String, moves: Vec<OfferedMove>) -> PlayPosition {
        let seat = self.game.info().seats[self.seat].clone();
        PlayPosition { id: self.id, step: record.steps, seat, svg, moves, finished: None }
    }

    fn answer(&mut self, answer: Answer) {
        if let Some(reply) = self.reply.take() {
            // The page may have been closed.
            let _ = reply.send(answer);
        }
    }
}

/// Hands the referee the move that the person chose before the step.
struct ChosenMove<'a>(&'a Cell<Option<Move>>);

impl Bot for ChosenMove<'_> {
    fn start(&mut self, _: &mut Turn<'_>) -> Result<(), Stop> {
        Ok(())
    }

    fn decide(&mut self, turn: &mut Turn<'_>) -> Result<(), Stop> {
        if let Some(mv) = self.0.take() {
            turn.propose(mv);
        }
        Ok(())
    }
}
