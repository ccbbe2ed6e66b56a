//! A tournament's ranking. As JSON it holds the names that users' scripts rely on.

use agon_core::{Game, Seed};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Outcome, Results, StoreError};
use crate::ratings::{self, Finish, Fit};
use crate::repeats::{self, MatchTrace};

#[derive(Debug, Serialize)]
pub struct Standings {
    pub game: String,
    #[serde(serialize_with = "agon_runner::result::seed")]
    pub seed: Seed,
    pub matches: u64,
    /// How many of them this run played; the others came from the store.
    pub played_now: u64,
    pub decisions: u64,
    /// Matches in which the rules failed. They count for nobody.
    pub void: u64,
    /// Matches in which a bot forfeited by stalling, which another machine might judge otherwise.
    pub stalled: u64,
    /// Matches that only repeat an earlier one, and so count for no rating.
    pub repeated: u64,
    /// The best first.
    pub standings: Vec<Standing>,
    pub seats: Vec<SeatWins>,
    #[serde(skip)]
    pub first_void: Option<u64>,
    #[serde(skip)]
    pub fit: Fit,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Standing {
    pub rank: u32,
    pub bot: String,
    pub rating: f64,
    pub low: f64,
    pub high: f64,
    pub matches: u64,
    /// Matches in which it ranked above every other bot. A game for one has none.
    pub wins: u64,
    pub forfeits: u64,
    /// Its mean score.
    pub score: f64,
    /// Its position in the plan's list.
    #[serde(skip)]
    pub index: usize,
}

/// The matches that a seat won alone.
#[derive(Debug, Serialize)]
pub struct SeatWins {
    pub seat: String,
    pub wins: u64,
}

impl Standings {
    pub fn of(
        game: &dyn Game,
        results: &Results,
        played_now: u64,
    ) -> Result<Standings, StoreError> {
        let plan = results.plan();
        let mut builder = StandingsBuilder::new(plan.bots.iter().map(|bot| &bot.name[..]));
        results.outcomes(|outcome| builder.add(&outcome))?;
        Ok(Standings { seed: plan.seed, played_now, ..builder.finish(game) })
    }

    /// The standings of matches that follow no plan, and so have no common seed. Each seat's `bot`
    /// is a position among `names`.
    pub fn of_outcomes<'a>(
        game: &dyn Game,
        names: &[&str],
        outcomes: impl Iterator<Item = &'a Outcome>,
    ) -> Standings {
        let mut builder = StandingsBuilder::new(names.iter().copied());
        outcomes.for_each(|outcome| builder.add(outcome));
        builder.finish(game)
    }
}

struct StandingsBuilder {
    rows: Vec<Standing>,
    finishes: ratings::MatchFinishes,
    traces: Vec<MatchTrace>,
    line_ups: FxHashMap<Vec<usize>, usize>,
    decisions: u64,
    void: u64,
    stalled: u64,
    first_void: Option<u64>,
}

impl StandingsBuilder {
    fn new<'a>(names: impl Iterator<Item = &'a str>) -> StandingsBuilder {
        let row = |(index, name): (_, &str)| Standing {
            index,
            bot: name.to_owned(),
            ..Standing::default()
        };
        let rows = Vec::from_iter(names.enumerate().map(row));
        StandingsBuilder {
            finishes: ratings::MatchFinishes::new(rows.len()),
            rows,
            traces: Vec::new(),
            line_ups: FxHashMap::default(),
            decisions: 0,
            void: 0,
            stalled: 0,
            first_void: None,
        }
    }

    fn add(&mut self, outcome: &Outcome) {
        let seats = outcome.seats.iter();
        self.decisions += seats.clone().map(|seat| seat.decisions).sum::<u64>();
        self.stalled += u64::from(seats.clone().any(|seat| seat.stalled));
        if outcome.void {
            self.void += 1;
            self.first_void.get_or_insert(outcome.number);
            return;
        }
        tally(outcome, &mut self.rows);
        let new = self.line_ups.len();
        let line_up = *self.line_ups.entry(seats.clone().map(|s| s.bot).collect()).or_insert(new);
        self.traces.push(MatchTrace { line_up, seed: outcome.seed, digest: outcome.digest });
        // A bot that plays alone ranks first even if it forfeits.
        let alone = seats.len() == 1;
        self.finishes.add(
            outcome.seed,
            seats.map(|s| Finish {
                bot: s.bot,
                rank: s.rank + u32::from(alone && s.forfeit),
                score: s.score,
                repeat: false,
            }),
        );
    }

    fn finish(mut self, game: &dyn Game) -> Standings {
        let repeats = repeats::find(game, &self.traces);
        self.finishes.mark_repeats(&repeats);
        let fit = self.finishes.fit();
        for (row, rating) in self.rows.iter_mut().zip(&fit.ratings) {
            let ratings::Rating { rank, rating, low, high } = *rating;
            let score = (100.0 * row.score / row.matches.max(1) as f64).round() / 100.0 + 0.0;
            *row = Standing { rank, rating, low, high, score, ..std::mem::take(row) };
        }
        self.rows.sort_by_key(|row| row.rank);
        let seats = game.info().seats.iter().cloned().zip(fit.seat_wins.iter().copied());
        Standings {
            game: game.info().name().to_owned(),
            seed: Seed(0),
            matches: self.traces.len() as u64 + self.void,
            played_now: 0,
            decisions: self.decisions,
            void: self.void,
            stalled: self.stalled,
            repeated: repeats.iter().filter(|repeat| **repeat).count() as u64,
            standings: self.rows,
            seats: seats.map(|(seat, wins)| SeatWins { seat, wins }).collect(),
            first_void: self.first_void,
            fit,
        }
    }
}

/// Counts a match once for each of its bots, however many seats that bot fills. Scores are summed.
fn tally(outcome: &Outcome, rows: &mut [Standing]) {
    let seats = &outcome.seats;
    for (at, seat) in seats.iter().enumerate() {
        if seats[..at].iter().all(|earlier| earlier.bot != seat.bot) {
            rows[seat.bot].matches += 1;
            let forfeits = seats.iter().any(|own| own.bot == seat.bot && own.forfeit);
            rows[seat.bot].forfeits += u64::from(forfeits);
            let own = || seats.iter().filter(|own| own.bot == seat.bot);
            let points: f64 = own().map(|own| own.score.points as f64).sum();
            rows[seat.bot].score += points / own().count() as f64;
        }
    }
    if let Some(winner) = outcome.winner() {
        rows[winner].wins += 1;
    }
}
