//! One assignment's ladder: the versions that count now, and the matches among them.
//!
//! A match counts for as long as all of its bots do. The ratings are those of a tournament with
//! these matches, so they do not depend on the order of the matches or on restarts.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use agon_core::Seed;
use agon_course::term::{Assignment, Course, Work};
use agon_runner::bots::{self, Hash, NamedBot};
use agon_tournament::ratings::Rating;
use agon_tournament::{Outcome, Standings, usual_opening_steps};
use jiff::Timestamp;

use super::pairing::{self, PlayerStats};
use super::{LadderRow, LadderTable};
use crate::error::HostError;
use crate::runners::rules_hash;
use crate::runs::PinnedAssignment;
use crate::store::{
    MatchFilter, NewMatch, PlayerId, RatingPoint, SeatHolder, ServerStore, StoredMatch,
};

/// New standings come no more often than this, and take at most a sixth of a core.
const TABLE_PERIOD: Duration = Duration::from_millis(500);
/// How long a bot waits after the host has failed in one of its matches.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(60);
/// A rating that has moved this far gets a new point in its history.
const NOTABLE_CHANGE: f64 = 25.0;

/// Bots that meet on one seed.
pub struct Group {
    pub assignment: PinnedAssignment,
    pub seed: Seed,
    /// The challenger is the first.
    pub seats: Vec<(SeatHolder, NamedBot)>,
    /// Whether nothing is known of its speed.
    pub is_challenger_new: bool,
}

/// Who plays next: the one with the least effort, and of those the newest.
pub type Priority = (u64, Reverse<PlayerId>);

/// The player of each seat, and how the match ended.
type CountedMatch = (Vec<PlayerId>, Outcome);

enum Origin {
    Bundled { bot: NamedBot, place: usize },
    Entrant { key: String, sender: String },
}

struct LadderPlayer {
    name: String,
    origin: Origin,
    stats: PlayerStats,
    is_playing: bool,
    paused_until: Option<Instant>,
    /// The matches and the rating at the last point of its history.
    recorded: Option<(u64, f64)>,
}

pub struct LiveLadder {
    assignment: PinnedAssignment,
    pub rules: Hash,
    seed: Seed,
    opening: u8,
    players: BTreeMap<PlayerId, LadderPlayer>,
    /// By id.
    matches: BTreeMap<i64, CountedMatch>,
    is_table_outdated: bool,
    next_table: Instant,
    groups: u64,
    cores: usize,
}

impl LiveLadder {
    pub fn new(assignment: PinnedAssignment, seed: Seed) -> LiveLadder {
        let usual = || usual_opening_steps(&*assignment.game, assignment.setup.limits);
        LiveLadder {
            rules: rules_hash(&assignment),
            opening: assignment.settings.opening.unwrap_or_else(usual),
            assignment,
            seed,
            players: BTreeMap::new(),
            matches: BTreeMap::new(),
            is_table_outdated: true,
            next_table: Instant::now(),
            cores: agon_runner::cores(),
            // No seed of an earlier run of the server comes up again.
            groups: Timestamp::now().as_microsecond() as u64,
        }
    }

    fn seats(&self) -> usize {
        self.assignment.game.info().seats.len()
    }

    /// Makes the counted versions of `work`, and the bundled reference bots, the players.
    pub fn set_players(
        &mut self,
        store: &ServerStore,
        assignment: PinnedAssignment,
        work: &[Work],
    ) -> Result<(), HostError> {
        let bundled = bundled_bots(&assignment).into_iter().enumerate().map(|(place, bot)| {
            let hash = u32::from_le_bytes(*bot.hash().first_chunk().expect("a hash has 32 bytes"));
            (-1 - i64::from(hash), (bot.name.clone(), Origin::Bundled { bot, place }))
        });
        let entrants = work.iter().filter_map(|work| {
            let version = work.counted().filter(|version| version.problem.is_none())?;
            let origin =
                Origin::Entrant { key: work.entrant.key.clone(), sender: version.sender.clone() };
            Some((version.id, (work.entrant.alias.clone(), origin)))
        });
        let wanted: BTreeMap<PlayerId, _> = bundled.chain(entrants).collect();
        self.assignment = assignment;
        let added =
            Vec::from_iter(wanted.keys().copied().filter(|id| !self.players.contains_key(id)));
        let stored = self.stored_matches(store, &added, |id| wanted.contains_key(id))?;

        if !stored.is_empty() {
            // Until it is rated again, a bot that has returned would seem to need matches.
            self.next_table = Instant::now();
        }
        let has_changed = !added.is_empty() || wanted.len() != self.players.len();
        let mut earlier = std::mem::take(&mut self.players);
        for (id, (name, origin)) in wanted {
            let player = match earlier.remove(&id) {
                Some(player) => {
                    self.is_table_outdated |= player.name != name;
                    LadderPlayer { name, origin, ..player }
                }
                None => {
                    let stats = PlayerStats::default();
                    LadderPlayer {
                        name,
                        origin,
                        stats,
                        is_playing: false,
                        paused_until: None,
                        recorded: None,
                    }
                }
            };
            self.players.insert(id, player);
        }
        if has_changed {
            self.players
                .values_mut()
                .for_each(|player| (player.stats.matches, player.stats.fuel) = (0, 0));
            let mut all = std::mem::take(&mut self.matches);
            all.extend(stored);
            all.into_iter().for_each(|(id, (players, outcome))| self.count(id, players, outcome));
            self.is_table_outdated = true;
        }
        Ok(())
    }

    /// The stored matches of `players` in which every bot `is_current`.
    fn stored_matches(
        &self,
        store: &ServerStore,
        players: &[PlayerId],
        is_current: impl Fn(&PlayerId) -> bool,
    ) -> Result<Vec<(i64, CountedMatch)>, HostError> {
        let (mut found, mut before) = (Vec::new(), i64::MAX);
        loop {
            let filter = MatchFilter::Players(players);
            let some = store.matches((&self.assignment.name, &self.rules), filter, before, 5000)?;
            let Some(last) = some.last() else { return Ok(found) };
            before = last.id;
            for (id, players) in some.iter().map(|it| (it.id, players_of(it))) {
                if players.iter().all(&is_current) {
                    match store.record(id) {
                        Ok(record) => found.push((id, (players, Outcome::of(&record)))),
                        // Other matches take its place.
                        Err(error @ HostError::DamagedMatch) => _ = error.report(),
                        Err(error) => return Err(error),
                    }
                }
            }
        }
    }

    fn count(&mut self, id: i64, players: Vec<PlayerId>, outcome: Outcome) {
        if !players.iter().all(|player| self.players.contains_key(player)) {
            return;
        }
        for (at, (id, seat)) in players.iter().zip(&outcome.seats).enumerate() {
            if let Some(player) = self.players.get_mut(id).filter(|_| !players[..at].contains(id)) {
                player.stats.matches += 1;
                player.stats.fuel = player.stats.fuel.saturating_add(seat.fuel);
            }
        }
        self.matches.insert(id, (players, outcome));
    }

    /// Stores and counts the matches of a challenger's group.
    pub fn take_in(
        &mut self,
        store: &ServerStore,
        challenger: PlayerId,
        played: Result<Vec<(NewMatch, Outcome)>, HostError>,
    ) {
        let has_slow_start = played.as_ref().is_ok_and(Vec::is_empty);
        let stored = played.and_then(|played| {
            let (mut matches, outcomes): (Vec<_>, Vec<_>) = played.into_iter().unzip();
            store.add_matches(&mut matches)?;
            for (NewMatch { summary, .. }, outcome) in matches.iter().zip(outcomes) {
                self.count(summary.id, players_of(summary), outcome);
            }
            Ok(())
        });
        self.is_table_outdated = true;
        let failure = stored.err().map(|error| error.report());
        if let Some(player) = self.players.get_mut(&challenger) {
            player.is_playing = false;
            player.stats.has_slow_start |= has_slow_start;
            player.paused_until = failure.map(|_| Instant::now() + PAUSE_AFTER_FAILURE);
        }
    }

    fn needs_matches(&self, id: PlayerId, player: &LadderPlayer) -> bool {
        let has_entrants = self.players.last_key_value().is_some_and(|(last, _)| *last > 0);
        // A bundled bot gets its matches as an opponent, where there are opponents.
        (id > 0 || self.seats() == 1 && has_entrants) && !player.stats.is_settled(self.seats())
    }

    /// The median of the students' bots.
    fn usual_fuel(&self) -> u64 {
        let played = self.players.range(0..).map(|(_, it)| it.stats).filter(|it| it.matches > 0);
        let mut fuel = Vec::from_iter(played.map(|stats| stats.fuel_per_match()));
        fuel.sort_unstable();
        fuel.get(fuel.len() / 2).copied().unwrap_or(0)
    }

    pub fn next_challenger(&self) -> Option<(Priority, PlayerId)> {
        let (now, usual_fuel) = (Instant::now(), self.usual_fuel());
        // Slow bots fill the cores, but never all the threads, so a quick bot always gets its turn.
        let slow = self.players.values().filter(|it| it.is_playing && it.stats.is_slow());
        let admits_slow = slow.count() < self.cores;
        let ready = self.players.iter().filter(|(id, player)| {
            !player.is_playing
                && (admits_slow || !player.stats.is_slow())
                && player.paused_until < Some(now)
                && self.needs_matches(**id, player)
        });
        ready.map(|(id, player)| ((player.stats.effort(usual_fuel), Reverse(*id)), *id)).min()
    }

    /// Chooses the challenger's opponents. It is playing until [`Self::take_in`] is called for it.
    pub fn group(&mut self, course: &Course, challenger: PlayerId) -> Result<Group, HostError> {
        let player = self.players.get_mut(&challenger).expect("a challenger is a player");
        player.is_playing = true;
        let stats = player.stats;
        self.groups += 1;
        let mut others = Vec::from_iter(self.players.iter().filter(|(id, player)| {
            // A bot that has never played may be one that this machine cannot compile.
            **id != challenger && (**id < 0 || player.stats.matches > 0)
        }));
        others.sort_by_key(|(_, player)| match player.origin {
            Origin::Bundled { place, .. } => place,
            Origin::Entrant { .. } => usize::MAX,
        });
        let others = Vec::from_iter(others.into_iter().map(|(id, player)| (*id, player.stats)));
        let chance = &mut self.seed.stream("pairing", self.groups);
        let opponents =
            pairing::opponents(stats, &others, self.seats() - 1, self.usual_fuel(), chance);

        let seat = |id: PlayerId| {
            let LadderPlayer { name, origin, .. } = &self.players[&id];
            let holder = SeatHolder { player: Some(id), ..SeatHolder::default() };
            Ok(match origin {
                Origin::Bundled { bot, .. } => {
                    (SeatHolder { label: name.clone(), ..holder }, bot.clone())
                }
                Origin::Entrant { sender, .. } => {
                    let bot =
                        course.version(id)?.map(|version| course.bot(&version)).transpose()?;
                    let bot = bot.flatten().ok_or(HostError::Abandoned)?;
                    (SeatHolder { student: Some(sender.clone()), ..holder }, bot)
                }
            })
        };
        let seats = [challenger]
            .into_iter()
            .chain(opponents)
            .map(seat)
            .collect::<Result<_, HostError>>()?;
        // Bots that play alone are compared seed by seed.
        let round = if self.seats() == 1 { stats.matches } else { self.groups };
        let seed = self.seed.derive("match", round).with_opening(self.opening);
        let is_challenger_new = stats.matches == 0 && !stats.has_slow_start;
        Ok(Group { assignment: self.assignment.clone(), seed, seats, is_challenger_new })
    }

    /// Fits the ratings, if something has changed and the last fit is long enough ago.
    pub fn table_if_due(&mut self, store: &ServerStore) -> Option<LadderTable> {
        let began = Instant::now();
        if !self.is_table_outdated || began < self.next_table {
            return None;
        }
        let (rated, unrated): (Vec<_>, Vec<_>) =
            self.players.iter().partition(|(_, it)| it.stats.matches > 0);
        let waiting =
            unrated.iter().filter(|(id, _)| **id > 0).map(|(_, it)| it.name.clone()).collect();
        let (ids, names): (Vec<PlayerId>, Vec<&str>) =
            rated.iter().map(|(id, it)| (**id, &it.name[..])).unzip();
        let places: HashMap<PlayerId, usize> = ids.iter().copied().zip(0..).collect();
        for (players, outcome) in self.matches.values_mut() {
            outcome.seats.iter_mut().zip(players).for_each(|(seat, id)| seat.bot = places[id]);
        }
        let outcomes = self.matches.values().map(|(_, outcome)| outcome);
        let standings = Standings::of_outcomes(&*self.assignment.game, &names, outcomes);

        let (seats, time, mut history) = (self.seats(), Timestamp::now(), Vec::new());
        let row = |standing: agon_tournament::Standing| {
            let (id, rank, rating, low, high) =
                (ids[standing.index], standing.rank, standing.rating, standing.low, standing.high);
            let player = self.players.get_mut(&id).expect("it has just been ranked");
            player.stats.rating = Some(Rating { rank, rating, low, high });
            let is_news = |(matches, earlier): (u64, f64)| {
                player.stats.matches >= 2 * matches || (rating - earlier).abs() >= NOTABLE_CHANGE
            };
            if id > 0 && player.recorded.is_none_or(is_news) {
                player.recorded = Some((player.stats.matches, rating));
                history.push(RatingPoint { version: id, time, rating, low, high });
            }
            let entrant = match &player.origin {
                Origin::Entrant { key, .. } => Some(key.clone()),
                Origin::Bundled { .. } => None,
            };
            LadderRow { standing, player: id, entrant, is_settled: player.stats.is_settled(seats) }
        };
        let rows = standings.standings.into_iter().map(row).collect();
        if let Err(error) = store.add_ratings(&self.rules, &history) {
            error.report();
        }
        let is_idle =
            !self.players.iter().any(|(id, it)| it.is_playing || self.needs_matches(*id, it));
        self.is_table_outdated = false;
        self.next_table = Instant::now() + TABLE_PERIOD.max(5 * began.elapsed());
        Some(LadderTable { rows, waiting, matches: standings.matches, is_idle })
    }
}

fn players_of(stored: &StoredMatch) -> Vec<PlayerId> {
    stored.seats.iter().filter_map(|seat| seat.holder.player).collect()
}

/// The rubric's reference bots that come with Agon, or else `random`. A teacher's own stay secret.
fn bundled_bots(assignment: &Assignment) -> Vec<NamedBot> {
    let mut all = Vec::from_iter(assignment.ladder.iter().filter(|bot| bot.is_bundled()).cloned());
    if all.is_empty() {
        all.extend(bots::bundled("random", assignment.rules.name()));
    }
    all
}
