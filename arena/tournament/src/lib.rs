//! Tournaments: a plan gives a schedule, and a run plays those of its matches that the store lacks.
//! Resuming, playing only a changed bot, and sharding are all that one mechanism.

mod batch;
pub mod compare;
mod compile_order;
mod estimate;
mod key;
pub mod knockout;
pub mod ladder;
mod opening;
mod percent;
mod plan;
pub mod positions;
pub mod ratings;
mod repeats;
mod results;
mod row_writer;
mod run;
mod schedule;
pub mod settings;
mod shards;
pub mod slurm;
mod standings;
mod store;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use agon_core::{Game, Seed, Stop};
use agon_runner::bots::{Hash, NamedBot};
use agon_runner::play::{RunError, Setup};
use agon_runner::positions::PositionSet;
use rayon::prelude::*;

pub use self::estimate::{Estimate, EstimateBasis};
use self::ladder::{LadderError, LadderOptions, LadderRunner, files_hash, grading_seed};
pub use self::opening::usual_steps as usual_opening_steps;
pub use self::percent::percent;
pub use self::plan::{
    Competitor, Format, MAX_MATCHES, Plan, PlanError, PlanOptions, Seeding, UnknownFormat,
};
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
    #[error(transparent)]
    Plan(#[from] PlanError),
    #[error(transparent)]
    Ladder(#[from] LadderError),
    #[error("all shards must play on one seed; give each of them the same --seed")]
    ShardWithoutSeed,
}

/// Who takes part.
pub struct Field {
    pub bots: Vec<NamedBot>,
    /// The bots that all the others are measured against.
    pub references: Vec<NamedBot>,
    /// What the students' bots are graded on, with its seed if that is not the tournament's first
    /// [`grading_seed`].
    pub ladder: Option<(LadderOptions, Option<Seed>)>,
    /// The files that are graded on a seed of their own, by their [`files_hash`].
    pub grading_seeds: BTreeMap<Hash, Seed>,
}

/// A tournament whose folder, or whose shard of it, this process has to itself.
pub struct Tournament {
    game: Arc<dyn Game>,
    setup: Setup,
    /// In the order of the plan's bots.
    entries: Vec<NamedBot>,
    unbuilt: Vec<(String, Stop)>,
    results: Results,
    ladder: Option<LadderRunner>,
    positions: PositionSet,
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
                let reference = at >= first_reference;
                let files = (!reference && !entry.is_bundled()).then(|| files_hash(entry));
                let grading_seed = files.and_then(|files| field.grading_seeds.get(&files).copied());
                Competitor { name: entry.name.clone(), hash, reference, files, grading_seed }
            });
        let competitors = competitors.collect();
        let mut plan = Plan::new(&*game, setup, competitors, options, previous.as_ref())?;
        let ladder = field.ladder.map(|(options, seed)| {
            LadderRunner::new(options, seed.unwrap_or_else(|| grading_seed(plan.seed, 0)))
        });
        plan.ladder = ladder.as_ref().map(|runner| runner.ladder().clone());
        let named = entries.iter().map(|entry| entry.name.clone()).zip(failures);
        let unbuilt = named.filter_map(|(name, failure)| Some((name, failure?))).collect();
        entries.sort_by(|a, b| a.name.cmp(&b.name));

        let lock = StoreLock::take(&path)?;
        let store = Store::create(&path, &plan)?;
        let (results, shard) = (Results { store, plan }, shard.map(|shard| (shard, main)));
        let tournament = Tournament {
            game,
            setup,
            entries,
            unbuilt,
            results,
            ladder,
            positions: PositionSet::default(),
            shard,
            _lock: lock,
        };
        tournament.take_in_shards()?;
        Ok(tournament)
    }

    /// The same tournament, whose students' bots are also graded on these test positions.
    pub fn with_positions(self, positions: PositionSet) -> Tournament {
        Tournament { positions, ..self }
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
