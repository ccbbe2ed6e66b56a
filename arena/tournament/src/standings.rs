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
        let mut rows = vec![Standing::default(); plan.bots.len()];
        let mut finishes = ratings::MatchFinishes::new(plan.bots.len());
        let (mut matches, mut decisions, mut void, mut stalled) = (0, 0, 0, 0);
        let (mut first_void, mut traces) = (None, Vec::new());
        let mut line_ups = FxHashMap::<Vec<usize>, usize>::default();
        results.outcomes(|outcome| {
            matches += 1;
            decisions += outcome.seats.iter().map(|seat| seat.decisions).sum::<u64>();
            stalled += u64::from(outcome.seats.iter().any(|seat| seat.stalled));
            if outcome.void {
                void += 1;
                first_void.get_or_insert(outcome.number);
                return;
            }
            tally(&outcome, &mut rows);
            let seats = outcome.seats.iter();
            let new = line_ups.len();
            let line_up = *line_ups.entry(seats.clone().map(|s| s.bot).collect()).or_insert(new);
            traces.push(MatchTrace { line_up, seed: outcome.seed, digest: outcome.digest });
            // A bot that plays alone ranks first even if it forfeits.
            let alone = seats.len() == 1;
            finishes.add(
                outcome.seed,
                seats.map(|s| Finish {
                    bot: s.bot,
                    rank: s.rank + u32::from(alone && s.forfeit),
                    score: s.score,
                    repeat: false,
                }),
            );
        })?;
        let repeats = repeats::find(game, &traces);
        finishes.mark_repeats(&repeats);
        let fit = finishes.fit();
        for (index, (row, rating)) in rows.iter_mut().zip(&fit.ratings).enumerate() {
            let ratings::Rating { rank, rating, low, high } = *rating;
            let bot = plan.bots[index].name.clone();
            let score = (100.0 * row.score / row.matches.max(1) as f64).round() / 100.0 + 0.0;
            *row = Standing { rank, bot, rating, low, high, score, index, ..*row };
        }
        rows.sort_by_key(|row| row.rank);
        let seats = game.info().seats.iter().cloned().zip(fit.seat_wins.iter().copied());
        let seats = seats.map(|(seat, wins)| SeatWins { seat, wins }).collect();
        let (game, seed) = (plan.source.name().to_owned(), plan.seed);
        Ok(Standings {
            game,
            seed,
            matches,
            played_now,
            decisions,
            void,
            stalled,
            repeated: repeats.iter().filter(|repeat| **repeat).count() as u64,
            standings: rows,
            seats,
            first_void,
            fit,
        })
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
