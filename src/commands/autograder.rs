use std::io::Write;
use std::path::PathBuf;

use agon_course::grades::autograder;

use crate::assignment::AssignmentOptions;
use crate::options::wrong_usage;
use crate::table::one_line;

/// Write an autograder for Gradescope, which grades each submission as it arrives
#[derive(clap::Args)]
#[command(mut_arg("game", |game| game.required_unless_present("run")))]
#[command(after_help = "\
Examples:
  agon autograder snake --late-penalty 10      By the default rubric
  agon autograder --settings week3.toml        As that tournament grades
  agon autograder cs101 --assignment week1     As that course grades")]
pub struct Args {
    /// The file to write
    #[arg(long, value_name = "FILE", default_value = "gradescope-autograder.zip")]
    zip: PathBuf,
    /// A build of this release for Linux on x86-64 [default: this program]
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// What the autograder's script calls, with Gradescope's folder
    #[arg(long, value_name = "DIR", hide = true)]
    run: Option<PathBuf>,
    #[command(flatten)]
    assignment: AssignmentOptions,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    if let Some(folder) = &args.run {
        return Ok(autograder::run(folder, agon_runner::cores())?);
    }
    let args = args.assignment.with_settings_file(args.assignment.game.is_some())?.unwrap_or(args);
    // A download of submissions is a zip too, and must not be lost to a slip.
    if args.zip.exists() && !autograder::is_autograder(&args.zip) {
        let path = args.zip.display();
        return Err(wrong_usage(format!("{path} is not an autograder; give --zip another name")));
    }
    let mut drawn = None;
    let (options, deadline) = match args.assignment.course()? {
        Some((course, name)) => {
            (course.grading_options(name, None)?, course.state().assignment(name)?.deadline)
        }
        None => (args.assignment.load(|| Ok(*drawn.insert(agon_runner::random_seed()?)))?, None),
    };
    let binary = args.binary.map_or_else(std::env::current_exe, Ok)?;
    let rubric = autograder::write(&args.zip, options, deadline, &binary)?;
    let (mut out, path) = (std::io::stdout().lock(), args.zip.display());
    writeln!(out, "Wrote {path}, which grades {}.", one_line(&rubric))?;
    writeln!(out, "Upload it to Gradescope. It holds the grading seed, so keep it from students.")?;
    if let Some(seed) = drawn {
        writeln!(out, "For the same grades in a tournament or a later zip, give --seed {seed}.")?;
    }
    Ok(())
}
