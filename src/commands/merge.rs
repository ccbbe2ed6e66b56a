use std::path::PathBuf;

use agon_tournament::Damage;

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
    agon_runner::start_thread_pool(agon_runner::cores());
    let finished = agon_course::tournament::merge(&args.out, &args.shards)?;
    warn_of_damage(&finished.damage);
    if finished.report.is_none() {
        eprintln!(
            "For the site and the grades, run the tournament's command here without --shard."
        );
    }
    standings::write(&finished, &args.out, args.json)
}

pub fn warn_of_damage(all: &[Damage]) {
    for damage in all {
        eprintln!("warning: {}", one_line(&damage.to_string()));
    }
}
