//! A tournament's options for a class: what is published, what earns points, and where it runs.

use std::path::{Path, PathBuf};

use agon_course::grades::Rubric;
use agon_course::knockout::KnockoutError;
use agon_course::tournament::ClassError;
use agon_tournament::slurm::{self, JobArray, SlurmEvent};
use agon_tournament::{PlanError, Tournament, TournamentError};
use clap::{Args, value_parser};
use indicatif::ProgressBar;

use crate::options::wrong_usage;
use crate::table::counted;

#[derive(Args)]
#[command(next_help_heading = "Site and grades")]
pub struct ReportOptions {
    /// The site's heading
    #[arg(long, value_name = "TEXT")]
    pub title: Option<String>,
    /// The class's students: a CSV file with `name` and `id`, or a platform's roster or gradebook
    #[arg(long, value_name = "FILE")]
    pub roster: Option<PathBuf>,
    /// Publish made-up names for all bots, as for a download. They are kept in DIR/aliases.csv
    #[arg(long)]
    pub aliases: bool,
    /// Publish students' real names, and file names that look like student numbers
    #[arg(long, conflicts_with = "aliases")]
    pub real_names: bool,
    /// Write no site, feedback, grades or data, and remove those of an earlier run
    #[arg(long)]
    pub standings_only: bool,
    #[command(flatten)]
    points: RubricOptions,
    /// The heading of the gradebook's column
    #[arg(long, value_name = "TEXT")]
    assignment: Option<String>,
    /// Moodle's grading worksheet, of which a copy is filled in
    #[arg(long, value_name = "FILE")]
    worksheet: Option<PathBuf>,
    /// The heading of the worksheet's grade column, where that cannot be told
    #[arg(long, value_name = "TEXT")]
    grade_column: Option<String>,
    /// Also upload grades for work that the worksheet calls a draft
    #[arg(long)]
    grade_drafts: bool,
}

// What earns points. A doc comment would become the help of the commands that take these.
#[derive(Args)]
pub struct RubricOptions {
    /// Points for playing without forfeits [default rubric: 10 for no faults, and 90 for how far
    /// the bot gets from `random` to the reference bots]
    #[arg(long, value_name = "POINTS", value_parser = points)]
    works: Option<f64>,
    /// Points for beating a bundled bot or an --against bot
    #[arg(long, value_name = "BOT=POINTS", value_parser = points_for_bot)]
    beats: Vec<(String, f64)>,
    /// Points for passing test positions, which share them evenly
    #[arg(long, value_name = "POINTS", value_parser = points)]
    passes: Option<f64>,
    /// Test positions that students may know [default with --passes: the game's own]
    #[arg(long, value_name = "FILE")]
    positions: Option<PathBuf>,
    /// Test positions of which students learn only how many they pass
    #[arg(long, value_name = "FILE")]
    hidden_positions: Option<PathBuf>,
    /// Points for the first place, falling evenly to none for the last. Bots that the results do not
    /// tell apart share their places
    #[arg(long, value_name = "POINTS", value_parser = points)]
    rank: Option<f64>,
    /// The share of duels that counts as beating a bot; less earns points in proportion
    /// [default: 60, and 50 in the default rubric]
    #[arg(long, value_name = "PERCENT", value_parser = value_parser!(u8).range(1..=100))]
    needed: Option<u8>,
    /// Less than --needed earns nothing
    #[arg(long)]
    all_or_nothing: bool,
    /// The share of its points that a late submission loses [default: 0]
    #[arg(long, value_name = "PERCENT", value_parser = value_parser!(u8).range(0..=100))]
    late_penalty: Option<u8>,
}

impl RubricOptions {
    pub fn rubric(&self) -> Rubric {
        Rubric {
            works: self.works,
            beats: self.beats.iter().cloned().collect(),
            passes: self.passes,
            positions: self.positions.as_deref().map(absolute),
            hidden_positions: self.hidden_positions.as_deref().map(absolute),
            needed: self.needed,
            all_or_nothing: self.all_or_nothing,
            rank: self.rank,
            late_penalty: self.late_penalty,
            ..Rubric::default()
        }
    }
}

impl ReportOptions {
    pub fn rubric(&self) -> Rubric {
        Rubric {
            assignment: self.assignment.clone(),
            worksheet: self.worksheet.as_deref().map(absolute),
            grade_column: self.grade_column.clone(),
            grade_drafts: self.grade_drafts,
            ..self.points.rubric()
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum PointsError {
    #[error("write a number from 0 to 1000000, such as 2.5")]
    Number,
    #[error("write BOT=POINTS, as in `--beats greedy=3`")]
    NoBot,
}

/// A merge or a later run may be started in another folder.
fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

/// The error in the form that gives it the right exit status and heading.
pub fn usage_or_mistake(error: ClassError) -> anyhow::Error {
    match error {
        ClassError::Seats { .. }
        | ClassError::SeatsDisagree
        | ClassError::Knockout(KnockoutError::Seats(_) | KnockoutError::SeatsParameter)
        | ClassError::Tournament(
            TournamentError::ShardWithoutSeed | TournamentError::Plan(PlanError::NoReferences),
        ) => wrong_usage(error),
        ClassError::Compile(diagnostics) => diagnostics.into(),
        ClassError::Rules(error) => error.into(),
        ClassError::Positions(error) => error.into(),
        error => error.into(),
    }
}

pub fn points(text: &str) -> Result<f64, PointsError> {
    let points =
        text.trim().parse().ok().filter(|points| (0.0..=Rubric::MAX_POINTS).contains(points));
    points.ok_or(PointsError::Number)
}

fn points_for_bot(text: &str) -> Result<(String, f64), PointsError> {
    let (bot, number) = text.rsplit_once('=').ok_or(PointsError::NoBot)?;
    Ok((bot.trim().to_owned(), points(number)?))
}

#[derive(Args)]
#[command(next_help_heading = "Cluster")]
pub struct SlurmOptions {
    /// Play as a Slurm job array of this many tasks [default: 16], each on --jobs cores [default: 1]
    #[arg(long, value_name = "TASKS", num_args = 0..=1, default_missing_value = "16", value_parser = value_parser!(u32).range(1..=1000))]
    pub slurm: Option<u32>,
    /// An option for sbatch, as in --sbatch=--time=30
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    sbatch: Vec<String>,
}

impl SlurmOptions {
    /// Has the cluster play what is missing, and returns how many matches that was. Each task runs
    /// this very command, with `--shard` added.
    pub fn play(
        self,
        tournament: &Tournament,
        out: &Path,
        tasks: u32,
        jobs: usize,
    ) -> anyhow::Result<u64> {
        let arguments = std::env::args_os().skip(2).collect();
        let array = JobArray { tasks, cores_per_task: jobs, options: self.sbatch, arguments };
        let spinner = ProgressBar::new_spinner();
        let played = slurm::play(tournament, out, &array, |event| {
            match event {
            SlurmEvent::Submitted { job, shards, matches } => spinner.suspend(|| {
                let tasks = counted(shards.len() as u64, "task", "tasks");
                eprintln!(
                    "Submitted Slurm job {job}: {} in {tasks}. It goes on if you stop this command; \
                     `scancel {job}` then ends it.",
                    counted(matches, "match", "matches"),
                );
            }),
            SlurmEvent::Waiting(left) => spinner.set_message(format!("tasks queued or running: {left}")),
        }
        });
        spinner.finish_and_clear();
        let played = played?;
        tournament.run_positions(jobs)?;
        Ok(played)
    }
}
