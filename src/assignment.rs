//! The options that say how one bot is graded alone.

use std::path::{Path, PathBuf};

use agon_core::Seed;
use agon_course::grades::{GradingOptions, as_in_tournament};
use agon_course::settings::TournamentSettings;
use agon_course::term::Course;
use agon_tournament::STORE_FILE;
use agon_tournament::ladder::grading_seed;
use clap::{Args, Command, value_parser};

use crate::class::{RubricOptions, usage_or_mistake};
use crate::commands::tournament;
use crate::options::{MatchOptions, setting, wrong_usage};
use crate::settings::key_of;

#[derive(Args)]
pub struct AssignmentOptions {
    /// A bundled game (see `agon list`), or an .asm, .kif or .gdl file, or a course's folder
    #[arg(value_name = "GAME", required_unless_present = "settings")]
    pub game: Option<String>,
    /// Read options from a tournament's TOML file
    #[arg(long, value_name = "FILE")]
    pub settings: Option<PathBuf>,
    /// The assignment to grade like, if GAME is a course's folder
    #[arg(long, value_name = "NAME", conflicts_with_all = ["settings", "tournament", "grading_seed", "set", "seats", "against", "opening", "MatchOptions", "RubricOptions"])]
    assignment: Option<String>,
    /// Take the seed, and the options that you leave out, from this tournament's folder
    #[arg(long, value_name = "DIR")]
    tournament: Option<PathBuf>,
    /// The seed of the grading matches alone, as a course's feedback gives it
    #[arg(long, value_name = "N")]
    grading_seed: Option<Seed>,
    /// Set a parameter of the rules (see `agon describe GAME`)
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    set: Vec<(String, String)>,
    /// Bots in each match [default: the game's own number]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    seats: Option<u16>,
    /// A reference bot to grade against
    #[arg(long, value_name = "BOT")]
    against: Vec<String>,
    /// Steps at the start of each match whose moves come from the seed [default: as in a tournament]
    #[arg(long, value_name = "STEPS")]
    opening: Option<u8>,
    #[command(flatten)]
    matches: MatchOptions,
    #[command(flatten, next_help_heading = "Rubric")]
    rubric: RubricOptions,
}

impl AssignmentOptions {
    /// The command's arguments again, with those of the settings file, if one was named.
    /// Unless `has_game`, the file's game is added after the other positional arguments.
    pub fn with_settings_file<A: Args>(&self, has_game: bool) -> anyhow::Result<Option<A>> {
        let Some(path) = &self.settings else { return Ok(None) };
        let ours = A::augment_args(Command::new("")).get_arguments().map(key_of).collect();
        let theirs = tournament::Args::augment_args(Command::new(""));
        let theirs = theirs.get_arguments().map(key_of).collect();
        let (ours, theirs): (Vec<String>, Vec<String>) = (ours, theirs);
        // A tournament's other keys change no grade. Its `assignment` is only a column's heading.
        let meaning = |key: String| match &key[..] {
            "out" => Some("tournament".to_owned()),
            "assignment" | "json" => None,
            _ => (ours.contains(&key) || !theirs.contains(&key)).then_some(key),
        };
        crate::settings::apply_as(path, has_game.into(), meaning).map(Some)
    }

    /// The course that GAME names, and the name of its assignment.
    pub fn course(&self) -> anyhow::Result<Option<(Course, &str)>> {
        let folder = Path::new(self.game.as_deref().unwrap_or_default());
        match &self.assignment {
            Some(name) => Ok(Some((Course::open(folder)?, name))),
            None if self.game.is_some() && Course::exists(folder) => {
                Err(wrong_usage("that is a course; name one of its assignments with --assignment"))
            }
            None => Ok(None),
        }
    }

    /// How bots are graded outside a course. `usual_seed` gives the tournament's seed where nothing else does.
    pub fn load(
        &self,
        usual_seed: impl FnOnce() -> anyhow::Result<Seed>,
    ) -> anyhow::Result<GradingOptions> {
        let missing = || wrong_usage("give `game`, here or in the settings file");
        let game = self.game.as_deref().ok_or_else(missing)?;
        let mut settings = TournamentSettings {
            set: self.set.iter().cloned().collect(),
            seats: self.seats.map(usize::from),
            opening: self.opening,
            against: self.against.clone(),
            limits: self.matches.limits(),
            rubric: self.rubric.rubric(),
            ..TournamentSettings::default()
        };
        let mut seed = self.grading_seed.or(self.matches.seed.map(|seed| grading_seed(seed, 0)));
        // A settings file names its folder before the first run has made it.
        let is_meant = |folder: &&Path| self.settings.is_none() || folder.join(STORE_FILE).exists();
        if let Some(folder) = self.tournament.as_deref().filter(is_meant) {
            let (all, its_seed) = as_in_tournament(folder, game, settings)?;
            (settings, seed) = (all, seed.or(Some(its_seed)));
        }
        let seed = seed.map_or_else(|| usual_seed().map(|seed| grading_seed(seed, 0)), Ok)?;
        GradingOptions::of_settings(game, settings, seed).map_err(usage_or_mistake)
    }
}
