//! One assignment of `course.toml`, with its rules compiled and its reference bots loaded.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use agon_core::{Game, Limits, Seed, SourceFile};
use agon_runner::bots::{self, BUNDLED_PREFIX, NamedBot};
use agon_runner::limit_options::LimitOptions;
use agon_runner::play::Setup;
use agon_runner::positions::PositionSet;
use agon_runner::rules;
use agon_runner::rules_source::RulesSource;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::toml_file::{Mistake, MistakeKind, TomlKeys};
use crate::grades::{Criteria, GradingOptions, Rubric};
use crate::knockout::{FormatChoice, KnockoutSettings};
use crate::settings::TournamentSettings;
use crate::tournament::{ClassError, compile};

pub const OWN_KEYS: [&str; 5] = ["title", "opens", "deadline", "closes", "sources"];
/// These and the rubric's keys may also stand at the top of the file, for all assignments.
pub const SHARED_KEYS: [&str; 15] = [
    "game",
    "weight",
    "set",
    "seats",
    "format",
    "rounds",
    "opening",
    "against",
    "seed",
    "fuel",
    "match_fuel",
    "memory",
    "strikes",
    "max_steps",
    "stall",
];
pub const KNOCKOUT_KEYS: [&str; 4] = ["elimination", "best_of", "top", "seeded_from"];
pub const RUBRIC_KEYS: [&str; 10] = [
    "passes",
    "positions",
    "hidden_positions",
    "works",
    "beats",
    "rank",
    "needed",
    "all_or_nothing",
    "late_penalty",
    "grade_drafts",
];
pub const GRADEBOOK_KEYS: [&str; 3] = ["assignment", "worksheet", "grade_column"];

pub struct Assignment {
    pub name: String,
    pub title: String,
    /// Its share of the term's grade is this, divided by the sum of all weights.
    pub weight: f64,
    pub opens: Option<Timestamp>,
    /// Work that is handed in after it is late.
    pub deadline: Option<Timestamp>,
    /// No work is accepted after it.
    pub closes: Option<Timestamp>,
    pub settings: TournamentSettings,
    pub rules: RulesSource,
    pub game: Arc<dyn Game>,
    pub setup: Setup,
    /// The reference bots that the rubric grades against.
    pub ladder: Vec<NamedBot>,
    /// The test positions, with the hidden ones. [`PositionSet::test`] tries only the others.
    pub positions: PositionSet,
    pub criteria: Criteria,
    /// The bots of `settings.against`.
    pub(super) references: Vec<NamedBot>,
    /// The downloads and folders among its `sources`, and the bundled bots among them.
    pub(super) downloads: Vec<PathBuf>,
    pub(super) bundled: Vec<NamedBot>,
    pub(super) sources_line: usize,
    pub(super) rounds: Option<u32>,
    pub(super) seed: Option<Seed>,
    /// None for a bundled game.
    pub(super) own_rules: Vec<SourceFile>,
    /// The paths of the teacher's rules and reference bots.
    pub(super) files: Vec<PathBuf>,
}

/// The games that were compiled for earlier assignments, by their name, parameters and seats.
#[derive(Default)]
pub struct CompiledGames(Vec<(String, Arc<dyn Game>)>);

impl Assignment {
    pub fn has_opened(&self, now: Timestamp) -> bool {
        self.opens.is_none_or(|opens| opens <= now)
    }

    pub(super) fn grading_options(&self, seed: Seed) -> GradingOptions {
        GradingOptions {
            game: Arc::clone(&self.game),
            setup: self.setup,
            rubric: self.settings.rubric.clone(),
            ladder: self.ladder.clone(),
            positions: self.positions.clone(),
            opening: self.settings.opening,
            seed,
        }
    }

    pub(super) fn read(
        name: &str,
        keys: &TomlKeys<'_>,
        folder: &Path,
        zone: Option<&TimeZone>,
        games: &mut CompiledGames,
    ) -> Result<Assignment, Mistake> {
        let title = keys.text("title")?.unwrap_or_else(|| name.to_owned());
        let [opens, deadline, closes] = read_times(keys, zone)?;
        let mut settings = read_settings(keys, folder)?;
        settings.rubric.assignment.get_or_insert_with(|| title.clone());

        let given = keys.required("game", "game = \"snake\"")?;
        rules::check_no_folder(&given, folder).map_err(keys.blame("game"))?;
        let game_argument = resolve(&given, rules::is_bundled_name(&given), folder);
        let parameters = Vec::from_iter(settings.set.clone());
        let rules = RulesSource::locate(&game_argument, &parameters).map_err(keys.blame("game"))?;
        let game = games.get(&game_argument, &rules, &settings, keys)?;
        settings.knockout_options(&rules).map_err(keys.blame("format"))?;
        let resolve_bot =
            |bot: &str| resolve(bot, bots::is_bundled_name(bot, Some(rules.name())), folder);
        let load = |bot: &String| bots::load(bot, rules.name());
        for bot in keys.list("against")? {
            if bots::is_bundled_name(&bot, Some(rules.name())) {
                bots::check_no_folder(&bot, folder).map_err(keys.blame("against"))?;
            }
            settings.against.push(resolve_bot(&bot));
        }
        let references: Result<Vec<_>, _> = settings.against.iter().map(load).collect();
        let references = references.map_err(keys.blame("against"))?;
        let ladder = settings.rubric.ladder(&rules, &references).map_err(keys.blame("beats"))?;
        let names = Vec::from_iter(ladder.iter().map(|bot| bot.name.clone()));
        let criteria = Criteria::new(&settings.rubric, &names).map_err(keys.blame("works"))?;

        let setup = settings.limits.setup(Limits::of(game.info()));
        let mut keys_of_positions = ["positions", "hidden_positions", "passes"].into_iter();
        let key = keys_of_positions.find(|key| keys.entry(key).is_some()).unwrap_or("passes");
        let positions =
            settings.rubric.load_positions(&rules, &*game, setup).map_err(keys.blame(key))?;

        let (mut downloads, mut bundled) = (Vec::new(), Vec::new());
        for source in keys.list("sources")? {
            let name = source.strip_prefix(BUNDLED_PREFIX).unwrap_or(&source);
            match bots::bundled(name, rules.name()).filter(|_| !folder.join(&source).exists()) {
                Some(bot) => bundled.push(bot),
                None => downloads.push(folder.join(source)),
            }
        }
        let main_file = Path::new(&game_argument);
        let own_rules = if rules.is_bundled() { Vec::new() } else { own_files(&*game, main_file) };
        let rule_paths = own_rules.iter().map(|file| main_file.with_file_name(&file.name));
        let own_bots = settings.against.iter().filter(|bot| !bot.starts_with(BUNDLED_PREFIX));
        Ok(Assignment {
            name: name.to_owned(),
            title,
            weight: keys.number("weight", 0.0..=Rubric::MAX_POINTS)?.unwrap_or(1.0),
            opens,
            deadline,
            closes,
            setup,
            files: rule_paths.chain(own_bots.map(PathBuf::from)).chain(positions.paths()).collect(),
            own_rules,
            settings,
            rules,
            game,
            ladder,
            positions,
            criteria,
            references,
            downloads,
            bundled,
            sources_line: keys.line_of("sources"),
            rounds: keys.number("rounds", 1..=u32::MAX)?,
            seed: keys.parsed("seed", "a whole number, in quotes if it is long")?,
        })
    }
}

impl CompiledGames {
    fn get(
        &mut self,
        argument: &str,
        rules: &RulesSource,
        settings: &TournamentSettings,
        keys: &TomlKeys<'_>,
    ) -> Result<Arc<dyn Game>, Mistake> {
        let key = format!("{:?}", (argument, &settings.set, settings.seats));
        if let Some((_, game)) = self.0.iter().find(|(known, _)| *known == key) {
            return Ok(Arc::clone(game));
        }
        let game = compile(rules, settings.seats).map_err(|error| {
            let key = match &error {
                ClassError::Compile(all) if all.items.iter().all(|it| it.setting.is_none()) => {
                    "game"
                }
                ClassError::Compile(_) => "set",
                _ => "seats",
            };
            keys.mistake(key, MistakeKind::other(error))
        })?;
        self.0.push((key, Arc::clone(&game)));
        Ok(game)
    }
}

/// The game's `main` file and the modules beside it, without those that come with Agon.
pub fn own_files(game: &dyn Game, main: &Path) -> Vec<SourceFile> {
    let mut own = Vec::<SourceFile>::new();
    for file in &game.info().source.files {
        if main.with_file_name(&file.name).is_file() && own.iter().all(|it| it.name != file.name) {
            own.push(file.clone());
        }
    }
    own
}

/// A game or a bot, named so that the folder in which the program runs makes no difference.
fn resolve(name: &str, is_bundled: bool, folder: &Path) -> String {
    let path = Path::new(".").join(folder).join(name);
    match name {
        _ if name.starts_with(BUNDLED_PREFIX) => name.to_owned(),
        _ if is_bundled || !path.exists() && !name.contains(['.', '/']) => {
            format!("{BUNDLED_PREFIX}{name}")
        }
        _ => path.to_string_lossy().into_owned(),
    }
}

fn read_times(
    keys: &TomlKeys<'_>,
    zone: Option<&TimeZone>,
) -> Result<[Option<Timestamp>; 3], Mistake> {
    let names = ["opens", "deadline", "closes"];
    let (mut times, mut before) = ([None; 3], None);
    for (name, time) in names.into_iter().zip(&mut times) {
        *time = match keys.text(name)? {
            // An assignment opens at the start of its day.
            Some(date) if name == "opens" && !date.contains([' ', 'T']) => {
                Some(super::parse_time(&format!("{date} 00:00"), zone).map_err(keys.blame(name))?)
            }
            _ => keys.time(name, zone)?,
        };
        match (before, *time) {
            (Some((other, earlier)), Some(time)) if time < earlier => {
                return Err(keys.wrong(name, format!("no earlier than `{other}`")));
            }
            (_, Some(time)) => before = Some((name, time)),
            (_, None) => {}
        }
    }
    Ok(times)
}

fn read_settings(keys: &TomlKeys<'_>, folder: &Path) -> Result<TournamentSettings, Mistake> {
    let format = keys.text("format")?.map(|format| format.parse());
    let format: Option<FormatChoice> = format.transpose().map_err(keys.blame("format"))?;
    let stall = keys.number("stall", 0.001..=1e9)?;
    Ok(TournamentSettings {
        set: keys.pairs("set", "{ width = 30 }")?.into_iter().collect(),
        seats: keys.number("seats", 1..=agon_core::MAX_SEATS)?,
        format: format.and_then(FormatChoice::of_standings),
        knockout: KnockoutSettings {
            is_format: format == Some(FormatChoice::Knockout),
            elimination: keys.parsed("elimination", "\"single\" or \"double\"")?,
            best_of: keys.number("best_of", KnockoutSettings::BEST_OF)?,
            top: keys.number("top", 2..=u32::MAX)?,
            seeded_from: keys.text("seeded_from")?,
        },
        opening: keys.number("opening", 0..=u8::MAX)?,
        limits: LimitOptions {
            fuel: keys.number("fuel", 1..=LimitOptions::MAX_FUEL)?,
            match_fuel: keys.number("match_fuel", 1..=u64::MAX)?,
            memory: keys.number("memory", 1..=LimitOptions::MAX_MEMORY)?,
            strikes: keys.number("strikes", 1..=u32::MAX)?,
            max_steps: keys.number("max_steps", 1..=LimitOptions::MAX_STEPS)?,
            stall: stall.map(Duration::from_secs_f64),
        },
        rubric: read_rubric(keys, folder)?,
        ..TournamentSettings::default()
    })
}

fn read_rubric(keys: &TomlKeys<'_>, folder: &Path) -> Result<Rubric, Mistake> {
    let (points, example) = (0.0..=Rubric::MAX_POINTS, "{ random = 20 }");
    let for_bot = |(bot, number): (String, String)| {
        Some((bot, number.parse().ok().filter(|number| points.contains(number))?))
    };
    let beats: Option<_> = keys.pairs("beats", example)?.into_iter().map(for_bot).collect();
    let wanted = format!("bots with their points, as in beats = {example}");
    Ok(Rubric {
        works: keys.number("works", points.clone())?,
        beats: beats.ok_or_else(|| keys.wrong("beats", wanted))?,
        passes: keys.number("passes", points.clone())?,
        positions: existing_file(keys, "positions", folder)?,
        hidden_positions: existing_file(keys, "hidden_positions", folder)?,
        needed: keys.number("needed", 1..=100)?,
        all_or_nothing: keys.flag("all_or_nothing")?,
        rank: keys.number("rank", points.clone())?,
        late_penalty: keys.number("late_penalty", 0..=100)?,
        grade_drafts: keys.flag("grade_drafts")?,
        ..read_gradebook(keys, folder)?
    })
}

/// The part of a rubric that says where its grade goes.
pub fn read_gradebook(keys: &TomlKeys<'_>, folder: &Path) -> Result<Rubric, Mistake> {
    let worksheet = existing_file(keys, "worksheet", folder)?;
    Ok(Rubric {
        assignment: keys.text("assignment")?,
        worksheet,
        grade_column: keys.text("grade_column")?,
        ..Rubric::default()
    })
}

fn existing_file(
    keys: &TomlKeys<'_>,
    key: &'static str,
    folder: &Path,
) -> Result<Option<PathBuf>, Mistake> {
    match keys.text(key)?.map(|file| folder.join(file)) {
        Some(path) if !path.is_file() => Err(keys.mistake(key, missing_file(&path))),
        path => Ok(path),
    }
}

pub fn missing_file(path: &Path) -> MistakeKind {
    let beside = path.with_file_name("").read_dir().into_iter().flatten().flatten();
    let beside = Vec::from_iter(beside.map(|it| it.file_name().to_string_lossy().into_owned()));
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let hint = match agon_core::closest(&name, beside.iter().map(String::as_str)) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "paths start from the course's folder".to_owned(),
    };
    MistakeKind::NoFile { path: path.to_owned(), hint }
}
