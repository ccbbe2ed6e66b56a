//! The live ladder of each assignment, and the one thread that keeps them all.

mod live;
mod pairing;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use agon_core::Limits;
use agon_runner::bots::Hash;
use agon_runner::play::{MatchJob, Setup};
use agon_tournament::{Outcome, Standing};
use parking_lot::RwLock;

use self::live::{Group, LiveLadder};
use crate::app::App;
use crate::error::HostError;
use crate::events::{Event, EventKind};
use crate::queue::{FairQueue, QueueOptions, STACK_BYTES};
use crate::runners::{Runners, rules_hash};
use crate::runs::PinnedAssignment;
use crate::store::{MatchKind, NewMatch, PlayerId};

/// How often the thread looks whether a slow match has made room, or the standings are due.
const TICK: Duration = Duration::from_millis(50);
/// Submissions that come through the server are announced. This catches all others.
const UPDATE_PERIOD: Duration = Duration::from_secs(15);

/// A new bot first plays this many steps, to show how much fuel it burns.
const PROBE_STEPS: u32 = 6;

/// A ladder as pages show it.
#[derive(Default)]
pub struct LadderTable {
    /// The best first.
    pub rows: Vec<LadderRow>,
    /// The aliases of those who have no match yet.
    pub waiting: Vec<String>,
    pub matches: u64,
    pub is_idle: bool,
}

pub struct LadderRow {
    pub standing: Standing,
    pub player: PlayerId,
    /// The entrant's key, or `None` for a bundled bot.
    pub entrant: Option<String>,
    pub is_settled: bool,
}

pub enum LadderMessage {
    UpdatePlayers,
    Played {
        assignment: String,
        rules: Hash,
        challenger: PlayerId,
        matches: Result<Vec<(NewMatch, Outcome)>, HostError>,
    },
}

pub struct Ladders {
    tables: RwLock<HashMap<String, Arc<LadderTable>>>,
    inbox: Sender<LadderMessage>,
}

impl Ladders {
    pub fn new() -> (Ladders, Receiver<LadderMessage>) {
        let (inbox, messages) = channel();
        (Ladders { tables: RwLock::default(), inbox }, messages)
    }

    pub fn table(&self, assignment: &str) -> Arc<LadderTable> {
        self.tables.read().get(assignment).cloned().unwrap_or_default()
    }

    /// Says that the versions that count may be others now.
    pub fn update_players(&self) {
        self.send(LadderMessage::UpdatePlayers);
    }

    fn send(&self, message: LadderMessage) {
        if self.inbox.send(message).is_err() {
            tracing::error!("the ladder has stopped; restart the server");
        }
    }
}

/// Reads the stored ladders, and then plays on in the background.
pub fn start(app: &Arc<App>, messages: Receiver<LadderMessage>) -> Result<(), HostError> {
    let cores = agon_runner::cores();
    let queue = FairQueue::start(QueueOptions {
        name: "ladder",
        width: cores,
        most_threads: 4 * cores,
        slow_after: Duration::from_secs(1),
        niceness: 8,
        warm_up: Box::new(|_| ()),
    });
    let mut scheduler = Scheduler { app: Arc::clone(app), queue, ladders: BTreeMap::new() };
    scheduler.update_players()?;
    scheduler.publish();
    let thread = std::thread::Builder::new().name("scheduler".to_owned()).stack_size(STACK_BYTES);
    thread.spawn(move || scheduler.run(&messages))?;
    Ok(())
}

struct Scheduler {
    app: Arc<App>,
    queue: Arc<FairQueue>,
    ladders: BTreeMap<String, LiveLadder>,
}

impl Scheduler {
    fn run(mut self, messages: &Receiver<LadderMessage>) {
        let (mut updated, mut took, mut is_outdated) = (Instant::now(), Duration::ZERO, false);
        loop {
            for message in messages.recv_timeout(TICK).into_iter().chain(messages.try_iter()) {
                match message {
                    LadderMessage::UpdatePlayers => is_outdated = true,
                    LadderMessage::Played { assignment, rules, challenger, matches } => {
                        let ladder = self.ladders.get_mut(&assignment);
                        if let Some(ladder) = ladder.filter(|ladder| ladder.rules == rules) {
                            ladder.take_in(&self.app.store, challenger, matches);
                        }
                    }
                }
            }
            if updated.elapsed() > if is_outdated { 5 * took } else { UPDATE_PERIOD } {
                let began = Instant::now();
                if let Err(error) = self.update_players() {
                    error.report();
                }
                (updated, took, is_outdated) = (Instant::now(), began.elapsed(), false);
            }
            self.publish();
            self.fill_queue();
        }
    }

    fn update_players(&mut self) -> Result<(), HostError> {
        let state = self.app.course.state();
        self.ladders.retain(|name, ladder| {
            state.assignment(name).is_ok_and(|it| rules_hash(it) == ladder.rules)
        });
        for assignment in state.assignments() {
            let pinned = PinnedAssignment::new(&state, assignment);
            let new =
                || LiveLadder::new(pinned.clone(), self.app.accounts.ladder_seed(&assignment.name));
            let ladder = self.ladders.entry(assignment.name.clone()).or_insert_with(new);
            ladder.set_players(
                &self.app.store,
                pinned,
                &self.app.course.all_work(&assignment.name)?,
            )?;
        }
        Ok(())
    }

    fn publish(&mut self) {
        for (name, ladder) in &mut self.ladders {
            if let Some(table) = ladder.table_if_due(&self.app.store) {
                self.app.ladders.tables.write().insert(name.clone(), Arc::new(table));
                self.app.events.send(Event::of_assignment(EventKind::Standings, name));
            }
        }
    }

    fn fill_queue(&mut self) {
        while self.queue.has_room() {
            let wishes = self
                .ladders
                .values_mut()
                .filter_map(|ladder| Some((ladder.next_challenger()?, ladder)));
            let Some(((_, challenger), ladder)) = wishes.min_by_key(|(wish, _)| *wish) else {
                return;
            };
            let group = match ladder.group(&self.app.course, challenger) {
                Ok(group) => group,
                Err(error) => return ladder.take_in(&self.app.store, challenger, Err(error)),
            };
            let (app, rules) = (Arc::clone(&self.app), ladder.rules);
            let job = move |runners: &mut Runners| {
                let (assignment, matches) = (group.assignment.name.clone(), play(group, runners));
                app.ladders.send(LadderMessage::Played { assignment, rules, challenger, matches });
            };
            // A challenger has one group at a time, so there is no limit to reach.
            let _ = self.queue.push(challenger.to_string(), usize::MAX, Box::new(job));
        }
    }
}

/// Plays the group once in each rotation of its seats. It plays no match if the challenger is new
/// and turns out to be slow, since that bot must then wait its turn among the slow ones.
fn play(group: Group, runners: &mut Runners) -> Result<Vec<(NewMatch, Outcome)>, HostError> {
    let Group { assignment, seed, mut seats, is_challenger_new } = group;
    if is_challenger_new {
        let limits = Limits { steps: PROBE_STEPS, ..assignment.setup.limits };
        let job = MatchJob::new(seed, seats.iter().map(|(_, bot)| bot.clone()).collect());
        let record =
            runners.with_setup(&assignment, Setup { limits, ..assignment.setup }).play(job)?;
        if pairing::is_slow_start(&record.seats[0].decisions) {
            return Ok(Vec::new());
        }
    }
    let play_rotation = |_| {
        seats.rotate_left(1);
        let (holders, bots) = seats.iter().cloned().unzip();
        let record = runners.of(&assignment).play(MatchJob::new(seed, bots))?;
        Ok((
            NewMatch::new(&assignment, MatchKind::Ladder, None, holders, &record),
            Outcome::of(&record),
        ))
    };
    (0..assignment.game.info().seats.len()).map(play_rotation).collect()
}
