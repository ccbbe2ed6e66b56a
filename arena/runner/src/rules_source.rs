//! Rules that are found but not yet compiled, so that a worker can compile them at the same time.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use agon_core::{Diagnostics, Game, Language, Source};
use serde::{Deserialize, Serialize};

use crate::rules::{self, RulesError};

/// The parameter that holds the number of seats.
const SEATS: &str = "seats";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RulesSource {
    source: Source,
    folder: Option<OsString>,
    seats: Option<usize>,
}

impl RulesSource {
    /// The bundled game or the file called `game`.
    pub fn locate(game: &str, settings: &[(String, String)]) -> Result<RulesSource, RulesError> {
        // Of two values for one parameter, the later one counts.
        let is_last =
            |at: &usize| settings[at + 1..].iter().all(|(name, _)| *name != settings[*at].0);
        let settings: Vec<_> =
            (0..settings.len()).filter(is_last).map(|at| settings[at].clone()).collect();
        let (source, folder) = rules::locate(game, &settings)?;
        Ok(RulesSource { source, folder: folder.map(Into::into), seats: None })
    }

    pub fn of(game: &dyn Game) -> RulesSource {
        RulesSource { source: game.info().source.clone(), folder: None, seats: None }
    }

    pub fn name(&self) -> &str {
        self.source.name()
    }

    pub fn is_bundled(&self) -> bool {
        self.folder.is_none()
    }

    pub(crate) fn folder(&self) -> Option<&Path> {
        self.folder.as_ref().map(Path::new)
    }

    /// Whether the user chose the number of seats as a parameter.
    pub fn sets_seats(&self) -> bool {
        self.source.settings.iter().any(|(name, _)| name == SEATS)
    }

    /// Asks for this many seats, unless the rules do not allow them or a parameter says otherwise.
    pub fn for_seats(mut self, seats: usize) -> RulesSource {
        let may_vary = self.source.language == Language::Asm && !self.sets_seats();
        self.seats = Some(seats).filter(|seats| *seats > 0 && may_vary);
        self
    }

    pub fn compile(&self) -> Result<Arc<dyn Game>, Diagnostics> {
        let compile = |source| rules::compile_in(source, self.folder.as_ref().map(Path::new));
        let Some(seats) = self.seats else { return compile(self.source.clone()) };
        // Only compiled rules know their range of seats, so the likely case is tried first.
        compile(self.source.clone().with(SEATS, seats)).or_else(|refusal| {
            let game = compile(self.source.clone())?;
            let (fewest, most) = game.info().seat_range;
            let is_allowed = fewest < most && (fewest..=most).contains(&seats);
            if is_allowed { Err(refusal) } else { Ok(game) }
        })
    }
}
