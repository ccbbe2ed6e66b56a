//! The knockout that may follow a class's tournament. No grade depends on it.

mod pages;
mod settings;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use agon_runner::rules;
use agon_tournament::{Results, Standings};

pub use self::pages::{BRACKET_PAGE, remove_pages};
pub use self::settings::{FormatChoice, KnockoutSettings};
use crate::report::ALIASES_FILE;
use crate::tournament::ClassError;

#[derive(Debug, thiserror::Error)]
pub enum KnockoutError {
    #[error("a knockout needs two seats in each match, but {0}")]
    Seats(String),
    #[error(
        "a knockout needs two seats in each match; give the standings' number as `seats`, not as \
         a parameter with `set`"
    )]
    SeatsParameter,
    #[error("none of these bots is in the standings of {0}, so those cannot seed the knockout")]
    NobodyRanked(String),
    #[error("cannot copy {}: {cause}", path.display())]
    Aliases { path: PathBuf, cause: std::io::Error },
}

/// Each bot's rank, by its name.
pub type Ranks = BTreeMap<String, u64>;

pub fn ranks_of(standings: &Standings) -> Ranks {
    standings.standings.iter().map(|row| (row.bot.clone(), row.rank.into())).collect()
}

/// The ranks in another tournament's folder.
pub fn ranks_in(folder: &Path) -> Result<Ranks, ClassError> {
    let results = Results::open(folder)?;
    let game = rules::compile(results.plan().source.clone())?;
    Ok(ranks_of(&Standings::of(&*game, &results, 0)?))
}

/// Gives a new folder the aliases of the one that seeds it, so that the class knows its bots again.
pub(crate) fn inherit_aliases(from: &Path, out: &Path) -> Result<(), KnockoutError> {
    let (path, own) = (from.join(ALIASES_FILE), out.join(ALIASES_FILE));
    if own.exists() || !path.exists() {
        return Ok(());
    }
    let copied = std::fs::create_dir_all(out).and_then(|()| std::fs::copy(&path, own));
    copied.map(drop).map_err(|cause| KnockoutError::Aliases { path, cause })
}
