//! Plays a tournament's shards as a Slurm job array. Slurm does all the scheduling.
//!
//! The array is found by its name, which comes from the folder. So a command that was stopped and
//! started again waits for the tasks that still run, and submits none twice.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::{Shard, StoreError, Tournament};

/// Arguments reach the task as arguments, so that no path is ever quoted for a shell.
const SCRIPT: &str = r#"#!/bin/sh
agon=$1 tasks=$2
shift 2
exec "$agon" tournament --shard "$SLURM_ARRAY_TASK_ID/$tasks" "$@"
"#;
/// After this many arrays in a row that stored nothing, another would not either.
const MAX_WITHOUT_PROGRESS: u32 = 2;
/// A busy controller may fail to answer now and then.
const MAX_UNANSWERED: u32 = 5;
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

#[derive(Debug, thiserror::Error)]
pub enum SlurmError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("cannot run `{0}` ({1}); use --slurm on a cluster's login node")]
    Missing(&'static str, io::Error),
    #[error("`{0}` failed: {1}")]
    Refused(&'static str, String),
    #[error("Slurm cannot write to {}; choose an --out whose path is UTF-8 without `\\`", .0.display())]
    LogFolder(PathBuf),
    #[error("cannot prepare the job: {0}")]
    Prepare(#[from] io::Error),
    #[error(
        "the tasks end without playing the {missing} matches that are missing. Every node must see \
         this program and the tournament's files under the same paths. {} ends:\n{log_end}",
        log.display()
    )]
    NoProgress { missing: u64, log: PathBuf, log_end: String },
}

/// What to submit.
pub struct JobArray {
    pub tasks: u32,
    pub cores_per_task: usize,
    /// More options for `sbatch`. They override ours, except for the name and the array.
    pub options: Vec<String>,
    /// What follows `agon tournament` in each task.
    pub arguments: Vec<OsString>,
}

pub enum SlurmEvent<'a> {
    Submitted {
        job: &'a str,
        shards: &'a [Shard],
        matches: u64,
    },
    /// This many tasks are queued or running.
    Waiting(usize),
}

/// Returns once the store in `folder` has every match, with how many of the schedule it gained.
pub fn play(
    tournament: &Tournament,
    folder: &Path,
    array: &JobArray,
    mut tell: impl FnMut(SlurmEvent<'_>),
) -> Result<u64, SlurmError> {
    let logs = folder.canonicalize()?.join("slurm");
    let hash = blake3::hash(logs.as_os_str().as_encoded_bytes()).to_hex();
    let name = format!("agon-{}", &hash[..12]);
    let clusters = clusters(&array.options).or_else(|| std::env::var("SBATCH_CLUSTERS").ok());
    let (at_first, _) = tournament.results().schedule_gaps(array.tasks)?;
    let (mut before, mut without_progress, mut job) = (u64::MAX, 0, String::new());
    if tournament.results().gaps(array.tasks)?.0 == 0 {
        return Ok(0);
    }
    loop {
        wait(&name, clusters.as_deref(), &mut tell)?;
        tournament.take_in_shards()?;
        let (missing, shards) = tournament.results().gaps(array.tasks)?;
        let Some(first) = shards.first() else { return Ok(at_first) };
        without_progress = if missing != before { 0 } else { without_progress + 1 };
        if without_progress == MAX_WITHOUT_PROGRESS {
            let log = logs.join(format!("{job}_{}.log", first.index));
            return Err(SlurmError::NoProgress { missing, log_end: last_lines(&log), log });
        }
        before = missing;
        job = submit(array, &shards, &name, &logs)?;
        tell(SlurmEvent::Submitted { job: &job, shards: &shards, matches: missing });
    }
}

/// The clusters that these options of `sbatch` send a job to.
fn clusters(options: &[String]) -> Option<String> {
    (0..options.len()).rev().find_map(|at| {
        let names = ["--clusters", "--cluster", "-M"];
        match (options[at].split_once('='), options[at].strip_prefix("-M")) {
            _ if names.contains(&options[at].as_str()) => options.get(at + 1).cloned(),
            (Some((name, value)), None) if names.contains(&name) => Some(value.to_owned()),
            (_, attached) => attached.map(str::to_owned),
        }
    })
}

/// Returns the job's id.
fn submit(
    array: &JobArray,
    shards: &[Shard],
    name: &str,
    logs: &Path,
) -> Result<String, SlurmError> {
    // Slurm drops a backslash from a log's name, and then fills in no `%`.
    let folder = logs.to_str().filter(|path| !path.contains('\\'));
    let folder = folder.ok_or_else(|| SlurmError::LogFolder(logs.to_owned()))?;
    let script = logs.join("task.sh");
    agon_runner::disk::write_whole(&script, SCRIPT.as_bytes())?;
    let indices: Vec<String> = shards.iter().map(|shard| shard.index.to_string()).collect();
    let printed = run("sbatch", |sbatch| {
        sbatch
            .arg(format!("--cpus-per-task={}", array.cores_per_task))
            .arg(format!("--output={}/%A_%a.log", folder.replace('%', "%%")))
            .args(&array.options)
            .args(["--parsable", "--job-name", name, "--array", &indices.join(",")])
            .args([script, std::env::current_exe()?])
            .arg(array.tasks.to_string())
            .args(&array.arguments);
        Ok(())
    })?;
    // With several clusters, the id is followed by `;` and the cluster's name.
    Ok(printed.trim().split(';').next().unwrap_or_default().to_owned())
}

/// Waits for the jobs called `name`, on `clusters` if they were not sent to this one.
fn wait(
    name: &str,
    clusters: Option<&str>,
    tell: &mut impl FnMut(SlurmEvent<'_>),
) -> Result<(), SlurmError> {
    let (mut pause, mut unanswered) = (Duration::from_millis(500), 0);
    loop {
        let listed = run("squeue", |squeue| {
            // These variables would filter the list, and hide tasks that still run.
            let filters = std::env::vars_os().map(|(variable, _)| variable);
            for variable in filters.filter(|it| it.as_encoded_bytes().starts_with(b"SQUEUE_")) {
                squeue.env_remove(variable);
            }
            squeue.args(["--noheader", "--all", "--array", "--format=%i", "--name", name]);
            squeue.args(clusters.map(|clusters| format!("--clusters={clusters}")));
            Ok(())
        });
        // Each of several clusters has a heading.
        let is_task = |line: &&str| line.starts_with(|c: char| c.is_ascii_digit());
        match listed.map(|tasks| tasks.lines().filter(is_task).count()) {
            Ok(0) => return Ok(()),
            Ok(tasks) => {
                unanswered = 0;
                tell(SlurmEvent::Waiting(tasks));
            }
            Err(SlurmError::Refused(..)) if unanswered < MAX_UNANSWERED => unanswered += 1,
            Err(error) => return Err(error),
        }
        std::thread::sleep(pause);
        pause = pause.mul_f32(1.2).min(LONGEST_PAUSE);
    }
}

fn run(
    program: &'static str,
    prepare: impl FnOnce(&mut Command) -> io::Result<()>,
) -> Result<String, SlurmError> {
    let mut command = Command::new(program);
    prepare(&mut command)?;
    let output = command.output().map_err(|cause| SlurmError::Missing(program, cause))?;
    match output.status.success() {
        true => Ok(agon_runner::text::decode(&output.stdout)),
        false => Err(SlurmError::Refused(
            program,
            agon_runner::text::decode(&output.stderr).trim().to_owned(),
        )),
    }
}

fn last_lines(log: &Path) -> String {
    let text = std::fs::read(log)
        .map_or_else(|cause| cause.to_string(), |b| agon_runner::text::decode(&b));
    let lines: Vec<&str> = text.lines().collect();
    lines[lines.len().saturating_sub(5)..].join("\n")
}

#[cfg(test)]
mod tests {
    #[test]
    fn another_cluster_is_recognised_however_it_is_named() {
        let named = |line: &str| super::clusters(&Vec::from_iter(line.split(' ').map(Into::into)));
        for line in ["-Mb", "-M b", "--cluster=b", "--clusters b --time=9", "-Ma --clusters=b"] {
            assert_eq!(named(line).as_deref(), Some("b"), "{line}");
        }
        assert_eq!(named("--cluster-constraint=b --time 9"), None);
    }
}
