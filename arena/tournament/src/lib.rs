//! Tournaments: a plan gives a schedule, and a run plays those of its matches that the store lacks.
//! Resuming, playing only a changed bot, and sharding are all that one mechanism.

pub mod compare;
mod compile_order;
mod estimate;
mod plan;
pub mod ratings;
mod results;
mod run;
mod schedule;
pub mod settings;
mod shards;
pub mod slurm;
mod standings;
mod store;

use std::path::Path;
use std::sync::Arc;

use agon_core::{Diagnostics, Game, Stop};
use agon_runner::bots::NamedBot;
use agon_runner::play::{RunError, Setup};
use agon_runner::rules_source::RulesSource;
use rayon::prelude::*;

pub use self::estimate::Estimate;
pub use self::plan::{Competitor, Format, MAX_MATCHES, Plan, PlanOptions};
pub use self::results::{Outcome, Results, STORE_FILE};
pub use self::run::Progress;
pub use self::shards::{MergeError, ParseShardError, Shard, StoreLock, merge};
pub use self::standings::{SeatWins, Standing, Standings};
pub use self::store::{Damage, STORE_VERSION, SeatOutcome, Store, StoreError, StoreProblem};

#[derive(Debug, thiserror::Error)]
pub enum TournamentError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Run(#[from] RunError),
    #[error("two bots are called `{0}`; rename one of them")]
    SameName(String),
    #[error(
        "this tournament needs at least {needed} usable bots, and there are {found}; add some, such \
         as `random`, or play them `--against random`"
    )]
    TooFewBots { needed: usize, found: usize },
    #[error("a gauntlet needs reference bots; name them with --against")]
    NoReferences,
    #[error(
        "that would be more than {MAX_MATCHES} matches; choose fewer --rounds, or `--format draw`"
    )]
    TooManyMatches,
    #[error("all shards must play on one seed; give each of them the same --seed")]
    ShardWithoutSeed,
    #[error("cannot draw a random seed ({0}); give one with --seed")]
    Seed(getrandom::Error),
}

/// Who takes part.
pub struct Field {
    pub bots: Vec<NamedBot>,
    /// The bots that all the others are measured against.
    pub references: Vec<NamedBot>,
}

/// Compiles the rules for a tournament in `folder` whose number of seats was left open. That is
/// what it was in the folder before, or else the game's default, as far as there are bots for it.
pub fn compile_for(
    rules: RulesSource,
    field: &Field,
    folder: &Path,
) -> Result<Arc<dyn Game>, Diagnostics> {
    let game = rules.compile()?;
    let earlier = Results::open(folder).ok().map(|results| results.plan);
    let earlier = earlier.filter(|plan| plan.source.name() == rules.name());
    let usual = game.info().seats.len();
    let mut seats = earlier.map_or(usual, |plan| plan.seats);
    if field.references.is_empty() {
        seats = seats.min(field.bots.len());
    }
    let (fewest, most) = game.info().seat_range;
    seats = seats.clamp(fewest, most);
    if seats == usual || rules.sets_seats() { Ok(game) } else { rules.for_seats(seats).compile() }
}

/// A tournament whose folder, or whose shard of it, this process has to itself.
pub struct Tournament {
    game: Arc<dyn Game>,
    setup: Setup,
    /// In the order of the plan's bots.
    entries: Vec<NamedBot>,
    unbuilt: Vec<(String, Stop)>,
    results: Results,
    /// For a shard: which it is, and the folder's main store, whose matches it need not play.
    shard: Option<(Shard, Option<Store>)>,
    _lock: StoreLock,
}

impl Tournament {
    /// Plans the tournament and makes it the folder's current one. Earlier results stay.
    pub fn open(
        folder: &Path,
        game: Arc<dyn Game>,
        setup: Setup,
        field: Field,
        options: PlanOptions,
        shard: Option<Shard>,
    ) -> Result<Tournament, TournamentError> {
        let main_path = folder.join(STORE_FILE);
        let path = shard.map_or(main_path.clone(), |shard| folder.join(shard.file()));
        let (main, mut previous) = Store::open(&main_path)?.unzip();
        if shard.is_some() && options.seed.is_none() && previous.is_none() {
            return Err(TournamentError::ShardWithoutSeed);
        }
        if let (None, None, Some(first)) = (shard, &previous, shards::stores_in(folder).first()) {
            previous = Store::open(first)?.map(|(_, plan)| plan);
        }

        let first_reference = field.bots.len();
        let mut entries = [field.bots, field.references].concat();
        let failures: Vec<_> = entries
            .par_iter()
            .map(|entry| entry.build(game.info()).map(Result::err))
            .collect::<Result<_, _>>()?;
        let competitors =
            entries.iter().zip(&failures).enumerate().map(|(at, (entry, failure))| {
                // A newer compiler that accepts it makes it another bot, whose matches are played anew.
                let hash = agon_runner::hash(&(entry.hash(), failure.is_some()));
                Competitor { name: entry.name.clone(), hash, reference: at >= first_reference }
            });
        let competitors = competitors.collect();
        let plan = Plan::new(game.info(), setup, competitors, options, previous.as_ref())?;
        let named = entries.iter().map(|entry| entry.name.clone()).zip(failures);
        let unbuilt = named.filter_map(|(name, failure)| Some((name, failure?))).collect();
        entries.sort_by(|a, b| a.name.cmp(&b.name));

        let lock = StoreLock::take(&path)?;
        let store = Store::create(&path, &plan)?;
        let (results, shard) = (Results { store, plan }, shard.map(|shard| (shard, main)));
        let tournament = Tournament { game, setup, entries, unbuilt, results, shard, _lock: lock };
        tournament.take_in_shards()?;
        Ok(tournament)
    }

    pub fn game(&self) -> &Arc<dyn Game> {
        &self.game
    }

    pub fn results(&self) -> &Results {
        &self.results
    }

    /// The C and C++ bots that did not compile, by name. They forfeit every match.
    pub fn unbuilt(&self) -> &[(String, Stop)] {
        &self.unbuilt
    }

    /// Moves what the folder's shards have played into its store. A shard itself takes in nothing.
    pub fn take_in_shards(&self) -> Result<(), StoreError> {
        if self.shard.is_some() { Ok(()) } else { shards::take_in(&self.results.store) }
    }
}
