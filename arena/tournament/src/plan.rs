//! Everything that decides which matches a tournament has, and how each of them goes.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use agon_core::{Game, Limits, Seed, Source};
use agon_runner::bots::Hash;
use agon_runner::play::Setup;
use agon_scripting::TARIFF_VERSION;
use serde::{Deserialize, Serialize};

use crate::ladder::Ladder;

/// The most matches in one tournament.
pub const MAX_MATCHES: u64 = 20_000_000;
/// In one round of a draw, each bot is in this many groups.
pub(crate) const GROUPS_PER_DRAW: u64 = 10;
/// Left to itself, a tournament is a round robin while each bot is in at most this many groups.
const MAX_ROUND_ROBIN_GROUPS: u64 = 200;
/// Left to itself, a tournament has enough rounds to give each bot this many matches.
const MATCHES_PER_BOT: u64 = 200;

#[derive(Debug, thiserror::Error)]
pub enum PlanError {
    #[error("two bots are called `{0}`; rename one of them")]
    SameName(String),
    #[error(
        "this tournament needs at least {needed} usable bots, and there are {found}; add some, such \
         as `random`, or play them `--against random`"
    )]
    TooFewBots { needed: usize, found: usize },
    #[error("a knockout needs at least two bots that are not reference bots")]
    TooFewForKnockout,
    #[error("a gauntlet needs reference bots; name them with --against")]
    NoReferences,
    #[error(
        "that would be more than {MAX_MATCHES} matches; choose fewer --rounds, or `--format draw`"
    )]
    TooManyMatches,
    #[error("cannot draw a random seed ({0}); give one with --seed")]
    Seed(getrandom::Error),
}

#[derive(Debug, thiserror::Error)]
#[error("the formats are round-robin, draw, gauntlet and knockout")]
pub struct UnknownFormat;

/// What the seed of a match follows from, besides the tournament's seed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Seeding {
    /// Its bots' names, as in stores of format 1.
    #[default]
    Names,
    /// Their files too, so that a changed bot does not get the deals that its author has watched.
    /// Seeds that all bots have in common stay.
    OwnFiles,
    /// The common seeds also change, whenever any bot does.
    AllFiles,
}

/// Who meets whom. A group plays once in each rotation of its seats, all on one seed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    /// Every possible group, once a round.
    RoundRobin,
    /// Groups drawn by lot, the same number for every bot.
    Draw,
    /// Only the matches against the reference bots.
    Gauntlet,
}

impl Format {
    const NAMES: [(&str, Format); 3] = [
        ("round-robin", Format::RoundRobin),
        ("draw", Format::Draw),
        ("gauntlet", Format::Gauntlet),
    ];
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Format::NAMES[*self as usize].0)
    }
}

impl FromStr for Format {
    type Err = UnknownFormat;

    fn from_str(text: &str) -> Result<Format, Self::Err> {
        let known = Format::NAMES.iter().find(|(name, _)| *name == text);
        known.map(|(_, format)| *format).ok_or(UnknownFormat)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Competitor {
    pub name: String,
    pub hash: Hash,
    /// Every other bot plays it once a round, with the reference in all the other seats.
    pub reference: bool,
    /// For a student's bot, its [`files_hash`](crate::ladder::files_hash).
    #[serde(default)]
    pub files: Option<Hash>,
    /// The seed that those files are graded on, if it is not the ladder's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grading_seed: Option<Seed>,
}

/// What the user chose. The rest comes from the folder's last tournament, or from defaults.
#[derive(Clone, Copy, Debug, Default)]
pub struct PlanOptions {
    pub seed: Option<Seed>,
    pub format: Option<Format>,
    pub rounds: Option<u32>,
    /// The steps of each match's opening, if not the game's usual number.
    pub opening: Option<u8>,
    /// Whether the standings earn points, so that no deal may be known in advance.
    pub ranks_are_graded: bool,
    /// Whether the rounds suit today's field, whatever the folder's last tournament had.
    pub rounds_follow_field: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    pub source: Source,
    /// Every parameter with its value, set or not.
    pub parameters: Vec<(String, String)>,
    pub seats: usize,
    pub limits: Limits,
    /// No part of a match's key: it matters only to the matches in which a bot stalled.
    pub stall: Duration,
    pub tariff: u32,
    pub seed: Seed,
    pub format: Format,
    pub rounds: u32,
    /// In order of name.
    pub bots: Vec<Competitor>,
    /// For a draw: the names that were drawn together, and then each batch of latecomers. They get
    /// groups of their own, which leaves the earlier ones as they were.
    pub cohorts: Vec<Vec<String>>,
    /// The steps of each match's opening.
    #[serde(default)]
    pub opening: u8,
    #[serde(default)]
    pub seeding: Seeding,
    /// What the students' bots are graded on, apart from the matches of the schedule.
    #[serde(default)]
    pub ladder: Option<Ladder>,
}

impl Plan {
    pub(super) fn new(
        game: &dyn Game,
        Setup { limits, stall, .. }: Setup,
        mut bots: Vec<Competitor>,
        options: PlanOptions,
        previous: Option<&Plan>,
    ) -> Result<Plan, PlanError> {
        bots.sort_by(|a, b| a.name.cmp(&b.name));
        if let Some(twins) = bots.windows(2).find(|pair| pair[0].name == pair[1].name) {
            return Err(PlanError::SameName(twins[0].name.clone()));
        }
        let opening = options.opening.unwrap_or_else(|| crate::opening::usual_steps(game, limits));
        let game = game.info();
        let seats = game.seats.len();
        let references = bots.iter().filter(|bot| bot.reference).count();
        let field = bots.len() - references;
        let combinations = combinations(field.saturating_sub(1), seats.saturating_sub(1));
        let format = match options.format {
            _ if seats == 1 => Format::RoundRobin,
            Some(format) => format,
            None if references > 0 => Format::Gauntlet,
            None if combinations > MAX_ROUND_ROBIN_GROUPS => Format::Draw,
            None => Format::RoundRobin,
        };
        let (needed, own_groups) = match format {
            Format::RoundRobin => (seats, combinations),
            Format::Draw => (seats, GROUPS_PER_DRAW),
            Format::Gauntlet if references == 0 => return Err(PlanError::NoReferences),
            Format::Gauntlet => (1, 0),
        };
        if field < needed {
            return Err(PlanError::TooFewBots { needed, found: field });
        }

        let alike = previous.filter(|plan| (plan.seats, plan.format) == (seats, format));
        let per_bot = own_groups.saturating_add(references as u64).saturating_mul(seats as u64);
        let usual = MATCHES_PER_BOT.div_ceil(per_bot) as u32;
        let rounds =
            options.rounds.unwrap_or(match alike.filter(|_| !options.rounds_follow_field) {
                // The rounds of a trial with three bots would keep a whole class busy for hours.
                Some(plan) if bots.len() > 2 * plan.bots.len() => plan.rounds.min(usual),
                Some(plan) => plan.rounds,
                None => usual,
            });
        let per_round = own_groups.saturating_add((references * seats) as u64);
        if per_round.saturating_mul(field as u64).saturating_mul(rounds.into()) > MAX_MATCHES {
            return Err(PlanError::TooManyMatches);
        }

        let seed = options.seed.or(previous.map(|plan| plan.seed));
        let seed = seed.map_or_else(agon_runner::random_seed, Ok).map_err(PlanError::Seed)?;
        let cohorts = match format {
            Format::Draw => cohorts(&bots, alike.filter(|plan| plan.seed == seed)),
            _ => Vec::new(),
        };
        Ok(Plan {
            source: game.source.clone(),
            parameters: crate::key::parameters(game),
            seats,
            limits,
            stall,
            tariff: TARIFF_VERSION,
            seed,
            format,
            rounds,
            bots,
            cohorts,
            opening,
            seeding: if options.ranks_are_graded { Seeding::AllFiles } else { Seeding::OwnFiles },
            ladder: None,
        })
    }

    /// The different files of the students' bots, in order. Shards take them in turn.
    pub fn graded_files(&self) -> BTreeSet<Hash> {
        self.bots.iter().filter_map(|bot| bot.files).collect()
    }

    /// The ladder on each of its seeds, with the files that are graded on that seed.
    pub fn ladders(&self) -> Vec<(Ladder, BTreeSet<Hash>)> {
        let Some(ladder) = &self.ladder else { return Vec::new() };
        let mut by_seed = BTreeMap::<u128, BTreeSet<Hash>>::new();
        for bot in &self.bots {
            by_seed.entry(bot.grading_seed.unwrap_or(ladder.seed).0).or_default().extend(bot.files);
        }
        by_seed.into_iter().map(|(seed, files)| (ladder.on_seed(Seed(seed)), files)).collect()
    }

    /// What makes `other` another tournament, if anything does.
    pub fn difference(&self, other: &Plan) -> Option<String> {
        let odd_bot = |ours: &Plan, theirs: &Plan| {
            let odd = ours.bots.iter().find(|bot| !theirs.bots.contains(bot))?;
            Some(format!("the bot `{}`", odd.name))
        };
        let parts = [
            ("their rules", self.source.files != other.source.files),
            ("the number of seats", self.seats != other.seats),
            ("the rules' parameters", self.parameters != other.parameters),
            ("their limits", (self.limits, self.stall) != (other.limits, other.stall)),
            ("the version of Agon", self.tariff != other.tariff),
            ("their seed", self.seed != other.seed),
            ("their format", self.format != other.format),
            ("the number of rounds", self.rounds != other.rounds),
            ("their openings", self.opening != other.opening),
            ("their rubric", (self.seeding, &self.ladder) != (other.seeding, &other.ladder)),
        ];
        let part = parts.iter().find(|(_, differs)| *differs).map(|(part, _)| (*part).to_owned());
        part.or_else(|| odd_bot(self, other))
            .or_else(|| odd_bot(other, self))
            .or_else(|| (self.cohorts != other.cohorts).then(|| "their draw".to_owned()))
    }
}

/// The earlier draw with the latecomers added, or a new one if a quarter of the field has changed.
fn cohorts(bots: &[Competitor], previous: Option<&Plan>) -> Vec<Vec<String>> {
    let field: Vec<String> =
        bots.iter().filter(|bot| !bot.reference).map(|bot| bot.name.clone()).collect();
    let mut cohorts = previous.map(|plan| plan.cohorts.clone()).unwrap_or_default();
    let is_drawn = |name: &String| cohorts.iter().any(|cohort| cohort.binary_search(name).is_ok());
    let late: Vec<String> = field.iter().filter(|name| !is_drawn(name)).cloned().collect();
    let gone = cohorts.iter().flatten().filter(|name| field.binary_search(name).is_err()).count();
    if 4 * (late.len() + gone) > field.len().max(4) {
        return vec![field];
    }
    cohorts.extend((!late.is_empty()).then_some(late));
    cohorts
}

/// In how many ways `chosen` can be picked from `all`, or `u64::MAX` if in more.
fn combinations(all: usize, chosen: usize) -> u64 {
    let next = |ways: u64, n: usize| Some(ways.checked_mul((all - n) as u64)? / (n as u64 + 1));
    all.checked_sub(chosen)
        .map_or(0, |rest| (0..chosen.min(rest)).try_fold(1, next).unwrap_or(u64::MAX))
}
