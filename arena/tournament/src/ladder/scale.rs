//! From a bot's share of its duels with a reference bot to its part of that rung's points.

use serde::{Deserialize, Serialize};

use super::{Ladder, RungRecord};

/// Over a narrower range of shares, luck would decide too many points.
const NARROWEST_BAND: f64 = 0.25;
/// Even a very good bot loses to `random` now and then.
const HIGHEST_CEILING: f64 = 0.95;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scale {
    /// Doing as well as `random` earns nothing, and `needed` percent of the duels earn everything.
    /// Against `random` itself, a bot must do as well as the best reference bot does.
    ///
    /// A fault costs the points for working, but the bot plays on however often it faults, and the
    /// game's scores decide a duel. So a late bug does not also wipe out the good play before it.
    AboveRandom { needed: u8 },
    /// `needed` percent of the duels earn everything, and less earns in proportion. A forfeit loses.
    Proportional { needed: u8 },
    /// The same, but less earns nothing.
    AllOrNothing { needed: u8 },
}

impl Scale {
    /// Whether faults cost points in place of forfeits.
    pub fn plays_on_after_faults(self) -> bool {
        matches!(self, Scale::AboveRandom { .. })
    }
}

/// The share of the duels up to which a bot earns nothing, and the one from which it earns all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    pub floor: f64,
    pub ceiling: f64,
}

impl Band {
    /// The part of the points that `share` earns.
    pub fn earned(self, share: f64) -> f64 {
        match share {
            _ if share >= self.ceiling => 1.0,
            _ if share <= self.floor => 0.0,
            _ => (share - self.floor) / (self.ceiling - self.floor),
        }
    }
}

impl Ladder {
    /// Whether the rung's band depends on how `random` does against its bot.
    pub(super) fn needs_baseline(&self, rung: usize) -> bool {
        matches!(self.scale, Scale::AboveRandom { .. }) && self.rungs[rung].files != self.random
    }

    /// The rung at which `random` does worst, given its records.
    pub(super) fn hardest(&self, baseline: &[RungRecord]) -> Option<usize> {
        let rungs = (0..self.rungs.len()).filter(|rung| self.needs_baseline(*rung));
        rungs.min_by(|a, b| baseline[*a].share().total_cmp(&baseline[*b].share()))
    }

    /// Each rung's band, given the records of `random`.
    pub(super) fn bands(&self, baseline: &[RungRecord]) -> Vec<Band> {
        let share = |percent: u8| f64::from(percent) / 100.0;
        let at_least = |floor: f64, ceiling: f64| Band {
            floor,
            ceiling: ceiling.max(floor + NARROWEST_BAND).min(1.0),
        };
        let band = |rung: usize| match self.scale {
            Scale::Proportional { needed } => Band { floor: 0.0, ceiling: share(needed) },
            Scale::AllOrNothing { needed } => Band { floor: share(needed), ceiling: share(needed) },
            Scale::AboveRandom { needed } if self.needs_baseline(rung) => {
                at_least(baseline[rung].share(), share(needed))
            }
            Scale::AboveRandom { .. } => {
                let best = self.hardest(baseline).map_or(1.0, |rung| 1.0 - baseline[rung].share());
                at_least(0.5, best.min(HIGHEST_CEILING))
            }
        };
        (0..self.rungs.len()).map(band).collect()
    }
}
