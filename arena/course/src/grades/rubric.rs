//! What earns points, as a teacher says it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use agon_core::{Game, closest};
use agon_runner::bots::{self, NamedBot};
use agon_runner::play::Setup;
use agon_runner::positions::{PositionSet, PositionsError};
use agon_runner::rules_source::RulesSource;
use serde::{Deserialize, Serialize};

#[derive(Debug, thiserror::Error)]
pub enum RubricError {
    #[error("the rubric gives no points at all")]
    NoPoints,
    #[error("--beats names `{bot}`, which is no reference bot; did you mean `{meant}`?")]
    MisspeltBot { bot: String, meant: String },
    #[error("--beats names `{0}`, which is no reference bot; add its file with --against")]
    UnknownBot(String),
    #[error(
        "without a class, --works and --rank need reference bots, and this rubric names none; add --beats"
    )]
    NoLadder,
}

/// With none of `works`, `beats`, `passes` and `rank`, it is the usual rubric.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rubric {
    /// The heading of the gradebook's column.
    pub assignment: Option<String>,
    /// Points for playing without forfeits.
    pub works: Option<f64>,
    /// Points for beating each of these bots.
    pub beats: BTreeMap<String, f64>,
    /// Points that the test positions share evenly.
    pub passes: Option<f64>,
    /// The files of positions. With neither, those are the game's own.
    pub positions: Option<PathBuf>,
    pub hidden_positions: Option<PathBuf>,
    /// The percentage of duels that counts as beating a bot.
    pub needed: Option<u8>,
    /// Whether falling short of `needed` earns nothing, rather than points in proportion.
    pub all_or_nothing: bool,
    /// Points for the first place, falling evenly to none for the last.
    pub rank: Option<f64>,
    /// The percentage of its points that a late submission loses.
    pub late_penalty: Option<u8>,
    /// Moodle's grading worksheet.
    pub worksheet: Option<PathBuf>,
    /// The heading of its grade column, where that cannot be told.
    pub grade_column: Option<String>,
    /// Whether work that the worksheet calls a draft gets its grade uploaded.
    pub grade_drafts: bool,
}

impl Rubric {
    /// The most that one criterion may earn.
    pub const MAX_POINTS: f64 = 1e6;

    pub fn is_usual(&self) -> bool {
        self.works.is_none()
            && self.rank.is_none()
            && self.beats.is_empty()
            && self.passes.is_none()
    }

    /// The points for test positions, if the bots are tried on any.
    pub(super) fn points_for_positions(&self) -> Option<f64> {
        self.passes.or((self.positions.is_some() || self.hidden_positions.is_some()).then_some(0.0))
    }

    /// The test positions that this rubric grades on. `game` is what `rules` gave.
    pub fn load_positions(
        &self,
        rules: &RulesSource,
        game: &dyn Game,
        setup: Setup,
    ) -> Result<PositionSet, PositionsError> {
        let (public, hidden) = (self.positions.as_deref(), self.hidden_positions.as_deref());
        match self.points_for_positions() {
            Some(_) => PositionSet::load(rules, game, setup, public, hidden),
            None => Ok(PositionSet::default()),
        }
    }

    /// The reference bots that this rubric grades against, given the teacher's own.
    pub fn ladder(
        &self,
        rules: &RulesSource,
        against: &[NamedBot],
    ) -> Result<Vec<NamedBot>, RubricError> {
        if self.is_usual() {
            return Ok(if against.is_empty() { usual_ladder(rules) } else { against.to_vec() });
        }
        let find = |bot: &String| {
            let own = against.iter().find(|known| known.name == *bot).cloned();
            let bundled = || Some(bots::bundled(bot, rules.name())?).filter(|it| it.name == *bot);
            own.or_else(bundled).ok_or_else(|| {
                let bundled = agon_bots::for_game(rules.name()).map(|known| known.name());
                let names =
                    against.iter().map(|known| &known.name[..]).chain(bundled.map(|it| it as &str));
                match closest(bot, names) {
                    Some(meant) => {
                        RubricError::MisspeltBot { bot: bot.clone(), meant: meant.into() }
                    }
                    None => RubricError::UnknownBot(bot.clone()),
                }
            })
        };
        self.beats.keys().map(find).collect()
    }
}

/// `random`, and then the game's own bots from the weakest to the strongest, or else `mcts`. Only a
/// bundled game is sure to suit the bots of its name.
fn usual_ladder(rules: &RulesSource) -> Vec<NamedBot> {
    let own = agon_bots::for_game(rules.name()).filter(|bot| bot.game().is_some());
    let own: Vec<&str> = own.filter(|_| rules.is_bundled()).map(|bot| bot.name()).collect();
    let above = if own.is_empty() { vec!["mcts"] } else { own };
    let names = ["random"].into_iter().chain(above);
    names.filter_map(|name| bots::bundled(name, rules.name())).collect()
}
