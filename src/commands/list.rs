use std::io::Write;

use agon_runner::catalog::Catalog;

use crate::search::print_json;

/// List the games and bots that come with Agon
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agon list
  agon list --json")]
pub struct Args {
    /// Print {"games": […], "bots": […]}
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let catalog = Catalog::bundled();
    if args.json {
        return print_json(&catalog);
    }
    Ok(write!(std::io::stdout(), "{catalog}")?)
}
