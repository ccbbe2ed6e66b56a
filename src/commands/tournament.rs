use std::path::PathBuf;

use agon_course::knockout::{FormatChoice, Ranks, ranks_of};
use agon_course::settings::TournamentSettings;
use agon_course::tournament::{ClassTournament, SetupEvent, TournamentOptions};
use agon_tournament::knockout::Bracket;
use agon_tournament::{Shard, Tournament};
use clap::value_parser;

use super::merge::warn_of_damage;
use crate::class::{ReportOptions, SlurmOptions, usage_or_mistake};
use crate::knockout::KnockoutArgs;
use crate::options::{MatchOptions, setting, wrong_usage};
use crate::progress::MatchProgress;
use crate::standings;
use crate::table::{counted, one_line};

/// Play a batch of matches among many bots, and rank them
///
/// Results are stored in the --out folder as they come. Running the command again plays only what
/// is missing there, such as the matches of a bot that was added or changed. Options that you then
/// leave out stay as they were.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  agon tournament snake submissions.zip --out week3
  agon tournament snake bots/ greedy --seats 2 --rounds 10 --out league
  agon tournament snake bots/ --against greedy --against hunter --out exam
  agon tournament snake submissions.zip --format knockout --top 8 --out week3
  agon tournament snake bots/ --seed 7 --shard 1/4 --out week3
  agon tournament snake submissions.zip --slurm 50 --out week3
  agon tournament --settings week3.toml")]
pub struct Args {
    /// A bundled game (see `agon list`), or an .asm, .kif or .gdl file
    #[arg(value_name = "GAME", required_unless_present = "settings")]
    game: Option<String>,
    /// Bots, folders of bots, zips, or downloads from Canvas, Moodle, Blackboard or Gradescope
    #[arg(value_name = "SOURCE", required_unless_present = "settings")]
    sources: Vec<String>,
    /// The folder for the results
    #[arg(long, value_name = "DIR", required_unless_present = "settings")]
    out: Option<PathBuf>,
    /// Read options from a TOML file: `game`, `sources`, and any option's name without its dashes
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    /// Set a parameter of the rules (see `agon describe GAME`)
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    set: Vec<(String, String)>,
    /// Bots in each match [default: the game's own number]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    seats: Option<u16>,
    /// How often to play the whole format, each time on new seeds [default: enough for 200 matches a bot]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    rounds: Option<u32>,
    /// round-robin, draw, gauntlet or knockout [default: gauntlet with --against; else round-robin, or draw if
    /// there are too many combinations]
    #[arg(long)]
    format: Option<FormatChoice>,
    /// A reference bot, which every other bot plays on the same seeds, and is graded against
    #[arg(long, value_name = "BOT")]
    against: Vec<String>,
    /// Steps at the start of each match whose moves come from the seed [default: a few, in a game
    /// for several without chance]
    #[arg(long, value_name = "STEPS")]
    opening: Option<u8>,
    /// Take no parameter, limit, reference bot or rubric from the last run in DIR
    #[arg(long)]
    forget_settings: bool,
    /// Cores to use, each for one match at a time [default: all]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Play only the I-th of N parts, for `agon merge` to put together
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Print the standings as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    matches: MatchOptions,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    knockout: KnockoutArgs,
    #[command(flatten)]
    cluster: SlurmOptions,
}

pub fn run(mut args: Args) -> anyhow::Result<()> {
    if let Some(path) = &args.settings {
        let typed = usize::from(args.game.is_some()) + usize::from(!args.sources.is_empty());
        args = crate::settings::apply(path, typed)?;
    }
    let (Some(game), [_, ..], Some(out)) = (&args.game, &args.sources[..], &args.out) else {
        return Err(wrong_usage("give `game`, `sources` and `out`, here or in the settings file"));
    };
    let cores = if args.cluster.slurm.is_some() { 1 } else { agon_runner::cores() };
    let jobs = args.jobs.map_or(cores, usize::from);
    agon_runner::start_thread_pool(jobs.min(agon_runner::cores()));
    warn_of_sandbox();
    let options = TournamentOptions {
        game: game.clone(),
        sources: args.sources.clone(),
        out: out.clone(),
        settings: TournamentSettings {
            set: args.set.into_iter().collect(),
            seats: args.seats.map(usize::from),
            format: args.format.and_then(FormatChoice::of_standings),
            knockout: args.knockout.settings(args.format)?,
            opening: args.opening,
            against: args.against,
            limits: args.matches.limits(),
            rubric: args.report.rubric(),
            roster: args.report.roster.as_deref().map(std::path::absolute).transpose()?,
            title: args.report.title,
        },
        forget_settings: args.forget_settings,
        seed: args.matches.seed,
        grading_seed: None,
        rounds: args.rounds,
        shard: args.shard,
        aliases: args.report.aliases,
        real_names: args.report.real_names,
        standings_only: args.report.standings_only,
    };
    let class = ClassTournament::open(&options, |event| match event {
        SetupEvent::KeptOptions(options) => eprintln!(
            "As in the last run in this folder: {}. Add --forget-settings to drop them.",
            options.join(", ")
        ),
        SetupEvent::Submissions(submissions) => eprint!("{submissions}"),
    });
    let class = class.map_err(usage_or_mistake)?;
    let tournament = class.tournament();
    warn_of_damage(&tournament.results().take_damage());
    for (name, stop) in tournament.unbuilt() {
        let reason = one_line(stop.message.lines().next().unwrap_or_default());
        eprintln!("warning: `{}` was not built, so it forfeits: {reason}", one_line(name));
    }
    if let Some(ranks) = class.other_ranks().filter(|_| class.is_only_a_knockout())
        && args.shard.is_none()
        && let Some(bracket) = play_knockout(&class, ranks, jobs)?
    {
        return standings::write_knockout(&bracket, out, args.json);
    }
    let played_now = match (args.cluster.slurm, args.shard) {
        (Some(tasks), None) => args.cluster.play(tournament, out, tasks, jobs)?,
        _ => play(tournament, jobs)?,
    };
    warn_of_damage(&tournament.results().take_damage());
    if let Some(shard) = args.shard {
        return standings::write_shard(shard, played_now, out, args.json);
    }
    let mut finished = class.finish(played_now)?;
    let own_ranks = ranks_of(&finished.standings);
    finished.knockout = play_knockout(&class, class.other_ranks().unwrap_or(&own_ranks), jobs)?;
    standings::write(&finished, out, args.json)
}

fn play_knockout(
    class: &ClassTournament,
    ranks: &Ranks,
    jobs: usize,
) -> anyhow::Result<Option<Bracket>> {
    let mut progress = MatchProgress::default();
    let (bracket, kept) = class.play_knockout(ranks, jobs, |step| progress.knockout(step))?.unzip();
    if let Some(note) = kept.flatten() {
        eprintln!("{}", one_line(&note));
    }
    Ok(bracket)
}

pub fn warn_of_sandbox() {
    if let Ok(Err(gap)) = agon_runner::worker::second_wall().map(|wall| wall.check()) {
        eprintln!(
            "warning: {gap}; run submissions that you fear in a container or a virtual machine"
        );
    }
}

/// Plays what is missing, telling of the progress on standard error.
fn play(tournament: &Tournament, jobs: usize) -> anyhow::Result<u64> {
    let (plan, mut progress) = (tournament.results().plan(), MatchProgress::default());
    let played = tournament.run(jobs, |step| progress.standings(plan, step))?;
    let graded = tournament.run_ladder(jobs, |step| progress.grading(plan, step))?;
    drop(progress);
    if graded > 0 {
        eprintln!("{} played.", counted(graded, "grading match", "grading matches"));
    }
    Ok(played)
}
