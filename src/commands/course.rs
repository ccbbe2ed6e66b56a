use std::io::Write;
use std::path::PathBuf;

use agon_core::{listed, printable};
use agon_course::term::{
    Adjustment, AssignmentReport, Change, Course, CourseError, CourseReport, PendingChange,
    Release, RunEvent, RunOptions, StudentGrade,
};
use anyhow::bail;
use clap::{ArgGroup, value_parser};

use crate::options::wrong_usage;
use crate::progress::MatchProgress;
use crate::search::shell_word;
use crate::table::{self, counted, one_line};

/// Grade a course: each assignment, and the whole term
///
/// It takes in the work that is new, plays the matches that are missing, and writes a site, feedback
/// and grades into DIR/results. Released grades stay as they are: it only lists what would change.
#[derive(clap::Args)]
#[command(group(ArgGroup::new("change").requires_all(["student", "reason"])))]
#[command(group(ArgGroup::new("about_student").multiple(true)))]
#[command(after_help = "\
Examples:
  agon course ai-101
  agon course ai-101 week1 --release
  agon course ai-101 week1 --student 'Ada Lovelace' --extend '2027-03-14 23:59' --reason Ill
  agon course ai-101 week1 --student 5001 --grade 80 --reason 'Oral exam' --release
  agon course ai-101 --backup ai-101-march")]
pub struct Args {
    /// The course's folder (see `agon new course`)
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Only this assignment, and the term [default: all]
    assignment: Option<String>,
    /// Freeze the assignment's grades. If they are frozen already, make the changes that are pending
    #[arg(long, requires = "assignment", group = "about_student")]
    release: bool,
    /// Work from the assignment's earlier downloads stops counting, as after a wrong download
    #[arg(long, requires = "assignment")]
    forget_downloads: bool,
    /// Only copy the course into this new folder, which is safe while it is in use
    #[arg(long, value_name = "DIR", conflicts_with_all = ["assignment", "student"])]
    backup: Option<PathBuf>,
    /// Cores to use, each for one match at a time [default: all]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Print the grades and the pending changes as JSON
    #[arg(long)]
    json: bool,
    /// The name or id of a student, or a team. With --release, only their grades change
    #[arg(long, value_name = "NAME", requires = "about_student", help_heading = "Adjustments")]
    student: Vec<String>,
    /// Give them until this time, such as "2027-03-14 23:59"
    #[arg(long, value_name = "TIME", requires = "assignment", groups = ["change", "about_student"], help_heading = "Adjustments")]
    extend: Option<String>,
    /// Waive their late penalty
    #[arg(long, requires = "assignment", groups = ["change", "about_student"], help_heading = "Adjustments")]
    waive: bool,
    /// Set their grade by hand
    #[arg(long, value_name = "POINTS", requires = "assignment", groups = ["change", "about_student"], help_heading = "Adjustments")]
    grade: Option<f64>,
    /// They are not on the roster, but are the same person as this student
    #[arg(long, value_name = "NAME", groups = ["change", "about_student"], help_heading = "Adjustments")]
    same_as: Option<String>,
    /// Why. It is kept in DIR/adjustments.toml, and the student sees it beside a waiver or a grade
    #[arg(long, value_name = "TEXT", requires = "change", help_heading = "Adjustments")]
    reason: Option<String>,
}

/// Mistakes in rules are printed as they are.
pub fn plain(error: CourseError) -> anyhow::Error {
    match error {
        CourseError::Rules(error) => error.into(),
        error => error.into(),
    }
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let threads = args.jobs.map_or(agon_runner::cores(), usize::from);
    agon_runner::start_thread_pool(threads.min(agon_runner::cores()));
    let course = Course::open(&args.folder).map_err(plain)?;
    let out = &mut std::io::stdout();
    if let Some(to) = &args.backup {
        course.backup(to)?;
        let line = match args.json {
            true => serde_json::json!({"backup": to.to_string_lossy()}).to_string(),
            false => format!("Copied the course to {}.", to.display()),
        };
        return Ok(writeln!(out, "{}", printable(&line))?);
    }
    adjust(&course, &args)?;
    super::tournament::warn_of_sandbox();
    let options = RunOptions {
        assignment: args.assignment.clone(),
        threads,
        release: args.release.then(|| match args.student.is_empty() {
            true => Release::All,
            false => Release::Students(args.student.clone()),
        }),
        forget_downloads: args.forget_downloads,
    };
    let mut progress = MatchProgress::default();
    let report = course.run(&options, &mut |event| match event {
        RunEvent::Assignment(name) => progress.about(name),
        RunEvent::Download(submissions) => progress.say(submissions.to_string().trim_end()),
        RunEvent::Standings(plan, step) => progress.standings(plan, step),
        RunEvent::Grading(plan, step) => progress.grading(plan, step),
        RunEvent::Knockout(step) => progress.knockout(step),
    });
    drop(progress);
    let report = report.map_err(plain)?;
    match args.json {
        true => writeln!(out, "{}", serde_json::to_string(&report)?)?,
        false => write(out, &report, &args)?,
    }
    if let Some(AssignmentReport { name, void, .. }) =
        report.assignments.iter().find(|it| it.void > 0)
    {
        let matches = counted(*void, "match", "matches");
        bail!(
            "the rules failed in {matches} of {name}, which count for nobody; `agon check` may find the cause"
        );
    }
    report.knockouts.values().try_for_each(crate::knockout::check_rules)
}

fn adjust(course: &Course, args: &Args) -> anyhow::Result<()> {
    let Some(reason) = &args.reason else { return Ok(()) };
    let assignment = args.assignment.clone().unwrap_or_default();
    let change = match (&args.extend, args.grade, &args.same_as) {
        (Some(time), ..) => {
            let until = course.state().parse_time(time).map_err(wrong_usage)?;
            Change::Extension { assignment, until }
        }
        (_, Some(points), _) => Change::Grade { assignment, points },
        (.., Some(student)) => Change::SameAs { student: student.clone() },
        _ => Change::WaivedPenalty { assignment },
    };
    for student in &args.student {
        let (change, reason) = (change.clone(), reason.clone());
        course.adjust(&Adjustment { student: student.clone(), change, reason })?;
        eprintln!("Wrote the adjustment for {} in adjustments.toml.", one_line(student));
    }
    Ok(())
}

fn write(out: &mut impl Write, report: &CourseReport, args: &Args) -> std::io::Result<()> {
    let folder = shell_word(&args.folder.to_string_lossy());
    for assignment in &report.assignments {
        let AssignmentReport { name, grades, released, pending, changed, notes, .. } = assignment;
        let Some(first) = grades.first() else {
            writeln!(out, "{name}: nothing has been handed in yet.\n")?;
            continue;
        };
        let with_work = Vec::from_iter(grades.iter().filter(|grade| grade.version.is_some()));
        let mean =
            with_work.iter().map(|grade| grade.score).sum::<f64>() / with_work.len().max(1) as f64;
        writeln!(
            out,
            "{name}: {} of {} handed in work, with a mean of {:.1} out of {}. {}",
            with_work.len(),
            counted(grades.len() as u64, "student", "students"),
            mean + 0.0,
            first.max_score,
            if *released { "The grades are released." } else { "The grades are not released." },
        )?;
        let mut list = |title: &str, is_listed: fn(&StudentGrade) -> bool| {
            let names = listed(grades.iter().filter(|it| is_listed(it)).map(|it| &it.name), 20);
            if names.is_empty() { Ok(()) } else { writeln!(out, "{title}: {}", one_line(&names)) }
        };
        list("Late", |grade| grade.late)?;
        list("No usable bot", |grade| grade.version.is_some() && grade.problem.is_some())?;
        list("Above the full points", |grade| grade.score > grade.max_score)?;
        list("Nothing handed in", |grade| grade.version.is_none())?;
        writeln!(out, "{}", printable(&notes.join("\n")))?;
        write_changes(out, "Changed now:", changed)?;
        write_changes(out, "These changes are pending, and were not made:", pending)?;
        if !pending.is_empty() {
            let command = format!("agon course {folder} {name} --release");
            writeln!(
                out,
                "`{}` makes them all. Add `--student NAME` for some only.",
                one_line(&command)
            )?;
        }
        writeln!(out)?;
    }
    if let Some(first) = report.term.first() {
        let shares = first.parts.iter().map(|part| format!("{} {}", part.name, part.max_score));
        writeln!(out, "The term so far, out of 100: {}", listed(shares, 30))?;
    }
    report.notes.iter().try_for_each(|note| writeln!(out, "{}", printable(note)))
}

fn write_changes(
    out: &mut impl Write,
    title: &str,
    changes: &[PendingChange],
) -> std::io::Result<()> {
    if changes.is_empty() {
        return Ok(());
    }
    writeln!(out, "\n{title}")?;
    let row = |PendingChange { id, name, from, to, why }: &PendingChange| {
        let from = from.map_or("none".to_owned(), |points| points.to_string());
        [name.clone(), id.clone(), from, to.to_string(), why.clone()]
    };
    table::write(out, ["Student", "Id", ">From", ">To", "Why"], changes.iter().map(row))
}
