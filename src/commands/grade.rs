use std::io::{self, Write};

use agon_core::{Seed, printable};
use agon_course::grades::{BotGrader, SubmissionGrade};
use agon_course::intake;
use agon_tournament::ladder::{FaultSite, LadderProgress};
use anyhow::bail;
use clap::value_parser;
use indicatif::ProgressBar;

use crate::assignment::AssignmentOptions;
use crate::options::wrong_usage;
use crate::table::{self, counted, one_line};

/// Grade one bot, as a tournament or a course does
///
/// The exit status is 0 if the bot is usable and reaches --min-score, 1 if it does not, and 3 if this
/// machine could not grade it.
#[derive(clap::Args)]
#[command(mut_arg("seed", |seed| seed.help("The seed of the tournament to grade like [default: 0]")))]
#[command(after_help = "\
Examples:
  agon grade snake bot.lua                     By the default rubric
  agon grade snake . --min-score 60 --json     In a repository's CI
  agon grade --settings week3.toml late.zip    As that tournament grades")]
pub struct Args {
    #[command(flatten)]
    assignment: AssignmentOptions,
    /// A bot's file, its folder, or an archive as a student sends it
    #[arg(value_name = "BOT", required_unless_present = "settings", help_heading = None)]
    bot: Option<String>,
    /// Exit with 1 if the bot earns fewer points
    #[arg(long, value_name = "POINTS", value_parser = crate::class::points, help_heading = None)]
    min_score: Option<f64>,
    /// Cores to use [default: all]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024), help_heading = None)]
    jobs: Option<u16>,
    /// Print the grade as JSON
    #[arg(long, help_heading = None)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let has_game = args.bot.is_some();
    let mut args = args.assignment.with_settings_file(has_game)?.unwrap_or(args);
    if !has_game {
        // The only argument was the bot, and the file's game came after it.
        std::mem::swap(&mut args.assignment.game, &mut args.bot);
    }
    let (Some(bot), Some(_)) = (&args.bot, &args.assignment.game) else {
        return Err(wrong_usage("give a bot, and a game here or in the settings file"));
    };
    let (options, submission) = match args.assignment.course()? {
        Some((course, name)) => {
            let submission = intake::read_one(bot, course.state().assignment(name)?.rules.name())?;
            (course.grading_options(name, submission.1.as_ref())?, submission)
        }
        None => {
            let options = args.assignment.load(|| Ok(Seed(0)))?;
            let submission = intake::read_one(bot, options.game.info().name())?;
            (options, submission)
        }
    };
    let jobs = args.jobs.map_or_else(agon_runner::cores, usize::from);
    let bar = ProgressBar::new(0);
    let graded = BotGrader::new(options)?.grade_submission(submission, jobs, |event| match event {
        LadderProgress::Batch { matches, .. } => bar.inc_length(matches),
        LadderProgress::Played => bar.inc(1),
        LadderProgress::Estimate(estimate) => {
            bar.suspend(|| eprintln!("{}", crate::progress::forecast(&estimate)))
        }
    });
    bar.finish_and_clear();
    let (graded, mut out) = (graded?, io::stdout().lock());
    let written = match args.json {
        true => writeln!(out, "{}", serde_json::to_string_pretty(&graded)?),
        false => write(&mut out, &graded),
    };
    if let Some(problem) = &graded.problem {
        bail!("there is no usable bot: {problem}");
    }
    match args.min_score.filter(|least| graded.grade.score < *least) {
        Some(least) => bail!("{} points are fewer than the {least} needed", graded.grade.score),
        None => Ok(written?),
    }
}

fn write(out: &mut impl Write, graded: &SubmissionGrade) -> io::Result<()> {
    let SubmissionGrade { grade, notes, .. } = graded;
    let rows = grade.parts.iter().map(|part| {
        [part.name.clone(), part.score.to_string(), part.max_score.to_string(), part.reason.clone()]
    });
    table::write(out, ["Part", ">Points", ">Of", "Why"], rows)?;
    writeln!(out, "\nGrade: {} of {}", grade.score, grade.max_score)?;
    for fault in grade.faults.iter().map(FaultSite::to_string) {
        writeln!(out, "A fault: {}", one_line(&fault))?;
    }
    if grade.void > 0 {
        let void = counted(grade.void, "match", "matches");
        writeln!(out, "The rules failed in {void}, which did not count.")?;
    }
    notes.iter().try_for_each(|note| writeln!(out, "About the files: {}.", printable(note)))
}
