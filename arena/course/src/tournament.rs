//! A class's tournament from start to end: submissions in, and standings, site and grades out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use agon_core::{Diagnostics, Ending, Game, Limits, Seed};
use agon_runner::bots::{self, BotError, Hash, NamedBot};
use agon_runner::positions::{PositionSet, PositionsError};
use agon_runner::rules::{self, RulesError};
use agon_runner::rules_source::RulesSource;
use agon_tournament::knockout::{Bracket, KnockoutOptions, KnockoutProgress};
use agon_tournament::{
    Damage, Field, MergeError, Plan, PlanError, PlanOptions, Results, Shard, Standings, StoreError,
    Tournament, TournamentError,
};

use crate::grades::{Rubric, RubricError};
use crate::intake::{self, Intake, IntakeError, SubmissionList};
use crate::knockout::{self, KnockoutError, Ranks};
use crate::leaks::{self, LeakError};
use crate::report::{CourseAliases, Report, ReportError, ReportSettings, Reporter};
use crate::roster::{Roster, RosterError};
use crate::settings::{KeptSettings, KeptSettingsError, TournamentSettings};
use crate::similar::ClassBots;

#[derive(Debug, thiserror::Error)]
pub enum ClassError {
    #[error(transparent)]
    Settings(#[from] KeptSettingsError),
    #[error(transparent)]
    Rules(#[from] RulesError),
    #[error(transparent)]
    Compile(#[from] Diagnostics),
    #[error(transparent)]
    Bot(#[from] BotError),
    #[error(transparent)]
    Positions(#[from] PositionsError),
    #[error(transparent)]
    Intake(#[from] IntakeError),
    #[error(transparent)]
    Roster(#[from] RosterError),
    #[error(transparent)]
    Rubric(#[from] RubricError),
    #[error(transparent)]
    Tournament(#[from] TournamentError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Merge(#[from] MergeError),
    #[error(transparent)]
    Report(#[from] ReportError),
    #[error(transparent)]
    Leak(#[from] LeakError),
    #[error(transparent)]
    Knockout(#[from] KnockoutError),
    #[error("--seats and `--set seats=` disagree")]
    SeatsDisagree,
    #[error("{allowed}, not {asked}")]
    Seats { allowed: String, asked: usize },
}

#[derive(Clone, Debug, Default)]
pub struct TournamentOptions {
    /// A bundled game's name, or the path of the rules.
    pub game: String,
    /// Bots, folders, zips and downloads.
    pub sources: Vec<String>,
    pub out: PathBuf,
    /// What these leave out stays as it last was in `out`, unless `forget_settings` is set.
    pub settings: TournamentSettings,
    pub forget_settings: bool,
    pub seed: Option<Seed>,
    /// By default, the first [`grading_seed`](agon_tournament::ladder::grading_seed) of `seed`.
    pub grading_seed: Option<Seed>,
    pub rounds: Option<u32>,
    pub shard: Option<Shard>,
    /// Whether every student gets an alias.
    pub aliases: bool,
    /// Whether real names are published.
    pub real_names: bool,
    /// Whether to grade nobody and write no report.
    pub standings_only: bool,
}

/// What a course decides for the tournament of one of its assignments.
pub(crate) struct CourseContext {
    /// With the number of seats that all of its matches have.
    pub game: Arc<dyn Game>,
    pub aliases: CourseAliases,
    pub positions: PositionSet,
    /// By the hash of a bot's files.
    pub grading_seeds: BTreeMap<Hash, Seed>,
}

/// What is known before the first match, or before a mistake stops the tournament.
pub enum SetupEvent<'a> {
    /// These options were left out, and stay as they were.
    KeptOptions(&'a [String]),
    Submissions(&'a SubmissionList),
}

/// A tournament whose matches are all played.
pub struct FinishedTournament {
    pub standings: Standings,
    /// `None` after a merge of shards that brought no list of submissions along.
    pub report: Option<Report>,
    /// How the rules failed in [`Standings::first_void`].
    pub rule_fault: Option<String>,
    /// What was found damaged in the stores, and has not been taken from the results yet.
    pub damage: Vec<Damage>,
    pub knockout: Option<Bracket>,
}

/// Open it, play its [`Tournament`]'s schedule and ladder here or on a cluster, and finish it.
pub struct ClassTournament {
    tournament: Tournament,
    reporter: Reporter,
    knockout: Option<KnockoutOptions>,
    /// The ranks of another folder, if they seed the knockout.
    other_ranks: Option<Ranks>,
}

impl ClassTournament {
    /// Finds every mistake that it can before it writes anything.
    pub fn open(
        options: &TournamentOptions,
        mut tell: impl FnMut(SetupEvent<'_>),
    ) -> Result<ClassTournament, ClassError> {
        let TournamentOptions { game, sources, out, .. } = options;
        let earlier = Results::open(out).ok().map(|results| results.plan().clone());
        let name = RulesSource::locate(game, &[])?.name().to_owned();
        let mut settings = options.settings.clone();
        if let Some(kept) = kept_settings(options, earlier.as_ref())? {
            let (all, taken) = kept.complete(&settings, &name)?;
            if !taken.is_empty() {
                tell(SetupEvent::KeptOptions(&taken));
            }
            settings = all;
        }
        let rules = RulesSource::locate(game, &Vec::from_iter(settings.set.clone()))?;
        let references = load_references(&mut settings.against, &name)?;
        let Rubric { positions, hidden_positions, .. } = &settings.rubric;
        let files =
            [positions, hidden_positions].into_iter().flatten().chain([out]).map(PathBuf::as_path);
        let ours: Vec<&Path> =
            settings.against.iter().chain([game]).map(Path::new).chain(files).collect();
        let roster = settings.roster.as_deref().map(Roster::read).transpose()?;
        let intake = intake::gather(sources, &name, &ours, &references, roster.as_ref())?;
        tell(SetupEvent::Submissions(&intake.submissions));
        let options = TournamentOptions { settings, ..options.clone() };
        ClassTournament::of_intake(&options, &rules, intake, references, earlier.as_ref(), None)
    }

    /// The same for submissions that were read already, with settings that leave nothing to keep.
    pub(crate) fn of_intake(
        options: &TournamentOptions,
        rules: &RulesSource,
        Intake { bots, submissions }: Intake,
        mut references: Vec<NamedBot>,
        earlier: Option<&Plan>,
        course: Option<CourseContext>,
    ) -> Result<ClassTournament, ClassError> {
        let TournamentOptions { out, shard, .. } = options;
        let (settings, name) = (options.settings.clone(), rules.name().to_owned());
        let ladder = settings.rubric.ladder(rules, &references)?;
        let is_graded = !options.standings_only && bots.iter().any(|bot| !bot.is_bundled());
        // Grades do not depend on the class, so neither does the number of seats in their matches.
        let grading_game = match &course {
            Some(course) => Arc::clone(&course.game),
            None => compile(rules, settings.seats)?,
        };
        let setup = settings.limits.setup(Limits::of(grading_game.info()));
        let graders = ladder.iter().filter(|_| is_graded);
        leaks::try_bots(&grading_game, setup, graders.chain(&references).chain(&bots))?;
        let knockout = settings.knockout_options(rules)?;
        let mut other_ranks = None;
        if let (Some(other), None) = (&settings.knockout.seeded_from, &course) {
            let ranks = other_ranks.insert(knockout::ranks_in(Path::new(other))?);
            if !bots.iter().any(|bot| ranks.contains_key(&bot.name)) {
                return Err(KnockoutError::NobodyRanked(other.clone()).into());
            }
            knockout::inherit_aliases(Path::new(other), out)?;
        }
        if knockout.is_some() && bots.len() < 2 && course.is_none() {
            return Err(TournamentError::from(PlanError::TooFewForKnockout).into());
        }
        let is_alone = bots.len() == 1 && references.is_empty() && settings.format.is_none();
        if is_alone
            && is_graded
            && (!ladder.is_empty() || settings.rubric.passes.is_some())
            && grading_game.info().seat_range.0 > 1
        {
            references.extend(bots::bundled("random", &name));
        }
        let game = match settings.seats.is_some() || course.is_some() {
            true => Arc::clone(&grading_game),
            false => {
                let field = if references.is_empty() { bots.len() } else { usize::MAX };
                with_seats_for(rules, &grading_game, field, earlier)?
            }
        };

        let positions = match &course {
            _ if !is_graded => PositionSet::default(),
            Some(course) => course.positions.clone(),
            None => settings.rubric.load_positions(rules, &*grading_game, setup)?,
        };
        let names = |bots: &[NamedBot]| bots.iter().map(|bot| bot.name.clone()).collect();
        let kept = KeptSettings { game: name.clone(), settings: settings.clone() };
        let (aliases, grading_seeds) = course.map(|it| (it.aliases, it.grading_seeds)).unzip();
        let is_in_course = aliases.is_some();
        let report_settings = ReportSettings {
            game: name,
            submissions,
            references: names(&references),
            ladder: names(&ladder),
            positions: positions.clone(),
            title: settings.title,
            aliases: options.aliases,
            real_names: options.real_names,
            rubric: settings.rubric.clone(),
            standings_only: options.standings_only,
            kept: Some(kept.clone()),
            course: aliases,
        };
        let reporter = Reporter::new(out, report_settings)?;
        let ladder =
            reporter.criteria().ladder_options(ladder, grading_game, setup, settings.opening);
        let ladder = ladder.filter(|_| is_graded).map(|ladder| (ladder, options.grading_seed));
        let reporter = reporter.with_bots(ClassBots {
            game: Arc::clone(&game),
            setup,
            students: bots.clone(),
            references: references.clone(),
        });
        let plan_options = PlanOptions {
            seed: options.seed,
            format: settings.format,
            rounds: options.rounds,
            opening: settings.opening,
            ranks_are_graded: settings.rubric.rank.is_some_and(|points| points > 0.0),
            rounds_follow_field: is_in_course,
        };
        let field =
            Field { bots, references, ladder, grading_seeds: grading_seeds.unwrap_or_default() };
        let tournament = Tournament::open(out, game, setup, field, plan_options, *shard)?
            .with_positions(positions);
        // With these files, `agon merge` would write over a course's released grades.
        if !is_in_course {
            reporter.settings().save(out)?;
            // A shard's settings become the folder's when it is merged.
            if shard.is_none() {
                kept.save(out)?;
            }
        }
        Ok(ClassTournament { tournament, reporter, knockout, other_ranks })
    }

    pub fn tournament(&self) -> &Tournament {
        &self.tournament
    }

    pub(crate) fn reporter(&self) -> &Reporter {
        &self.reporter
    }

    /// Ranks the bots and writes the report. This run played `played_now` of the schedule's matches.
    pub fn finish(&self, played_now: u64) -> Result<FinishedTournament, ClassError> {
        let (game, results) = (&**self.tournament.game(), self.tournament.results());
        finish(game, results, Some(&self.reporter), played_now)
    }

    /// The ranks that seed the knockout, if they are another folder's.
    pub fn other_ranks(&self) -> Option<&Ranks> {
        self.other_ranks.as_ref()
    }

    /// Whether a knockout is all that there is to play: another folder seeds it, and this one has no
    /// report to keep up to date.
    pub fn is_only_a_knockout(&self) -> bool {
        self.other_ranks.is_some() && !self.reporter.folder().join("site/index.html").exists()
    }

    /// Plays the knockout if one is asked for, and brings its pages up to date. With the bracket
    /// comes a note if files that somebody had edited were moved.
    pub fn play_knockout(
        &self,
        ranks: &Ranks,
        threads: usize,
        report: impl FnMut(KnockoutProgress),
    ) -> Result<Option<(Bracket, Option<String>)>, ClassError> {
        let ClassTournament { tournament, reporter, .. } = self;
        let Some(options) = &self.knockout else {
            knockout::remove_pages(reporter.folder())?;
            return Ok(None);
        };
        let bracket = tournament.run_knockout(options, ranks, threads, report)?;
        let kept = match reporter.settings().standings_only {
            true => knockout::remove_pages(reporter.folder())?,
            false => reporter.write_knockout(&*options.game, tournament.results(), &bracket)?,
        };
        Ok(Some((bracket, kept)))
    }
}

/// Merges the shards in `out` and those named by `shards` into `out`, and writes the report.
pub fn merge(out: &Path, shards: &[PathBuf]) -> Result<FinishedTournament, ClassError> {
    let (results, _lock) = agon_tournament::merge(out, shards)?;
    let game = rules::compile(results.plan().source.clone())?;
    let beside = shards.iter().flat_map(|shard| shard.ancestors().take(2));
    let mut folders = [out].into_iter().chain(beside);
    let settings = folders.find_map(|folder| ReportSettings::find(folder, results.plan()));
    if let Some(kept) = settings.as_ref().and_then(|settings| settings.kept.as_ref()) {
        kept.save(out)?;
    }
    knockout::remove_pages(out)?;
    let reporter = settings.map(|settings| Reporter::new(out, settings)).transpose()?;
    finish(&*game, &results, reporter.as_ref(), 0)
}

fn finish(
    game: &dyn Game,
    results: &Results,
    reporter: Option<&Reporter>,
    played_now: u64,
) -> Result<FinishedTournament, ClassError> {
    let standings = Standings::of(game, results, played_now)?;
    let void = standings.first_void.map(|number| results.record(&results.outcome(number)?));
    let rule_fault = match void.transpose()?.map(|record| record.ending) {
        Some(Ending::RuleFault(message)) => Some(message),
        _ => None,
    };
    if let Some(message) = &rule_fault {
        leaks::check_fault(game, message)?;
    }
    let report = reporter.map(|reporter| reporter.write(game, results, &standings)).transpose()?;
    Ok(FinishedTournament {
        standings,
        report,
        rule_fault,
        damage: results.take_damage(),
        knockout: None,
    })
}

/// The settings of the last run in the folder, whose plan is `earlier`.
fn kept_settings(
    options: &TournamentOptions,
    earlier: Option<&Plan>,
) -> Result<Option<KeptSettings>, KeptSettingsError> {
    if options.forget_settings {
        return Ok(None);
    }
    let saved = KeptSettings::read(&options.out)?;
    // Shards that were never merged left theirs only for the report, and so did Agon 0.1.
    let report = || ReportSettings::read(&options.out).filter(|_| options.shard.is_none());
    Ok(saved.or_else(|| match report() {
        Some(ReportSettings { kept: Some(kept), .. }) => Some(kept),
        report => {
            let rubric = report.map(|report| report.rubric).unwrap_or_default();
            // Agon 0.1 wrote its defaults down as if they had been given.
            let needed = rubric.needed.filter(|percent| *percent != 60);
            let late_penalty = rubric.late_penalty.filter(|percent| *percent != 0);
            Some(KeptSettings::of_plan(earlier?, Rubric { needed, late_penalty, ..rubric }))
        }
    }))
}

/// Loads the reference bots, and makes their paths absolute for a later run from another folder.
pub(crate) fn load_references(
    against: &mut [String],
    game: &str,
) -> Result<Vec<NamedBot>, BotError> {
    let load = |name: &mut String| {
        let bot = bots::load(name, game)?;
        let path = std::path::absolute(&name).ok().filter(|_| !bot.is_bundled());
        if let Some(path) = path.as_deref().and_then(Path::to_str) {
            path.clone_into(name);
        }
        Ok(bot)
    };
    against.iter_mut().map(load).collect()
}

/// The rules with this many `seats`, or else with their own number.
pub fn compile(rules: &RulesSource, seats: Option<usize>) -> Result<Arc<dyn Game>, ClassError> {
    let Some(asked) = seats else { return Ok(rules.compile()?) };
    let game = rules.clone().for_seats(asked).compile()?;
    match game.info().seats.len() == asked {
        true => Ok(game),
        false if rules.sets_seats() => Err(ClassError::SeatsDisagree),
        false => Err(ClassError::Seats { allowed: rules::seats_allowed(game.info()), asked }),
    }
}

/// The game for standings whose number of seats was left open. That is what it was in the `earlier`
/// plan, or else the `usual` game's, as far as a `field` of this many bots can fill them.
fn with_seats_for(
    rules: &RulesSource,
    usual: &Arc<dyn Game>,
    field: usize,
    earlier: Option<&Plan>,
) -> Result<Arc<dyn Game>, Diagnostics> {
    let (own, (fewest, most)) = (usual.info().seats.len(), usual.info().seat_range);
    let earlier = earlier.filter(|plan| plan.source.name() == rules.name());
    let seats = earlier.map_or(own, |plan| plan.seats).min(field).clamp(fewest, most);
    match seats == own || rules.sets_seats() {
        true => Ok(Arc::clone(usual)),
        false => rules.clone().for_seats(seats).compile(),
    }
}
