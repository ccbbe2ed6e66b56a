use std::path::PathBuf;

use agon_course::report::{Brief, Reporter};
use agon_runner::rules;
use agon_tournament::Results;

use crate::standings;
use crate::table::one_line;

/// Put a tournament's shards together, and rank its bots
///
/// Fails if the shards differ in their rules, bots, limits or seed, or if a match is missing, and
/// then says which shards to play again.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  agon merge week3                   The shards were all played with --out week3
  agon merge week3 from-a/ from-b/   They were copied from other machines")]
pub struct Args {
    /// The tournament's folder. The shards in it are moved into its store
    #[arg(value_name = "DIR")]
    out: PathBuf,
    /// More shards, or folders of them, which are left as they are
    #[arg(value_name = "SHARD")]
    shards: Vec<PathBuf>,
    /// Print the standings as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (results, _lock) = agon_tournament::merge(&args.out, &args.shards)?;
    warn_of_damage(&results);
    agon_runner::start_thread_pool(agon_runner::cores());
    let game = rules::compile(results.plan().source.clone())?;
    let beside = args.shards.iter().flat_map(|shard| shard.ancestors().take(2));
    let mut folders = [args.out.as_path()].into_iter().chain(beside);
    let brief = folders.find_map(|folder| Brief::find(folder, results.plan()));
    let reporter = brief.map(|brief| Reporter::new(&args.out, brief)).transpose()?;
    if reporter.is_none() {
        eprintln!(
            "For the site and the grades, run the tournament's command here without --shard."
        );
    }
    standings::write(&*game, &results, reporter.as_ref(), 0, &args.out, args.json)
}

pub fn warn_of_damage(results: &Results) {
    for damage in results.take_damage() {
        eprintln!("warning: {}", one_line(&damage.to_string()));
    }
}
