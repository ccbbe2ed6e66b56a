//! What a teacher chooses about a knockout.

use std::ops::RangeInclusive;
use std::str::FromStr;

use agon_core::Limits;
use agon_runner::rules_source::RulesSource;
use agon_tournament::knockout::{Elimination, KnockoutOptions};
use agon_tournament::{Format, UnknownFormat};
use serde::{Deserialize, Serialize};

use super::KnockoutError;
use crate::settings::TournamentSettings;
use crate::tournament::{ClassError, compile};

/// An even number, so that both bots have each seat equally often.
const USUAL_BEST_OF: u32 = 4;

/// What `format` may say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FormatChoice {
    Standings(Format),
    /// The standings in their usual format, and then a knockout.
    Knockout,
}

impl FormatChoice {
    pub fn of_standings(self) -> Option<Format> {
        match self {
            FormatChoice::Standings(format) => Some(format),
            FormatChoice::Knockout => None,
        }
    }
}

impl FromStr for FormatChoice {
    type Err = UnknownFormat;

    fn from_str(text: &str) -> Result<FormatChoice, Self::Err> {
        match text {
            "knockout" => Ok(FormatChoice::Knockout),
            _ => text.parse().map(FormatChoice::Standings),
        }
    }
}

/// Any one of these asks for a knockout.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct KnockoutSettings {
    /// Whether the format was given as `knockout`.
    #[serde(rename = "knockout")]
    pub is_format: bool,
    pub elimination: Option<Elimination>,
    pub best_of: Option<u32>,
    pub top: Option<u32>,
    /// Another tournament's folder or, in a course, an assignment or the term.
    pub seeded_from: Option<String>,
}

impl KnockoutSettings {
    pub const BEST_OF: RangeInclusive<u32> = 1..=99;

    pub fn is_asked_for(&self) -> bool {
        *self != KnockoutSettings::default()
    }
}

impl TournamentSettings {
    /// `None` if no knockout is asked for.
    pub(crate) fn knockout_options(
        &self,
        rules: &RulesSource,
    ) -> Result<Option<KnockoutOptions>, ClassError> {
        if !self.knockout.is_asked_for() {
            return Ok(None);
        }
        let game = compile(rules, Some(2)).map_err(|error| match error {
            ClassError::Seats { allowed, .. } => KnockoutError::Seats(allowed).into(),
            ClassError::SeatsDisagree => KnockoutError::SeatsParameter.into(),
            error => error,
        })?;
        Ok(Some(KnockoutOptions {
            setup: self.limits.setup(Limits::of(game.info())),
            game,
            opening: self.opening,
            elimination: self.knockout.elimination.unwrap_or_default(),
            best_of: self.knockout.best_of.unwrap_or(USUAL_BEST_OF).max(1),
            top: self.knockout.top.map(|top| top as usize),
        }))
    }
}
