//! Chooses the few matches that are worth watching.

use std::cmp::Ordering;

use agon_tournament::ratings::Rating;
use agon_tournament::{Outcome, SeatOutcome};

/// The best match of some kind so far.
#[derive(Clone, Default)]
pub struct BestMatch(Option<(f64, Outcome)>);

impl BestMatch {
    fn offer(&mut self, merit: f64, outcome: &Outcome) {
        if self.0.as_ref().is_none_or(|(best, _)| merit > *best) {
            self.0 = Some((merit, outcome.clone()));
        }
    }

    pub fn get(&self) -> Option<&Outcome> {
        self.0.as_ref().map(|(_, outcome)| outcome)
    }
}

/// One bot's matches.
#[derive(Clone, Default)]
pub struct Highlights {
    /// Its win over the strongest opponent or, in a game for one, its highest score.
    pub best: BestMatch,
    /// Its tie with the strongest opponent.
    pub tie: BestMatch,
    /// Its loss to the weakest opponent or, in a game for one, its lowest score.
    pub worst: BestMatch,
    /// Its loss to the nearest of the bots above it.
    pub rival: BestMatch,
}

/// Offers a match to its bots. Those that nobody forfeited come first: the others are soon over.
pub fn consider(highlights: &mut [Highlights], outcome: &Outcome, ratings: &[Rating]) {
    let rating = |seat: &SeatOutcome| ratings[seat.bot].rating;
    let merit = if outcome.seats.iter().any(|seat| seat.forfeit) { -1e6 } else { 0.0 };
    for own in &outcome.seats {
        let Highlights { best, tie, worst, rival } = &mut highlights[own.bot];
        if outcome.seats.len() == 1 {
            best.offer(merit + own.score.points as f64, outcome);
            worst.offer(merit - own.score.points as f64, outcome);
        }
        for other in outcome.seats.iter().filter(|other| other.bot != own.bot) {
            let outright = if own.rank == 1 { 0.0 } else { -1e5 };
            match own.rank.cmp(&other.rank) {
                Ordering::Less => best.offer(merit + outright + rating(other), outcome),
                Ordering::Equal => tie.offer(merit + rating(other), outcome),
                Ordering::Greater => worst.offer(merit - rating(other), outcome),
            }
            if own.rank > other.rank && rating(other) > rating(own) {
                rival.offer(merit - rating(other), outcome);
            }
        }
    }
}
